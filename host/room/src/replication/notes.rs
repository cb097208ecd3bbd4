//! A tick's events, answers and raw messages, each on its lane.

use tickhost_schema::Lane;
use tickhost_wire::{Batch, MAX_DATAGRAM_BYTES};

use super::delivery::Post;
use super::kept::Carrier;
use super::{FrameBuffers, Link, Scene, SessionView};

const BATCH_HEAD_BYTES: usize = 16;

impl SessionView {
    /// Those for the frame. Returns how many they are.
    pub(super) fn put_notes(&mut self, scene: &Scene<'_>, link: Link, body: &mut Vec<u8>) -> usize {
        if self.notes.is_empty() && self.delivery.early.count == 0 {
            return 0;
        }
        let early = std::mem::take(&mut self.delivery.early);
        body.extend(early.encoded);
        let count =
            early.count + self.put_lanes(scene, |lane| lane == Lane::Ordered || !link.datagrams, body);
        self.keep(scene, Carrier::Frame { tick: scene.stage.tick }, count, body);
        count
    }

    pub(super) fn write_batches(
        &mut self,
        scene: &Scene<'_>,
        out: &mut FrameBuffers,
        link: Link,
        post: &mut Post<'_>,
    ) {
        let (generation, body) = (scene.stage.generation, &mut out.body);
        body.clear();
        let count = self.put_lanes(scene, |lane| lane == Lane::Unordered, body);
        if count > 0 {
            self.delivery.batches += 1;
            let number = self.delivery.batches;
            self.keep(scene, Carrier::Batch { number }, count, body);
            post.put(Lane::Unordered, |bytes| Batch { generation, number, count, messages: body }.put(bytes));
        }
        let mut notes = self.on_lanes(scene, |lane| lane == Lane::Unreliable && !link.backlogged).peekable();
        while notes.peek().is_some() {
            let mut count = 0;
            body.clear();
            while let Some(note) = notes.next_if(|note| {
                count == 0 || body.len() + note.len() + BATCH_HEAD_BYTES <= MAX_DATAGRAM_BYTES
            }) {
                body.extend_from_slice(note);
                count += 1;
            }
            post.put(Lane::Unreliable, |bytes| {
                Batch { generation, number: 0, count, messages: body }.put(bytes)
            });
        }
    }

    /// For a client that is away.
    pub(super) fn keep_notes(&mut self, scene: &Scene<'_>) {
        let early = std::mem::take(&mut self.delivery.early);
        let mut encoded = early.encoded;
        let count = early.count + self.put_lanes(scene, |lane| lane != Lane::Unreliable, &mut encoded);
        self.keep(scene, Carrier::Frame { tick: scene.stage.tick }, count, &encoded);
    }

    fn keep(&mut self, scene: &Scene<'_>, carrier: Carrier, count: usize, encoded: &[u8]) {
        if let Some(kept) = self.delivery.kept.as_mut().filter(|_| scene.stage.has_grace) {
            kept.keep(carrier, count, encoded, scene.limits.max_resume_bytes);
        }
    }

    fn put_lanes(&self, scene: &Scene<'_>, wanted: impl Fn(Lane) -> bool, out: &mut Vec<u8>) -> usize {
        self.on_lanes(scene, wanted).map(|note| out.extend_from_slice(note)).count()
    }

    fn on_lanes<'a>(
        &'a self,
        scene: &Scene<'a>,
        wanted: impl Fn(Lane) -> bool,
    ) -> impl Iterator<Item = &'a [u8]> {
        let outbox = &scene.stage.outbox;
        let notes = self.notes.iter().map(|&note| &outbox.notes[note as usize]);
        notes.filter(move |note| wanted(note.lane)).map(|note| &outbox.encoded[note.encoded.clone()])
    }
}
