//! Where saved worlds live, and what a server knows of its tenants.

pub(crate) mod postgres;
mod saves;
mod sqlite;

pub use postgres::{Imported, PostgresStore};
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

    /// Makes all of the edits or none, as durably as [`Store::write`]. After an error of either, none is made.
    fn apply(&self, edits: &[Edit]) -> Result<(), StoreError>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
    /// Fails them all with [`StoreError::Conflict`] unless this record is, before any of them, as given.
    Expect(String, Option<Vec<u8>>),
    /// Fails them all with [`StoreError::Fenced`] unless this room's lease has this token. With 0, no host may have the room.
    /// A store that serves no fleet ignores it.
    Fence(String, u64),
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
    let read = |(key, json): (String, Vec<u8>)| Ok((key[prefix.len()..].to_owned(), parse(&key, &json)?));
    store.records(prefix)?.into_iter().map(read).collect()
}

pub(crate) fn read_one<T: serde::de::DeserializeOwned>(
    store: &dyn Store,
    key: &str,
) -> Result<Option<T>, StoreError> {
    store.record(key)?.map(|json| parse(key, &json)).transpose()
}

pub(crate) fn parse<T: serde::de::DeserializeOwned>(key: &str, json: &[u8]) -> Result<T, StoreError> {
    serde_json::from_slice(json)
        .map_err(|error| StoreError::Damaged(format!("the record {key} is damaged: {error}")))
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
    #[error("another host has changed the same thing meanwhile")]
    Conflict,
    #[error("another host has the room, or it is gone")]
    Fenced,
    /// It may work again later.
    #[error("{0}")]
    Unreachable(String),
    #[error("{0}")]
    Other(String),
}

/// Repeats a change that reads what it [expects](Edit::Expect), for as long as other hosts get ahead of it.
pub(crate) fn despite_conflicts<T>(
    mut attempt: impl FnMut() -> Result<T, StoreError>,
) -> Result<T, StoreError> {
    for tries in 0..50 {
        match attempt() {
            Err(StoreError::Conflict) => std::thread::sleep(std::time::Duration::from_micros(
                tries * 4 * u64::from(crate::random::<1>()[0]),
            )),
            outcome => return outcome,
        }
    }
    Err(StoreError::Conflict)
}
