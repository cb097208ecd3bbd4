//! Which room a client asks for. `docs/rooms.md` has the rules, and the server applies them.

use std::collections::BTreeMap;

/// Which room to join, and what a new one is like.
///
/// ```
/// use tickhost_client::{Create, RoomRequest};
///
/// let quick_match = RoomRequest::any().label("map", "dunes");
/// let party = RoomRequest::named("den").create(Create::IfNeeded).seats(4).private();
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub struct RoomRequest {
    pub(crate) name: Option<String>,
    /// Not yet percent-encoded.
    pub(crate) query: BTreeMap<String, String>,
}

/// Whether a join creates its room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Create {
    /// The default with a name.
    Never,
    /// The default without a name.
    IfNeeded,
    /// Refused if the name is taken.
    Always,
}

impl RoomRequest {
    /// The game's only room, or the fullest that matches, or else a new one.
    pub fn any() -> Self {
        Self::default()
    }

    pub fn named(name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..Self::default() }
    }

    pub fn create(self, create: Create) -> Self {
        let value = match create {
            Create::Never => "never",
            Create::IfNeeded => "if-needed",
            Create::Always => "always",
        };
        self.with("create", value)
    }

    /// Matches only rooms with this label.
    pub fn label(self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.with(format!("label.{}", key.into()), value)
    }

    /// Matches only rooms that were created with this setting, and gives it to a new one.
    pub fn setting(self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.with(format!("set.{}", key.into()), value)
    }

    /// Matches only rooms that were created with this many seats, and gives them to a new one.
    pub fn seats(self, seats: u32) -> Self {
        self.with("seats", seats.to_string())
    }

    /// A new room is neither listed nor matched, so only its name leads to it.
    pub fn private(self) -> Self {
        self.with("private", "true")
    }

    fn with(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.query.insert(key.into(), value.into());
        self
    }
}
