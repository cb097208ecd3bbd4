//! Lag compensation: where the entities of `rewind` kinds lately were, and so where a player saw them.

use std::collections::VecDeque;

use tickhost_physics::Pose;
use tickhost_schema::collision::Rotation;
use tickhost_schema::{EntityId, ErrorCode, KindId, Result, SessionId};

use super::World;
use crate::registry::{Life, Place};

/// The latest ticks, oldest first, each by rising entity. It is no part of a save.
#[derive(Default)]
pub(super) struct History(VecDeque<Vec<Sample>>);

struct Sample {
    entity: EntityId,
    pose: Pose,
    teleported: bool,
}

/// A point of the history: a place in it, and how far towards the next.
#[derive(Clone, Copy)]
pub(super) struct Moment(usize, f32);

impl History {
    pub fn bytes(&self) -> usize {
        self.0.iter().map(|samples| size_of_val(samples.as_slice())).sum()
    }

    /// An entity that came later is where it first appeared, as a client shows it.
    fn pose(&self, entity: EntityId, Moment(place, alpha): Moment) -> Option<Pose> {
        let find = |place: usize| {
            let samples = self.0.get(place)?;
            samples.get(samples.binary_search_by_key(&entity, |sample| sample.entity).ok()?)
        };
        match (find(place), find(place + 1).filter(|next| !next.teleported)) {
            (Some(from), Some(to)) => Some(blend(from.pose, to.pose, alpha)),
            _ => (place..self.0.len()).find_map(find).map(|sample| sample.pose),
        }
    }
}

impl World {
    /// The tick, with a fraction, that the session's player was looking at when it sent its last command.
    pub fn seen_tick(&self, session: SessionId) -> Result<f64> {
        Ok(self.tick as f64 - self.session(session)?.pace.lag as f64 / 256.0)
    }

    /// Where that player saw an entity. What the session owns, and what isn't of a `rewind` kind, is where it is now.
    pub fn position_as_seen(&self, session: SessionId, id: EntityId) -> Result<[f32; 3]> {
        let (moment, place) = (self.moment(session)?, self.registry.living(id)?);
        self.position_field(place.kind)?;
        let past = moment.filter(|_| self.rewinds(session, place)).and_then(|it| self.history.pose(id, it));
        Ok(past.unwrap_or(self.registry.table(place.kind).pose_of(place.row as usize)).position)
    }

    /// None for the present.
    pub(super) fn moment(&self, session: SessionId) -> Result<Option<Moment>> {
        let (back, limit) = (self.tick as f64 - self.seen_tick(session)?, self.limits.max_rewind);
        if back > self.rewind_ticks() as f64 {
            let message =
                format!("session {session} saw the world {back:.1} ticks ago, and max_rewind is {limit:?}");
            return Err(ErrorCode::QUOTA.because(message));
        }
        // The history ends with the last tick. A young one starts late.
        let place = (self.history.0.len() as f64 - back.max(1.0)).max(0.0);
        Ok((back > 0.0).then_some(Moment(place as usize, place.fract() as f32)))
    }

    pub(super) fn rewinds(&self, session: SessionId, place: Place) -> bool {
        self.schema.kinds[place.kind.0 as usize].rewind && self.registry.row(place).owner != session
    }

    /// The living entities that the session saw elsewhere, with their poses then.
    pub(super) fn past(&self, session: SessionId, moment: Moment) -> impl Iterator<Item = (Place, Pose)> {
        let is_shown = move |place: &Place| self.rewinds(session, *place);
        let pose = move |place| Some((place, self.history.pose(self.registry.row(place).id, moment)?));
        self.rewinding().filter(is_shown).filter_map(pose)
    }

    /// Call this in each commit, while rows are still in their places.
    pub(super) fn remember(&mut self, teleported: &[Place]) {
        if !self.schema.kinds.iter().any(|kind| kind.rewind) {
            return;
        }
        let sample = |place: Place| Sample {
            entity: self.registry.row(place).id,
            pose: self.registry.table(place.kind).pose_of(place.row as usize),
            teleported: teleported.binary_search(&place).is_ok(),
        };
        let mut samples: Vec<_> = self.rewinding().map(sample).collect();
        samples.sort_unstable_by_key(|sample| sample.entity);
        samples.shrink_to_fit();
        self.history.0.push_back(samples);
        let (most_ticks, mut bytes) = (self.rewind_ticks(), self.history.bytes());
        while self.history.0.len() > most_ticks || bytes > self.limits.max_state_bytes {
            bytes -= self.history.0.pop_front().map_or(0, |oldest| size_of_val(oldest.as_slice()));
        }
    }

    fn rewind_ticks(&self) -> usize {
        self.limits.max_rewind.div_duration_f64(self.period()).ceil() as usize
    }

    fn rewinding(&self) -> impl Iterator<Item = Place> {
        let kinds = (0..).map(KindId).zip(&self.schema.kinds).filter(|(_, kind)| kind.rewind);
        kinds.flat_map(|(kind, _)| {
            let rows =
                self.registry.table(kind).rows.iter().zip(0..).filter(|(row, _)| row.life == Life::Alive);
            rows.map(move |(_, row)| Place { kind, row })
        })
    }
}

/// Rotations take the short way.
fn blend(from: Pose, to: Pose, alpha: f32) -> Pose {
    use std::f32::consts::{PI, TAU};
    let mix = |a: f32, b: f32| a + (b - a) * alpha;
    let rotation = match (from.rotation, to.rotation) {
        (Rotation::Angle(a), Rotation::Angle(b)) => {
            Rotation::Angle(a + ((b - a + PI).rem_euclid(TAU) - PI) * alpha)
        }
        (Rotation::Quat(a), Rotation::Quat(b)) => {
            let side = a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>().signum();
            Rotation::Quat(std::array::from_fn(|i| mix(a[i], b[i] * side)))
        }
        _ => from.rotation,
    };
    Pose { position: std::array::from_fn(|axis| mix(from.position[axis], to.position[axis])), rotation }
}
