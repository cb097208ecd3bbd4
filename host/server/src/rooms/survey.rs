//! What a host of a fleet knows of the rooms that it doesn't run, and what it tells of those that it does.
//!
//! This knowledge may be old. It only says where to send a visitor: a [claim](super::leasing) decides.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::directory::{Entry, Record};
use super::{Build, Directory};
use crate::clock::now;
use crate::fleet::{Fleet, HostId, RoomStatus, Sighting};
use crate::storage::parse;
use crate::{StoreError, lock};

/// Matchmaking and lists go by a reading of all rooms that is at most this old.
const FRESH_FOR: Duration = Duration::from_millis(250);

impl Directory {
    pub(super) fn fleet(&self) -> Option<&Arc<Fleet>> {
        self.account.fleet()
    }

    /// `TENANT/GAME`.
    pub(crate) fn game_path(&self) -> String {
        self.path("").trim_end_matches('/').into()
    }

    pub(super) fn host_of(&self, entry: &Entry) -> Option<HostId> {
        let own = self.fleet().filter(|_| entry.live.is_some()).map(|fleet| fleet.id);
        own.or(entry.holder.as_ref().map(|holder| holder.host))
    }

    /// Each running room with its host.
    pub(crate) fn hosts(&self) -> BTreeMap<String, HostId> {
        self.state()
            .rooms
            .iter()
            .filter_map(|(name, entry)| Some((name.clone(), self.host_of(entry)?)))
            .collect()
    }

    pub(crate) fn host(&self, room: &str) -> Option<HostId> {
        self.host_of(self.state().rooms.get(room)?)
    }

    /// `current` is the one for new rooms. Running rooms stay as they are.
    pub(crate) fn set_builds(&self, current: Option<Build>, builds: Vec<Build>) {
        let mut state = self.state();
        let old =
            (std::mem::replace(&mut state.build, current), std::mem::replace(&mut state.builds, builds));
        drop(state);
        drop(old);
    }

    /// Reads one room from the database, or all. It does nothing outside a fleet.
    pub(crate) fn survey(&self, room: Option<&str>) -> Result<(), StoreError> {
        let Some(fleet) = self.fleet() else { return Ok(()) };
        let (asked_at, prefix) = (now(), self.path(""));
        let read = |seen: Sighting| {
            Ok((seen.path[prefix.len()..].to_owned(), (parse(&seen.path, &seen.record)?, seen)))
        };
        let found: BTreeMap<_, (Record, _)> =
            fleet.survey(&prefix, room)?.into_iter().map(read).collect::<Result<_, StoreError>>()?;

        let knows_better = |name: &str, entry: &Entry| {
            entry.live.is_some() || entry.seen_at > asked_at || fleet.lease(&self.path(name)).is_some()
        };
        let state = &mut *self.state();
        match room {
            None => state.rooms.retain(|name, entry| found.contains_key(name) || knows_better(name, entry)),
            Some(name)
                if found.is_empty() && state.rooms.get(name).is_some_and(|it| !knows_better(name, it)) =>
            {
                state.rooms.remove(name);
            }
            Some(_) => {}
        }
        for (name, (mut record, Sighting { is_leased, holder, .. })) in found {
            if state.closed.is_some()
                || state.rooms.get(&name).is_some_and(|entry| knows_better(&name, entry))
            {
                continue;
            }
            let status = holder.as_ref().and_then(|holder| holder.status.as_ref());
            status.into_iter().for_each(|it| (record.locked, record.labels) = (it.locked, it.labels.clone()));
            let new = || self.entry(&name, record.clone(), self.account.rooms.hold(0));
            let entry = state.rooms.entry(name.clone()).or_insert_with(new);
            entry.adopt(record, &state.builds);
            (entry.paused, entry.may_hold_sessions) = (status.is_some_and(|status| status.paused), is_leased);
            (entry.holder, entry.seen_at) = (holder, asked_at);
        }
        Ok(())
    }

    pub(super) fn is_surveyed(&self) -> bool {
        self.surveyed_at.try_lock().is_ok_and(|at| at.is_some_and(|at| now() < at + FRESH_FOR))
    }

    /// Reads all rooms, unless somebody has just done so.
    pub(super) fn survey_if_stale(&self) -> Result<(), StoreError> {
        let mut surveyed_at = lock(&self.surveyed_at);
        if surveyed_at.is_none_or(|at| now() >= at + FRESH_FOR) {
            self.survey(None)?;
            *surveyed_at = Some(now());
        }
        Ok(())
    }

    /// Those of its own rooms that have changed since the last call, or `all`, by their paths.
    pub(crate) fn take_statuses(&self, all: bool) -> Vec<(String, RoomStatus)> {
        let mut state = self.state();
        // A room that is still loading may not have its lease yet.
        let running =
            state.rooms.iter_mut().filter(|(_, it)| it.live.as_ref().is_some_and(|live| live.has_lease()));
        let news = |(name, entry): (&String, &mut Entry)| {
            let (players, paused, Record { locked, labels, .. }) =
                (entry.players(), entry.paused, &entry.record);
            let is_told = |it: &RoomStatus| {
                (it.players, it.paused, it.locked, &it.labels) == (players, paused, *locked, labels)
            };
            let is_new = all || !entry.told.as_ref().is_some_and(is_told);
            let status =
                is_new.then(|| RoomStatus { players, paused, locked: *locked, labels: labels.clone() })?;
            Some((self.path(name), entry.told.insert(status).clone()))
        };
        running.filter_map(news).collect()
    }
}
