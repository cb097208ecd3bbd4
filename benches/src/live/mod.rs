//! What swaps, saves and a recording cost a server under load, and what a kill costs its world.

pub mod kills;
mod stage;

use std::fs::{self, File};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use tickhost::{Sandbox, SandboxConfig, Saves, Server, SqliteStore, SwapOptions};

use self::stage::{Setup, Stage};
use crate::project::Project;
use crate::report::{self, figure, median, print_table, verdict};

const TICK_MS: f64 = 50.0;
/// The time that the bots allow for each swap, with its compilation and its rehearsal.
const SWAP_PERIOD: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Options {
    /// Swaps of each sort
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=1000))]
    swaps: u32,
    /// Runs for the cost of saves and of a recording
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u64).range(1..))]
    runs: u64,
    /// The measured length of such a run
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..=600))]
    seconds: u64,
    #[command(flatten)]
    project: Project,
}

pub fn run(options: &Options) -> Result<()> {
    let (swarm, migrated) = (fs::read(options.project.game()?)?, options.project.migrated_game()?);
    let sandbox = Sandbox::new(SandboxConfig::default())?;
    let setup = Setup { tickhost: options.project.tickhost()?, module: sandbox.load(&swarm)? };
    println!("{}. Times are wall ms.", report::machine());
    let rows = [
        swaps("the same schema", &setup, &sandbox, [&swarm, &swarm], options.swaps, TICK_MS / 5.0)?,
        swaps("a migration", &setup, &sandbox, [&migrated, &swarm], options.swaps, TICK_MS)?,
    ];
    let header = ["Swaps with", "A plain tick", "Its longest", "Longest pause", "Median pause", "Limit", ""];
    print_table(header, &rows);
    costs(&setup, options)
}

/// Fails if a client is lost, misses a tick or has a wrong mirror.
fn swaps(
    name: &str,
    setup: &Setup,
    sandbox: &Sandbox,
    builds: [&[u8]; 2],
    count: u32,
    limit: f64,
) -> Result<[String; 7]> {
    let window = SWAP_PERIOD * (count + 2);
    let (stage, started) = (Stage::start(setup, window, true, Ok)?, Instant::now());
    let (mut options, mut swap_ticks) = (SwapOptions::default(), Vec::new());
    options.allow_data_loss = true;
    for turn in 0..count {
        std::thread::sleep((SWAP_PERIOD * turn).saturating_sub(started.elapsed()));
        let game = sandbox.load(builds[turn as usize % 2])?.game();
        swap_ticks.push(stage.handle().swap(game, options).wait()?.tick);
    }
    ensure!(started.elapsed() < window, "the swaps took longer than the bots stayed");
    let times = stage.finish()?;
    let is_swap = |tick: &u64| swap_ticks.contains(tick);
    let of = |swap| times.iter().filter(move |(tick, _)| is_swap(tick) == swap).map(|(_, ms)| *ms);
    let usual = median(of(false)).unwrap_or(f64::NAN);
    let pauses = || of(true).map(|ms| ms - usual);
    let [pause, limit, outcome] = verdict(median(pauses()), limit);
    let [longest, longest_pause] = [of(false).reduce(f64::max), pauses().reduce(f64::max)].map(figure);
    Ok([name.into(), figure(Some(usual)), longest, longest_pause, pause, limit, outcome])
}

fn costs(setup: &Setup, options: &Options) -> Result<()> {
    let (window, mut cpu_ms) = (Duration::from_secs(options.seconds), [const { Vec::new() }; 3]);
    for _ in 0..options.runs {
        let folder = tempfile::tempdir_in(crate::project::scratch()?)?;
        let saves = Saves::new(Arc::new(SqliteStore::open(&folder)?), "swarm");
        let file = File::create(folder.path().join("recording"))?;
        let extras: [Box<dyn FnOnce(Server) -> Result<Server>>; 3] = [
            Box::new(Ok),
            Box::new(|server| Ok(server.with_saves(saves))),
            Box::new(|server| Ok(server.with_recording(file)?)),
        ];
        for (samples, extra) in cpu_ms.iter_mut().zip(extras) {
            let stage = Stage::start(setup, window + SWAP_PERIOD / 2, false, extra)?;
            samples.push(stage.cpu_ms_per_tick(window));
            stage.finish()?;
        }
    }
    let row = |name: &str, samples: &[f64]| {
        let added = samples.iter().zip(&cpu_ms[0]).map(|(with, without)| 100.0 * (with / without - 1.0));
        let [added, limit, outcome] = verdict(median(added), 10.0);
        [name.into(), report::spread(samples), report::spread(&cpu_ms[0]), added, limit, outcome]
    };
    let rows = [row("a save a second", &cpu_ms[1]), row("a recording", &cpu_ms[2])];
    print_table(["With", "CPU ms per tick", "Without", "Added %", "Limit", ""], &rows);
    Ok(())
}
