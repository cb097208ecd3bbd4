//! When a timer fires, and the handle of a running one.

use crate::{Id, raw};

/// When a timer fires, in seconds of game time. See [`World::start_timer`](crate::World::start_timer).
#[derive(Clone, Copy, Debug)]
pub struct When {
    pub(crate) delay: f64,
    pub(crate) interval: f64,
    pub(crate) entity: Id,
}

impl When {
    /// Once, in the first later tick by which that much time has passed.
    pub fn after(seconds: impl Into<f64>) -> Self {
        Self { delay: seconds.into(), interval: 0.0, entity: Id::NONE }
    }

    /// Again and again, at most once a tick. The first time is one interval from now.
    pub fn every(seconds: impl Into<f64>) -> Self {
        let seconds = seconds.into();
        Self::after(seconds).then_every(seconds)
    }

    /// Repeats after the first time.
    pub fn then_every(self, seconds: impl Into<f64>) -> Self {
        Self { interval: seconds.into(), ..self }
    }

    /// Ties the timer to an entity: it ends with it, and its handler can take it as a parameter.
    pub fn on<T>(self, entity: Id<T>) -> Self {
        Self { entity: entity.any(), ..self }
    }
}

/// A timer that was started. It can be kept in a field; the default is a timer that isn't running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TimerHandle(u64);

impl TimerHandle {
    pub const fn from_raw(handle: u64) -> Self {
        Self(handle)
    }

    pub const fn to_raw(self) -> u64 {
        self.0
    }

    /// Returns whether the timer was still running.
    pub fn cancel(self) -> bool {
        raw::timers::cancel(self.0)
    }

    /// Seconds until it next fires, or none if it isn't running.
    pub fn remaining(self) -> Option<f64> {
        raw::timers::remaining(self.0)
    }
}
