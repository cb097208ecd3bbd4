//! Which entities a session sees, and how that changes from tick to tick.
//!
//! The set of entities in view depends on the world alone, so the game can ask about it and still
//! repeat exactly. Only the delivery of their full states depends on how fast the client reads.

use std::sync::Arc;

use tickhost_schema::{KindId, SessionId};
use tickhost_wire::Hello;
use wide::f32x4;

use super::Scene;
use super::delivery::Delivery;
use super::frame::FrameBuffers;
use super::slots::{Slot, Slots};
use super::stage::{Seen, Stage};
use crate::Sight;
use crate::registry::{Handle, Registry};
use crate::world::{Session, Standing};

/// One session's side of replication. Call [`SessionView::advance`] once after each tick.
pub struct SessionView {
    session: SessionId,
    pub(super) joined: bool,
    /// The session has ended, and this tick's frame is its last.
    pub(super) closing: bool,
    pub(super) sight: Sight,
    anchor: Option<Handle>,
    groups: Arc<[u32]>,
    pub(super) centre: [f32; 3],
    /// The sight or the groups changed, so anything may have come into view.
    pub(super) reset: bool,

    pub(super) slots: Slots,
    /// It holds its share of `max_total_in_view`, and there is more to see.
    overflowed: bool,
    /// Whether any slot waits for a full state.
    pub(super) behind: bool,

    /// This tick's arrivals that the session owns, and its own notes.
    pub(super) gained: Vec<Handle>,
    pub(super) notes: Vec<u32>,
    pub(super) delivery: Delivery,
}

/// The rule for one session in one tick. Distances are squared.
struct Eye<'a> {
    scene: &'a Scene<'a>,
    centre: [f32; 3],
    enter: f32,
    stay: f32,
}

#[inline]
pub(super) fn distance(a: [f32; 3], b: [f32; 3]) -> f32 {
    let [x, y, z] = [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
    x * x + y * y + z * z
}

impl SessionView {
    pub(super) fn new(session: SessionId, hello: &Hello) -> Self {
        Self {
            session,
            joined: false,
            closing: false,
            sight: Sight::Nothing,
            anchor: None,
            groups: Arc::default(),
            centre: [0.0; 3],
            reset: true,
            slots: Slots::default(),
            overflowed: false,
            behind: false,
            gained: Vec::new(),
            notes: Vec::new(),
            delivery: Delivery::new(hello),
        }
    }

    pub fn session(&self) -> SessionId {
        self.session
    }

    /// How many entities are in view, which is about what [`SessionView::advance`] costs.
    pub fn entities(&self) -> usize {
        self.slots.occupied()
    }

    /// Views with about the same number see much the same entities. Advancing them one after another
    /// keeps those in the CPU's cache.
    pub fn neighbourhood(&self, scene: &Scene<'_>) -> u32 {
        scene.stage.grid.as_ref().map_or(0, |grid| grid.neighbourhood(self.centre))
    }

    pub(crate) fn has_overflowed(&self) -> bool {
        self.overflowed
    }

    pub(crate) fn contains(&self, handle: Handle) -> bool {
        self.slots.find(handle).is_some()
    }

    /// Takes over the session's state, and returns whether it has just joined.
    pub(super) fn follow(&mut self, session: &Session, registry: &Registry) -> bool {
        self.reset |= self.sight != session.sight || self.groups != session.groups;
        (self.sight, self.groups) = (session.sight, session.groups.clone());
        self.delivery.budget = if session.budget == 0 { usize::MAX } else { session.budget as usize };
        self.anchor =
            if let Sight::Entity { anchor, .. } = self.sight { registry.handle(anchor) } else { None };
        let joins = !self.joined && session.standing == Standing::Joined;
        if joins {
            (self.joined, self.delivery.first_note) = (true, session.first_note);
        }
        joins
    }

    /// If the anchor was deleted, the view stays where that last was. Returns the new sight.
    pub(super) fn drop_dead_anchor(&mut self, stage: &Stage) -> Option<Sight> {
        let last =
            &stage.seen[self.anchor.take_if(|anchor| stage.seen[*anchor as usize].has(Seen::GONE))? as usize];
        let Sight::Entity { radius, margin, .. } = self.sight else { return None };
        self.sight = Sight::Point { point: stage.space.lift(last.at), radius, margin };
        Some(self.sight)
    }

    /// Brings the set up to date, and leaves in `out` what the client must hear of it.
    pub(super) fn look(&mut self, scene: &Scene<'_>, out: &mut FrameBuffers) {
        let (stage, eye) = (scene.stage, self.eye(scene));
        let last_centre = std::mem::replace(&mut self.centre, eye.centre);
        let reset = std::mem::take(&mut self.reset);
        let few = 16 + if self.slots.is_indexed() { self.entities() / 4 } else { 0 };
        if last_centre != eye.centre || reset || self.behind || stage.touched.len() > few {
            self.scan_known(&eye, out);
            self.search(&eye, (!reset).then_some(last_centre), out);
        } else {
            let mut known = std::mem::take(&mut out.spare);
            known.clear();
            known.extend(stage.touched.iter().filter_map(|&handle| self.slots.find(handle)));
            known.sort_unstable();
            known.iter().for_each(|&slot| self.revisit(slot, &eye, out));
            out.spare = known;
            self.consider(stage.touched.iter().copied(), &eye, out);
        }
        // Only now, so that no slot means two entities in one frame.
        self.slots.release(&out.freed);
    }

    fn eye<'a>(&self, scene: &'a Scene<'a>) -> Eye<'a> {
        // Kinds with no position are infinitely far, so only `Everything` may reach that far.
        let squared = |reach: f32| (reach * reach).min(f32::MAX);
        let around = |centre, radius, margin| Eye {
            scene,
            centre,
            enter: squared(radius),
            stay: squared(radius + margin),
        };
        let anywhere = |reach| Eye { scene, centre: [0.0; 3], enter: reach, stay: reach };
        match (self.sight, self.anchor) {
            (Sight::Entity { radius, margin, .. }, Some(anchor)) => {
                around(scene.stage.seen[anchor as usize].at, radius, margin)
            }
            (Sight::Point { point, radius, margin }, _) => {
                around(scene.stage.space.project(point), radius, margin)
            }
            (Sight::Everything, _) => anywhere(f32::INFINITY),
            _ => anywhere(-1.0),
        }
    }

    #[inline]
    fn sees(&self, handle: Handle, eye: &Eye<'_>, reach: f32) -> bool {
        let seen = &eye.scene.stage.seen[handle as usize];
        let near = seen.has(Seen::GLOBAL) || distance(seen.at, eye.centre) <= reach;
        let allowed = || seen.group == 0 || self.groups.binary_search(&seen.group).is_ok();
        !seen.has(Seen::GONE)
            && (near && allowed() || seen.has(Seen::OWNED) && self.owns(handle, eye.scene.registry))
    }

    pub(super) fn owns(&self, handle: Handle, registry: &Registry) -> bool {
        registry.row(registry.place(handle)).owner == self.session
    }

    /// The hot loop: most entities stay in view, and have a short record or none.
    ///
    /// It sorts 64 slots at a time before it copies any record. That first pass has no store and no
    /// branch to mispredict, so its cache misses overlap.
    fn scan_known(&mut self, eye: &Eye<'_>, out: &mut FrameBuffers) {
        let all = eye.scene.stage.seen.as_slice();
        let (centre, reach) = (eye.centre.map(f32x4::splat), f32x4::splat(eye.stay));
        // A slot that is vacant or not current is out of range.
        let seen = |slot: Slot| all.get(slot.0 as usize).unwrap_or(&Seen::ABSENT);
        self.slots.warm_up();
        for first in (0..self.slots.list().len()).step_by(64) {
            let slots = &self.slots.list()[first..];
            let (fours, rest) = slots[..slots.len().min(64)].as_chunks::<4>();
            let (mut special, mut changed) = ((1u64 << rest.len()) - 1, 0u64);
            for &[a, b, c, d] in fours.iter().rev() {
                let bits = Seen::sift([seen(a), seen(b), seen(c), seen(d)], &centre, reach);
                (special, changed) = (special << 4 | u64::from(bits.0), changed << 4 | u64::from(bits.1));
            }
            changed &= !special;
            loop {
                // Records must be in the order of their slots.
                let before_special = changed & (special & special.wrapping_neg()).wrapping_sub(1);
                out.push_short_changes(first as u32, before_special, &self.slots.list()[first..], all);
                changed &= !before_special;
                if special == 0 {
                    break;
                }
                let index = first + special.trailing_zeros() as usize;
                special &= special - 1;
                if self.slots.list()[index] != Slot::VACANT {
                    self.revisit(index as u32, eye, out);
                }
            }
        }
    }

    /// Every case of an entity that was in view.
    fn revisit(&mut self, index: u32, eye: &Eye<'_>, out: &mut FrameBuffers) {
        let (stage, slot) = (eye.scene.stage, self.slots.list()[index as usize]);
        let seen = &stage.seen[slot.handle() as usize];
        let extra = seen.has(Seen::EXTRA).then(|| &stage.extras[&slot.handle()]);
        let notes = extra.map_or(&[][..], |extra| &extra.notes);
        if !self.sees(slot.handle(), eye, eye.stay) {
            self.slots.vacate(index);
            out.freed.push(index);
            if !slot.has(Slot::UNSENT) && seen.has(Seen::GONE) {
                out.removals.push(index);
                self.notes.extend(notes);
            } else if !slot.has(Slot::UNSENT) {
                out.exits.push(index);
            }
            return;
        }
        self.notes.extend(notes);
        let record = stage.record(seen);
        let for_owner = extra
            .map(|extra| &*extra.for_owner)
            .filter(|record| !record.is_empty() && self.owns(slot.handle(), eye.scene.registry));
        let long_bytes =
            for_owner.map_or(0, <[u8]>::len) + if seen.has(Seen::LONG) { record.len() } else { 0 };
        let fits = out.long_bytes + long_bytes <= eye.scene.limits.max_section_bytes;
        if !slot.is_current() || !fits || extra.is_some_and(|extra| extra.handed_over) {
            let jumped = !slot.has(Slot::UNSENT) && extra.is_some_and(|extra| extra.teleported);
            self.slots.set_flags(index, Slot::OUTDATED | if jumped { Slot::JUMPED } else { 0 });
            return out.due.push(index);
        }
        out.long_bytes += long_bytes;
        out.push_change(index, record);
        out.jumps.extend(extra.is_some_and(|extra| extra.teleported).then_some(index));
        if let Some(record) = for_owner {
            out.owner_changed.push(index);
            out.owner_records.extend_from_slice(record);
        }
    }

    /// Finds what entered the view. What the session owns comes first, so that it is sent first.
    ///
    /// With no `last_centre`, it assumes nothing about the last tick.
    fn search(&mut self, eye: &Eye<'_>, last_centre: Option<[f32; 3]>, out: &mut FrameBuffers) {
        let Scene { stage, registry, .. } = *eye.scene;
        let everything = self.sight == Sight::Everything;
        if last_centre.is_none() {
            self.consider(registry.owned_by(self.session).filter_map(|id| registry.handle(id)), eye, out);
            let kinds = (0..registry.tables.len() as u32).map(|kind| registry.table(KindId(kind)));
            for table in kinds.filter(|table| everything || table.global) {
                self.consider(table.rows.iter().map(|row| row.handle), eye, out);
            }
        } else {
            let gained = std::mem::take(&mut self.gained);
            let arrivals = if everything { &stage.arrivals } else { &stage.global_arrivals };
            self.consider(gained.iter().chain(arrivals).copied(), eye, out);
        }
        if let (Sight::Entity { radius, .. } | Sight::Point { radius, .. }, Some(grid)) =
            (self.sight, &stage.grid)
        {
            let mut found = std::mem::take(&mut out.spare);
            found.clear();
            grid.newcomers(eye.centre, last_centre, radius, &mut found);
            self.consider(found.iter().copied(), eye, out);
            out.spare = found;
        }
    }

    /// Lets in those of `handles` that the session sees now and didn't before.
    fn consider(&mut self, handles: impl Iterator<Item = Handle>, eye: &Eye<'_>, out: &mut FrameBuffers) {
        for handle in handles {
            if self.sees(handle, eye, eye.enter) && self.slots.find(handle).is_none() {
                if self.entities() >= eye.scene.view_share {
                    self.overflowed = true;
                    return;
                }
                out.due.push(self.slots.insert(handle));
                if eye.scene.stage.seen[handle as usize].has(Seen::EXTRA) {
                    self.notes.extend(&eye.scene.stage.extras[&handle].notes);
                }
            }
        }
    }
}
