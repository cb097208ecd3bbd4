//! `build`, `check` and `sim`.

use std::process::Command;

use serde_json::json;
use tempfile::NamedTempFile;

use crate::support::{assert_has, fails, json, succeeds, tickhost, wasm};

fn sim(game: &str, ticks: u32) -> Command {
    let mut command = tickhost();
    command.arg("sim").arg(wasm(game)).arg(format!("--ticks={ticks}"));
    command
}

fn script(text: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

#[test]
fn build_copies_the_component_and_prints_its_path() {
    let (built, folder) = (wasm("swarm"), tempfile::tempdir().unwrap());
    let copy = folder.path().join("copy.wasm");
    let printed = succeeds(tickhost().args(["build", "examples/swarm", "-o"]).arg(&copy));
    assert_eq!(printed.lines().last(), copy.to_str());
    assert!(std::fs::read(copy).unwrap() == std::fs::read(built).unwrap());
}

#[test]
fn check_builds_a_folder_and_prints_its_schema() {
    let outline = succeeds(tickhost().args(["check", "examples/swarm"]));
    assert_has(
        &outline,
        &["swarm: 2D, 20 ticks a second", "at: vec2 (position, step 0.01)", "command Steer"],
    );
    assert_eq!(json(tickhost().args(["check", "examples/swarm"]))["kinds"][0]["name"], "Mover");
}

#[test]
fn one_seed_gives_one_game() {
    let run = |seed| json(sim("arena", 300).args(["--seed", seed]));
    let (first, again, other) = (run("1"), run("1"), run("2"));
    assert_eq!((&first["ticks"], &first["traps"]), (&json!(300), &json!(0)));
    assert_eq!((&first["hash"], &first["entities"]), (&again["hash"], &again["entities"]));
    assert_ne!(first["hash"], other["hash"]);
}

#[test]
fn settings_reach_the_game_and_wrong_ones_are_named() {
    assert_eq!(json(sim("swarm", 1).args(["--set", "movers=7", "--set=idle=2"]))["entities"], 9);
    fails(sim("swarm", 1).arg("--set=mover=7"), &["\"mover\"", "movers"]);
    fails(sim("swarm", 1).arg("--set=movers=many"), &["movers", "many"]);
    fails(sim("swarm", 1).arg("--set=movers"), &["KEY=VALUE"]);
    fails(sim("swarm", 1).arg("--tick-rate=5000"), &["tick rate", "5000"]);
    fails(sim("swarm", 1).arg("--limit=max_entities=10"), &["max_entities is 10"]);
}

#[test]
fn swarm_counts_as_many_contacts_as_its_density_makes() {
    let report =
        json(sim("swarm", 2).args(["--set=movers=4000", "--set=side=1000", "--set=colliders=1", "--dump"]));
    // Each of the 8 million pairs touches with a chance of π 8² in 1000².
    assert!((1450..1750).contains(&report["world"]["data"]["Touching"].as_u64().unwrap()));
}

#[test]
fn a_script_plays_the_game() {
    let file = script(concat!(
        "\u{feff}{\"tick\": 1, \"session\": 7, \"connect\": {\"name\": \"Blue\"}}\r\n\r\n",
        r#"{"tick": 2, "session": 7, "command": "Steer", "payload": {"heading": [0, -1]}}"#,
        "\n",
        r#"{"tick": 1, "session": 8, "connect": {}}"#,
        "\n",
        r#"{"tick": 3, "session": 8, "disconnect": true}"#,
    ));
    let report = json(sim("swarm", 3).args(["--set=movers=0", "--dump", "--script"]).arg(file.path()));
    let avatar = &report["world"]["entities"][0];
    assert_eq!((&report["entities"], &avatar["owner"]), (&json!(1), &json!(7)));
    assert_eq!(avatar["fields"]["velocity"], json!([0.0, -30.0]));
}

#[test]
fn a_mistake_in_a_script_is_named_with_its_line() {
    for (line, cause) in [
        ("{", "one whole JSON object"),
        (r#"{"tick": 2, "session": 1, "comand": "Steer"}"#, "comand"),
        (r#"{"tick": 2, "session": 1}"#, "exactly one of"),
        (r#"{"tick": 0, "session": 2, "connect": {}}"#, "first tick is 1"),
        (r#"{"tick": 2, "session": 1, "connect": {}}"#, "connects twice"),
        (r#"{"tick": 2, "session": 2, "message": "hi"}"#, "must connect first"),
        (r#"{"tick": 1, "session": 1, "message": "hi"}"#, "the tick after it joins"),
        (r#"{"tick": 2, "session": 1, "command": "Jump"}"#, "it has Steer"),
        (r#"{"tick": 2, "session": 1, "command": "Steer", "payload": {"heading": 1}}"#, "expected vec2"),
    ] {
        let file = script(&format!("{{\"tick\": 1, \"session\": 1, \"connect\": {{}}}}\n{line}"));
        fails(sim("swarm", 3).args(["--set=movers=0", "--script"]).arg(file.path()), &["line 2", cause]);
    }
}

#[test]
fn sim_fails_when_the_game_does() {
    fails(
        sim("hostile", 100).arg("--set=tick=panic no luck"),
        &["no luck", "hostile::give_up", "paused at tick 5"],
    );
    fails(sim("hostile", 100).arg("--set=start=panic no luck"), &["hostile.wasm", "didn't start", "no luck"]);
}
