//! Keys and values that all rooms of the game share, and that outlive them.

use super::{FollowUp, RequestHandle, follow_up};
use crate::raw::store;
pub use crate::raw::store::Change;
use crate::{Request, Result};

/// The answer's `entries` has one for each key.
pub fn get(keys: impl IntoIterator<Item = impl Into<String>>, then: impl Request) -> Result<RequestHandle> {
    let keys: Vec<_> = keys.into_iter().map(Into::into).collect();
    Ok(RequestHandle(store::get(&keys, &follow_up(then)?)?))
}

/// Up to `limit` entries, at most 100, that start with `prefix` and come after `after`, in order.
pub fn scan(prefix: &str, after: &str, limit: u32, then: impl Request) -> Result<RequestHandle> {
    Ok(RequestHandle(store::scan(prefix, after, limit, &follow_up(then)?)?))
}

/// Makes all of the changes or none, in one transaction with this tick's world. The answer comes when that is durable.
pub fn write(changes: impl IntoIterator<Item = Change>, then: impl FollowUp) -> Result<RequestHandle> {
    let changes: Vec<_> = changes.into_iter().collect();
    Ok(RequestHandle(store::write(&changes, then.into_raw()?.as_ref())?))
}

pub fn put(key: impl Into<String>, value: impl Into<Vec<u8>>) -> Change {
    Change { key: key.into(), expect: None, edit: store::Edit::Put(value.into()) }
}

pub fn delete(key: impl Into<String>) -> Change {
    Change { key: key.into(), expect: None, edit: store::Edit::Delete }
}

/// Changes nothing, and fails the write unless the key has this version.
pub fn check(key: impl Into<String>, version: u64) -> Change {
    Change { key: key.into(), expect: Some(version), edit: store::Edit::Keep }
}

impl Change {
    /// Fails the write with a conflict unless the key has this version, which is 0 if it isn't there.
    pub fn if_version(self, version: u64) -> Self {
        Self { expect: Some(version), ..self }
    }
}
