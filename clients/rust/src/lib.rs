//! A Rust client for tickhost: a [`Mirror`] of what a session can see, kept up to date over WebTransport or
//! WebSocket.
//!
//! A [`Client`]'s mirror changes only inside its `async` methods, and it resumes its session and follows a move
//! by itself. An [`Interpolator`] and a [`Predictor`] hide the network from a player. [`bots`] puts load on a server.
//!
//! ```no_run
//! use tickhost_client::{Client, ClientError, Hello, Update, Value};
//!
//! #[tokio::main]
//! async fn main() -> Result<(), ClientError> {
//!     let mut client = Client::connect("http://127.0.0.1:8080", &Hello::new("player")).await?;
//!     client.send("Steer", &Value::Struct(vec![Value::Vec2([1.0, 0.0])])).await?;
//!     loop {
//!         for update in client.next().await? {
//!             match update {
//!                 Update::Changed { id, .. } => println!("{:?}", client.mirror().entity(id)),
//!                 Update::Event { name, payload, .. } => println!("{name}: {payload:?}"),
//!                 _ => {}
//!             }
//!         }
//!     }
//! }
//! ```

mod address;
pub mod bots;
mod client;
mod clock;
mod error;
mod hosts;
mod interpolator;
mod moving;
mod options;
mod predictor;
mod reconnect;
mod relay;
mod request;
mod socket;

pub use client::Client;
pub use error::ClientError;
pub use interpolator::Interpolator;
pub use options::{Options, Transport};
pub use predictor::Predictor;
pub use relay::{Conditions, Relay};
pub use request::{Create, RoomRequest};
pub use tickhost_schema::{EntityId, Error, ErrorCode, Lane, Schema, SessionId, Value};
pub use tickhost_wire::{
    Close, CloseCode, Entity, Hello, Mirror, MirrorError, Move, Resumed, Status, Update,
};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/clients.md")]
struct Manual;
