//! What a backend is asked, and what it finds.

use tickhost_schema::EntityId;

use crate::{BodyKey, Motion, Pose, PreparedShape, Vector};

/// One collider of one entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Side {
    pub entity: EntityId,
    pub collider: u8,
    pub key: BodyKey,
}

/// Two colliders that touch, or did during the step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The lower entity id comes first.
    pub sides: [Side; 2],
    /// It pushes the first away from the second.
    pub normal: Vector,
    pub point: Vector,
    pub depth: f32,
    /// How hard a solver pushed them apart.
    pub impulse: f32,
    /// Whether either is a trigger.
    pub trigger: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moved {
    pub key: BodyKey,
    pub pose: Pose,
    pub motion: Motion,
}

#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Step {
    /// Bodies whose pose or motion the step changed.
    pub moved: Vec<Moved>,
    /// In any order. If a pair is there twice, the first counts, with the sum of the impulses.
    pub contacts: Vec<Contact>,
    /// There were more than `max_pairs`, so the rest means nothing. If `moved` isn't empty, the room refills
    /// the backend.
    pub crowded: bool,
}

/// What a query looks with.
#[derive(Clone, Copy)]
pub struct Probe<'a> {
    /// A convex shape, or none for a point.
    pub shape: Option<&'a PreparedShape>,
    pub pose: Pose,
    /// A shape that is cast stops this far short.
    pub gap: f32,
}

/// What a query can find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Filter {
    /// A collider must be in one of these layers.
    pub mask: u32,
    pub triggers: bool,
    pub ignore: EntityId,
}

impl Default for Filter {
    /// Every solid collider.
    fn default() -> Self {
        Self { mask: u32::MAX, triggers: false, ignore: EntityId::NONE }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub side: Side,
    /// How much of its way a cast had gone. For an overlap it is 0.
    pub fraction: f32,
    /// It pushes the probe away from the collider. It is zero for a point that starts inside.
    pub normal: Vector,
    pub point: Vector,
    /// How deep an overlap is. For a cast it is 0.
    pub depth: f32,
}

impl Hit {
    /// Nearest first, and then by entity and collider, so that no order depends on a backend's history.
    pub fn sort(hits: &mut [Self]) {
        hits.sort_unstable_by(|a, b| a.fraction.total_cmp(&b.fraction).then(a.side.cmp(&b.side)));
    }
}
