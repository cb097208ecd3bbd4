//! What is the same in both versions of the shop.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use tickhost_guest::prelude::*;

use crate::mode::Mode;

// These belong to the instance, so a swap or a recovery resets them.
static TICKS_RUN: AtomicU32 = AtomicU32::new(0);
static RECOVERED: AtomicBool = AtomicBool::new(false);

#[derive(Entity, Default)]
#[entity(tick, collider = Shape::ball(1.0))]
pub struct Crate {
    #[field(position)]
    at: Vec2,
}

impl Tick for Crate {
    fn tick(&mut self, world: &mut World, _dt: f32) {
        self.at.x += if Mode::Hurries.is_on() && world.tick() > 30 { 2.0 } else { 1.0 };
    }
}

#[derive(Entity, Default)]
#[entity(persistent = false)]
pub struct Spark {
    #[field(position)]
    at: Vec2,
}

#[derive(Data, Default)]
pub struct Ledger {
    ticks: u32,
    joins: u32,
    leaves: u32,
    swapped: u32,
    recovered: u32,
    restored: u32,
    /// How many ticks the instance before the last swap ran, or 0 if it handed nothing over.
    handed: u32,
    beats: u32,
}

/// Replies with the new crate's id.
#[derive(Command)]
pub struct Make;

#[derive(Command)]
pub struct Save;

#[derive(Command)]
pub struct Crash;

pub fn load(world: &mut World, reason: Load) -> Result<()> {
    if Mode::RefusesToLoad.is_on() {
        return Err("the shop is closed".into());
    }
    RECOVERED.store(reason == Load::Recovered, Relaxed);
    let handed = world.handover().and_then(|bytes| bytes.try_into().ok()).map_or(0, u32::from_le_bytes);
    world.update_data(|ledger: &mut Ledger| match reason {
        Load::Swapped => (ledger.swapped, ledger.handed) = (ledger.swapped + 1, handed),
        Load::Recovered => ledger.recovered += 1,
        Load::Restored => ledger.restored += 1,
        _ => {}
    })
}

pub fn start(world: &mut World) -> Result<()> {
    for _ in 0..10 {
        make(world)?;
    }
    world.create_many([0.0, 1.0, 2.0].map(|x| Spark { at: vec2(x, -10.0) }).into())?;
    Ok(())
}

pub fn tick(world: &mut World) -> Result<()> {
    let earlier = TICKS_RUN.fetch_add(1, Relaxed);
    if Mode::PanicsInTick.is_on() || (Mode::PanicsLater.is_on() && (earlier >= 40 || RECOVERED.load(Relaxed)))
    {
        panic!("the shop is on fire");
    }
    while Mode::Hangs.is_on() {}
    world.update_data(|ledger: &mut Ledger| ledger.ticks += 1)
}

pub fn hand_over() -> Vec<u8> {
    TICKS_RUN.load(Relaxed).to_le_bytes().into()
}

pub fn join(world: &mut World, session: Session, player: impl Entity) -> Result<()> {
    world.create_owned(session, player)?;
    world.update_data(|ledger: &mut Ledger| ledger.joins += 1)
}

pub fn leave(world: &mut World) -> Result<()> {
    world.update_data(|ledger: &mut Ledger| ledger.leaves += 1)
}

pub fn beat(world: &mut World) -> Result<()> {
    world.update_data(|ledger: &mut Ledger| ledger.beats += 1)
}

/// Refuses any number but the next, so an input that is lost, repeated or out of order shows.
pub fn count(inputs: &mut u32, n: u32) -> Result<u32> {
    assert!(!Mode::PanicsInCount.is_on(), "the till is jammed");
    if n != *inputs + 1 {
        return Err(format!("expected {}, got {n}", *inputs + 1).into());
    }
    *inputs = n;
    Ok(n)
}

/// Each crate has a lane of its own.
pub fn make(world: &mut World) -> Result<Id<Crate>> {
    let lane = world.count::<Crate>()? as f32;
    world.create(Crate { at: vec2(0.0, 10.0 * lane) })
}

pub fn crash() {
    panic!("a customer crashed the shop");
}
