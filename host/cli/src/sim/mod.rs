//! `tickhost sim`: a game with no network and no pacing.

mod players;
pub mod script;
mod simulation;
mod transcript;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

pub use self::simulation::Simulation;
use crate::game::GameArgs;
use crate::record::{self, Earlier};
use crate::report::Report;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// How many ticks to run
    #[arg(long, value_name = "N")]
    ticks: u64,
    /// Seeds the game's random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// What players do, as one JSON object per line
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Write all that happens to this file, for `replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Also print the world, and what the players were told
    #[arg(long)]
    dump: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn main(args: Args) -> Result<()> {
    let mut configs = args.game.configs();
    (configs.room.seed, configs.room.record) = (args.seed, args.record.is_some());
    let sandbox = tickhost::Sandbox::new(configs.sandbox.clone())?;
    let mut simulation = Simulation::new(&args.game, &sandbox, args.game.load(&sandbox)?, configs)?;
    let read = |path| script::steps(script::lines(path)?, path, simulation.room.world().schema());
    let steps = args.script.as_deref().map(read).transpose()?;
    simulation.follow(steps.unwrap_or_default(), args.dump);
    let mut recording =
        args.record.as_deref().map(|path| record::create(path, Earlier::Replace)).transpose()?;

    let mut traps = 0;
    loop {
        if let Some((file, path)) = recording.as_mut().zip(args.record.as_deref()) {
            file.write_all(&simulation.room.take_recording())
                .with_context(|| format!("can't write {}", path.display()))?;
        }
        if simulation.room.world().tick() >= args.ticks || simulation.room.is_paused() {
            break;
        }
        simulation.tick(Vec::new())?;
        traps += simulation.room.output().traps.len();
    }
    let Simulation { room, players, spent, .. } = simulation;
    let transcript = players.finish();

    let ticks = room.world().tick();
    let tick_ms = spent.as_secs_f64() * 1000.0 / ticks.max(1) as f64;
    let mut report = Report::of(&room, args.dump)?.with("traps", traps).with("tick_ms", tick_ms);
    report = report.with("guest_memory_bytes", room.guest_memory_bytes());
    if let Some(messages) = transcript.messages {
        report = report.with("messages", messages);
    }
    report.print(args.json, &format!(", {tick_ms:.3} ms a tick"))?;
    let name = args.game.path.display();
    ensure!(!room.is_paused(), "{name}: the game kept failing, and was paused at tick {ticks}; see the log");
    ensure!(traps == 0, "{name}: the game failed {traps} times; see the log");
    Ok(())
}
