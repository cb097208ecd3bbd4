//! The numbers that name things.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident($inner:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub struct $name(pub $inner);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

ids! {
    /// Starts at 1, stays below 2^53 and is never reused.
    EntityId(u64);
    /// One client's stay in a room.
    SessionId(u64);
    /// A kind's place in the schema.
    KindId(u32);
    /// A field's place in its kind.
    FieldId(u32);
    /// A command's place in the schema.
    CommandId(u32);
    /// An event's place in the schema.
    EventId(u32);
    /// A world datum's place in the schema.
    DataId(u32);
    /// The place in the schema of a sort of timer.
    TimerId(u32);
    /// A signal's place in the schema of one module.
    SignalId(u32);
    /// The place in the schema of a sort of request.
    RequestId(u32);
    /// A letter's place in the schema.
    LetterId(u32);
}

impl EntityId {
    /// No entity.
    pub const NONE: Self = Self(0);
    /// The highest id. JavaScript's numbers are exact up to here.
    pub const MAX: Self = Self((1 << 53) - 1);
}

impl SessionId {
    /// No session.
    pub const NONE: Self = Self(0);
}
