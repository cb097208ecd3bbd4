//! Dungeon: loot a crypt that was drawn in Tiled, and is as you left it after a restart with `--data`.
//!
//! This file has the hooks, `level` turns `maps/crypt.tmj` into the world, and each kind has a file of its own.
//! The page is in `web/`.

mod chest;
mod door;
mod hero;
mod level;
mod monster;

use tickhost_guest::prelude::*;

use chest::{Chest, Looted};
use door::Door;
use hero::{Hero, Rise, Steer, Swung};
use monster::{Monster, Revive};

/// How far a hero sees, in the map's pixels. The server sends nothing about what is further away.
const SIGHT: f32 = 176.0;

/// The page lets the light run out at this radius, so that nothing pops into view.
#[derive(Data, Default)]
struct Torch {
    radius: f32,
}

/// Opens the chest, or opens or shuts the door, that is within the hero's reach.
#[derive(Command)]
struct Interact;

#[game(
    tick_rate = 30,
    maps,
    interest,
    collision = Collision::detect().unit(16.0),
    entities(Hero, Monster, Door, Chest),
    events(Swung, Looted),
    data(Torch)
)]
impl Dungeon {
    fn on_load(world: &mut World) -> Result<()> {
        world.set_data(Torch { radius: SIGHT })?;
        level::build(world)
    }

    fn on_connect(world: &mut World, session: Session) -> Result<()> {
        let hero = Hero::new(world, &session.name(), level::start(world)?);
        let hero = world.create_owned(session, hero)?;
        session.watch(hero, SIGHT, 16.0)
    }

    /// A hero whose player has lost the connection shouldn't walk on into danger.
    fn on_away(world: &mut World, session: Session) -> Result<()> {
        let heroes = world.owned_by::<Hero>(session)?;
        heroes.into_iter().try_for_each(|hero| world.set_field(hero, Hero::STEER, Steer::default()))
    }

    #[command]
    fn steer(hero: &mut Hero, steer: Steer) {
        // A client can send any finite numbers.
        hero.steer = Steer { heading: steer.heading.clamp_length_max(1.0), ..steer };
    }

    #[command]
    fn interact(world: &mut World, hero: &mut Hero, _: Interact) -> Result<()> {
        if let Some(chest) = hero.within_reach(world.values(Chest::AT)?) {
            hero.gold += chest::loot(world, chest)?;
        } else if let Some(door) = hero.within_reach(world.values(Door::AT)?) {
            door::toggle(world, door)?;
        }
        Ok(())
    }

    #[timer]
    fn rise(world: &mut World, hero: Id<Hero>, _: Rise) -> Result<()> {
        world.set_field(hero, Hero::HEALTH, hero::FULL_HEALTH)?;
        world.teleport(hero, level::start(world)?)
    }

    #[timer]
    fn revive(world: &mut World, monster: Id<Monster>, _: Revive) -> Result<()> {
        monster::revive(world, monster)
    }
}
