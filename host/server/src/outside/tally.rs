//! How much of the store an account's mail takes.

use std::collections::BTreeMap;

use crate::Edit;

/// Each piece counts as this much at least, which bounds this list too.
pub(super) const MIN_BYTES: usize = 1024;

#[derive(Default)]
pub(super) struct Tally {
    /// By the key of each record.
    pieces: BTreeMap<String, usize>,
    bytes: usize,
    letters: usize,
}

fn is_letter(key: &str) -> bool {
    key.rsplit('/').next().is_some_and(|name| name.starts_with("letter-"))
}

/// A reply can't be refused, so each letter keeps room for one.
pub(super) fn total([bytes, letters]: [usize; 2], max_reply_bytes: usize) -> usize {
    bytes.saturating_add(letters.saturating_mul(max_reply_bytes))
}

impl Tally {
    pub fn total(&self, max_reply_bytes: usize) -> usize {
        total([self.bytes, self.letters], max_reply_bytes)
    }

    pub fn add(&mut self, key: &str, bytes: usize) {
        self.remove(key);
        let bytes = bytes.max(MIN_BYTES);
        (self.bytes, self.letters) = (self.bytes + bytes, self.letters + usize::from(is_letter(key)));
        self.pieces.insert(key.into(), bytes);
    }

    fn remove(&mut self, key: &str) {
        if let Some(bytes) = self.pieces.remove(key) {
            (self.bytes, self.letters) = (self.bytes - bytes, self.letters - usize::from(is_letter(key)));
        }
    }

    /// For edits of mail that the store has made.
    pub fn note(&mut self, edits: &[Edit]) {
        for edit in edits {
            match edit {
                Edit::Put(key, record) => self.add(key, record.len()),
                Edit::Delete(key) => self.remove(key),
                Edit::DeleteUnder(prefix) => {
                    let keys: Vec<_> =
                        self.pieces.keys().filter(|key| key.starts_with(prefix)).cloned().collect();
                    keys.iter().for_each(|key| self.remove(key));
                }
                _ => {}
            }
        }
    }
}
