//! What the tests and the benchmarks ask of each language, by the setting `mode`.
//!
//! | Mode | Does |
//! |---|---|
//! | `tick`, `columns` | bounces `movers` entities around a square, with `tick` or with a plain loop over columns |
//! | `churn` | passes strings, lists and errors both ways in every tick, to show a leak |
//! | `dice` | keeps a number from the language's own generator, and one from the SDK's |
//! | `fail` | has a bug in the `tick` of tick 3 |

use std::hash::{BuildHasher, RandomState};

use tickhost_guest::prelude::*;

const SIDE: f32 = 1000.0;

#[derive(Settings, Default)]
struct Rules {
    mode: String,
    movers: u32,
}

#[derive(Entity, Default)]
#[entity(tick)]
struct Mover {
    #[field(position)]
    at: Vec2,
    velocity: Vec2,
    health: u8,
    name: String,
}

#[derive(Entity, Default)]
struct Drifter {
    #[field(position)]
    at: Vec2,
    velocity: Vec2,
    health: u8,
    name: String,
}

/// The rule that both ways run. A port writes it out in each loop.
fn bounce(at: &mut Vec2, velocity: &mut Vec2, dt: f32) {
    *at += *velocity * dt;
    if at.x < 0.0 || at.x > SIDE {
        velocity.x = -velocity.x;
    }
    if at.y < 0.0 || at.y > SIDE {
        velocity.y = -velocity.y;
    }
}

impl Tick for Mover {
    fn tick(&mut self, _world: &mut World, dt: f32) {
        bounce(&mut self.at, &mut self.velocity, dt);
    }
}

#[derive(Entity, Default)]
#[entity(tick, on_spawn, on_remove)]
struct Litter {
    text: String,
    marks: Vec<u32>,
}

impl Tick for Litter {
    fn tick(&mut self, world: &mut World, _dt: f32) {
        self.text = format!("litter of tick {}, which is too long to be kept inline", world.tick());
        self.marks.push(world.tick() as u32);
        if world.tick() == 3 && world.settings::<Rules>().mode == "fail" {
            panic!("the drill's own bug");
        }
    }
}

impl OnSpawn for Litter {
    fn on_spawn(&mut self, world: &mut World) -> Result<()> {
        self.text = world.room_name();
        Ok(())
    }
}

impl OnRemove for Litter {
    fn on_remove(&self, world: &mut World) -> Result<()> {
        world.set_data(Last { text: self.text.clone() })
    }
}

#[derive(Timer)]
struct Sweep {
    text: String,
}

#[derive(Data, Default)]
struct Last {
    text: String,
}

#[derive(Data, Default)]
struct Dice {
    own: f64,
    sdk: f64,
}

#[game(name = "drill", tick_rate = 16, entities(Mover, Drifter, Litter), data(Last, Dice), settings(Rules))]
impl Drill {
    fn on_start(world: &mut World) -> Result<()> {
        let Rules { mode, movers } = world.settings();
        // Eighths and sixteenths of these are exact, so every language gets the same places.
        let starts = (0..*movers).map(|n| {
            let [x, y, dx, dy] = [n % 997, n % 991, n % 61, n % 59].map(|part| part as f32);
            (vec2(x, y), vec2(dx - 30.0, dy - 29.0), 100, String::from("mover"))
        });
        match mode.as_str() {
            "tick" => world
                .create_many(
                    starts.map(|(at, velocity, health, name)| Mover { at, velocity, health, name }).collect(),
                )
                .map(drop),
            "columns" => world
                .create_many(
                    starts
                        .map(|(at, velocity, health, name)| Drifter { at, velocity, health, name })
                        .collect(),
                )
                .map(drop),
            "dice" => {
                let own = f64::from(RandomState::new().hash_one(0) as u32);
                world.set_data(Dice { own, sdk: world.random().f64() })
            }
            _ => Ok(()),
        }
    }

    fn on_tick(world: &mut World, dt: f32) -> Result<()> {
        match world.settings::<Rules>().mode.as_str() {
            "columns" => {
                let (mut at, mut velocity) = (world.column(Drifter::AT)?, world.column(Drifter::VELOCITY)?);
                at.iter_mut().zip(&mut velocity).for_each(|(at, velocity)| bounce(at, velocity, dt));
                world.set_column(Drifter::AT, 0, &at)?;
                world.set_column(Drifter::VELOCITY, 0, &velocity)
            }
            "churn" | "fail" => {
                let id = world.create(Litter { text: "new".into(), marks: vec![1, 2, 3] })?;
                let (Last { text }, all) = (world.data()?, world.all::<Litter>()?);
                let is_gone = world.get(Id::<Litter>::from_raw(1 << 40)).is_err();
                world.start_timer(
                    When::after(0.125).on(id),
                    Sweep { text: format!("{text} {} {is_gone}", all.len()) },
                )?;
                Ok(())
            }
            _ => Ok(()),
        }
    }

    #[timer]
    fn sweep(world: &mut World, id: Id<Litter>, _: Sweep) -> Result<()> {
        world.delete(id)
    }
}
