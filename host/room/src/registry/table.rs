//! The entities of one kind: a row each, and a column per field.

use std::ops::Range;

use tickhost_physics::Pose;
use tickhost_schema::collision::Rotation;
use tickhost_schema::{Audience, EntityId, Kind, Result, Schema, SessionId, SyncMode};

use super::Handle;
use super::column::{Column, PAGE_ROWS};
use super::format::{Cell, Format};
use super::history::{History, WHOLE_ROWS};

/// What the rest of the room keeps per entity: its index, grid and scene entries.
const ROW_OVERHEAD_BYTES: usize = 160;
/// What a backend keeps for a body, and again for each of its colliders.
pub(crate) const BODY_BYTES: usize = 512;

pub(crate) struct Table {
    pub rows: Vec<Row>,
    pub columns: Vec<Column>,
    /// Rows from here on were added in this tick.
    pub committed_rows: usize,
    /// Rows that were deleted in this tick.
    pub dead: Vec<u32>,
    pub history: History,
    /// The pages of committed rows that any column wrote, each once, and a flag per page.
    written_pages: Vec<u32>,
    written: Vec<bool>,

    pub defaults: Vec<Cell>,
    pub position: Option<usize>,
    pub rotation: Option<usize>,
    pub global: bool,
    /// The fields that clients get, and those of them whose changes they get, by [`Audience`].
    pub sent: [Vec<usize>; 2],
    pub tracked: [Vec<usize>; 2],
    /// The memory of a row without its blobs.
    pub row_bytes: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    pub id: EntityId,
    pub owner: SessionId,
    pub handle: Handle,
    pub group: u32,
    pub life: Life,
    /// False while the entity waits for `on-spawn`.
    pub announced: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Life {
    Alive,
    /// Deleted, and readable because `on-remove` is running for it.
    Parting,
    Dead,
}

impl Table {
    pub fn new(schema: &Schema, kind: &Kind) -> Result<Self> {
        let columns: Vec<_> =
            kind.fields.iter().map(|field| Column::new(Format::new(schema, kind, field))).collect();
        let defaults =
            columns.iter().zip(&kind.fields).map(|(column, field)| column.format.cell(&field.initial()?));
        let select = |modes: &[SyncMode]| {
            [Audience::Everyone, Audience::Owner].map(|audience| {
                let fields = kind.fields.iter().enumerate();
                fields
                    .filter(|(_, f)| f.audience == audience && modes.contains(&f.sync))
                    .map(|(i, _)| i)
                    .collect()
            })
        };
        let cell_bytes =
            |column: &Column| if column.format.width == 0 { 64 } else { column.format.width * 8 };
        let field_named =
            |name: &Option<String>| kind.fields.iter().position(|field| Some(&field.name) == name.as_ref());
        let body_bytes = BODY_BYTES * (usize::from(kind.has_body()) + kind.colliders.len());
        Ok(Self {
            rows: Vec::new(),
            committed_rows: 0,
            dead: Vec::new(),
            history: History::new(columns.len()),
            written_pages: Vec::new(),
            written: Vec::new(),
            defaults: defaults.collect::<Result<_>>()?,
            position: field_named(&kind.position),
            rotation: field_named(&kind.rotation),
            global: kind.global,
            sent: select(&[SyncMode::Tick, SyncMode::Once]),
            tracked: select(&[SyncMode::Tick]),
            row_bytes: ROW_OVERHEAD_BYTES + body_bytes + columns.iter().map(cell_bytes).sum::<usize>(),
            columns,
        })
    }

    pub fn living(&self) -> usize {
        self.rows.len() - self.dead.len()
    }

    pub fn blob_bytes(&self, row: usize) -> usize {
        self.columns.iter().map(|column| column.blob_len(row)).sum()
    }

    /// The position, with a `z` of 0 in 2D.
    #[inline]
    pub fn position_of(&self, row: usize) -> Option<[f32; 3]> {
        let words = self.columns[self.position?].words.row(row);
        Some([words[0], words[1], words.get(2).copied().unwrap_or(0)].map(f32::from_bits))
    }

    #[inline]
    pub fn pose_of(&self, row: usize) -> Pose {
        let rotation = match self.rotation.map(|field| self.columns[field].words.row(row)) {
            Some(&[angle]) => Rotation::Angle(f32::from_bits(angle)),
            Some(&[x, y, z, w]) => Rotation::Quat([x, y, z, w].map(f32::from_bits)),
            _ => Rotation::identity(self.position.map_or(2, |field| self.columns[field].format.width as u8)),
        };
        Pose { position: self.position_of(row).unwrap_or_default(), rotation }
    }

    /// Notes that rows of a field were written.
    pub fn touch(&mut self, field: usize, rows: Range<usize>) {
        self.history.record(field as u32, rows.clone(), self.rows.len());
        let end = rows.end.min(self.committed_rows);
        if rows.start < end {
            for page in rows.start / PAGE_ROWS..end.div_ceil(PAGE_ROWS) {
                self.columns[field].written[page] = true;
                if !std::mem::replace(&mut self.written[page], true) {
                    self.written_pages.push(page as u32);
                }
            }
        }
    }

    /// Drops rows that were added in this tick.
    pub fn truncate(&mut self, rows: usize) {
        self.history.record(WHOLE_ROWS, rows..self.rows.len(), self.rows.len());
        self.rows.truncate(rows);
        self.columns.iter_mut().for_each(|column| column.truncate(rows));
        self.give_back_memory();
    }

    /// Otherwise a game could fill each of its kinds in turn, far past `max_state_bytes`.
    fn give_back_memory(&mut self) {
        let rows = 2 * self.rows.len() + 16;
        if self.rows.capacity() > 2 * rows {
            self.rows.shrink_to(rows);
            self.dead.shrink_to(rows);
            self.history.shrink_for(self.rows.len());
            self.columns.iter_mut().for_each(|column| column.shrink_to(rows));
        }
    }

    fn page_rows(&self, page: usize) -> Range<usize> {
        page * PAGE_ROWS..self.committed_rows.min((page + 1) * PAGE_ROWS)
    }

    /// Returns every committed row's fields to their committed values.
    pub fn restore_fields(&mut self) {
        for page in std::mem::take(&mut self.written_pages) {
            let (page, rows) = (page as usize, self.page_rows(page as usize));
            self.written[page] = false;
            for (field, column) in self.columns.iter_mut().enumerate() {
                if std::mem::take(&mut column.written[page]) {
                    column.restore(rows.clone());
                    self.history.record(field as u32, rows.clone(), self.rows.len());
                }
            }
        }
    }

    /// Commits the fields of the older rows. `changed` first sees each page that differs: its first
    /// row, and per field a bit for each row that changed.
    pub fn commit_fields(&mut self, mut changed: impl FnMut(&Self, usize, &[u64])) {
        if self.written_pages.is_empty() {
            return;
        }
        let mut pages = std::mem::take(&mut self.written_pages);
        pages.sort_unstable();
        let mut masks = vec![0; self.columns.len()];
        for page in pages.drain(..) {
            let (page, rows) = (page as usize, self.page_rows(page as usize));
            self.written[page] = false;
            for (mask, column) in masks.iter_mut().zip(&mut self.columns) {
                *mask = if std::mem::take(&mut column.written[page]) {
                    column.differences(rows.clone())
                } else {
                    0
                };
            }
            changed(self, rows.start, &masks);
            for (_, column) in masks.iter().zip(&mut self.columns).filter(|(mask, _)| **mask != 0) {
                column.keep(rows.clone());
            }
        }
        self.written_pages = pages;
    }

    /// Commits new rows, and fills the gaps of the deleted ones. `moved` hears of each new place.
    pub fn commit_rows(&mut self, mut moved: impl FnMut(Handle, usize)) {
        if self.committed_rows == self.rows.len() && self.dead.is_empty() {
            return;
        }
        self.columns.iter_mut().for_each(Column::keep_new_rows);
        self.dead.sort_unstable();
        while let Some(row) = self.dead.pop() {
            let row = row as usize;
            self.rows.swap_remove(row);
            self.columns.iter_mut().for_each(|column| column.swap_remove(row));
            if let Some(filler) = self.rows.get(row) {
                moved(filler.handle, row);
                self.history.record(WHOLE_ROWS, row..row + 1, self.rows.len());
            }
        }
        self.history.record(WHOLE_ROWS, 0..0, self.rows.len());
        self.committed_rows = self.rows.len();
        let pages = self.committed_rows.div_ceil(PAGE_ROWS);
        self.written.resize(pages, false);
        self.columns.iter_mut().for_each(|column| column.written.resize(pages, false));
        self.give_back_memory();
    }
}

#[cfg(test)]
mod tests {
    use tickhost_schema::{KindId, Schema, SessionId};

    use crate::{RoomConfig, TickOutput, World};

    #[test]
    fn memory_comes_back_after_a_rollback_and_after_deletions() {
        let schema = r#"{"name": "a", "kinds": [{"name": "A", "fields": [{"name": "x", "type": "u32"}]}]}"#;
        let mut world = World::new(Schema::parse(schema).unwrap().into(), RoomConfig::default()).unwrap();
        let capacity = |world: &World| {
            let table = &world.registry.tables[0];
            table.rows.capacity().max(table.columns[0].words.now.capacity())
        };
        world.create_many(KindId(0), SessionId::NONE, 50_000, &[]).unwrap();
        world.roll_back();
        assert!(capacity(&world) < 100);

        world.create_many(KindId(0), SessionId::NONE, 50_000, &[]).unwrap();
        world.commit(&mut TickOutput::default());
        let ids: Vec<_> = world.of_kind(KindId(0)).unwrap().skip(3).collect();
        ids.into_iter().for_each(|id| world.delete(id).unwrap());
        world.commit(&mut TickOutput::default());
        assert!(capacity(&world) < 100 && world.entity_count() == 3);
    }
}
