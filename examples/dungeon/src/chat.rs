//! Chat, which all rooms share through a topic.

use tickhost_guest::prelude::*;

use crate::hero::Hero;

pub const TOPIC: &str = "chat";
const MAX_CHARS: usize = 120;
const PAUSE_SECONDS: f64 = 0.5;

#[derive(Command)]
pub struct Say {
    text: String,
}

/// A letter between the rooms, and then an event for their players.
#[derive(Letter, Event)]
pub struct Said {
    name: String,
    room: String,
    text: String,
}

pub fn say(world: &World, hero: &mut Hero, Say { text }: Say) -> Result<()> {
    if world.time() < hero.silent_until {
        return Err("Not so fast".into());
    }
    hero.silent_until = world.time() + PAUSE_SECONDS;
    let text = text.trim().chars().take(MAX_CHARS).collect();
    post::publish(TOPIC, Said { name: hero.name.clone(), room: world.room_name(), text })
}
