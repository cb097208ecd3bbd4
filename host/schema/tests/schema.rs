//! What a schema accepts, and how it explains the rest.

use proptest::prelude::*;
use serde_json::json;
use tickhost_schema::{ErrorCode, Floats, Reader, Schema, Type, Value};

fn documented() -> Schema {
    Schema::parse(
        r#"{"name": "tag", "hooks": ["on-connect"], "settings": ["secret_setting"],
        "kinds": [{"name": "Player", "position": "secret_place", "fields": [
            {"name": "secret_place", "type": "vec2", "sync": "never"},
            {"name": "stamina", "type": "u8", "audience": "owner", "default": 177}]}],
        "data": [{"name": "secret_word", "type": "string", "sync": "never"}],
        "timers": [{"name": "secret_timer"}]}"#,
    )
    .unwrap()
}

#[test]
fn a_schema_survives_json() {
    let schema = documented();
    assert_eq!(Schema::parse(&schema.to_json().to_string()).unwrap(), schema);
    assert_eq!(schema.rate(), 20.0);
}

#[test]
fn clients_learn_nothing_that_stays_on_the_server() {
    let text = documented().json_for_clients();
    assert!(!text.contains("secret") && !text.contains("177") && !text.contains("on-connect"), "{text}");
    assert_eq!(Schema::parse_leniently(&text).unwrap().kinds[0].fields[0].name, "stamina");
}

#[test]
fn a_wrong_schema_names_the_place_and_the_cause() {
    let field = |field| json!({"name": "g", "kinds": [{"name": "K", "fields": [field]}]});
    let typed = |ty| field(json!({"name": "f", "type": ty}));
    let deep = (0..16).fold(json!("u8"), |inner, _| json!({"list": inner}));
    for (schema, expected) in [
        (json!([]), "isn't a JSON object"),
        (json!({}), "missing field `name`"),
        (json!({"name": "a b"}), "\"a b\" must start with"),
        (json!({"name": "g", "tickrate": 3}), "tickrate: unknown key"),
        (json!({"name": "g", "tick_rate": 1001}), "tick_rate: the most is 1000"),
        (json!({"name": "g", "kinds": [{"name": "K"}, {"name": "K"}]}), "\"K\" is used twice"),
        (json!({"name": "g", "kinds": [{"name": "K", "position": "at"}]}), "K has no field \"at\""),
        (json!({"name": "g", "commands": [{"name": "C", "target": "K"}]}), "command C: g has no kind \"K\""),
        (json!({"name": "g", "interest": {"shape": "ground"}}), "3 dimensions"),
        (field(json!({"name": "f", "type": "u8", "synk": 1})), "kinds[0].fields[0].synk: unknown key"),
        (field(json!({"name": "f", "type": "u8", "default": 256})), "default of K.f: 256 is outside"),
        (field(json!({"name": "f", "type": "u8", "step": 1})), "only floats"),
        (field(json!({"name": "f", "type": "f32", "step": 0})), "the step must be"),
        (field(json!({"name": "f", "type": "f32", "step": 1e-9, "default": 1e9})), "must be within"),
        (typed(json!("float")), "kinds[0].fields[0].type: unknown variant `float`"),
        (typed(json!({"list": {"struct": []}})), "empty struct"),
        (typed(json!({"map": ["f32", "u8"]})), "f32 can't be the key"),
        (typed(deep), "at most 16 deep"),
    ] {
        let error = Schema::parse(&schema.to_string()).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_wrong_value_is_an_error_with_a_code() {
    let map = Type::Map(Type::U8.into(), Type::Bool.into());
    let pair = (Value::from(1u8), Value::from(true));
    assert_eq!(Type::U8.encoded(&"x".into()).unwrap_err().code, ErrorCode::WRONG_TYPE);
    assert_eq!(Type::U8.encoded(&(-1).into()).unwrap_err().code, ErrorCode::INVALID);
    assert_eq!(map.encoded(&Value::Map(vec![pair.clone(), pair])).unwrap_err().code, ErrorCode::INVALID);
    assert!(
        map.encoded(&Value::Encoded(vec![2, 1, 1, 1, 0])).unwrap_err().message.contains("same key twice")
    );
}

#[test]
fn every_nan_has_the_same_bytes() {
    let odd = Value::Encoded(0xffc0_1234_u32.to_le_bytes().to_vec());
    assert_eq!(Type::F32.encoded(&odd).unwrap(), [0, 0, 0xc0, 0x7f]);
}

proptest! {
    #[test]
    fn what_passes_the_check_decodes_and_encodes_to_itself(bytes in prop::collection::vec(prop_oneof![0..3u8, any::<u8>()], 0..24)) {
        let ty = json!({"list": {"struct": [
            {"name": "a", "type": {"option": "f32"}}, {"name": "b", "type": {"map": ["i16", "string"]}}]}});
        let ty: Type = serde_json::from_value(ty).unwrap();
        let mut copy = Vec::new();
        if ty.copy(&mut Reader::new(&bytes), Floats::Any, &mut copy).is_ok() {
            prop_assert_eq!(ty.encoded(&ty.decode(&mut Reader::new(&bytes)).unwrap()).unwrap(), copy);
        }
    }
}
