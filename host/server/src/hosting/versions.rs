//! A game's uploads. The store has each as it came, and the rest is made from that when it is needed.

use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use tickhost_room::maps::Maps;
use tickhost_sandbox::Module;
use tickhost_schema::Schema;

use super::game::{GameRecord, HostedGame};
use super::tokens::sha256;
use super::{ApiError, Bundle, Services};
use crate::account::Held;
use crate::rooms::Need;
use crate::{Account, Build, Clock, Edit, RealClock, lock};

/// The host keeps every version's schema in memory, and sends one to each client.
const MAX_SCHEMA_BYTES: usize = 256 << 10;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct VersionRecord {
    /// Of the upload.
    pub sha256: String,
    pub bytes: usize,
    pub uploaded_utc_ms: u64,
    pub schema: Arc<Schema>,
    /// As its last deploy said, for the rooms that weren't loaded then.
    pub allow_data_loss: bool,
}

impl VersionRecord {
    pub fn is_mod(&self) -> bool {
        self.schema.as_mod.is_some()
    }
}

/// Where this process unpacks files. Several hosts on one machine may share a cache.
pub(super) struct Sites {
    folder: PathBuf,
    _lock: fs::File,
}

impl Sites {
    pub fn clear_one(cache_dir: &Path) -> io::Result<Self> {
        fs::DirBuilder::new().recursive(true).mode(0o700).create(cache_dir)?;
        let mut number = 0;
        loop {
            number += 1;
            let folder = cache_dir.join(format!("sites-{number}"));
            let file = fs::File::create(folder.with_extension("lock"))?;
            match file.try_lock().map_err(io::Error::from).and_then(|()| fs::remove_dir_all(&folder)) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => return Ok(Self { folder, _lock: file }),
            }
        }
    }
}

type Loaded = (Module, Arc<Maps>);

pub(super) struct Version {
    pub key: String,
    number: u64,
    sha256: String,
    schema: Arc<Schema>,
    services: Arc<Services>,
    account: Arc<Account>,
    loaded: Mutex<Option<(Loaded, Held)>>,
    site: Mutex<Option<Arc<Path>>>,
    _storage: Held,
}

impl Version {
    pub fn new(
        services: &Arc<Services>,
        account: &Arc<Account>,
        game: &str,
        number: u64,
        record: &VersionRecord,
        storage: Held,
    ) -> Arc<Self> {
        Arc::new(Self {
            key: format!("bundle/{}/{game}/{number}", account.tenant.as_deref().unwrap_or_default()),
            number,
            sha256: record.sha256.clone(),
            schema: record.schema.clone(),
            services: services.clone(),
            account: account.clone(),
            loaded: Mutex::default(),
            site: Mutex::default(),
            _storage: storage,
        })
    }

    pub fn build(self: &Arc<Self>, allow_data_loss: bool) -> Build {
        let version = self.clone();
        let mut build = Build::lazy(self.number, self.schema.clone(), move || version.load());
        build.allow_data_loss = allow_data_loss;
        build
    }

    fn load(&self) -> Result<Loaded, String> {
        let mut cached = lock(&self.loaded);
        if let Some((loaded, _)) = &*cached {
            return Ok(loaded.clone());
        }
        let (module, maps) = self.with_bundle(|bundle| {
            compile(&self.services, &self.services.compiling_stored, &self.account, &bundle)
        })?;
        // A guest's `describe` could answer differently each time, and the quotas went by its first answer.
        if *module.schema() != *self.schema {
            return Err(format!(
                "version {} no longer has the schema that it was uploaded with",
                self.number
            ));
        }
        let limit = self.account.configs().quotas.tenant_memory_bytes;
        let held = self.account.memory.try_hold(
            module.memory_bytes() + maps.memory_bytes(),
            limit,
            "tenant_memory_bytes",
        );
        Ok(cached.insert(((module, maps), held.map_err(|close| close.reason)?)).0.clone())
    }

    pub fn site(&self) -> Result<Arc<Path>, String> {
        let mut cached = lock(&self.site);
        if let Some(folder) = &*cached {
            return Ok(folder.clone());
        }
        let name = format!("{:x}", u128::from_le_bytes(crate::random()));
        let folder: PathBuf = self.services.sites.folder.join(name);
        let unpack = |bundle: Bundle<'_>| {
            bundle.unpack(&folder).map_err(|error| format!("its files can't be unpacked: {error}"))
        };
        self.with_bundle(unpack).inspect_err(|_| drop(fs::remove_dir_all(&folder)))?;
        Ok(cached.insert(folder.into()).clone())
    }

    /// Drops what can be made again. Rooms that run the module keep it.
    fn release(&self) {
        lock(&self.loaded).take();
        lock(&self.site).take().into_iter().for_each(|folder| drop(fs::remove_dir_all(folder)));
    }

    fn with_bundle<T>(&self, work: impl FnOnce(Bundle<'_>) -> Result<T, String>) -> Result<T, String> {
        let stored =
            self.services.store.record(&self.key).map_err(|error| ApiError::internal(error).message)?;
        let bytes = stored.filter(|bytes| sha256(bytes) == self.sha256);
        work(Bundle::parse(
            &bytes.ok_or_else(|| format!("version {} is damaged in the store", self.number))?,
            usize::MAX,
        )?)
    }
}

impl Drop for Version {
    fn drop(&mut self) {
        self.release();
    }
}

/// Call this from one of the account's lanes, since it runs the game's `describe`.
fn compile(
    services: &Services,
    turn: &Mutex<()>,
    account: &Account,
    bundle: &Bundle<'_>,
) -> Result<Loaded, String> {
    let (wasm, maps) = (bundle.wasm, bundle.maps(&account.configs().room.limits)?);
    let sandbox = services.sandbox.with_config(account.configs().sandbox.clone());
    let _turn = (!sandbox.has_compiled(wasm)).then(|| lock(turn));
    account.check_standing().map_err(|close| close.reason)?;
    Ok((sandbox.load(wasm).map_err(|error| format!("game.wasm: {error}"))?, maps.into()))
}

impl HostedGame {
    /// Checks and stores an upload, and returns its number. The oldest version that nothing runs may make room.
    pub fn upload(&self, upload: Vec<u8>) -> Result<u64, ApiError> {
        let (account, services) = (self.directory.account.clone(), self.services.clone());
        let (quotas, mut record) = (account.configs().quotas.clone(), GameRecord::clone(&self.record()));
        Bundle::parse(&upload, quotas.max_files).map_err(ApiError::invalid)?;
        account.check_standing()?;
        account.measure()?;

        let owner = account.clone();
        let check = move || {
            let bundle = Bundle::parse(&upload, usize::MAX);
            (bundle.and_then(|it| compile(&services, &services.compiling_upload, &owner, &it)), upload)
        };
        let (loaded, upload) =
            account.rehearsals.run(check).ok_or_else(|| ApiError::internal("loading an upload panicked"))?;
        let (module, _) = loaded.map_err(ApiError::refused)?;
        if module.schema().to_json().to_string().len() > MAX_SCHEMA_BYTES {
            return Err(ApiError::refused(format!(
                "game.wasm: its schema has more than {MAX_SCHEMA_BYTES} bytes"
            )));
        }

        self.directory.survey(None)?;
        let needs = self.needs();
        let need = |number: &u64| needs.iter().filter(|it| it.0 == *number).map(|it| it.1).max();
        let is_mod = module.is_mod();
        let (name, limit) = if is_mod {
            ("max_mod_versions", quotas.max_mod_versions)
        } else {
            ("max_versions", quotas.max_versions)
        };
        let peers = record.versions.iter().filter(|(_, it)| it.is_mod() == is_mod).map(|(number, _)| *number);
        let excess = (peers.clone().count() + 1).saturating_sub(limit);
        let mut idle: Vec<_> = peers.filter(|number| need(number) < Some(Need::Pinned)).collect();
        // Failed attempts mustn't push out the versions that one can go back to.
        idle.sort_by_key(|number| (need(number), record.history.contains(number)));
        let dropped = idle.get(..excess).ok_or_else(|| ApiError::quota(name, limit))?;
        let freed: usize =
            dropped.iter().filter_map(|number| Some(record.versions.remove(number)?.bytes)).sum();
        let growth = upload.len().saturating_sub(freed);
        let mut storage =
            account.storage.try_hold(growth, quotas.tenant_storage_bytes, "tenant_storage_bytes")?;

        let stored = VersionRecord {
            sha256: sha256(&upload),
            bytes: upload.len(),
            uploaded_utc_ms: RealClock::default().utc_ms(),
            schema: module.schema().clone().into(),
            allow_data_loss: false,
        };
        storage.set(upload.len());
        record.last_version += 1;
        let number = record.last_version;
        let version = Version::new(&self.services, &account, &self.name, number, &stored, storage);
        record.versions.insert(number, stored);
        record.history.retain(|number| !dropped.contains(number));
        let old_keys: Vec<_> =
            dropped.iter().filter_map(|number| Some(lock(&self.versions).get(number)?.key.clone())).collect();
        self.commit(
            record,
            old_keys.into_iter().map(Edit::Delete).chain([Edit::Put(version.key.clone(), upload)]).collect(),
        )?;
        self.directory.forget(dropped);
        let mut versions = lock(&self.versions);
        versions.retain(|number, _| !dropped.contains(number));
        versions.insert(number, version);
        drop(versions);
        self.share_builds();
        Ok(number)
    }

    fn needs(&self) -> Vec<(u64, Need)> {
        let current = self.record().history.last().map(|&number| (number, Need::Running));
        self.directory.needs().into_iter().chain(current).collect()
    }

    pub(super) fn release_idle_versions(&self) {
        let mut in_memory = self.needs();
        in_memory.retain(|(_, need)| matches!(need, Need::Running | Need::Previous));
        let is_idle = |version: &&Arc<Version>| in_memory.iter().all(|it| it.0 != version.number);
        let idle: Vec<_> = lock(&self.versions).values().filter(is_idle).cloned().collect();
        idle.iter().for_each(|version| version.release());
    }
}
