//! A host for tenants who don't trust each other, and whom the operator doesn't trust.

mod admin;
mod bundle;
mod console;
mod error;
mod exposition;
mod fleet;
mod game;
mod public;
mod tenant;
mod tokens;
mod versions;

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
pub use bundle::Bundle;
pub use console::Console;
use error::ApiError;
use tenant::{Tenant, TenantRecord};
use tickhost_net::Reception;
use tickhost_sandbox::{LoadError, Sandbox};
use tokens::{Grant, Scope, Tokens};

use crate::fleet::Fleet;
use crate::rooms::Unloading;
use crate::storage::read_all;
use crate::{Configs, Edit, FleetConfig, PostgresStore, Scheduler, Store, StoreError, lock};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HostingConfig {
    /// Every tenant's limits, until the operator gives it others. Set [`compiler`](crate::SandboxConfig::compiler),
    /// or uploads compile in this process.
    pub configs: Configs,
    pub threads: NonZeroUsize,
    /// With `games.example`, a tenant's games are at `TENANT.games.example`. With none they share one host name,
    /// and their pages are sandboxed.
    pub domain: Option<String>,
    /// For compiled code and unpacked files. It can be deleted whenever no server runs.
    pub cache_dir: PathBuf,
}

impl HostingConfig {
    pub fn new(cache_dir: impl Into<PathBuf>) -> Self {
        let threads = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        Self { configs: Configs::hosted(), threads, domain: None, cache_dir: cache_dir.into() }
    }
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HostingError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Engine(#[from] LoadError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Tenants, their games and their rooms: all that `tickhost serve` is, but for its two listeners.
#[derive(Clone)]
pub struct Hosting(Arc<Host>);

struct Host {
    services: Arc<Services>,
    reception: Reception,
    tenants: Mutex<BTreeMap<String, Arc<Tenant>>>,
    /// Held while a tenant or a token is created or deleted, so that no token outlives its tenant.
    roster: Mutex<()>,
    tokens: Tokens,
}

/// What all tenants share.
struct Services {
    config: HostingConfig,
    store: Arc<dyn Store>,
    fleet: Option<Arc<Fleet>>,
    sites: versions::Sites,
    scheduler: Scheduler,
    sandbox: Sandbox,
    /// Each is held while a module compiles, which bounds the memory of all compilers together. Stored versions have
    /// their own, so that no room's load waits for a stranger's upload.
    compiling_upload: Mutex<()>,
    compiling_stored: Mutex<()>,
}

impl Hosting {
    /// Reads what the store has. No game is compiled and no room is loaded before it is needed.
    ///
    /// No other server may use the store meanwhile.
    pub fn open(store: Arc<dyn Store>, config: HostingConfig) -> Result<Self, HostingError> {
        Self::start(store, config, None)
    }

    /// Like [`Hosting::open`], as one of any number of hosts on a database. End it with [`Hosting::shut_down`].
    pub fn join(
        store: Arc<PostgresStore>,
        config: HostingConfig,
        fleet: FleetConfig,
    ) -> Result<Self, HostingError> {
        let fleet = Arc::new(Fleet::new(store.clone(), fleet)?);
        // No change may fall between the reading and the listening.
        let listener = fleet.listen()?;
        let hosting = Self::start(store, config, Some(fleet.clone()))?;
        fleet::start(&hosting.0, fleet, listener).map(|()| hosting)
    }

    fn start(
        store: Arc<dyn Store>,
        mut config: HostingConfig,
        fleet: Option<Arc<Fleet>>,
    ) -> Result<Self, HostingError> {
        config.configs.net.validate()?;
        config.configs.sandbox.cache_dir = Some(config.cache_dir.join("code"));
        config.domain.iter_mut().for_each(|domain| domain.make_ascii_lowercase());
        let sites = versions::Sites::clear_one(&config.cache_dir)?;
        let (scheduler, sandbox) =
            (Scheduler::start(config.threads, true)?, Sandbox::new(config.configs.sandbox.clone())?);
        let (reception, tokens) = (Reception::new(&config.configs.net), Tokens::open(store.clone())?);
        let (compiling_upload, compiling_stored) = Default::default();
        let services = Arc::new(Services {
            config,
            store,
            fleet,
            sites,
            scheduler,
            sandbox,
            compiling_upload,
            compiling_stored,
        });
        let mut tenants = BTreeMap::new();
        for (name, record) in read_all::<TenantRecord>(&*services.store, tenant::PREFIX)? {
            tenants.insert(name.clone(), Tenant::open(&services, name, record)?);
        }
        Ok(Self(Arc::new(Host {
            services,
            reception,
            tenants: tenants.into(),
            roster: Mutex::default(),
            tokens,
        })))
    }

    /// For players. It needs a listener of its own.
    pub fn public_router(&self) -> Router {
        public::router(self.0.clone())
    }

    /// The admin API, `/metrics`, `/healthz` and `/readyz`.
    pub fn admin_router(&self) -> Router {
        admin::router(self.0.clone())
    }

    pub fn has_operator_token(&self) -> bool {
        self.0.tokens.list().iter().any(|token| token.grant == Grant::OPERATOR)
    }

    /// A token that may do anything. Only its hash is kept.
    pub fn create_operator_token(&self) -> Result<String, StoreError> {
        Ok(self.0.tokens.create(Grant::OPERATOR, "created at the server".into())?.1)
    }

    /// Whether ticks make progress.
    pub fn is_healthy(&self) -> bool {
        self.0.services.scheduler.is_healthy()
    }

    /// On this host.
    pub fn running_rooms(&self) -> usize {
        self.0.all_tenants().iter().map(|tenant| tenant.account.own_usage().running_rooms).sum()
    }

    /// Closes and saves every room, or in a fleet hands it to another host. Returns whether all saves worked.
    ///
    /// In a fleet, keep both routers served until this returns, so that visitors are sent on.
    pub fn shut_down(&self, reason: &str) -> bool {
        if let Some(fleet) = &self.0.services.fleet {
            return self.0.leave(fleet);
        }
        let tenants = self.0.all_tenants();
        let games = tenants.iter().flat_map(|tenant| tenant.games());
        let saved = Unloading::wait(games.map(|game| game.directory.begin_closing(reason)));
        tenants.iter().for_each(|tenant| tenant.account.settle());
        saved
    }
}

impl Host {
    /// Whether it should get new visitors.
    fn readiness(&self) -> Response {
        match self.services.fleet.as_ref().map(|fleet| fleet.check_open()) {
            Some(Err(close)) => (StatusCode::SERVICE_UNAVAILABLE, close.reason + "\n").into_response(),
            _ => self.services.scheduler.health(),
        }
    }

    fn tenant(&self, name: &str) -> Option<Arc<Tenant>> {
        lock(&self.tenants).get(name).cloned()
    }

    fn all_tenants(&self) -> Vec<Arc<Tenant>> {
        lock(&self.tenants).values().cloned().collect()
    }

    fn create_tenant(&self, name: &str, record: TenantRecord) -> Result<Arc<Tenant>, ApiError> {
        check_name("tenant", name)?;
        record.check()?;
        let _roster = lock(&self.roster);
        if self.tenant(name).is_some() {
            return Err(ApiError::conflict(format!("there is a tenant {name} already")));
        }
        let record = TenantRecord { id: crate::hex(&crate::random::<8>()), ..record };
        self.services.store.apply(&[Edit::Expect(tenant::key(name), None), record.put(name)])?;
        let tenant = Tenant::open(&self.services, name.into(), record)?;
        lock(&self.tenants).insert(name.into(), tenant.clone());
        Ok(tenant)
    }

    fn delete_tenant(&self, tenant: &Tenant) -> Result<(), ApiError> {
        tenant.delete(|mut edits| {
            let _roster = lock(&self.roster);
            self.tokens.revoke(|token| token.grant.tenant.as_ref() == Some(&tenant.name), &mut edits)?;
            lock(&self.tenants).remove(&tenant.name);
            Ok(())
        })
    }

    fn create_token(&self, grant: Grant, label: String) -> Result<(tokens::Token, String), ApiError> {
        let _roster = lock(&self.roster);
        if let Some(name) = &grant.tenant {
            let limit = self
                .tenant(name)
                .ok_or_else(|| ApiError::missing("tenant"))?
                .account
                .configs()
                .quotas
                .max_tokens;
            if self.tokens.list().iter().filter(|token| token.grant.tenant == grant.tenant).count() >= limit {
                return Err(ApiError::quota("max_tokens", limit));
            }
        }
        grant.game.iter().try_for_each(|game| check_name("game", game))?;
        if grant.game.is_some() && (grant.tenant.is_none() || grant.scope == Scope::Admin) {
            return Err(ApiError::invalid(
                "a token for one game needs a tenant, and the scope read or deploy",
            ));
        }
        if label.len() > 200 {
            return Err(ApiError::invalid("a token's label has at most 200 bytes"));
        }
        Ok(self.tokens.create(grant, label)?)
    }
}

/// A name is one part of a host name, of a URL, of a file's path and of a key.
fn check_name(what: &str, name: &str) -> Result<(), ApiError> {
    let is_plain =
        name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
    if is_plain
        && (1..=40).contains(&name.len())
        && !name.starts_with('-')
        && !name.ends_with('-')
        && !["healthz", "readyz"].contains(&name)
    {
        return Ok(());
    }
    Err(ApiError::invalid(format!(
        "a {what}'s name has 1 to 40 small letters, digits and inner hyphens, and isn't healthz or readyz"
    )))
}
