//! Undoing a tick, or the part of one that a refused command or join did.
//!
//! Fields need no entry to undo a whole tick, since each column keeps its committed values. They get
//! one only under a savepoint.

use std::sync::Arc;

use foldhash::HashMap;
use tickhost_physics::{Body, Motion};
use tickhost_schema::{DataId, EntityId, Result, SessionId};

use super::events::OutboxMark;
use super::ground::{Ground, Mark};
use super::requests::Waiting;
use super::timers::Timer;
use super::{Counters, Pace, Physics, Session, World};
use crate::config::within;
use crate::registry::{Blob, Cell, Place};

pub(super) struct Journal {
    pub entries: Vec<Undo>,
    /// The memory that entries point to.
    pub extra_bytes: usize,
    pub in_savepoint: bool,
    pub committed: Counters,
}

/// A change, with what it replaced.
pub(super) enum Undo {
    /// The rows from this one on.
    Create(Place),
    Delete(Place),
    Owner(Place, SessionId),
    Group(Place, u32),
    Teleport(Place),
    Cell(Place, usize, Cell),
    /// A field's words from this row on.
    Words(Place, usize, Box<[u32]>),
    /// Whether the id was reserved.
    Reserved(EntityId, bool),
    Session(SessionId, Option<Box<Session>>),
    /// The floor of its handled numbers, and the one that was added.
    Sequence(SessionId, u64, u64),
    Pace(SessionId, Pace),
    Datum(DataId, Blob),
    Listing(Arc<super::Listing>),
    Timer(u64, Option<Box<Timer>>),
    Request(u64, Option<Arc<Waiting>>),
    Body(Place, Option<Arc<Body>>),
    Motion(Place, Option<Motion>),
    Ground(Option<Box<Ground>>),
    Mark(tickhost_maps::Cell, Option<Mark>),
}

/// Where to go back to. Savepoints don't nest.
pub(crate) struct Savepoint {
    entries: usize,
    extra_bytes: usize,
    state_bytes: usize,
    outbox: OutboxMark,
}

impl Journal {
    pub fn new(committed: Counters) -> Self {
        Self { entries: Vec::new(), extra_bytes: 0, in_savepoint: false, committed }
    }

    pub fn capacity_bytes(&self) -> usize {
        self.entries.capacity() * size_of::<Undo>()
    }

    pub fn push(&mut self, undo: Undo) {
        self.extra_bytes += match &undo {
            Undo::Cell(_, _, cell) => cell.blob_len(),
            Undo::Words(_, _, words) => size_of_val::<[u32]>(words),
            Undo::Session(..) => size_of::<Session>(),
            Undo::Datum(_, blob) => blob.len(),
            Undo::Listing(listing) => {
                64 + 128 * listing.topics.len()
                    + listing.labels.iter().map(|(key, value)| 64 + key.len() + value.len()).sum::<usize>()
            }
            Undo::Timer(_, timer) => timer.as_ref().map_or(0, |timer| timer.bytes()),
            Undo::Ground(ground) => ground.as_ref().map_or(0, |ground| ground.bytes()),
            _ => 0,
        };
        self.entries.push(undo);
    }
}

impl World {
    /// Fails if the tick has no room for `bytes` more. Cleaning up is never refused, so doesn't ask.
    pub(super) fn afford(&self, bytes: usize) -> Result<()> {
        let bytes = self.tick_bytes() + size_of::<Undo>() + bytes;
        self.mod_may_spend(bytes)?;
        within(bytes, self.limits.max_tick_bytes, "max_tick_bytes")
    }

    pub(super) fn tick_bytes(&self) -> usize {
        self.journal.entries.len() * size_of::<Undo>() + self.journal.extra_bytes + self.outbox.bytes()
    }

    /// The state's size after `added` bytes replace `removed`, if the room may grow so far.
    pub(super) fn state_after(&self, added: usize, removed: usize) -> Result<usize> {
        let bytes = self.counters.state_bytes.saturating_add(added) - removed;
        if added > removed {
            self.mod_may_hold(bytes)?;
            within(bytes, self.limits.max_state_bytes, "max_state_bytes")?;
        }
        Ok(bytes)
    }

    /// Nothing may be pending.
    pub(crate) fn savepoint(&mut self) -> Savepoint {
        self.journal.in_savepoint = true;
        self.here()
    }

    fn here(&self) -> Savepoint {
        Savepoint {
            entries: self.journal.entries.len(),
            extra_bytes: self.journal.extra_bytes,
            state_bytes: self.counters.state_bytes,
            outbox: self.outbox.mark(),
        }
    }

    /// For a call that is made of others, and must do all of them or none.
    pub(super) fn atomically<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (start, pending) = (self.here(), std::mem::take(&mut self.pending));
        let in_savepoint = std::mem::replace(&mut self.journal.in_savepoint, true);
        let result = work(self).inspect_err(|_| self.roll_back_to(start));
        let added = std::mem::replace(&mut self.pending, pending);
        self.pending.spawns.extend(added.spawns);
        self.pending.removals.extend(added.removals);
        self.pending.signals.extend(added.signals);
        self.pending.endings.extend(added.endings);
        self.journal.in_savepoint = in_savepoint;
        result
    }

    pub(crate) fn release(&mut self, _: Savepoint) {
        self.journal.in_savepoint = false;
    }

    /// Ids and random numbers stay used, since the instance that got them lives on.
    pub(crate) fn roll_back_to(&mut self, savepoint: Savepoint) {
        while self.journal.entries.len() > savepoint.entries
            && let Some(undo) = self.journal.entries.pop()
        {
            self.undo(undo);
        }
        self.journal.extra_bytes = savepoint.extra_bytes;
        self.journal.in_savepoint = false;
        self.counters.state_bytes = savepoint.state_bytes;
        self.outbox.truncate(savepoint.outbox);
        self.pending = Default::default();
    }

    /// Returns to the last commit.
    pub(crate) fn roll_back(&mut self) {
        self.roll_back_to(Savepoint {
            entries: 0,
            extra_bytes: 0,
            state_bytes: 0,
            outbox: OutboxMark::default(),
        });
        self.registry.tables.iter_mut().for_each(|table| table.restore_fields());
        self.roll_back_counters();
        self.modules.close_tabs();
        self.physics.iter_mut().for_each(|physics| physics.roll_back());
    }

    /// Takes back the ids and random numbers since the last commit. All else must be undone already.
    pub(crate) fn roll_back_counters(&mut self) {
        self.counters = self.journal.committed.clone();
    }

    fn undo(&mut self, undo: Undo) {
        match undo {
            Undo::Create(from) => {
                let rows = from.row..self.registry.table(from.kind).rows.len() as u32;
                rows.for_each(|row| self.note_body(Place { row, ..from }));
                self.registry.retract(from);
            }
            Undo::Delete(place) => {
                self.registry.set_alive(place, true);
                self.note_body(place);
            }
            Undo::Owner(place, owner) => _ = self.registry.set_owner(place, owner),
            Undo::Group(place, group) => self.registry.row_mut(place).group = group,
            Undo::Teleport(_) => {}
            Undo::Cell(place, field, cell) => {
                let (table, row) = (self.registry.table_mut(place.kind), place.row as usize);
                table.columns[field].set(row, cell);
                table.touch(field, row..row + 1);
            }
            Undo::Words(place, field, words) => {
                let (table, row) = (self.registry.table_mut(place.kind), place.row as usize);
                let rows = row..row + words.len() / table.columns[field].format.width;
                table.columns[field].words.rows_mut(rows.clone()).copy_from_slice(&words);
                table.touch(field, rows);
            }
            Undo::Reserved(id, true) => _ = self.reserved.insert(id),
            Undo::Reserved(id, false) => _ = self.reserved.remove(&id),
            Undo::Session(id, Some(session)) => _ = self.sessions.insert(id, *session),
            Undo::Session(id, None) => _ = self.sessions.remove(&id),
            Undo::Sequence(id, floor, number) => {
                let take_back =
                    |session: &mut Session| Arc::make_mut(&mut session.handled).take_back(floor, number);
                self.sessions.entry(id).and_modify(take_back);
            }
            Undo::Pace(id, pace) => _ = self.sessions.entry(id).and_modify(|session| session.pace = pace),
            Undo::Datum(id, blob) => self.data[id.0 as usize] = blob,
            Undo::Listing(listing) => self.listing = listing,
            Undo::Timer(handle, timer) => _ = self.timers.replace(handle, timer.map(|timer| *timer)),
            Undo::Request(handle, waiting) => _ = self.requests.replace(handle, waiting),
            Undo::Ground(ground) => self.ground = ground,
            Undo::Mark(cell, mark) => self.ground.iter_mut().for_each(|ground| _ = ground.mark(cell, mark)),
            Undo::Body(place, body) => self.restore(place, body, |physics| &mut physics.bodies),
            Undo::Motion(place, motion) => self.restore(place, motion, |physics| &mut physics.motions),
        }
    }

    fn restore<T>(
        &mut self,
        place: Place,
        old: Option<T>,
        map: fn(&mut Physics) -> &mut HashMap<EntityId, T>,
    ) {
        let Some(physics) = &mut self.physics else { return };
        let id = self.registry.row(place).id;
        match old {
            Some(old) => map(physics).insert(id, old),
            None => map(physics).remove(&id),
        };
        physics.note(&self.registry, place);
    }
}
