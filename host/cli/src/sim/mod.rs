//! `tickhost sim`: a game with no network and no pacing.

mod players;
mod script;
mod transcript;

use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use tickhost::SwapOutcome;

use self::players::Players;
use self::transcript::Transcript;
use crate::game::{GameArgs, component};
use crate::record::{self, Earlier};
use crate::report::{Report, log_tick};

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
    configs.room.name = tickhost::MAIN_ROOM.into();
    let sandbox = tickhost::Sandbox::new(configs.sandbox.clone())?;
    let mut game = args.game.load(&sandbox)?;
    let mut room = args.game.open_room(&sandbox, &game, &configs)?;
    let script = args.script.as_deref().map(|path| script::read(path, room.world().schema())).transpose()?;
    let mut players = Players::new(script.unwrap_or_default(), Transcript::new(args.dump));
    room.output().logs.iter().for_each(tickhost::log_line);
    let mut recording =
        args.record.as_deref().map(|path| record::create(path, Earlier::Replace)).transpose()?;

    let (mut traps, mut spent, outside) = (0, Duration::ZERO, tickhost::StandIn::default());
    loop {
        if let Some((file, path)) = recording.as_mut().zip(args.record.as_deref()) {
            file.write_all(&room.take_recording())
                .with_context(|| format!("can't write {}", path.display()))?;
        }
        if room.world().tick() >= args.ticks || room.is_paused() {
            break;
        }
        let mut events = outside.answers(&room);
        let turn = players.act(room.world().tick() + 1)?;
        events.extend(turn.events);
        if let Some((place, path)) = &turn.swap {
            let mut swap = || -> Result<()> {
                if let Some(path) = path {
                    game = sandbox.load_file(component(path)?)?;
                }
                Ok(room.swap(args.game.rules(&sandbox, &game, &configs)?, false)?)
            };
            swap().with_context(|| format!("{place}: the swap was refused"))?;
        }
        let started = Instant::now();
        let output = room.tick(events);
        spent += started.elapsed();
        log_tick(output);
        traps += output.traps.len();
        if let (Some((place, _)), Some(SwapOutcome::Refused(error))) = (turn.swap, &output.swap) {
            bail!("{place}: the swap was refused: {error}");
        }
        players.listen(&mut room)?;
    }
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
