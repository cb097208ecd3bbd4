//! The beam, which hits at once, and so must hit what its pilot saw rather than what is there by now.

use tickhost_guest::prelude::*;

use crate::bolt;
use crate::ship::Ship;

const LENGTH: f32 = 700.0;

/// Goes to those who see the shooter. It is only for show, so it may be lost.
#[derive(Event)]
#[event(lane = unreliable)]
pub struct Beam {
    from: Vec2,
    to: Vec2,
    hue: u16,
}

pub fn zap(world: &mut World, pilot: Session, ship: &Ship) -> Result<()> {
    let (from, end) = (ship.at, ship.at + Vec2::from_angle(ship.angle) * LENGTH);
    // A pilot who is too far behind for a rewind shoots at the present.
    let targets = Filter::layers(["wall", "ship"]);
    let as_seen = world.cast_ray(from, end, targets.clone().as_seen_by(pilot));
    let hit = as_seen.or_else(|_| world.cast_ray(from, end, targets))?;
    world.send_to_viewers(
        world.current(),
        Beam { from, to: hit.map_or(end, |hit| hit.point), hue: ship.hue },
    )?;
    hit.and_then(|hit| hit.entity_as::<Ship>())
        .map_or(Ok(()), |victim| bolt::strike(world, victim, world.current()))
}
