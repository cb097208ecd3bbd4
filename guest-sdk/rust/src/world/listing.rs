//! The room as the outside sees it. `docs/rooms.md` is the manual.
//!
//! None of these calls touches an entity before the hook has returned, so no rows are written back for them.

use std::fmt::Display;

use super::World;
use crate::Result;
use crate::raw::room;

impl World<'_> {
    /// The name by which clients join this room.
    pub fn room_name(&self) -> String {
        room::name()
    }

    /// How many sessions the room takes.
    pub fn seats(&self) -> u32 {
        room::seats()
    }

    /// Refuses every join, from the next one on. The lock is saved with the world.
    pub fn lock(&mut self) -> Result<()> {
        Ok(room::set_locked(true)?)
    }

    pub fn unlock(&mut self) -> Result<()> {
        Ok(room::set_locked(false)?)
    }

    pub fn is_locked(&self) -> bool {
        room::locked()
    }

    /// Clients list rooms with their labels, and match on them. A room has at most 16. A key has up to 64
    /// ASCII letters, digits, `_` or `-`, and a value up to 256 bytes.
    pub fn set_label(&mut self, key: &str, value: impl Display) -> Result<()> {
        Ok(room::set_label(key, Some(&value.to_string()))?)
    }

    /// It is no error if there is none.
    pub fn remove_label(&mut self, key: &str) -> Result<()> {
        Ok(room::set_label(key, None)?)
    }

    pub fn label(&self, key: &str) -> Option<String> {
        room::label(key)
    }

    /// Ends every session with this reason. `on_disconnect` runs for each when the current hook has returned.
    /// After this tick the room is deleted, and so are its saves.
    pub fn end(&mut self, reason: &str) {
        room::end(reason);
    }
}
