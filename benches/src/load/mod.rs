//! Whole servers under load: tickhost, the floor and Colyseus, in turns.

mod results;
pub mod runner;
pub mod workloads;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;

use self::results::{Results, Runs};
use self::runner::{Runner, Sample};
use self::workloads::Workload;
use crate::project::{self, Project};
use crate::report;

#[derive(clap::Args)]
pub struct Options {
    /// [default: all]
    #[arg(value_parser = PossibleValuesParser::new(workloads::ALL.iter().map(|workload| workload.name)))]
    workloads: Vec<String>,
    /// Runs per server and workload
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u64).range(1..))]
    runs: u64,
    /// The measured length of a run
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u64).range(1..=600))]
    seconds: u64,
    /// How many clients keep a mirror in the verifying run; the others only count
    #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u16).range(1..))]
    verifiers: u16,
    /// When to run Colyseus
    #[arg(long, value_enum, default_value_t = Colyseus::Light)]
    colyseus: Colyseus,
    /// The Node.js binary for Colyseus
    #[arg(long, default_value = "node", value_name = "FILE")]
    node: PathBuf,
    #[command(flatten)]
    project: Project,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Colyseus {
    Never,
    /// On all but horde and crowd, where a run takes minutes
    Light,
    Always,
}

pub fn run(options: &Options) -> Result<()> {
    let is_chosen =
        |name: &str| options.workloads.is_empty() || options.workloads.iter().any(|given| given == name);
    let has_colyseus = |workload: &Workload| match options.colyseus {
        Colyseus::Never => false,
        Colyseus::Light => !workload.heavy,
        Colyseus::Always => true,
    };
    let chosen: Vec<_> = workloads::ALL.iter().filter(|workload| is_chosen(workload.name)).collect();
    let mut setting = report::machine();
    let colyseus =
        chosen.iter().any(|workload| has_colyseus(workload)).then(project::colyseus).transpose()?;
    if colyseus.is_some() {
        setting +=
            &format!(", Node.js {}", project::output(Command::new(&options.node).arg("--version"))?.trim());
    }
    let runner = Runner { node: options.node.clone(), ..Runner::new(&options.project, options.seconds)? };

    let measure_one = |workload| {
        measure(&runner, workload, colyseus.as_deref().filter(|_| has_colyseus(workload)), options)
    };
    let results: Vec<_> = chosen.into_iter().map(measure_one).collect();
    println!("{setting}. Medians of {} interleaved runs of {} s.", options.runs, options.seconds);
    results::print(&results);
    ensure!(
        results.iter().all(Results::is_sound),
        "a run failed or lost ticks; the lines above the tables say how"
    );
    Ok(())
}

fn measure(
    runner: &Runner,
    workload: &'static Workload,
    colyseus: Option<&Path>,
    options: &Options,
) -> Results {
    // This goes first, and leaves the game's compiled code in the cache for the measured runs.
    let verifiers = workload.clients.min(options.verifiers.into());
    let verified = runner.verify(workload, verifiers);
    match &verified {
        Ok(()) => eprintln!("{}: {verifiers} mirrors match the server", workload.name),
        Err(error) => eprintln!("{}: not verified: {error:#}", workload.name),
    }
    let mut results = Results::new(workload, verified.is_ok());
    let record =
        |runs: &mut Runs, outcome: Result<Sample>| eprintln!("{}: {}", workload.name, runs.record(outcome));
    for _ in 0..options.runs {
        let ours = runner.ours(workload);
        let frame_bytes = ours.as_ref().ok().map(Sample::frame_bytes);
        record(&mut results.ours, ours);
        if let Some(frame_bytes) = frame_bytes {
            record(&mut results.floor, runner.floor(workload, frame_bytes));
        }
        if let Some(folder) = colyseus {
            record(&mut results.colyseus, runner.colyseus(workload, folder));
        }
    }
    results
}
