//! Moves dynamic bodies, with rapier. It has a copy of the scene's solid colliders.

use std::collections::BTreeMap;
use std::sync::Arc;

use tickhost_schema::EntityId;
use tickhost_schema::collision::{Collision, Mode};

use super::geometry::{self, Placed, Touch};
use super::parry::bounding_volume::{Aabb, BoundingVolume};
use super::rapier::prelude::{
    Collider, ColliderBuilder, Group, InteractionGroups, InteractionTestMode, LockedAxes, PhysicsWorld,
    RigidBody, RigidBodyBuilder, RigidBodyHandle,
};
use super::scene::{Piece, Scene};
use super::{Allowance, Crowded, Pose, Vector, dimension, pose, shapes, vector, vector_for_room};
use crate::{Body, BodyKey, Contact, Motion, Moved, Placement, Step};

/// A longer step is split, up to a point, since stacks wobble at the 20 Hz of a typical room.
const MAX_SUBSTEP_SECONDS: f32 = 1.0 / 59.0;
const MAX_SUBSTEPS: f32 = 8.0;
/// Metres a second. rapier's own limit is below a bullet's speed.
const MAX_SPEED: f32 = 1e5;
/// What rapier adds to each side of a box, in metres.
const MARGIN: f32 = 0.05;
/// rapier keeps a record for two boxes that overlap, even if neither moves. That is all that they cost.
const STILL_PAIRS_PER_PAIR: usize = 16;
/// In a mesh that is finer than this along one substep's way, a fast body has only rapier to stop it.
const MAX_PARTS_ON_THE_WAY: usize = 256;

pub struct Solver {
    world: PhysicsWorld,
    twins: BTreeMap<BodyKey, Twin>,
    /// What has changed in the scene, and whether it jumped.
    changes: BTreeMap<BodyKey, bool>,
    /// The scene's generation when all its pairs were last counted.
    counted: Option<u32>,
}

struct Twin {
    handle: RigidBodyHandle,
    entity: EntityId,
    body: Arc<Body>,
}

/// By its body and its place in that, since a body that is removed and put back may get other pieces.
fn piece_of<'a>(collider: &Collider, scene: &'a Scene) -> &'a Piece {
    let index = scene.pieces_of(BodyKey(collider.user_data as u32)).nth((collider.user_data >> 32) as usize);
    &scene.pieces[index.expect("twins are brought up to date before each step") as usize]
}

impl Solver {
    pub fn new(collision: &Collision, scene: &Scene) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = collision.gravity.as_deref().map_or(Vector::ZERO, vector);
        world.integration_parameters.length_unit = collision.unit;
        world.integration_parameters.normalized_max_linear_velocity = MAX_SPEED;
        Self {
            world,
            twins: BTreeMap::new(),
            changes: scene.keys().map(|key| (key, true)).collect(),
            counted: None,
        }
    }

    pub fn note(&mut self, key: BodyKey, jumped: bool) {
        *self.changes.entry(key).or_default() |= jumped;
    }

    /// Counts the pairs that the step could make, before rapier sees any. It leaves them in the scene.
    pub fn check_crowding(&mut self, scene: &mut Scene, dt: f32, max_pairs: usize) -> Result<(), Crowded> {
        let margin = MARGIN * self.world.integration_parameters.length_unit;
        if self.counted != Some(scene.generation) {
            scene.count_all_pairs(margin, &mut Allowance(max_pairs.saturating_mul(STILL_PAIRS_PER_PAIR)))?;
            self.counted = Some(scene.generation);
        }
        let mut allowance = Allowance(max_pairs);
        // Twice, since the boxes of what lies still have none.
        scene.find_pairs(&mut allowance, |scene, loose| {
            let (bounds, travel) = self.reach(scene, &scene.pieces[loose.index as usize], dt);
            bounds.merged(&bounds.translated(travel)).loosened(2.0 * margin)
        })?;
        for pair in &scene.pairs {
            let mut pair = pair.map(|index| &scene.pieces[index as usize]);
            pair.sort_by_key(|piece| piece.mode != Mode::Dynamic);
            let [body, other] = pair;
            if body.mode == Mode::Dynamic && body.meets(other) {
                let (bounds, travel) = self.reach(scene, body, dt);
                let slack = (bounds.half_extents() - body.bounds.half_extents()).max_element() + 2.0 * margin;
                geometry::count_parts(body.placed(), slack, travel, other.placed(), &mut allowance)?;
            }
        }
        Ok(())
    }

    /// A box around a piece however it turns in this step, and how far that may shift.
    fn reach(&self, scene: &Scene, piece: &Piece, dt: f32) -> (Aabb, Vector) {
        let key = piece.side.key;
        let Some(Placement { body, motion, pose: at, .. }) = scene.placement(key) else {
            return (piece.bounds, Vector::ZERO);
        };
        let (at, twin) = (pose(*at), self.twins.get(&key).filter(|_| self.changes.get(&key) == Some(&false)));
        let (turns, travel) = match (piece.mode, twin.map(|twin| self.world.bodies[twin.handle].position())) {
            (Mode::Dynamic, _) => (
                body.turns,
                (vector(&motion.velocity) + self.world.gravity * body.settings.gravity_scale * dt) * dt,
            ),
            (_, Some(from)) => (from.rotation != at.rotation, from.translation - at.translation),
            (_, None) => (false, Vector::ZERO),
        };
        let sphere = piece.shape.compute_bounding_sphere(&piece.pose);
        let radius = Vector::splat(sphere.center.distance(at.translation) + sphere.radius + piece.skin);
        (if turns { Aabb::from_half_extents(at.translation, radius) } else { piece.bounds }, travel)
    }

    pub fn step(&mut self, scene: &mut Scene, dt: f32, out: &mut Step) {
        out.moved.iter().for_each(|moved| self.note(moved.key, false));
        let mut driven = Vec::new();
        for (key, jumped) in std::mem::take(&mut self.changes) {
            let (Some(handle), Some(Placement { pose: to, motion, body, .. })) =
                (self.twin(key, scene), scene.placement(key))
            else {
                continue;
            };
            let (twin, to) = (&mut self.world.bodies[handle], pose(*to));
            if twin.is_kinematic() && !jumped {
                driven.push((handle, *twin.position(), to));
                continue;
            }
            twin.set_position(to, true);
            if twin.is_dynamic() {
                twin.set_linvel(vector(&motion.velocity), true);
                twin.set_angvel(dimension::spin(if body.turns { motion.spin } else { [0.0; 3] }), true);
            }
        }

        let substeps = (dt / MAX_SUBSTEP_SECONDS).ceil().clamp(1.0, MAX_SUBSTEPS);
        self.world.integration_parameters.dt = dt / substeps;
        let mut awake = BTreeMap::new();
        for substep in 1..=substeps as u32 {
            for (handle, from, to) in &driven {
                let now =
                    if substep == substeps as u32 { *to } else { from.lerp(to, substep as f32 / substeps) };
                self.world.bodies[*handle].set_next_kinematic_position(now);
            }
            let is_fast = |(_, twin): &(_, &RigidBody)| twin.is_ccd_enabled();
            let fast =
                self.world.active_bodies().filter(is_fast).map(|(handle, twin)| (handle, *twin.position()));
            let fast: Vec<_> = fast.collect();
            self.world.step();
            fast.into_iter().for_each(|(handle, start)| self.hold_back(handle, start, scene));
            for (handle, twin) in self.world.active_bodies().filter(|(_, twin)| twin.is_dynamic()) {
                awake.insert(BodyKey(twin.user_data as u32), handle);
                self.report_pushes(twin, scene, out);
            }
        }
        // rapier turns off a body whose numbers aren't finite. The room still has its last good ones.
        for &handle in self.world.quarantine().bodies() {
            let key = BodyKey(self.world.bodies[handle].user_data as u32);
            awake.insert(key, handle);
        }
        awake
            .into_iter()
            .for_each(|(key, handle)| Self::report_move(key, &mut self.world.bodies[handle], scene, out));
    }

    /// The body's twin, which is made anew if the body isn't the one that it was.
    fn twin(&mut self, key: BodyKey, scene: &Scene) -> Option<RigidBodyHandle> {
        let (placement, mut last_pose) = (scene.placement(key), None);
        if let Some(twin) = self.twins.get(&key) {
            if placement.is_some_and(|now| now.entity == twin.entity && Arc::ptr_eq(&now.body, &twin.body)) {
                return Some(twin.handle);
            }
            let old = self.world.remove_body(twin.handle);
            last_pose = old
                .filter(|_| placement.is_some_and(|now| now.entity == twin.entity))
                .map(|old| *old.position());
            self.twins.remove(&key);
        }
        let Placement { entity, body, pose: at, .. } = placement?;
        let settings = body.settings;
        if settings.mode != Mode::Dynamic && body.colliders.iter().all(|collider| collider.declared.trigger) {
            return None;
        }
        let builder = match settings.mode {
            Mode::Dynamic => RigidBodyBuilder::dynamic()
                .additional_mass_properties(shapes::mass_of(body))
                .locked_axes(if body.turns { LockedAxes::empty() } else { LockedAxes::ROTATION_LOCKED })
                .gravity_scale(settings.gravity_scale)
                .linear_damping(settings.linear_damping)
                .angular_damping(settings.angular_damping)
                .ccd_enabled(settings.fast),
            Mode::Static => RigidBodyBuilder::fixed(),
            _ => RigidBodyBuilder::kinematic_position_based(),
        };
        let handle =
            self.world.insert_body(builder.pose(last_pose.unwrap_or(pose(*at))).user_data(key.0.into()));
        for (collider, nth) in body.colliders.iter().zip(0..).filter(|(c, _)| !c.declared.trigger) {
            let [layer, mask] = [collider.layer, collider.mask].map(Group::from_bits_retain);
            let builder = ColliderBuilder::new(shapes::unwrap(&collider.shape).clone())
                .position(pose(collider.offset))
                .collision_groups(InteractionGroups::new(layer, mask, InteractionTestMode::And))
                .density(0.0)
                .friction(collider.declared.friction)
                .restitution(collider.declared.restitution)
                .restitution_combine_rule(super::rapier::prelude::CoefficientCombineRule::Max)
                .user_data(nth << 32 | u128::from(key.0));
            self.world.insert_collider(builder, Some(handle));
        }
        self.twins.insert(key, Twin { handle, entity: *entity, body: body.clone() });
        Some(handle)
    }

    /// rapier stops a fast body so deep in a thin wall that it can come out on the far side. This puts it
    /// back at the surface with its velocity, for the next substep to bounce or stop.
    fn hold_back(&mut self, handle: RigidBodyHandle, start: Pose, scene: &Scene) {
        let twin = &self.world.bodies[handle];
        let (travel, mut fraction) = (twin.translation() - start.translation, 1.0f32);
        for &own in twin.colliders() {
            let collider = &self.world.colliders[own];
            let Some(offset) = collider.position_wrt_parent() else { continue };
            let mover = Placed { shape: collider.shape(), pose: &(start * *offset) };
            for pair in self.world.contact_pairs_with(own) {
                let other = &self.world.colliders
                    [if pair.collider1 == own { pair.collider2 } else { pair.collider1 }];
                let [piece, wall] = [collider, other].map(|collider| piece_of(collider, scene));
                let placed = Placed { shape: other.shape(), pose: other.position() };
                if wall.mode != Mode::Dynamic
                    && piece.meets(wall)
                    && let Ok(Some(touch)) = geometry::cast(
                        mover,
                        (travel, fraction),
                        0.0,
                        placed,
                        &mut Allowance(MAX_PARTS_ON_THE_WAY),
                    )
                    && (touch.fraction - 1.0) * travel.dot(touch.normal) > mover.shape.ccd_thickness() / 4.0
                {
                    fraction = touch.fraction;
                }
            }
        }
        if fraction < 1.0 {
            self.world.bodies[handle].set_translation(start.translation + travel * fraction, true);
        }
    }

    /// A body can strike another and bounce clear within one step, and that is a contact too.
    fn report_pushes(&self, twin: &RigidBody, scene: &Scene, out: &mut Step) {
        for pair in twin.colliders().iter().flat_map(|&collider| self.world.contact_pairs_with(collider)) {
            let Some((manifold, deepest)) =
                pair.find_deepest_contact().filter(|_| pair.total_impulse_magnitude() > 0.0)
            else {
                continue;
            };
            let colliders = [pair.collider1, pair.collider2].map(|handle| &self.world.colliders[handle]);
            let [a, b] = colliders.map(|collider| piece_of(collider, scene));
            // Two dynamic bodies that touch are awake together, so the first reports for both.
            if a.mode == Mode::Dynamic && u128::from(a.side.key.0) != twin.user_data {
                continue;
            }
            // The one that isn't dynamic has kept still, so its point is the better one.
            let point = match a.mode == Mode::Dynamic {
                true => colliders[1].position() * deepest.local_p2,
                false => colliders[0].position() * deepest.local_p1,
            };
            let touch = Touch {
                normal: -manifold.data.normal,
                point,
                depth: (-deepest.dist).max(0.0),
                fraction: 0.0,
            };
            let impulse = pair.total_impulse_magnitude();
            let is_finite = (touch.normal + point).is_finite() && impulse.is_finite();
            out.contacts.extend(is_finite.then(|| Contact { impulse, ..a.contact(b, touch) }));
        }
    }

    fn report_move(key: BodyKey, twin: &mut RigidBody, scene: &mut Scene, out: &mut Step) {
        let Some(placement) = scene.placement_mut(key) else { return };
        let position = vector_for_room(twin.translation());
        let rotation = if placement.body.turns {
            dimension::rotation_for_room(*twin.rotation())
        } else {
            placement.pose.rotation
        };
        let (velocity, spin) = (vector_for_room(twin.linvel()), dimension::spin_for_room(twin.angvel()));
        placement.motion = Motion { velocity, spin, ..placement.motion };
        let moved = Moved { key, pose: crate::Pose { position, rotation }, motion: placement.motion };
        scene.move_to(key, moved.pose);
        out.moved.push(moved);
        if !twin.is_enabled() {
            twin.set_enabled(true);
        }
    }
}
