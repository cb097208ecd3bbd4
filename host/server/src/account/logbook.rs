//! An account's latest log lines, which it can read back.

use std::collections::VecDeque;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::Rate;
use crate::clock::now;
use crate::lock;

const MAX_BYTES: usize = 512 << 10;
/// What a line costs beyond its text.
const OVERHEAD_BYTES: usize = 128;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Line {
    /// From 1, since the server started.
    pub number: u64,
    pub utc_ms: u64,
    pub level: String,
    /// `game` or `host`.
    pub source: String,
    /// In a fleet, the one that it is from.
    pub host: Option<String>,
    pub game: String,
    pub room: Option<String>,
    /// The mod that wrote it.
    pub module: Option<String>,
    pub text: String,
}

#[derive(Default)]
pub(crate) struct LogBook {
    pages: Mutex<Pages>,
    last_number: watch::Sender<u64>,
}

#[derive(Default)]
struct Pages {
    lines: VecDeque<Line>,
    bytes: usize,
    /// For the host's lines and for the games', so that a flood can't hide what the host says about it.
    rates: [Rate; 2],
}

impl LogBook {
    /// Whether there is room in the rate for a line of this length, and whether it is the last that there is room for.
    pub fn admits(&self, bytes: usize, from_game: bool, bytes_per_second: usize) -> (bool, bool) {
        let (rate, now) = (&mut lock(&self.pages).rates[usize::from(from_game)], now());
        if rate.debt(now).is_some() {
            return (false, false);
        }
        rate.charge(now, (bytes + OVERHEAD_BYTES) as f64, bytes_per_second as f64);
        let is_last = rate.debt(now).is_some();
        // A second of silence follows, so that the notice of it is rare.
        rate.charge(now, is_last.into(), 1.0);
        (true, is_last)
    }

    pub fn add(&self, mut line: Line) {
        let mut pages = lock(&self.pages);
        self.last_number.send_modify(|number| {
            *number += 1;
            line.number = *number;
        });
        pages.bytes += line.text.len() + OVERHEAD_BYTES;
        pages.lines.push_back(line);
        while pages.bytes > MAX_BYTES
            && let Some(old) = pages.lines.pop_front()
        {
            pages.bytes -= old.text.len() + OVERHEAD_BYTES;
        }
    }

    /// The wanted lines after this number, and the number to go on from.
    pub fn read(&self, after: u64, wanted: impl Fn(&Line) -> bool) -> (Vec<Line>, u64) {
        let (pages, last) = (lock(&self.pages), *self.last_number.borrow());
        // A higher number is from before a restart.
        let after = if after > last { 0 } else { after };
        let new = pages.lines.range(pages.lines.partition_point(|line| line.number <= after)..);
        (new.filter(|line| wanted(line)).cloned().collect(), last)
    }

    pub async fn changed_since(&self, number: u64) {
        _ = self.last_number.subscribe().wait_for(|&last| last != number).await;
    }
}
