//! From a snapshot to a world, under the same schema or another.

use std::sync::Arc;
use std::time::Duration;

use tickhost_schema::migration::{KindPlan, Origin, Plan, Source};
use tickhost_schema::{EntityId, Field, KindId, Reader, Result, Schema, SessionId, SyncMode, TimerId, Value};

use super::{Rows, Snapshot};
use crate::config::within;
use crate::registry::Column;
use crate::world::journal::Journal;
use crate::world::timers::Timer;
use crate::{Leftover, Limits, RoomConfig, Sight, World};

/// By migration.
type Leftovers = Vec<(u32, Vec<Leftover>)>;

pub(crate) struct Rebuilt {
    /// All of it counts as committed. It has no views.
    pub world: World,
    pub leftovers: Leftovers,
    /// The entities of kinds that are gone.
    pub dropped: Vec<EntityId>,
}

impl Snapshot {
    /// Fails if the result would break one of the room's limits, or a bound of the new schema.
    pub(crate) fn rebuild(
        mut self,
        schema: Arc<Schema>,
        plan: &Plan,
        config: &RoomConfig,
    ) -> Result<Rebuilt> {
        let mut world = World::new(schema.clone(), config.clone())?;
        let successor =
            |old| plan.kinds.iter().position(|kind| kind.as_ref().is_some_and(|it| it.from == old));
        self.release_anchors(|old| successor(old).is_some_and(|new| schema.kinds[new].position.is_none()));
        let mut leftovers = self.leftovers(plan);
        let dropped = self.drop_kinds(|old| successor(old).is_none());

        (world.tick, world.time, world.dt, world.utc_ms) = (self.tick, self.time, self.dt, self.utc_ms);
        (world.counters, world.next_session) = (self.counters.clone(), self.next_session);
        (world.counters.state_bytes, world.listing) = (0, self.listing.clone());
        world.reserved = self.reserved.iter().copied().collect();
        within(self.entity_count(), world.limits.max_entities, "max_entities")?;
        for (kind, plan) in (0..).map(KindId).zip(&plan.kinds) {
            if let Some(plan) = plan {
                world.adopt_table(kind, std::mem::take(&mut self.tables[plan.from]), plan)?;
            }
        }
        world.registry.adopt_rows(self.handle_count);
        world.adopt_data(&self, plan)?;
        world.adopt_timers(self.timers, plan)?;
        world.adopt_physics(self.physics, &self.schema, plan)?;
        let ground_bytes = self.ground.map_or(0, |ground| world.adopt_ground(ground));
        world.grow(ground_bytes)?;
        world.adopt_requests(self.requests, plan)?;

        for (id, mut session) in self.sessions {
            if schema.interest.is_none() {
                session.sight = Sight::Everything;
            }
            world
                .check_sight(session.sight)
                .map_err(|error| error.at(format_args!("the view of session {id}")))?;
            world.sessions.insert(id, session);
        }
        for (migration, all) in &mut leftovers {
            if matches!(plan.migrations[*migration as usize], Some(Origin::Timer(_))) {
                all.retain(|timer| timer.entity == EntityId::NONE || world.kind_of(timer.entity).is_some());
                all.iter_mut().for_each(|timer| timer.owner = world.owner(timer.entity).unwrap_or_default());
            }
        }
        world.journal = Journal::new(world.counters.clone());
        Ok(Rebuilt { world, leftovers, dropped })
    }

    fn leftovers(&self, plan: &Plan) -> Leftovers {
        let of_rows = |kind: usize, value: &dyn Fn(&[Column], usize) -> Value| {
            let Rows { rows, columns } = &self.tables[kind];
            rows.iter()
                .enumerate()
                .map(|(index, row)| Leftover::new(row.id, row.owner, value(columns, index)))
                .collect()
        };
        let of = |origin: &Origin| match origin {
            Origin::Field { kind, field } => of_rows(*kind, &|columns, row| columns[*field].value(row)),
            Origin::Kind { kind, fields } => of_rows(*kind, &|columns, row| {
                let mut encoded = Vec::new();
                fields.iter().for_each(|&field| columns[field].put(row, &mut encoded));
                Value::Encoded(encoded)
            }),
            Origin::Datum(index) => {
                let value = self.schema.data[*index].ty.shallow(&self.data[*index]);
                vec![Leftover::new(EntityId::NONE, SessionId::NONE, value)]
            }
            Origin::Timer(sort) => (self.timers.iter().filter(|(_, timer)| timer.sort.0 as usize == *sort))
                .map(|(_, timer)| Leftover {
                    remaining: timer.due.saturating_sub(self.time),
                    interval: timer.interval,
                    ..Leftover::new(
                        timer.entity,
                        SessionId::NONE,
                        self.schema.timers[*sort].ty.shallow(&timer.payload),
                    )
                })
                .collect(),
        };
        (0..)
            .zip(&plan.migrations)
            .filter_map(|(index, origin)| Some((index, of(origin.as_ref()?))))
            .collect()
    }
}

impl World {
    fn grow(&mut self, bytes: usize) -> Result<()> {
        self.counters.state_bytes = self.counters.state_bytes.saturating_add(bytes);
        within(self.counters.state_bytes, self.limits.max_state_bytes, "max_state_bytes")
    }

    fn adopt_table(&mut self, kind: KindId, mut old: Rows, plan: &KindPlan) -> Result<()> {
        let (schema, count) = (self.schema.clone(), old.rows.len());
        self.grow(self.registry.table(kind).row_bytes.saturating_mul(count))?;
        for (index, (field, source)) in schema.kind(kind)?.fields.iter().zip(&plan.fields).enumerate() {
            let table = self.registry.table_mut(kind);
            let column = &mut table.columns[index];
            let spare_bytes = self.limits.max_state_bytes - self.counters.state_bytes;
            match source {
                Some(source) => carry(&mut old, source, field, column, &self.limits, spare_bytes)?,
                None => (0..count).for_each(|_| column.push(&table.defaults[index])),
            }
            let bytes = column.blobs.now.iter().map(|blob| blob.len()).sum();
            self.grow(bytes)?;
        }
        let table = self.registry.table(kind);
        for (index, row) in old.rows.iter().enumerate() {
            self.value_fits(table.blob_bytes(index))
                .map_err(|error| error.at(format_args!("entity {}", row.id)))?;
        }
        self.registry.table_mut(kind).rows = old.rows;
        Ok(())
    }

    fn adopt_data(&mut self, old: &Snapshot, plan: &Plan) -> Result<()> {
        let (schema, mut public_bytes) = (self.schema.clone(), 0);
        for (index, (datum, source)) in schema.data.iter().zip(&plan.data).enumerate() {
            if let Some(Source { from, conversion }) = source {
                let new =
                    conversion.apply(&old.data[*from], Some(&datum.initial()?), self.limits.max_value_bytes);
                self.data[index] = new.map_err(|error| error.at(&datum.name))?.into();
            }
            public_bytes += if datum.sync == SyncMode::Never { 0 } else { self.data[index].len() };
            self.grow(self.data[index].len())?;
        }
        within(public_bytes, self.limits.max_section_bytes, "max_section_bytes")
            .map_err(|error| error.at("there is too much world data for clients"))
    }

    fn adopt_timers(&mut self, timers: Vec<(u64, Timer)>, plan: &Plan) -> Result<()> {
        within(timers.len(), self.limits.max_timers, "max_timers")?;
        let successors = (0..).map(TimerId).zip(&plan.timers);
        let successors: foldhash::HashMap<_, _> =
            successors.filter_map(|(sort, source)| source.as_ref().map(|it| (it.from, (sort, it)))).collect();
        for (handle, mut timer) in timers {
            let Some(&(sort, Source { conversion, .. })) = successors.get(&(timer.sort.0 as usize)) else {
                continue;
            };
            if !conversion.keeps() {
                let payload = conversion.apply(&timer.payload, None, self.limits.max_value_bytes);
                timer.payload =
                    payload.map_err(|error| error.at(&self.schema.timers[sort.0 as usize].name))?.into();
            }
            self.grow(timer.bytes())?;
            self.timers.replace(handle, Some(Timer { sort, ..timer }));
        }
        Ok(())
    }
}

/// Fills `new` from its source in `old`.
fn carry(
    old: &mut Rows,
    source: &Source,
    field: &Field,
    new: &mut Column,
    limits: &Limits,
    mut spare_bytes: usize,
) -> Result<()> {
    let column = &mut old.columns[source.from];
    // A value that doesn't pass takes the slow way, which names its entity.
    if source.conversion.keeps() && (new.format.width == 0 || new.format.allows(&column.words.now)) {
        (new.words.now, new.blobs.now) =
            (std::mem::take(&mut column.words.now), std::mem::take(&mut column.blobs.now));
        return Ok(());
    }
    let (default, mut encoded) = (field.initial()?, Vec::new());
    for (index, row) in old.rows.iter().enumerate() {
        encoded.clear();
        column.put(index, &mut encoded);
        let converted = source.conversion.apply(&encoded, Some(&default), limits.max_value_bytes);
        let cell = (converted.map_err(|error| error.at(&new.format.name)))
            .and_then(|converted| new.format.read(&mut Reader::new(&converted)))
            .map_err(|error| error.at(format_args!("entity {}", row.id)))?;
        within(
            limits.max_state_bytes - spare_bytes + cell.blob_len(),
            limits.max_state_bytes,
            "max_state_bytes",
        )?;
        spare_bytes -= cell.blob_len();
        new.push(&cell);
    }
    Ok(())
}

impl Leftover {
    fn new(entity: EntityId, owner: SessionId, value: Value) -> Self {
        Self { entity, owner, remaining: Duration::ZERO, interval: Duration::ZERO, value }
    }

    /// About how much memory it takes.
    pub(crate) fn weight(&self) -> usize {
        size_of::<Self>()
            + match &self.value {
                Value::Text(text) => text.len(),
                Value::Bytes(bytes) | Value::Encoded(bytes) => bytes.len(),
                _ => 0,
            }
    }
}
