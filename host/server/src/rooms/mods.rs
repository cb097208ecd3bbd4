//! The mods of one room.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickhost_room::SwapError;
use tickhost_schema::migration::Plan;
use tickhost_schema::mods::Grant;

use super::build::ModBuild;
use super::directory::Entry;
use super::{Build, DeployError, Deployed, Directory, OpenError};
use crate::SwapOptions;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ModInfo {
    pub name: String,
    pub version: u64,
    /// Beyond the game's own.
    pub grants: Vec<Grant>,
}

impl Entry {
    pub(super) fn set_mods(&mut self, mods: Vec<ModBuild>) {
        let info = |(build, grants): &ModBuild| ModInfo {
            name: build.schema.name.clone(),
            version: build.version,
            grants: grants.clone(),
        };
        (self.record.mods, self.mods) = (mods.iter().map(info).collect(), mods);
    }
}

impl Directory {
    /// Replaces a room's own mods while people play. The list is rehearsed and swapped in like a new build, and stays
    /// through deploys and restarts. On an error nothing has changed.
    pub fn set_mods(
        self: &Arc<Self>,
        name: &str,
        mods: Vec<(Build, Vec<Grant>)>,
        options: SwapOptions,
    ) -> Result<Deployed, DeployError> {
        let _turn = self.take_turn();
        let failed = |error| DeployError::Room(name.into(), error);
        let gone = || failed(OpenError::Other("there is no such room".into()));
        self.state().rooms.get(name).ok_or_else(gone)?;
        if let Err(error) = self.start(name, None) {
            return self.start_with(name, mods, options.allow_data_loss).map_err(|_| failed(error));
        }
        let running =
            self.state().rooms.get(name).and_then(|entry| entry.live.clone().zip(entry.build.clone()));
        let (live, old) = running.ok_or_else(gone)?;
        let new = old.with_room_mods(&mods);
        let [was, is] = [&old, &new].map(|build| build.room_schema().map_err(DeployError::Mods));
        let plan = Plan::between(&was?, &is?);
        let losses: Vec<_> = plan.losses().cloned().collect();
        if !losses.is_empty() && !options.allow_data_loss {
            return Err(DeployError::Plan(SwapError::Loss(losses)));
        }
        let tick = self.swap_all(&[live], |_| new.clone(), options).remove(name).ok_or_else(gone)?;
        let tick = tick.map_err(|error| DeployError::Swap(name.into(), error))?;
        self.note_mods(name, None, !losses.is_empty());
        Ok(Deployed { changes: plan.changes, rooms: [(name.into(), Ok(tick))].into() })
    }

    /// The way out for a room that its mods keep from loading.
    fn start_with(
        self: &Arc<Self>,
        name: &str,
        mods: Vec<ModBuild>,
        may_lose: bool,
    ) -> Result<Deployed, OpenError> {
        let old = self.state().rooms.get(name).map(|entry| entry.mods.clone());
        self.note_mods(name, Some(mods), may_lose);
        self.start(name, None).inspect_err(|_| self.note_mods(name, old, false))?;
        Ok(Deployed::default())
    }

    fn note_mods(self: &Arc<Self>, name: &str, mods: Option<Vec<ModBuild>>, drops_data: bool) {
        self.amend(name, move |entry| {
            entry.record.drops_data = drops_data || entry.record.drops_data && mods.is_none();
            mods.into_iter().for_each(|mods| entry.set_mods(mods));
        });
    }
}
