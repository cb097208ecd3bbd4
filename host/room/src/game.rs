//! The rules of a room, as the room sees them.

use std::time::Duration;

use tickhost_schema::{
    CommandId, EntityId, Error, KindId, LetterId, RequestId, Schema, SessionId, SignalId, TimerId, Value,
};
use tickhost_wire::CloseCode;

use crate::outside::Outcome;
use crate::{ContactReport, World};

pub type HookResult<T = ()> = Result<T, Failure>;

/// The hooks of `wit/hooks.wit`, which documents each. A room calls only those that the schema asks for.
///
/// Keep state in the [`World`]: what a game holds itself is not rolled back.
#[allow(unused_variables)]
pub trait Game: Send {
    fn schema(&self) -> &Schema;

    /// A tick starts. Its hooks, and those of its reruns, share one budget.
    fn renew_budget(&mut self) {}

    /// Another module's hook comes next, or this one's again. A mod's budget starts out paused.
    fn set_budget_running(&mut self, running: bool) {}

    /// What a recording keeps of the game, and gives to the [`Loader`](crate::Loader) of a replay.
    fn code(&self) -> &[u8] {
        &[]
    }

    /// What its instance holds.
    fn memory_bytes(&self) -> usize {
        0
    }

    /// Forget everything: this is a new instance. `on_migrate` and `on_load` follow.
    fn restart(&mut self, world: &mut World) -> HookResult {
        Ok(())
    }

    /// No hook comes before the next `restart`, so what the instance holds can go.
    fn unload(&mut self) {}

    fn on_migrate(&mut self, world: &mut World, migration: u32, leftovers: &[Leftover]) -> HookResult {
        Ok(())
    }

    fn on_hand_over(&mut self, world: &mut World) -> HookResult<Vec<u8>> {
        Ok(Vec::new())
    }

    fn on_load(&mut self, world: &mut World, reason: LoadReason) -> HookResult {
        Ok(())
    }

    fn on_frame(&mut self, world: &mut World, elapsed: f64) -> HookResult {
        Ok(())
    }

    fn on_tick_start(&mut self, world: &mut World, dt: f64) -> HookResult {
        Ok(())
    }

    /// An error refuses the client, and undoes what the hook did.
    fn on_connect(&mut self, world: &mut World, session: SessionId) -> HookResult<Admission> {
        Ok(Admission::Admit)
    }

    fn on_disconnect(&mut self, world: &mut World, session: SessionId, reason: CloseCode) -> HookResult {
        Ok(())
    }

    /// Returns the reply, if the command declares one. An error goes to the sender, and undoes what
    /// the hook did.
    fn on_command(
        &mut self,
        world: &mut World,
        session: SessionId,
        command: CommandId,
        target: EntityId,
        payload: Value,
    ) -> HookResult<Option<Value>> {
        Ok(None)
    }

    fn on_message(&mut self, world: &mut World, session: SessionId, bytes: &[u8]) -> HookResult {
        Ok(())
    }

    fn on_datagram(&mut self, world: &mut World, session: SessionId, bytes: &[u8]) -> HookResult {
        Ok(())
    }

    fn on_away(&mut self, world: &mut World, session: SessionId) -> HookResult {
        Ok(())
    }

    fn on_back(&mut self, world: &mut World, session: SessionId) -> HookResult {
        Ok(())
    }

    fn on_timer(
        &mut self,
        world: &mut World,
        timer: TimerId,
        handle: u64,
        entity: EntityId,
        payload: Value,
    ) -> HookResult {
        Ok(())
    }

    /// `sender` is `game` or a mod's name.
    fn on_signal(&mut self, world: &mut World, signal: SignalId, sender: &str, payload: Value) -> HookResult {
        Ok(())
    }

    fn on_answer(
        &mut self,
        world: &mut World,
        request: RequestId,
        handle: u64,
        context: Value,
        outcome: &Outcome,
    ) -> HookResult {
        Ok(())
    }

    /// Returns the reply, if the letter declares one. An error goes to the sender, and undoes what the hook did.
    fn on_letter(
        &mut self,
        world: &mut World,
        letter: LetterId,
        sender: &str,
        payload: Value,
    ) -> HookResult<Option<Value>> {
        Ok(None)
    }

    fn tick(&mut self, world: &mut World, kind: KindId, dt: f64) -> HookResult {
        Ok(())
    }

    fn on_tick(&mut self, world: &mut World, dt: f64) -> HookResult {
        Ok(())
    }

    fn on_contact(&mut self, world: &mut World, kind: KindId, contacts: &[ContactReport]) -> HookResult {
        Ok(())
    }

    fn on_contacts(&mut self, world: &mut World, contacts: &[ContactReport]) -> HookResult {
        Ok(())
    }

    fn on_tick_end(&mut self, world: &mut World, dt: f64) -> HookResult {
        Ok(())
    }

    fn on_spawn(&mut self, world: &mut World, kind: KindId, ids: &[EntityId]) -> HookResult {
        Ok(())
    }

    fn on_remove(&mut self, world: &mut World, kind: KindId, ids: &[EntityId]) -> HookResult {
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadReason {
    /// The room is new and empty, or this mod is new to it.
    Fresh = 0,
    /// The world is as it was before a tick that failed, in this game or in the one that had replaced it.
    Recovered = 1,
    /// The world is as another game left it.
    Swapped = 2,
    /// The world comes from a [`Snapshot`](crate::Snapshot).
    Restored = 3,
}

/// An old value that one of the schema's migrations asks for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Leftover {
    /// None for world data, and for a timer that had no entity.
    pub entity: EntityId,
    pub owner: SessionId,
    /// Both are zero but for a timer.
    pub remaining: Duration,
    pub interval: Duration,
    pub value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Admission {
    Admit,
    /// The session waits for [`World::admit`], [`World::kick`] or the time-out.
    Hold,
}

/// Why a hook didn't succeed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    /// The game said no. From a hook that has nobody to tell, this counts as a trap.
    #[error(transparent)]
    Error(#[from] Error),
    #[error(transparent)]
    Trap(#[from] Trap),
}

/// The game broke, so its tick is rolled back.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Trap {
    /// The cause on the first line, then any backtrace. It holds text from the game.
    pub message: String,
    /// Whether the tick's budget is gone, so that the tick can't run again.
    pub budget_spent: bool,
}

impl Trap {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), budget_spent: false }
    }

    pub fn out_of_budget(message: impl Into<String>) -> Self {
        Self { message: message.into(), budget_spent: true }
    }
}

impl Failure {
    pub(crate) fn into_trap(self, hook: &str) -> Trap {
        match self {
            Self::Error(error) => Trap::new(format!("{hook} returned an error: {error}")),
            Self::Trap(trap) => Trap { message: format!("{hook}: {}", trap.message), ..trap },
        }
    }
}
