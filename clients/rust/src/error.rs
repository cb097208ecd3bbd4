//! What can go wrong for a client.

use tickhost_schema::Error;
use tickhost_wire::{Close, MirrorError};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ClientError {
    #[error("can't connect to {url}: {cause}")]
    Connect { url: String, cause: String },
    /// The server refused or ended the session, or the connection broke.
    #[error("the session ended ({0})")]
    Closed(Close),
    /// The server's messages can't be applied, or a checksum differs. The session is over.
    #[error(transparent)]
    Mirror(MirrorError),
    /// A command doesn't fit the schema, or the game turned it down. The session goes on.
    #[error("the command failed: {0}")]
    Command(#[from] Error),
}

impl From<MirrorError> for ClientError {
    fn from(error: MirrorError) -> Self {
        match error {
            MirrorError::Closed(close) => Self::Closed(close),
            other => Self::Mirror(other),
        }
    }
}
