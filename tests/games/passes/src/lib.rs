//! Runs seeded random programs as each entity's `tick`, in one of two ways that must agree.
//!
//! With `batched=1` the SDK's pass runs them. With `batched=0`, [`reference`] does, with a plain `get` and
//! `set` per entity. All that the programs observe, and the world after each tick, goes into a [`Trace`].

mod program;
mod reference;
mod trace;

use std::collections::BTreeMap;

use program::Program;
use tickhost_guest::prelude::*;
use trace::{Trace, observe};

#[derive(Settings, Default)]
struct Config {
    batched: bool,
    seed: u64,
    actors: u32,
    /// The chance that an actor uses `world` in a tick.
    busy: f32,
    /// The chance that it changes a given field of its own.
    restless: f32,
}

#[derive(Value, Clone, Copy, Debug, Default, PartialEq)]
enum Mood {
    #[default]
    Calm,
    Wary,
    Angry,
}

#[derive(Value, Clone, Debug, Default, PartialEq)]
struct Gear {
    worn: Option<u16>,
    counts: BTreeMap<u8, i64>,
}

#[derive(Entity, Clone, Debug, Default, PartialEq)]
#[entity(tick, on_remove)]
struct Actor {
    #[field(position)]
    at: Vec2,
    count: i32,
    #[field(step = 0.5)]
    weight: f64,
    name: String,
    mood: Mood,
    friend: Id<Actor>,
    nickname: Option<String>,
    marks: Vec<u8>,
    gear: Gear,
}

/// Its `tick` changes the actors' table from outside their pass.
#[derive(Entity, Default)]
#[entity(tick)]
struct Meddler {
    turns: u32,
}

/// Changes the world between ticks. If it then fails, the host undoes it.
#[derive(Command)]
struct Meddle {
    seed: u64,
    fail: bool,
}

impl Tick for Actor {
    fn tick(&mut self, world: &mut World, _dt: f32) {
        if world.settings::<Config>().batched {
            Program::for_entity(world.current(), world).act(self, world);
        }
    }
}

impl OnRemove for Actor {
    fn on_remove(&self, world: &mut World) -> Result<()> {
        observe("on_remove", (world.current(), self));
        Ok(())
    }
}

impl Tick for Meddler {
    fn tick(&mut self, world: &mut World, _dt: f32) {
        if world.settings::<Config>().batched {
            Program::for_entity(world.current(), world).meddle(self, world);
        }
    }
}

#[game(entities(Actor, Meddler), data(Trace), settings(Config))]
impl Passes {
    fn on_start(world: &mut World) -> Result<()> {
        let program = Program::new(world.settings::<Config>().seed);
        world.create_many((0..world.settings::<Config>().actors).map(|_| program.actor()).collect())?;
        world.create_many(vec![Meddler::default(), Meddler::default()])?;
        Ok(())
    }

    fn on_tick_start(world: &mut World) -> Result<()> {
        program::begin_tick(world)?;
        Program::for_entity(Id::NONE, world).use_world(world);
        Ok(())
    }

    #[command]
    fn meddle(world: &mut World, meddle: Meddle) -> Result<()> {
        let program = Program::new(meddle.seed);
        (0..4).for_each(|_| program.use_world(world));
        observe(if meddle.fail { "undone" } else { "command" }, meddle.seed);
        if meddle.fail { Err("as asked".into()) } else { Ok(()) }
    }

    /// This is the next thing to run after the entities' `tick`, but for `on_remove`.
    fn on_tick(world: &mut World) -> Result<()> {
        if world.settings::<Config>().batched { Ok(()) } else { reference::run(world) }
    }

    fn on_tick_end(world: &mut World) -> Result<()> {
        for id in world.ids::<Actor>()? {
            observe("state", (id, world.get(id)));
        }
        observe("state", world.values(Meddler::TURNS));
        trace::end_tick(world)
    }
}
