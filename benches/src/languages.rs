//! The same game, `tests/languages/*/drill`, in each language.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::Value as Json;
use tickhost::{Room, RoomConfig, Sandbox, SandboxConfig};
use tickhost_sandbox::thread_time;

use crate::project::{Project, output, root};
use crate::report::{self, figure, median, print_table, verdict};

const MOVERS: u32 = 10_000;
const MIB: f64 = 1_048_576.0;

#[derive(clap::Args)]
pub struct Options {
    #[arg(default_values = ["rust", "c", "go", "typescript", "python"])]
    languages: Vec<String>,
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u64).range(1..))]
    runs: u64,
    #[command(flatten)]
    project: Project,
}

pub fn run(options: &Options) -> Result<()> {
    let (mut config, minute) = (SandboxConfig::default(), Duration::from_secs(60));
    (config.tick_budget, config.load_budget, config.cache_dir) = (minute, minute, None);
    let (sandbox, mut speeds, mut costs) = (Sandbox::new(config)?, Vec::new(), Vec::new());
    for language in &options.languages {
        let path = options.project.build(&root().join("tests/languages").join(language).join("drill"))?;
        let (wasm, started) = (std::fs::read(&path)?, Instant::now());
        let (module, compile_s) = (sandbox.load(&wasm)?, started.elapsed().as_secs_f64());
        let start = |mode: &str, movers: u32| {
            let mut config = RoomConfig::default();
            config.settings = [("mode".into(), mode.into()), ("movers".into(), movers.to_string())].into();
            Room::new(module.game(), config)
        };

        let (mut rooms, mut times, mut starts) =
            ([start("tick", MOVERS)?, start("columns", MOVERS)?], [vec![], vec![]], vec![]);
        for _ in 0..options.runs {
            rooms.iter_mut().zip(&mut times).for_each(|(room, times)| times.push(tick_ms(room)));
            let started = Instant::now();
            start("idle", 0)?;
            starts.push(started.elapsed().as_secs_f64() * 1000.0);
        }
        anyhow::ensure!(rooms.iter().all(|room| !room.is_paused()), "the drill in {language} has failed");
        let [tick, columns] = times.map(median);
        let [ratio, _, outcome] = verdict(tick.zip(columns).map(|(tick, columns)| tick / columns), 3.0);
        let rate = |ms: Option<f64>| figure(ms.map(|ms| f64::from(MOVERS) / ms));
        speeds.push([language.clone(), rate(tick), rate(columns), ratio, outcome]);

        let tickhost = options.project.tickhost()?;
        let [fresh, early, late] = [0, 10_000, 100_000].map(|ticks| churned_mib(&tickhost, &path, ticks));
        let figures = [
            Some(wasm.len() as f64 / MIB),
            Some(compile_s),
            median(starts),
            Some(fresh?),
            Some(early?),
            Some(late?),
        ];
        let [size, compile, start, fresh, early, late] = figures.map(figure);
        costs.push([language.clone(), size, compile, start, fresh, early, late]);
    }
    println!("{}. Medians of {} interleaved runs, with {MOVERS} movers.", report::machine(), options.runs);
    print_table(["Movers per CPU ms", "tick", "columns", "Times as long (limit 3)", ""], &speeds);
    let header = [
        "",
        "Component, MiB",
        "Compiling, s",
        "A room's start, ms",
        "MiB at first",
        "10,000 ticks",
        "100,000 ticks",
    ];
    print_table(header, &costs);
    Ok(())
}

/// The CPU time of a whole tick, over about 300 ms.
fn tick_ms(room: &mut Room) -> f64 {
    room.tick(Vec::new());
    let (started, mut ticks) = (thread_time(), 0);
    while thread_time() - started < Duration::from_millis(300) {
        room.tick(Vec::new());
        ticks += 1;
    }
    (thread_time() - started).as_secs_f64() * 1000.0 / f64::from(ticks)
}

fn churned_mib(tickhost: &Path, game: &Path, ticks: u32) -> Result<f64> {
    let flags = ["--set=mode=churn", "--limit=tick_budget=1min", "--json", &format!("--ticks={ticks}")];
    let report: Json =
        serde_json::from_str(&output(Command::new(tickhost).arg("sim").arg(game).args(flags))?)?;
    Ok(report["guest_memory_bytes"].as_f64().context("sim didn't say the guest's memory")? / MIB)
}
