//! Where entities are stored. The rules for changing them, and the journal, are the world's.

mod cells;
mod column;
mod format;
mod history;
mod table;

use std::collections::BTreeSet;
use std::ops::Range;

pub use cells::Cells;
pub(crate) use column::Column;
use foldhash::HashMap;
pub(crate) use format::{Blob, Cell, Format, Lane};
pub use history::Staleness;
pub(crate) use table::{BODY_BYTES, Life, Row, Table};
use tickhost_schema::{EntityId, ErrorCode, KindId, Result, SessionId};

/// A small number that stands for an entity while it exists, so that per-entity state can live in
/// arrays. It is reused from the tick after the deletion.
pub(crate) type Handle = u32;

/// A row of a table. It holds until the tick commits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub kind: KindId,
    pub row: u32,
}

#[derive(Default)]
pub(crate) struct Registry {
    pub tables: Vec<Table>,
    /// This also has the entities that were deleted in this tick.
    handles: HashMap<EntityId, Handle>,
    places: Vec<Place>,
    free: Vec<Handle>,
    /// Handles of entities that a migration dropped. Views may hold them until the next commit.
    orphaned: Vec<Handle>,
    /// Living entities that have an owner.
    owned: BTreeSet<(SessionId, EntityId)>,
}

impl Registry {
    /// Rows in all tables, dead ones included.
    pub fn rows(&self) -> usize {
        self.handles.len()
    }

    /// One more than the highest handle.
    pub fn handle_count(&self) -> usize {
        self.places.len()
    }

    #[inline]
    pub fn table(&self, kind: KindId) -> &Table {
        &self.tables[kind.0 as usize]
    }

    #[inline]
    pub fn table_mut(&mut self, kind: KindId) -> &mut Table {
        &mut self.tables[kind.0 as usize]
    }

    #[inline]
    pub fn place(&self, handle: Handle) -> Place {
        self.places[handle as usize]
    }

    #[inline]
    pub fn row(&self, place: Place) -> &Row {
        &self.table(place.kind).rows[place.row as usize]
    }

    pub fn row_mut(&mut self, place: Place) -> &mut Row {
        &mut self.table_mut(place.kind).rows[place.row as usize]
    }

    #[inline]
    pub fn handle(&self, id: EntityId) -> Option<Handle> {
        self.handles.get(&id).copied()
    }

    #[inline]
    pub fn living(&self, id: EntityId) -> Result<Place> {
        self.find(id, |life| life == Life::Alive)
    }

    /// None if the handle is free, or its entity was deleted.
    pub fn living_handle(&self, handle: Handle) -> Option<Place> {
        let place = *self.places.get(handle as usize)?;
        let row = self.tables.get(place.kind.0 as usize)?.rows.get(place.row as usize)?;
        (row.handle == handle && row.life == Life::Alive).then_some(place)
    }

    /// For a handle that is known to be in use, which spares a look at its row.
    pub fn kind_of_handle(&self, handle: Handle) -> Option<KindId> {
        Some(self.places.get(handle as usize)?.kind)
    }

    /// A living entity, or one that `on-remove` is running for.
    #[inline]
    pub fn readable(&self, id: EntityId) -> Result<Place> {
        self.find(id, |life| life != Life::Dead)
    }

    #[inline]
    fn find(&self, id: EntityId, wanted: impl Fn(Life) -> bool) -> Result<Place> {
        let place =
            self.handle(id).map(|handle| self.place(handle)).filter(|&place| wanted(self.row(place).life));
        place.ok_or_else(|| ErrorCode::NOT_FOUND.because(format!("entity {id} doesn't exist")))
    }

    /// By rising id.
    pub fn owned_by(&self, session: SessionId) -> impl Iterator<Item = EntityId> {
        self.owned.range((session, EntityId::NONE)..=(session, EntityId::MAX)).map(|pair| pair.1)
    }

    /// Appends a row. Tell the history with [`Registry::added`].
    pub fn push(&mut self, kind: KindId, id: EntityId, owner: SessionId, announced: bool, cells: &[Cell]) {
        let place = Place { kind, row: self.table(kind).rows.len() as u32 };
        let handle = self.free.pop().unwrap_or_else(|| {
            self.places.push(place);
            self.places.len() as Handle - 1
        });
        self.places[handle as usize] = place;
        self.handles.insert(id, handle);
        if owner != SessionId::NONE {
            self.owned.insert((owner, id));
        }
        let table = self.table_mut(kind);
        table.rows.push(Row { id, owner, handle, group: 0, life: Life::Alive, announced });
        table.columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
    }

    /// Indexes and commits the rows that were put straight into the tables, with their handles.
    pub fn adopt_rows(&mut self, handle_count: usize) {
        let mut used = vec![false; handle_count];
        self.places = vec![Place::default(); handle_count];
        self.handles.reserve(self.tables.iter().map(|table| table.rows.len()).sum());
        for (kind, table) in (0..).map(KindId).zip(&self.tables) {
            for (index, row) in (0..).zip(&table.rows) {
                (used[row.handle as usize], self.places[row.handle as usize]) =
                    (true, Place { kind, row: index });
                self.handles.insert(row.id, row.handle);
                self.owned.extend((row.owner != SessionId::NONE).then_some((row.owner, row.id)));
            }
        }
        self.commit_rows();
        self.orphaned = (0..handle_count as Handle).rev().filter(|&handle| !used[handle as usize]).collect();
    }

    pub fn added(&mut self, kind: KindId, rows: Range<usize>) {
        let table = self.table_mut(kind);
        table.history.record(history::WHOLE_ROWS, rows, table.rows.len());
    }

    /// Takes back the living rows from `from.row` on, as if they had never been added.
    pub fn retract(&mut self, from: Place) {
        let table = &mut self.tables[from.kind.0 as usize];
        for row in table.rows[from.row as usize..].iter().rev() {
            self.handles.remove(&row.id);
            self.owned.remove(&(row.owner, row.id));
            self.free.push(row.handle);
        }
        table.truncate(from.row as usize);
    }

    /// Deletes an entity or, if `alive`, takes back its table's last deletion.
    pub fn set_alive(&mut self, place: Place, alive: bool) {
        let table = &mut self.tables[place.kind.0 as usize];
        let index = place.row as usize;
        table.history.record(Staleness::IDS, index..index + 1, table.rows.len());
        let row = &mut table.rows[index];
        if alive {
            row.life = Life::Alive;
            table.dead.pop();
            self.owned.extend((row.owner != SessionId::NONE).then_some((row.owner, row.id)));
        } else {
            row.life = Life::Dead;
            table.dead.push(place.row);
            self.owned.remove(&(row.owner, row.id));
        }
    }

    /// Returns the owner before.
    pub fn set_owner(&mut self, place: Place, owner: SessionId) -> SessionId {
        let row = self.row_mut(place);
        let (id, old) = (row.id, std::mem::replace(&mut row.owner, owner));
        self.owned.remove(&(old, id));
        self.owned.extend((owner != SessionId::NONE).then_some((owner, id)));
        old
    }

    /// Commits every table's rows, and returns how many bytes of state the deleted ones held.
    pub fn commit_rows(&mut self) -> usize {
        let mut freed = 0;
        self.free.append(&mut self.orphaned);
        for table in &mut self.tables {
            for &index in &table.dead {
                let row = &table.rows[index as usize];
                self.handles.remove(&row.id);
                self.free.push(row.handle);
                freed += table.row_bytes + table.blob_bytes(index as usize);
            }
            table.commit_rows(|handle, row| self.places[handle as usize].row = row as u32);
        }
        freed
    }
}
