//! `entities`.

use tickhost_schema::{EntityId, FieldId, KindId, SessionId, Value};

use super::Answer;
use crate::bindings::host::{entities, types};
use crate::bindings::to_guest;
use crate::instance::Host;

fn fields(given: Vec<(u32, types::Value)>) -> Vec<(FieldId, Value)> {
    given.into_iter().map(|(field, value)| (FieldId(field), value.into())).collect()
}

impl entities::Host for Host {
    fn create(&mut self, kind: u32, owner: u64, given: Vec<(u32, types::Value)>) -> Answer<u64> {
        Ok(self.world.create(KindId(kind), SessionId(owner), &fields(given))?.0)
    }

    fn create_with_id(&mut self, id: u64, kind: u32, owner: u64, given: Vec<(u32, types::Value)>) -> Answer {
        Ok(self.world.create_with_id(EntityId(id), KindId(kind), SessionId(owner), &fields(given))?)
    }

    fn create_many(&mut self, kind: u32, owner: u64, count: u32, rows: Vec<u8>) -> Answer<u64> {
        Ok(self.world.create_many(KindId(kind), SessionId(owner), count, &rows)?.0)
    }

    fn reserve_id(&mut self) -> Answer<u64> {
        Ok(self.world.reserve_id()?.0)
    }

    fn raise_id_counter(&mut self, next: u64) -> Answer {
        Ok(self.world.raise_id_counter(EntityId(next))?)
    }

    fn get(&mut self, id: u64, field: u32) -> Answer<types::Value> {
        Ok(to_guest(self.world.get(EntityId(id), FieldId(field))?)?)
    }

    fn set(&mut self, id: u64, field: u32, value: types::Value) -> Answer {
        Ok(self.world.set(EntityId(id), FieldId(field), &value.into())?)
    }

    fn get_all(&mut self, id: u64, kind: u32) -> Answer<Vec<u8>> {
        Ok(self.world.get_all(EntityId(id), KindId(kind))?)
    }

    fn set_all(&mut self, id: u64, kind: u32, row: Vec<u8>) -> Answer {
        Ok(self.world.set_all(EntityId(id), KindId(kind), &row)?)
    }

    fn teleport(&mut self, id: u64, position: types::Value) -> Answer {
        Ok(self.world.teleport(EntityId(id), &position.into())?)
    }

    fn delete(&mut self, id: u64) -> Answer {
        Ok(self.world.delete(EntityId(id))?)
    }

    fn delete_many(&mut self, ids: Vec<u64>) -> u32 {
        let mut delete = |id| self.world.kind_of(id).is_some() && self.world.delete(id).is_ok();
        ids.into_iter().filter(|&id| delete(EntityId(id))).count() as u32
    }

    fn kind_of(&mut self, id: u64) -> Option<u32> {
        self.world.kind_of(EntityId(id)).map(|kind| kind.0)
    }

    fn owner(&mut self, id: u64) -> Answer<u64> {
        Ok(self.world.owner(EntityId(id))?.0)
    }

    fn set_owner(&mut self, id: u64, owner: u64) -> Answer {
        Ok(self.world.set_owner(EntityId(id), SessionId(owner))?)
    }

    fn of_kind(&mut self, kind: u32) -> Answer<Vec<u64>> {
        Ok(self.world.of_kind(KindId(kind))?.map(|id| id.0).collect())
    }

    fn count(&mut self, kind: u32) -> Answer<u32> {
        Ok(self.world.count(KindId(kind))? as u32)
    }

    fn owned_by(&mut self, session: u64) -> Answer<Vec<u64>> {
        Ok(self.world.owned_by(SessionId(session))?.map(|id| id.0).collect())
    }
}
