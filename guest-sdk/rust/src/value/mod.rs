//! Rust types as schema types, in each form that they take on the way to the host.

mod collections;
mod encoding;
mod scalars;

pub use collections::MapKey;
pub use encoding::Reader;

use crate::json::Json;
use crate::raw::{self, Cells};
use crate::{Error, Result};

/// A type that a field, a reply or a part of a message can have.
///
/// These are `bool`, the integers up to 64 bits, `f32`, `f64`, `Vec2`, `Vec3`, `Quat`, `String`,
/// [`Id`](crate::Id), [`Session`](crate::Session), [`TimerHandle`](crate::TimerHandle), `Option`, `Vec`,
/// `BTreeMap`, and structs and enums with `#[derive(Value)]`. `Role` is for the other derives' use.
#[diagnostic::on_unimplemented(
    message = "the host can't store a `{Self}`",
    note = "for a struct or an enum of your own, add `#[derive(Value)]` to it",
    note = "use `u32` or `u64` for `usize`, `BTreeMap` for `HashMap`, `Vec` for an array, a struct for a tuple"
)]
pub trait Value<Role = ()>: Sized + 'static {
    /// Whether a column of these is a flat list of numbers.
    #[doc(hidden)]
    const FLAT: bool = false;

    /// Whether a `Vec` of these is the schema's `bytes`.
    #[doc(hidden)]
    const BYTE: bool = false;

    #[doc(hidden)]
    fn schema() -> Json;

    /// The value as a schema's default, if JSON can hold it.
    #[doc(hidden)]
    fn to_json(&self) -> Option<Json>;

    #[doc(hidden)]
    fn encode(&self, out: &mut Vec<u8>);

    #[doc(hidden)]
    fn decode(input: &mut Reader) -> Result<Self>;

    #[doc(hidden)]
    fn to_raw_value(&self) -> raw::Value {
        let mut bytes = Vec::new();
        self.encode(&mut bytes);
        raw::Value::Encoded(bytes)
    }

    #[doc(hidden)]
    fn from_raw_value(value: raw::Value) -> Result<Self> {
        from_encoded::<Self, Role>(value)
    }

    #[doc(hidden)]
    fn to_cells<'a>(values: impl Iterator<Item = &'a Self>) -> Cells {
        let mut bytes = Vec::new();
        values.for_each(|value| value.encode(&mut bytes));
        Cells::Encoded(bytes)
    }

    #[doc(hidden)]
    fn from_cells(cells: Cells, mut each: impl FnMut(Self)) -> Result<()> {
        let Cells::Encoded(bytes) = cells else { return Err(wrong_type::<Self>()) };
        let mut input = Reader::new(&bytes);
        while !input.is_empty() {
            each(Self::decode(&mut input)?);
        }
        Ok(())
    }

    /// The whole value in a few registers, if it fits: two glances are equal only if the values are.
    #[doc(hidden)]
    #[inline(always)]
    fn glance(&self) -> Option<Glance> {
        None
    }
}

pub type Glance = (u64, u64, u32);

fn from_encoded<V: Value<Role>, Role>(value: raw::Value) -> Result<V> {
    match value {
        raw::Value::Encoded(bytes) => Reader::whole(&bytes, V::decode),
        _ => Err(wrong_type::<V>()),
    }
}

fn wrong_type<V>() -> Error {
    Error::with_code(Error::WRONG_TYPE, format!("the value is not a {}", std::any::type_name::<V>()))
}

pub fn no_such_case(name: &str, index: u32) -> Error {
    Error::with_code(Error::WRONG_TYPE, format!("{name} has no case {index}"))
}

/// `from_cells` for an enum.
pub fn cases_from_cells<V>(
    cells: Cells,
    case_at: impl Fn(u32) -> Result<V>,
    mut each: impl FnMut(V),
) -> Result<()> {
    let Cells::U32s(indices) = cells else { return Err(wrong_type::<V>()) };
    indices.into_iter().try_for_each(|index| case_at(index).map(&mut each))
}
