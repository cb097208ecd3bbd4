//! Who may use the admin API, and for what.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::storage::read_all;
use crate::{Clock, Edit, RealClock, Store, StoreError, hex, lock};

const PREFIX: &str = "token/";

/// Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Scope {
    Read,
    Deploy,
    Admin,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Grant {
    /// None for the operator, who reaches every tenant.
    pub tenant: Option<String>,
    /// None for all of the tenant's.
    pub game: Option<String>,
    pub scope: Scope,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Token {
    pub id: String,
    #[serde(flatten)]
    pub grant: Grant,
    pub label: String,
    pub created_utc_ms: u64,
}

/// By the SHA-256 of the secret. A secret has 256 random bits, so a fast hash is enough.
pub(super) struct Tokens {
    store: Arc<dyn Store>,
    by_hash: Mutex<BTreeMap<String, Token>>,
    /// Held from a look at the store until `by_hash` agrees with it.
    changing: Mutex<()>,
}

impl Grant {
    pub const OPERATOR: Self = Self { tenant: None, game: None, scope: Scope::Admin };

    pub fn reaches_tenant(&self, tenant: &str) -> bool {
        self.tenant.as_ref().is_none_or(|own| own == tenant)
    }

    pub fn reaches_game(&self, game: &str) -> bool {
        self.game.as_ref().is_none_or(|own| own == game)
    }
}

impl Tokens {
    pub fn open(store: Arc<dyn Store>) -> Result<Self, StoreError> {
        Ok(Self {
            by_hash: Mutex::new(read_all(&*store, PREFIX)?.into_iter().collect()),
            store,
            changing: Mutex::default(),
        })
    }

    /// Reads again the token with this hash, or with none all of them.
    pub fn follow(&self, hash: &str) -> Result<(), StoreError> {
        let (_changing, found) = (lock(&self.changing), read_all(&*self.store, &format!("{PREFIX}{hash}"))?);
        let mut by_hash = lock(&self.by_hash);
        by_hash.retain(|known, _| !known.starts_with(hash));
        by_hash.extend(found.into_iter().map(|(rest, token)| (format!("{hash}{rest}"), token)));
        Ok(())
    }

    pub fn find(&self, secret: &str) -> Option<Grant> {
        lock(&self.by_hash).get(&sha256(secret.as_bytes())).map(|token| token.grant.clone())
    }

    /// The oldest first.
    pub fn list(&self) -> Vec<Token> {
        let mut tokens: Vec<_> = lock(&self.by_hash).values().cloned().collect();
        tokens.sort_by_key(|token| token.created_utc_ms);
        tokens
    }

    /// Also gives the secret, this once.
    pub fn create(&self, grant: Grant, label: String) -> Result<(Token, String), StoreError> {
        let secret = format!("tickhost_{}", hex(&crate::random::<32>()));
        let token = Token {
            id: hex(&crate::random::<8>()),
            grant,
            label,
            created_utc_ms: RealClock::default().utc_ms(),
        };
        let (_changing, hash) = (lock(&self.changing), sha256(secret.as_bytes()));
        self.store.apply(&[Edit::put(format!("{PREFIX}{hash}"), &token)])?;
        lock(&self.by_hash).insert(hash, token.clone());
        Ok((token, secret))
    }

    /// It is one transaction with `edits`. Returns how many there were.
    pub fn revoke(&self, which: impl Fn(&Token) -> bool, edits: &mut Vec<Edit>) -> Result<usize, StoreError> {
        let _changing = lock(&self.changing);
        let hashes: Vec<_> =
            lock(&self.by_hash).iter().filter(|(_, token)| which(token)).map(|it| it.0.clone()).collect();
        edits.extend(hashes.iter().map(|hash| Edit::Delete(format!("{PREFIX}{hash}"))));
        self.store.apply(edits)?;
        lock(&self.by_hash).retain(|hash, _| !hashes.contains(hash));
        Ok(hashes.len())
    }
}

pub(super) fn sha256(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}
