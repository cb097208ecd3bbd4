//! Entities in bulk: a kind is a table, with a row per entity and a column per field.

use std::ops::Range;

use super::{CALL_BYTES, World};
use crate::raw::{Cells, columns};
use crate::{Entity, Field, Id, Result, Value};

impl World<'_> {
    /// A copy of each living entity of a kind, in row order. It costs one call per field.
    pub fn all<T: Entity>(&self) -> Result<Vec<(Id<T>, T)>> {
        self.before_read();
        let (kind, ids) = (T::kind_id()?, self.row_ids::<T>()?);
        let mut rows: Vec<T> = ids.iter().map(|_| T::default()).collect();
        for field in 0..T::FIELDS.len() as u32 {
            T::scatter(&mut rows, field, columns::read(kind, field, 0, ids.len() as u32)?)?;
        }
        Ok(living(ids, rows))
    }

    /// One field of each living entity of its kind, in row order, as in `world.values(Player::AT)`.
    pub fn values<T: Entity, V: Value>(&self, field: Field<T, V>) -> Result<Vec<(Id<T>, V)>> {
        Ok(living(self.row_ids()?, self.column(field)?))
    }

    /// The entity in each row of a kind's table.
    ///
    /// Rows don't move during a tick. A new entity takes a row at the end, and a deleted one keeps its row,
    /// as [`Id::NONE`], until the tick is over.
    pub fn row_ids<T: Entity>(&self) -> Result<Vec<Id<T>>> {
        let kind = T::kind_id()?;
        Ok(columns::ids(kind, 0, columns::rows(kind)?)?.into_iter().map(Id::from_raw).collect())
    }

    /// One field of each row, in the order of [`row_ids`](World::row_ids).
    pub fn column<T: Entity, V: Value>(&self, field: Field<T, V>) -> Result<Vec<V>> {
        self.column_range(field, 0..columns::rows(T::kind_id()?)?)
    }

    pub fn column_range<T: Entity, V: Value>(&self, field: Field<T, V>, rows: Range<u32>) -> Result<Vec<V>> {
        self.before_read();
        let cells = columns::read(T::kind_id()?, field.0, rows.start, rows.len() as u32)?;
        let mut values = Vec::with_capacity(rows.len());
        V::from_cells(cells, |value| values.push(value))?;
        Ok(values)
    }

    /// Writes one field of the rows from `start` on. Deleted rows are skipped.
    ///
    /// Up to 1 MiB is written all or none. More goes in parts, and those before a refused one stay written.
    pub fn set_column<T: Entity, V: Value>(
        &mut self,
        field: Field<T, V>,
        start: u32,
        values: &[V],
    ) -> Result<()> {
        let kind = T::kind_id()?;
        let holds_one = self.held && self.downcast::<T>(self.current).is_some();
        if holds_one && columns::ids(kind, start, values.len() as u32)?.contains(&self.current.0) {
            self.before_write_to(self.current.0)?;
        }
        self.before_write();
        write_in_parts(kind, field.0, start, values)
    }
}

fn living<T, V>(ids: Vec<Id<T>>, values: Vec<V>) -> Vec<(Id<T>, V)> {
    ids.into_iter().zip(values).filter(|(id, _)| !id.is_none()).collect()
}

fn write_in_parts<V: Value>(kind: u32, field: u32, start: u32, values: &[V]) -> Result<()> {
    let cells = V::to_cells(values.iter());
    let parts = cells.bytes().div_ceil(CALL_BYTES);
    if parts <= 1 || values.len() == 1 {
        columns::write(kind, field, start, &cells)?;
        return Ok(());
    }
    drop(cells);
    let rows = values.len().div_ceil(parts);
    let mut parts = values.chunks(rows).zip((start..).step_by(rows));
    parts.try_for_each(|(part, start)| write_in_parts(kind, field, start, part))
}

impl Cells {
    /// What these count for against the limit of a call.
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Cells::F32s(cells) => size_of_val(&cells[..]),
            Cells::F64s(cells) => size_of_val(&cells[..]),
            Cells::U32s(cells) => size_of_val(&cells[..]),
            Cells::S32s(cells) => size_of_val(&cells[..]),
            Cells::U64s(cells) => size_of_val(&cells[..]),
            Cells::S64s(cells) => size_of_val(&cells[..]),
            Cells::Encoded(bytes) => bytes.len(),
        }
    }
}
