//! Which hosts there are: this one's beat, and those of the others.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio_postgres::Row;

use super::leases::{Tenure, Term};
use super::{Fleet, Note};
use crate::clock::now;
use crate::storage::postgres::Line;
use crate::{StoreError, lock};

const EVERYONE: &str = "SELECT id, url, beat, report FROM tickhost.hosts";
/// A host that has missed this many gets no players.
const MISSED_BEATS: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct HostId(pub(super) i64);

/// What a host says of itself with each beat.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Report {
    pub version: String,
    pub lease_ms: u64,
    pub draining: bool,
    pub rooms: usize,
    pub capacity: usize,
    /// The share of its tick threads' time that tenants have lately used.
    pub cpu: f64,
    /// Of the tenants that have a room there.
    pub usage: BTreeMap<String, Usage>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Usage {
    pub running_rooms: usize,
    pub sessions: usize,
    pub memory_bytes: usize,
    /// Both since that host started.
    pub cpu_us: u64,
    pub sent_bytes: u64,
    /// The parts of those two that can stop rooms.
    pub room_cpu_us: u64,
    pub frame_bytes: u64,
}

#[derive(Clone)]
pub(crate) struct Member {
    pub id: HostId,
    pub url: String,
    pub report: Arc<Report>,
    beat: i64,
    /// When this host first saw that beat.
    seen_at: Duration,
}

#[derive(Default)]
pub(super) struct Members {
    /// With this host.
    all: BTreeMap<HostId, Member>,
    own: Report,
    beat: i64,
    term: Arc<Term>,
    /// The first and the last of the beats that have worked in a row.
    in_touch: Option<(Duration, Duration)>,
}

impl fmt::Display for HostId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:012x}", self.0)
    }
}

fn period(lease: Duration) -> Duration {
    (lease / 10).min(Duration::from_secs(1))
}

impl Member {
    fn lease(&self) -> Duration {
        Duration::from_millis(self.report.lease_ms)
    }

    pub fn is_silent(&self) -> bool {
        now().saturating_sub(self.seen_at) > (self.lease() / 10 * MISSED_BEATS).max(Duration::from_secs(2))
    }
}

impl Fleet {
    pub fn beat_period(&self) -> Duration {
        period(self.config.lease)
    }

    pub(super) fn term(&self) -> Arc<Term> {
        lock(&self.members).term.clone()
    }

    pub fn is_in_touch(&self) -> bool {
        lock(&self.members).in_touch.is_some()
    }

    /// By id, with this host.
    pub fn members(&self) -> Vec<Member> {
        lock(&self.members).all.values().cloned().collect()
    }

    /// The other hosts that can be expected to answer.
    pub fn peers(&self) -> Vec<Member> {
        self.members().into_iter().filter(|it| it.id != self.id && !it.is_silent()).collect()
    }

    /// One that has only just joined isn't known yet, and isn't silent.
    pub fn is_silent(&self, host: HostId) -> bool {
        lock(&self.members).all.get(&host).is_some_and(Member::is_silent)
    }

    /// For the next beat.
    pub fn set_use(&self, cpu: f64, usage: BTreeMap<String, Usage>) {
        let own = &mut lock(&self.members).own;
        (own.cpu, own.usage) = (cpu, usage);
    }

    fn report(&self) -> String {
        let report = Report {
            version: env!("CARGO_PKG_VERSION").into(),
            lease_ms: self.config.lease.as_millis() as u64,
            draining: self.is_draining(),
            rooms: self.rooms.get(),
            capacity: self.config.capacity,
            ..lock(&self.members).own.clone()
        };
        serde_json::to_string(&report).unwrap_or_default()
    }

    /// Renews this host's lease, or starts another if that is gone, and ends the leases of hosts that have stopped.
    pub fn beat(&self, line: &mut Line) -> Result<(), StoreError> {
        let outcome = self.try_beat(line);
        if outcome.is_err() {
            lock(&self.members).in_touch = None;
        }
        outcome
    }

    fn try_beat(&self, line: &mut Line) -> Result<(), StoreError> {
        let (lease, report) = (self.config.lease, self.report());
        let patience = (lease / 3).max(Duration::from_secs(2));
        let mut run = |sql, params: &[&(dyn tokio_postgres::types::ToSql + Sync)]| {
            self.pool().query_on(line, sql, params, patience)
        };
        let (sent, beat) = (now(), lock(&self.members).beat + 1);
        lock(&self.members).beat = beat;
        let renew = "UPDATE tickhost.hosts SET beat = $2, report = $3 WHERE id = $1 RETURNING id";
        let is_new = run(renew, &[&self.id.0, &beat, &report])?.is_empty();
        if is_new && self.term().end() && !self.has_left() {
            tracing::error!(target: "tickhost", "this host was silent for its whole lease, so others have its rooms");
        }
        if is_new && !self.has_left() {
            let join = "INSERT INTO tickhost.hosts VALUES ($1, $2, $3, $4)";
            run(join, &[&self.id.0, &self.config.public_url, &beat, &report])?;
            self.tell(None, &Note::Look);
        }
        let mut members = lock(&self.members);
        members.term =
            Some(members.term.clone()).filter(|it| it.tenure() != Tenure::Lost).unwrap_or_default();
        members.term.extend(sent + lease - lease / 10);
        // After a gap of its own, a host can't tell whether the others had a chance to beat.
        let since = members.in_touch.filter(|&(_, last)| sent.saturating_sub(last) < patience).map(|it| it.0);
        let since = members.in_touch.insert((since.unwrap_or_else(now), now())).0;
        drop(members);

        self.note(run(EVERYONE, &[])?);
        let has_stopped =
            |it: &Member| it.id != self.id && sent.saturating_sub(it.seen_at.max(since)) >= it.lease();
        for member in self.members().into_iter().filter(has_stopped) {
            let evict = "DELETE FROM tickhost.hosts WHERE id = $1 AND beat = $2 RETURNING id";
            if !run(evict, &[&member.id.0, &member.beat])?.is_empty() {
                let Member { id, url, .. } = member;
                tracing::warn!(target: "tickhost", "the host {id} at {url} has stopped, so its rooms go to the others");
                // It may have stopped between a statement and its commit.
                let cut = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                           WHERE application_name = $1 AND usename = current_user AND xact_start IS NOT NULL";
                _ = run(cut, &[&format!("tickhost {id}")]);
                self.tell(None, &Note::Look);
            }
        }
        Ok(())
    }

    /// Reads the hosts now, rather than at the next beat.
    pub fn look(&self) -> Result<(), StoreError> {
        self.pool().query(EVERYONE, &[]).map(|rows| self.note(rows))
    }

    fn note(&self, rows: Vec<Row>) {
        let read = |row: &Row| {
            // The lease of a host whose report can't be read is never ended.
            let unknown = |_| Report { lease_ms: u64::MAX, ..Report::default() };
            let report = serde_json::from_str(row.get(3)).unwrap_or_else(unknown).into();
            Member { id: HostId(row.get(0)), url: row.get(1), beat: row.get(2), report, seen_at: now() }
        };
        let (mut found, all): (Vec<_>, _) = (rows.iter().map(read).collect(), &mut lock(&self.members).all);
        for member in &mut found {
            let known = all.get(&member.id).filter(|known| known.beat == member.beat);
            member.seen_at = known.map_or(member.seen_at, |known| known.seen_at);
        }
        *all = found.into_iter().map(|member| (member.id, member)).collect();
    }

    /// The others know it when they next hear from this host.
    pub fn set_draining(&self, draining: bool) {
        self.draining.store(draining, SeqCst);
        // Failing that, the next beat says it.
        _ = self
            .pool()
            .query("UPDATE tickhost.hosts SET report = $2 WHERE id = $1", &[&self.id.0, &self.report()]);
        self.tell(None, &Note::Look);
    }

    /// Frees whatever rooms it still has, and ends its threads.
    pub fn leave(&self) {
        self.has_left.store(true, SeqCst);
        self.term().end();
        self.pool().give_up();
        if self.is_in_touch() {
            _ = self.pool().query("DELETE FROM tickhost.hosts WHERE id = $1", &[&self.id.0]);
            self.tell(None, &Note::Look);
            _ = self.send_queued(Duration::ZERO);
        }
    }
}
