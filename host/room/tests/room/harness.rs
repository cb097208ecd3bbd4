//! A room whose game is a closure, with clients that mirror it and verify its checksums.

mod client;
mod game;
mod garden;

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::ops::{Index, IndexMut};
use std::sync::{Arc, Mutex, mpsc};

pub use client::Client;
pub use game::{Build, Call};
use game::{Hooks, Script};
pub use garden::{garden, garden_on_a_slow_machine};
use serde_json::{Value as Json, json};
use tickhost_room::{
    Event, FrameBuffers, HookResult, Limits, Link, Rehearsal, Room, RoomConfig, Rules, Sight, Snapshot,
    StartError, SwapError, SwapOutcome, TickInput, TickOutput, Trap, World,
};
use tickhost_schema::{
    DataId, EntityId, ErrorCode, EventId, FieldId, KindId, Result, Schema, SessionId, TimerId, Value,
};
use tickhost_wire::{ClientMessage, Close, CloseCode, Hello};

pub const NOBODY: SessionId = SessionId::NONE;
/// The game holds a client with this name.
pub const HELD: &str = "held";

// What `schema` declares. Its kinds all have the same fields.
pub const DOT: KindId = KindId(0);
pub const AVATAR: KindId = KindId(1);
pub const FLAG: KindId = KindId(2);
pub const IDEA: KindId = KindId(3);
pub const AT: FieldId = FieldId(0);
pub const HP: FieldId = FieldId(1);
pub const NAME: FieldId = FieldId(2);
pub const GOLD: FieldId = FieldId(3);
pub const FRIEND: FieldId = FieldId(4);
pub const PING: EventId = EventId(0);
pub const POINT: EventId = EventId(1);
pub const ROUND: DataId = DataId(0);
pub const MOTTO: DataId = DataId(1);
pub const BELL: TimerId = TimerId(0);

/// The usual schema, with the keys of `changes` in place of its own.
pub fn schema(changes: Json) -> Json {
    let fields = json!([
        {"name": "at", "type": if changes["dimensions"] == 3 { "vec3" } else { "vec2" }},
        {"name": "hp", "type": "u32", "default": 100},
        {"name": "name", "type": "string"},
        {"name": "gold", "type": "u32", "audience": "owner"},
        {"name": "friend", "type": "entity"},
    ]);
    let mut schema = json!({
        "name": "test",
        "hooks": ["on-frame", "on-tick-start", "on-tick", "on-tick-end", "on-connect", "on-disconnect", "on-message"],
        "kinds": [
            {"name": "Dot", "fields": fields, "position": "at"},
            {"name": "Avatar", "fields": fields, "position": "at", "leaves_with_owner": true,
             "tick": true, "on_spawn": true, "on_remove": true},
            {"name": "Flag", "fields": fields, "position": "at", "global": true, "tick": true},
            {"name": "Idea", "fields": fields, "on_spawn": true, "on_remove": true},
        ],
        "commands": [
            {"name": "Echo", "type": "u32", "reply": "u32"},
            {"name": "Steer", "type": "f32", "target": "Avatar"},
            {"name": "Garble", "type": "u32", "reply": "string"},
        ],
        "events": [{"name": "Ping", "type": "u32"}, {"name": "Point", "type": "entity"}],
        "data": [{"name": "round", "type": "u32"}, {"name": "motto", "type": "string"}],
        "timers": [{"name": "Bell", "type": "u32"}],
    });
    schema.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    schema
}

/// [`schema`] after a change that loses nothing: every list has other numbers, `hp` is a wider `health`,
/// and `mana` is new.
pub fn reshaped(changes: Json) -> Json {
    let mut schema = schema(changes);
    for kind in schema["kinds"].as_array_mut().unwrap() {
        let fields = kind["fields"].as_array_mut().unwrap();
        fields[1] = json!({"name": "health", "was": ["hp"], "type": "i64", "default": 100});
        fields.push(json!({"name": "mana", "type": "u8", "default": 7}));
        fields.reverse();
    }
    for list in ["kinds", "commands", "events", "data", "timers"] {
        let entries = schema[list].as_array_mut().unwrap();
        entries.insert(0, json!({"name": "Spare"}));
        entries[1..].rotate_left(1);
    }
    schema["data"][0]["type"] = "bool".into();
    schema
}

/// [`schema`] with each JSON pointer's value replaced.
pub fn edited<const N: usize>(changes: Json, edits: [(&str, Json); N]) -> Json {
    let mut schema = schema(changes);
    edits.into_iter().for_each(|(pointer, value)| *schema.pointer_mut(pointer).unwrap() = value);
    schema
}

pub fn limits(edit: impl FnOnce(&mut Limits)) -> RoomConfig {
    let mut config = RoomConfig::default();
    edit(&mut config.limits);
    config
}

/// A room and its clients, which indexing by session gives.
pub struct Rig {
    pub room: Room,
    /// What the next tick gets.
    pub input: Vec<Event>,
    script: Arc<Mutex<Script>>,
    /// Those of the first game.
    rules: Arc<Mutex<Hooks>>,
    /// The sessions below this one came from a snapshot.
    first_session: u64,
    clients: BTreeMap<SessionId, Client>,
    buffers: FrameBuffers,
}

impl Rig {
    /// The usual schema, in which everyone sees everything.
    pub fn plain() -> Self {
        Self::new(json!({}))
    }

    pub fn with_interest() -> Self {
        Self::new(json!({"interest": {}}))
    }

    /// See [`schema`].
    pub fn new(changes: Json) -> Self {
        Self::start(changes, RoomConfig::default(), |_, _| Ok(())).unwrap()
    }

    pub fn limited(edit: impl FnOnce(&mut Limits)) -> Self {
        Self::of(Build::idle(json!({})), limits(edit))
    }

    pub fn start(
        changes: Json,
        config: RoomConfig,
        rules: impl FnMut(&mut World, &Call) -> HookResult + Send + 'static,
    ) -> Result<Self, StartError> {
        Schema::parse(&schema(changes.clone()).to_string())?;
        Self::around(Build::new(changes, rules), |game| Room::new(game, config))
    }

    pub fn of(build: Build, config: RoomConfig) -> Self {
        Self::around(build, |game| Room::new(game, config)).unwrap()
    }

    pub fn restore(build: Build, config: RoomConfig, snapshot: Snapshot) -> Result<Self, StartError> {
        Self::around(build, |game| Room::restore(game, config, snapshot, false))
    }

    fn around(
        build: Build,
        start: impl FnOnce(Rules) -> Result<Room, StartError>,
    ) -> Result<Self, StartError> {
        let (script, rules) = (Arc::default(), build.rules.clone());
        let room = start(build.game_in(&script))?;
        Ok(Self {
            first_session: room.world().next_ids().session,
            room,
            input: Vec::new(),
            script,
            rules,
            clients: BTreeMap::new(),
            buffers: FrameBuffers::default(),
        })
    }

    /// Makes `rules` the first game's hooks from now on.
    pub fn on(&mut self, rules: impl FnMut(&mut World, &Call) -> HookResult + Send + 'static) {
        *self.rules.lock().unwrap() = Box::new(rules);
    }

    /// Asks for a swap in the next tick.
    pub fn offer(&mut self, build: Build, allow_data_loss: bool) -> Result<(), SwapError> {
        self.room.swap(build.game_in(&self.script), allow_data_loss)
    }

    /// Runs a tick in which `build` tries to take over, whatever data that loses.
    pub fn try_swap(&mut self, build: Build) -> Result<(), SwapError> {
        self.offer(build, true)?;
        match self.tick().swap.clone() {
            Some(SwapOutcome::Done(_)) => Ok(()),
            Some(SwapOutcome::Refused(error)) => Err(error),
            other => panic!("the swap ended in {other:?}"),
        }
    }

    #[track_caller]
    pub fn swap(&mut self, build: Build) {
        self.try_swap(build).unwrap();
    }

    /// Runs a tick that makes a copy of the room.
    pub fn rehearsal(&mut self) -> Rehearsal {
        self.script.lock().unwrap().calls.clear();
        let mut input = TickInput::new(self.room.dt(), std::mem::take(&mut self.input));
        (input.rehearse, input.utc_ms) = (true, self.world().utc_ms() + input.dt.as_millis() as u64);
        self.room.step(input);
        self.deliver();
        self.room.take_rehearsal().unwrap()
    }

    pub fn world(&self) -> &World {
        self.room.world()
    }

    /// The hooks that the last tick called, also in attempts that were rolled back.
    pub fn calls(&self) -> Vec<Call> {
        self.script.lock().unwrap().calls.clone()
    }

    /// Those of [`Rig::calls`] that something caused, without the ones that come in every tick.
    pub fn reactions(&self) -> Vec<Call> {
        use Call::{Frame, Kind, Tick, TickEnd, TickStart};
        let mut calls = self.calls();
        calls.retain(|call| !matches!(call, Frame(_) | TickStart(_) | Kind(_) | Tick | TickEnd));
        calls
    }

    /// Runs a tick and delivers its frames.
    pub fn tick(&mut self) -> &TickOutput {
        self.script.lock().unwrap().calls.clear();
        self.room.tick(std::mem::take(&mut self.input));
        self.deliver()
    }

    fn deliver(&mut self) -> &TickOutput {
        for client in self.clients.values_mut() {
            client.updates.clear();
            client.messages.clear();
        }
        let (scene, views) = self.room.frames();
        for view in views {
            let Some(client) = self.clients.get_mut(&view.session()) else { continue };
            view.advance(
                &scene,
                &mut self.buffers,
                Link::new(client.backlogged, client.datagrams),
                |lane, message| client.take(lane, message),
            );
        }
        for (session, close) in &self.room.output().closed {
            let Some(client) = self.clients.get_mut(session) else { continue };
            let earlier = client.closed.replace(close.clone());
            assert_eq!(earlier, None, "session {session} was closed twice");
        }
        self.room.output()
    }

    /// Runs a tick with `job` in its `on-tick`, and returns what that gave.
    pub fn run<T: Send + 'static>(
        &mut self,
        job: impl FnOnce(&mut World) -> Result<T> + Send + 'static,
    ) -> T {
        let (sender, receiver) = mpsc::channel();
        self.script.lock().unwrap().job = Some(Box::new(move |world| sender.send(job(world)).unwrap()));
        self.tick();
        receiver.try_recv().expect("on-tick didn't run").unwrap()
    }

    /// Queues a connection for the next tick.
    pub fn connect(&mut self, name: &str) -> SessionId {
        self.connect_with(Hello::new(name).with_checksums())
    }

    pub fn connect_with(&mut self, hello: Hello) -> SessionId {
        let session = SessionId(self.first_session + self.clients.len() as u64);
        self.clients.insert(session, Client::default());
        self.input.push(Event::Connect(session, hello.into()));
        session
    }

    /// Connects `N` clients, which takes one tick.
    pub fn join<const N: usize>(&mut self) -> [SessionId; N] {
        let sessions = std::array::from_fn(|_| self.connect("player"));
        self.tick();
        sessions
    }

    /// This and the next two queue their event for the next tick.
    pub fn leave(&mut self, session: SessionId) {
        self.input.push(Event::Disconnect(session, Close::new(CloseCode::LEFT, "")));
    }

    pub fn say(&mut self, session: SessionId, text: &str) {
        self.input.push(Event::Message(session, 0, text.into()));
    }

    pub fn command(&mut self, session: SessionId, name: &str, target: EntityId, payload: impl Into<Value>) {
        let mirror = self[session].mirror.as_mut().unwrap();
        let (_, message) = mirror.command(name, target, &payload.into()).unwrap();
        self.hear(session, &message);
    }

    /// Does with a client's message what a server would.
    pub fn hear(&mut self, session: SessionId, message: &[u8]) {
        match ClientMessage::decode(message).unwrap() {
            ClientMessage::Command(command) => self.input.push(Event::Command(session, command)),
            ClientMessage::Raw(sequence, bytes) => self.input.push(Event::Message(session, sequence, bytes)),
            ClientMessage::Inputs(all) => {
                self.input.extend(all.into_iter().map(|it| Event::Input(session, it)))
            }
            ClientMessage::Ack(receipt) => self.room.acknowledge(session, &receipt).unwrap(),
            other => panic!("{other:?}"),
        }
    }

    /// Connects a client that can resume, which takes one tick.
    pub fn join_with_key(&mut self) -> SessionId {
        let mut hello = Hello::new("player").with_checksums();
        hello.key = Some([7; 16]);
        let session = self.connect_with(hello);
        self.tick();
        session
    }

    /// This and the next queue their event too.
    pub fn lose(&mut self, session: SessionId) {
        self.input.push(Event::Away(session, Close::new(CloseCode::LOST, "")));
    }

    pub fn resume(&mut self, session: SessionId) {
        self.input.push(Event::Resume(session, self[session].mirror().resume().unwrap().into()));
    }

    /// Takes over a client of the room that this one was restored from.
    pub fn adopt(&mut self, session: SessionId, old: &mut Self) {
        self.clients.insert(session, old.clients.remove(&session).unwrap());
    }
}

impl Index<SessionId> for Rig {
    type Output = Client;

    fn index(&self, session: SessionId) -> &Client {
        &self.clients[&session]
    }
}

impl IndexMut<SessionId> for Rig {
    fn index_mut(&mut self, session: SessionId) -> &mut Client {
        self.clients.get_mut(&session).unwrap()
    }
}

/// A kind by its name, under whatever schema the world has.
pub fn kind(world: &World, name: &str) -> KindId {
    world.schema().kind_id(name).unwrap()
}

/// An entity's field by its name, or an earlier one.
pub fn field(world: &World, id: EntityId, name: &str) -> FieldId {
    let mut fields = world.schema().kinds[world.kind_of(id).unwrap().0 as usize].fields.iter();
    FieldId(fields.position(|it| it.name == name || it.was.iter().any(|was| was == name)).unwrap() as u32)
}

/// Creates an unowned `Dot`.
pub fn dot(world: &mut World, x: f32, y: f32) -> Result<EntityId> {
    world.create(DOT, NOBODY, &[(AT, [x, y].into())])
}

/// A view around the origin.
pub fn circle(radius: f32, margin: f32) -> Sight {
    Sight::Point { point: [0.0; 3], radius, margin }
}

pub fn trap() -> HookResult {
    Err(Trap::new("boom").into())
}

/// Asserts that a call failed with this code, and that its message has `words` in it.
#[track_caller]
pub fn assert_error<T: Debug>(result: Result<T>, code: ErrorCode, words: &str) {
    let error = result.unwrap_err();
    assert!(error.code == code && error.message.contains(words), "{error:?}");
}
