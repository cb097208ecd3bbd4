//! The `tickhost` command.

mod admin;
mod bots;
mod build;
mod check;
mod copy_data;
mod data;
mod game;
mod generate;
mod keys;
mod limits;
mod map;
mod mods;
mod network;
mod new;
mod output;
mod project;
mod record;
mod replay;
mod report;
mod run;
mod serve;
mod services;
mod signals;
mod sim;
mod test;

use std::io::Read;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use tracing::level_filters::LevelFilter;

/// It asks for huge pages, and a large room spends much of its time on address translation.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A server for real-time multiplayer games whose rules are WebAssembly.
#[derive(Parser)]
#[command(name = "tickhost", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How much to log on stderr: off, error, warn, info or debug
    #[arg(
        long,
        global = true,
        value_name = "LEVEL",
        env = "TICKHOST_LOG",
        default_value = "info",
        display_order = 100
    )]
    log: LevelFilter,
    /// Log text, or one JSON object on each line
    #[arg(long, global = true, value_name = "FORMAT", env = "TICKHOST_LOG_FORMAT", default_value = "text")]
    #[arg(value_parser = ["text", "json"], display_order = 101)]
    log_format: String,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Make a small game to start from
    New(new::Args),
    /// Serve a project with a console, and swap in each change as it is saved
    #[command(mut_args = run::dev::adapt_flag)]
    Dev(Box<run::dev::Args>),
    /// Run a project's scripted tests
    #[command(mut_args = game::default_to_here)]
    Test(test::Args),
    /// Compile a project, and print the path of its component
    Build(build::Args),
    /// Serve one game
    Run(Box<run::Args>),
    /// Check a game, and print its schema or the plan for a swap
    Check(check::Args),
    /// Run a game with no network, as fast as it goes
    Sim(sim::Args),
    /// Write a game's types for its clients
    Generate(generate::Args),
    /// Run a recording again, and check each tick
    Replay(replay::Args),
    /// Describe a level from Tiled or LDtk, as the host reads it
    Map(map::Args),
    /// List the saves in a data folder
    Saves(data::SavesArgs),
    /// Print a save as JSON
    Export(data::ExportArgs),
    /// Make a JSON world the newest save in a data folder
    Import(data::ImportArgs),
    /// Put load on a server, or verify what it sends
    Bots(bots::Args),
    /// Serve the games of many tenants
    Serve(Box<serve::Args>),
    /// Copy a server's data folder into PostgreSQL, for a fleet
    CopyData(copy_data::Args),
    #[command(flatten)]
    Admin(admin::Command),
    /// What `serve` starts for each upload
    #[command(hide = true)]
    Compile,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let log = output::start_log(cli.log, cli.log_format == "json");
    let result = match cli.command {
        Command::New(args) => new::main(args),
        Command::Dev(args) => run::dev::main(*args),
        Command::Test(args) => test::main(args),
        Command::Build(args) => build::main(args),
        Command::Run(args) => run::main(*args),
        Command::Check(args) => check::main(args),
        Command::Sim(args) => sim::main(args),
        Command::Generate(args) => generate::main(args),
        Command::Replay(args) => replay::main(args),
        Command::Map(args) => map::main(args),
        Command::Saves(args) => data::saves(args),
        Command::Export(args) => data::export(args),
        Command::Import(args) => data::import(args),
        Command::Bots(args) => bots::main(args),
        Command::Serve(args) => serve::main(*args),
        Command::CopyData(args) => copy_data::main(args),
        Command::Admin(command) => admin::main(command),
        Command::Compile => {
            let compiled = tickhost::compile_stdin().inspect_err(|error| output::note(error));
            return compiled.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
        }
    };
    // The log comes out first, so that the error is the last thing on the screen.
    drop(log);
    result.map_or_else(
        |error| {
            output::note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// A small file that a person wrote, without its byte order mark.
fn read_text(path: &Path) -> Result<String> {
    const MAX_BYTES: u64 = 1 << 20;
    let (name, mut bytes) = (path.display(), Vec::new());
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    ensure!(
        read.with_context(|| format!("can't read {name}"))? as u64 <= MAX_BYTES,
        "{name} is larger than 1 MiB"
    );
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.with_context(|| format!("{name} isn't UTF-8 text; save it as UTF-8"))?;
    Ok(text.trim_start_matches('\u{feff}').into())
}
