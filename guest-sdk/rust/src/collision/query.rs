//! Asking what is where.

use glam::{Vec2, Vec3};

use super::contact::of_kind;
use super::{Layers, Shape, from_raw, to_raw};
use crate::raw::collision::{self, Outline};
use crate::raw::rewind;
use crate::{Entity, Error, Id, Position, Result, Session, World};

/// What a query can find. The default is every solid collider but those of [`World::current`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Filter {
    layers: Option<Layers>,
    triggers: bool,
    ignore: Option<Id>,
    viewer: Option<Session>,
}

impl Filter {
    /// Only colliders in these layers.
    pub fn layers(layers: impl Into<Layers>) -> Self {
        Self { layers: Some(layers.into()), ..Self::default() }
    }

    pub fn with_triggers(self) -> Self {
        Self { triggers: true, ..self }
    }

    /// Leaves out this entity in place of the current one. [`Id::NONE`] leaves out none.
    pub fn ignoring<T>(self, id: Id<T>) -> Self {
        Self { ignore: Some(id.any()), ..self }
    }

    /// Finds the entities of `#[entity(rewind)]` kinds where this player saw them when it sent its last command, so
    /// that a shot hits what it was aimed at. The query fails if that is longer ago than the server's `max_rewind`.
    pub fn as_seen_by(self, session: Session) -> Self {
        Self { viewer: Some(session), ..self }
    }
}

/// A collider that a query found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit<V = Vec2> {
    pub entity: Id,
    pub collider: u8,
    /// How much of its way a cast had gone, from 0 to 1.
    pub fraction: f32,
    /// It pushes the ray or the shape away. It is zero for a ray that starts inside.
    pub normal: V,
    pub point: V,
    /// How deep an overlap is.
    pub depth: f32,
    kind: u32,
}

impl<V> Hit<V> {
    /// The entity, if it is a `T`.
    pub fn entity_as<T: Entity>(&self) -> Option<Id<T>> {
        of_kind(self.entity, self.kind)
    }
}

/// How [`World::slide`] treats the ground. The default has none, for a game that is seen from above.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Walk {
    pub up: Vec3,
    /// The steepest ground, as rise over run. What is steeper is a wall.
    pub max_slope: f32,
    /// It steps up and down ledges of this height.
    pub step_height: f32,
}

impl Walk {
    /// `y` is up, and the ground may rise at 45 degrees.
    pub fn upright(step_height: f32) -> Self {
        Self { up: Vec3::Y, max_slope: 1.0, step_height }
    }
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slid<V = Vec2> {
    pub position: V,
    /// What it stands on.
    pub ground: Option<Id>,
    /// What it ran into, in order.
    pub hits: Vec<Hit<V>>,
}

fn typed<V: Position>(hits: Vec<collision::Hit>) -> Vec<Hit<V>> {
    let hit = |collision::Hit { entity, kind, collider, fraction, normal, point, depth }| Hit {
        entity: Id::from_raw(entity),
        collider,
        fraction,
        normal: from_raw(normal),
        point: from_raw(point),
        depth,
        kind,
    };
    hits.into_iter().map(hit).collect()
}

fn point(at: impl Position) -> Outline {
    Outline { shape: 0, numbers: Vec::new(), position: to_raw(at), rotation: Vec::new() }
}

impl World<'_> {
    /// What a shape overlaps, by rising entity.
    pub fn overlaps<V: Position>(&self, shape: &Shape, at: V, filter: Filter) -> Result<Vec<Hit<V>>> {
        let (outline, viewer, filter) = (shape.outline(at)?, filter.viewer, self.begin_query(filter)?);
        Ok(typed(match viewer {
            Some(session) => rewind::overlaps(session.to_raw(), &outline, filter)?,
            None => collision::overlaps(&outline, filter)?,
        }))
    }

    /// Where a player saw an entity. See [`Filter::as_seen_by`]; this needs no `collision`.
    pub fn position_as_seen<T: Entity>(&self, session: Session, id: Id<T>) -> Result<T::Vector> {
        self.before_read();
        Ok(from_raw(rewind::position(session.to_raw(), id.checked()?)?))
    }

    /// The nearest collider on a line.
    pub fn cast_ray<V: Position>(&self, from: V, to: V, filter: Filter) -> Result<Option<Hit<V>>> {
        Ok(self.cast(point(from), to, filter, false)?.pop())
    }

    /// Every collider on a line, nearest first.
    pub fn cast_ray_all<V: Position>(&self, from: V, to: V, filter: Filter) -> Result<Vec<Hit<V>>> {
        self.cast(point(from), to, filter, true)
    }

    /// The first collider that a moving shape meets. It doesn't meet what it starts in and moves out of.
    pub fn cast_shape<V: Position>(
        &self,
        shape: &Shape,
        from: V,
        to: V,
        filter: Filter,
    ) -> Result<Option<Hit<V>>> {
        Ok(self.cast(shape.outline(from)?, to, filter, false)?.pop())
    }

    /// Like [`cast_shape`](World::cast_shape), with all that it meets, nearest first.
    pub fn cast_shape_all<V: Position>(
        &self,
        shape: &Shape,
        from: V,
        to: V,
        filter: Filter,
    ) -> Result<Vec<Hit<V>>> {
        self.cast(shape.outline(from)?, to, filter, true)
    }

    /// Where a shape ends up if it tries to move by `travel`, and slides along what is in its way.
    pub fn slide<V: Position>(
        &self,
        shape: &Shape,
        from: V,
        travel: V,
        walk: Walk,
        filter: Filter,
    ) -> Result<Slid<V>> {
        if filter.viewer.is_some() {
            return Err(Error::from("`slide` works only in the present; leave out `as_seen_by`"));
        }
        let walk =
            collision::Walk { up: to_raw(walk.up), max_slope: walk.max_slope, step_height: walk.step_height };
        let slid = collision::slide(&shape.outline(from)?, to_raw(travel), walk, self.begin_query(filter)?)?;
        let ground = (slid.ground != 0).then_some(Id::from_raw(slid.ground));
        Ok(Slid { position: from_raw(slid.position), ground, hits: typed(slid.hits) })
    }

    fn cast<V: Position>(&self, outline: Outline, to: V, filter: Filter, all: bool) -> Result<Vec<Hit<V>>> {
        let (viewer, filter) = (filter.viewer, self.begin_query(filter)?);
        Ok(typed(match viewer {
            Some(session) => rewind::cast(session.to_raw(), &outline, to_raw(to), filter, all)?,
            None => collision::cast(&outline, to_raw(to), filter, all)?,
        }))
    }

    fn begin_query(&self, Filter { layers, triggers, ignore, .. }: Filter) -> Result<collision::Filter> {
        self.before_read();
        let mask = layers.map_or(Ok(u32::MAX), |layers| layers.bits())?;
        Ok(collision::Filter { mask, triggers, ignore: ignore.unwrap_or(self.current).to_raw() })
    }
}
