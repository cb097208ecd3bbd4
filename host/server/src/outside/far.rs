//! Mail and topics between the hosts of a fleet.
//!
//! The transaction that stores a piece of mail announces it. The host that has its room then reads the mailbox again.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use tickhost_room::outside::Letter;

use super::{Address, Office};
use crate::account::Rate;
use crate::clock::now;
use crate::fleet::{Fleet, Note};
use crate::{Account, Edit, lock};

/// What one tenant's rooms on one host may publish to the others, each letter counting as at least a kilobyte.
const PUBLISHED_BYTES_PER_SECOND: f64 = 1_048_576.0;

pub(super) struct Far {
    pub fleet: Arc<Fleet>,
    /// The rooms whose mailbox may have more than they know, and whether a job is on its way to read them.
    unread: Mutex<(BTreeSet<Address>, bool)>,
    published: Mutex<Rate>,
}

impl Far {
    pub fn new(fleet: Arc<Fleet>) -> Self {
        Self { fleet, unread: Mutex::default(), published: Mutex::default() }
    }
}

impl Office {
    fn game_path(&self, address: &Address) -> String {
        format!("{}/{}/", self.tenant.as_deref().unwrap_or_default(), address.game)
    }

    pub(super) fn fence(&self, address: &Address) -> Option<Edit> {
        Some(self.far.as_ref()?.fleet.fence(&(self.game_path(address) + &address.room)))
    }

    /// On any host.
    pub(super) fn is_loaded(&self, address: &Address) -> bool {
        let is_leased = |far: &Far| {
            let found = far.fleet.survey(&self.game_path(address), Some(&address.room));
            found.is_ok_and(|found| found.iter().any(|room| room.is_leased))
        };
        self.desk(address).is_some() || self.far.as_ref().is_some_and(is_leased)
    }

    pub(super) fn publish_afar(&self, topic: &str, sender: &Address, letter: &Arc<Letter>) {
        let Some((far, tenant)) = self.far.as_ref().zip(self.tenant.as_ref()) else { return };
        let mut rate = lock(&far.published);
        if rate.debt(now()).is_none() && !far.fleet.peers().is_empty() {
            rate.charge(now(), letter.weight().max(1024) as f64, PUBLISHED_BYTES_PER_SECOND);
            let (tenant, topic, sender, letter) =
                (tenant.clone(), topic.into(), sender.clone(), letter.clone());
            far.fleet.tell(None, &Note::Publish { tenant, topic, sender, letter });
        }
    }

    /// For [`Account::fetch_mail`]. With no address, any room may have got some.
    pub fn expect_mail(&self, address: Option<&Address>) {
        let Some(far) = &self.far else { return };
        let rooms: Vec<_> = match address {
            Some(address) => self.desk(address).map(|desk| desk.address.clone()).into_iter().collect(),
            None => lock(&self.desks).keys().cloned().collect(),
        };
        lock(&far.unread).0.extend(rooms);
    }

    fn read_unread(&self, far: &Far) {
        let (rooms, _) = std::mem::take(&mut *lock(&far.unread));
        for address in rooms {
            let _writing = self.begin_writing();
            match self.desk(&address).map(|desk| (self.mailbox(&address), desk)) {
                Some((Ok(mailbox), desk)) => mailbox.into_iter().for_each(|mail| desk.deliver(mail)),
                Some((Err(_), _)) => drop(lock(&far.unread).0.insert(address)),
                None => {}
            }
        }
    }
}

impl Account {
    /// Brings the rooms that expect mail what they haven't had. It never waits, and what fails is left for the next call.
    pub(crate) fn fetch_mail(self: &Arc<Self>) {
        let Some(far) = &self.office.far else { return };
        let (rooms, is_under_way) = &mut *lock(&far.unread);
        if !rooms.is_empty() && !std::mem::replace(is_under_way, true) {
            let account = self.clone();
            self.saves
                .spawn(move || account.office.far.iter().for_each(|far| account.office.read_unread(far)));
        }
    }
}
