//! Which entities a session sees, and how that changes from tick to tick.
//!
//! The set of entities in view depends on the world alone, so the game can ask about it and still
//! repeat exactly. Only the delivery of their full states depends on how fast the client reads.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::HashMap;
use tickhost_schema::{KindId, SessionId};

use super::Scene;
use super::frame::{Delivery, FrameBuffers};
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
    centre: [f32; 3],
    /// The sight or the groups changed, so anything may have come into view.
    reset: bool,

    pub(super) slots: Vec<Slot>,
    pub(super) slot_of: HashMap<Handle, u32>,
    free: BinaryHeap<Reverse<u32>>,
    /// Whether any slot waits for a full state.
    pub(super) behind: bool,

    /// This tick's arrivals that the session owns, and its own notes.
    pub(super) gained: Vec<Handle>,
    pub(super) notes: Vec<u32>,
    pub(super) delivery: Delivery,
}

/// A handle, and in the top bits whether the client needs its full state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Slot(u32);

impl Slot {
    pub const VACANT: Self = Self(u32::MAX);
    /// The client has never heard of the entity.
    const UNSENT: u32 = 1 << 31;
    /// The client has the entity under another owner.
    const OUTDATED: u32 = 1 << 30;
    /// It was teleported while outdated, so the jump goes with its full state.
    const JUMPED: u32 = 1 << 29;

    #[inline]
    pub fn handle(self) -> Handle {
        self.0 & !(Self::UNSENT | Self::OUTDATED | Self::JUMPED)
    }

    #[inline]
    pub fn is_current(self) -> bool {
        self.0 < Self::OUTDATED
    }

    pub fn has_jumped(self) -> bool {
        self.0 & Self::JUMPED != 0
    }

    pub fn mark_current(&mut self) {
        self.0 = self.handle();
    }
}

/// The rule for one session in one tick. Distances are squared.
struct Eye<'a> {
    scene: &'a Scene<'a>,
    centre: [f32; 3],
    enter: f32,
    stay: f32,
}

#[inline]
fn distance(a: [f32; 3], b: [f32; 3]) -> f32 {
    let [x, y, z] = [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
    x * x + y * y + z * z
}

impl SessionView {
    pub(super) fn new(session: SessionId, checksums: bool) -> Self {
        Self {
            session,
            joined: false,
            closing: false,
            sight: Sight::Nothing,
            anchor: None,
            groups: Arc::default(),
            centre: [0.0; 3],
            reset: true,
            slots: Vec::new(),
            slot_of: HashMap::default(),
            free: BinaryHeap::new(),
            behind: false,
            gained: Vec::new(),
            notes: Vec::new(),
            delivery: Delivery::new(checksums),
        }
    }

    pub fn session(&self) -> SessionId {
        self.session
    }

    /// How many entities are in view, which is about what [`SessionView::advance`] costs.
    pub fn entities(&self) -> usize {
        self.slot_of.len()
    }

    pub(crate) fn contains(&self, handle: Handle) -> bool {
        self.slot_of.contains_key(&handle)
    }

    /// Takes over the session's state, and returns whether it has just joined.
    pub(super) fn follow(&mut self, session: &Session, registry: &Registry) -> bool {
        self.reset |= self.sight != session.sight || self.groups != session.groups;
        (self.sight, self.groups) = (session.sight, session.groups.clone());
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
        let moved = std::mem::replace(&mut self.centre, eye.centre) != eye.centre;
        let reset = std::mem::take(&mut self.reset);
        if moved || reset || self.behind || stage.touched.len() > 16 + self.entities() / 4 {
            self.scan_known(&eye, out);
            self.search(&eye, reset, out);
        } else {
            let mut known = std::mem::take(&mut out.spare);
            known.clear();
            known.extend(stage.touched.iter().filter_map(|handle| self.slot_of.get(handle)));
            known.sort_unstable();
            known.iter().for_each(|&slot| self.revisit(slot, &eye, out));
            out.spare = known;
            self.consider(stage.touched.iter().copied(), &eye, out);
        }
        // Only now, so that no slot means two entities in one frame.
        self.free.extend(out.freed.iter().copied().map(Reverse));
        while self.slots.pop_if(|slot| *slot == Slot::VACANT).is_some() {}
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

    fn owns(&self, handle: Handle, registry: &Registry) -> bool {
        registry.row(registry.place(handle)).owner == self.session
    }

    /// The hot loop: most entities stay in view, and have a short record or none.
    fn scan_known(&mut self, eye: &Eye<'_>, out: &mut FrameBuffers) {
        let all = eye.scene.stage.seen.as_slice();
        let stamp = out.next_stamp(all.len());
        let mut next = 0;
        while next < self.slots.len() {
            let (records, changed, stamps) = out.reserve(self.slots.len() - next);
            let (mut bytes, mut count) = (0, 0);
            for slot in &self.slots[next..] {
                // A slot that is vacant or not current is out of range.
                match all.get(slot.0 as usize) {
                    Some(seen)
                        if !seen.has(Seen::GONE | Seen::LONG | Seen::EXTRA)
                            && seen.group == 0
                            && distance(seen.at, eye.centre) <= eye.stay =>
                    {
                        stamps[slot.0 as usize] = stamp;
                        records[bytes..bytes + Seen::INLINE].copy_from_slice(&seen.record);
                        changed[count] = next as u32;
                        bytes += usize::from(seen.len);
                        count += usize::from(seen.len != 0);
                    }
                    None if *slot == Slot::VACANT => {}
                    _ => break,
                }
                next += 1;
            }
            out.fill(bytes, count);
            if let Some(slot) = self.slots.get(next) {
                out.stamps[slot.handle() as usize] = stamp;
                self.revisit(next as u32, eye, out);
                next += 1;
            }
        }
    }

    /// Every case of an entity that was in view.
    fn revisit(&mut self, index: u32, eye: &Eye<'_>, out: &mut FrameBuffers) {
        let (stage, slot) = (eye.scene.stage, self.slots[index as usize]);
        let seen = &stage.seen[slot.handle() as usize];
        let extra = seen.has(Seen::EXTRA).then(|| &stage.extras[&slot.handle()]);
        let notes = extra.map_or(&[][..], |extra| &extra.notes);
        if !self.sees(slot.handle(), eye, eye.stay) {
            self.slots[index as usize] = Slot::VACANT;
            self.slot_of.remove(&slot.handle());
            out.freed.push(index);
            if slot.0 & Slot::UNSENT == 0 && seen.has(Seen::GONE) {
                out.removals.push(index);
                self.notes.extend(notes);
            } else if slot.0 & Slot::UNSENT == 0 {
                out.exits.push(index);
            }
            return;
        }
        self.notes.extend(notes);
        if !slot.is_current() || extra.is_some_and(|extra| extra.handed_over) {
            let jumped = slot.0 & Slot::UNSENT == 0 && extra.is_some_and(|extra| extra.teleported);
            self.slots[index as usize].0 |= Slot::OUTDATED | if jumped { Slot::JUMPED } else { 0 };
            return out.due.push(index);
        }
        out.push_change(index, stage.record(seen));
        if let Some(extra) = extra {
            out.jumps.extend(extra.teleported.then_some(index));
            if !extra.for_owner.is_empty() && self.owns(slot.handle(), eye.scene.registry) {
                out.owner_changed.push(index);
                out.owner_records.extend_from_slice(&extra.for_owner);
            }
        }
    }

    /// Finds what entered the view. What the session owns comes first, so that it is sent first.
    fn search(&mut self, eye: &Eye<'_>, reset: bool, out: &mut FrameBuffers) {
        let Scene { stage, registry, .. } = *eye.scene;
        let everything = self.sight == Sight::Everything;
        if reset {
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
            let (stamps, stamp) = (out.stamps.as_slice(), out.stamp);
            grid.near(eye.centre, radius, |members| {
                for member in members {
                    // Not `&&`: either test alone is a coin toss, and both together are rarely true.
                    if (distance(member.at, eye.centre) <= eye.enter)
                        & (stamps[member.handle as usize] != stamp)
                    {
                        found.push(member.handle);
                    }
                }
            });
            self.consider(found.iter().copied(), eye, out);
            out.spare = found;
        }
    }

    /// Lets in those of `handles` that the session sees now and didn't before.
    fn consider(&mut self, handles: impl Iterator<Item = Handle>, eye: &Eye<'_>, out: &mut FrameBuffers) {
        for handle in handles {
            if self.sees(handle, eye, eye.enter)
                && let Entry::Vacant(entry) = self.slot_of.entry(handle)
            {
                // Free slots past the end were trimmed. They are all that is left once one is the lowest.
                let index =
                    self.free.pop().map(|free| free.0).filter(|&index| (index as usize) < self.slots.len());
                let index = index.unwrap_or_else(|| {
                    self.free.clear();
                    self.slots.push(Slot::VACANT);
                    self.slots.len() as u32 - 1
                });
                self.slots[index as usize] = Slot(handle | Slot::UNSENT);
                entry.insert(index);
                out.due.push(index);
                if eye.scene.stage.seen[handle as usize].has(Seen::EXTRA) {
                    self.notes.extend(&eye.scene.stage.extras[&handle].notes);
                }
            }
        }
    }
}
