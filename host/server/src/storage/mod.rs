//! Where saved worlds live.

mod saves;
mod sqlite;

pub use saves::{RestoreError, Saves};
pub use sqlite::SqliteStore;
use tickhost_room::NextIds;

/// Keeps the saves of any number of rooms, as bytes that it needn't understand. Calls may block, and
/// never come from a tick.
pub trait Store: Send + Sync {
    /// The newest first.
    fn list(&self, room: &str) -> Result<Vec<SaveInfo>, StoreError>;

    fn read(&self, room: &str, number: u64) -> Result<Vec<u8>, StoreError>;

    /// Adds a save under a number above all that the room has had, records its `used_ids`, and drops the
    /// saves that aren't pinned beyond the newest `keep`. That happens whole or not at all, and outlasts a
    /// power cut once this returns the number.
    fn write(&self, room: &str, save: &NewSave<'_>, keep: usize) -> Result<u64, StoreError>;

    /// Keeps a save until it is deleted.
    fn pin(&self, room: &str, number: u64) -> Result<(), StoreError>;

    fn delete(&self, room: &str, number: u64) -> Result<(), StoreError>;

    /// Those of the last write, or zeros.
    fn used_ids(&self, room: &str) -> Result<NextIds, StoreError>;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SaveInfo {
    pub number: u64,
    pub tick: u64,
    /// When that tick ran, in milliseconds since 1970.
    pub utc_ms: u64,
    pub entities: u64,
    pub bytes: u64,
    pub pinned: bool,
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NewSave<'a> {
    pub tick: u64,
    pub utc_ms: u64,
    pub entities: u64,
    pub bytes: &'a [u8],
    /// The room may hand out the ids below these before its next save.
    pub used_ids: NextIds,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    #[error("another process is using {0}; stop it, or take another folder")]
    InUse(String),
    #[error("there is no save {0}")]
    NoSuchSave(u64),
    /// What is stored can't be read back.
    #[error("{0}")]
    Damaged(String),
    #[error("{0}")]
    Other(String),
}
