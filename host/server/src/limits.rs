//! Every limit that an error can name, by that name.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::Configs;

/// `NAME=VALUE`, known to be good. `docs/limits.md` lists the names.
#[derive(Clone, Debug)]
pub struct Limit {
    entry: &'static Entry,
    value: String,
}

#[derive(Debug)]
struct Entry {
    name: &'static str,
    /// The field of [`Configs`] that it is in.
    part: &'static str,
    set: fn(&mut Configs, &str) -> Result<(), String>,
    get: fn(&Configs) -> String,
}

macro_rules! limits {
    ($($($part:ident).+: $names:tt;)*) => {
        &[$(limits!(@part ($($part).+) $names)),*]
    };
    (@part $part:tt [$($name:ident),*]) => {
        &[$(limits!(@entry $part $name)),*]
    };
    (@entry ($($part:ident).+) $name:ident) => {
        Entry {
            name: stringify!($name),
            part: stringify!($($part).+),
            set: |configs, text| Amount::parse(text).map(|amount| configs.$($part).+.$name = amount),
            get: |configs| configs.$($part).+.$name.show(stringify!($name)),
        }
    };
}

const LIMITS: &[&[Entry]] = limits! {
    sandbox: [
        tick_budget, load_budget, max_memory_bytes, max_call_bytes, max_module_bytes, compile_budget,
        max_compile_bytes, max_cache_bytes, mod_tick_budget, max_mod_memory_bytes
    ];
    room.limits: [
        max_entities, max_state_bytes, max_value_bytes, max_tick_bytes, max_timers, max_sessions,
        max_hook_chain, max_queue_bytes, spawn_bytes_per_frame, max_section_bytes, max_total_in_view,
        log_bytes_per_second, hold_timeout, max_collision_pairs, trial_period, change_bytes_per_frame,
        max_resume_bytes, max_grace, max_rewind, max_map_bytes, max_map_cells, max_map_memory_bytes,
        max_grid_cells, max_wall_points, max_terrain_work, max_path_steps, max_mods, max_mod_entities,
        max_mod_state_bytes, max_mod_tick_bytes, max_mod_send_bytes, max_requests, max_request_bytes
    ];
    server: [
        max_delta, hello_timeout, max_messages_per_second, max_bytes_per_second, shutdown_grace,
        save_interval, save_request_gap, max_saves, max_recording_bytes, save_write_gap, max_inbox_bytes
    ];
    rooms: [max_rooms, max_running_rooms, empty_timeout, max_store_bytes, max_mail_bytes];
    quotas: [
        tick_budget_percent, max_tick_rate, room_cpu_per_second, tenant_cpu_per_second,
        tenant_request_cpu_per_second, room_bytes_per_second, tenant_bytes_per_second, tenant_memory_bytes,
        tenant_sessions, tenant_log_bytes_per_second, tenant_storage_bytes, max_upload_bytes, max_files,
        max_games, max_versions, max_mod_versions, max_tokens
    ];
    net: [
        max_connections, max_connections_per_address, max_message_bytes, max_read_bytes_per_tick,
        max_backlog_bytes, ping_interval, idle_timeout, close_timeout, max_http_connections, header_timeout,
        http_timeout
    ];
};

fn entries() -> impl Iterator<Item = &'static Entry> {
    LIMITS.iter().copied().flatten()
}

impl Limit {
    pub fn new(name: &str, value: &str) -> Result<Self, String> {
        let entry = entries().find(|entry| entry.name == name).ok_or_else(|| {
            let names: Vec<_> = entries().map(|entry| entry.name).collect();
            format!("there is no such limit; there are {}", names.join(", "))
        })?;
        (entry.set)(&mut Configs::default(), value)?;
        Ok(Self { entry, value: value.into() })
    }

    /// Reads a time as limits write it, such as `250ms`.
    pub fn time(text: &str) -> Result<Duration, String> {
        Duration::parse(text)
    }

    /// Each limit with the value that it has there.
    pub fn all(configs: &Configs) -> impl Iterator<Item = Self> {
        entries().map(|entry| Self { entry, value: (entry.get)(configs) })
    }

    pub fn name(&self) -> &'static str {
        self.entry.name
    }

    pub fn value(&self) -> &str {
        &self.value
    }

    /// Whether it applies only to tenants.
    pub fn is_quota(&self) -> bool {
        self.entry.part == "quotas"
    }

    /// Whether it can differ from tenant to tenant.
    pub(crate) fn is_per_tenant(&self) -> bool {
        self.entry.part != "net" && self.entry.name != "max_cache_bytes"
    }

    pub fn apply(&self, configs: &mut Configs) {
        // It was parsed once already.
        _ = (self.entry.set)(configs, &self.value);
    }
}

impl FromStr for Limit {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.split_once('=')
            .ok_or("write it as NAME=VALUE".into())
            .and_then(|(name, value)| Self::new(name, value))
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is {}", self.name(), self.value)
    }
}

const SIZES: [(&str, u64); 4] = [("", 1), ("KiB", 1 << 10), ("MiB", 1 << 20), ("GiB", 1 << 30)];
const TIMES: [(&str, u64); 4] = [("us", 1), ("ms", 1000), ("s", 1_000_000), ("min", 60_000_000)];

/// In the largest unit that leaves it whole.
fn shown(amount: u64, units: &[(&str, u64)]) -> String {
    let (unit, factor) = units.iter().rfind(|unit| amount.is_multiple_of(unit.1)).unwrap_or(&units[0]);
    format!("{}{unit}", amount / factor)
}

trait Amount: Sized {
    fn parse(text: &str) -> Result<Self, String>;

    fn show(&self, name: &str) -> String;
}

/// Amounts stay below 2^40, so that no sum or multiple of a few of them overflows.
fn scaled(text: &str, units: &[(&str, u64)]) -> Option<u64> {
    let (digits, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let (_, factor) = units.iter().find(|known| known.0 == unit.trim_start())?;
    digits.parse::<u64>().ok()?.checked_mul(*factor).filter(|amount| (1..1 << 40).contains(amount))
}

impl Amount for usize {
    fn parse(text: &str) -> Result<Self, String> {
        let amount = scaled(text, &SIZES);
        let error = "it takes a whole number above 0 and below 2^40, which may end in KiB, MiB or GiB";
        amount.and_then(|amount| amount.try_into().ok()).ok_or_else(|| error.into())
    }

    fn show(&self, name: &str) -> String {
        if name.contains("bytes") { shown(*self as u64, &SIZES) } else { self.to_string() }
    }
}

impl Amount for Option<usize> {
    fn parse(text: &str) -> Result<Self, String> {
        usize::parse(text).map(Some)
    }

    fn show(&self, name: &str) -> String {
        self.unwrap_or(tickhost_net::NetConfig::CONNECTIONS_PER_ADDRESS).show(name)
    }
}

impl Amount for Duration {
    fn parse(text: &str) -> Result<Self, String> {
        let error = "it takes a time above 0 in whole us, ms, s or min, such as 250ms";
        scaled(text, &TIMES).map(Self::from_micros).ok_or(error.into())
    }

    fn show(&self, _: &str) -> String {
        shown(self.as_micros() as u64, &TIMES)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_gives_every_limit_with_its_defaults() {
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/limits.md"));
        let manual = manual.unwrap();
        let (plain, hosted) = (Configs::default(), Configs::hosted());
        for (plain, hosted) in Limit::all(&plain).zip(Limit::all(&hosted)) {
            let row = manual.lines().find_map(|line| line.strip_prefix(&format!("| `{}` | ", plain.name())));
            let cell = row
                .unwrap_or_else(|| panic!("{plain}"))
                .split(" |")
                .next()
                .unwrap()
                .replace([',', ' ', ')'], "");
            let (first, second) = cell.split_once('(').unwrap_or((&cell, &cell));
            assert_eq!([first, second], [plain.value(), hosted.value()], "{}", plain.name());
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
