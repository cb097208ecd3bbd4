//! `tickhost replay`: a recording, run again.

use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use tickhost::{Configs, Loader, Progress, Replay, Sandbox, SwapOutcome};

use crate::game::component;
use crate::limits::LimitArgs;
use crate::report::Report;

/// The recording says which ticks ran out of time. This only ends a module that hangs.
const BUDGET: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Args {
    /// What --record wrote
    file: PathBuf,
    /// Give the input to this build too, and stop where it first differs
    #[arg(long, value_name = "GAME")]
    module: Option<PathBuf>,
    /// Stop after this tick, and print the world
    #[arg(long, value_name = "TICK")]
    at: Option<u64>,
    #[command(flatten)]
    limits: LimitArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn main(args: Args) -> Result<()> {
    let name = args.file.display();
    let mut replay = open(&args)?;
    let (mut traps, mut swaps) = (0, 0);
    let progress = loop {
        let progress = replay.step().with_context(|| name.to_string())?;
        if matches!(progress, Progress::Ended { .. }) {
            break progress;
        }
        let output = replay.room().output();
        traps += output.traps.len();
        swaps += usize::from(matches!(output.swap, Some(SwapOutcome::Done(_) | SwapOutcome::WentBack(_))));
        crate::report::log_tick(replay.other_room().map_or(output, |room| room.output()));
        if progress != Progress::Same || args.at.is_some_and(|tick| tick <= output.tick) {
            break progress;
        }
    };

    let (room, cut) = (replay.room(), progress == Progress::Ended { cut: true });
    let tick = room.world().tick();
    let difference = if let Progress::Differs(difference) = progress { Some(difference) } else { None };
    match args.at {
        Some(at) if at < tick => bail!("{name} starts at tick {tick}"),
        Some(at) if at > tick && difference.is_none() => bail!("{name} ends at tick {tick}"),
        _ if cut => tracing::warn!(target: "tickhost", "{name} is cut short after tick {tick}"),
        _ => {}
    }
    let report =
        Report::of(room, args.at.is_some())?.with("traps", traps).with("swaps", swaps).with("cut", cut);
    let remark = format!(
        ", {traps} traps, {swaps} swaps{}",
        if difference.is_none() { ", no difference" } else { "" }
    );
    report.with("difference", serde_json::to_value(&difference)?).print(args.json, &remark)?;
    difference.map_or(Ok(()), |difference| Err(anyhow!("{name}: {difference}")))
}

fn open(args: &Args) -> Result<Replay> {
    let mut configs = Configs::default();
    (configs.sandbox.tick_budget, configs.sandbox.load_budget) = (BUDGET, BUDGET);
    configs.sandbox.mod_tick_budget = BUDGET;
    let configs = args.limits.apply(configs);
    let (name, sandbox) = (args.file.display(), Sandbox::new(configs.sandbox)?);
    let file = File::open(&args.file).with_context(|| format!("can't read {name}"))?;

    let compiler = sandbox.clone();
    let loader: Loader =
        Box::new(move |wasm| compiler.load(wasm).map(|it| it.game()).map_err(|e| e.to_string()));
    let replay = Replay::open(Box::new(BufReader::new(file)), loader, configs.room);
    let mut replay = replay.map_err(|error| anyhow!("{name}: {error}"))?;
    if let Some(path) = &args.module {
        let module = sandbox.load_file(component(path)?)?;
        replay.compare_with(move || module.game()).map_err(|error| anyhow!("{}: {error}", path.display()))?;
    }
    Ok(replay)
}
