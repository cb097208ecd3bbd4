//! Entities, one at a time or in batches.

use super::{CALL_BYTES, World};
use crate::entity::Position;
use crate::raw::{entities, interest};
use crate::value::Reader;
use crate::{Entity, Field, Id, Kind, Result, Session, Value};

impl World<'_> {
    /// Creates an entity that no session owns.
    pub fn create<T: Entity>(&mut self, entity: T) -> Result<Id<T>> {
        self.create_owned(Session::default(), entity)
    }

    /// Creates an entity that `owner` always sees and can aim commands at.
    pub fn create_owned<T: Entity>(&mut self, owner: Session, entity: T) -> Result<Id<T>> {
        self.before_write();
        Ok(Id::from_raw(entities::create_many(T::kind_id()?, owner.to_raw(), 1, &encode_row(&entity))?))
    }

    /// Creates entities with one call per MiB. If any is refused, those made so far are deleted again.
    pub fn create_many<T: Entity>(&mut self, entities: Vec<T>) -> Result<Vec<Id<T>>> {
        self.create_many_owned(Session::default(), entities)
    }

    pub fn create_many_owned<T: Entity>(&mut self, owner: Session, entities: Vec<T>) -> Result<Vec<Id<T>>> {
        self.before_write();
        let (kind, total) = (T::kind_id()?, entities.len());
        let mut ids = Vec::with_capacity(total);
        let mut rows = Vec::new();
        for (done, entity) in (1..).zip(entities) {
            entity.encode_row(&mut rows);
            if rows.len() < CALL_BYTES && done < total {
                continue;
            }
            let count = (done - ids.len()) as u32;
            match entities::create_many(kind, owner.to_raw(), count, &rows) {
                Ok(first) => ids.extend((first..first + u64::from(count)).map(Id::<T>::from_raw)),
                Err(error) => {
                    self.delete_many(&ids);
                    return Err(error.into());
                }
            }
            rows.clear();
        }
        Ok(ids)
    }

    /// Sets an id aside for [`create_with_id`](World::create_with_id), so that entities can refer to one
    /// another.
    pub fn reserve_id<T: Entity>(&mut self) -> Result<Id<T>> {
        Ok(Id::from_raw(entities::reserve_id()?))
    }

    /// Creates an entity with an id that was reserved, or that is beyond the counter, which it then raises.
    pub fn create_with_id<T: Entity>(&mut self, id: Id<T>, owner: Option<Session>, entity: T) -> Result<()> {
        self.before_write();
        let owner = owner.unwrap_or_default().to_raw();
        Ok(entities::create_with_id(id.0, T::kind_id()?, owner, &entity.raw_fields())?)
    }

    /// Makes sure that no id below `next` is handed out from now on.
    pub fn raise_id_counter(&mut self, next: u64) -> Result<()> {
        Ok(entities::raise_id_counter(next)?)
    }

    /// A copy of the whole entity.
    pub fn get<T: Entity>(&self, id: Id<T>) -> Result<T> {
        self.before_read();
        Ok(load_row(id.0)?.0)
    }

    /// Replaces the whole entity. Only the fields that differ are sent to clients.
    pub fn set<T: Entity>(&mut self, id: Id<T>, entity: &T) -> Result<()> {
        self.before_write_to(id.0)?;
        Ok(entities::set_all(id.0, T::kind_id()?, &encode_row(entity))?)
    }

    /// Changes an entity in place, and returns what `change` does.
    pub fn update<T: Entity, R>(&mut self, id: Id<T>, change: impl FnOnce(&mut T) -> R) -> Result<R> {
        self.before_write_to(id.0)?;
        let mut entity = self.get(id)?;
        let result = change(&mut entity);
        self.set(id, &entity).map(|()| result)
    }

    /// One field, as in `world.get_field(id, Player::HEALTH)`.
    pub fn get_field<T: Entity, V: Value>(&self, id: Id<T>, field: Field<T, V>) -> Result<V> {
        self.before_read();
        V::from_raw_value(entities::get(id.checked()?, field.0)?)
    }

    pub fn set_field<T: Entity, V: Value>(&mut self, id: Id<T>, field: Field<T, V>, value: V) -> Result<()> {
        self.before_write_to(id.0)?;
        Ok(entities::set(id.checked()?, field.0, &value.to_raw_value())?)
    }

    /// Sets the position to a `Vec2` or `Vec3` as a jump, which clients don't interpolate.
    pub fn teleport<T: Kind>(&mut self, id: Id<T>, position: impl Position) -> Result<()> {
        self.before_write_to(id.0)?;
        Ok(entities::teleport(id.checked()?, &position.to_raw_value())?)
    }

    pub fn delete<T: Kind>(&mut self, id: Id<T>) -> Result<()> {
        self.before_write();
        Ok(entities::delete(id.checked()?)?)
    }

    /// Deletes those of `ids` that exist and are of the kind, and returns how many.
    pub fn delete_many<T: Kind>(&mut self, ids: &[Id<T>]) -> usize {
        self.before_write();
        let ids: Vec<_> = ids.iter().filter_map(|id| id.checked().ok()).collect();
        ids.chunks(CALL_BYTES / size_of::<u64>()).map(|ids| entities::delete_many(ids) as usize).sum()
    }

    /// Whether the entity is alive and of the id's kind.
    pub fn exists<T: Kind>(&self, id: Id<T>) -> bool {
        entities::kind_of(id.0).is_some() && id.checked().is_ok()
    }

    /// The id with its kind, if the entity is alive and a `T`.
    pub fn downcast<T: Entity>(&self, id: Id) -> Option<Id<T>> {
        (entities::kind_of(id.0)? == T::kind_id().ok()?).then(|| id.cast())
    }

    /// The living entities of a kind, in row order.
    pub fn ids<T: Entity>(&self) -> Result<Vec<Id<T>>> {
        Ok(entities::of_kind(T::kind_id()?)?.into_iter().map(Id::from_raw).collect())
    }

    pub fn count<T: Entity>(&self) -> Result<usize> {
        Ok(entities::count(T::kind_id()?)? as usize)
    }

    pub fn owner<T: Kind>(&self, id: Id<T>) -> Result<Option<Session>> {
        let owner = entities::owner(id.checked()?)?;
        Ok((owner != 0).then_some(Session::from_raw(owner)))
    }

    pub fn set_owner<T: Kind>(&mut self, id: Id<T>, owner: Option<Session>) -> Result<()> {
        Ok(entities::set_owner(id.checked()?, owner.unwrap_or_default().to_raw())?)
    }

    /// What a session owns of kind `T`, or of [`Any`](crate::Any) kind, by rising id.
    pub fn owned_by<T: Kind>(&self, session: Session) -> Result<Vec<Id<T>>> {
        let ids = entities::owned_by(session.to_raw())?.into_iter().map(Id::from_raw);
        Ok(ids.filter(|id: &Id<T>| id.checked().is_ok()).collect())
    }

    /// Shows the entity only to its owner and to sessions in `group`, which is any number that the game
    /// chooses. Every entity starts in group 0, which everyone is in.
    pub fn set_group<T: Kind>(&mut self, id: Id<T>, group: u32) -> Result<()> {
        Ok(interest::set_group(id.checked()?, group)?)
    }

    pub fn group<T: Kind>(&self, id: Id<T>) -> Result<u32> {
        Ok(interest::group(id.checked()?)?)
    }

    /// The sessions that saw the entity at the end of the last tick, by rising id.
    pub fn viewers<T: Kind>(&self, id: Id<T>) -> Result<Vec<Session>> {
        Ok(interest::viewers(id.checked()?)?.into_iter().map(Session::from_raw).collect())
    }
}

pub(crate) fn encode_row<T: Entity>(entity: &T) -> Vec<u8> {
    let mut row = Vec::with_capacity(2 * size_of::<T>());
    entity.encode_row(&mut row);
    row
}

/// An entity, and the bytes that it came as.
pub(crate) fn load_row<T: Entity>(id: u64) -> Result<(T, Vec<u8>)> {
    let row = entities::get_all(id, T::kind_id()?)?;
    Ok((Reader::whole(&row, T::decode_row)?, row))
}
