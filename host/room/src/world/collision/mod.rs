//! Bodies, motions and open contacts are state like any other. The backend is a cache of them, which
//! catches up only when it is asked something.

mod bodies;
mod copy;
mod past;
mod queries;
mod step;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use bodies::bytes_of;
pub(super) use copy::{BodyCopy, PhysicsCopy};
use foldhash::HashMap;
pub use queries::{Found, Outline, Slide};
pub use step::ContactReport;
pub(super) use step::Open;
use tickhost_physics::{Backend, BackendFactory, Body, BodyKey, Motion, Placement, Step};
use tickhost_schema::{EntityId, ErrorCode, KindId, Result, Schema};

use super::World;
use crate::registry::{Handle, Life, Place, Registry, Table};

pub(crate) struct Physics {
    /// By kind: what its entities have until the game changes theirs.
    defaults: Vec<Option<Arc<Body>>>,
    pub(super) bodies: HashMap<EntityId, Arc<Body>>,
    pub(super) motions: HashMap<EntityId, Motion>,
    /// As of the last commit, in order of their sides.
    open: Vec<Open>,
    /// What replaces them if this tick commits.
    stepped: Option<Vec<Open>>,

    backend: Box<dyn Backend>,
    /// For queries into the past, if any kind has `rewind`.
    past: Option<Box<dyn Backend>>,
    /// Whether the backend must start again from nothing.
    lost: bool,
    /// Entities that changed in more than their pose, and whether they were created or teleported.
    stale: Vec<(Handle, bool)>,
    /// By kind: the version of its table that the backend has, or none if no entity of it ever had a body.
    versions: Vec<Option<u64>>,
    step: Step,
    was_crowded: bool,
}

impl Physics {
    pub fn new(schema: &Schema, factory: &BackendFactory) -> Result<Option<Box<Self>>> {
        if schema.collision.is_none() {
            return Ok(None);
        }
        let mut physics = Self {
            defaults: Vec::new(),
            bodies: HashMap::default(),
            motions: HashMap::default(),
            open: Vec::new(),
            stepped: None,
            backend: factory.make(schema)?,
            past: schema.kinds.iter().any(|kind| kind.rewind).then(|| factory.make(schema)).transpose()?,
            lost: false,
            stale: Vec::new(),
            versions: Vec::new(),
            step: Step::default(),
            was_crowded: false,
        };
        for kind in &schema.kinds {
            let body = physics.declared_body(schema, kind).map_err(|error| error.at(&kind.name))?;
            physics.versions.push(body.as_ref().map(|_| 0));
            physics.defaults.push(body);
        }
        Ok(Some(physics.into()))
    }

    pub(super) fn body(&self, id: EntityId, kind: KindId) -> Option<&Arc<Body>> {
        self.bodies.get(&id).or(self.defaults[kind.0 as usize].as_ref())
    }

    /// How many bytes of state a kind's entities hold here.
    pub(super) fn bytes_in(&self, kind: KindId, table: &Table) -> usize {
        let rows = self.versions[kind.0 as usize].map_or(&[][..], |_| &table.rows);
        rows.iter().filter_map(|row| self.bodies.get(&row.id)).map(|body| bytes_of(body)).sum()
    }

    /// The entity's body came, went or changed.
    pub(super) fn note(&mut self, registry: &Registry, place: Place) {
        if self.versions[place.kind.0 as usize].is_some() {
            self.stale.push((registry.row(place).handle, false));
        }
    }

    /// The backend may hold more than the state does, such as a solver's guesses, so it starts again.
    pub(super) fn roll_back(&mut self) {
        (self.stepped, self.lost) = (None, true);
    }

    /// Returns how many bytes of state the deleted entities held here.
    pub(super) fn commit(&mut self, registry: &Registry) -> usize {
        if let Some(open) = self.stepped.take() {
            self.open = open;
        }
        let tables = registry.tables.iter().zip(&self.versions).filter(|(_, version)| version.is_some());
        let dead = tables.flat_map(|(table, _)| table.dead.iter().map(|&row| table.rows[row as usize].id));
        let freed = dead.filter_map(|id| {
            self.motions.remove(&id);
            self.bodies.remove(&id)
        });
        freed.map(|body| bytes_of(&body)).sum()
    }

    /// A library's bug must not take the host down.
    fn guarded<T>(&mut self, call: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        catch_unwind(AssertUnwindSafe(|| call(self))).unwrap_or_else(|_| {
            self.lost = true;
            Err(ErrorCode::INVALID.because("the collision backend failed on these shapes"))
        })
    }

    /// Calls a backend that has all that the game has done so far.
    fn with_backend<T>(
        &mut self,
        registry: &Registry,
        call: impl FnOnce(&mut dyn Backend) -> Result<T>,
    ) -> Result<T> {
        self.guarded(|physics| {
            physics.catch_up(registry);
            call(&mut *physics.backend)
        })
    }

    fn catch_up(&mut self, registry: &Registry) {
        let lost = std::mem::take(&mut self.lost);
        if lost {
            self.backend.clear();
            self.stale.clear();
        }
        for (table, version) in registry.tables.iter().zip(&mut self.versions) {
            let Some(since) = version.as_mut().map(|known| std::mem::replace(known, table.history.version()))
            else {
                continue;
            };
            if lost {
                self.stale.extend(table.rows.iter().map(|row| (row.handle, false)));
            } else if since != table.history.version() {
                let is_pose = |field: u32| [table.position, table.rotation].contains(&Some(field as usize));
                let mut ranges = table.history.since(since, table.rows.len()).ranges;
                ranges.retain(|&[field, ..]| is_pose(field));
                ranges.dedup_by_key(|&mut [_, start, count]| (start, count));
                for row in
                    ranges.into_iter().flat_map(|[_, start, count]| start as usize..(start + count) as usize)
                {
                    self.backend.move_to(BodyKey(table.rows[row].handle), table.pose_of(row));
                }
            }
        }
        let mut stale = std::mem::take(&mut self.stale);
        stale.sort_unstable_by_key(|&(handle, appeared)| (handle, !appeared));
        stale.dedup_by_key(|(handle, _)| *handle);
        for (handle, appeared) in stale {
            match self.placement(registry, handle, appeared) {
                Some(placement) => self.backend.put(BodyKey(handle), placement),
                None => self.backend.remove(BodyKey(handle)),
            }
        }
    }

    fn placement(&self, registry: &Registry, handle: Handle, appeared: bool) -> Option<Placement> {
        let place = registry.living_handle(handle)?;
        let (entity, pose) = (registry.row(place).id, registry.table(place.kind).pose_of(place.row as usize));
        let body = self.body(entity, place.kind)?.clone();
        Some(Placement {
            entity,
            body,
            pose,
            appeared,
            motion: self.motions.get(&entity).copied().unwrap_or_default(),
        })
    }

    /// Gives `add` the bodies, motions and open contacts, in an order that repeats.
    pub(super) fn hash(&self, registry: &Registry, mut add: impl FnMut(&[u64], &[u8])) {
        for row in registry.tables.iter().flat_map(|table| &table.rows).filter(|row| row.life == Life::Alive)
        {
            if let Some(body) = self.bodies.get(&row.id) {
                let it = body.settings;
                let numbers = [it.mass, it.gravity_scale, it.linear_damping, it.angular_damping];
                add(&[row.id.0, it.mode as u64, it.fast.into()], bytemuck::cast_slice(&numbers));
                body.colliders.iter().for_each(|collider| add(&[collider.fingerprint], &[collider.number]));
            }
            if let Some(Motion { velocity, spin, origin }) = self.motions.get(&row.id) {
                add(
                    &[row.id.0],
                    [*velocity, *spin, *origin]
                        .map(|v| v.map(f32::to_le_bytes))
                        .as_flattened()
                        .as_flattened(),
                );
            }
        }
        for [a, b] in self.open.iter().map(|open| open.contact.sides) {
            add(&[a.entity.0, b.entity.0], &[a.collider, b.collider]);
        }
    }
}

impl World {
    fn physics(&mut self) -> Result<(&mut Physics, &Registry)> {
        let physics = self.physics.as_deref_mut().ok_or_else(no_collision)?;
        Ok((physics, &self.registry))
    }

    pub(super) fn note_body(&mut self, place: Place) {
        if let Some(physics) = &mut self.physics {
            physics.note(&self.registry, place);
        }
    }
}

fn no_collision() -> tickhost_schema::Error {
    ErrorCode::DENIED.because("the schema has no `collision`")
}

pub(super) fn within_reach(name: &str, vector: [f32; 3], dimensions: u8, most: f64) -> Result<[f32; 3]> {
    let used = &vector[..dimensions.into()];
    if !used.iter().all(|x| f64::from(x.abs()) <= most) {
        return Err(ErrorCode::INVALID
            .because(format!("the {name} {used:?} isn't finite and within {most:e} of zero")));
    }
    Ok(std::array::from_fn(|axis| used.get(axis).copied().unwrap_or(0.0)))
}
