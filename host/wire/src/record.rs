//! The bit-packed head of a change record, and quantisation.

use tickhost_schema::{DecodeError, Reader, unzigzag, zigzag};

/// A width of this value says that the real one follows in 6 bits.
const WIDE: u32 = 15;

/// The integer that stands for `value` on the wire: the nearest, with halves away from zero.
///
/// `value` must be within [`MAX_STEPS`](tickhost_schema::MAX_STEPS) steps of zero.
#[inline]
pub fn quantise(value: f64, step: f64) -> i64 {
    // `f64::round` is a library call on baseline x86-64. Adding the largest f64 below a half is exact.
    let steps = value / step;
    (steps + 0.499_999_999_999_999_94_f64.copysign(steps)) as i64
}

/// Packs numbers into `out`, lowest bit first.
pub struct BitWriter<'a> {
    out: &'a mut Vec<u8>,
    pending: u64,
    bits: u32,
}

impl<'a> BitWriter<'a> {
    #[inline]
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Self { out, pending: 0, bits: 0 }
    }

    /// `n` must fit in `width` bits, which is at most 56.
    #[inline]
    pub fn put(&mut self, n: u64, width: u32) {
        self.pending |= n << self.bits;
        self.bits += width;
        while self.bits >= 8 {
            self.out.push(self.pending as u8);
            self.pending >>= 8;
            self.bits -= 8;
        }
    }

    /// Appends how far each component of a quantised field moved.
    #[inline]
    pub fn put_differences(&mut self, differences: &[i64]) {
        let width = width_of(differences);
        self.put(width.min(WIDE).into(), 4);
        if width >= WIDE {
            self.put(width.into(), 6);
        }
        differences.iter().for_each(|&d| self.put(zigzag(d), width));
    }

    /// Fills the last byte with zeros.
    #[inline]
    pub fn finish(self) {
        if self.bits > 0 {
            self.out.push(self.pending as u8);
        }
    }
}

/// What [`BitWriter::put_differences`] writes for up to four differences, and how many bits that is. None
/// if all are zero, or one is large.
#[inline]
pub fn pack_small_differences(differences: &[i64]) -> Option<(u64, u32)> {
    let width = width_of(differences);
    (1..WIDE).contains(&width).then(|| {
        let append = |(bits, count): (u64, u32), &d| (bits | zigzag(d) << count, count + width);
        differences.iter().fold((width.into(), 4), append)
    })
}

#[inline]
fn width_of(differences: &[i64]) -> u32 {
    64 - differences.iter().fold(0, |all, &d| all | zigzag(d)).leading_zeros()
}

/// The reverse of [`BitWriter`].
pub(crate) struct BitReader<'r, 'a> {
    reader: &'r mut Reader<'a>,
    pending: u128,
    bits: u32,
}

impl<'r, 'a> BitReader<'r, 'a> {
    pub fn new(reader: &'r mut Reader<'a>) -> Self {
        Self { reader, pending: 0, bits: 0 }
    }

    pub fn take(&mut self, width: u32) -> Result<u64, DecodeError> {
        while self.bits < width {
            self.pending |= u128::from(self.reader.byte()?) << self.bits;
            self.bits += 8;
        }
        let n = (self.pending & ((1 << width) - 1)) as u64;
        self.pending >>= width;
        self.bits -= width;
        Ok(n)
    }

    /// Moves each component of a quantised field by its difference.
    pub fn add_differences(&mut self, components: &mut [i64]) -> Result<(), DecodeError> {
        let width = match self.take(4)? as u32 {
            WIDE => self.take(6)? as u32,
            width => width,
        };
        for n in components {
            *n = n.wrapping_add(unzigzag(self.take(width)?));
        }
        Ok(())
    }
}
