//! How long a guest may run. It is CPU time, so a busy machine fails no game.

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};
use wasmtime::Engine;

/// CPU time on one thread at a time. Reading that clock is a system call, so it is read when the epoch
/// advances rather than around each hook.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    name: &'static str,
    limit: Duration,
    spent: Duration,
    /// This thread's clock when the budget last started to run.
    since: Duration,
}

#[derive(Debug, thiserror::Error)]
#[error("it ran out of CPU time: {name} is {limit:?}")]
pub(crate) struct OverBudget {
    name: &'static str,
    limit: Duration,
}

impl Budget {
    pub fn start(name: &'static str, limit: Duration) -> Self {
        Self { name, limit, spent: Duration::ZERO, since: thread_time() }
    }

    pub fn check(&self) -> Result<(), OverBudget> {
        let over = self.spent + thread_time().saturating_sub(self.since) > self.limit;
        if over { Err(OverBudget { name: self.name, limit: self.limit }) } else { Ok(()) }
    }

    /// Stops counting until [`Budget::resume`], which may be on another thread.
    pub fn pause(&mut self) {
        self.spent += thread_time().saturating_sub(self.since);
    }

    pub fn resume(&mut self) {
        self.since = thread_time();
    }
}

fn thread_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// Makes running guests check their budget a few times within it, for as long as the engine lives.
pub(crate) fn spawn_ticker(engine: &Engine, budget: Duration) -> std::io::Result<()> {
    let (engine, period) =
        (engine.weak(), (budget / 5).clamp(Duration::from_millis(1), Duration::from_millis(50)));
    let ticker = move || {
        while engine.upgrade().map(|engine| engine.increment_epoch()).is_some() {
            std::thread::sleep(period);
        }
    };
    std::thread::Builder::new().name("tickhost-epoch".into()).spawn(ticker).map(drop)
}
