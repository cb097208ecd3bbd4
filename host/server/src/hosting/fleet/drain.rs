//! Emptying a host.

use std::thread;
use std::time::Duration;

use super::GLANCE;
use crate::clock::now;
use crate::fleet::Fleet;
use crate::hosting::{Host, Tenant};
use crate::rooms::Drained;

impl Host {
    /// Tenants have their own lanes, so they go side by side.
    pub(super) fn drain(&self, fleet: &Fleet, deadline: Duration, is_stopping: bool) -> Drained {
        fleet.set_draining(true);
        let of_tenant = |tenant: &Tenant| {
            let mut drained = Drained::default();
            tenant
                .games()
                .iter()
                .for_each(|game| game.directory.hand_over_all(deadline, is_stopping, &mut drained));
            drained
        };
        let (mut tenants, mut all) = (self.all_tenants(), Drained::default());
        tenants.retain(|tenant| tenant.account.own_usage().running_rooms > 0);
        thread::scope(|scope| {
            let start = |tenant| {
                thread::Builder::new().spawn_scoped(scope, move || of_tenant(tenant)).map_err(|_| tenant)
            };
            for started in tenants.iter().map(|tenant| start(tenant)).collect::<Vec<_>>() {
                let drained = started.map_or_else(of_tenant, |thread| thread.join().unwrap_or_default());
                all.moved += drained.moved;
                all.stayed.extend(drained.stayed);
            }
        });
        fleet.set_draining(true);
        all
    }

    /// Returns whether every room was saved. The others come back from their last save.
    pub(in crate::hosting) fn leave(&self, fleet: &Fleet) -> bool {
        let (deadline, mut moved) = (now() + fleet.config.drain_timeout, 0);
        while fleet.rooms.get() > 0 && now() < deadline || !fleet.is_draining() {
            if fleet.is_in_touch() || !fleet.is_draining() {
                moved += self.drain(fleet, deadline, true).moved;
            }
            thread::sleep(if fleet.rooms.get() > 0 { GLANCE } else { Duration::ZERO });
        }
        let stayed = fleet.rooms.get();
        tracing::info!(target: "tickhost", "{moved} rooms are handed over, and {stayed} are not");
        // A room that was closing anyway may still be saving.
        let settling: Vec<_> =
            self.all_tenants().iter().map(|tenant| tenant.account.loads.spawn(|| ())).collect();
        settling.iter().for_each(|done| _ = done.recv_timeout(deadline.saturating_sub(now())));
        fleet.leave();
        self.all_tenants().iter().for_each(|tenant| _ = tenant.account.farewells.run(|| ()));
        stayed == 0
    }
}
