//! The encoding of values that `docs/protocol.md` gives under "Values".

use std::collections::HashSet;

use crate::{
    DecodeError, EntityId, ErrorCode, Reader, Result, Type, Value, put_bytes, put_varint, unzigzag, zigzag,
};

/// Which floats [`Type::copy`] lets through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Floats {
    Any,
    Finite,
}

/// Gives every NaN the same bits, so that equal states are equal bytes.
#[inline]
pub fn canonical_f32(x: f32) -> f32 {
    if x.is_nan() { f32::from_bits(0x7fc0_0000) } else { x }
}

/// See [`canonical_f32`].
#[inline]
pub fn canonical_f64(x: f64) -> f64 {
    if x.is_nan() { f64::from_bits(0x7ff8_0000_0000_0000) } else { x }
}

impl Type {
    /// The encoding of `value`, if it has this type.
    pub fn encoded(&self, value: &Value) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        self.encode(value, &mut out)?;
        Ok(out)
    }

    /// Appends the encoding of `value`. After an error, `out` may hold a part of it.
    pub fn encode(&self, value: &Value, out: &mut Vec<u8>) -> Result<()> {
        match (self, value) {
            (_, Value::Encoded(bytes)) => {
                let mut reader = Reader::new(bytes);
                self.copy(&mut reader, Floats::Any, out)?;
                reader.finish()?;
            }
            (Self::Bool, Value::Bool(b)) => out.push((*b).into()),
            (Self::F32, Value::Float(x)) => out.extend(canonical_f32(*x as f32).to_le_bytes()),
            (Self::F64, Value::Float(x)) => out.extend(canonical_f64(*x).to_le_bytes()),
            (Self::Vec2, Value::Vec2(v)) => put_floats(out, v),
            (Self::Vec3, Value::Vec3(v)) => put_floats(out, v),
            (Self::Quat, Value::Quat(v)) => put_floats(out, v),
            (Self::String, Value::Text(text)) => put_bytes(out, text.as_bytes()),
            (Self::Bytes, Value::Bytes(bytes)) => put_bytes(out, bytes),
            (Self::Option(_), Value::Option(None)) => out.push(0),
            (Self::Option(inner), Value::Option(Some(value))) => {
                out.push(1);
                inner.encode(value, out)?;
            }
            (Self::List(inner), Value::List(items)) => {
                put_varint(out, items.len() as u64);
                items.iter().try_for_each(|item| inner.encode(item, out))?;
            }
            (Self::Map(key_type, value_type), Value::Map(pairs)) => {
                put_varint(out, pairs.len() as u64);
                let mut keys = HashSet::new();
                for (key, value) in pairs {
                    let key = key_type.encoded(key)?;
                    out.extend_from_slice(&key);
                    if !keys.insert(key) {
                        return Err(ErrorCode::INVALID.because(KEY_TWICE));
                    }
                    value_type.encode(value, out)?;
                }
            }
            (Self::Struct(members), Value::Struct(values)) if members.len() == values.len() => {
                for (member, value) in members.iter().zip(values) {
                    member.ty.encode(value, out).map_err(|error| error.at(&member.name))?;
                }
            }
            _ => match (self.range(), value.as_integer()) {
                (Some(_), Some(n)) if self.holds(n) => self.put_integer(n as u64, out),
                (Some(_), Some(n)) => return Err(ErrorCode::INVALID.because(self.does_not_hold(n))),
                _ => {
                    let (wanted, given) = (self.name(), value.sort());
                    return Err(ErrorCode::WRONG_TYPE.because(format!("expected {wanted}, got {given}")));
                }
            },
        }
        Ok(())
    }

    /// Appends an integer that fits this type. A negative one comes in two's complement.
    #[inline]
    pub fn put_integer(&self, n: u64, out: &mut Vec<u8>) {
        match self {
            Self::Bool | Self::U8 | Self::I8 => out.push(n as u8),
            Self::I16 | Self::I32 | Self::I64 => put_varint(out, zigzag(n as i64)),
            _ => put_varint(out, n),
        }
    }

    /// Reads a bool, an integer, an enum or an entity, in the form that [`Type::put_integer`] takes.
    pub fn read_integer(&self, reader: &mut Reader<'_>) -> Result<u64, DecodeError> {
        let n: i128 = match self {
            Self::Bool => return flag(reader).map(u64::from),
            Self::U8 => reader.byte()?.into(),
            Self::I8 => (reader.byte()? as i8).into(),
            Self::I16 | Self::I32 | Self::I64 => unzigzag(reader.varint()?).into(),
            _ => reader.varint()?.into(),
        };
        if self.holds(n) { Ok(n as u64) } else { Err(DecodeError::new(self.does_not_hold(n))) }
    }

    /// The value of a result of [`Type::read_integer`].
    pub fn integer_value(&self, n: u64) -> Value {
        match self {
            Self::Bool => Value::Bool(n != 0),
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => Value::Signed(n as i64),
            Self::Entity => Value::Entity(EntityId(n)),
            _ => Value::Unsigned(n),
        }
    }

    fn holds(&self, n: i128) -> bool {
        self.range().is_some_and(|(low, high)| (low.into()..=high.into()).contains(&n))
    }

    #[cold]
    fn does_not_hold(&self, n: i128) -> String {
        let (low, high) = self.range().unwrap_or_default();
        format!("{n} is outside {}'s range of {low} to {high}", self.name())
    }

    /// Reads one value, and takes it apart all the way down.
    pub fn decode(&self, reader: &mut Reader<'_>) -> Result<Value, DecodeError> {
        Ok(match self {
            Self::F32 => Value::Float(f32::from_le_bytes(reader.array()?).into()),
            Self::F64 => Value::Float(f64::from_le_bytes(reader.array()?)),
            Self::Vec2 => Value::Vec2(floats(reader)?),
            Self::Vec3 => Value::Vec3(floats(reader)?),
            Self::Quat => Value::Quat(floats(reader)?),
            Self::String => Value::Text(reader.str()?.to_owned()),
            Self::Bytes => Value::Bytes(reader.bytes()?.to_vec()),
            Self::Option(inner) => {
                Value::Option(flag(reader)?.then(|| inner.decode(reader).map(Box::new)).transpose()?)
            }
            Self::List(inner) => {
                Value::List((0..reader.count()?).map(|_| inner.decode(reader)).collect::<Result<_, _>>()?)
            }
            Self::Map(key, value) => Value::Map(
                (0..reader.count()?)
                    .map(|_| Ok((key.decode(reader)?, value.decode(reader)?)))
                    .collect::<Result<_, DecodeError>>()?,
            ),
            Self::Struct(members) => Value::Struct(
                members.iter().map(|member| member.ty.decode(reader)).collect::<Result<_, _>>()?,
            ),
            _ => self.integer_value(self.read_integer(reader)?),
        })
    }

    /// The value in `bytes`, as a game gets it: options, lists, maps and structs stay encoded.
    pub fn shallow(&self, bytes: &[u8]) -> Value {
        match self {
            Self::Option(_) | Self::List(_) | Self::Map(..) | Self::Struct(_) => None,
            _ => self.decode(&mut Reader::new(bytes)).ok(),
        }
        .unwrap_or_else(|| Value::Encoded(bytes.to_vec()))
    }

    /// Checks one encoded value and appends it with its NaNs made canonical.
    pub fn copy(
        &self,
        reader: &mut Reader<'_>,
        floats: Floats,
        out: &mut Vec<u8>,
    ) -> Result<(), DecodeError> {
        let allow = |finite: bool| match floats {
            Floats::Finite if !finite => Err(DecodeError::new("a float isn't finite")),
            _ => Ok(()),
        };
        match self {
            Self::F64 => {
                let x = f64::from_le_bytes(reader.array()?);
                allow(x.is_finite())?;
                out.extend(canonical_f64(x).to_le_bytes());
            }
            Self::F32 | Self::Vec2 | Self::Vec3 | Self::Quat => {
                for _ in 0..self.components() {
                    let x = f32::from_le_bytes(reader.array()?);
                    allow(x.is_finite())?;
                    put_floats(out, &[x]);
                }
            }
            Self::String => put_bytes(out, reader.str()?.as_bytes()),
            Self::Bytes => put_bytes(out, reader.bytes()?),
            Self::Option(inner) => {
                let some = flag(reader)?;
                out.push(some.into());
                if some {
                    inner.copy(reader, floats, out)?;
                }
            }
            Self::List(inner) => {
                let count = reader.count()?;
                put_varint(out, count as u64);
                (0..count).try_for_each(|_| inner.copy(reader, floats, out))?;
            }
            Self::Map(key, value) => {
                let count = reader.count()?;
                put_varint(out, count as u64);
                let mut keys = HashSet::new();
                for _ in 0..count {
                    let before = reader.rest();
                    key.copy(reader, floats, out)?;
                    if !keys.insert(&before[..before.len() - reader.rest().len()]) {
                        return Err(DecodeError::new(KEY_TWICE));
                    }
                    value.copy(reader, floats, out)?;
                }
            }
            Self::Struct(members) => members.iter().try_for_each(|m| m.ty.copy(reader, floats, out))?,
            _ => self.put_integer(self.read_integer(reader)?, out),
        }
        Ok(())
    }

    /// Reads one value, and collects the entities that it refers to.
    pub fn mentions(&self, reader: &mut Reader<'_>, out: &mut Vec<EntityId>) -> Result<(), DecodeError> {
        match self {
            Self::Entity => out.push(EntityId(reader.varint()?)),
            Self::Option(inner) | Self::List(inner) => {
                (0..reader.count()?).try_for_each(|_| inner.mentions(reader, out))?;
            }
            Self::Map(key, value) => (0..reader.count()?)
                .try_for_each(|_| key.mentions(reader, out).and_then(|()| value.mentions(reader, out)))?,
            Self::Struct(members) => members.iter().try_for_each(|member| member.ty.mentions(reader, out))?,
            _ => drop(self.decode(reader)?),
        }
        Ok(())
    }
}

const KEY_TWICE: &str = "a map has the same key twice";

fn flag(reader: &mut Reader<'_>) -> Result<bool, DecodeError> {
    match reader.byte()? {
        byte @ 0..=1 => Ok(byte == 1),
        byte => Err(DecodeError::new(format!("expected 0 or 1, got {byte}"))),
    }
}

fn put_floats(out: &mut Vec<u8>, floats: &[f32]) {
    out.extend(floats.iter().flat_map(|&x| canonical_f32(x).to_le_bytes()));
}

fn floats<const N: usize>(reader: &mut Reader<'_>) -> Result<[f32; N], DecodeError> {
    let mut floats = [0.0; N];
    for x in &mut floats {
        *x = f32::from_le_bytes(reader.array()?);
    }
    Ok(floats)
}
