//! Where other threads leave things for a loaded room.

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Mutex, mpsc};

use tickhost_room::Listing;
use tickhost_room::outside::{Delivery, Letter, Outcome, Ticket, weight_of};
use tickhost_schema::ErrorCode;

use super::batch::Errands;
use super::mail::{Address, Mail, Origin};
use crate::lock;

/// Letters to topics are dropped while this much else waits, so that they never hold up an answer for long.
const MAX_BACKLOG: usize = 1000;

pub(super) struct Desk {
    pub address: Address,
    /// Whether its world is saved.
    pub lasts: bool,
    max_bytes: usize,
    inbox: Mutex<Inbox>,
    /// What a failed save was to record, for the next one.
    pub carried: Mutex<Errands>,
}

#[derive(Default)]
struct Inbox {
    items: VecDeque<Item>,
    bytes: usize,
    listing: Arc<Listing>,
    /// In a fleet, where a mailbox is read again and again: the pieces in it that the room has been given.
    given: Option<HashSet<String>>,
}

pub(super) enum Item {
    Answer { ticket: Ticket, outcome: Outcome, is_stored: bool },
    Letter(Delivery, Option<ReplyTo>),
}

pub(super) enum ReplyTo {
    Room(Origin),
    Caller(mpsc::Sender<Outcome>),
}

impl Item {
    fn weight(&self) -> usize {
        match self {
            Self::Answer { outcome, .. } => weight_of(outcome),
            Self::Letter(delivery, _) => delivery.letter.weight(),
        }
    }
}

impl Inbox {
    fn push(&mut self, item: Item) {
        self.bytes += item.weight();
        self.items.push_back(item);
    }
}

impl Desk {
    pub fn new(address: Address, lasts: bool, max_bytes: usize, in_fleet: bool) -> Self {
        let inbox = Inbox { given: in_fleet.then(HashSet::new), ..Inbox::default() }.into();
        Self { address, lasts, max_bytes, inbox, carried: Mutex::default() }
    }

    /// Mail is never refused. Each piece stands for a pending request, and `max_requests` bounds those.
    pub fn deliver(&self, mail: Mail) {
        let mut inbox = lock(&self.inbox);
        if inbox.given.as_mut().is_some_and(|given| !given.insert(mail.name())) {
            return;
        }
        inbox.push(match mail {
            Mail::Answer(ticket, outcome) => Item::Answer { ticket, outcome, is_stored: self.lasts },
            Mail::Letter { number, origin, letter } => {
                let sender = origin.address.seen_from(&self.address.game);
                Item::Letter(Delivery { number, sender, letter }, Some(ReplyTo::Room(origin)))
            }
        });
    }

    /// These pieces have left the store.
    pub fn forget(&self, names: &[String]) {
        if let Some(given) = &mut lock(&self.inbox).given {
            names.iter().for_each(|name| _ = given.remove(name));
        }
    }

    /// For a request that has left no trace in the store.
    pub fn answer(&self, ticket: Ticket, mut outcome: Outcome) {
        let (mut inbox, limit) = (lock(&self.inbox), self.max_bytes);
        if outcome.as_ref().is_ok_and(|answer| answer.weight() > limit.saturating_sub(inbox.bytes)) {
            outcome =
                Err(ErrorCode::QUOTA.because(format!("too many answers wait: max_inbox_bytes is {limit}")));
        }
        inbox.push(Item::Answer { ticket, outcome, is_stored: false });
    }

    /// Returns whether there was room for it.
    pub fn hand_in(&self, delivery: Delivery, caller: mpsc::Sender<Outcome>) -> bool {
        let mut inbox = lock(&self.inbox);
        let fits = inbox.bytes + delivery.letter.weight() <= self.max_bytes;
        fits.then(|| inbox.push(Item::Letter(delivery, Some(ReplyTo::Caller(caller))))).is_some()
    }

    pub fn offer(&self, topic: &str, sender: &Address, letter: &Arc<Letter>) {
        let mut inbox = lock(&self.inbox);
        let fits = inbox.items.len() < MAX_BACKLOG && inbox.bytes + letter.weight() <= self.max_bytes / 2;
        if fits && inbox.listing.topics.contains(topic) {
            let sender = sender.seen_from(&self.address.game);
            inbox.push(Item::Letter(Delivery { number: 0, sender, letter: letter.clone() }, None));
        }
    }

    pub fn follow(&self, listing: &Arc<Listing>) {
        let mut inbox = lock(&self.inbox);
        if !Arc::ptr_eq(&inbox.listing, listing) {
            inbox.listing = listing.clone();
        }
    }

    pub fn take(&self) -> Option<Item> {
        let mut inbox = lock(&self.inbox);
        inbox.items.pop_front().inspect(|item| inbox.bytes -= item.weight())
    }

    pub fn bytes(&self) -> usize {
        lock(&self.inbox).bytes
    }
}
