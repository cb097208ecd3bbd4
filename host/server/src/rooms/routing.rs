//! In a fleet: which host a visitor, a letter or a new room goes to.

use std::sync::Arc;
use std::time::Duration;

use tickhost_net::Door;
use tickhost_schema::SecondLogin;
use tickhost_wire::{Close, CloseCode, Hello};

use super::directory::{Entry, State};
use super::request::RoomRequest;
use super::{Directory, MAIN_ROOM, Seat};
use crate::StoreError;
use crate::account::Chore;
use crate::clock::now;
use crate::fleet::{Fleet, HostId, Note, Question, cut_off, elsewhere, is_shortage, wait};

const RETRY_PAUSE: Duration = Duration::from_millis(250);
/// For a question that a host answers from memory.
const PATIENCE: Duration = Duration::from_secs(2);

type Seated = Result<(Door, Option<Seat>), Close>;

impl Directory {
    /// A new player waits for a room that is between two hosts. One who resumes asks again by itself, and mustn't be let in
    /// late, when it may have another connection.
    pub(super) async fn seat_in_fleet(
        self: &Arc<Self>,
        fleet: &Fleet,
        request: RoomRequest,
        hello: Hello,
    ) -> Seated {
        let (deadline, asked) = (now() + 2 * fleet.config.lease, Arc::new((request, hello)));
        loop {
            let outcome = match fleet.check_lease() {
                Err(close) => Err(close),
                Ok(()) if self.is_at_hand(&asked.0, &asked.1) => self
                    .account
                    .serve(Chore::Join, || self.seat(&asked.0, &asked.1))
                    .and_then(|seated| seated),
                Ok(()) => {
                    let asked = asked.clone();
                    let work = move |it: &Arc<Self>| {
                        it.look_up(&asked.0, &asked.1).and_then(|()| it.seat(&asked.0, &asked.1))
                    };
                    self.consult(Chore::Join, work).await.and_then(|seated| seated)
                }
            };
            let may_wait = asked.1.resume.is_none() && now() < deadline && !fleet.has_left();
            match outcome {
                Err(close) if close.code == CloseCode::RESTARTING && may_wait => {
                    tokio::time::sleep(RETRY_PAUSE).await
                }
                Err(close) if asked.1.resume.is_some() && is_shortage(&close) => {
                    return Err(wait(&close.reason));
                }
                outcome => return outcome,
            }
        }
    }

    /// Does work that asks the database, for somebody who has no session yet.
    pub(super) async fn consult<T: Send + 'static>(
        self: &Arc<Self>,
        chore: Chore,
        work: impl FnOnce(&Arc<Self>) -> T + Send + 'static,
    ) -> Result<T, Close> {
        let Some(share) = &self.account.share else { return self.account.serve(chore, || work(self)) };
        let (_turn, directory) = (share.lookups.acquire().await, self.clone());
        let done =
            tokio::task::spawn_blocking(move || directory.account.serve(chore, || work(&directory))).await;
        done.unwrap_or_else(|_| Err(wait("the server is stopping")))
    }

    fn wanted<'a>(state: &State, request: &'a RoomRequest, hello: &Hello) -> Option<&'a str> {
        let has_rooms = state.build.as_ref().is_some_and(|build| build.schema.rooms.is_some());
        request.name.as_deref().or((!has_rooms || hello.resume.is_some()).then_some(MAIN_ROOM))
    }

    fn refuses_second_logins(state: &State, hello: &Hello) -> bool {
        let refuses =
            state.build.as_ref().is_some_and(|it| it.schema.players.second_login == SecondLogin::Refuse);
        refuses && !hello.token.is_empty() && hello.resume.is_none()
    }

    fn is_at_hand(&self, request: &RoomRequest, hello: &Hello) -> bool {
        let state = self.state();
        let is_here = |name| state.rooms.get(name).is_some_and(|entry| entry.live.is_some());
        !Self::refuses_second_logins(&state, hello)
            && Self::wanted(&state, request, hello).map_or_else(|| self.is_surveyed(), is_here)
    }

    fn look_up(&self, request: &RoomRequest, hello: &Hello) -> Result<(), Close> {
        let Some(fleet) = self.fleet() else { return Ok(()) };
        let state = self.state();
        let (name, keys) = (Self::wanted(&state, request, hello), state.keys.clone());
        let is_here = name.and_then(|name| state.rooms.get(name)).is_some_and(|entry| entry.live.is_some());
        let keys = keys.filter(|_| Self::refuses_second_logins(&state, hello));
        drop(state);
        if let Some(user) = keys.and_then(|keys| keys.verify(&hello.token).ok()) {
            let question = Question::IsPlaying { game: self.game_path(), user: user.id };
            if fleet.ask_peers::<bool>(&question, PATIENCE).into_values().any(|is_playing| is_playing) {
                return Err(super::joining::already_playing());
            }
        }
        match name {
            Some(_) if is_here => Ok(()),
            Some(_) if !fleet.is_in_touch() => Err(cut_off()),
            Some(name) => self.survey(Some(name)).map_err(|_| cut_off()),
            // Old knowledge still finds a match.
            None => {
                _ = fleet.is_in_touch().then(|| self.survey_if_stale());
                Ok(())
            }
        }
    }

    /// Fails unless the room runs here, or should. Rooms with the same `kin` go to the same host while that has capacity.
    pub(super) fn route(
        &self,
        state: &mut State,
        name: &str,
        kin: &str,
        was_sent: bool,
    ) -> Result<(), Close> {
        let Some(fleet) = self.fleet() else { return Ok(()) };
        match state.rooms.get_mut(name).map(|entry| (entry.live.is_some(), &mut entry.holder)) {
            Some((true, _)) => Ok(()),
            Some((_, Some(holder)))
                if fleet.is_silent(holder.host) || holder.url == fleet.config.public_url =>
            {
                Err(wait("the room's host has stopped, and no other has the room yet"))
            }
            Some((_, Some(holder))) => {
                holder.status.get_or_insert_default().players += 1;
                Err(elsewhere(&holder.url, &self.game_path()))
            }
            _ if was_sent && fleet.has_room() => Ok(()),
            _ => match fleet.place(&self.path(kin)) {
                Some(host) if host.id == fleet.id => Ok(()),
                Some(host) => Err(elsewhere(&host.url, &self.game_path())),
                None => fleet.check_open().and(Err(super::live::no_capacity(fleet))),
            },
        }
    }

    /// The other host that runs a room or, if it is `to_be_loaded`, should.
    pub(crate) fn other_host(&self, room: &str, to_be_loaded: bool) -> Result<Option<HostId>, StoreError> {
        let Some(fleet) = self.fleet().filter(|fleet| self.host(room) != Some(fleet.id)) else {
            return Ok(None);
        };
        self.survey(Some(room))?;
        let placed = || Some(fleet.place(&self.path(room)).filter(|_| to_be_loaded)?.id);
        Ok(self.host(room).or_else(placed).filter(|&host| host != fleet.id))
    }

    /// Returns whether a room that has letters is another host's business.
    pub(super) fn wake_elsewhere(&self, room: &str) -> Result<bool, StoreError> {
        let Some((fleet, host)) = self.fleet().zip(self.other_host(room, true)?) else { return Ok(false) };
        let is_running = self.state().rooms.get(room).map(|entry| entry.is_running());
        if is_running == Some(false) || is_running.is_none() && room == MAIN_ROOM {
            // Should that host stop, any other finds the room waiting.
            fleet.await_host(&self.path(room))?;
            fleet.tell(Some(host), &Note::Adopt(self.path(room)));
        }
        Ok(is_running.is_some() || room == MAIN_ROOM)
    }

    /// Begins to load a room that waits for a host. One that can't run anywhere stops waiting, in the end.
    pub(crate) fn take_up(self: &Arc<Self>, room: &str) -> Result<(), StoreError> {
        let Some(fleet) = self.fleet() else { return Ok(()) };
        if self.other_host(room, false)?.is_none()
            && let Err(close) = self.wake_here(room)
            && matches!(close.code, CloseCode::QUOTA | CloseCode::NOT_FOUND)
        {
            let waits_on =
                is_shortage(&close) && self.state().rooms.get_mut(room).is_some_and(Entry::bears_setback);
            if !waits_on {
                fleet.abandon(&self.path(room))?;
            }
            let (account, address) = (self.account.clone(), self.address(room));
            self.account
                .loads
                .spawn(move || account.office.return_letters(&address, &super::outside::refusal(close)));
        }
        Ok(())
    }

    pub(crate) fn is_playing(&self, user: &str) -> bool {
        self.logins.get(user).is_some_and(|claim| !claim.is_away())
    }

    pub(crate) fn hear_of_login(&self, user: &str, is_own: bool) {
        self.logins.hear_of(user, is_own);
    }
}
