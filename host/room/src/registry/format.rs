//! How a field's values are held in a column, and checked on their way in.

use std::sync::Arc;

use tickhost_schema::{
    Error, ErrorCode, Field, Floats, Kind, Reader, Result, Schema, Type, Value, canonical_f32, canonical_f64,
};

/// An encoded value. Copies share the bytes.
pub(crate) type Blob = Arc<[u8]>;

/// One checked value, as a column holds it.
#[derive(Clone, Debug)]
pub(crate) enum Cell {
    Words([u32; 4]),
    Blob(Blob),
}

impl Cell {
    pub fn blob_len(&self) -> usize {
        if let Self::Blob(blob) = self { blob.len() } else { 0 }
    }
}

/// The flat list that a field's column is read and written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lane {
    F32,
    F64,
    U32,
    I32,
    U64,
    I64,
    Blob,
}

#[derive(Clone, Debug)]
pub(crate) struct Format {
    /// `Kind.field`, for messages.
    pub name: String,
    pub ty: Type,
    pub lane: Lane,
    /// 32-bit words per row, or 0 for a blob.
    pub width: usize,
    pub step: Option<f64>,
    /// How far from zero a component may be. With no bound, it needn't even be finite.
    pub bound: Option<f64>,
}

impl Format {
    pub fn new(schema: &Schema, kind: &Kind, field: &Field) -> Self {
        let (lane, width) = match field.ty {
            Type::F32 | Type::Vec2 | Type::Vec3 | Type::Quat => (Lane::F32, field.ty.components()),
            Type::F64 => (Lane::F64, 2),
            Type::Bool | Type::U8 | Type::U16 | Type::U32 | Type::Enum(_) => (Lane::U32, 1),
            Type::I8 | Type::I16 | Type::I32 => (Lane::I32, 1),
            Type::U64 | Type::Entity => (Lane::U64, 2),
            Type::I64 => (Lane::I64, 2),
            _ => (Lane::Blob, 0),
        };
        let name = format!("{}.{}", kind.name, field.name);
        Self { name, ty: field.ty.clone(), lane, width, step: field.step, bound: schema.bound(kind, field) }
    }

    pub fn cell(&self, value: &Value) -> Result<Cell> {
        let encoded = self.ty.encoded(value).map_err(|error| error.at(&self.name))?;
        if self.lane == Lane::Blob {
            Ok(Cell::Blob(encoded.into()))
        } else {
            self.read(&mut Reader::new(&encoded))
        }
    }

    /// Reads one encoded value.
    pub fn read(&self, reader: &mut Reader<'_>) -> Result<Cell> {
        self.read_unnamed(reader).map_err(|error| error.at(&self.name))
    }

    fn read_unnamed(&self, reader: &mut Reader<'_>) -> Result<Cell> {
        let mut words = [0; 4];
        match self.lane {
            Lane::Blob => {
                let mut blob = Vec::new();
                self.ty.copy(reader, Floats::Any, &mut blob)?;
                return Ok(Cell::Blob(blob.into()));
            }
            Lane::F32 => {
                for word in &mut words[..self.width] {
                    *word = canonical_f32(f32::from_le_bytes(reader.array()?)).to_bits();
                }
            }
            Lane::F64 => {
                let x = canonical_f64(f64::from_le_bytes(reader.array()?));
                words[..2].copy_from_slice(&split(x.to_bits()));
            }
            _ => words[..2].copy_from_slice(&split(self.ty.read_integer(reader)?)),
        }
        self.fault(&words[..self.width]).map_or(Ok(Cell::Words(words)), Err)
    }

    /// Whether some rows of words all hold allowed values. This is the hot form of [`Format::fault`].
    pub fn allows(&self, words: &[u32]) -> bool {
        match (self.lane, self.bound) {
            (Lane::F32, Some(bound)) => {
                // Magnitudes order like their bits, with infinity and NaN on top. This form vectorises.
                let nearest = bound as f32;
                let most =
                    if f64::from(nearest) > bound { nearest.next_down() } else { nearest }.to_bits() as i32;
                words.iter().fold(0, |over, &word| over | (most - (word & 0x7fff_ffff) as i32)) >= 0
            }
            (Lane::F32 | Lane::F64, None) => true,
            _ if matches!(self.ty, Type::U32 | Type::I32 | Type::U64 | Type::I64) => true,
            _ => words.chunks_exact(self.width).all(|row| self.fault(row).is_none()),
        }
    }

    /// What is wrong with one row of words, if anything.
    pub fn fault(&self, row: &[u32]) -> Option<Error> {
        if matches!(self.lane, Lane::F32 | Lane::F64) {
            let bound = self.bound?;
            let x = (0..self.ty.components())
                .map(|i| self.float(row, i))
                .find(|x| x.is_nan() || x.abs() > bound)?;
            return Some(
                ErrorCode::INVALID.because(format!("{x:e} isn't finite and within {bound:e} of zero")),
            );
        }
        let (low, high) = self.ty.range().unwrap_or((0, 1));
        let n = self.ty.integer_value(self.integer(row)).as_integer().unwrap_or(row[0].into());
        let outside = n < low.into() || n > high.into();
        outside.then(|| ErrorCode::INVALID.because(format!("{n} is outside the range of {low} to {high}")))
    }

    /// A component of a row of floats.
    #[inline]
    pub fn float(&self, row: &[u32], component: usize) -> f64 {
        if self.lane == Lane::F64 { f64::from_bits(join(row)) } else { f32::from_bits(row[component]).into() }
    }

    #[inline]
    fn integer(&self, row: &[u32]) -> u64 {
        match self.lane {
            Lane::U32 => row[0].into(),
            Lane::I32 => i64::from(row[0] as i32) as u64,
            _ => join(row),
        }
    }

    /// Appends the encoding of a row of words.
    #[inline]
    pub fn put(&self, row: &[u32], out: &mut Vec<u8>) {
        match self.lane {
            Lane::F32 | Lane::F64 => row.iter().for_each(|word| out.extend_from_slice(&word.to_le_bytes())),
            _ => self.ty.put_integer(self.integer(row), out),
        }
    }

    pub fn value(&self, row: &[u32]) -> Value {
        let float = |i: usize| f32::from_bits(row[i]);
        match self.ty {
            Type::F32 | Type::F64 => Value::Float(self.float(row, 0)),
            Type::Vec2 => Value::Vec2(std::array::from_fn(float)),
            Type::Vec3 => Value::Vec3(std::array::from_fn(float)),
            Type::Quat => Value::Quat(std::array::from_fn(float)),
            _ => self.ty.integer_value(self.integer(row)),
        }
    }
}

pub(crate) fn split(n: u64) -> [u32; 2] {
    [n as u32, (n >> 32) as u32]
}

pub(crate) fn join(words: &[u32]) -> u64 {
    u64::from(words[0]) | u64::from(words[1]) << 32
}
