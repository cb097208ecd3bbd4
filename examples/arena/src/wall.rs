//! Walls, and finding room between them.

use std::f32::consts::{FRAC_PI_2, TAU};

use tickhost_guest::prelude::*;

use crate::{RADIUS, ship};

const SECTORS: u8 = 6;

/// A bar with round ends, which lies along its own `y`. With no length it is a pillar.
/// It is `global`, or it would only show once its middle came into view.
#[derive(Entity, Default)]
#[entity(global, body = Body::fixed())]
pub struct Wall {
    #[field(position, sync = once)]
    at: Vec2,
    #[field(rotation, sync = once)]
    angle: f32,
    #[field(sync = once)]
    radius: f32,
    #[field(sync = once)]
    length: f32,
}

/// A broken ring around the open middle, then spokes and pillars.
pub fn build(world: &mut World) -> Result<()> {
    for sector in 0..SECTORS {
        let gap = TAU * f32::from(sector) / f32::from(SECTORS);
        let bar = gap + TAU / f32::from(2 * SECTORS);
        let out = |angle, distance| Vec2::from_angle(angle) * distance;
        for wall in [
            Wall { at: out(bar, 520.0), angle: bar, radius: 20.0, length: 240.0 },
            Wall { at: out(gap, 880.0), angle: gap + FRAC_PI_2, radius: 20.0, length: 260.0 },
            Wall { at: out(bar, 800.0), angle: bar, radius: 56.0, length: 0.0 },
            Wall { at: out(bar, 1030.0), angle: bar, radius: 20.0, length: 160.0 },
        ] {
            let shape = Shape::capsule(wall.radius, wall.length);
            let wall = world.create(wall)?;
            world.set_collider(wall, 0, Collider::solid(shape).layer("wall"))?;
        }
    }
    Ok(())
}

/// For a query that only walls stop.
pub fn only() -> Filter {
    Filter::layers("wall")
}

/// A random point within `reach` of `around` where a ship fits, as one must at `around` itself.
pub fn clearing(world: &World, around: Vec2, reach: f32) -> Result<Vec2> {
    for _ in 0..20 {
        let at = around + world.random().direction() * reach * world.random().f32().sqrt();
        if at.length() < RADIUS - ship::SIZE && world.overlaps(&ship::shape(), at, only())?.is_empty() {
            return Ok(at);
        }
    }
    Ok(around)
}
