mod transport;
pub use transport::{ConnectionId, Incoming, Transport};
