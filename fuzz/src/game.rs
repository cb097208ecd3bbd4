//! A native game that plays by any schema, and clients that check all that its room sends.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde_json::{Value as Json, json};
use tickhost_room::physics::BackendFactory;
use tickhost_room::{
    Admission, Event, FrameBuffers, Game, HookResult, Link, LoadReason, Room, RoomConfig, Sight, Trap, World,
};
use tickhost_schema::{
    CommandId, DataId, EntityId, ErrorCode, EventId, FieldId, KindId, Schema, SessionId, TimerId, Type, Value,
};
use tickhost_wire::{Close, CloseCode, Command, Hello, Mirror};

/// A recording knows each by its index.
pub static SCHEMAS: LazyLock<[Schema; 2]> =
    LazyLock::new(|| schemas().map(|json| Schema::parse(&json.to_string()).unwrap()));

/// A schema with most of what one may have, and its successor, which renames, converts and drops things.
pub fn schemas() -> [Json; 2] {
    let bag = json!({"map": ["string", {"list": {"struct": [
        {"name": "count", "type": "i16"},
        {"name": "from", "type": {"option": "entity"}},
    ]}}]});
    let first = json!({
        "name": "fuzz",
        "tick_rate": 20,
        "hooks": ["on-tick", "on-connect", "on-message"],
        "interest": {"cell_size": 8},
        "kinds": [
            {"name": "Avatar", "position": "at", "leaves_with_owner": true, "fields": [
                {"name": "at", "type": "vec2", "step": 0.01},
                {"name": "hp", "type": "u32", "default": 100, "audience": "owner"},
                {"name": "name", "type": "string", "sync": "once"},
                {"name": "bag", "type": bag, "default": [["key", [{"count": -2, "from": 1}]]]},
            ]},
            {"name": "Dot", "position": "at", "fields": [
                {"name": "at", "type": "vec2", "default": [1, 2]},
                {"name": "mood", "type": {"enum": ["calm", "wild"]}},
                {"name": "mass", "type": "f64", "sync": "never"},
            ]},
        ],
        "commands": [
            {"name": "Go", "type": "vec2", "target": "Avatar"},
            {"name": "Heal", "type": "u32", "reply": "u32"},
            {"name": "Pack", "type": bag},
        ],
        "events": [{"name": "Healed", "type": "u32"}],
        "data": [{"name": "round", "type": "u32"}, {"name": "motto", "type": "string", "default": "go"}],
        "timers": [{"name": "Bell", "type": "u32"}],
    });
    let mut second = first.clone();
    second["kinds"][0]["fields"][1] = json!({"name": "health", "was": ["hp"], "type": {"option": "i64"}});
    second["kinds"][1]["fields"][1]["type"] = json!({"enum": ["wild", "tame"]});
    second["kinds"][1]["fields"][2] = json!({"name": "mass", "type": "f32", "step": 0.5});
    second["commands"][1]["type"] = "u64".into();
    second["data"][1] = json!({"name": "motto", "type": "bytes"});
    second["migrations"] = json!([{"data": "motto", "type": "string"}]);
    [first, second]
}

/// The limits are low, so that memory stays small and a short input can reach them.
pub fn config() -> RoomConfig {
    let mut config = RoomConfig::default();
    let limits = &mut config.limits;
    (limits.max_entities, limits.max_timers, limits.max_sessions) = (32, 16, 4);
    (limits.max_state_bytes, limits.max_tick_bytes, limits.max_queue_bytes) = (1 << 18, 1 << 16, 1 << 16);
    (limits.max_value_bytes, limits.spawn_bytes_per_frame, limits.max_section_bytes) = (256, 128, 1024);
    // The default depends on which features other crates turn on, and a finding must repeat in any build.
    config.backend = BackendFactory::new(|_| Err(ErrorCode::DENIED.because("there is no backend")));
    config
}

/// It carries on after any error of the world, as a careless game would.
pub struct Sandpit {
    schema: Schema,
    code: Vec<u8>,
}

impl Sandpit {
    pub fn with_schema(schema: Schema) -> Box<dyn Game> {
        Box::new(Self { schema, code: Vec::new() })
    }

    /// With one of [`SCHEMAS`].
    pub fn version(index: u8) -> Box<dyn Game> {
        Box::new(Self { schema: SCHEMAS[usize::from(index)].clone(), code: vec![index] })
    }

    /// Puts a value wherever its type fits, so that it reaches the columns and the frames.
    fn spread(&self, world: &mut World, ty: &Type, value: &Value) {
        for (kind, id) in self.schema.kinds.iter().zip(0..) {
            let Some(entity) = world.of_kind(KindId(id)).unwrap().last() else { continue };
            for (_, field) in kind.fields.iter().zip(0..).filter(|(field, _)| field.ty == *ty) {
                _ = world.set(entity, FieldId(field), value);
            }
        }
        for (_, id) in self.schema.data.iter().zip(0..).filter(|(datum, _)| datum.ty == *ty) {
            _ = world.set_datum(DataId(id), value);
        }
        for (_, id) in self.schema.events.iter().zip(0..).filter(|(event, _)| event.ty == *ty) {
            _ = world.broadcast(EventId(id), value);
        }
    }
}

impl Game for Sandpit {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn code(&self) -> &[u8] {
        &self.code
    }

    fn on_load(&mut self, world: &mut World, reason: LoadReason) -> HookResult {
        if reason == LoadReason::Fresh {
            for kind in 0..self.schema.kinds.len() as u32 {
                _ = world.create(KindId(kind), SessionId::NONE, &[]);
            }
            for (timer, id) in self.schema.timers.iter().zip(0..) {
                _ = world.start_timer(TimerId(id), 0.05, 0.1, EntityId(1), &timer.ty.zero());
            }
        }
        Ok(())
    }

    fn on_connect(&mut self, world: &mut World, session: SessionId) -> HookResult<Admission> {
        if let Ok(anchor) = world.create(KindId(0), session, &[]) {
            _ = world.watch(session, Sight::Entity { anchor, radius: 10.0, margin: 1.0 });
        }
        Ok(if world.hello(session)?.name == "held" { Admission::Hold } else { Admission::Admit })
    }

    fn on_command(
        &mut self,
        world: &mut World,
        _: SessionId,
        command: CommandId,
        _: EntityId,
        payload: Value,
    ) -> HookResult<Option<Value>> {
        let declared = self.schema.command(command).unwrap();
        declared.ty.encoded(&payload).expect("a game gets only payloads of the declared type");
        self.spread(world, &declared.ty, &payload);
        Ok(declared.reply.as_ref().map(Type::zero))
    }

    fn on_message(&mut self, world: &mut World, _: SessionId, bytes: &[u8]) -> HookResult {
        _ = world.broadcast_raw(bytes);
        if bytes == b"trap" { Err(Trap::new("as asked").into()) } else { Ok(()) }
    }

    fn on_tick(&mut self, world: &mut World, _: f64) -> HookResult {
        let step = world.random_f64() as f32;
        self.spread(world, &Type::F32, &step.into());
        self.spread(world, &Type::Vec3, &[step; 3].into());
        self.spread(world, &Type::U32, &(world.tick() as u32).into());
        Ok(())
    }
}

/// A room whose clients mirror it. A frame that they can't read, or a wrong checksum, is a panic.
pub struct Rig {
    pub room: Room,
    mirrors: BTreeMap<SessionId, Option<Mirror>>,
    /// All that the first client got.
    pub heard: Vec<Vec<u8>>,
    pub has_datagrams: bool,
}

impl Rig {
    pub fn new(room: Room) -> Self {
        Self { room, mirrors: BTreeMap::new(), heard: Vec::new(), has_datagrams: false }
    }

    pub fn fresh(config: RoomConfig) -> Self {
        Self::new(Room::new(Sandpit::version(0), config).unwrap())
    }

    /// Takes a tick.
    pub fn connect(&mut self, hello: Hello) -> SessionId {
        self.mirrors.insert(SessionId(self.room.world().next_ids().session), None);
        self.connect_unheard(hello.with_checksums())
    }

    /// Without a mirror, which would refuse the answers to commands that it never made.
    pub fn connect_unheard(&mut self, hello: Hello) -> SessionId {
        let session = SessionId(self.room.world().next_ids().session);
        self.tick(vec![Event::Connect(session, hello.into())]);
        session
    }

    pub fn tick(&mut self, events: Vec<Event>) {
        self.room.tick(events);
        let (first, (scene, views)) = (self.mirrors.keys().next().copied(), self.room.frames());
        let mut hear = |session, message: &[u8]| {
            match self.mirrors.get_mut(&session) {
                Some(Some(mirror)) => drop(mirror.apply(message).unwrap()),
                Some(unwelcomed) => *unwelcomed = Some(Mirror::new(message).unwrap()),
                None => {}
            }
            if Some(session) == first {
                self.heard.push(message.to_vec());
            }
        };
        for view in views {
            let (session, link) = (view.session(), Link::new(false, self.has_datagrams));
            view.advance(&scene, &mut FrameBuffers::default(), link, |_, message| hear(session, message));
        }
    }

    /// A short life with every sort of event, a trap and a swap.
    pub fn play(mut self) -> Self {
        let ada = self.connect(Hello::new("Ada").with_parameter("team", "red"));
        let bob = self.connect_unheard(Hello::new("Bob"));
        self.connect(Hello::new("held"));
        self.tick(commands().into_iter().map(|command| Event::Command(bob, command)).collect());
        self.tick(vec![Event::Message(bob, 0, b"trap".into()), Event::Send(ada, b"news".into())]);
        self.room.swap(Sandpit::version(1), true).unwrap();
        self.tick(vec![Event::Message(ada, 0, b"hi".into())]);
        self.tick(vec![Event::Disconnect(bob, Close::new(CloseCode::LEFT, "bye"))]);
        self
    }
}

/// One of each command of the first schema.
pub fn commands() -> Vec<Command> {
    let mut rig = Rig::fresh(config());
    rig.connect(Hello::new("Ada"));
    let generation = Mirror::new(&rig.heard[0]).unwrap().generation();
    let payloads = [json!([3, 4]), json!(7), json!([["a", [{"count": 1, "from": null}]], ["b", []]])];
    let encode = |((declared, json), id): ((&tickhost_schema::Command, Json), u32)| Command {
        sequence: u64::from(id) + 1,
        generation,
        command: CommandId(id),
        target: EntityId::NONE,
        seen: 0,
        payload: declared.ty.encoded(&declared.ty.parse_json(&json).unwrap()).unwrap(),
    };
    SCHEMAS[0].commands.iter().zip(payloads).zip(0..).map(encode).collect()
}
