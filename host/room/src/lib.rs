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
//! - A swap, a recovery and a restore are one operation: a new instance over the same world.
//! - Nothing that a game or a client does makes a room panic or grow past its [`Limits`].

mod config;
mod game;
mod laps;
pub mod outside;
mod phases;
mod queue;
mod recording;
mod registry;
mod replication;
mod room;
mod rules;
mod tick;
mod world;

pub use config::{Limits, RoomConfig};
pub use game::{Admission, Failure, Game, HookResult, Leftover, LoadReason, Trap};
pub use laps::Phase;
pub use recording::{Difference, Loader, Progress, Replay, ReplayError, is_recording};
pub use registry::{Cells, Staleness};
pub use replication::{FrameBuffers, Link, Scene, SessionView};
pub use room::{Rehearsal, Room, StartError, SwapError, SwapOutcome};
pub use rules::{ModReport, Rules};
pub use tick::{Event, TickInput, TickOutput};
pub use tickhost_maps as maps;
pub use tickhost_physics as physics;
pub use world::{
    ContactReport, FollowUp, Found, Level, Listing, LogLine, MapPlan, NextIds, Outline, Sight, Slide,
    Snapshot, SnapshotError, Walls, World, printable,
};
