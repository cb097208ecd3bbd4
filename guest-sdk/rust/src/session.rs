//! One client's stay in the room.
//!
//! None of these calls reads or writes an entity's fields, which is why they need no `World`.

use std::fmt;

use crate::declare::event_id;
use crate::entity::Position;
use crate::raw::{self, events, interest, sessions};
use crate::{Event, Id, Kind, Result};

/// A client, from `on_connect` until `on_disconnect` returns. The default is no session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Session(u64);

/// What `on_connect` can return in place of `()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Admission {
    Admit,
    /// The client waits for [`Session::admit`], [`Session::kick`] or the host's time-out.
    Hold,
}

/// How a message travels. Over WebSocket, all arrive in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lane {
    Ordered = 0,
    /// It arrives, and waits for no other.
    Unordered = 1,
    /// It arrives at once or never, and has at most 1,000 bytes.
    Unreliable = 2,
}

/// Why a session ended. `docs/protocol.md` lists all the codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CloseCode(pub u32);

impl CloseCode {
    pub const LEFT: Self = Self(1);
    pub const LOST: Self = Self(2);
    pub const TIMED_OUT: Self = Self(3);
    pub const KICKED: Self = Self(5);
    pub const SHUTDOWN: Self = Self(6);
    /// The same user has joined again.
    pub const REPLACED: Self = Self(16);
    /// The room has ended, or was deleted.
    pub const ENDED: Self = Self(17);
    /// It has gone on to another room.
    pub const MOVED: Self = Self(21);
}

impl Session {
    pub const fn from_raw(id: u64) -> Self {
        Self(id)
    }

    /// The number that clients and [`raw`] know the session by.
    pub const fn to_raw(self) -> u64 {
        self.0
    }

    /// The name in the client's hello, unchecked. Empty once the session is gone.
    pub fn name(self) -> String {
        sessions::name(self.0).unwrap_or_default()
    }

    /// The token in the client's hello, unchecked. Empty if it proved a [`user`](Session::user), and once
    /// the session is gone.
    pub fn token(self) -> String {
        sessions::token(self.0).unwrap_or_default()
    }

    /// A parameter of the client's hello, unchecked. None once the session is gone.
    pub fn parameter(self, key: &str) -> Option<String> {
        sessions::parameter(self.0, key).ok().flatten()
    }

    /// Who this is, if the token was a JWT that one of the game's keys signed: its `sub` claim, which is the
    /// same in every session of that user. None for an anonymous client, and once the session is gone.
    pub fn user(self) -> Option<String> {
        sessions::user(self.0).ok().flatten()
    }

    /// All claims of the [user](Session::user)'s JWT, as a JSON object.
    pub fn claims(self) -> Option<String> {
        sessions::claims(self.0).ok().flatten()
    }

    /// One of the [claims](Session::claims): a string as it is, and anything else as JSON.
    pub fn claim(self, key: &str) -> Option<String> {
        sessions::claim(self.0, key).ok().flatten()
    }

    /// Whether its client has lost its connection, and may yet come back.
    pub fn is_away(self) -> bool {
        sessions::is_away(self.0).unwrap_or_default()
    }

    /// The tick that its player was looking at when it sent its last command. See [`Filter::as_seen_by`](crate::Filter::as_seen_by).
    pub fn seen_tick(self) -> Result<f64> {
        Ok(raw::rewind::seen_tick(self.0)?)
    }

    /// Limits the changes that it gets in one tick. The near and the long-waiting go first. With 0, only the
    /// server's limit holds.
    pub fn set_budget(self, bytes_per_tick: u32) -> Result<()> {
        Ok(sessions::set_budget(self.0, bytes_per_tick)?)
    }

    /// Lets in a session that `on_connect` held.
    pub fn admit(self) -> Result<()> {
        Ok(sessions::admit(self.0)?)
    }

    /// Ends the session. `on_disconnect` runs when the current hook has returned.
    pub fn kick(self, reason: &str) -> Result<()> {
        Ok(sessions::kick(self.0, reason)?)
    }

    /// Sends an event to this client, with the state of this tick.
    pub fn send<E: Event>(self, event: E) -> Result<()> {
        Ok(events::send(self.0, event_id::<E>()?, &event.to_raw_value())?)
    }

    /// Sends bytes that the schema says nothing about.
    pub fn send_bytes(self, bytes: &[u8]) -> Result<()> {
        Ok(events::send_raw(self.0, bytes)?)
    }

    pub fn send_bytes_on(self, lane: Lane, bytes: &[u8]) -> Result<()> {
        Ok(events::send_raw_on(self.0, lane as u32, bytes)?)
    }

    /// Centres the view on an entity, and follows it. Entities enter at `radius` or less, and leave beyond
    /// `radius + margin`. Views need `#[game(interest)]`.
    pub fn watch<T: Kind>(self, anchor: Id<T>, radius: f32, margin: f32) -> Result<()> {
        Ok(interest::watch_entity(self.0, anchor.checked()?, radius, margin)?)
    }

    /// Centres the view on a fixed `Vec2` or `Vec3`.
    pub fn watch_point(self, point: impl Position, radius: f32, margin: f32) -> Result<()> {
        let [x, y, z] = point.to_vec3().to_array();
        Ok(interest::watch_point(self.0, raw::Vec3 { x, y, z }, radius, margin)?)
    }

    /// Lets the session see at any distance, and also kinds that have no position.
    pub fn watch_everything(self) -> Result<()> {
        Ok(interest::watch_everything(self.0)?)
    }

    /// Removes the view. The session still sees what it owns, and global kinds.
    pub fn unwatch(self) -> Result<()> {
        Ok(interest::unwatch(self.0)?)
    }

    /// Replaces the groups that the session is in. See [`World::set_group`](crate::World::set_group).
    pub fn set_groups(self, groups: &[u32]) -> Result<()> {
        Ok(interest::set_session_groups(self.0, groups)?)
    }

    pub fn groups(self) -> Result<Vec<u32>> {
        Ok(interest::session_groups(self.0)?)
    }
}

impl fmt::Display for Session {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}
