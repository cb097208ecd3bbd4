//! The game's log: limited in rate, and safe to print.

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
pub struct LogLine {
    pub level: Level,
    /// One line, with no control characters.
    pub text: String,
}

pub(super) struct Log {
    pub lines: Vec<LogLine>,
    bytes_per_second: usize,
    allowance: usize,
    dropping: bool,
}

impl Log {
    pub fn new(bytes_per_second: usize) -> Self {
        let allowance = bytes_per_second.saturating_mul(BURST_SECONDS);
        Self { lines: Vec::new(), bytes_per_second, allowance, dropping: false }
    }

    pub fn refill(&mut self, dt: Duration) {
        let earned = (self.bytes_per_second as f64 * dt.as_secs_f64()).ceil() as usize;
        self.allowance =
            self.allowance.saturating_add(earned).min(self.bytes_per_second.saturating_mul(BURST_SECONDS));
        self.dropping &= self.allowance < self.bytes_per_second.max(1);
    }
}

impl World {
    /// Logs each line of `message`. This is the one thing that a rollback doesn't undo.
    pub fn log(&mut self, level: Level, message: &str) {
        let log = &mut self.log;
        for line in message.lines() {
            if log.dropping {
                return;
            }
            let text = printable(&line[..line.floor_char_boundary(MAX_LINE_BYTES)]);
            log.lines.push(match log.allowance.checked_sub(text.len() + LINE_OVERHEAD_BYTES) {
                Some(left) => {
                    log.allowance = left;
                    LogLine { level, text }
                }
                None => {
                    (log.dropping, log.allowance) = (true, 0);
                    let text = format!(
                        "dropping logs for a second: log_bytes_per_second is {}",
                        log.bytes_per_second
                    );
                    LogLine { level: Level::Warning, text }
                }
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
