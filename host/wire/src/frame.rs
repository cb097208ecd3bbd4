//! The layout of a frame: sections, slot lists, messages and checksums.

use tickhost_schema::{DecodeError, Reader, put_varint};

use crate::ServerMessage;

/// The types of the sections of a frame or a state datagram.
pub mod section {
    pub const DENSE_CHANGES: u8 = 1;
    pub const SPARSE_CHANGES: u8 = 2;
    pub const OWNER_CHANGES: u8 = 3;
    pub const JUMPS: u8 = 4;
    pub const FULL_STATES: u8 = 5;
    pub const DATA: u8 = 6;
    pub const MESSAGES: u8 = 7;
    pub const REMOVALS: u8 = 8;
    pub const EXITS: u8 = 9;
    pub const SYNCED: u8 = 10;
    pub const CHECKSUM: u8 = 11;
    pub const STATES: u8 = 12;
    pub const INPUT: u8 = 13;
    pub const DATAGRAM_CHECKSUM: u8 = 14;
}

/// The types of the messages in [`section::MESSAGES`].
pub mod message {
    pub const EVENT: u8 = 1;
    pub const REPLY: u8 = 2;
    pub const ERROR: u8 = 3;
    pub const RAW: u8 = 4;
}

/// Starts a frame.
pub fn put_header(out: &mut Vec<u8>, tick: u64) {
    out.push(crate::from_server::FRAME);
    put_varint(out, tick);
}

/// Appends a section or a message: its type, its length and `parts` end to end.
#[inline]
pub fn put_tagged(out: &mut Vec<u8>, tag: u8, parts: &[&[u8]]) {
    out.push(tag);
    put_varint(out, parts.iter().map(|part| part.len() as u64).sum());
    parts.iter().for_each(|part| out.extend_from_slice(part));
}

/// Appends a slot list. The slots must rise.
pub fn put_slots(out: &mut Vec<u8>, slots: &[u32]) {
    put_varint(out, slots.len() as u64);
    let mut next = 0;
    for &slot in slots {
        put_varint(out, (slot - next).into());
        next = slot + 1;
    }
}

/// The slots that changed, as groups of 64: the first slot of each, and a bit per slot.
#[derive(Default)]
pub struct ChangedSlots(Vec<(u32, u64)>);

impl ChangedSlots {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// `first` is a multiple of 64, and not below that of the last call.
    #[inline]
    pub fn add(&mut self, first: u32, bits: u64) {
        match self.0.last_mut() {
            Some(last) if last.0 == first => last.1 |= bits,
            _ => self.0.extend((bits != 0).then_some((first, bits))),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.0.iter().flat_map(|&(first, bits)| {
            let rests =
                std::iter::successors(Some(bits), |bits| Some(bits & (bits - 1)).filter(|&rest| rest != 0));
            rests.map(move |rest| first + rest.trailing_zeros())
        })
    }

    /// Appends the shorter way to name them, and returns its section's type. None if there are none.
    pub fn put(&self, out: &mut Vec<u8>) -> Option<u8> {
        let (low, high) = (self.0.first()?, self.0.last()?);
        let bytes = (low.0 + low.1.trailing_zeros()) / 8..(high.0 + high.1.ilog2()) / 8 + 1;
        let count: u32 = self.0.iter().map(|(_, bits)| bits.count_ones()).sum();
        if bytes.len() >= count as usize {
            put_varint(out, count.into());
            let mut next = 0;
            for &(first, mut bits) in &self.0 {
                while bits != 0 {
                    let slot = first + bits.trailing_zeros();
                    put_varint(out, (slot - next).into());
                    (next, bits) = (slot + 1, bits & (bits - 1));
                }
            }
            return Some(section::SPARSE_CHANGES);
        }
        put_varint(out, bytes.start.into());
        put_varint(out, bytes.len() as u64);
        let start = out.len();
        for &(first, bits) in &self.0 {
            out.resize(start + (first / 8).saturating_sub(bytes.start) as usize, 0);
            out.extend_from_slice(&bits.to_le_bytes()[bytes.start.saturating_sub(first / 8) as usize..]);
        }
        out.truncate(start + bytes.len());
        Some(section::DENSE_CHANGES)
    }
}

/// The type and the content of each section of a frame, or of each message in its messages section.
pub fn sections(bytes: &[u8]) -> impl Iterator<Item = Result<(u8, Reader<'_>), DecodeError>> {
    let mut reader = Reader::new(bytes);
    std::iter::from_fn(move || {
        let tag = reader.byte().ok()?;
        let content = reader.bytes().inspect_err(|_| reader = Reader::new(&[]));
        Some(content.map(|content| (tag, Reader::new(content))))
    })
}

/// Reads the slots at the start of a section of this type.
pub(crate) fn read_slots(tag: u8, reader: &mut Reader<'_>) -> Result<Vec<u64>, DecodeError> {
    if tag == section::DENSE_CHANGES {
        let first = u64::from(reader.varint_u32()?) * 8;
        let bitmap = reader.bytes()?;
        let set = (0..bitmap.len() * 8).filter(|bit| bitmap[bit / 8] >> (bit % 8) & 1 == 1);
        return Ok(set.map(|bit| first + bit as u64).collect());
    }
    let mut next = 0u64;
    (0..reader.count()?)
        .map(|_| {
            next = next.saturating_add(u64::from(reader.varint_u32()?) + 1);
            Ok(next - 1)
        })
        .collect()
}

/// 32-bit FNV-1a. A view's checksum is the wrapping sum of these.
pub fn hash(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// What a frame or a state datagram holds, counted without the schema and without decoding a record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameSummary {
    pub tick: u64,
    /// Entities with a change for everyone.
    pub changes: u64,
    pub full_states: u64,
    /// Entities that were deleted or left the view.
    pub departures: u64,
    /// Whether this frame completes the client's view, as one does after each welcome.
    pub synced: bool,
    /// A datagram's sequence number, and whether it is the last of its tick.
    pub datagram: Option<(u64, bool)>,
}

impl FrameSummary {
    /// None if the message is neither.
    pub fn of(message: &[u8]) -> Result<Option<Self>, DecodeError> {
        let (tick, bytes, datagram) = match ServerMessage::decode(message)? {
            ServerMessage::Frame { tick, sections } => (tick, sections, None),
            ServerMessage::Datagram(it) => (it.tick, it.sections, Some((it.sequence, it.last))),
            _ => return Ok(None),
        };
        let mut summary = Self { tick, datagram, ..Self::default() };
        for next in sections(bytes) {
            let (tag, mut reader) = next?;
            match tag {
                section::DENSE_CHANGES => {
                    reader.varint()?;
                    summary.changes = reader.bytes()?.iter().map(|byte| u64::from(byte.count_ones())).sum();
                }
                section::SPARSE_CHANGES | section::STATES => summary.changes = reader.count()? as u64,
                section::FULL_STATES => summary.full_states = reader.count()? as u64,
                section::REMOVALS | section::EXITS => summary.departures += reader.count()? as u64,
                section::SYNCED => summary.synced = true,
                _ => {}
            }
        }
        Ok(Some(summary))
    }
}
