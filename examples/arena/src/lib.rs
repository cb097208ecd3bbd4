//! Arena: hold the most gems when the clock runs out. A ship that is shot down drops half of its own.
//!
//! This file has the hooks, `ship` the players, `bolt` the shooting, `gem` the collecting, `round` the clock
//! and the scores, and `bot` the computer players. The page is in `web/`.

mod bolt;
mod bot;
mod gem;
mod round;
mod ship;

use tickhost_guest::prelude::*;

use bolt::{Bolt, Downed, Hit};
use gem::Gem;
use round::{Round, Scoreboard};
use ship::{Respawn, Ship, Steer};

/// The field is a circle around the origin.
const RADIUS: f32 = 1200.0;

/// How far a player sees. The server sends nothing about what is further away.
const SIGHT: f32 = 900.0;

/// What the page needs to know of the constants above.
#[derive(Data, Default)]
#[data(sync = once)]
struct Field {
    radius: f32,
    sight: f32,
}

/// Change these with the likes of `--set bots=10`.
#[derive(Settings)]
struct Rules {
    bots: u8,
    round_seconds: u32,
}

impl Default for Rules {
    fn default() -> Self {
        Self { bots: 5, round_seconds: 120 }
    }
}

#[derive(Timer)]
struct Second;

#[derive(Timer)]
struct Think;

#[game(
    tick_rate = 30,
    interest,
    entities(Ship, Bolt, Gem),
    events(Hit, Downed),
    data(Field, Round, Scoreboard),
    settings(Rules)
)]
impl Arena {
    fn on_start(world: &mut World) -> Result<()> {
        world.set_data(Field { radius: RADIUS, sight: SIGHT })?;
        world.start_timer(When::every(1.0), Second)?;
        bot::launch(world)?;
        gem::refill(world)?;
        round::start(world)
    }

    fn on_connect(world: &mut World, session: Session) -> Result<()> {
        // Players start near the middle, where they find each other.
        let ship = Ship::new(world, &session.name(), somewhere(world, 200.0));
        let ship = world.create_owned(session, ship)?;
        session.watch(ship, SIGHT, 50.0)
    }

    fn on_tick(world: &mut World, dt: f32) -> Result<()> {
        bolt::strike(world)?;
        gem::collect(world, dt)?;
        round::rank(world)
    }

    #[command]
    fn steer(ship: &mut Ship, steer: Steer) {
        ship.steer = steer;
    }

    #[timer]
    fn second(world: &mut World, _: Second) -> Result<()> {
        gem::refill(world)?;
        round::count_down(world)
    }

    #[timer]
    fn think(world: &mut World, ship: &mut Ship, _: Think) -> Result<()> {
        ship.steer = bot::decide(world, ship)?;
        Ok(())
    }

    #[timer]
    fn respawn(world: &mut World, ship: Id<Ship>, _: Respawn) -> Result<()> {
        world.update(ship, Ship::repair)?;
        world.teleport(ship, somewhere(world, RADIUS * 0.8))
    }
}

/// A random point within `radius` of the origin.
fn somewhere(world: &World, radius: f32) -> Vec2 {
    world.random().direction() * radius * world.random().f32().sqrt()
}
