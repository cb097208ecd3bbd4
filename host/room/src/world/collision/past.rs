//! Queries against the world as a player saw it.
//!
//! Moving bodies back and forth would disturb the simulation, so a second backend holds the few that a query may meet.

use tickhost_physics::{Backend, Body, BodyKey, Filter, Hit, Motion, Placement, Probe, Vector};
use tickhost_schema::collision::{MAX_POSITION, Shape};
use tickhost_schema::{Result, SessionId};

use super::{Found, Outline, no_collision, within_reach};
use crate::World;

impl World {
    /// Like [`World::overlaps`], with entities where [`World::position_as_seen`] has them.
    pub fn overlaps_as_seen(
        &mut self,
        session: SessionId,
        outline: &Outline,
        filter: Filter,
    ) -> Result<Vec<Found>> {
        let ask = |backend: &mut dyn Backend, probe: Probe<'_>, max_pairs| {
            backend.overlaps(probe, filter, max_pairs)
        };
        self.query_as_seen(session, outline, outline.position, ask)
    }

    /// Like [`World::cast`], likewise.
    pub fn cast_as_seen(
        &mut self,
        session: SessionId,
        outline: &Outline,
        to: Vector,
        filter: Filter,
        all: bool,
    ) -> Result<Vec<Found>> {
        let to = within_reach("end", to, self.schema.dimensions, MAX_POSITION)?;
        let mut found = self.query_as_seen(session, outline, to, |backend, probe, max_pairs| {
            backend.cast(probe, difference(to, probe.pose.position), filter, true, max_pairs)
        })?;
        found.truncate(if all { usize::MAX } else { 1 });
        Ok(found)
    }

    fn query_as_seen(
        &mut self,
        session: SessionId,
        outline: &Outline,
        to: Vector,
        ask: impl Fn(&mut dyn Backend, Probe<'_>, usize) -> Result<Vec<Hit>>,
    ) -> Result<Vec<Found>> {
        let (moment, mut hits) = (self.moment(session)?, self.query(outline, None, &ask)?);
        if let Some(moment) = moment {
            let is_rewound = |hit: &Hit| {
                self.registry.living_handle(hit.side.key.0).is_some_and(|place| self.rewinds(session, place))
            };
            hits.retain(|hit| !is_rewound(hit));
            let [from, to] =
                [outline.position, to].map(|it| within_reach("", it, self.schema.dimensions, MAX_POSITION));
            let (way, physics) = ([from?, to?], self.physics.as_deref().ok_or_else(no_collision)?);
            let margin = outline.shape.as_ref().map_or(0.0, reach);
            let near = self.past(session, moment).filter_map(|(place, pose)| {
                let row = self.registry.row(place);
                let body = physics.body(row.id, place.kind)?;
                let motion = Motion { origin: pose.position, ..Motion::default() };
                let placement =
                    || Placement { entity: row.id, body: body.clone(), pose, motion, appeared: true };
                (distance(pose.position, way) <= 1.1 * (margin + body_reach(body)))
                    .then(|| (row.handle, placement()))
            });
            let (handles, placements): (Vec<_>, _) = near.unzip();
            for mut hit in self.query(outline, Some(placements), &ask)? {
                hit.side.key = BodyKey(handles[hit.side.key.0 as usize]);
                hits.push(hit);
            }
        }
        Hit::sort(&mut hits);
        Ok(self.found(&hits))
    }
}

fn difference(a: Vector, b: Vector) -> Vector {
    std::array::from_fn(|axis| a[axis] - b[axis])
}

fn length(numbers: &[f32]) -> f32 {
    numbers.iter().map(|x| x * x).sum::<f32>().sqrt()
}

fn distance(point: Vector, [from, to]: [Vector; 2]) -> f32 {
    let (way, offset) = (difference(to, from), difference(point, from));
    let dot = |other: Vector| way.iter().zip(other).map(|(a, b)| a * b).sum::<f32>();
    let along = (dot(offset) / dot(way).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
    length(&difference(offset, way.map(|x| x * along)))
}

/// No part of the shape is further from its origin.
fn reach(shape: &Shape) -> f32 {
    match shape {
        Shape::Ball(radius) => *radius,
        Shape::Box(size) => length(size),
        Shape::Capsule { radius, length } => radius + length,
        Shape::Hull(points) => 2.0 * points.iter().fold(0.0, |most, x| x.abs().max(most)),
        _ => f32::INFINITY,
    }
}

fn body_reach(body: &Body) -> f32 {
    body.colliders
        .iter()
        .map(|it| length(&it.offset.position) + reach(&it.declared.shape))
        .fold(0.0, f32::max)
}
