//! The room's hooks, as calls into a component.

use std::time::Duration;

use tickhost_room::{Admission, ContactReport, Failure, Game, HookResult, LoadReason, Trap, World};
use tickhost_schema::{CommandId, EntityId, KindId, Schema, SessionId, TimerId, Value};
use tickhost_wire::CloseCode;
use wasmtime::{Store, format_err};

use crate::Module;
use crate::bindings::host::types;
use crate::bindings::to_guest;
use crate::budget::Budget;
use crate::instance::{Hooks, Host, Instance};

pub(crate) struct WasmGame {
    module: Module,
    instance: Option<Instance>,
    /// The tick's budget while there is no instance to hold it.
    budget: Budget,
}

impl WasmGame {
    pub fn new(module: Module) -> Self {
        Self { module, instance: None, budget: Budget::start("tick_budget", Duration::ZERO) }
    }

    fn call<T: Send>(
        &mut self,
        world: &mut World,
        hook: impl FnOnce(&Hooks, &mut Store<Host>) -> wasmtime::Result<T> + Send,
    ) -> HookResult<T> {
        let instance = self.instance.as_mut().ok_or_else(|| Trap::new("the game isn't loaded"))?;
        Ok(instance.call(world, hook)?)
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
        let budget = self.instance.as_mut().map_or(&mut self.budget, Instance::budget);
        *budget = Budget::start("tick_budget", self.module.linked.config.tick_budget);
    }

    fn on_load(&mut self, world: &mut World, reason: LoadReason) -> HookResult {
        if let Some(mut failed) = self.instance.take() {
            self.budget = *failed.budget();
        }
        self.budget.pause();
        let mut instance = Instance::new(&self.module.linked, world)?;
        instance
            .call(world, |hooks, store| hooks.setup.call_on_load(store, reason as u32))?
            .map_err(refusal)?;
        // The hooks that a fresh `on-load` sets off are part of loading.
        if reason != LoadReason::Fresh {
            self.budget.resume();
            *instance.budget() = self.budget;
            // Earlier attempts have used some of it, so it may end before the watchdog's next round.
            self.module.linked.watchdog.wake_within(self.budget.remaining().unwrap_or_default());
        }
        self.instance = Some(instance);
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
