//! How long each phase of a tick took, by a stopwatch that the room is lent.

use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Swaps, new instances, and attempts that failed.
    Load,
    /// The start of the tick, input and timers.
    Events,
    /// The entities' ticks and the game's.
    Game,
    /// The step, the contact hooks and the end of the tick.
    Collision,
    Commit,
}

impl Phase {
    pub const ALL: [Self; 5] = [Self::Load, Self::Events, Self::Game, Self::Collision, Self::Commit];

    pub fn name(self) -> &'static str {
        ["load", "events", "game", "collision", "commit"][self as usize]
    }
}

#[derive(Default)]
pub(crate) struct Laps {
    stopwatch: Option<fn() -> Duration>,
    last: Duration,
    pub times: [Duration; Phase::ALL.len()],
}

impl Laps {
    pub fn start(stopwatch: Option<fn() -> Duration>) -> Self {
        Self { stopwatch, last: stopwatch.map_or(Duration::ZERO, |read| read()), ..Self::default() }
    }

    /// Zero if there is no stopwatch.
    pub fn now(&self) -> Duration {
        self.stopwatch.map_or(Duration::ZERO, |read| read())
    }

    pub fn end(&mut self, phase: Phase) {
        if let Some(now) = self.stopwatch.map(|read| read()) {
            self.times[phase as usize] += now.saturating_sub(std::mem::replace(&mut self.last, now));
        }
    }
}
