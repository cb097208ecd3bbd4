//! What a room gives its backend.

use std::any::Any;
use std::sync::Arc;

use tickhost_schema::EntityId;
use tickhost_schema::collision::{self, Rotation};

pub type Vector = [f32; 3];

/// What [`Backend::prepare`](crate::Backend::prepare) made of a shape. Only that backend looks inside.
pub type PreparedShape = Arc<dyn Any + Send + Sync>;

/// A small number for a body, fit to index an array. It is used again after the body is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BodyKey(pub u32);

/// A quaternion need not have length 1, and one of length 0 stands for no rotation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub position: Vector,
    pub rotation: Rotation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    pub velocity: Vector,
    /// Radians a second around each axis.
    pub spin: Vector,
    /// For a fast body, where its way starts: where the last step left it, or where it appeared since.
    pub origin: Vector,
}

/// An entity's colliders, and how they move. Entities of a kind share one until the game changes theirs.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Body {
    pub settings: collision::Body,
    /// Whether its entity has a rotation. Without one, a dynamic body doesn't turn.
    pub turns: bool,
    /// By rising number.
    pub colliders: Vec<Collider>,
}

#[derive(Clone)]
pub struct Collider {
    pub number: u8,
    pub declared: Arc<collision::Collider>,
    /// A hash of `declared`, which may be a large mesh.
    pub fingerprint: u64,
    pub shape: PreparedShape,
    /// In its body's frame.
    pub offset: Pose,
    /// Two colliders meet if each one's mask has a bit of the other's layer.
    pub layer: u32,
    pub mask: u32,
}

/// A body in the world.
#[derive(Clone)]
pub struct Placement {
    pub entity: EntityId,
    pub body: Arc<Body>,
    pub pose: Pose,
    pub motion: Motion,
    /// Whether it was created or teleported since it was last put, so that it pushed nothing on its way here.
    pub appeared: bool,
}
