//! One WebSocket, from the handshake's end to the socket's.

use std::io::{self, Read};
use std::net::Shutdown;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use socket2::Socket;
use tickhost_wire::{Close, CloseCode};

use crate::acceptor::{Pump, SocketLine};
use crate::framing::{self, Decoder};
use crate::gate::{Pass, lock};
use crate::outbox::{Outbox, lost};
use crate::{ConnectionId, Incoming, NetConfig};

/// Pings, pongs and fragments. A client may save up this many, and earns as many a second.
const MAX_EXTRA_FRAMES: u32 = 1000;

pub(crate) struct Connection {
    pub id: ConnectionId,
    socket: Socket,
    state: State,
    outbox: Mutex<Outbox>,
    decoder: Decoder,
    /// The poll reports only changes, so this stays set until the socket is drained.
    readable: bool,
    hung_up: bool,
    /// Each extra frame moves this on. It may be a second ahead of the present.
    extras_paid_until: Duration,
    /// When the queue was last seen empty.
    drained_at: Duration,
    _pass: Pass,
    _pump: Option<Pump>,
}

#[derive(Clone, Copy)]
enum State {
    Open {
        heard_at: Duration,
        pinged_at: Option<Duration>,
    },
    /// Closing a socket with unread input resets it, which can destroy the reason on its way. So we
    /// discard input until the client hangs up.
    Closing {
        since: Duration,
        flushed: bool,
    },
    Ended,
}

/// What all connections share during one call of `receive`.
pub(crate) struct Turn<'a> {
    pub now: Duration,
    pub config: &'a NetConfig,
    pub buffer: &'a mut [u8],
    pub deliver: &'a mut dyn FnMut(Incoming<'_>),
}

impl Connection {
    pub fn open(id: ConnectionId, line: SocketLine, pass: Pass, turn: &mut Turn<'_>) -> Self {
        let SocketLine { socket, mut early_bytes, pump } = line;
        let mut connection = Self {
            id,
            socket,
            state: State::Open { heard_at: turn.now, pinged_at: None },
            outbox: Mutex::default(),
            decoder: Decoder::default(),
            readable: false,
            hung_up: false,
            extras_paid_until: turn.now,
            drained_at: turn.now,
            _pass: pass,
            _pump: pump,
        };
        connection.hear(&mut early_bytes, turn.now, turn.config, turn.deliver);
        connection
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.state, State::Ended)
    }

    fn is_open(&self) -> bool {
        matches!(self.state, State::Open { .. })
    }

    /// Returns whether it now has a backlog.
    pub fn send(&self, message: &[u8], config: &NetConfig) -> bool {
        let mut outbox = lock(&self.outbox);
        if self.is_open() {
            outbox.send(&self.socket, framing::BINARY, message, config.max_backlog_bytes);
        }
        outbox.backlog() > 0
    }

    pub fn backlog(&self) -> usize {
        lock(&self.outbox).backlog()
    }

    pub fn mark_readable(&mut self, hung_up: bool) {
        self.readable = true;
        self.hung_up |= hung_up;
    }

    /// Reads, writes and checks the time. It makes no system call for an idle connection. Returns
    /// whether it has a backlog.
    pub fn advance(&mut self, turn: &mut Turn<'_>) -> bool {
        self.read(turn);
        self.flush();
        match self.state {
            State::Open { heard_at, pinged_at } => {
                if let Some(close) = self.keep_alive(heard_at, pinged_at, turn) {
                    self.fail(close, turn.now, turn.deliver);
                }
            }
            State::Closing { since, .. } if turn.now.saturating_sub(since) >= turn.config.close_timeout => {
                self.state = State::Ended;
            }
            State::Closing { .. } | State::Ended => {}
        }
        exclusive(&mut self.outbox).backlog() > 0
    }

    /// Starts to close, unless that has begun.
    pub fn close(&mut self, close: &Close, now: Duration) {
        self.end_with(&framing::farewell(close), now);
    }

    fn read(&mut self, turn: &mut Turn<'_>) {
        let mut budget = turn.config.max_read_bytes_per_tick;
        while self.readable && budget > 0 {
            let wanted = budget.min(turn.buffer.len());
            match (&self.socket).read(&mut turn.buffer[..wanted]) {
                Ok(0) => return self.lose(&io::ErrorKind::UnexpectedEof.into(), turn),
                Ok(count) => {
                    budget -= count;
                    // Under epoll and kqueue a short read proves that the socket is drained, which saves
                    // a call. A hang-up behind the data gets no event of its own, though.
                    self.readable = count == wanted || self.hung_up;
                    self.hear(&mut turn.buffer[..count], turn.now, turn.config, turn.deliver);
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => self.readable = false,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => return,
                Err(error) => return self.lose(&error, turn),
            }
        }
    }

    fn hear(
        &mut self,
        bytes: &mut [u8],
        now: Duration,
        config: &NetConfig,
        deliver: &mut dyn FnMut(Incoming<'_>),
    ) {
        if !self.is_open() {
            return;
        }
        self.state = State::Open { heard_at: now, pinged_at: None };
        let id = self.id;
        let mut deliver_message = |message: &[u8]| deliver(Incoming::Message(id, message));
        if let Err(close) = self.decoder.feed(bytes, config.max_message_bytes, &mut deliver_message) {
            self.fail(close, now, deliver);
        }
    }

    /// Answers and sends pings, and checks the limits on time. Returns the reason to close, if there is one.
    fn keep_alive(
        &mut self,
        heard_at: Duration,
        pinged_at: Option<Duration>,
        turn: &Turn<'_>,
    ) -> Option<Close> {
        let &NetConfig { ping_interval, idle_timeout, max_backlog_bytes, .. } = turn.config;
        if self.decoder.extra_frames > 0 {
            let second = Duration::from_secs(1);
            let cost = second * std::mem::take(&mut self.decoder.extra_frames) / MAX_EXTRA_FRAMES;
            self.extras_paid_until = self.extras_paid_until.max(turn.now) + cost;
            if self.extras_paid_until > turn.now + second {
                let reason = format!("over {MAX_EXTRA_FRAMES} WebSocket pings, pongs and fragments a second");
                return Some(Close::new(CloseCode::FLOODING, reason));
            }
        }
        let outbox = exclusive(&mut self.outbox);
        if outbox.backlog() == 0 {
            self.drained_at = turn.now;
        } else if turn.now.saturating_sub(self.drained_at) > idle_timeout {
            let reason =
                format!("the client has been behind with reading for idle_timeout, {idle_timeout:?}");
            return Some(Close::new(CloseCode::TOO_SLOW, reason));
        }
        if let Some(payload) = self.decoder.ping.take() {
            outbox.send(&self.socket, framing::PONG, &payload, max_backlog_bytes);
        }
        match pinged_at {
            None if turn.now.saturating_sub(heard_at) >= ping_interval => {
                outbox.send(&self.socket, framing::PING, &[], max_backlog_bytes);
                self.state = State::Open { heard_at, pinged_at: Some(turn.now) };
            }
            // Counted from the ping, so that a stall of the server times nobody out.
            Some(at) if turn.now.saturating_sub(at) >= idle_timeout - ping_interval => {
                let reason = format!("no answer to a ping (idle_timeout is {idle_timeout:?})");
                return Some(Close::new(CloseCode::TIMED_OUT, reason));
            }
            _ => {}
        }
        outbox.failure.take()
    }

    fn flush(&mut self) {
        let outbox = exclusive(&mut self.outbox);
        outbox.flush(&self.socket);
        if let State::Closing { flushed: flushed @ false, .. } = &mut self.state
            && outbox.backlog() == 0
        {
            *flushed = true;
            if self.socket.shutdown(Shutdown::Write).is_err() {
                self.state = State::Ended;
            }
        }
    }

    /// Closes an open connection for a reason that the loop doesn't know yet.
    fn fail(&mut self, close: Close, now: Duration, deliver: &mut dyn FnMut(Incoming<'_>)) {
        match close.code {
            CloseCode::LEFT => self.end_with(&framing::close_reply(), now),
            _ => self.close(&close, now),
        }
        deliver(Incoming::Closed(self.id, close));
    }

    fn lose(&mut self, error: &io::Error, turn: &mut Turn<'_>) {
        if self.is_open() {
            (turn.deliver)(Incoming::Closed(self.id, lost(error)));
        }
        self.state = State::Ended;
    }

    fn end_with(&mut self, bytes: &[u8], now: Duration) {
        if self.is_open() {
            self.state = State::Closing { since: now, flushed: false };
            self.decoder = Decoder::default();
            exclusive(&mut self.outbox).end_with(bytes);
            self.flush();
        }
    }
}

fn exclusive(outbox: &mut Mutex<Outbox>) -> &mut Outbox {
    outbox.get_mut().unwrap_or_else(PoisonError::into_inner)
}
