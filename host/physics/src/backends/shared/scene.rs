//! The bodies and their colliders, and where each is kept.
//!
//! A collider that has moved lately is loose, and each step sweeps all that are. One that has lain still,
//! or is static, is in a tree, and costs a step nothing until something loose comes near.

use std::collections::BTreeSet;

use tickhost_schema::collision::{Collision, Engine, Mode};

use super::parry::bounding_volume::{Aabb, BoundingVolume};
use super::parry::shape::SharedShape;
use super::tree::Tree;
use super::{DIMENSIONS, Pose, Vector, pose, shapes, vector};
use crate::backends::sweep::{Bounds, Sweep};
use crate::{BodyKey, Contact, Placement, Side};

const NONE: u32 = u32::MAX;
/// A collider may rest once it has lain still for this many steps.
const STILL_STEPS: u32 = 16;
/// Each time some come to rest, every loose one must look around again. So a few wait for others.
const SETTLE_EVERY: u32 = 32;

#[derive(Default)]
pub struct Scene {
    /// By key.
    members: Vec<Option<Member>>,
    pub pieces: Vec<Piece>,
    free: Vec<u32>,
    pub loose: Vec<Loose>,
    /// By [`Home`]. Only queries use the loose one.
    pub trees: [Tree; 3],
    /// Rises when a collider enters the resting or the static tree.
    pub generation: u32,
    steps: u32,
    pub dynamic_bodies: usize,
    /// Fast bodies that are away from their origin. A key may be here twice.
    pub under_way: Vec<BodyKey>,
    /// Fast bodies that were created or teleported since the last step.
    pub appeared: BTreeSet<BodyKey>,
    /// How near counts as touching, for a body that the solver or a sweep has put there.
    pub tolerance: f32,
    pub rigid: bool,

    pub sweep: Sweep<DIMENSIONS>,
    pub boxes: Vec<Bounds<DIMENSIONS>>,
    /// Pieces that may touch.
    pub pairs: Vec<[u32; 2]>,
    /// The last step's contacts with their pieces, of which those between still pieces hold again.
    pub known: Vec<([u32; 2], Contact)>,
}

struct Member {
    placement: Placement,
    first_piece: u32,
    /// Here, to spare each move a look at the body.
    fast: bool,
}

/// One collider in the world. What the test of a pair reads comes first, so that in 2D it is one cache line.
#[repr(C, align(64))]
pub struct Piece {
    pub side: Side,
    pub layer: u32,
    pub mask: u32,
    /// 0 unless it is a ball.
    pub radius: f32,
    pub skin: f32,
    pub trigger: bool,
    pub mode: Mode,
    pub fast: bool,
    /// None for a free slot.
    pub home: Option<Home>,
    pub pose: Pose,
    /// Whether its pose is its body's.
    centred: bool,
    next: u32,
    /// Its place in `loose`.
    spot: u32,
    /// Around its shape and its skin.
    pub bounds: Aabb,
    pub shape: SharedShape,
    moved_at: u32,
    /// How far it went when it last moved.
    pub stride: Vector,
}

/// What each step reads of a loose piece, kept apart so that it needn't read the piece.
pub struct Loose {
    pub index: u32,
    pub fast: bool,
    pub bounds: Aabb,
    /// A box with nothing in it that rests or is static, as of `cleared_in`, a generation.
    pub clearing: Aabb,
    pub cleared_in: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Loose,
    Resting,
    Static,
}

impl Piece {
    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        (self.layer & other.mask != 0) & (other.layer & self.mask != 0) & (self.side.key != other.side.key)
    }

    #[inline]
    fn place(&mut self, pose: Pose) {
        self.stride = pose.translation - self.pose.translation;
        self.pose = pose;
        self.bounds = match self.radius > 0.0 {
            true => Aabb::from_half_extents(pose.translation, Vector::splat(self.radius + self.skin)),
            false => self.shape.compute_aabb(&pose).loosened(self.skin),
        };
    }
}

impl Scene {
    pub fn new(collision: &Collision) -> Self {
        let (tolerance, rigid) = (0.005 * collision.unit, collision.backend == Engine::Rigid);
        Self { tolerance, rigid, ..Self::default() }
    }

    pub fn placement(&self, key: BodyKey) -> Option<&Placement> {
        Some(&self.members.get(key.0 as usize)?.as_ref()?.placement)
    }

    pub fn placement_mut(&mut self, key: BodyKey) -> Option<&mut Placement> {
        Some(&mut self.members.get_mut(key.0 as usize)?.as_mut()?.placement)
    }

    pub fn keys(&self) -> impl Iterator<Item = BodyKey> {
        (0..).map(BodyKey).zip(&self.members).filter_map(|(key, member)| member.as_ref().map(|_| key))
    }

    /// In the order of the body's colliders.
    pub fn pieces_of(&self, key: BodyKey) -> impl Iterator<Item = u32> {
        let first =
            self.members.get(key.0 as usize).and_then(Option::as_ref).map(|member| member.first_piece);
        let known = |index: u32| (index != NONE).then_some(index);
        std::iter::successors(first.and_then(known), move |&index| known(self.pieces[index as usize].next))
    }

    pub fn put(&mut self, key: BodyKey, placement: Placement) {
        if placement.body.settings.fast && placement.motion.origin != placement.pose.position {
            self.under_way.push(key);
        }
        self.appeared.extend((placement.body.settings.fast && placement.appeared).then_some(key));
        let same = |old: &&mut Placement| {
            old.entity == placement.entity && std::sync::Arc::ptr_eq(&old.body, &placement.body)
        };
        if let Some(old) = self.placement_mut(key).filter(same) {
            *old = placement;
            return self.place(key);
        }
        self.remove(key);
        let settings = placement.body.settings;
        let solved = self.rigid && settings.mode == Mode::Dynamic;
        let mut first_piece = NONE;
        for collider in placement.body.colliders.iter().rev() {
            let shape = shapes::unwrap(&collider.shape).clone();
            let piece = Piece {
                side: Side { entity: placement.entity, collider: collider.number, key },
                pose: pose(placement.pose),
                bounds: Aabb::new_invalid(),
                radius: shape.as_ball().map_or(0.0, |ball| ball.radius),
                shape,
                skin: if (solved || settings.fast) && !collider.declared.trigger {
                    2.0 * self.tolerance
                } else {
                    0.0
                },
                layer: collider.layer,
                mask: collider.mask,
                trigger: collider.declared.trigger,
                mode: settings.mode,
                fast: settings.fast,
                home: None,
                centred: pose(collider.offset) == Pose::IDENTITY,
                next: first_piece,
                spot: NONE,
                moved_at: 0,
                stride: Vector::ZERO,
            };
            first_piece = self.free.pop().unwrap_or(self.pieces.len() as u32);
            match self.pieces.get_mut(first_piece as usize) {
                Some(slot) => *slot = piece,
                None => self.pieces.push(piece),
            }
        }
        self.dynamic_bodies += usize::from(settings.mode == Mode::Dynamic);
        if self.members.len() <= key.0 as usize {
            self.members.resize_with(key.0 as usize + 1, || None);
        }
        self.members[key.0 as usize] = Some(Member { placement, first_piece, fast: settings.fast });
        self.place(key);
    }

    pub fn remove(&mut self, key: BodyKey) {
        for index in self.pieces_of(key).collect::<Vec<_>>() {
            self.rehome(index, None);
            // A large mesh shouldn't wait for the slot's next use.
            self.pieces[index as usize].shape = SharedShape::ball(0.0);
            self.free.push(index);
        }
        if let Some(member) = self.members.get_mut(key.0 as usize).and_then(Option::take) {
            self.dynamic_bodies -= usize::from(member.placement.body.settings.mode == Mode::Dynamic);
        }
    }

    /// Returns whether that is a change.
    #[inline]
    pub fn move_to(&mut self, key: BodyKey, pose: crate::Pose) -> bool {
        let Some(Some(Member { placement, fast, .. })) = self.members.get_mut(key.0 as usize) else {
            return false;
        };
        let old = std::mem::replace(&mut placement.pose, pose);
        if old == pose {
            return false;
        }
        if *fast && old.position == placement.motion.origin {
            self.under_way.push(key);
        }
        self.place(key);
        true
    }

    /// From a fast body's position back to its origin.
    pub fn way_back(&self, key: BodyKey) -> Vector {
        self.placement(key)
            .map_or(Vector::ZERO, |body| vector(&body.motion.origin) - vector(&body.pose.position))
    }

    /// Puts a body's pieces where it is.
    #[inline]
    fn place(&mut self, key: BodyKey) {
        let Some(member) = &self.members[key.0 as usize] else { return };
        let (body_pose, mut index, mut nth) = (pose(member.placement.pose), member.first_piece, 0);
        while let Some(piece) = self.pieces.get_mut(index as usize) {
            let offset =
                || Some(pose(self.members[key.0 as usize].as_ref()?.placement.body.colliders[nth].offset));
            piece.place(if piece.centred {
                body_pose
            } else {
                body_pose * offset().unwrap_or(Pose::IDENTITY)
            });
            piece.moved_at = self.steps;
            let next = piece.next;
            match (piece.home, piece.mode) {
                (Some(Home::Loose), _) => {
                    self.loose[piece.spot as usize].bounds = piece.bounds;
                    self.trees[Home::Loose as usize].touch(index);
                }
                (_, Mode::Static) => self.add_static(index),
                _ => self.rehome(index, Some(Home::Loose)),
            }
            (index, nth) = (next, nth + 1);
        }
    }

    /// What rests near a static piece, or touched it, must be looked at again.
    fn add_static(&mut self, index: u32) {
        self.rehome(index, Some(Home::Static));
        self.pieces[index as usize].moved_at = self.steps;
        self.update_tree(Home::Resting);
        let (tree, bounds) = (&self.trees[Home::Resting as usize].bvh, self.pieces[index as usize].bounds);
        for near in tree.intersect_aabb(&bounds).collect::<Vec<_>>() {
            self.rehome(near, Some(Home::Loose));
        }
    }

    fn rehome(&mut self, index: u32, home: Option<Home>) {
        let piece = &mut self.pieces[index as usize];
        let (old, spot) = (std::mem::replace(&mut piece.home, home), piece.spot);
        [old, home].into_iter().flatten().for_each(|home| self.trees[home as usize].touch(index));
        if home == Some(Home::Loose) {
            (piece.spot, piece.moved_at) = (self.loose.len() as u32, self.steps);
            let (fast, bounds) = (piece.fast, piece.bounds);
            self.loose.push(Loose { index, fast, bounds, clearing: Aabb::new_invalid(), cleared_in: 0 });
        } else if home.is_some() {
            self.generation = self.generation.wrapping_add(1);
        }
        if old == Some(Home::Loose) {
            self.loose.swap_remove(spot as usize);
            self.loose
                .get(spot as usize)
                .into_iter()
                .for_each(|filler| self.pieces[filler.index as usize].spot = spot);
        }
    }

    pub fn update_tree(&mut self, home: Home) {
        let bounds = |index: u32| {
            Some(&self.pieces[index as usize])
                .filter(|piece| piece.home == Some(home))
                .map(|piece| piece.bounds)
        };
        self.trees[home as usize].update(bounds);
    }

    /// Whether the last step's contacts of this piece with others like it still hold.
    pub fn lies_still(&self, index: u32) -> bool {
        let piece = &self.pieces[index as usize];
        piece.home == Some(Home::Resting) || piece.home == Some(Home::Static) && piece.moved_at != self.steps
    }

    /// Ends a step, and lets what has lain still rest.
    pub fn settle(&mut self) {
        self.appeared.clear();
        self.steps = self.steps.wrapping_add(1);
        if self.steps.is_multiple_of(SETTLE_EVERY) {
            let is_still =
                |index: &u32| self.steps.wrapping_sub(self.pieces[*index as usize].moved_at) > STILL_STEPS;
            for index in self.loose.iter().map(|loose| loose.index).filter(is_still).collect::<Vec<_>>() {
                self.rehome(index, Some(Home::Resting));
            }
        }
    }
}
