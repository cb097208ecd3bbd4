//! `tickhost bots`: many clients at once.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde_json::json;
use tickhost_client::bots::{self, BotOptions, BotReport};
use tickhost_client::{Options, Relay, Transport};

use crate::network::ConditionArgs;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The game, such as http://127.0.0.1:8080
    url: String,
    /// How many bots join
    #[arg(long, value_name = "N")]
    clients: usize,
    /// Spread the bots over this many rooms, named from bots-0 up and created if needed
    #[arg(long, value_name = "N")]
    rooms: Option<usize>,
    /// How long to count, once all have joined
    #[arg(long, value_name = "S")]
    seconds: f64,
    /// Keep a mirror in each bot, and check it against the server's checksums
    #[arg(long)]
    verify: bool,
    /// Take a session up again after its host has drained or restarted, and time the pause
    #[arg(long)]
    resume: bool,
    /// A command for each bot to send once a tick, with a made-up payload
    #[arg(long, value_name = "COMMAND")]
    send: Option<String>,
    /// How to connect; auto tries WebTransport first
    #[arg(long, value_name = "NAME", default_value = "websocket", value_parser = ["websocket", "webtransport", "auto"])]
    transport: String,
    /// Trust the certificates in this PEM file too
    #[arg(long, value_name = "FILE")]
    tls_roots: Option<PathBuf>,
    #[command(flatten)]
    conditions: ConditionArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn main(args: Args) -> Result<()> {
    let Args { url, clients, rooms, seconds, verify, resume, send, transport, tls_roots, conditions, json } =
        args;
    tickhost::net::raise_open_file_limit();
    // Counting is cheapest on one thread, which leaves the other cores to a server on the same machine.
    let mut runtime = match verify {
        true => tokio::runtime::Builder::new_multi_thread(),
        false => tokio::runtime::Builder::new_current_thread(),
    };
    let (runtime, mut connection) = (runtime.enable_all().build()?, Options::default());
    let relay = conditions.conditions().map(|conditions| runtime.block_on(Relay::before(&url, conditions)));
    let relay = relay.transpose().with_context(|| format!("can't connect to {url}"))?;
    connection.via = relay.as_ref().map(Relay::address);
    connection.roots = tls_roots.as_deref().map(crate::read_text).transpose()?.unwrap_or_default().into();
    connection.transport = match transport.as_str() {
        "websocket" => Some(Transport::WebSocket),
        "webtransport" => Some(Transport::WebTransport),
        _ => None,
    };
    let mut options = BotOptions::new(url, clients, seconds);
    (options.rooms, options.verify, options.send) = (rooms, verify, send);
    (options.resume, options.connection) = (resume, connection);
    let joined = || output::note(format_args!("all {clients} joined"));
    let report = runtime.block_on(bots::run(&options, joined))?;
    output::print(if json { as_json(&report) } else { as_text(&report, verify) })?;
    if let Some(cause) = report.failure {
        let cause = cause.to_string();
        bail!("{} bots ended early, one of them because {cause:?}", report.disconnects + report.mismatches);
    }
    Ok(())
}

fn as_json(report: &BotReport) -> String {
    json!({
        "clients": report.clients,
        "ticks": report.ticks,
        "bytes": report.bytes,
        "updates": report.updates,
        "disconnects": report.disconnects,
        "mismatches": report.mismatches,
        "missed_ticks": report.missed_ticks,
        "checksums": report.checksums,
        "refused_commands": report.refused_commands,
        "resumes": report.resumes,
        "longest_pause_ms": report.longest_pause.as_secs_f64() * 1000.0,
        "seconds": report.seconds,
    })
    .to_string()
}

fn as_text(report: &BotReport, verify: bool) -> String {
    let BotReport { clients, ticks, bytes, updates, disconnects, mismatches, checksums, seconds, .. } =
        *report;
    let mut text = format!(
        "{clients} clients got {:.1} frames a second each, for {seconds:.1} s\n\
         {updates} updates in {bytes} bytes, {:.2} bytes each\n\
         {disconnects} disconnects",
        ticks / seconds,
        bytes as f64 / updates.max(1) as f64,
    );
    if verify {
        text += &format!(", {mismatches} mismatches, {checksums} checksums matched");
    }
    if report.resumes > 0 {
        text +=
            &format!("\n{} resumes, with a pause of at most {:.0?}", report.resumes, report.longest_pause);
    }
    text
}
