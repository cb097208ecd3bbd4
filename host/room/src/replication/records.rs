//! The records of `docs/protocol.md`, made from a table's columns.

use tickhost_schema::{Audience, SessionId, put_varint, zigzag};
use tickhost_wire::record::{BitWriter, pack_small_differences, quantise};

use super::ledger::Fields;
use crate::registry::{Column, Place, Registry, Table};

#[derive(Default)]
pub(super) struct ChangeEncoder {
    record: Vec<u8>,
    /// Per changed quantised field: the differences, and how many of them count.
    differences: Vec<([i64; 4], usize)>,
}

impl ChangeEncoder {
    /// The change record of a row, unless `audience` would notice nothing. Bit `bit` of a field's mask
    /// says if the field changed.
    #[inline]
    pub fn encode(
        &mut self,
        table: &Table,
        row: usize,
        audience: Audience,
        masks: &[u64],
        bit: u32,
    ) -> Option<&[u8]> {
        let fields = &table.tracked[audience as usize];
        let written = |field: usize| masks[field] >> bit & 1 == 1;
        self.record.clear();
        self.differences.clear();
        let (mut bits, mut any) = (BitWriter::new(&mut self.record), false);
        for &field in fields {
            let column = &table.columns[field];
            let mut changed = written(field);
            if let Some(step) = column.format.step.filter(|_| changed) {
                let (now, before) = (
                    steps(column, column.words.row(row), step),
                    steps(column, column.words.row_before(row), step),
                );
                let differences = std::array::from_fn(|i| now[i] - before[i]);
                changed = differences != [0; 4];
                self.differences.extend(changed.then(|| (differences, column.format.ty.components())));
            }
            bits.put(changed.into(), 1);
            any |= changed;
        }
        if !any {
            return None;
        }
        self.differences.iter().for_each(|(differences, count)| bits.put_differences(&differences[..*count]));
        bits.finish();
        for &field in fields {
            if written(field) && table.columns[field].format.step.is_none() {
                table.columns[field].put(row, &mut self.record);
            }
        }
        Some(&self.record)
    }
}

/// A shortcut for the commonest change record of all: only the position changed.
pub(super) struct MoveEncoder<'a> {
    column: &'a Column,
    /// A bit for each row of the page that it applies to.
    rows: u64,
    /// The bits that say which field changed, and how many they are.
    mask: u128,
    fields: u32,
}

impl<'a> MoveEncoder<'a> {
    /// With more fields, the record might not fit in [`Seen::INLINE`](super::stage::Seen::INLINE).
    const MAX_FIELDS: usize = 16;

    pub fn new(table: &'a Table, masks: &[u64]) -> Option<Self> {
        let (position, fields) = (table.position?, &table.tracked[Audience::Everyone as usize]);
        let place = fields.iter().position(|&field| field == position)?;
        let others =
            fields.iter().filter(|&&field| field != position).fold(0, |any, &field| any | masks[field]);
        (fields.len() <= Self::MAX_FIELDS).then(|| Self {
            column: &table.columns[position],
            rows: masks[position] & !others,
            mask: 1 << place,
            fields: fields.len() as u32,
        })
    }

    /// The record's bytes from the lowest on, and how many they are. None leaves it to [`ChangeEncoder`].
    #[inline]
    pub fn encode(&self, row: usize, bit: u32) -> Option<(u128, u8)> {
        if self.rows >> bit & 1 == 0 {
            return None;
        }
        let now = self.column.words.row(row);
        let Some(step) = self.column.format.step else {
            let head = self.fields.div_ceil(8);
            let words =
                u128::from(now[0]) | u128::from(now[1]) << 32 | u128::from(*now.get(2).unwrap_or(&0)) << 64;
            return Some((self.mask | words << (8 * head), head as u8 + 4 * now.len() as u8));
        };
        let before = self.column.words.row_before(row);
        let steps = |word: u32| quantise(f32::from_bits(word).into(), step);
        let difference = |axis: usize| now.get(axis).map_or(0, |&now| steps(now) - steps(before[axis]));
        let (bits, width) =
            pack_small_differences(&[difference(0), difference(1), difference(2)][..now.len()])?;
        Some((self.mask | u128::from(bits) << self.fields, (self.fields + width).div_ceil(8) as u8))
    }
}

#[inline]
fn steps(column: &Column, row: &[u32], step: f64) -> [i64; 4] {
    let components = column.format.ty.components();
    std::array::from_fn(|i| if i < components { quantise(column.format.float(row, i), step) } else { 0 })
}

/// Appends an entity's id, kind, owner and full record as `viewer` gets it. `fields` picks the fields
/// from the table, by audience.
pub(super) fn put_full_state(
    registry: &Registry,
    place: Place,
    viewer: SessionId,
    fields: fn(&Table) -> &[Vec<usize>; 2],
    out: &mut Vec<u8>,
) {
    let (table, row) = (registry.table(place.kind), place.row as usize);
    let entity = &table.rows[row];
    for n in [entity.id.0, place.kind.0.into(), entity.owner.0] {
        put_varint(out, n);
    }
    for &field in fields(table)[..if entity.owner == viewer { 2 } else { 1 }].iter().flatten() {
        put_value(&table.columns[field], row, out);
    }
}

/// Appends a state record with these fields. Returns false for a kind that has too many to name.
pub(super) fn put_state(
    registry: &Registry,
    place: Place,
    viewer: SessionId,
    wanted: Fields,
    out: &mut Vec<u8>,
) -> bool {
    let (table, row) = (registry.table(place.kind), place.row as usize);
    let fields = &table.tracked[..if table.rows[row].owner == viewer { 2 } else { 1 }];
    let count: usize = fields.iter().map(Vec::len).sum();
    if count > Fields::BITS as usize {
        return false;
    }
    out.extend_from_slice(&wanted.to_le_bytes()[..count.div_ceil(8)]);
    for (&field, _) in fields.iter().flatten().zip(0..).filter(|(_, bit)| wanted >> bit & 1 == 1) {
        put_value(&table.columns[field], row, out);
    }
    true
}

#[inline]
fn put_value(column: &Column, row: usize, out: &mut Vec<u8>) {
    let Some(step) = column.format.step else { return column.put(row, out) };
    let steps = steps(column, column.words.row(row), step);
    steps[..column.format.ty.components()].iter().for_each(|&n| put_varint(out, zigzag(n)));
}
