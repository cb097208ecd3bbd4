//! Gems: where they come from and who gets them.

use tickhost_guest::prelude::*;

use crate::{RADIUS, ship, somewhere};

/// The field is topped up to this many.
const PLENTY: usize = 70;
/// A ship pulls in the gems that are this close.
const MAGNET_REACH: f32 = 100.0;
const MAGNET_SPEED: f32 = 450.0;
/// No gem lies closer to the edge than a ship can fly.
const GEM_FIELD: f32 = RADIUS - ship::SIZE;

/// It has no `tick`, so a gem that lies still costs no bandwidth.
#[derive(Entity, Default)]
pub struct Gem {
    #[field(position, step = 0.1)]
    pub at: Vec2,
}

pub fn refill(world: &mut World) -> Result<()> {
    for _ in world.count::<Gem>()?..PLENTY {
        world.create(Gem { at: somewhere(world, GEM_FIELD) })?;
    }
    Ok(())
}

pub fn scatter(world: &mut World, around: Vec2, count: u32) -> Result<()> {
    for _ in 0..count {
        world.create(Gem { at: (around + somewhere(world, 150.0)).clamp_length_max(GEM_FIELD) })?;
    }
    Ok(())
}

/// Pulls each gem towards a ship that is close, and hands it over when they touch.
pub fn collect(world: &mut World, dt: f32) -> Result<()> {
    let ships = ship::flying(world)?;
    for (gem, at) in world.values(Gem::AT)? {
        let near = ships.iter().filter(|(_, ship)| ship.at.distance(at) < MAGNET_REACH);
        let Some((id, ship)) = near.min_by_key(|(_, ship)| ship.at.distance(at) as u32) else { continue };
        if ship.at.distance(at) < ship::SIZE {
            world.delete(gem)?;
            world.update(*id, |ship| ship.gems += 1)?;
        } else {
            world.set_field(gem, Gem::AT, at.move_towards(ship.at, MAGNET_SPEED * dt))?;
        }
    }
    Ok(())
}
