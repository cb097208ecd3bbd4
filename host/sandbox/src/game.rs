//! The room's hooks, as calls into a component.

use std::time::Duration;

use tickhost_room::outside::Outcome;
use tickhost_room::{Admission, ContactReport, Failure, Game, HookResult, Leftover, LoadReason, Trap, World};
use tickhost_schema::{
    CommandId, EntityId, KindId, LetterId, RequestId, Schema, SessionId, SignalId, TimerId, Value,
};
use tickhost_wire::CloseCode;
use wasmtime::{Store, format_err};

use crate::bindings::hooks::swap_hooks;
use crate::bindings::host::types;
use crate::bindings::to_guest;
use crate::budget::Budget;
use crate::instance::{Hooks, Host, Instance};
use crate::{Module, SandboxConfig};

pub(crate) struct WasmGame {
    module: Module,
    instance: Option<Instance>,
    /// The tick's budget while there is no instance to hold it.
    budget: Budget,
    /// The instance is on the load budget, and the tick's is paused.
    loading: bool,
}

impl WasmGame {
    pub fn new(module: Module) -> Self {
        if module.is_mod() {
            module.linked.watchdog.hasten(module.config.mod_tick_budget);
        }
        Self { module, instance: None, budget: Budget::paused("tick_budget", Duration::ZERO), loading: false }
    }

    fn running_budget(&mut self) -> &mut Budget {
        self.instance.as_mut().map_or(&mut self.budget, Instance::budget)
    }

    fn call<T: Send>(
        &mut self,
        world: &mut World,
        hook: impl FnOnce(&Hooks, &mut Store<Host>) -> wasmtime::Result<T> + Send,
    ) -> HookResult<T> {
        let instance = self.instance.as_mut().ok_or_else(|| Trap::new("the game isn't loaded"))?;
        let result = instance.call(world, hook)?;
        // A last call of the host is followed by no check, and a mod may not spend the game's time there.
        if self.module.is_mod() {
            instance.budget().remaining().map_err(|error| Trap::out_of_budget(error.to_string()))?;
        }
        Ok(result)
    }
}

/// Loading checks that a game exports what its schema asks for, so a room never meets this error.
fn exported<T>(hooks: &Option<T>) -> wasmtime::Result<&T> {
    hooks.as_ref().ok_or_else(|| format_err!("the game doesn't export this hook"))
}

fn refusal(error: types::Error) -> Failure {
    Failure::Error(error.into())
}

fn numbers(ids: &[EntityId]) -> Vec<u64> {
    ids.iter().map(|id| id.0).collect()
}

impl Game for WasmGame {
    fn schema(&self) -> &Schema {
        &self.module.schema
    }

    fn renew_budget(&mut self) {
        let SandboxConfig { tick_budget, mod_tick_budget, .. } = *self.module.config;
        *self.running_budget() = if self.module.is_mod() {
            Budget::paused("mod_tick_budget", mod_tick_budget)
        } else {
            self.module.linked.watchdog.expect(tick_budget);
            Budget::start("tick_budget", tick_budget)
        };
        self.loading = false;
    }

    fn set_budget_running(&mut self, running: bool) {
        if running { self.running_budget().resume() } else { self.running_budget().pause() }
    }

    fn memory_bytes(&self) -> usize {
        self.instance.as_ref().map_or(0, Instance::memory_bytes)
    }

    fn code(&self) -> &[u8] {
        &self.module.wasm
    }

    fn restart(&mut self, world: &mut World) -> HookResult {
        let failed = self.instance.take();
        if !std::mem::replace(&mut self.loading, true) {
            self.budget = failed.map_or(self.budget, |mut failed| *failed.budget());
            self.budget.pause();
        }
        self.instance = Some(Instance::new(&self.module.linked, &self.module.config, world)?);
        Ok(())
    }

    fn unload(&mut self) {
        self.instance = None;
    }

    fn on_migrate(&mut self, world: &mut World, migration: u32, leftovers: &[Leftover]) -> HookResult {
        let convert = |old: &Leftover| {
            let (remaining, interval) = (old.remaining.as_secs_f64(), old.interval.as_secs_f64());
            let (entity, owner) = (old.entity.0, old.owner.0);
            to_guest(old.value.clone()).map(|value| swap_hooks::Leftover {
                entity,
                owner,
                remaining,
                interval,
                value,
            })
        };
        let leftovers = leftovers.iter().map(convert).collect::<Result<Vec<_>, _>>()?;
        self.call(world, |hooks, store| {
            exported(&hooks.swaps)?.call_on_migrate(store, migration, &leftovers)
        })?
        .map_err(refusal)
    }

    fn on_hand_over(&mut self, world: &mut World) -> HookResult<Vec<u8>> {
        self.call(world, |hooks, store| exported(&hooks.swaps)?.call_on_hand_over(store))
    }

    fn on_load(&mut self, world: &mut World, reason: LoadReason) -> HookResult {
        self.call(world, |hooks, store| hooks.setup.call_on_load(store, reason as u32))?.map_err(refusal)?;
        // Before a room's first tick, the hooks that `on-load` sets off are part of loading.
        if let (LoadReason::Recovered | LoadReason::Swapped, Some(instance)) = (reason, &mut self.instance) {
            self.budget.resume();
            (*instance.budget(), self.loading) = (self.budget, false);
            // Earlier attempts have used some of it, so it may end before the watchdog's next round.
            self.module.linked.watchdog.wake_within(self.budget.remaining().unwrap_or_default());
        }
        Ok(())
    }

    fn on_frame(&mut self, world: &mut World, elapsed: f64) -> HookResult {
        self.call(world, |hooks, store| exported(&hooks.ticks)?.call_on_frame(store, elapsed))
    }

    fn on_tick_start(&mut self, world: &mut World, dt: f64) -> HookResult {
        self.call(world, |hooks, store| exported(&hooks.ticks)?.call_on_tick_start(store, dt))
    }

    fn on_connect(&mut self, world: &mut World, session: SessionId) -> HookResult<Admission> {
        let admitted =
            self.call(world, |hooks, store| exported(&hooks.sessions)?.call_on_connect(store, session.0))?;
        Ok(if admitted.map_err(refusal)? { Admission::Admit } else { Admission::Hold })
    }

    fn on_disconnect(&mut self, world: &mut World, session: SessionId, reason: CloseCode) -> HookResult {
        self.call(world, |hooks, store| {
            exported(&hooks.sessions)?.call_on_disconnect(store, session.0, reason.0)
        })
    }

    fn on_command(
        &mut self,
        world: &mut World,
        session: SessionId,
        command: CommandId,
        target: EntityId,
        payload: Value,
    ) -> HookResult<Option<Value>> {
        let payload = to_guest(payload)?;
        let reply = self.call(world, |hooks, store| {
            exported(&hooks.sessions)?.call_on_command(store, session.0, command.0, target.0, &payload)
        })?;
        Ok(reply.map_err(refusal)?.map(Value::from))
    }

    fn on_message(&mut self, world: &mut World, session: SessionId, bytes: &[u8]) -> HookResult {
        self.call(world, |hooks, store| exported(&hooks.sessions)?.call_on_message(store, session.0, bytes))
    }

    fn on_datagram(&mut self, world: &mut World, session: SessionId, bytes: &[u8]) -> HookResult {
        self.call(world, |hooks, store| {
            exported(&hooks.connections)?.call_on_datagram(store, session.0, bytes)
        })
    }

    fn on_away(&mut self, world: &mut World, session: SessionId) -> HookResult {
        self.call(world, |hooks, store| exported(&hooks.connections)?.call_on_away(store, session.0))
    }

    fn on_back(&mut self, world: &mut World, session: SessionId) -> HookResult {
        self.call(world, |hooks, store| exported(&hooks.connections)?.call_on_back(store, session.0))
    }

    fn on_timer(
        &mut self,
        world: &mut World,
        timer: TimerId,
        handle: u64,
        entity: EntityId,
        payload: Value,
    ) -> HookResult {
        let payload = to_guest(payload)?;
        self.call(world, |hooks, store| {
            exported(&hooks.timers)?.call_on_timer(store, timer.0, handle, entity.0, &payload)
        })
    }

    fn on_signal(&mut self, world: &mut World, signal: SignalId, sender: &str, payload: Value) -> HookResult {
        let payload = to_guest(payload)?;
        self.call(world, |hooks, store| {
            exported(&hooks.signals)?.call_on_signal(store, signal.0, sender, &payload)
        })
    }

    fn on_answer(
        &mut self,
        world: &mut World,
        request: RequestId,
        handle: u64,
        context: Value,
        outcome: &Outcome,
    ) -> HookResult {
        let (context, outcome) = (to_guest(context)?, outcome.clone().map(Into::into).map_err(Into::into));
        self.call(world, |hooks, store| {
            exported(&hooks.outside)?.call_on_answer(store, request.0, handle, &context, outcome.as_ref())
        })
    }

    fn on_letter(
        &mut self,
        world: &mut World,
        letter: LetterId,
        sender: &str,
        payload: Value,
    ) -> HookResult<Option<Value>> {
        let payload = to_guest(payload)?;
        let reply = self.call(world, |hooks, store| {
            exported(&hooks.outside)?.call_on_letter(store, letter.0, sender, &payload)
        })?;
        Ok(reply.map_err(refusal)?.map(Value::from))
    }

    fn tick(&mut self, world: &mut World, kind: KindId, dt: f64) -> HookResult {
        self.call(world, |hooks, store| exported(&hooks.ticks)?.call_tick(store, kind.0, dt))
    }

    fn on_tick(&mut self, world: &mut World, dt: f64) -> HookResult {
        self.call(world, |hooks, store| exported(&hooks.ticks)?.call_on_tick(store, dt))
    }

    fn on_contact(&mut self, world: &mut World, kind: KindId, contacts: &[ContactReport]) -> HookResult {
        let contacts = contacts.into();
        self.call(world, |hooks, store| exported(&hooks.contacts)?.call_on_contact(store, kind.0, &contacts))
    }

    fn on_contacts(&mut self, world: &mut World, contacts: &[ContactReport]) -> HookResult {
        let contacts = contacts.into();
        self.call(world, |hooks, store| exported(&hooks.contacts)?.call_on_contacts(store, &contacts))
    }

    fn on_tick_end(&mut self, world: &mut World, dt: f64) -> HookResult {
        self.call(world, |hooks, store| exported(&hooks.ticks)?.call_on_tick_end(store, dt))
    }

    fn on_spawn(&mut self, world: &mut World, kind: KindId, ids: &[EntityId]) -> HookResult {
        self.call(world, |hooks, store| {
            exported(&hooks.entities)?.call_on_spawn(store, kind.0, &numbers(ids))
        })
    }

    fn on_remove(&mut self, world: &mut World, kind: KindId, ids: &[EntityId]) -> HookResult {
        self.call(world, |hooks, store| {
            exported(&hooks.entities)?.call_on_remove(store, kind.0, &numbers(ids))
        })
    }
}
