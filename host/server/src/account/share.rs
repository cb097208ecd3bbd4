//! A tenant's quotas in a fleet: each host counts what the others have last reported as used.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::Semaphore;

use super::{Account, Gauge, Held};
use crate::fleet::{Fleet, HostId, Usage};
use crate::{StoreError, lock};

/// How many of a tenant's visitors have the database asked for them at once.
const MAX_LOOKUPS: usize = 2;

pub(crate) struct Share {
    pub fleet: Arc<Fleet>,
    pub lookups: Semaphore,
    /// The saves of all its rooms, on any host.
    pub saves: Arc<Mutex<Held>>,
    rooms: Mutex<Held>,
    others: Mutex<Others>,
}

struct Others {
    /// Running rooms, sessions and memory.
    parts: [Held; 3],
    reported: HashMap<HostId, Usage>,
}

impl Share {
    pub(super) fn new(fleet: Arc<Fleet>, [rooms, storage]: [&Gauge; 2], levels: [&Gauge; 3]) -> Self {
        let others = Others { parts: levels.map(|gauge| gauge.hold(0)), reported: HashMap::new() }.into();
        let (rooms, saves) = (rooms.hold(0).into(), Arc::new(storage.hold(0).into()));
        Self { fleet, lookups: Semaphore::new(MAX_LOOKUPS), saves, rooms, others }
    }
}

impl Account {
    pub(crate) fn fleet(&self) -> Option<&Arc<Fleet>> {
        self.share.as_ref().map(|share| &share.fleet)
    }

    /// On this host alone.
    pub(crate) fn own_usage(&self) -> Usage {
        let (others, (cpu, sent_bytes)) =
            (self.share.as_ref().map(|share| lock(&share.others)), self.meter.totals());
        let own =
            |at: usize, gauge: &Gauge| gauge.get() - others.as_ref().map_or(0, |it| it.parts[at].amount());
        let (room_cpu, frame_bytes) = self.meter.room_totals();
        Usage {
            running_rooms: own(0, &self.running_rooms),
            sessions: own(1, &self.sessions),
            memory_bytes: own(2, &self.memory),
            cpu_us: cpu.as_micros() as u64,
            sent_bytes,
            room_cpu_us: room_cpu.as_micros() as u64,
            frame_bytes,
        }
    }

    /// Takes what the other hosts now say.
    pub(crate) fn count_others(&self, reported: HashMap<HostId, Usage>) {
        let Some(mut others) = self.share.as_ref().map(|share| lock(&share.others)) else { return };
        let mut totals = [0_usize; 3];
        for (host, usage) in &reported {
            let levels = [usage.running_rooms, usage.sessions, usage.memory_bytes];
            totals.iter_mut().zip(levels).for_each(|(total, level)| *total += level);
            if let Some(before) = others.reported.get(host) {
                let cpu = Duration::from_micros(usage.cpu_us.saturating_sub(before.cpu_us));
                let room_cpu = Duration::from_micros(usage.room_cpu_us.saturating_sub(before.room_cpu_us));
                self.meter.charge_for_others(
                    (cpu, usage.sent_bytes.saturating_sub(before.sent_bytes)),
                    (room_cpu, usage.frame_bytes.saturating_sub(before.frame_bytes)),
                );
            }
        }
        others.parts.iter_mut().zip(totals).for_each(|(part, total)| part.set(total));
        others.reported = reported;
    }

    /// Reads how many rooms it has, and how large their saves are.
    pub(crate) fn measure(&self) -> Result<(), StoreError> {
        if let Some((share, tenant)) = self.share.as_ref().zip(self.tenant.as_ref()) {
            let [rooms, bytes] = share.fleet.measure_rooms(tenant)?;
            lock(&share.rooms).set(rooms);
            lock(&share.saves).set(bytes);
        }
        Ok(())
    }
}
