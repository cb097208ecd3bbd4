//! Computer players. A bot is a ship with no owner, which a timer steers.

use tickhost_guest::prelude::*;

use crate::gem::Gem;
use crate::ship::{self, Ship, Steer};
use crate::{RADIUS, Rules, Think, bolt, somewhere};

const NAMES: [&str; 8] = ["Comet", "Nova", "Quasar", "Pulsar", "Meteor", "Nebula", "Zenith", "Orbit"];

// Bots are a little slow and a little careless, so that a person can win.
const THINK_SECONDS: f32 = 0.25;
const THRUST: f32 = 0.65;
const AIM_ERROR: f32 = 0.3;
const FIRING_RANGE: f32 = 420.0;

pub fn launch(world: &mut World) -> Result<()> {
    for name in NAMES.iter().cycle().take(world.settings::<Rules>().bots.into()) {
        let bot = world.create(Ship::new(world, &format!("{name} bot"), somewhere(world, RADIUS * 0.8)))?;
        world.start_timer(When::every(THINK_SECONDS).on(bot), Think)?;
    }
    Ok(())
}

/// Flies to the nearest gem, and shoots at the nearest ship that is worth robbing.
pub fn decide(world: &World, me: &Ship) -> Result<Steer> {
    let distance = |at: Vec2| me.at.distance(at) as u32;
    let gem = world.values(Gem::AT)?.into_iter().map(|(_, at)| at).min_by_key(|at| distance(*at));
    let thrust = (gem.unwrap_or_default() - me.at).normalize_or_zero() * THRUST;

    let prey = ship::flying(world)?
        .into_iter()
        .filter(|(id, ship)| {
            *id != world.current() && ship.gems > 2 && ship.at.distance(me.at) < FIRING_RANGE
        })
        .min_by_key(|(_, ship)| distance(ship.at));
    let Some((_, prey)) = prey else {
        return Ok(Steer { thrust, aim: thrust.to_angle(), firing: false });
    };
    let ahead = prey.at + prey.velocity * prey.at.distance(me.at) / bolt::SPEED;
    let aim = (ahead - me.at).to_angle() + world.random().range(-AIM_ERROR..AIM_ERROR);
    Ok(Steer { thrust, aim, firing: true })
}
