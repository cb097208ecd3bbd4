//! The loop's settings and limits.

use std::time::Duration;

/// The loop's settings and limits. A client that passes a limit is told the field's name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ServerConfig {
    /// Makes `dt` the time since the last tick, instead of a constant.
    pub variable_step: bool,
    /// The most game time that one wake-up makes up for. It is never less than one tick.
    pub max_delta: Duration,
    /// How long a new connection may take to say hello.
    pub hello_timeout: Duration,
    /// Messages from one client. It may save up four seconds' worth, as a stalled network does.
    pub max_messages_per_second: usize,
    /// Bytes from one client. A message counts against whichever of the two rates it strains more.
    pub max_bytes_per_second: usize,
    /// What [`Handle::send`](crate::Handle::send) may queue for the next tick.
    pub max_mailbox_bytes: usize,
    /// How long [`Server::shut_down`](crate::Server::shut_down) waits for clients to read the reason.
    pub shutdown_grace: Duration,
    /// With [saves](crate::Server::with_saves): the most that a crash may cost, if the disk keeps up.
    pub save_interval: Duration,
    /// The least time between two saves that the game asks for. A request that comes sooner waits.
    pub save_request_gap: Duration,
    /// How many saves are kept, besides those that are pinned.
    pub max_saves: usize,
    /// A [recording](crate::Server::with_recording) ends at this size.
    pub max_recording_bytes: usize,
}

impl Default for ServerConfig {
    fn default() -> Self {
        Self {
            variable_step: false,
            max_delta: Duration::from_millis(250),
            hello_timeout: Duration::from_secs(5),
            max_messages_per_second: 250,
            max_bytes_per_second: 256 << 10,
            max_mailbox_bytes: 16 << 20,
            shutdown_grace: Duration::from_secs(2),
            save_interval: Duration::from_secs(10),
            save_request_gap: Duration::from_secs(1),
            max_saves: 5,
            max_recording_bytes: 2 << 30,
        }
    }
}
