//! Entities in bulk. Rows don't move until the tick commits.

use std::ops::Range;

use tickhost_schema::{EntityId, ErrorCode, FieldId, KindId, Reader, Result};

use super::World;
use super::journal::Undo;
use crate::registry::{Cells, Lane, Life, Place, Staleness};

impl World {
    /// How many rows a kind's table has, deleted ones included.
    pub fn rows(&self, kind: KindId) -> Result<u32> {
        self.schema.kind(kind)?;
        Ok(self.registry.table(kind).rows.len() as u32)
    }

    fn row_range(&self, kind: KindId, start: u32, count: usize) -> Result<Range<usize>> {
        let (rows, end) = (self.rows(kind)?, (start as usize).saturating_add(count));
        if end > rows as usize {
            let name = &self.schema.kind(kind)?.name;
            return Err(
                ErrorCode::INVALID.because(format!("{name} has {rows} rows, not {start} up to {end}"))
            );
        }
        Ok(start as usize..end)
    }

    /// The entity in each row, or [`EntityId::NONE`] where it was deleted in this tick.
    pub fn ids(&self, kind: KindId, start: u32, count: u32) -> Result<impl Iterator<Item = EntityId>> {
        let range = self.row_range(kind, start, count as usize)?;
        let rows = self.registry.table(kind).rows[range].iter();
        Ok(rows.map(|row| if row.life == Life::Alive { row.id } else { EntityId::NONE }))
    }

    pub fn read_column(&self, kind: KindId, field: FieldId, start: u32, count: u32) -> Result<Cells<'_>> {
        self.schema.kind(kind)?.field(field)?;
        let rows = self.row_range(kind, start, count as usize)?;
        Ok(Cells::of(&self.registry.table(kind).columns[field.0 as usize], rows))
    }

    /// Writes rows from `start` on, all or none, and returns the table's version, which is one higher.
    /// Deleted rows are skipped.
    pub fn write_column(
        &mut self,
        kind: KindId,
        field: FieldId,
        start: u32,
        cells: &Cells<'_>,
    ) -> Result<u64> {
        self.schema.kind(kind)?.field(field)?;
        let (from, field) = (Place { kind, row: start }, field.0 as usize);
        let format = &self.registry.table(kind).columns[field].format;
        let rows = match cells {
            Cells::Encoded(bytes) if format.lane == Lane::Blob => self.write_blobs(from, field, bytes)?,
            _ => self.write_words(from, field, &cells.words(format)?)?,
        };
        let table = self.registry.table_mut(kind);
        table.touch(field, rows);
        Ok(table.history.version())
    }

    fn write_words(&mut self, from: Place, field: usize, words: &[u32]) -> Result<Range<usize>> {
        let table = self.registry.table(from.kind);
        let (column, format) = (&table.columns[field], &table.columns[field].format);
        let rows = self.row_range(from.kind, from.row, words.len() / format.width)?;
        let living = |rows: Range<usize>| {
            let all = words.chunks_exact(format.width).zip(rows);
            all.filter(|(_, row)| table.rows[*row].life == Life::Alive)
        };
        if !format.allows(words)
            && let Some((error, row)) =
                living(rows.clone()).find_map(|(new, row)| Some((format.fault(new)?, row)))
        {
            return Err(error.at(format_args!("{} of entity {}", format.name, table.rows[row].id)));
        }
        if self.journal.in_savepoint {
            self.afford(size_of_val(words))?;
            self.journal.push(Undo::Words(from, field, column.words.rows(rows.clone()).into()));
        }

        let table = self.registry.table_mut(from.kind);
        let column = &mut table.columns[field];
        if table.dead.is_empty() {
            column.words.rows_mut(rows.clone()).copy_from_slice(words);
        } else {
            let mut offset = 0;
            for run in table.rows[rows.clone()].split(|row| row.life != Life::Alive) {
                let target = column.words.rows_mut(rows.start + offset..rows.start + offset + run.len());
                target.copy_from_slice(&words[offset * column.format.width..][..target.len()]);
                offset += run.len() + 1;
            }
        }
        Ok(rows)
    }

    fn write_blobs(&mut self, from: Place, field: usize, bytes: &[u8]) -> Result<Range<usize>> {
        let table = self.registry.table(from.kind);
        let column = &table.columns[field];
        let (mut reader, mut rows) = (Reader::new(bytes), self.row_range(from.kind, from.row, 0)?);
        let (mut changes, mut added, mut removed) = (Vec::new(), 0, 0);
        while !reader.is_empty() {
            let row = rows.end;
            rows = self.row_range(from.kind, from.row, rows.len() + 1)?;
            let cell = column.format.read(&mut reader)?;
            if table.rows[row].life == Life::Alive && !column.holds(row, &cell) {
                let entity_bytes = table.blob_bytes(row) + cell.blob_len() - column.blob_len(row);
                self.value_fits(entity_bytes).map_err(|error| error.at(&column.format.name))?;
                (added, removed) = (added + cell.blob_len(), removed + column.blob_len(row));
                changes.push((row, cell));
            }
        }
        if self.journal.in_savepoint {
            self.afford(removed + changes.len() * size_of::<Undo>())?;
        }
        self.counters.state_bytes = self.state_after(added, removed)?;
        let column = &mut self.registry.table_mut(from.kind).columns[field];
        for (row, cell) in changes {
            if self.journal.in_savepoint {
                self.journal.push(Undo::Cell(Place { row: row as u32, ..from }, field, column.cell(row)));
            }
            column.set(row, cell);
        }
        Ok(rows)
    }

    /// What changed in a table after version `since`. Version 0 is older than everything.
    pub fn stale(&self, kind: KindId, since: u64) -> Result<Staleness> {
        let rows = self.rows(kind)?;
        Ok(self.registry.table(kind).history.since(since, rows as usize))
    }
}
