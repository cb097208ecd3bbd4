//! What a client has been sent, and what it gets in one tick.

use std::ops::Range;

use tickhost_schema::migration::Translation;
use tickhost_schema::{DataId, EntityId, Lane};
use tickhost_wire::{Close, CloseCode, Hello, Receipt, Resumed, Welcome};

use super::early::EarlyNotes;
use super::kept::KeptNotes;
use super::ledger::Ledger;
use super::{FrameBuffers, Scene, SessionView};
use crate::world::Pace;

/// A slow client still gets about one packet a tick.
const MIN_ALLOWANCE: usize = 1000;

/// A session's connection, as of this tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Link {
    /// Earlier messages haven't left yet, so state should wait.
    pub backlogged: bool,
    /// It has the unordered and the unreliable lane. This never changes for one connection.
    pub datagrams: bool,
}

impl Link {
    pub fn new(backlogged: bool, datagrams: bool) -> Self {
        Self { backlogged, datagrams }
    }
}

#[derive(Default)]
pub(super) struct Delivery {
    /// The tick from which the next checksum is due, if the client asked for them.
    pub next_checksum: Option<u64>,
    /// The last tick that the view advanced to. A restored room may have views in tick 0.
    tick: Option<u64>,
    /// That of the last frame.
    pub frame_tick: u64,
    pub welcomed: bool,
    pub synced: bool,
    /// Notes for everyone count from this one on, in the tick of the join.
    pub first_note: usize,
    pub early: EarlyNotes,

    /// It has no connection.
    detached: bool,
    /// For the next welcome.
    resumed: Option<Resumed>,
    /// The tick of the last welcome that said that messages are missing. It may not have arrived itself.
    missed_at: Option<u64>,
    /// If the client can resume.
    pub kept: Option<Box<KeptNotes>>,
    /// The number of the last unordered batch.
    pub batches: u64,

    pub ledger: Ledger,
    /// World data that changed while the link was backlogged, in order.
    pub owed_data: Vec<DataId>,
    /// The last input, and its target, until the client is told.
    pub input: (u64, EntityId),
    pub input_is_new: bool,

    /// The game's limit on a tick's changes.
    pub budget: usize,
    /// The link's, since it was last backlogged.
    allowance: Option<usize>,
    /// What the last tick with no backlog sent.
    last_bytes: usize,
}

/// Where a view's messages go: end to end into one buffer.
pub(super) struct Post<'a> {
    bytes: &'a mut Vec<u8>,
    added: &'a mut dyn FnMut(Lane, Range<usize>),
}

impl Post<'_> {
    /// `write` says whether there is a message after all.
    pub fn add(&mut self, lane: Lane, write: impl FnOnce(&mut Vec<u8>) -> bool) {
        let start = self.bytes.len();
        if write(self.bytes) {
            (self.added)(lane, start..self.bytes.len())
        } else {
            self.bytes.truncate(start)
        }
    }

    pub fn put(&mut self, lane: Lane, write: impl FnOnce(&mut Vec<u8>)) {
        self.add(lane, |bytes| (write(bytes), true).1);
    }
}

impl Delivery {
    pub fn new(hello: &Hello) -> Self {
        let kept = hello.key.map(|_| Box::default());
        Self { next_checksum: hello.checksums.then_some(0), kept, ..Self::default() }
    }

    /// How many bytes of state the link takes in this tick. It halves at a backlog, and then grows back.
    fn allow(&mut self, link: Link, most: usize) -> usize {
        if link.backlogged {
            self.allowance = Some((self.last_bytes / 2).max(MIN_ALLOWANCE));
            return 0;
        }
        self.allowance = self.allowance.map(|bytes| bytes + bytes / 8).filter(|&bytes| bytes < most);
        self.allowance.unwrap_or(usize::MAX)
    }
}

impl SessionView {
    /// Gives `send` this tick's messages for the client, if there are any. A second call does nothing.
    pub fn advance(
        &mut self,
        scene: &Scene<'_>,
        buffers: &mut FrameBuffers,
        link: Link,
        mut send: impl FnMut(Lane, &[u8]),
    ) {
        let (mut bytes, mut places) = (Vec::new(), Vec::new());
        self.advance_into(scene, buffers, link, &mut bytes, |lane, place| places.push((lane, place)));
        places.into_iter().for_each(|(lane, place)| send(lane, &bytes[place]));
    }

    /// Like [`SessionView::advance`], but appends the messages to `bytes`, and gives `added` each one's place.
    pub fn advance_into(
        &mut self,
        scene: &Scene<'_>,
        out: &mut FrameBuffers,
        link: Link,
        bytes: &mut Vec<u8>,
        mut added: impl FnMut(Lane, Range<usize>),
    ) {
        let stage = scene.stage;
        if self.delivery.tick.replace(stage.tick) == Some(stage.tick) {
            return;
        }
        if self.joined {
            out.clear();
            self.look(scene, out);
            let first_note = std::mem::take(&mut self.delivery.first_note);
            self.notes.extend(stage.broadcasts.iter().filter(|&&note| note as usize >= first_note));
            self.notes.sort_unstable();
            if self.delivery.detached {
                self.keep_notes(scene);
            } else {
                // What a last frame leaves to datagrams might never come.
                let (link, start) =
                    (Link { datagrams: link.datagrams && !self.closing, ..link }, bytes.len());
                self.deliver(scene, out, link, &mut Post { bytes, added: &mut added });
                self.delivery.last_bytes =
                    if link.backlogged { self.delivery.last_bytes } else { bytes.len() - start };
            }
        } else {
            self.delivery.early.keep(&stage.outbox, &self.notes);
        }
        self.notes.clear();
        self.gained.clear();
    }

    fn deliver(&mut self, scene: &Scene<'_>, out: &mut FrameBuffers, link: Link, post: &mut Post<'_>) {
        let (stage, resumed) = (scene.stage, self.delivery.resumed.take());
        if resumed.is_some_and(|resumed| resumed.missed) {
            self.delivery.missed_at = Some(stage.tick);
        }
        if !self.delivery.welcomed {
            post.put(Lane::Ordered, |bytes| bytes.extend(self.welcome(scene, resumed).encode()));
        }
        let most = scene.limits.change_bytes_per_frame;
        let allowance = self.delivery.allow(link, most);
        self.choose_states(scene, out, link, allowance.min(most).min(self.delivery.budget));
        if out.kind_bytes.is_some() {
            self.tally_changes(scene, out);
        }
        post.add(Lane::Ordered, |bytes| self.write_frame(scene, out, link, allowance, bytes));
        if stage.status_changed || resumed.is_some() {
            post.put(Lane::Ordered, |bytes| bytes.extend(stage.status.encode()));
        }
        if link.datagrams {
            self.write_datagrams(scene, out, post);
            self.write_batches(scene, out, link, post);
        }
        self.delivery.welcomed = true;
    }

    fn welcome<'a>(&self, scene: &Scene<'a>, resumed: Option<Resumed>) -> Welcome<'a> {
        let (stage, session) = (scene.stage, self.session());
        Welcome {
            session,
            generation: stage.generation,
            tick: stage.tick,
            seconds_per_tick: stage.seconds_per_tick,
            schema: &stage.schema_json,
            room: &stage.room,
            life: stage.life,
            resumable: stage.has_grace && self.delivery.kept.is_some(),
            resumed,
            batches: self.delivery.batches,
            handled: scene.sessions.get(&session).map(|it| (*it.handled).clone()).unwrap_or_default(),
        }
    }

    /// The schema has changed, so the client needs a welcome, and all that it sees again.
    pub(crate) fn renew(&mut self, translation: &Translation, max_value_bytes: usize) {
        (self.delivery.welcomed, self.delivery.synced) = (false, false);
        self.delivery.early.translate(translation, max_value_bytes);
        self.delivery.kept.iter_mut().for_each(|kept| kept.shrink_to(0));
        self.slots.outdate_all();
        (self.behind, self.reset) = (self.joined, true);
    }

    pub(crate) fn detach(&mut self) {
        (self.delivery.detached, self.delivery.ledger) = (true, Ledger::default());
    }

    /// The client has a new connection, and nothing but what its receipt says.
    pub(crate) fn attach(&mut self, mut resumed: Resumed, receipt: &Receipt) {
        let delivery = &mut self.delivery;
        let receipt = if resumed.restored { &Receipt::default() } else { receipt };
        resumed.missed |= delivery.resumed.is_some_and(|unsent| unsent.missed)
            || delivery.missed_at.is_some_and(|tick| receipt.frame_tick < tick);
        resumed.missed |=
            delivery.kept.as_mut().is_some_and(|kept| !kept.resume(receipt, &mut delivery.early));
        (delivery.detached, delivery.welcomed, delivery.synced) = (false, false, false);
        (delivery.resumed, delivery.ledger, delivery.allowance) = (Some(resumed), Ledger::default(), None);
        self.slots.unsend_all();
        self.behind = true;
    }

    pub(crate) fn acknowledge(&mut self, receipt: &Receipt, tick: u64) -> Result<(), Close> {
        let delivery = &mut self.delivery;
        if delivery.detached {
            return Ok(());
        }
        for (what, had, sent) in [
            ("the frame of tick", receipt.frame_tick, delivery.frame_tick),
            ("batch", receipt.batches.highest(), delivery.batches),
            ("datagram", receipt.datagrams.highest(), delivery.ledger.sequence()),
        ] {
            if had > sent {
                let reason = format!("you acknowledged {what} {had}, which was never sent");
                return Err(Close::new(CloseCode::MALFORMED, reason));
            }
        }
        delivery.kept.iter_mut().for_each(|kept| kept.acknowledge(receipt));
        delivery.ledger.acknowledge(receipt, tick);
        Ok(())
    }

    pub(crate) fn acknowledge_input(&mut self, Pace { input, target, .. }: Pace) {
        self.delivery.input_is_new |= std::mem::replace(&mut self.delivery.input, (input, target)).0 != input;
    }

    pub(crate) fn delivery_bytes(&self) -> usize {
        self.delivery.ledger.bytes() + self.delivery.kept.as_ref().map_or(0, |kept| kept.bytes())
    }
}
