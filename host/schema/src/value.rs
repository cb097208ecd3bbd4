//! One value of any type.

use crate::EntityId;

/// A value. It doesn't know its [`Type`](crate::Type), which checks it on encoding.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    Bool(bool),
    Signed(i64),
    /// An unsigned integer, or an enum's case by its index.
    Unsigned(u64),
    Float(f64),
    Vec2([f32; 2]),
    Vec3([f32; 3]),
    Quat([f32; 4]),
    Text(String),
    Bytes(Vec<u8>),
    Entity(EntityId),
    Option(Option<Box<Value>>),
    List(Vec<Value>),
    Map(Vec<(Value, Value)>),
    /// The members' values, in the type's order.
    Struct(Vec<Value>),
    /// A value of any type, still in its encoding. A game gets options, lists, maps and structs like
    /// this, since taking them apart costs some thirty times their size.
    Encoded(Vec<u8>),
}

impl Value {
    /// The empty struct.
    pub const UNIT: Self = Self::Struct(Vec::new());

    /// An integer, an enum's index or an entity's id.
    pub fn as_integer(&self) -> Option<i128> {
        match *self {
            Self::Signed(n) => Some(n.into()),
            Self::Unsigned(n) | Self::Entity(EntityId(n)) => Some(n.into()),
            _ => None,
        }
    }

    pub fn as_float(&self) -> Option<f64> {
        if let Self::Float(x) = *self { Some(x) } else { None }
    }

    /// The components of a vector or a quaternion.
    pub fn as_vector(&self) -> Option<&[f32]> {
        match self {
            Self::Vec2(v) => Some(v),
            Self::Vec3(v) => Some(v),
            Self::Quat(v) => Some(v),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// What sort of value this is, for messages.
    pub(crate) fn sort(&self) -> &'static str {
        match self {
            Self::Bool(_) => "a bool",
            Self::Signed(_) | Self::Unsigned(_) => "an integer",
            Self::Float(_) => "a float",
            Self::Vec2(_) => "a vec2",
            Self::Vec3(_) => "a vec3",
            Self::Quat(_) => "a quat",
            Self::Text(_) => "a string",
            Self::Bytes(_) => "bytes",
            Self::Entity(_) => "an entity",
            Self::Option(_) => "an option",
            Self::List(_) => "a list",
            Self::Map(_) => "a map",
            Self::Struct(_) => "a struct of another shape",
            Self::Encoded(_) => "encoded bytes",
        }
    }
}

macro_rules! conversions {
    ($($case:ident: $($from:ty),*;)*) => {$($(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self::$case(value.into())
            }
        }
    )*)*};
}

conversions! {
    Bool: bool;
    Signed: i8, i16, i32, i64;
    Unsigned: u8, u16, u32, u64;
    Float: f32, f64;
    Vec2: [f32; 2];
    Vec3: [f32; 3];
    Quat: [f32; 4];
    Text: String, &str;
    Entity: EntityId;
}
