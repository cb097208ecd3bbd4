//! `tickhost sim`: a game with no network and no pacing.

mod dump;
mod players;
mod script;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use self::players::Players;
use crate::game::GameArgs;
use crate::output;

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
    /// Also print every entity and all world data
    #[arg(long)]
    dump: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn main(args: Args) -> Result<()> {
    let mut configs = args.game.configs();
    configs.room.seed = args.seed;
    let module = args.game.load(&configs)?;
    let script = args.script.as_deref().map(|path| script::read(path, module.schema())).transpose()?;
    let mut players = Players::new(script.unwrap_or_default());
    let mut room = args.game.open_room(&module, configs.room)?;
    room.output().logs.iter().for_each(tickhost::log_line);

    let (mut traps, mut spent) = (0, Duration::ZERO);
    while room.world().tick() < args.ticks && !room.is_paused() {
        let (events, started) = (players.act(room.world().tick() + 1)?, Instant::now());
        let output = room.tick(events);
        spent += started.elapsed();
        output.logs.iter().for_each(tickhost::log_line);
        for trap in &output.traps {
            tracing::error!("tick {} was rolled back: {trap}", output.tick);
            traps += 1;
        }
        players.listen(&mut room)?;
    }
    players.finish();

    let world = room.world();
    let (ticks, entities, hash) = (world.tick(), world.entity_count(), format!("{:016x}", world.hash()));
    let tick_ms = spent.as_secs_f64() * 1000.0 / ticks.max(1) as f64;
    let dump = args.dump.then(|| dump::dump(world)).transpose()?;
    if args.json {
        let mut report =
            json!({"ticks": ticks, "entities": entities, "hash": hash, "traps": traps, "tick_ms": tick_ms});
        dump.into_iter().for_each(|dump| report["world"] = dump);
        output::print(report)?;
    } else {
        dump.into_iter().try_for_each(|dump| output::print(format_args!("{dump:#}")))?;
        output::print(format_args!("{ticks} ticks of {tick_ms:.3} ms, {entities} entities, hash {hash}"))?;
    }
    let name = args.game.path.display();
    ensure!(!room.is_paused(), "{name}: the game kept failing, and was paused at tick {ticks}; see the log");
    ensure!(traps == 0, "{name}: the game failed {traps} times; see the log");
    Ok(())
}
