//! A tickhost room: entities, the tick and replication, as a pure state machine.
//!
//! A [`Room`] has no socket, clock, thread or wasm engine. A [`TickInput`] goes in, a [`Game`] changes
//! the [`World`], and each session's frame comes out.
//!
//! # Guarantees
//!
//! - The same seed, settings and inputs give the same state and the same frames, bit for bit.
//! - A tick is a transaction: clients see all of it or none of it.
//! - A client gets an entity's full state before any change to it, and no change is left out.
//! - Nothing that a session may not see is in its frames.
//! - The work of a tick follows what was written and what is in view, not the size of the world.
//! - Nothing that a game or a client does makes a room panic or grow past its [`Limits`].

mod config;
mod game;
mod phases;
mod queue;
mod registry;
mod replication;
mod room;
mod tick;
mod world;

pub use config::{Limits, RoomConfig};
pub use game::{Admission, Failure, Game, HookResult, LoadReason, Trap};
pub use registry::{Cells, Staleness};
pub use replication::{FrameBuffers, Scene, SessionView};
pub use room::{Room, StartError};
pub use tick::{Event, TickInput, TickOutput};
pub use tickhost_physics as physics;
pub use world::{ContactReport, Found, Level, LogLine, Outline, Sight, Slide, World};
