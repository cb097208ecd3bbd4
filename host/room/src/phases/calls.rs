//! Calls into the modules: counted for replays, and each on its own budget.

use super::{Attempt, Fault, Step};
use crate::laps::Laps;
use crate::{Failure, Game, HookResult, Trap, World};

/// Counts a tick's calls into the game, so that a replay can fail the same one.
#[derive(Default)]
pub(crate) struct Calls {
    count: u32,
    imposed: Vec<CallTrap>,
    pub trapped: Vec<CallTrap>,
    /// The count at [`Calls::begin_play`].
    before_play: u32,
    /// To impose, counted from there.
    overruns: Vec<CallTrap>,
    pub laps: Laps,
}

/// Which of a tick's calls trapped, from 1, and how.
pub(crate) type CallTrap = (u32, Trap);

impl Calls {
    pub fn imposing(imposed: Vec<CallTrap>, overruns: Vec<CallTrap>) -> Self {
        Self { imposed, overruns, ..Self::default() }
    }

    /// The calls of a hand-over, a migration or a refused swap are over. Another build wouldn't get the same.
    pub fn begin_play(&mut self) {
        self.before_play = self.count;
        self.imposed
            .extend(self.overruns.drain(..).map(|(call, trap)| (call.saturating_add(self.count), trap)));
    }

    /// The traps that were for time, counted from [`Calls::begin_play`].
    pub fn overruns(&self) -> Vec<CallTrap> {
        let late = self.trapped.iter().filter(|(call, trap)| trap.budget_spent && *call > self.before_play);
        late.map(|(call, trap)| (call - self.before_play, trap.clone())).collect()
    }
}

impl Attempt<'_> {
    /// Calls a hook, and then those that it sets off. A mod answers for all that it sets off.
    pub(super) fn hook(
        &mut self,
        module: usize,
        name: &'static str,
        call: impl FnOnce(&mut dyn Game, &mut World) -> HookResult,
    ) -> Step {
        self.call(module, call).map_err(fault(module, name))?;
        self.settle().map_err(|fault| fault.or_by(module))
    }

    /// Module 0 is the game.
    pub(super) fn call<T>(
        &mut self,
        module: usize,
        call: impl FnOnce(&mut dyn Game, &mut World) -> HookResult<T>,
    ) -> HookResult<T> {
        let Calls { count, imposed, trapped, laps, .. } = self.calls;
        *count = count.saturating_add(1);
        let result = match (imposed.iter().find(|imposed| imposed.0 == *count), module.checked_sub(1)) {
            (Some((_, trap)), _) => Err(trap.clone().into()),
            (None, None) => call(&mut *self.rules.game, self.world),
            (None, Some(index)) => {
                let (it, started, pending) =
                    (&mut self.rules.mods[index], laps.now(), self.world.pending.len());
                self.rules.game.set_budget_running(false);
                it.game.set_budget_running(true);
                self.world.enter_mod(module);
                let result = call(&mut *it.game, self.world);
                self.world.leave_mod();
                it.game.set_budget_running(false);
                self.rules.game.set_budget_running(true);
                it.time += laps.now().saturating_sub(started);
                self.stirrer = if self.world.pending.len() > pending { module } else { self.stirrer };
                result
            }
        };
        if let Err(Failure::Trap(trap)) = &result {
            trapped.push((*count, trap.clone()));
        }
        result
    }
}

pub(super) fn fault(module: usize, hook: &'static str) -> impl FnOnce(Failure) -> Fault {
    move |failure| Fault::new(module, failure.into_trap(hook))
}
