//! All that happened to a room, as bytes from which it happens again. `docs/replay.md` gives the format.

mod difference;
mod record;
mod replay;
mod rival;

use std::collections::BTreeMap;

pub use difference::Difference;
use record::{Settings, put_record};
pub use replay::{Loader, Progress, Replay, ReplayError};
use tickhost_schema::{put_bytes, put_varint};
use xxhash_rust::xxh3::xxh3_128;

use crate::phases::CallTrap;
use crate::{RoomConfig, Rules, TickInput};

const MAGIC: &[u8; 7] = b"TICKREC";
const VERSION: u8 = 1;

/// Whether a file that starts with these bytes is a recording, or the very beginning of one.
pub fn is_recording(start: &[u8]) -> bool {
    MAGIC.starts_with(&start[..start.len().min(MAGIC.len())])
}

pub(crate) struct Recorder {
    bytes: Vec<u8>,
    /// The number of each module or map file that is in the recording, by its hash.
    files: BTreeMap<u128, u64>,
    /// The record of the tick that is running.
    tick: Vec<u8>,
}

impl Recorder {
    /// `snapshot` is empty for a fresh room.
    pub fn new(rules: &Rules, config: &RoomConfig, snapshot: &[u8], hash: u64) -> Self {
        let mut recorder =
            Self { bytes: [&MAGIC[..], &[VERSION]].concat(), files: BTreeMap::new(), tick: Vec::new() };
        let mut body = Vec::new();
        recorder.put_rules(rules, &mut body);
        put_bytes(&mut body, &serde_json::to_vec(&Settings::of(config)).unwrap_or_default());
        put_bytes(&mut body, snapshot);
        body.extend(hash.to_le_bytes());
        put_record(&mut recorder.bytes, record::START, &body);
        recorder
    }

    pub fn swap(&mut self, rules: &Rules) {
        let mut body = Vec::new();
        self.put_rules(rules, &mut body);
        put_record(&mut self.bytes, record::SWAP, &body);
    }

    pub fn begin_tick(&mut self, input: &TickInput) {
        self.tick.clear();
        record::put_input(&mut self.tick, input);
    }

    pub fn end_tick(&mut self, traps: &[CallTrap], hash: u64) {
        record::put_traps(&mut self.tick, traps);
        self.tick.extend(hash.to_le_bytes());
        put_record(&mut self.bytes, record::TICK, &self.tick);
    }

    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.bytes)
    }

    fn put_rules(&mut self, rules: &Rules, out: &mut Vec<u8>) {
        put_varint(out, self.file(rules.game.code()));
        put_varint(out, rules.maps.sources().count() as u64);
        for (name, content) in rules.maps.sources() {
            put_bytes(out, name.as_bytes());
            put_varint(out, self.file(content));
        }
        put_varint(out, rules.mods.len() as u64);
        for it in &rules.mods {
            put_varint(out, self.file(it.game.code()));
            put_bytes(out, &serde_json::to_vec(&it.grants).unwrap_or_default());
        }
    }

    fn file(&mut self, content: &[u8]) -> u64 {
        let next = self.files.len() as u64;
        *self.files.entry(xxh3_128(content)).or_insert_with(|| {
            put_record(&mut self.bytes, record::FILE, content);
            next
        })
    }
}
