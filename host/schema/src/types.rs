//! The types of fields and payloads.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{EntityId, Value};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Type {
    Bool,
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    Vec2,
    Vec3,
    Quat,
    String,
    Bytes,
    Entity,
    Enum(Vec<String>),
    Option(Box<Type>),
    List(Box<Type>),
    Map(Box<Type>, Box<Type>),
    Struct(Vec<Member>),
}

/// A field of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Member {
    pub name: String,
    /// Its earlier names.
    #[serde(default)]
    pub was: Vec<String>,
    #[serde(rename = "type")]
    pub ty: Type,
}

/// The empty struct: a payload with nothing in it.
impl Default for Type {
    fn default() -> Self {
        Self::Struct(Vec::new())
    }
}

impl Type {
    /// How many floats a value is made of: 0 unless it is a float, a vector or a quaternion.
    pub fn components(&self) -> usize {
        match self {
            Self::F32 | Self::F64 => 1,
            Self::Vec2 => 2,
            Self::Vec3 => 3,
            Self::Quat => 4,
            _ => 0,
        }
    }

    /// The lowest and highest number, for an integer, an enum or an entity.
    pub fn range(&self) -> Option<(i64, u64)> {
        Some(match self {
            Self::U8 => (0, u8::MAX.into()),
            Self::U16 => (0, u16::MAX.into()),
            Self::U32 => (0, u32::MAX.into()),
            Self::U64 => (0, u64::MAX),
            Self::I8 => (i8::MIN.into(), i8::MAX as u64),
            Self::I16 => (i16::MIN.into(), i16::MAX as u64),
            Self::I32 => (i32::MIN.into(), i32::MAX as u64),
            Self::I64 => (i64::MIN, i64::MAX as u64),
            Self::Entity => (0, EntityId::MAX.0),
            Self::Enum(cases) => (0, (cases.len() as u64).saturating_sub(1)),
            _ => return None,
        })
    }

    /// Zero, empty, none, the first case, or the identity rotation.
    pub fn zero(&self) -> Value {
        match self {
            Self::Bool => Value::Bool(false),
            Self::U8 | Self::U16 | Self::U32 | Self::U64 | Self::Enum(_) => Value::Unsigned(0),
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => Value::Signed(0),
            Self::F32 | Self::F64 => Value::Float(0.0),
            Self::Vec2 => Value::Vec2([0.0; 2]),
            Self::Vec3 => Value::Vec3([0.0; 3]),
            Self::Quat => Value::Quat([0.0, 0.0, 0.0, 1.0]),
            Self::String => Value::Text(String::new()),
            Self::Bytes => Value::Bytes(Vec::new()),
            Self::Entity => Value::Entity(EntityId::NONE),
            Self::Option(_) => Value::Option(None),
            Self::List(_) => Value::List(Vec::new()),
            Self::Map(..) => Value::Map(Vec::new()),
            Self::Struct(members) => Value::Struct(members.iter().map(|member| member.ty.zero()).collect()),
        }
    }

    /// Whether they differ in nothing but their members' earlier names.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Option(a), Self::Option(b)) | (Self::List(a), Self::List(b)) => a.is_like(b),
            (Self::Map(a, x), Self::Map(b, y)) => a.is_like(b) && x.is_like(y),
            (Self::Struct(a), Self::Struct(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.name == b.name && a.ty.is_like(&b.ty))
            }
            _ => self == other,
        }
    }

    /// The name of the outermost type, as the schema spells it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::U8 => "u8",
            Self::U16 => "u16",
            Self::U32 => "u32",
            Self::U64 => "u64",
            Self::I8 => "i8",
            Self::I16 => "i16",
            Self::I32 => "i32",
            Self::I64 => "i64",
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::Vec2 => "vec2",
            Self::Vec3 => "vec3",
            Self::Quat => "quat",
            Self::String => "string",
            Self::Bytes => "bytes",
            Self::Entity => "entity",
            Self::Enum(_) => "enum",
            Self::Option(_) => "option",
            Self::List(_) => "list",
            Self::Map(..) => "map",
            Self::Struct(_) => "struct",
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Enum(cases) => write!(f, "enum({})", cases.join(" | ")),
            Self::Option(inner) | Self::List(inner) => write!(f, "{}<{inner}>", self.name()),
            Self::Map(key, value) => write!(f, "map<{key}, {value}>"),
            Self::Struct(members) => {
                let members: Vec<_> = members.iter().map(|m| format!("{}: {}", m.name, m.ty)).collect();
                write!(f, "{{{}}}", members.join(", "))
            }
            _ => f.write_str(self.name()),
        }
    }
}
