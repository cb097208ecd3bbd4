//! A deploy in a fleet. The host that is asked checks it and has one room try it. Then it stores the game's record, and
//! each host that reads that brings its own rooms along, also one that hears of it late.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::fleet::{Fleet, HostId, LONGEST_LOAD, Question, SwapOrder};
use crate::hosting::ApiError;
use crate::hosting::game::{GameRecord, HostedGame};
use crate::rooms::Outcomes;
use crate::{Build, DeployOptions, Deployed, SwapError, lock};

/// A game's last deploy to all rooms.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::hosting) struct RollOut {
    pub number: u64,
    rehearsal_ticks: usize,
    /// The room that has had it already.
    first: Option<String>,
}

/// Outcomes as they go between hosts.
pub(super) type Told = BTreeMap<String, Result<u64, String>>;

pub(super) fn tell(outcomes: Outcomes) -> Told {
    outcomes.into_iter().map(|(room, outcome)| (room, outcome.map_err(|error| error.to_string()))).collect()
}

/// `rooms` are those of the host that was asked.
fn hear<'a>(told: Option<Told>, rooms: impl Iterator<Item = &'a String>) -> Outcomes {
    let silence = || rooms.map(|room| (room.clone(), Err("its host didn't answer".into()))).collect();
    told.unwrap_or_else(silence)
        .into_iter()
        .map(|(room, it)| (room, it.map_err(SwapError::Cancelled)))
        .collect()
}

impl HostedGame {
    /// Tells the directory of the versions in the record. It does nothing outside a fleet.
    pub(in crate::hosting) fn share_builds(&self) {
        if self.services.fleet.is_some() {
            let (record, versions) = (self.record(), lock(&self.versions).clone());
            let build = |number: &u64| {
                Some(versions.get(number)?.build(record.versions.get(number)?.allow_data_loss))
            };
            self.directory.set_builds(
                record.history.last().and_then(build),
                versions.keys().filter_map(build).collect(),
            );
        }
    }

    /// `record` is the game's as it will be.
    pub(in crate::hosting) fn deploy_in_fleet(
        &self,
        fleet: &Fleet,
        build: &Build,
        options: &DeployOptions,
        mut record: GameRecord,
    ) -> Result<Deployed, ApiError> {
        let (directory, rehearsal_ticks) = (&self.directory, options.rehearsal_ticks);
        directory.survey(None)?;
        let mut deployed = directory.check_deploy(build, options)?;
        if options.dry_run {
            return Ok(deployed);
        }
        directory.survey(None)?;
        let mut others = directory.hosts();
        others.retain(|room, _| options.rooms.as_ref().is_none_or(|rooms| rooms.contains(room)));
        let swap = |host, rooms| {
            let order = SwapOrder {
                version: build.version,
                rooms,
                allow_data_loss: build.allow_data_loss,
                rehearsal_ticks,
            };
            self.swap_at(fleet, host, order)
        };
        let first = others.iter().find(|(_, host)| !fleet.is_silent(**host)).map(|(room, _)| room.clone());
        if let Some((room, host)) = first.as_ref().and_then(|room| others.remove_entry(room)) {
            deployed.rooms = swap(host, vec![room]);
            deployed.check_first()?;
        }

        let mut by_host = BTreeMap::<_, Vec<_>>::new();
        others.into_iter().for_each(|(room, host)| by_host.entry(host).or_default().push(room));
        if options.rooms.is_none() {
            // If that room has changed hosts meanwhile, it still needs the version.
            let first = first.filter(|room| deployed.rooms.contains_key(room));
            record.roll_out = RollOut { number: record.roll_out.number + 1, rehearsal_ticks, first };
        }
        self.commit(record, Vec::new())?;
        self.share_builds();
        if options.rooms.is_some() {
            deployed.rooms.extend(by_host.into_iter().flat_map(|(host, rooms)| swap(host, rooms)));
            return Ok(deployed);
        }
        deployed.rooms.extend(self.roll_out());
        let mut told =
            fleet.ask_peers::<Told>(&Question::RollOut { game: directory.game_path() }, LONGEST_LOAD);
        for (host, rooms) in by_host.iter().filter(|(host, _)| **host != fleet.id) {
            deployed.rooms.extend(hear(told.remove(host), rooms.iter()));
        }
        deployed.rooms.extend(told.into_values().flat_map(|told| hear(Some(told), std::iter::empty())));
        Ok(directory.unpin_unloaded().map(|()| deployed)?)
    }

    fn swap_at(&self, fleet: &Fleet, host: HostId, order: SwapOrder) -> Outcomes {
        if host == fleet.id {
            return self.swap(&order);
        }
        let question = Question::Swap { game: self.directory.game_path(), order: order.clone() };
        hear(fleet.ask_one(host, &question, LONGEST_LOAD), order.rooms.iter())
    }

    pub(super) fn swap(&self, order: &SwapOrder) -> Outcomes {
        let build =
            lock(&self.versions).get(&order.version).map(|version| version.build(order.allow_data_loss));
        let (_turn, is_target) =
            (self.directory.take_turn(), |name: &str| order.rooms.iter().any(|room| room == name));
        build
            .map(|build| self.directory.swap_rooms(&build, order.rehearsal_ticks, is_target))
            .unwrap_or_default()
    }

    /// Brings this host's rooms to the last deploy, unless that is done, and says how it went.
    pub(super) fn roll_out(&self) -> Outcomes {
        let (mut done, record) = (lock(&self.rolled_out), self.record());
        let RollOut { number, rehearsal_ticks, first } = &record.roll_out;
        let may_lose =
            record.history.last().and_then(|it| record.versions.get(it)).is_some_and(|it| it.allow_data_loss);
        if let Some(current) = self.current().filter(|_| done.0 != *number) {
            let _turn = self.directory.take_turn();
            *done = (
                *number,
                self.directory.roll_out(&current.build(may_lose), *rehearsal_ticks, first.as_deref()),
            );
            self.release_idle_versions();
        }
        done.1.clone()
    }
}
