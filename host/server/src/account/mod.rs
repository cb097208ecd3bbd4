//! What one owner's rooms use, together, and what they may.

mod lane;
mod logbook;
mod meter;
mod share;

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

pub(crate) use lane::Lane;
pub(crate) use logbook::{Line, LogBook};
pub(crate) use meter::{Chore, Meter, Rate, Standing};
use tickhost_sandbox::thread_time;
use tickhost_wire::{Close, CloseCode};

use self::share::Share;
use crate::fleet::Fleet;
use crate::outside::Office;
use crate::{Configs, Services, lock};

/// The owner of some games. Its rooms share its limits, its turn at the CPU and its threads for slow work.
pub struct Account {
    pub(crate) id: u64,
    /// None if the operator trusts it, in which case no [quota](crate::Quotas) applies.
    pub(crate) tenant: Option<String>,
    configs: Mutex<Arc<Configs>>,
    pub(crate) suspended: AtomicBool,
    pub(crate) meter: Arc<Meter>,
    pub(crate) log: LogBook,

    pub(crate) office: Office,
    services: Mutex<Services>,

    /// Opening and closing rooms, and ticks that may take long.
    pub(crate) loads: Lane,
    pub(crate) saves: Lane,
    pub(crate) rehearsals: Lane,
    /// Waiting for the rooms that games create.
    pub(crate) errands: Lane,
    /// Waiting for the clients of closed rooms to read why.
    pub(crate) farewells: Lane,

    pub(crate) rooms: Gauge,
    pub(crate) running_rooms: Gauge,
    pub(crate) sessions: Gauge,
    pub(crate) memory: Gauge,
    /// The part of `memory` in rooms that are closing for its quota.
    pub(crate) closing_memory: Gauge,
    pub(crate) storage: Gauge,
    /// None on a host that is in no fleet.
    pub(crate) share: Option<Share>,
}

impl Account {
    pub fn trusted(configs: Configs) -> Arc<Self> {
        Self::new(None, configs, None)
    }

    pub fn tenant(name: impl Into<String>, configs: Configs) -> Arc<Self> {
        Self::new(Some(name.into()), configs, None)
    }

    pub(crate) fn new(tenant: Option<String>, configs: Configs, fleet: Option<Arc<Fleet>>) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let meter = Arc::new(Meter::new(&configs.quotas));
        let lane = |name, yields| Lane::new(name, yields, meter.clone());
        let [rooms, running_rooms, sessions, memory, storage]: [Gauge; 5] = Default::default();
        let share = |fleet| Share::new(fleet, [&rooms, &storage], [&running_rooms, &sessions, &memory]);
        Arc::new(Self {
            share: fleet.clone().map(share),
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            configs: Mutex::new(configs.into()),
            suspended: false.into(),
            log: LogBook::default(),
            loads: lane("load", tenant.is_some()),
            saves: lane("save", false),
            rehearsals: lane("rehearsal", true),
            errands: lane("errand", false),
            office: Office::new(tenant.clone(), fleet),
            services: Mutex::default(),
            farewells: lane("farewell", false),
            rooms,
            running_rooms,
            sessions,
            memory,
            closing_memory: Gauge::default(),
            storage,
            tenant,
            meter,
        })
    }

    pub(crate) fn configs(&self) -> Arc<Configs> {
        lock(&self.configs).clone()
    }

    /// Quotas apply at once, and a room's own limits when it is next loaded.
    pub(crate) fn reconfigure(&self, configs: Configs) {
        self.meter.reconfigure(&configs.quotas);
        *lock(&self.configs) = configs.into();
    }

    /// What its games may call from now on.
    pub fn set_services(&self, services: Services) {
        *lock(&self.services) = services;
    }

    pub(crate) fn services(&self) -> Services {
        lock(&self.services).clone()
    }

    pub(crate) fn is_tenant(&self) -> bool {
        self.tenant.is_some()
    }

    /// The limit, or none at all for an owner who is trusted.
    pub(crate) fn quota(&self, limit: usize) -> usize {
        if self.is_tenant() { limit } else { usize::MAX }
    }

    pub(crate) fn is_suspended(&self) -> bool {
        self.suspended.load(Ordering::SeqCst)
    }

    /// Does work for a client who has no session yet, within the quota for that.
    pub(crate) fn serve<T>(&self, chore: Chore, work: impl FnOnce() -> T) -> Result<T, Close> {
        if self.is_suspended() {
            return Err(Close::new(CloseCode::QUOTA, SUSPENDED));
        }
        if self.is_tenant() && !self.meter.may_do(chore) {
            let limit = self.configs().quotas.tenant_request_cpu_per_second;
            let reason = format!("too many requests: tenant_request_cpu_per_second is {limit:?}");
            return Err(Close::new(CloseCode::QUOTA, reason));
        }
        let (started, result) = (thread_time(), work());
        self.meter.charge_chore(chore, thread_time().saturating_sub(started));
        Ok(result)
    }

    /// Fails if the account may start nothing new for now.
    pub(crate) fn check_standing(&self) -> Result<(), Close> {
        if self.is_suspended() {
            return Err(Close::new(CloseCode::QUOTA, SUSPENDED));
        }
        if self.is_tenant() && self.meter.is_deep_in_debt() {
            let limit = self.configs().quotas.tenant_cpu_per_second;
            return Err(Close::new(
                CloseCode::QUOTA,
                format!("too busy: tenant_cpu_per_second is {limit:?}"),
            ));
        }
        Ok(())
    }

    /// Waits for all of its rooms that are closing.
    pub(crate) fn settle(&self) {
        self.loads.run(|| ());
        self.farewells.run(|| ());
    }
}

pub(crate) const SUSPENDED: &str = "the game's owner is suspended";

/// An amount that many things hold parts of.
#[derive(Clone, Default)]
pub(crate) struct Gauge(Arc<AtomicUsize>);

/// One part, which is free again when this is dropped.
pub(crate) struct Held {
    gauge: Gauge,
    amount: usize,
}

impl Gauge {
    pub fn get(&self) -> usize {
        self.0.load(Ordering::SeqCst)
    }

    pub fn hold(&self, amount: usize) -> Held {
        self.0.fetch_add(amount, Ordering::SeqCst);
        Held { gauge: self.clone(), amount }
    }

    /// The error names the limit.
    pub fn try_hold(&self, amount: usize, limit: usize, name: &str) -> Result<Held, Close> {
        let add = |total: usize| total.checked_add(amount).filter(|&sum| sum <= limit || amount == 0);
        match self.0.fetch_update(Ordering::SeqCst, Ordering::SeqCst, add) {
            Ok(_) => Ok(Held { gauge: self.clone(), amount }),
            Err(_) => Err(Close::new(CloseCode::QUOTA, format!("a quota is used up: {name} is {limit}"))),
        }
    }
}

impl Held {
    pub fn amount(&self) -> usize {
        self.amount
    }

    pub fn set(&mut self, amount: usize) {
        let old = std::mem::replace(&mut self.amount, amount);
        self.gauge.0.fetch_add(amount.wrapping_sub(old), Ordering::SeqCst);
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.set(0);
    }
}
