//! `tickhost dev`: `run --watch` for a project, with the console and with errors on the page.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::builder::Resettable;
use tickhost::net::{self, NetConfig};
use tickhost::{Console, Directory};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use crate::project::Language;
use crate::{game, limits, output};

const USUAL_ADDRESS: &str = "127.0.0.1:8081";

#[derive(clap::Args)]
#[group(id = "dev")]
pub struct Args {
    #[command(flatten)]
    run: super::Args,
    #[command(flatten)]
    console: ConsoleArgs,
}

#[derive(clap::Args)]
pub(super) struct ConsoleArgs {
    /// Where the console listens [default: 127.0.0.1:8081, or a free port]
    #[arg(long, value_name = "HOST:PORT")]
    admin_addr: Option<String>,
}

/// Makes a flag of `run` fit `dev`.
pub fn adapt_flag(arg: clap::Arg) -> clap::Arg {
    match arg.get_id().as_str() {
        "watch" => arg.hide(true),
        "rehearsal_ticks" => arg.requires(Resettable::<clap::Id>::Reset),
        "allow_data_loss" => arg.help("Let a swap drop data although there is --data"),
        _ => game::default_to_here(arg),
    }
}

pub fn main(Args { mut run, console }: Args) -> Result<()> {
    // No saved file would mend this.
    if !run.game.path.is_file() {
        Language::of(&run.game.path)?;
    }
    // A world that isn't saved ends with the process anyway.
    (run.watch, run.allow_data_loss) = (true, run.allow_data_loss || run.data.is_none());
    super::serve(run, Some(console))
}

impl ConsoleArgs {
    pub(super) async fn bind(self) -> Result<TcpListener> {
        let bound =
            match (net::bind(self.admin_addr.as_deref().unwrap_or(USUAL_ADDRESS)).await, &self.admin_addr) {
                (Err(_), None) => net::bind("127.0.0.1:0").await,
                (bound, _) => bound,
            };
        bound.context("the console needs another --admin-addr")
    }
}

pub(super) fn start_console(
    runtime: &Runtime,
    listener: TcpListener,
    directory: Arc<Directory>,
) -> Result<Console> {
    // With the same token at each start, an open console goes on after a restart.
    let file = limits::cache_dir().map(|dir| dir.join("console-token"));
    let kept = file.as_ref().and_then(|file| fs::read_to_string(file).ok());
    let kept = kept.filter(|token| token.len() >= 32 && token.bytes().all(|it| it.is_ascii_alphanumeric()));
    let console = Console::new(directory, kept.as_deref());
    if let Some(file) = file.filter(|_| kept.is_none()) {
        let keep = || -> io::Result<()> {
            file.parent().into_iter().try_for_each(fs::create_dir_all)?;
            let mut open = OpenOptions::new();
            open.write(true)
                .create(true)
                .truncate(true)
                .mode(0o600)
                .open(&file)?
                .write_all(console.token().as_bytes())
        };
        _ = keep();
    }
    let (address, router) = (listener.local_addr()?, console.router());
    output::print(format_args!("console on http://{address}/console/#token={}", console.token()))?;
    runtime.spawn(net::serve(listener, router, &NetConfig::default(), std::future::pending()));
    Ok(console)
}
