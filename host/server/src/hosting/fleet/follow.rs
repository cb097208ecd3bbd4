//! Keeping the tokens, tenants and games in memory as the database has them.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::aside;
use crate::fleet::Fleet;
use crate::hosting::Host;
use crate::hosting::game::{Auth, GameRecord, HostedGame};
use crate::hosting::tenant::{self, Tenant, TenantRecord};
use crate::hosting::versions::Version;
use crate::storage::read_one;
use crate::{Store, StoreError, lock};

/// Those that are stored under a prefix, and those that are known.
fn names(store: &dyn Store, prefix: &str, known: Vec<String>) -> Result<BTreeSet<String>, StoreError> {
    Ok(store.records(prefix)?.into_iter().map(|(key, _)| key[prefix.len()..].into()).chain(known).collect())
}

impl Host {
    /// The record with this key has changed. A damaged one leaves things as they are.
    pub(super) fn follow(&self, key: &str) -> Result<(), StoreError> {
        let followed = match key.split('/').collect::<Vec<_>>()[..] {
            ["token", hash] => self.tokens.follow(hash),
            ["tenant", name] => self.follow_tenant(name),
            ["game", tenant, game] => self.tenant(tenant).map_or(Ok(()), |tenant| tenant.follow_game(game)),
            ["mail", tenant, game, room, _] => {
                if let Some(account) = self.tenant(tenant).map(|tenant| tenant.account.clone()) {
                    account.office.expect_mail(Some(&account.office.address(game, room)));
                    account.fetch_mail();
                }
                Ok(())
            }
            _ => Ok(()),
        };
        if let Err(StoreError::Damaged(cause)) = &followed {
            tracing::error!(target: "tickhost", "{cause}");
            return Ok(());
        }
        followed
    }

    /// After a time in which this host heard nothing.
    pub(super) fn follow_all(self: &Arc<Self>, fleet: &Fleet) -> Result<(), StoreError> {
        let (store, known) = (&*self.services.store, lock(&self.tenants).keys().cloned().collect());
        self.follow("token/")?;
        names(store, tenant::PREFIX, known)?.iter().try_for_each(|name| self.follow(&tenant::key(name)))?;
        for tenant in self.all_tenants() {
            let (prefix, known) =
                (HostedGame::key(&tenant.name, ""), lock(&tenant.games).keys().cloned().collect());
            names(store, &prefix, known)?
                .iter()
                .try_for_each(|game| self.follow(&format!("{prefix}{game}")))?;
            tenant.account.office.expect_mail(None);
        }
        // The connection may have broken between a letter's commit and the waking of its room.
        fleet.sleepers_with_letters()?.iter().try_for_each(|path| fleet.await_host(path))
    }

    fn follow_tenant(&self, name: &str) -> Result<(), StoreError> {
        let read = || read_one::<TenantRecord>(&*self.services.store, &tenant::key(name));
        let known = self.tenant(name);
        if let Some(tenant) = &known {
            let mut record = lock(&tenant.record);
            if let Some(new) = read()?.filter(|new| new.id == record.id) {
                if new != *record {
                    let callable = record.callable(&new).map_err(StoreError::Damaged)?;
                    tenant.apply(&mut record, new, callable);
                }
                return Ok(());
            }
        }
        let _roster = lock(&self.roster);
        // If this host has itself made or deleted it meanwhile, that is the latest.
        if self.tenant(name).as_ref().map(Arc::as_ptr) == known.as_ref().map(Arc::as_ptr) {
            if let Some(old) = lock(&self.tenants).remove(name) {
                old.account.suspended.store(true, Ordering::SeqCst);
                std::mem::take(&mut *lock(&old.games)).values().for_each(|game| game.discard());
            }
            if let Some(record) = read()? {
                let tenant = Tenant::open(&self.services, name.into(), record)?;
                lock(&self.tenants).insert(name.into(), tenant);
            }
        }
        Ok(())
    }
}

impl Tenant {
    fn follow_game(&self, name: &str) -> Result<(), StoreError> {
        let has_turn = lock(&self.has_turn);
        if *has_turn {
            return Ok(());
        }
        let stored = read_one::<GameRecord>(&*self.services.store, &HostedGame::key(&self.name, name))?;
        match (self.game(name), stored) {
            (Some(game), Some(record)) if game.record().id == record.id => game.adopt(record),
            (old, stored) => {
                lock(&self.games).remove(name);
                old.into_iter().for_each(|old| old.discard());
                if let Some(record) = stored {
                    let game = HostedGame::open(&self.services, &self.account, name.into(), record)?;
                    lock(&self.games).insert(name.into(), game);
                }
                Ok(())
            }
        }
    }
}

impl HostedGame {
    fn discard(&self) {
        self.directory.discard();
        self.clear();
    }

    fn adopt(self: Arc<Self>, record: GameRecord) -> Result<(), StoreError> {
        let (account, keys) = (&self.directory.account, record.auth.as_ref().map(Auth::keys).transpose());
        self.directory.set_keys(keys.map_err(StoreError::Damaged)?);
        self.directory.set_settings(record.settings.clone());
        let mut versions = lock(&self.versions);
        let dropped: Vec<_> =
            versions.extract_if(.., |number, _| !record.versions.contains_key(number)).collect();
        for (&number, stored) in &record.versions {
            let new = || {
                Version::new(
                    &self.services,
                    account,
                    &self.name,
                    number,
                    stored,
                    account.storage.hold(stored.bytes),
                )
            };
            versions.entry(number).or_insert_with(new);
        }
        drop(versions);
        self.directory.forget(&dropped.iter().map(|(number, _)| *number).collect::<Vec<_>>());
        let is_deploy = record.roll_out.number != self.record().roll_out.number;
        *lock(&self.record) = record.into();
        self.share_builds();
        if is_deploy {
            aside(move || drop(self.roll_out()));
        }
        Ok(())
    }
}
