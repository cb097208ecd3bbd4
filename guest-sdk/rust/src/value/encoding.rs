//! The byte encoding that `docs/protocol.md` gives under "Values".

use crate::{Error, Result};

pub(super) fn put_varint(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

pub(super) fn put_zigzag(out: &mut Vec<u8>, number: i64) {
    put_varint(out, ((number << 1) ^ (number >> 63)) as u64);
}

/// The bytes that are still to be decoded.
pub struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// Decodes one value that must take up all of `bytes`.
    pub(crate) fn whole<V>(bytes: &'a [u8], decode: impl FnOnce(&mut Self) -> Result<V>) -> Result<V> {
        let mut input = Self(bytes);
        let value = decode(&mut input)?;
        if input.is_empty() { Ok(value) } else { Err(malformed("has bytes left over")) }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(|| malformed("is cut short"))
    }

    pub(super) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.try_into().expect("`take` gives as many bytes as asked"))
    }

    pub(super) fn varint(&mut self) -> Result<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let [byte] = self.array()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(malformed("has an endless number"))
    }

    pub(super) fn zigzag(&mut self) -> Result<i64> {
        let number = self.varint()?;
        Ok((number >> 1) as i64 ^ -((number & 1) as i64))
    }

    /// A count of things that take at least a byte each.
    pub(super) fn count(&mut self) -> Result<usize> {
        let count = self.varint()?;
        if count <= self.0.len() as u64 { Ok(count as usize) } else { Err(malformed("is cut short")) }
    }
}

pub(super) fn malformed(how: &str) -> Error {
    Error::with_code(Error::WRONG_TYPE, format!("an encoded value {how}"))
}
