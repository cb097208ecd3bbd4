//! The Rust side of `wit/`, and conversions between its types and the room's.

use tickhost_schema::{EntityId, Error, ErrorCode, Value};

wasmtime::component::bindgen!({ path: "wit", world: "game" });

pub(crate) use self::exports::tickhost::game as hooks;
pub(crate) use self::tickhost::game as host;
use self::tickhost::game::types::{self, Quat, Vec2, Vec3};

impl From<Error> for types::Error {
    fn from(error: Error) -> Self {
        Self { code: error.code.0, message: error.message }
    }
}

impl From<types::Error> for Error {
    fn from(error: types::Error) -> Self {
        ErrorCode(error.code).because(error.message)
    }
}

impl From<types::Value> for Value {
    fn from(value: types::Value) -> Self {
        match value {
            types::Value::Boolean(b) => Self::Bool(b),
            types::Value::Signed(n) => Self::Signed(n),
            types::Value::Unsigned(n) => Self::Unsigned(n),
            types::Value::Float(x) => Self::Float(x),
            types::Value::Vec2(Vec2 { x, y }) => Self::Vec2([x, y]),
            types::Value::Vec3(Vec3 { x, y, z }) => Self::Vec3([x, y, z]),
            types::Value::Quat(Quat { x, y, z, w }) => Self::Quat([x, y, z, w]),
            types::Value::Text(text) => Self::Text(text),
            types::Value::Bytes(bytes) => Self::Bytes(bytes),
            types::Value::Entity(id) => Self::Entity(EntityId(id)),
            types::Value::Encoded(bytes) => Self::Encoded(bytes),
        }
    }
}

/// A room hands out options, lists, maps and structs encoded, so the error is for other callers.
pub(crate) fn to_guest(value: Value) -> Result<types::Value, Error> {
    Ok(match value {
        Value::Bool(b) => types::Value::Boolean(b),
        Value::Signed(n) => types::Value::Signed(n),
        Value::Unsigned(n) => types::Value::Unsigned(n),
        Value::Float(x) => types::Value::Float(x),
        Value::Vec2([x, y]) => types::Value::Vec2(Vec2 { x, y }),
        Value::Vec3([x, y, z]) => types::Value::Vec3(Vec3 { x, y, z }),
        Value::Quat([x, y, z, w]) => types::Value::Quat(Quat { x, y, z, w }),
        Value::Text(text) => types::Value::Text(text),
        Value::Bytes(bytes) => types::Value::Bytes(bytes),
        Value::Entity(id) => types::Value::Entity(id.0),
        Value::Encoded(bytes) => types::Value::Encoded(bytes),
        _ => return Err(ErrorCode::WRONG_TYPE.because("a guest takes a compound value only in its encoding")),
    })
}
