//! Doors. A shut one has a collider, which stops heroes, and closes its cells, which stops monsters.

use tickhost_guest::prelude::*;

use crate::hero::{self, Hero};
use crate::monster::Monster;

/// A rectangle in the map, which gives it its `size`.
#[derive(Entity, Default)]
#[entity(on_spawn, body = Body::fixed())]
pub struct Door {
    #[field(position)]
    pub at: Vec2,
    #[field(sync = once)]
    size: Vec2,
    open: bool,
}

impl OnSpawn for Door {
    fn on_spawn(&mut self, world: &mut World) -> Result<()> {
        self.fit(world, world.current())
    }
}

impl Door {
    /// The host saves colliders and cells, so a restart needs no call to this.
    fn fit(&self, world: &mut World, id: Id) -> Result<()> {
        if self.open {
            world.remove_collider(id, 0)?;
            world.reset_cells(self.at, self.size)
        } else {
            world.set_collider(id, 0, Shape::cuboid(self.size))?;
            world.close_cells(self.at, self.size, id)
        }
    }

    fn is_obstructed(&self, world: &World) -> Result<bool> {
        let mut bodies = world.column(Hero::AT)?;
        bodies.extend(world.all::<Monster>()?.iter().filter(|(_, it)| it.health > 0).map(|(_, it)| it.at));
        // A hero who leans on the door isn't in its way.
        let room = self.size / 2.0 + (hero::RADIUS - 1.0);
        Ok(bodies.iter().any(|at| (*at - self.at).abs().cmplt(room).all()))
    }
}

pub fn toggle(world: &mut World, id: Id<Door>) -> Result<()> {
    let mut door = world.get(id)?;
    if door.open && door.is_obstructed(world)? {
        return Err("Something is in the doorway".into());
    }
    door.open = !door.open;
    door.fit(world, id.any())?;
    world.set(id, &door)
}
