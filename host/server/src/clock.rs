//! Time, real or manual.

use std::sync::{Arc, LazyLock, Mutex};
use std::thread::{self, Thread};
use std::time::{Duration, Instant, SystemTime};

use crate::lock;

/// What a [`Server`](crate::Server) knows of time.
pub trait Clock: Send {
    /// The time since some fixed moment. It never goes back.
    fn now(&self) -> Duration;

    /// Milliseconds since 1970.
    fn utc_ms(&self) -> u64;

    /// Waits until `now` reaches `deadline`. It may return early, and must when its thread is
    /// [unparked](Thread::unpark), which is how a loop is stopped.
    fn sleep_until(&self, deadline: Duration);
}

/// The system's clock.
#[derive(Clone, Copy, Debug, Default)]
pub struct RealClock(());

/// What every [`RealClock`] says.
pub(crate) fn now() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

impl Clock for RealClock {
    fn now(&self) -> Duration {
        now()
    }

    fn utc_ms(&self) -> u64 {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
    }

    fn sleep_until(&self, deadline: Duration) {
        thread::park_timeout(deadline.saturating_sub(self.now()));
    }
}

/// A clock that moves only when it is told to. It starts at zero, in 1970. Clones share the time.
#[derive(Clone, Debug, Default)]
pub struct ManualClock(Arc<Mutex<Dial>>);

#[derive(Debug, Default)]
struct Dial {
    now: Duration,
    sleepers: Vec<Thread>,
}

impl ManualClock {
    pub fn advance(&self, time: Duration) {
        let mut dial = lock(&self.0);
        dial.now = dial.now.saturating_add(time);
        dial.sleepers.drain(..).for_each(|sleeper| sleeper.unpark());
    }
}

impl Clock for ManualClock {
    fn now(&self) -> Duration {
        lock(&self.0).now
    }

    fn utc_ms(&self) -> u64 {
        self.now().as_millis() as u64
    }

    fn sleep_until(&self, deadline: Duration) {
        let mut dial = lock(&self.0);
        if dial.now < deadline {
            dial.sleepers.push(thread::current());
            drop(dial);
            thread::park();
        }
    }
}
