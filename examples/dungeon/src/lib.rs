//! Dungeon: a lobby and two zones to loot, which are as you left them after a restart with `--data`.
//!
//! This file has the hooks, `level` turns a map from Tiled into the world, and each kind has a file of its own.
//! `portal`, `bag` and `chat` are what reaches beyond one room. The page is in `web/`.

mod bag;
mod chat;
mod chest;
mod door;
mod hero;
mod level;
mod monster;
mod portal;

use tickhost_guest::prelude::*;

use bag::{Change, Stored, Written};
use chat::{Said, Say};
use chest::{Chest, Looted};
use door::Door;
use hero::{Hero, Rise, Steer, Swung};
use monster::{Monster, Revive};
use portal::{Opened, Portal, Stranded, Travelled, Traveller};

/// How far a hero sees, in the map's pixels. The server sends nothing about what is further away.
const SIGHT: f32 = 176.0;

/// The page lets the light run out at this radius, so that nothing pops into view.
#[derive(Data, Default)]
struct Torch {
    radius: f32,
}

/// Uses the chest, the door or the portal that is within the hero's reach.
#[derive(Command)]
struct Interact;

/// A player waits while the bag is read.
#[derive(Request)]
struct Joining(Session);

#[derive(Request)]
struct Refresh;

#[game(
    tick_rate = 30,
    maps,
    interest,
    collision = Collision::detect().unit(16.0),
    entities(Hero, Monster, Door, Chest, Portal),
    events(Swung, Looted, Said, Stranded),
    letters(Traveller),
    data(Torch)
)]
impl Dungeon {
    fn on_load(world: &mut World) -> Result<()> {
        world.set_data(Torch { radius: SIGHT })?;
        [chat::TOPIC, bag::TOPIC].into_iter().try_for_each(post::subscribe)?;
        if world.room_name() == portal::LOBBY {
            portal::open_zones()?;
        }
        level::build(world)
    }

    #[answer]
    fn opened(_: Opened, answer: Result<Answer>) -> Result<()> {
        answer.map(drop).or_else(|error| if error.code == Error::CONFLICT { Ok(()) } else { Err(error) })
    }

    fn on_connect(world: &mut World, session: Session) -> Result<Admission> {
        let Some(Traveller { from, name, health, belongings }) = post::arrival()? else {
            store::get([bag::owner(world, session)], Joining(session))?;
            return Ok(Admission::Hold);
        };
        // A find may have been stored while the hero was in no room.
        store::get([&belongings.owner], Refresh)?;
        let at = portal::leading_to(world, &from)?.map_or_else(|| level::start(world), Ok)?;
        let mut hero = Hero::new(world, &name, at, belongings);
        hero.health = health;
        Self::welcome(world, session, hero).map(|()| Admission::Admit)
    }

    #[answer]
    fn joining(world: &mut World, Joining(session): Joining, answer: Result<Answer>) -> Result<()> {
        let hero = match answer.and_then(Stored::of) {
            Ok(belongings) => Hero::new(world, &session.name(), level::start(world)?, belongings),
            Err(error) => return session.kick(&format!("your bag can't be read: {error}")),
        };
        session.admit()?;
        Self::welcome(world, session, hero)
    }

    fn welcome(world: &mut World, session: Session, hero: Hero) -> Result<()> {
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
    fn interact(world: &mut World, session: Session, hero: &mut Hero, _: Interact) -> Result<()> {
        if let Some(chest) = hero.within_reach(world.values(Chest::AT)?) {
            bag::add(&hero.owner, chest::loot(world, chest)?)?;
        } else if let Some(door) = hero.within_reach(world.values(Door::AT)?) {
            door::toggle(world, door)?;
        } else if let Some(portal) = hero.within_reach(world.values(Portal::AT)?) {
            portal::enter(world, session, hero, portal)?;
        }
        Ok(())
    }

    #[answer]
    fn travelled(world: &mut World, request: Travelled, answer: Result<Answer>) -> Result<()> {
        portal::come_back_if_refused(world, request, answer)
    }

    #[answer]
    fn bag_read(change: Change, answer: Result<Answer>) -> Result<()> {
        bag::write(change, answer)
    }

    #[answer]
    fn bag_written(request: Written, answer: Result<Answer>) -> Result<()> {
        bag::announce(request, answer)
    }

    #[answer]
    fn bag_refreshed(world: &mut World, _: Refresh, answer: Result<Answer>) -> Result<()> {
        bag::show(world, Stored::of(answer?)?)
    }

    #[letter]
    fn bag_changed(world: &mut World, stored: Stored) -> Result<()> {
        bag::show(world, stored)
    }

    #[command]
    fn say(world: &mut World, hero: &mut Hero, say: Say) -> Result<()> {
        chat::say(world, hero, say)
    }

    #[letter]
    fn hear(world: &mut World, said: Said) -> Result<()> {
        world.broadcast(said)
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
