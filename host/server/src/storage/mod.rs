//! Where saved worlds live, and what a server knows of its tenants.

mod saves;
mod sqlite;

pub use saves::{RestoreError, Saves};
pub use sqlite::SqliteStore;
use tickhost_room::NextIds;

/// Keeps the saves of any number of rooms, and records by key, as bytes that it needn't understand. Calls may block, and
/// never come from a tick.
pub trait Store: Send + Sync {
    /// The newest first.
    fn list(&self, room: &str) -> Result<Vec<SaveInfo>, StoreError>;

    fn read(&self, room: &str, number: u64) -> Result<Vec<u8>, StoreError>;

    /// Adds a save under a number above all that the room has had, records its `used_ids`, makes its `edits`, and then drops the
    /// saves that aren't pinned beyond the newest `keep`. That happens whole or not at all, and outlasts a
    /// power cut once this returns the number.
    fn write(&self, room: &str, save: &NewSave<'_>, keep: usize) -> Result<u64, StoreError>;

    /// Keeps a save until it is deleted.
    fn pin(&self, room: &str, number: u64) -> Result<(), StoreError>;

    fn delete(&self, room: &str, number: u64) -> Result<(), StoreError>;

    /// Those of the last write, or zeros.
    fn used_ids(&self, room: &str) -> Result<NextIds, StoreError>;

    fn record(&self, key: &str) -> Result<Option<Vec<u8>>, StoreError>;

    /// Those whose key starts with `prefix`, which is ASCII, by rising key.
    fn records(&self, prefix: &str) -> Result<Vec<(String, Vec<u8>)>, StoreError>;

    /// The first `limit` of those whose key starts with `prefix` and comes after `after`, by the bytes of their keys.
    /// No key has U+10FFFF.
    fn page(&self, prefix: &str, after: &str, limit: usize) -> Result<Vec<(String, Vec<u8>)>, StoreError>;

    /// Makes all of the edits or none, as durably as [`Store::write`].
    fn apply(&self, edits: &[Edit]) -> Result<(), StoreError>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edit {
    Put(String, Vec<u8>),
    /// It needn't be there.
    Delete(String),
    /// Every record whose key starts with this, which is ASCII.
    DeleteUnder(String),
    /// One save of a room, unless it is pinned. It needn't be there.
    DeleteSave(String, u64),
    /// All of a room's saves, and its used ids.
    DeleteSaves(String),
    /// Those of every room whose name starts with this, which is ASCII.
    DeleteSavesUnder(String),
}

impl Edit {
    pub(crate) fn put(key: String, record: &impl serde::Serialize) -> Self {
        Self::Put(key, serde_json::to_vec(record).unwrap_or_default())
    }
}

/// The records under a prefix, each with the rest of its key.
pub(crate) fn read_all<T: serde::de::DeserializeOwned>(
    store: &dyn Store,
    prefix: &str,
) -> Result<Vec<(String, T)>, StoreError> {
    let parse = |(key, json): (String, Vec<u8>)| match serde_json::from_slice(&json) {
        Ok(record) => Ok((key[prefix.len()..].to_owned(), record)),
        Err(error) => Err(StoreError::Damaged(format!("the record {key} is damaged: {error}"))),
    };
    store.records(prefix)?.into_iter().map(parse).collect()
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
    pub edits: &'a [Edit],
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
