//! One room's saves, as worlds.

use std::sync::Arc;

use tickhost_room::{NextIds, Snapshot, SnapshotError};

use super::{NewSave, SaveInfo, Store, StoreError};

/// The saves of one room in a [`Store`].
#[derive(Clone)]
pub struct Saves {
    store: Arc<dyn Store>,
    room: String,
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
        Self { store, room: room.into() }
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

    /// Makes a world from elsewhere the newest save, and returns its number. The one that was is pinned.
    pub fn import(&self, snapshot: &Snapshot) -> Result<u64, StoreError> {
        if let Some(newest) = self.list()?.first() {
            self.store.pin(&self.room, newest.number)?;
        }
        let (own, used) = (snapshot.next_ids(), self.store.used_ids(&self.room)?);
        let used = NextIds { entity: own.entity.max(used.entity), session: own.session.max(used.session) };
        self.write(snapshot, used, usize::MAX)
    }

    pub fn delete(&self, number: u64) -> Result<(), StoreError> {
        self.store.delete(&self.room, number)
    }

    pub(crate) fn write(
        &self,
        snapshot: &Snapshot,
        used_ids: NextIds,
        keep: usize,
    ) -> Result<u64, StoreError> {
        let (tick, utc_ms, entities) = (snapshot.tick(), snapshot.utc_ms(), snapshot.entity_count() as u64);
        self.store.write(
            &self.room,
            &NewSave { tick, utc_ms, entities, bytes: &snapshot.to_bytes(), used_ids },
            keep,
        )
    }

    fn decode(&self, number: u64) -> Result<Result<Snapshot, SnapshotError>, StoreError> {
        match self.store.read(&self.room, number) {
            Err(StoreError::Damaged(cause)) => Ok(Err(SnapshotError::Invalid(cause))),
            bytes => Ok(Snapshot::from_bytes(&bytes?)),
        }
    }
}
