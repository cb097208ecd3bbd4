//! Which host has which room.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Fleet, HostId};
use crate::clock::now;
use crate::{Edit, StoreError, lock};

/// The time from a host's joining until it loses its lease.
#[derive(Default)]
pub(super) struct Term {
    valid_until_ms: AtomicU64,
    has_ended: AtomicBool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tenure {
    Held,
    /// Another host may have it by now, or the next beat may renew it.
    Lapsed,
    Lost,
}

#[derive(Clone)]
pub(crate) struct Lease {
    name: String,
    token: i64,
    term: Arc<Term>,
    is_broken: Arc<AtomicBool>,
}

pub(crate) enum Claim {
    /// `record` is none for a room that the claim has created. One that was awaited should be running.
    Won {
        lease: Lease,
        record: Option<Vec<u8>>,
        was_awaited: bool,
    },
    /// By the host with this URL.
    Held(String),
    /// The room, or its game.
    Missing,
    TooMany,
}

/// What a room's host tells the others, for their lists and their matchmaking.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RoomStatus {
    pub players: usize,
    pub paused: bool,
    pub locked: bool,
    pub labels: BTreeMap<String, String>,
}

#[derive(Clone)]
pub(crate) struct Holder {
    pub host: HostId,
    pub url: String,
    pub status: Option<RoomStatus>,
}

/// A room as the database has it.
pub(crate) struct Sighting {
    /// `TENANT/GAME/ROOM`.
    pub path: String,
    pub record: Vec<u8>,
    /// Whether it runs, or waits for a host.
    pub is_leased: bool,
    /// If that is another host.
    pub holder: Option<Holder>,
}

impl Term {
    pub fn tenure(&self) -> Tenure {
        match self.has_ended.load(SeqCst) {
            true => Tenure::Lost,
            false if (now().as_millis() as u64) < self.valid_until_ms.load(SeqCst) => Tenure::Held,
            false => Tenure::Lapsed,
        }
    }

    pub fn extend(&self, until: Duration) {
        self.valid_until_ms.store(until.as_millis() as u64, SeqCst);
    }

    /// Returns whether it had begun, and hadn't ended.
    pub fn end(&self) -> bool {
        !self.has_ended.swap(true, SeqCst) && self.valid_until_ms.load(SeqCst) > 0
    }
}

impl Lease {
    pub fn tenure(&self) -> Tenure {
        if self.is_broken.load(SeqCst) { Tenure::Lost } else { self.term.tenure() }
    }

    pub fn fence(&self) -> Edit {
        Edit::Fence(self.name.clone(), self.token.cast_unsigned())
    }

    /// The database has refused its token.
    pub fn note_broken(&self) {
        self.is_broken.store(true, SeqCst);
    }
}

/// No room has such a path.
fn turn_of(tenant: &str) -> String {
    format!("changing {tenant}")
}

impl Fleet {
    /// Takes the room `TENANT/GAME/ROOM`. If it doesn't exist, `fresh` becomes its record, unless the tenant has `most` rooms.
    pub fn claim(&self, path: &str, fresh: Option<Vec<u8>>, most: usize) -> Result<Claim, StoreError> {
        let (game, tenant) =
            (path.rsplit_once('/').unwrap_or_default().0, path.split('/').next().unwrap_or(path));
        let room = (format!("room/{path}"), fresh, format!("room/{tenant}/"), most);
        self.take(path, &format!("game/{game}"), Some(room))
    }

    /// The right to change a tenant's games, which one host has at a time.
    pub fn claim_turn(&self, tenant: &str) -> Result<Claim, StoreError> {
        self.take(&turn_of(tenant), &format!("tenant/{tenant}"), None)
    }

    pub fn turn(&self, tenant: &str) -> Option<Lease> {
        self.lease(&turn_of(tenant))
    }

    fn take(
        &self,
        name: &str,
        parent: &str,
        room: Option<(String, Option<Vec<u8>>, String, usize)>,
    ) -> Result<Claim, StoreError> {
        let (term, sql) = (self.term(), "SELECT * FROM tickhost.claim($1, $2, $3, $4, $5, $6, $7)");
        let (own, fresh) =
            (room.as_ref().map(|it| it.0.as_bytes()), room.as_ref().and_then(|it| it.1.as_deref()));
        let (family, most) = (room.as_ref().map(|it| it.2.as_bytes()), room.as_ref().map(|it| it.3 as i64));
        let rows = self.pool().with_line(|line| {
            self.pool().insist(
                line,
                sql,
                &[&name, &self.id.0, &parent.as_bytes(), &own, &fresh, &family, &most],
            )
        })?;
        Ok(match rows[0].get(0) {
            "held" => Claim::Held(rows[0].get(2)),
            "missing" => Claim::Missing,
            "too many" => Claim::TooMany,
            "stranger" => return Err(StoreError::Unreachable("this host has lost its lease".into())),
            outcome => {
                let lease =
                    Lease { name: name.into(), token: rows[0].get(1), term, is_broken: Arc::default() };
                lock(&self.held).insert(name.into(), lease.clone());
                Claim::Won { lease, record: rows[0].get(3), was_awaited: outcome == "awaited" }
            }
        })
    }

    pub fn lease(&self, path: &str) -> Option<Lease> {
        lock(&self.held).get(path).cloned()
    }

    /// Lets edits through only while no other host has the room.
    pub fn fence(&self, path: &str) -> Edit {
        self.lease(path).map_or_else(|| Edit::Fence(path.into(), 0), |lease| lease.fence())
    }

    /// A room that `is_awaited` is taken up by another host. If the database is away, this is done when it is back.
    pub fn release(&self, lease: Lease, is_awaited: bool) {
        let sql = match is_awaited {
            true => "UPDATE tickhost.leases SET host = NULL WHERE name = $1 AND token = $2",
            false => "DELETE FROM tickhost.leases WHERE name = $1 AND token = $2",
        };
        let mut held = lock(&self.held);
        if held.get(&lease.name).is_some_and(|it| it.token == lease.token) {
            held.remove(&lease.name);
        }
        drop(held);
        if !self.is_in_touch() || self.pool().query(sql, &[&lease.name, &lease.token]).is_err() {
            lock(&self.unreleased).push((lease, is_awaited));
        }
    }

    pub fn retry_releases(&self) {
        let unreleased = std::mem::take(&mut *lock(&self.unreleased));
        unreleased.into_iter().for_each(|(lease, is_awaited)| self.release(lease, is_awaited));
    }

    /// The rooms of `TENANT/GAME/`, or the one with this name.
    pub fn survey(&self, game: &str, room: Option<&str>) -> Result<Vec<Sighting>, StoreError> {
        let sql = "SELECT path, value, name IS NOT NULL, id, url, status
                   FROM tickhost.records CROSS JOIN substr(encode(key, 'escape'), 6) AS path
                   LEFT JOIN LATERAL (SELECT * FROM tickhost.leases WHERE name = path LIMIT 1) AS lease ON true
                   LEFT JOIN tickhost.hosts ON id = host AND id <> $3
                   WHERE key BETWEEN $1 AND $2";
        let [first, last] =
            ["", "\x7f"].map(|end| format!("room/{game}{}", room.unwrap_or(end)).into_bytes());
        let read = |row: &tokio_postgres::Row| {
            let status = row.get::<_, Option<&str>>(5).and_then(|json| serde_json::from_str(json).ok());
            let holder =
                row.get::<_, Option<i64>>(3).map(|id| Holder { host: HostId(id), url: row.get(4), status });
            Sighting { path: row.get(0), record: row.get(1), is_leased: row.get(2), holder }
        };
        Ok(self.pool().query(sql, &[&first, &last, &self.id.0])?.iter().map(read).collect())
    }

    pub fn publish_statuses(&self, rooms: &[(String, RoomStatus)]) -> Result<(), StoreError> {
        let sql = "UPDATE tickhost.leases SET status = told FROM unnest($2::text[], $3::text[]) AS news (path, told)
                   WHERE name = path AND host = $1";
        let json =
            |(path, status): &(String, _)| (path.clone(), serde_json::to_string(status).unwrap_or_default());
        let (paths, statuses): (Vec<_>, Vec<_>) = rooms.iter().map(json).unzip();
        self.pool().query(sql, &[&self.id.0, &paths, &statuses]).map(drop)
    }

    /// Has a room wait for a host, unless it has one.
    pub fn await_host(&self, path: &str) -> Result<(), StoreError> {
        let sql = "INSERT INTO tickhost.leases VALUES ($1, NULL, 0, NULL) ON CONFLICT DO NOTHING";
        self.pool().query(sql, &[&path]).map(drop)
    }

    /// The rooms that wait for a host.
    pub fn orphans(&self) -> Result<Vec<String>, StoreError> {
        let rows =
            self.pool().query("SELECT name FROM tickhost.leases WHERE host IS NULL LIMIT 10000", &[])?;
        Ok(rows.iter().map(|row| row.get(0)).collect())
    }

    /// For an orphan that can't run. It stays saved.
    pub fn abandon(&self, path: &str) -> Result<(), StoreError> {
        self.pool().query("DELETE FROM tickhost.leases WHERE name = $1 AND host IS NULL", &[&path]).map(drop)
    }

    /// The rooms that have letters, and that no host has or awaits.
    pub fn sleepers_with_letters(&self) -> Result<Vec<String>, StoreError> {
        let sql =
            "SELECT substring(encode(key, 'escape') FROM '^mail/(.*)/') COLLATE \"C\" FROM tickhost.records
                   WHERE key >= 'mail/' AND key < 'mail0' AND key LIKE '%/letter-____________________'
                   EXCEPT SELECT name FROM tickhost.leases";
        Ok(self.pool().query(sql, &[])?.iter().map(|row| row.get(0)).collect())
    }
}
