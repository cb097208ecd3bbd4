//! Calls to `on-timer` after some game time.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::Duration;

use foldhash::HashMap;
use tickhost_schema::{EntityId, ErrorCode, Result, TimerId, Value};

use super::World;
use super::journal::Undo;
use crate::config::within;
use crate::registry::Blob;

/// A delay of 0.1 in an f32 is a little over two ticks of 0.05. It should still take two.
const TOLERANCE: Duration = Duration::from_micros(10);
const MAX_SECONDS: f64 = 1e10;

#[derive(Default)]
pub(super) struct Timers {
    by_handle: HashMap<u64, Timer>,
    by_due: BTreeSet<(Duration, u64)>,
    by_entity: BTreeSet<(EntityId, u64)>,
    /// How many there are, and their bytes.
    by_sort: BTreeMap<u32, (usize, usize)>,
}

#[derive(Clone)]
pub(crate) struct Timer {
    pub sort: TimerId,
    pub due: Duration,
    /// Zero if it doesn't repeat.
    pub interval: Duration,
    pub entity: EntityId,
    pub payload: Blob,
}

impl Timer {
    pub fn bytes(&self) -> usize {
        192 + self.payload.len()
    }
}

impl Timers {
    pub fn replace(&mut self, handle: u64, new: Option<Timer>) -> Option<Timer> {
        let old = self.by_handle.remove(&handle);
        if let Some(old) = &old {
            self.by_due.remove(&(old.due, handle));
            self.by_entity.remove(&(old.entity, handle));
            let totals = self.by_sort.entry(old.sort.0).or_default();
            *totals = (totals.0 - 1, totals.1 - old.bytes());
        }
        if let Some(new) = new {
            self.by_due.insert((new.due, handle));
            self.by_entity.extend((new.entity != EntityId::NONE).then_some((new.entity, handle)));
            let totals = self.by_sort.entry(new.sort.0).or_default();
            *totals = (totals.0 + 1, totals.1 + new.bytes());
            self.by_handle.insert(handle, new);
        }
        old
    }

    pub fn totals(&self, sorts: Range<u32>) -> (usize, usize) {
        self.by_sort.range(sorts).fold((0, 0), |sum, (_, totals)| (sum.0 + totals.0, sum.1 + totals.1))
    }

    pub fn in_order(&self) -> impl Iterator<Item = (u64, &Timer)> {
        self.by_due.iter().map(|(_, handle)| (*handle, &self.by_handle[handle]))
    }
}

impl World {
    /// Starts a timer and returns its handle. It fires in the first later tick by which `delay` seconds
    /// have passed, then every `interval` if that is positive. It ends with `entity`, if there is one.
    pub fn start_timer(
        &mut self,
        sort: TimerId,
        delay: f64,
        interval: f64,
        entity: EntityId,
        payload: &Value,
    ) -> Result<u64> {
        let declared = self.schema.timer(sort)?;
        let payload = declared.ty.encoded(payload).map_err(|error| error.at(&declared.name))?;
        let (delay, interval) = (seconds("delay", delay)?, seconds("interval", interval)?);
        if entity != EntityId::NONE {
            self.registry.living(entity)?;
        }
        self.value_fits(payload.len())?;
        self.mod_may_start_timer()?;
        within(self.timers.by_handle.len() + 1, self.limits.max_timers, "max_timers")?;
        let timer =
            Timer { sort, due: self.time.saturating_add(delay), interval, entity, payload: payload.into() };
        self.afford(0)?;
        self.state_after(timer.bytes(), 0)?;
        let handle = self.counters.next_timer;
        self.counters.next_timer += 1;
        self.replace_timer(handle, Some(timer));
        Ok(handle)
    }

    /// Returns whether the timer was still running.
    pub fn cancel_timer(&mut self, handle: u64) -> bool {
        let running = self.timers.by_handle.contains_key(&handle);
        if running {
            self.replace_timer(handle, None);
        }
        running
    }

    /// Until it next fires, or none if it isn't running.
    pub fn timer_remaining(&self, handle: u64) -> Option<Duration> {
        Some(self.timers.by_handle.get(&handle)?.due.saturating_sub(self.time))
    }

    /// None if it isn't running.
    pub fn timer_sort(&self, handle: u64) -> Option<TimerId> {
        Some(self.timers.by_handle.get(&handle)?.sort)
    }

    fn replace_timer(&mut self, handle: u64, new: Option<Timer>) {
        self.counters.state_bytes += new.as_ref().map_or(0, Timer::bytes);
        let old = self.timers.replace(handle, new);
        self.counters.state_bytes -= old.as_ref().map_or(0, Timer::bytes);
        self.journal.push(Undo::Timer(handle, old.map(Box::new)));
    }

    pub(super) fn cancel_timers_of(&mut self, entity: EntityId) {
        while let Some(&(_, handle)) = self.timers.by_entity.range((entity, 0)..=(entity, u64::MAX)).next() {
            self.replace_timer(handle, None);
        }
    }

    pub(crate) fn due_timers(&self) -> Vec<u64> {
        self.timers
            .by_due
            .range(..=(self.time.saturating_add(TOLERANCE), u64::MAX))
            .map(|due| due.1)
            .collect()
    }

    /// Ends a due timer or sets it for its next turn. None if it was cancelled meanwhile.
    pub(crate) fn fire_timer(&mut self, handle: u64) -> Option<Timer> {
        let timer = self.timers.by_handle.get(&handle)?.clone();
        let due = timer.due.saturating_add(timer.interval).max(self.time);
        self.replace_timer(handle, (!timer.interval.is_zero()).then(|| Timer { due, ..timer.clone() }));
        Some(timer)
    }
}

fn seconds(name: &str, seconds: f64) -> Result<Duration> {
    if !(0.0..=MAX_SECONDS).contains(&seconds) {
        return Err(ErrorCode::INVALID
            .because(format!("a {name} must be from 0 to {MAX_SECONDS:e} seconds, not {seconds}")));
    }
    Ok(Duration::from_secs_f64(seconds).max(Duration::from_nanos((seconds > 0.0).into())))
}
