//! `tickhost run`: one game.

pub mod dev;
mod files;
mod overlay;
mod watch;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, anyhow, ensure};
use tickhost::{
    Account, DeployOptions, Directory, DirectoryOptions, Limit, MAIN_ROOM, OpenError, Scheduler, Site,
    SqliteStore, StartError, Store, SwapError, SwapOptions, net,
};
use tickhost_client::Relay;

use self::overlay::Overlay;
use self::watch::Builder;
use crate::game::GameArgs;
use crate::keys::KeyArgs;
use crate::network::{ConditionArgs, ListenArgs};
use crate::record::{self, Earlier};
use crate::signals::stop_signal;
use crate::{data, output};

/// Clients can create rooms without end, and each recording holds the module.
const MAX_RECORDINGS: usize = 100;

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
    /// The path of the WebTransport endpoint
    #[arg(long, value_name = "PATH", default_value = "/wt")]
    wt_path: String,
    #[command(flatten)]
    listen: ListenArgs,
    #[command(flatten)]
    conditions: ConditionArgs,
    /// Make dt the time since the last tick, instead of a constant
    #[arg(long)]
    variable_step: bool,
    /// Seeds the game's random numbers [default: a new one each time]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Swap in a new build whenever the game's files, maps or mods change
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
    #[arg(long, value_name = "TIME", value_parser = |time: &str| Limit::new("save_interval", time), requires = "data")]
    save_interval: Option<Limit>,
    /// Start from this save instead of the newest
    #[arg(long, value_name = "N", requires = "data")]
    restore: Option<u64>,
    /// Write all that happens to this file, for `replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Let the game call the services in this TOML file
    #[arg(long, value_name = "FILE")]
    services: Option<PathBuf>,
    #[command(flatten)]
    keys: KeyArgs,
}

pub fn main(args: Args) -> Result<()> {
    serve(args, None)
}

fn serve(args: Args, dev: Option<dev::ConsoleArgs>) -> Result<()> {
    let mut configs = args.game.configs();
    configs.server.variable_step = args.variable_step;
    args.save_interval.iter().for_each(|interval| interval.apply(&mut configs));
    configs.net.static_dir =
        args.static_dir.clone().or(Some(args.game.path.join("web")).filter(|web| web.is_dir()));
    configs.net.allowed_origins = args.allow_origin.clone();
    (configs.net.ws_path, configs.net.wt_path) = (args.ws_path.clone(), args.wt_path.clone());
    configs.net.certificate = args.listen.certificate()?;
    net::raise_open_file_limit();
    configs.net.validate()?;
    let keys = args.keys.read()?.map(|(keys, _)| keys);

    let account = Account::trusted(configs.clone());
    account
        .set_services(args.services.as_deref().map(crate::services::read).transpose()?.unwrap_or_default().0);

    // The port comes before the build, so that a mistake shows at once.
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let mut listener = runtime.block_on(args.listen.bind(&args.addr))?;
    let (address, mut _relay) = (listener.tcp.local_addr()?, None);
    if let Some(conditions) = args.conditions.conditions() {
        let outer = std::mem::replace(&mut listener, runtime.block_on(args.listen.bind("127.0.0.1:0"))?);
        let (server, _context) = (listener.tcp.local_addr()?, runtime.enter());
        _relay = Some(Relay::start(outer.tcp, outer.udp, server, conditions)?);
    }
    let admin = dev.map(|dev| runtime.block_on(dev.bind())).transpose()?;
    let mut options = DirectoryOptions::default();
    options.store =
        args.data.as_ref().map(SqliteStore::open).transpose()?.map(|it| Arc::new(it) as Arc<dyn Store>);
    (options.seed, options.keeps_main_loaded) = (args.seed, true);
    options.record = args.record.clone().map(|path| Box::new(recorder(path)) as _);

    let mut builder = Builder::new(&args.game, &configs, args.allow_data_loss)?;
    let build = if admin.is_some() { builder.build_patiently() } else { builder.build()? };
    let schema = build.room_schema().map_err(|error| anyhow!("{}: {error}", args.game.path.display()))?;
    let scheduler = Scheduler::start(std::thread::available_parallelism()?, false)?;
    let directory = Directory::open(scheduler, account, options, Some(build.clone()), &[])?;
    directory.set_keys(keys);
    if schema.rooms.is_none() || args.restore.is_some() {
        directory.start(MAIN_ROOM, args.restore).map_err(|error| explain(&args, error))?;
    } else {
        directory.try_out(&build, 0).map_err(|error| anyhow!("{}: {error}", args.game.path.display()))?;
    }
    let rate = configs.room.tick_rate.filter(|&rate| rate > 0.0).unwrap_or(schema.rate());
    tracing::info!(target: "tickhost", "{} runs at {rate} ticks a second", schema.name);
    let (mut router, mut overlay) = (Site::router(directory.clone(), &configs.net), None);
    if let Some(admin) = admin {
        let console = dev::start_console(&runtime, admin, directory.clone())?;
        router = overlay.insert(Overlay::new(console, configs.net.static_dir.as_deref())).add_to(router);
    }
    if args.watch {
        let mut options = DeployOptions::default();
        options.rehearsal_ticks = args.rehearsal_ticks;
        builder.watch(directory.clone(), options, overlay)?;
    }

    let stopped = stop_signal(&runtime)?;
    output::print(format_args!("listening on {}://{address}", args.listen.scheme()))?;
    runtime.block_on(net::serve(listener, router, &configs.net, stopped));
    let saved = directory.close("the server is stopping");
    runtime.shutdown_background();
    let (ticks, dropped) = directory.ticks();
    output::print(format_args!("ran {ticks} ticks, dropped {dropped}"))?;
    ensure!(saved, "the last save failed, so the next start has an earlier world; see the log");
    Ok(())
}

/// `main` goes to the file itself, and another room to the file with its name added.
fn recorder(path: PathBuf) -> impl Fn(&str) -> io::Result<Option<Box<dyn Write + Send>>> {
    let count = AtomicUsize::new(0);
    move |room| {
        match count.fetch_add(1, Ordering::Relaxed) {
            ..MAX_RECORDINGS => {}
            MAX_RECORDINGS => {
                tracing::warn!(target: "tickhost", "{MAX_RECORDINGS} rooms have been recorded, and no more will be");
                return Ok(None);
            }
            _ => return Ok(None),
        }
        let path =
            if room == MAIN_ROOM { path.clone() } else { path.with_added_extension(format!("room-{room}")) };
        let file =
            record::create(&path, Earlier::Keep).map_err(|error| io::Error::other(format!("{error:#}")))?;
        Ok(Some(Box::new(file)))
    }
}

fn explain(args: &Args, error: OpenError) -> anyhow::Error {
    let name = args.game.path.display();
    match (error, &args.data) {
        (OpenError::Restore(error), Some(dir)) => data::explain(error, dir, "--restore"),
        (error @ OpenError::Start(StartError::Restore(SwapError::Loss(_))), _) => {
            anyhow!("{name}: {error}\n{}", data::LOSS_ADVICE)
        }
        (error @ OpenError::Start(_), _) => anyhow!("{name}: {error}"),
        (error, _) => anyhow!("{error}"),
    }
}
