//! A room: ticks as transactions, and what happens when one fails.

use std::collections::BTreeSet;
use std::time::Duration;

use tickhost_schema::{MAX_TICK_RATE, SchemaError, SessionId};
use tickhost_wire::{Close, CloseCode, Status};

use crate::phases::{Attempt, Fault, without_game};
use crate::queue::Queue;
use crate::world::{Standing, printable};
use crate::{
    Event, FrameBuffers, Game, Limits, LoadReason, LogLine, RoomConfig, Scene, SessionView, TickInput,
    TickOutput, Trap, World,
};

/// A room has one schema for life, so there is one generation.
pub(crate) const GENERATION: u32 = 1;

const MAX_RERUNS: usize = 2;
/// A tick with a failure of the game's own adds this to its score, and a good tick takes 1 off. So five failures
/// in a row pause it, and so does a steady failure of more than one tick in five.
const FAILURE_SCORE: u32 = 4;
const PAUSE_SCORE: u32 = 20;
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
    game: Box<dyn Game>,
    world: World,
    dt: Duration,
    output: TickOutput,
    buffers: FrameBuffers,

    queue: Queue,
    needs_instance: bool,
    failure_score: u32,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    #[error("the game's schema is wrong: {0}")]
    Schema(#[from] SchemaError),
    #[error("the game has no setting {key:?}; it has {known}")]
    Setting { key: String, known: String },
    #[error("the tick rate must be from 0.01 to {MAX_TICK_RATE}, not {0}")]
    TickRate(f64),
    #[error("the game didn't start: {trap}")]
    Load { trap: Trap, logs: Vec<LogLine> },
}

impl Room {
    /// Runs `on-load`. [`Room::output`] then has what that did, as tick 0.
    pub fn new(mut game: Box<dyn Game>, config: RoomConfig) -> Result<Self, StartError> {
        let mut schema = game.schema().clone();
        schema.validate()?;
        schema.tick_rate = config.tick_rate.unwrap_or(schema.tick_rate);
        if schema.tick_rate.is_nan() || schema.validate().is_err() {
            return Err(StartError::TickRate(schema.tick_rate));
        }
        if let Some(known) = &schema.settings
            && let Some(key) = config.settings.keys().find(|key| !known.contains(key))
        {
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            return Err(StartError::Setting { key: key.clone(), known });
        }
        // Rounded up, so that `rate` ticks are never less than a second.
        let dt = Duration::from_nanos((1e9 / schema.rate()).ceil() as u64);
        let mut world = World::new(schema.into(), config).map_err(|error| SchemaError(error.message))?;
        world.replication.stage.seconds_per_tick = dt.as_secs_f64();

        let (schema, culprits) = (world.schema().clone(), BTreeSet::new());
        game.renew_budget();
        let mut attempt =
            Attempt { game: &mut *game, world: &mut world, schema: &schema, culprits: &culprits };
        if let Err(fault) = attempt.load(LoadReason::Fresh) {
            return Err(StartError::Load { trap: presentable(fault.trap), logs: world.take_logs() });
        }
        let mut output = TickOutput::default();
        world.commit(&mut output);
        Ok(Self {
            game,
            world,
            dt,
            output,
            buffers: FrameBuffers::default(),
            queue: Queue::default(),
            needs_instance: false,
            failure_score: 0,
        })
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// The length of a tick at the room's rate.
    pub fn dt(&self) -> Duration {
        self.dt
    }

    /// What the last tick did.
    pub fn output(&self) -> &TickOutput {
        &self.output
    }

    /// A paused room keeps its state and its clients, calls no hook, and lets nobody in.
    pub fn is_paused(&self) -> bool {
        self.failure_score >= PAUSE_SCORE
    }

    /// [`Room::step`] at the room's rate, with a UTC clock that follows game time.
    pub fn tick(&mut self, events: Vec<Event>) -> &TickOutput {
        let elapsed_ms = (self.world.time() + self.dt).as_millis() - self.world.time().as_millis();
        let utc_ms = self.world.utc_ms().saturating_add(elapsed_ms as u64);
        self.step(TickInput { utc_ms, ..TickInput::new(self.dt, events) })
    }

    /// Runs one tick. Take its frames with [`Room::deliver`] or [`Room::frames`] before the next step,
    /// which drops those that weren't taken.
    pub fn step(&mut self, input: TickInput) -> &TickOutput {
        self.deliver(|_, _| {});
        let paused = self.is_paused();
        self.world.begin_tick(if paused { Duration::ZERO } else { input.dt }, input.utc_ms);
        let after_failure = self.output.failed;
        self.output.reset(self.world.tick());
        self.enqueue(input.events);

        if !paused {
            self.output.failed = !self.run(input.dt, input.frame, after_failure);
            self.output.paused = self.is_paused();
        }
        if self.output.paused {
            self.dismiss_held();
        }
        if self.is_paused() {
            self.queue.events.drain(..).for_each(|event| without_game(&mut self.world, &event, PAUSED));
        }
        self.world.commit(&mut self.output);
        if self.output.paused {
            self.world.replication.stage.status =
                Some(Status { paused: true, reason: PAUSED.into() }.encode());
        }
        for (session, _) in &self.output.closed {
            self.queue.forget(*session);
        }
        &self.output
    }

    /// Gives `send` each session's messages for the last tick, in order.
    pub fn deliver(&mut self, mut send: impl FnMut(SessionId, &[u8])) {
        let (scene, views) = self.world.frames();
        for view in views {
            let session = view.session();
            view.advance(&scene, &mut self.buffers, false, |message| send(session, message));
        }
    }

    /// The parts of [`Room::deliver`], to spread over threads. The views are by rising session.
    pub fn frames(&mut self) -> (Scene<'_>, &mut [SessionView]) {
        self.world.frames()
    }

    fn enqueue(&mut self, events: Vec<Event>) {
        self.output.closed.extend(self.queue.extend(events, self.world.limits.max_queue_bytes));
        let Limits { hold_timeout, max_total_in_view, .. } = self.world.limits;
        for (&id, session) in &self.world.sessions {
            if matches!(session.standing, Standing::Held(since) if self.world.time() - since >= hold_timeout)
            {
                let reason = format!("the game didn't let you in: hold_timeout is {hold_timeout:?}");
                self.queue.events.push(Event::Disconnect(id, Close::new(CloseCode::TIMED_OUT, reason)));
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
    fn run(&mut self, dt: Duration, frame: Option<Duration>, after_failure: bool) -> bool {
        let (schema, timers) = (self.world.schema().clone(), self.world.due_timers());
        self.game.renew_budget();
        let mut scored = false;
        for rerun in 0..=MAX_RERUNS {
            let count = self.queue.portion(after_failure || rerun == MAX_RERUNS);
            let mut attempt = Attempt {
                game: &mut *self.game,
                world: &mut self.world,
                schema: &schema,
                culprits: &self.queue.culprits,
            };
            let loaded = if self.needs_instance { attempt.load(LoadReason::Recovered) } else { Ok(()) };
            let has_instance = loaded.is_ok();
            let Err(Fault { trap, culprit, event }) =
                loaded.and_then(|()| attempt.run(dt, frame, &self.queue.events[..count], &timers))
            else {
                self.queue.commit(count);
                self.needs_instance = false;
                self.failure_score = self.failure_score.saturating_sub(1);
                return true;
            };
            self.world.roll_back();
            self.needs_instance = true;
            let budget_spent = trap.budget_spent;
            self.output.traps.push(presentable(trap));
            if budget_spent && has_instance && self.queue.excuse_overrun(event, count) {
                break;
            }
            self.queue.culprits.extend(culprit);
            match event {
                Some(place) => self.queue.blame(place),
                None if std::mem::replace(&mut scored, true) => {}
                None => self.failure_score += FAILURE_SCORE,
            }
            if culprit.is_none() || budget_spent || self.is_paused() {
                break;
            }
        }
        self.world.skip_random();
        false
    }
}

/// A trap's message comes partly from the game, so it is bounded and made safe to print.
fn presentable(trap: Trap) -> Trap {
    let message = &trap.message[..trap.message.floor_char_boundary(MAX_TRAP_BYTES)];
    Trap { message: message.lines().map(printable).collect::<Vec<_>>().join("\n"), ..trap }
}
