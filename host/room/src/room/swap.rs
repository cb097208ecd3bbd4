//! One game takes over from another, and gives way to it again if it keeps failing.

use std::sync::Arc;
use std::time::Duration;

use tickhost_schema::migration::{Change, Plan};
use tickhost_schema::{Hook, Schema, SchemaError};

use super::{Room, presentable};
use crate::phases::Attempt;
use crate::registry::Blob;
use crate::world::Rebuilt;
use crate::{Leftover, LoadReason, Rules, TickInput, Trap};

/// Why a game didn't take over. The world and the game that had it are as they were.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SwapError {
    #[error("{0}")]
    Schema(#[from] SchemaError),
    #[error("it would lose data:{}", Change::lines(.0))]
    Loss(Vec<Change>),
    /// The migrated world would break a limit of the room, or a bound of the new schema.
    #[error("the world doesn't fit its schema: {0}")]
    Unfit(String),
    #[error("it failed as it took over: {0}")]
    Trap(Trap),
    #[error("it failed in tick {tick} of its rehearsal: {trap}")]
    Rehearsal { tick: usize, trap: Trap },
    /// It never had its turn.
    #[error("{0}")]
    Cancelled(String),
}

/// What came of a swap, with the differences between the two schemas.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SwapOutcome {
    Done(Vec<Change>),
    /// The game kept failing, and the one before it has the world again.
    WentBack(Vec<Change>),
    Refused(SwapError),
}

pub(super) struct Successor {
    rules: Rules,
    schema: Arc<Schema>,
    plan: Plan,
    reason: LoadReason,
}

pub(super) struct Predecessor {
    way_back: Successor,
    /// The game time after which the way back would drop too much.
    until: Duration,
}

pub(super) fn checked_plan(old: &Schema, new: &Schema, allow_data_loss: bool) -> Result<Plan, SwapError> {
    let plan = Plan::between(old, new);
    let losses: Vec<_> = plan.losses().cloned().collect();
    if allow_data_loss || losses.is_empty() { Ok(plan) } else { Err(SwapError::Loss(losses)) }
}

impl Room {
    /// Makes `rules` take over at the start of the next tick, whose [`TickOutput::swap`](crate::TickOutput::swap)
    /// says how that went. If it fails in loading or in that tick, the present game runs the tick instead.
    ///
    /// It replaces a swap that is waiting. To try the game first, see [`Rehearsal`](crate::Rehearsal).
    pub fn swap(&mut self, rules: impl Into<Rules>, allow_data_loss: bool) -> Result<(), SwapError> {
        let mut rules = rules.into();
        let schema = Arc::new(rules.bind(&self.config)?);
        let plan = checked_plan(self.world.schema(), &schema, allow_data_loss)?;
        self.recorder.iter_mut().for_each(|recorder| recorder.swap(&rules));
        self.successor = Some(Successor { rules, schema, plan, reason: LoadReason::Swapped });
        Ok(())
    }

    pub(super) fn can_go_back(&self) -> bool {
        self.predecessor.as_ref().is_some_and(|predecessor| self.world.time() <= predecessor.until)
    }

    pub(super) fn way_back(&mut self) -> Option<Successor> {
        let due = self.is_failing() && self.can_go_back();
        Some(self.predecessor.take_if(|_| due)?.way_back)
    }

    /// A game that is in trouble has nothing to hand over.
    pub(super) fn hand_over(&mut self) -> Option<Blob> {
        if self.needs_instance || self.is_failing() || !self.world.schema().wants(Hook::OnHandOver) {
            return None;
        }
        self.rules.game.renew_budget();
        let Self { rules, world, queue, calls, .. } = self;
        let bytes = Attempt::new(rules, world, &queue.culprits, calls).hand_over();
        let failed = |trap| {
            self.world.roll_back();
            self.needs_instance = true;
            self.output.traps.push(presentable(trap));
        };
        bytes.map(Blob::from).map_err(failed).ok()
    }

    /// Runs this tick with `next`, and returns whether that succeeded. If not, nothing has changed.
    pub(super) fn take_over(
        &mut self,
        mut next: Successor,
        handover: Option<Blob>,
        input: &TickInput,
        after_failure: bool,
    ) -> bool {
        let old_schema = self.world.schema().clone();
        next.rules.inherit(&self.rules.standings());
        let events = self.queue.portion(after_failure);
        let outcome = if next.schema == old_schema {
            self.first_tick(&mut next, &old_schema, &[], handover, input, events)
        } else {
            self.migrate(&mut next, handover, input, events)
        };
        if let Err(error) = outcome {
            self.world.follow_rules(&self.rules);
            self.output.swap = Some(SwapOutcome::Refused(error));
            return false;
        }
        let Successor { rules, schema, plan, reason } = next;
        let mut old = std::mem::replace(&mut self.rules, rules);
        old.unload();
        let goes_forward = reason == LoadReason::Swapped;
        let may_return = goes_forward && plan.reversible && self.rules.keeps_mods_of(&old);
        self.predecessor = (may_return && !self.is_failing()).then(|| {
            let plan = Plan::between(&schema, &old_schema);
            let period =
                if plan.losses().next().is_some() { self.world.limits.trial_period } else { Duration::MAX };
            let way_back = Successor { rules: old, schema: old_schema, plan, reason: LoadReason::Recovered };
            Predecessor { way_back, until: self.world.time().saturating_add(period) }
        });
        (self.needs_instance, self.failure_score) = (false, 0);
        self.queue.pardon();
        self.output.swap =
            Some(if goes_forward { SwapOutcome::Done } else { SwapOutcome::WentBack }(plan.changes));
        true
    }

    /// The old world stays whole until the new one has had its first tick.
    fn migrate(
        &mut self,
        next: &mut Successor,
        handover: Option<Blob>,
        input: &TickInput,
        events: usize,
    ) -> Result<(), SwapError> {
        let rebuilt = self.world.snapshot().rebuild(next.schema.clone(), &next.plan, &self.config);
        let Rebuilt { mut world, leftovers, dropped } =
            rebuilt.map_err(|error| SwapError::Unfit(error.message))?;
        world.generations = self.world.generations.followed_by(self.world.schema(), &next.schema);
        world.trade_clients(&mut self.world);
        let mut old = std::mem::replace(&mut self.world, world);
        let outcome = self.first_tick(next, old.schema(), &leftovers, handover, input, events);
        if outcome.is_ok() {
            self.world.renew_views();
            self.output.removed.extend(dropped);
        } else {
            old.trade_clients(&mut self.world);
            self.world = old;
        }
        outcome
    }

    /// Input that traps, or that is too much for one budget, must not keep a game out. It then waits for the
    /// next tick.
    fn first_tick(
        &mut self,
        next: &mut Successor,
        old_schema: &Schema,
        leftovers: &[(u32, Vec<Leftover>)],
        handover: Option<Blob>,
        input: &TickInput,
        mut events: usize,
    ) -> Result<(), SwapError> {
        self.world.handover = handover;
        let mut has_played = false;
        loop {
            next.rules.renew_budgets();
            let Self { world, queue, calls, .. } = self;
            let mut attempt = Attempt::new(&mut next.rules, world, &queue.culprits, calls);
            let ran = attempt.load(next.reason, leftovers, &old_schema.mods).and_then(|()| {
                if !std::mem::replace(&mut has_played, true) {
                    attempt.calls.begin_play();
                }
                let timers = attempt.world.due_timers();
                attempt.run(input.dt, input.frame, &queue.events[..events], &timers)
            });
            let Err(fault) = ran else {
                self.queue.commit(events);
                next.rules.forgive_mods();
                return Ok(());
            };
            self.world.roll_back();
            let module = fault.module;
            if module > 0 && next.rules.mods[module - 1].is_old && !next.rules.migrates(module, leftovers) {
                self.output.traps.push(presentable(fault.into_trap(&next.rules)));
                next.rules.bench(module, &mut self.output);
                continue;
            }
            let may_be_input = fault.event.is_some() || fault.trap.budget_spent && has_played;
            if events == 0 || !may_be_input {
                self.world.handover = None;
                return Err(SwapError::Trap(presentable(fault.into_trap(&next.rules))));
            }
            events = 0;
        }
    }
}
