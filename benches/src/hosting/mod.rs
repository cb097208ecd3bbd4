//! `tickhost serve` with a thousand rooms, and with greedy tenants.

pub mod greedy;
pub mod host;

use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::json;

use self::host::Host;
use crate::load::runner::{Runner, Sample};
use crate::load::workloads::{ROOM, Workload};
use crate::project::Project;
use crate::report::{self, figure, median, print_table, spread, verdict};

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u16).range(1..=4000))]
    rooms: u16,
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u64).range(1..))]
    runs: u64,
    /// The measured length of a run
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u64).range(1..=600))]
    seconds: u64,
    #[command(flatten)]
    project: Project,
}

pub fn run(options: &Options) -> Result<()> {
    let runner = Runner::new(&options.project, options.seconds)?;
    let (rooms, mut runs, mut starts) = (usize::from(options.rooms), Vec::new(), [Vec::new(), Vec::new()]);
    let workload = Workload { clients: 2 * rooms, ..ROOM };
    // Mirrors cost the bots far more than frames cost the server.
    ours(&runner, &Workload { clients: workload.clients.min(100), ..ROOM }, true, &mut starts)?;
    for _ in 0..options.runs {
        let ours = ours(&runner, &workload, false, &mut starts)?;
        runs.push((runner.floor(&workload, ours.frame_bytes())?, ours));
    }
    let of = |measure: &dyn Fn(&Sample, &Sample) -> f64| {
        runs.iter().map(|(floor, ours)| measure(ours, floor)).collect::<Vec<_>>()
    };
    println!(
        "{}. {rooms} rooms, and medians of {} interleaved runs of {} s.",
        report::machine(),
        options.runs,
        options.seconds
    );
    let plain = |name: &str, values: &[f64]| [name.into(), spread(values), String::new(), String::new()];
    let target = |name: &str, values: &[f64], limit| {
        let [_, limit, outcome] = verdict(median(values.iter().copied()), limit);
        [name.into(), spread(values), limit, outcome]
    };
    let rows = [
        plain("ticks a second", &of(&|ours, _| ours.rate())),
        plain("CPU ms per tick of all rooms", &of(&|ours, _| ours.cpu_ms_per_tick())),
        plain("the floor's", &of(&|_, floor| floor.cpu_ms_per_tick())),
        target("times the floor", &of(&|ours, floor| ours.cpu_ms_per_tick() / floor.cpu_ms_per_tick()), 2.5),
        target("MiB a room", &of(&|ours, _| ours.resident_mib / rooms as f64), 1.0),
        target("ms to start a temporary room", &starts[0], 5.0),
        [
            "ms to start one that is saved".into(),
            figure(median(starts[1].iter().copied())),
            String::new(),
            String::new(),
        ],
    ];
    print_table(["", "Measured", "Limit", ""], &rows);
    Ok(())
}

/// Adds the time that each room took to start to `starts`: the temporary ones, and some that are saved.
fn ours(runner: &Runner, workload: &Workload, verify: bool, starts: &mut [Vec<f64>; 2]) -> Result<Sample> {
    let (host, rooms) = (Host::start(&runner.tickhost)?, workload.clients / 2);
    let limits = json!({
        "max_rooms": "5000", "max_running_rooms": "5000", "tenant_sessions": "10000", "tenant_memory_bytes": "16GiB",
        "tenant_cpu_per_second": "1min", "tenant_bytes_per_second": "1GiB",
    });
    host.admin.deploy("studio", limits, &std::fs::read(&runner.game)?, workload.settings)?;
    let mut create = |name: &str, temporary: bool| -> Result<()> {
        let started = Instant::now();
        host.admin.call("PUT", "studio", &format!("/rooms/{name}"), &json!({"temporary": temporary}))?;
        starts[usize::from(!temporary)].push(started.elapsed().as_secs_f64() * 1000.0);
        Ok(())
    };
    for _ in 0..10 {
        create("saved", false)?;
        host.admin.call("DELETE", "studio", "/rooms/saved", &json!({}))?;
    }
    (0..rooms).try_for_each(|index| create(&format!("bots-{index}"), true))?;
    let mut bots = runner.bots();
    bots.arg(format!("--rooms={rooms}")).args(verify.then_some("--verify"));
    let sample =
        runner.measure_running(&host.server, &format!("{}/studio/game/", host.url), bots, workload)?;
    ensure!(
        sample.counts.is_complete() && sample.counts.mismatches.unwrap_or(0) == 0,
        "the bots report {:?}",
        sample.counts
    );
    Ok(sample)
}
