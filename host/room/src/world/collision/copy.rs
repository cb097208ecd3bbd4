//! The state of collision, apart from any backend.

use std::sync::Arc;

use tickhost_physics::{Body, Collider, Motion};
use tickhost_schema::collision::{self, MAX_COLLIDERS, MAX_POSITION};
use tickhost_schema::migration::Plan;
use tickhost_schema::{EntityId, ErrorCode, KindId, Result, Schema};

use super::bodies::{MAX_SPEED, bytes_of};
use super::step::rank;
use super::{Open, Physics, no_collision, within_reach};
use crate::World;
use crate::registry::Place;

/// The lists of entities are in no order.
#[derive(Clone, Default)]
pub(crate) struct PhysicsCopy {
    pub bodies: Vec<(EntityId, BodyCopy)>,
    pub motions: Vec<(EntityId, Motion)>,
    pub open: Vec<Open>,
}

#[derive(Clone)]
pub(crate) enum BodyCopy {
    /// Its shapes are prepared, which saves the same sort of backend that work.
    Live(Arc<Body>),
    Declared(collision::Body, Vec<(u8, Arc<collision::Collider>)>),
}

impl BodyCopy {
    pub fn parts(&self) -> (collision::Body, Vec<(u8, Arc<collision::Collider>)>) {
        match self {
            Self::Live(body) => {
                (body.settings, body.colliders.iter().map(|it| (it.number, it.declared.clone())).collect())
            }
            Self::Declared(settings, colliders) => (*settings, colliders.clone()),
        }
    }
}

impl Physics {
    pub(in crate::world) fn copy(&self) -> PhysicsCopy {
        PhysicsCopy {
            bodies: self.bodies.iter().map(|(id, body)| (*id, BodyCopy::Live(body.clone()))).collect(),
            motions: self.motions.iter().map(|(id, motion)| (*id, *motion)).collect(),
            open: self.open.clone(),
        }
    }
}

impl World {
    /// Takes over what still has an entity with a position. The entities must be in place.
    pub(in crate::world) fn adopt_physics(
        &mut self,
        mut copy: PhysicsCopy,
        old: &Schema,
        plan: &Plan,
    ) -> Result<()> {
        let schema = self.schema.clone();
        let Some(physics) = &mut self.physics else { return Ok(()) };
        physics.lost = true;
        if old.dimensions != schema.dimensions {
            copy = PhysicsCopy::default();
        }
        let registry = &self.registry;
        let placed =
            |id| registry.living(id).ok().filter(|place| registry.table(place.kind).position.is_some());

        copy.bodies.sort_unstable_by_key(|(id, _)| *id);
        for (id, body) in copy.bodies {
            let Some(Place { kind, .. }) = placed(id) else { continue };
            let mut new = Body::default();
            (new.settings, new.colliders) = match &body {
                BodyCopy::Live(body) if old.collision == schema.collision => {
                    (body.settings, body.colliders.clone())
                }
                _ => physics
                    .prepare(&schema, &body, plan)
                    .map_err(|error| error.at(format_args!("entity {id}")))?,
            };
            new.turns = registry.table(kind).rotation.is_some();
            self.counters.state_bytes += bytes_of(&new);
            physics.bodies.insert(id, new.into());
            physics.versions[kind.0 as usize] = Some(0);
        }
        for (id, motion) in copy.motions.into_iter().filter(|(id, _)| placed(*id).is_some()) {
            physics
                .motions
                .insert(id, checked(motion).map_err(|error| error.at(format_args!("entity {id}")))?);
        }
        physics.start_fast_bodies(registry, old, plan);

        let new_kind = |old: KindId| {
            let index =
                plan.kinds.iter().position(|kind| kind.as_ref().is_some_and(|it| it.from == old.0 as usize));
            index.map(|index| KindId(index as u32))
        };
        let kinds: Vec<_> = (0..old.kinds.len() as u32).map(KindId).map(new_kind).collect();
        let open = copy.open.into_iter().filter_map(|open| {
            let [a, b] = open.kinds.map(|kind| kinds[kind.0 as usize]);
            Some(Open { kinds: [a?, b?], ..open })
        });
        physics.open = open.collect();
        physics.open.sort_by_key(|open| rank(&open.contact));
        physics.open.dedup_by_key(|open| rank(&open.contact));
        Ok(())
    }
}

impl Physics {
    fn prepare(
        &mut self,
        schema: &Schema,
        body: &BodyCopy,
        plan: &Plan,
    ) -> Result<(collision::Body, Vec<Collider>)> {
        let ((settings, declared), mut colliders) = (body.parts(), Vec::<Collider>::new());
        for (number, collider) in declared {
            if usize::from(number) >= MAX_COLLIDERS
                || colliders.last().is_some_and(|last| last.number >= number)
            {
                let message =
                    format!("the numbers of its colliders must rise, and stay below {MAX_COLLIDERS}");
                return Err(ErrorCode::INVALID.because(message));
            }
            match collider.check(schema.collision.as_ref().ok_or_else(no_collision)?, schema.dimensions) {
                Err(_) if plan.drops_colliders => {}
                checked => colliders.push(checked.and_then(|()| self.collider(schema, number, collider))?),
            }
        }
        settings.check(colliders.iter().any(|collider| collider.declared.shape.is_scenery()))?;
        Ok((settings, colliders))
    }

    /// A body that wasn't fast has no origin yet, and would sweep here from wherever zero is.
    fn start_fast_bodies(&mut self, registry: &crate::registry::Registry, old: &Schema, plan: &Plan) {
        for (index, table) in
            registry.tables.iter().enumerate().filter(|(index, _)| self.versions[*index].is_some())
        {
            let before = plan.kinds[index].as_ref().and_then(|kind| old.kinds[kind.from].body);
            let was_fast = before.is_some_and(|body| body.fast);
            for (row, id) in table.rows.iter().map(|row| row.id).enumerate() {
                let is_fast = self.body(id, KindId(index as u32)).is_some_and(|body| body.settings.fast);
                if is_fast && !(self.motions.contains_key(&id) && (was_fast || self.bodies.contains_key(&id)))
                {
                    self.motions.entry(id).or_default().origin = table.pose_of(row).position;
                }
            }
        }
    }
}

/// A solver may leave more speed than a game may set, so there is some headroom.
fn checked(motion: Motion) -> Result<Motion> {
    within_reach("velocity", motion.velocity, 3, MAX_SPEED * MAX_SPEED)?;
    within_reach("spin", motion.spin, 3, MAX_SPEED * MAX_SPEED)?;
    within_reach("origin", motion.origin, 3, MAX_POSITION)?;
    Ok(motion)
}
