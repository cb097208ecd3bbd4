//! Taking a room's lease and giving it back. Both happen on the lane for loads, so they stay in order. Outside a fleet
//! there is nothing to do.

use std::sync::Arc;

use tickhost_wire::{Close, CloseCode};

use super::directory::{Entry, Record};
use super::{Directory, OpenError};
use crate::fleet::{Claim, elsewhere};
use crate::storage::parse;
use crate::{RestoreError, StoreError};

/// What becomes of a room whose lease this host gives back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Parting {
    /// A letter loads it again.
    Idle,
    /// Its letters go back.
    Closed,
    /// Another host takes it up.
    Awaited,
    Erased,
}

impl From<StoreError> for OpenError {
    fn from(error: StoreError) -> Self {
        Self::Restore(RestoreError::Store(error))
    }
}

impl Directory {
    /// Afterwards the room's entry is as the database has it. Returns how to part with it unchanged.
    pub(super) fn claim(&self, name: &str) -> Result<Parting, OpenError> {
        let Some(fleet) = self.fleet() else { return Ok(Parting::Idle) };
        let fresh =
            self.state().rooms.get(name).filter(|entry| entry.is_new).map(|entry| entry.record.clone());
        let (fresh, most) =
            (fresh.and_then(|it| serde_json::to_vec(&it).ok()), self.account.configs().rooms.max_rooms);
        let refusal = match fleet.claim(&self.path(name), fresh, most)? {
            Claim::Won { record: None, .. } => return Ok(Parting::Erased),
            Claim::Won { record: Some(json), was_awaited, lease } => {
                self.adopt(name, &json).inspect_err(|_| fleet.release(lease, was_awaited))?;
                return Ok(if was_awaited { Parting::Awaited } else { Parting::Idle });
            }
            Claim::Held(url) => elsewhere(&url, &self.game_path()),
            // It was deleted a moment ago. Whoever asks again gets the right answer.
            Claim::Missing => elsewhere(&fleet.config.public_url, &self.game_path()),
            Claim::TooMany => {
                Close::new(CloseCode::QUOTA, format!("a quota is used up: max_rooms is {most}"))
            }
        };
        *crate::lock(&self.surveyed_at) = None;
        Err(OpenError::Refused(refusal))
    }

    fn adopt(&self, name: &str, json: &[u8]) -> Result<(), StoreError> {
        let record: Record = parse(&self.key(name), json)?;
        // Its last host may have known of a deploy that this one hasn't heard of yet.
        let current = self.state().build.as_ref().map(|build| build.version);
        if let Some(fleet) =
            self.fleet().filter(|_| Some(record.version) != current || !record.mods.is_empty())
        {
            fleet.sync()?;
        }
        let state = &mut *self.state();
        if let Some(entry) = state.rooms.get_mut(name) {
            entry.adopt(record, &state.builds);
            entry.holder = None;
        }
        Ok(())
    }

    pub(super) fn release(&self, name: &str, parting: Parting) -> Result<(), StoreError> {
        let Some((fleet, lease)) = self.fleet().and_then(|it| Some((it, it.lease(&self.path(name))?))) else {
            return Ok(());
        };
        let store = self.options.store.as_ref().filter(|_| parting == Parting::Erased);
        let erased = store
            .map_or(Ok(()), |store| store.apply(&[&self.erasure_of(name)[..], &[lease.fence()]].concat()));
        fleet.release(lease, parting == Parting::Awaited || erased.is_err());
        let (office, address) = (&self.account.office, self.address(name));
        match parting {
            Parting::Idle | Parting::Closed => office.tend(&address, parting == Parting::Idle),
            Parting::Erased if erased.is_ok() => office.clear_mail(&address),
            Parting::Erased | Parting::Awaited => {}
        }
        erased
    }

    /// Deletes a room that no other host has.
    pub(super) fn erase_in_fleet(&self, name: &str) -> Result<(), StoreError> {
        let Some(fleet) = self.fleet() else { return Ok(()) };
        let path = self.path(name);
        if fleet.lease(&path).is_none() && matches!(fleet.claim(&path, None, 0)?, Claim::Held(_)) {
            return Err(StoreError::Fenced);
        }
        self.release(name, Parting::Erased)
    }

    /// Changes what is stored of a room, unless another host has it.
    pub(super) fn amend(self: &Arc<Self>, name: &str, edit: impl FnOnce(&mut Entry) + Send + 'static) {
        let (directory, name) = (self.clone(), name.to_owned());
        self.account.loads.run(move || {
            let is_needed =
                directory.fleet().is_some_and(|fleet| fleet.lease(&directory.path(&name)).is_none());
            let Ok(borrowed) = is_needed.then(|| directory.claim(&name)).transpose() else { return };
            if let Some(entry) = directory.state().rooms.get_mut(&name) {
                edit(entry);
            }
            directory.store_records(std::slice::from_ref(&name));
            _ = borrowed.map(|parting| directory.release(&name, parting));
        });
    }
}
