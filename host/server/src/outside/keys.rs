//! One game's keys, as records of a [`Store`]. A record is the key's version in 8 bytes, and then its value.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tickhost_room::outside::{Answer, Entry, KeyChange, KeyEdit, Outcome, Request};
use tickhost_schema::{ErrorCode, Result};

use super::store_failed;
use crate::{Edit, Store, StoreError};

/// A scan ends early at this size, and a larger `get` fails.
const MAX_ANSWER_BYTES: usize = 1 << 20;
/// What a key is charged beyond its bytes.
const KEY_OVERHEAD: usize = 64;

pub(crate) struct Keys<'a> {
    store: &'a dyn Store,
    prefix: String,
    /// The writes so far, which aren't in the store yet.
    changed: BTreeMap<String, Entry>,
    totals: Option<Totals>,
    /// The record of the totals, as it was first read. Every write changes it, so while it stands all that was read does.
    expected: Option<Edit>,
}

/// The record at the prefix itself.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Totals {
    /// Counting over all keys means that one which is deleted and made again never has an old version.
    version: u64,
    bytes: usize,
}

fn entry(key: &str, record: &[u8]) -> Result<Entry> {
    let damaged = || store_failed(StoreError::Damaged(format!("the key {key:?} is damaged")));
    let (version, value) = record.split_first_chunk().ok_or_else(damaged)?;
    Ok(Entry { key: key.into(), version: u64::from_le_bytes(*version), value: value.into() })
}

fn charge(entry: &Entry) -> usize {
    if entry.version == 0 { 0 } else { KEY_OVERHEAD + entry.key.len() + entry.value.len() }
}

impl<'a> Keys<'a> {
    pub fn new(store: &'a dyn Store, prefix: String) -> Self {
        Self { store, prefix, changed: BTreeMap::new(), totals: None, expected: None }
    }

    pub fn get(&self, key: &str) -> Result<Entry> {
        if let Some(entry) = self.changed.get(key) {
            return Ok(entry.clone());
        }
        match self.store.record(&format!("{}{key}", self.prefix)).map_err(store_failed)? {
            Some(record) => entry(key, &record),
            None => Ok(Entry { key: key.into(), ..Entry::default() }),
        }
    }

    /// Answers a get or a scan from what the store has.
    pub fn read(&self, request: &Request) -> Outcome {
        let mut answer = Answer::default();
        match request {
            Request::Get(keys) => {
                for key in keys {
                    answer.entries.push(self.get(key)?);
                    if answer.weight() > MAX_ANSWER_BYTES {
                        let rule =
                            format!("an answer has at most {MAX_ANSWER_BYTES} bytes; get fewer keys at once");
                        return Err(ErrorCode::QUOTA.because(rule));
                    }
                }
            }
            Request::Scan { prefix, after, limit } => {
                let [prefix, after] = [prefix, after].map(|key| format!("{}{key}", self.prefix));
                for (key, record) in
                    self.store.page(&prefix, &after, *limit as usize + 1).map_err(store_failed)?
                {
                    if answer.entries.len() == *limit as usize || answer.weight() > MAX_ANSWER_BYTES {
                        answer.number = 1;
                        break;
                    }
                    answer.entries.push(entry(&key[self.prefix.len()..], &record)?);
                }
            }
            _ => return Err(ErrorCode::INVALID.because("this server can't do that")),
        }
        Ok(answer)
    }

    /// Notes all of the changes or none, for [`Keys::into_edits`]. Those fail if anybody else writes first.
    pub fn write(&mut self, changes: &[KeyChange], max_bytes: usize) -> Outcome {
        let before = self.totals.map_or_else(|| self.stored_totals(), Ok)?;
        let (mut after, mut entries) = (Totals { version: before.version + 1, ..before }, Vec::new());
        for KeyChange { key, expect, edit } in changes {
            let old = self.get(key)?;
            if let Some(expected) = expect.filter(|&version| version != old.version) {
                let message = format!("the key {key:?} has version {}, and not {expected}", old.version);
                return Err(ErrorCode::CONFLICT.because(message));
            }
            let new = match edit {
                KeyEdit::Put(value) => {
                    Entry { key: key.clone(), version: after.version, value: value.clone() }
                }
                KeyEdit::Delete => Entry { key: key.clone(), ..Entry::default() },
                KeyEdit::Keep => continue,
            };
            after.bytes = (after.bytes + charge(&new)).saturating_sub(charge(&old));
            entries.push((key.clone(), new));
        }
        if after.bytes > max_bytes.max(before.bytes) {
            return Err(
                ErrorCode::QUOTA.because(format!("the store is full: max_store_bytes is {max_bytes}"))
            );
        }
        self.totals = Some(after);
        self.changed.extend(entries);
        Ok(Answer::of(after.version))
    }

    fn stored_totals(&mut self) -> Result<Totals> {
        let json = self.store.record(&self.prefix).map_err(store_failed)?;
        let totals = json.as_ref().map(|json| crate::storage::parse(&self.prefix, json)).transpose();
        self.expected = Some(Edit::Expect(self.prefix.clone(), json));
        Ok(totals.map_err(store_failed)?.unwrap_or_default())
    }

    pub fn into_edits(self) -> Vec<Edit> {
        let edit = |Entry { key, version, value }| match (format!("{}{key}", self.prefix), version) {
            (key, 0) => Edit::Delete(key),
            (key, _) => Edit::Put(key, [&version.to_le_bytes(), &value[..]].concat()),
        };
        let totals = self.totals.map(|totals| Edit::put(self.prefix.clone(), &totals));
        self.changed
            .into_values()
            .map(edit)
            .chain(self.expected.filter(|_| totals.is_some()))
            .chain(totals)
            .collect()
    }
}
