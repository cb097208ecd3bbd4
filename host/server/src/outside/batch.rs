//! What must be durable together with one copy of a room's world.

use std::sync::Arc;

use tickhost_room::outside::{Outcome, Request, Ticket};
use tickhost_schema::{ErrorCode, Result};

use super::courier::dispatch;
use super::desk::{Desk, ReplyTo};
use super::mail::{Mail, Origin, answer_name, letter_name};
use super::office::Sack;
use super::tally::Tally;
use crate::storage::despite_conflicts;
use crate::{Account, Edit, RoomsConfig, StoreError, lock};

#[derive(Default)]
pub(super) struct Errands {
    /// The durable ones, and those that must wait for them or for the save.
    pub requests: Vec<(Ticket, Arc<Request>)>,
    /// Stored answers that the world has.
    pub taken: Vec<Ticket>,
    /// By the number of the letter.
    pub replies: Vec<(u64, ReplyTo, Outcome)>,
}

pub(crate) struct Batch {
    pub(super) account: Arc<Account>,
    pub(super) desk: Arc<Desk>,
    pub(super) errands: Errands,
}

struct Draft {
    /// Those of keys, and then from `first_mail` on those of mail.
    edits: Vec<Edit>,
    first_mail: usize,
    /// The names of the room's own pieces that the edits delete.
    spent: Vec<String>,
    sack: Sack,
}

impl Errands {
    /// Whether anybody waits for them.
    pub fn are_urgent(&self) -> bool {
        !self.requests.is_empty() || !self.replies.is_empty()
    }
}

impl Batch {
    /// For a room that has no saves.
    pub(super) fn settle_alone(self) {
        let account = self.account.clone();
        let apply =
            |edits: &[Edit]| if edits.is_empty() { Ok(()) } else { account.office.store()?.apply(edits) };
        _ = self.settle(None, apply).map_err(super::store_failed);
    }

    /// `write` makes its edits and `extra`, with the world.
    pub fn settle<T>(
        mut self,
        extra: Option<Edit>,
        mut write: impl FnMut(&[Edit]) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let carried = std::mem::take(&mut *lock(&self.desk.carried));
        self.errands.taken.extend(carried.taken);
        self.errands.replies.splice(..0, carried.replies);
        if !self.errands.are_urgent() && self.errands.taken.is_empty() {
            return write(extra.as_slice());
        }
        let owner = self.account.clone();
        let mut writing = owner.office.begin_writing();
        let mut sack = Sack::default();
        let written = despite_conflicts(|| {
            let Draft { mut edits, first_mail, spent, sack: drafted } = self.draft(&writing)?;
            edits.extend(extra.clone());
            let written = write(&edits)?;
            owner.office.count(&mut writing, &edits[first_mail..]);
            self.desk.forget(&spent);
            sack = drafted;
            Ok(written)
        });
        let Self { account, desk, errands: Errands { requests, taken, replies } } = &mut self;
        let sleepers = if written.is_ok() { account.office.hand_out(sack) } else { Default::default() };
        drop(writing);
        for (ticket, request) in requests.drain(..) {
            let is_read = matches!(*request, Request::Get(_) | Request::Scan { .. });
            if is_read || written.is_ok() && !request.is_durable() {
                dispatch(account, desk, ticket, request);
            } else if written.is_err() {
                let error = ErrorCode::UNAVAILABLE.because("the world couldn't be saved; the log says why");
                desk.answer(ticket, Err(error));
            }
        }
        if written.is_err() {
            let (taken, replies) = (std::mem::take(taken), std::mem::take(replies));
            *lock(&desk.carried) = Errands { requests: Vec::new(), taken, replies };
        }
        for (_, to, outcome) in replies.drain(..) {
            if let ReplyTo::Caller(caller) = to {
                _ = caller.send(outcome);
            }
        }
        sleepers.iter().for_each(|address| account.office.wake(address));
        written
    }

    fn draft(&self, tally: &Tally) -> Result<Draft, StoreError> {
        let (office, Desk { address, lasts, .. }) = (&self.account.office, &*self.desk);
        let (mut keys, mut sack) = (office.keys(&address.game), Sack::default());
        let configs = self.account.configs();
        let RoomsConfig { max_store_bytes: max_bytes, max_mail_bytes, .. } = configs.rooms;
        let max_reply_bytes = configs.room.limits.max_request_bytes;
        let letters = self.errands.requests.iter().filter(|it| matches!(*it.1, Request::Send { .. })).count();
        let (mut numbers, mut spare_bytes) = (Vec::new().into_iter(), 0);
        if letters > 0 {
            numbers = office.numbers(letters)?.into_iter();
            spare_bytes = max_mail_bytes.saturating_sub(office.mail_bytes(tally, max_reply_bytes)?);
        }
        for &(ticket, ref request) in &self.errands.requests {
            let outcome = match &**request {
                Request::Write(changes) => keys
                    .as_mut()
                    .map_err(|error| error.clone())
                    .and_then(|keys| keys.write(changes, max_bytes)),
                Request::Send { address: to, letter, .. } => match office.resolve(address, to) {
                    Ok(_) if letter.weight().saturating_add(max_reply_bytes) > spare_bytes => {
                        Err(ErrorCode::QUOTA
                            .because(format!("too many letters wait: max_mail_bytes is {max_mail_bytes}")))
                    }
                    Ok(to) => {
                        spare_bytes -= letter.weight() + max_reply_bytes;
                        let (number, letter) = (numbers.next().unwrap_or_default(), letter.clone().into());
                        let origin = Origin { address: address.clone(), ticket, lasts: *lasts };
                        sack.0.push((to, Mail::Letter { number, origin, letter }, true));
                        continue;
                    }
                    Err(error) => Err(error),
                },
                _ => continue,
            };
            sack.0.push((address.clone(), Mail::Answer(ticket, outcome), *lasts));
        }
        let mut spent: Vec<_> = self.errands.taken.iter().map(|&ticket| answer_name(ticket)).collect();
        for (number, to, outcome) in &self.errands.replies {
            if let ReplyTo::Room(origin) = to {
                spent.push(letter_name(*number));
                sack.0.push(office.answer(origin, outcome.clone()));
            }
        }
        let mut edits = keys.map(|keys| keys.into_edits()).unwrap_or_default();
        let first_mail = edits.len();
        edits.extend(spent.iter().map(|name| Edit::Delete(office.mail_key(address, name))));
        edits.extend(office.edits_for(&sack));
        Ok(Draft { edits, first_mail, spent, sack })
    }
}
