//! What a server tells `tracing`, and an account's log. No client or game can make it say much.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use tickhost_room::{Level, LogLine, SwapOutcome, TickOutput, printable};
use tickhost_schema::migration::Change;
use tickhost_wire::{Close, CloseCode};

use crate::account::Line;
use crate::{Account, Clock, MAIN_ROOM, RealClock};

const WINDOW: Duration = Duration::from_secs(10);
const LINES_PER_WINDOW: u64 = 10;
const MAX_TEXT_BYTES: usize = 16 << 10;

/// Logs a line from a game, under the target `game`.
pub fn log_line(line: &LogLine) {
    Logger::default().game(line);
}

/// Says whose line each is.
#[derive(Clone, Default)]
pub(crate) struct Logger {
    /// An account, and one of its games.
    pub owner: Option<(Arc<Account>, String)>,
    pub room: Option<String>,
}

impl Logger {
    pub fn game(&self, line: &LogLine) {
        self.write(line.level, true, line.module.as_deref(), &line.text);
    }

    pub fn error(&self, text: impl Display) {
        self.host(Level::Error, text);
    }

    pub fn info(&self, text: impl Display) {
        self.host(Level::Information, text);
    }

    /// These are for the operator alone.
    pub fn debug(&self, text: impl Display) {
        if tracing::enabled!(target: "tickhost", tracing::Level::DEBUG) {
            self.trace(Level::Debug, false, None, &text.to_string());
        }
    }

    /// Only the operator learns where the database is.
    pub fn store_error(&self, consequence: &str, error: &crate::StoreError) {
        match error {
            crate::StoreError::Unreachable(_) => {
                self.error(format_args!("{consequence}: the database is away"))
            }
            _ => self.error(format_args!("{consequence}: {error}")),
        }
    }

    /// The text may quote a game, so its later lines are indented, and none can pass for a line of the log.
    fn host(&self, level: Level, text: impl Display) {
        let text = text.to_string();
        let lines = text[..text.floor_char_boundary(MAX_TEXT_BYTES)].lines().map(printable);
        self.write(level, false, None, &lines.collect::<Vec<_>>().join("\n  "));
    }

    fn write(&self, level: Level, from_game: bool, module: Option<&str>, text: &str) {
        let Some((account, game)) = &self.owner else { return self.trace(level, from_game, module, text) };
        let limit = account.configs().quotas.tenant_log_bytes_per_second;
        let (admitted, is_last) = if account.is_tenant() {
            account.log.admits(text.len(), from_game, limit)
        } else {
            (true, false)
        };
        let add = |level, from_game, text: &str| {
            let module = module.filter(|_| from_game);
            self.trace(level, from_game, module, text);
            account.log.add(Line {
                number: 0,
                utc_ms: RealClock::default().utc_ms(),
                level: ["error", "warn", "info", "debug"][level as usize].into(),
                source: if from_game { "game" } else { "host" }.into(),
                host: account.fleet().map(|fleet| fleet.id.to_string()),
                game: game.clone(),
                room: self.room.clone(),
                module: module.map(str::to_owned),
                text: text.into(),
            });
        };
        if admitted {
            add(level, from_game, text);
        }
        if is_last {
            add(
                Level::Warning,
                false,
                &format!("dropping logs for a second: tenant_log_bytes_per_second is {limit}"),
            );
        }
    }

    fn trace(&self, level: Level, from_game: bool, module: Option<&str>, text: &str) {
        let tenant = self.owner.as_ref().and_then(|(account, _)| account.tenant.as_deref());
        let game = tenant.and(self.owner.as_ref()).map(|(_, game)| game.as_str());
        let room = self.room.as_deref().filter(|&room| tenant.is_some() || room != MAIN_ROOM);
        macro_rules! emit {
            ($target:literal) => {
                match level {
                    Level::Error => tracing::error!(target: $target, tenant, game, room, module, "{text}"),
                    Level::Warning => tracing::warn!(target: $target, tenant, game, room, module, "{text}"),
                    Level::Information => tracing::info!(target: $target, tenant, game, room, module, "{text}"),
                    Level::Debug => tracing::debug!(target: $target, tenant, game, room, module, "{text}"),
                }
            };
        }
        if from_game { emit!("game") } else { emit!("tickhost") }
    }
}

/// One room's log, with the things that can happen in every tick held to a few lines.
#[derive(Default)]
pub(crate) struct Log {
    pub to: Logger,
    traps: Throttle,
    closes: Throttle,
    stalls: Throttle,
}

impl Log {
    pub fn new(to: Logger) -> Self {
        Self { to, ..Self::default() }
    }

    pub fn tick(&mut self, now: Duration, output: &TickOutput) {
        let (tick, to) = (output.tick, &self.to);
        output.logs.iter().for_each(|line| to.game(line));
        for trap in output.traps.iter().filter(|_| self.traps.allows(now, "rollbacks", to)) {
            to.error(format_args!("tick {tick} was rolled back: {trap}"));
        }
        for name in &output.switched_off {
            to.error(format_args!("the mod {name} keeps failing, so it is switched off at tick {tick}"));
        }
        if let Some(SwapOutcome::WentBack(changes)) = &output.swap {
            let changes = Change::lines(changes);
            to.error(format_args!(
                "the game keeps failing, so the one before it is back from tick {tick}{changes}"
            ));
        }
        if output.paused {
            if let Some(SwapOutcome::Refused(error)) = &output.swap {
                to.error(format_args!("no other game could take over: {error}"));
            }
            to.error(format_args!(
                "the game keeps failing, so it is paused at tick {tick} until a swap or a restart"
            ));
        }
        output.joined.iter().for_each(|session| to.debug(format_args!("session {session} joined")));
        for (session, close) in &output.closed {
            self.close(now, format_args!("session {session}"), close);
        }
    }

    /// A reason can hold a game's or a client's text, so it is quoted.
    pub fn close(&mut self, now: Duration, who: std::fmt::Arguments<'_>, Close { code, reason }: &Close) {
        if matches!(*code, CloseCode::LEFT | CloseCode::LOST | CloseCode::SHUTDOWN | CloseCode::ENDED) {
            self.to.debug(format_args!("{who} ended ({code}): {reason:?}"));
        } else if self.closes.allows(now, "closed connections", &self.to) {
            self.to.info(format_args!("{who} was closed ({code}): {reason:?}"));
        }
    }

    pub fn stall(&mut self, now: Duration, dropped_ticks: u64, cause: &str) {
        if self.stalls.allows(now, "stalls", &self.to) {
            self.to.info(format_args!("dropped {dropped_ticks} ticks: {cause}"));
        }
    }
}

#[derive(Default)]
struct Throttle {
    window_ends: Duration,
    count: u64,
}

impl Throttle {
    fn allows(&mut self, now: Duration, what: &str, to: &Logger) -> bool {
        if now >= self.window_ends {
            *self = Self { window_ends: now.saturating_add(WINDOW), count: 0 };
        }
        self.count += 1;
        if self.count == LINES_PER_WINDOW + 1 {
            to.info(format_args!("too many {what} to log; leaving them out for up to {WINDOW:?}"));
        }
        self.count <= LINES_PER_WINDOW
    }
}
