//! Where a game has sent a session.

use tickhost_schema::SessionId;

use crate::{Close, CloseCode, Resume};

/// What a [`CloseCode::MOVED`] says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    /// Another game of the same tenant, or none for the same game.
    pub game: Option<String>,
    pub room: String,
    /// The session's id in that room, where it waits under the same key.
    pub session: SessionId,
}

impl Move {
    pub fn close(&self) -> Close {
        let Self { game, room, session } = self;
        let reason = match game {
            Some(game) => format!("{game}/{room} {session}"),
            None => format!("{room} {session}"),
        };
        Close::new(CloseCode::MOVED, reason)
    }

    /// None for another code, or a reason that doesn't parse.
    pub fn of(close: &Close) -> Option<Self> {
        let (place, digits) = close.reason.split_once(' ').filter(|_| close.code == CloseCode::MOVED)?;
        let (game, room) = place.split_once('/').map_or((None, place), |(game, room)| (Some(game), room));
        // `parse` alone would take a sign.
        if !(game.is_none_or(is_name) && is_name(room) && digits.bytes().all(|byte| byte.is_ascii_digit())) {
            return None;
        }
        let session = SessionId(digits.parse().ok()?);
        Some(Self { game: game.map(String::from), room: room.into(), session })
    }

    /// For the hello of the session's first connection.
    pub fn resume(&self) -> Resume {
        Resume { session: self.session, oldest: 1, ..Resume::default() }
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}
