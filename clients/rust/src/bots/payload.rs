//! Payloads for a command that the bots know only from the schema.

use std::f64::consts::TAU;

use tickhost_schema::{Type, Value};

/// A direction turns once in this many commands.
const COMMANDS_PER_TURN: f64 = 200.0;

/// The `count`th payload of a bot with this `phase`, from 0 to 1.
///
/// Floats and vectors make a slowly turning direction of length 1, so that a steered avatar roams.
/// Bools and enums go through their cases. Everything else is zero or empty.
pub(super) fn make(ty: &Type, phase: f64, count: u64) -> Value {
    let turns = phase + count as f64 / COMMANDS_PER_TURN;
    let (sin, cos) = (turns * TAU).sin_cos();
    match ty {
        Type::Bool => Value::Bool(sin > 0.0),
        Type::F32 | Type::F64 => Value::Float(sin),
        Type::Vec2 => Value::Vec2([cos as f32, sin as f32]),
        Type::Vec3 => Value::Vec3([cos as f32, 0.0, sin as f32]),
        Type::Enum(cases) => Value::Unsigned((turns.fract() * cases.len() as f64) as u64),
        Type::Struct(members) => {
            // A quarter turn apart, so that members `x` and `y` make a direction too.
            let shifted = members.iter().zip(0..).map(|(member, place)| (member, f64::from(place) / 4.0));
            Value::Struct(shifted.map(|(member, shift)| make(&member.ty, phase + shift, count)).collect())
        }
        _ => ty.zero(),
    }
}
