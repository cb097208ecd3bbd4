//! Results go to stdout, and everything else to stderr. A closed pipe is no reason to panic.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Result};
use tracing::level_filters::LevelFilter;
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::Layer;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

const MAX_QUEUED_LOG_LINES: usize = 4096;

/// Logs from a thread of its own, and drops lines rather than hold up a tick when nobody reads stderr.
pub fn start_log(level: LevelFilter, json: bool) -> WorkerGuard {
    let (writer, guard) =
        NonBlockingBuilder::default().buffered_lines_limit(MAX_QUEUED_LOG_LINES).finish(io::stderr());
    let colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let lines = tracing_subscriber::fmt::layer().with_writer(writer);
    tracing_subscriber::registry()
        .with(if json { lines.json().flatten_event(true).boxed() } else { lines.with_ansi(colour).boxed() })
        .with(Targets::new().with_target("tickhost", level).with_target("game", level))
        .init();
    guard
}

pub fn print(text: impl Display) -> Result<()> {
    print_while_read(text).map(drop)
}

/// Returns whether anyone still reads.
pub fn print_while_read(text: impl Display) -> Result<bool> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        result => result.map(|()| true).context("can't write to stdout"),
    }
}

pub fn note(text: impl Display) {
    _ = writeln!(io::stderr(), "{text}");
}
