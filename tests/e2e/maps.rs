//! Levels, through the SDK and under the commands.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};
use tempfile::TempDir;
use tickhost::maps::Maps;
use tickhost::schema::{FieldId, KindId, Value};
use tickhost::{Room, Rules};

use tickhost_client::Client;

use crate::range::until;
use crate::served::{Served, http, run};
use crate::support::{Play, assert_has, config, fails, json, module, root, succeeds, tickhost, wasm};

const SETTINGS: &str = "map=maze.tmx walls=Walls";
const GOAL: [f32; 2] = [65.0, 5.0];

pub fn folder() -> PathBuf {
    root().join("tests/games/maze/maps")
}

/// The file of the client's map, with its version as the query.
pub fn current(client: &Client) -> String {
    let schema = client.mirror().schema();
    let ty = &schema.datum(schema.data_id("CurrentMap").unwrap()).unwrap().ty;
    let map = ty.to_json(client.mirror().data("CurrentMap").unwrap());
    format!("{}?version={}", map["file"].as_str().unwrap(), map["version"].as_str().unwrap())
}

fn copy() -> TempDir {
    let copy = TempDir::new().unwrap();
    for name in ["maze.tmx", "stone.tsx"] {
        fs::copy(folder().join(name), copy.path().join(name)).unwrap();
    }
    copy
}

fn edit(dir: &TempDir, old: &str, new: &str) {
    let text = fs::read_to_string(folder().join("maze.tmx")).unwrap();
    assert_has(&text, &[old]);
    fs::write(dir.path().join("maze.tmx"), text.replace(old, new)).unwrap();
}

fn rules(dir: &Path) -> Rules {
    Rules::from(module("maze").game()).with_maps(Maps::from_folder(dir, &Default::default()).unwrap().into())
}

fn walking(stopping_distance: f32) -> Play {
    let mut play = Play::of(Room::new(rules(&folder()), config(SETTINGS)).unwrap()).joined();
    play.command("Go", Value::Struct(vec![GOAL.into(), stopping_distance.into()]));
    play
}

/// Its position, and what its last step said.
fn walker(room: &Room) -> ([f32; 2], String) {
    let id = room.world().of_kind(KindId(0)).unwrap().next().unwrap();
    let [at, travel] = [0, 2].map(|field| room.world().get(id, FieldId(field)).unwrap());
    (at.as_vector().unwrap().try_into().unwrap(), travel.as_str().unwrap().into())
}

/// Each position until it stands still. The game traps if it touches a wall.
fn walk(room: &mut Room, outcome: &str) -> Vec<[f32; 2]> {
    let mut trail = vec![walker(room).0];
    while walker(room).1 != outcome {
        assert_eq!(room.tick(Vec::new()).traps, []);
        let (at, [x, y]) = (walker(room).0, trail[trail.len() - 1]);
        assert!(
            (at[0] - x).hypot(at[1] - y) <= 2.001 && trail.len() < 200,
            "{:?} after {trail:?}",
            walker(room)
        );
        trail.push(at);
    }
    trail
}

fn gate(play: &mut Play, y: f32, open: bool) {
    play.command("Gate", Value::Struct(vec![[35.0, y].into(), open.into()]));
}

#[test]
fn an_agent_walks_around_walls_and_stops_short() {
    let mut play = walking(0.0);
    assert_eq!(
        play.data("Survey"),
        json!({"maps": ["maze.tmx"], "tiles": 3, "solid_cells": 0, "objects": 1, "loot": ["lamp"]})
    );
    let trail = walk(&mut play.room, "Arrived");
    assert_eq!(trail.last(), Some(&GOAL));
    assert!(trail.iter().all(|at| at[1] < 30.0), "{trail:?}");

    let [x, y] = *walk(&mut walking(12.0).room, "Arrived").last().unwrap();
    assert!(((x - GOAL[0]).hypot(y - GOAL[1]) - 12.0).abs() < 0.5, "{x} {y}");
}

#[test]
fn an_agent_plans_again_as_gates_shut_and_open() {
    let mut play = walking(0.0);
    [25.0, 45.0].into_iter().for_each(|y| gate(&mut play, y, false));
    for _ in 0..40 {
        play.tick(Vec::new());
    }
    let (at, travel) = walker(&play.room);
    assert!(travel == "Blocked" && at[0] < 30.0, "{travel} at {at:?}");
    gate(&mut play, 45.0, true);
    assert!(walk(&mut play.room, "Arrived").iter().any(|at| at[1] > 40.0));
}

#[test]
fn an_agent_carries_on_over_a_swap_and_a_restart() {
    let undisturbed = walk(&mut walking(0.0).room, "Arrived");
    let mut swapped = walking(0.0).room;
    swapped.swap(rules(&folder()), false).unwrap();
    assert_eq!(walk(&mut swapped, "Arrived"), undisturbed);
    let saved = tickhost::Snapshot::from_bytes(&walking(0.0).room.snapshot().to_bytes()).unwrap();
    let mut restored = Room::restore(rules(&folder()), config(SETTINGS), saved, false).unwrap();
    assert_eq!(walk(&mut restored, "Arrived"), undisturbed);

    let (mut walled, dir) = (walking(0.0).room, copy());
    edit(&dir, "0,0,0,0,0,0,0,", "0,0,0,1,0,0,0,");
    walled.swap(rules(dir.path()), false).unwrap();
    assert!(walk(&mut walled, "Arrived").iter().any(|at| at[1] > 40.0));
}

#[test]
fn the_editors_own_files_give_their_counts() {
    let shared =
        std::env::var_os("TICKHOST_SHARED_MAPS").map_or(root().join("../shared/maps"), PathBuf::from);
    let Ok(expected) = fs::read(shared.join("expected.json")) else {
        return eprintln!("skipped: there is no {}", shared.display());
    };
    for (file, expected) in serde_json::from_slice::<Json>(&expected).unwrap().as_object().unwrap() {
        let (editor, name) = file.split_once('/').unwrap();
        let play = Play::of(Room::new(rules(&shared.join(editor)), config(&format!("map={name}"))).unwrap());
        for found in [json(tickhost().arg("map").arg(shared.join(file))), play.data("Survey")] {
            expected
                .as_object()
                .unwrap()
                .iter()
                .for_each(|(key, count)| assert_eq!(&found[key], count, "{file} {key}"));
        }
    }
}

#[test]
fn a_bad_map_is_named_with_its_cause() {
    let dir = copy();
    let command = |name: &str, target: PathBuf| {
        let mut command = tickhost();
        command.arg(name).arg(target).arg("--map-dir").arg(dir.path());
        command
    };
    let describe = || command("map", dir.path().join("maze.tmx"));
    let check = || {
        let mut check = command("check", wasm("maze"));
        check.args(["--set=map=maze.tmx", "--set=walls=Walls"]);
        check
    };
    assert_has(&succeeds(&mut describe()), &["3 tiles", "layer Things: objects, 1 Walker"]);
    assert_has(&succeeds(&mut check()), &["map maze.tmx"]);
    for mut command in [describe(), check()] {
        fails(command.arg("--limit=max_map_cells=10"), &["maze.tmx", "max_map_cells is 10"]);
    }
    for (old, new, words) in [
        ("stone.tsx", "gone.tsx", "gone.tsx"),
        ("stone.tsx", "../stone.tsx", "leaves"),
        ("</map>", "", "maze.tmx"),
    ] {
        edit(&dir, old, new);
        [describe(), check()].iter_mut().for_each(|command| fails(command, &["maze.tmx", words]));
    }
    edit(&dir, "orthogonal", "isometric");
    assert_has(&succeeds(&mut describe()), &["isometric", "can't build walls or paths"]);
    fails(&mut check(), &["maze.tmx", "isometric", "orthogonal"]);
}

#[tokio::test]
async fn a_watched_map_reloads_and_a_broken_one_is_refused() {
    let (dir, flags) = (copy(), "--watch --set=map=maze.tmx --set=walls=Walls --limit=tick_budget=1min");
    fs::write(dir.path().join("stone.png"), "a picture").unwrap();
    let mut command = run(&wasm("maze"), flags);
    command.arg("--map-dir").arg(dir.path());
    let mut served = Served::start(command);
    let mut client = served.join().await;
    let (first, base) = (current(&client), format!("http://{}/maps", served.address));
    let tag = |name: &str| {
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        agent.get(format!("{base}/{name}")).call().unwrap().headers()["etag"].to_str().unwrap().to_owned()
    };
    let ask = |name: &str, tag: &str| http("GET", &format!("{base}/{name}"), &[("if-none-match", tag)], &[]);
    let old = tag("maze.tmx");
    assert_eq!([ask("maze.tmx", &old).0, ask("stone.png", &tag("stone.png")).0], [304, 304]);
    assert_eq!(ask("%2e%2e/x", "").0, 403);

    edit(&dir, "</map>", "");
    assert_has(&served.logs("the old game stays"), &["maze.tmx"]);
    assert_eq!(ask("maze.tmx", &old).0, 304);

    edit(&dir, "lamp", "rope");
    until(&mut client, |client| current(client) != first).await;
    assert_has(&ask(&current(&client), &old).1, &["rope"]);
    assert_has(&ask(&first, "").1, &["lamp"]);
    served.stop();
}
