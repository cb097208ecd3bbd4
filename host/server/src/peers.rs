//! From connections to sessions: the hello, the rate limit, and who is where.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use tickhost_net::{ConnectionId, Incoming, Transport};
use tickhost_room::Event;
use tickhost_schema::SessionId;
use tickhost_wire::{ClientMessage, Close, CloseCode};

use crate::ServerConfig;
use crate::log::Log;
use crate::rooms::{Seat, Seating};

/// How much of its rate a client may save up.
const BURST: Duration = Duration::from_secs(4);

/// A transport's place in the list, and its connection.
type Address = (usize, ConnectionId);

pub(crate) struct Peers {
    transports: Vec<Box<dyn Transport>>,
    book: Book,
}

#[derive(Default)]
struct Book {
    /// In a room of a [`Directory`](crate::Directory), with the number of evictions that have been dealt with.
    seating: Option<(Arc<Seating>, u64)>,
    peers: HashMap<Address, Peer>,
    addresses: HashMap<SessionId, Address>,
    /// When each new connection's hello is due, earliest first.
    hellos_due: VecDeque<(Duration, Address)>,
    next_session: u64,
    last_receive: Duration,
}

struct Peer {
    /// None until the hello.
    session: Option<SessionId>,
    /// Each message moves this on by its share of the rate. It may be a burst ahead of the present.
    spent_until: Duration,
    seat: Option<Box<Seat>>,
}

impl Peers {
    pub fn new(first_session: u64) -> Self {
        Self { transports: Vec::new(), book: Book { next_session: first_session, ..Book::default() } }
    }

    pub fn add_transport(&mut self, transport: Box<dyn Transport>) {
        self.transports.push(transport);
    }

    /// By rising id.
    pub fn sessions(&self) -> Vec<SessionId> {
        let mut sessions: Vec<_> = self.book.addresses.keys().copied().collect();
        sessions.sort_unstable();
        sessions
    }

    pub fn session_count(&self) -> usize {
        self.book.addresses.len()
    }

    pub fn route(&self, session: SessionId) -> Option<(&dyn Transport, ConnectionId)> {
        let &(transport, connection) = self.book.addresses.get(&session)?;
        Some((&*self.transports[transport], connection))
    }

    /// Drains the transports into `events`.
    pub fn receive(&mut self, now: Duration, config: &ServerConfig, log: &mut Log, events: &mut Vec<Event>) {
        let (book, mut offenders) = (&mut self.book, Vec::new());
        for (index, transport) in self.transports.iter_mut().enumerate() {
            transport.receive(now, &mut |incoming| match incoming {
                Incoming::Opened(connection) => book.open((index, connection), now, config),
                Incoming::Introduced(connection, ticket) => {
                    book.seat((index, connection), ticket.downcast().ok());
                    book.evict(now, log, events, &mut offenders);
                }
                Incoming::Message(connection, message) => {
                    let address = (index, connection);
                    match book.read(address, message, now, config) {
                        Ok(event) => events.extend(event),
                        Err(close) => {
                            book.end(address, &close, now, log, events);
                            offenders.push((address, close));
                        }
                    }
                }
                Incoming::Closed(connection, close) => {
                    book.end((index, connection), &close, now, log, events)
                }
                _ => {}
            });
        }
        book.evict(now, log, events, &mut offenders);
        while let Some((_, address)) = book.hellos_due.pop_front_if(|(due, _)| *due <= now) {
            if book.peers.get(&address).is_some_and(|peer| peer.session.is_none()) {
                let reason = format!("no hello came: hello_timeout is {:?}", config.hello_timeout);
                let close = Close::new(CloseCode::TIMED_OUT, reason);
                book.end(address, &close, now, log, events);
                offenders.push((address, close));
            }
        }
        book.last_receive = now;
        for ((transport, connection), close) in offenders {
            self.transports[transport].close(connection, &close);
        }
    }

    /// The room has ended this session.
    pub fn close(&mut self, session: SessionId, close: &Close) {
        if let Some(address @ (transport, connection)) = self.book.addresses.remove(&session) {
            self.book.peers.remove(&address);
            self.transports[transport].close(connection, close);
        }
    }

    pub fn close_all(&mut self, close: &Close) {
        for ((transport, connection), _) in std::mem::take(&mut self.book).peers {
            self.transports[transport].close(connection, close);
        }
    }

    pub fn finish(&mut self, close: &Close, grace: Duration) {
        self.close_all(close);
        self.transports.iter_mut().for_each(|transport| transport.finish(close, grace));
    }
}

impl Book {
    fn open(&mut self, address: Address, now: Duration, config: &ServerConfig) {
        self.peers.insert(address, Peer { session: None, spent_until: Duration::ZERO, seat: None });
        self.hellos_due.push_back((now.saturating_add(config.hello_timeout), address));
    }

    fn seat(&mut self, address: Address, seat: Option<Box<Seat>>) {
        if let (Some(peer), Some(seat)) = (self.peers.get_mut(&address), seat) {
            let (_, evictions) = self.seating.get_or_insert_with(|| (seat.seating(), 0));
            if seat.is_taken_away() {
                *evictions = u64::MAX;
            }
            peer.seat = Some(seat);
        }
    }

    /// Ends the sessions whose user has joined again. In one room, the old one thus ends before the new one begins.
    fn evict(
        &mut self,
        now: Duration,
        log: &mut Log,
        events: &mut Vec<Event>,
        offenders: &mut Vec<(Address, Close)>,
    ) {
        let Some((seating, seen)) = &mut self.seating else { return };
        let evictions = seating.evictions();
        if std::mem::replace(seen, evictions) == evictions {
            return;
        }
        let gone =
            self.peers.iter().filter(|(_, peer)| peer.seat.as_ref().is_some_and(|seat| seat.is_taken_away()));
        for address in gone.map(|(&address, _)| address).collect::<Vec<_>>() {
            let close = Close::new(CloseCode::REPLACED, "you have joined from somewhere else");
            self.end(address, &close, now, log, events);
            offenders.push((address, close));
        }
    }

    /// Nothing comes of a message from a connection that was just closed.
    fn read(
        &mut self,
        address: Address,
        message: &[u8],
        now: Duration,
        config: &ServerConfig,
    ) -> Result<Option<Event>, Close> {
        let Some(peer) = self.peers.get_mut(&address) else { return Ok(None) };
        peer.pay(message.len(), self.last_receive, now, config)?;
        let malformed = |reason| Err(Close::new(CloseCode::MALFORMED, reason));
        Ok(Some(match (ClientMessage::decode(message)?, peer.session) {
            (ClientMessage::Hello(mut hello), None) => {
                peer.seat.iter().for_each(|seat| seat.vouch(&mut hello));
                let session = *peer.session.insert(SessionId(self.next_session));
                self.next_session += 1;
                self.addresses.insert(session, address);
                Event::Connect(session, hello.into())
            }
            (_, None) => return malformed("the first message must be a hello"),
            (ClientMessage::Command(command), Some(session)) => Event::Command(session, command),
            (ClientMessage::Raw(bytes), Some(session)) => Event::Message(session, bytes),
            (_, Some(_)) => return malformed("a second hello came"),
        }))
    }

    fn end(
        &mut self,
        address: Address,
        close: &Close,
        now: Duration,
        log: &mut Log,
        events: &mut Vec<Event>,
    ) {
        match self.peers.remove(&address).map(|peer| peer.session) {
            Some(Some(session)) => {
                self.addresses.remove(&session);
                events.push(Event::Disconnect(session, close.clone()));
            }
            Some(None) => log.close(now, format_args!("a connection with no session"), close),
            None => {}
        }
    }
}

impl Peer {
    /// The allowance counts from the last receive, so a stall of the server is no client's fault.
    fn pay(
        &mut self,
        bytes: usize,
        since: Duration,
        now: Duration,
        config: &ServerConfig,
    ) -> Result<(), Close> {
        let share = |count: usize, rate: usize| count as u64 * 1_000_000_000 / rate.max(1) as u64;
        let (messages, volume) = (config.max_messages_per_second, config.max_bytes_per_second);
        let (nanos, name, limit) = (share(1, messages), "max_messages_per_second", messages).max((
            share(bytes, volume),
            "max_bytes_per_second",
            volume,
        ));
        self.spent_until = self.spent_until.max(since).saturating_add(Duration::from_nanos(nanos));
        if self.spent_until > now.saturating_add(BURST) {
            return Err(Close::new(CloseCode::FLOODING, format!("you send too much: {name} is {limit}")));
        }
        Ok(())
    }
}
