//! Counters over all of one game's rooms.

use std::collections::BTreeMap;
use std::time::Duration;

use tickhost_room::{Phase, Room};

use crate::server::Ticked;

/// The upper ends of the histogram's buckets.
pub(crate) const LATENESS_SECONDS: [f64; 8] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.25, 1.0];

/// A tenant chooses their names, and each is a series of its own.
const MAX_MODS: usize = 100;

#[derive(Clone, Default)]
pub(crate) struct Metrics {
    pub ticks: u64,
    pub dropped_ticks: u64,
    pub traps: u64,
    pub panics: u64,
    pub sent_bytes: u64,
    /// Input, the room's own phases, and frames.
    phases: [Duration; Phase::ALL.len() + 2],
    /// How many ticks fell into each bucket, and beyond the last.
    pub lateness: [u64; LATENESS_SECONDS.len() + 1],
    pub total_lateness: Duration,
    pub mods: BTreeMap<String, ModMetrics>,
}

#[derive(Clone, Default)]
pub(crate) struct ModMetrics {
    pub time: Duration,
    pub traps: u64,
    pub switched_off: u64,
}

impl Metrics {
    pub fn count(&mut self, ticked: &Ticked, room: &Room) {
        let output = room.output();
        for report in room.mods() {
            if !self.mods.contains_key(report.name) && self.mods.len() < MAX_MODS {
                self.mods.insert(report.name.into(), ModMetrics::default());
            }
            let Some(totals) = self.mods.get_mut(report.name) else { continue };
            totals.time += report.time;
            totals.traps += u64::from(report.traps);
            totals.switched_off += u64::from(output.switched_off.iter().any(|name| name == report.name));
        }
        self.ticks += 1;
        self.dropped_ticks += ticked.dropped_ticks;
        self.traps += output.traps.len() as u64;
        self.sent_bytes += ticked.written.bytes as u64;
        let times = [ticked.input_time].into_iter().chain(output.times).chain([ticked.frames_time]);
        self.phases.iter_mut().zip(times).for_each(|(total, time)| *total += time);
        self.lateness[LATENESS_SECONDS.partition_point(|&end| end < ticked.late.as_secs_f64())] += 1;
        self.total_lateness += ticked.late;
    }

    pub fn phases(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        ["input"].into_iter().chain(Phase::ALL.map(Phase::name)).chain(["frames"]).zip(self.phases)
    }
}
