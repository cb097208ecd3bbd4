//! One WebTransport session in the hands of the tick loop, which polls its streams itself.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt};
use tickhost_wire::{Close, CloseCode, Lane, MAX_DATAGRAM_BYTES};
use tokio::io::AsyncWrite;
use web_transport_quinn::SendStream;

use super::QuicLine;
use super::line::{Messages, Open, framed, messages};
use crate::connection::Turn;
use crate::gate::{Pass, lock};
use crate::outbox::too_slow;
use crate::{ConnectionId, Incoming, NetConfig};

/// What even an empty message takes of a tick's reading.
const MESSAGE_COST: usize = 64;
/// A pong that was just sent is no backlog.
const HARMLESS_DATAGRAM_BYTES: usize = 256;

pub(crate) struct QuicConnection {
    pub id: ConnectionId,
    pub has_datagrams: bool,
    open: Open,
    state: State,
    news: Arc<News>,
    inner: Mutex<Inner>,
    /// The space in an empty queue of datagrams.
    datagram_space: usize,
    drained_at: Duration,
    _pass: Pass,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Open,
    /// The client is to close it, once it has read why.
    Closing {
        since: Duration,
    },
    Ended,
}

struct Inner {
    incoming: Messages,
    stream: SendStream,
    /// What the stream hasn't taken yet.
    queue: VecDeque<u8>,
    /// Unordered messages that wait for a stream, with their sizes.
    unordered: Vec<(usize, BoxFuture<'static, ()>)>,
    failure: Option<Close>,
}

/// Stands in for a task: the next tick looks at the connection only if this was woken.
struct News(AtomicBool);

impl Wake for News {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Release);
    }
}

impl QuicConnection {
    pub fn open(id: ConnectionId, line: QuicLine, pass: Pass, turn: &mut Turn<'_>) -> Self {
        let QuicLine { session: open, send: stream, receive, first } = line;
        first.iter().for_each(|message| (turn.deliver)(Incoming::Message(id, message)));
        let incoming = messages(&open.session, receive, turn.config.max_message_bytes);
        Self {
            id,
            has_datagrams: open.session.max_datagram_size() >= MAX_DATAGRAM_BYTES,
            datagram_space: open.session.datagram_send_buffer_space(),
            open,
            state: State::Open,
            news: Arc::new(News(true.into())),
            inner: Mutex::new(Inner {
                incoming,
                stream,
                queue: VecDeque::new(),
                unordered: Vec::new(),
                failure: None,
            }),
            drained_at: turn.now,
            _pass: pass,
        }
    }

    pub fn has_ended(&self) -> bool {
        self.state == State::Ended
    }

    pub fn send(&self, lane: Lane, message: &[u8], config: &NetConfig) {
        if self.state != State::Open {
            return;
        }
        if lane == Lane::Unreliable && self.has_datagrams {
            _ = self.open.session.send_datagram(Bytes::copy_from_slice(message));
            return;
        }
        let mut inner = lock(&self.inner);
        let queued = inner.queued();
        if inner.failure.is_some() || queued > 0 && queued + message.len() > config.max_backlog_bytes {
            inner.failure.get_or_insert_with(|| too_slow(config.max_backlog_bytes));
        } else if lane == Lane::Unordered {
            let (session, message) = (self.open.session.clone(), message.to_vec());
            // The future and its session take memory too.
            let weight = message.len() + 1024;
            let send = async move {
                if let Ok(mut stream) = session.open_uni().await {
                    _ = stream.write_all(&message).await.map(|()| stream.finish());
                }
            };
            inner.unordered.push((weight, send.boxed()));
        } else {
            inner.queue.extend(framed(message));
        }
        inner.flush();
    }

    pub fn backlog(&self) -> usize {
        let datagrams = self.datagram_space.saturating_sub(self.open.session.datagram_send_buffer_space());
        lock(&self.inner).queued() + if datagrams > HARMLESS_DATAGRAM_BYTES { datagrams } else { 0 }
    }

    pub fn advance(&mut self, turn: &mut Turn<'_>) {
        match self.state {
            State::Open => {
                if let Some(close) = self.read(turn).or_else(|| self.write(turn)) {
                    self.close(&close, turn.now);
                    (turn.deliver)(Incoming::Closed(self.id, close));
                }
            }
            State::Closing { since } => {
                lock(&self.inner).flush();
                let is_late = turn.now.saturating_sub(since) >= turn.config.close_timeout;
                if is_late || self.open.session.close_reason().is_some() {
                    self.state = State::Ended;
                }
            }
            State::Ended => {}
        }
    }

    pub fn close(&mut self, close: &Close, now: Duration) {
        if self.state == State::Open {
            (self.state, self.open.code) = (State::Closing { since: now }, close.code);
            let mut inner = lock(&self.inner);
            inner.queue.extend(framed(&close.encode()));
            inner.flush();
        }
    }

    fn read(&self, turn: &mut Turn<'_>) -> Option<Close> {
        self.news.0.swap(false, Ordering::Acquire).then_some(())?;
        let (waker, mut inner) = (Waker::from(self.news.clone()), lock(&self.inner));
        let mut budget = turn.config.max_read_bytes_per_tick;
        while budget > 0 {
            match inner.incoming.poll_next_unpin(&mut Context::from_waker(&waker)) {
                Poll::Ready(Some(Ok(message))) => {
                    budget = budget.saturating_sub(message.len().max(MESSAGE_COST));
                    (turn.deliver)(Incoming::Message(self.id, &message));
                }
                Poll::Ready(Some(Err(close))) => return Some(close),
                Poll::Ready(None) | Poll::Pending => return None,
            }
        }
        waker.wake();
        None
    }

    fn write(&mut self, turn: &Turn<'_>) -> Option<Close> {
        let (mut inner, idle_timeout) = (lock(&self.inner), turn.config.idle_timeout);
        inner.flush();
        if inner.queued() == 0 {
            self.drained_at = turn.now;
        } else if turn.now.saturating_sub(self.drained_at) > idle_timeout {
            let reason =
                format!("the client has been behind with reading for idle_timeout, {idle_timeout:?}");
            return Some(Close::new(CloseCode::TOO_SLOW, reason));
        }
        inner.failure.clone()
    }
}

impl Inner {
    fn queued(&self) -> usize {
        self.queue.len() + self.unordered.iter().map(|message| message.0).sum::<usize>()
    }

    /// What doesn't go now is tried again in the next tick. Reading reports a session that is gone.
    fn flush(&mut self) {
        let context = &mut Context::from_waker(Waker::noop());
        self.unordered.retain_mut(|(_, send)| send.poll_unpin(context).is_pending());
        while !self.queue.is_empty()
            && let Poll::Ready(Ok(written @ 1..)) =
                Pin::new(&mut self.stream).poll_write(context, self.queue.as_slices().0)
        {
            self.queue.drain(..written);
        }
        if self.queue.is_empty() {
            self.queue = VecDeque::new();
        }
    }
}
