//! The error that games and clients get for a mistake they can handle.

use serde::{Deserialize, Serialize};

use crate::DecodeError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A mistake that its maker can handle. A call that returns one has changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
}

/// What sort of mistake it was. It is a number rather than an enum so that old games take new codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ErrorCode(pub u32);

impl ErrorCode {
    /// No such entity or session, or it is gone.
    pub const NOT_FOUND: Self = Self(1);
    /// A value doesn't have the declared type.
    pub const WRONG_TYPE: Self = Self(2);
    /// The type is right and the value isn't allowed.
    pub const INVALID: Self = Self(3);
    /// A limit is reached; the message names it.
    pub const QUOTA: Self = Self(4);
    /// The caller may not do that.
    pub const DENIED: Self = Self(5);
    /// A name or an id that the schema doesn't have.
    pub const UNDECLARED: Self = Self(6);
    /// The game trapped or is paused.
    pub const FAILED: Self = Self(7);
    /// Something isn't as the caller expected: a key has another version, or a name is taken.
    pub const CONFLICT: Self = Self(8);
    /// A service, a room or the store can't be reached.
    pub const UNAVAILABLE: Self = Self(9);
    /// A service took too long. It may have done the work.
    pub const TIMED_OUT: Self = Self(10);
    /// The world is from an older save or from elsewhere, so what came of a request isn't known.
    pub const UNKNOWN: Self = Self(11);
    /// The game's own refusal. It may use any code from here up.
    pub const GAME: Self = Self(100);

    /// An error with this code.
    #[cold]
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into() }
    }
}

impl Error {
    /// Says where the mistake is, ahead of the message.
    #[cold]
    pub fn at(self, place: impl std::fmt::Display) -> Self {
        self.code.because(format!("{place}: {}", self.message))
    }
}

impl From<DecodeError> for Error {
    fn from(error: DecodeError) -> Self {
        ErrorCode::WRONG_TYPE.because(format!("the encoded value is wrong: {error}"))
    }
}
