//! Tests between a convex shape and any other, with each triangle or segment counted against the limit.

use std::cell::Cell;

use super::parry::bounding_volume::{Aabb, BoundingVolume};
use super::parry::partitioning::Bvh;
use super::parry::query::{self, PointQuery, Ray, ShapeCastOptions};
use super::parry::shape::Shape;
use super::{Allowance, Crowded, DIMENSIONS, Pose, Vector, dimension};

/// Each step of a test looks at all of a hull's points.
const HULL_POINTS_PER_PAIR: usize = 16;
/// The distance to a segment is much cheaper than a contact.
const SEGMENTS_PER_PAIR: usize = 8;

#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub shape: &'a dyn Shape,
    pub pose: &'a Pose,
}

#[derive(Clone, Copy)]
pub struct Touch {
    /// It pushes the convex shape away from the other.
    pub normal: Vector,
    pub point: Vector,
    pub depth: f32,
    pub fraction: f32,
}

/// A box that moves by up to `limit` times `travel`.
pub struct Path<'a> {
    pub bounds: Aabb,
    pub travel: Vector,
    pub limit: &'a Cell<f32>,
}

impl Path<'_> {
    /// The leaves that it may meet. Lowering the limit meanwhile skips those beyond it.
    pub fn leaves(&self, tree: &Bvh) -> impl Iterator<Item = u32> {
        tree.leaves(|node| self.meets(&node.aabb()))
    }

    /// It errs towards yes, so that rounding here decides no result.
    #[inline]
    fn meets(&self, other: &Aabb) -> bool {
        let (mut enter, mut leave) = (0.0f32, self.limit.get());
        for axis in 0..DIMENSIONS {
            let (near, far) =
                (other.mins[axis] - self.bounds.maxs[axis], other.maxs[axis] - self.bounds.mins[axis]);
            if self.travel[axis] != 0.0 {
                let (a, b) = (near / self.travel[axis], far / self.travel[axis]);
                (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
            } else if near > 0.0 || far < 0.0 {
                return false;
            }
        }
        enter <= leave * 1.001 + 1e-5
    }
}

/// Visits the convex parts of `other` that `convex` may meet.
fn parts(
    convex: Placed<'_>,
    margin: f32,
    (travel, limit): (Vector, &Cell<f32>),
    other: Placed<'_>,
    allowance: &mut Allowance,
    mut visit: impl FnMut(&dyn Shape),
) -> Result<(), Crowded> {
    let cost = 1
        + (dimension::hull_points(convex.shape) + dimension::hull_points(other.shape)) / HULL_POINTS_PER_PAIR;
    let path = || {
        let bounds = convex.shape.compute_aabb(&other.pose.inv_mul(convex.pose)).loosened(margin);
        Path { bounds, travel: other.pose.rotation.inverse() * travel, limit }
    };
    if let Some(mesh) = other.shape.as_trimesh() {
        path()
            .leaves(mesh.bvh())
            .try_for_each(|index| allowance.spend(cost).map(|()| visit(&mesh.triangle(index))))
    } else if let Some(line) = other.shape.as_polyline() {
        path()
            .leaves(line.bvh())
            .try_for_each(|index| allowance.spend(cost).map(|()| visit(&line.segment(index))))
    } else {
        // The pair itself is counted already.
        allowance.spend(cost - 1).map(|()| visit(other.shape))
    }
}

/// Counts the parts of `other` that a moving shape may meet.
pub fn count_parts(
    convex: Placed<'_>,
    margin: f32,
    travel: Vector,
    other: Placed<'_>,
    allowance: &mut Allowance,
) -> Result<(), Crowded> {
    parts(convex, margin, (travel, &Cell::new(1.0)), other, allowance, |_| {})
}

/// For a point within a region, the nearest point outside.
fn way_out(point: Vector, other: Placed<'_>, allowance: &mut Allowance) -> Result<Option<Vector>, Crowded> {
    let Some(region) = dimension::as_region(other.shape) else { return Ok(None) };
    let (local, looks) = (other.pose.inverse_transform_point(point), Cell::new(0));
    let distance_to = |index: u32, _| {
        looks.set(looks.get() + 1);
        Some(region.segment(index).distance_to_local_point(local, true))
    };
    // parry can't count its own search, so this one shows what that will cost.
    region.bvh().find_best(f32::MAX, |node, _| node.aabb().distance_to_local_point(local, true), distance_to);
    allowance.spend(looks.get() / SEGMENTS_PER_PAIR)?;
    let nearest = region.project_local_point(local, false);
    Ok(nearest.is_inside.then(|| other.pose * nearest.point))
}

/// The deepest contact, if the two are within `skin` of each other.
pub fn touch(
    convex: Placed<'_>,
    other: Placed<'_>,
    skin: f32,
    allowance: &mut Allowance,
) -> Result<Option<Touch>, Crowded> {
    if dimension::as_region(other.shape).is_some() {
        let centre = convex.pose * convex.shape.compute_local_aabb().center();
        if let Some(point) = way_out(centre, other, allowance)?
            && let Some(normal) = (point - centre).try_normalize()
        {
            let back =
                convex.shape.as_support_map().map_or(centre, |it| it.support_point(convex.pose, -normal));
            return Ok(Some(Touch { normal, point, depth: (point - back).dot(normal), fraction: 0.0 }));
        }
    }
    let mut deepest = None::<query::Contact>;
    parts(convex, skin, (Vector::ZERO, &Cell::new(0.0)), other, allowance, |part| {
        if let Ok(Some(contact)) = query::contact(convex.pose, convex.shape, other.pose, part, skin)
            && contact.dist < deepest.map_or(skin, |deepest| deepest.dist)
            && (contact.normal2 + contact.point1 + contact.point2).is_finite()
        {
            deepest = Some(contact);
        }
    })?;
    Ok(deepest.map(|contact| Touch {
        normal: contact.normal2,
        point: contact.point1.midpoint(contact.point2),
        depth: (-contact.dist).max(0.0),
        fraction: 0.0,
    }))
}

/// The first touch of a shape that moves by up to `limit` times `travel`, and stops `gap` short.
pub fn cast(
    convex: Placed<'_>,
    (travel, limit): (Vector, f32),
    gap: f32,
    other: Placed<'_>,
    allowance: &mut Allowance,
) -> Result<Option<Touch>, Crowded> {
    // parry's tolerances are for a velocity of about 1.
    let Some(direction) = travel.try_normalize() else { return Ok(None) };
    let (length, limit, mut first) = (travel.length(), Cell::new(limit), None);
    let options = ShapeCastOptions {
        target_distance: gap,
        stop_at_penetration: false,
        ..ShapeCastOptions::with_max_time_of_impact(length)
    };
    parts(convex, gap, (travel, &limit), other, allowance, |part| {
        if let Ok(Some(hit)) =
            query::cast_shapes(other.pose, Vector::ZERO, part, convex.pose, direction, convex.shape, options)
            && hit.time_of_impact / length <= limit.get()
            && let Some(normal) = (other.pose.rotation * hit.normal1).try_normalize()
            && hit.witness1.is_finite()
        {
            limit.set(hit.time_of_impact / length);
            first =
                Some(Touch { normal, point: other.pose * hit.witness1, depth: 0.0, fraction: limit.get() });
        }
    })?;
    Ok(first)
}

/// Like [`cast`] for a point, which `dot` is a ball around. A ray that starts inside hits at once.
pub fn ray(
    dot: Placed<'_>,
    (travel, limit): (Vector, f32),
    other: Placed<'_>,
    allowance: &mut Allowance,
) -> Result<Option<Touch>, Crowded> {
    let Some(direction) = travel.try_normalize() else { return Ok(None) };
    let (ray, length) = (Ray::new(dot.pose.translation, direction), travel.length());
    if way_out(ray.origin, other, allowance)?.is_some_and(|out| out != ray.origin) {
        return Ok(Some(Touch { normal: Vector::ZERO, point: ray.origin, depth: 0.0, fraction: 0.0 }));
    }
    let (limit, mut first) = (Cell::new(limit), None);
    parts(dot, 0.0, (travel, &limit), other, allowance, |part| {
        if let Some(hit) = part.cast_ray_and_get_normal(other.pose, &ray, length, true)
            && hit.time_of_impact / length <= limit.get()
        {
            limit.set(hit.time_of_impact / length);
            let normal = if hit.time_of_impact > 0.0 { hit.normal.normalize_or_zero() } else { Vector::ZERO };
            let normal = if normal.dot(direction) > 0.0 { -normal } else { normal };
            first = Some(Touch {
                normal,
                point: ray.point_at(hit.time_of_impact),
                depth: 0.0,
                fraction: limit.get(),
            });
        }
    })?;
    Ok(first)
}
