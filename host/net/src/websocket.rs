//! The tick loop's side of the WebSocket transport.

use std::io;
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use mio::unix::SourceFd;
use mio::{Events, Interest, Poll, Token};
use tickhost_wire::{Close, CloseCode};

use crate::acceptor::{Arrival, Door};
use crate::connection::{Connection, Turn};
use crate::{ConnectionId, Incoming, NetConfig, Transport, WebSocketAcceptor};

/// An id is a serial number above this many bits of slot, so finding a connection needs no hashing.
const SLOT_BITS: u32 = 24;
const READ_BUFFER_BYTES: usize = 16 << 10;
/// How often `finish` retries the queues of slow clients.
const FINISH_INTERVAL: Duration = Duration::from_millis(5);

/// Makes the two halves of a WebSocket endpoint: the transport for the tick loop, and the acceptor for an
/// HTTP server. Fails if the settings are not [valid](NetConfig::validate).
pub fn websocket(config: &NetConfig) -> io::Result<(WebSocketTransport, WebSocketAcceptor)> {
    config.validate()?;
    let config = NetConfig { max_connections: config.max_connections.min(1 << SLOT_BITS), ..config.clone() };
    let (transport, door) = WebSocketTransport::new(&config)?;
    Ok((transport, WebSocketAcceptor::new(&config, door)))
}

/// A [`Transport`] over the connections that a [`WebSocketAcceptor`] takes.
///
/// `receive` costs one poll, plus one read for each connection with input. `send` costs one write.
pub struct WebSocketTransport {
    config: NetConfig,
    door: Door,
    poll: Poll,
    events: Events,
    slots: Vec<Option<Connection>>,
    free_slots: Vec<usize>,
    opened: u64,
    buffer: Box<[u8]>,
    now: Duration,
    /// False while no connection has a backlog, which spares a look at each.
    any_backlog: AtomicBool,
}

impl WebSocketTransport {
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

    fn get(&self, id: ConnectionId) -> Option<&Connection> {
        self.slots.get(slot_of(id))?.as_ref().filter(|connection| connection.id == id)
    }

    fn adopt(&mut self, arrivals: Vec<Arrival>, deliver: &mut dyn FnMut(Incoming<'_>)) {
        let mut turn = Turn { now: self.now, config: &self.config, buffer: &mut self.buffer, deliver };
        for arrival in arrivals {
            let slot = self.free_slots.last().copied().unwrap_or(self.slots.len());
            let source = &mut SourceFd(&arrival.socket.as_raw_fd());
            if let Err(error) = self.poll.registry().register(source, Token(slot), Interest::READABLE) {
                tracing::warn!("dropped a connection that can't be polled: {error}");
                continue;
            }
            if self.free_slots.pop().is_none() {
                self.slots.push(None);
            }
            self.opened += 1;
            let id = ConnectionId(self.opened << SLOT_BITS | slot as u64);
            self.slots[slot] = Some(Connection::open(id, arrival, &mut turn));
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
            if let Some(Some(connection)) = self.slots.get_mut(event.token().0) {
                connection.mark_readable(event.is_read_closed() || event.is_error());
            }
        }
        let mut turn = Turn { now: self.now, config: &self.config, buffer: &mut self.buffer, deliver };
        let any_backlog = self.any_backlog.get_mut();
        *any_backlog = false;
        for (slot, entry) in self.slots.iter_mut().enumerate() {
            let Some(connection) = entry else { continue };
            *any_backlog |= connection.advance(&mut turn);
            if connection.has_ended() {
                // Closing the socket also takes it out of the poll.
                *entry = None;
                self.free_slots.push(slot);
            }
        }
    }
}

impl Transport for WebSocketTransport {
    fn receive(&mut self, now: Duration, deliver: &mut dyn FnMut(Incoming<'_>)) {
        self.now = now;
        self.adopt(self.door.take_arrivals(), deliver);
        if self.connections() > 0 {
            self.advance(Duration::ZERO, deliver);
        }
    }

    fn send(&self, connection: ConnectionId, message: &[u8]) {
        if self.get(connection).is_some_and(|connection| connection.send(message, &self.config)) {
            self.any_backlog.store(true, Ordering::Relaxed);
        }
    }

    fn backlog(&self, connection: ConnectionId) -> usize {
        let any = self.any_backlog.load(Ordering::Relaxed);
        any.then(|| self.get(connection)).flatten().map_or(0, Connection::backlog)
    }

    fn close(&mut self, id: ConnectionId, close: &Close) {
        if let Some(Some(connection)) = self.slots.get_mut(slot_of(id))
            && connection.id == id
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

impl Drop for WebSocketTransport {
    fn drop(&mut self) {
        self.finish(&Close::new(CloseCode::SHUTDOWN, "the server has stopped"), Duration::ZERO);
    }
}

fn slot_of(id: ConnectionId) -> usize {
    (id.0 & ((1 << SLOT_BITS) - 1)) as usize
}
