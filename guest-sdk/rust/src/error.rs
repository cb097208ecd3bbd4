//! The one error type, for the host's refusals and the game's own.

use std::fmt;

use crate::raw;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A mistake that the game can handle. From a command's handler or `on_connect`, it goes to the client.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// One of the constants of this type, or any number from 100 up that the game chooses.
    pub code: u32,
    pub message: String,
}

impl Error {
    /// No such entity or session, or it is gone.
    pub const NOT_FOUND: u32 = 1;
    /// A value doesn't have the declared type, or an entity is of another kind.
    pub const WRONG_TYPE: u32 = 2;
    /// The type is right and the value isn't allowed.
    pub const INVALID: u32 = 3;
    /// A limit is reached; the message names it.
    pub const QUOTA: u32 = 4;
    /// The caller may not do that.
    pub const DENIED: u32 = 5;
    /// A name or an id that the schema doesn't have.
    pub const UNDECLARED: u32 = 6;
    /// The other room's game trapped or is paused.
    pub const FAILED: u32 = 7;
    /// A key has another version, a name is taken, or the session is moving already.
    pub const CONFLICT: u32 = 8;
    /// A service, a room or the store can't be reached.
    pub const UNAVAILABLE: u32 = 9;
    /// A service took too long. It may have done the work.
    pub const TIMED_OUT: u32 = 10;
    /// The world is from an older save or from elsewhere, so what came of a request isn't known.
    pub const UNKNOWN: u32 = 11;
    /// The game's own refusal.
    pub const GAME: u32 = 100;

    /// The game's own refusal. `"text".into()` does the same.
    pub fn new(message: impl Into<String>) -> Self {
        Self::with_code(Self::GAME, message)
    }

    pub fn with_code(code: u32, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<&str> for Error {
    fn from(message: &str) -> Self {
        Self::new(message)
    }
}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Self::new(message)
    }
}

impl From<raw::Error> for Error {
    fn from(raw::Error { code, message }: raw::Error) -> Self {
        Self { code, message }
    }
}

impl From<Error> for raw::Error {
    fn from(Error { code, message }: Error) -> Self {
        Self { code, message }
    }
}
