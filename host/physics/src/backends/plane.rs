//! What is particular to 2D.

#[path = "shared/mod.rs"]
pub(super) mod shared;

use rapier2d as rapier;
use rapier2d::math::{AngVector, Pose, Rotation, Vector};
use rapier2d::parry::mass_properties::MassProperties;
use rapier2d::parry::shape::{Polyline, PolylineFlags, Shape, SharedShape, TriMeshFlags};
use tickhost_schema::collision;

const DIMENSIONS: usize = 2;
const MESH_FLAGS: TriMeshFlags = TriMeshFlags::empty();

#[inline]
fn rotation(given: collision::Rotation) -> Rotation {
    match given {
        collision::Rotation::Angle(angle) if angle != 0.0 => Rotation::new(angle),
        _ => Rotation::IDENTITY,
    }
}

fn rotation_for_room(rotation: Rotation) -> collision::Rotation {
    collision::Rotation::Angle(rotation.angle())
}

fn spin(given: crate::Vector) -> AngVector {
    given[2]
}

fn spin_for_room(spin: AngVector) -> crate::Vector {
    [0.0, 0.0, spin]
}

fn spin_from(mass: &MassProperties, pose: &Pose, impulse: Vector, point: Vector) -> AngVector {
    mass.world_inv_inertia(&pose.rotation) * (point - mass.world_com(pose)).perp_dot(impulse)
}

fn cuboid(half: Vector) -> SharedShape {
    SharedShape::cuboid(half.x, half.y)
}

fn region(points: Vec<Vector>, segments: Vec<[u32; 2]>) -> Option<SharedShape> {
    Some(SharedShape::new(Polyline::with_flags(points, Some(segments), PolylineFlags::ORIENTED)))
}

fn as_region(shape: &dyn Shape) -> Option<&Polyline> {
    shape.as_polyline().filter(|line| line.flags().contains(PolylineFlags::ORIENTED))
}

fn hull_points(shape: &dyn Shape) -> usize {
    shape.as_convex_polygon().map_or(0, |hull| hull.points().len())
}

/// parry's own `convex_hull` drops each corner that is nearly flat, which for a fine circle is all of them.
fn hull(points: &[Vector]) -> Option<SharedShape> {
    SharedShape::convex_polyline_unmodified(rapier::parry::transformation::convex_hull(points))
}
