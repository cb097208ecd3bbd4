//! Bolts, and what they do to ships.

use tickhost_guest::prelude::*;

use crate::gem;
use crate::round::Pilot;
use crate::ship::{self, Respawn, Ship};

pub const SPEED: f32 = 950.0;
const LIFE_SECONDS: f32 = 0.8;
const RESPAWN_SECONDS: f32 = 2.5;

#[derive(Entity, Default)]
#[entity(tick)]
pub struct Bolt {
    #[field(position, step = 0.1)]
    at: Vec2,
    #[field(rotation, sync = once)]
    angle: f32,
    #[field(sync = once)]
    hue: u16,
    #[field(sync = never)]
    shooter: Id,
    #[field(sync = never)]
    age: f32,
}

/// Goes to those who see the ship.
#[derive(Event)]
pub struct Hit {
    fatal: bool,
}

/// Goes to everyone.
#[derive(Event)]
pub struct Downed {
    victim: Pilot,
    by: Pilot,
}

impl Bolt {
    pub fn fired_by(shooter: Id, ship: &Ship) -> Self {
        Self { at: ship.at, angle: ship.angle, hue: ship.hue, shooter, age: 0.0 }
    }
}

impl Tick for Bolt {
    fn tick(&mut self, world: &mut World, dt: f32) {
        self.at += Vec2::from_angle(self.angle) * SPEED * dt;
        self.age += dt;
        if self.age > LIFE_SECONDS {
            world.delete(world.current()).unwrap_or_else(log::error);
        }
    }
}

/// Spends each bolt that touches a ship other than its own.
pub fn strike(world: &mut World) -> Result<()> {
    let mut ships = ship::flying(world)?;
    for (bolt_id, bolt) in world.all::<Bolt>()? {
        let struck = ships.iter_mut().find(|(id, ship)| {
            *id != bolt.shooter && ship.health > 0 && ship.at.distance(bolt.at) < ship::SIZE
        });
        let Some((id, ship)) = struck else { continue };
        ship.health -= 1;
        world.delete(bolt_id)?;
        world.send_to_viewers(*id, Hit { fatal: ship.health == 0 })?;
        if ship.health == 0 {
            shoot_down(world, *id, ship, bolt.shooter)?;
        }
        world.set(*id, ship)?;
    }
    Ok(())
}

fn shoot_down(world: &mut World, id: Id<Ship>, ship: &mut Ship, shooter: Id) -> Result<()> {
    let dropped = ship.gems.div_ceil(2);
    ship.gems -= dropped;
    gem::scatter(world, ship.at, dropped)?;
    world.start_timer(When::after(RESPAWN_SECONDS).on(id), Respawn)?;

    // The shooter may have left while the bolt flew.
    let Some(shooter) = world.downcast::<Ship>(shooter) else { return Ok(()) };
    let by = Pilot::of(shooter, &world.get(shooter)?);
    world.broadcast(Downed { victim: Pilot::of(id, ship), by })
}
