//! `--limit NAME=VALUE`, for every limit that an error can name.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use tickhost::net::NetConfig;
use tickhost::{RoomConfig, SandboxConfig, ServerConfig};

#[derive(Default)]
pub struct Configs {
    pub room: RoomConfig,
    pub sandbox: SandboxConfig,
    pub server: ServerConfig,
    pub net: NetConfig,
}

#[derive(clap::Args)]
pub struct LimitArgs {
    /// Change a limit, such as tick_budget=50ms or max_memory_bytes=1GiB
    #[arg(long = "limit", value_name = "NAME=VALUE")]
    limits: Vec<Limit>,
}

impl LimitArgs {
    pub fn apply(&self, mut configs: Configs) -> Configs {
        configs.sandbox.cache_dir = cache_dir();
        self.limits.iter().for_each(|limit| limit.apply(&mut configs));
        configs
    }
}

fn cache_dir() -> Option<PathBuf> {
    let base = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|dir| dir.is_absolute());
    Some(base.or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("tickhost"))
}

/// A name and a value that are known to be good.
#[derive(Clone, Debug)]
pub struct Limit {
    set: Setter,
    value: String,
}

type Setter = fn(&mut Configs, &str) -> Result<(), String>;

macro_rules! limits {
    ($($($part:ident).+: $names:tt;)*) => {
        &[$(limits!(@part ($($part).+) $names)),*]
    };
    (@part $part:tt [$($name:ident),*]) => {
        &[$((stringify!($name), limits!(@setter $part $name))),*]
    };
    (@setter ($($part:ident).+) $name:ident) => {
        |configs, text| Amount::parse(text).map(|amount| configs.$($part).+.$name = amount)
    };
}

const LIMITS: &[&[(&str, Setter)]] = limits! {
    sandbox: [tick_budget, load_budget, max_memory_bytes, max_call_bytes, max_module_bytes];
    room.limits: [
        max_entities, max_state_bytes, max_value_bytes, max_tick_bytes, max_timers, max_sessions,
        max_hook_chain, max_queue_bytes, spawn_bytes_per_frame, max_section_bytes, max_total_in_view,
        log_bytes_per_second, hold_timeout, max_collision_pairs, trial_period
    ];
    server: [
        max_delta, hello_timeout, max_messages_per_second, max_bytes_per_second, shutdown_grace,
        save_request_gap, max_saves, max_recording_bytes
    ];
    net: [
        max_connections, max_connections_per_address, max_message_bytes, max_read_bytes_per_tick,
        max_queued_bytes, ping_interval, idle_timeout, close_timeout, max_http_connections, header_timeout,
        http_timeout
    ];
};

fn limits() -> impl Iterator<Item = (&'static str, Setter)> {
    LIMITS.iter().copied().flatten().copied()
}

impl Limit {
    pub fn apply(&self, configs: &mut Configs) {
        (self.set)(configs, &self.value).expect("it was parsed once already");
    }
}

impl FromStr for Limit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
        let (_, set) = limits().find(|limit| limit.0 == name).ok_or_else(|| {
            let names: Vec<_> = limits().map(|limit| limit.0).collect();
            format!("there is no such limit; there are {}", names.join(", "))
        })?;
        set(&mut Configs::default(), value)?;
        Ok(Self { set, value: value.into() })
    }
}

pub trait Amount: Sized {
    fn parse(text: &str) -> Result<Self, String>;
}

/// Amounts stay below 2^40, so that no sum or multiple of a few of them overflows.
fn scaled(text: &str, units: &[(&str, u64)]) -> Option<u64> {
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let (_, factor) = units.iter().find(|known| known.0 == unit.trim_start())?;
    digits.parse::<u64>().ok()?.checked_mul(*factor).filter(|amount| (1..1 << 40).contains(amount))
}

impl Amount for usize {
    fn parse(text: &str) -> Result<Self, String> {
        let amount = scaled(text, &[("", 1), ("KiB", 1 << 10), ("MiB", 1 << 20), ("GiB", 1 << 30)]);
        let error = "it takes a whole number above 0 and below 2^40, which may end in KiB, MiB or GiB";
        amount.and_then(|amount| amount.try_into().ok()).ok_or_else(|| error.into())
    }
}

impl Amount for Option<usize> {
    fn parse(text: &str) -> Result<Self, String> {
        usize::parse(text).map(Some)
    }
}

impl Amount for Duration {
    fn parse(text: &str) -> Result<Self, String> {
        let error = "it takes a time above 0 in whole ms, s or min, such as 250ms";
        scaled(text, &[("ms", 1), ("s", 1000), ("min", 60_000)]).map(Self::from_millis).ok_or(error.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn describe(configs: &Configs) -> String {
        format!("{:?}", (&configs.room, &configs.sandbox, &configs.server, &configs.net))
    }

    #[test]
    fn the_manual_gives_every_limit_with_its_default() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/limits.md"));
        let manual = manual.unwrap();
        for (name, set) in limits() {
            let row = manual.lines().find_map(|line| line.strip_prefix(&format!("| `{name}` | ")));
            let default = row.expect(name).split(" |").next().unwrap().replace(',', "");
            let mut configs = Configs::default();
            set(&mut configs, &default).expect(name);
            // Its default is no number, because loopback is exempt from it.
            configs.net.max_connections_per_address = None;
            assert_eq!(describe(&configs), describe(&Configs::default()), "{name}");
        }
    }

    #[test]
    fn a_limit_takes_units_and_refuses_nonsense() {
        let mut configs = Configs::default();
        for text in ["max_memory_bytes=3MiB", "tick_budget=2s"] {
            text.parse::<Limit>().unwrap().apply(&mut configs);
        }
        assert_eq!(configs.sandbox.max_memory_bytes, 3 << 20);
        assert_eq!(configs.sandbox.tick_budget, Duration::from_secs(2));
        for (text, hint) in [
            ("tick_budget", "NAME=VALUE"),
            ("budget=1s", "tick_budget"),
            ("tick_budget=5", "250ms"),
            ("max_entities=0", "above 0"),
            ("max_entities=-1", "whole number"),
            ("max_entities=99999999999GiB", "below 2^40"),
        ] {
            assert!(text.parse::<Limit>().unwrap_err().contains(hint), "{text}");
        }
    }
}
