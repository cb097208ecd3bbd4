//! One attempt at a tick: the hooks in their order, and what each sets off.

mod events;

use std::collections::BTreeSet;
use std::time::Duration;

pub(crate) use events::without_game;
use tickhost_schema::{Hook, KindId, Schema, SessionId};

use crate::laps::{Laps, Phase};
use crate::registry::{Life, Place};
use crate::{ContactReport, Event, Failure, Game, HookResult, Leftover, LoadReason, Rules, Trap, World};

/// What an attempt runs without, because it made an earlier attempt trap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Culprit {
    /// By its place in the queue.
    Event(usize),
    Timer(u64),
    /// A session's `on-disconnect`.
    Farewell(SessionId),
}

pub(crate) struct Fault {
    pub trap: Trap,
    /// None if the game failed by itself.
    pub culprit: Option<Culprit>,
    /// The place in the queue of the event that led to it.
    pub event: Option<usize>,
}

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

/// How much one call of `on-migrate` gets, so that no size of world overruns the game's memory.
const LEFTOVER_BYTES_PER_CALL: usize = 1 << 20;

type Step = Result<(), Fault>;

fn fault(hook: &'static str) -> impl FnOnce(Failure) -> Fault {
    move |failure| Fault { trap: failure.into_trap(hook), culprit: None, event: None }
}

fn blame(culprit: Culprit) -> impl FnOnce(Fault) -> Fault {
    move |fault| Fault { culprit: fault.culprit.or(Some(culprit)), ..fault }
}

pub(crate) struct Attempt<'a> {
    pub rules: &'a mut Rules,
    pub world: &'a mut World,
    pub schema: &'a Schema,
    pub culprits: &'a BTreeSet<Culprit>,
    pub calls: &'a mut Calls,
}

impl Attempt<'_> {
    /// Gives the world a new instance of the game, whatever the reason.
    pub fn load(&mut self, reason: LoadReason, leftovers: &[(u32, Vec<Leftover>)]) -> Step {
        self.world.maps = self.rules.maps.clone();
        self.hook("on-load", |game, world| game.restart(world))?;
        for (migration, all) in leftovers {
            let largest = all.iter().map(Leftover::weight).max().unwrap_or(1);
            for some in all.chunks(LEFTOVER_BYTES_PER_CALL.div_ceil(largest)) {
                self.hook("on-migrate", |game, world| game.on_migrate(world, *migration, some))?;
            }
        }
        // If the old plan doesn't fit the map any more, the game may yet build another.
        _ = self.world.follow_map();
        self.hook("on-load", |game, world| game.on_load(world, reason))?;
        self.world.follow_map().map_err(|error| Fault {
            trap: Trap::new(format!("the world's map can't be built again: {error}")),
            culprit: None,
            event: None,
        })?;
        self.settle()
    }

    /// It comes first in its tick, and leaves no trace, since the swap may yet be refused.
    pub fn hand_over(&mut self) -> Result<Vec<u8>, Trap> {
        let savepoint = self.world.savepoint();
        let bytes = self.call(|game, world| game.on_hand_over(world));
        self.world.roll_back_to(savepoint);
        self.world.roll_back_counters();
        bytes.map_err(|failure| failure.into_trap("on-hand-over"))
    }

    pub fn run(&mut self, dt: Duration, frame: Option<Duration>, events: &[Event], timers: &[u64]) -> Step {
        let dt = dt.as_secs_f64();
        self.calls.laps.end(Phase::Load);
        if let Some(elapsed) = frame.filter(|_| self.schema.wants(Hook::OnFrame)) {
            self.hook("on-frame", |game, world| game.on_frame(world, elapsed.as_secs_f64()))?;
        }
        if self.schema.wants(Hook::OnTickStart) {
            self.hook("on-tick-start", |game, world| game.on_tick_start(world, dt))?;
        }
        for (index, event) in events.iter().enumerate() {
            if self.culprits.contains(&Culprit::Event(index)) {
                without_game(self.world, event, "the game failed on this input");
            } else {
                self.event(event)
                    .map_err(blame(Culprit::Event(index)))
                    .map_err(|fault| Fault { event: Some(index), ..fault })?;
            }
        }
        for &handle in timers {
            if let Some(timer) = self.world.fire_timer(handle)
                && !self.culprits.contains(&Culprit::Timer(handle))
            {
                let payload = self.schema.timers[timer.sort.0 as usize].ty.shallow(&timer.payload);
                self.hook("on-timer", |game, world| {
                    game.on_timer(world, timer.sort, handle, timer.entity, payload)
                })
                .map_err(blame(Culprit::Timer(handle)))?;
            }
        }
        self.calls.laps.end(Phase::Events);
        for (kind, declared) in (0..).map(KindId).zip(&self.schema.kinds) {
            if declared.tick && self.world.registry.table(kind).living() > 0 {
                self.hook("tick", |game, world| game.tick(world, kind, dt))?;
            }
        }
        if self.schema.wants(Hook::OnTick) {
            self.hook("on-tick", |game, world| game.on_tick(world, dt))?;
        }
        self.calls.laps.end(Phase::Game);
        self.collide(dt)?;
        if self.schema.wants(Hook::OnTickEnd) {
            self.hook("on-tick-end", |game, world| game.on_tick_end(world, dt))?;
        }
        self.calls.laps.end(Phase::Collision);
        Ok(())
    }

    fn collide(&mut self, dt: f64) -> Step {
        let all = self.world.collide(dt as f32);
        let wanted = |report: &ContactReport| {
            self.schema.kinds[report.kind.0 as usize].contacts.contains(&report.phase)
        };
        let mut sides = Vec::new();
        if self.schema.kinds.iter().any(|kind| !kind.contacts.is_empty()) {
            sides.extend(all.iter().flat_map(|report| [*report, report.flipped()]).filter(wanted));
            sides.sort_by_key(|report| report.kind);
        }
        for batch in sides.chunk_by(|a, b| a.kind == b.kind) {
            let living: Vec<_> =
                batch.iter().filter(|report| self.world.kind_of(report.entity).is_some()).copied().collect();
            if !living.is_empty() {
                self.hook("on-contact", |game, world| game.on_contact(world, batch[0].kind, &living))?;
            }
        }
        if self.schema.wants(Hook::OnContacts) && !all.is_empty() {
            self.hook("on-contacts", |game, world| game.on_contacts(world, &all))?;
        }
        Ok(())
    }

    fn hook(
        &mut self,
        name: &'static str,
        call: impl FnOnce(&mut dyn Game, &mut World) -> HookResult,
    ) -> Step {
        self.call(call).map_err(fault(name))?;
        self.settle()
    }

    fn call<T>(&mut self, call: impl FnOnce(&mut dyn Game, &mut World) -> HookResult<T>) -> HookResult<T> {
        let Calls { count, imposed, trapped, .. } = self.calls;
        *count = count.saturating_add(1);
        let result = match imposed.iter().find(|imposed| imposed.0 == *count) {
            Some((_, trap)) => Err(trap.clone().into()),
            None => call(&mut *self.rules.game, self.world),
        };
        if let Err(Failure::Trap(trap)) = &result {
            trapped.push((*count, trap.clone()));
        }
        result
    }

    /// Runs the hooks that the last one caused, and those that they cause.
    fn settle(&mut self) -> Step {
        let limit = self.world.limits.max_hook_chain;
        for _ in 0..limit {
            if self.world.pending.is_empty() {
                break;
            }
            let spawns = std::mem::take(&mut self.world.pending.spawns);
            self.batches(spawns, Life::Alive)?;
            let removals = std::mem::take(&mut self.world.pending.removals);
            self.batches(removals, Life::Dead)?;
            for session in std::mem::take(&mut self.world.pending.endings) {
                self.farewell(session)?;
            }
        }
        if self.world.pending.is_empty() {
            return Ok(());
        }
        let message = format!("on-spawn and on-remove keep causing one another: max_hook_chain is {limit}");
        Err(Fault { trap: Trap::new(message), culprit: None, event: None })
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
            if life == Life::Dead {
                self.call(|game, world| game.on_remove(world, batch[0].kind, &ids))
                    .map_err(fault("on-remove"))?;
                batch.iter().for_each(|&place| self.world.registry.row_mut(place).life = Life::Dead);
            } else if !ids.is_empty() {
                self.call(|game, world| game.on_spawn(world, batch[0].kind, &ids))
                    .map_err(fault("on-spawn"))?;
            }
        }
        Ok(())
    }

    fn farewell(&mut self, id: SessionId) -> Step {
        let culprit = Culprit::Farewell(id);
        if let Some(close) = self.world.sessions.get(&id).and_then(|session| session.ending.as_ref())
            && self.schema.wants(Hook::OnDisconnect)
            && !self.culprits.contains(&culprit)
        {
            let code = close.code;
            self.call(|game, world| game.on_disconnect(world, id, code))
                .map_err(fault("on-disconnect"))
                .map_err(blame(culprit))?;
        }
        self.world.finish_ending(id);
        Ok(())
    }
}
