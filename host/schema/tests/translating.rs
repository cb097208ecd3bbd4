//! A command or an event of an earlier schema is translated or refused, and never misread.

use serde_json::{Value as Json, json};
use tickhost_schema::migration::Translation;
use tickhost_schema::{CommandId, ErrorCode, EventId, Schema};

fn translation(key: &str, old: &Json, new: &Json) -> Translation {
    let kinds = [
        json!([{"name": "Ship"}, {"name": "Mine"}]),
        json!([{"name": "Ship"}, {"name": "Boat", "was": ["Ship"]}]),
    ];
    let [old, new] = [(&kinds[0], &json!([old])), (&kinds[1], new)].map(|(kinds, entries)| {
        Schema::parse(&json!({"name": "game", "kinds": kinds, key: entries}).to_string()).unwrap()
    });
    Translation::between(&old, &new)
}

#[test]
fn a_payload_is_translated_only_if_nothing_of_it_is_lost() {
    let pair =
        |first, second| json!({"struct": [{"name": first, "type": "u8"}, {"name": second, "type": "u8"}]});
    let old = json!({"name": "Go", "type": pair("x", "y")});
    let only_x = |ty| json!({"struct": [{"name": "x", "type": ty}]});
    let wider = json!({"struct": [{"name": "x", "type": "u8"}, {"name": "z", "type": "u8"}, {"name": "y", "type": "i16"}]});
    for (new, expected) in [
        (json!([{"name": "Stop", "type": pair("x", "y")}, old]), Ok((1, vec![1, 2]))),
        (json!([old, {"name": "Move", "was": ["Go"], "type": pair("x", "y")}]), Ok((1, vec![1, 2]))),
        (json!([{"name": "Go", "type": pair("y", "x")}]), Ok((0, vec![2, 1]))),
        (json!([{"name": "Go", "type": wider}]), Ok((0, vec![1, 0, 4]))),
        (json!([{"name": "Stop", "type": pair("x", "y")}]), Err("Go is gone")),
        (json!([{"name": "Go", "type": pair("x", "z")}]), Err("Go has another type")),
        (json!([{"name": "Go", "type": only_x("u8")}]), Err("Go has another type")),
        (json!([{"name": "Go", "type": "bytes"}]), Err("Go has another type")),
    ] {
        let command = translation("commands", &old, &new).command(CommandId(0), &[1, 2], 100);
        let refusal = |why| ErrorCode::INVALID.because(format!("the game was updated, and {why}"));
        assert_eq!(
            command.map(|(id, payload, _)| (id.0, payload)),
            expected.clone().map_err(refusal),
            "{new}"
        );
        let event = translation("events", &old, &new).event(EventId(0), &[1, 2], 100);
        assert_eq!(event.map(|(id, payload)| (id.0, payload)), expected.ok(), "{new}");
    }
}

#[test]
fn a_command_keeps_its_target_and_the_reply_that_its_sender_expects() {
    // `Ship` has become `Boat`, and the new `Ship` is something else.
    for (key, old, new, expected) in [
        ("target", Some("Ship"), Some("Boat"), Ok(false)),
        ("target", Some("Ship"), Some("Ship"), Err("another target")),
        ("target", Some("Mine"), Some("Boat"), Err("another target")),
        ("target", Some("Ship"), None, Err("another target")),
        ("target", None, Some("Ship"), Err("another target")),
        ("reply", Some("u8"), Some("u8"), Ok(true)),
        ("reply", None, Some("u8"), Ok(false)),
        ("reply", Some("u8"), Some("u16"), Err("another reply")),
        ("reply", Some("u8"), None, Err("another reply")),
    ] {
        let translation =
            translation("commands", &json!({"name": "Go", key: old}), &json!([{"name": "Go", key: new}]));
        let found = translation.command(CommandId(0), &[], 100).map(|it| it.2).map_err(|error| error.message);
        let expected = expected.map_err(|what| format!("the game was updated, and Go has {what}"));
        assert_eq!(found, expected, "{key} from {old:?} to {new:?}");
    }
}

#[test]
fn what_did_not_fit_the_old_schema_is_refused() {
    let (old, new) =
        (json!({"name": "Go", "type": "u8"}), json!([{"name": "Go", "type": "f64"}, {"name": "New"}]));
    let [commands, events] = ["commands", "events"].map(|key| translation(key, &old, &new));
    for (id, payload, max_bytes, fits) in [
        (0, &[1][..], 8, true),
        (0, &[1], 7, false),
        (0, &[], 8, false),
        (0, &[0; 8], 8, false),
        (1, &[], 8, false),
    ] {
        assert_eq!(commands.command(CommandId(id), payload, max_bytes).is_ok(), fits, "{id} {payload:?}");
        assert_eq!(events.event(EventId(id), payload, max_bytes).is_some(), fits, "{id} {payload:?}");
    }
}
