//! Strings, options, lists and maps.

use std::collections::BTreeMap;

use super::encoding::{malformed, put_varint};
use super::{Glance, Reader, Value, from_encoded};
use crate::json::Json;
use crate::{Result, raw};

#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be the key of a map",
    note = "use an integer, a `bool`, a `String`, an enum, an `Id` or a `Session`"
)]
pub trait MapKey {}

impl MapKey for String {}

impl Value for String {
    fn schema() -> Json {
        Json::string("string")
    }

    fn to_json(&self) -> Option<Json> {
        Some(Json::string(self))
    }

    fn encode(&self, out: &mut Vec<u8>) {
        put_varint(out, self.len() as u64);
        out.extend_from_slice(self.as_bytes());
    }

    fn decode(input: &mut Reader) -> Result<Self> {
        let length = input.count()?;
        str::from_utf8(input.take(length)?).map(str::to_owned).map_err(|_| malformed("isn't UTF-8"))
    }

    fn from_raw_value(value: raw::Value) -> Result<Self> {
        match value {
            raw::Value::Text(text) => Ok(text),
            other => from_encoded(other),
        }
    }

    /// Up to 16 bytes, as the length and two words that may overlap.
    #[inline(always)]
    fn glance(&self) -> Option<Glance> {
        let bytes = self.as_bytes();
        let (first, last) = match bytes.len() {
            8..=16 => (u64::from_le_bytes(*bytes.first_chunk()?), u64::from_le_bytes(*bytes.last_chunk()?)),
            4..8 => (
                u32::from_le_bytes(*bytes.first_chunk()?).into(),
                u32::from_le_bytes(*bytes.last_chunk()?).into(),
            ),
            length @ 1..4 => {
                (u16::from_le_bytes([bytes[0], bytes[length / 2]]).into(), bytes[length - 1].into())
            }
            0 => (0, 0),
            _ => return None,
        };
        Some((first, last, bytes.len() as u32))
    }
}

impl<V: Value> Value for Option<V> {
    fn schema() -> Json {
        Json::tagged("option", V::schema())
    }

    fn to_json(&self) -> Option<Json> {
        self.as_ref().map_or(Some(Json::null()), V::to_json)
    }

    fn encode(&self, out: &mut Vec<u8>) {
        self.is_some().encode(out);
        if let Some(value) = self {
            value.encode(out);
        }
    }

    fn decode(input: &mut Reader) -> Result<Self> {
        bool::decode(input)?.then(|| V::decode(input)).transpose()
    }

    #[inline(always)]
    fn glance(&self) -> Option<Glance> {
        match self {
            None => Some((0, 0, 0)),
            Some(value) => value.glance().map(|(first, last, tag)| (first, last, tag + 1)),
        }
    }
}

impl<V: Value> Value for Vec<V> {
    fn schema() -> Json {
        if V::BYTE { Json::string("bytes") } else { Json::tagged("list", V::schema()) }
    }

    fn to_json(&self) -> Option<Json> {
        self.iter().map(V::to_json).collect::<Option<_>>().map(Json::array)
    }

    fn encode(&self, out: &mut Vec<u8>) {
        put_varint(out, self.len() as u64);
        self.iter().for_each(|item| item.encode(out));
    }

    fn decode(input: &mut Reader) -> Result<Self> {
        (0..input.count()?).map(|_| V::decode(input)).collect()
    }

    fn from_raw_value(value: raw::Value) -> Result<Self> {
        match value {
            raw::Value::Bytes(bytes) if V::BYTE => {
                Reader::whole(&bytes, |input| bytes.iter().map(|_| V::decode(input)).collect())
            }
            other => from_encoded(other),
        }
    }

    #[inline(always)]
    fn glance(&self) -> Option<Glance> {
        self.is_empty().then_some((0, 0, 0))
    }
}

/// There is none for `HashMap`, whose order would differ from one instance to the next.
impl<K: Value + MapKey + Ord, V: Value> Value for BTreeMap<K, V> {
    fn schema() -> Json {
        Json::tagged("map", Json::array(vec![K::schema(), V::schema()]))
    }

    fn to_json(&self) -> Option<Json> {
        let pair = |(key, value): (&K, &V)| Some(Json::array(vec![key.to_json()?, value.to_json()?]));
        self.iter().map(pair).collect::<Option<_>>().map(Json::array)
    }

    fn encode(&self, out: &mut Vec<u8>) {
        put_varint(out, self.len() as u64);
        for (key, value) in self {
            key.encode(out);
            value.encode(out);
        }
    }

    fn decode(input: &mut Reader) -> Result<Self> {
        (0..input.count()?).map(|_| Ok((K::decode(input)?, V::decode(input)?))).collect()
    }

    #[inline(always)]
    fn glance(&self) -> Option<Glance> {
        self.is_empty().then_some((0, 0, 0))
    }
}
