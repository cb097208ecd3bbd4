//! What goes to clients besides state. It waits in an outbox until the tick commits.

use std::ops::Range;

use tickhost_schema::{
    EntityId, Error, EventId, Lane, Reader, Result, SessionId, Value, put_bytes, put_varint,
};
use tickhost_wire::Close;
use tickhost_wire::frame::{message, put_tagged};

use super::{Standing, World};
use crate::config::within;
use crate::registry::Handle;

/// How much of a reason or an error reaches a client.
const MAX_REASON_BYTES: usize = 1024;
/// How many times `max_value_bytes` may wait for a session that isn't let in yet.
pub(crate) const MAX_EARLY_VALUES: usize = 4;

#[derive(Default)]
pub(crate) struct Outbox {
    pub notes: Vec<Note>,
    /// Each note as it stands in a frame.
    pub encoded: Vec<u8>,
    /// The entities that the notes refer to.
    pub mentions: Vec<EntityId>,
    pub closed: Vec<(SessionId, Close)>,
    /// The size of the notes that may go to many sessions.
    shared_bytes: usize,
    /// How often the game asked for a save.
    pub saves: usize,
    pub outgoing: Vec<crate::outside::Outgoing>,
    /// How many of those go to topics.
    pub published: usize,
}

/// An event, an answer or raw bytes.
pub(crate) struct Note {
    pub to: Recipients,
    pub lane: Lane,
    pub encoded: Range<usize>,
    pub mentions: Range<usize>,
}

#[derive(Clone, Copy)]
pub(crate) enum Recipients {
    Session(SessionId),
    Everyone,
    Viewers(Handle),
}

#[derive(Default)]
pub(super) struct OutboxMark([usize; 8]);

impl Outbox {
    pub(super) fn bytes(&self) -> usize {
        size_of_val(self.notes.as_slice()) + self.encoded.len() + size_of_val(self.mentions.as_slice())
    }

    pub(super) fn capacity_bytes(&self) -> usize {
        self.notes.capacity() * size_of::<Note>()
            + self.encoded.capacity()
            + self.mentions.capacity() * size_of::<EntityId>()
    }

    pub(super) fn mark(&self) -> OutboxMark {
        OutboxMark([
            self.notes.len(),
            self.encoded.len(),
            self.mentions.len(),
            self.closed.len(),
            self.shared_bytes,
            self.saves,
            self.outgoing.len(),
            self.published,
        ])
    }

    pub(super) fn truncate(
        &mut self,
        OutboxMark([notes, encoded, mentions, closed, shared_bytes, saves, outgoing, published]): OutboxMark,
    ) {
        (self.shared_bytes, self.saves, self.published) = (shared_bytes, saves, published);
        self.outgoing.truncate(outgoing);
        self.notes.truncate(notes);
        self.encoded.truncate(encoded);
        self.mentions.truncate(mentions);
        self.closed.truncate(closed);
    }

    fn push(&mut self, to: Recipients, lane: Lane, tag: u8, parts: &[&[u8]], mentions: &[EntityId]) {
        let starts = (self.encoded.len(), self.mentions.len());
        put_tagged(&mut self.encoded, tag, parts);
        self.mentions.extend(mentions);
        self.notes.push(Note {
            to,
            lane,
            encoded: starts.0..self.encoded.len(),
            mentions: starts.1..self.mentions.len(),
        });
    }
}

impl World {
    /// A session that isn't let in yet gets it once it is.
    pub fn send(&mut self, session: SessionId, event: EventId, payload: &Value) -> Result<()> {
        self.post_event(Recipients::Session(session), event, EntityId::NONE, payload)
    }

    pub fn broadcast(&mut self, event: EventId, payload: &Value) -> Result<()> {
        self.post_event(Recipients::Everyone, event, EntityId::NONE, payload)
    }

    /// To the sessions that see the entity at the end of this tick or, if it is deleted, saw it until then.
    pub fn send_to_viewers(&mut self, id: EntityId, event: EventId, payload: &Value) -> Result<()> {
        let handle = self.registry.row(self.registry.readable(id)?).handle;
        self.post_event(Recipients::Viewers(handle), event, id, payload)
    }

    pub fn send_raw(&mut self, session: SessionId, bytes: &[u8]) -> Result<()> {
        self.send_raw_on(session, Lane::Ordered, bytes)
    }

    pub fn broadcast_raw(&mut self, bytes: &[u8]) -> Result<()> {
        self.broadcast_raw_on(Lane::Ordered, bytes)
    }

    pub fn send_raw_on(&mut self, session: SessionId, lane: Lane, bytes: &[u8]) -> Result<()> {
        self.post(Recipients::Session(session), lane, message::RAW, &[], bytes, &[])
    }

    pub fn broadcast_raw_on(&mut self, lane: Lane, bytes: &[u8]) -> Result<()> {
        self.post(Recipients::Everyone, lane, message::RAW, &[], bytes, &[])
    }

    fn post_event(&mut self, to: Recipients, event: EventId, about: EntityId, payload: &Value) -> Result<()> {
        let declared = self.schema.event(event)?;
        let payload = declared.ty.encoded(payload).map_err(|error| error.at(&declared.name))?;
        let mut mentions = Vec::from_iter((about != EntityId::NONE).then_some(about));
        declared.ty.mentions(&mut Reader::new(&payload), &mut mentions)?;
        self.post(to, declared.lane, message::EVENT, &[event.0.into(), about.0], &payload, &mentions)
    }

    pub(crate) fn reply(
        &mut self,
        to: SessionId,
        sequence: u64,
        ty: &tickhost_schema::Type,
        value: &Value,
    ) -> Result<()> {
        let (payload, mut mentions) = (ty.encoded(value)?, Vec::new());
        ty.mentions(&mut Reader::new(&payload), &mut mentions)?;
        self.post(Recipients::Session(to), Lane::Ordered, message::REPLY, &[sequence], &payload, &mentions)
    }

    /// An error is never refused: there is at most one per command, and it is short.
    pub(crate) fn reject(&mut self, to: SessionId, sequence: u64, error: &Error) {
        let mut content = varints(&[sequence, error.code.0.into()]);
        put_bytes(&mut content, brief(&error.message).as_bytes());
        self.outbox.push(Recipients::Session(to), Lane::Ordered, message::ERROR, &[&content], &[]);
    }

    fn post(
        &mut self,
        to: Recipients,
        lane: Lane,
        tag: u8,
        head: &[u64],
        payload: &[u8],
        mentions: &[EntityId],
    ) -> Result<()> {
        self.value_fits(payload.len())?;
        lane.check(payload.len())?;
        self.afford(payload.len())?;
        let bytes = size_of::<Note>() + payload.len() + size_of_val(mentions);
        let is_shared = !matches!(to, Recipients::Session(_));
        self.charge_mod_for_event(if is_shared { bytes } else { 4 + payload.len() })?;
        if is_shared {
            within(self.outbox.shared_bytes + bytes, self.limits.max_section_bytes, "max_section_bytes")
                .map_err(|error| error.at("this tick has too many events for everyone or for viewers"))?;
            self.outbox.shared_bytes += bytes;
        }
        if let Recipients::Session(id) = to
            && self.session(id)?.standing != Standing::Joined
        {
            let early_bytes = self.session(id)?.early_bytes + bytes;
            within(
                early_bytes,
                self.limits.max_value_bytes.saturating_mul(MAX_EARLY_VALUES),
                "4 times max_value_bytes",
            )
            .map_err(|error| error.at("too much waits for a session that isn't let in yet"))?;
            self.edit_session(id, |session| session.early_bytes = early_bytes);
        }
        self.outbox.push(to, lane, tag, &[&varints(head), payload], mentions);
        Ok(())
    }
}

fn varints(numbers: &[u64]) -> Vec<u8> {
    let mut out = Vec::new();
    numbers.iter().for_each(|&n| put_varint(&mut out, n));
    out
}

pub(crate) fn brief(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_REASON_BYTES)]
}
