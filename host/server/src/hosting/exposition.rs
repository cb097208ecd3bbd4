//! Usage and counters, for the admin API and in Prometheus's text format.

use std::fmt::{Display, Write};

use super::{Host, Tenant};
use crate::rooms::{LATENESS_SECONDS, Metrics, ModMetrics};

/// The name of each quota that has a level, how much of it is used, and its limit.
pub(super) fn levels(tenant: &Tenant) -> [(&'static str, usize, usize); 6] {
    let (account, configs) = (&tenant.account, tenant.account.configs());
    [
        ("max_games", tenant.games().len(), configs.quotas.max_games),
        ("max_rooms", account.rooms.get(), configs.rooms.max_rooms),
        ("max_running_rooms", account.running_rooms.get(), configs.rooms.max_running_rooms),
        ("tenant_sessions", account.sessions.get(), configs.quotas.tenant_sessions),
        ("tenant_memory_bytes", account.memory.get(), configs.quotas.tenant_memory_bytes),
        ("tenant_storage_bytes", account.storage.get(), configs.quotas.tenant_storage_bytes),
    ]
}

/// Every label's value is a checked name or a constant, so none needs escaping.
#[derive(Default)]
struct Page {
    text: String,
    family: &'static str,
}

impl Page {
    fn family(&mut self, name: &'static str, sort: &str, help: &str) {
        self.family = name;
        _ = writeln!(self.text, "# HELP tickhost_{name} {help}\n# TYPE tickhost_{name} {sort}");
    }

    fn sample(&mut self, suffix: &str, labels: impl Display, value: impl Display) {
        _ = writeln!(self.text, "tickhost_{}{suffix}{{{labels}}} {value}", self.family);
    }
}

pub(super) fn metrics(host: &Host) -> String {
    let tenants: Vec<_> =
        host.all_tenants().into_iter().map(|it| (format!("tenant=\"{}\"", it.name), it)).collect();
    let games = tenants.iter().flat_map(|(labels, tenant)| {
        tenant
            .games()
            .into_iter()
            .map(move |game| (format!("{labels},game=\"{}\"", game.name), game.directory.metrics()))
    });
    let mut page = Page::default();
    of_games(&mut page, &games.collect::<Vec<_>>());

    page.family("cpu_seconds_total", "counter", "CPU time for ticks, loads, saves and rehearsals.");
    tenants
        .iter()
        .for_each(|(labels, it)| page.sample("", labels, it.account.meter.totals().0.as_secs_f64()));
    page.family("sent_bytes_total", "counter", "Bytes of frames and files.");
    tenants.iter().for_each(|(labels, it)| page.sample("", labels, it.account.meter.totals().1));
    for (name, help, is_limit) in
        [("quota_used", "How much of a quota is used.", false), ("quota_limit", "A quota.", true)]
    {
        page.family(name, "gauge", help);
        for (labels, tenant) in &tenants {
            for (quota, used, limit) in levels(tenant) {
                page.sample(
                    "",
                    format_args!("{labels},quota=\"{quota}\""),
                    if is_limit { limit } else { used },
                );
            }
        }
    }
    page.family("stalled_seconds", "gauge", "The time since a tick thread last made progress.");
    page.sample("", "", host.services.scheduler.stalled_for().as_secs_f64());
    if let Some(fleet) = &host.services.fleet {
        let flag = |is_so| usize::from(is_so);
        for (name, help, value) in [
            ("host_rooms", "Rooms that run on this host.", fleet.rooms.get()),
            ("host_capacity", "The most that it may run.", fleet.config.capacity),
            ("host_draining", "1 while it takes no rooms.", flag(fleet.is_draining())),
            ("host_in_touch", "1 while its beats reach the database.", flag(fleet.is_in_touch())),
            ("host_has_lease", "0 while its rooms stand still.", flag(fleet.check_lease().is_ok())),
        ] {
            page.family(name, "gauge", help);
            page.sample("", "", value);
        }
    }
    page.text
}

fn of_games(page: &mut Page, games: &[(String, Metrics)]) {
    let mut counter = |name, help, read: fn(&Metrics) -> u64| {
        page.family(name, "counter", help);
        games.iter().for_each(|(labels, metrics)| page.sample("", labels, read(metrics)));
    };
    counter("ticks_total", "Ticks that ran.", |it| it.ticks);
    counter("dropped_ticks_total", "Ticks that a quota or a busy machine kept from running.", |it| {
        it.dropped_ticks
    });
    counter("traps_total", "Attempts at a tick that were rolled back.", |it| it.traps);
    counter("panics_total", "Rooms that a fault in the host took down.", |it| it.panics);
    counter("frame_bytes_total", "Bytes of frames.", |it| it.sent_bytes);

    let mut of_mods = |name, help, read: fn(&ModMetrics) -> f64| {
        page.family(name, "counter", help);
        for (labels, metrics) in games {
            metrics
                .mods
                .iter()
                .for_each(|(name, it)| page.sample("", format_args!("{labels},module=\"{name}\""), read(it)));
        }
    };
    of_mods("mod_seconds_total", "Wall time in a mod's hooks.", |it| it.time.as_secs_f64());
    of_mods("mod_traps_total", "Attempts at a tick that a mod made fail.", |it| it.traps as f64);
    of_mods("mod_switch_offs_total", "Times that a room switched a mod off.", |it| it.switched_off as f64);

    page.family("phase_seconds_total", "counter", "Wall time in each phase of a tick.");
    for (labels, metrics) in games {
        metrics.phases().for_each(|(phase, time)| {
            page.sample("", format_args!("{labels},phase=\"{phase}\""), time.as_secs_f64())
        });
    }
    page.family("tick_lateness_seconds", "histogram", "How long after its deadline a tick started.");
    for (labels, metrics) in games {
        let mut count = 0;
        for (end, ticks) in LATENESS_SECONDS
            .map(|end| end.to_string())
            .into_iter()
            .chain(["+Inf".into()])
            .zip(metrics.lateness)
        {
            count += ticks;
            page.sample("_bucket", format_args!("{labels},le=\"{end}\""), count);
        }
        page.sample("_sum", labels, metrics.total_lateness.as_secs_f64());
        page.sample("_count", labels, count);
    }
}
