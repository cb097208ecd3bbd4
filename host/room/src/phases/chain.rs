//! The hooks that a hook sets off, which run when it has returned.

use tickhost_schema::mods::GAME;
use tickhost_schema::{EntityId, Hook, KindId, SessionId};

use super::{Attempt, Culprit, Fault, Step, blame, fault};
use crate::Trap;
use crate::registry::{Life, Place};
use crate::world::Signal;

impl Attempt<'_> {
    /// Runs the hooks that the last one caused, and those that they cause.
    pub(super) fn settle(&mut self) -> Step {
        let limit = self.world.limits.max_hook_chain;
        self.stirrer = 0;
        for _ in 0..limit {
            if self.world.pending.is_empty() {
                return Ok(());
            }
            self.round().map_err(|fault| fault.or_by(self.stirrer))?;
        }
        let what = match self.world.pending.signals.first() {
            _ if self.world.pending.is_empty() => return Ok(()),
            Some(Signal { sender, id, .. }) => {
                let schema = &self.scopes[*sender].schema;
                format!(
                    "signals keep causing one another, such as {} from {}",
                    schema.signals[id.0 as usize].name, schema.name
                )
            }
            None => "on-spawn and on-remove keep causing one another".into(),
        };
        Err(Fault::new(self.stirrer, Trap::new(format!("{what}: max_hook_chain is {limit}"))))
    }

    fn round(&mut self) -> Step {
        // Those that this round sends wait for the next, behind the `on-spawn` of what they may mention.
        let signals = std::mem::take(&mut self.world.pending.signals);
        let spawns = std::mem::take(&mut self.world.pending.spawns);
        self.batches(spawns, Life::Alive)?;
        let removals = std::mem::take(&mut self.world.pending.removals);
        self.batches(removals, Life::Dead)?;
        signals.iter().try_for_each(|signal| self.deliver(signal))?;
        std::mem::take(&mut self.world.pending.endings)
            .into_iter()
            .try_for_each(|session| self.farewell(session))
    }

    /// Calls `on-spawn` for the living, or `on-remove` for the dead, once per kind.
    fn batches(&mut self, mut places: Vec<Place>, life: Life) -> Step {
        places.sort_by_key(|place| place.kind);
        for batch in places.chunk_by(|a, b| a.kind == b.kind) {
            let mut ids = Vec::new();
            for &place in batch {
                let row = self.world.registry.row_mut(place);
                if row.life == life {
                    row.announced = true;
                    row.life = if life == Life::Dead { Life::Parting } else { life };
                    ids.push(row.id);
                }
            }
            (0..self.scopes.len())
                .try_for_each(|module| self.announce(module, batch[0].kind, &mut ids, life))?;
            if life == Life::Dead {
                batch.iter().for_each(|&place| self.world.registry.row_mut(place).life = Life::Dead);
            }
        }
        Ok(())
    }

    fn announce(&mut self, module: usize, kind: KindId, ids: &mut Vec<EntityId>, life: Life) -> Step {
        let Some(kind) = self.scopes[module].own_id(kind).filter(|_| self.plays(module)) else {
            return Ok(());
        };
        let declared = &self.scopes[module].schema.kinds[kind.0 as usize];
        if life == Life::Dead && declared.on_remove {
            self.call(module, |game, world| game.on_remove(world, kind, ids))
                .map_err(fault(module, "on-remove"))?;
        } else if life == Life::Alive && declared.on_spawn {
            // An earlier module may have deleted some.
            ids.retain(|&id| module == 0 || self.world.kind_of(id).is_some());
            if !ids.is_empty() {
                self.call(module, |game, world| game.on_spawn(world, kind, ids))
                    .map_err(fault(module, "on-spawn"))?;
            }
        }
        Ok(())
    }

    fn deliver(&mut self, &Signal { sender, id, ref payload }: &Signal) -> Step {
        let scopes = self.scopes.clone();
        let (scope, id) = (&scopes[sender], id.0 as usize);
        for &(module, own) in &scope.signals[id].hearers {
            if self.plays(module) {
                let (name, payload) =
                    (scope.name.as_deref().unwrap_or(GAME), scope.schema.signals[id].ty.shallow(payload));
                self.call(module, |game, world| game.on_signal(world, own, name, payload))
                    .map_err(|failure| fault(module, "on-signal")(failure).or_by(sender))?;
            }
        }
        Ok(())
    }

    fn farewell(&mut self, id: SessionId) -> Step {
        let culprit = Culprit::Farewell(id);
        let code = self.world.sessions.get(&id).and_then(|session| Some(session.ending.as_ref()?.code));
        for module in usize::from(self.culprits.contains(&culprit))..self.scopes.len() {
            if let Some(code) = code.filter(|_| self.wants(module, Hook::OnDisconnect)) {
                self.call(module, |game, world| game.on_disconnect(world, id, code))
                    .map_err(fault(module, "on-disconnect"))
                    .map_err(blame(0, culprit))?;
            }
        }
        self.world.finish_ending(id);
        Ok(())
    }
}
