//! The runs of a workload, and the tables made from them.

use anyhow::Result;

use super::runner::Sample;
use super::workloads::{Measure, SWARM, Workload};
use crate::report::{figure, median, print_table, spread, verdict};

pub struct Results {
    workload: &'static Workload,
    verified: bool,
    pub ours: Runs,
    pub floor: Runs,
    pub colyseus: Runs,
}

/// One server's runs.
pub struct Runs {
    server: &'static str,
    tried: usize,
    /// Those in which every client got every tick.
    complete: Vec<Sample>,
}

impl Runs {
    /// Returns a line about the run.
    pub fn record(&mut self, outcome: Result<Sample>) -> String {
        self.tried += 1;
        let server = self.server;
        match outcome {
            Ok(sample) if sample.counts.is_complete() => {
                let line = format!(
                    "{server} took {:.3} ms per tick at {:.1} Hz",
                    sample.cpu_ms_per_tick(),
                    sample.rate()
                );
                self.complete.push(sample);
                line
            }
            Ok(sample) => format!("{server}'s run doesn't count: {:?}", sample.counts),
            Err(error) => format!("{server}'s run failed: {error:#}"),
        }
    }

    fn median(&self, of: fn(&Sample) -> f64) -> Option<f64> {
        median(self.complete.iter().map(of))
    }

    fn resident_mib(&self) -> Option<f64> {
        self.median(|sample| sample.resident_mib)
    }
}

impl Results {
    pub fn new(workload: &'static Workload, verified: bool) -> Self {
        let [ours, floor, colyseus] =
            ["tickhost", "floor", "Colyseus"].map(|server| Runs { server, tried: 0, complete: Vec::new() });
        Self { workload, verified, ours, floor, colyseus }
    }

    pub fn is_sound(&self) -> bool {
        self.verified && self.servers().all(|runs| runs.complete.len() == runs.tried)
    }

    fn servers(&self) -> impl Iterator<Item = &Runs> {
        [&self.ours, &self.floor, &self.colyseus].into_iter().filter(|runs| runs.tried > 0)
    }

    fn row(&self, runs: &Runs) -> [String; 9] {
        let cpu: Vec<_> = runs.complete.iter().map(Sample::cpu_ms_per_tick).collect();
        [
            self.workload.name.into(),
            runs.server.into(),
            spread(&cpu),
            figure(cpu_ratio(runs, &self.floor)),
            figure(runs.median(Sample::rate)),
            figure(runs.median(Sample::frame_bytes)),
            figure(runs.median(Sample::bytes_per_update)),
            figure(runs.resident_mib()),
            format!("{} of {}", runs.complete.len(), runs.tried),
        ]
    }

    fn measure(&self, measure: Measure, all: &[Self]) -> (&'static str, Option<f64>) {
        match measure {
            Measure::CpuOverFloor => ("CPU over the floor's", cpu_ratio(&self.ours, &self.floor)),
            Measure::CpuOverColyseus => ("CPU over Colyseus's", cpu_ratio(&self.ours, &self.colyseus)),
            Measure::BytesPerUpdate => ("bytes per update", self.ours.median(Sample::bytes_per_update)),
            Measure::ResidentMib => ("resident MiB", self.ours.resident_mib()),
            Measure::MemoryOverSwarm => {
                let swarm = all.iter().find(|results| results.workload.name == SWARM.name);
                let ratio =
                    swarm.and_then(|swarm| Some(self.ours.resident_mib()? / swarm.ours.resident_mib()?));
                ("memory over swarm's", ratio)
            }
        }
    }
}

fn cpu_ratio(runs: &Runs, baseline: &Runs) -> Option<f64> {
    Some(runs.median(Sample::cpu_ms_per_tick)? / baseline.median(Sample::cpu_ms_per_tick)?)
}

pub fn print(all: &[Results]) {
    let rows: Vec<_> =
        all.iter().flat_map(|results| results.servers().map(|runs| results.row(runs))).collect();
    let header = [
        "Workload",
        "Server",
        "CPU ms per tick",
        "Over the floor",
        "Hz",
        "Bytes per frame",
        "Bytes per update",
        "MiB",
        "Runs with every tick",
    ];
    print_table(header, &rows);

    let mut rows = Vec::new();
    for results in all {
        for &(measure, limit) in results.workload.targets {
            let (label, value) = results.measure(measure, all);
            let [value, limit, outcome] = verdict(value, limit);
            let mirrors = if results.verified { "verified" } else { "NOT VERIFIED" };
            rows.push([results.workload.name.into(), label.into(), value, limit, outcome, mirrors.into()]);
        }
    }
    print_table(["Workload", "Target", "Measured", "At most", "Result", "Mirrors"], &rows);
}

#[cfg(test)]
mod tests {
    use super::super::runner::Counts;
    use super::*;

    fn sample(cores: f64, ticks: f64, missed_ticks: u64) -> Result<Sample> {
        let counts = Counts { ticks, seconds: 10.0, missed_ticks, ..Counts::default() };
        Ok(Sample { counts, cores, ..Sample::default() })
    }

    #[test]
    fn cpu_is_compared_per_tick_that_ran_and_a_run_with_a_gap_is_left_out() {
        let mut results = Results::new(&SWARM, true);
        results.ours.record(sample(0.5, 100.0, 0));
        results.floor.record(sample(0.25, 200.0, 0));
        assert!(results.is_sound());
        results.ours.record(sample(0.01, 200.0, 1));
        assert!(!results.is_sound());
        assert_eq!(results.measure(Measure::CpuOverFloor, &[]).1, Some(4.0));
        assert_eq!(results.measure(Measure::CpuOverColyseus, &[]).1, None);
    }
}
