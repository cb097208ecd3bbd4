//! `swarm` over WebTransport, beside WebSocket.

use anyhow::{Result, ensure};

use crate::load::runner::{Runner, Sample};
use crate::load::workloads::{SWARM, Workload};
use crate::project::Project;
use crate::report::{self, print_table, spread};

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u64).range(1..))]
    runs: u64,
    /// The measured length of a run
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..=600))]
    seconds: u64,
    #[command(flatten)]
    project: Project,
}

pub fn run(options: &Options) -> Result<()> {
    let runner = Runner::new(&options.project, options.seconds)?;
    let measure = |workload: &Workload, flags: &[&str]| {
        let sample = runner.ours_with(workload, flags)?;
        ensure!(
            sample.counts.disconnects == 0 && sample.counts.mismatches == Some(0),
            "the bots report {:?}",
            sample.counts
        );
        Ok(sample)
    };
    measure(&Workload { clients: 50, ..SWARM }, &["--transport=webtransport", "--verify"])?;
    let mut runs = [Vec::new(), Vec::new()];
    for _ in 0..options.runs {
        runs[0].push(measure(&SWARM, &["--transport=websocket"])?);
        runs[1].push(measure(&SWARM, &["--transport=webtransport"])?);
    }
    println!("{}. Medians of {} interleaved runs of {} s.", report::machine(), options.runs, options.seconds);
    let row = |name: &str, of: fn(&Sample) -> f64| {
        let [websocket, webtransport] =
            runs.each_ref().map(|runs| spread(&Vec::from_iter(runs.iter().map(of))));
        [name.into(), websocket, webtransport]
    };
    let rows = [
        row("ticks a second, at a client", Sample::rate),
        row("updates a second, at a client", |it| it.counts.updates / it.counts.clients / it.counts.seconds),
        row("CPU ms per tick", Sample::cpu_ms_per_tick),
        row("bytes per update", Sample::bytes_per_update),
        row("MiB", |it| it.resident_mib),
    ];
    print_table(["", "WebSocket", "WebTransport"], &rows);
    Ok(())
}
