//! A world at rest. A swap, a rehearsal and a restore all build their world from one.

mod document;
mod file;
mod json;
mod rebuild;
mod requests;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;
pub(crate) use rebuild::Rebuilt;
use tickhost_schema::{EntityId, Schema, SessionId};

use super::collision::PhysicsCopy;
use super::ground::GroundCopy;
use super::requests::Waiting;
use super::timers::Timer;
use super::{Counters, Session, Sight, World};
use crate::registry::{Blob, Column, Format, Life, Row};

/// The state of a world after some tick, with its schema. Taking one copies its columns and no more, so that
/// another thread can do the encoding.
#[derive(Clone)]
pub struct Snapshot {
    schema: Arc<Schema>,
    tick: u64,
    time: Duration,
    dt: Duration,
    utc_ms: u64,
    counters: Counters,
    next_session: u64,
    reserved: Vec<EntityId>,
    tables: Vec<Rows>,
    /// Rows keep their handles, so that views carry on over a swap.
    handle_count: usize,
    data: Vec<Blob>,
    listing: Arc<super::Listing>,
    timers: Vec<(u64, Timer)>,
    requests: Vec<(u64, Arc<Waiting>)>,
    sessions: BTreeMap<SessionId, Session>,
    physics: PhysicsCopy,
    ground: Option<GroundCopy>,
    /// Whether its room only changes hosts, with all that it had.
    pub(crate) in_transit: bool,
}

#[derive(Clone, Default)]
struct Rows {
    rows: Vec<Row>,
    columns: Vec<Column>,
}

/// The lowest ids that haven't been used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NextIds {
    pub entity: u64,
    pub session: u64,
}

/// Why some bytes aren't a saved world.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    #[error("it is damaged: {0}")]
    Damaged(String),
    #[error("it has format {0}, and this tickhost reads format {VERSION}; use a newer one")]
    Version(u64),
    #[error("{0}")]
    Invalid(String),
}

/// A reader refuses keys that it doesn't know, so any new one raises this, also in a collider or a map plan.
const VERSION: u64 = 1;

impl<E: Into<tickhost_schema::Error>> From<E> for SnapshotError {
    fn from(error: E) -> Self {
        Self::Invalid(error.into().message)
    }
}

impl World {
    /// Everything must be committed.
    pub(crate) fn snapshot(&self) -> Snapshot {
        let tables = self.registry.tables.iter().map(|table| Rows {
            rows: table.rows.clone(),
            columns: table.columns.iter().map(Column::copy).collect(),
        });
        Snapshot {
            schema: self.schema.clone(),
            tick: self.tick,
            time: self.time,
            dt: self.dt,
            utc_ms: self.utc_ms,
            counters: self.counters.clone(),
            next_session: self.next_session,
            reserved: self.reserved.iter().copied().collect(),
            tables: tables.collect(),
            handle_count: self.registry.handle_count(),
            data: self.data.clone(),
            listing: self.listing.clone(),
            timers: self.timers.in_order().map(|(handle, timer)| (handle, timer.clone())).collect(),
            requests: self.requests.in_order().map(|(handle, waiting)| (handle, waiting.clone())).collect(),
            sessions: self.sessions.clone(),
            physics: self.physics.as_ref().map(|physics| physics.copy()).unwrap_or_default(),
            ground: self.ground.as_ref().map(|ground| ground.copy()),
            in_transit: false,
        }
    }
}

impl Snapshot {
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// When its tick ran, in milliseconds since 1970.
    pub fn utc_ms(&self) -> u64 {
        self.utc_ms
    }

    pub fn entity_count(&self) -> usize {
        self.tables.iter().map(|table| table.rows.len()).sum()
    }

    pub fn next_ids(&self) -> NextIds {
        NextIds { entity: self.counters.next_entity, session: self.next_session }
    }

    /// Makes sure that no id below these is handed out, since the room may have lived on after this snapshot.
    pub fn skip_ids(&mut self, next: NextIds) {
        let end = EntityId::MAX.0 + 1;
        self.counters.next_entity = self.counters.next_entity.max(next.entity.min(end));
        self.next_session = self.next_session.max(next.session.min(end));
    }

    /// Drops the entities of kinds that aren't persistent.
    pub fn persistent(mut self) -> Self {
        let schema = self.schema.clone();
        self.drop_kinds(|kind| !schema.kinds[kind].persistent);
        self.ground.iter_mut().for_each(GroundCopy::drop_passing_objects);
        self
    }

    /// In place of [`Snapshot::persistent`], for a room that goes on elsewhere at once. As it lacks nothing, the game
    /// loads it as it does after a swap.
    pub fn in_transit(self) -> Self {
        Self { in_transit: true, ..self }
    }

    /// Makes handles depend on the rows alone, as they do in a snapshot that was read from bytes.
    pub(crate) fn renumber(&mut self) {
        let rows = self.tables.iter_mut().flat_map(|table| &mut table.rows);
        self.handle_count = rows.zip(0..).map(|(row, handle)| row.handle = handle).count();
    }

    /// Their timers and bodies go with them. Their contacts stay, and so end in the next step.
    fn drop_kinds(&mut self, goes: impl Fn(usize) -> bool) -> Vec<EntityId> {
        self.release_anchors(&goes);
        let mut ids = Vec::new();
        for (_, table) in self.tables.iter_mut().enumerate().filter(|(kind, _)| goes(*kind)) {
            ids.extend(table.rows.drain(..).map(|row| row.id));
            table.columns.iter_mut().for_each(|column| column.truncate(0));
        }
        let gone: HashSet<_> = ids.iter().collect();
        self.timers.retain(|(_, timer)| !gone.contains(&timer.entity));
        self.physics.bodies.retain(|(id, _)| !gone.contains(id));
        self.physics.motions.retain(|(id, _)| !gone.contains(id));
        ids
    }

    /// A view that follows an entity of one of these kinds stays where that is.
    fn release_anchors(&mut self, of_kind: impl Fn(usize) -> bool) {
        let mut views = BTreeMap::<_, Vec<_>>::new();
        for session in self.sessions.values_mut() {
            if let Sight::Entity { anchor, radius, margin } = session.sight {
                views.entry(anchor).or_default().push((&mut session.sight, radius, margin));
            }
        }
        for (index, (table, kind)) in self.tables.iter().zip(&self.schema.kinds).enumerate() {
            let position = kind.position.as_deref().and_then(|name| kind.field_id(name).ok());
            let Some(position) = position.filter(|_| of_kind(index)) else { continue };
            for (place, row) in table.rows.iter().enumerate() {
                let words = table.columns[position.0 as usize].words.row(place);
                let point =
                    std::array::from_fn(|axis| words.get(axis).map_or(0.0, |&word| f32::from_bits(word)));
                for (sight, radius, margin) in views.remove(&row.id).unwrap_or_default() {
                    *sight = Sight::Point { point, radius, margin };
                }
            }
        }
    }
}

impl Rows {
    fn new(schema: &Schema, kind: &tickhost_schema::Kind) -> Self {
        let columns = kind.fields.iter().map(|field| Column::new(Format::new(schema, kind, field)));
        Self { rows: Vec::new(), columns: columns.collect() }
    }

    /// It has no handle until [`Snapshot::renumber`].
    fn push_row(&mut self, id: EntityId, owner: SessionId, group: u32) {
        self.rows.push(Row { id, owner, handle: 0, group, life: Life::Alive, announced: true });
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} at tick {}, with {} entities", self.schema.name, self.tick, self.entity_count())
    }
}
