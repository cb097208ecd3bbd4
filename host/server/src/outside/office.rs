//! One account's mailboxes and keys. Nothing here can name another account's.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, Weak, mpsc};

use tickhost_room::outside::{Delivery, KeyChange, Letter, Outcome, Request, split_address};
use tickhost_schema::{Error, ErrorCode, Result};

use super::desk::Desk;
use super::far::Far;
use super::keys::Keys;
use super::mail::{Address, Mail, Origin};
use super::store_failed;
use super::tally::{self, Tally};
use crate::fleet::Fleet;
use crate::storage::{despite_conflicts, parse};
use crate::{Clock, Directory, Edit, RealClock, SqliteStore, Store, StoreError, lock};

pub(crate) struct Office {
    pub(super) tenant: Option<String>,
    pub(super) far: Option<Far>,
    store: OnceLock<Arc<dyn Store>>,
    /// Held from the first read of a change until its mail is on the desks. No tick takes it.
    writing: Mutex<Tally>,
    pub(super) desks: Mutex<BTreeMap<Address, Arc<Desk>>>,
    games: Mutex<BTreeMap<String, Weak<Directory>>>,
    last_number: AtomicU64,
}

/// Mail on its way, with the room that each piece is for, and whether the store is to keep it.
#[derive(Default)]
pub(super) struct Sack(pub Vec<(Address, Mail, bool)>);

impl Office {
    pub fn new(tenant: Option<String>, fleet: Option<Arc<Fleet>>) -> Self {
        // Starting from the clock keeps letters in order over a restart.
        let last_number = AtomicU64::new(RealClock::default().utc_ms().saturating_mul(1000));
        let (store, writing, desks, games) = Default::default();
        Self { tenant, far: fleet.map(Far::new), store, writing, desks, games, last_number }
    }

    /// Writes must go into the transactions of saves, so an account has one store.
    pub fn use_store(&self, store: &Arc<dyn Store>) -> Result<(), StoreError> {
        let is_same =
            std::ptr::addr_eq(Arc::as_ptr(self.store.get_or_init(|| store.clone())), Arc::as_ptr(store));
        if is_same {
            Ok(())
        } else {
            Err(StoreError::Other("all games of an account must share one store".into()))
        }
    }

    /// If it was given none, one in memory.
    pub(super) fn store(&self) -> Result<&dyn Store, StoreError> {
        if let Some(store) = self.store.get() {
            return Ok(&**store);
        }
        let store = SqliteStore::in_memory()?;
        Ok(&**self.store.get_or_init(|| Arc::new(store)))
    }

    pub(super) fn begin_writing(&self) -> MutexGuard<'_, Tally> {
        lock(&self.writing)
    }

    /// For this many letters.
    pub(super) fn numbers(&self, count: usize) -> Result<Vec<u64>, StoreError> {
        let own =
            || Ok((self.last_number.fetch_add(count as u64, Ordering::Relaxed) + 1..).take(count).collect());
        self.far.as_ref().map_or_else(own, |far| far.fleet.numbers(count))
    }

    /// For edits of mail that the store has made. In a fleet, only the store knows of all.
    pub(super) fn count(&self, tally: &mut Tally, edits: &[Edit]) {
        self.far.is_none().then(|| tally.note(edits));
    }

    pub(super) fn mail_bytes(&self, own: &Tally, max_reply_bytes: usize) -> Result<usize, StoreError> {
        Ok(match self.far.as_ref().zip(self.tenant.as_ref()) {
            Some((far, tenant)) => {
                tally::total(far.fleet.measure_mail(tenant, tally::MIN_BYTES)?, max_reply_bytes)
            }
            None => own.total(max_reply_bytes),
        })
    }

    pub fn address(&self, game: &str, room: &str) -> Address {
        Address { game: if self.tenant.is_some() { game } else { "" }.into(), room: room.into() }
    }

    /// What a room means by an address.
    pub(super) fn resolve(&self, from: &Address, address: &str) -> Result<Address> {
        match split_address(address)? {
            (Some(_), _) if self.tenant.is_none() => {
                Err(ErrorCode::NOT_FOUND.because("this server runs one game, so an address is just a room"))
            }
            (game, room) => Ok(self.address(game.unwrap_or(&from.game), room)),
        }
    }

    fn prefix(&self, sort: &str, game: &str) -> String {
        self.tenant
            .as_ref()
            .map_or_else(|| format!("own-{sort}/"), |tenant| format!("{sort}/{tenant}/{game}/"))
    }

    /// Of the record that a lasting room has for as long as it exists.
    pub fn room_key(&self, Address { game, room }: &Address) -> String {
        format!("{}{room}", self.prefix("room", game))
    }

    pub(super) fn mail_key(&self, Address { game, room }: &Address, name: &str) -> String {
        format!("{}{room}/{name}", self.prefix("mail", game))
    }

    pub(super) fn keys(&self, game: &str) -> Result<Keys<'_>> {
        Ok(Keys::new(self.store().map_err(store_failed)?, self.prefix("key", game)))
    }

    pub fn read_keys(&self, game: &str, request: &Request) -> Outcome {
        self.keys(game)?.read(request)
    }

    /// For the operator, who is bound by no quota.
    pub fn write_keys(&self, game: &str, changes: &[KeyChange]) -> Outcome {
        let _writing = self.begin_writing();
        let attempt = || {
            let mut keys = Keys::new(self.store()?, self.prefix("key", game));
            let outcome = keys.write(changes, usize::MAX);
            self.store()?.apply(&keys.into_edits()).map(|()| outcome)
        };
        despite_conflicts(attempt).map_err(store_failed)?
    }

    pub fn erasure(&self, game: &str) -> [Edit; 2] {
        ["key", "mail"].map(|sort| Edit::DeleteUnder(self.prefix(sort, game)))
    }

    /// Once the store has made a game's [erasure](Office::erasure).
    pub fn forget(&self, game: &str) {
        self.far.is_none().then(|| self.begin_writing().note(&self.erasure(game)));
    }

    /// Also clears up the mail of the temporary rooms that a crash took away.
    pub fn add_game(&self, game: &str, directory: &Arc<Directory>) -> Result<(), StoreError> {
        lock(&self.games).insert(self.address(game, "").game, Arc::downgrade(directory));
        lock(&self.games).retain(|_, directory| directory.strong_count() > 0);
        let prefix = self.prefix("mail", game);
        let (mut rooms, mut after) = (BTreeSet::new(), String::new());
        while let Some(store) = self.store.get().filter(|_| self.far.is_none())
            && let page @ [.., (last, _)] = &store.page(&prefix, &after, 100)?[..]
        {
            for (key, record) in page {
                self.begin_writing().add(key, record.len());
                rooms.extend(key[prefix.len()..].split('/').next().map(str::to_owned));
            }
            after = last.clone();
        }
        for room in rooms.iter().filter(|room| directory.room(room).is_none()) {
            self.clear_mail(&self.address(game, room));
        }
        Ok(())
    }

    pub(super) fn game(&self, name: &str) -> Result<Arc<Directory>> {
        let directory = lock(&self.games).get(name).and_then(Weak::upgrade);
        directory.ok_or_else(|| ErrorCode::NOT_FOUND.because("there is no such game"))
    }

    pub(super) fn desk(&self, address: &Address) -> Option<Arc<Desk>> {
        lock(&self.desks).get(address).cloned()
    }

    /// Call this while writing, and give it its mail.
    pub(super) fn add_desk(&self, desk: Arc<Desk>) {
        lock(&self.desks).insert(desk.address.clone(), desk);
    }

    pub(super) fn remove_desk(&self, desk: &Arc<Desk>) {
        let _writing = self.begin_writing();
        lock(&self.desks).retain(|_, other| !Arc::ptr_eq(other, desk));
    }

    /// Sees to the letters that came for a room while it closed.
    pub fn tend(&self, address: &Address, was_idle: bool) {
        let is_letter = |mail: &Mail| matches!(mail, Mail::Letter { .. });
        if !was_idle {
            self.return_letters(address, &ErrorCode::UNAVAILABLE.because("the room was closed"));
        } else if self.mailbox(address).is_ok_and(|all| all.iter().any(is_letter)) {
            self.wake(address);
        }
    }

    /// Answers come first, and letters in their order.
    pub(super) fn mailbox(&self, address: &Address) -> Result<Vec<Mail>, StoreError> {
        let Some(store) = self.store.get() else { return Ok(Vec::new()) };
        let mail = crate::storage::read_all(&**store, &self.mail_key(address, ""))?;
        Ok(mail.into_iter().map(|(_, mail)| mail).collect())
    }

    /// The answer to a letter. The store keeps none for a room that isn't there to take it.
    pub(super) fn answer(&self, origin: &Origin, outcome: Outcome) -> (Address, Mail, bool) {
        let Origin { address, ticket, lasts } = origin.clone();
        let is_listed = || self.store().and_then(|store| store.record(&self.room_key(&address))) != Ok(None);
        let is_kept = lasts && (self.desk(&address).is_some() || is_listed());
        (address, Mail::Answer(ticket, outcome), is_kept)
    }

    pub(super) fn edits_for(&self, sack: &Sack) -> Vec<Edit> {
        let kept = sack.0.iter().filter(|(.., is_kept)| *is_kept);
        kept.map(|(to, mail, _)| Edit::put(self.mail_key(to, &mail.name()), mail)).collect()
    }

    /// Call this while writing, once the store has the sack. Returns the rooms to [wake](Office::wake).
    pub(super) fn hand_out(&self, sack: Sack) -> BTreeSet<Address> {
        let deliver = |(to, mail, _)| match (self.desk(&to), mail) {
            (Some(desk), mail) => (desk.deliver(mail), None).1,
            (None, mail) => matches!(mail, Mail::Letter { .. }).then_some(to),
        };
        sack.0.into_iter().filter_map(deliver).collect()
    }

    /// Has a room loaded for its letters, or sends those back.
    pub fn wake(&self, address: &Address) {
        if let Err(error) = self.game(&address.game).and_then(|game| game.wake(&address.room)) {
            self.return_letters(address, &error);
        }
    }

    /// Does nothing to a room that is loaded, which will take them. If the room may yet load, a letter whose sender isn't
    /// there to hear of it stays.
    pub fn return_letters(&self, address: &Address, error: &Error) {
        self.empty_mailbox(address, error, false);
    }

    /// For a room that is gone.
    pub fn clear_mail(&self, address: &Address) {
        self.empty_mailbox(address, &ErrorCode::NOT_FOUND.because("the room is gone"), true);
    }

    fn empty_mailbox(&self, address: &Address, error: &Error, drops_answers: bool) {
        let mut tally = self.begin_writing();
        let Some(store) = self.store.get().filter(|_| self.desk(address).is_none()) else { return };
        let attempt = || {
            let (mut sack, mut edits) = (Sack::default(), Vec::new());
            for (key, record) in store.records(&self.mail_key(address, ""))? {
                match parse(&key, &record)? {
                    Mail::Letter { origin, .. }
                        if error.code == ErrorCode::NOT_FOUND || self.is_loaded(&origin.address) =>
                    {
                        sack.0.push(self.answer(&origin, Err(error.clone())));
                    }
                    Mail::Answer(..) if drops_answers => {}
                    _ => continue,
                }
                edits.extend([Edit::Expect(key.clone(), Some(record)), Edit::Delete(key)]);
            }
            if !edits.is_empty() {
                edits.extend(self.edits_for(&sack).into_iter().chain(self.fence(address)));
                store.apply(&edits)?;
                self.count(&mut tally, &edits);
                self.hand_out(sack);
            }
            Ok(())
        };
        match despite_conflicts(attempt) {
            // Another host has loaded the room, which takes its letters there.
            Ok(()) | Err(StoreError::Fenced) => {}
            Err(error) => drop(store_failed(error)),
        }
    }

    pub(super) fn publish(&self, topic: &str, sender: &Address, letter: &Arc<Letter>) {
        self.offer(topic, sender, letter);
        self.publish_afar(topic, sender, letter);
    }

    /// To the rooms on this host.
    pub fn offer(&self, topic: &str, sender: &Address, letter: &Arc<Letter>) {
        lock(&self.desks).values().for_each(|desk| desk.offer(topic, sender, letter));
    }

    /// A letter from no room, to one that is loaded. The reply comes once that has saved what it did.
    pub fn hand_in(&self, address: &Address, letter: Letter) -> Result<mpsc::Receiver<Outcome>> {
        let desk = self.desk(address).ok_or_else(|| ErrorCode::UNAVAILABLE.because("the room was closed"))?;
        let (caller, reply) = mpsc::channel();
        let number = self.numbers(1).map_err(store_failed)?[0];
        let delivery = Delivery { number, sender: String::new(), letter: letter.into() };
        let full = || ErrorCode::QUOTA.because("too much waits for the room: see max_inbox_bytes");
        desk.hand_in(delivery, caller).then_some(reply).ok_or_else(full)
    }
}
