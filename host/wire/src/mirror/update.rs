//! What a mirror says of a message.

use tickhost_schema::{DataId, DecodeError, EntityId, Error, FieldId, SchemaError, Value};

use super::Entity;
use crate::{Close, Move, Pong, Resumed, Status};

/// One thing that a message did to the mirror, or told it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Update {
    /// An entity was created in view, or came into view.
    Spawned(EntityId),
    /// `fields` are of [`Entity::kind`]. With none, only the owner changed. After a new schema, an entity's
    /// first change has every field that the client sees. `teleported` says not to interpolate.
    Changed {
        id: EntityId,
        fields: Vec<FieldId>,
        teleported: bool,
    },
    /// An entity was deleted or, if `deleted` is false, left the view. These were its last values.
    Removed {
        entity: Entity,
        deleted: bool,
    },
    Data(DataId),
    /// `entity` is the one whose viewers it went to, or none.
    Event {
        name: String,
        entity: EntityId,
        payload: Value,
    },
    /// The reply to a command that declares one, or the error of any command. That of an input or of an
    /// unreliable command has the sequence number 0.
    Answer {
        sequence: u64,
        result: Result<Value, Error>,
    },
    Raw(Vec<u8>),
    /// A swap changed the schema, and perhaps the length of a tick. Each entity keeps its old kind and
    /// values until it is `Changed` or `Removed`, and `Synced` follows the last of them.
    Schema,
    /// The client now holds everything that it can see, under the current schema.
    Synced,
    Status(Status),
    Pong(Pong),
    /// The connection is gone, and the client is trying for another. A mirror by itself never says this.
    Away(Close),
    /// The session goes on. Each entity has just been `Removed`, and those in view will be `Spawned` again.
    Resumed(Resumed),
    /// The session is in another room. Each entity has just been `Removed`, and the schema, the world data, the
    /// tick and all numbers are the new room's.
    Moved(Move),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MirrorError {
    #[error("the server closed the session ({0})")]
    Closed(Close),
    #[error("a message from the server is wrong: {0}")]
    Malformed(#[from] DecodeError),
    #[error("the server's schema is wrong: {0}")]
    Schema(#[from] SchemaError),
    #[error("the mirror differs from the server's state at tick {tick}")]
    Mismatch { tick: u64 },
}
