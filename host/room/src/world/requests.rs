//! Requests to the outside, from the call until the answer has been handed over.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tickhost_schema::{ErrorCode, RequestId, Result, SessionId, Value};

use super::World;
use super::journal::Undo;
use crate::config::within;
use crate::outside::{Outcome, Outgoing, Request, Ticket, weight_of, within_answer};
use crate::registry::Blob;

/// What `on_answer` gets back: a sort of request, and its context.
pub type FollowUp = Option<(RequestId, Value)>;

#[derive(Default)]
pub(super) struct Requests {
    by_handle: BTreeMap<u64, Arc<Waiting>>,
    /// Those whose outcome is in.
    answered: BTreeSet<u64>,
    pub moving: BTreeSet<SessionId>,
}

#[derive(Clone)]
pub(crate) struct Waiting {
    pub utc_ms: u64,
    pub request: Arc<Request>,
    pub then: Option<(RequestId, Blob)>,
    pub outcome: Option<Outcome>,
}

impl Waiting {
    pub fn bytes(&self) -> usize {
        let letter = if let Request::Send { letter, .. } = &*self.request { letter.weight() } else { 0 };
        let context = self.then.as_ref().map_or(0, |(_, context)| context.len());
        512 + self.request.bytes().max(letter) + context + self.outcome.as_ref().map_or(0, weight_of)
    }

    pub fn traveller(&self) -> Option<SessionId> {
        match *self.request {
            Request::Send { session, .. } if session != SessionId::NONE => Some(session),
            _ => None,
        }
    }
}

impl Requests {
    pub fn replace(&mut self, handle: u64, new: Option<Arc<Waiting>>) -> Option<Arc<Waiting>> {
        let old = self.by_handle.remove(&handle);
        self.answered.remove(&handle);
        old.iter().flat_map(|old| old.traveller()).for_each(|session| _ = self.moving.remove(&session));
        if let Some(new) = new {
            self.answered.extend(new.outcome.is_some().then_some(handle));
            self.moving.extend(new.traveller());
            self.by_handle.insert(handle, new);
        }
        old
    }

    pub fn in_order(&self) -> impl Iterator<Item = (u64, &Arc<Waiting>)> {
        self.by_handle.iter().map(|(&handle, waiting)| (handle, waiting))
    }
}

impl World {
    /// Returns its handle. It leaves when the tick commits. For a letter, see [`World::send_letter`].
    pub fn request(&mut self, request: Request, then: FollowUp) -> Result<u64> {
        within(request.bytes(), self.limits.max_request_bytes, "max_request_bytes")?;
        request.check()?;
        let encode = |(sort, context): (RequestId, Value)| -> Result<_> {
            let declared = self.schema.request(sort)?;
            let context = declared.ty.encoded(&context).map_err(|error| error.at(&declared.name))?;
            self.value_fits(context.len()).map(|()| (sort, Blob::from(context)))
        };
        let then = then.map(encode).transpose()?;
        within(self.requests.by_handle.len() + 1, self.limits.max_requests, "max_requests")?;
        let waiting = Waiting { utc_ms: self.utc_ms, request: request.into(), then, outcome: None };
        self.afford(waiting.bytes())?;
        self.state_after(waiting.bytes(), 0)?;
        // Timers and requests share their handles.
        let ticket = Ticket { handle: self.counters.next_timer, utc_ms: self.utc_ms };
        self.counters.next_timer += 1;
        self.journal.extra_bytes += waiting.bytes();
        self.outbox.outgoing.push(Outgoing::Request(ticket, waiting.request.clone()));
        self.replace_request(ticket.handle, Some(waiting));
        Ok(ticket.handle)
    }

    /// Whether its answer is still to come.
    pub fn is_pending(&self, handle: u64) -> bool {
        self.requests.by_handle.contains_key(&handle)
    }

    /// Those that have no outcome yet, the oldest first.
    pub fn open_requests(&self) -> impl Iterator<Item = (Ticket, &Arc<Request>)> {
        let open = self.requests.in_order().filter(|(_, waiting)| waiting.outcome.is_none());
        open.map(|(handle, waiting)| (Ticket { handle, utc_ms: waiting.utc_ms }, &waiting.request))
    }

    fn replace_request(&mut self, handle: u64, new: Option<Waiting>) -> Option<Arc<Waiting>> {
        self.counters.state_bytes += new.as_ref().map_or(0, Waiting::bytes);
        let old = self.requests.replace(handle, new.map(Arc::new));
        self.counters.state_bytes -= old.as_deref().map_or(0, Waiting::bytes);
        self.journal.push(Undo::Request(handle, old.clone()));
        old
    }

    /// Keeps it until the game can take it. A second one, or one for a request that is forgotten, changes nothing.
    pub(crate) fn note_outcome(&mut self, ticket: Ticket, outcome: &Outcome) {
        self.outbox.outgoing.push(Outgoing::Taken(ticket));
        let is_open = |waiting: &&Arc<Waiting>| waiting.utc_ms == ticket.utc_ms && waiting.outcome.is_none();
        let Some(waiting) = self.requests.by_handle.get(&ticket.handle).filter(is_open) else { return };
        let outcome = match self.state_after(weight_of(outcome), 0) {
            Ok(_) => outcome.clone(),
            Err(refusal) => within_answer(&waiting.request, outcome, refusal),
        };
        self.replace_request(
            ticket.handle,
            Some(Waiting { outcome: Some(outcome), ..Waiting::clone(waiting) }),
        );
    }

    pub(crate) fn answered_requests(&self) -> impl Iterator<Item = u64> {
        self.requests.answered.iter().copied()
    }

    pub(crate) fn close_request(&mut self, handle: u64) -> Option<Arc<Waiting>> {
        self.replace_request(handle, None)
    }

    pub(super) fn check_may_move(&self, session: SessionId) -> Result<()> {
        if self.requests.moving.contains(&session) {
            return Err(ErrorCode::CONFLICT.because(format!("session {session} is moving already")));
        }
        Ok(())
    }
}
