//! The tick loop's side of WebSocket and WebTransport.

use std::io;
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use mio::unix::SourceFd;
use mio::{Events, Interest, Poll, Token};
use tickhost_wire::{Close, CloseCode, Lane};

use crate::acceptor::{Arrival, Arrived, Door};
use crate::connection::{Connection, Turn};
use crate::quic::QuicConnection;
use crate::{Acceptor, ConnectionId, Incoming, NetConfig, Transport};

/// An id is a serial number above this many bits of slot, so finding a connection needs no hashing.
const SLOT_BITS: u32 = 24;
const READ_BUFFER_BYTES: usize = 16 << 10;
/// How often `finish` retries the queues of slow clients.
const FINISH_INTERVAL: Duration = Duration::from_millis(5);

/// Makes the two halves of an endpoint: the transport for the tick loop, and the acceptor for an
/// HTTP server. Fails if the settings are not [valid](NetConfig::validate).
pub fn transport(config: &NetConfig) -> io::Result<(NetTransport, Acceptor)> {
    config.validate()?;
    let config = NetConfig { max_connections: config.max_connections.min(1 << SLOT_BITS), ..config.clone() };
    let (transport, door) = NetTransport::new(&config)?;
    Ok((transport, Acceptor::new(&config, door)))
}

/// A [`Transport`] over the connections that an [`Acceptor`] takes.
///
/// `receive` costs one poll, plus one read for each connection with input. `send` costs one write.
pub struct NetTransport {
    config: NetConfig,
    door: Door,
    poll: Poll,
    events: Events,
    slots: Vec<Option<Link>>,
    free_slots: Vec<usize>,
    opened: u64,
    buffer: Box<[u8]>,
    now: Duration,
    /// False while no WebSocket has a backlog and there is nothing else, which spares a look at each.
    any_backlog: AtomicBool,
}

#[allow(clippy::large_enum_variant, reason = "a tick reads every WebSocket, so they lie side by side")]
enum Link {
    Socket(Connection),
    Quic(Box<QuicConnection>),
}

impl Link {
    fn id(&self) -> ConnectionId {
        match self {
            Self::Socket(connection) => connection.id,
            Self::Quic(connection) => connection.id,
        }
    }

    fn close(&mut self, close: &Close, now: Duration) {
        match self {
            Self::Socket(connection) => connection.close(close, now),
            Self::Quic(connection) => connection.close(close, now),
        }
    }
}

impl NetTransport {
    /// A transport for one of several rooms, whose connections come from a [`Reception`](crate::Reception).
    pub fn new(config: &NetConfig) -> io::Result<(Self, Door)> {
        let door = Door::default();
        let transport = Self {
            config: config.clone(),
            door: door.clone(),
            poll: Poll::new()?,
            events: Events::with_capacity(16),
            slots: Vec::new(),
            free_slots: Vec::new(),
            opened: 0,
            buffer: vec![0; READ_BUFFER_BYTES].into(),
            now: Duration::ZERO,
            any_backlog: AtomicBool::new(false),
        };
        Ok((transport, door))
    }

    /// The sockets that the transport holds, including those that are closing.
    pub fn connections(&self) -> usize {
        self.slots.len() - self.free_slots.len()
    }

    fn get(&self, id: ConnectionId) -> Option<&Link> {
        self.slots.get(slot_of(id))?.as_ref().filter(|link| link.id() == id)
    }

    fn adopt(&mut self, arrivals: Vec<Arrival>, deliver: &mut dyn FnMut(Incoming<'_>)) {
        let mut turn = Turn { now: self.now, config: &self.config, buffer: &mut self.buffer, deliver };
        for Arrival { line, pass, ticket } in arrivals {
            let slot = self.free_slots.last().copied().unwrap_or(self.slots.len());
            if let Arrived::Socket(line) = &line
                && let source = &mut SourceFd(&line.socket.as_raw_fd())
                && let Err(error) = self.poll.registry().register(source, Token(slot), Interest::READABLE)
            {
                tracing::warn!("dropped a connection that can't be polled: {error}");
                continue;
            }
            if self.free_slots.pop().is_none() {
                self.slots.push(None);
            }
            self.opened += 1;
            let id = ConnectionId(self.opened << SLOT_BITS | slot as u64);
            (turn.deliver)(Incoming::Opened(id));
            ticket.into_iter().for_each(|ticket| (turn.deliver)(Incoming::Introduced(id, ticket)));
            self.slots[slot] = Some(match line {
                Arrived::Socket(line) => Link::Socket(Connection::open(id, line, pass, &mut turn)),
                Arrived::Quic(line) => Link::Quic(QuicConnection::open(id, *line, pass, &mut turn).into()),
            });
        }
        if self.events.capacity() < self.slots.len() {
            self.events = Events::with_capacity(self.slots.capacity());
        }
    }

    fn advance(&mut self, wait: Duration, deliver: &mut dyn FnMut(Incoming<'_>)) {
        // The system keeps the events that a failed poll didn't take.
        if let Err(error) = self.poll.poll(&mut self.events, Some(wait))
            && error.kind() != io::ErrorKind::Interrupted
        {
            tracing::error!("can't poll the sockets: {error}");
        }
        for event in &self.events {
            if let Some(Some(Link::Socket(connection))) = self.slots.get_mut(event.token().0) {
                connection.mark_readable(event.is_read_closed() || event.is_error());
            }
        }
        let mut turn = Turn { now: self.now, config: &self.config, buffer: &mut self.buffer, deliver };
        let any_backlog = self.any_backlog.get_mut();
        *any_backlog = false;
        for (slot, entry) in self.slots.iter_mut().enumerate() {
            let has_ended = match entry {
                Some(Link::Socket(connection)) => {
                    *any_backlog |= connection.advance(&mut turn);
                    connection.has_ended()
                }
                Some(Link::Quic(connection)) => {
                    connection.advance(&mut turn);
                    *any_backlog = true;
                    connection.has_ended()
                }
                None => false,
            };
            if has_ended {
                // Closing the socket also takes it out of the poll.
                *entry = None;
                self.free_slots.push(slot);
            }
        }
    }
}

impl Transport for NetTransport {
    fn receive(&mut self, now: Duration, deliver: &mut dyn FnMut(Incoming<'_>)) {
        self.now = now;
        self.adopt(self.door.take_arrivals(), deliver);
        if self.connections() > 0 {
            self.advance(Duration::ZERO, deliver);
        }
    }

    fn send(&self, connection: ConnectionId, message: &[u8]) {
        self.send_on(connection, Lane::Ordered, message);
    }

    fn has_lanes(&self, connection: ConnectionId) -> bool {
        matches!(self.get(connection), Some(Link::Quic(connection)) if connection.has_datagrams)
    }

    fn send_on(&self, connection: ConnectionId, lane: Lane, message: &[u8]) {
        match self.get(connection) {
            Some(Link::Socket(it)) if it.send(message, &self.config) => {
                self.any_backlog.store(true, Ordering::Relaxed)
            }
            Some(Link::Quic(it)) => it.send(lane, message, &self.config),
            _ => {}
        }
    }

    fn backlog(&self, connection: ConnectionId) -> usize {
        let any = self.any_backlog.load(Ordering::Relaxed);
        match any.then(|| self.get(connection)).flatten() {
            Some(Link::Socket(connection)) => connection.backlog(),
            Some(Link::Quic(connection)) => connection.backlog(),
            None => 0,
        }
    }

    fn close(&mut self, id: ConnectionId, close: &Close) {
        if let Some(Some(connection)) = self.slots.get_mut(slot_of(id))
            && connection.id() == id
        {
            connection.close(close, self.now);
        }
    }

    fn finish(&mut self, close: &Close, grace: Duration) {
        let started = Instant::now();
        self.adopt(self.door.shut(close), &mut |_| {});
        for connection in self.slots.iter_mut().flatten() {
            connection.close(close, self.now);
        }
        while self.connections() > 0 && started.elapsed() < grace {
            self.advance(grace.saturating_sub(started.elapsed()).min(FINISH_INTERVAL), &mut |_| {});
        }
        self.slots.clear();
        self.free_slots.clear();
    }
}

impl Drop for NetTransport {
    fn drop(&mut self) {
        self.finish(&Close::new(CloseCode::SHUTDOWN, "the server has stopped"), Duration::ZERO);
    }
}

fn slot_of(id: ConnectionId) -> usize {
    (id.0 & ((1 << SLOT_BITS) - 1)) as usize
}
