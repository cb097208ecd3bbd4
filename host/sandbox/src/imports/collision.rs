//! `collision` and `rewind`.

use tickhost_room::physics::{Filter, Vector, Walk};
use tickhost_room::{ContactReport, Found, Outline};
use tickhost_schema::collision::{Body, Collider, Rotation, Shape};
use tickhost_schema::mods::{Power, Verb};
use tickhost_schema::{EntityId, Error, ErrorCode, SessionId};

use super::Answer;
use crate::bindings::host::collision::{self, Contacts, Hit, Slid};
use crate::bindings::host::rewind;
use crate::bindings::host::types::Vec3;
use crate::instance::Host;

impl collision::Host for Host {
    fn set_collider(&mut self, id: u64, number: u32, json: String) -> Answer {
        Ok(self.world.set_collider(self.body(id)?, number, Collider::parse(&json)?)?)
    }

    fn remove_collider(&mut self, id: u64, number: u32) -> Answer<bool> {
        Ok(self.world.remove_collider(self.body(id)?, number)?)
    }

    fn set_body(&mut self, id: u64, json: String) -> Answer {
        Ok(self.world.set_body(self.body(id)?, Body::parse(&json)?)?)
    }

    fn velocity(&mut self, id: u64) -> Answer<Vec3> {
        Ok(self.world.velocity(self.body(id)?)?.0.into())
    }

    fn set_velocity(&mut self, id: u64, velocity: Vec3) -> Answer {
        Ok(self.world.set_velocity(self.body(id)?, velocity.into())?)
    }

    fn spin(&mut self, id: u64) -> Answer<Vec3> {
        Ok(self.world.velocity(self.body(id)?)?.1.into())
    }

    fn set_spin(&mut self, id: u64, spin: Vec3) -> Answer {
        Ok(self.world.set_spin(self.body(id)?, spin.into())?)
    }

    fn apply_impulse(&mut self, id: u64, impulse: Vec3, point: Option<Vec3>) -> Answer {
        Ok(self.world.apply_impulse(self.body(id)?, impulse.into(), point.map(Into::into))?)
    }

    fn overlaps(&mut self, outline: collision::Outline, filter: collision::Filter) -> Answer<Vec<Hit>> {
        self.needs(Power::Collision)?;
        let found = self.world.overlaps(&outline.try_into()?, filter.into())?;
        Ok(self.hits(found))
    }

    fn cast(
        &mut self,
        outline: collision::Outline,
        to: Vec3,
        filter: collision::Filter,
        all: bool,
    ) -> Answer<Vec<Hit>> {
        self.needs(Power::Collision)?;
        let found = self.world.cast(&outline.try_into()?, to.into(), filter.into(), all)?;
        Ok(self.hits(found))
    }

    fn slide(
        &mut self,
        outline: collision::Outline,
        travel: Vec3,
        walk: collision::Walk,
        filter: collision::Filter,
    ) -> Answer<Slid> {
        self.needs(Power::Collision)?;
        let walk = Walk { up: walk.up.into(), max_slope: walk.max_slope, step_height: walk.step_height };
        let slide = self.world.slide(&outline.try_into()?, travel.into(), walk, filter.into())?;
        Ok(Slid { position: slide.position.into(), ground: slide.ground.0, hits: self.hits(slide.hits) })
    }
}

impl rewind::Host for Host {
    fn seen_tick(&mut self, session: u64) -> Answer<f64> {
        self.needs(Power::Collision)?;
        Ok(self.world.seen_tick(SessionId(session))?)
    }

    fn position(&mut self, session: u64, id: u64) -> Answer<Vec3> {
        self.needs(Power::Collision)?;
        Ok(self.world.position_as_seen(SessionId(session), self.placed(id, Verb::Read)?)?.into())
    }

    fn overlaps(
        &mut self,
        session: u64,
        outline: collision::Outline,
        filter: collision::Filter,
    ) -> Answer<Vec<Hit>> {
        self.needs(Power::Collision)?;
        let found = self.world.overlaps_as_seen(SessionId(session), &outline.try_into()?, filter.into())?;
        Ok(self.hits(found))
    }

    fn cast(
        &mut self,
        session: u64,
        outline: collision::Outline,
        to: Vec3,
        filter: collision::Filter,
        all: bool,
    ) -> Answer<Vec<Hit>> {
        self.needs(Power::Collision)?;
        let found = self.world.cast_as_seen(
            SessionId(session),
            &outline.try_into()?,
            to.into(),
            filter.into(),
            all,
        )?;
        Ok(self.hits(found))
    }
}

impl Host {
    fn body(&self, id: u64) -> Result<EntityId, Error> {
        self.needs(Power::Collision).and_then(|()| self.entity(id, Verb::Push))
    }

    fn hits(&self, found: Vec<Found>) -> Vec<Hit> {
        let hit = |Found { entity, kind, collider, fraction, normal, point, depth, .. }| Hit {
            entity: entity.0,
            kind: self.seen_kind(kind).unwrap_or(u32::MAX),
            collider,
            fraction,
            normal: normal.into(),
            point: point.into(),
            depth,
        };
        found.into_iter().map(hit).collect()
    }
}

impl From<&[ContactReport]> for Contacts {
    fn from(reports: &[ContactReport]) -> Self {
        fn column<T, const N: usize>(
            reports: &[ContactReport],
            cells: impl Fn(&ContactReport) -> [T; N],
        ) -> Vec<T> {
            reports.iter().map(cells).collect::<Vec<_>>().into_flattened()
        }
        Self {
            phases: column(reports, |report| [report.phase as u8]),
            triggers: column(reports, |report| [report.trigger.into()]),
            entities: column(reports, |report| [report.entity.0, report.other.0]),
            kinds: column(reports, |report| [report.kind.0, report.other_kind.0]),
            colliders: column(reports, |report| [report.collider, report.other_collider]),
            normals: column(reports, |report| report.normal),
            points: column(reports, |report| report.point),
            depths: column(reports, |report| [report.depth]),
            impulses: column(reports, |report| [report.impulse]),
        }
    }
}

impl TryFrom<collision::Outline> for Outline {
    type Error = Error;

    fn try_from(
        collision::Outline { shape, numbers, position, rotation }: collision::Outline,
    ) -> Result<Self, Error> {
        let shape = match (shape, numbers.as_slice()) {
            (0, []) => None,
            (1, &[radius]) => Some(Shape::Ball(radius)),
            (2, _) => Some(Shape::Box(numbers)),
            (3, &[radius, length]) => Some(Shape::Capsule { radius, length }),
            (4, _) => Some(Shape::Hull(numbers)),
            _ => {
                return Err(ErrorCode::INVALID
                    .because(format!("there is no shape {shape} with {} numbers", numbers.len())));
            }
        };
        let rotation = match rotation[..] {
            [] => None,
            [angle] => Some(Rotation::Angle(angle)),
            [x, y, z, w] => Some(Rotation::Quat([x, y, z, w])),
            _ => return Err(ErrorCode::INVALID.because("a rotation has 0, 1 or 4 numbers")),
        };
        Ok(Self { shape, position: position.into(), rotation })
    }
}

impl From<collision::Filter> for Filter {
    fn from(collision::Filter { mask, triggers, ignore }: collision::Filter) -> Self {
        Self { mask, triggers, ignore: EntityId(ignore) }
    }
}

impl From<Vec3> for Vector {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        [x, y, z]
    }
}

impl From<Vector> for Vec3 {
    fn from([x, y, z]: Vector) -> Self {
        Self { x, y, z }
    }
}
