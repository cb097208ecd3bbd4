//! A room whose game is a closure, with clients that mirror it and verify its checksums.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::ops::{Index, IndexMut};
use std::sync::{Arc, Mutex, mpsc};

use serde_json::{Value as Json, json};
use tickhost_room::{
    Admission, Event, FrameBuffers, Game, HookResult, Limits, LoadReason, Room, RoomConfig, Sight,
    StartError, TickOutput, Trap, World,
};
use tickhost_schema::{
    CommandId, DataId, EntityId, ErrorCode, EventId, FieldId, KindId, Result, Schema, SessionId, TimerId,
    Value,
};
use tickhost_wire::{ClientMessage, Close, CloseCode, Hello, Mirror, Update};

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

/// A call of a hook.
#[derive(Clone, Debug, PartialEq)]
pub enum Call {
    Load(LoadReason),
    Frame(f64),
    TickStart(f64),
    Connect(SessionId),
    Disconnect(SessionId, CloseCode),
    /// The sender, the target and the payload, which the game also replies with.
    Command(SessionId, EntityId, Value),
    Message(SessionId, Vec<u8>),
    Timer(EntityId, Value),
    Kind(KindId),
    Tick,
    TickEnd,
    Spawn(KindId, Vec<EntityId>),
    Remove(KindId, Vec<EntityId>),
}

type Rules = Box<dyn FnMut(&mut World, &Call) -> HookResult + Send>;
type Job = Box<dyn FnOnce(&mut World) + Send>;

struct Script {
    rules: Rules,
    /// For the next `on-tick`.
    job: Option<Job>,
    calls: Vec<Call>,
}

struct Scripted(Schema, Arc<Mutex<Script>>);

impl Scripted {
    fn call(&self, world: &mut World, call: Call) -> HookResult {
        let mut script = self.1.lock().unwrap();
        script.calls.push(call.clone());
        if let Some(job) = script.job.take_if(|_| call == Call::Tick) {
            job(world);
        }
        (script.rules)(world, &call)
    }
}

impl Game for Scripted {
    fn schema(&self) -> &Schema {
        &self.0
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

/// A room and its clients, which indexing by session gives.
pub struct Rig {
    pub room: Room,
    /// What the next tick gets.
    pub input: Vec<Event>,
    script: Arc<Mutex<Script>>,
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
        let mut config = RoomConfig::default();
        edit(&mut config.limits);
        Self::start(json!({}), config, |_, _| Ok(())).unwrap()
    }

    pub fn start(
        changes: Json,
        config: RoomConfig,
        rules: impl FnMut(&mut World, &Call) -> HookResult + Send + 'static,
    ) -> Result<Self, StartError> {
        let script = Arc::new(Mutex::new(Script { rules: Box::new(rules), job: None, calls: Vec::new() }));
        let game = Scripted(Schema::parse(&schema(changes).to_string())?, script.clone());
        let room = Room::new(Box::new(game), config)?;
        Ok(Self {
            room,
            input: Vec::new(),
            script,
            clients: BTreeMap::new(),
            buffers: FrameBuffers::default(),
        })
    }

    /// Makes `rules` the game's hooks from now on.
    pub fn on(&mut self, rules: impl FnMut(&mut World, &Call) -> HookResult + Send + 'static) {
        self.script.lock().unwrap().rules = Box::new(rules);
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
        for client in self.clients.values_mut() {
            client.updates.clear();
            client.messages.clear();
        }
        let (scene, views) = self.room.frames();
        for view in views {
            let client = self.clients.get_mut(&view.session()).unwrap();
            view.advance(&scene, &mut self.buffers, client.backlogged, |message| client.receive(message));
        }
        for (session, close) in &self.room.output().closed {
            let earlier = self.clients.get_mut(session).unwrap().closed.replace(close.clone());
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
        let session = SessionId(self.clients.len() as u64 + 1);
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
        self.input.push(Event::Message(session, text.into()));
    }

    pub fn command(&mut self, session: SessionId, name: &str, target: EntityId, payload: impl Into<Value>) {
        let mirror = self[session].mirror.as_mut().unwrap();
        let (_, message) = mirror.command(name, target, &payload.into()).unwrap();
        let Ok(ClientMessage::Command(command)) = ClientMessage::decode(&message) else { unreachable!() };
        self.input.push(Event::Command(session, command));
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

#[derive(Default)]
pub struct Client {
    /// None until the welcome.
    pub mirror: Option<Mirror>,
    /// What came in the last tick, and what it did to the mirror.
    pub messages: Vec<Vec<u8>>,
    pub updates: Vec<Update>,
    pub closed: Option<Close>,
    /// Tells the room that the client is behind with reading.
    pub backlogged: bool,
    /// Loses the next message.
    pub lossy: bool,
}

impl Client {
    fn receive(&mut self, message: &[u8]) {
        if std::mem::take(&mut self.lossy) {
            return;
        }
        self.messages.push(message.to_vec());
        match &mut self.mirror {
            Some(mirror) => self.updates.extend(mirror.apply(message).unwrap()),
            None => self.mirror = Some(Mirror::new(message).unwrap()),
        }
    }

    pub fn mirror(&self) -> &Mirror {
        self.mirror.as_ref().expect("the client wasn't welcomed")
    }

    pub fn ids(&self) -> Vec<EntityId> {
        self.mirror().entities().map(|entity| entity.id()).collect()
    }

    pub fn get(&self, id: EntityId, field: &str) -> Option<Value> {
        self.mirror().entity(id).expect("the entity isn't in view").get(field).cloned()
    }

    pub fn close_code(&self) -> Option<CloseCode> {
        self.closed.as_ref().map(|close| close.code)
    }

    /// The last tick's updates in short, such as `spawn 3` and `Ping 7`.
    pub fn news(&self) -> Vec<String> {
        let short = |value: &Value| value.as_integer().map_or(format!("{value:?}"), |n| n.to_string());
        let describe = |update: &Update| match update {
            Update::Spawned(id) => format!("spawn {id}"),
            Update::Changed { id, teleported: false, .. } => format!("change {id}"),
            Update::Changed { id, teleported: true, .. } => format!("jump {id}"),
            Update::Removed { entity, deleted: true } => format!("delete {}", entity.id()),
            Update::Removed { entity, deleted: false } => format!("exit {}", entity.id()),
            Update::Data(id) => format!("data {id}"),
            Update::Event { name, payload, .. } => format!("{name} {}", short(payload)),
            Update::Answer { sequence, result: Ok(reply) } => {
                format!("reply to {sequence}: {}", short(reply))
            }
            Update::Answer { sequence, result: Err(e) } => format!("error {} to {sequence}: {e}", e.code.0),
            Update::Raw(bytes) => format!("raw {}", String::from_utf8_lossy(bytes)),
            Update::Synced => "synced".into(),
            Update::Status(status) => format!("paused: {}", status.paused),
            other => format!("{other:?}"),
        };
        self.updates.iter().map(describe).collect()
    }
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
