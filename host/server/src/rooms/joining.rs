//! From a client's request to a seat in a room.

use std::sync::Arc;

use tickhost_net::{Door, Visitor};
use tickhost_schema::{Rooms, Schema, SecondLogin};
use tickhost_wire::{Close, CloseCode, Hello, User};

use super::directory::{Entry, State};
use super::request::{Create, RoomRequest};
use super::{Directory, MAIN_ROOM, RoomInfo, RoomSpec, Seat, Seating};
use crate::account::Chore;
use crate::peers::no_such_session;

const MAX_LISTED: usize = 200;

fn denied(reason: impl Into<String>) -> Close {
    Close::new(CloseCode::DENIED, reason)
}

pub(super) fn already_playing() -> Close {
    denied("you are already playing")
}

impl Directory {
    pub(super) async fn receive(self: Arc<Self>, mut visitor: Visitor, request: Result<RoomRequest, String>) {
        let hello = visitor.hello(self.account.configs().server.hello_timeout).await;
        let request = request.map_err(|reason| Close::new(CloseCode::MALFORMED, reason));
        let place =
            hello.as_ref().is_ok_and(|hello| hello.resume.is_none()).then(|| visitor.place_for_session());
        let seated = async {
            let (hello, place, request) = (hello?, place.transpose()?, request?);
            let (door, seat) = match self.fleet() {
                Some(fleet) => self.seat_in_fleet(fleet, request, hello).await?,
                None => self.account.serve(Chore::Join, || self.seat(&request, &hello))??,
            };
            Ok((door, seat.map(|seat| seat.holding(place))))
        };
        match seated.await {
            Ok((door, seat)) => visitor.enter(&door, seat.map(|seat| Box::new(seat) as _)).await,
            Err(close) => visitor.refuse(&close).await,
        }
    }

    /// What a client may see: the rooms that aren't private, the fullest first, without settings that it couldn't choose.
    pub(super) fn listed(&self, request: &RoomRequest) -> Vec<RoomInfo> {
        let state = self.state();
        let shown =
            |(_, entry): &(_, &Entry)| !entry.record.spec.private && request.has_labels(&entry.record.labels);
        let mut entries: Vec<_> = state.rooms.iter().filter(shown).collect();
        entries.sort_by_cached_key(|(_, entry)| std::cmp::Reverse(entry.players()));
        let rooms = state.build.as_ref().and_then(|build| build.schema.rooms.as_ref());
        let describe = |(name, entry): (&String, _)| {
            let mut info = self.info(&state, name, entry);
            info.settings.retain(|key, _| rooms.is_some_and(|rooms| rooms.client_settings.contains(key)));
            info
        };
        entries.into_iter().take(MAX_LISTED).map(describe).collect()
    }

    /// It never waits: the visitor of a room that is still loading waits at its door.
    pub(super) fn seat(
        self: &Arc<Self>,
        request: &RoomRequest,
        hello: &Hello,
    ) -> Result<(Door, Option<Seat>), Close> {
        if hello.resume.is_some() {
            return Ok((self.way_back(request.name.as_deref().unwrap_or(MAIN_ROOM), request.sent)?, None));
        }
        let keys = self.state().keys.clone().filter(|_| !hello.token.is_empty());
        let user = keys.map(|keys| keys.verify(&hello.token)).transpose().map_err(denied)?;

        let mut state = self.state();
        state.closed.clone().map_or(Ok(()), Err)?;
        let build = state
            .build
            .as_ref()
            .ok_or_else(|| Close::new(CloseCode::NOT_FOUND, "the game isn't deployed yet"))?;
        let schema = build.schema.clone();
        let earlier = self.earlier_seat(&state, &schema, user.as_ref())?;
        let limit = self.account.quota(self.account.configs().quotas.tenant_sessions);
        let session = self.account.sessions.try_hold(
            1,
            limit.saturating_add(earlier.iter().count()),
            "tenant_sessions",
        )?;

        let name = match self.find(&state, request, &schema, earlier.as_ref())? {
            Found::Room(name) => self.route(&mut state, &name, &name, request.sent).map(|()| name)?,
            Found::New(name, spec) => {
                // Players who ask for any match at the same moment must meet.
                let is_match =
                    request.name.is_none() && !spec.private && request.create != Some(Create::Always);
                let kin = if is_match && name != MAIN_ROOM { "" } else { &name };
                self.route(&mut state, &name, kin, request.sent)?;
                self.add(&mut state, &name, spec)?;
                name
            }
        };
        let (live, _) = self.load(&mut state, &name, None)?;
        let only_one = schema.players.second_login != SecondLogin::Allow;
        Ok((live.door.clone(), Some(Seat::take(&live.seating, user, only_one, &self.logins, session))))
    }

    /// A session that is away still has its seat, and its room checks its key. Since no token is asked for, this loads a
    /// room at most once in the life of the process.
    fn way_back(self: &Arc<Self>, room: &str, was_sent: bool) -> Result<Door, Close> {
        let mut state = self.state();
        if let Some(close) = &state.closed {
            return Err(Close::new(CloseCode::RESTARTING, &close.reason));
        }
        if !state.rooms.get(room).is_some_and(|entry| entry.live.is_some() || entry.may_hold_sessions) {
            return Err(no_such_session());
        }
        self.route(&mut state, room, room, was_sent)?;
        Ok(self.load(&mut state, room, None)?.0.door.clone())
    }

    /// Checks that this user, or someone anonymous, may play. Gives the room whose seat a second login frees.
    fn earlier_seat(
        &self,
        state: &State,
        schema: &Schema,
        user: Option<&User>,
    ) -> Result<Option<Arc<Seating>>, Close> {
        let Some(user) = user else {
            return match (schema.players.anonymous, &state.keys) {
                (true, _) => Ok(None),
                (false, Some(_)) => Err(denied("this game needs a token")),
                (false, None) => {
                    Err(denied("this game needs a token, and the server has no keys to check one"))
                }
            };
        };
        match (self.logins.get(&user.id), schema.players.second_login) {
            (Some(claim), SecondLogin::Refuse) if !claim.is_away() => Err(already_playing()),
            (Some(claim), SecondLogin::Replace | SecondLogin::Refuse) => Ok(Some(claim.seating.clone())),
            _ => Ok(None),
        }
    }

    fn find(
        &self,
        state: &State,
        request: &RoomRequest,
        schema: &Schema,
        earlier: Option<&Arc<Seating>>,
    ) -> Result<Found, Close> {
        let vacancy = |entry: &Entry| {
            let is_own =
                entry.live.as_ref().zip(earlier).is_some_and(|(live, own)| Arc::ptr_eq(&live.seating, own));
            let seats = entry.live.as_ref().map_or(usize::MAX, |live| live.seats);
            // An unloaded room may unlock as it loads, and otherwise refuses the join itself.
            match entry.record.locked && entry.live.is_some() {
                true => Err(Close::new(CloseCode::FULL, "the room is locked")),
                _ if entry.players() < seats || is_own => Ok(()),
                _ => Err(Close::new(
                    CloseCode::FULL,
                    format!(
                        "the room is full: it has {seats} seats (max_sessions is {})",
                        self.account.configs().room.limits.max_sessions
                    ),
                )),
            }
        };
        let create =
            request.create.unwrap_or(if request.name.is_some() { Create::Never } else { Create::IfNeeded });
        let name = request.name.as_deref().or(schema.rooms.is_none().then_some(MAIN_ROOM));
        if let Some(name) = name {
            match state.rooms.get(name) {
                Some(_) if create == Create::Always => {
                    return Err(super::opening::name_taken());
                }
                Some(entry) => return vacancy(entry).map(|()| Found::Room(name.into())),
                None if schema.rooms.is_none() && name == MAIN_ROOM => {
                    return Ok(Found::New(name.into(), RoomSpec::default()));
                }
                None => {}
            }
        } else if create != Create::Always && !request.private {
            // A visitor who was sent here isn't sent on, so that its search ends.
            let takes_visitor = |entry: &Entry| {
                self.fleet().zip(entry.holder.as_ref()).is_none_or(|(fleet, holder)| {
                    !(request.sent && fleet.has_room() || fleet.is_silent(holder.host))
                        && entry.players() < self.seats(state.build.as_ref(), &entry.record.spec)
                })
            };
            let matches = |(_, entry): &(_, &Entry)| {
                let spec = &entry.record.spec;
                let has_settings =
                    request.settings.iter().all(|(key, value)| spec.settings.get(key) == Some(value));
                let has_seats =
                    request.seats.is_none_or(|seats| self.seats(state.build.as_ref(), spec) == seats);
                !(spec.private || entry.paused || entry.has_failed || entry.record.locked)
                    && has_settings
                    && has_seats
                    && request.has_labels(&entry.record.labels)
                    && vacancy(entry).is_ok()
                    && takes_visitor(entry)
            };
            // Otherwise a client could find out a setting that only the game's owner knows.
            check_settings(schema.rooms.as_ref(), request)?;
            if let Some((name, _)) = state
                .rooms
                .iter()
                .filter(matches)
                .max_by_key(|(_, entry)| (entry.players(), entry.is_running()))
            {
                return Ok(Found::Room(name.clone()));
            }
        }
        let missing = |why| {
            Close::new(
                CloseCode::NOT_FOUND,
                format!("{}{why}", if name.is_some() { "there is no such room" } else { "no room matches" }),
            )
        };
        match schema.rooms.as_ref().filter(|rooms| rooms.clients_create) {
            _ if create == Create::Never => Err(missing("")),
            None => Err(missing(", and this game doesn't let clients create one")),
            Some(rooms) => Ok(Found::New(
                name.map_or_else(new_name, str::to_owned),
                self.client_spec(state, rooms, request)?,
            )),
        }
    }

    fn client_spec(&self, state: &State, rooms: &Rooms, request: &RoomRequest) -> Result<RoomSpec, Close> {
        check_settings(Some(rooms), request)?;
        let most = self.seats(state.build.as_ref(), &RoomSpec::default());
        if request.seats.is_some_and(|seats| seats > most) {
            return Err(denied(format!("a room of this game has at most {most} seats")));
        }
        let RoomRequest { settings, seats, private, .. } = request;
        Ok(RoomSpec {
            settings: settings.clone(),
            seats: *seats,
            private: *private,
            temporary: rooms.temporary,
            seed: None,
        })
    }
}

enum Found {
    Room(String),
    New(String, RoomSpec),
}

fn check_settings(rooms: Option<&Rooms>, request: &RoomRequest) -> Result<(), Close> {
    let allowed = rooms.map_or(&[][..], |rooms| &rooms.client_settings);
    if request.settings.keys().all(|key| allowed.contains(key)) {
        return Ok(());
    }
    let allowed = if allowed.is_empty() { "none".into() } else { allowed.join(", ") };
    Err(denied(format!("the settings that a client may choose are: {allowed}")))
}

/// Too many to guess, since a private room's name is all that guards it.
fn new_name() -> String {
    const LETTERS: &[u8; 32] = b"abcdefghijkmnpqrstuvwxyz23456789";
    crate::random::<12>().iter().map(|&byte| char::from(LETTERS[usize::from(byte % 32)])).collect()
}
