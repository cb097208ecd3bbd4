//! `tickhost serve`: the games of many tenants.

mod agones;
mod fleet;
mod settings;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use tickhost::{Hosting, HostingConfig, Limit, SqliteStore, net};

use self::agones::Agones;
use self::fleet::FleetArgs;
use self::settings::Settings;
use crate::network::ListenArgs;
use crate::output;
use crate::signals::stop_signal;

#[derive(clap::Args)]
pub struct Args {
    /// A TOML file with any of these options
    #[arg(long, value_name = "FILE", env = "TICKHOST_CONFIG")]
    config: Option<PathBuf>,
    /// Where players connect [default: 127.0.0.1:8080]
    #[arg(long, value_name = "HOST:PORT", env = "TICKHOST_ADDR")]
    addr: Option<String>,
    /// Where the admin API listens [default: 127.0.0.1:8081]
    #[arg(long, value_name = "HOST:PORT", env = "TICKHOST_ADMIN_ADDR")]
    admin_addr: Option<String>,
    /// The folder for all that is kept, or with --database for a cache [default: tickhost-data]
    #[arg(long, value_name = "DIR", env = "TICKHOST_DATA")]
    data: Option<PathBuf>,
    /// Give each tenant the host name TENANT.DOMAIN
    #[arg(long, value_name = "DOMAIN", env = "TICKHOST_DOMAIN", value_parser = settings::domain)]
    domain: Option<String>,
    /// How many threads run ticks [default: one for each core]
    #[arg(long, value_name = "N", env = "TICKHOST_THREADS", value_parser = settings::threads)]
    threads: Option<std::num::NonZeroUsize>,
    /// Change a limit for every tenant, such as max_running_rooms=500
    #[arg(long = "limit", value_name = "NAME=VALUE")]
    limits: Vec<Limit>,
    #[command(flatten)]
    listen: ListenArgs,
    /// Print another operator token, as when the first is lost
    #[arg(long)]
    new_operator_token: bool,
    #[command(flatten)]
    fleet: FleetArgs,
}

pub fn main(args: Args) -> Result<()> {
    let file = args.config.as_deref().map(Settings::read).transpose()?.unwrap_or_default();
    let data = args.data.or(file.data).unwrap_or("tickhost-data".into());
    let mut config = HostingConfig::new(data.join("cache"));
    let limits = file.limits.into_iter().chain(settings::limits_of_environment()?).chain(args.limits);
    limits.for_each(|limit| limit.apply(&mut config.configs));
    config.domain = args.domain.or(file.domain);
    config.threads = args.threads.or(file.threads).unwrap_or(config.threads);
    config.configs.sandbox.compiler = vec![own_program()?.into(), "compile".into()];
    let (listen, admin_config) = (args.listen.or(file.listen), config.configs.net.clone());
    let mut public_config = admin_config.clone();
    public_config.certificate = listen.certificate()?;

    net::raise_open_file_limit();
    let runtime =
        tokio::runtime::Builder::new_multi_thread().max_blocking_threads(2048).enable_all().build()?;
    let public =
        runtime.block_on(listen.bind(args.addr.or(file.addr).as_deref().unwrap_or("127.0.0.1:8080")))?;
    let admin = runtime
        .block_on(net::bind(args.admin_addr.or(file.admin_addr).as_deref().unwrap_or("127.0.0.1:8081")))?;
    let (fleet, agones) = (args.fleet.or(file.fleet), Agones::of_environment()?);
    let (hosting, capacity) = match fleet.connect(&data)? {
        Some(store) => {
            let place = agones.as_ref().map(Agones::place).transpose()?;
            let fleet = fleet.config(listen.scheme(), public.tcp.local_addr()?, place.as_ref())?;
            (Hosting::join(store.into(), config, fleet.clone())?, Some(fleet.capacity))
        }
        None => {
            let hosting = Hosting::open(Arc::new(SqliteStore::open(&data)?), config);
            (hosting.with_context(|| data.display().to_string())?, None)
        }
    };
    let stopped = stop_signal(&runtime)?;

    if args.new_operator_token || !hosting.has_operator_token() {
        output::note(
            "This token may do anything, and is shown only now. Keep it, and pass it as TICKHOST_TOKEN.",
        );
        output::print(format_args!("operator token: {}", hosting.create_operator_token()?))?;
    }
    output::print(format_args!("admin API on http://{}", admin.local_addr()?))?;
    output::print(format_args!("listening on {}://{}", listen.scheme(), public.tcp.local_addr()?))?;
    let listeners = [
        runtime.spawn(net::serve(public, hosting.public_router(), &public_config, std::future::pending())),
        runtime.spawn(net::serve(admin, hosting.admin_router(), &admin_config, std::future::pending())),
    ];
    agones.iter().try_for_each(|agones| agones.keep_informed(&hosting, capacity))?;
    runtime.block_on(stopped);
    // A host of a fleet sends visitors on while it drains.
    listeners.iter().filter(|_| fleet.database.is_none()).for_each(|listener| listener.abort());
    let saved = hosting.shut_down("the server is stopping");
    agones.iter().for_each(Agones::shut_down);
    runtime.shutdown_background();
    ensure!(saved, "a room's last save failed, so it will start with an earlier world; see the log");
    Ok(())
}

/// On Linux, the very file that is running, even after an upgrade has replaced it.
fn own_program() -> Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { Ok(std::env::current_exe()?) }
}
