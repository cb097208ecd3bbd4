//! A value of one type as a value of another: what it becomes, and whether that counts as a loss.

use proptest::prelude::*;
use serde_json::{Value as Json, json};
use tickhost_schema::migration::{Conversion, Plan};
use tickhost_schema::{ErrorCode, Floats, Reader, Schema, Type, Value};

/// Migrates a world datum. Returns its new value, if it is carried over, and whether the plan has a loss.
fn migrate(from: &Json, value: &Json, to: &Json, default: Json) -> (Option<Json>, bool) {
    let [old, new] = [(from, Json::Null), (to, default)].map(|(ty, default)| {
        let schema = json!({"name": "game", "data": [{"name": "x", "type": ty, "default": default}]});
        Schema::parse(&schema.to_string()).unwrap()
    });
    let (plan, was, is) = (Plan::between(&old, &new), &old.data[0], &new.data[0]);
    let encoded = was.ty.encoded(&was.ty.parse_json(value).unwrap()).unwrap();
    let carried = plan.data[0].as_ref().map(|source| {
        let converted = source.conversion.apply(&encoded, Some(&is.initial().unwrap()), 1000).unwrap();
        is.ty.to_json(&Value::Encoded(converted))
    });
    let lossy = plan.losses().next().is_some();
    assert_eq!(Conversion::lossless(&was.ty, &is.ty).is_none(), lossy, "{from} to {to}");
    (carried, lossy)
}

/// Each case is the old type, a value, the new type, and what the value becomes.
#[track_caller]
fn assert_become(lossy: bool, cases: Json) {
    for case in cases.as_array().unwrap() {
        let found = migrate(&case[0], &case[1], &case[2], Json::Null);
        assert_eq!(found, (Some(case[3].clone()), lossy), "{case}");
    }
}

fn point(x: &str, y: &str) -> Json {
    json!({"struct": [{"name": "x", "type": x}, {"name": "y", "type": y}]})
}

#[test]
fn a_wider_number_keeps_its_value() {
    let cases = json!([
        ["u8", 200, "u16", 200],
        ["u8", 200, "i16", 200],
        ["i8", -128, "i64", -128],
        ["u32", u32::MAX, "i64", u32::MAX],
        ["i16", -300, "f32", -300.0],
        ["u32", u32::MAX, "f64", 4294967295.0],
        ["f32", 0.5, "f64", 0.5],
        ["f32", "NaN", "f64", "NaN"],
    ]);
    assert_become(false, cases);
}

#[test]
fn a_narrower_number_is_a_loss_and_takes_the_nearest_value() {
    let cases = json!([
        ["u16", 300, "u8", 255],
        ["u8", 200, "i8", 127],
        ["i8", -1, "u64", 0],
        ["u64", u64::MAX, "i64", i64::MAX],
        ["i64", i64::MIN, "i32", i32::MIN],
        ["u32", 16_777_217, "f32", 16_777_216.0],
        ["u64", 3, "f64", 3.0],
        ["f32", -2.5, "i64", -3],
        ["f64", "inf", "u8", 255],
        ["f64", "NaN", "i8", 0],
        ["f64", 0.1, "f32", 0.1],
        ["f64", -1e300, "f32", -3.4028235e38],
        ["f64", "inf", "f32", "inf"],
    ]);
    assert_become(true, cases);
}

#[test]
fn options_collections_structs_and_enums_may_grow() {
    let y_first = json!({"struct": [
        {"name": "down", "was": ["y"], "type": "u16"}, {"name": "z", "type": "bool"}, {"name": "x", "type": "u8"},
    ]});
    let [colours, more] = [json!({"enum": ["red", "blue"]}), json!({"enum": ["green", "blue", "red"]})];
    let cases = json!([
        ["u8", 0, {"option": "u8"}, 0],
        ["u8", 200, {"option": "i32"}, 200],
        [{"option": "u8"}, null, {"option": "u16"}, null],
        [{"option": "u8"}, 200, {"option": "u16"}, 200],
        [{"list": "u8"}, [200, 1], {"list": "u32"}, [200, 1]],
        [{"list": "i8"}, [-1], {"list": {"option": "f32"}}, [-1.0]],
        [{"map": ["u8", "u8"]}, [[200, 130]], {"map": ["i32", "f32"]}, [[200, 130.0]]],
        [colours, "red", more, "red"],
        [{"map": [colours, colours]}, [["red", "blue"]], {"map": [more, more]}, [["red", "blue"]]],
        [point("u8", "u8"), {"x": 1, "y": 200}, y_first, {"down": 200, "z": false, "x": 1}],
        [{"list": point("u8", "u8")}, [{"x": 1, "y": 2}], {"list": y_first}, [{"down": 2, "z": false, "x": 1}]],
    ]);
    assert_become(false, cases);
}

#[test]
fn a_loss_within_a_value_spares_the_rest_of_it() {
    let cases = json!([
        [{"option": "u8"}, 7, "u8", 7],
        [{"option": "u8"}, null, "u8", 0],
        [{"list": "u16"}, [300, 1], {"list": "u8"}, [255, 1]],
        [{"list": {"enum": ["a", "b", "c"]}}, ["a", "c"], {"list": {"enum": ["b", "c"]}}, ["b", "c"]],
        [point("u8", "u8"), {"x": 1, "y": 2}, {"struct": [{"name": "y", "type": "u8"}]}, {"y": 2}],
        [point("string", "u8"), {"x": "one", "y": 2}, point("u8", "u8"), {"x": 0, "y": 2}],
    ]);
    assert_become(true, cases);
}

#[test]
fn what_the_old_value_lacks_comes_from_the_default() {
    let (only_x, both) = (json!({"struct": [{"name": "x", "type": "u8"}]}), point("u8", "u8"));
    let cases = json!([
        [{"option": "u8"}, null, "u8", 9, 9],
        [{"enum": ["a", "b", "c"]}, "a", {"enum": ["b", "c"]}, "c", "c"],
        [only_x, {"x": 1}, both, {"x": 8, "y": 9}, {"x": 1, "y": 9}],
        [only_x, {"x": 1}, {"option": both}, {"x": 8, "y": 9}, {"x": 1, "y": 9}],
    ]);
    for case in cases.as_array().unwrap() {
        assert_eq!(migrate(&case[0], &case[1], &case[2], case[3].clone()).0, Some(case[4].clone()), "{case}");
    }
}

/// In most of these the old bytes would decode as the new type.
#[test]
fn another_element_type_is_noticed_and_not_misread() {
    let cases = json!([
        [{"list": "u8"}, [0, 0], {"list": "string"}],
        [{"list": "u8"}, [1], {"list": "bool"}],
        [{"list": "u8"}, [1], "bytes"],
        [{"list": "u64"}, [1], {"list": "entity"}],
        [{"list": "vec2"}, [[1, 2]], {"list": "f64"}],
        [{"list": {"list": "u8"}}, [[1]], {"list": {"list": {"enum": ["a", "b"]}}}],
        [{"map": ["u8", "u8"]}, [[1, 1]], {"map": ["u8", "bool"]}],
        [{"map": ["u16", "u8"]}, [[300, 1], [400, 2]], {"map": ["u8", "u8"]}],
        [{"option": "string"}, "a", {"option": "bytes"}],
        [{"enum": ["a"]}, "a", "u8"],
        ["entity", 1, "u64"],
        ["vec2", [1, 2], "vec3"],
    ]);
    for case in cases.as_array().unwrap() {
        assert_eq!(migrate(&case[0], &case[1], &case[2], Json::Null), (None, true), "{case}");
    }
}

#[test]
fn a_value_may_not_grow_past_the_limit() {
    let [bytes, floats] = [Type::U8, Type::F64].map(|item| Type::List(item.into()));
    let conversion = Conversion::lossless(&bytes, &floats).unwrap();
    assert_eq!(conversion.apply(&[2, 1, 1], None, 17).unwrap().len(), 17);
    let error = conversion.apply(&[2, 1, 1], None, 16).unwrap_err();
    assert!(error.code == ErrorCode::QUOTA && error.message.contains("max_value_bytes"), "{error}");
}

proptest! {
    #[test]
    fn any_bytes_give_an_error_or_a_value_of_the_new_type(bytes in prop::collection::vec(0..4u8, 0..8)) {
        let [from, to] = [
            json!({"map": [{"enum": ["a", "b"]}, {"option": "u8"}]}),
            json!({"map": [{"enum": ["c", "b", "a"]}, {"option": "f32"}]}),
        ]
        .map(|ty| serde_json::from_value::<Type>(ty).unwrap());
        // Looking for a repeated key is left to whoever takes the result.
        let is_valid = from.copy(&mut Reader::new(&bytes), Floats::Finite, &mut Vec::new()).is_ok();
        if let (Ok(converted), true) = (Conversion::lossless(&from, &to).unwrap().apply(&bytes, None, 1000), is_valid) {
            let mut reader = Reader::new(&converted);
            prop_assert!(to.copy(&mut reader, Floats::Finite, &mut Vec::new()).and(reader.finish()).is_ok());
        }
    }
}
