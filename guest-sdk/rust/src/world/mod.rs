//! The typed way to the host.

mod columns;
mod entities;
mod listing;
mod room;

use std::cell::Cell;

pub(crate) use entities::{encode_row, load_row};

use crate::{Error, Id, Random, Result};

/// The most bytes that one call carries, well under the host's default `max_call_bytes` of 8 MiB.
pub(crate) const CALL_BYTES: usize = 1 << 20;

/// The room: its entities, sessions, world data, timers, clock and settings.
///
/// Each method is a call or two to the host, of some 100 ns, unless it says otherwise. To touch many
/// entities, use [`Tick`](crate::Tick) or [`column`](World::column).
///
/// While a hook has an entity as `self` or as a `&mut` parameter, the world shows that entity as it was and
/// refuses writes to its fields. It can be deleted; its last changes are then lost.
pub struct World<'a> {
    pub(crate) random: Random,
    pub(crate) seeded: Cell<bool>,
    pub(crate) current: Id,
    /// Whether the game has the current entity's fields in hand.
    pub(crate) held: bool,
    pub(crate) unsaved: Option<&'a dyn Unsaved>,
    pub(crate) effects: Cell<Effects>,
}

/// The rows that a pass has finished and the host hasn't seen yet.
pub(crate) trait Unsaved {
    fn save(&self);
}

/// What the code that lent out the current entity must follow up on.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Effects {
    pub wrote: bool,
    pub teleported: bool,
}

impl World<'_> {
    /// The world of one hook.
    pub(crate) fn enter() -> Self {
        let (random, seeded) = (Random::new(0), Cell::new(false));
        Self { random, seeded, current: Id::NONE, held: false, unsaved: None, effects: Cell::default() }
    }

    /// The entity that this `tick`, `on_spawn`, `on_remove`, command, timer or migration is for, or [`Id::NONE`].
    #[inline]
    pub fn current(&self) -> Id {
        self.current
    }

    /// Makes the current entity's move a jump, which clients don't interpolate. For a hook that has the
    /// entity as `self` or as a `&mut` parameter; otherwise use [`teleport`](World::teleport).
    #[inline]
    pub fn mark_teleport(&mut self) {
        self.effects.get_mut().teleported = true;
    }

    /// This hook's random numbers. Only the first use in a hook costs a call to the host.
    #[inline]
    pub fn random(&self) -> &Random {
        if !self.seeded.get() {
            self.seeded.set(true);
            self.random.seed_from_room();
        }
        &self.random
    }

    /// Runs calls to [`raw`] that read or write entities. Within a `tick`, they must be in here to see the
    /// entities that ran before, and must leave the current entity's fields alone.
    pub fn with_raw<R>(&mut self, calls: impl FnOnce() -> R) -> R {
        self.before_write();
        calls()
    }

    /// Comes before each call whose answer depends on an entity's fields.
    pub(crate) fn before_read(&self) {
        if let Some(unsaved) = self.unsaved {
            unsaved.save();
        }
    }

    /// Comes before each call that changes a table.
    pub(crate) fn before_write(&self) {
        self.before_read();
        self.effects.set(Effects { wrote: true, ..self.effects.get() });
    }

    fn before_write_to(&self, id: u64) -> Result<()> {
        if self.held && id == self.current.0 {
            let message = format!(
                "entity {id} is in this hook's hands: change it through `self` or the `&mut` parameter, \
                 not through `world`"
            );
            return Err(Error::with_code(Error::DENIED, message));
        }
        self.before_write();
        Ok(())
    }
}
