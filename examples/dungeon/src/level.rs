//! What the game makes of its map. Save the map in Tiled while `--watch` runs, and the world follows.

use tickhost_guest::prelude::*;

use crate::chest::Chest;
use crate::door::Door;
use crate::hero::Hero;
use crate::monster::Monster;
use crate::portal::{Portal, ZONES};

fn file(world: &World) -> String {
    let room = world.room_name();
    format!("{}.tmj", if ZONES.contains(&room.as_str()) { &room } else { "lobby" })
}

/// Building the same map again changes only what was edited, so this is safe in every `on_load`.
pub fn build(world: &mut World) -> Result<()> {
    let plan = MapPlan::new(&file(world)).walls("Walls");
    world.build_map(plan.spawn::<Monster>().spawn::<Door>().spawn::<Chest>().spawn::<Portal>())?;

    // An edit may have put a wall where a hero stands.
    for (hero, at) in world.values(Hero::AT)? {
        if !world.is_open(at)? {
            world.teleport(hero, start(world)?)?;
        }
    }
    Ok(())
}

/// A start point needs no entity, so it is read straight from the map.
pub fn start(world: &World) -> Result<Vec2> {
    let starts = world.map(&file(world))?.objects("Start")?;
    Ok(world.random().pick(&starts).ok_or("the map has no object of the class Start")?.shape.centre)
}

/// Where a body ends up that moves along whatever is in its way. Only walls and shut doors have colliders.
pub fn slide(world: &World, radius: f32, from: Vec2, motion: Vec2) -> Result<Vec2> {
    Ok(world.slide(&Shape::ball(radius), from, motion, Walk::default(), default())?.position)
}
