//! A snapshot as bytes: a header, the document, and each kind's rows and columns.

use tickhost_schema::{EntityId, Reader, SessionId, put_bytes, put_varint};
use xxhash_rust::xxh3::xxh3_64;

use super::document::Document;
use super::{Snapshot, SnapshotError, VERSION};

/// Every format starts with this, a checksum of the rest, and its version.
const MAGIC: &[u8; 8] = b"TICKSAVE";
const HEADER_BYTES: usize = 16;

impl Snapshot {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = [*MAGIC, [0; 8]].concat();
        put_varint(&mut out, VERSION);
        put_bytes(&mut out, &serde_json::to_vec(&Document::of(self)).unwrap_or_default());
        for table in &self.tables {
            put_varint(&mut out, table.rows.len() as u64);
            let numbers = table.rows.iter().flat_map(|row| [row.id.0, row.owner.0, row.group.into()]);
            numbers.for_each(|n| put_varint(&mut out, n));
            for column in &table.columns {
                (0..table.rows.len()).for_each(|row| column.put(row, &mut out));
            }
        }
        let checksum = xxh3_64(&out[HEADER_BYTES..]);
        out[MAGIC.len()..HEADER_BYTES].copy_from_slice(&checksum.to_le_bytes());
        out
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SnapshotError> {
        let (checksum, content) = (bytes.strip_prefix(MAGIC).and_then(|rest| rest.split_first_chunk()))
            .ok_or_else(|| SnapshotError::Damaged("it doesn't start like a save".into()))?;
        if u64::from_le_bytes(*checksum) != xxh3_64(content) {
            return Err(SnapshotError::Damaged("its checksum is wrong".into()));
        }
        let mut reader = Reader::new(content);
        match reader.varint()? {
            VERSION => {}
            other => return Err(SnapshotError::Version(other)),
        }
        Document::parse(reader.bytes()?)?.into_snapshot(|_, tables| {
            for table in tables {
                for _ in 0..reader.count()? {
                    table.push_row(
                        EntityId(reader.varint()?),
                        SessionId(reader.varint()?),
                        reader.varint_u32()?,
                    );
                }
                for column in &mut table.columns {
                    for _ in &table.rows {
                        column.push(&column.format.read(&mut reader)?);
                    }
                }
            }
            Ok(reader.finish()?)
        })
    }
}
