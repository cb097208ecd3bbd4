//! States in place of changes: for datagrams, for a client that is behind, and for more changes than its budget takes.

use std::ops::Range;

use tickhost_schema::{Audience, Lane, put_varint};
use tickhost_wire::frame::{put_slots, put_tagged, section};
use tickhost_wire::{Datagram, MAX_DATAGRAM_BYTES};

use super::delivery::Post;
use super::ledger::Fields;
use super::records::put_state;
use super::slots::Slot;
use super::stage::Seen;
use super::view::distance;
use super::{FrameBuffers, Link, Scene, SessionView};
use crate::Sight;

/// A longer one goes as a full state, in the frame.
const MAX_DATAGRAM_STATE_BYTES: usize = 512;
/// A tick's worth. More at once would overflow the queues on their way.
const MAX_DATAGRAM_BUDGET: usize = 32 << 10;
/// The header, the input and the checksum, at their longest.
const DATAGRAM_OVERHEAD_BYTES: usize = 80;
/// The furthest entities wait at most this many times as long as the nearest.
const MAX_WAIT_RATIO: f32 = 8.0;

/// The states that go in this tick.
#[derive(Default)]
pub(super) struct States {
    chosen: Vec<Chosen>,
    records: Vec<u8>,
    /// Slots, each with its rank.
    queue: Vec<(f32, u32)>,
    slots: Vec<u32>,
}

struct Chosen {
    slot: u32,
    /// The frame that it must wait for, or 0.
    after: u64,
    record: Range<usize>,
}

impl States {
    pub fn clear(&mut self) {
        self.chosen.clear();
        self.records.clear();
    }

    /// Each one's slot, and its length.
    pub fn sizes(&self) -> impl Iterator<Item = (u32, usize)> {
        self.chosen.iter().map(|chosen| (chosen.slot, chosen.record.len()))
    }

    /// Appends a section with these of them, which are by rising slot.
    fn put(&mut self, which: Range<usize>, scratch: &mut Vec<u8>, out: &mut Vec<u8>) {
        self.slots.clear();
        self.slots.extend(self.chosen[which.clone()].iter().map(|chosen| chosen.slot));
        scratch.clear();
        put_slots(scratch, &self.slots);
        self.chosen[which].iter().for_each(|it| scratch.extend_from_slice(&self.records[it.record.clone()]));
        put_tagged(out, section::STATES, &[scratch]);
    }
}

impl SessionView {
    /// Leaves this tick's change records alone if they can all go as they are. Otherwise it notes them as owed, and
    /// picks states for as much of all that is owed as fits.
    pub(super) fn choose_states(
        &mut self,
        scene: &Scene<'_>,
        out: &mut FrameBuffers,
        link: Link,
        budget: usize,
    ) {
        let (tick, ledger) = (scene.stage.tick, &self.delivery.ledger);
        if !link.datagrams && ledger.is_unused() && out.change_bytes() <= budget && !link.backlogged {
            return;
        }
        self.note_changes(scene, out);
        let (slots, ledger) = (self.slots.list(), &mut self.delivery.ledger);
        ledger.time_out(tick, scene.stage.seconds_per_tick);
        ledger.tidy(|slot| slots.get(slot as usize).is_some_and(|slot| slot.is_current()));
        if budget == 0 {
            return;
        }
        let budget = if link.datagrams { budget.min(MAX_DATAGRAM_BUDGET) } else { budget };
        let mut queue = std::mem::take(&mut out.states.queue);
        queue.clear();
        queue.extend(self.delivery.ledger.due().map(|(slot, since)| ((tick - since + 1) as f32, slot)));
        // Ranking costs as much as encoding, so it is left out where everything is likely to fit.
        if queue.len() * 16 > budget || queue.iter().any(|&(waited, _)| waited > 1.0) {
            self.rank(scene, &mut queue);
        }
        let mut spent = 0;
        for &(_, slot) in &queue {
            if spent >= budget {
                break;
            }
            spent += self.choose(scene, out, link, slot);
        }
        out.states.queue = queue;
        out.states.chosen.sort_unstable_by_key(|chosen| (chosen.after != 0, chosen.slot));
    }

    fn note_changes(&mut self, scene: &Scene<'_>, out: &mut FrameBuffers) {
        let (Scene { stage, registry, .. }, tick) = (*scene, scene.stage.tick);
        let target = self.input_slot(scene).filter(|_| self.delivery.input_is_new);
        let (slots, ledger) = (&mut self.slots, &mut self.delivery.ledger);
        out.freed.iter().for_each(|&slot| ledger.wipe(slot, tick));
        // A change record starts with a bit for each of its audience's fields.
        let counts = |handle| registry.table(registry.place(handle).kind).tracked.each_ref().map(Vec::len);
        for slot in out.changed_slots() {
            let handle = slots.list()[slot as usize].handle();
            let record = stage.record(&stage.seen[handle as usize]);
            ledger.owe(slot, first_bits(record, counts(handle)[Audience::Everyone as usize]), tick);
        }
        for &slot in &out.owner_changed {
            let handle = slots.list()[slot as usize].handle();
            let ([public, private], record) = (counts(handle), &stage.extras[&handle].for_owner);
            ledger.owe(slot, first_bits(record, private).unbounded_shl(public as u32), tick);
        }
        target.into_iter().for_each(|slot| ledger.owe(slot, 0, tick));
        // A later state must not overtake a jump.
        for slot in out.jumps.drain(..) {
            slots.set_flags(slot, Slot::OUTDATED | Slot::JUMPED);
            out.due.push(slot);
        }
        out.clear_changes();
    }

    /// Sorts the queue, whose numbers are how long each has waited: the session's own first, then by wait over distance.
    fn rank(&self, scene: &Scene<'_>, queue: &mut [(f32, u32)]) {
        let (all, registry) = (&scene.stage.seen, scene.registry);
        let owned =
            registry.owned_by(self.session()).filter_map(|id| Some(all[registry.handle(id)? as usize].at));
        let centre = match self.sight {
            Sight::Entity { .. } | Sight::Point { .. } => self.centre,
            _ => owned.take(16).find(|at| at[0].is_finite()).unwrap_or_default(),
        };
        let handle = |slot: u32| self.slots.list()[slot as usize].handle();
        let away =
            |slot| Some(distance(all[handle(slot) as usize].at, centre).sqrt()).filter(|it| it.is_finite());
        let furthest = queue.iter().filter_map(|&(_, slot)| away(slot)).fold(1e-6, f32::max);
        for (rank, slot) in &mut *queue {
            let is_own = all[handle(*slot) as usize].has(Seen::OWNED) && self.owns(handle(*slot), registry);
            let share = (away(*slot).unwrap_or(0.0) / furthest).max(1.0 / MAX_WAIT_RATIO);
            // Its own wait far less, and still can't starve the others.
            *rank /= if is_own { 1e-3 } else { share };
        }
        queue.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    }

    /// Returns about how many bytes it will take.
    fn choose(&mut self, scene: &Scene<'_>, out: &mut FrameBuffers, link: Link, slot: u32) -> usize {
        let (place, States { records, chosen, .. }) =
            (scene.registry.place(self.slots.list()[slot as usize].handle()), &mut out.states);
        let (start, ledger) = (records.len(), &self.delivery.ledger);
        let fits = put_state(scene.registry, place, self.session(), ledger.fields(slot), records);
        // One that doesn't fit has over 64 fields, of at least a byte each.
        let bytes = if fits { records.len() - start } else { Fields::BITS as usize };
        if fits && (!link.datagrams || bytes <= MAX_DATAGRAM_STATE_BYTES) {
            let after = if link.datagrams { ledger.needs_frame(slot) } else { 0 };
            chosen.push(Chosen { slot, after, record: start..records.len() });
        } else {
            records.truncate(start);
            self.slots.set_flags(slot, Slot::OUTDATED);
            out.due.push(slot);
        }
        bytes + 1
    }

    /// The slot of the last input's target.
    pub(super) fn input_slot(&self, scene: &Scene<'_>) -> Option<u32> {
        self.slots.find(scene.registry.handle(self.delivery.input.1)?)
    }

    pub(super) fn put_input(&mut self, out: &mut Vec<u8>) {
        let mut number = Vec::new();
        put_varint(&mut number, self.delivery.input.0);
        put_tagged(out, section::INPUT, &[&number]);
        self.delivery.input_is_new = false;
    }

    /// For a link with no datagrams.
    pub(super) fn put_states(out: &mut FrameBuffers, frame: &mut Vec<u8>) {
        if !out.states.chosen.is_empty() {
            out.states.put(0..out.states.chosen.len(), &mut out.head, frame);
            out.whole.extend(&out.states.slots);
            out.head.clear();
        }
    }

    /// States that may have to wait for a frame get datagrams of their own, so that they hold up no others.
    pub(super) fn write_datagrams(&mut self, scene: &Scene<'_>, out: &mut FrameBuffers, post: &mut Post<'_>) {
        let (tick, target, mut start) = (scene.stage.tick, self.input_slot(scene), 0);
        while let Some(first) = out.states.chosen.get(start) {
            let (mut bytes, mut next_slot) = (DATAGRAM_OVERHEAD_BYTES, 0);
            let fits = |it: &&Chosen| {
                let gap = it.slot.wrapping_sub(std::mem::replace(&mut next_slot, it.slot + 1));
                bytes += it.record.len() + if gap < 128 { 1 } else { 5 };
                bytes <= MAX_DATAGRAM_BYTES && (it.after == 0) == (first.after == 0)
            };
            let (count, after) = out.states.chosen[start..]
                .iter()
                .take_while(fits)
                .fold((0, 0), |(count, after), it| (count + 1, it.after.max(after)));
            out.body.clear();
            out.states.put(start..start + count, &mut out.head, &mut out.body);
            start += count;
            if target.is_some_and(|slot| out.states.slots.binary_search(&slot).is_ok()) {
                self.put_input(&mut out.body);
            }
            let (sequence, last) =
                (self.delivery.ledger.launch(&out.states.slots, tick), start == out.states.chosen.len());
            if last {
                self.delivery.ledger.tidy(|_| true);
                if let Some(checksum) = self.due_checksum(scene, &mut out.head) {
                    let mut content = checksum.to_le_bytes().to_vec();
                    let needs = [self.delivery.frame_tick, self.delivery.ledger.first_needed()];
                    needs.into_iter().for_each(|n| put_varint(&mut content, n));
                    put_tagged(&mut out.body, section::DATAGRAM_CHECKSUM, &[&content]);
                }
            }
            let datagram = Datagram { tick, sequence, after, last, sections: &out.body };
            post.put(Lane::Unreliable, |bytes| datagram.put(bytes));
        }
    }
}

fn first_bits(record: &[u8], count: usize) -> Fields {
    let bits = record.iter().take(8).rev().fold(0, |bits, &byte| bits << 8 | Fields::from(byte));
    bits & !Fields::MAX.unbounded_shl(count as u32)
}
