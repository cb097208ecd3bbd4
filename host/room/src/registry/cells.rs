//! A range of a column as a flat list.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::cast_slice;
use tickhost_schema::{ErrorCode, Result, canonical_f32, canonical_f64};

use super::column::Column;
use super::format::{Format, Lane, join, split};

/// Rows of one field. Lists of 32-bit numbers borrow from the column.
#[derive(Clone, Debug, PartialEq)]
pub enum Cells<'a> {
    /// f32, and vec2, vec3 and quat with 2, 3 and 4 numbers a row.
    F32(Cow<'a, [f32]>),
    F64(Cow<'a, [f64]>),
    /// u8, u16, u32, an enum's index, and bool as 0 or 1.
    U32(Cow<'a, [u32]>),
    /// i8, i16 and i32.
    I32(Cow<'a, [i32]>),
    /// u64 and entity.
    U64(Cow<'a, [u64]>),
    I64(Cow<'a, [i64]>),
    /// Every other type: each row's encoded value, end to end.
    Encoded(Cow<'a, [u8]>),
}

impl<'a> Cells<'a> {
    pub(crate) fn of(column: &'a Column, rows: Range<usize>) -> Self {
        let words = column.words.rows(rows.clone());
        let wide = words.chunks_exact(2).map(join);
        match column.format.lane {
            Lane::F32 => Self::F32(cast_slice(words).into()),
            Lane::U32 => Self::U32(words.into()),
            Lane::I32 => Self::I32(cast_slice(words).into()),
            Lane::F64 => Self::F64(wide.map(f64::from_bits).collect()),
            Lane::U64 => Self::U64(wide.collect()),
            Lane::I64 => Self::I64(wide.map(|n| n as i64).collect()),
            Lane::Blob => Self::Encoded(column.blobs.rows(rows).concat().into()),
        }
    }

    /// Whole rows of words with canonical NaNs, if this is the list that `format` takes.
    pub(crate) fn words(&self, format: &Format) -> Result<Cow<'_, [u32]>> {
        let words: Cow<'_, [u32]> = match (self, format.lane) {
            // A field with a bound takes no NaN, which saves the hottest columns a pass.
            (Self::F32(xs), Lane::F32) if format.bound.is_some() => cast_slice(xs).into(),
            (Self::F32(xs), Lane::F32) if !xs.iter().fold(false, |nan, x| nan | x.is_nan()) => {
                cast_slice(xs).into()
            }
            (Self::F32(xs), Lane::F32) => xs.iter().map(|&x| canonical_f32(x).to_bits()).collect(),
            (Self::U32(ns), Lane::U32) => ns.as_ref().into(),
            (Self::I32(ns), Lane::I32) => cast_slice(ns).into(),
            (Self::F64(xs), Lane::F64) => {
                xs.iter().flat_map(|&x| split(canonical_f64(x).to_bits())).collect()
            }
            (Self::U64(ns), Lane::U64) => ns.iter().flat_map(|&n| split(n)).collect(),
            (Self::I64(ns), Lane::I64) => ns.iter().flat_map(|&n| split(n as u64)).collect(),
            (_, lane) => {
                let wanted = match lane {
                    Lane::F32 => "f32s",
                    Lane::F64 => "f64s",
                    Lane::U32 => "u32s",
                    Lane::I32 => "s32s",
                    Lane::U64 => "u64s",
                    Lane::I64 => "s64s",
                    Lane::Blob => "encoded",
                };
                let message = format!("{} is {}, so its cells are `{wanted}`", format.name, format.ty.name());
                return Err(ErrorCode::WRONG_TYPE.because(message));
            }
        };
        if !words.len().is_multiple_of(format.width) {
            let message =
                format!("{} has {} numbers a row, and {} came", format.name, format.width, words.len());
            return Err(ErrorCode::WRONG_TYPE.because(message));
        }
        Ok(words)
    }
}
