//! Bolts, and what they do to ships.

use tickhost_guest::prelude::*;

use crate::gem;
use crate::round::Pilot;
use crate::ship::{self, Respawn, Ship};

pub const SPEED: f32 = 950.0;
const SIZE: f32 = 4.0;
const LIFE_SECONDS: f32 = 0.8;
const RESPAWN_SECONDS: f32 = 2.5;

/// It is `fast`, so it stops at the first thing on its way, however far it goes in a tick.
#[derive(Entity, Default)]
#[entity(tick, on_enter, body = Body::driven().fast())]
#[entity(collider = Collider::solid(Shape::ball(SIZE)).layer("bolt"))]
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

/// Goes to those who see a bolt that a wall stops.
#[derive(Event)]
#[event(lane = unreliable)]
pub struct Stopped {
    at: Vec2,
    hue: u16,
}

/// Goes to everyone, and needn't wait for other news.
#[derive(Event)]
#[event(lane = unordered)]
pub struct Downed {
    victim: Pilot,
    by: Pilot,
}

impl Bolt {
    pub fn fired_by(shooter: Id, ship: &Ship) -> Self {
        // It starts clear of its own ship, which would stop it like any other.
        let at = ship.at + Vec2::from_angle(ship.angle) * (ship::SIZE + 2.0 * SIZE);
        Self { at, angle: ship.angle, hue: ship.hue, shooter, age: 0.0 }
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

impl OnEnter for Bolt {
    fn on_enter(&mut self, world: &mut World, contact: Contact) -> Result<()> {
        match contact.other_as::<Ship>() {
            Some(ship) => strike(world, ship, self.shooter)?,
            None => world.send_to_viewers(world.current(), Stopped { at: contact.point, hue: self.hue })?,
        }
        world.delete(world.current())
    }
}

pub fn strike(world: &mut World, id: Id<Ship>, shooter: Id) -> Result<()> {
    let mut ship = world.get(id)?;
    // Another shot may have downed it in this tick.
    let Some(health) = ship.health.checked_sub(1) else { return Ok(()) };
    ship.health = health;
    world.send_to_viewers(id, Hit { fatal: health == 0 })?;
    if health == 0 {
        shoot_down(world, id, &mut ship, shooter)?;
    }
    world.set(id, &ship)
}

fn shoot_down(world: &mut World, id: Id<Ship>, ship: &mut Ship, shooter: Id) -> Result<()> {
    let dropped = ship.gems.div_ceil(2);
    ship.gems -= dropped;
    gem::scatter(world, ship.at, 150.0, dropped as usize)?;
    world.remove_collider(id, 0)?;
    world.start_timer(When::after(RESPAWN_SECONDS).on(id), Respawn)?;

    // The shooter may have left while the bolt flew.
    let Some(shooter) = world.downcast::<Ship>(shooter) else { return Ok(()) };
    let by = Pilot::of(shooter, &world.get(shooter)?);
    world.broadcast(Downed { victim: Pilot::of(id, ship), by })
}
