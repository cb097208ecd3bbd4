//! The layout of a frame: sections, slot lists, messages and checksums.

use tickhost_schema::{DecodeError, Reader, put_varint};

use crate::ServerMessage;

/// The types of a frame's sections, in the order in which they appear.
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

/// Appends the shorter way to name the rising `slots` that changed, and returns its section's type.
pub fn put_changed_slots(out: &mut Vec<u8>, slots: &[u32]) -> u8 {
    if let (Some(first), Some(last)) = (slots.first(), slots.last()) {
        let (offset, len) = (first / 8, (last / 8 - first / 8 + 1) as usize);
        if len < slots.len() {
            put_varint(out, offset.into());
            put_varint(out, len as u64);
            let start = out.len();
            out.resize(start + len, 0);
            let bitmap = &mut out[start..];
            for slot in slots {
                bitmap[(slot / 8 - offset) as usize] |= 1 << (slot % 8);
            }
            return section::DENSE_CHANGES;
        }
    }
    put_slots(out, slots);
    section::SPARSE_CHANGES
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

/// What a frame holds, counted without the schema and without decoding a record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameSummary {
    pub tick: u64,
    /// Entities with a change for everyone.
    pub changes: u64,
    pub full_states: u64,
    /// Entities that were deleted or left the view.
    pub departures: u64,
    /// Whether this frame completes the client's first view.
    pub synced: bool,
}

impl FrameSummary {
    /// None if the message isn't a frame.
    pub fn of(message: &[u8]) -> Result<Option<Self>, DecodeError> {
        let ServerMessage::Frame { tick, sections: bytes } = ServerMessage::decode(message)? else {
            return Ok(None);
        };
        let mut summary = Self { tick, ..Self::default() };
        for next in sections(bytes) {
            let (tag, mut reader) = next?;
            match tag {
                section::DENSE_CHANGES => {
                    reader.varint()?;
                    summary.changes = reader.bytes()?.iter().map(|byte| u64::from(byte.count_ones())).sum();
                }
                section::SPARSE_CHANGES => summary.changes = reader.count()? as u64,
                section::FULL_STATES => summary.full_states = reader.count()? as u64,
                section::REMOVALS | section::EXITS => summary.departures += reader.count()? as u64,
                section::SYNCED => summary.synced = true,
                _ => {}
            }
        }
        Ok(Some(summary))
    }
}
