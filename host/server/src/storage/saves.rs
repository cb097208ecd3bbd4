//! One room's saves, as worlds.

use std::sync::{Arc, Mutex};

use tickhost_room::{NextIds, Snapshot, SnapshotError};

use super::{Edit, NewSave, SaveInfo, Store, StoreError};
use crate::account::Held;
use crate::fleet::Lease;
use crate::{Account, lock};

/// The saves of one room in a [`Store`].
#[derive(Clone)]
pub struct Saves {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) room: String,
    /// A tenant, and the part of its storage that these take.
    payer: Option<(Arc<Account>, Arc<Mutex<Held>>)>,
    /// In a fleet, what allows this host to write them.
    pub(crate) lease: Option<Lease>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RestoreError {
    #[error(transparent)]
    Store(#[from] StoreError),
    /// `earlier` is the newest save before it that is whole.
    #[error("save {number} can't be opened: {cause}")]
    Unreadable { number: u64, cause: SnapshotError, earlier: Option<SaveInfo> },
}

impl Saves {
    pub fn new(store: Arc<dyn Store>, room: impl Into<String>) -> Self {
        Self { store, room: room.into(), payer: None, lease: None }
    }

    /// Makes them count against a tenant's storage, from now on and for as long as a clone lives.
    pub(crate) fn charge_to(&mut self, account: &Arc<Account>, stored_bytes: usize) {
        let own = || Arc::new(Mutex::new(account.storage.hold(stored_bytes)));
        let held = account.share.as_ref().map_or_else(own, |share| share.saves.clone());
        self.payer = account.is_tenant().then(|| (account.clone(), held));
    }

    pub(crate) fn stored_bytes(&self) -> Result<usize, StoreError> {
        Ok(self.list()?.iter().map(|save| save.bytes as usize).sum())
    }

    /// The newest first.
    pub fn list(&self) -> Result<Vec<SaveInfo>, StoreError> {
        self.store.list(&self.room)
    }

    /// A save as it was written.
    pub fn read(&self, number: u64) -> Result<Snapshot, RestoreError> {
        self.decode(number)?.map_err(|cause| {
            let mut older = self.list().unwrap_or_default().into_iter().filter(|save| save.number < number);
            let earlier = older.find(|save| matches!(self.decode(save.number), Ok(Ok(_))));
            RestoreError::Unreadable { number, cause, earlier }
        })
    }

    /// The world for [`Room::restore`](crate::Room::restore): that of this save, or else the newest, if there is one.
    ///
    /// It skips every id that the room may have handed out since. Newer saves are pinned, so that
    /// the room's next ones don't push them out.
    pub fn open(&self, number: Option<u64>) -> Result<Option<Snapshot>, RestoreError> {
        let all = self.list()?;
        let Some(number) = number.or(all.first().map(|save| save.number)) else { return Ok(None) };
        let mut snapshot = self.read(number)?;
        snapshot.skip_ids(self.store.used_ids(&self.room)?);
        for newer in all.iter().filter(|save| save.number > number) {
            self.store.pin(&self.room, newer.number)?;
        }
        Ok(Some(snapshot))
    }

    /// Makes a world from elsewhere the newest save, and returns its number. The one that was is pinned. It fails
    /// while a host of a fleet runs the room.
    pub fn import(&self, snapshot: &Snapshot) -> Result<u64, StoreError> {
        if let Some(newest) = self.list()?.first() {
            self.store.pin(&self.room, newest.number)?;
        }
        let (own, used) = (snapshot.next_ids(), self.store.used_ids(&self.room)?);
        let used = NextIds { entity: own.entity.max(used.entity), session: own.session.max(used.session) };
        self.write(snapshot, used, usize::MAX, &[Edit::Fence(self.room.clone(), 0)])
    }

    pub fn delete(&self, number: u64) -> Result<(), StoreError> {
        self.store.delete(&self.room, number)
    }

    pub(crate) fn write(
        &self,
        snapshot: &Snapshot,
        used_ids: NextIds,
        keep: usize,
        edits: &[Edit],
    ) -> Result<u64, StoreError> {
        let (tick, utc_ms, entities) = (snapshot.tick(), snapshot.utc_ms(), snapshot.entity_count() as u64);
        let bytes = snapshot.to_bytes();
        let edits = &[edits, self.lease.as_ref().map(Lease::fence).as_slice()].concat();
        let write = || {
            let written = self.store.write(
                &self.room,
                &NewSave { tick, utc_ms, entities, bytes: &bytes, used_ids, edits },
                keep,
            );
            self.lease.iter().filter(|_| written == Err(StoreError::Fenced)).for_each(Lease::note_broken);
            written
        };
        let Some((account, held)) = &self.payer else { return write() };
        let is_replaced = |save: &SaveInfo| edits.contains(&Edit::DeleteSave(self.room.clone(), save.number));
        let (replaced, others): (Vec<_>, Vec<_>) =
            self.list()?.into_iter().filter(|save| !save.pinned).partition(is_replaced);
        let pushed_out = others.into_iter().skip(keep.saturating_sub(1)).chain(replaced);
        let freed: usize = pushed_out.map(|save| save.bytes as usize).sum();
        let growth = bytes.len().saturating_sub(freed);
        let limit = account.configs().quotas.tenant_storage_bytes;
        let reserved = account.storage.try_hold(growth, limit, "tenant_storage_bytes");
        let _reserved = reserved.map_err(|close| StoreError::Other(close.reason))?;
        let number = write()?;
        let mut held = lock(held);
        let bytes = (held.amount() + bytes.len()).saturating_sub(freed);
        held.set(bytes);
        Ok(number)
    }

    fn decode(&self, number: u64) -> Result<Result<Snapshot, SnapshotError>, StoreError> {
        match self.store.read(&self.room, number) {
            Err(StoreError::Damaged(cause)) => Ok(Err(SnapshotError::Invalid(cause))),
            bytes => Ok(Snapshot::from_bytes(&bytes?)),
        }
    }
}
