//! Tiled's custom properties, and LDtk's fields.

use std::collections::BTreeMap;

use glam::Vec2;

use crate::raw::{self, Value};

/// By name. The parts of a list or a class have names such as `loot.0.item`.
#[derive(Clone, Debug, Default)]
pub struct Properties(BTreeMap<String, Value>);

/// What a property can be read as: `bool`, an integer, a float, `String` or `Vec2`.
pub trait Property: Sized {
    #[doc(hidden)]
    fn read(value: &Value) -> Option<Self>;
}

impl Properties {
    pub(super) fn new(properties: Vec<raw::maps::Property>) -> Self {
        Self(properties.into_iter().map(|property| (property.name, property.value)).collect())
    }

    /// None if it isn't set, or isn't a `T`. A reference to an object is a `String` with its id.
    pub fn get<T: Property>(&self, name: &str) -> Option<T> {
        T::read(self.0.get(name)?)
    }

    pub fn list<T: Property>(&self, name: &str) -> Vec<T> {
        (0..).map_while(|index| self.get(&format!("{name}.{index}"))).collect()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

macro_rules! properties {
    (@one $type:ty { $($case:pat => $read:expr),* }) => {
        impl Property for $type {
            fn read(value: &Value) -> Option<Self> {
                match value {
                    $($case => $read,)*
                    _ => None,
                }
            }
        }
    };
    ($($($type:ty),+ => $arms:tt)*) => {$($(
        properties!(@one $type $arms);
    )+)*};
}

properties! {
    bool => { Value::Boolean(truth) => Some(*truth) }
    u8, u16, u32, u64, usize, i8, i16, i32 => { Value::Signed(n) => (*n).try_into().ok() }
    i64 => { Value::Signed(n) => Some(*n) }
    f32 => { Value::Signed(n) => Some(*n as f32), Value::Float(x) => Some(*x as f32) }
    f64 => { Value::Signed(n) => Some(*n as f64), Value::Float(x) => Some(*x) }
    String => { Value::Text(text) => Some(text.clone()) }
    Vec2 => { Value::Vec2(point) => Some(super::from_raw(*point)) }
}
