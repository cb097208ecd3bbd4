//! The messages that may come in any order: state datagrams and batches.

use tickhost_schema::{DecodeError, Reader};

use super::{Mirror, MirrorError, Update};
use crate::frame::{self, section};
use crate::{Batch, Datagram, Receipt};

/// Messages that wait for a frame or a welcome. Datagrams may take half.
const MAX_HELD: usize = 256;

#[derive(Clone, Debug, Default)]
pub(super) struct Unordered {
    held: Vec<Vec<u8>>,
    pub owes_ack: bool,
    checksum: Option<Checksum>,
}

/// It holds only once the mirror has all that the server had sent by then, and nothing later.
#[derive(Clone, Debug)]
struct Checksum {
    sum: u32,
    tick: u64,
    frame_tick: u64,
    datagrams: std::ops::RangeInclusive<u64>,
}

impl Unordered {
    pub fn forget_checksum(&mut self) {
        self.checksum = None;
    }
}

impl Mirror {
    /// What it has had. Send its [`ack`](Receipt::ack) with each ping.
    pub fn receipt(&self) -> &Receipt {
        &self.receipt
    }

    /// Over a connection that has datagrams, ask this after each message, and send what it gives.
    pub fn take_ack(&mut self) -> Option<Vec<u8>> {
        std::mem::take(&mut self.unordered.owes_ack).then(|| self.receipt.ack())
    }

    pub(super) fn datagram(&mut self, it: Datagram<'_>, message: &[u8]) -> Result<Vec<Update>, MirrorError> {
        if it.after > self.receipt.frame_tick {
            let held = &mut self.unordered.held;
            held.extend((held.len() < MAX_HELD / 2).then(|| message.to_vec()));
            return Ok(Vec::new());
        }
        self.unordered.owes_ack |= it.last;
        let mut checksum = None;
        for next in frame::sections(it.sections) {
            match next? {
                (section::STATES, mut reader) => {
                    let is_older = |slot| {
                        self.slots
                            .get(slot)
                            .is_some_and(|old| old.as_of < it.tick && old.follows(&self.schema))
                    };
                    if !frame::read_slots(section::STATES, &mut reader)?.iter().all(is_older) {
                        return Ok(Vec::new());
                    }
                }
                (section::DATAGRAM_CHECKSUM, mut reader) => {
                    let (sum, frame_tick) = (u32::from_le_bytes(reader.array()?), reader.varint()?);
                    let datagrams = reader.varint()?..=it.sequence;
                    checksum = Some(Checksum { sum, tick: it.tick, frame_tick, datagrams });
                }
                (section::DENSE_CHANGES..=section::CHECKSUM, _) => {
                    return Err(
                        DecodeError::new("a datagram has a section that only a frame may have").into()
                    );
                }
                _ => {}
            }
        }
        let updates = self.sections(it.tick, it.sections)?;
        self.receipt.datagrams.insert(it.sequence);
        if it.sequence == self.receipt.datagrams.highest() {
            self.unordered.checksum = checksum;
        }
        self.verify().map(|()| updates)
    }

    pub(super) fn batch(&mut self, it: Batch<'_>, message: &[u8]) -> Result<Vec<Update>, MirrorError> {
        if it.generation > self.generation {
            match self.unordered.held.len() {
                ..MAX_HELD => self.unordered.held.push(message.to_vec()),
                _ if it.number == 0 => {}
                _ => return Err(DecodeError::new("too many batches wait for a welcome").into()),
            }
            return Ok(Vec::new());
        }
        if it.number != 0 && self.receipt.batches.has(it.number) != Some(false) {
            return Ok(Vec::new());
        }
        self.receipt.batches.insert(it.number);
        let schemas = [Some((self.generation, self.schema.clone())), self.previous_schema.clone()];
        let Some((_, schema)) = schemas.into_iter().flatten().find(|known| known.0 == it.generation) else {
            return Ok(Vec::new());
        };
        let (mut reader, mut updates) = (Reader::new(it.messages), Vec::new());
        for _ in 0..it.count {
            updates.extend(self.message(&schema, reader.byte()?, Reader::new(reader.bytes()?))?);
        }
        Ok(reader.finish().map(|()| updates)?)
    }

    /// Call this after a frame.
    pub(super) fn release_held(&mut self, updates: &mut Vec<Update>) -> Result<(), MirrorError> {
        self.verify()?;
        for message in std::mem::take(&mut self.unordered.held) {
            updates.extend(self.apply(&message)?);
        }
        Ok(())
    }

    fn verify(&mut self) -> Result<(), MirrorError> {
        let Receipt { frame_tick, datagrams, .. } = &self.receipt;
        let holds = |it: &mut Checksum| {
            it.frame_tick == *frame_tick
                && it.datagrams.clone().all(|sequence| datagrams.has(sequence) == Some(true))
        };
        self.unordered.checksum.take_if(holds).map_or(Ok(()), |it| self.compare(it.sum, it.tick))
    }
}
