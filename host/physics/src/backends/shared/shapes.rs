//! From a schema's shapes to parry's.

use std::sync::Arc;

use tickhost_schema::collision::Shape;
use tickhost_schema::{ErrorCode, Result};

use super::parry::mass_properties::MassProperties;
use super::parry::shape::{SharedShape, Triangle};
use super::{DIMENSIONS, Vector, dimension, pose, vector};
use crate::{Body, PreparedShape};

pub fn prepare(shape: &Shape) -> Result<PreparedShape> {
    let points = |numbers: &[f32]| numbers.chunks(DIMENSIONS).map(vector).collect::<Vec<_>>();
    let made = match shape {
        Shape::Ball(radius) | Shape::Capsule { radius, length: 0.0 } => Some(SharedShape::ball(*radius)),
        Shape::Box(sizes) => Some(dimension::cuboid(vector(sizes) / 2.0)),
        Shape::Capsule { radius, length } => Some(SharedShape::capsule_y(length / 2.0, *radius)),
        Shape::Hull(numbers) => dimension::hull(&points(numbers)),
        Shape::Polyline(numbers) => polyline(points(numbers)),
        Shape::Region(outlines) => region(outlines.iter().map(|numbers| points(numbers))),
        Shape::Mesh { points: numbers, triangles } => mesh(points(numbers), triangles.as_chunks().0.to_vec()),
        Shape::HeightField { heights, columns, spacing } => height_field(heights, *columns, *spacing),
        _ => None,
    };
    let made = made.ok_or_else(|| ErrorCode::INVALID.because("the shape is degenerate: it has no extent"))?;
    Ok(Arc::new(made))
}

/// # Panics
/// If another backend prepared it.
pub fn unwrap(shape: &PreparedShape) -> &SharedShape {
    shape.downcast_ref().expect("a room has one backend")
}

/// Parts with no extent are common in exported levels, and have no normal, so they are left out.
fn polyline(mut points: Vec<Vector>) -> Option<SharedShape> {
    points.dedup_by(|a, b| a.distance_squared(*b) < 1e-12);
    (points.len() > 1).then(|| SharedShape::polyline(points, None))
}

fn region(outlines: impl Iterator<Item = Vec<Vector>>) -> Option<SharedShape> {
    let (mut points, mut segments) = (Vec::new(), Vec::new());
    for mut outline in outlines {
        outline.push(*outline.first()?);
        outline.dedup_by(|a, b| a.distance_squared(*b) < 1e-12);
        outline.pop();
        if outline.len() >= 3 {
            let (first, count) = (points.len() as u32, outline.len() as u32);
            segments.extend((0..count).map(|index| [first + index, first + (index + 1) % count]));
            points.append(&mut outline);
        }
    }
    (!points.is_empty()).then(|| dimension::region(points, segments))?
}

fn mesh(points: Vec<Vector>, mut triangles: Vec<[u32; 3]>) -> Option<SharedShape> {
    triangles.retain(|triangle| {
        let [a, b, c] = triangle.map(|index| points[index as usize]);
        Triangle::new(a, b, c).area() > 1e-12
    });
    SharedShape::trimesh_with_flags(points, triangles, dimension::MESH_FLAGS).ok()
}

/// As a polyline or a mesh, since parry's own height field has no contact query.
fn height_field(heights: &[f32], columns: Option<u32>, spacing: f32) -> Option<SharedShape> {
    let (count, width) = (heights.len() as u32, columns.unwrap_or(u32::MAX));
    let point = |(index, &y): (u32, &f32)| {
        vector(&[(index % width) as f32 * spacing, y, (index / width) as f32 * spacing])
    };
    let points = (0..).zip(heights).map(point).collect();
    if columns.is_none() {
        return polyline(points);
    }
    let corners = (0..count - width).filter(|index| index % width + 1 < width);
    mesh(points, corners.flat_map(|i| [[i, i + width, i + 1], [i + 1, i + width, i + width + 1]]).collect())
}

/// The body's mass, spread evenly over its solid colliders.
pub fn mass_of(body: &Body) -> MassProperties {
    let solid = body.colliders.iter().filter(|collider| !collider.declared.trigger);
    let mut mass: MassProperties = solid
        .map(|collider| unwrap(&collider.shape).mass_properties(1.0).transform_by(&pose(collider.offset)))
        .sum();
    mass.set_mass(body.settings.mass, true);
    mass
}
