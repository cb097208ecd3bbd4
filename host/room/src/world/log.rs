//! The game's log: limited in rate, and safe to print.

use std::sync::Arc;
use std::time::Duration;

use super::World;

const BURST_SECONDS: usize = 4;
const MAX_LINE_BYTES: usize = 4096;
/// What a line costs beyond its text, for the time and level that go in front of it.
const LINE_OVERHEAD_BYTES: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Error,
    Warning,
    Information,
    Debug,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogLine {
    pub level: Level,
    /// The mod that it is from, or none for the game.
    pub module: Option<Arc<str>>,
    /// One line, with no control characters.
    pub text: String,
}

pub(super) struct Log {
    pub lines: Vec<LogLine>,
    bytes_per_second: usize,
    /// By module, so that no mod drowns another.
    debts: Vec<Debt>,
}

#[derive(Clone, Default)]
struct Debt {
    bytes: usize,
    dropping: bool,
}

impl Log {
    pub fn new(bytes_per_second: usize) -> Self {
        Self { lines: Vec::new(), bytes_per_second, debts: Vec::new() }
    }

    fn burst(&self) -> usize {
        self.bytes_per_second.saturating_mul(BURST_SECONDS)
    }

    pub fn refill(&mut self, dt: Duration) {
        let (earned, burst) =
            ((self.bytes_per_second as f64 * dt.as_secs_f64()).ceil() as usize, self.burst());
        for debt in &mut self.debts {
            debt.bytes = debt.bytes.saturating_sub(earned);
            debt.dropping &= burst - debt.bytes < self.bytes_per_second.max(1);
        }
    }
}

impl World {
    /// Logs each line of `message`. This is the one thing that a rollback doesn't undo.
    pub fn log(&mut self, level: Level, message: &str) {
        for line in message.lines() {
            let (acting, module) =
                (self.modules.acting, self.mod_scope().and_then(|scope| scope.name.clone()));
            let (burst, log) = (self.log.burst(), &mut self.log);
            log.debts.resize(log.debts.len().max(acting + 1), Debt::default());
            let debt = &mut log.debts[acting];
            if debt.dropping {
                return;
            }
            let text = printable(&line[..line.floor_char_boundary(MAX_LINE_BYTES)]);
            debt.bytes += text.len() + LINE_OVERHEAD_BYTES;
            log.lines.push(if debt.bytes <= burst {
                LogLine { level, module, text }
            } else {
                *debt = Debt { bytes: burst, dropping: true };
                let text =
                    format!("dropping logs for a second: log_bytes_per_second is {}", log.bytes_per_second);
                LogLine { level: Level::Warning, module, text }
            });
        }
    }
}

/// Escapes what could move a terminal's cursor, or reorder or fake a line.
pub fn printable(line: &str) -> String {
    let mut text = String::with_capacity(line.len());
    for c in line.chars() {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            text.extend(c.escape_default());
        } else {
            text.push(c);
        }
    }
    text
}
