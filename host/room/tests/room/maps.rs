//! A world that is built from a map, and follows it. Walls need a backend, so the end-to-end tests have those.

use std::io::Cursor;

use serde_json::{Value as Json, json};
use tickhost_room::maps::{MapLimits, Maps, Outcome, Search};
use tickhost_room::{MapPlan, Progress, Replay, RoomConfig, Snapshot, World};
use tickhost_schema::{DataId, EntityId, ErrorCode, Result, Value};

use crate::harness::*;

const GAP: [f32; 2] = [25.0, 25.0];
const WALLED: &str = "..#.. ..#.. .....";

/// Cells of 10 by 10, with a space between rows.
fn level(rows: &str, objects: Json) -> Vec<u8> {
    let data: Vec<_> = rows.bytes().filter(|&cell| cell != b' ').map(|cell| u8::from(cell == b'#')).collect();
    let (width, height) = (rows.find(' ').unwrap(), rows.split(' ').count());
    let tileset =
        json!({"firstgid": 1, "name": "t", "tilewidth": 10, "tileheight": 10, "tilecount": 1, "columns": 1});
    let map = json!({
        "type": "map", "orientation": "orthogonal", "width": width, "height": height, "tilewidth": 10, "tileheight": 10,
        "tilesets": [tileset],
        "layers": [
            {"type": "tilelayer", "name": "Walls", "width": width, "height": height, "data": data},
            {"type": "objectgroup", "name": "Things", "objects": objects},
        ],
    });
    map.to_string().into()
}

fn thing(id: u32, x: f32, properties: Json) -> Json {
    json!({"id": id, "type": "dot", "name": format!("no {id}"), "x": x, "y": 0, "width": 4, "height": 2, "properties": properties})
}

fn keys() -> Json {
    let members = json!([
        {"name": "file", "type": "string"}, {"name": "version", "type": "string"},
        {"name": "levels", "type": {"list": "string"}},
    ]);
    json!({"map": {"data": "map"}, "data": [{"name": "map", "type": {"struct": members}}]})
}

fn with_map(mut build: Build, name: &str, content: &[u8]) -> Build {
    build.maps = Maps::from_files([(name, content)], &MapLimits::default()).unwrap().into();
    build
}

fn cave(rows: &str, objects: Json) -> Build {
    with_map(Build::idle(keys()), "cave.tmj", &level(rows, objects))
}

fn build(world: &mut World, map: &str) -> Result<EntityId> {
    let plan = json!({"map": map, "blocked": [{"layer": "Walls"}], "spawn": ["Dot"]});
    world.build_map(MapPlan::parse(&plan.to_string())?)
}

fn built(game: Build) -> Rig {
    let mut rig = Rig::of(game, RoomConfig::default());
    rig.run(|world| build(world, "cave.tmj"));
    rig
}

fn crossing(world: &World) -> Option<f64> {
    let mut search = Search::default();
    search.diagonals = false;
    let path = world.find_path([5.0, 5.0], [45.0, 5.0], search).unwrap();
    (path.outcome == Outcome::Found).then_some(path.length)
}

fn named(world: &World, name: &str) -> Option<EntityId> {
    world.of_kind(DOT).unwrap().find(|&id| world.get(id, NAME).unwrap() == name.into())
}

fn current(world: &World) -> Json {
    world.schema().data[0].ty.to_json(&world.datum(DataId(0)).unwrap())
}

#[test]
fn objects_become_entities_with_their_properties() {
    let properties =
        json!([{"name": "H P", "type": "int", "value": 7}, {"name": "Friend", "type": "object", "value": 2}]);
    let rig = built(cave(
        WALLED,
        json!([thing(1, 10.0, properties), thing(2, 30.0, json!([])), {"id": 3, "x": 0, "y": 0}]),
    ));
    let world = rig.world();
    let [one, two] = ["no 1", "no 2"].map(|name| named(world, name).unwrap());
    assert_eq!(world.entity_count(), 2);
    assert_eq!(
        [AT, HP, FRIEND].map(|field| world.get(one, field).unwrap()),
        [[12.0, 1.0].into(), 7u32.into(), two.into()]
    );
    assert_eq!(world.get(two, HP).unwrap(), 100u32.into());
    assert_eq!((&current(world)["file"], &current(world)["levels"]), (&json!("cave.tmj"), &json!(["cave"])));
}

#[test]
fn a_build_that_fails_changes_nothing() {
    let wrong = json!([{"name": "hp", "type": "string", "value": "lots"}]);
    let mut rig =
        Rig::of(cave(WALLED, json!([thing(1, 0.0, json!([])), thing(2, 0.0, wrong)])), RoomConfig::default());
    rig.run(|world| {
        assert_error(build(world, "cave.tmj"), ErrorCode::WRONG_TYPE, "cave.tmj: the Dot with id \"2\": hp:");
        assert_error(build(world, "../cave.tmj"), ErrorCode::NOT_FOUND, "it has cave.tmj");
        let plan = |json: Json| MapPlan::parse(&json.to_string());
        assert_error(plan(json!({"wall": []})), ErrorCode::INVALID, "unknown field");
        let walls = plan(json!({"map": "cave.tmj", "walls": [{"from": [{"layer": "Walls"}]}]}))?;
        assert_error(world.build_map(walls), ErrorCode::DENIED, "walls need `collision`");
        assert_error(world.grid(), ErrorCode::NOT_FOUND, "build a map first");
        Ok(())
    });
    assert_eq!((rig.world().entity_count(), &current(rig.world())["file"]), (0, &json!("")));
}

#[test]
fn cells_close_for_the_life_of_an_entity_and_roll_back() {
    let mut rig = built(cave(WALLED, json!([])));
    let open = rig.world().grid_version();
    assert_eq!(crossing(rig.world()), Some(80.0));
    let door = rig.run(|world| {
        let door = dot(world, 0.0, 0.0)?;
        world.set_cells(GAP, [10.0; 2], Some(false), door).map(|()| door)
    });
    assert_eq!(crossing(rig.world()), None);
    let (shut, hash) = (rig.world().grid_version(), rig.world().hash());
    assert_ne!(shut, open);

    rig.on(move |world, call| {
        if *call != Call::Tick {
            return Ok(());
        }
        world.set_cells([25.0, 5.0], [0.0; 2], Some(true), EntityId::NONE)?;
        assert_eq!(crossing(world), Some(40.0));
        assert_ne!(world.hash(), hash);
        world.delete(door)?;
        world.clear_map()?;
        trap()
    });
    assert!(rig.tick().failed);
    assert_eq!((crossing(rig.world()), rig.world().grid_version()), (None, shut));

    rig.on(|_, _| Ok(()));
    rig.run(move |world| world.delete(door));
    assert_eq!((crossing(rig.world()), rig.world().grid_version()), (Some(80.0), open));
}

#[test]
fn the_work_of_a_call_is_bounded() {
    let rows = vec![".".repeat(70); 70].join(" ");
    let mut rig = Rig::of(cave(&rows, json!([])), limits(|limits| limits.max_path_steps = 3));
    rig.run(|world| {
        build(world, "cave.tmj")?;
        assert_eq!(
            world.find_path([5.0; 2], [695.0, 305.0], Search::default())?.outcome,
            Outcome::OutOfSteps
        );
        assert_error(world.find_path([f32::NAN; 2], GAP, Search::default()), ErrorCode::INVALID, "finite");
        assert_error(
            world.set_cells(GAP, [1e6; 2], Some(false), EntityId::NONE),
            ErrorCode::INVALID,
            "4096 cells",
        );
        Ok(())
    });
    let mut rig = Rig::of(cave(&rows, json!([])), limits(|limits| limits.max_grid_cells = 100));
    rig.run(|world| {
        assert_error(build(world, "cave.tmj"), ErrorCode::QUOTA, "max_grid_cells");
        Ok(())
    });
}

#[test]
fn a_changed_map_renews_only_what_the_designer_changed() {
    let things = |x| {
        let friend = json!([{"name": "friend", "type": "object", "value": 3}]);
        vec![
            thing(1, 0.0, json!([])),
            thing(2, 0.0, json!([])),
            thing(3, x, json!([])),
            thing(4, 0.0, friend),
        ]
    };
    let mut rig = built(cave(WALLED, [things(0.0), vec![thing(5, 0.0, json!([]))]].concat().into()));
    let [hurt, killed, moved, follower] =
        [1, 2, 3, 4].map(|n| named(rig.world(), &format!("no {n}")).unwrap());
    rig.run(move |world| {
        world.set_cells([25.0, 5.0], [0.0; 2], Some(false), EntityId::NONE)?;
        world.set(hurt, HP, &1u32.into()).and(world.delete(killed))
    });
    let version = current(rig.world())["version"].clone();

    rig.swap(cave("..... ..... .....", [things(20.0), vec![thing(6, 0.0, json!([]))]].concat().into()));
    let world = rig.world();
    let now = [1, 2, 3, 4, 5, 6].map(|n| named(world, &format!("no {n}")));
    assert_eq!(now.map(|id| id.is_some()), [true, false, true, true, false, true]);
    assert_eq!((now[0], world.get(hurt, HP).unwrap()), (Some(hurt), 1u32.into()));
    assert!(now[2] != Some(moved) && now[3] != Some(follower));
    assert_eq!(world.get(now[3].unwrap(), FRIEND).unwrap(), Value::Entity(now[2].unwrap()));
    assert_eq!(crossing(world), Some(60.0));
    assert_ne!(current(world)["version"], version);
}

#[test]
fn a_map_that_is_gone_refuses_the_swap_unless_the_game_builds_another() {
    let mut rig = built(cave(WALLED, json!([thing(1, 0.0, json!([]))])));
    let hall = level("..... .....", json!([]));
    let error = rig.try_swap(with_map(Build::idle(keys()), "hall.tmj", &hall)).unwrap_err().to_string();
    assert!(error.contains("no map \"cave.tmj\"; it has hall.tmj"), "{error}");
    assert_eq!((crossing(rig.world()), rig.world().map("cave.tmj").is_ok()), (Some(80.0), true));

    let moves_on = Build::new(keys(), |world, _| Ok(build(world, "hall.tmj").map(drop)?));
    rig.swap(with_map(moves_on, "hall.tmj", &hall));
    assert_eq!((crossing(rig.world()), rig.world().entity_count()), (Some(40.0), 0));
}

#[test]
fn a_restored_world_has_its_cells_and_its_dead() {
    let things = json!([thing(1, 0.0, json!([])), thing(2, 0.0, json!([]))]);
    for (persistent, entities) in [(true, 1), (false, 2)] {
        let mut declared = schema(keys());
        declared["kinds"][0]["persistent"] = persistent.into();
        let game = with_map(Build::idle(declared), "cave.tmj", &level(WALLED, things.clone()));
        let mut rig = built(game.clone());
        rig.run(|world| {
            world.delete(named(world, "no 1").unwrap())?;
            world.set_cells(GAP, [0.0; 2], Some(false), EntityId::NONE)
        });
        let saved = Snapshot::from_bytes(&rig.room.snapshot().persistent().to_bytes()).unwrap();
        let restored = Rig::restore(game, RoomConfig::default(), saved).unwrap();
        assert_eq!((crossing(restored.world()), restored.world().entity_count()), (None, entities));
        assert_eq!(restored.world().hash() == rig.world().hash(), persistent);
    }
}

#[test]
fn a_recording_brings_its_maps() {
    let builder = || Build::new(keys(), |world, _| Ok(build(world, "cave.tmj").map(drop)?));
    let mut config = RoomConfig::default();
    config.record = true;
    let mut rig = Rig::of(with_map(builder(), "cave.tmj", &level(WALLED, json!([]))), config);
    rig.swap(with_map(builder(), "cave.tmj", &level("..... .....", json!([thing(1, 0.0, json!([]))]))));
    let (bytes, loader) =
        (Cursor::new(rig.room.take_recording()), Box::new(move |_: &[u8]| Ok(builder().game())));
    let mut replay = Replay::open(Box::new(bytes), loader, RoomConfig::default()).unwrap();
    for length in [80.0, 40.0] {
        assert_eq!((replay.step().unwrap(), crossing(replay.room().world())), (Progress::Same, Some(length)));
    }
}
