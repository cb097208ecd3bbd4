//! Collision and rigid bodies for a tickhost room, in 2D and 3D.
//!
//! A [`Backend`] is a cache. The room holds every body, pose and velocity, tells the backend what changed,
//! and refills it after a rollback. With the `backends` feature, [`builtin`] makes the one that a schema
//! asks for, on parry and rapier.
//!
//! Vectors have three numbers everywhere. In 2D `z` is 0, and a spin is in `z`.

#[cfg(feature = "backends")]
mod backends;
mod body;
mod character;
mod findings;

use std::sync::Arc;

pub use body::{Body, BodyKey, Collider, Motion, Placement, Pose, PreparedShape, Vector};
pub use character::{Slid, Walk, slide};
pub use findings::{Contact, Filter, Hit, Moved, Probe, Side, Step};
use tickhost_schema::collision::Shape;
use tickhost_schema::{Result, Schema};

/// Finds contacts, answers queries, and may move bodies.
///
/// The room checks all that it passes in: numbers are finite, and shapes have passed [`Shape::check`]. The same
/// calls in the same order must give the same results, bit for bit. Nothing can interrupt these calls, so
/// each must bound its work by `max_pairs`. If one panics, the room logs it and refills the backend.
pub trait Backend: Send {
    /// Does the costly part of a shape once, however many bodies use it and however often they are put.
    fn prepare(&self, shape: &Shape) -> Result<PreparedShape>;

    /// Forgets every body.
    fn clear(&mut self);

    /// Adds a body, or replaces what the key stood for.
    fn put(&mut self, key: BodyKey, placement: Placement);

    /// Does nothing for a key with no body, as does [`Backend::move_to`].
    fn remove(&mut self, key: BodyKey);

    /// The game has written this pose, which may be the same as before.
    fn move_to(&mut self, key: BodyKey, pose: Pose);

    /// Advances by `dt` seconds, and fills `out`, which is empty.
    fn step(&mut self, dt: f32, max_pairs: usize, out: &mut Step);

    /// What the probe overlaps, in any order.
    fn overlaps(&mut self, probe: Probe<'_>, filter: Filter, max_pairs: usize) -> Result<Vec<Hit>>;

    /// What the probe meets as it moves by `travel`, in any order. A shape doesn't meet what it starts in and
    /// moves out of. Unless `all` is set, hits beyond the nearest may be left out.
    fn cast(
        &mut self,
        probe: Probe<'_>,
        travel: Vector,
        filter: Filter,
        all: bool,
        max_pairs: usize,
    ) -> Result<Vec<Hit>>;

    /// How much faster a body spins after an impulse at a point of the world.
    fn spin_from(&self, key: BodyKey, impulse: Vector, point: Vector) -> Vector;
}

/// Makes a room's backend, for a schema that has `collision`.
#[derive(Clone)]
pub struct BackendFactory(Arc<Make>);

type Make = dyn Fn(&Schema) -> Result<Box<dyn Backend>> + Send + Sync;

impl BackendFactory {
    pub fn new(make: impl Fn(&Schema) -> Result<Box<dyn Backend>> + Send + Sync + 'static) -> Self {
        Self(Arc::new(make))
    }

    pub fn make(&self, schema: &Schema) -> Result<Box<dyn Backend>> {
        (self.0)(schema)
    }
}

impl Default for BackendFactory {
    fn default() -> Self {
        Self::new(builtin)
    }
}

impl std::fmt::Debug for BackendFactory {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("BackendFactory")
    }
}

/// The backend that the schema names, in its dimensions.
pub fn builtin(schema: &Schema) -> Result<Box<dyn Backend>> {
    #[cfg(feature = "backends")]
    if let Some(collision) = &schema.collision {
        return Ok(backends::make(collision, schema.dimensions));
    }
    let needs = "`collision` in its schema, and the `backends` feature of tickhost-physics";
    Err(tickhost_schema::ErrorCode::DENIED.because(format!("a backend for {} needs {needs}", schema.name)))
}
