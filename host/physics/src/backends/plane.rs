//! What is particular to 2D.

#[path = "shared/mod.rs"]
pub(super) mod shared;

use rapier2d as rapier;
use rapier2d::math::{AngVector, Pose, Rotation, Vector};
use rapier2d::parry::mass_properties::MassProperties;
use rapier2d::parry::shape::{SharedShape, TriMeshFlags};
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
