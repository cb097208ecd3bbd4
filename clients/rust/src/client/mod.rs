//! One session.

mod link;

use std::time::{Duration, Instant};

use bytes::Bytes;
use tickhost_schema::{EntityId, ErrorCode, Lane, Value};
use tickhost_wire::{Hello, Mirror, Update};

use self::link::Link;
use crate::clock::Clock;
use crate::hosts::Hosts;
use crate::socket::{Socket, lost, random};
use crate::{ClientError, Options, RoomRequest, Transport};

/// With no message for this long after a ping, and for two ticks, a connection counts as broken.
const SILENCE: Duration = Duration::from_secs(5);
/// Reliable messages that may wait for a connection, and their size.
const MAX_WHILE_AWAY: (usize, usize) = (256, 128 << 10);
/// How many updates [`Client::call`] keeps for [`Client::next`] before it stops waiting.
const MAX_HELD_UPDATES: usize = 1 << 20;

/// A session with a server.
///
/// Keep calling [`Client::next`]: the server closes a client that doesn't read. No method has a
/// time-out, so wrap them in `tokio::time::timeout` where you need one.
pub struct Client {
    link: Link,
    mirror: Mirror,
    /// Applied to the mirror, and not yet handed out.
    held: Vec<Update>,
    clock: Clock,
    /// When the first ping went since which nothing has come.
    asked_at: Option<Instant>,
    /// As the last status said.
    is_paused: bool,
    hosts: Hosts,
    hello: Hello,
    options: Options,
}

impl Client {
    /// Like [`Client::join`], with [`RoomRequest::any`].
    pub async fn connect(url: &str, hello: &Hello) -> Result<Self, ClientError> {
        Self::join(url, &RoomRequest::any(), hello).await
    }

    /// Joins a room, and returns once the mirror holds everything that the session can see. The first
    /// [`Client::next`] reports those entities as spawned.
    ///
    /// `url` is the game's, as `http://HOST:PORT/PATH`, the same with `https`, or `HOST:PORT/PATH`, where the path is optional.
    /// A `ws://` URL with a path is the WebSocket endpoint itself.
    pub async fn join(url: &str, request: &RoomRequest, hello: &Hello) -> Result<Self, ClientError> {
        Self::join_with(url, request, hello, &Options::default()).await
    }

    pub async fn join_with(
        url: &str,
        request: &RoomRequest,
        hello: &Hello,
        options: &Options,
    ) -> Result<Self, ClientError> {
        let mut hello = hello.clone();
        hello.key = (!options.reconnect_for.is_zero()).then(|| hello.key.unwrap_or_else(random));
        let (socket, mut mirror, hosts, moved) = link::enter(url, request, &hello, options).await?;
        mirror.set_repeats_inputs(socket.transport() == Transport::WebTransport);
        let (clock, options) = (Clock::new(Instant::now()), options.clone());
        let mut client = Self {
            link: Link::Open(socket),
            mirror,
            held: Vec::from_iter(moved.map(Update::Moved)),
            clock,
            asked_at: None,
            is_paused: false,
            hosts,
            hello,
            options,
        };
        while !client.mirror.is_synced() {
            client.read().await?;
        }
        client.forget_rooms_passed();
        Ok(client)
    }

    /// The world as of the last message. It stays readable after the session ends.
    pub fn mirror(&self) -> &Mirror {
        &self.mirror
    }

    /// None while it has no connection.
    pub fn transport(&self) -> Option<Transport> {
        if let Link::Open(socket) = &self.link { Some(socket.transport()) } else { None }
    }

    /// Whether it is between an [`Update::Away`] and an [`Update::Resumed`], or [moving](Client::is_moving).
    pub fn is_away(&self) -> bool {
        matches!(self.link, Link::Away(..) | Link::Moving(_))
    }

    /// Whether it has left a room, and awaits an [`Update::Moved`].
    pub fn is_moving(&self) -> bool {
        matches!(self.link, Link::Moving(_))
    }

    /// None until the first pong. Pings go out while [`Client::next`] waits.
    pub fn round_trip(&self) -> Option<Duration> {
        self.clock.round_trip()
    }

    /// The server's game time at present, in seconds.
    pub fn server_time(&self) -> Option<f64> {
        Some(self.clock.server_time(Instant::now())?.0)
    }

    /// The server's milliseconds since 1970.
    pub fn server_utc_ms(&self) -> Option<u64> {
        Some(self.clock.server_time(Instant::now())?.1)
    }

    /// The tick that the player is looking at, which later commands tell the game for lag compensation.
    pub fn set_seen(&mut self, tick: f64) {
        self.mirror.set_seen(tick);
    }

    /// Waits until something happens, and returns all that happened since the last call. When the
    /// session is over, this and every later call says why.
    ///
    /// The ids in the updates fit the mirror as it is now: changes from before an [`Update::Schema`] are
    /// left out, because the server sends every entity and datum again.
    ///
    /// It is cancel safe, so it can be a branch of `tokio::select!`.
    pub async fn next(&mut self) -> Result<Vec<Update>, ClientError> {
        while self.held.is_empty() {
            self.read().await?;
        }
        Ok(std::mem::take(&mut self.held))
    }

    /// Sends a command, aimed at the session's first entity of its target kind if it has one.
    ///
    /// Returns its sequence number. A reply or a refusal comes as an [`Update::Answer`] with that number.
    /// While the client is away, a reliable command waits, and any other is dropped. Between two rooms, a
    /// reliable one is an error.
    pub async fn send(&mut self, command: &str, payload: &Value) -> Result<u64, ClientError> {
        self.send_to(EntityId::NONE, command, payload).await
    }

    /// Like [`Client::send`], aimed at an entity that the session owns.
    pub async fn send_to(
        &mut self,
        target: EntityId,
        command: &str,
        payload: &Value,
    ) -> Result<u64, ClientError> {
        let lane = self.mirror.lane(command)?;
        self.check_room(lane)?;
        let (sequence, message) = self.mirror.command(command, target, payload)?;
        self.write(lane, message).await?;
        Ok(sequence)
    }

    /// Sends a command that declares a reply, and waits for it. The mirror moves on meanwhile, and
    /// [`Client::next`] reports how.
    pub async fn call(&mut self, command: &str, payload: &Value) -> Result<Value, ClientError> {
        self.call_on(EntityId::NONE, command, payload).await
    }

    /// Like [`Client::call`], aimed at an entity that the session owns.
    pub async fn call_on(
        &mut self,
        target: EntityId,
        command: &str,
        payload: &Value,
    ) -> Result<Value, ClientError> {
        let schema = self.mirror.schema();
        if schema.command(schema.command_id(command)?)?.reply.is_none() {
            return Err(ErrorCode::INVALID
                .because(format!("{command} declares no reply; use `send`"))
                .into());
        }
        let asked = self.send_to(target, command, payload).await?;
        // A send that finds the connection closed reads to its end, which may bring the answer.
        let mut before = if matches!(self.link, Link::Open(_)) { self.held.len() } else { 0 };
        loop {
            // A new schema shortens the list.
            let start = before.min(self.held.len());
            let is_answer =
                |update: &mut Update| matches!(update, Update::Answer { sequence, .. } if *sequence == asked);
            if let Some(Update::Answer { result, .. }) = self.held.extract_if(start.., is_answer).next() {
                return Ok(result?);
            }
            before = self.held.len();
            if before >= MAX_HELD_UPDATES {
                break;
            }
            self.read().await?;
        }
        let message =
            format!("{MAX_HELD_UPDATES} updates are unread, and {command} has no answer yet; call `next`");
        Err(ErrorCode::QUOTA.because(message).into())
    }

    /// Sends bytes to the game's `on-message`.
    pub async fn send_raw(&mut self, bytes: &[u8]) -> Result<(), ClientError> {
        self.send_raw_on(Lane::Ordered, bytes).await
    }

    /// Unreliable bytes go to `on-datagram` instead.
    pub async fn send_raw_on(&mut self, lane: Lane, bytes: &[u8]) -> Result<(), ClientError> {
        self.check_room(lane)?;
        let message = self.mirror.raw(lane, bytes)?;
        self.write(lane, message).await
    }

    /// Leaves the game. A client that is only dropped has lost its connection, so its session gets its grace.
    pub async fn close(self) {
        if let Link::Open(socket) = self.link {
            socket.close().await;
        }
    }

    /// Waits for one message or one timer.
    async fn read(&mut self) -> Result<(), ClientError> {
        let outcome = match &mut self.link {
            Link::Ended(error) => return Err(error.clone()),
            Link::Away(reconnecting, _) => {
                let resumed = reconnecting
                    .finish()
                    .await
                    .and_then(|(socket, welcome, hosts)| self.resume(socket, &welcome, hosts));
                return resumed.or_else(|error| self.follow_or_end(error));
            }
            Link::Moving(moving) => {
                let arrived = moving.finish().await.and_then(|arrival| self.arrive(arrival));
                return arrived.inspect_err(|error| self.link = Link::Ended(error.clone()));
            }
            Link::Open(socket) => tokio::select! {
                biased;
                message = socket.receive() => message.and_then(|message| self.take(&message)),
                () = tokio::time::sleep_until(self.clock.next_ping.into()) => self.mind_silence(),
            },
        };
        self.ping_if_due();
        outcome.or_else(|error| self.fail(error))
    }

    fn take(&mut self, message: &Bytes) -> Result<(), ClientError> {
        self.asked_at = None;
        for update in self.mirror.apply(message)? {
            match update {
                Update::Pong(pong) => self.clock.pong(pong, Instant::now()),
                Update::Status(status) => {
                    self.is_paused = status.paused;
                    self.held.push(Update::Status(status));
                }
                Update::Schema => {
                    self.forget_old_ids();
                    self.held.push(update);
                }
                other => self.held.push(other),
            }
        }
        if let Link::Open(socket @ Socket::Quic(_)) = &mut self.link {
            self.mirror.take_ack().into_iter().for_each(|ack| socket.queue(Lane::Unreliable, ack));
        }
        Ok(())
    }

    fn ping_if_due(&mut self) {
        let now = Instant::now();
        if let Link::Open(socket) = &mut self.link
            && now >= self.clock.next_ping
        {
            socket.queue(Lane::Unreliable, self.mirror.receipt().ack());
            socket.queue(Lane::Unreliable, self.clock.ping(now));
            self.asked_at.get_or_insert(now);
        }
    }

    /// Time in which nobody called doesn't count, since a ping may not even have left.
    fn mind_silence(&mut self) -> Result<(), ClientError> {
        self.asked_at.take_if(|_| self.clock.next_ping.elapsed() > Duration::from_secs(1));
        let limit = Duration::try_from_secs_f64(2.0 * self.mirror.seconds_per_tick())
            .unwrap_or_default()
            .max(SILENCE);
        if self.asked_at.is_some_and(|at| at.elapsed() > limit) && self.mirror.resume().is_some() {
            return Err(ClientError::Closed(lost(format_args!("nothing has come for {limit:?}"))));
        }
        Ok(())
    }

    /// Under a new schema, the ids of fields and data in held updates would name something else.
    fn forget_old_ids(&mut self) {
        self.held.retain_mut(|update| match update {
            Update::Changed { fields, teleported, .. } => {
                fields.clear();
                *teleported
            }
            Update::Data(_) => false,
            _ => true,
        });
    }

    /// The caller has seen nothing of the rooms that a join passed through, and their ids would name something else.
    fn forget_rooms_passed(&mut self) {
        let passed = self.held.iter().rposition(|update| matches!(update, Update::Moved(_))).unwrap_or(0);
        let is_message = |update: &mut Update| matches!(update, Update::Event { .. } | Update::Raw(_));
        self.held.extract_if(..passed, |update| !is_message(update)).for_each(drop);
    }

    fn check_room(&self, lane: Lane) -> Result<(), ClientError> {
        match &self.link {
            Link::Ended(error) => Err(error.clone()),
            Link::Moving(_) if lane != Lane::Unreliable => Err(ErrorCode::FAILED
                .because("the session is between two rooms; wait for `Update::Moved`")
                .into()),
            Link::Away(_, (count, bytes))
                if lane != Lane::Unreliable && (*count >= MAX_WHILE_AWAY.0 || *bytes >= MAX_WHILE_AWAY.1) =>
            {
                Err(ErrorCode::QUOTA.because("too many messages wait for the connection to come back").into())
            }
            _ => Ok(()),
        }
    }

    async fn write(&mut self, lane: Lane, message: Vec<u8>) -> Result<(), ClientError> {
        match &mut self.link {
            Link::Open(socket) => {
                socket.queue(lane, message);
                if !socket.flush().await {
                    // The server's reason is behind whatever we haven't read.
                    while matches!(self.link, Link::Open(_)) {
                        self.read().await?;
                    }
                }
            }
            Link::Away(_, (count, bytes)) if lane != Lane::Unreliable => {
                (*count, *bytes) = (*count + 1, *bytes + message.len())
            }
            _ => {}
        }
        Ok(())
    }
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut shown = f.debug_struct("Client");
        shown.field("session", &self.mirror.session()).field("tick", &self.mirror.tick());
        shown.field("transport", &self.transport()).finish_non_exhaustive()
    }
}
