//! A game whose hooks are one closure.

use std::sync::{Arc, Mutex};

use serde_json::Value as Json;
use tickhost_room::maps::Maps;
use tickhost_room::outside::Outcome;
use tickhost_room::{Admission, Game, HookResult, Leftover, LoadReason, Rules, World};
use tickhost_schema::mods::Grant;
use tickhost_schema::{
    CommandId, EntityId, ErrorCode, KindId, RequestId, Schema, SessionId, SignalId, TimerId, Value,
};
use tickhost_wire::CloseCode;

use super::{HELD, schema, trap};

/// A call of a hook.
#[derive(Clone, Debug, PartialEq)]
pub enum Call {
    Load(LoadReason),
    Migrate(u32, Vec<Leftover>),
    /// The game hands over its schema's name.
    HandOver,
    Frame(f64),
    TickStart(f64),
    Connect(SessionId),
    Disconnect(SessionId, CloseCode),
    /// The sender, the target and the payload, which the game also replies with.
    Command(SessionId, EntityId, Value),
    Message(SessionId, Vec<u8>),
    Away(SessionId),
    Back(SessionId),
    Timer(EntityId, Value),
    /// The sender, and the payload.
    Signal(String, Value),
    /// The context, and the answer's number or its error.
    Answer(Value, Result<u64, ErrorCode>),
    Kind(KindId),
    Tick,
    TickEnd,
    Spawn(KindId, Vec<EntityId>),
    Remove(KindId, Vec<EntityId>),
}

pub(super) type Hooks = Box<dyn FnMut(&mut World, &Call) -> HookResult + Send>;
type Job = Box<dyn FnOnce(&mut World) + Send>;

/// What all the games of one rig share.
#[derive(Default)]
pub(super) struct Script {
    /// For the next `on-tick`.
    pub job: Option<Job>,
    pub calls: Vec<Call>,
}

/// One version of a game.
#[derive(Clone)]
pub struct Build {
    schema: Schema,
    pub(super) rules: Arc<Mutex<Hooks>>,
    pub code: Vec<u8>,
    pub maps: Arc<Maps>,
    /// Each is granted all that it asks for.
    pub mods: Vec<Build>,
}

impl Build {
    /// See [`schema`].
    pub fn new(changes: Json, rules: impl FnMut(&mut World, &Call) -> HookResult + Send + 'static) -> Self {
        Self::exactly(schema(changes), rules)
    }

    pub fn exactly(
        schema: Json,
        rules: impl FnMut(&mut World, &Call) -> HookResult + Send + 'static,
    ) -> Self {
        let schema = Schema::parse(&schema.to_string()).unwrap();
        Self {
            schema,
            rules: Arc::new(Mutex::new(Box::new(rules))),
            code: Vec::new(),
            maps: Arc::default(),
            mods: Vec::new(),
        }
    }

    /// Its hooks do nothing.
    pub fn idle(changes: Json) -> Self {
        Self::new(changes, |_, _| Ok(()))
    }

    /// It traps in the calls that `broken` picks.
    pub fn trapping(changes: Json, broken: impl Fn(&World, &Call) -> bool + Send + 'static) -> Self {
        Self::new(changes, move |world, call| if broken(world, call) { trap() } else { Ok(()) })
    }

    /// A game whose calls no rig hears of.
    pub fn game(self) -> Box<dyn Game> {
        Box::new(Scripted(self, Arc::default()))
    }

    pub(super) fn game_in(self, script: &Arc<Mutex<Script>>) -> Rules {
        let (maps, mods) = (self.maps.clone(), self.mods.clone());
        let rules = Rules::from(Box::new(Scripted(self, script.clone()))).with_maps(maps);
        mods.into_iter().fold(rules, |rules, it| rules.with_mod(it.game(), vec![Grant::All]))
    }
}

struct Scripted(Build, Arc<Mutex<Script>>);

impl Scripted {
    fn call(&self, world: &mut World, call: Call) -> HookResult {
        let mut script = self.1.lock().unwrap();
        script.calls.push(call.clone());
        if let Some(job) = script.job.take_if(|_| call == Call::Tick) {
            job(world);
        }
        self.0.rules.lock().unwrap()(world, &call)
    }
}

impl Game for Scripted {
    fn schema(&self) -> &Schema {
        &self.0.schema
    }

    fn code(&self) -> &[u8] {
        &self.0.code
    }

    fn on_migrate(&mut self, world: &mut World, migration: u32, leftovers: &[Leftover]) -> HookResult {
        self.call(world, Call::Migrate(migration, leftovers.to_vec()))
    }

    fn on_hand_over(&mut self, world: &mut World) -> HookResult<Vec<u8>> {
        self.call(world, Call::HandOver).map(|()| self.0.schema.name.clone().into())
    }

    fn on_load(&mut self, world: &mut World, reason: LoadReason) -> HookResult {
        self.call(world, Call::Load(reason))
    }

    fn on_frame(&mut self, world: &mut World, elapsed: f64) -> HookResult {
        self.call(world, Call::Frame(elapsed))
    }

    fn on_tick_start(&mut self, world: &mut World, dt: f64) -> HookResult {
        self.call(world, Call::TickStart(dt))
    }

    fn on_connect(&mut self, world: &mut World, session: SessionId) -> HookResult<Admission> {
        self.call(world, Call::Connect(session))?;
        Ok(if world.hello(session)?.name == HELD { Admission::Hold } else { Admission::Admit })
    }

    fn on_disconnect(&mut self, world: &mut World, session: SessionId, reason: CloseCode) -> HookResult {
        self.call(world, Call::Disconnect(session, reason))
    }

    fn on_command(
        &mut self,
        world: &mut World,
        session: SessionId,
        _: CommandId,
        target: EntityId,
        payload: Value,
    ) -> HookResult<Option<Value>> {
        self.call(world, Call::Command(session, target, payload.clone())).map(|()| Some(payload))
    }

    fn on_message(&mut self, world: &mut World, session: SessionId, bytes: &[u8]) -> HookResult {
        self.call(world, Call::Message(session, bytes.to_vec()))
    }

    fn on_away(&mut self, world: &mut World, session: SessionId) -> HookResult {
        self.call(world, Call::Away(session))
    }

    fn on_back(&mut self, world: &mut World, session: SessionId) -> HookResult {
        self.call(world, Call::Back(session))
    }

    fn on_timer(
        &mut self,
        world: &mut World,
        _: TimerId,
        _: u64,
        on: EntityId,
        payload: Value,
    ) -> HookResult {
        self.call(world, Call::Timer(on, payload))
    }

    fn on_answer(
        &mut self,
        world: &mut World,
        _: RequestId,
        _: u64,
        context: Value,
        outcome: &Outcome,
    ) -> HookResult {
        let outcome = outcome.as_ref().map(|answer| answer.number).map_err(|error| error.code);
        self.call(world, Call::Answer(context, outcome))
    }

    fn on_signal(&mut self, world: &mut World, _: SignalId, sender: &str, payload: Value) -> HookResult {
        self.call(world, Call::Signal(sender.into(), payload))
    }

    fn tick(&mut self, world: &mut World, kind: KindId, _: f64) -> HookResult {
        self.call(world, Call::Kind(kind))
    }

    fn on_tick(&mut self, world: &mut World, _: f64) -> HookResult {
        self.call(world, Call::Tick)
    }

    fn on_tick_end(&mut self, world: &mut World, _: f64) -> HookResult {
        self.call(world, Call::TickEnd)
    }

    fn on_spawn(&mut self, world: &mut World, kind: KindId, ids: &[EntityId]) -> HookResult {
        self.call(world, Call::Spawn(kind, ids.to_vec()))
    }

    fn on_remove(&mut self, world: &mut World, kind: KindId, ids: &[EntityId]) -> HookResult {
        self.call(world, Call::Remove(kind, ids.to_vec()))
    }
}
