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
use crate::rooms::Unloading;
use crate::storage::read_all;
use crate::{Account, Configs, Edit, Limit, Service, StoreError, lock};

pub(super) const PREFIX: &str = "tenant/";
/// Requests with its tokens that the admin API works on at once, and separately those that wait for its log.
const MAX_REQUESTS: usize = 16;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct TenantRecord {
    /// Those that differ from the server's.
    pub limits: BTreeMap<String, String>,
    pub suspended: bool,
    #[serde(default)]
    pub services: BTreeMap<String, Service>,
}

pub(super) struct Tenant {
    pub name: String,
    pub account: Arc<Account>,
    services: Arc<Services>,
    record: Mutex<TenantRecord>,
    games: Mutex<BTreeMap<String, Arc<HostedGame>>>,
    /// Held while its games change. It is true once the tenant is deleted.
    changing: Mutex<bool>,
    pub requests: Arc<Semaphore>,
    pub followers: Arc<Semaphore>,
    pub uploads: Arc<Semaphore>,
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
        Edit::put(format!("{PREFIX}{tenant}"), self)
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
        let account = Account::tenant(&name, record.configs(services));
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
        Ok(Arc::new(Self { name, account, services, record, games, changing, requests, followers, uploads }))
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
        let mut record = lock(&self.record);
        let mut new = record.clone();
        edit(&mut new);
        new.check()?;
        let callable =
            (new.services != record.services).then(|| crate::Services::new(&new.services)).transpose();
        let callable = callable.map_err(|error| ApiError::invalid(format!("services: {error}")))?;
        if self.services.store.record(&format!("{PREFIX}{}", self.name))?.is_none() {
            return Err(ApiError::missing("tenant"));
        }
        self.services.store.apply(&[new.put(&self.name)])?;
        callable.into_iter().for_each(|services| self.account.set_services(services));
        self.account.reconfigure(new.configs(&self.services));
        self.account.suspended.store(new.suspended, Ordering::SeqCst);
        let suspended = new.suspended;
        *record = new;
        drop(record);
        if suspended {
            let close = Close::new(CloseCode::QUOTA, SUSPENDED);
            Unloading::wait(self.games().iter().map(|game| game.directory.unload_all(&close)));
            // A room that saw the suspension first is closing by itself.
            self.account.loads.run(|| ());
        }
        Ok(())
    }

    /// Changes to its games take turns, and one that would have to wait is refused.
    pub fn begin_change(&self) -> Result<MutexGuard<'_, bool>, ApiError> {
        let deleted = match self.changing.try_lock() {
            Ok(deleted) => deleted,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => {
                return Err(ApiError::conflict("another change to this tenant's games is under way"));
            }
        };
        if *deleted { Err(ApiError::missing("tenant")) } else { Ok(deleted) }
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
        let game = HostedGame::open(&self.services, &self.account, name.into(), GameRecord::default())?;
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
        let (mut deleted, _record) = (lock(&self.changing), lock(&self.record));
        if *deleted {
            return Err(ApiError::missing("tenant"));
        }
        let games = self.games();
        commit(
            games
                .iter()
                .flat_map(|game| game.close_for_good())
                .chain([Edit::Delete(format!("{PREFIX}{}", self.name))])
                .collect(),
        )?;
        *deleted = true;
        lock(&self.games).clear();
        games.iter().for_each(|game| game.clear());
        Ok(())
    }
}
