//! Entities, one at a time.

use tickhost_schema::{EntityId, ErrorCode, FieldId, KindId, Reader, Result, SessionId, Value};

use super::World;
use super::journal::Undo;
use crate::config::within;
use crate::registry::{Cell, Life, Place};

impl World {
    /// Creates an entity. Fields that aren't given take their defaults.
    pub fn create(
        &mut self,
        kind: KindId,
        owner: SessionId,
        fields: &[(FieldId, Value)],
    ) -> Result<EntityId> {
        let id = self.unused_ids(1)?;
        self.create_with_id(id, kind, owner, fields)?;
        Ok(id)
    }

    /// Like [`World::create`], with an id that was reserved or that is beyond the counter.
    pub fn create_with_id(
        &mut self,
        id: EntityId,
        kind: KindId,
        owner: SessionId,
        fields: &[(FieldId, Value)],
    ) -> Result<()> {
        let declared = self.schema.kind(kind)?;
        if id > EntityId::MAX || (id.0 < self.counters.next_entity && !self.reserved.contains(&id)) {
            let next = self.counters.next_entity;
            return Err(ErrorCode::INVALID
                .because(format!("id {id} is neither reserved nor from {next} to 2^53 - 1")));
        }
        let table = self.registry.table(kind);
        let mut cells = table.defaults.clone();
        for (field, value) in fields {
            declared.field(*field)?;
            cells[field.0 as usize] = table.columns[field.0 as usize].format.cell(value)?;
        }
        self.add_rows(id, kind, owner, 1, |_, _, row| {
            *row = std::mem::take(&mut cells);
            Ok(())
        })?;
        if self.reserved.remove(&id) {
            self.journal.push(Undo::Reserved(id, true));
        }
        Ok(())
    }

    /// Creates `count` entities with consecutive ids, all or none, and returns the first id. `rows` holds
    /// each one's encoded fields in schema order, or is empty for the defaults.
    pub fn create_many(
        &mut self,
        kind: KindId,
        owner: SessionId,
        count: u32,
        rows: &[u8],
    ) -> Result<EntityId> {
        self.schema.kind(kind)?;
        let first = self.unused_ids(count.into())?;
        let mut reader = Reader::new(rows);
        if count == 0 {
            reader.finish()?;
        }
        self.add_rows(first, kind, owner, count as usize, |world, last, row| {
            if rows.is_empty() {
                row.clone_from(&world.registry.table(kind).defaults);
                return Ok(());
            }
            world.read_row(kind, &mut reader, row)?;
            Ok(if last { reader.finish() } else { Ok(()) }?)
        })?;
        Ok(first)
    }

    fn read_row(&self, kind: KindId, reader: &mut Reader<'_>, row: &mut Vec<Cell>) -> Result<()> {
        row.clear();
        self.registry
            .table(kind)
            .columns
            .iter()
            .try_for_each(|column| column.format.read(reader).map(|c| row.push(c)))
    }

    /// `fill` gives each row's cells, and is told if that row is the last.
    fn add_rows(
        &mut self,
        first: EntityId,
        kind: KindId,
        owner: SessionId,
        count: usize,
        mut fill: impl FnMut(&Self, bool, &mut Vec<Cell>) -> Result<()>,
    ) -> Result<()> {
        self.owner_exists(owner)?;
        self.afford(0)?;
        self.mod_may_create(count)?;
        within(self.registry.rows().saturating_add(count), self.limits.max_entities, "max_entities")?;
        let (start, row_bytes) = (self.registry.table(kind).rows.len(), self.registry.table(kind).row_bytes);
        self.state_after(row_bytes.saturating_mul(count), 0)?;

        let place = |row: usize| Place { kind, row: row as u32 };
        let announced = !self.schema.kind(kind)?.on_spawn;
        let (mut cells, mut bytes) = (Vec::new(), 0);
        for index in 0..count {
            let filled = fill(self, index + 1 == count, &mut cells).and_then(|()| {
                let blob_bytes = cells.iter().map(Cell::blob_len).sum();
                bytes += row_bytes + blob_bytes;
                self.value_fits(blob_bytes).and_then(|()| self.state_after(bytes, 0))
            });
            if let Err(error) = filled {
                self.registry.retract(place(start));
                return Err(error);
            }
            self.registry.push(kind, EntityId(first.0 + index as u64), owner, announced, &cells);
        }
        self.registry.added(kind, start..start + count);
        self.journal.push(Undo::Create(place(start)));
        if self.schema.kinds[kind.0 as usize].has_body() {
            (start..start + count).for_each(|row| self.body_appeared(place(row)));
        }
        self.counters.state_bytes += bytes;
        self.counters.next_entity = self.counters.next_entity.max(first.0 + count as u64);
        if !announced {
            self.pending.spawns.extend((start..start + count).map(place));
        }
        Ok(())
    }

    pub(super) fn value_fits(&self, bytes: usize) -> Result<()> {
        within(bytes, self.limits.max_value_bytes, "max_value_bytes")
    }

    fn unused_ids(&self, count: u64) -> Result<EntityId> {
        let next = self.counters.next_entity;
        if next + count > EntityId::MAX.0 + 1 {
            return Err(ErrorCode::QUOTA.because("the room has used every id below 2^53"));
        }
        Ok(EntityId(next))
    }

    /// Sets an id aside for [`World::create_with_id`].
    pub fn reserve_id(&mut self) -> Result<EntityId> {
        within(self.reserved.len() + 1, self.limits.max_entities, "max_entities")?;
        self.afford(0)?;
        let id = self.unused_ids(1)?;
        self.counters.next_entity += 1;
        self.reserved.insert(id);
        self.journal.push(Undo::Reserved(id, false));
        Ok(id)
    }

    /// Makes sure that no id below `next` is handed out from now on.
    pub fn raise_id_counter(&mut self, next: EntityId) -> Result<()> {
        if next > EntityId::MAX {
            return Err(ErrorCode::INVALID.because(format!("{next} isn't below 2^53")));
        }
        self.counters.next_entity = self.counters.next_entity.max(next.0);
        Ok(())
    }

    /// Options, lists, maps and structs come as [`Value::Encoded`].
    pub fn get(&self, id: EntityId, field: FieldId) -> Result<Value> {
        let place = self.registry.readable(id)?;
        self.schema.kind(place.kind)?.field(field)?;
        Ok(self.registry.table(place.kind).columns[field.0 as usize].value(place.row as usize))
    }

    pub fn set(&mut self, id: EntityId, field: FieldId, value: &Value) -> Result<()> {
        let place = self.registry.living(id)?;
        self.schema.kind(place.kind)?.field(field)?;
        let (table, row) = (self.registry.table(place.kind), place.row as usize);
        let column = &table.columns[field.0 as usize];
        let cell = column.format.cell(value)?;
        let (added, removed) = (cell.blob_len(), column.blob_len(row));
        if added > removed {
            self.value_fits(table.blob_bytes(row) + added - removed)
                .map_err(|e| e.at(&column.format.name))?;
        }
        self.afford(0)?;
        self.counters.state_bytes = self.state_after(added, removed)?;
        self.put_cell(place, field.0 as usize, cell);
        Ok(())
    }

    /// Sets all of these, or none.
    pub fn set_fields(&mut self, id: EntityId, fields: &[(FieldId, Value)]) -> Result<()> {
        self.registry.living(id)?;
        self.atomically(|world| fields.iter().try_for_each(|(field, value)| world.set(id, *field, value)))
    }

    pub(super) fn put_cell(&mut self, place: Place, field: usize, cell: Cell) {
        let (table, row) = (self.registry.table_mut(place.kind), place.row as usize);
        let column = &mut table.columns[field];
        if !column.holds(row, &cell) {
            if self.journal.in_savepoint {
                self.journal.push(Undo::Cell(place, field, column.cell(row)));
            }
            column.set(row, cell);
            table.touch(field, row..row + 1);
        }
    }

    /// Every field of an entity of the given kind, encoded, in schema order.
    pub fn get_all(&self, id: EntityId, kind: KindId) -> Result<Vec<u8>> {
        let place = self.of_expected_kind(self.registry.readable(id)?, kind)?;
        let mut row = Vec::new();
        self.registry.table(kind).columns.iter().for_each(|column| column.put(place.row as usize, &mut row));
        Ok(row)
    }

    /// The reverse of [`World::get_all`]. Only the fields that differ count as written.
    pub fn set_all(&mut self, id: EntityId, kind: KindId, row: &[u8]) -> Result<()> {
        let place = self.of_expected_kind(self.registry.living(id)?, kind)?;
        let (mut reader, mut cells) = (Reader::new(row), Vec::new());
        self.read_row(kind, &mut reader, &mut cells)?;
        reader.finish()?;
        let added = cells.iter().map(Cell::blob_len).sum();
        self.value_fits(added)?;
        self.afford(0)?;
        self.counters.state_bytes =
            self.state_after(added, self.registry.table(kind).blob_bytes(place.row as usize))?;
        cells.into_iter().enumerate().for_each(|(field, cell)| self.put_cell(place, field, cell));
        Ok(())
    }

    fn of_expected_kind(&self, place: Place, kind: KindId) -> Result<Place> {
        if place.kind == kind {
            return Ok(place);
        }
        let (id, is, expected) =
            (self.registry.row(place).id, self.schema.kind(place.kind)?, self.schema.kind(kind)?);
        Err(ErrorCode::WRONG_TYPE
            .because(format!("entity {id} is of kind {}, not {}", is.name, expected.name)))
    }

    /// Sets the position as a jump, which clients don't interpolate and a fast body doesn't sweep.
    pub fn teleport(&mut self, id: EntityId, position: &Value) -> Result<()> {
        let place = self.registry.living(id)?;
        self.set(id, self.position_field(place.kind)?, position)?;
        self.journal.push(Undo::Teleport(place));
        self.body_appeared(place);
        Ok(())
    }

    pub(super) fn position_field(&self, kind: KindId) -> Result<FieldId> {
        let name = &self.schema.kind(kind)?.name;
        let field = self.registry.table(kind).position.map(|field| FieldId(field as u32));
        field.ok_or_else(|| ErrorCode::INVALID.because(format!("the kind {name} has no position")))
    }

    pub fn delete(&mut self, id: EntityId) -> Result<()> {
        self.registry.living(id).map(|place| self.delete_row(place))
    }

    pub(super) fn delete_row(&mut self, place: Place) {
        let row = *self.registry.row(place);
        if self.schema.kinds[place.kind.0 as usize].on_remove && row.announced {
            self.pending.removals.push(place);
        }
        self.registry.set_alive(place, false);
        self.journal.push(Undo::Delete(place));
        self.note_body(place);
        self.cancel_timers_of(row.id);
        self.release_cells_of(row.id);
    }

    /// None if the entity doesn't exist.
    pub fn kind_of(&self, id: EntityId) -> Option<KindId> {
        let place = self.registry.place(self.registry.handle(id)?);
        (self.registry.row(place).life == Life::Alive).then_some(place.kind)
    }

    /// Like [`World::kind_of`], and also for an entity that `on_remove` is running for.
    pub fn last_kind_of(&self, id: EntityId) -> Result<KindId> {
        Ok(self.registry.readable(id)?.kind)
    }

    /// [`SessionId::NONE`] if it has no owner.
    pub fn owner(&self, id: EntityId) -> Result<SessionId> {
        Ok(self.registry.row(self.registry.readable(id)?).owner)
    }

    pub fn set_owner(&mut self, id: EntityId, owner: SessionId) -> Result<()> {
        let place = self.registry.living(id)?;
        self.owner_exists(owner)?;
        self.afford(0)?;
        self.hand_over(place, owner);
        Ok(())
    }

    pub(super) fn hand_over(&mut self, place: Place, owner: SessionId) {
        let old = self.registry.set_owner(place, owner);
        self.journal.push(Undo::Owner(place, old));
    }

    fn owner_exists(&self, owner: SessionId) -> Result<()> {
        if owner == SessionId::NONE { Ok(()) } else { self.session(owner).map(drop) }
    }

    /// The living entities of a kind, in row order.
    pub fn of_kind(&self, kind: KindId) -> Result<impl Iterator<Item = EntityId>> {
        self.schema.kind(kind)?;
        Ok(self.registry.table(kind).rows.iter().filter(|row| row.life == Life::Alive).map(|row| row.id))
    }

    pub fn count(&self, kind: KindId) -> Result<usize> {
        self.schema.kind(kind)?;
        Ok(self.registry.table(kind).living())
    }

    /// Living entities of every kind.
    pub fn entity_count(&self) -> usize {
        self.registry.tables.iter().map(|table| table.living()).sum()
    }

    /// What a session owns, by rising id.
    pub fn owned_by(&self, session: SessionId) -> Result<impl Iterator<Item = EntityId>> {
        self.session(session)?;
        Ok(self.registry.owned_by(session))
    }
}
