//! One host among several that share a PostgreSQL database. Hosts talk only through it.
//!
//! # One owner for each room
//!
//! A host counts up its *beat* in the database, and after each beat may tick for nine tenths of its lease, by its own
//! clock. Another host that has seen no beat for a whole lease, by its own clock too, deletes the host's row, which frees
//! its rooms. So no two clocks need agree on the time, and a beat renews any number of rooms.
//!
//! Should that ever fail, as on a machine that was suspended, the token still holds: each claim of a room gets a higher
//! one, and the transaction of each save checks it.

mod exchange;
mod leases;
mod members;
mod messages;
mod placement;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub(crate) use exchange::{Asker, News};
pub(crate) use leases::{Claim, Holder, Lease, RoomStatus, Sighting, Tenure};
pub(crate) use members::{HostId, Member, Report, Usage};
pub(crate) use messages::{Note, Question, SwapOrder};
use tickhost_wire::{Close, CloseCode};

use crate::account::{Gauge, SUSPENDED};
use crate::storage::postgres::Pool;
use crate::{PostgresStore, StoreError};

/// How long to wait for a living host that may have to compile.
pub(crate) const LONGEST_LOAD: Duration = Duration::from_secs(15 * 60);

/// How a host takes part in a fleet.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FleetConfig {
    /// Where players reach this very host, such as `https://host-3.games.example:7003`.
    pub public_url: String,
    /// The most rooms that it runs.
    pub capacity: usize,
    /// How long it may be silent before the others take its rooms.
    pub lease: Duration,
    /// How long [`Hosting::shut_down`](crate::Hosting::shut_down) tries to hand its rooms over.
    pub drain_timeout: Duration,
}

impl FleetConfig {
    pub fn new(public_url: impl Into<String>) -> Self {
        let (lease, drain_timeout) = (Duration::from_secs(10), Duration::from_secs(25));
        Self { public_url: public_url.into(), capacity: 1000, lease, drain_timeout }
    }

    fn check(&mut self) -> Result<(), &'static str> {
        self.public_url.truncate(self.public_url.trim_end_matches('/').len());
        let is_plain = |uri: axum::http::Uri| {
            matches!(uri.scheme_str(), Some("http" | "https")) && !self.public_url.contains(['?', '#', '@'])
        };
        if !self.public_url.parse().is_ok_and(is_plain) {
            return Err("write the public URL as http://HOST:PORT or https://HOST:PORT");
        }
        let is_sane = (Duration::from_secs(1)..=Duration::from_secs(3600)).contains(&self.lease);
        is_sane.then_some(()).ok_or("a lease lasts from 1s to 60min")
    }
}

pub(crate) struct Fleet {
    pub id: HostId,
    pub config: FleetConfig,
    /// Those that are loaded here.
    pub rooms: Gauge,
    store: Arc<PostgresStore>,
    members: Mutex<members::Members>,
    /// By `TENANT/GAME/ROOM`.
    held: Mutex<HashMap<String, Lease>>,
    unreleased: Mutex<Vec<(Lease, bool)>>,
    exchange: exchange::Exchange,
    draining: AtomicBool,
    has_left: AtomicBool,
}

impl Fleet {
    /// Nobody knows of this host before its first [beat](Fleet::beat).
    pub fn new(store: Arc<PostgresStore>, mut config: FleetConfig) -> Result<Self, StoreError> {
        config.check().map_err(|error| StoreError::Other(error.into()))?;
        let (rooms, members, held, unreleased, exchange, draining, has_left) = Default::default();
        Ok(Self {
            id: HostId(store.id),
            config,
            rooms,
            store,
            members,
            held,
            unreleased,
            exchange,
            draining,
            has_left,
        })
    }

    fn pool(&self) -> &Pool {
        &self.store.pool
    }

    pub fn is_draining(&self) -> bool {
        self.draining.load(SeqCst)
    }

    pub fn has_left(&self) -> bool {
        self.has_left.load(SeqCst)
    }

    /// Fails unless a room may start here.
    pub fn check_open(&self) -> Result<(), Close> {
        self.check_lease()?;
        if self.is_draining() { Err(wait("this host is draining")) } else { Ok(()) }
    }

    pub fn check_lease(&self) -> Result<(), Close> {
        if self.term().tenure() == Tenure::Held { Ok(()) } else { Err(cut_off()) }
    }

    /// The bytes and the number of letters in a tenant's stored mail, each piece counting as `least` bytes or more.
    pub fn measure_mail(&self, tenant: &str, least: usize) -> Result<[usize; 2], StoreError> {
        let sql = "SELECT coalesce(sum(greatest(length(value), $2)), 0), count(*) FILTER (WHERE key LIKE '%/letter-____________________')
                   FROM tickhost.records WHERE key >= $1 AND key < $1 || '\\xff'::bytea";
        self.two_numbers(sql, &[&format!("mail/{tenant}/").as_bytes(), &(least as i32)])
    }

    /// The number of a tenant's rooms, and the bytes of their saves.
    pub fn measure_rooms(&self, tenant: &str) -> Result<[usize; 2], StoreError> {
        let sql = "SELECT (SELECT count(*) FROM tickhost.records WHERE key >= $1 AND key < $1 || '\\xff'::bytea),
                   (SELECT coalesce(sum(bytes), 0)::bigint FROM tickhost.saves WHERE room >= $2 AND room < $2 || chr(127))";
        self.two_numbers(sql, &[&format!("room/{tenant}/").as_bytes(), &format!("{tenant}/")])
    }

    fn two_numbers(
        &self,
        sql: &'static str,
        params: crate::storage::postgres::Params<'_>,
    ) -> Result<[usize; 2], StoreError> {
        self.pool().query(sql, params).map(|rows| [0, 1].map(|column| rows[0].get::<_, i64>(column) as usize))
    }

    /// Rising, and above all that any host has had.
    pub fn numbers(&self, count: usize) -> Result<Vec<u64>, StoreError> {
        let sql = "SELECT nextval('tickhost.numbers') FROM generate_series(1, $1::int)";
        Ok(self
            .pool()
            .query(sql, &[&(count as i32)])?
            .iter()
            .map(|row| row.get::<_, i64>(0) as u64)
            .collect())
    }
}

/// A client that hears this tries again.
pub(crate) fn wait(reason: &str) -> Close {
    Close::new(CloseCode::RESTARTING, reason)
}

/// Whether a refusal may be over in a moment, so that a session shouldn't end for it.
pub(crate) fn is_shortage(close: &Close) -> bool {
    matches!(close.code, CloseCode::FULL | CloseCode::QUOTA) && close.reason != SUSPENDED
}

pub(crate) fn cut_off() -> Close {
    wait("the server can't reach its database")
}

/// Sends a client to a game, `TENANT/GAME`, at the host with this URL.
pub(crate) fn elsewhere(url: &str, game: &str) -> Close {
    Close::new(CloseCode::ELSEWHERE, format!("{url}/{game}/?sent=true"))
}
