//! Reaching a server from other threads.

use std::sync::{Arc, Mutex};
use std::thread::Thread;

use tickhost_room::{Event, Rules};
use tickhost_schema::SessionId;
use tickhost_wire::{Close, CloseCode};

use crate::log::Logger;
use crate::swapper::Request;
use crate::{PendingSwap, SwapOptions, lock};

/// Controls a [`Server`](crate::Server) from any thread, and from its observer. No call waits for a tick.
#[derive(Clone)]
pub struct Handle {
    shared: Arc<Mutex<Shared>>,
    max_mailbox_bytes: usize,
    pub(crate) logger: Logger,
}

#[derive(Default)]
struct Shared {
    mailbox: Vec<Event>,
    mailbox_bytes: usize,
    swap: Option<Request>,
    /// The server has been dropped.
    gone: bool,
    running: bool,
    stopping: bool,
    thread: Option<Thread>,
    stats: Stats,
}

/// A server's counters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    pub ticks: u64,
    /// Ticks that were due and never ran, because the loop was more than `max_delta` behind.
    pub dropped_ticks: u64,
    /// Attempts at a tick that were rolled back.
    pub traps: u64,
    /// Connections that have said hello.
    pub sessions: usize,
    /// Times that another game took over, going back included.
    pub swaps: u64,
    pub saves: u64,
    pub failed_saves: u64,
    pub last_save_failed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("too much waits for the next tick: max_mailbox_bytes is {0}")]
pub struct MailboxFull(usize);

impl Handle {
    pub(crate) fn new(max_mailbox_bytes: usize, logger: Logger) -> Self {
        Self { shared: Arc::default(), max_mailbox_bytes, logger }
    }

    /// Sends raw bytes to one session, in its next frame. A session that is gone gets nothing.
    pub fn send(&self, session: SessionId, bytes: impl Into<Vec<u8>>) -> Result<(), MailboxFull> {
        let (bytes, mut shared) = (bytes.into(), lock(&self.shared));
        let total = shared.mailbox_bytes + size_of::<Event>() + bytes.len();
        if total > self.max_mailbox_bytes {
            return Err(MailboxFull(self.max_mailbox_bytes));
        }
        shared.mailbox_bytes = total;
        shared.mailbox.push(Event::Send(session, bytes));
        Ok(())
    }

    /// Ends a session in the next tick. The game's `on-disconnect` runs, and the client gets the reason.
    pub fn kick(&self, session: SessionId, reason: impl Into<String>) {
        lock(&self.shared).mailbox.push(Event::Disconnect(session, Close::new(CloseCode::KICKED, reason)));
    }

    /// Replaces the game or its maps while people play. It is rehearsed on another thread, and then takes over between two
    /// ticks. Swaps take turns, and one that still waits for its turn gives way to this one.
    pub fn swap(&self, rules: impl Into<Rules>, options: SwapOptions) -> PendingSwap {
        let ((request, pending), mut shared) = (Request::new(rules.into(), options), lock(&self.shared));
        if !shared.gone {
            shared.swap.replace(request).into_iter().for_each(Request::give_way);
        }
        pending
    }

    /// Makes the loop return after its current tick or, if it isn't running, as soon as it starts.
    /// Clients stay connected.
    pub fn stop(&self) {
        let mut shared = lock(&self.shared);
        shared.stopping = true;
        shared.thread.iter().for_each(Thread::unpark);
    }

    pub fn is_running(&self) -> bool {
        lock(&self.shared).running
    }

    pub fn stats(&self) -> Stats {
        lock(&self.shared).stats
    }

    pub(crate) fn count(&self, update: impl FnOnce(&mut Stats)) {
        update(&mut lock(&self.shared).stats);
    }

    pub(crate) fn take_swap(&self) -> Option<Request> {
        lock(&self.shared).swap.take()
    }

    pub(crate) fn take_mail(&self, events: &mut Vec<Event>) {
        let mut shared = lock(&self.shared);
        shared.mailbox_bytes = 0;
        events.append(&mut shared.mailbox);
    }

    /// Says that the loop runs, until the result is dropped.
    pub(crate) fn begin_run(&self) -> Run {
        lock(&self.shared).running = true;
        Run(self.clone())
    }

    /// A stop that raced with the end of a run isn't meant for the next one.
    pub(crate) fn forget_stop(&self) {
        lock(&self.shared).stopping = false;
    }
}

/// The server's own handle. Dropping it answers the swaps that would wait for ever.
pub(crate) struct Owner(pub Handle);

impl Drop for Owner {
    fn drop(&mut self) {
        let mut shared = lock(&self.0.shared);
        (shared.gone, shared.swap) = (true, None);
    }
}

pub(crate) struct Run(Handle);

impl Run {
    /// Also notes the calling thread as the one to wake.
    pub fn goes_on(&self) -> bool {
        let mut shared = lock(&self.0.shared);
        shared.thread.get_or_insert_with(std::thread::current);
        !shared.stopping
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        let mut shared = lock(&self.0.shared);
        (shared.running, shared.stopping, shared.thread) = (false, false, None);
    }
}
