//! Values. The input is a type as JSON, a value as bytes or JSON, and perhaps a type to convert it to.

use serde_json::{Value as Json, json};
use tickhost_schema::migration::Conversion;
use tickhost_schema::{Floats, Reader, Schema, Type, Value};

use crate::pieces;

pub fn run(input: &[u8]) -> bool {
    let pieces = pieces::split(input);
    let (Some(ty), Some(bytes)) = (valid_type(pieces[0]), pieces.get(1)) else { return false };
    let from_json = serde_json::from_slice(bytes).ok().and_then(|json| ty.parse_json(&json).ok());
    let encodings = [from_json.map(|value| ty.encoded(&value).unwrap()), read(&ty, bytes)];
    let other = pieces.get(2).and_then(|json| valid_type(json));
    for encoded in encodings.iter().flatten() {
        check_round_trips(&ty, encoded);
        if let Some(other) = &other {
            check_conversion(&ty, other, encoded);
        }
    }
    encodings.iter().any(Option::is_some)
}

/// The codec counts on the rules that a schema has for types.
fn valid_type(json: &[u8]) -> Option<Type> {
    let ty: Json = serde_json::from_slice(json).ok()?;
    let mut schema = Schema::default();
    (schema.name, schema.dimensions) = ("fuzz".into(), 2);
    schema.events.push(serde_json::from_value(json!({"name": "it", "type": ty})).ok()?);
    schema.validate().ok().map(|()| schema.events.remove(0).ty)
}

/// The canonical form of the value at the start of `bytes`, on which all the readers must agree.
fn read(ty: &Type, bytes: &[u8]) -> Option<Vec<u8>> {
    let [mut decoder, mut copier, mut searcher] = [(); 3].map(|()| Reader::new(bytes));
    let mut copy = Vec::new();
    let encoded = ty.decode(&mut decoder).ok().and_then(|value| ty.encoded(&value).ok());
    let copied = ty.copy(&mut copier, Floats::Any, &mut copy).ok().map(|()| copy);
    let searched = ty.mentions(&mut searcher, &mut Vec::new());
    assert_eq!(encoded, copied);
    if copied.is_some() {
        searched.unwrap();
        assert_eq!([copier.rest(), searcher.rest()], [decoder.rest(); 2]);
    }
    copied
}

/// It compares encodings, since a NaN isn't equal to itself.
fn check_round_trips(ty: &Type, encoded: &[u8]) {
    assert_eq!(read(ty, encoded).as_deref(), Some(encoded));
    assert_eq!(ty.encoded(&ty.shallow(encoded)).unwrap(), encoded);
    let text = ty.to_json(&Value::Encoded(encoded.into())).to_string();
    let value = ty.parse_json(&serde_json::from_str(&text).unwrap()).unwrap();
    assert_eq!(ty.encoded(&value).unwrap(), encoded, "by way of {text}");
}

fn check_conversion(from: &Type, to: &Type, encoded: &[u8]) {
    let Some(conversion) = Conversion::lossless(from, to) else { return };
    // New members can make a value grow past the limit.
    let Ok(converted) = conversion.apply(encoded, None, 1 << 16) else { return };
    assert_eq!(read(to, &converted), Some(converted));
}

pub fn seeds() -> Vec<Vec<u8>> {
    let pair = |a: Json, b: Json| json!({"struct": [{"name": "a", "type": a}, {"name": "b", "type": b}]});
    let cases = [
        (json!({"list": "i16"}), json!([-300, 0, 7]), json!({"list": {"option": "f64"}})),
        (json!({"map": ["u8", "f32"]}), json!([[1, 0.1], [2, "NaN"]]), json!({"map": ["i32", "f64"]})),
        (json!({"enum": ["a", "b"]}), json!("b"), json!({"enum": ["b", "c", "a"]})),
        (json!({"map": ["string", "bytes"]}), json!([["é", [1, 2]], ["", []]]), json!("bool")),
        (pair(json!("quat"), json!("u64")), json!({"a": [0, 0, 0, 1], "b": 9}), json!("vec3")),
        (
            pair(json!({"option": "entity"}), json!("i8")),
            json!({"a": 5, "b": -1}),
            pair(json!({"option": "entity"}), json!("i64")),
        ),
    ];
    let forms = cases.iter().flat_map(|(from, json, to)| {
        let [from, to] = [from, to].map(|ty| ty.to_string().into_bytes());
        let ty = valid_type(&from).unwrap();
        [ty.encoded(&ty.parse_json(json).unwrap()).unwrap(), json.to_string().into()]
            .map(|value| pieces::join(&[from.clone(), value, to.clone()]))
    });
    forms.collect()
}
