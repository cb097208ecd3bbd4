//! When ticks are due, and how long each is.

use std::time::Duration;

use crate::ServerConfig;

pub(crate) struct Pacer {
    pub period: Duration,
    max_delta: Duration,
    variable_step: bool,
    /// Always a whole number of periods after the start, so that lateness doesn't add up.
    deadline: Duration,
    last_wake_up: Duration,
    /// Ticks of the last wake-up that are still to run.
    owed: u32,
}

pub(crate) struct Due {
    pub dt: Duration,
    /// In the first tick of a wake-up, the time since the last one.
    pub elapsed: Option<Duration>,
    pub late: Duration,
    /// Earlier ticks that will never run.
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
            owed: 0,
        }
    }

    /// That of the next tick to run.
    pub fn deadline(&self) -> Duration {
        self.deadline.saturating_sub(self.period * self.owed)
    }

    pub fn is_catching_up(&self) -> bool {
        self.owed > 0
    }

    /// None before the deadline.
    pub fn next(&mut self, now: Duration) -> Option<Due> {
        let late = now.checked_sub(self.deadline())?;
        if self.owed > 0 {
            self.owed -= 1;
            return Some(Due { dt: self.period, elapsed: None, late, dropped_ticks: 0 });
        }
        let due = self.pass(now);
        let elapsed = now.saturating_sub(std::mem::replace(&mut self.last_wake_up, now));
        let kept = due.min((self.max_delta.as_nanos() / self.period.as_nanos()).min(u32::MAX.into()) as u64);
        let dt = if self.variable_step { elapsed.min(self.max_delta) } else { self.period };
        self.owed = if self.variable_step { 0 } else { kept as u32 - 1 };
        Some(Due { dt, elapsed: Some(elapsed), late, dropped_ticks: due - kept })
    }

    /// Gives up every tick that is due by then, and returns how many that is.
    pub fn skip_to(&mut self, time: Duration) -> u64 {
        u64::from(std::mem::take(&mut self.owed)) + self.pass(time)
    }

    /// Moves the deadline past `time`, and returns over how many.
    fn pass(&mut self, time: Duration) -> u64 {
        let Some(late) = time.checked_sub(self.deadline).map(|late| late.as_nanos()) else { return 0 };
        let period = self.period.as_nanos();
        self.deadline = time.saturating_add(Duration::from_nanos((period - late % period) as u64));
        (late / period + 1) as u64
    }
}
