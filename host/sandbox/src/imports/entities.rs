//! `entities`.

use tickhost_schema::mods::{KindScope, Verb};
use tickhost_schema::{EntityId, ErrorCode, FieldId, KindId, Reader, Result, SessionId, Value};

use super::Answer;
use crate::bindings::host::{entities, types};
use crate::bindings::to_guest;
use crate::instance::Host;

/// A mod's rows of a game's kind grow by the fields that it doesn't use.
const MAX_WIDENED_BYTES: usize = 4 << 20;

impl entities::Host for Host {
    fn create(&mut self, kind: u32, owner: u64, given: Vec<(u32, types::Value)>) -> Answer<u64> {
        let (id, fields) = (self.kind_id(kind, Verb::Create)?, self.fields(kind, given)?);
        Ok(self.world.create(id, self.owner_for(id, owner)?, &fields)?.0)
    }

    fn create_with_id(&mut self, id: u64, kind: u32, owner: u64, given: Vec<(u32, types::Value)>) -> Answer {
        let fields = self.only_game().and_then(|()| self.fields(kind, given))?;
        Ok(self.world.create_with_id(EntityId(id), KindId(kind), SessionId(owner), &fields)?)
    }

    fn create_many(&mut self, kind: u32, owner: u64, count: u32, mut rows: Vec<u8>) -> Answer<u64> {
        let kind = self.kind_id(kind, Verb::Create)?;
        if let Some(used) = self.borrowed(kind).filter(|_| !rows.is_empty()) {
            rows = self.widen(used, count, &rows)?;
        }
        Ok(self.world.create_many(kind, self.owner_for(kind, owner)?, count, &rows)?.0)
    }

    fn reserve_id(&mut self) -> Answer<u64> {
        self.only_game()?;
        Ok(self.world.reserve_id()?.0)
    }

    fn raise_id_counter(&mut self, next: u64) -> Answer {
        self.only_game()?;
        Ok(self.world.raise_id_counter(EntityId(next))?)
    }

    fn get(&mut self, id: u64, field: u32) -> Answer<types::Value> {
        let (id, field) = self.cell(id, field, Verb::Read)?;
        Ok(to_guest(self.world.get(id, field)?)?)
    }

    fn set(&mut self, id: u64, field: u32, value: types::Value) -> Answer {
        let (id, field) = self.cell(id, field, Verb::Write)?;
        Ok(self.world.set(id, field, &value.into())?)
    }

    fn get_all(&mut self, id: u64, kind: u32) -> Answer<Vec<u8>> {
        let (id, kind) = (self.entity(id, Verb::Read)?, self.kind_id(kind, Verb::Read)?);
        let row = self.world.get_all(id, kind)?;
        let Some(used) = self.borrowed(kind) else { return Ok(row) };
        let cells = self.split(kind, None, &mut Reader::new(&row))?;
        Ok(used.fields.iter().flat_map(|(field, _)| cells[field.0 as usize].iter().copied()).collect())
    }

    fn set_all(&mut self, id: u64, own: u32, row: Vec<u8>) -> Answer {
        let (id, kind) = (self.entity(id, Verb::Read)?, self.kind_id(own, Verb::Read)?);
        let Some(used) = self.borrowed(kind) else { return Ok(self.world.set_all(id, kind, &row)?) };
        let old = self.split(kind, None, &mut Reader::new(&self.world.get_all(id, kind)?))?;
        let (mut reader, mut changes) = (Reader::new(&row), Vec::new());
        for (index, new) in (0..).zip(self.split(kind, Some(used), &mut reader)?) {
            if new != old[used.fields[index as usize].0.0 as usize] {
                changes.push((self.field_id(own, index, Verb::Write)?.1, Value::Encoded(new)));
            }
        }
        reader.finish().map_err(tickhost_schema::Error::from)?;
        Ok(self.world.set_fields(id, &changes)?)
    }

    fn teleport(&mut self, id: u64, position: types::Value) -> Answer {
        Ok(self.world.teleport(self.placed(id, Verb::Write)?, &position.into())?)
    }

    fn delete(&mut self, id: u64) -> Answer {
        Ok(self.world.delete(self.entity(id, Verb::Delete)?)?)
    }

    fn delete_many(&mut self, ids: Vec<u64>) -> u32 {
        let mut delete = |id| self.world.kind_of(EntityId(id)).is_some() && self.delete(id).is_ok();
        ids.into_iter().filter(|&id| delete(id)).count() as u32
    }

    fn kind_of(&mut self, id: u64) -> Option<u32> {
        self.seen_kind(self.world.kind_of(EntityId(id))?)
    }

    fn owner(&mut self, id: u64) -> Answer<u64> {
        Ok(self.world.owner(self.entity(id, Verb::Read)?)?.0)
    }

    fn set_owner(&mut self, id: u64, owner: u64) -> Answer {
        Ok(self.world.set_owner(self.entity(id, Verb::Write)?, SessionId(owner))?)
    }

    fn of_kind(&mut self, kind: u32) -> Answer<Vec<u64>> {
        Ok(self.world.of_kind(self.kind_id(kind, Verb::Read)?)?.map(|id| id.0).collect())
    }

    fn count(&mut self, kind: u32) -> Answer<u32> {
        Ok(self.world.count(self.kind_id(kind, Verb::Read)?)? as u32)
    }

    fn owned_by(&mut self, session: u64) -> Answer<Vec<u64>> {
        let owned = self.world.owned_by(SessionId(session))?.map(|id| id.0);
        Ok(owned.filter(|&id| self.entity(id, Verb::Read).is_ok()).collect())
    }
}

impl Host {
    /// Whoever may create an entity may give each field that it declares its first value.
    fn fields(&self, kind: u32, given: Vec<(u32, types::Value)>) -> Result<Vec<(FieldId, Value)>> {
        given
            .into_iter()
            .map(|(field, value)| Ok((self.field_id(kind, field, Verb::Read)?.1, value.into())))
            .collect()
    }

    /// Owning an entity lets a session aim the game's commands at it.
    fn owner_for(&self, kind: KindId, owner: u64) -> Result<SessionId> {
        if owner != 0 && self.borrowed(kind).is_some() {
            self.only_game()?;
        }
        Ok(SessionId(owner))
    }

    /// Each encoded value of one row, which has all of the kind's fields or those that a mod uses.
    fn split(&self, kind: KindId, used: Option<&KindScope>, row: &mut Reader<'_>) -> Result<Vec<Vec<u8>>> {
        let fields = &self.world.schema().kind(kind)?.fields;
        let field_at = |index: usize| &fields[used.map_or(index, |used| used.fields[index].0.0 as usize)];
        let mut cells = vec![Vec::new(); used.map_or(fields.len(), |used| used.fields.len())];
        for (index, cell) in cells.iter_mut().enumerate() {
            field_at(index).ty.copy(row, tickhost_schema::Floats::Any, cell)?;
        }
        Ok(cells)
    }

    fn widen(&self, used: &KindScope, count: u32, rows: &[u8]) -> Result<Vec<u8>> {
        let fields = self.world.schema().kind(used.id)?.fields.iter();
        let mut cells =
            fields.map(|field| field.ty.encoded(&field.initial()?)).collect::<Result<Vec<_>>>()?;
        let (mut reader, mut wide) = (Reader::new(rows), Vec::new());
        for _ in 0..count.min(rows.len() as u32) {
            for ((field, _), cell) in used.fields.iter().zip(self.split(used.id, Some(used), &mut reader)?) {
                cells[field.0 as usize] = cell;
            }
            wide.extend(cells.iter().flatten());
            if wide.len() > MAX_WIDENED_BYTES || used.fields.is_empty() {
                return Err(ErrorCode::QUOTA.because("that is too much for one call; create fewer at once"));
            }
        }
        reader.finish()?;
        Ok(wide)
    }
}
