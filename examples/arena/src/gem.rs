//! Gems: where they come from and who gets them.

use tickhost_guest::prelude::*;

use crate::ship::Ship;
use crate::{RADIUS, wall};

/// The field is topped up to this many.
const PLENTY: usize = 70;
const SIZE: f32 = 8.0;
/// A gem flies to a ship whose hull is this close.
const MAGNET_REACH: f32 = 75.0;
const MAGNET_SPEED: f32 = 450.0;

// The numbers of a gem's colliders.
const PICKUP: u8 = 0;
const MAGNET: u8 = 1;

/// It has no `tick`, so a gem that lies still costs no bandwidth.
#[derive(Entity, Default)]
#[entity(on_enter, on_stay, colliders = [sensor(SIZE), sensor(MAGNET_REACH)])]
pub struct Gem {
    #[field(position, step = 0.1)]
    pub at: Vec2,
}

fn sensor(radius: f32) -> Collider {
    Collider::trigger(Shape::ball(radius)).layer("gem")
}

impl OnEnter for Gem {
    fn on_enter(&mut self, world: &mut World, contact: Contact) -> Result<()> {
        if let (PICKUP, Some(ship)) = (contact.collider, contact.other_as::<Ship>()) {
            world.update(ship, |ship| ship.gems += 1)?;
            world.delete(world.current())?;
        }
        Ok(())
    }
}

impl OnStay for Gem {
    fn on_stay(&mut self, world: &mut World, contact: Contact) -> Result<()> {
        if contact.collider == MAGNET {
            // The normal points away from the ship. Sliding keeps the gem out of a wall between them.
            let pull = -contact.normal * MAGNET_SPEED * world.dt();
            self.at = world.slide(&Shape::ball(SIZE), self.at, pull, Walk::default(), wall::only())?.position;
        }
        Ok(())
    }
}

pub fn refill(world: &mut World) -> Result<()> {
    scatter(world, Vec2::ZERO, RADIUS, PLENTY.saturating_sub(world.count::<Gem>()?))
}

pub fn scatter(world: &mut World, around: Vec2, reach: f32, count: usize) -> Result<()> {
    for _ in 0..count {
        world.create(Gem { at: wall::clearing(world, around, reach)? })?;
    }
    Ok(())
}
