//! One game of a tenant: its settings, and which of its versions runs.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use tickhost_schema::mods::Grant;

use super::fleet::RollOut;
use super::versions::{Version, VersionRecord};
use super::{ApiError, Services};
use crate::rooms::Outcomes;
use crate::{
    Account, Build, DeployOptions, Deployed, Directory, DirectoryOptions, Edit, Jwks, StoreError,
    SwapOptions, lock,
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct GameRecord {
    /// Tells it from an earlier game of the same name.
    #[serde(default)]
    pub id: String,
    pub settings: BTreeMap<String, String>,
    pub allowed_origins: Vec<String>,
    pub auth: Option<Auth>,
    pub versions: BTreeMap<u64, VersionRecord>,
    pub last_version: u64,
    /// The versions that were deployed to all rooms, the current one last.
    pub history: Vec<u64>,
    #[serde(default)]
    pub roll_out: RollOut,
}

impl GameRecord {
    pub fn new() -> Self {
        Self { id: crate::hex(&crate::random::<8>()), ..Self::default() }
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Auth {
    pub jwks: Json,
    pub issuer: Option<String>,
    pub audience: Option<String>,
}

/// Callers change it only under [`Tenant::begin_change`](super::Tenant::begin_change).
pub(super) struct HostedGame {
    pub name: String,
    pub directory: Arc<Directory>,
    pub(super) services: Arc<Services>,
    pub(super) record: Mutex<Arc<GameRecord>>,
    pub(super) versions: Mutex<BTreeMap<u64, Arc<Version>>>,
    /// In a fleet: the number of the last roll-out that this host has made, and what its rooms said.
    pub(super) rolled_out: Mutex<(u64, Outcomes)>,
}

impl Auth {
    pub fn keys(&self) -> Result<Jwks, String> {
        Jwks::new(&self.jwks, self.issuer.as_deref(), self.audience.as_deref())
    }
}

impl HostedGame {
    pub fn key(tenant: &str, game: &str) -> String {
        format!("game/{tenant}/{game}")
    }

    pub fn open(
        services: &Arc<Services>,
        account: &Arc<Account>,
        name: String,
        record: GameRecord,
    ) -> Result<Arc<Self>, StoreError> {
        let damaged =
            |error| StoreError::Damaged(format!("the record of the game {name} is damaged: {error}"));
        let version = |(&number, stored): (&u64, &VersionRecord)| {
            (
                number,
                Version::new(services, account, &name, number, stored, account.storage.hold(stored.bytes)),
            )
        };
        let versions: BTreeMap<_, _> = record.versions.iter().map(version).collect();
        let builds: Vec<_> =
            record.versions.iter().map(|(number, it)| versions[number].build(it.allow_data_loss)).collect();
        let current = builds.iter().find(|build| Some(&build.version) == record.history.last()).cloned();
        let options = DirectoryOptions {
            game: name.clone(),
            store: Some(services.store.clone()),
            ..Default::default()
        };
        let directory =
            Directory::open(services.scheduler.clone(), account.clone(), options, current, &builds)?;
        directory.set_settings(record.settings.clone());
        directory.set_keys(record.auth.as_ref().map(Auth::keys).transpose().map_err(damaged)?);
        Ok(Arc::new(Self {
            name,
            directory,
            services: services.clone(),
            rolled_out: Mutex::new((record.roll_out.number, Outcomes::new())),
            record: Mutex::new(record.into()),
            versions: versions.into(),
        }))
    }

    pub fn record(&self) -> Arc<GameRecord> {
        lock(&self.record).clone()
    }

    pub fn current(&self) -> Option<Arc<Version>> {
        lock(&self.versions).get(self.record().history.last()?).cloned()
    }

    /// The files of the current version. It may have to unpack them.
    pub fn site(&self) -> Result<Option<Arc<Path>>, String> {
        self.current().map(|version| version.site()).transpose()
    }

    fn own_key(&self) -> String {
        Self::key(self.directory.account.tenant.as_deref().unwrap_or_default(), &self.name)
    }

    /// Stores the record with `edits`, and only then makes it count.
    pub(super) fn commit(&self, record: GameRecord, mut edits: Vec<Edit>) -> Result<(), StoreError> {
        edits.push(Edit::put(self.own_key(), &record));
        let (fleet, tenant) = (self.services.fleet.as_ref(), self.directory.account.tenant.as_ref());
        edits.extend(
            fleet.zip(tenant).and_then(|(fleet, tenant)| fleet.turn(tenant)).map(|turn| turn.fence()),
        );
        self.services.store.apply(&edits)?;
        *lock(&self.record) = record.into();
        Ok(())
    }

    pub fn configure(&self, edit: impl FnOnce(&mut GameRecord)) -> Result<(), ApiError> {
        let mut record = GameRecord::clone(&self.record());
        edit(&mut record);
        let keys = record
            .auth
            .as_ref()
            .map(Auth::keys)
            .transpose()
            .map_err(|error| ApiError::invalid(format!("auth.jwks: {error}")))?;
        let mut net = tickhost_net::NetConfig::default();
        net.allowed_origins = record.allowed_origins.clone();
        net.validate().map_err(ApiError::invalid)?;
        if record.settings.iter().map(|(key, value)| key.len() + value.len()).sum::<usize>()
            > super::admin::MAX_JSON_BYTES
        {
            return Err(ApiError::invalid("the settings are too large"));
        }
        let settings = record.settings.clone();
        if settings != self.record().settings {
            self.directory.try_settings(settings.clone())?;
        }
        self.commit(record, Vec::new())?;
        self.directory.set_settings(settings);
        self.directory.set_keys(keys);
        Ok(())
    }

    pub fn deploy(
        &self,
        number: u64,
        allow_data_loss: bool,
        options: &DeployOptions,
    ) -> Result<Deployed, ApiError> {
        self.deploy_with(number, allow_data_loss, options, |history| {
            history.retain(|&earlier| earlier != number);
            history.push(number);
        })
    }

    /// Back to the current version if some rooms are ahead of it, and otherwise to the one before it.
    pub fn roll_back(
        &self,
        allow_data_loss: bool,
        options: &DeployOptions,
    ) -> Result<(u64, Deployed), ApiError> {
        self.directory.survey(None)?;
        let (history, in_use) = (self.record().history.clone(), self.directory.rooms());
        let has_scouts = in_use.iter().any(|room| room.pinned && Some(&room.version) > history.last());
        let kept = history.len().saturating_sub(usize::from(!has_scouts));
        let &number = history[..kept]
            .last()
            .ok_or_else(|| ApiError::conflict("there is no earlier version to go back to"))?;
        Ok((number, self.deploy_with(number, allow_data_loss, options, |history| history.truncate(kept))?))
    }

    fn deploy_with(
        &self,
        number: u64,
        allow_data_loss: bool,
        options: &DeployOptions,
        note: impl FnOnce(&mut Vec<u64>),
    ) -> Result<Deployed, ApiError> {
        let version =
            lock(&self.versions).get(&number).cloned().ok_or_else(|| ApiError::missing("version"))?;
        if self.record().versions.get(&number).is_some_and(VersionRecord::is_mod) {
            return Err(ApiError::invalid(format!("version {number} is a mod; add it to a room instead")));
        }
        let build: Build = version.build(allow_data_loss);
        let mut record = GameRecord::clone(&self.record());
        record.versions.entry(number).and_modify(|version| version.allow_data_loss = allow_data_loss);
        options.rooms.is_none().then(|| note(&mut record.history));
        let deployed = match self.services.fleet.as_deref() {
            Some(fleet) => self.deploy_in_fleet(fleet, &build, options, record),
            None => self.directory.deploy(build, options).map_err(ApiError::from).and_then(|deployed| {
                (!options.dry_run).then(|| self.commit(record, Vec::new())).transpose()?;
                Ok(deployed)
            }),
        };
        if deployed.is_ok() && !options.dry_run {
            self.directory.logger(None).info(format_args!("version {number} is deployed"));
        }
        self.release_idle_versions();
        deployed
    }

    pub fn set_mods(
        &self,
        room: &str,
        mods: Vec<(u64, Vec<Grant>)>,
        options: SwapOptions,
    ) -> Result<Deployed, ApiError> {
        let build = |(number, grants)| {
            let missing = || ApiError::missing(&format!("version as {number}"));
            Ok((lock(&self.versions).get(&number).ok_or_else(missing)?.build(false), grants))
        };
        let deployed = self.directory.set_mods(
            room,
            mods.into_iter().map(build).collect::<Result<_, ApiError>>()?,
            options,
        );
        self.release_idle_versions();
        Ok(deployed?)
    }

    /// Call this once it is erased.
    pub fn clear(&self) {
        self.directory.clear();
        lock(&self.versions).clear();
    }

    /// Returns the edits that erase it.
    pub fn close_for_good(&self) -> Vec<Edit> {
        self.directory.close_for_good();
        let bundles: Vec<_> = lock(&self.versions).values().map(|it| Edit::Delete(it.key.clone())).collect();
        bundles.into_iter().chain(self.directory.erasure()).chain([Edit::Delete(self.own_key())]).collect()
    }
}
