//! Asking what is where. The answers take in all that the game has done so far.

use tickhost_physics::{Backend, BodyKey, Filter, Hit, Placement, Pose, Probe, Vector, Walk};
use tickhost_schema::collision::{MAX_POSITION, MAX_SIZE, Rotation, Shape};
use tickhost_schema::{EntityId, ErrorCode, KindId, Result};

use super::{no_collision, within_reach};
use crate::World;

/// How far a sliding shape stays from everything, in metres.
const GAP: f32 = 0.01;

/// What a query looks with.
#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    /// A ball, box, capsule or hull, or none for a point.
    pub shape: Option<Shape>,
    pub position: Vector,
    pub rotation: Option<Rotation>,
}

/// A collider that a query found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Found {
    pub entity: EntityId,
    pub kind: KindId,
    pub collider: u8,
    /// How much of its way a cast had gone.
    pub fraction: f32,
    /// It pushes the outline away. It is zero for a ray that starts inside.
    pub normal: Vector,
    pub point: Vector,
    /// How deep an overlap is.
    pub depth: f32,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slide {
    pub position: Vector,
    /// What it stands on, or none.
    pub ground: EntityId,
    /// What it ran into, in order.
    pub hits: Vec<Found>,
}

impl World {
    /// What the outline overlaps, by rising entity and collider.
    pub fn overlaps(&mut self, outline: &Outline, filter: Filter) -> Result<Vec<Found>> {
        let mut hits = self
            .query(outline, None, |backend, probe, max_pairs| backend.overlaps(probe, filter, max_pairs))?;
        Hit::sort(&mut hits);
        Ok(self.found(&hits))
    }

    /// What the outline meets on its way `to` a point, nearest first: `all` of it, or only that one.
    pub fn cast(&mut self, outline: &Outline, to: Vector, filter: Filter, all: bool) -> Result<Vec<Found>> {
        let to = within_reach("end", to, self.schema.dimensions, MAX_POSITION)?;
        let mut hits = self.query(outline, None, |backend, probe, max_pairs| {
            let travel = std::array::from_fn(|axis| to[axis] - probe.pose.position[axis]);
            backend.cast(probe, travel, filter, all, max_pairs)
        })?;
        Hit::sort(&mut hits);
        Ok(self.found(&hits[..if all { hits.len() } else { hits.len().min(1) }]))
    }

    /// Where a shape ends up if it tries to move by `travel`, and slides along what is in its way.
    pub fn slide(
        &mut self,
        outline: &Outline,
        travel: Vector,
        mut walk: Walk,
        filter: Filter,
    ) -> Result<Slide> {
        let dimensions = self.schema.dimensions;
        let gap = GAP * self.schema.collision.as_ref().ok_or_else(no_collision)?.unit;
        let travel = within_reach("travel", travel, dimensions, MAX_POSITION)?;
        walk.up = within_reach("up", walk.up, dimensions, MAX_SIZE.into())?;
        if outline.shape.is_none()
            || ![walk.max_slope, walk.step_height].iter().all(|x| (0.0..=MAX_SIZE).contains(x))
        {
            let message =
                format!("sliding needs a shape, and a slope and a step height from 0 to {MAX_SIZE}");
            return Err(ErrorCode::INVALID.because(message));
        }
        let slid = self.query(outline, None, |backend, probe, max_pairs| {
            tickhost_physics::slide(backend, Probe { gap, ..probe }, travel, walk, filter, max_pairs)
        })?;
        Ok(Slide { position: slid.position, ground: slid.ground, hits: self.found(&slid.hits) })
    }

    /// With `past`, it looks at those bodies instead of the world's, and their keys are their places.
    pub(super) fn query<T>(
        &mut self,
        outline: &Outline,
        past: Option<Vec<Placement>>,
        ask: impl FnOnce(&mut dyn Backend, Probe<'_>, usize) -> Result<T>,
    ) -> Result<T> {
        let (dimensions, max_pairs) = (self.schema.dimensions, self.limits.max_collision_pairs);
        let position = within_reach("position", outline.position, dimensions, MAX_POSITION)?;
        let rotation = outline.rotation.unwrap_or(Rotation::identity(dimensions));
        rotation.check(dimensions)?;
        if outline.shape.as_ref().is_some_and(Shape::is_scenery) {
            return Err(ErrorCode::INVALID.because("a query's shape is a ball, a box, a capsule or a hull"));
        }
        outline.shape.iter().try_for_each(|shape| shape.check(dimensions))?;
        let (physics, registry) = self.physics()?;
        let look = |backend: &mut dyn Backend| {
            let shape = outline.shape.as_ref().map(|shape| backend.prepare(shape)).transpose()?;
            ask(
                backend,
                Probe { shape: shape.as_ref(), pose: Pose { position, rotation }, gap: 0.0 },
                max_pairs,
            )
        };
        let Some(placements) = past else { return physics.with_backend(registry, look) };
        physics.guarded(|physics| {
            let no_past = || ErrorCode::DENIED.because("no kind has `rewind`");
            let backend = physics.past.as_deref_mut().ok_or_else(no_past)?;
            backend.clear();
            (0..).zip(placements).for_each(|(key, placement)| backend.put(BodyKey(key), placement));
            look(backend)
        })
    }

    pub(super) fn found(&self, hits: &[Hit]) -> Vec<Found> {
        let found = |&Hit { side, fraction, normal, point, depth }: &Hit| {
            let kind = self.registry.living_handle(side.key.0)?.kind;
            Some(Found { entity: side.entity, kind, collider: side.collider, fraction, normal, point, depth })
        };
        hits.iter().filter_map(found).collect()
    }
}
