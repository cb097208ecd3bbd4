//! The meaning of a pass, spelt out with a call per entity and field.

use tickhost_guest::Field;
use tickhost_guest::prelude::*;

use crate::program::Program;
use crate::{Actor, Meddler};

pub fn run(world: &mut World) -> Result<()> {
    for id in world.ids::<Actor>()? {
        let Ok(mut actor) = world.get(id) else { continue };
        Program::for_entity(id.any(), world).act(&mut actor, world);
        store(world, id, Actor::AT, actor.at);
        store(world, id, Actor::COUNT, actor.count);
        store(world, id, Actor::WEIGHT, actor.weight);
        store(world, id, Actor::NAME, actor.name);
        store(world, id, Actor::MOOD, actor.mood);
        store(world, id, Actor::FRIEND, actor.friend);
        store(world, id, Actor::NICKNAME, actor.nickname);
        store(world, id, Actor::MARKS, actor.marks);
        store(world, id, Actor::GEAR, actor.gear);
    }
    for id in world.ids::<Meddler>()? {
        let mut meddler = world.get(id)?;
        Program::for_entity(id.any(), world).meddle(&mut meddler, world);
        world.set(id, &meddler)?;
    }
    Ok(())
}

/// A refused value leaves its field as it was, and an entity that deleted itself has nothing to store.
fn store<V: Value>(world: &mut World, id: Id<Actor>, field: Field<Actor, V>, value: V) {
    let _ = world.set_field(id, field, value);
}
