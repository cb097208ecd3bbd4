//! The kinds, and the hooks that they have of their own.

use std::collections::BTreeMap;

use tickhost_guest::prelude::*;

/// One observation. Its label names the imports and the hooks that it stands for.
#[derive(Entity, Default)]
pub struct Note {
    pub label: String,
    pub text: String,
    pub numbers: Vec<f64>,
}

pub fn note(world: &mut World, label: &str, text: &str, numbers: &[f64]) -> Result<()> {
    world.create(Note { label: label.into(), text: text.into(), numbers: numbers.into() }).map(drop)
}

/// Notes anything that counts: numbers, truths, ids and sessions.
macro_rules! note {
    ($world:expr, $label:expr, $text:expr $(, $number:expr)* $(,)?) => {{
        let (text, numbers) = ($text.to_string(), [$($crate::kinds::Number::number($number)),*]);
        $crate::kinds::note($world, $label, &text, &numbers)
    }};
}

pub trait Number {
    fn number(self) -> f64;
}

macro_rules! numbers {
    ($($ty:ty),*) => {$(impl Number for $ty { fn number(self) -> f64 { self as f64 } })*};
}
numbers!(u8, u32, i32, u64, usize, f32, f64);

impl Number for bool {
    fn number(self) -> f64 {
        self.into()
    }
}

impl<T> Number for Id<T> {
    fn number(self) -> f64 {
        self.to_raw() as f64
    }
}

impl Number for Session {
    fn number(self) -> f64 {
        self.to_raw() as f64
    }
}

/// An error's code, or 0.
pub fn code<T>(result: Result<T>) -> u32 {
    result.map_or_else(|error| error.code, |_| 0)
}

#[derive(Value, Default, Clone, Copy, PartialEq)]
pub enum Team {
    #[default]
    Red,
    Blue,
}

#[derive(Value, Default, Clone)]
pub struct Item {
    pub name: String,
    pub count: u16,
}

/// Has a field of every type, and its `tick` changes each.
#[derive(Entity, Default, Clone)]
#[entity(tick, global)]
pub struct Sample {
    pub flag: bool,
    pub tiny: i8,
    pub small: i16,
    pub medium: i32,
    pub large: i64,
    pub octet: u8,
    pub word: u16,
    pub count: u32,
    pub huge: u64,
    pub narrow: f32,
    pub wide: f64,
    pub flat: Vec2,
    pub solid: Vec3,
    pub turn: Quat,
    pub text: String,
    pub blob: Vec<u8>,
    pub other: Id,
    pub team: Team,
    pub maybe: Option<Item>,
    pub items: Vec<Item>,
    pub prices: BTreeMap<String, i32>,
}

impl Tick for Sample {
    fn tick(&mut self, world: &mut World, dt: f32) {
        self.flag = !self.flag;
        self.tiny -= 1;
        self.small -= 300;
        self.medium -= 70_000;
        self.large -= 5_000_000_000;
        self.octet += 3;
        self.word += 300;
        self.count = world.random().below(4_000_000_000);
        self.huge += 5_000_000_000;
        self.narrow = world.random().f32();
        self.wide = world.random().f64();
        self.flat.y += dt;
        self.solid.z -= dt;
        self.turn = Quat::from_xyzw(0.5, 0.5, 0.5, if self.flag { 0.5 } else { -0.5 });
        self.other = world.current();
        self.team = if world.random().chance(0.5) { Team::Blue } else { Team::Red };
        self.maybe = self.flag.then(|| Item { name: "key".into(), count: 1 });
        match self.items.first_mut() {
            Some(item) => item.count += 1,
            None => {
                self.text += "ø";
                self.blob.extend([0, 255]);
                self.items.push(Item { name: "rope".into(), count: 0 });
                self.prices.extend([("pear".into(), 1), ("fig".into(), -2), ("banana".into(), 3)]);
            }
        }
    }
}

/// In tick 3 each role tries one rule of `tick`. Their ids are consecutive, and follow their roles.
#[derive(Entity, Default)]
#[entity(tick)]
pub struct Runner {
    pub role: u8,
    #[field(position)]
    pub at: Vec2,
    pub value: i32,
    pub seen: Vec<i32>,
    pub word: String,
}

impl Runner {
    fn play(&mut self, world: &mut World) -> Result<()> {
        let own = world.current().cast::<Runner>();
        let (before, after) = (Id::from_raw(own.to_raw() - 1), Id::from_raw(own.to_raw() + 1));
        match self.role {
            1 => {
                self.seen.push(world.get_field(own, Runner::VALUE)?);
                self.seen.push(world.get_field(before, Runner::VALUE)?);
                self.seen.push(code(world.set_field(own, Runner::VALUE, 0)) as i32);
            }
            2 => {
                world.update(before, |runner: &mut Runner| runner.value += 1000)?;
                world.set_field(after, Runner::VALUE, 500)?;
            }
            3 => self.seen = world.column(Runner::VALUE)?,
            4 => {
                world.delete(own)?;
                world.delete::<Runner>(after)?;
            }
            6 => _ = world.create(Runner::default())?,
            7 => self.at.y = f32::NAN,
            8 => {
                self.word += "é🙂";
                world.mark_teleport();
            }
            _ => {}
        }
        Ok(())
    }
}

impl Tick for Runner {
    fn tick(&mut self, world: &mut World, _dt: f32) {
        self.value += 1;
        // This drifts in an SDK that keeps more than an f32 between ticks.
        self.at.x *= 1.0625;
        if world.tick() == 3 {
            self.play(world).unwrap_or_else(log::error);
        }
    }
}

#[derive(Entity)]
#[entity(was = "Hero", on_spawn, on_remove, on_enter, on_stay, on_exit, leaves_with_owner, rewind)]
#[entity(collider = Collider::solid(Shape::ball(2.0)).layer("pawn"))]
pub struct Pawn {
    #[field(position, step = 0.25)]
    pub at: Vec2,
    #[field(rotation)]
    pub facing: f32,
    #[field(sync = once, was = "title")]
    pub name: String,
    #[field(audience = owner)]
    pub health: u8,
    #[field(sync = never)]
    pub stays: u32,
}

impl Default for Pawn {
    fn default() -> Self {
        Self { at: Vec2::ZERO, facing: 0.0, name: String::new(), health: 100, stays: 0 }
    }
}

impl OnSpawn for Pawn {
    fn on_spawn(&mut self, world: &mut World) -> Result<()> {
        self.health -= 10 + world.random().below(10) as u8;
        note!(world, "on-spawn", self.name, world.current())
    }
}

impl OnRemove for Pawn {
    fn on_remove(&self, world: &mut World) -> Result<()> {
        note!(world, "on-remove", self.name, world.current(), self.health, self.stays)
    }
}

impl OnEnter for Pawn {
    fn on_enter(&mut self, world: &mut World, contact: Contact) -> Result<()> {
        let Contact { other, other_collider, trigger, normal, point, depth, .. } = contact;
        let is_zone = contact.other_as::<Zone>().is_some();
        note!(world, "on-contact", "enter", other, other_collider, trigger, is_zone, normal.x, point.x, depth)
    }
}

impl OnStay for Pawn {
    fn on_stay(&mut self, _world: &mut World, _contact: Contact) -> Result<()> {
        self.stays += 1;
        Ok(())
    }
}

impl OnExit for Pawn {
    fn on_exit(&mut self, world: &mut World, contact: Contact) -> Result<()> {
        note!(world, "on-contact", "exit", contact.entity, contact.other)
    }
}

#[derive(Entity, Default)]
#[entity(persistent = false, body = Body::fixed())]
#[entity(collider = Collider::trigger(Shape::cuboid(vec2(8.0, 8.0))).layer("zone"))]
pub struct Zone {
    #[field(position)]
    pub at: Vec2,
}

#[derive(Entity, Default)]
pub struct Barrel {
    #[field(position)]
    pub at: Vec2,
    #[field(rotation)]
    pub angle: f32,
    pub name: String,
    pub weight: u32,
}

/// The map has one. It goes only along the axes, where every language rounds alike.
#[derive(Entity, Default)]
#[entity(tick)]
pub struct Walker {
    #[field(position)]
    pub at: Vec2,
    pub speed: f32,
    pub arrived: bool,
    #[field(sync = never)]
    pub agent: Agent,
}

impl Tick for Walker {
    fn tick(&mut self, world: &mut World, dt: f32) {
        if world.tick() < 30 {
            (self.agent.speed, self.agent.diagonals) = (self.speed, false);
            self.agent.go_to(vec2(56.0, 8.0));
            self.arrived = self.agent.step(world, &mut self.at, dt) == Ok(Travel::Arrived);
        }
    }
}
