//! From a committed tick to each session's frame.
//!
//! The commit encodes each change once, into a [`Stage`] that all sessions share. Each [`SessionView`]
//! then picks from it, independently of the others.

mod delivery;
mod early;
mod frame;
mod grid;
mod kept;
mod ledger;
mod notes;
mod records;
mod slots;
mod stage;
mod states;
mod tally;
mod view;

use std::collections::BTreeMap;

pub use delivery::Link;
pub use frame::FrameBuffers;
use grid::Grid;
use records::{ChangeEncoder, MoveEncoder};
use stage::{Seen, Space, Stage};
use tickhost_schema::{Audience, DataId, Schema, SessionId};
pub use view::SessionView;

use crate::registry::{Blob, Handle, Life, Registry, Row, Table};
use crate::world::{Outbox, Recipients, Session};
use crate::{Limits, Sight};

/// The state after a tick, and what the tick changed. Threads can share it to build frames.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    stage: &'a Stage,
    schema: &'a Schema,
    limits: &'a Limits,
    registry: &'a Registry,
    data: &'a [Blob],
    sessions: &'a BTreeMap<SessionId, Session>,
    /// The most entities that one view may hold.
    view_share: usize,
}

pub(crate) struct Replication {
    /// By rising session.
    pub views: Vec<SessionView>,
    pub stage: Stage,
    /// With no views the stage isn't kept up, and the first view rebuilds it.
    awake: bool,
    fixed_cell_size: Option<f32>,
    sights_changed: bool,
    encoder: ChangeEncoder,
}

impl Replication {
    pub fn new(schema: &Schema) -> Self {
        Self {
            views: Vec::new(),
            stage: Stage::new(Space::of(schema), schema.json_for_clients()),
            awake: false,
            fixed_cell_size: schema.interest.as_ref().and_then(|interest| interest.cell_size),
            sights_changed: false,
            encoder: ChangeEncoder::default(),
        }
    }

    pub fn frames<'a>(
        &'a mut self,
        schema: &'a Schema,
        limits: &'a Limits,
        registry: &'a Registry,
        data: &'a [Blob],
        sessions: &'a BTreeMap<SessionId, Session>,
    ) -> (Scene<'a>, &'a mut [SessionView]) {
        // Mods have quotas of their own, and must not get a player closed.
        let kinds = schema.kinds.iter().zip(&registry.tables).filter(|_| !schema.mods.is_empty());
        let of_mods = kinds.filter(|(kind, _)| kind.name.contains(':')).map(|(_, table)| table.rows.len());
        let view_share = (limits.max_total_in_view / self.views.len().max(1)).saturating_add(of_mods.sum());
        (Scene { stage: &self.stage, schema, limits, registry, data, sessions, view_share }, &mut self.views)
    }

    /// Forgets the last tick. The calls of a commit follow in the order of this file.
    pub fn begin(&mut self, tick: u64) {
        let before = self.views.len();
        self.views.retain(|view| !view.closing);
        self.sights_changed = self.views.len() < before;
        self.stage.begin(tick);
    }

    /// Returns whether the session has just joined.
    pub fn update_view(
        &mut self,
        id: SessionId,
        session: &Session,
        ended: bool,
        registry: &Registry,
    ) -> bool {
        let index = self.views.binary_search_by_key(&id, SessionView::session).unwrap_or_else(|index| {
            self.views.insert(index, SessionView::new(id, &session.hello));
            index
        });
        let view = &mut self.views[index];
        self.sights_changed |= view.sight != session.sight;
        view.closing = ended;
        view.follow(session, registry)
    }

    pub fn wake(&mut self, registry: &Registry) {
        let awake = !self.views.is_empty();
        if awake != self.awake {
            (self.awake, self.stage.grid, self.stage.seen) = (awake, None, Vec::new());
            self.sights_changed = true;
        } else if awake {
            return self.stage.seen.resize(registry.handle_count(), Seen::ABSENT);
        }
        if awake {
            self.stage.seen.resize(registry.handle_count(), Seen::ABSENT);
            for table in &registry.tables {
                (0..table.committed_rows).for_each(|row| self.stage.put(table, row));
            }
        }
    }

    /// A page of `table` changed: `masks` has, per field, a bit for each row from `first` on.
    pub fn changed(
        &mut self,
        table: &Table,
        first: usize,
        masks: &[u64],
        ids: &mut Vec<tickhost_schema::EntityId>,
    ) {
        let mut remaining = masks.iter().fold(0, |any, mask| any | mask);
        let moved = table.position.map_or(0, |field| masks[field]);
        let private =
            table.tracked[Audience::Owner as usize].iter().fold(0, |any, &field| any | masks[field]);
        let mover = MoveEncoder::new(table, masks);
        while remaining != 0 {
            let bit = remaining.trailing_zeros();
            remaining &= remaining - 1;
            let (index, row) = (first + bit as usize, &table.rows[first + bit as usize]);
            if row.life != Life::Alive {
                continue;
            }
            ids.push(row.id);
            if !self.awake {
                continue;
            }
            if moved >> bit & 1 == 1 {
                self.stage.relocate(row.handle, table.position_of(index));
            }
            if let Some(record) = mover.as_ref().and_then(|mover| mover.encode(index, bit)) {
                self.stage.set_short_record(row.handle, record);
            } else if let Some(record) = self.encoder.encode(table, index, Audience::Everyone, masks, bit) {
                self.stage.set_record(row.handle, record);
            }
            if private >> bit & 1 == 1
                && row.owner != SessionId::NONE
                && let Some(record) = self.encoder.encode(table, index, Audience::Owner, masks, bit)
            {
                self.stage.extra(row.handle).for_owner = record.into();
            }
        }
    }

    pub fn spawned(&mut self, table: &Table, row: usize) {
        if self.awake {
            self.stage.put(table, row);
            self.arrived(&table.rows[row]);
        }
    }

    pub fn deleted(&mut self, table: &Table, row: usize) {
        if self.awake {
            self.stage.remove(table.rows[row].handle, table.position_of(row));
        }
    }

    pub fn handed_over(&mut self, row: &Row) {
        if self.awake {
            self.stage.extra(row.handle).handed_over = true;
            self.regrouped(row);
        }
    }

    pub fn regrouped(&mut self, row: &Row) {
        if self.awake {
            self.stage.seen[row.handle as usize].set_access(row);
            self.arrived(row);
        }
    }

    /// Someone may see the entity now for a reason other than movement.
    fn arrived(&mut self, row: &Row) {
        self.stage.arrived(row.handle);
        if let Some(view) = self.view_mut(row.owner) {
            view.gained.push(row.handle);
        }
    }

    pub fn teleported(&mut self, table: &Table, row: usize) {
        if self.awake {
            self.stage.extra(table.rows[row].handle).teleported = true;
        }
    }

    /// Takes the tick's notes out of `outbox`.
    pub fn finish(
        &mut self,
        sessions: &mut BTreeMap<SessionId, Session>,
        data: Vec<DataId>,
        outbox: &mut Outbox,
    ) {
        self.stage.changed_data = data;
        std::mem::swap(&mut self.stage.outbox, outbox);
        if !self.awake {
            return;
        }
        for index in 0..self.stage.outbox.notes.len() as u32 {
            match self.stage.outbox.notes[index as usize].to {
                Recipients::Everyone => self.stage.broadcasts.push(index),
                Recipients::Viewers(handle) => self.stage.extra(handle).notes.push(index),
                Recipients::Session(id) => {
                    self.view_mut(id).into_iter().for_each(|view| view.notes.push(index))
                }
            }
        }
        if self.stage.any_deleted {
            for view in &mut self.views {
                if let Some(sight) = view.drop_dead_anchor(&self.stage) {
                    sessions.entry(view.session()).and_modify(|session| session.sight = sight);
                }
            }
        }
        if self.sights_changed {
            self.fit_grid();
        }
    }

    /// Cells about as large as the views keep both the lookups and the wasted candidates few.
    fn fit_grid(&mut self) {
        let radii = self.views.iter().filter_map(|view| match view.sight {
            Sight::Entity { radius, .. } | Sight::Point { radius, .. } => Some(f64::from(radius).max(1e-3)),
            _ => None,
        });
        // Near the top, since a cell that is too small costs more than one that is too large. Not the very
        // top, so that one spectator who sees for miles doesn't set the size.
        let mut radii: Vec<_> = radii.collect();
        if radii.is_empty() {
            self.stage.grid = None;
            return;
        }
        let rank = radii.len() * 9 / 10;
        let typical = *radii.select_nth_unstable_by(rank, f64::total_cmp).1;
        let size = self.fixed_cell_size.map_or(typical, f64::from);
        if !self.stage.grid.as_ref().is_some_and(|grid| (0.6..=1.6).contains(&(grid.cell_size() / size))) {
            let mut grid = Grid::new(size, self.stage.space.is_flat());
            let members = self.stage.seen.iter().enumerate().filter(|(_, seen)| seen.is_in_grid());
            members.for_each(|(handle, seen)| grid.insert(handle as Handle, seen.at));
            self.stage.grid = Some(grid);
        }
    }

    pub fn has_joined(&self, session: SessionId) -> bool {
        let index = self.views.binary_search_by_key(&session, SessionView::session);
        index.is_ok_and(|index| self.views[index].joined)
    }

    pub fn view_mut(&mut self, session: SessionId) -> Option<&mut SessionView> {
        let index = self.views.binary_search_by_key(&session, SessionView::session).ok()?;
        Some(&mut self.views[index])
    }
}
