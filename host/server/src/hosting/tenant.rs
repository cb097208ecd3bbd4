//! One tenant: its limits, its standing and its games.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};

use serde::{Deserialize, Serialize};
use tickhost_wire::{Close, CloseCode};
use tokio::sync::Semaphore;

use super::game::{GameRecord, HostedGame};
use super::{ApiError, Services, check_name};
use crate::account::SUSPENDED;
use crate::fleet::{Claim, LONGEST_LOAD, Question};
use crate::rooms::Unloading;
use crate::storage::{parse, read_all};
use crate::{Account, Configs, Edit, Limit, Service, StoreError, lock};

pub(super) const PREFIX: &str = "tenant/";
/// Requests with its tokens that the admin API works on at once, and separately those that wait for its log.
const MAX_REQUESTS: usize = 16;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct TenantRecord {
    /// Tells it from an earlier tenant of the same name.
    #[serde(default)]
    pub id: String,
    /// Those that differ from the server's.
    pub limits: BTreeMap<String, String>,
    pub suspended: bool,
    #[serde(default)]
    pub services: BTreeMap<String, Service>,
}

pub(super) struct Tenant {
    pub name: String,
    pub account: Arc<Account>,
    pub services: Arc<Services>,
    pub record: Mutex<TenantRecord>,
    pub games: Mutex<BTreeMap<String, Arc<HostedGame>>>,
    /// Held while its games change. It is true once the tenant is deleted.
    changing: Mutex<bool>,
    /// In a fleet: whether this host has the turn to change its games, and knows all that came before.
    pub has_turn: Mutex<bool>,
    pub requests: Arc<Semaphore>,
    pub followers: Arc<Semaphore>,
    pub uploads: Arc<Semaphore>,
}

/// The turn to change a tenant's games, which ends when this is dropped.
pub(super) struct Change<'a> {
    tenant: &'a Tenant,
    is_deleted: MutexGuard<'a, bool>,
}

impl Drop for Change<'_> {
    fn drop(&mut self) {
        *lock(&self.tenant.has_turn) = false;
        if let Some(fleet) = &self.tenant.services.fleet {
            fleet.turn(&self.tenant.name).into_iter().for_each(|turn| fleet.release(turn, false));
        }
    }
}

pub(super) fn key(tenant: &str) -> String {
    format!("{PREFIX}{tenant}")
}

fn busy() -> ApiError {
    ApiError::conflict("another change to this tenant's games is under way")
}

impl TenantRecord {
    pub fn check(&self) -> Result<(), ApiError> {
        self.limits.iter().try_for_each(|(name, value)| match Limit::new(name, value) {
            Ok(limit) if limit.is_per_tenant() => Ok(()),
            Ok(_) => Err(ApiError::invalid(format!("limits.{name}: it is the same for the whole server"))),
            Err(error) => Err(ApiError::invalid(format!("limits.{name}: {error}"))),
        })
    }

    pub fn put(&self, tenant: &str) -> Edit {
        Edit::put(key(tenant), self)
    }

    /// The services of `new`, if they are others.
    pub fn callable(&self, new: &Self) -> Result<Option<crate::Services>, String> {
        (new.services != self.services).then(|| crate::Services::new(&new.services)).transpose()
    }

    fn configs(&self, services: &Services) -> Configs {
        let mut configs = services.config.configs.clone();
        self.limits
            .iter()
            .flat_map(|(name, value)| Limit::new(name, value))
            .for_each(|limit| limit.apply(&mut configs));
        configs
    }
}

impl Tenant {
    pub fn open(
        services: &Arc<Services>,
        name: String,
        record: TenantRecord,
    ) -> Result<Arc<Self>, StoreError> {
        let account = Account::new(Some(name.clone()), record.configs(services), services.fleet.clone());
        account.suspended.store(record.suspended, Ordering::SeqCst);
        let damaged =
            |error| StoreError::Damaged(format!("the services of the tenant {name} are wrong: {error}"));
        account.set_services(crate::Services::new(&record.services).map_err(damaged)?);
        let mut games = BTreeMap::new();
        for (game, record) in read_all(&*services.store, &HostedGame::key(&name, ""))? {
            games.insert(game.clone(), HostedGame::open(services, &account, game, record)?);
        }
        let [requests, followers, uploads] =
            [MAX_REQUESTS, MAX_REQUESTS, 1].map(|permits| Arc::new(Semaphore::new(permits)));
        let (services, record, games, changing) =
            (services.clone(), record.into(), games.into(), false.into());
        let has_turn = false.into();
        Ok(Arc::new(Self {
            name,
            account,
            services,
            record,
            games,
            changing,
            has_turn,
            requests,
            followers,
            uploads,
        }))
    }

    pub fn record(&self) -> TenantRecord {
        lock(&self.record).clone()
    }

    pub fn is_suspended(&self) -> bool {
        self.account.is_suspended()
    }

    pub fn game(&self, name: &str) -> Option<Arc<HostedGame>> {
        lock(&self.games).get(name).cloned()
    }

    pub fn games(&self) -> Vec<Arc<HostedGame>> {
        lock(&self.games).values().cloned().collect()
    }

    /// The operator's change, which waits for nothing that the tenant does.
    pub fn update(&self, edit: impl FnOnce(&mut TenantRecord)) -> Result<(), ApiError> {
        let (mut record, key) = (lock(&self.record), key(&self.name));
        let stored = self.services.store.record(&key)?.ok_or_else(|| ApiError::missing("tenant"))?;
        let mut new: TenantRecord = parse(&key, &stored)?;
        if new.id != record.id {
            return Err(ApiError::missing("tenant"));
        }
        edit(&mut new);
        new.check()?;
        let callable =
            record.callable(&new).map_err(|error| ApiError::invalid(format!("services: {error}")))?;
        self.services.store.apply(&[Edit::Expect(key, Some(stored)), new.put(&self.name)])?;
        self.apply(&mut record, new, callable);
        drop(record);
        if self.is_suspended() {
            self.close_rooms();
            let question = Question::Close { tenant: self.name.clone() };
            _ = self.services.fleet.as_ref().map(|fleet| fleet.ask_peers::<()>(&question, LONGEST_LOAD));
        }
        Ok(())
    }

    /// Makes a record count that the store has.
    pub fn apply(&self, record: &mut TenantRecord, new: TenantRecord, callable: Option<crate::Services>) {
        callable.into_iter().for_each(|services| self.account.set_services(services));
        self.account.reconfigure(new.configs(&self.services));
        self.account.suspended.store(new.suspended, Ordering::SeqCst);
        *record = new;
    }

    /// Once it is suspended.
    pub fn close_rooms(&self) {
        let close = Close::new(CloseCode::QUOTA, SUSPENDED);
        Unloading::wait(self.games().iter().map(|game| game.directory.unload_all(&close)));
        // A room that saw the suspension first is closing by itself.
        self.account.loads.run(|| ());
    }

    /// Changes to its games take turns, and one that would have to wait is refused.
    pub fn begin_change(&self) -> Result<Change<'_>, ApiError> {
        self.take_turn(match self.changing.try_lock() {
            Ok(is_deleted) => is_deleted,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return Err(busy()),
        })
    }

    fn take_turn<'a>(&'a self, is_deleted: MutexGuard<'a, bool>) -> Result<Change<'a>, ApiError> {
        let change = Change { tenant: self, is_deleted };
        match self
            .services
            .fleet
            .as_ref()
            .map(|fleet| Ok::<_, StoreError>((fleet.claim_turn(&self.name)?, fleet)))
            .transpose()?
        {
            Some((Claim::Won { .. }, fleet)) => fleet.sync()?,
            Some((Claim::Held(_), _)) => return Err(busy()),
            Some(_) => return Err(ApiError::missing("tenant")),
            None => {}
        }
        *lock(&self.has_turn) = true;
        if *change.is_deleted { Err(ApiError::missing("tenant")) } else { Ok(change) }
    }

    /// Does `work` on a game, which is created if it is missing and `work` succeeds.
    pub fn with_game<T>(
        &self,
        name: &str,
        work: impl FnOnce(&HostedGame) -> Result<T, ApiError>,
    ) -> Result<T, ApiError> {
        if let Some(game) = self.game(name) {
            return work(&game);
        }
        check_name("game", name)?;
        let limit = self.account.configs().quotas.max_games;
        if lock(&self.games).len() >= limit {
            return Err(ApiError::quota("max_games", limit));
        }
        let game = HostedGame::open(&self.services, &self.account, name.into(), GameRecord::new())?;
        work(&game).inspect(|_| drop(lock(&self.games).insert(name.into(), game.clone())))
    }

    pub fn delete_game(&self, game: &HostedGame) -> Result<(), ApiError> {
        self.services.store.apply(&game.close_for_good())?;
        lock(&self.games).remove(&game.name);
        game.clear();
        Ok(())
    }

    /// `commit` gets the edits that erase it. Suspending it first ends whatever it is doing.
    pub fn delete(&self, commit: impl FnOnce(Vec<Edit>) -> Result<(), ApiError>) -> Result<(), ApiError> {
        self.update(|record| record.suspended = true)?;
        let (mut change, _record) = (self.take_turn(lock(&self.changing))?, lock(&self.record));
        let games = self.games();
        commit(
            games
                .iter()
                .flat_map(|game| game.close_for_good())
                .chain([Edit::Delete(key(&self.name))])
                .collect(),
        )?;
        *change.is_deleted = true;
        lock(&self.games).clear();
        games.iter().for_each(|game| game.clear());
        Ok(())
    }
}
