//! `tickhost run`: one game, over WebSocket.

mod watch;

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tickhost::schema::migration::{Change, Plan};
use tickhost::{
    Clock, Handle, Module, RealClock, Room, RoomConfig, Sandbox, Saves, Server, SwapOptions, net,
};
use tokio::signal::unix::{SignalKind, signal};

use self::watch::Watcher;
use crate::game::{GameArgs, component};
use crate::limits::Amount;
use crate::record::{self, Earlier};
use crate::{data, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    game: GameArgs,
    /// Where to listen. Port 0 takes a free one.
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:8080")]
    addr: String,
    /// The folder to serve at / [default: the project's web folder]
    #[arg(long, value_name = "DIR")]
    static_dir: Option<PathBuf>,
    /// Let pages from another origin connect, such as https://example.com, or * for all
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,
    /// The path of the WebSocket endpoint
    #[arg(long, value_name = "PATH", default_value = "/ws")]
    ws_path: String,
    /// Make dt the time since the last tick, instead of a constant
    #[arg(long)]
    variable_step: bool,
    /// Seeds the game's random numbers [default: a new one each time]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Swap in a new build whenever the game's files change
    #[arg(long)]
    watch: bool,
    /// How many ticks a new build first runs on a copy of the world
    #[arg(long, value_name = "N", default_value_t = SwapOptions::default().rehearsal_ticks, requires = "watch")]
    rehearsal_ticks: usize,
    /// Let a swap or a restore drop data that has no place in the new schema
    #[arg(long)]
    allow_data_loss: bool,
    /// Save the world in this folder, and start from its newest save
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The most play that a crash may cost, such as 500ms or 2min [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = <Duration as Amount>::parse, requires = "data")]
    save_interval: Option<Duration>,
    /// Start from this save instead of the newest
    #[arg(long, value_name = "N", requires = "data")]
    restore: Option<u64>,
    /// Write all that happens to this file, for `replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

pub fn main(args: Args) -> Result<()> {
    let mut configs = args.game.configs();
    configs.server.variable_step = args.variable_step;
    configs.server.save_interval = args.save_interval.unwrap_or(configs.server.save_interval);
    configs.net.static_dir =
        args.static_dir.clone().or(Some(args.game.path.join("web")).filter(|web| web.is_dir()));
    configs.net.allowed_origins = args.allow_origin.clone();
    configs.net.ws_path = args.ws_path.clone();
    net::raise_open_file_limit();
    let (transport, acceptor) = net::websocket(&configs.net)?;

    // tokio serves only pages and handshakes. The port comes before the build, so that a mistake shows at once.
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let listener = runtime.block_on(net::bind(args.addr.as_str()))?;
    let address = listener.local_addr()?;
    let saves = args.data.as_deref().map(data::open).transpose()?;

    let watcher = args.watch.then(|| Watcher::new(&args.game.path));
    let (sandbox, built) = (Sandbox::new(configs.sandbox)?, component(&args.game.path)?);
    let module = sandbox.load_file(&built)?;
    configs.room.record = args.record.is_some();
    configs.room.seed = args.seed.unwrap_or_else(|| RandomState::new().hash_one(()));
    configs.room.utc_ms = RealClock::default().utc_ms();
    let room = open_room(&args, &module, configs.room, saves.as_ref())?;
    let (name, rate) = (&module.schema().name, room.world().schema().rate());
    tracing::info!(target: "tickhost", "{name} runs at {rate} ticks a second");
    let mut server = Server::new(room, configs.server).with_transport(transport);
    if let Some(path) = &args.record {
        server = server.with_recording(record::create(path, Earlier::Keep)?)?;
    }
    if let Some(saves) = saves {
        server = server.with_saves(saves);
    }
    let handle = server.handle();
    if let Some(watcher) = watcher {
        let mut options = SwapOptions::default();
        (options.allow_data_loss, options.rehearsal_ticks) = (args.allow_data_loss, args.rehearsal_ticks);
        watcher.start(&built, sandbox, handle.clone(), options)?;
    }

    let signalled = runtime.block_on(async { stop_on_signal(handle.clone()) })?;
    runtime.spawn(net::serve(listener, net::router(&configs.net, &acceptor), &configs.net, signalled));
    output::print(format_args!("listening on http://{address}"))?;
    server.run();
    server.shut_down("the server is stopping");
    runtime.shutdown_background();
    let stats = handle.stats();
    output::print(format_args!("ran {} ticks, dropped {}", stats.ticks, stats.dropped_ticks))?;
    ensure!(
        !stats.last_save_failed,
        "the last save failed, so the next start has an earlier world; see the log"
    );
    Ok(())
}

fn open_room(args: &Args, module: &Module, config: RoomConfig, saves: Option<&Saves>) -> Result<Room> {
    let open =
        |(saves, dir): (&Saves, _)| saves.open(args.restore).map_err(|e| data::explain(e, dir, "--restore"));
    let Some(snapshot) = saves.zip(args.data.as_deref()).map(open).transpose()?.flatten() else {
        return args.game.open_room(module, config);
    };
    let (old, tick, entities) = (snapshot.schema().clone(), snapshot.tick(), snapshot.entity_count());
    let room = args.game.started(Room::restore(module.game(), config, snapshot, args.allow_data_loss))?;
    let changes = Change::lines(&Plan::between(&old, room.world().schema()).changes);
    tracing::info!(target: "tickhost", "restored the world of tick {tick}, with {entities} entities{changes}");
    Ok(room)
}

/// The handlers are in place when this returns.
fn stop_on_signal(handle: Handle) -> Result<impl Future<Output = ()>> {
    let listen = |kind| signal(kind).context("can't listen for signals");
    let (mut interrupt, mut terminate) = (listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
        handle.stop();
    })
}
