//! One bot.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tickhost_schema::{CommandId, EntityId, MAX_TICK_RATE};
use tickhost_wire::{
    ClientMessage, Command, FrameSummary, Hello, Lane, Mirror, MirrorError, Receipt, Update,
};
use tokio::sync::watch;
use tokio::time::{Instant, Interval, MissedTickBehavior};

use super::{Crowd, payload};
use crate::hosts::{Hosts, find};
use crate::reconnect::attempts;
use crate::socket::{Socket, random};
use crate::{ClientError, Create, RoomRequest, Transport};

pub(super) struct Bot {
    crowd: Arc<Crowd>,
    index: usize,
    socket: Socket,
    hosts: Hosts,
    hello: Hello,
    heard_at: Instant,
    /// Gets the frames only if the bot verifies.
    mirror: Mirror,
    /// In the current schema.
    command: Option<CommandId>,
    sent: u64,
    /// If it only counts.
    receipt: Receipt,
    last_tick: u64,
    synced: bool,
    tally: Tally,
}

#[derive(Default)]
pub(super) struct Tally {
    pub frames: u64,
    pub bytes: u64,
    pub updates: u64,
    pub missed_ticks: u64,
    pub checksums: u64,
    pub refused_commands: u64,
    pub resumes: u64,
    pub longest_pause: Duration,
    pub failure: Option<ClientError>,
}

impl Bot {
    /// Returns once the bot holds its view.
    pub async fn join(crowd: Arc<Crowd>, index: usize) -> Result<Self, ClientError> {
        let mut hello = Hello::new(format!("bot-{index:06}"));
        hello.checksums = crowd.options.verify;
        hello.key = crowd.options.resume.then(random);
        let request = match crowd.options.rooms {
            Some(rooms) => RoomRequest::named(format!("bots-{}", index % rooms)).create(Create::IfNeeded),
            None => RoomRequest::any(),
        };
        let (joined, hosts) = find(&crowd.options.url, &request, &hello, &crowd.options.connection).await;
        let (socket, welcome) = joined?;
        let mut mirror = Mirror::new(&welcome)?;
        mirror.set_repeats_inputs(socket.transport() == Transport::WebTransport);
        let command = crowd.options.send.as_ref().map(|name| mirror.schema().command_id(name)).transpose()?;
        let (last_tick, tally) = (mirror.tick(), Tally::default());
        let mut bot = Self {
            crowd,
            index,
            socket,
            hosts,
            hello,
            heard_at: Instant::now(),
            mirror,
            command,
            sent: 0,
            receipt: Receipt::default(),
            last_tick,
            synced: false,
            tally,
        };
        bot.await_view().await.map(|()| bot)
    }

    async fn await_view(&mut self) -> Result<(), ClientError> {
        while !self.synced {
            let message = self.socket.receive().await?;
            self.take(&message)?;
        }
        Ok(())
    }

    /// Plays over any number of connections.
    async fn stay(&mut self) -> ClientError {
        loop {
            let Err(error) = self.exchange().await;
            if let Err(error) = self.resume(error).await {
                return error;
            }
        }
    }

    async fn resume(&mut self, error: ClientError) -> Result<(), ClientError> {
        let (ClientError::Closed(close), Some(resume)) = (&error, self.mirror.resume()) else {
            return Err(error);
        };
        if !close.code.is_passing() || self.hello.key.is_none() {
            return Err(error);
        }
        let (room, options, since) =
            (RoomRequest::named(self.mirror.room()), &self.crowd.options.connection, self.heard_at);
        self.hello.resume = Some(resume);
        let again = attempts(&mut self.hosts, close, &room, &self.hello, options);
        let (socket, welcome) =
            tokio::time::timeout(options.reconnect_for, again).await.map_err(|_| error.clone())??;
        (self.socket, self.synced) = (socket, false);
        self.take(&welcome)?;
        self.mirror.set_repeats_inputs(self.socket.transport() == Transport::WebTransport);
        self.mirror.take_resends().into_iter().for_each(|message| self.socket.queue(Lane::Ordered, message));
        self.await_view().await?;
        (self.tally.resumes, self.tally.longest_pause) =
            (self.tally.resumes + 1, self.tally.longest_pause.max(since.elapsed()));
        Ok(())
    }

    /// Plays until the sender of `stop` is dropped, or something fails.
    pub async fn play(mut self, mut stop: watch::Receiver<()>) -> Tally {
        self.tally.failure = tokio::select! {
            biased;
            _ = stop.changed() => None,
            error = self.stay() => Some(error),
        };
        self.tally.checksums = self.mirror.checksums();
        self.socket.close().await;
        self.tally
    }

    async fn exchange(&mut self) -> Result<Infallible, ClientError> {
        let (mut generation, mut moments) = (self.mirror.generation(), self.moments());
        loop {
            tokio::select! {
                biased;
                _ = moments.tick(), if self.command.is_some() => self.send().await?,
                message = self.socket.receive() => self.take(&message?)?,
            }
            if self.mirror.generation() != generation {
                (generation, moments) = (self.mirror.generation(), self.moments());
            }
        }
    }

    /// Once a tick, with the bots spread over it as people would be.
    fn moments(&self) -> Interval {
        let period = Duration::try_from_secs_f64(self.mirror.seconds_per_tick())
            .unwrap_or_default()
            .clamp(Duration::from_secs_f64(1.0 / MAX_TICK_RATE), Duration::from_secs(3600));
        let mut moments = tokio::time::interval_at(Instant::now() + period.mul_f64(self.phase()), period);
        moments.set_missed_tick_behavior(MissedTickBehavior::Skip);
        moments
    }

    /// From 0 to 1. Multiples of the golden ratio spread evenly over any run of bots.
    fn phase(&self) -> f64 {
        (self.index as f64 * std::f64::consts::GOLDEN_RATIO).fract()
    }

    async fn send(&mut self) -> Result<(), ClientError> {
        let (Some(command), Some(name)) = (self.command, &self.crowd.options.send) else { return Ok(()) };
        self.sent += 1;
        let declared = self.mirror.schema().command(command)?;
        let (value, lane) = (payload::make(&declared.ty, self.phase(), self.sent), declared.way());
        let message = if self.crowd.options.verify {
            self.mirror.command(name, EntityId::NONE, &value)?.1
        } else {
            // The mirror would remember each command until its reply, which it never gets to see.
            let (generation, payload) = (self.mirror.generation(), declared.ty.encoded(&value)?);
            let sequence = if declared.input { self.sent } else { 0 };
            let command = Command { sequence, generation, command, target: EntityId::NONE, seen: 0, payload };
            if declared.input { ClientMessage::Inputs(vec![command]).encode() } else { command.encode() }
        };
        // If this fails, the next read says why.
        self.socket.queue(lane, message);
        self.socket.flush().await;
        Ok(())
    }

    fn take(&mut self, message: &[u8]) -> Result<(), ClientError> {
        let summary = FrameSummary::of(message).map_err(MirrorError::from)?;
        if self.crowd.options.verify || summary.is_none() {
            for update in self.mirror.apply(message)? {
                match update {
                    Update::Answer { result: Err(_), .. } => self.tally.refused_commands += 1,
                    Update::Schema => {
                        let name = self.crowd.options.send.as_ref();
                        self.command = name.and_then(|name| self.mirror.schema().command_id(name).ok());
                    }
                    _ => {}
                }
            }
        }
        if self.socket.transport() == Transport::WebTransport {
            self.acknowledge(summary);
        }
        let Some(frame) = summary else { return Ok(()) };
        if self.crowd.counting.load(Ordering::Relaxed) {
            self.tally.frames += u64::from(frame.tick > self.last_tick);
            self.tally.bytes += message.len() as u64;
            self.tally.updates += frame.changes + frame.full_states + frame.departures;
            let missed = frame.tick.saturating_sub(self.last_tick).saturating_sub(1);
            self.tally.missed_ticks = self.tally.missed_ticks.saturating_add(missed);
        }
        self.last_tick = self.last_tick.max(frame.tick);
        self.synced |= frame.synced;
        self.hello.key.is_some().then(|| self.heard_at = Instant::now());
        Ok(())
    }

    /// A bot that only counts takes every datagram as applied.
    fn acknowledge(&mut self, summary: Option<FrameSummary>) {
        let ack = match summary {
            _ if self.crowd.options.verify => self.mirror.take_ack(),
            Some(FrameSummary { datagram: Some((sequence, last)), .. }) => {
                self.receipt.datagrams.insert(sequence);
                last.then(|| self.receipt.ack())
            }
            Some(frame) => {
                self.receipt.frame_tick = frame.tick;
                (frame.full_states > 0).then(|| self.receipt.ack())
            }
            None => None,
        };
        ack.into_iter().for_each(|ack| self.socket.queue(Lane::Unreliable, ack));
    }
}
