//! Loading and unloading a room. The work of both is on the account's one lane for loads, and is put there under
//! the directory's lock, so a room's last save is always written before its next load reads it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use tickhost_net::{NetTransport, Transport};
use tickhost_room::{Listing, Room, RoomConfig, StartError};
use tickhost_schema::SecondLogin;
use tickhost_schema::migration::{Change, Plan};
use tickhost_wire::{Close, CloseCode, Hello};

use super::directory::{Record, State};
use super::leasing::Parting;
use super::live::{Ending, Live};
use super::{Build, Directory, MAIN_ROOM, RoomSpec, Seat};
use crate::clock::now;
use crate::{Clock, RealClock, RestoreError, Saves, Server, StoreError};

/// Why a room didn't start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    #[error(transparent)]
    Restore(#[from] RestoreError),
    #[error(transparent)]
    Start(#[from] StartError),
    /// A limit is in the way, or the name is taken.
    #[error("{}", .0.reason)]
    Refused(Close),
    #[error("{0}")]
    Other(String),
}

type Loading = Receiver<Result<(), OpenError>>;

/// All that a load needs, as of when its turn has come.
struct Recipe {
    /// In the order to try them.
    builds: Vec<Build>,
    config: RoomConfig,
    saves: Option<Saves>,
}

impl Directory {
    /// Creates a room, and waits for it to start.
    pub fn create(self: &Arc<Self>, name: &str, spec: RoomSpec) -> Result<(), OpenError> {
        let mut state = self.state();
        super::is_room_name(name).map_err(OpenError::Other)?;
        if state.rooms.contains_key(name) {
            return Err(OpenError::Refused(name_taken()));
        }
        if let Some(build) = &state.build {
            StartError::check_settings(&build.schema, spec.settings.keys())?;
        }
        self.add(&mut state, name, spec).map_err(OpenError::Refused)?;
        let loading = self.load(&mut state, name, None);
        drop(state);
        wait(loading)
            .map_err(|error| if error.is_elsewhere() { OpenError::Refused(name_taken()) } else { error })
    }

    /// Loads a room if it isn't, from this save or else its newest, and waits for it. `main` is created if it is missing.
    pub fn start(self: &Arc<Self>, name: &str, save: Option<u64>) -> Result<(), OpenError> {
        let mut state = self.state();
        if name == MAIN_ROOM && !state.rooms.contains_key(name) {
            self.add(&mut state, name, RoomSpec::default()).map_err(OpenError::Refused)?;
        }
        let loading = self.load(&mut state, name, save);
        drop(state);
        wait(loading)
    }

    pub(super) fn add(&self, state: &mut State, name: &str, spec: RoomSpec) -> Result<(), Close> {
        // In a fleet, the database counts.
        let count = self.account.rooms.try_hold(
            self.fleet().is_none().into(),
            self.account.configs().rooms.max_rooms,
            "max_rooms",
        )?;
        let version = state.build.as_ref().map_or(0, |build| build.version);
        state
            .rooms
            .insert(name.into(), self.entry(name, Record { spec, version, ..Record::default() }, count));
        Ok(())
    }

    /// The room's door is open at once.
    pub(super) fn load(
        self: &Arc<Self>,
        state: &mut State,
        name: &str,
        save: Option<u64>,
    ) -> Result<(Arc<Live>, Option<Loading>), Close> {
        let entry =
            state.rooms.get(name).ok_or_else(|| Close::new(CloseCode::NOT_FOUND, "there is no such room"))?;
        if let Some(live) = &entry.live {
            return Ok((live.clone(), None));
        }
        let (is_new, seats) = (entry.is_new, self.seats(state.build.as_ref(), &entry.record.spec));
        let opened = state.closed.clone().map_or_else(|| Live::open(self, name, seats), Err);
        let (live, transport) = opened.inspect_err(|_| drop(is_new.then(|| state.rooms.remove(name))))?;
        state.rooms.entry(name.into()).and_modify(|entry| entry.live = Some(live.clone()));
        let (directory, room) = (self.clone(), live.clone());
        Ok((live, Some(self.account.loads.spawn(move || directory.finish_loading(room, transport, save)))))
    }

    fn finish_loading(
        self: Arc<Self>,
        live: Arc<Live>,
        mut transport: NetTransport,
        save: Option<u64>,
    ) -> Result<(), OpenError> {
        let claimed = self.claim(&live.name);
        let parting = claimed.as_ref().ok().copied();
        let started = catch_unwind(AssertUnwindSafe(|| claimed.and_then(|_| self.start_server(&live, save))));
        let error = match started
            .unwrap_or_else(|_| Err(OpenError::Other("the server failed as it loaded the room".into())))
        {
            Ok((server, build)) => {
                let server = server.with_transport(transport);
                let deadline = server.deadline();
                live.begin(server, build);
                self.store_records(std::slice::from_ref(&live.name));
                self.scheduler.add(deadline, live);
                return Ok(());
            }
            Err(error) => error,
        };
        let (close, address, mut state) = (error.for_clients(), self.address(&live.name), self.state());
        let is_passing = close.code.is_passing();
        let mut waits_on = false;
        if let Some(entry) = live.entry(&mut state) {
            let is_awaited = parting.map_or(entry.may_hold_sessions, |parting| parting == Parting::Awaited);
            waits_on = is_awaited && !is_passing && error.may_pass() && entry.bears_setback();
            (entry.live, entry.has_failed) = (None, close.code == CloseCode::GAME_FAILED);
            entry.is_new.then(|| state.rooms.remove(&live.name));
        }
        drop(state);
        live.finish(Ending::Broken);
        // Whoever started a trusted game's main room reports this itself.
        if !is_passing && (self.account.is_tenant() || live.name != MAIN_ROOM || live.seating.taken() > 0) {
            self.logger(Some(&live.name)).error(format_args!("the room didn't open: {error}"));
        }
        if !is_passing {
            self.account.office.return_letters(&address, &super::outside::refusal(close.clone()));
        }
        match parting {
            Some(parting) if is_passing || waits_on || parting == Parting::Erased => {
                _ = self.release(&live.name, parting);
            }
            Some(_) => _ = self.release(&live.name, Parting::Closed),
            None if close.code == CloseCode::ELSEWHERE => self.account.office.tend(&address, true),
            None => {}
        }
        let close = if waits_on { crate::fleet::wait(&close.reason) } else { close };
        let (ends, farewells) =
            (now() + self.account.configs().server.shutdown_grace, &self.account.farewells);
        farewells.spawn(move || transport.finish(&close, ends.saturating_sub(now())));
        Err(error)
    }

    fn start_server(&self, live: &Arc<Live>, save: Option<u64>) -> Result<(Server, Build), OpenError> {
        self.account.check_standing().map_err(OpenError::Refused)?;
        let (Recipe { builds, config, saves }, logger) = (self.recipe(live)?, self.logger(Some(&live.name)));
        let snapshot = saves.as_ref().map(|saves| saves.open(save)).transpose()?.flatten();
        let mut outcome = Err(OpenError::Other("the game isn't deployed yet".into()));
        for (index, build) in builds.into_iter().enumerate() {
            if let (Err(error), 1..) = (&outcome, index) {
                logger.error(format_args!("the room stays on version {}: {error}", build.version));
            }
            outcome = self.start_room(&build, config.clone(), snapshot.clone()).map(|room| (room, build));
            match &outcome {
                Ok(_) => break,
                Err(OpenError::Start(StartError::Load { logs, .. })) => {
                    logs.iter().for_each(|line| logger.game(line))
                }
                Err(_) => {}
            }
        }
        let (room, build) = outcome?;
        if let Some(snapshot) = snapshot {
            let changes = Change::lines(&Plan::between(snapshot.schema(), room.world().schema()).changes);
            let (tick, entities) = (snapshot.tick(), snapshot.entity_count());
            logger.info(format_args!("restored the world of tick {tick}, with {entities} entities{changes}"));
        }
        let limit = self.account.quota(self.account.configs().quotas.tenant_memory_bytes);
        drop(
            self.account
                .memory
                .try_hold(room.memory_bytes(), limit, "tenant_memory_bytes")
                .map_err(OpenError::Refused)?,
        );

        let mut server =
            Server::of(self.account.clone(), logger, room, self.account.configs().server.clone());
        let only_one = build.schema.players.second_login != SecondLogin::Allow;
        server.reseat(|hello| {
            let user = hello.and_then(|hello| hello.user.clone());
            Seat::restore(&live.seating, user, only_one, &self.logins, self.account.sessions.hold(1))
        });
        let file = self.options.record.as_ref().map(|open| open(&live.name)).transpose();
        if let Some(file) = file.map_err(|error| OpenError::Other(error.to_string()))?.flatten() {
            server = server.with_recording(file).map_err(|error| OpenError::Other(error.to_string()))?;
        }
        let (seating, logins, sessions) =
            (live.seating.clone(), self.logins.clone(), self.account.sessions.clone());
        let reserve = move |hello: &Hello| {
            Seat::reserve(&seating, hello.user.clone(), only_one, &logins, sessions.hold(1))
        };
        server
            .open_post(self.address(&live.name), saves.is_some(), Some(Box::new(reserve)))
            .map_err(RestoreError::Store)?;
        let server = saves.into_iter().fold(server, Server::with_saves);
        // The first save sets ids aside. Without it, the room's next host could hand them out again.
        if self.fleet().is_some_and(|fleet| !fleet.is_in_touch()) && server.handle().stats().last_save_failed
        {
            return Err(OpenError::Refused(crate::fleet::cut_off()));
        }
        Ok((server, build))
    }

    fn recipe(&self, live: &Arc<Live>) -> Result<Recipe, OpenError> {
        let mut state = self.state();
        let (current, mut config) = (state.build.clone(), self.room_config(&state, &live.name));
        let gone = || OpenError::Refused(Close::new(CloseCode::ENDED, "the room was closed"));
        let entry = live.entry(&mut state).ok_or_else(gone)?;
        let Record { spec, pinned, .. } = &entry.record;
        let mut builds: Vec<_> = current
            .filter(|_| !pinned || entry.build.is_none())
            .into_iter()
            .chain(entry.build.clone())
            .collect();
        builds.dedup_by_key(|build| build.version);
        for build in &mut builds {
            build.room_mods = entry.mods.clone();
            build.allow_data_loss |= entry.record.drops_data;
        }
        config.settings.extend(spec.settings.clone());
        (config.seed, config.limits.max_sessions) = (spec.seed.unwrap_or(config.seed), live.seats);
        let mut saves = entry.saves.clone();
        if let Some((saves, lease)) =
            saves.as_mut().zip(self.fleet().and_then(|it| it.lease(&self.path(&live.name))))
        {
            saves.lease = Some(live.lease.get_or_init(|| lease).clone());
        }
        Ok(Recipe { builds, config, saves })
    }

    pub(super) fn room_config(&self, state: &State, name: &str) -> RoomConfig {
        let mut config = self.account.configs().room.clone();
        config.seed = self.options.seed.map_or_else(
            || u64::from_le_bytes(crate::random()),
            |seed| {
                let mut hasher = DefaultHasher::new();
                (seed, name).hash(&mut hasher);
                if name == MAIN_ROOM { seed } else { hasher.finish() }
            },
        );
        (config.name, config.settings) = (name.into(), state.settings.clone());
        (config.utc_ms, config.stopwatch) = (RealClock::default().utc_ms(), Some(now as _));
        (config.record, config.defer_loading) = (self.options.record.is_some(), self.account.is_tenant());
        config
    }

    pub(super) fn start_room(
        &self,
        build: &Build,
        mut config: RoomConfig,
        snapshot: Option<tickhost_room::Snapshot>,
    ) -> Result<Room, OpenError> {
        let rules = self.rules(build).map_err(OpenError::Other)?;
        // Stored settings may be for another version. Only those of the server's own flags must all be known.
        let (flags, schema) =
            (&self.account.configs().room.settings, build.room_schema().map_err(StartError::Schema)?);
        config.settings.retain(|key, _| {
            flags.contains_key(key) || StartError::check_settings(&schema, [key].into_iter()).is_ok()
        });
        Ok(match snapshot {
            Some(snapshot) => Room::restore(rules, config, snapshot, build.allow_data_loss)?,
            None => Room::new(rules, config)?,
        })
    }

    /// Takes a loaded room out of service. A temporary one is then gone. The result says whether its world is saved.
    pub(super) fn unload(
        self: &Arc<Self>,
        state: &mut State,
        name: &str,
        ending: Ending,
    ) -> Option<Receiver<bool>> {
        let entry = state.rooms.get_mut(name)?;
        let parting = match &ending {
            Ending::Lost(_) => Parting::Awaited,
            _ if entry.record.spec.temporary => Parting::Erased,
            Ending::Unsaved(close) if close.code == CloseCode::SHUTDOWN => Parting::Idle,
            _ => Parting::Closed,
        };
        let (live, directory) = (entry.detach(parting == Parting::Awaited)?, self.clone());
        (parting == Parting::Erased).then(|| state.rooms.remove(name));
        Some(self.account.loads.spawn(move || {
            let (saved, listing) = live.finish(ending);
            listing.into_iter().for_each(|listing| directory.note_last_listing(&live.name, &listing));
            directory.store_records(std::slice::from_ref(&live.name));
            _ = directory.release(&live.name, parting);
            saved
        }))
    }

    /// A game may change its listing, or end, as its last players leave.
    fn note_last_listing(self: &Arc<Self>, name: &str, listing: &Listing) {
        let mut state = self.state();
        match state.rooms.get_mut(name) {
            Some(entry) if entry.record.spec.temporary || entry.is_new => {}
            Some(_) if listing.ended => drop(self.remove(&mut state, name, ended())),
            Some(entry) => entry.record.list(listing),
            None => {}
        }
    }

    pub(super) fn remove(
        self: &Arc<Self>,
        state: &mut State,
        name: &str,
        close: Close,
    ) -> Option<Receiver<Result<(), StoreError>>> {
        let (entry, erasure, directory) = (state.rooms.remove(name)?, self.erasure_of(name), self.clone());
        let address = self.address(name);
        Some(self.account.loads.spawn(move || {
            entry.live.iter().for_each(|live| _ = live.finish(Ending::Unsaved(close.clone())));
            let store = directory.options.store.as_ref().filter(|_| entry.saves.is_some());
            let erased = match directory.fleet() {
                Some(_) => directory.erase_in_fleet(&address.room),
                None => {
                    let erased = store.map_or(Ok(()), |store| store.apply(&erasure));
                    directory.account.office.clear_mail(&address);
                    erased
                }
            };
            erased.inspect_err(|error| {
                directory.logger(None).store_error("a room's saves weren't deleted", error)
            })
        }))
    }
}

pub(super) fn name_taken() -> Close {
    Close::new(CloseCode::DENIED, "there is a room of that name already")
}

pub(super) fn ended() -> Close {
    Close::new(CloseCode::ENDED, "the room has ended")
}

fn wait(loading: Result<(Arc<Live>, Option<Loading>), Close>) -> Result<(), OpenError> {
    let lost = |_| Err(OpenError::Other("the server has no thread to load the room".into()));
    loading.map_err(OpenError::Refused)?.1.map_or(Ok(()), |loading| loading.recv().unwrap_or_else(lost))
}

impl OpenError {
    pub(super) fn is_elsewhere(&self) -> bool {
        matches!(self, Self::Refused(close) if close.code == CloseCode::ELSEWHERE)
    }

    /// Whether the cause may be this host, a quota or the database, rather than the game or its save.
    fn may_pass(&self) -> bool {
        match self {
            Self::Refused(close) => crate::fleet::is_shortage(close),
            Self::Restore(RestoreError::Store(StoreError::Other(_))) | Self::Other(_) => true,
            _ => false,
        }
    }

    /// Without a backtrace, or anything else that is the owner's business.
    pub(super) fn for_clients(&self) -> Close {
        let cause = match self {
            Self::Refused(close) => return close.clone(),
            Self::Restore(RestoreError::Store(StoreError::Unreachable(_))) => return crate::fleet::cut_off(),
            // During a rolling upgrade, another host can read it.
            Self::Restore(RestoreError::Unreadable { cause: crate::SnapshotError::Version(_), .. }) => {
                return Close::new(
                    CloseCode::RESTARTING,
                    "the room was saved by a newer version of tickhost",
                );
            }
            Self::Start(StartError::Load { trap, .. }) => trap.message.lines().next().unwrap_or_default(),
            _ => "its log says why",
        };
        Close::new(
            CloseCode::GAME_FAILED,
            format!("the room didn't open: {}", &cause[..cause.floor_char_boundary(512)]),
        )
    }
}
