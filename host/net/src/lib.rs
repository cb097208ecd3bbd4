//! The network side of tickhost: the [`Transport`] trait, its implementation over WebSocket and
//! WebTransport, and the HTTP routes around it.
//!
//! tokio serves HTTP and the handshake. After that the socket belongs to the tick loop, which polls all
//! sockets once per tick and writes each message with one system call, so no task wakes per message. QUIC's packets
//! stay with tokio, and the loop polls its streams.
//!
//! - Reliable messages arrive whole. A connection that would lose one is closed instead.
//! - Every buffer is bounded by a field of [`NetConfig`], and a client that passes a limit is told which.
//! - An idle connection holds no buffer.
//!
//! ```
//! use std::time::Duration;
//! use tickhost_net::{NetConfig, Transport};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> std::io::Result<()> {
//! let config = NetConfig::default();
//! let (mut transport, acceptor) = tickhost_net::transport(&config)?;
//! let listener = tickhost_net::Listener::bind("127.0.0.1:0").await?;
//! let router = tickhost_net::router(&config, &acceptor);
//! tokio::spawn(tickhost_net::serve(listener, router, &config, std::future::pending()));
//!
//! // Once per tick, on any thread:
//! transport.receive(Duration::ZERO, &mut |incoming| println!("{incoming:?}"));
//! # Ok(())
//! # }
//! ```

mod acceptor;
mod certificate;
mod config;
mod connection;
mod files;
mod framing;
mod gate;
mod listener;
mod net_transport;
mod origin;
mod outbox;
mod quic;
mod reception;
mod routes;
mod transport;
mod upgraded;

pub use acceptor::{Acceptor, Door};
pub use certificate::Certificate;
pub use config::NetConfig;
pub use files::{Folders, static_file};
pub use gate::Pass;
pub use listener::{Listener, bind, raise_open_file_limit, serve};
pub use net_transport::{NetTransport, transport};
pub use quic::{accept_webtransport, quic_config};
pub use quinn;
pub use reception::{Reception, Visitor, check_origin};
pub use routes::{client_file, for_browsers, router};
pub use transport::{ConnectionId, Incoming, Transport};
