//! Input that no tick has committed yet, and what is known of the traps that it caused.
//!
//! Between ticks the queue is empty, unless the game has trapped or is getting more input than it has time for.

use std::collections::{BTreeMap, BTreeSet};

use tickhost_schema::SessionId;
use tickhost_wire::{Close, CloseCode};

use crate::Event;
use crate::phases::Culprit;

/// A session whose input causes this many traps is closed, and such an answer waits for the next swap or restart.
const MAX_TRAPS: u32 = 3;

#[derive(Default)]
pub(crate) struct Queue {
    pub events: Vec<Event>,
    pub culprits: BTreeSet<Culprit>,
    /// How many events reach up to the last one that trapped.
    tried: Option<usize>,
    /// How many events a tick may take, since more have spent the budget.
    ration: Option<usize>,
    /// The place of the event in which the budget ran out. It is to run first in some tick, which shows
    /// whether it is slow itself.
    suspect: Option<usize>,
    traps_by_session: BTreeMap<SessionId, u32>,
    traps_by_answer: BTreeMap<u64, u32>,
}

impl Queue {
    /// Returns the joins that there is no room for.
    pub fn extend(&mut self, events: Vec<Event>, max_bytes: usize) -> Vec<(SessionId, Close)> {
        let mut refused = Vec::new();
        if self.events.iter().map(Event::weight).sum::<usize>() <= max_bytes {
            self.events.extend(events);
            return refused;
        }
        // Dropping a message in silence would leave its client wrong, so the client goes too.
        let leaving = self.events.iter().filter(|event| matches!(event, Event::Disconnect(..)));
        let mut leaving: BTreeSet<_> = leaving.map(Event::session).collect();
        let reason = format!("too much input waits for a failing game: max_queue_bytes is {max_bytes}");
        for event in events {
            let (session, close) = (event.session(), Close::new(CloseCode::GAME_FAILED, &reason));
            match event {
                Event::Connect(..) => refused.push((session, close)),
                Event::Input(..) | Event::Datagram(..) | Event::Edit(..) => {}
                Event::Letter(delivery) if delivery.number == 0 => {}
                // The senders' quotas bound these.
                Event::Answer(..) | Event::Letter(_) | Event::Arrive(..) => self.events.push(event),
                _ if !leaving.insert(session) => {}
                Event::Disconnect(..) => self.events.push(event),
                _ => self.events.push(Event::Disconnect(session, close)),
            }
        }
        refused
    }

    /// How many events the next attempt takes.
    ///
    /// A `cautious` one stops at the last culprit, up to which the events are known to pass. So no number
    /// of poisoned messages can keep the room from ticking.
    pub fn portion(&self, cautious: bool) -> usize {
        let bounds = [self.tried.filter(|_| cautious), self.ration, self.suspect.filter(|&place| place > 0)];
        bounds.into_iter().flatten().fold(self.events.len(), usize::min)
    }

    /// An attempt with this many events has succeeded.
    pub fn commit(&mut self, count: usize) {
        self.events.drain(..count);
        let later = std::mem::take(&mut self.culprits).into_iter().filter_map(|culprit| match culprit {
            Culprit::Event(place) => place.checked_sub(count).map(Culprit::Event),
            Culprit::Answer(handle) => {
                let traps = self.traps_by_answer.entry(handle).or_default();
                *traps = traps.saturating_add(1);
                (*traps >= MAX_TRAPS).then_some(culprit)
            }
            _ => None,
        });
        self.culprits = later.collect();
        self.tried = self.tried.filter(|&tried| tried > count).map(|tried| tried - count);
        self.suspect = self.suspect.and_then(|place| place.checked_sub(count));
        self.ration = self.ration.filter(|_| !self.events.is_empty()).map(|ration| ration + ration / 8 + 1);
    }

    /// The budget ran out in the event at `place`, or after all `count`. Returns whether that may be down
    /// to their number, in which case nobody is to blame yet and later ticks take fewer.
    pub fn excuse_overrun(&mut self, place: Option<usize>, count: usize) -> bool {
        let several = place.map_or(count > 1, |place| place > 0);
        if several {
            (self.ration, self.suspect) = (Some(place.unwrap_or(count).div_ceil(2)), place);
        } else if place.is_some() {
            self.ration = None;
        }
        several
    }

    /// On its last strike the event's session is closed, ahead of the rest of its input.
    pub fn blame(&mut self, place: usize) {
        let tried = *self.tried.insert(self.tried.unwrap_or(0).max(place + 1));
        let session = self.events[place].session();
        let traps = self.traps_by_session.entry(session).or_default();
        *traps += 1;
        if *traps == MAX_TRAPS {
            let reason = format!("your input made the game fail {traps} times");
            self.events.insert(tried, Event::Disconnect(session, Close::new(CloseCode::GAME_FAILED, reason)));
        }
    }

    /// What trapped one game says nothing about the next.
    pub fn pardon(&mut self) {
        self.traps_by_session.clear();
        self.traps_by_answer.clear();
        self.culprits.retain(|culprit| !matches!(culprit, Culprit::Answer(_)));
    }

    pub fn forget(&mut self, session: SessionId) {
        self.traps_by_session.remove(&session);
    }
}
