//! The commands, events, world data, timers, signals, requests, letters and settings.

use tickhost_guest::prelude::*;

use crate::kinds::Item;

#[derive(Command)]
#[command(input)]
pub struct Step {
    pub to: Vec2,
}

#[derive(Command)]
pub struct Buy {
    pub item: Item,
}

#[derive(Command)]
pub struct Inspect {
    pub other: Session,
}

#[derive(Command)]
pub struct Stop;

#[derive(Event)]
pub struct News {
    pub text: String,
}

#[derive(Event)]
#[event(lane = unordered)]
pub struct Flash;

#[derive(Data, Default)]
pub struct Counts {
    pub frames: u32,
    pub ticks: u32,
    pub contacts: u32,
}

#[derive(Timer)]
pub struct Bell {
    pub pitch: u8,
}

#[derive(Timer)]
pub struct Mend;

#[derive(Signal)]
pub struct Ping {
    pub number: u32,
}

#[derive(Signal)]
#[signal(of = "echo")]
pub struct Pong {
    pub number: u32,
}

#[derive(Request)]
pub struct Asked {
    pub what: String,
}

#[derive(Letter)]
pub struct Gift {
    pub coins: u32,
}

#[derive(Settings)]
pub struct Rules {
    pub motto: String,
    pub lives: u32,
    pub scale: f32,
    pub hard: bool,
}

impl Default for Rules {
    fn default() -> Self {
        Self { motto: String::new(), lives: 3, scale: 1.0, hard: false }
    }
}

#[derive(Value)]
pub struct OldGhost {
    pub coins: u32,
}
