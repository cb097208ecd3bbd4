//! From connections to sessions: the hello, resuming, the rate limit, and seats.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use sha2::{Digest, Sha256};
use tickhost_net::ConnectionId;
use tickhost_room::{Event, Room};
use tickhost_schema::SessionId;
use tickhost_wire::{ClientMessage, Close, CloseCode, Hello, Resume};

use crate::ServerConfig;
use crate::log::Log;
use crate::rooms::{Seat, Seating};

/// How much of its rate a client may save up.
const BURST: Duration = Duration::from_secs(4);

/// The server's tick rate sets how many receipts an honest client sends, so these don't count against its own rate.
const FREE_ACKS_PER_TURN: u32 = 4;

/// A transport's place in the list, and its connection.
type Address = (usize, ConnectionId);

#[derive(Default)]
pub(super) struct Book {
    /// In a room of a [`Directory`](crate::Directory), with the number of evictions that have been dealt with.
    seating: Option<(Arc<Seating>, u64)>,
    pub peers: HashMap<Address, Peer>,
    /// Each with whether its connection has lanes.
    pub addresses: HashMap<SessionId, (Address, bool)>,
    /// The sessions that have no connection. They keep their seats.
    pub away: BTreeMap<SessionId, Option<Box<Seat>>>,
    /// The latest sessions to have left for another room, each with its key.
    pub moved: VecDeque<(SessionId, [u8; 16], Close)>,
    /// When each new connection's hello is due, earliest first.
    hellos_due: VecDeque<(Duration, Address)>,
    pub next_session: u64,
    last_receive: Duration,
}

#[derive(Default)]
pub(super) struct Peer {
    /// None until the hello.
    session: Option<SessionId>,
    has_key: bool,
    /// The number of its last input. Repeats needn't reach the room, or its recording.
    input: u64,
    /// Each message moves this on by its share of the rate. It may be a burst ahead of the present.
    spent_until: Duration,
    /// The time of a turn, and its receipts so far.
    acks: (Duration, u32),
    seat: Option<Box<Seat>>,
}

/// One draining of the transports, and what is left to do on them afterwards.
pub(super) struct Turn<'a> {
    pub now: Duration,
    pub config: &'a ServerConfig,
    pub room: &'a mut Room,
    pub log: &'a mut Log,
    pub events: &'a mut Vec<Event>,
    pub offenders: Vec<(Address, Close)>,
    pub pings: Vec<(Address, u64)>,
    /// The sessions that have a new connection.
    pub greeted: Vec<SessionId>,
}

impl Book {
    pub fn open(&mut self, address: Address, turn: &Turn<'_>) {
        self.peers.insert(address, Peer::default());
        self.hellos_due.push_back((turn.now.saturating_add(turn.config.hello_timeout), address));
    }

    pub fn seat(&mut self, address: Address, seat: Option<Box<Seat>>, turn: &mut Turn<'_>) {
        let seat = seat.map(|seat| self.note_seat(seat));
        self.peers.entry(address).and_modify(|peer| peer.seat = seat);
        self.evict(turn);
    }

    pub fn note_seat(&mut self, seat: Box<Seat>) -> Box<Seat> {
        let (_, evictions) = self.seating.get_or_insert_with(|| (seat.seating(), 0));
        if seat.is_taken_away() {
            *evictions = u64::MAX;
        }
        seat
    }

    pub fn finish_turn(&mut self, turn: &mut Turn<'_>) {
        self.evict(turn);
        while let Some((_, address)) = self.hellos_due.pop_front_if(|(due, _)| *due <= turn.now) {
            if self.peers.get(&address).is_some_and(|peer| peer.session.is_none()) {
                let reason = format!("no hello came: hello_timeout is {:?}", turn.config.hello_timeout);
                self.expel(address, Close::new(CloseCode::TIMED_OUT, reason), turn);
            }
        }
        self.last_receive = turn.now;
    }

    /// Ends the sessions whose user has joined again. In one room, the old one thus ends before the new one begins.
    fn evict(&mut self, turn: &mut Turn<'_>) {
        let Some((seating, seen)) = &mut self.seating else { return };
        let evictions = seating.evictions();
        if std::mem::replace(seen, evictions) == evictions {
            return;
        }
        let is_gone = |seat: &Option<Box<Seat>>| seat.as_ref().is_some_and(|seat| seat.is_taken_away());
        let gone = self.peers.iter().filter(|(_, peer)| is_gone(&peer.seat)).map(|(&address, _)| address);
        gone.collect::<Vec<_>>().into_iter().for_each(|address| self.expel(address, replaced(), turn));
        let gone = self.away.extract_if(.., |_, seat| is_gone(seat));
        turn.events.extend(gone.map(|(session, _)| Event::Disconnect(session, replaced())));
    }

    /// Nothing comes of a message from a connection that was just closed.
    pub fn read(&mut self, address: Address, message: &[u8], turn: &mut Turn<'_>) -> Result<(), Close> {
        let Some(peer) = self.peers.get_mut(&address) else { return Ok(()) };
        let decoded = ClientMessage::decode(message)?;
        if !(matches!(decoded, ClientMessage::Ack(_)) && peer.take_free_ack(turn.now)) {
            peer.pay(message.len(), self.last_receive, turn.now, turn.config)?;
        }
        let malformed = |reason| Err(Close::new(CloseCode::MALFORMED, reason));
        match (decoded, peer.session) {
            (ClientMessage::Hello(hello), None) => self.greet(address, hello, turn)?,
            (_, None) => return malformed("the first message must be a hello"),
            (ClientMessage::Command(command), Some(session)) => {
                turn.events.push(Event::Command(session, command))
            }
            (ClientMessage::Raw(number, bytes), Some(session)) => {
                turn.events.push(Event::Message(session, number, bytes))
            }
            (ClientMessage::Datagram(bytes), Some(session)) => {
                turn.events.push(Event::Datagram(session, bytes))
            }
            (ClientMessage::Inputs(inputs), Some(session)) => {
                for input in inputs {
                    if input.sequence > peer.input {
                        peer.input = input.sequence;
                        turn.events.push(Event::Input(session, input));
                    }
                }
            }
            (ClientMessage::Ack(receipt), Some(session)) => turn.room.acknowledge(session, &receipt)?,
            (ClientMessage::Ping(number), Some(_)) => turn.pings.push((address, number)),
            (_, Some(_)) => return malformed("a second hello came"),
        }
        Ok(())
    }

    fn greet(&mut self, address: Address, mut hello: Hello, turn: &mut Turn<'_>) -> Result<(), Close> {
        // A save or a recording mustn't let its reader take over a session.
        hello.key = hello.key.and_then(|key| Sha256::digest(key).first_chunk().copied());
        let (has_key, resume) = (hello.key.is_some(), hello.resume.take());
        let seat = resume.as_ref().map(|resume| self.vacate(resume, hello.key, turn)).transpose()?;
        let Some(peer) = self.peers.get_mut(&address) else { return Ok(()) };
        let event = match resume {
            Some(resume) => {
                peer.seat = seat.flatten().inspect(|seat| seat.set_away(false));
                Event::Resume(resume.session, resume.into())
            }
            None => {
                peer.seat.iter().for_each(|seat| seat.vouch(&mut hello));
                self.next_session += 1;
                Event::Connect(SessionId(self.next_session - 1), hello.into())
            }
        };
        (peer.session, peer.has_key) = (Some(event.session()), has_key);
        self.addresses.insert(event.session(), (address, false));
        turn.greeted.push(event.session());
        turn.events.push(event);
        Ok(())
    }

    /// Frees a session for its new connection, and returns its seat. The server may not have noticed that the old one broke.
    fn vacate(
        &mut self,
        resume: &Resume,
        key: Option<[u8; 16]>,
        turn: &mut Turn<'_>,
    ) -> Result<Option<Box<Seat>>, Close> {
        turn.room.world().resume_key(resume.session).filter(|&known| Some(known) == key).ok_or_else(
            || {
                let moved = self.moved.iter().find(|moved| moved.0 == resume.session && Some(moved.1) == key);
                moved.map_or_else(no_such_session, |(.., close)| close.clone())
            },
        )?;
        if let Some(seat) = self.away.remove(&resume.session) {
            return Ok(seat);
        }
        let (old, _) = self.addresses.remove(&resume.session).ok_or_else(no_such_session)?;
        turn.offenders.push((old, replaced()));
        Ok(self.peers.remove(&old).and_then(|peer| peer.seat))
    }

    /// For a connection that the transport hasn't closed itself.
    pub fn expel(&mut self, address: Address, close: Close, turn: &mut Turn<'_>) {
        self.end(address, &close, turn);
        turn.offenders.push((address, close));
    }

    pub fn end(&mut self, address: Address, close: &Close, turn: &mut Turn<'_>) {
        let Some(Peer { session, has_key, seat, .. }) = self.peers.remove(&address) else { return };
        let Some(session) = session else {
            return turn.log.close(turn.now, format_args!("a connection with no session"), close);
        };
        self.addresses.remove(&session);
        if has_key && close.code.is_passing() {
            self.away.insert(session, seat.inspect(|seat| seat.set_away(true)));
            turn.events.push(Event::Away(session, close.clone()));
        } else {
            turn.events.push(Event::Disconnect(session, close.clone()));
        }
    }
}

/// It doesn't tell whether the room exists, or the session.
pub(crate) fn no_such_session() -> Close {
    Close::new(CloseCode::GONE, "there is no such session to resume: it has ended, or its key is another")
}

fn replaced() -> Close {
    Close::new(CloseCode::REPLACED, "you have joined from somewhere else")
}

impl Peer {
    fn take_free_ack(&mut self, now: Duration) -> bool {
        self.acks = (now, if self.acks.0 == now { self.acks.1.saturating_add(1) } else { 1 });
        self.acks.1 <= FREE_ACKS_PER_TURN
    }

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
