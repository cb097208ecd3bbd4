//! Chests. Each gives its gold once, to whoever comes first.

use tickhost_guest::prelude::*;

#[derive(Entity, Default)]
pub struct Chest {
    #[field(position)]
    pub at: Vec2,
    /// From the object's property in the map.
    #[field(sync = never)]
    gold: u32,
    open: bool,
}

/// Goes to those who see the chest.
#[derive(Event)]
pub struct Looted {
    gold: u32,
}

pub fn loot(world: &mut World, id: Id<Chest>) -> Result<u32> {
    let Chest { gold, open, .. } = world.get(id)?;
    if open {
        return Err("The chest is empty".into());
    }
    world.set_field(id, Chest::OPEN, true)?;
    world.send_to_viewers(id, Looted { gold })?;
    Ok(gold)
}
