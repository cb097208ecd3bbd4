//! Chests. Each gives what it has once, to whoever comes first.

use tickhost_guest::prelude::*;

use crate::bag::Bag;

#[derive(Entity, Default)]
pub struct Chest {
    #[field(position)]
    pub at: Vec2,
    /// These two are from the object's properties in the map.
    #[field(sync = never)]
    gold: u32,
    #[field(sync = never)]
    item: Option<String>,
    open: bool,
}

/// Goes to those who see the chest.
#[derive(Event)]
pub struct Looted {
    gold: u32,
}

pub fn loot(world: &mut World, id: Id<Chest>) -> Result<Bag> {
    let Chest { gold, item, open, .. } = world.get(id)?;
    if open {
        return Err("The chest is empty".into());
    }
    world.set_field(id, Chest::OPEN, true)?;
    world.send_to_viewers(id, Looted { gold })?;
    Ok(Bag { gold, items: item.into_iter().collect() })
}
