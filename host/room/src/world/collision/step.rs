//! The collision phase: step the backend, write back what it moved, and tell what contacts began and ended.

use std::cmp::Ordering;

use tickhost_physics::{Contact, Motion, Moved, Vector};
use tickhost_schema::collision::{Phase, Rotation};
use tickhost_schema::mods::Scope;
use tickhost_schema::{EntityId, KindId};

use crate::registry::Cell;
use crate::world::journal::Undo;
use crate::{Level, World};

#[derive(Clone, Copy)]
pub(crate) struct Open {
    pub contact: Contact,
    /// Kept here, since a side may be gone by the time of the exit.
    pub kinds: [KindId; 2],
}

/// A contact, as one of its two entities sees it. An exit has the last normal and point, and no depth.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ContactReport {
    pub phase: Phase,
    pub entity: EntityId,
    pub kind: KindId,
    pub collider: u8,
    pub other: EntityId,
    pub other_kind: KindId,
    pub other_collider: u8,
    /// Whether either collider is a trigger.
    pub trigger: bool,
    /// It pushes `entity` away from `other`.
    pub normal: Vector,
    pub point: Vector,
    pub depth: f32,
    /// How hard the solver pushed them apart in this tick.
    pub impulse: f32,
}

impl ContactReport {
    fn new(phase: Phase, Open { contact, kinds: [kind, other_kind] }: &Open) -> Self {
        let Contact { sides: [side, other], normal, point, depth, impulse, trigger } = *contact;
        let [depth, impulse] = if phase == Phase::Exit { [0.0; 2] } else { [depth, impulse] };
        Self {
            phase,
            entity: side.entity,
            kind: *kind,
            collider: side.collider,
            other: other.entity,
            other_kind: *other_kind,
            other_collider: other.collider,
            trigger,
            normal,
            point,
            depth,
            impulse,
        }
    }

    /// With a module's own ids for the kinds.
    pub(crate) fn seen_by(&self, scope: &Scope) -> Self {
        let [kind, other_kind] = [self.kind, self.other_kind].map(|kind| scope.seen_id(kind));
        Self { kind, other_kind, ..*self }
    }

    /// As the other entity sees it.
    pub fn flipped(&self) -> Self {
        Self {
            entity: self.other,
            kind: self.other_kind,
            collider: self.other_collider,
            other: self.entity,
            other_kind: self.kind,
            other_collider: self.collider,
            normal: self.normal.map(|x| 0.0 - x),
            ..*self
        }
    }
}

/// Ids are below 2^53, so a side fits in 64 bits.
#[inline]
pub(super) fn rank(contact: &Contact) -> u128 {
    let [a, b] = contact.sides.map(|side| side.entity.0 << 8 | u64::from(side.collider));
    u128::from(a) << 64 | u128::from(b)
}

impl World {
    /// Returns each contact once, by rising entities and colliders. If the step can't be made, the contacts
    /// stay as they were and none is reported.
    pub(crate) fn collide(&mut self, dt: f32) -> Vec<ContactReport> {
        let Some(physics) = &mut self.physics else { return Vec::new() };
        let (mut step, max_pairs) = (std::mem::take(&mut physics.step), self.limits.max_collision_pairs);
        let result = physics.with_backend(&self.registry, |backend| {
            backend.step(dt, max_pairs, &mut step);
            Ok(())
        });
        let was_crowded = std::mem::replace(&mut physics.was_crowded, step.crowded);
        if step.crowded && !step.moved.is_empty() {
            step.moved.clear();
            physics.lost = true;
        }
        if let Err(error) = result {
            self.log(Level::Error, &format!("collision is skipped in this tick: {error}"));
            return Vec::new();
        }
        step.moved.drain(..).for_each(|moved| self.write_back(moved));
        if step.crowded && !was_crowded {
            let cause = format!("too many colliders are close together: max_collision_pairs is {max_pairs}");
            self.log(Level::Error, &format!("collision is skipped for as long as {cause}"));
        }
        let Ok((physics, registry)) = self.physics() else { return Vec::new() };
        for (version, table) in physics.versions.iter_mut().zip(&registry.tables) {
            *version = version.map(|_| table.history.version());
        }

        let mut reports = Vec::new();
        if !std::mem::take(&mut step.crowded) {
            let mut order: Vec<_> =
                step.contacts.iter().zip(0u32..).map(|(contact, index)| (rank(contact), index)).collect();
            order.sort_unstable();
            order.dedup_by(|again, first| {
                if again.0 == first.0 {
                    step.contacts[first.1 as usize].impulse += step.contacts[again.1 as usize].impulse;
                }
                again.0 == first.0
            });
            let open = order.iter().filter_map(|&(_, index)| {
                let contact = step.contacts[index as usize];
                let [a, b] = contact.sides.map(|side| registry.kind_of_handle(side.key.0));
                Some(Open { contact, kinds: [a?, b?] })
            });
            reports = compare(&physics.open, physics.stepped.insert(open.collect()));
        }
        step.contacts.clear();
        physics.step = step;
        reports
    }

    /// A pose that its fields can't hold is dropped, and the body stops where it was.
    fn write_back(&mut self, Moved { key, pose, mut motion }: Moved) {
        let Some(place) = self.registry.living_handle(key.0) else { return };
        let (table, [x, y, z]) = (self.registry.table(place.kind), pose.position);
        let rotation = match pose.rotation {
            Rotation::Angle(angle) => [angle, 0.0, 0.0, 0.0],
            Rotation::Quat(quat) => quat,
        };
        let cells = [(table.position, [x, y, z, 0.0]), (table.rotation, rotation)];
        let cells = cells.map(|(field, numbers)| Some((field?, numbers.map(f32::to_bits))));
        let fits = |(field, words): &(usize, [u32; 4])| {
            let format = &table.columns[*field].format;
            format.allows(&words[..format.width])
        };
        let is_finite = [motion.velocity, motion.spin].as_flattened().iter().all(|x| x.is_finite());
        if is_finite && cells.iter().flatten().all(fits) {
            cells
                .into_iter()
                .flatten()
                .for_each(|(field, words)| self.put_cell(place, field, Cell::Words(words)));
        } else {
            motion = Motion { origin: table.pose_of(place.row as usize).position, ..Motion::default() };
            self.note_body(place);
        }
        if let Some(physics) = &mut self.physics {
            self.journal
                .push(Undo::Motion(place, physics.motions.insert(self.registry.row(place).id, motion)));
        }
    }
}

fn compare(mut before: &[Open], mut now: &[Open]) -> Vec<ContactReport> {
    let mut reports = Vec::with_capacity(now.len() + now.len() / 4);
    loop {
        let (phase, open) = match (before.first(), now.first()) {
            (Some(old), Some(new)) => match rank(&old.contact).cmp(&rank(&new.contact)) {
                Ordering::Less => (Phase::Exit, old),
                Ordering::Equal => (Phase::Stay, new),
                Ordering::Greater => (Phase::Enter, new),
            },
            (Some(old), None) => (Phase::Exit, old),
            (None, Some(new)) => (Phase::Enter, new),
            (None, None) => return reports,
        };
        reports.push(ContactReport::new(phase, open));
        before = &before[usize::from(phase != Phase::Enter)..];
        now = &now[usize::from(phase != Phase::Exit)..];
    }
}
