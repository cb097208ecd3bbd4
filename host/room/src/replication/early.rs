//! The notes that came for a session before it was let in.

use tickhost_schema::migration::Translation;
use tickhost_schema::{DecodeError, EntityId, EventId, Reader, put_varint};
use tickhost_wire::frame::{message, put_tagged};

use crate::world::{MAX_EARLY_VALUES, Outbox};

#[derive(Default)]
pub(super) struct EarlyNotes {
    pub encoded: Vec<u8>,
    pub count: usize,
    pub mentions: Vec<EntityId>,
}

impl EarlyNotes {
    pub fn keep(&mut self, outbox: &Outbox, notes: &[u32]) {
        for note in notes.iter().map(|&note| &outbox.notes[note as usize]) {
            self.encoded.extend_from_slice(&outbox.encoded[note.encoded.clone()]);
            self.mentions.extend_from_slice(&outbox.mentions[note.mentions.clone()]);
            self.count += 1;
        }
    }

    /// The client will only ever know the new schema, so an event that has no place in it is dropped.
    /// So is one that has grown past what may wait for a session.
    pub fn translate(&mut self, translation: &Translation, max_value_bytes: usize) {
        let (old, count) = (std::mem::take(&mut self.encoded), std::mem::take(&mut self.count));
        let mut reader = Reader::new(&old);
        let mut next = || -> Result<(), DecodeError> {
            let (tag, mut content) = (reader.byte()?, Reader::new(reader.bytes()?));
            let mut head = Vec::new();
            if tag == message::EVENT {
                let (event, about) = (EventId(content.varint_u32()?), content.varint()?);
                let spare_bytes =
                    max_value_bytes.saturating_mul(MAX_EARLY_VALUES).saturating_sub(self.encoded.len());
                let Some((event, payload)) =
                    translation.event(event, content.rest(), max_value_bytes.min(spare_bytes))
                else {
                    return Ok(());
                };
                [event.0.into(), about].into_iter().for_each(|n| put_varint(&mut head, n));
                put_tagged(&mut self.encoded, tag, &[&head, &payload]);
            } else {
                put_tagged(&mut self.encoded, tag, &[content.rest()]);
            }
            self.count += 1;
            Ok(())
        };
        _ = (0..count).try_for_each(|_| next());
    }
}
