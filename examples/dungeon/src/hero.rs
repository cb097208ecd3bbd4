//! Heroes: how they walk, strike and fall.

use tickhost_guest::prelude::*;

use crate::bag::{self, Bag, Stored};
use crate::level;
use crate::monster::{self, Monster};

pub const RADIUS: f32 = 5.0;
pub const FULL_HEALTH: u8 = 6;
const SPEED: f32 = 80.0;
/// Of the sword and of the hand.
const REACH: f32 = 26.0;
const SWING_SECONDS: f32 = 0.45;
const RISE_SECONDS: f32 = 3.0;
const MAX_NAME_CHARS: usize = 16;

#[derive(Entity, Default)]
#[entity(tick, leaves_with_owner)]
pub struct Hero {
    #[field(position, step = 0.1)]
    pub at: Vec2,
    #[field(sync = once)]
    pub name: String,
    /// At 0 the hero lies where it fell, until `Rise`.
    pub health: u8,
    #[field(audience = owner)]
    pub bag: Bag,
    /// The bag's key in the store, and the version that the copy has.
    #[field(sync = never)]
    pub owner: String,
    #[field(sync = never)]
    pub bag_version: u64,
    /// It is in a portal, where it can do nothing and nothing can hurt it.
    pub is_leaving: bool,
    #[field(sync = never)]
    pub silent_until: f64,
    #[field(sync = never)]
    pub steer: Steer,
    #[field(sync = never)]
    cooldown: f32,
}

/// It holds until the next one.
#[derive(Command, Value, Clone, Copy, Default)]
pub struct Steer {
    pub heading: Vec2,
    pub striking: bool,
}

/// Goes to those who see the hero.
#[derive(Event)]
pub struct Swung {
    reach: f32,
}

#[derive(Timer)]
pub struct Rise;

impl Hero {
    pub fn new(world: &World, name: &str, at: Vec2, Stored { owner, version, bag }: Stored) -> Self {
        let name: String = name.trim().chars().take(MAX_NAME_CHARS).collect();
        let name = if name.is_empty() { format!("Hero {}", world.random().below(100)) } else { name };
        Self { at, name, health: FULL_HEALTH, bag, owner, bag_version: version, ..default() }
    }

    pub fn is_about(&self) -> bool {
        self.health > 0 && !self.is_leaving
    }

    pub fn within_reach<T>(&self, things: Vec<(Id<T>, Vec2)>) -> Option<Id<T>> {
        things.into_iter().find(|(_, at)| self.can_reach(*at)).map(|(id, _)| id)
    }

    fn can_reach(&self, at: Vec2) -> bool {
        self.is_about() && self.at.distance(at) < REACH
    }

    fn act(&mut self, world: &mut World, dt: f32) -> Result<()> {
        self.at = level::slide(world, RADIUS, self.at, self.steer.heading * SPEED * dt)?;
        self.cooldown = (self.cooldown - dt).max(0.0);
        if self.steer.striking && self.cooldown == 0.0 {
            self.cooldown = SWING_SECONDS;
            self.strike(world)?;
        }
        Ok(())
    }

    /// The sword goes all the way round, but not through walls.
    fn strike(&mut self, world: &mut World) -> Result<()> {
        for (monster, at) in world.values(Monster::AT)? {
            if self.can_reach(at)
                && world.is_clear(self.at, at, 0.0)?
                && let gold @ 1.. = monster::wound(world, monster, self.at)?
            {
                bag::add(&self.owner, Bag { gold, ..default() })?;
            }
        }
        world.send_to_viewers(world.current(), Swung { reach: REACH })
    }
}

impl Tick for Hero {
    fn tick(&mut self, world: &mut World, dt: f32) {
        if self.is_about() {
            self.act(world, dt).unwrap_or_else(log::error);
        }
    }
}

pub fn wound(world: &mut World, id: Id<Hero>) -> Result<()> {
    let mut hero = world.get(id)?;
    hero.health = hero.health.saturating_sub(1);
    if hero.health == 0 {
        bag::halve_gold(&hero.owner)?;
        world.start_timer(When::after(RISE_SECONDS).on(id), Rise)?;
    }
    world.set(id, &hero)
}
