//! What the tick loop needs from a network.

use std::time::Duration;

use tickhost_wire::{Close, Lane};

/// One connection of one transport. The transport picks the number and never reuses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ConnectionId(pub u64);

/// Something that happened on a transport.
#[derive(Debug)]
#[non_exhaustive]
pub enum Incoming<'a> {
    Opened(ConnectionId),
    /// What a connection brought with it from a [`Reception`](crate::Reception). It comes right after `Opened`.
    Introduced(ConnectionId, Box<dyn std::any::Any + Send>),
    /// One whole message of the wire protocol.
    Message(ConnectionId, &'a [u8]),
    /// The last news of a connection. Every opened connection gets it exactly once, unless
    /// [`Transport::close`] came first.
    Closed(ConnectionId, Close),
}

/// Carries whole messages between a room and its clients.
///
/// The loop drains a transport at the start of a tick and writes to it at the end, so nothing needs
/// to wake per message. No method but [`Transport::finish`] may block, and every queue must be bounded.
pub trait Transport: Send + Sync {
    /// Reports what happened since the last call. `now` is the loop's clock, for time-outs.
    fn receive(&mut self, now: Duration, deliver: &mut dyn FnMut(Incoming<'_>));

    /// Sends or queues a message on the ordered lane. Several threads call this at once, for different connections.
    /// A message to a connection that is gone is dropped; any other loss must close the connection.
    fn send(&self, connection: ConnectionId, message: &[u8]);

    /// Whether a connection has the other two lanes. The answer never changes.
    fn has_lanes(&self, _connection: ConnectionId) -> bool {
        false
    }

    /// An unreliable message has at most [`MAX_DATAGRAM_BYTES`](tickhost_wire::MAX_DATAGRAM_BYTES), and may be dropped.
    fn send_on(&self, connection: ConnectionId, _lane: Lane, message: &[u8]) {
        self.send(connection, message);
    }

    /// Bytes that are queued for a connection. State is held back while there are any.
    fn backlog(&self, _connection: ConnectionId) -> usize {
        0
    }

    /// Sends what is queued and then [`Close::encode`], and ends the connection.
    fn close(&mut self, connection: ConnectionId, close: &Close);

    /// The loop has stopped: closes whatever is still open with `close`, and waits at most `grace`
    /// for the last messages to leave.
    fn finish(&mut self, _close: &Close, _grace: Duration) {}
}
