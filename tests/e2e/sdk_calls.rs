//! The SDK's typed calls, through the sandbox to a room and back.

use tickhost::Event;
use tickhost::schema::Value;
use tickhost::wire::{Close, CloseCode, Hello, Update};

use crate::support::{PLAYER, Play, assert_has, config, module};

fn play(settings: &str, ticks: u32) -> Play {
    let mut play = Play::new(&module("typed"), config(settings));
    for _ in 0..ticks {
        play.tick(Vec::new());
        assert_eq!(play.room.output().traps, []);
    }
    play
}

fn notes(play: &Play) -> Vec<String> {
    serde_json::from_value(play.data("Notes")).unwrap()
}

#[test]
fn every_type_crosses_by_every_route() {
    let expected =
        ["the host has the defaults: true", "whole rows: true", "spoilt fields: []", "with an id: true"];
    assert_eq!(notes(&play("scene=values", 0)), expected);
}

#[test]
fn ids_are_checked_for_life_and_kind() {
    let expected = [
        "reserved: false",
        "created: (true, None)",
        "another kind: ([Some(2), Some(2), Some(2)], false, 0)",
        "dead: Some(1)",
        "unlisted: true",
        "group: 7",
        "next id: Id(500)",
    ];
    assert_eq!(notes(&play("scene=ids", 0)), expected);
}

#[test]
fn timers_repeat_until_they_are_cancelled() {
    let expected = ["remaining: Some(0.1)", "cancelled: (true, false)", "paid: (2, 15)", "paid: (4, 20)"];
    assert_eq!(notes(&play("scene=timers", 10)), expected);
}

#[test]
fn a_pass_writes_a_string_only_where_it_changed() {
    let expected =
        [r#"rows written: {"age": 200, "at": 200}"#, r#"rows written: {"age": 200, "at": 200, "label": 2}"#];
    assert_eq!(notes(&play("scene=sparse crates=200", 2)), expected);
}

#[test]
fn a_refused_value_costs_only_its_own_field_and_is_logged() {
    let mut play = play("scene=refused crates=5", 2);
    assert_has(&play.log(), &["Crate", "at", "entity 2"]);
    play.tick(Vec::new());
    assert_eq!(notes(&play)[1..], ["x: [2.0, 1.0, 2.0, 1.0, 2.0]", "x: [3.0, 2.0, 3.0, 2.0, 3.0]"]);
}

#[test]
fn data_larger_than_one_call_crosses_in_parts() {
    let expected = ["column: true", "a bad batch leaves: (Some(3), 200)", "labels stored: 200"];
    assert_eq!(notes(&play("scene=large crates=200", 1)), expected);
}

#[test]
fn on_connect_can_refuse() {
    let mut play = play("", 0);
    play.tick(vec![Event::Connect(PLAYER, Hello::new("banned").into())]);
    assert_eq!(play.room.output().closed, [(PLAYER, Close::new(CloseCode::REFUSED, "not you"))]);
}

#[test]
fn a_command_replies_or_is_undone_with_its_events() {
    let mut play = play("", 0).joined();
    let mut spend = |gold: u32| {
        let updates = play.command("Spend", Value::Struct(vec![gold.into()]));
        let events = updates.iter().filter(|update| matches!(update, Update::Event { .. })).count();
        let Some(Update::Answer { result, .. }) = updates.last().cloned() else { panic!("{updates:?}") };
        let gold = play.mirror().owned().next().unwrap().get("gold").unwrap().clone();
        (result.map_err(|error| (error.code.0, error.message)), events, gold)
    };
    assert_eq!(spend(3), (Ok(7u32.into()), 1, 7u32.into()));
    assert_eq!(spend(8), (Err((101, "too dear".into())), 0, 7u32.into()));
}

#[test]
fn a_command_can_teleport_or_delete_its_target() {
    let mut play = play("", 0).joined();
    let updates = play.command("Warp", Value::Vec2([5.0, 6.0]));
    assert!(matches!(updates[..], [Update::Changed { teleported: true, .. }]), "{updates:?}");
    play.command("Quit", Value::UNIT);
    assert_eq!(play.mirror().entities().len(), 0);
    assert_eq!(notes(&play), ["removed with: 10"]);
}

#[test]
fn colliders_contacts_and_queries_cross_and_a_falling_body_reaches_the_mirror() {
    let mut play = play("scene=collision", 0).joined();
    (0..80).for_each(|_| _ = play.tick(Vec::new()));
    let expected = [
        "kicked: (Vec2(0.0, -1.0), -3.0)",
        "floor: (Some((1, 50.0)), Vec2(-3.0, -9.0), Some(Id(1)))",
        "overlaps: 1",
        "shapes: ([None, None, None, None, Some(3)], Some(6), true)",
        "looked down: Some(None)",
        "looked down: Some(Some((Some(Id(2)), Vec2(-2.5, 1.0))))",
        "enter: (2, Some(Id(1)), Vec2(-1.0, 0.0), 0.5)",
        "exit: (3, None, 0.05)",
    ];
    assert_eq!(notes(&play), expected);
    let stone = play.mirror().entities().find(|entity| entity.kind().name == "Stone").unwrap();
    let height = stone.get("at").unwrap().as_vector().unwrap()[1];
    assert!((height + 9.5 - 0.5f32.sqrt()).abs() < 0.02, "it lies on a side, not at {height}");
}
