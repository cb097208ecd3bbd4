//! How long a guest may run. It is CPU time, so a busy machine fails no game.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};
use wasmtime::Engine;

const MIN_WAIT: Duration = Duration::from_millis(1);
const MAX_WAIT: Duration = Duration::from_secs(1);

/// CPU time on one thread at a time.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    name: &'static str,
    limit: Duration,
    spent: Duration,
    /// This thread's clock when the budget last started to run, unless it is paused.
    since: Option<Duration>,
}

#[derive(Debug, thiserror::Error)]
#[error("it ran out of CPU time: {name} is {limit:?}")]
pub(crate) struct OverBudget {
    name: &'static str,
    limit: Duration,
}

impl Budget {
    pub fn start(name: &'static str, limit: Duration) -> Self {
        Self { since: Some(rough_thread_time()), ..Self::paused(name, limit) }
    }

    pub fn paused(name: &'static str, limit: Duration) -> Self {
        Self { name, limit, spent: Duration::ZERO, since: None }
    }

    fn spent(&self) -> Duration {
        self.spent + self.since.map_or(Duration::ZERO, |since| rough_thread_time().saturating_sub(since))
    }

    pub fn remaining(&self) -> Result<Duration, OverBudget> {
        self.limit.checked_sub(self.spent()).ok_or(OverBudget { name: self.name, limit: self.limit })
    }

    /// Stops counting until [`Budget::resume`], which may be on another thread.
    pub fn pause(&mut self) {
        (self.spent, self.since) = (self.spent(), None);
    }

    pub fn resume(&mut self) {
        self.since.get_or_insert_with(rough_thread_time);
    }
}

/// Makes the calling thread yield to those that run ticks. Only Linux has a priority per thread.
pub fn lower_thread_priority() {
    if cfg!(target_os = "linux") {
        _ = rustix::process::nice(10);
    }
}

/// The CPU time that the calling thread has used.
pub fn thread_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// Reading a thread's clock is a system call, and reading the wall's isn't. So for a moment after each reading the wall
/// stands in, which is off by no more than that moment.
fn rough_thread_time() -> Duration {
    const MOMENT: Duration = Duration::from_micros(100);
    thread_local!(static READING: Cell<Option<(Instant, Duration)>> = const { Cell::new(None) });
    let now = Instant::now();
    match READING.get().map(|(then, time)| (now - then, time)) {
        Some((passed, time)) if passed < MOMENT => time + passed,
        _ => {
            let time = thread_time();
            READING.set(Some((Instant::now(), time)));
            time
        }
    }
}

/// Advances an engine's epoch, which makes running guests check their budget.
///
/// CPU time passes no faster than real time. So it is enough to wake once per budget, and again when a guest
/// that is still running could have spent the rest of its own. An idle host is woken rarely.
#[derive(Clone)]
pub(crate) struct Watchdog(Arc<Alarm>);

struct Alarm {
    period_us: AtomicU64,
    due: Mutex<Instant>,
    brought_forward: Condvar,
    /// The epoch, which an engine doesn't let us read.
    rounds: AtomicU64,
}

impl Alarm {
    fn period(&self) -> Duration {
        Duration::from_micros(self.period_us.load(Ordering::Relaxed))
    }
}

impl Watchdog {
    /// It lives as long as the engine.
    pub fn spawn(engine: &Engine, shortest_budget: Duration) -> std::io::Result<Self> {
        let (engine, period) = (engine.weak(), shortest_budget.clamp(MIN_WAIT, MAX_WAIT));
        let watchdog = Self(Arc::new(Alarm {
            period_us: (period.as_micros() as u64).into(),
            due: Instant::now().into(),
            brought_forward: Condvar::new(),
            rounds: 0.into(),
        }));
        let shared = watchdog.0.clone();
        std::thread::Builder::new().name("tickhost-epoch".into()).spawn(move || {
            let mut due = shared.due.lock().unwrap_or_else(PoisonError::into_inner);
            loop {
                while let Some(wait) = due.checked_duration_since(Instant::now()) {
                    due = shared
                        .brought_forward
                        .wait_timeout(due, wait)
                        .unwrap_or_else(PoisonError::into_inner)
                        .0;
                }
                *due = Instant::now() + shared.period();
                let Some(engine) = engine.upgrade() else { return };
                engine.increment_epoch();
                shared.rounds.fetch_add(1, Ordering::Relaxed);
            }
        })?;
        Ok(watchdog)
    }

    #[inline]
    pub fn rounds(&self) -> u64 {
        self.0.rounds.load(Ordering::Relaxed)
    }

    /// For a budget that starts now, and may be shorter than those that the watchdog was made for.
    pub fn expect(&self, budget: Duration) {
        if budget < self.0.period() {
            self.wake_within(budget);
        }
    }

    /// For budgets that run at any moment of a tick. It then wakes this often for good.
    pub fn hasten(&self, period: Duration) {
        self.expect(period);
        self.0.period_us.fetch_min(period.max(MIN_WAIT).as_micros() as u64, Ordering::Relaxed);
    }

    pub fn wake_within(&self, time: Duration) {
        let latest = Instant::now() + time.clamp(MIN_WAIT, MAX_WAIT);
        let mut due = self.0.due.lock().unwrap_or_else(PoisonError::into_inner);
        if latest < *due {
            *due = latest;
            self.0.brought_forward.notify_one();
        }
    }
}
