//! Many clients at once, to put load on a server or to check what it sends.

mod bot;
mod payload;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tokio::sync::watch;
use tokio::task::JoinSet;

use self::bot::{Bot, Tally};
use crate::{ClientError, Options};

const MAX_CLIENTS: usize = 100_000;
const MAX_SECONDS: f64 = 7.0 * 24.0 * 3600.0;
/// Keeps a large crowd within the server's listen queue and its time-out for a hello.
const MAX_JOINING: usize = 128;
const JOIN_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BotOptions {
    /// As for [`Client::join`](crate::Client::join).
    pub url: String,
    pub clients: usize,
    /// Spreads the bots over this many rooms, named from `bots-0` up and created if needed. Otherwise the
    /// server chooses.
    pub rooms: Option<usize>,
    /// How long to count, from the moment when all have joined and hold their view.
    pub seconds: f64,
    /// Each bot keeps a mirror and checks it against the server's checksums. Otherwise bots only count,
    /// and decode no entity.
    pub verify: bool,
    /// A command that each bot sends once a tick, at its own moment, with a payload made from the schema.
    /// While a swap leaves the game without it, the bots only listen.
    pub send: Option<String>,
    /// Bots take up their session again after a passing close, as when a host drains.
    pub resume: bool,
    /// Bots send no pings.
    pub connection: Options,
}

impl BotOptions {
    /// Bots that only listen.
    pub fn new(url: impl Into<String>, clients: usize, seconds: f64) -> Self {
        let (rooms, verify, send, resume, connection) = Default::default();
        Self { url: url.into(), clients, rooms, seconds, verify, send, resume, connection }
    }
}

/// What the bots saw. Traffic is counted after all have joined; failures and checksums from the start.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BotReport {
    pub clients: usize,
    /// Ticks with any news, per client and on average.
    pub ticks: f64,
    /// Payload bytes, in total.
    pub bytes: u64,
    /// Entities that changed, appeared or went, summed over all frames. A new schema changes each once.
    pub updates: u64,
    /// Bots whose session ended early.
    pub disconnects: u64,
    /// Bots that got a wrong checksum or a message that they couldn't apply. They stop there.
    pub mismatches: u64,
    /// Ticks between two frames of a bot, in total. A tick in which nothing changed for it has no frame.
    pub missed_ticks: u64,
    /// The time that was counted.
    pub seconds: f64,
    /// Checksums that matched.
    pub checksums: u64,
    /// Commands that the server turned down. Only bots that verify notice.
    pub refused_commands: u64,
    /// Sessions that were taken up again.
    pub resumes: u64,
    /// Over those, the longest time from the last frame before until the bot held its view again.
    pub longest_pause: Duration,
    /// The cause of one of the disconnects or mismatches.
    pub failure: Option<ClientError>,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BotError {
    #[error(
        "clients must be from 1 to {MAX_CLIENTS}, rooms at least 1, and seconds more than 0 and at most {MAX_SECONDS}"
    )]
    Options,
    #[error("a bot couldn't join after {joined} had: {cause}")]
    Join { joined: usize, cause: ClientError },
    #[error("a bot got no full view within {JOIN_TIMEOUT:?}, after {joined} had; check the server's log")]
    JoinTimeout { joined: usize },
    #[error("a bot got no checksum, so its mirror wasn't verified; run for longer")]
    NothingVerified,
}

/// What the bots share.
struct Crowd {
    options: BotOptions,
    counting: AtomicBool,
}

/// Joins the bots, calls `on_joined`, counts, and leaves.
///
/// Each bot is a task on the current runtime and holds one file descriptor. Bots that only count are
/// cheapest on a runtime with one thread.
pub async fn run(options: &BotOptions, on_joined: impl FnOnce()) -> Result<BotReport, BotError> {
    if !((1..=MAX_CLIENTS).contains(&options.clients)
        && options.rooms != Some(0)
        && options.seconds > 0.0
        && options.seconds <= MAX_SECONDS)
    {
        return Err(BotError::Options);
    }
    let crowd = Arc::new(Crowd { options: options.clone(), counting: AtomicBool::new(false) });
    let (stop, stopped) = watch::channel(());
    let mut playing = join_all(&crowd, &stopped).await?;

    on_joined();
    let started = Instant::now();
    crowd.counting.store(true, Ordering::Relaxed);
    let mut tallies = Vec::new();
    let until_none_is_left = async {
        while let Some(ended) = playing.join_next().await {
            tallies.push(unwind(ended));
        }
    };
    _ = tokio::time::timeout(Duration::from_secs_f64(options.seconds), until_none_is_left).await;
    crowd.counting.store(false, Ordering::Relaxed);
    let seconds = started.elapsed().as_secs_f64();
    drop(stop);
    tallies.extend(playing.join_all().await);

    let unverified = tallies.iter().any(|tally| tally.checksums == 0);
    let report = sum(tallies, seconds);
    if options.verify && unverified && report.failure.is_none() {
        return Err(BotError::NothingVerified);
    }
    Ok(report)
}

async fn join_all(crowd: &Arc<Crowd>, stopped: &watch::Receiver<()>) -> Result<JoinSet<Tally>, BotError> {
    let (mut joining, mut playing) = (JoinSet::new(), JoinSet::new());
    let mut waiting = 0..crowd.options.clients;
    loop {
        for index in waiting.by_ref().take(MAX_JOINING - joining.len()) {
            joining.spawn(tokio::time::timeout(JOIN_TIMEOUT, Bot::join(crowd.clone(), index)));
        }
        let Some(outcome) = joining.join_next().await else { return Ok(playing) };
        let joined = playing.len();
        let bot = unwind(outcome)
            .map_err(|_| BotError::JoinTimeout { joined })?
            .map_err(|cause| BotError::Join { joined, cause })?;
        playing.spawn(bot.play(stopped.clone()));
    }
}

fn unwind<T>(outcome: Result<T, tokio::task::JoinError>) -> T {
    outcome.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

fn sum(tallies: Vec<Tally>, seconds: f64) -> BotReport {
    let mut report = BotReport { clients: tallies.len(), seconds, ..BotReport::default() };
    for tally in tallies {
        report.ticks += tally.frames as f64;
        report.bytes += tally.bytes;
        report.updates += tally.updates;
        report.missed_ticks += tally.missed_ticks;
        report.checksums += tally.checksums;
        (report.resumes, report.longest_pause) =
            (report.resumes + tally.resumes, report.longest_pause.max(tally.longest_pause));
        report.refused_commands += tally.refused_commands;
        match tally.failure {
            Some(ClientError::Mirror(_)) => report.mismatches += 1,
            Some(_) => report.disconnects += 1,
            None => {}
        }
        report.failure = report.failure.or(tally.failure);
    }
    report.ticks /= report.clients as f64;
    report
}
