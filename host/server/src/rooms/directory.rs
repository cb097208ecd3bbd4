//! One game's rooms, loaded or not.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickhost_room::Listing;
use tickhost_wire::{Close, CloseCode};

use super::build::ModBuild;
use super::live::{Ending, Live};
use super::map_files::MapsInUse;
use super::seats::Logins;
use super::{Build, Jwks, Metrics, ModInfo, Scheduler};
use crate::account::Held;
use crate::clock::now;
use crate::fleet::{Holder, RoomStatus};
use crate::log::Logger;
use crate::storage::read_all;
use crate::{Account, Edit, Saves, Server, Store, StoreError, lock};

/// Where the players of a game without `rooms` meet.
pub const MAIN_ROOM: &str = "main";

/// For how long a room that waits for a host is tried again. Clients try for as long by default.
const SETBACK_PATIENCE: Duration = Duration::from_secs(60);

/// The rooms of one game: it finds, creates, loads, unloads and deletes them.
///
/// A method that isn't `async` may wait for the store or for a room, so call it from a thread that may block.
/// Running rooms keep it alive: end with [`Directory::close`].
pub struct Directory {
    pub(super) scheduler: Scheduler,
    pub(crate) account: Arc<Account>,
    pub(super) options: DirectoryOptions,
    state: Mutex<State>,
    pub(super) logins: Logins,
    pub(super) maps: MapsInUse,
    pub(super) metrics: Mutex<Metrics>,
    /// Held for the length of a deploy.
    deploying: Mutex<()>,
    /// In a fleet: when all of its rooms were last read.
    pub(super) surveyed_at: Mutex<Option<Duration>>,
}

#[derive(Default)]
#[non_exhaustive]
pub struct DirectoryOptions {
    /// Tells this game from the tenant's others, in logs and in the store.
    pub game: String,
    /// With none, a lasting room stays loaded.
    pub store: Option<Arc<dyn Store>>,
    pub keeps_main_loaded: bool,
    /// The seed of `main`, from which the others' follow. With none, each gets one at random.
    pub seed: Option<u64>,
    /// Gives the file for the recording of a room that has just been loaded, if it is to have one.
    pub record: Option<Box<OpenRecording>>,
}

type OpenRecording = dyn Fn(&str) -> io::Result<Option<Box<dyn Write + Send>>> + Send + Sync;

#[derive(Default)]
pub(super) struct State {
    /// What new rooms run.
    pub build: Option<Build>,
    /// In a fleet: all that the record of a room may name.
    pub builds: Vec<Build>,
    pub settings: BTreeMap<String, String>,
    pub keys: Option<Arc<Jwks>>,
    pub rooms: BTreeMap<String, Entry>,
    pub closed: Option<Close>,
}

pub(super) struct Entry {
    pub record: Record,
    /// What it runs, or last ran. None if it never has, or that version is gone.
    pub build: Option<Build>,
    pub mods: Vec<ModBuild>,
    pub live: Option<Arc<Live>>,
    /// What it may go back to, while it is loaded.
    pub previous_versions: Vec<u64>,
    pub paused: bool,
    /// Whether its last load failed, so that only its name leads to it.
    pub has_failed: bool,
    /// Whether it has never started, so that it goes again if that fails.
    pub is_new: bool,
    /// Whether its save may hold sessions that wait to be resumed, which only a restart leaves.
    pub may_hold_sessions: bool,
    pub saves: Option<Saves>,
    /// In a fleet: the other host that runs it, as of `seen_at`.
    pub holder: Option<Holder>,
    pub seen_at: Duration,
    /// What the other hosts have been told of it.
    pub told: Option<RoomStatus>,
    /// The first and the last of the loads that have lately failed here for a cause that may pass.
    setbacks: Option<(Duration, Duration)>,
    _count: Held,
}

impl Entry {
    pub fn adopt(&mut self, record: Record, builds: &[Build]) {
        let build = |version| builds.iter().find(|build| build.version == version).cloned();
        self.mods =
            record.mods.iter().filter_map(|it| Some((build(it.version)?, it.grants.clone()))).collect();
        (self.build, self.record, self.is_new) = (build(record.version), record, false);
    }

    pub fn players(&self) -> usize {
        let elsewhere =
            self.holder.as_ref().and_then(|holder| holder.status.as_ref()).map(|status| status.players);
        self.live.as_ref().map_or(elsewhere.unwrap_or(0), |live| live.seating.taken())
    }

    /// On any host.
    pub fn is_running(&self) -> bool {
        self.live.is_some() || self.holder.is_some()
    }

    /// Notes a load that has failed for a cause that may pass. Returns whether the room should go on waiting for a host.
    pub fn bears_setback(&mut self) -> bool {
        let now = now();
        let first = self.setbacks.filter(|&(_, last)| now < last + SETBACK_PATIENCE).map_or(now, |it| it.0);
        self.setbacks = (now < first + SETBACK_PATIENCE).then_some((first, now));
        self.setbacks.is_some()
    }

    /// Takes it out of service here.
    pub fn detach(&mut self, may_hold_sessions: bool) -> Option<Arc<Live>> {
        let live = self.live.take()?;
        (self.paused, self.previous_versions, self.may_hold_sessions) =
            (false, Vec::new(), may_hold_sessions);
        (self.told, self.setbacks, self.seen_at) = (None, None, now());
        Some(live)
    }
}

/// What a room is created with.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RoomSpec {
    /// Over those of the game.
    pub settings: BTreeMap<String, String>,
    pub seats: Option<usize>,
    pub private: bool,
    pub temporary: bool,
    pub seed: Option<u64>,
}

/// What the store has of a lasting room, besides its saves.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Record {
    pub spec: RoomSpec,
    pub version: u64,
    /// Whether it stays on that version rather than follow the game.
    pub pinned: bool,
    pub locked: bool,
    pub labels: BTreeMap<String, String>,
    #[serde(default)]
    pub mods: Vec<ModInfo>,
    /// A mod was removed with its data, which the last save may still have.
    #[serde(default)]
    pub drops_data: bool,
}

impl Record {
    pub fn list(&mut self, listing: &Listing) {
        (self.locked, self.labels) = (listing.locked, listing.labels.clone());
    }
}

/// Rooms that are being saved and unloaded.
#[must_use]
pub(crate) struct Unloading(Vec<Receiver<bool>>);

impl Unloading {
    /// Returns whether all saves worked.
    pub fn wait(all: impl IntoIterator<Item = Self>) -> bool {
        let rooms: Vec<_> = all.into_iter().flat_map(|it| it.0).collect();
        rooms.into_iter().filter(|saved| saved.recv() != Ok(true)).count() == 0
    }
}

/// How much a version is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    /// An unloaded room falls back to it if it can't migrate.
    Fallback,
    /// A running room may go back to it.
    Previous,
    /// An unloaded room stays on it.
    Pinned,
    Running,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RoomInfo {
    pub name: String,
    /// `running`, `paused` or `unloaded`.
    pub state: &'static str,
    /// In a fleet, the one that runs it.
    pub host: Option<String>,
    pub version: u64,
    pub pinned: bool,
    /// With those on their way in.
    pub players: usize,
    pub seats: usize,
    pub locked: bool,
    pub private: bool,
    pub temporary: bool,
    pub labels: BTreeMap<String, String>,
    pub settings: BTreeMap<String, String>,
    /// Its own, which follow those of its build.
    pub mods: Vec<ModInfo>,
}

fn game_deleted() -> Close {
    Close::new(CloseCode::ENDED, "the game was deleted")
}

impl Directory {
    /// Reads the game's lasting rooms from the store, and loads none. `builds` are the versions that they may have
    /// run, and `current` is the one for new rooms.
    pub fn open(
        scheduler: Scheduler,
        account: Arc<Account>,
        options: DirectoryOptions,
        current: Option<Build>,
        builds: &[Build],
    ) -> Result<Arc<Self>, StoreError> {
        let settings = account.configs().room.settings.clone();
        let state = Mutex::new(State { build: current, settings, ..State::default() });
        let (maps, metrics, deploying, surveyed_at) = Default::default();
        let (logins, owner) = (Logins::default(), account.clone());
        let mut directory =
            Self { scheduler, account: owner, options, state, logins, maps, metrics, deploying, surveyed_at };
        if let Some(fleet) = account.fleet() {
            directory.logins = Logins::in_fleet(fleet.clone(), directory.game_path());
            directory.state().builds = builds.into();
        }
        // A host of a fleet reads rooms when it needs them.
        let store = directory.options.store.as_deref().filter(|_| account.fleet().is_none());
        for (name, record) in
            store.map(|store| read_all(store, &directory.key(""))).transpose()?.unwrap_or_default()
        {
            let mut entry = directory.entry(&name, Record::clone(&record), directory.account.rooms.hold(1));
            entry.adopt(record, builds);
            entry.may_hold_sessions = true;
            if let Some(saves) = &mut entry.saves {
                saves.charge_to(&directory.account, saves.stored_bytes()?);
            }
            directory.state().rooms.insert(name, entry);
        }
        let (directory, office) = (Arc::new(directory), &account.office);
        directory.options.store.iter().try_for_each(|store| office.use_store(store))?;
        office.add_game(&directory.options.game, &directory).map(|()| directory.clone())
    }

    /// For rooms that are loaded from now on.
    pub fn set_settings(&self, settings: BTreeMap<String, String>) {
        self.state().settings = settings;
    }

    pub fn set_keys(&self, keys: Option<Jwks>) {
        self.state().keys = keys.map(Arc::new);
    }

    /// By name.
    pub fn rooms(&self) -> Vec<RoomInfo> {
        let state = self.state();
        state.rooms.iter().map(|(name, entry)| self.info(&state, name, entry)).collect()
    }

    pub fn room(&self, name: &str) -> Option<RoomInfo> {
        let state = self.state();
        Some(self.info(&state, name, state.rooms.get(name)?))
    }

    /// Looks at a room between two of its ticks, if it is loaded.
    pub fn inspect<T: Send + 'static>(
        &self,
        name: &str,
        look: impl FnOnce(&tickhost_room::Room) -> T + Send + 'static,
    ) -> Option<T> {
        self.with_server(name, |server| look(server.room()))
    }

    pub(crate) fn with_server<T: Send + 'static>(
        &self,
        name: &str,
        work: impl FnOnce(&mut Server) -> T + Send + 'static,
    ) -> Option<T> {
        let live = self.state().rooms.get(name)?.live.clone()?;
        self.account.loads.run(move || live.with_server(work))?
    }

    /// What new rooms run.
    pub(crate) fn current_build(&self) -> Option<Build> {
        self.state().build.clone()
    }

    /// Ticks run and ticks dropped, over all its rooms.
    pub fn ticks(&self) -> (u64, u64) {
        let metrics = lock(&self.metrics);
        (metrics.ticks, metrics.dropped_ticks)
    }

    /// Closes a room's sessions, and deletes it with its saves. Returns whether it was there.
    pub fn delete(self: &Arc<Self>, name: &str) -> Result<bool, StoreError> {
        let close = Close::new(CloseCode::ENDED, "the room was deleted");
        let Some(deleted) = self.remove(&mut self.state(), name, close) else { return Ok(false) };
        deleted.recv().unwrap_or(Ok(())).map(|()| true)
    }

    /// Ends every session, saves and unloads every room, and takes no more joins. Returns whether all saves worked.
    pub fn close(self: &Arc<Self>, reason: &str) -> bool {
        let saved = Unloading::wait([self.begin_closing(reason)]);
        self.account.settle();
        saved
    }

    /// Like [`Directory::close`], but no client is told to come back.
    pub(crate) fn close_for_good(self: &Arc<Self>) {
        self.state().closed = Some(game_deleted());
        Unloading::wait([self.unload_all(&game_deleted())]);
        self.account.settle();
    }

    pub(crate) fn begin_closing(self: &Arc<Self>, reason: &str) -> Unloading {
        let close = Close::new(CloseCode::SHUTDOWN, reason);
        self.state().closed = Some(close.clone());
        self.unload_all(&close)
    }

    /// For a game that another host has deleted. It never waits.
    pub(crate) fn discard(self: &Arc<Self>) {
        self.state().closed = Some(game_deleted());
        drop(self.end_all(&Ending::Lost(game_deleted())));
    }

    pub(crate) fn unload_all(self: &Arc<Self>, close: &Close) -> Unloading {
        self.end_all(&Ending::Saved(close.clone()))
    }

    fn end_all(self: &Arc<Self>, ending: &Ending) -> Unloading {
        let mut state = self.state();
        let names: Vec<_> = state.rooms.keys().cloned().collect();
        let unload = |name: &String| self.unload(&mut state, name, ending.clone());
        Unloading(names.iter().filter_map(unload).collect())
    }

    /// What deletes all that the store has of a tenant's game's rooms and keys. Close it first.
    pub(crate) fn erasure(&self) -> impl Iterator<Item = Edit> {
        let rooms = [Edit::DeleteUnder(self.key("")), Edit::DeleteSavesUnder(self.path(""))];
        rooms.into_iter().chain(self.account.office.erasure(&self.options.game))
    }

    /// Frees its quotas at once, while connections and the scheduler may hold on to it for a moment.
    pub(crate) fn clear(&self) {
        let mut state = self.state();
        let gone = (std::mem::take(&mut state.rooms), state.build.take(), std::mem::take(&mut state.builds));
        drop(state);
        drop(gone);
        self.account.office.forget(&self.options.game);
    }

    /// The versions that its rooms need. One may come several times.
    pub(crate) fn needs(&self) -> Vec<(u64, Need)> {
        let of_room = |entry: &Entry| {
            let unloaded = if entry.record.pinned { Need::Pinned } else { Need::Fallback };
            let own = (entry.record.version, if entry.is_running() { Need::Running } else { unloaded });
            let mods = entry.record.mods.iter().map(|it| (it.version, own.1.max(Need::Pinned)));
            let previous = entry.previous_versions.iter().map(|&version| (version, Need::Previous));
            mods.chain(previous).chain([own]).collect::<Vec<_>>()
        };
        self.state().rooms.values().flat_map(of_room).collect()
    }

    /// Lets go of versions that are no longer stored.
    pub(crate) fn forget(&self, versions: &[u64]) {
        let is_gone = |build: &mut Build| versions.contains(&build.version);
        let gone: Vec<_> =
            self.state().rooms.values_mut().map(|entry| entry.build.take_if(is_gone)).collect();
        // The last reference to a version deletes its files, which the lock shouldn't wait for.
        drop(gone);
    }

    pub(crate) fn metrics(&self) -> Metrics {
        lock(&self.metrics).clone()
    }

    /// Deploys and changes of mods take turns.
    pub(crate) fn take_turn(&self) -> MutexGuard<'_, ()> {
        lock(&self.deploying)
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub(super) fn try_state(&self) -> Option<MutexGuard<'_, State>> {
        match self.state.try_lock() {
            Ok(state) => Some(state),
            Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }

    pub(crate) fn logger(&self, room: Option<&str>) -> Logger {
        Logger {
            owner: Some((self.account.clone(), self.options.game.clone())),
            room: room.map(str::to_owned),
        }
    }

    pub(super) fn entry(&self, name: &str, record: Record, count: Held) -> Entry {
        // In a fleet, a temporary room must be able to change hosts.
        let store = self.options.store.clone().filter(|_| !record.spec.temporary || self.fleet().is_some());
        let mut saves = store.map(|store| Saves::new(store, self.path(name)));
        saves.iter_mut().for_each(|saves| saves.charge_to(&self.account, 0));
        let (build, mods, live, previous_versions, paused, has_failed) = Default::default();
        Entry {
            record,
            build,
            mods,
            live,
            previous_versions,
            paused,
            has_failed,
            is_new: true,
            may_hold_sessions: false,
            saves,
            holder: None,
            seen_at: now(),
            told: None,
            setbacks: None,
            _count: count,
        }
    }

    /// `TENANT/GAME/ROOM`, or just the room if there is no tenant.
    pub(super) fn path(&self, room: &str) -> String {
        self.account
            .tenant
            .as_ref()
            .map_or(room.into(), |tenant| format!("{tenant}/{}/{room}", self.options.game))
    }

    pub(super) fn key(&self, room: &str) -> String {
        self.account.office.room_key(&self.address(room))
    }

    pub(super) fn erasure_of(&self, room: &str) -> [Edit; 2] {
        [Edit::Delete(self.key(room)), Edit::DeleteSaves(self.path(room))]
    }

    /// Writes the records of those of these rooms that last. Call this from the lane for loads, which keeps the
    /// writes in order with deletions.
    pub(super) fn store_records(&self, names: &[String]) {
        let state = self.state();
        let lasting = names
            .iter()
            .filter_map(|name| Some((name, state.rooms.get(name).filter(|it| it.saves.is_some())?)));
        let edits = |(name, entry): (&String, &Entry)| {
            let fence =
                self.fleet().map(|fleet| fleet.lease(&self.path(name)).map(|lease| lease.fence()).ok_or(()));
            Some(
                [Edit::put(self.key(name), &entry.record)]
                    .into_iter()
                    .chain(fence.transpose().ok()?)
                    .collect(),
            )
        };
        let edits: Vec<Vec<_>> = lasting.filter_map(edits).collect();
        drop(state);
        let Some(store) = self.options.store.as_ref().filter(|_| !edits.is_empty()) else { return };
        match store.apply(&edits.concat()) {
            Ok(()) => {}
            // A room that this host has lost mustn't hold up the others.
            Err(StoreError::Fenced) => edits.iter().for_each(|of_room| _ = store.apply(of_room)),
            Err(error) => self.logger(None).store_error("the list of rooms wasn't saved", &error),
        }
    }

    pub(super) fn seats(&self, build: Option<&Build>, spec: &RoomSpec) -> usize {
        let of_game = build.and_then(|build| build.schema.rooms.as_ref()?.seats).map(|seats| seats as usize);
        [of_game, spec.seats]
            .into_iter()
            .flatten()
            .fold(self.account.configs().room.limits.max_sessions, usize::min)
    }

    pub(super) fn info(&self, state: &State, name: &str, entry: &Entry) -> RoomInfo {
        let Record { spec, version, pinned, locked, labels, mods, .. } = entry.record.clone();
        let live = entry.live.as_deref();
        RoomInfo {
            name: name.into(),
            state: if !entry.is_running() {
                "unloaded"
            } else if entry.paused {
                "paused"
            } else {
                "running"
            },
            host: self.host_of(entry).map(|host| host.to_string()),
            players: entry.players(),
            seats: live.map_or_else(|| self.seats(state.build.as_ref(), &spec), |live| live.seats),
            private: spec.private,
            temporary: spec.temporary,
            settings: spec.settings,
            version,
            pinned,
            locked,
            labels,
            mods,
        }
    }
}
