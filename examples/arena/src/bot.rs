//! Computer players. A bot is a ship with no owner, which a timer steers.

use tickhost_guest::prelude::*;

use crate::gem::Gem;
use crate::ship::{self, Ship, Steer};
use crate::{RADIUS, Rules, Think, bolt, wall};

const NAMES: [&str; 8] = ["Comet", "Nova", "Quasar", "Pulsar", "Meteor", "Nebula", "Zenith", "Orbit"];

// Bots are a little slow and a little careless, so that a person can win.
const THINK_SECONDS: f32 = 0.25;
const THRUST: f32 = 0.65;
const AIM_ERROR: f32 = 0.3;
const FIRING_RANGE: f32 = 420.0;

pub fn launch(world: &mut World) -> Result<()> {
    for name in NAMES.iter().cycle().take(world.settings::<Rules>().bots.into()) {
        let at = wall::clearing(world, Vec2::ZERO, RADIUS * 0.8)?;
        let bot = world.create(Ship::new(world, &format!("{name} bot"), at))?;
        world.start_timer(When::every(THINK_SECONDS).on(bot), Think)?;
    }
    Ok(())
}

pub fn decide(world: &World, me: &Ship) -> Result<Steer> {
    let thrust = course(world, me)? * THRUST;
    let Some(prey) = prey(world, me)? else {
        return Ok(Steer { thrust, aim: thrust.to_angle(), ..default() });
    };
    let ahead = prey.at + prey.velocity * prey.at.distance(me.at) / bolt::SPEED;
    let aim = (ahead - me.at).to_angle() + world.random().range(-AIM_ERROR..AIM_ERROR);
    Ok(Steer { thrust, aim, firing: true, zapping: false })
}

/// Towards the nearest gem that the whole ship can fly straight to, so that no wall holds a bot up.
fn course(world: &World, me: &Ship) -> Result<Vec2> {
    let mut gems = world.column(Gem::AT)?;
    gems.sort_by_key(|gem| me.at.distance(*gem) as u32);
    for gem in gems {
        if world.cast_shape(&ship::shape(), me.at, gem, wall::only())?.is_none() {
            return Ok((gem - me.at).normalize_or_zero());
        }
    }
    Ok(world.random().direction())
}

/// The nearest ship that is worth robbing and not behind a wall.
fn prey(world: &World, me: &Ship) -> Result<Option<Ship>> {
    let mut ships = world.all::<Ship>()?;
    ships.retain(|(id, ship)| *id != world.current() && ship.health > 0 && ship.gems > 2);
    ships.sort_by_key(|(_, ship)| me.at.distance(ship.at) as u32);
    for (_, ship) in ships.into_iter().take_while(|(_, ship)| me.at.distance(ship.at) < FIRING_RANGE) {
        if world.cast_ray(me.at, ship.at, wall::only())?.is_none() {
            return Ok(Some(ship));
        }
    }
    Ok(None)
}
