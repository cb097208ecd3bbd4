//! One attempt at a tick: the hooks in their order. In each phase the game goes first, and then each mod.

mod calls;
mod chain;
mod events;
mod loading;
mod outside;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use calls::fault;
pub(crate) use calls::{CallTrap, Calls};
pub(crate) use events::without_game;
use tickhost_schema::mods::Scope;
use tickhost_schema::{Hook, KindId, Schema, SessionId, TimerId};

use crate::laps::Phase;
use crate::{ContactReport, Event, Game, HookResult, Rules, Trap, World};

/// What an attempt runs without, because it made an earlier attempt trap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Culprit {
    /// By its place in the queue.
    Event(usize),
    Timer(u64),
    /// It stays in the world, for a later tick.
    Answer(u64),
    /// A session's `on-disconnect`.
    Farewell(SessionId),
}

pub(crate) struct Fault {
    pub trap: Trap,
    /// Whose fault it is: 0 for the game's.
    pub module: usize,
    /// None if the module failed by itself.
    pub culprit: Option<Culprit>,
    /// The place in the queue of the event that led to it.
    pub event: Option<usize>,
}

impl Fault {
    fn new(module: usize, trap: Trap) -> Self {
        Self { trap, module, culprit: None, event: None }
    }

    /// Blames this module, unless a mod is to blame already.
    fn or_by(self, module: usize) -> Self {
        Self { module: if self.module == 0 { module } else { self.module }, ..self }
    }

    /// Its message then names the mod.
    pub fn into_trap(self, rules: &Rules) -> Trap {
        match &rules.scopes[self.module].name {
            Some(name) => Trap { message: format!("the mod {name}: {}", self.trap.message), ..self.trap },
            None => self.trap,
        }
    }
}

type Step = Result<(), Fault>;

/// Nothing of the game's or of a player's is dropped for a mod's fault.
fn blame(owner: usize, culprit: Culprit) -> impl FnOnce(Fault) -> Fault {
    move |fault| Fault { culprit: fault.culprit.or((fault.module == owner).then_some(culprit)), ..fault }
}

pub(crate) struct Attempt<'a> {
    rules: &'a mut Rules,
    pub world: &'a mut World,
    schema: Arc<Schema>,
    scopes: Arc<[Scope]>,
    culprits: &'a BTreeSet<Culprit>,
    pub calls: &'a mut Calls,
    /// The last mod to have set off other hooks, or 0.
    stirrer: usize,
}

impl<'a> Attempt<'a> {
    pub fn new(
        rules: &'a mut Rules,
        world: &'a mut World,
        culprits: &'a BTreeSet<Culprit>,
        calls: &'a mut Calls,
    ) -> Self {
        let (schema, scopes) = (world.schema().clone(), rules.scopes.clone());
        Self { rules, world, schema, scopes, culprits, calls, stirrer: 0 }
    }

    pub fn run(&mut self, dt: Duration, frame: Option<Duration>, events: &[Event], timers: &[u64]) -> Step {
        let dt = dt.as_secs_f64();
        self.calls.laps.end(Phase::Load);
        if let Some(elapsed) = frame {
            self.each(Hook::OnFrame, "on-frame", |game, world| game.on_frame(world, elapsed.as_secs_f64()))?;
        }
        self.each(Hook::OnTickStart, "on-tick-start", |game, world| game.on_tick_start(world, dt))?;
        for (index, event) in events.iter().enumerate() {
            if self.culprits.contains(&Culprit::Event(index)) {
                without_game(self.world, event, "the game failed on this input");
            } else {
                self.event(event)
                    .map_err(blame(0, Culprit::Event(index)))
                    .map_err(|fault| Fault { event: (fault.module == 0).then_some(index), ..fault })?;
            }
        }
        self.answers()?;
        timers.iter().try_for_each(|&handle| self.timer(handle))?;
        self.calls.laps.end(Phase::Events);
        for (module, scope) in self.scopes.clone().iter().enumerate() {
            for ((kind, declared), in_room) in (0..).map(KindId).zip(&scope.schema.kinds).zip(&scope.kinds) {
                if declared.tick && self.plays(module) && self.world.registry.table(in_room.id).living() > 0 {
                    self.hook(module, "tick", |game, world| game.tick(world, kind, dt))?;
                }
            }
        }
        self.each(Hook::OnTick, "on-tick", |game, world| game.on_tick(world, dt))?;
        self.calls.laps.end(Phase::Game);
        self.collide(dt)?;
        self.each(Hook::OnTickEnd, "on-tick-end", |game, world| game.on_tick_end(world, dt))?;
        self.calls.laps.end(Phase::Collision);
        Ok(())
    }

    fn plays(&self, module: usize) -> bool {
        module == 0 || self.rules.mods[module - 1].plays()
    }

    fn wants(&self, module: usize, hook: Hook) -> bool {
        self.plays(module) && self.scopes[module].schema.wants(hook)
    }

    /// Calls a hook in each module that asks for it.
    fn each(
        &mut self,
        hook: Hook,
        name: &'static str,
        call: impl Fn(&mut dyn Game, &mut World) -> HookResult,
    ) -> Step {
        (0..self.scopes.len()).try_for_each(|module| {
            if self.wants(module, hook) { self.hook(module, name, &call) } else { Ok(()) }
        })
    }

    /// The module that has this one of the room's ids, and its own id for it.
    fn owner_of(&self, id: u32, ids: fn(&Scope) -> &std::ops::Range<u32>) -> (usize, u32) {
        let module = self.scopes.iter().position(|scope| ids(scope).contains(&id)).unwrap_or(0);
        (module, id - ids(&self.scopes[module]).start)
    }

    /// That of a mod which doesn't play stays due.
    fn timer(&mut self, handle: u64) -> Step {
        let Some(sort) = self.world.timer_sort(handle) else { return Ok(()) };
        let ((module, own), culprit) = (self.owner_of(sort.0, |scope| &scope.timers), Culprit::Timer(handle));
        let is_culprit = self.culprits.contains(&culprit);
        if (is_culprit || self.plays(module))
            && let Some(timer) = self.world.fire_timer_of(if is_culprit { 0 } else { module }, handle)
            && !is_culprit
        {
            let payload = self.schema.timers[sort.0 as usize].ty.shallow(&timer.payload);
            self.hook(module, "on-timer", |game, world| {
                game.on_timer(world, TimerId(own), handle, timer.entity, payload)
            })
            .map_err(blame(module, culprit))?;
        }
        Ok(())
    }

    fn collide(&mut self, dt: f64) -> Step {
        let all = self.world.collide(dt as f32);
        if all.is_empty() {
            return Ok(());
        }
        let scopes = self.scopes.clone();
        for (module, scope) in scopes.iter().enumerate() {
            if self.plays(module) && scope.schema.kinds.iter().any(|kind| !kind.contacts.is_empty()) {
                self.contacts_by_kind(module, scope, &all)?;
            }
        }
        if self.wants(0, Hook::OnContacts) {
            self.hook(0, "on-contacts", |game, world| game.on_contacts(world, &all))?;
        }
        for (module, scope) in scopes.iter().enumerate().skip(1) {
            let knows = |report: &&ContactReport| {
                scope.own_id(report.kind).or(scope.own_id(report.other_kind)).is_some()
            };
            let known = all
                .iter()
                .take(if self.wants(module, Hook::OnContacts) { all.len() } else { 0 })
                .filter(knows);
            let known: Vec<_> = known.map(|report| report.seen_by(scope)).collect();
            if !known.is_empty() {
                self.hook(module, "on-contacts", |game, world| game.on_contacts(world, &known))?;
            }
        }
        Ok(())
    }

    fn contacts_by_kind(&mut self, module: usize, scope: &Scope, all: &[ContactReport]) -> Step {
        let wanted = |report: &ContactReport| {
            scope
                .own_id(report.kind)
                .is_some_and(|kind| scope.schema.kinds[kind.0 as usize].contacts.contains(&report.phase))
        };
        let sides = all.iter().flat_map(|report| [*report, report.flipped()]).filter(wanted);
        let mut sides: Vec<_> = sides.map(|report| report.seen_by(scope)).collect();
        sides.sort_by_key(|report| report.kind);
        for batch in sides.chunk_by(|a, b| a.kind == b.kind) {
            let living: Vec<_> =
                batch.iter().filter(|report| self.world.kind_of(report.entity).is_some()).copied().collect();
            if !living.is_empty() {
                self.hook(module, "on-contact", |game, world| {
                    game.on_contact(world, batch[0].kind, &living)
                })?;
            }
        }
        Ok(())
    }
}
