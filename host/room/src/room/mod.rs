//! A room: ticks as transactions, and what happens when one fails.

mod rehearsal;
mod start;
mod swap;

use std::time::Duration;

pub use rehearsal::Rehearsal;
pub use start::StartError;
use swap::{Predecessor, Successor};
pub use swap::{SwapError, SwapOutcome};
use tickhost_schema::SessionId;
use tickhost_wire::{Close, CloseCode, Receipt, Status};

use crate::laps::{Laps, Phase};
use crate::phases::{Attempt, Calls, Fault, without_game};
use crate::queue::Queue;
use crate::recording::Recorder;
use crate::rules::{FAILURE_SCORE, MAX_SCORE};
use crate::world::{Standing, printable};
use crate::{
    Event, FrameBuffers, Limits, Link, LoadReason, ModReport, RoomConfig, Rules, Scene, SessionView,
    Snapshot, TickInput, TickOutput, Trap, World,
};

const MAX_RERUNS: usize = 2;
const MAX_TRAP_BYTES: usize = 16 << 10;
const PAUSED: &str = "the game keeps failing, so it is paused";

/// A game and its world.
///
/// ```
/// use tickhost_room::{Event, Game, Room, RoomConfig};
/// use tickhost_schema::{Schema, SessionId};
/// use tickhost_wire::{Hello, Mirror};
///
/// struct Lobby(Schema);
/// impl Game for Lobby {
///     fn schema(&self) -> &Schema {
///         &self.0
///     }
/// }
///
/// let game = Lobby(Schema::parse(r#"{"name": "lobby"}"#)?);
/// let mut room = Room::new(Box::new(game), RoomConfig::default())?;
/// room.tick(vec![Event::Connect(SessionId(1), Hello::new("Ada").into())]);
///
/// let mut messages = Vec::new();
/// room.deliver(|_session, message| messages.push(message.to_vec()));
/// assert_eq!(Mirror::new(&messages[0])?.schema().name, "lobby");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Room {
    rules: Rules,
    world: World,
    config: RoomConfig,
    output: TickOutput,
    buffers: FrameBuffers,

    queue: Queue,
    pub(crate) calls: Calls,
    needs_instance: bool,
    failure_score: u32,

    /// Takes over in the next tick.
    successor: Option<Successor>,
    predecessor: Option<Predecessor>,
    rehearsal: Option<Rehearsal>,
    recorder: Option<Recorder>,
}

impl Room {
    fn assemble(rules: Rules, world: World, config: RoomConfig) -> Self {
        Self {
            rules,
            world,
            config,
            output: TickOutput::default(),
            buffers: FrameBuffers::default(),
            queue: Queue::default(),
            calls: Calls::default(),
            needs_instance: false,
            failure_score: 0,
            successor: None,
            predecessor: None,
            rehearsal: None,
            recorder: None,
        }
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// The length of a tick at the room's rate.
    pub fn dt(&self) -> Duration {
        self.world.period()
    }

    /// What the last tick did.
    pub fn output(&self) -> &TickOutput {
        &self.output
    }

    /// A paused room keeps its state and its clients, calls no hook, and lets nobody in.
    pub fn is_paused(&self) -> bool {
        self.is_failing() && !self.can_go_back()
    }

    /// Whether the next tick begins with a new instance.
    pub fn will_load(&self) -> bool {
        let awaits_mod = self.rules.mods.iter().any(|it| it.plays() && !it.is_loaded);
        self.successor.is_some() || (self.needs_instance || awaits_mod) && !self.is_paused()
    }

    /// About how much memory the game's instance takes, and the host on its behalf.
    pub fn memory_bytes(&self) -> usize {
        let queued: usize = self.queue.events.iter().map(Event::weight).sum();
        self.rules.memory_bytes() + self.world.memory_bytes() + queued
    }

    /// The memory of the game's instance and of those of its mods.
    pub fn guest_memory_bytes(&self) -> usize {
        self.rules.memory_bytes()
    }

    /// In their order.
    pub fn mods(&self) -> impl Iterator<Item = ModReport<'_>> {
        self.rules.reports()
    }

    fn is_failing(&self) -> bool {
        self.failure_score >= MAX_SCORE
    }

    /// The world as of the last tick, with the kinds that aren't persistent. It copies every column.
    pub fn snapshot(&self) -> Snapshot {
        self.world.snapshot()
    }

    /// What has been added to the recording since the last call. See [`RoomConfig::record`].
    pub fn take_recording(&mut self) -> Vec<u8> {
        self.recorder.as_mut().map(Recorder::take).unwrap_or_default()
    }

    pub fn stop_recording(&mut self) {
        self.recorder = None;
    }

    /// [`Room::step`] at the room's rate, with a UTC clock that follows game time.
    pub fn tick(&mut self, events: Vec<Event>) -> &TickOutput {
        self.step(self.next_input(events))
    }

    fn next_input(&self, events: Vec<Event>) -> TickInput {
        let (time, dt) = (self.world.time(), self.dt());
        let elapsed_ms = time.saturating_add(dt).as_millis() - time.as_millis();
        TickInput {
            utc_ms: self.world.utc_ms().saturating_add(elapsed_ms as u64),
            ..TickInput::new(dt, events)
        }
    }

    /// Runs one tick. Take its frames with [`Room::deliver`] or [`Room::frames`] before the next step,
    /// which drops those that weren't taken.
    pub fn step(&mut self, mut input: TickInput) -> &TickOutput {
        self.deliver(|_, _| {});
        let (was_paused, after_failure) = (self.is_paused(), self.output.failed);
        self.output.reset(self.world.tick() + 1);
        self.calls = Calls::imposing(std::mem::take(&mut input.traps), std::mem::take(&mut input.overruns));
        self.rules.mods.iter_mut().for_each(|it| (it.time, it.traps) = Default::default());
        self.calls.laps = Laps::start(self.config.stopwatch);
        let may_load = !self.config.defer_loading || self.will_load();
        self.recorder.iter_mut().for_each(|recorder| recorder.begin_tick(&input));

        let successor = self.successor.take().or_else(|| self.way_back());
        let handover = if successor.is_some() || input.rehearse { self.hand_over() } else { None };
        self.rehearsal = input.rehearse.then(|| Rehearsal::of(self, handover.clone(), &input));
        let stands_still = was_paused && successor.is_none();
        self.world.begin_tick(if stands_still { Duration::ZERO } else { input.dt }, input.utc_ms);
        self.enqueue(std::mem::take(&mut input.events));

        let swapped = successor.is_some_and(|next| self.take_over(next, handover, &input, after_failure));
        if !swapped && was_paused {
            self.world.stand_still();
        } else if !swapped {
            self.output.failed = self.is_failing()
                || self.needs_instance && !may_load
                || !self.run(input.dt, input.frame, after_failure, may_load);
        }
        self.finish_tick(was_paused);
        &self.output
    }

    fn finish_tick(&mut self, was_paused: bool) {
        self.calls.laps.end(Phase::Load);
        let paused = self.is_paused();
        self.output.paused = paused && !was_paused;
        if self.output.paused {
            self.dismiss_held();
        }
        if paused {
            self.queue.events.drain(..).for_each(|event| without_game(&mut self.world, &event, PAUSED));
            self.queue = Queue::default();
        }
        self.world.commit(&mut self.output);
        for &id in &self.output.joined {
            if self.world.is_away(id) == Ok(true) {
                self.world.replication.view_mut(id).into_iter().for_each(SessionView::detach);
            }
        }
        if paused != was_paused {
            let reason = if paused { PAUSED } else { "" }.into();
            let stage = &mut self.world.replication.stage;
            (stage.status, stage.status_changed) = (Status { paused, reason }, true);
        }
        for (session, _) in &self.output.closed {
            self.queue.forget(*session);
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.end_tick(&self.calls.trapped, self.world.hash());
        }
        self.calls.laps.end(Phase::Commit);
        self.output.times = self.calls.laps.times;
        if !self.output.traps.is_empty() {
            self.rehearsal.iter_mut().for_each(Rehearsal::drop_events);
        }
    }

    /// Gives `send` each session's messages for the last tick, in order.
    pub fn deliver(&mut self, mut send: impl FnMut(SessionId, &[u8])) {
        let (scene, views) = self.world.frames();
        for view in views {
            let session = view.session();
            view.advance(&scene, &mut self.buffers, Link::default(), |_, message| send(session, message));
        }
    }

    /// The parts of [`Room::deliver`], to spread over threads. The views are by rising session.
    pub fn frames(&mut self) -> (Scene<'_>, &mut [SessionView]) {
        self.world.frames()
    }

    /// Takes a client's word on what it has had. That shapes its later frames, and never the world. The error is what
    /// to end the session with.
    pub fn acknowledge(&mut self, session: SessionId, receipt: &Receipt) -> Result<(), Close> {
        let tick = self.world.tick();
        self.world.replication.view_mut(session).map_or(Ok(()), |view| view.acknowledge(receipt, tick))
    }

    fn enqueue(&mut self, events: Vec<Event>) {
        for event in &events {
            match event {
                Event::Connect(SessionId(id), _) | Event::Arrive(SessionId(id), _)
                    if *id <= tickhost_schema::EntityId::MAX.0 =>
                {
                    self.world.next_session = self.world.next_session.max(id + 1);
                }
                Event::Away(id, _) => {
                    self.world.replication.view_mut(*id).into_iter().for_each(SessionView::detach)
                }
                Event::Resume(id, resume) => self.world.reconnect_view(*id, resume),
                _ => {}
            }
        }
        self.output.closed.extend(self.queue.extend(events, self.world.limits.max_queue_bytes));
        let Limits { hold_timeout, max_total_in_view, .. } = self.world.limits;
        for (&id, session) in &self.world.sessions {
            if matches!(session.standing, Standing::Held(since) if self.world.time().saturating_sub(since) >= hold_timeout)
            {
                let reason = format!("the game didn't let you in: hold_timeout is {hold_timeout:?}");
                self.queue.events.push(Event::Disconnect(id, Close::new(CloseCode::TIMED_OUT, reason)));
            }
        }
        for id in self.world.overdue_sessions() {
            if !self.queue.events.iter().any(|event| matches!(event, Event::Resume(back, _) if *back == id)) {
                let reason = format!("it didn't come back within {:?}", self.world.grace());
                self.queue.events.push(Event::Disconnect(id, Close::new(CloseCode::LOST, reason)));
            }
        }
        for view in self.world.replication.views.iter().filter(|view| view.has_overflowed()) {
            let reason = format!("you see more than your share: max_total_in_view is {max_total_in_view}");
            self.queue.events.push(Event::Disconnect(view.session(), Close::new(CloseCode::FULL, reason)));
        }
    }

    /// A paused game admits nobody, and its time stands still, so a held session would wait for ever.
    fn dismiss_held(&mut self) {
        let held = self.world.sessions.iter().filter(|(_, session)| session.standing != Standing::Joined);
        self.queue
            .events
            .extend(held.map(|(&id, _)| Event::Disconnect(id, Close::new(CloseCode::GAME_FAILED, PAUSED))));
    }

    /// Returns whether an attempt succeeded.
    fn run(&mut self, dt: Duration, frame: Option<Duration>, after_failure: bool, may_load: bool) -> bool {
        let timers = self.world.due_timers();
        self.rules.renew_budgets();
        self.calls.begin_play();
        let (mut scored, mut rerun) = (false, 0);
        while rerun <= MAX_RERUNS {
            let count = self.queue.portion(after_failure || rerun == MAX_RERUNS);
            let known = self.world.schema().clone();
            let mut attempt =
                Attempt::new(&mut self.rules, &mut self.world, &self.queue.culprits, &mut self.calls);
            let loaded = match self.needs_instance {
                true => attempt.load(LoadReason::Recovered, &[], &known.mods),
                false => attempt.load_returning_mods(),
            };
            let has_instance = loaded.is_ok();
            let Err(fault) =
                loaded.and_then(|()| attempt.run(dt, frame, &self.queue.events[..count], &timers))
            else {
                self.queue.commit(count);
                self.needs_instance = false;
                self.failure_score = self.failure_score.saturating_sub(1);
                self.rules.forgive_mods();
                return true;
            };
            self.world.roll_back();
            self.needs_instance = true;
            let Fault { module, culprit, event, trap: Trap { budget_spent, .. } } = fault;
            self.output.traps.push(presentable(fault.into_trap(&self.rules)));
            if module > 0 {
                self.queue.culprits.extend(culprit);
                self.rules.bench(module, &mut self.output);
                if may_load { continue } else { break }
            }
            rerun += 1;
            if budget_spent && has_instance && self.queue.excuse_overrun(event, count) {
                break;
            }
            self.queue.culprits.extend(culprit);
            match event {
                Some(place) => self.queue.blame(place),
                None if std::mem::replace(&mut scored, true) => {}
                None => self.failure_score += FAILURE_SCORE,
            }
            if culprit.is_none() || budget_spent || self.is_failing() || !may_load {
                break;
            }
        }
        self.world.skip_random();
        false
    }
}

/// A trap's message comes partly from the game, so it is bounded and made safe to print.
pub(crate) fn presentable(trap: Trap) -> Trap {
    let message = &trap.message[..trap.message.floor_char_boundary(MAX_TRAP_BYTES)];
    Trap { message: message.lines().map(printable).collect::<Vec<_>>().join("\n"), ..trap }
}
