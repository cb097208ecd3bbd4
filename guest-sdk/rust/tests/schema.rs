//! The macros write the schema of `docs/schema.md`.

use tickhost_guest::prelude::*;
use tickhost_guest::raw::Game;
use tickhost_schema::Schema;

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

fn compact(json: &str) -> String {
    json.lines().map(str::trim).collect()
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
    assert_eq!(Fleet::describe(), compact(expected));
}

/// As an entity it has options that a mere value can't.
#[derive(Entity, Value, Default)]
#[entity(was = "Boat", was = "Raft")]
struct Ferry {
    #[field(was = "seats", sync = once)]
    #[field(was = "places")]
    berths: u8,
}

#[derive(Command, Event, Data, Timer, Default)]
#[command(was = "Load")]
#[event(was = "Loaded")]
#[data(was = "Cargo")]
#[timer(was = "Loading")]
struct Freight {
    #[field(was = "weight")]
    tons: u8,
}

#[game(name = "port", entities(Ferry), events(Freight), data(Freight))]
impl Renamed {
    #[command]
    fn order(_: Freight) -> Ferry {
        default()
    }

    #[timer]
    fn arrive(_: Freight) {}
}

#[test]
fn earlier_names_reach_the_schema() {
    let expected = r#"{
        "name":"port","hooks":[],
        "kinds":[{"name":"Ferry","was":["Boat","Raft"],"fields":[
            {"name":"berths","was":["seats","places"],"type":"u8","sync":"once"}
        ]}],
        "commands":[{"name":"Freight","was":["Load"],"type":FREIGHT,
            "reply":{"struct":[{"name":"berths","was":["seats","places"],"type":"u8"}]}}],
        "events":[{"name":"Freight","was":["Loaded"],"type":FREIGHT}],
        "data":[{"name":"Freight","was":["Cargo"],"type":FREIGHT}],
        "timers":[{"name":"Freight","was":["Loading"],"type":FREIGHT}]
    }"#;
    let freight = r#"{"struct":[{"name":"tons","was":["weight"],"type":"u8"}]}"#;
    assert_eq!(Renamed::describe(), compact(expected).replace("FREIGHT", freight));
}

#[derive(Value)]
struct Wreck {
    depth: f32,
}

#[game(name = "yard", entities(Vessel), settings(Rules))]
impl Migrating {
    fn on_hand_over(_: &mut World) -> Vec<u8> {
        Vec::new()
    }

    #[migrate(field = "pilot")]
    fn pilot_by_name(_: &mut Vessel, _: String) {}

    #[migrate(field = "pilot")]
    fn pilot_by_id(_: Id, _: &Vessel, _: &mut World) -> Result<()> {
        Ok(())
    }

    #[migrate(kind = "Wreck")]
    fn wreck(_: &mut World, _: Id, _: Option<Session>, _: Wreck) {}

    #[migrate(kind = "Buoy")]
    fn buoy(_: Id) {}

    #[migrate(data = "Winner")]
    fn winner(_: &mut World, _: Option<Session>) {}

    #[migrate(timer = "Sink")]
    fn sink(_: &mut World, _: &mut Vessel, _: When, _: Wreck) {}

    #[migrate(timer = "Tide")]
    fn tide(_: When) {}
}

#[test]
fn migrations_reach_the_schema_in_their_order() {
    let expected = r#""migrations":[
        {"kind":"Ship","field":"pilot","type":"string"},
        {"kind":"Ship","field":"pilot","type":"entity"},
        {"kind":"Wreck","type":{"struct":[{"name":"depth","type":"f32"}]}},
        {"kind":"Buoy","type":{"struct":[]}},
        {"data":"Winner","type":{"option":"u64"}},
        {"timer":"Sink","type":{"struct":[{"name":"depth","type":"f32"}]}},
        {"timer":"Tide","type":{"struct":[]}}
    ]}"#;
    let schema = Migrating::describe();
    assert_eq!(schema[schema.find(r#""migrations""#).unwrap()..], compact(expected));
}

#[test]
fn the_hand_over_is_a_hook_of_the_schema() {
    assert!(Migrating::describe().contains(r#""hooks":["on-hand-over"]"#));
}

#[game(
    name = "club",
    settings(Rules),
    rooms = Rooms::new().seats(8).client_settings(["ships"]).clients_create(false).temporary(false),
    players = Players::new().anonymous(false).second_login(SecondLogin::Refuse)
)]
impl Club {}

#[game(name = "park", rooms, players = Players::new())]
impl Park {}

#[game(name = "inn", players = Players::new().second_login(SecondLogin::Allow), rooms)]
impl Inn {}

#[game(name = "booth", players = Players::new().second_login(SecondLogin::Replace))]
impl Booth {}

/// As the host reads it.
fn parsed<G: Game>() -> Schema {
    Schema::parse(&G::describe()).unwrap()
}

#[test]
fn the_host_reads_every_option_of_rooms_and_players() {
    let Schema { rooms, players, .. } = parsed::<Club>();
    let rooms = rooms.unwrap();
    assert_eq!((rooms.seats, rooms.clients_create, rooms.temporary), (Some(8), false, false));
    assert_eq!(rooms.client_settings, ["ships"]);
    assert!(!players.anonymous);

    use tickhost_schema::SecondLogin::{Allow, Refuse, Replace};
    let all = [players, parsed::<Inn>().players, parsed::<Booth>().players];
    assert_eq!(all.map(|players| players.second_login), [Refuse, Allow, Replace]);
}

#[test]
fn rooms_and_players_without_options_have_the_hosts_defaults() {
    assert_eq!((parsed::<Park>().rooms, parsed::<Park>().players), (Some(default()), default()));
    assert_eq!(parsed::<Booth>().rooms, None);
}
