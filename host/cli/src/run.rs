//! `tickhost run`: one game, over WebSocket.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use anyhow::{Context, Result};
use tickhost::{Clock, Handle, RealClock, Server, net};
use tokio::signal::unix::{SignalKind, signal};

use crate::game::GameArgs;
use crate::output;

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
}

pub fn main(args: Args) -> Result<()> {
    let mut configs = args.game.configs();
    configs.server.variable_step = args.variable_step;
    configs.net.static_dir = args.static_dir.or(Some(args.game.path.join("web")).filter(|web| web.is_dir()));
    configs.net.allowed_origins = args.allow_origin;
    configs.net.ws_path = args.ws_path;
    net::raise_open_file_limit();
    let (transport, acceptor) = net::websocket(&configs.net)?;

    // tokio serves only pages and handshakes. The port comes before the build, so that a mistake shows at once.
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let listener = runtime.block_on(net::bind(args.addr.as_str()))?;
    let address = listener.local_addr()?;

    let module = args.game.load(&configs)?;
    configs.room.seed = args.seed.unwrap_or_else(|| RandomState::new().hash_one(()));
    configs.room.utc_ms = RealClock::default().utc_ms();
    let room = args.game.open_room(&module, configs.room)?;
    let (name, rate) = (&module.schema().name, room.world().schema().rate());
    tracing::info!(target: "tickhost", "{name} runs at {rate} ticks a second");
    let mut server = Server::new(room, configs.server).with_transport(transport);
    let handle = server.handle();

    let signalled = runtime.block_on(async { stop_on_signal(handle.clone()) })?;
    runtime.spawn(net::serve(listener, net::router(&configs.net, &acceptor), &configs.net, signalled));
    output::print(format_args!("listening on http://{address}"))?;
    server.run();
    server.shut_down("the server is stopping");
    runtime.shutdown_background();
    let stats = handle.stats();
    output::print(format_args!("ran {} ticks, dropped {}", stats.ticks, stats.dropped_ticks))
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
