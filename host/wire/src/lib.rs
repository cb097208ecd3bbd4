//! The tickhost client protocol (`docs/protocol.md`), in both directions and with no I/O.
//!
//! A client sends a [`Hello`], makes a [`Mirror`] from the server's first message, and gives it every
//! later one. A server parses [`ClientMessage`]s and writes frames with [`frame`] and [`record`].
//! Nothing here panics on bad input.

mod close;
#[doc(hidden)]
pub mod frame;
mod from_client;
mod from_server;
mod mirror;
mod moving;
mod receipt;
#[doc(hidden)]
pub mod record;

pub use close::{Close, CloseCode};
pub use frame::FrameSummary;
pub use from_client::{ClientMessage, Command, Hello, Resume, User};
pub use from_server::{Batch, Datagram, Pong, Resumed, ServerMessage, Status, Welcome};
pub use mirror::{Entity, Mirror, MirrorError, Update};
pub use moving::Move;
pub use receipt::{Handled, Receipt, Window};
pub use tickhost_schema::Lane;

/// The version of the protocol that this crate speaks.
pub const VERSION: u32 = 1;

/// It fits in the smallest packet that QUIC allows.
pub const MAX_DATAGRAM_BYTES: usize = 1100;
