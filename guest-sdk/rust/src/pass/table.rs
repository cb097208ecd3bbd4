//! The guest's copy of one kind's table.

use std::mem;
use std::ops::Range;

use super::changes::{FieldChanges, GAP_ROWS, Ledger};
use crate::raw::{Cells, columns};
use crate::{Entity, Result, log};

/// The field that stands for the ids in `columns::stale`.
const IDS: u32 = u32::MAX;

pub(super) struct Table<T> {
    pub rows: Vec<T>,
    /// 0 where the entity was deleted in this tick.
    pub ids: Vec<u64>,
    /// By field.
    pub changes: Vec<FieldChanges>,
    pub ledger: Ledger,
}

impl<T: Entity> Table<T> {
    pub fn new(kind: u32) -> Self {
        Self {
            rows: Vec::new(),
            ids: Vec::new(),
            changes: T::FIELDS.iter().map(|_| FieldChanges::default()).collect(),
            ledger: Ledger { kind, version: 0, doubtful: Vec::new(), refused: None },
        }
    }

    /// Reads what changed on the host. `unsaved` is the one row whose changes the host doesn't have yet.
    pub fn catch_up(&mut self, unsaved: Option<usize>) -> Result<()> {
        let stale = columns::stale(self.ledger.kind, self.ledger.version)?;
        self.rows.resize_with(stale.rows as usize, T::default);
        self.ids.resize(stale.rows as usize, 0);
        for [field, start, count] in Self::bridged(stale.ranges.as_chunks().0) {
            let rows = start as usize..(start + count) as usize;
            match unsaved.filter(|row| field != IDS && rows.contains(row)) {
                Some(row) => {
                    self.read(field, rows.start..row)?;
                    self.read(field, row + 1..rows.end)?;
                    self.ledger.doubtful.push((field, row));
                }
                None => self.read(field, rows)?,
            }
        }
        self.ledger.version = stale.version;
        Ok(())
    }

    /// Joins ranges of numbers that lie near one another, as those of a tick's commands do.
    fn bridged(ranges: &[[u32; 3]]) -> Vec<[u32; 3]> {
        let mut ranges = ranges.to_vec();
        ranges.sort_unstable();
        let is_flat = |field| field == IDS || !matches!(T::gather(&[], field), Cells::Encoded(_));
        ranges.dedup_by(|&mut [field, start, count], last| {
            let joins = field == last[0] && start <= last[1] + last[2] + GAP_ROWS as u32 && is_flat(field);
            if joins {
                last[2] = last[2].max(start + count - last[1]);
            }
            joins
        });
        ranges
    }

    /// Saves the last rows, takes back what the host refused, and reports it.
    pub fn finish(&mut self) -> Result<()> {
        self.ledger.save(&self.rows, &self.ids, &mut self.changes);
        for (field, row) in mem::take(&mut self.ledger.doubtful) {
            self.read(field, row..row + 1)?;
        }
        match self.ledger.refused.take() {
            Some((first, 1)) => log::error(first),
            Some((first, count)) => log::error(format_args!("{first} (the first of {count} refused writes)")),
            None => {}
        }
        Ok(())
    }

    fn read(&mut self, field: u32, rows: Range<usize>) -> Result<()> {
        let (kind, start, count) = (self.ledger.kind, rows.start as u32, rows.len() as u32);
        if count == 0 {
            Ok(())
        } else if field == IDS {
            self.ids[rows].copy_from_slice(&columns::ids(kind, start, count)?);
            Ok(())
        } else {
            T::scatter(&mut self.rows[rows], field, columns::read(kind, field, start, count)?)
        }
    }
}
