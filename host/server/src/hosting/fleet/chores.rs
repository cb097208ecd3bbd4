//! What a host of a fleet does a few times a second.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use crate::StoreError;
use crate::clock::now;
use crate::fleet::{Fleet, Member, Note};
use crate::hosting::Host;

/// After this, any host takes a room that waits, and not only the one whose it should be.
const ORPHAN_GRACE: Duration = Duration::from_secs(3);
const MEASURE_EVERY: Duration = Duration::from_secs(5);
const SWEEP_EVERY: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Chores {
    /// When each of the three rarer ones is next due.
    due: [Duration; 3],
    /// The tenants' CPU time at the last look, when that was, and the share of the threads' time lately.
    cpu: (u64, Duration, f64),
    /// Since when each has waited.
    orphans: HashMap<String, Duration>,
    /// By account, the last line that the others have had.
    logged: HashMap<u64, u64>,
    statuses_failed: bool,
}

impl Chores {
    pub fn run(&mut self, host: &Host, fleet: &Fleet) {
        self.report_use(host, fleet);
        host.count_others(fleet);
        if fleet.is_in_touch()
            && let Err(error) = self.with_database(host, fleet)
        {
            tracing::debug!(target: "tickhost", "a chore of the fleet failed: {error}");
        }
    }

    fn is_due(&mut self, which: usize, period: Duration) -> bool {
        let is_due = now() >= self.due[which];
        self.due[which] = if is_due { now() + period } else { self.due[which] };
        is_due
    }

    fn with_database(&mut self, host: &Host, fleet: &Fleet) -> Result<(), StoreError> {
        let mut tenants = host.all_tenants();
        fleet.retry_releases();
        self.share_logs(host, fleet);
        tenants.retain(|tenant| tenant.account.own_usage().running_rooms > 0);
        tenants.iter().for_each(|tenant| tenant.account.fetch_mail());

        let games = tenants.iter().flat_map(|tenant| tenant.games());
        let statuses: Vec<_> =
            games.flat_map(|game| game.directory.take_statuses(self.statuses_failed)).collect();
        self.statuses_failed = !statuses.is_empty() && fleet.publish_statuses(&statuses).is_err();
        if self.is_due(0, fleet.beat_period()) {
            self.adopt_orphans(host, fleet)?;
        }
        if self.is_due(1, MEASURE_EVERY) {
            tenants.iter().try_for_each(|tenant| tenant.account.measure())?;
        }
        if self.is_due(2, SWEEP_EVERY) { fleet.sweep_parcels() } else { Ok(()) }
    }

    fn report_use(&mut self, host: &Host, fleet: &Fleet) {
        let mut usage: BTreeMap<_, _> =
            host.all_tenants().iter().map(|it| (it.name.clone(), it.account.own_usage())).collect();
        let (total, (before, then, share)) = (usage.values().map(|it| it.cpu_us).sum::<u64>(), self.cpu);
        let available = (now() - then).as_micros().max(1) as f64 * host.services.config.threads.get() as f64;
        self.cpu =
            (total, now(), 0.8 * share + 0.2 * (total.saturating_sub(before) as f64 / available).min(1.0));
        usage.retain(|_, usage| usage.running_rooms > 0);
        fleet.set_use(self.cpu.2, usage);
    }

    fn share_logs(&mut self, host: &Host, fleet: &Fleet) {
        let (own, has_peers, mut logged) =
            (Some(fleet.id.to_string()), !fleet.peers().is_empty(), HashMap::new());
        for tenant in host.all_tenants() {
            let after = self.logged.get(&tenant.account.id).copied().unwrap_or(0);
            let (lines, last) = tenant.account.log.read(after, |line| line.host == own);
            logged.insert(tenant.account.id, last);
            if has_peers && !lines.is_empty() {
                fleet.tell(None, &Note::Logs { tenant: tenant.name.clone(), lines });
            }
        }
        self.logged = logged;
    }

    fn adopt_orphans(&mut self, host: &Host, fleet: &Fleet) -> Result<(), StoreError> {
        let since = |path: String| (self.orphans.get(&path).copied().unwrap_or_else(now), path);
        self.orphans = fleet.orphans()?.into_iter().map(since).map(|(since, path)| (path, since)).collect();
        for (path, &since) in &self.orphans {
            let is_old = now() - since > ORPHAN_GRACE;
            let is_ours =
                fleet.has_room() && (is_old || fleet.place(path).is_some_and(|it| it.id == fleet.id));
            match host.room(path) {
                Some((game, room)) if is_ours => game.directory.take_up(room)?,
                None if is_old && fleet.sync().is_ok() && host.room(path).is_none() => fleet.abandon(path)?,
                _ => {}
            }
        }
        Ok(())
    }
}

impl Host {
    /// The rooms of a host that drains or has stopped are about to count on another.
    pub(super) fn count_others(&self, fleet: &Fleet) {
        let mut peers = fleet.peers();
        peers.retain(|peer| !peer.report.draining);
        for tenant in self.all_tenants() {
            let usage = |peer: &Member| Some((peer.id, *peer.report.usage.get(&tenant.name)?));
            tenant.account.count_others(peers.iter().filter_map(usage).collect());
        }
    }
}
