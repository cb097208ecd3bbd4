//! The macros write the schema of `docs/schema.md`.

use tickhost_guest::prelude::*;
use tickhost_guest::raw::Game;

#[derive(Value, Default)]
enum Team {
    Red,
    #[default]
    Blue,
}

#[derive(Entity)]
#[entity(name = "Ship", global, persistent = false)]
struct Vessel {
    #[field(position, step = 0.01)]
    at: Vec3,
    #[field(rotation)]
    facing: Quat,
    #[field(sync = once, audience = owner)]
    r#type: String,
    team: Team,
    cargo: Vec<u8>,
    range: f32,
}

impl Default for Vessel {
    fn default() -> Self {
        let r#type = "a \"b\"\n".to_owned();
        Self {
            at: default(),
            facing: default(),
            r#type,
            team: default(),
            cargo: vec![],
            range: f32::INFINITY,
        }
    }
}

#[derive(Command, Event)]
#[event(name = "Said")]
struct Say(String);

#[derive(Command, Timer)]
struct Dock;

#[derive(Data, Default)]
#[data(sync = never)]
struct Lead {
    team: Team,
}

#[derive(Settings, Default)]
struct Rules {
    ships: u32,
}

#[game(
    name = "fleet",
    tick_rate = 30,
    interest(cell_size = 50, shape = ground),
    entities(Vessel),
    events(Say),
    data(Lead),
    settings(Rules)
)]
impl Fleet {
    fn on_start(_: &mut World) {}

    fn on_disconnect(_: &mut World, _: Session) {}

    #[command]
    fn say(_: Say) {}

    #[command]
    fn dock(_: Dock, _: Id<Vessel>) -> Result<Option<Id>> {
        Ok(None)
    }

    #[timer]
    fn docked(_: &Vessel, _: Dock, _: TimerHandle) {}
}

#[test]
fn every_option_reaches_the_schema() {
    let expected = r#"{
        "name":"fleet","tick_rate":30,"dimensions":3,"hooks":["on-disconnect"],
        "interest":{"cell_size":50.0,"shape":"ground"},"settings":["ships"],
        "kinds":[{"name":"Ship","position":"at","rotation":"facing","global":true,"persistent":false,"fields":[
            {"name":"at","type":"vec3","step":0.01},
            {"name":"facing","type":"quat","default":[0.0,0.0,0.0,1.0]},
            {"name":"type","type":"string","sync":"once","audience":"owner","default":"a \"b\"\u000a"},
            {"name":"team","type":{"enum":["Red","Blue"]},"default":"Blue"},
            {"name":"cargo","type":"bytes"},
            {"name":"range","type":"f32"}
        ]}],
        "commands":[
            {"name":"Say","type":"string"},
            {"name":"Dock","target":"Ship","type":{"struct":[]},"reply":{"option":"entity"}}
        ],
        "events":[{"name":"Said","type":"string"}],
        "data":[{"name":"Lead","type":{"struct":[{"name":"team","type":{"enum":["Red","Blue"]}}]},
            "sync":"never","default":{"team":"Blue"}}],
        "timers":[{"name":"Dock","type":{"struct":[]}}]
    }"#;
    assert_eq!(Fleet::describe(), expected.lines().map(str::trim).collect::<String>());
}
