//! A room's transports, and which session is on which connection.

mod book;

use std::time::Duration;

pub(crate) use book::no_such_session;
use book::{Book, Turn};
use tickhost_net::{ConnectionId, Incoming, Transport};
use tickhost_room::{Event, Room, World};
use tickhost_schema::{Lane, SessionId};
use tickhost_wire::{Close, Pong};

use crate::ServerConfig;
use crate::log::Log;
use crate::rooms::Seat;

const REMEMBERED_MOVES: usize = 1024;

pub(crate) struct Peers {
    transports: Vec<Box<dyn Transport>>,
    book: Book,
}

#[derive(Clone, Copy)]
pub(crate) struct Route<'a> {
    pub transport: &'a dyn Transport,
    pub connection: ConnectionId,
    pub has_lanes: bool,
}

impl Peers {
    /// The sessions of a restored world start out away.
    pub fn new(world: &World) -> Self {
        let mut book = Book::default();
        book.next_session = world.next_ids().session;
        book.away.extend(world.sessions().filter(|&id| world.resume_key(id).is_some()).map(|id| (id, None)));
        Self { transports: Vec::new(), book }
    }

    pub fn add_transport(&mut self, transport: Box<dyn Transport>) {
        self.transports.push(transport);
    }

    /// Gives each session that is away a seat.
    pub fn reseat(&mut self, mut seat: impl FnMut(SessionId) -> Seat) {
        for session in self.book.away.keys().copied().collect::<Vec<_>>() {
            let seat = self.book.note_seat(seat(session).into());
            self.book.away.insert(session, Some(seat));
        }
    }

    /// Numbers a session that moves in from another room. It is away until its client has followed.
    pub fn expect(&mut self, seat: Option<Seat>) -> SessionId {
        let (session, seat) =
            (SessionId(self.book.next_session), seat.map(|seat| self.book.note_seat(seat.into())));
        self.book.next_session += 1;
        self.book.away.insert(session, seat);
        session
    }

    /// Its client may have missed the close, and then asks to resume.
    pub fn remember_move(&mut self, session: SessionId, key: [u8; 16], close: Close) {
        self.book.moved.truncate(REMEMBERED_MOVES - 1);
        self.book.moved.push_front((session, key, close));
    }

    /// With those that are away, by rising id.
    pub fn sessions(&self) -> Vec<SessionId> {
        let mut sessions: Vec<_> = self.book.addresses.keys().chain(self.book.away.keys()).copied().collect();
        sessions.sort_unstable();
        sessions
    }

    /// Those that have a connection.
    pub fn session_count(&self) -> usize {
        self.book.addresses.len()
    }

    pub fn route(&self, session: SessionId) -> Option<Route<'_>> {
        let &((transport, connection), has_lanes) = self.book.addresses.get(&session)?;
        Some(Route { transport: &*self.transports[transport], connection, has_lanes })
    }

    /// Drains the transports into `events`, and answers pings with the clocks of `pong`.
    pub fn receive(
        &mut self,
        room: &mut Room,
        (now, pong): (Duration, Pong),
        config: &ServerConfig,
        log: &mut Log,
        events: &mut Vec<Event>,
    ) {
        let (book, (offenders, pings, greeted)) = (&mut self.book, Default::default());
        let turn = &mut Turn { now, config, room, log, events, offenders, pings, greeted };
        for (index, transport) in self.transports.iter_mut().enumerate() {
            transport.receive(now, &mut |incoming| match incoming {
                Incoming::Opened(connection) => book.open((index, connection), turn),
                Incoming::Introduced(connection, ticket) => {
                    book.seat((index, connection), ticket.downcast().ok(), turn)
                }
                Incoming::Message(connection, message) => {
                    if let Err(close) = book.read((index, connection), message, turn) {
                        book.expel((index, connection), close, turn);
                    }
                }
                Incoming::Closed(connection, close) => book.end((index, connection), &close, turn),
                _ => {}
            });
        }
        book.finish_turn(turn);
        for session in &turn.greeted {
            if let Some(((transport, connection), has_lanes)) = book.addresses.get_mut(session) {
                *has_lanes = self.transports[*transport].has_lanes(*connection);
            }
        }
        for &((transport, connection), number) in &turn.pings {
            self.transports[transport].send_on(
                connection,
                Lane::Unreliable,
                &Pong { number, ..pong }.encode(),
            );
        }
        for ((transport, connection), close) in &turn.offenders {
            self.transports[*transport].close(*connection, close);
        }
    }

    /// The room has ended this session.
    pub fn close(&mut self, session: SessionId, close: &Close) {
        self.book.away.remove(&session);
        if let Some((address @ (transport, connection), _)) = self.book.addresses.remove(&session) {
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
