//! Tests are written in the plane of `x` and `y`. In 3D, boxes and lines reach along `z`.

use std::sync::{Arc, Mutex};

use serde_json::{Value as Json, json};
use tickhost_physics::Vector;
use tickhost_room::{ContactReport, Failure, Game, HookResult, Outline, Room, RoomConfig, Trap, World};
use tickhost_schema::collision::{Body, Collider, Phase, Shape};
use tickhost_schema::{CommandId, EntityId, ErrorCode, FieldId, KindId, Result, Schema, SessionId, Value};

/// It has a rotation, no colliders of its own, and hears of every phase.
pub const THING: KindId = KindId(0);
/// A fast ball of radius 0.1, which hears only of enters.
pub const BULLET: KindId = KindId(1);
/// It has no rotation, hears of nothing, and can be rewound.
pub const PAWN: KindId = KindId(2);
pub const AT: FieldId = FieldId(0);
pub const TURN: FieldId = FieldId(1);

#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub dimensions: u8,
    pub rigid: bool,
}

pub const ALL: [Setup; 4] = [
    Setup { dimensions: 2, rigid: false },
    Setup { dimensions: 3, rigid: false },
    Setup { dimensions: 2, rigid: true },
    Setup { dimensions: 3, rigid: true },
];

/// A rigid backend has no solver without a dynamic body, so each gets one far away.
pub fn all_backends(test: impl Fn(&mut Rig)) {
    for setup in ALL {
        eprintln!("{setup:?}");
        let mut rig = Rig::new(setup, json!({}), RoomConfig::default());
        rig.add([-5000.0, 5000.0], ball(1.0), json!({"mode": "dynamic", "gravity_scale": 0}));
        test(&mut rig);
    }
}

pub fn rigid_backends(test: impl Fn(&mut Rig)) {
    all_backends(|rig| {
        if rig.setup.rigid {
            test(rig);
        }
    });
}

type Job = Box<dyn FnOnce(&mut World) -> HookResult + Send>;

#[derive(Default)]
pub struct Script {
    /// For the next `on-tick` or command.
    pub job: Option<Job>,
    pub trap_at_end: bool,
    pub by_kind: Vec<ContactReport>,
    pub whole: Vec<ContactReport>,
    /// Whether `on-contact` deletes the other side.
    pub ruthless: bool,
}

struct Scripted(Schema, Arc<Mutex<Script>>);

impl Game for Scripted {
    fn schema(&self) -> &Schema {
        &self.0
    }

    fn on_command(
        &mut self,
        world: &mut World,
        _: SessionId,
        _: CommandId,
        _: EntityId,
        _: Value,
    ) -> HookResult<Option<Value>> {
        self.on_tick(world, 0.0).map(|()| None)
    }

    fn on_tick(&mut self, world: &mut World, _: f64) -> HookResult {
        let job = self.1.lock().unwrap().job.take();
        job.map_or(Ok(()), |job| job(world))
    }

    fn on_contact(&mut self, world: &mut World, kind: KindId, contacts: &[ContactReport]) -> HookResult {
        assert!(
            contacts.iter().all(|contact| contact.kind == kind && world.kind_of(contact.entity).is_some())
        );
        let mut script = self.1.lock().unwrap();
        script.by_kind.extend(contacts);
        contacts.iter().filter(|_| script.ruthless).for_each(|contact| _ = world.delete(contact.other));
        Ok(())
    }

    fn on_contacts(&mut self, _: &mut World, contacts: &[ContactReport]) -> HookResult {
        self.1.lock().unwrap().whole.extend(contacts);
        Ok(())
    }

    fn on_tick_end(&mut self, _: &mut World, _: f64) -> HookResult {
        let traps = std::mem::take(&mut self.1.lock().unwrap().trap_at_end);
        if traps { Err(Failure::Trap(Trap::new("as asked"))) } else { Ok(()) }
    }
}

pub struct Rig {
    pub setup: Setup,
    pub room: Room,
    pub script: Arc<Mutex<Script>>,
}

impl Setup {
    pub fn vector(self, x: f32, y: f32, z: f32) -> Vec<f32> {
        [x, y, z][..self.dimensions.into()].to_vec()
    }

    pub fn position(self, [x, y]: [f32; 2]) -> Value {
        if self.dimensions == 2 { Value::Vec2([x, y]) } else { Value::Vec3([x, y, 0.0]) }
    }

    /// Around `z`.
    pub fn rotation(self, angle: f32) -> Value {
        let (sin, cos) = (angle / 2.0).sin_cos();
        if self.dimensions == 2 { angle.into() } else { Value::Quat([0.0, 0.0, sin, cos]) }
    }

    pub fn block(self, width: f32, height: f32) -> Json {
        json!({"shape": {"box": self.vector(width, height, 4.0)}})
    }

    /// A polyline in 2D, and a ribbon of triangles in 3D.
    pub fn surface(self, points: &[[f32; 2]]) -> Json {
        if self.dimensions == 2 {
            return json!({"shape": {"polyline": points.as_flattened()}});
        }
        let corners: Vec<_> = points.iter().flat_map(|&[x, y]| [x, y, -7.0, x, y, 9.0]).collect();
        let triangles =
            (0..points.len() as u32 - 1).flat_map(|n| [0, 1, 2, 2, 1, 3].map(|corner| 2 * n + corner));
        json!({"shape": {"mesh": {"points": corners, "triangles": triangles.collect::<Vec<_>>()}}})
    }

    pub fn schema(self, collision: Json) -> Json {
        let at = json!({"name": "at", "type": format!("vec{}", self.dimensions)});
        let turn = json!({"name": "turn", "type": if self.dimensions == 2 { "f32" } else { "quat" }});
        let defaults = json!({
            "backend": if self.rigid { "rigid" } else { "detect" },
            "layers": ["a", "b", "c"],
            "gravity": self.vector(0.0, -10.0, 0.0),
        });
        json!({
            "name": "test",
            "dimensions": self.dimensions,
            "hooks": ["on-tick", "on-tick-end", "on-contacts"],
            "collision": with(defaults, collision),
            "commands": [{"name": "Do"}],
            "kinds": [
                {"name": "Thing", "position": "at", "rotation": "turn", "fields": [at, turn], "contacts": ["enter", "stay", "exit"]},
                {"name": "Bullet", "position": "at", "fields": [at], "contacts": ["enter"], "body": {"fast": true}, "colliders": [ball(0.1)]},
                {"name": "Pawn", "position": "at", "fields": [at], "rewind": true},
                {"name": "Idea"},
            ],
        })
    }
}

impl Rig {
    pub fn new(setup: Setup, collision: Json, config: RoomConfig) -> Self {
        let script = Arc::<Mutex<Script>>::default();
        let schema = Schema::parse(&setup.schema(collision).to_string()).unwrap();
        Self { setup, room: Room::new(Box::new(Scripted(schema, script.clone())), config).unwrap(), script }
    }

    pub fn tick(&mut self) {
        let mut script = self.script.lock().unwrap();
        (script.by_kind, script.whole) = Default::default();
        drop(script);
        self.room.tick(Vec::new());
    }

    pub fn ticks(&mut self, count: usize) {
        (0..count).for_each(|_| self.tick());
    }

    /// Runs a tick, with `job` as its `on-tick`.
    pub fn run<T: Send + 'static>(
        &mut self,
        job: impl FnOnce(&mut World) -> Result<T> + Send + 'static,
    ) -> T {
        let (sender, result) = std::sync::mpsc::channel();
        self.script.lock().unwrap().job = Some(Box::new(move |world| Ok(_ = sender.send(job(world)))));
        self.tick();
        result.try_recv().unwrap().unwrap()
    }

    pub fn add(&mut self, at: [f32; 2], collider: Json, body: Json) -> EntityId {
        self.run(move |world| add(world, THING, at, collider, body))
    }

    pub fn put(&mut self, id: EntityId, at: [f32; 2]) {
        let at = self.setup.position(at);
        self.run(move |world| world.set(id, AT, &at));
    }

    pub fn at(&self, id: EntityId) -> [f32; 2] {
        *self.room.world().get(id, AT).unwrap().as_vector().unwrap().first_chunk().unwrap()
    }

    /// What `on-contact` told an entity in the last tick.
    pub fn told(&self, id: EntityId) -> Vec<ContactReport> {
        self.script.lock().unwrap().by_kind.iter().filter(|contact| contact.entity == id).copied().collect()
    }

    pub fn phases(&self, id: EntityId) -> Vec<Phase> {
        self.told(id).iter().map(|contact| contact.phase).collect()
    }

    pub fn whole(&self) -> Vec<ContactReport> {
        self.script.lock().unwrap().whole.clone()
    }

    pub fn log(&self) -> String {
        self.room.output().logs.iter().map(|line| line.text.as_str()).collect()
    }
}

pub fn add(world: &mut World, kind: KindId, at: [f32; 2], collider: Json, body: Json) -> Result<EntityId> {
    let id = spawn(world, kind, at)?;
    world.set_body(id, Body::parse(&body.to_string())?)?;
    give(world, id, 0, collider).map(|()| id)
}

pub fn spawn(world: &mut World, kind: KindId, at: [f32; 2]) -> Result<EntityId> {
    let setup = Setup { dimensions: world.schema().dimensions, rigid: false };
    world.create(kind, SessionId::NONE, &[(AT, setup.position(at))])
}

pub fn give(world: &mut World, id: EntityId, number: u32, collider: Json) -> Result<()> {
    world.set_collider(id, number, Collider::parse(&collider.to_string())?)
}

pub fn ball(radius: f32) -> Json {
    json!({"shape": {"ball": radius}})
}

pub fn driven() -> Json {
    json!({})
}

pub fn fixed() -> Json {
    json!({"mode": "static"})
}

pub fn with(mut object: Json, more: Json) -> Json {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

pub fn outline(shape: Option<Shape>, [x, y]: [f32; 2]) -> Outline {
    Outline { shape, position: [x, y, 0.0], rotation: None }
}

pub fn flat([x, y, _]: Vector) -> [f32; 2] {
    [x, y]
}

#[track_caller]
pub fn assert_near<const N: usize>(found: [f32; N], expected: [f32; N], tolerance: f32) {
    let is_near = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance);
    assert!(is_near, "{found:?} isn't within {tolerance} of {expected:?}");
}

#[track_caller]
pub fn assert_error<T: std::fmt::Debug>(result: Result<T>, code: ErrorCode, words: &str) {
    let error = result.unwrap_err();
    assert!(error.code == code && error.message.contains(words), "expected {words:?}, got {error:?}");
}
