//! Values take the bytes that `docs/protocol.md` gives, and survive each form that they cross in.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;

use tickhost_guest::prelude::*;
use tickhost_guest::raw;

#[derive(Value, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Suit {
    Clubs = 10,
    Hearts = 5,
}

#[derive(Value, Clone, Debug, PartialEq)]
struct Gold(u16);

#[derive(Value, Clone, Debug, PartialEq)]
struct Hand {
    r#type: Suit,
    stake: Option<Gold>,
    counts: BTreeMap<Suit, i8>,
}

fn decode<V: Value>(bytes: &[u8]) -> Result<V> {
    V::from_raw_value(raw::Value::Encoded(bytes.to_vec()))
}

#[track_caller]
fn crosses_as<V: Value + Clone + Debug + PartialEq>(value: V, expected: &[u8]) {
    let mut bytes = Vec::new();
    value.encode(&mut bytes);
    assert_eq!(bytes, expected);
    assert_eq!(decode(&bytes).as_ref(), Ok(&value));
    assert_eq!(V::from_raw_value(value.to_raw_value()).as_ref(), Ok(&value));

    let (column, mut back) = (vec![value; 3], Vec::new());
    V::from_cells(V::to_cells(column.iter()), |value| back.push(value)).unwrap();
    assert_eq!(back, column);

    for length in 0..bytes.len() {
        assert!(decode::<V>(&bytes[..length]).is_err(), "{length} bytes are too few");
    }
    bytes.push(0);
    assert!(decode::<V>(&bytes).is_err(), "a byte is left over");
}

#[test]
fn numbers() {
    crosses_as(true, &[1]);
    crosses_as(200u8, &[200]);
    crosses_as(-2i8, &[0xfe]);
    crosses_as(300u16, &[0xac, 2]);
    crosses_as(-65i16, &[0x81, 1]);
    crosses_as(u32::MAX, &[0xff, 0xff, 0xff, 0xff, 0x0f]);
    crosses_as(64i32, &[0x80, 1]);
    crosses_as(u64::MAX, &[[0xff; 9].as_slice(), &[1]].concat());
    crosses_as(i64::MIN, &[[0xff; 9].as_slice(), &[1]].concat());
    crosses_as(1.5f32, &[0, 0, 0xc0, 0x3f]);
    crosses_as(-2.0f64, &[0, 0, 0, 0, 0, 0, 0, 0xc0]);
    crosses_as::<Id>(Id::from_raw(128), &[0x80, 1]);
}

#[test]
fn vectors() {
    let bytes = [1.0f32, 2.0, 3.0, 4.0].map(f32::to_le_bytes).concat();
    crosses_as(vec2(1.0, 2.0), &bytes[..8]);
    crosses_as(vec3(1.0, 2.0, 3.0), &bytes[..12]);
    crosses_as(Quat::from_xyzw(1.0, 2.0, 3.0, 4.0), &bytes);
}

#[test]
fn collections() {
    crosses_as("é".to_owned(), &[2, 0xc3, 0xa9]);
    crosses_as(vec![7u8, 255], &[2, 7, 255]);
    crosses_as(vec![None, Some(-1i32)], &[2, 0, 1, 1]);
    assert_eq!(Value::from_raw_value(raw::Value::Bytes(vec![7, 255])), Ok(vec![7u8, 255]));
}

#[test]
fn derived_types() {
    crosses_as(Suit::Hearts, &[1]);
    crosses_as(Gold(300), &[0xac, 2]);
    let counts = BTreeMap::from([(Suit::Clubs, -1)]);
    crosses_as(Hand { r#type: Suit::Hearts, stake: Some(Gold(3)), counts }, &[1, 1, 3, 1, 0, 0xff]);
}

#[test]
fn bytes_that_are_no_such_value_are_errors() {
    assert_eq!(decode::<Suit>(&[2]).unwrap_err().message, "Suit has no case 2");
    assert!(decode::<bool>(&[2]).is_err());
    assert!(decode::<u16>(&[0x80, 0x80, 4]).is_err());
    assert!(decode::<u64>(&[0x80; 11]).is_err());
    assert!(decode::<String>(&[1, 0xff]).is_err());
    assert!(decode::<Vec<u32>>(&[0xff, 0xff, 0xff, 0xff, 0x0f]).is_err());
}

/// A pass takes equal glances for "unchanged", so two values that shared one would lose a write.
#[test]
fn no_two_strings_share_a_glance() {
    let mut texts = vec![None];
    for length in 0..=17 {
        let plain = "\0".repeat(length);
        texts.extend((0..length).map(|index| Some(format!("{}x{}", &plain[..index], &plain[index + 1..]))));
        texts.push(Some(plain));
    }
    let mut seen = HashMap::new();
    for text in texts {
        match text.glance() {
            Some(glance) => assert_eq!(seen.insert(glance, text), None),
            None => assert_eq!(text.unwrap().len(), 17),
        }
    }
}
