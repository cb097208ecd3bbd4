//! Putting one session's messages for one tick together.

use std::ops::Range;

use tickhost_schema::migration::Translation;
use tickhost_schema::{SyncMode, put_varint};
use tickhost_wire::Welcome;
use tickhost_wire::frame::{self, ChangedSlots, put_tagged, section};

use super::early::EarlyNotes;
use super::records::put_full_state;
use super::slots::{Slot, Slots};
use super::stage::Seen;
use super::{Scene, SessionView};

/// A view of up to this size gets a checksum in every frame, and a larger one less often.
const CHECKSUM_BYTES_PER_TICK: usize = 128 << 10;

/// Working memory for [`SessionView::advance`]. Keep one per thread.
#[derive(Default)]
pub struct FrameBuffers {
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

    head: Vec<u8>,
    body: Vec<u8>,
}

/// What a client has been sent so far.
pub(super) struct Delivery {
    /// The tick from which the next checksum is due, if the client asked for them.
    next_checksum: Option<u64>,
    /// The last tick that the view advanced to. A restored room may have views in tick 0.
    tick: Option<u64>,
    welcomed: bool,
    synced: bool,
    /// Notes for everyone count from this one on, in the tick of the join.
    pub first_note: usize,
    early: EarlyNotes,
}

impl Delivery {
    pub fn new(checksums: bool) -> Self {
        Self {
            next_checksum: checksums.then_some(0),
            tick: None,
            welcomed: false,
            synced: false,
            first_note: 0,
            early: Default::default(),
        }
    }
}

impl SessionView {
    /// The schema has changed, so the client needs a welcome, and all that it sees again.
    pub(crate) fn renew(&mut self, translation: &Translation, max_value_bytes: usize) {
        (self.delivery.welcomed, self.delivery.synced) = (false, false);
        self.delivery.early.translate(translation, max_value_bytes);
        self.slots.outdate_all();
        (self.behind, self.reset) = (self.joined, true);
    }

    /// Gives `send` this tick's messages for the client, if there are any. A second call does nothing.
    ///
    /// `backlogged` says that the client is behind with reading, so that full states should wait.
    pub fn advance(
        &mut self,
        scene: &Scene<'_>,
        buffers: &mut FrameBuffers,
        backlogged: bool,
        mut send: impl FnMut(&[u8]),
    ) {
        let (mut bytes, mut places) = (Vec::new(), Vec::new());
        self.advance_into(scene, buffers, backlogged, &mut bytes, |place| places.push(place));
        places.into_iter().for_each(|place| send(&bytes[place]));
    }

    /// Like [`SessionView::advance`], but appends the messages to `bytes`, and gives `added` each one's place.
    pub fn advance_into(
        &mut self,
        scene: &Scene<'_>,
        buffers: &mut FrameBuffers,
        backlogged: bool,
        bytes: &mut Vec<u8>,
        mut added: impl FnMut(Range<usize>),
    ) {
        let mut append = |write: &mut dyn FnMut(&mut Vec<u8>) -> bool| {
            let start = bytes.len();
            if write(bytes) { added(start..bytes.len()) } else { bytes.truncate(start) }
        };
        let stage = scene.stage;
        if self.delivery.tick.replace(stage.tick) == Some(stage.tick) {
            return;
        }
        if self.joined {
            if !self.delivery.welcomed {
                let (session, schema) = (self.session(), stage.schema_json.as_str());
                let (tick, seconds_per_tick) = (stage.tick, stage.seconds_per_tick);
                let welcome = Welcome {
                    session,
                    generation: stage.generation,
                    tick,
                    seconds_per_tick,
                    schema,
                    room: &stage.room,
                };
                append(&mut |bytes| {
                    bytes.extend(welcome.encode());
                    true
                });
            }
            buffers.clear();
            self.look(scene, buffers);
            append(&mut |bytes| self.write_frame(scene, buffers, backlogged, bytes));
            append(&mut |bytes| stage.status.as_ref().inspect(|status| bytes.extend(*status)).is_some());
            (self.delivery.welcomed, self.delivery.first_note) = (true, 0);
        } else {
            self.delivery.early.keep(&stage.outbox, &self.notes);
        }
        self.notes.clear();
        self.gained.clear();
    }

    /// Returns whether there is anything in it.
    fn write_frame(
        &mut self,
        scene: &Scene<'_>,
        out: &mut FrameBuffers,
        backlogged: bool,
        frame: &mut Vec<u8>,
    ) -> bool {
        frame::put_header(frame, scene.stage.tick);
        let empty = frame.len();
        let first_note = self.delivery.first_note;
        self.notes.extend(scene.stage.broadcasts.iter().filter(|&&note| note as usize >= first_note));
        self.notes.sort_unstable();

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
        let count = self.put_full_states(scene, out, backlogged);
        out.jumps.sort_unstable();
        put_slot_section(frame, &mut out.head, section::JUMPS, &out.jumps, &[]);
        out.put_counted(frame, section::FULL_STATES, count);
        let count = self.put_data(scene, &mut out.body);
        out.put_counted(frame, section::DATA, count);
        let count = self.put_notes(scene, &mut out.body);
        out.put_counted(frame, section::MESSAGES, count);
        put_slot_section(frame, &mut out.head, section::REMOVALS, &out.removals, &[]);
        put_slot_section(frame, &mut out.head, section::EXITS, &out.exits, &[]);
        if !self.behind && !std::mem::replace(&mut self.delivery.synced, true) {
            put_tagged(frame, section::SYNCED, &[]);
        }

        let needed = frame.len() > empty || !self.delivery.welcomed;
        let tick = scene.stage.tick;
        if needed && !self.behind && self.delivery.next_checksum.is_some_and(|due| due <= tick) {
            let (checksum, bytes) = self.checksum(scene, &mut out.body);
            self.delivery.next_checksum = Some(tick + bytes.div_ceil(CHECKSUM_BYTES_PER_TICK) as u64);
            put_tagged(frame, section::CHECKSUM, &[&checksum.to_le_bytes()]);
        }
        needed
    }

    /// As many as the budget allows, the session's own first, and then those that this tick's notes mention.
    fn put_full_states(&mut self, scene: &Scene<'_>, out: &mut FrameBuffers, backlogged: bool) -> usize {
        let (registry, outbox, session) = (scene.registry, &scene.stage.outbox, self.session());
        let budget = if backlogged { 0 } else { scene.limits.spawn_bytes_per_frame.max(1) };
        let mut count = 0;
        let mut put = |index: u32, slots: &mut Slots, body: &mut Vec<u8>| {
            let slot = slots.list()[index as usize];
            if !slot.is_current() {
                out.jumps.extend(slot.has(Slot::JUMPED).then_some(index));
                slots.mark_current(index);
                put_varint(body, index.into());
                put_full_state(registry, registry.place(slot.handle()), session, |table| &table.sent, body);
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

    fn put_data(&self, scene: &Scene<'_>, body: &mut Vec<u8>) -> usize {
        let changed = &scene.stage.changed_data;
        if self.delivery.welcomed && changed.is_empty() {
            return 0;
        }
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

    fn put_notes(&mut self, scene: &Scene<'_>, body: &mut Vec<u8>) -> usize {
        let (outbox, early) = (&scene.stage.outbox, std::mem::take(&mut self.delivery.early));
        body.extend(early.encoded);
        for &note in &self.notes {
            body.extend_from_slice(&outbox.encoded[outbox.notes[note as usize].encoded.clone()]);
        }
        early.count + self.notes.len()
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
    fn clear(&mut self) {
        (self.record_bytes, self.long_bytes) = (0, 0);
        self.changed.clear();
        for bytes in [&mut self.owner_records, &mut self.head, &mut self.body] {
            bytes.clear();
        }
        let Self { owner_changed, jumps, removals, exits, freed, due, .. } = self;
        for slots in [owner_changed, jumps, removals, exits, freed, due] {
            slots.clear();
        }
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
