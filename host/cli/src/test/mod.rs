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
use crate::report::Report;
use crate::sim::{Simulation, script};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// The tests to run [default: each .jsonl file in the project's tests folder]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print the world and the messages as each test ends
    #[arg(long)]
    dump: bool,
}

pub fn main(args: Args) -> Result<()> {
    let Args { game, files, .. } = &args;
    let path = game.path.display();
    ensure!(!is_test(&game.path), "name the game before its tests, as in `tickhost test . {path}`");
    let files = if files.is_empty() { tests_in(&game.path.join("tests"))? } else { files.clone() };
    let sandbox = Sandbox::new(game.configs().sandbox)?;
    let (module, mut failed) = (game.load(&sandbox)?, 0);
    for file in &files {
        match run(&args, &sandbox, module.clone(), file) {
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

/// In a room of its own.
fn run(args: &Args, sandbox: &Sandbox, game: Module, file: &Path) -> Result<()> {
    let (mut case, mut configs) = (Case::read(file)?, args.game.configs());
    configs.room.seed = case.setup.seed;
    configs
        .room
        .settings
        .extend(case.setup.settings.iter().map(|(key, value)| (key.clone(), text_of(value))));
    let mut simulation = Simulation::new(&args.game, sandbox, game, configs)?;
    for (key, value) in &case.setup.keys {
        simulation.outside.put(key, text_of(value).into())?;
    }
    let steps = script::steps(std::mem::take(&mut case.script), file, simulation.room.world().schema())?;
    simulation.follow(steps, true);
    let outcome = play(&case, &mut simulation);
    if args.dump {
        Report::of(&simulation.room, true)?.with("messages", simulation.messages()).print(false, "")?;
    }
    outcome
}

/// A string as it is, and anything else as JSON.
fn text_of(value: &serde_json::Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Up to the last tick that the file names.
fn play(case: &Case, simulation: &mut Simulation<'_>) -> Result<()> {
    for tick in 0..=case.last_tick {
        if tick > 0 {
            let due = case.edits.iter().filter(|line| line.tick == tick);
            let events =
                due.map(|line| line.what.events(simulation.room.world()).context(line.place.clone()));
            simulation.tick(events.collect::<Result<Vec<_>>>()?.concat())?;
            if let Some(trap) = simulation.room.output().traps.first() {
                bail!("the game failed in tick {tick}: {trap}");
            }
        }
        simulation.carry_out_requests();
        for line in case.expectations.iter().filter(|line| line.tick == tick) {
            line.what.check(simulation).context(line.place.clone())?;
        }
    }
    Ok(())
}
