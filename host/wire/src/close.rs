//! Why a session ended.

use std::fmt;

/// Why a session ended. It is a number rather than an enum so that old clients take new codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CloseCode(pub u32);

impl CloseCode {
    /// The client closed the connection.
    pub const LEFT: Self = Self(1);
    /// The connection broke.
    pub const LOST: Self = Self(2);
    /// No hello, no answer to pings, or held for too long.
    pub const TIMED_OUT: Self = Self(3);
    /// The game's `on-connect` said no.
    pub const REFUSED: Self = Self(4);
    /// The game or the embedder ended the session.
    pub const KICKED: Self = Self(5);
    /// The server is stopping.
    pub const SHUTDOWN: Self = Self(6);
    /// A message broke the protocol.
    pub const MALFORMED: Self = Self(7);
    /// A message was over the size limit.
    pub const TOO_LARGE: Self = Self(8);
    /// Messages came faster than the rate limit.
    pub const FLOODING: Self = Self(9);
    /// The client didn't read, and its queue overflowed.
    pub const TOO_SLOW: Self = Self(10);
    /// The room has no seat, or is locked.
    pub const FULL: Self = Self(11);
    /// The game trapped on this session's input, or is paused.
    pub const GAME_FAILED: Self = Self(12);
    /// The server doesn't speak the hello's version.
    pub const VERSION: Self = Self(13);
    /// There is no such game or room, and none could be created.
    pub const NOT_FOUND: Self = Self(14);
    /// The token is wrong or missing, or the client asked for what it may not have.
    pub const DENIED: Self = Self(15);
    /// The same user has joined again.
    pub const REPLACED: Self = Self(16);
    /// The room has ended, or was deleted.
    pub const ENDED: Self = Self(17);
    /// The game's owner has used up a quota, or is suspended.
    pub const QUOTA: Self = Self(18);
    /// There is no such session to resume, or its key is another.
    pub const GONE: Self = Self(19);
    /// The server is stopping, and has saved the session.
    pub const RESTARTING: Self = Self(20);
    /// The session goes on in another room, which the reason names: see [`Move`](crate::Move).
    pub const MOVED: Self = Self(21);
    /// The room is on another host. The reason is the game's URL there.
    pub const ELSEWHERE: Self = Self(22);

    /// Whether it is the connection's fault, which a session that can be resumed outlasts.
    pub fn is_passing(self) -> bool {
        matches!(self, Self::LOST | Self::TIMED_OUT | Self::TOO_SLOW | Self::RESTARTING | Self::ELSEWHERE)
    }

    const NAMES: [&str; 22] = [
        "left",
        "lost",
        "timed-out",
        "refused",
        "kicked",
        "shutdown",
        "malformed",
        "too-large",
        "flooding",
        "too-slow",
        "full",
        "game-failed",
        "version",
        "not-found",
        "denied",
        "replaced",
        "ended",
        "quota",
        "gone",
        "restarting",
        "moved",
        "elsewhere",
    ];
}

impl fmt::Display for CloseCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Self::NAMES.get((self.0 as usize).wrapping_sub(1)) {
            Some(name) => f.write_str(name),
            None => write!(f, "code {}", self.0),
        }
    }
}

/// The server's last message to a client.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Close {
    pub code: CloseCode,
    /// For people. A client can show it.
    pub reason: String,
}

impl Close {
    pub fn new(code: CloseCode, reason: impl Into<String>) -> Self {
        Self { code, reason: reason.into() }
    }

    /// The whole message, ready to send.
    pub fn encode(&self) -> Vec<u8> {
        let mut out = vec![crate::from_server::CLOSE];
        tickhost_schema::put_varint(&mut out, self.code.0.into());
        tickhost_schema::put_bytes(&mut out, self.reason.as_bytes());
        out
    }
}

impl fmt::Display for Close {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code, self.reason)
    }
}
