//! Monsters: they chase heroes around the walls, and go home when none is near.

use tickhost_guest::prelude::*;

use crate::hero::{self, Hero};
use crate::level;

const RADIUS: f32 = 5.0;
/// A monster hears a hero this far away, also through walls.
const HEARING: f32 = 104.0;
const BITE_REACH: f32 = 12.0;
/// How long it must be at a hero's side for each bite.
const BITE_SECONDS: f32 = 0.5;
const KNOCKBACK: f32 = 12.0;
const REVIVE_SECONDS: f32 = 25.0;

/// `breed`, `speed`, `health` and `gold` come from the object's properties in the map.
#[derive(Entity, Default)]
#[entity(tick, on_spawn)]
pub struct Monster {
    #[field(position, step = 0.1)]
    pub at: Vec2,
    #[field(sync = once)]
    breed: Breed,
    #[field(sync = never)]
    speed: f32,
    /// At 0 it is dead, until `Revive`.
    pub health: u8,
    #[field(sync = never)]
    gold: u32,
    #[field(sync = once)]
    full_health: u8,
    #[field(sync = never)]
    home: Vec2,
    #[field(sync = never)]
    agent: Agent,
    #[field(sync = never)]
    windup: f32,
}

#[derive(Value, Default)]
enum Breed {
    #[default]
    Slime,
    Bat,
    Skeleton,
    Wraith,
}

#[derive(Timer)]
pub struct Revive;

impl OnSpawn for Monster {
    fn on_spawn(&mut self, _world: &mut World) -> Result<()> {
        // An object without the property would be born dead.
        self.health = self.health.max(1);
        (self.home, self.full_health) = (self.at, self.health);
        self.agent = Agent::new(self.speed).stopping_at(BITE_REACH).with_radius(RADIUS);
        Ok(())
    }
}

impl Tick for Monster {
    fn tick(&mut self, world: &mut World, dt: f32) {
        if self.health > 0 {
            self.hunt(world, dt).unwrap_or_else(log::error);
        }
    }
}

impl Monster {
    fn hunt(&mut self, world: &mut World, dt: f32) -> Result<()> {
        let mut heroes = world.all::<Hero>()?;
        heroes.retain(|(_, hero)| hero.is_about() && hero.at.distance(self.at) < HEARING);
        let prey = heroes.iter().min_by_key(|(_, hero)| hero.at.distance(self.at) as u32);

        self.agent.go_to(prey.map_or(self.home, |(_, hero)| hero.at));
        let travel = self.agent.step(world, &mut self.at, dt)?;

        // An agent hasn't arrived while a wall is between, so no bite goes through one.
        if let (Some((hero, _)), Travel::Arrived) = (prey, travel) {
            self.windup += dt;
            if self.windup >= BITE_SECONDS {
                self.windup = 0.0;
                hero::wound(world, *hero)?;
            }
        }
        Ok(())
    }
}

/// Returns the gold that the blow has earned.
pub fn wound(world: &mut World, id: Id<Monster>, from: Vec2) -> Result<u32> {
    let mut monster = world.get(id)?;
    let Some(health) = monster.health.checked_sub(1) else { return Ok(0) };
    let push = (monster.at - from).normalize_or_zero() * KNOCKBACK;
    (monster.health, monster.at) = (health, level::slide(world, RADIUS, monster.at, push)?);
    world.set(id, &monster)?;
    if health > 0 {
        return Ok(0);
    }
    world.start_timer(When::after(REVIVE_SECONDS).on(id), Revive)?;
    Ok(monster.gold)
}

pub fn revive(world: &mut World, id: Id<Monster>) -> Result<()> {
    let monster = world.get(id)?;
    world.set_field(id, Monster::HEALTH, monster.full_health)?;
    world.teleport(id, monster.home)
}
