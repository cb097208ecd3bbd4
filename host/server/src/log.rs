//! What a server tells `tracing`. No client or game can make it say much.

use std::time::Duration;

use tickhost_room::{Level, LogLine, SwapOutcome, TickOutput};
use tickhost_schema::migration::Change;
use tickhost_wire::{Close, CloseCode};

const WINDOW: Duration = Duration::from_secs(10);
const LINES_PER_WINDOW: u64 = 10;

/// Logs a line from a game, under the target `game`.
pub fn log_line(LogLine { level, text }: &LogLine) {
    match level {
        Level::Error => tracing::error!(target: "game", "{text}"),
        Level::Warning => tracing::warn!(target: "game", "{text}"),
        Level::Information => tracing::info!(target: "game", "{text}"),
        Level::Debug => tracing::debug!(target: "game", "{text}"),
    }
}

#[derive(Default)]
pub(crate) struct Log {
    traps: Throttle,
    closes: Throttle,
    stalls: Throttle,
}

impl Log {
    pub fn tick(&mut self, now: Duration, output: &TickOutput) {
        let tick = output.tick;
        output.logs.iter().for_each(log_line);
        for trap in output.traps.iter().filter(|_| self.traps.allows(now, "rollbacks")) {
            tracing::error!("tick {tick} was rolled back: {trap}");
        }
        if let Some(SwapOutcome::WentBack(changes)) = &output.swap {
            let changes = Change::lines(changes);
            tracing::error!("the game keeps failing, so the one before it is back from tick {tick}{changes}");
        }
        if output.paused {
            if let Some(SwapOutcome::Refused(error)) = &output.swap {
                tracing::error!("no other game could take over: {error}");
            }
            tracing::error!(
                "the game keeps failing, so it is paused at tick {tick} until a swap or a restart"
            );
        }
        output.joined.iter().for_each(|session| tracing::debug!("session {session} joined"));
        for (session, close) in &output.closed {
            self.close(now, format_args!("session {session}"), close);
        }
    }

    /// A reason can hold a game's or a client's text, so it is quoted.
    pub fn close(&mut self, now: Duration, who: std::fmt::Arguments<'_>, Close { code, reason }: &Close) {
        if matches!(*code, CloseCode::LEFT | CloseCode::LOST | CloseCode::SHUTDOWN) {
            tracing::debug!("{who} ended ({code}): {reason:?}");
        } else if self.closes.allows(now, "closed connections") {
            tracing::info!("{who} was closed ({code}): {reason:?}");
        }
    }

    pub fn stall(&mut self, now: Duration, dropped_ticks: u64) {
        if self.stalls.allows(now, "stalls") {
            tracing::info!("dropped {dropped_ticks} ticks: the machine is busy, or a tick takes too long");
        }
    }
}

#[derive(Default)]
struct Throttle {
    window_ends: Duration,
    count: u64,
}

impl Throttle {
    fn allows(&mut self, now: Duration, what: &str) -> bool {
        if now >= self.window_ends {
            *self = Self { window_ends: now.saturating_add(WINDOW), count: 0 };
        }
        self.count += 1;
        if self.count == LINES_PER_WINDOW + 1 {
            tracing::info!("too many {what} to log; leaving them out for up to {WINDOW:?}");
        }
        self.count <= LINES_PER_WINDOW
    }
}
