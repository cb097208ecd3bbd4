//! Places in a room, which are taken before a client gets there.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tickhost_net::Pass;
use tickhost_wire::{Hello, User};

use crate::account::Held;
use crate::clock::now;
use crate::fleet::{Fleet, Note};
use crate::lock;

/// After this, the announcement of a login counts as lost.
const ANNOUNCEMENT_TIMEOUT: Duration = Duration::from_secs(10);

/// One room's count.
#[derive(Default)]
pub(crate) struct Seating {
    taken: AtomicUsize,
    evictions: AtomicU64,
}

/// The seat of each user who may have only one, over all of a game's rooms.
#[derive(Clone, Default)]
pub(super) struct Logins {
    claims: Arc<Mutex<HashMap<String, Arc<Claim>>>>,
    /// With `TENANT/GAME`.
    fleet: Option<(Arc<Fleet>, Arc<str>)>,
}

pub(super) struct Claim {
    pub seating: Arc<Seating>,
    released: AtomicBool,
    away: AtomicBool,
    /// Until its own announcement has come back, those of other hosts are from earlier logins.
    newest_until: Mutex<Duration>,
}

/// It travels with the connection, and is free again when that is dropped.
pub(crate) struct Seat {
    claim: Arc<Claim>,
    user: Option<User>,
    logins: Logins,
    /// It becomes its user's only seat when the client connects.
    awaits_login: AtomicBool,
    _session: Held,
    _place: Option<Pass>,
}

impl Seating {
    pub fn taken(&self) -> usize {
        self.taken.load(SeqCst)
    }

    /// It rises whenever a seat is taken away.
    pub fn evictions(&self) -> u64 {
        self.evictions.load(SeqCst)
    }
}

impl Logins {
    pub fn in_fleet(fleet: Arc<Fleet>, game: String) -> Self {
        Self { claims: Arc::default(), fleet: Some((fleet, game.into())) }
    }

    pub fn get(&self, user: &str) -> Option<Arc<Claim>> {
        lock(&self.claims).get(user).cloned()
    }

    fn log_in(&self, user: &str, claim: &Arc<Claim>) {
        *lock(&claim.newest_until) = now() + ANNOUNCEMENT_TIMEOUT;
        let earlier = lock(&self.claims).insert(user.into(), claim.clone());
        earlier.into_iter().for_each(|earlier| earlier.evict());
        if let Some((fleet, game)) = &self.fleet {
            fleet.tell(None, &Note::Login { game: game.to_string(), user: user.into() });
        }
    }

    /// Every host hears of logins in one order, so of two at the same moment exactly one stays.
    pub fn hear_of(&self, user: &str, is_own: bool) {
        let mut claims = lock(&self.claims);
        match claims.get(user) {
            Some(claim) if is_own => *lock(&claim.newest_until) = Duration::ZERO,
            Some(claim) if *lock(&claim.newest_until) <= now() => {
                claims.remove(user).into_iter().for_each(|it| it.evict())
            }
            _ => {}
        }
    }
}

impl Claim {
    fn evict(&self) {
        self.release();
        self.seating.evictions.fetch_add(1, SeqCst);
    }

    pub fn is_away(&self) -> bool {
        self.away.load(SeqCst)
    }

    fn release(&self) {
        if !self.released.swap(true, SeqCst) {
            self.seating.taken.fetch_sub(1, SeqCst);
        }
    }
}

impl Seat {
    /// With `only_one`, the user loses any other seat.
    pub(super) fn take(
        seating: &Arc<Seating>,
        user: Option<User>,
        only_one: bool,
        logins: &Logins,
        session: Held,
    ) -> Self {
        seating.taken.fetch_add(1, SeqCst);
        let claim = Arc::new(Claim {
            seating: seating.clone(),
            released: false.into(),
            away: false.into(),
            newest_until: Mutex::default(),
        });
        let (logins, awaits_login) = (logins.clone(), only_one.into());
        let seat = Self { claim, user, logins, awaits_login, _session: session, _place: None };
        seat.set_away(false);
        seat
    }

    /// For a session that moves in. Its user keeps the old seat until the move has succeeded.
    pub(super) fn reserve(
        seating: &Arc<Seating>,
        user: Option<User>,
        only_one: bool,
        logins: &Logins,
        session: Held,
    ) -> Self {
        let seat = Self::take(seating, user, false, logins, session);
        seat.awaits_login.store(only_one, SeqCst);
        seat.set_away(true);
        seat
    }

    /// For a session from a save, which gives way to any other seat that its user has by now.
    pub(super) fn restore(
        seating: &Arc<Seating>,
        user: Option<User>,
        only_one: bool,
        logins: &Logins,
        session: Held,
    ) -> Self {
        let user_id = user.as_ref().filter(|_| only_one).map(|user| user.id.clone());
        let seat = Self::take(seating, user, false, logins, session);
        let is_own = |id| {
            Arc::ptr_eq(lock(&logins.claims).entry(id).or_insert_with(|| seat.claim.clone()), &seat.claim)
        };
        if !user_id.is_none_or(is_own) {
            seat.claim.release();
        }
        seat.set_away(true);
        seat
    }

    pub(super) fn holding(mut self, place: Option<Pass>) -> Self {
        self._place = place;
        self
    }

    pub fn set_away(&self, away: bool) {
        self.claim.away.store(away, SeqCst);
        let user = self.user.as_ref().filter(|_| !away && self.awaits_login.swap(false, SeqCst));
        user.into_iter().for_each(|user| self.logins.log_in(&user.id, &self.claim));
    }

    pub fn seating(&self) -> Arc<Seating> {
        self.claim.seating.clone()
    }

    pub fn is_taken_away(&self) -> bool {
        self.claim.released.load(SeqCst)
    }

    /// Puts the user in place of the token that proved it.
    pub fn vouch(&self, hello: &mut Hello) {
        if self.user.is_some() {
            (hello.user, hello.token) = (self.user.clone(), String::new());
        }
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.claim.release();
        if let Some(user) = &self.user {
            let mut logins = lock(&self.logins.claims);
            if logins.get(&user.id).is_some_and(|claim| Arc::ptr_eq(claim, &self.claim)) {
                logins.remove(&user.id);
            }
        }
    }
}
