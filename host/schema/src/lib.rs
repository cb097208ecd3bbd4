//! What a tickhost game declares (kinds, fields, commands, events, world data, timers), and the values
//! that those hold.
//!
//! A [`Schema`] comes from JSON and is checked as a whole. A [`Type`] encodes, decodes and checks its
//! values. No function here panics on bad input, and decoding allocates in proportion to its input.

mod bytes;
mod codec;
pub mod collision;
mod error;
mod ids;
mod json;
pub mod migration;
pub mod mods;
mod rooms;
mod schema;
mod shape;
mod types;
mod validate;
mod value;

pub use bytes::DecodeError;
#[doc(hidden)]
pub use bytes::{Reader, put_bytes, put_varint, unzigzag, zigzag};
#[doc(hidden)]
pub use codec::{Floats, canonical_f32, canonical_f64};
pub use error::{Error, ErrorCode, Result};
pub use ids::{
    CommandId, DataId, EntityId, EventId, FieldId, KindId, LetterId, RequestId, SessionId, SignalId, TimerId,
};
pub use rooms::{Players, Rooms, SecondLogin};
pub use schema::{
    Audience, Command, Datum, Field, Hook, Interest, Kind, Lane, Letter, MapRoles, Message, Migration,
    Schema, SchemaError, Shape, Signal, SyncMode,
};
pub use types::{Member, Type};
pub use validate::{MAX_POSITION, MAX_STEPS, MAX_TICK_RATE};
pub use value::Value;
