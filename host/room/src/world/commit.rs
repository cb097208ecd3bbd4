//! Making a tick final, and telling replication what it did.

use std::collections::BTreeMap;

use tickhost_schema::KindId;

use super::World;
use super::journal::Undo;
use crate::TickOutput;
use crate::registry::{Life, Place};
use crate::replication::Scene;

impl World {
    pub(crate) fn commit(&mut self, output: &mut TickOutput) {
        // Each key gets the value that it had when the tick began, which its first entry holds.
        let (mut owners, mut data) = (BTreeMap::new(), BTreeMap::new());
        let (mut sessions, mut regrouped, mut teleported) = (BTreeMap::new(), Vec::new(), Vec::new());
        let mut paced = Vec::new();
        for undo in self.journal.entries.drain(..) {
            match undo {
                Undo::Owner(place, old) => _ = owners.entry(self.registry.row(place).handle).or_insert(old),
                Undo::Datum(id, old) => _ = data.entry(id).or_insert(old),
                // The last entry of a session that ended holds its last state.
                Undo::Session(id, old) => _ = sessions.insert(id, old),
                Undo::Pace(id, _) => paced.push(id),
                Undo::Group(place, _) => regrouped.push(place),
                Undo::Teleport(place) => teleported.push(place),
                _ => {}
            }
        }
        regrouped.sort_unstable();
        regrouped.dedup();
        teleported.sort_unstable();
        self.remember(&teleported);
        paced.dedup();
        self.journal.extra_bytes = 0;
        self.modules.close_tabs();
        (self.pending, self.handover) = (Default::default(), None);

        let (registry, replication) = (&mut self.registry, &mut self.replication);
        replication.begin(self.tick);
        for (id, last) in &sessions {
            if let Some(session) = self.sessions.get(id).or(last.as_deref())
                && replication.update_view(*id, session, !self.sessions.contains_key(id), registry)
            {
                output.joined.push(*id);
            }
        }
        for id in paced {
            if let Some((view, session)) = replication.view_mut(id).zip(self.sessions.get(&id)) {
                view.acknowledge_input(session.pace);
            }
        }
        replication.wake(registry);
        for kind in (0..registry.tables.len() as u32).map(KindId) {
            registry.table_mut(kind).commit_fields(|table, first, masks| {
                replication.changed(table, first, masks, &mut output.changed);
            });
            let table = registry.table(kind);
            for (index, row) in table.rows.iter().enumerate().skip(table.committed_rows) {
                if row.life == Life::Alive {
                    replication.spawned(table, index);
                    output.spawned.push(row.id);
                }
            }
            for &index in &table.dead {
                replication.deleted(table, index as usize);
                output
                    .removed
                    .extend((table.committed_rows > index as usize).then(|| table.rows[index as usize].id));
            }
        }

        let lasting = |place: &Place| {
            registry.row(*place).life == Life::Alive
                && registry.table(place.kind).committed_rows > place.row as usize
        };
        for (handle, old) in owners {
            let place = registry.place(handle);
            if lasting(&place) && registry.row(place).owner != old {
                replication.handed_over(registry.row(place));
            }
        }
        regrouped.into_iter().filter(lasting).for_each(|place| replication.regrouped(registry.row(place)));
        teleported
            .into_iter()
            .filter(lasting)
            .for_each(|place| replication.teleported(registry.table(place.kind), place.row as usize));
        let changed_data =
            data.into_iter().filter(|(id, old)| self.data[id.0 as usize] != *old).map(|(id, _)| id);
        output.save_requested = self.outbox.saves > 0;
        output.outgoing.append(&mut self.outbox.outgoing);
        output.closed.append(&mut self.outbox.closed);
        replication.finish(&mut self.sessions, changed_data.collect(), &mut self.outbox);

        self.counters.state_bytes -= self.physics.as_mut().map_or(0, |physics| physics.commit(registry));
        self.counters.state_bytes -= registry.commit_rows();
        self.journal.committed = self.counters.clone();
        output.logs.append(&mut self.log.lines);
        self.outbox.truncate(Default::default());
    }

    /// What the last commit left, and the views that take their frames from it.
    pub(crate) fn frames(&mut self) -> (Scene<'_>, &mut [crate::SessionView]) {
        (self.replication.stage.life, self.replication.stage.has_grace) =
            (self.life.number, !self.grace().is_zero());
        self.replication.frames(&self.schema, &self.limits, &self.registry, &self.data, &self.sessions)
    }

    /// For a room that never starts.
    pub(crate) fn take_logs(&mut self) -> Vec<super::LogLine> {
        std::mem::take(&mut self.log.lines)
    }
}
