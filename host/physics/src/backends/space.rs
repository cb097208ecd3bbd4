//! What is particular to 3D.

#[path = "shared/mod.rs"]
#[allow(clippy::duplicate_mod, reason = "parry's two crates have the same names and no trait in common")]
pub(super) mod shared;

use rapier3d as rapier;
use rapier3d::math::{AngVector, Pose, Rotation, Vector};
use rapier3d::parry::mass_properties::MassProperties;
use rapier3d::parry::shape::{Shape, SharedShape, TriMeshFlags};
use tickhost_schema::collision;

const DIMENSIONS: usize = 3;
/// So that nothing catches on the seam between two triangles, whichever way they face.
const MESH_FLAGS: TriMeshFlags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;

#[inline]
fn rotation(given: collision::Rotation) -> Rotation {
    match given {
        collision::Rotation::Quat(quat) if quat[..3] != [0.0; 3] => Some(Rotation::from_array(quat))
            .filter(|quat| quat.length_squared() > 1e-20)
            .map_or(Rotation::IDENTITY, Rotation::normalize),
        _ => Rotation::IDENTITY,
    }
}

fn rotation_for_room(rotation: Rotation) -> collision::Rotation {
    collision::Rotation::Quat(rotation.to_array())
}

fn spin(given: crate::Vector) -> AngVector {
    given.into()
}

fn spin_for_room(spin: AngVector) -> crate::Vector {
    spin.into()
}

fn spin_from(mass: &MassProperties, pose: &Pose, impulse: Vector, point: Vector) -> AngVector {
    mass.world_inv_inertia(&pose.rotation).mul_vec((point - mass.world_com(pose)).cross(impulse))
}

fn cuboid(half: Vector) -> SharedShape {
    SharedShape::cuboid(half.x, half.y, half.z)
}

fn region(_: Vec<Vector>, _: Vec<[u32; 2]>) -> Option<SharedShape> {
    None
}

fn as_region(_: &dyn Shape) -> Option<&rapier::parry::shape::Polyline> {
    None
}

fn hull_points(shape: &dyn Shape) -> usize {
    shape.as_convex_polyhedron().map_or(0, |hull| hull.points().len())
}

fn hull(points: &[Vector]) -> Option<SharedShape> {
    SharedShape::convex_hull(points)
}
