//! Bringing a game's rooms to another build.

use std::collections::BTreeMap;
use std::sync::Arc;

use tickhost_room::{SwapError, Trap};
use tickhost_schema::SchemaError;
use tickhost_schema::migration::{Change, Plan};

use super::live::Live;
use super::{Build, Directory, MAIN_ROOM, OpenError};
use crate::SwapOptions;

/// Each holds a copy of its world while it is rehearsed.
const SWAPS_AT_ONCE: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeployOptions {
    /// Only these rooms get the build, and stay on it until the next deploy to all.
    pub rooms: Option<Vec<String>>,
    pub rehearsal_ticks: usize,
    /// Checks the plan, and changes nothing.
    pub dry_run: bool,
}

impl Default for DeployOptions {
    fn default() -> Self {
        Self { rooms: None, rehearsal_ticks: SwapOptions::default().rehearsal_ticks, dry_run: false }
    }
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Deployed {
    /// From each schema that the rooms had.
    pub changes: Vec<Change>,
    /// For each room that was running: its first tick on the new build, or why it stays on the old one.
    pub rooms: BTreeMap<String, Result<u64, SwapError>>,
}

pub(crate) type Outcomes = BTreeMap<String, Result<u64, SwapError>>;

impl Deployed {
    /// While it has only the room that goes first.
    pub(crate) fn check_first(&self) -> Result<(), DeployError> {
        match self.rooms.first_key_value() {
            Some((name, Err(error))) => Err(DeployError::Swap(name.clone(), error.clone())),
            _ => Ok(()),
        }
    }
}

/// Why no room got the build.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DeployError {
    /// The plan loses data.
    #[error(transparent)]
    Plan(SwapError),
    /// It names each mod that doesn't fit the game.
    #[error(transparent)]
    Mods(SchemaError),
    #[error("in a new room, {0}")]
    Start(OpenError),
    #[error("in a new room, {0}")]
    Trial(SwapError),
    #[error("in room {0}, {1}")]
    Swap(String, SwapError),
    #[error("room {0} can't be loaded: {1}")]
    Room(String, OpenError),
}

impl Directory {
    /// Checks the migration, tries the build in a new room, and then swaps it into the running rooms.
    ///
    /// One room goes first, and if that refuses the build nothing has changed. A later one that refuses stays on its
    /// build. Rooms that aren't loaded migrate when they next are.
    pub fn deploy(self: &Arc<Self>, build: Build, options: &DeployOptions) -> Result<Deployed, DeployError> {
        let (_turn, ticks) = (self.take_turn(), options.rehearsal_ticks);
        let mut deployed = self.check_deploy(&build, options)?;
        if options.dry_run {
            return Ok(deployed);
        }
        let is_target =
            |name: &str| options.rooms.as_ref().is_none_or(|names| names.iter().any(|it| it == name));
        let first = self.running(is_target).first().map(|live| live.name.clone());
        let is_first = |name: &str| first.as_deref() == Some(name);
        deployed.rooms = self.swap_rooms(&build, ticks, is_first);
        deployed.check_first()?;
        deployed.rooms.extend(match options.rooms {
            Some(_) => self.swap_rooms(&build, ticks, |name| is_target(name) && !is_first(name)),
            None => {
                self.state().build = Some(build.clone());
                self.roll_out(&build, ticks, first.as_deref())
            }
        });
        Ok(deployed)
    }

    /// All that comes before the first swap.
    pub(crate) fn check_deploy(
        self: &Arc<Self>,
        build: &Build,
        options: &DeployOptions,
    ) -> Result<Deployed, DeployError> {
        let deployed = Deployed { changes: self.plan(build, options)?, ..Deployed::default() };
        if !options.dry_run {
            self.try_out(build, options.rehearsal_ticks)?;
            for name in options.rooms.iter().flatten().filter(|name| self.host(name).is_none()) {
                let started = self
                    .start(name, None)
                    .or_else(|error| if error.is_elsewhere() { Ok(()) } else { Err(error) });
                started.map_err(|error| DeployError::Room(name.clone(), error))?;
            }
        }
        Ok(deployed)
    }

    pub(crate) fn swap_rooms(
        self: &Arc<Self>,
        build: &Build,
        rehearsal_ticks: usize,
        is_target: impl Fn(&str) -> bool,
    ) -> Outcomes {
        let swap = SwapOptions { allow_data_loss: build.allow_data_loss, rehearsal_ticks };
        let for_room =
            |name: &str| build.with_room_mods(self.state().rooms.get(name).map_or(&[], |entry| &entry.mods));
        let rooms = self.running(is_target);
        let outcomes =
            rooms.chunks(SWAPS_AT_ONCE).flat_map(|some| self.swap_all(some, for_room, swap)).collect();
        // Each room that swapped has put its record on the lane.
        self.account.loads.run(|| ());
        outcomes
    }

    /// Brings all rooms but the `first` to the build that is now current.
    pub(crate) fn roll_out(
        self: &Arc<Self>,
        build: &Build,
        rehearsal_ticks: usize,
        first: Option<&str>,
    ) -> Outcomes {
        self.state()
            .rooms
            .values_mut()
            .for_each(|entry| (entry.record.pinned, entry.has_failed) = (false, false));
        let outcomes = self.swap_rooms(build, rehearsal_ticks, |name| Some(name) != first);
        let mut state = self.state();
        for (name, _) in outcomes.iter().filter(|(_, outcome)| outcome.is_err()) {
            state.rooms.entry(name.clone()).and_modify(|entry| entry.record.pinned = true);
        }
        let (names, directory): (Vec<_>, _) = (state.rooms.keys().cloned().collect(), self.clone());
        drop(state);
        self.account.loads.run(move || directory.store_records(&names));
        outcomes
    }

    /// In a fleet, no host's roll-out reaches those.
    pub(crate) fn unpin_unloaded(self: &Arc<Self>) -> Result<(), crate::StoreError> {
        self.survey(None)?;
        let is_left =
            |(_, entry): &(&String, &super::directory::Entry)| entry.record.pinned && !entry.is_running();
        let names: Vec<_> = self.state().rooms.iter().filter(is_left).map(|(name, _)| name.clone()).collect();
        names.iter().for_each(|name| self.amend(name, |entry| entry.record.pinned = false));
        Ok(())
    }

    /// Starts a room that nobody can join, runs some ticks, and drops it.
    pub fn try_out(self: &Arc<Self>, build: &Build, ticks: usize) -> Result<(), DeployError> {
        let config = self.room_config(&self.state(), MAIN_ROOM);
        self.try_with(build, config, ticks)
    }

    /// Fails if the current build wouldn't start with these settings.
    pub(crate) fn try_settings(
        self: &Arc<Self>,
        settings: BTreeMap<String, String>,
    ) -> Result<(), DeployError> {
        let mut config = self.room_config(&self.state(), MAIN_ROOM);
        config.settings = settings;
        match self.current_build().map(|build| self.try_with(&build, config, 0)) {
            Some(Err(error @ DeployError::Start(OpenError::Start(_)))) => Err(error),
            _ => Ok(()),
        }
    }

    fn try_with(
        self: &Arc<Self>,
        build: &Build,
        mut config: crate::RoomConfig,
        ticks: usize,
    ) -> Result<(), DeployError> {
        let (directory, build) = (self.clone(), build.clone());
        config.record = false;
        let trial = move || {
            directory
                .account
                .check_standing()
                .map_err(|close| DeployError::Start(OpenError::Refused(close)))?;
            let mut room = directory.start_room(&build, config, None).map_err(DeployError::Start)?;
            let failure = |tick| Some((tick, room.tick(Vec::new()).traps.first()?.clone()));
            let failure: Option<(usize, Trap)> = (1..=ticks).find_map(failure);
            failure
                .map_or(Ok(()), |(tick, trap)| Err(DeployError::Trial(SwapError::Rehearsal { tick, trap })))
        };
        let panicked = || Err(DeployError::Trial(SwapError::Cancelled("its rehearsal panicked".into())));
        self.account.rehearsals.run(trial).unwrap_or_else(panicked)
    }

    fn plan(&self, build: &Build, options: &DeployOptions) -> Result<Vec<Change>, DeployError> {
        let state = self.state();
        if let Some(name) = options.rooms.iter().flatten().find(|name| !state.rooms.contains_key(*name)) {
            return Err(DeployError::Room(name.clone(), OpenError::Other("there is no such room".into())));
        }
        let targets =
            state.rooms.iter().filter(|(name, _)| options.rooms.as_ref().is_none_or(|it| it.contains(name)));
        // Rooms with the same version and the same mods have the same plan.
        let mut moves = BTreeMap::new();
        for (name, entry) in targets {
            let Some(old) = entry.build.as_ref().or(state.build.as_ref()) else { continue };
            let mods: Vec<_> = entry.record.mods.iter().map(|it| (it.version, it.grants.clone())).collect();
            let both = || (Some(name.clone()), [old, build].map(|build| build.with_room_mods(&entry.mods)));
            moves.entry((old.version, mods)).or_insert_with(both);
        }
        // With no rooms there is nothing to lose, but the differences still say what is deployed.
        let (has_worlds, current) = (!moves.is_empty(), state.build.clone());
        drop(state);
        build.room_schema().map_err(DeployError::Mods)?;
        let current = current.filter(|_| !has_worlds).map(|old| (None, [old, build.clone()]));
        let (mut changes, mut broken) = (Vec::new(), Vec::new());
        for (room, builds) in moves.into_values().rev().chain(current) {
            let mut plan = match builds.map(|build| build.room_schema()) {
                [Ok(old), Ok(new)] => Plan::between(&old, &new).changes,
                [_, Err(error)] => {
                    broken.push(format!("in room {}, {error}", room.unwrap_or_default()));
                    continue;
                }
                [Err(_), _] => continue,
            };
            plan.retain(|change| !changes.contains(change));
            changes.extend(plan);
        }
        if !broken.is_empty() {
            return Err(DeployError::Mods(SchemaError(broken.join("\n"))));
        }
        changes.iter_mut().for_each(|change| change.lossy &= has_worlds);
        let losses: Vec<_> = changes.iter().filter(|change| change.lossy).cloned().collect();
        if losses.is_empty() || build.allow_data_loss {
            Ok(changes)
        } else {
            Err(DeployError::Plan(SwapError::Loss(losses)))
        }
    }

    fn running(&self, is_target: impl Fn(&str) -> bool) -> Vec<Arc<Live>> {
        self.state()
            .rooms
            .values()
            .filter_map(|entry| entry.live.clone())
            .filter(|live| is_target(&live.name))
            .collect()
    }

    /// A room that closes meanwhile is left out.
    pub(super) fn swap_all(
        &self,
        rooms: &[Arc<Live>],
        build_for: impl Fn(&str) -> Build,
        options: SwapOptions,
    ) -> Outcomes {
        let ask = |live: &Arc<Live>| {
            let (live, build) = (live.clone(), build_for(&live.name));
            self.account.loads.spawn(move || live.swap(&build, options))
        };
        let asked: Vec<_> = rooms.iter().map(ask).collect();
        let outcomes = rooms.iter().zip(asked).filter_map(|(live, asked)| {
            let outcome =
                asked.recv().ok()??.map_err(SwapError::Cancelled).and_then(|pending| pending.wait());
            live.end_swap().map(|()| (live.name.clone(), outcome.map(|swapped| swapped.tick)))
        });
        outcomes.collect()
    }
}
