//! A value of one type as a value of another.

use super::Notes;
use crate::{ErrorCode, Member, Reader, Result, Type, Value, put_varint};

/// Turns encoded values of one type into those of another.
#[derive(Clone, Debug)]
pub struct Conversion {
    from: Type,
    to: Type,
    rule: Rule,
}

#[derive(Clone, Debug)]
enum Rule {
    Keep,
    Number,
    /// By old case.
    Cases(Vec<Option<usize>>),
    /// To an option, from one, or between two.
    Optional(Box<Conversion>),
    Items(Box<Conversion>),
    Pairs(Box<[Conversion; 2]>),
    /// By new member.
    Members(Vec<Option<(usize, Conversion)>>),
}

impl Conversion {
    /// None if a value could be lost.
    pub fn lossless(from: &Type, to: &Type) -> Option<Self> {
        let mut notes = Notes::default();
        Self::between(from, to, "", &mut notes).filter(|_| !notes.is_lossy())
    }

    /// Like `between`, and it is a loss if there is none.
    pub(super) fn or_loss(from: &Type, to: &Type, place: &str, notes: &mut Notes) -> Option<Self> {
        let conversion = Self::between(from, to, place, notes);
        if conversion.is_none() {
            notes.loss(place, format_args!("{from} can't become {to}, so its values are dropped"));
        }
        conversion
    }

    /// None, with nothing noted, if the types have nothing in common.
    fn between(from: &Type, to: &Type, place: &str, notes: &mut Notes) -> Option<Self> {
        let mut inner = |from, to| Self::between(from, to, place, notes).map(Box::new);
        let rule = match (from, to) {
            _ if from.is_like(to) => Rule::Keep,
            (Type::Option(from), Type::Option(to)) => Rule::Optional(inner(from, to)?),
            (_, Type::Option(to)) => {
                let rule = Rule::Optional(inner(from, to)?);
                notes.note(place, "becomes optional");
                rule
            }
            (Type::Option(from), _) => {
                let rule = Rule::Optional(inner(from, to)?);
                notes.loss(place, "is no longer optional, so none becomes the default");
                rule
            }
            (Type::List(from), Type::List(to)) => Rule::Items(inner(from, to)?),
            // Keys that lost something could fall together.
            (Type::Map(old_key, from), Type::Map(key, to)) => {
                let rule = Rule::Pairs([Self::lossless(old_key, key)?, *inner(from, to)?].into());
                Self::between(old_key, key, &format!("the keys of {place}"), notes);
                rule
            }
            (Type::Struct(old), Type::Struct(new)) => Self::members(old, new, place, notes),
            (Type::Enum(old), Type::Enum(new)) => {
                for case in new.iter().filter(|case| !old.contains(case)) {
                    notes.note(place, format_args!("the case {case} is added"));
                }
                for case in old.iter().filter(|case| !new.contains(case)) {
                    notes.loss(place, format_args!("the case {case} is dropped, and becomes the default"));
                }
                Rule::Cases(old.iter().map(|case| new.iter().position(|new| new == case)).collect())
            }
            _ => {
                let ((low, high), (lowest, highest)) = (exact_range(from)?, exact_range(to)?);
                if lowest <= low && high <= highest && from.components() <= to.components() {
                    notes.note(place, format_args!("widened from {from} to {to}"));
                } else {
                    notes.loss(place, format_args!("narrowed from {from} to {to}, to the nearest value"));
                }
                Rule::Number
            }
        };
        Some(Self { from: from.clone(), to: to.clone(), rule })
    }

    fn members(old: &[Member], new: &[Member], place: &str, notes: &mut Notes) -> Rule {
        let pairs = notes.pair(&format!("{place}."), old, new);
        let sources = new.iter().zip(pairs).map(|(member, from)| {
            let place = format!("{place}.{}", member.name);
            Some((from?, Self::or_loss(&old[from?].ty, &member.ty, &place, notes)?))
        });
        Rule::Members(sources.collect())
    }

    /// Whether the bytes stay as they are.
    pub fn keeps(&self) -> bool {
        matches!(self.rule, Rule::Keep)
    }

    /// Converts one encoded value. What the old one lacks comes from `default`, or is zero.
    pub fn apply(&self, old: &[u8], default: Option<&Value>, max_value_bytes: usize) -> Result<Vec<u8>> {
        let (mut reader, mut out) = (Reader::new(old), Vec::new());
        let value = self.from.decode(&mut reader)?;
        reader.finish()?;
        self.put(&value, default, max_value_bytes, &mut out)?;
        Ok(out)
    }

    fn put(&self, value: &Value, default: Option<&Value>, max: usize, out: &mut Vec<u8>) -> Result<()> {
        match (&self.rule, value) {
            (Rule::Number, _) => self.to.encode(&nearest(&self.to, value), out)?,
            (Rule::Cases(cases), Value::Unsigned(case)) => match cases[*case as usize] {
                Some(case) => put_varint(out, case as u64),
                None => put_default(&self.to, default, out)?,
            },
            (Rule::Optional(inner), _) => {
                let value = if let Value::Option(value) = value { value.as_deref() } else { Some(value) };
                match (value, &self.to, default) {
                    (None, Type::Option(_), _) => out.push(0),
                    (None, ..) => put_default(&self.to, default, out)?,
                    (Some(value), Type::Option(_), _) => {
                        out.push(1);
                        let default =
                            if let Some(Value::Option(inner)) = default { inner.as_deref() } else { None };
                        inner.put(value, default, max, out)?;
                    }
                    (Some(value), ..) => inner.put(value, default, max, out)?,
                }
            }
            (Rule::Items(inner), Value::List(items)) => {
                put_varint(out, items.len() as u64);
                items.iter().try_for_each(|item| inner.put(item, None, max, out))?;
            }
            (Rule::Pairs(inner), Value::Map(pairs)) => {
                put_varint(out, pairs.len() as u64);
                for (key, value) in pairs {
                    inner[0].put(key, None, max, out)?;
                    inner[1].put(value, None, max, out)?;
                }
            }
            (Rule::Members(sources), Value::Struct(values)) if let Type::Struct(members) = &self.to => {
                for (index, (member, source)) in members.iter().zip(sources).enumerate() {
                    let default = if let Some(Value::Struct(all)) = default { all.get(index) } else { None };
                    match source {
                        Some((from, inner)) => inner.put(&values[*from], default, max, out)?,
                        None => put_default(&member.ty, default, out)?,
                    }
                }
            }
            _ => self.to.encode(value, out)?,
        }
        if out.len() > max {
            return Err(ErrorCode::QUOTA.because(format!("it grows too large: max_value_bytes is {max}")));
        }
        Ok(())
    }
}

fn put_default(ty: &Type, default: Option<&Value>, out: &mut Vec<u8>) -> Result<()> {
    ty.encode(default.unwrap_or(&ty.zero()), out)
}

/// The whole numbers that a number type holds without a gap.
fn exact_range(ty: &Type) -> Option<(i128, i128)> {
    match ty {
        Type::F32 => Some((-1 << 24, 1 << 24)),
        Type::F64 => Some((-1 << 53, 1 << 53)),
        Type::Entity | Type::Enum(_) => None,
        _ => ty.range().map(|(low, high)| (low.into(), high.into())),
    }
}

fn nearest(ty: &Type, number: &Value) -> Value {
    let (integer, float) = (number.as_integer(), number.as_float().unwrap_or_default());
    match ty.range() {
        Some((low, high)) => {
            ty.integer_value(integer.unwrap_or(float.round() as i128).clamp(low.into(), high.into()) as u64)
        }
        None if *ty == Type::F32 && integer.is_none() && float.is_finite() => {
            Value::Float(float.clamp(f32::MIN.into(), f32::MAX.into()))
        }
        None => Value::Float(integer.map_or(float, |n| n as f64)),
    }
}
