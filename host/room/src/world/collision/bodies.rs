//! Changing an entity's colliders, body and motion.

use std::sync::Arc;

use tickhost_physics::{Body, BodyKey, Collider, Motion, Pose, Vector};
use tickhost_schema::collision::{self, MAX_COLLIDERS, MAX_POSITION, Rotation};
use tickhost_schema::{EntityId, ErrorCode, Kind, Result, Schema};
use xxhash_rust::xxh3::xxh3_64;

use super::{Physics, no_collision, within_reach};
use crate::World;
use crate::registry::{BODY_BYTES, Place};
use crate::world::journal::Undo;

/// On each axis, for a velocity and for a spin.
pub(super) const MAX_SPEED: f64 = 1e7;

pub(super) fn bytes_of(body: &Body) -> usize {
    BODY_BYTES
        + body.colliders.iter().map(|collider| BODY_BYTES + collider.declared.shape.bytes()).sum::<usize>()
}

/// Recordings hold this, so a new property may add bytes only where it isn't at its default.
fn fingerprint(declared: &collision::Collider, offset: &Pose, [layer, mask]: [u32; 2]) -> u64 {
    let turn = match &offset.rotation {
        Rotation::Angle(angle) => std::slice::from_ref(angle),
        Rotation::Quat(quat) => &quat[..],
    };
    let floats = [&offset.position[..], turn, &[declared.friction, declared.restitution]].concat();
    let mut bytes: Vec<_> = floats.iter().flat_map(|x| x.to_le_bytes()).collect();
    bytes.extend([layer, mask, declared.trigger.into()].map(u32::to_le_bytes).as_flattened());
    declared.shape.put(&mut bytes);
    xxh3_64(&bytes)
}

impl Physics {
    pub(super) fn declared_body(&mut self, schema: &Schema, kind: &Kind) -> Result<Option<Arc<Body>>> {
        if !kind.has_body() {
            return Ok(None);
        }
        let mut body = Body::default();
        (body.settings, body.turns) = (kind.body.unwrap_or_default(), kind.rotation.is_some());
        for (number, declared) in (0..).zip(&kind.colliders) {
            body.colliders.push(self.collider(schema, number, declared.clone().into())?);
        }
        Ok(Some(body.into()))
    }

    pub(super) fn collider(
        &mut self,
        schema: &Schema,
        number: u8,
        declared: Arc<collision::Collider>,
    ) -> Result<Collider> {
        let (layer, mask) = schema.collision.as_ref().ok_or_else(no_collision)?.layer_and_mask(&declared)?;
        let offset = declared.offset.as_deref().unwrap_or_default();
        let offset = Pose {
            position: std::array::from_fn(|axis| offset.get(axis).copied().unwrap_or(0.0)),
            rotation: declared.rotation.unwrap_or(Rotation::identity(schema.dimensions)),
        };
        let shape = self.guarded(|physics| physics.backend.prepare(&declared.shape))?;
        let fingerprint = fingerprint(&declared, &offset, [layer, mask]);
        Ok(Collider { number, declared, fingerprint, shape, offset, layer, mask })
    }
}

impl World {
    /// The bit of a collision layer, for a [`Filter`](tickhost_physics::Filter).
    pub fn layer(&self, name: &str) -> Result<u32> {
        self.schema.collision.as_ref().ok_or_else(no_collision)?.layer(name)
    }

    /// Adds a collider, or replaces the one with this number. Those of the entity's kind count from 0.
    pub fn set_collider(&mut self, id: EntityId, number: u32, collider: collision::Collider) -> Result<()> {
        let (place, mut body) = self.body_to_edit(id)?;
        if number as usize >= MAX_COLLIDERS {
            return Err(ErrorCode::INVALID
                .because(format!("a collider's number is below {MAX_COLLIDERS}, not {number}")));
        }
        let (schema, bytes) = (self.schema.clone(), collider.shape.bytes());
        collider.check(schema.collision.as_ref().ok_or_else(no_collision)?, schema.dimensions)?;
        body.settings.check(collider.shape.is_scenery())?;
        self.state_after(bytes, 0)?;
        let collider = self.physics()?.0.collider(&schema, number as u8, collider.into())?;
        match body.colliders.binary_search_by_key(&collider.number, |known| known.number) {
            Ok(index) => body.colliders[index] = collider,
            Err(index) => body.colliders.insert(index, collider),
        }
        self.replace_body(place, body)
    }

    /// Returns whether it had one with this number.
    pub fn remove_collider(&mut self, id: EntityId, number: u32) -> Result<bool> {
        let (place, mut body) = self.body_to_edit(id)?;
        let Some(index) = body.colliders.iter().position(|known| u32::from(known.number) == number) else {
            return Ok(false);
        };
        body.colliders.remove(index);
        self.replace_body(place, body).map(|()| true)
    }

    /// Replaces how the entity's colliders move.
    pub fn set_body(&mut self, id: EntityId, settings: collision::Body) -> Result<()> {
        let (place, mut body) = self.body_to_edit(id)?;
        settings.check(body.colliders.iter().any(|collider| collider.declared.shape.is_scenery()))?;
        let becomes_fast = settings.fast && !body.settings.fast;
        body.settings = settings;
        self.replace_body(place, body)?;
        if becomes_fast {
            self.body_appeared(place);
        }
        Ok(())
    }

    fn body_to_edit(&mut self, id: EntityId) -> Result<(Place, Body)> {
        let place = self.registry.living(id)?;
        self.position_field(place.kind)?;
        let turns = self.registry.table(place.kind).rotation.is_some();
        let mut body =
            self.physics()?.0.body(id, place.kind).map_or_else(Body::default, |body| (**body).clone());
        body.turns = turns;
        Ok((place, body))
    }

    fn replace_body(&mut self, place: Place, body: Body) -> Result<()> {
        let id = self.registry.row(place).id;
        let old = self.physics()?.0.bodies.get(&id).cloned();
        // What the journal keeps alive and the new body doesn't share.
        let shared =
            |old: &&Collider| body.colliders.iter().any(|new| Arc::ptr_eq(&new.declared, &old.declared));
        let kept = old.iter().flat_map(|old| &old.colliders);
        let kept: usize = kept
            .map(|old| size_of::<Collider>() + if shared(&old) { 0 } else { old.declared.shape.bytes() })
            .sum();
        self.afford(kept)?;
        self.counters.state_bytes = self.state_after(bytes_of(&body), old.as_deref().map_or(0, bytes_of))?;
        self.journal.extra_bytes += kept;
        self.journal.push(Undo::Body(place, old));
        let (physics, registry) = self.physics()?;
        physics.bodies.insert(id, body.into());
        physics.versions[place.kind.0 as usize].get_or_insert(registry.table(place.kind).history.version());
        physics.note(registry, place);
        Ok(())
    }

    /// The entity was created or teleported, so a fast body's way starts where it is.
    pub(in crate::world) fn body_appeared(&mut self, place: Place) {
        let Some(physics) = &mut self.physics else { return };
        let id = self.registry.row(place).id;
        let Some(fast) = physics.body(id, place.kind).map(|body| body.settings.fast) else { return };
        physics.stale.push((self.registry.row(place).handle, true));
        if fast {
            let origin = self.registry.table(place.kind).pose_of(place.row as usize).position;
            let motion = Motion { origin, ..physics.motions.get(&id).copied().unwrap_or_default() };
            self.journal.push(Undo::Motion(place, physics.motions.insert(id, motion)));
        }
    }

    /// A body's velocity and its spin. Only a dynamic one moves by them.
    pub fn velocity(&self, id: EntityId) -> Result<(Vector, Vector)> {
        self.motion(id).map(|(_, _, motion)| (motion.velocity, motion.spin))
    }

    pub fn set_velocity(&mut self, id: EntityId, velocity: Vector) -> Result<()> {
        let (place, _, motion) = self.motion(id)?;
        self.replace_motion(place, Motion { velocity, ..motion })
    }

    /// Radians a second around each axis. In 2D only `z` counts.
    pub fn set_spin(&mut self, id: EntityId, spin: Vector) -> Result<()> {
        let (place, _, motion) = self.motion(id)?;
        self.replace_motion(place, Motion { spin, ..motion })
    }

    /// Changes the velocity by `impulse` over the mass. At a `point` of the world, it changes the spin too.
    pub fn apply_impulse(&mut self, id: EntityId, impulse: Vector, point: Option<Vector>) -> Result<()> {
        let ((place, mass, mut motion), dimensions) = (self.motion(id)?, self.schema.dimensions);
        let impulse = within_reach("impulse", impulse, dimensions, MAX_SPEED * f64::from(mass))?;
        motion.velocity = std::array::from_fn(|axis| motion.velocity[axis] + impulse[axis] / mass);
        if let Some(point) = point {
            let point = within_reach("point", point, dimensions, MAX_POSITION)?;
            let (physics, registry) = self.physics()?;
            let key = BodyKey(registry.row(place).handle);
            let gain =
                physics.with_backend(registry, |backend| Ok(backend.spin_from(key, impulse, point)))?;
            motion.spin = std::array::from_fn(|axis| motion.spin[axis] + gain[axis]);
        }
        self.replace_motion(place, motion)
    }

    /// Also gives the body's mass.
    fn motion(&self, id: EntityId) -> Result<(Place, f32, Motion)> {
        let (physics, place) = (self.physics.as_ref().ok_or_else(no_collision)?, self.registry.living(id)?);
        let body = physics.body(id, place.kind);
        let body = body.ok_or_else(|| ErrorCode::INVALID.because(format!("entity {id} has no body")))?;
        Ok((place, body.settings.mass, physics.motions.get(&id).copied().unwrap_or_default()))
    }

    fn replace_motion(&mut self, place: Place, mut motion: Motion) -> Result<()> {
        motion.velocity = within_reach("velocity", motion.velocity, self.schema.dimensions, MAX_SPEED)?;
        if self.schema.dimensions == 2 {
            motion.spin[..2].fill(0.0);
        }
        within_reach("spin", motion.spin, 3, MAX_SPEED)?;
        self.afford(0)?;
        let (physics, registry) = self.physics()?;
        let old = physics.motions.insert(registry.row(place).id, motion);
        physics.note(registry, place);
        self.journal.push(Undo::Motion(place, old));
        Ok(())
    }
}
