//! The `tickhost` command.

mod bots;
mod build;
mod check;
mod data;
mod game;
mod limits;
mod output;
mod record;
mod replay;
mod report;
mod run;
mod sim;

use std::process::ExitCode;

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
    #[arg(long, global = true, value_name = "LEVEL", default_value = "info", display_order = 100)]
    log: LevelFilter,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Compile a project, and print the path of its component
    Build(build::Args),
    /// Serve one game
    Run(run::Args),
    /// Check a game, and print its schema or the plan for a swap
    Check(check::Args),
    /// Run a game with no network, as fast as it goes
    Sim(sim::Args),
    /// Run a recording again, and check each tick
    Replay(replay::Args),
    /// List the saves in a data folder
    Saves(data::SavesArgs),
    /// Print a save as JSON
    Export(data::ExportArgs),
    /// Make a JSON world the newest save in a data folder
    Import(data::ImportArgs),
    /// Put load on a server, or verify what it sends
    Bots(bots::Args),
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let log = output::start_log(cli.log);
    let result = match cli.command {
        Command::Build(args) => build::main(args),
        Command::Run(args) => run::main(args),
        Command::Check(args) => check::main(args),
        Command::Sim(args) => sim::main(args),
        Command::Replay(args) => replay::main(args),
        Command::Saves(args) => data::saves(args),
        Command::Export(args) => data::export(args),
        Command::Import(args) => data::import(args),
        Command::Bots(args) => bots::main(args),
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
