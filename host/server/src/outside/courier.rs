//! A loaded room's side of the outside. What it does in a tick never waits.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::Duration;

use tickhost_room::outside::{Outgoing, Request, Ticket};
use tickhost_room::{Event, Room};
use tickhost_schema::{ErrorCode, SessionId};
use tickhost_wire::Hello;

use super::batch::{Batch, Errands};
use super::desk::{Desk, Item, ReplyTo};
use super::mail::{Address, Mail};
use crate::{Account, StoreError, lock};

/// The rest wait for the next tick.
const ITEMS_PER_TICK: usize = 100;

pub(crate) struct Courier {
    account: Arc<Account>,
    desk: Arc<Desk>,
    /// Since the last batch.
    errands: Errands,
    has_written: bool,
    next_batch: Duration,
    /// What the room has been given, until it has committed to that.
    stored_answers: HashSet<Ticket>,
    open_letters: HashMap<u64, ReplyTo>,
    /// The batch under way, in a room that has no saves.
    settling: Option<Receiver<()>>,
    /// The room closes only because it is empty, so a letter that has just come loads it again.
    pub is_idle: bool,
}

impl Courier {
    /// For a room that is new or restored, before its first save. If its mail can't be read, the requests of a restored
    /// world stay pending.
    pub fn open(
        account: Arc<Account>,
        address: Address,
        lasts: bool,
        room: &Room,
    ) -> (Self, Result<(), StoreError>) {
        let max_bytes = account.configs().server.max_inbox_bytes;
        let desk = Arc::new(Desk::new(address, lasts, max_bytes, account.fleet().is_some()));
        let (errands, has_written, next_batch, stored_answers, open_letters, settling, is_idle) =
            Default::default();
        let mut courier = Self {
            account,
            desk,
            errands,
            has_written,
            next_batch,
            stored_answers,
            open_letters,
            settling,
            is_idle,
        };
        let read = courier
            .catch_up(room)
            .map(|debtors| debtors.iter().for_each(|it| courier.account.office.wake(it)));
        courier.collect(room);
        (courier, read)
    }

    /// Takes up the requests of a restored world. Returns the rooms that still owe it an answer.
    fn catch_up(&self, room: &Room) -> Result<BTreeSet<Address>, StoreError> {
        let (office, desk) = (&self.account.office, &self.desk);
        let _writing = office.begin_writing();
        office.add_desk(desk.clone());
        // Another host may turn a letter into its answer at any moment, so the letters are read first.
        let mut under_way = BTreeMap::<_, HashSet<_>>::new();
        for (_, request) in room.world().open_requests() {
            if let Request::Send { address, .. } = &**request
                && let Ok(to) = office.resolve(&desk.address, address)
                && !under_way.contains_key(&to)
            {
                let own = office.mailbox(&to)?.into_iter().filter_map(|mail| match mail {
                    Mail::Letter { origin, .. } if origin.address == desk.address => Some(origin.ticket),
                    _ => None,
                });
                under_way.insert(to, own.collect());
            }
        }
        let mut settled = HashSet::new();
        for mail in office.mailbox(&desk.address)? {
            settled.extend(if let Mail::Answer(ticket, _) = mail { Some(ticket) } else { None });
            desk.deliver(mail);
        }
        for outgoing in &room.output().outgoing {
            settled.extend(if let Outgoing::Request(ticket, _) = outgoing { Some(*ticket) } else { None });
        }
        let mut debtors = BTreeSet::new();
        for (ticket, request) in room.world().open_requests().filter(|(ticket, _)| !settled.contains(ticket))
        {
            if let Request::Send { address, .. } = &**request
                && let Ok(to) = office.resolve(&desk.address, address)
                && under_way[&to].contains(&ticket)
            {
                debtors.insert(to);
                continue;
            }
            if request.is_durable() {
                let why = "the world is from an older save or from elsewhere, so the answer is gone";
                desk.answer(ticket, Err(ErrorCode::UNKNOWN.because(why)));
            } else {
                dispatch(&self.account, desk, ticket, request.clone());
            }
        }
        Ok(debtors)
    }

    /// Adds what has come to a tick's events. `expect` gives a session that moves in its id.
    pub fn receive(&mut self, events: &mut Vec<Event>, mut expect: impl FnMut(&Hello) -> SessionId) {
        for item in std::iter::from_fn(|| self.desk.take()).take(ITEMS_PER_TICK) {
            events.push(match item {
                Item::Answer { ticket, outcome, is_stored } => {
                    self.stored_answers.extend(is_stored.then_some(ticket));
                    Event::Answer(ticket, outcome.into())
                }
                Item::Letter(delivery, reply_to) => {
                    self.open_letters.extend(reply_to.map(|to| (delivery.number, to)));
                    match delivery.letter.traveller.as_deref().map(&mut expect) {
                        Some(session) => Event::Arrive(session, delivery.into()),
                        None => Event::Letter(delivery.into()),
                    }
                }
            });
        }
    }

    /// Takes what the last tick has committed to.
    pub fn collect(&mut self, room: &Room) {
        self.desk.follow(room.world().listing());
        for outgoing in &room.output().outgoing {
            match outgoing {
                Outgoing::Request(ticket, request) => {
                    self.has_written |= matches!(**request, Request::Write(_));
                    let waits = match &**request {
                        Request::Get(_) | Request::Scan { .. } => self.has_written,
                        Request::Call(call) => call.after_save,
                        other => other.is_durable(),
                    };
                    if waits {
                        self.errands.requests.push((*ticket, request.clone()));
                    } else {
                        dispatch(&self.account, &self.desk, *ticket, request.clone());
                    }
                }
                Outgoing::Publish(topic, letter) => {
                    self.account.office.publish(topic, &self.desk.address, letter)
                }
                Outgoing::Reply(number, outcome) => {
                    let to = self.open_letters.remove(number);
                    self.errands.replies.extend(to.map(|to| (*number, to, outcome.clone())));
                }
                Outgoing::Taken(ticket) => self.errands.taken.extend(self.stored_answers.take(ticket)),
                _ => {}
            }
        }
    }

    /// Whether somebody waits for the next batch.
    pub fn is_urgent(&self) -> bool {
        self.errands.are_urgent() || lock(&self.desk.carried).are_urgent()
    }

    pub fn is_due(&self, now: Duration) -> bool {
        now >= self.next_batch && self.is_urgent()
    }

    /// It belongs to the world as that is now. Batches must be settled in order, on the lane for saves or while that
    /// has nothing of this room's.
    pub fn batch(&mut self, next_at: Duration) -> Batch {
        let errands = std::mem::take(&mut self.errands);
        self.has_written = false;
        self.next_batch = if errands.are_urgent() || self.is_urgent() { next_at } else { self.next_batch };
        Batch { account: self.account.clone(), desk: self.desk.clone(), errands }
    }

    /// For a room that has no saves, in place of them.
    pub fn settle_if_due(&mut self, now: Duration, gap: Duration) {
        self.settling.take_if(|settling| settling.try_recv() != Err(TryRecvError::Empty));
        if self.settling.is_none() && self.is_due(now) {
            let batch = self.batch(now.saturating_add(gap));
            self.settling = Some(self.account.saves.spawn(move || batch.settle_alone()));
        }
    }

    pub fn settle_now(&mut self) {
        self.wait();
        self.batch(Duration::ZERO).settle_alone();
    }

    fn wait(&mut self) {
        self.settling.take().into_iter().for_each(|settling| _ = settling.recv());
    }

    pub fn inbox_bytes(&self) -> usize {
        self.desk.bytes()
    }
}

impl Drop for Courier {
    fn drop(&mut self) {
        self.wait();
        self.account.office.remove_desk(&self.desk);
        // In a fleet, letters may come until the lease is released.
        if self.account.fleet().is_none() {
            self.account.office.tend(&self.desk.address, self.is_idle);
        }
    }
}

/// Starts a request that is in no transaction.
pub(super) fn dispatch(account: &Arc<Account>, desk: &Arc<Desk>, ticket: Ticket, request: Arc<Request>) {
    let (owner, desk) = (account.clone(), desk.clone());
    match &*request {
        Request::Call(_) => {
            let name = account.office.mail_key(&desk.address, &super::mail::answer_name(ticket));
            account.services().call(request, name, move |outcome| desk.answer(ticket, outcome));
        }
        Request::CreateRoom { .. } => drop(account.errands.spawn(move || {
            let Request::CreateRoom { address, temporary, settings } = &*request else { return };
            let create =
                |to: Address| owner.office.game(&to.game)?.create_for_game(&to.room, *temporary, settings);
            desk.answer(ticket, owner.office.resolve(&desk.address, address).and_then(create));
        })),
        // That lane has the room's earlier writes.
        _ => drop(
            account
                .saves
                .spawn(move || desk.answer(ticket, owner.office.read_keys(&desk.address.game, &request))),
        ),
    }
}
