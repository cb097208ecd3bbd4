//! The room as the outside sees it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tickhost_schema::{ErrorCode, Result};
use tickhost_wire::{Close, CloseCode};

use super::journal::Undo;
use super::{World, brief};
use crate::config::within;
use crate::outside::{MAX_NAME_BYTES, is_name};

const MAX_LABELS: usize = 16;
const MAX_LABEL_BYTES: usize = 256;

/// What a game tells those who look for a room.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listing {
    pub locked: bool,
    /// An ended room has no sessions, and stays locked.
    pub ended: bool,
    pub labels: BTreeMap<String, String>,
    /// Those that it subscribes to. Only the server sees them.
    pub topics: BTreeSet<String>,
}

pub(super) fn check_label(key: &str, value: &str, others: usize) -> Result<()> {
    if !is_name(key) {
        let rule = format!("a label's key has 1 to {MAX_NAME_BYTES} ASCII letters, digits, `_` or `-`");
        return Err(ErrorCode::INVALID.because(rule));
    }
    within(value.len(), MAX_LABEL_BYTES, "the limit on a label's bytes")?;
    within(others + 1, MAX_LABELS, "the limit on labels")
}

impl World {
    pub fn room_name(&self) -> &str {
        &self.replication.stage.room
    }

    /// How many sessions the room takes.
    pub fn seats(&self) -> usize {
        self.limits.max_sessions
    }

    /// It is the same allocation for as long as nothing in it changes.
    pub fn listing(&self) -> &Arc<Listing> {
        &self.listing
    }

    /// A locked room refuses every join, from the next one on.
    pub fn set_locked(&mut self, locked: bool) -> Result<()> {
        if locked != self.listing.locked && !self.listing.ended {
            self.afford(0)?;
            self.edit_listing().locked = locked;
        }
        Ok(())
    }

    /// None removes the label.
    pub fn set_label(&mut self, key: &str, value: Option<&str>) -> Result<()> {
        let old = self.listing.labels.get(key);
        if old.map(String::as_str) == value {
            return Ok(());
        }
        check_label(key, value.unwrap_or_default(), self.listing.labels.len() - usize::from(old.is_some()))?;
        self.afford(0)?;
        match value {
            Some(value) => self.edit_listing().labels.insert(key.into(), value.into()),
            None => self.edit_listing().labels.remove(key),
        };
        Ok(())
    }

    /// Ends every session when the current hook has returned. A server then deletes the room.
    pub fn end(&mut self, reason: &str) {
        if !self.listing.ended {
            let listing = self.edit_listing();
            (listing.locked, listing.ended) = (true, true);
            for session in self.sessions.keys().copied().collect::<Vec<_>>() {
                self.begin_ending(session, Close::new(CloseCode::ENDED, brief(reason)));
            }
        }
    }

    pub(super) fn edit_listing(&mut self) -> &mut Listing {
        self.journal.push(Undo::Listing(self.listing.clone()));
        Arc::make_mut(&mut self.listing)
    }
}
