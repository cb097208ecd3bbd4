//! The first hooks of an instance, and its last.

use super::{Attempt, Fault, Step, fault};
use crate::{Leftover, LoadReason, Trap};

/// How much one call of `on-migrate` gets, so that no size of world overruns the game's memory.
const LEFTOVER_BYTES_PER_CALL: usize = 1 << 20;

impl Attempt<'_> {
    /// Gives the world a new instance of each module, whatever the reason. `known` are the mods that it has had.
    ///
    /// What they set off waits until all have loaded.
    pub fn load(&mut self, reason: LoadReason, leftovers: &[(u32, Vec<Leftover>)], known: &[String]) -> Step {
        self.world.follow_rules(self.rules);
        self.rules.mods.iter_mut().for_each(|it| it.is_loaded = false);
        self.load_module(0, reason, leftovers)?;
        self.world.follow_map().map_err(|error| {
            Fault::new(0, Trap::new(format!("the world's map can't be built again: {error}")))
        })?;
        for module in 1..self.scopes.len() {
            let is_new = !known.contains(&self.scopes[module].schema.name);
            self.load_mod(module, if is_new { LoadReason::Fresh } else { reason }, leftovers)?;
        }
        self.settle_loads()
    }

    /// Those that sat out the last tick have no instance yet.
    pub fn load_returning_mods(&mut self) -> Step {
        (1..self.scopes.len()).try_for_each(|module| self.load_mod(module, LoadReason::Recovered, &[]))?;
        self.settle_loads()
    }

    fn settle_loads(&mut self) -> Step {
        let stirrer = self.stirrer;
        self.settle().map_err(|fault| fault.or_by(stirrer))
    }

    fn load_mod(&mut self, module: usize, reason: LoadReason, leftovers: &[(u32, Vec<Leftover>)]) -> Step {
        if self.plays(module) && !std::mem::replace(&mut self.rules.mods[module - 1].is_loaded, true) {
            self.call(module, |_, world| Ok(world.mod_may_publish(0)?))
                .map_err(fault(module, "its world data"))?;
            self.load_module(module, reason, leftovers)?;
        }
        Ok(())
    }

    fn load_module(&mut self, module: usize, reason: LoadReason, leftovers: &[(u32, Vec<Leftover>)]) -> Step {
        self.call(module, |game, world| game.restart(world)).map_err(fault(module, "on-load"))?;
        let own = self.scopes[module].migrations.clone();
        for (migration, all) in leftovers.iter().filter(|(migration, _)| own.contains(migration)) {
            let largest = all.iter().map(Leftover::weight).max().unwrap_or(1);
            for some in all.chunks(LEFTOVER_BYTES_PER_CALL.div_ceil(largest)) {
                self.call(module, |game, world| game.on_migrate(world, migration - own.start, some))
                    .map_err(fault(module, "on-migrate"))?;
            }
        }
        if module == 0 {
            // If the old plan doesn't fit the map any more, the game may yet build another.
            _ = self.world.follow_map();
        }
        self.call(module, |game, world| game.on_load(world, reason)).map_err(fault(module, "on-load"))
    }

    /// It comes first in its tick, and leaves no trace, since the swap may yet be refused.
    pub fn hand_over(&mut self) -> Result<Vec<u8>, Trap> {
        let savepoint = self.world.savepoint();
        let bytes = self.call(0, |game, world| game.on_hand_over(world));
        self.world.roll_back_to(savepoint);
        self.world.roll_back_counters();
        bytes.map_err(|failure| failure.into_trap("on-hand-over"))
    }
}
