//! A field of every type, by every route to the host and back.

use std::collections::BTreeMap;

use tickhost_guest::prelude::*;
use tickhost_guest::{Field, raw};

use crate::note;

#[derive(Value, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Metal {
    Tin,
    Gold,
}

#[derive(Value, Clone, Debug, PartialEq)]
pub struct Grams(u16);

#[derive(Value, Clone, Debug, PartialEq)]
pub struct Coin {
    metal: Metal,
    weight: Option<Grams>,
}

macro_rules! sample {
    ($($field:ident, $constant:ident: $type:ty = $default:expr, $other:expr;)*) => {
        #[derive(Entity, Clone, Debug, PartialEq)]
        pub struct Sample {$(
            $field: $type,
        )*}

        impl Default for Sample {
            fn default() -> Self {
                Self {$($field: $default),*}
            }
        }

        fn other() -> Sample {
            Sample {$($field: $other),*}
        }

        /// The names of the fields that don't come back as they went.
        fn spoilt_fields(world: &mut World, id: Id<Sample>) -> Result<Vec<&'static str>> {
            let (default, other) = (Sample::default(), other());
            let fields = [$((stringify!($field), survives(world, id, Sample::$constant, default.$field, other.$field)?)),*];
            Ok(fields.into_iter().filter(|(_, survives)| !survives).map(|(name, _)| name).collect())
        }
    };
}

sample! {
    flag, FLAG: bool = true, false;
    byte, BYTE: u8 = 255, 128;
    short, SHORT: u16 = 1, u16::MAX;
    word, WORD: u32 = 2, u32::MAX;
    long, LONG: u64 = u64::MAX, 1 << 63;
    small, SMALL: i8 = -1, i8::MIN;
    medium, MEDIUM: i16 = -2, i16::MIN;
    large, LARGE: i32 = -3, i32::MIN;
    huge, HUGE: i64 = i64::MIN, i64::MAX;
    single, SINGLE: f32 = 0.1, f32::INFINITY;
    double, DOUBLE: f64 = 1e-300, -0.1;
    flat, FLAT: Vec2 = vec2(1.0, 2.0), vec2(3.0, 4.0);
    deep, DEEP: Vec3 = Vec3::Y, vec3(5.0, 6.0, 7.0);
    turn, TURN: Quat = Quat::IDENTITY, Quat::from_xyzw(0.0, 0.6, 0.0, 0.8);
    text, TEXT: String = "a \"quote\"\\\n".into(), "ünï".into();
    bytes, BYTES: Vec<u8> = vec![0, 200], vec![255; 130];
    link, LINK: Id = Id::NONE, Id::from_raw(1);
    session, SESSION: Session = default(), Session::from_raw(3);
    metal, METAL: Metal = Metal::Gold, Metal::Tin;
    grams, GRAMS: Grams = Grams(300), Grams(7);
    maybe, MAYBE: Option<i32> = Some(0), None;
    coins, COINS: Vec<Coin> = vec![Coin { metal: Metal::Gold, weight: Some(Grams(9)) }], vec![];
    stock, STOCK: BTreeMap<Metal, String> = [(Metal::Gold, "x".into())].into(), [(Metal::Tin, "y".into())].into();
}

/// Writes by field and reads by column, then the reverse.
fn survives<V: Value + Clone + PartialEq>(
    world: &mut World,
    id: Id<Sample>,
    field: Field<Sample, V>,
    first: V,
    second: V,
) -> Result<bool> {
    world.set_field(id, field, first.clone())?;
    let by_column = world.column(field)?[0] == first;
    world.set_column(field, 0, std::slice::from_ref(&second))?;
    Ok(by_column && world.get_field(id, field)? == second)
}

pub fn run(world: &mut World) -> Result<()> {
    let id = Id::from_raw(raw::by_name::create("Sample", 0, &[])?);
    note(world, "the host has the defaults", world.get(id)? == Sample::default())?;
    world.set(id, &other())?;
    note(world, "whole rows", world.all()? == [(id, other())])?;
    let spoilt = spoilt_fields(world, id)?;
    note(world, "spoilt fields", spoilt)?;
    let second = world.reserve_id()?;
    world.create_with_id(second, None, other())?;
    note(world, "with an id", world.get(second)? == other())
}
