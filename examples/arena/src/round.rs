//! The clock and the scores. Both are world data, which every client gets whenever it changes.

use std::cmp::Reverse;

use tickhost_guest::prelude::*;

use crate::Rules;
use crate::ship::Ship;

const BREAK_SECONDS: u32 = 5;

#[derive(Data, Default)]
pub struct Round {
    seconds_left: u32,
    /// Set during the break between rounds.
    winner: Option<Pilot>,
}

#[derive(Data, Default)]
pub struct Scoreboard {
    /// Best first.
    pilots: Vec<Pilot>,
}

#[derive(Value, Default)]
pub struct Pilot {
    ship: Id<Ship>,
    name: String,
    hue: u16,
    gems: u32,
}

/// For mods.
#[derive(Signal)]
pub struct RoundStarted;

impl Pilot {
    pub fn of(id: Id<Ship>, ship: &Ship) -> Self {
        Self { ship: id, name: ship.name.clone(), hue: ship.hue, gems: ship.gems }
    }
}

pub fn start(world: &mut World) -> Result<()> {
    for ship in world.ids::<Ship>()? {
        world.set_field(ship, Ship::GEMS, 0)?;
    }
    world.signal(RoundStarted)?;
    world.set_data(Round { seconds_left: world.settings::<Rules>().round_seconds, winner: None })
}

pub fn count_down(world: &mut World) -> Result<()> {
    let round = world.data::<Round>()?;
    if round.seconds_left > 1 {
        return world.set_data(Round { seconds_left: round.seconds_left - 1, ..round });
    }
    let leader = world.data::<Scoreboard>()?.pilots.into_iter().next();
    if round.winner.is_none() && leader.is_some() {
        world.set_data(Round { seconds_left: BREAK_SECONDS, winner: leader })
    } else {
        start(world)
    }
}

pub fn rank(world: &mut World) -> Result<()> {
    let mut pilots: Vec<_> = world.all::<Ship>()?.iter().map(|(id, ship)| Pilot::of(*id, ship)).collect();
    pilots.sort_by_key(|pilot| (Reverse(pilot.gems), pilot.ship));
    world.set_data(Scoreboard { pilots })
}
