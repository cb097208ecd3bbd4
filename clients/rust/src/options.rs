//! How a client connects.

use std::net::SocketAddr;
use std::time::Duration;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// With none, it tries WebTransport and falls back to WebSocket.
    pub transport: Option<Transport>,
    /// For how long it tries to resume a session whose connection broke. With zero it doesn't, and the session ends.
    /// The same goes for following a move. If the room was paused, the time starts anew whenever a host says `restarting`.
    pub reconnect_for: Duration,
    /// Certificates in PEM to trust, besides the system's.
    pub roots: Vec<u8>,
    /// Connects there instead of to the URL's host, as for a [`Relay`](crate::Relay).
    pub via: Option<SocketAddr>,
}

impl Default for Options {
    fn default() -> Self {
        Self { transport: None, reconnect_for: Duration::from_secs(60), roots: Vec::new(), via: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transport {
    WebSocket,
    WebTransport,
}
