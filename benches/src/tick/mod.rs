//! The tick alone, with no clients and no sockets: what the sandbox costs, and what idle entities cost.

mod movers;
mod stalled;

use std::hint::black_box;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::time::{ClockId, clock_gettime};
use tickhost_room::{Room, RoomConfig, Rules};
use tickhost_sandbox::{Sandbox, SandboxConfig};

use self::movers::{Movers, NativeSwarm};
use crate::project::Project;
use crate::report::{machine, median, print_table, spread, verdict};

const MANY: usize = 100_000;
const FEW: usize = 100;
const SWARM: usize = 10_000;
const SIDE: f32 = 6325.0;
const DT: f32 = 0.05;

#[derive(clap::Args)]
pub struct Options {
    /// Runs per case
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Ticks in a run
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..))]
    ticks: u32,
    #[command(flatten)]
    project: Project,
}

type Tick = Box<dyn FnMut() -> Result<()>>;

pub fn run(options: &Options) -> Result<()> {
    if cfg!(debug_assertions) {
        eprintln!("This is a debug build, so its figures mean little. Add --release.");
    }
    let sandbox = Sandbox::new(SandboxConfig::default())?;
    let module = sandbox.load_file(options.project.game()?)?;
    let modded =
        with_idle_mods(module.game().into(), &sandbox, &std::fs::read(options.project.fixture("idle")?)?)?;
    let native = Box::new(NativeSwarm::new(Movers::scatter(MANY, SIDE))?);
    let serve = |calls| stalled::server(NativeSwarm::new(Movers::scatter(SWARM, SIDE))?, SWARM, calls);
    let mut cases = [
        ("bare loop, movement only", bare_loop(false)),
        ("bare loop", bare_loop(true)),
        ("native game", room(native, MANY, 0)?),
        ("wasm game", room(module.game(), MANY, 0)?),
        ("wasm game, 100 movers among 100,000 idle", room(module.game(), FEW, MANY)?),
        ("wasm game, 10,000 movers", room(module.game(), SWARM, 0)?),
        ("wasm game, 10,000 movers and ten idle mods", room(modded, SWARM, 0)?),
        ("native game in a server, 10,000 movers", serve(0)?),
        ("the same, with 1,000 calls to a stalled service", serve(1000)?),
    ]
    .map(|(name, tick)| (name, tick, Vec::new()));

    for _ in 0..options.runs {
        for (_, tick, times_ms) in &mut cases {
            // Brings its data back into the cache.
            tick()?;
            let started = cpu_time()?;
            (0..options.ticks).try_for_each(|_| tick())?;
            times_ms.push((cpu_time()? - started).as_secs_f64() * 1000.0 / f64::from(options.ticks));
        }
    }

    println!("{}. Medians of {} interleaved runs of {} ticks.", machine(), options.runs, options.ticks);
    let rows = cases.each_ref().map(|(name, _, times_ms)| [name.to_string(), spread(times_ms)]);
    print_table(["100,000 movers, unless it says otherwise", "CPU ms per tick"], &rows);
    let [_, bare, native, wasm, idle, swarm, modded, served, stalled] =
        cases.map(|(_, _, times_ms)| median(times_ms).unwrap_or(f64::NAN));
    let targets = [
        ("wasm minus native, in bare loops", (wasm - native) / bare, 8.0),
        ("100 movers among 100,000 idle, in % of 100,000 movers", idle / wasm * 100.0, 2.0),
        ("what ten idle mods add to 10,000 movers, in %", (modded / swarm - 1.0) * 100.0, 5.0),
        ("what 1,000 pending calls add, in %", (stalled / served - 1.0) * 100.0, 5.0),
    ];
    let rows = targets.map(|(label, value, limit)| {
        let [value, limit, outcome] = verdict(Some(value), limit);
        [label.into(), value, limit, outcome]
    });
    print_table(["Target", "Measured", "At most", "Result"], &rows);
    Ok(())
}

/// Each has its own code and name, and an empty `on_tick`.
fn with_idle_mods(rules: Rules, sandbox: &Sandbox, wasm: &[u8]) -> Result<Rules> {
    const NAME: &[u8] = b"idle-mod-0";
    let end = wasm.windows(NAME.len()).position(|bytes| bytes == NAME).context("the idle mod has no name")?
        + NAME.len();
    (b'0'..=b'9').try_fold(rules, |rules, digit| {
        let renamed = [&wasm[..end - 1], &[digit], &wasm[end..]].concat();
        Ok(rules.with_mod(sandbox.load(&renamed)?.game(), Vec::new()))
    })
}

fn bare_loop(hurts: bool) -> Tick {
    let mut movers = Movers::scatter(MANY, SIDE);
    Box::new(move || {
        movers.travel(DT);
        if hurts {
            movers.hurt();
        }
        black_box(&mut movers);
        Ok(())
    })
}

/// Each tick checks that the movers moved, so that a game which fails can't look fast.
fn room(game: impl Into<Rules>, movers: usize, idle: usize) -> Result<Tick> {
    let mut config = RoomConfig::default();
    let settings = [("movers", movers.to_string()), ("idle", idle.to_string()), ("side", SIDE.to_string())];
    config.settings.extend(settings.map(|(key, value)| (key.to_owned(), value)));
    let mut room = Room::new(game, config)?;
    let entities = room.world().entity_count();
    ensure!(entities == movers + idle, "the game made {entities} entities, not {}", movers + idle);
    Ok(Box::new(move || {
        let output = room.tick(Vec::new());
        let (changed, traps) = (output.changed.len(), &output.traps);
        ensure!(
            changed == movers && traps.is_empty(),
            "{changed} of {movers} movers changed; traps: {traps:?}"
        );
        Ok(())
    }))
}

/// Of the whole process, so that the sandbox's helper threads count.
pub fn cpu_time() -> Result<Duration> {
    Ok(clock_gettime(ClockId::ProcessCPUTime).try_into()?)
}
