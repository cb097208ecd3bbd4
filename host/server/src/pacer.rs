//! When ticks are due, and how long each is.

use std::time::Duration;

use crate::ServerConfig;

pub(crate) struct Pacer {
    period: Duration,
    max_delta: Duration,
    variable_step: bool,
    /// Always a whole number of periods after the start, so that lateness doesn't add up.
    deadline: Duration,
    last_wake_up: Duration,
}

/// The work of one wake-up.
pub(crate) struct WakeUp {
    pub ticks: u64,
    pub dt: Duration,
    pub elapsed: Duration,
    pub dropped_ticks: u64,
}

impl Pacer {
    pub fn new(period: Duration, config: &ServerConfig, now: Duration) -> Self {
        Self {
            period,
            max_delta: config.max_delta.max(period),
            variable_step: config.variable_step,
            deadline: now.saturating_add(period),
            last_wake_up: now,
        }
    }

    pub fn deadline(&self) -> Duration {
        self.deadline
    }

    /// None before the deadline.
    pub fn wake_up(&mut self, now: Duration) -> Option<WakeUp> {
        let (late, period) = (now.checked_sub(self.deadline)?.as_nanos(), self.period.as_nanos());
        self.deadline = now.saturating_add(Duration::from_nanos((period - late % period) as u64));
        let elapsed = now.saturating_sub(std::mem::replace(&mut self.last_wake_up, now));
        let due = late / period + 1;
        let kept = due.min(self.max_delta.as_nanos() / period);
        let (ticks, dt) =
            if self.variable_step { (1, elapsed.min(self.max_delta)) } else { (kept as u64, self.period) };
        Some(WakeUp { ticks, dt, elapsed, dropped_ticks: (due - kept) as u64 })
    }
}
