//! `tickhost test`: scripts for `sim` that also say what the world must then be like.

mod case;
mod pattern;
mod subjects;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tickhost::{Module, Sandbox};

use self::case::Case;
use crate::game::GameArgs;
use crate::output;
use crate::sim::{Simulation, script};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// The tests to run [default: each .jsonl file in the project's tests folder]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub fn main(Args { game, files }: Args) -> Result<()> {
    let path = game.path.display();
    ensure!(!is_test(&game.path), "name the game before its tests, as in `tickhost test . {path}`");
    let files = if files.is_empty() { tests_in(&game.path.join("tests"))? } else { files };
    let sandbox = Sandbox::new(game.configs().sandbox)?;
    let (module, mut failed) = (game.load(&sandbox)?, 0);
    for file in &files {
        match run(&game, &sandbox, module.clone(), file) {
            Ok(()) => output::print(format_args!("ok      {}", file.display()))?,
            Err(error) => {
                failed += 1;
                let why =
                    format!("{error:#}").lines().map(tickhost::printable).collect::<Vec<_>>().join("\n  ");
                output::print(format_args!("FAILED  {}\n  {why}", file.display()))?;
            }
        }
    }
    output::print(format_args!("{} passed, {failed} failed", files.len() - failed))?;
    ensure!(failed == 0, "not every test passed");
    Ok(())
}

fn is_test(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonl")
}

fn tests_in(dir: &Path) -> Result<Vec<PathBuf>> {
    let entries = dir.read_dir().into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).filter(|path| is_test(path)).collect();
    ensure!(
        !files.is_empty(),
        "{} has no .jsonl file; add one, or name the tests after the game",
        dir.display()
    );
    files.sort();
    Ok(files)
}

/// In a room of its own, up to the last tick that the file names.
fn run(args: &GameArgs, sandbox: &Sandbox, game: Module, file: &Path) -> Result<()> {
    let Case { setup, script, edits, expectations, last_tick } = Case::read(file)?;
    let mut configs = args.configs();
    configs.room.seed = setup.seed;
    configs.room.settings.extend(setup.settings);
    let mut simulation = Simulation::new(args, sandbox, game, configs)?;
    let steps = script::steps(script, file, simulation.room.world().schema())?;
    simulation.follow(steps, true);
    for tick in 0..=last_tick {
        if tick > 0 {
            let due = edits.iter().filter(|line| line.tick == tick);
            let events =
                due.map(|line| line.what.events(simulation.room.world()).context(line.place.clone()));
            let events = events.collect::<Result<Vec<_>>>()?.concat();
            simulation.tick(events)?;
            if let Some(trap) = simulation.room.output().traps.first() {
                bail!("the game failed in tick {tick}: {trap}");
            }
        }
        let messages = simulation.players.transcript.messages.as_deref().unwrap_or_default();
        for line in expectations.iter().filter(|line| line.tick == tick) {
            line.what.check(simulation.room.world(), messages).context(line.place.clone())?;
        }
    }
    Ok(())
}
