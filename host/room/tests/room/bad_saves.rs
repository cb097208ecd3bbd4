//! A save that is damaged or was edited gives an error or a working room, and never a panic.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value as Json, json};
use tickhost_room::{RoomConfig, Snapshot, SnapshotError};
use tickhost_schema::SessionId;
use xxhash_rust::xxh3::xxh3_64;

use crate::harness::*;
use crate::restoring::{exported, room_of_every_type};

const HEADER_BYTES: usize = 16;

fn garden_save() -> Snapshot {
    let mut rig = Rig::of(garden(""), RoomConfig::default());
    rig.connect("player");
    rig.connect(HELD);
    rig.tick();
    rig.run(|world| world.reserve_id());
    rig.room.snapshot()
}

fn saves() -> [(Snapshot, Build); 2] {
    let (rig, build) = room_of_every_type();
    [(garden_save(), garden("reshaped")), (rig.room.snapshot(), build)]
}

fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    let checksum = xxh3_64(&bytes[HEADER_BYTES..]);
    bytes[8..HEADER_BYTES].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

/// Returns whether a room started. One that did must tick, take a player, and give a save that can be read.
fn starts(read: Result<Snapshot, SnapshotError>, build: &Build) -> bool {
    let Ok(Ok(mut rig)) = read.map(|it| Rig::restore(build.clone(), RoomConfig::default(), it)) else {
        return false;
    };
    rig.join::<1>();
    rig.tick();
    Snapshot::from_bytes(&rig.room.snapshot().to_bytes()).unwrap();
    true
}

#[test]
fn a_save_that_is_cut_or_has_a_wrong_bit_is_damaged() {
    let bytes = garden_save().to_bytes();
    for place in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[place] ^= 1 << (place % 8);
        for bad in [&bytes[..place], &flipped] {
            assert!(matches!(Snapshot::from_bytes(bad), Err(SnapshotError::Damaged(_))), "at {place}");
        }
    }
}

#[test]
fn a_right_checksum_does_not_make_wrong_bytes_dangerous() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut below = |end: usize| random.next_u64() as usize % end;
    for (save, build) in saves() {
        let (bytes, mut started) = (save.to_bytes(), 0);
        for round in 0..400 {
            // The rows are at the end, and the numbers of the document at the start.
            let place = [
                HEADER_BYTES + below(bytes.len() - HEADER_BYTES),
                bytes.len() - 1 - below(200),
                HEADER_BYTES + below(600),
            ][round % 3];
            assert!(Snapshot::from_bytes(&with_checksum(bytes[..place].to_vec())).is_err(), "cut at {place}");
            let mut flipped = bytes.clone();
            flipped[place] ^= 1 << below(8);
            started += usize::from(starts(Snapshot::from_bytes(&with_checksum(flipped)), &build));
        }
        assert!((20..380).contains(&started), "{started} started");
    }
}

fn pointers(json: &Json, here: String, all: &mut Vec<String>) {
    match json {
        Json::Object(object) => {
            object.iter().for_each(|(key, it)| pointers(it, format!("{here}/{key}"), all))
        }
        Json::Array(items) => (0..).zip(items).for_each(|(n, it)| pointers(it, format!("{here}/{n}"), all)),
        _ => {}
    }
    all.push(here);
}

#[test]
fn no_edit_of_an_export_is_dangerous() {
    let odd = json!([0, 1, 2, -1, 1e30, 1u64 << 53, u32::MAX, u64::MAX, "", "NaN", null, [], {}]);
    let odd = odd.as_array().unwrap();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(2);
    let mut below = |end: usize| random.next_u64() as usize % end;
    for (save, build) in saves() {
        let (export, mut places, mut started) = (exported(&save), Vec::new(), 0);
        pointers(&export, String::new(), &mut places);
        places.retain(|place| !place.starts_with("/schema/") || below(8) == 0);
        for _ in 0..500 {
            let (mut edited, place) = (export.clone(), &places[below(places.len())]);
            let other = export.pointer(&places[below(places.len())]).unwrap();
            let value = odd.get(below(odd.len() + 3)).unwrap_or(other);
            // The test runner shows this only after a failure.
            println!("{place} = {value:.80}");
            *edited.pointer_mut(place).unwrap() = value.clone();
            started += usize::from(starts(Snapshot::from_json(edited.to_string().as_bytes()), &build));
        }
        assert!((20..480).contains(&started), "{started} started");
    }
}

fn import(pointer: &str, value: Json) -> Result<Snapshot, SnapshotError> {
    let mut export = exported(&garden_save());
    *export.pointer_mut(pointer).unwrap() = value;
    Snapshot::from_json(export.to_string().as_bytes())
}

#[test]
fn clocks_that_were_set_back_or_far_ahead_do_no_harm() {
    let greeter = Build::new(json!({}), |world, call| match call {
        Call::Load(_) => Ok(world.send_raw(SessionId(1), b"back")?),
        _ => Ok(()),
    });
    for pointer in ["/tick", "/time_ns", "/dt_ns", "/utc_ms", "/sessions/1/held_since_ns", "/timers/0/due_ns"]
    {
        for value in [0, if pointer == "/tick" { 1 << 52 } else { u64::MAX }] {
            assert!(starts(import(pointer, value.into()), &greeter), "{pointer} = {value}");
        }
    }
}

#[test]
fn an_error_in_an_export_names_its_place() {
    for (pointer, value, words) in [
        ("/tick", json!("one"), "tick: invalid type"),
        ("/random", json!("00"), "random: "),
        ("/next_entity", json!(3), "entity 3 isn't from 1 to below next_entity"),
        ("/next_session", json!(2), "session 2 isn't"),
        ("/reserved/0", json!(1), "the reserved id 1 is in use"),
        ("/data/round", json!(-1), "round: expected u32"),
        ("/data", json!({"rund": 1}), "no world datum \"rund\""),
        ("/entities/1/id", json!(1), "entity 1 is there twice"),
        ("/entities/1/id", json!(-1), "entities[1].id: "),
        ("/entities/1/kind", json!("Dit"), "entity 2: test has no kind \"Dit\""),
        ("/entities/1/owner", json!(9), "the owner of entity 2 is session 9"),
        ("/entities/1/fields", json!({"hq": 1}), "entity 2: Dot has no field \"hq\""),
        ("/entities/1/fields/hp", json!("full"), "entity 2: Dot.hp: expected u32"),
        ("/entities/1/fields/at", json!(["NaN", 0]), "entity 2: Dot.at: NaN isn't finite"),
        ("/timers/0/entity", json!(99), "timer 1 is on entity 99"),
        ("/timers/0/payload", json!(null), "Bell: expected u32"),
        ("/sessions/0/name", json!("x".repeat(99)), "session 1 has too large a hello"),
        ("/schema/kinds/0/position", json!("hp"), "schema: the position of kind Dot"),
    ] {
        let error = import(pointer, value).unwrap_err().to_string();
        assert!(error.contains(words), "{pointer}: {error}");
    }
    assert!(Snapshot::from_json(b"{\n\"format\": 1,\n").unwrap_err().to_string().contains("line 3"));
}

#[test]
fn what_an_export_leaves_out_takes_its_default() {
    let snapshot = import("/entities/0", json!({"id": 1, "kind": "Dot"})).unwrap();
    assert_eq!(exported(&snapshot)["entities"][0]["fields"]["hp"], 100);
    assert_eq!(exported(&import("/data", json!({})).unwrap())["data"], json!({"round": 0, "motto": ""}));
}

#[test]
fn a_newer_format_is_not_taken_for_damage() {
    let mut bytes = garden_save().to_bytes();
    bytes[HEADER_BYTES] = 2;
    let json = br#"{"format": 2, "all": "different"}"#;
    for read in [Snapshot::from_bytes(&with_checksum(bytes)), Snapshot::from_json(json)] {
        assert_eq!(read.unwrap_err(), SnapshotError::Version(2));
    }
}
