//! The types whose columns are flat lists of numbers.

use glam::{Quat, Vec2, Vec3};

use super::encoding::{put_varint, put_zigzag};
use super::{Glance, MapKey, Reader, Value, from_encoded, wrong_type};
use crate::json::Json;
use crate::raw::{self, Cells};
use crate::{Id, Result, Session, TimerHandle};

/// The column methods of a type that is one number a row.
macro_rules! one_cell {
    ($cells:ident, $to_cell:expr, $from_cell:expr) => {
        const FLAT: bool = true;

        fn to_cells<'a>(values: impl Iterator<Item = &'a Self>) -> Cells {
            Cells::$cells(values.copied().map($to_cell).collect())
        }

        fn from_cells(cells: Cells, each: impl FnMut(Self)) -> Result<()> {
            let Cells::$cells(cells) = cells else { return Err(wrong_type::<Self>()) };
            cells.into_iter().map($from_cell).for_each(each);
            Ok(())
        }
    };
}

/// The methods of a type that has a case of its own in the WIT's `value`.
macro_rules! own_case {
    ($name:expr, $case:ident, $to_raw:expr, $from_raw:expr) => {
        fn schema() -> Json {
            Json::string($name)
        }

        fn to_raw_value(&self) -> raw::Value {
            raw::Value::$case(($to_raw)(*self))
        }

        fn from_raw_value(value: raw::Value) -> Result<Self> {
            match value {
                raw::Value::$case(value) => ($from_raw)(value).ok_or_else(wrong_type::<Self>),
                other => from_encoded::<Self, ()>(other),
            }
        }
    };
}

macro_rules! integers {
    ($($type:ident: $case:ident, $cells:ident, $put:ident, $get:ident;)*) => {$(
        impl MapKey for $type {}

        impl Value for $type {
            const BYTE: bool = size_of::<Self>() == 1 && Self::MIN == 0;

            own_case!(stringify!($type), $case, Into::into, |wide| Self::try_from(wide).ok());
            one_cell!($cells, Into::into, |cell| cell as Self);

            fn to_json(&self) -> Option<Json> {
                Some(Json::literal(self))
            }

            #[inline]
            fn encode(&self, out: &mut Vec<u8>) {
                if size_of::<Self>() == 1 { out.push(*self as u8) } else { $put(out, (*self).into()) }
            }

            #[inline]
            fn decode(input: &mut Reader) -> Result<Self> {
                if size_of::<Self>() == 1 {
                    return input.array().map(|[byte]| byte as Self);
                }
                Self::try_from(input.$get()?).map_err(|_| wrong_type::<Self>())
            }

            #[inline(always)]
            fn glance(&self) -> Option<Glance> {
                Some((*self as u64, 0, 0))
            }
        }
    )*};
}

integers! {
    u8: Unsigned, U32s, put_varint, varint;
    u16: Unsigned, U32s, put_varint, varint;
    u32: Unsigned, U32s, put_varint, varint;
    u64: Unsigned, U64s, put_varint, varint;
    i8: Signed, S32s, put_zigzag, zigzag;
    i16: Signed, S32s, put_zigzag, zigzag;
    i32: Signed, S32s, put_zigzag, zigzag;
    i64: Signed, S64s, put_zigzag, zigzag;
}

impl MapKey for bool {}

impl Value for bool {
    own_case!("bool", Boolean, |value| value, Some);
    one_cell!(U32s, u32::from, |cell| cell != 0);

    fn to_json(&self) -> Option<Json> {
        Some(Json::literal(self))
    }

    fn encode(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }

    fn decode(input: &mut Reader) -> Result<Self> {
        match input.array()? {
            [byte @ (0 | 1)] => Ok(byte == 1),
            _ => Err(wrong_type::<Self>()),
        }
    }

    #[inline(always)]
    fn glance(&self) -> Option<Glance> {
        u8::from(*self).glance()
    }
}

macro_rules! floats {
    ($($type:ident: $cells:ident;)*) => {$(
        impl Value for $type {
            own_case!(stringify!($type), Float, f64::from, |wide| Some(wide as Self));
            one_cell!($cells, |value| value, |cell| cell);

            fn to_json(&self) -> Option<Json> {
                Json::float((*self).into())
            }

            #[inline]
            fn encode(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }

            fn decode(input: &mut Reader) -> Result<Self> {
                input.array().map(Self::from_le_bytes)
            }

            #[inline(always)]
            fn glance(&self) -> Option<Glance> {
                self.to_bits().glance()
            }
        }
    )*};
}

floats! {
    f32: F32s;
    f64: F64s;
}

macro_rules! vectors {
    ($($type:ident, $name:literal, $count:literal: $($axis:ident)*;)*) => {$(
        impl Value for $type {
            const FLAT: bool = true;

            own_case!(
                $name,
                $type,
                |value: Self| raw::$type { $($axis: value.$axis),* },
                |value: raw::$type| Some(Self::from_array([$(value.$axis),*]))
            );

            fn to_json(&self) -> Option<Json> {
                Some(Json::array(vec![$(self.$axis.to_json()?),*]))
            }

            #[inline]
            fn encode(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(self.to_array().map(f32::to_le_bytes).as_flattened());
            }

            fn decode(input: &mut Reader) -> Result<Self> {
                $(let $axis = f32::decode(input)?;)*
                Ok(Self::from_array([$($axis),*]))
            }

            fn to_cells<'a>(values: impl Iterator<Item = &'a Self>) -> Cells {
                Cells::F32s(values.map(|value| value.to_array()).collect::<Vec<_>>().into_flattened())
            }

            fn from_cells(cells: Cells, each: impl FnMut(Self)) -> Result<()> {
                let Cells::F32s(cells) = cells else { return Err(wrong_type::<Self>()) };
                cells.as_chunks::<$count>().0.iter().copied().map(Self::from_array).for_each(each);
                Ok(())
            }

            #[inline(always)]
            fn glance(&self) -> Option<Glance> {
                let mut bits = [0; 4];
                bits[..$count].copy_from_slice(&[$(u64::from(self.$axis.to_bits())),*]);
                // Apart where they can be: one load of two numbers that were just stored singly stalls the CPU.
                Some((bits[0], bits[1] | bits[3] << 32, bits[2] as u32))
            }
        }
    )*};
}

vectors! {
    Vec2, "vec2", 2: x y;
    Vec3, "vec3", 3: x y z;
    Quat, "quat", 4: x y z w;
}

/// The methods of a newtype around a `u64`.
macro_rules! handle {
    ($name:literal, $case:ident) => {
        own_case!($name, $case, Self::to_raw, |number| Some(Self::from_raw(number)));
        one_cell!(U64s, Self::to_raw, Self::from_raw);

        fn to_json(&self) -> Option<Json> {
            self.to_raw().to_json()
        }

        fn encode(&self, out: &mut Vec<u8>) {
            self.to_raw().encode(out);
        }

        fn decode(input: &mut Reader) -> Result<Self> {
            input.varint().map(Self::from_raw)
        }

        #[inline(always)]
        fn glance(&self) -> Option<Glance> {
            self.to_raw().glance()
        }
    };
}

impl<T> MapKey for Id<T> {}
impl MapKey for Session {}

impl<T: 'static> Value for Id<T> {
    handle!("entity", Entity);
}

impl Value for Session {
    handle!("u64", Unsigned);
}

impl Value for crate::RequestHandle {
    handle!("u64", Unsigned);
}

impl Value for TimerHandle {
    handle!("u64", Unsigned);
}
