//! Putting one session's frame together.

use tickhost_schema::{SyncMode, put_varint};
use tickhost_wire::frame::{self, ChangedSlots, put_tagged, section};

use super::ledger::Ledger;
use super::records::put_full_state;
use super::slots::{Slot, Slots};
use super::stage::Seen;
use super::states::States;
use super::tally::tally;
use super::{Link, Scene, SessionView};

/// A view of up to this size gets a checksum in every frame, and a larger one less often.
const CHECKSUM_BYTES_PER_TICK: usize = 128 << 10;

/// Working memory for [`SessionView::advance`]. Keep one per thread.
#[derive(Default)]
pub struct FrameBuffers {
    /// While this is set, the bytes of each kind's records are added to its place in it.
    pub kind_bytes: Option<Vec<u64>>,
    /// It only grows, and is filled up to `record_bytes`, so that a short record is one copy of a fixed size.
    records: Vec<u8>,
    record_bytes: usize,
    changed: ChangedSlots,
    /// The part of the records that counts against `max_section_bytes`.
    pub(super) long_bytes: usize,
    pub(super) owner_records: Vec<u8>,

    /// Lists of slots.
    pub(super) owner_changed: Vec<u32>,
    pub(super) jumps: Vec<u32>,
    pub(super) removals: Vec<u32>,
    pub(super) exits: Vec<u32>,
    pub(super) freed: Vec<u32>,
    /// Those that need a full state.
    pub(super) due: Vec<u32>,
    pub(super) spare: Vec<u32>,
    /// Those whose state or full state is in the frame.
    pub(super) whole: Vec<u32>,

    pub(super) states: States,
    pub(super) head: Vec<u8>,
    pub(super) body: Vec<u8>,
}

impl SessionView {
    /// Returns whether there is anything in it.
    pub(super) fn write_frame(
        &mut self,
        scene: &Scene<'_>,
        out: &mut FrameBuffers,
        link: Link,
        allowance: usize,
        frame: &mut Vec<u8>,
    ) -> bool {
        let tick = scene.stage.tick;
        frame::put_header(frame, tick);
        let empty = frame.len();
        if !link.datagrams {
            Self::put_states(out, frame);
        }
        if let Some(tag) = out.changed.put(&mut out.head) {
            put_tagged(frame, tag, &[&out.head, &out.records[..out.record_bytes]]);
        }
        put_slot_section(
            frame,
            &mut out.head,
            section::OWNER_CHANGES,
            &out.owner_changed,
            &out.owner_records,
        );
        // Full states may add to the jumps, whose section comes first.
        let count = self.put_full_states(scene, out, allowance);
        out.jumps.sort_unstable();
        put_slot_section(frame, &mut out.head, section::JUMPS, &out.jumps, &[]);
        out.put_counted(frame, section::FULL_STATES, count);
        let count = self.put_data(scene, link, &mut out.body);
        out.put_counted(frame, section::DATA, count);
        let count = self.put_notes(scene, link, &mut out.body);
        out.put_counted(frame, section::MESSAGES, count);
        put_slot_section(frame, &mut out.head, section::REMOVALS, &out.removals, &[]);
        put_slot_section(frame, &mut out.head, section::EXITS, &out.exits, &[]);
        let keeps_ledger = link.datagrams || !self.delivery.ledger.is_unused();
        if keeps_ledger {
            out.whole.iter().for_each(|&slot| self.delivery.ledger.wipe(slot, tick));
            let slots = self.slots.list();
            self.delivery.ledger.tidy(|slot| slots[slot as usize].is_current());
        }
        if self.delivery.input_is_new {
            let is_here = |slot| {
                out.whole.contains(&slot) || !keeps_ledger && self.slots.list()[slot as usize].is_current()
            };
            if !keeps_ledger && !self.behind || self.input_slot(scene).is_none_or(is_here) {
                self.put_input(frame);
            }
        }
        // Change records fit again.
        if keeps_ledger
            && !link.datagrams
            && self.delivery.ledger.sequence() == 0
            && self.delivery.ledger.owes_nothing()
        {
            self.delivery.ledger = Ledger::default();
        }
        if !self.behind && !std::mem::replace(&mut self.delivery.synced, true) {
            put_tagged(frame, section::SYNCED, &[]);
        }

        let needed = frame.len() > empty || !self.delivery.welcomed;
        if needed {
            self.delivery.frame_tick = tick;
            // A frame can't vouch for datagrams, which may overtake it.
            let is_all = !link.datagrams && self.delivery.ledger.sequence() == 0;
            if let Some(checksum) = is_all.then(|| self.due_checksum(scene, &mut out.body)).flatten() {
                put_tagged(frame, section::CHECKSUM, &[&checksum.to_le_bytes()]);
            }
        }
        needed
    }

    /// None unless the client wants one, and has been sent everything.
    pub(super) fn due_checksum(&mut self, scene: &Scene<'_>, scratch: &mut Vec<u8>) -> Option<u32> {
        let (tick, delivery) = (scene.stage.tick, &self.delivery);
        let is_whole = !self.behind && delivery.ledger.owes_nothing() && delivery.owed_data.is_empty();
        delivery.next_checksum.filter(|&due| due <= tick && is_whole)?;
        scratch.clear();
        let (checksum, bytes) = self.checksum(scene, scratch);
        self.delivery.next_checksum = Some(tick + bytes.div_ceil(CHECKSUM_BYTES_PER_TICK) as u64);
        Some(checksum)
    }

    /// As many as the budget allows, the session's own first, and then those that this tick's notes mention.
    fn put_full_states(&mut self, scene: &Scene<'_>, out: &mut FrameBuffers, allowance: usize) -> usize {
        let (registry, outbox, session) = (scene.registry, &scene.stage.outbox, self.session());
        let budget = allowance.min(scene.limits.spawn_bytes_per_frame.max(1));
        let mut count = 0;
        let mut put = |index: u32, slots: &mut Slots, body: &mut Vec<u8>| {
            let slot = slots.list()[index as usize];
            if !slot.is_current() {
                out.jumps.extend(slot.has(Slot::JUMPED).then_some(index));
                slots.mark_current(index);
                out.whole.push(index);
                let start = body.len();
                put_varint(body, index.into());
                put_full_state(registry, registry.place(slot.handle()), session, |table| &table.sent, body);
                tally(&mut out.kind_bytes, scene, slot.handle(), body.len() - start);
                count += 1;
            }
        };
        // In a view that isn't behind, they are at the front of `due` already.
        let owned = self.behind.then(|| registry.owned_by(session)).into_iter().flatten();
        for handle in owned.filter_map(|id| registry.handle(id)) {
            match self.slots.find(handle) {
                _ if out.body.len() >= budget => break,
                Some(index) => put(index, &mut self.slots, &mut out.body),
                None => {}
            }
        }
        let mut due = out.due.iter();
        while out.body.len() < budget
            && let Some(&index) = due.next()
        {
            put(index, &mut self.slots, &mut out.body);
        }
        if due.len() > 0 {
            let mentions = self
                .notes
                .iter()
                .flat_map(|&note| &outbox.mentions[outbox.notes[note as usize].mentions.clone()]);
            let mentions = self.delivery.early.mentions.iter().chain(mentions);
            for handle in mentions.filter_map(|&id| registry.handle(id)) {
                match self.slots.find(handle) {
                    _ if out.body.len() >= budget.saturating_add(scene.limits.max_section_bytes) => break,
                    Some(index) => put(index, &mut self.slots, &mut out.body),
                    None => {}
                }
            }
        }
        self.behind = count < out.due.len();
        count
    }

    fn put_data(&mut self, scene: &Scene<'_>, link: Link, body: &mut Vec<u8>) -> usize {
        let (owed, welcomed) = (&mut self.delivery.owed_data, self.delivery.welcomed);
        owed.extend(&scene.stage.changed_data);
        owed.sort_unstable();
        owed.dedup();
        if welcomed && (owed.is_empty() || link.backlogged && !self.closing) {
            return 0;
        }
        let changed = std::mem::take(owed);
        let news = public_data(scene).filter(|&(_, id, sync)| {
            !self.delivery.welcomed
                || sync == SyncMode::Tick && changed.binary_search_by_key(&id, |id| id.0 as usize).is_ok()
        });
        news.fold(0, |count, (index, id, _)| {
            put_varint(body, index);
            body.extend_from_slice(&scene.data[id]);
            count + 1
        })
    }

    /// Also returns how many bytes it hashed.
    fn checksum(&self, scene: &Scene<'_>, scratch: &mut Vec<u8>) -> (u32, usize) {
        let (mut sum, mut bytes) = (0u32, 0);
        let mut add = |scratch: &mut Vec<u8>| {
            sum = sum.wrapping_add(frame::hash(scratch));
            bytes += scratch.len();
            scratch.clear();
        };
        for slot in self.slots.list().iter().filter(|slot| **slot != Slot::VACANT) {
            let place = scene.registry.place(slot.handle());
            put_full_state(scene.registry, place, self.session(), |table| &table.tracked, scratch);
            add(scratch);
        }
        for (index, id, _) in public_data(scene).filter(|datum| datum.2 == SyncMode::Tick) {
            put_varint(scratch, index);
            scratch.extend_from_slice(&scene.data[id]);
            add(scratch);
        }
        (sum, bytes)
    }
}

/// Each datum that clients know of: its number for them, its number here, and its mode.
fn public_data(scene: &Scene<'_>) -> impl Iterator<Item = (u64, usize, SyncMode)> {
    let public = scene.schema.data.iter().enumerate().filter(|(_, datum)| datum.sync != SyncMode::Never);
    public.zip(0..).map(|((id, datum), index)| (index, id, datum.sync))
}

fn put_slot_section(frame: &mut Vec<u8>, head: &mut Vec<u8>, tag: u8, slots: &[u32], records: &[u8]) {
    if !slots.is_empty() {
        head.clear();
        frame::put_slots(head, slots);
        put_tagged(frame, tag, &[head, records]);
    }
}

impl FrameBuffers {
    pub(super) fn clear(&mut self) {
        self.clear_changes();
        self.states.clear();
        self.head.clear();
        self.body.clear();
        let Self { jumps, removals, exits, freed, due, whole, .. } = self;
        for slots in [jumps, removals, exits, freed, due, whole] {
            slots.clear();
        }
    }

    pub(super) fn clear_changes(&mut self) {
        (self.record_bytes, self.long_bytes) = (0, 0);
        self.changed.clear();
        self.owner_changed.clear();
        self.owner_records.clear();
    }

    pub(super) fn change_bytes(&self) -> usize {
        self.record_bytes + self.owner_records.len()
    }

    pub(super) fn changed_slots(&self) -> impl Iterator<Item = u32> {
        self.changed.iter()
    }

    /// Adds the inline record of each of `slots` that has a bit in `bits`. They start at slot `first`.
    #[inline]
    pub(super) fn push_short_changes(&mut self, first: u32, mut bits: u64, slots: &[Slot], all: &[Seen]) {
        if bits == 0 {
            return;
        }
        self.changed.add(first, bits);
        let (records, mut bytes) = (self.room_for(64 * Seen::INLINE), 0);
        while bits != 0 {
            let seen = &all[slots[bits.trailing_zeros() as usize].0 as usize];
            records[bytes..bytes + Seen::INLINE].copy_from_slice(&seen.record);
            bytes += usize::from(seen.len);
            bits &= bits - 1;
        }
        self.record_bytes += bytes;
    }

    pub(super) fn push_change(&mut self, slot: u32, record: &[u8]) {
        if !record.is_empty() {
            self.changed.add(slot & !63, 1 << (slot % 64));
            self.room_for(record.len()).copy_from_slice(record);
            self.record_bytes += record.len();
        }
    }

    #[inline]
    fn room_for(&mut self, bytes: usize) -> &mut [u8] {
        if self.records.len() < self.record_bytes + bytes {
            self.records.resize(self.record_bytes + bytes, 0);
        }
        &mut self.records[self.record_bytes..][..bytes]
    }

    /// Moves `body`, which holds `count` things, into a section.
    fn put_counted(&mut self, frame: &mut Vec<u8>, tag: u8, count: usize) {
        if count > 0 {
            self.head.clear();
            put_varint(&mut self.head, count as u64);
            put_tagged(frame, tag, &[&self.head, &self.body]);
            self.body.clear();
        }
    }
}
