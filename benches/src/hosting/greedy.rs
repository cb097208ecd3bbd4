//! A good room beside twenty greedy tenants.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value as Json, json};

use super::host::{Admin, Host, metric};
use crate::load::runner::{counts, join};
use crate::load::workloads::ROOM;
use crate::project::{self, Project};
use crate::report::{self, figure, print_table, verdict};

/// Of a budget of 12.5 ms.
const STEADY_MS: f64 = 10.0;
/// Two such rooms take 400 of a tenant's 500 ms a second.
const STEADY_ROOMS: usize = 2;
const STEADY_TENANTS: usize = 10;
const DEEDS: [&str; 10] =
    ["spin", "spin", "spin", "spin-in-host", "spin-in-host", "panic", "panic", "grow", "flood", "recurse"];

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..=600))]
    seconds: u64,
    #[command(flatten)]
    project: Project,
}

pub fn run(options: &Options) -> Result<()> {
    let (tickhost, hostile) = (options.project.tickhost()?, options.project.fixture("hostile")?);
    let (work, wasm) = (work_for(&tickhost, &hostile)?, std::fs::read(&hostile)?);
    let Host { admin, url, .. } = &Host::start(&tickhost)?;
    admin.deploy("good", json!({}), &std::fs::read(options.project.game()?)?, ROOM.settings)?;
    for index in 0..STEADY_TENANTS + DEEDS.len() {
        admin.deploy(&format!("greedy-{index}"), json!({}), &wasm, "")?;
    }
    let (window, mut bots) = (Duration::from_secs(options.seconds), Command::new(&tickhost));
    bots.args(["bots", "--verify"]);
    let mut bots = join(bots, &format!("{url}/good/game/"), &ROOM, ROOM.clients, window)?;
    let (before, started) = (admin.send("GET", "/metrics", b"")?, Instant::now());
    for (tenant, room) in
        (0..STEADY_TENANTS).flat_map(|tenant| (0..STEADY_ROOMS).map(move |room| (tenant, room)))
    {
        start(admin, tenant, &format!("steady-{room}"), &format!("work {work}"))?;
    }
    // The others get paused, so each starts a new room every second.
    for round in 1..options.seconds {
        for (tenant, deed) in (STEADY_TENANTS..).zip(DEEDS).take_while(|_| started.elapsed() < window) {
            start(admin, tenant, &format!("round-{round}"), deed)?;
        }
        std::thread::sleep(Duration::from_secs(round).saturating_sub(started.elapsed()));
    }
    let (counts, after) = (counts(&mut bots)?, admin.send("GET", "/metrics", b"")?);
    ensure!(counts.is_complete() && counts.mismatches == Some(0), "the bots report {counts:?}");
    let rise = |tenant: &str, parts: &[&str]| -> Result<f64> {
        let label = format!("tenant=\"{tenant}\"");
        let parts = [parts, &[&label]].concat();
        Ok(metric(&after, &parts)? - metric(&before, &parts)?)
    };
    let (mut steady_cpu, mut steady_ticks) = (0.0, 0.0);
    for tenant in (0..STEADY_TENANTS).map(|index| format!("greedy-{index}")) {
        let rooms = admin.call("GET", &tenant, "/rooms", &json!({}))?;
        ensure!(!rooms.to_string().contains("paused"), "{tenant} was to stay under its limits: {rooms}");
        (steady_cpu, steady_ticks) = (
            steady_cpu + rise(&tenant, &["cpu_seconds"])?,
            steady_ticks + rise(&tenant, &["tickhost_ticks_total"])?,
        );
    }
    let due = rise("good", &["tickhost_ticks_total"])? + rise("good", &["dropped_ticks"])?;
    let late = |seconds: &str| {
        rise("good", &[&format!("le=\"{seconds}\"")]).map(|early| 100.0 * (1.0 - early / due))
    };
    let [percent, limit, outcome] = verdict(Some(late("0.025")?), 1.0);
    let (cores, tick_ms) = (steady_cpu / started.elapsed().as_secs_f64(), 1000.0 * steady_cpu / steady_ticks);
    println!("{}. The steady tenants took {cores:.2} cores, in ticks of {tick_ms:.1} ms.", report::machine());
    let row = [
        due.to_string(),
        figure(Some(counts.ticks / counts.seconds)),
        figure(Some(late("0.01")?)),
        percent,
        limit,
        outcome,
    ];
    print_table(
        ["The good room's ticks", "A second", "% over 10 ms late", "% over 25 ms late", "Limit", ""],
        &[row],
    );
    Ok(())
}

fn start(admin: &Admin, tenant: usize, room: &str, deed: &str) -> Result<Json> {
    admin.call(
        "PUT",
        &format!("greedy-{tenant}"),
        &format!("/rooms/{room}"),
        &json!({"temporary": true, "settings": {"tick": deed}}),
    )
}

/// How many steps of the fixture's `work` take [`STEADY_MS`] here while every core is busy, since two may share one core's hardware.
fn work_for(tickhost: &Path, hostile: &Path) -> Result<u64> {
    const STEPS: u64 = 10_000_000;
    let time = || {
        let mut sim = Command::new(tickhost);
        sim.arg("sim").arg(hostile).args(["--ticks=300", "--json", &format!("--set=tick=work {STEPS}")]);
        let report: Json = serde_json::from_str(&project::output(&mut sim)?)?;
        report["tick_ms"].as_f64().context("`sim` printed no time")
    };
    let cores = std::thread::available_parallelism()?.get();
    let slowest = std::thread::scope(|scope| {
        let runs: Vec<_> = (0..cores).map(|_| scope.spawn(time)).collect();
        runs.into_iter()
            .try_fold(0.0, |slowest, run| run.join().expect("it doesn't panic").map(|ms| ms.max(slowest)))
    })?;
    Ok((STEPS as f64 * STEADY_MS / slowest) as u64)
}
