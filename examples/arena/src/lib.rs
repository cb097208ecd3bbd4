//! Arena: hold the most gems when the clock runs out. A ship that is shot down drops half of its own.
//!
//! This file has the hooks, `ship` the players, `bolt` and `beam` the shooting, `gem` the collecting,
//! `wall` the cover, `round` the clock and the scores, and `bot` the computer players.
//! The page is in `web/`, and two mods are in `mods/`.

mod beam;
mod bolt;
mod bot;
mod gem;
mod round;
mod ship;
mod wall;

use tickhost_guest::prelude::*;

use beam::Beam;
use bolt::{Bolt, Downed, Hit, Stopped};
use gem::Gem;
use round::{Round, RoundStarted, Scoreboard};
use ship::{Respawn, Ship, Steer};
use wall::Wall;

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

/// A mod sends this to give a ship gems.
#[derive(Signal)]
struct Award {
    ship: Id<Ship>,
    gems: u32,
}

#[game(
    tick_rate = 30,
    interest,
    collision = Collision::detect()
        .unit(50.0)
        .layers(["wall", "ship", "bolt", "gem"])
        .pair("bolt", "wall")
        .pair("bolt", "ship")
        .pair("gem", "ship"),
    entities(Ship, Bolt, Gem, Wall),
    events(Hit, Downed, Stopped, Beam),
    data(Field, Round, Scoreboard),
    settings(Rules),
    signals(RoundStarted),
    grants("read Ship.at", "read Ship.hue", "write Ship.health", "collision", "hear RoundStarted", "send Award")
)]
impl Arena {
    fn on_start(world: &mut World) -> Result<()> {
        world.set_data(Field { radius: RADIUS, sight: SIGHT })?;
        world.start_timer(When::every(1.0), Second)?;
        wall::build(world)?;
        bot::launch(world)?;
        gem::refill(world)?;
        round::start(world)
    }

    fn on_connect(world: &mut World, session: Session) -> Result<()> {
        // Players start near the middle, where they find each other.
        let ship = Ship::new(world, &session.name(), wall::clearing(world, Vec2::ZERO, 200.0)?);
        let ship = world.create_owned(session, ship)?;
        session.watch(ship, SIGHT, 50.0)
    }

    fn on_away(world: &mut World, session: Session) -> Result<()> {
        set_away(world, session, true)
    }

    fn on_back(world: &mut World, session: Session) -> Result<()> {
        set_away(world, session, false)
    }

    fn on_tick_end(world: &mut World) -> Result<()> {
        round::rank(world)
    }

    #[command]
    fn steer(world: &mut World, pilot: Session, ship: &mut Ship, steer: Steer) -> Result<()> {
        ship.fly(world, steer, Some(pilot))
    }

    #[signal]
    fn award(world: &mut World, Award { ship, gems }: Award) -> Result<()> {
        world.update(ship, |ship| ship.gems = ship.gems.saturating_add(gems.min(10)))
    }

    #[timer]
    fn second(world: &mut World, _: Second) -> Result<()> {
        gem::refill(world)?;
        round::count_down(world)
    }

    #[timer]
    fn think(world: &mut World, ship: &mut Ship, _: Think) -> Result<()> {
        ship.autopilot = Some(bot::decide(world, ship)?);
        Ok(())
    }

    #[timer]
    fn respawn(world: &mut World, ship: Id<Ship>, _: Respawn) -> Result<()> {
        world.update(ship, Ship::repair)?;
        world.set_collider(ship, 0, ship::hull())?;
        world.teleport(ship, wall::clearing(world, Vec2::ZERO, RADIUS * 0.8)?)
    }
}

fn set_away(world: &mut World, session: Session, away: bool) -> Result<()> {
    world.owned_by::<Ship>(session)?.into_iter().try_for_each(|ship| world.set_field(ship, Ship::AWAY, away))
}
