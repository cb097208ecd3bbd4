//! Random numbers that cost no call to the host.

use std::cell::Cell;
use std::f32::consts::TAU;
use std::ops::Range;

use glam::Vec2;

/// A SplitMix64 generator. Not for secrets.
///
/// Each hook that uses one gets it seeded from the room's generator, so the numbers follow from the room's seed and
/// don't depend on how old the instance is.
#[derive(Clone, Debug)]
pub struct Random(Cell<u64>);

impl Random {
    /// A generator of your own, such as for a level that must come out the same each time.
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self(Cell::new(seed))
    }

    /// With 53 bits, so that every language's SDK gives the same numbers.
    #[inline]
    pub(crate) fn seed_from_room(&self) {
        self.0.set(crate::raw::random::next_u64() >> 11);
    }

    #[inline]
    pub fn u64(&self) -> u64 {
        let mut bits = self.0.get().wrapping_add(0x9e37_79b9_7f4a_7c15);
        self.0.set(bits);
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }

    /// From 0 up to but not including 1.
    #[inline]
    pub fn f32(&self) -> f32 {
        (self.u64() >> 40) as i32 as f32 * (1.0 / (1 << 24) as f32)
    }

    /// From 0 up to but not including 1.
    #[inline]
    pub fn f64(&self) -> f64 {
        (self.u64() >> 11) as i64 as f64 * (1.0 / (1u64 << 53) as f64)
    }

    /// Uniform in the range. Rounding can give its end.
    #[inline]
    pub fn range(&self, range: Range<f32>) -> f32 {
        range.start + self.f32() * (range.end - range.start)
    }

    /// From 0 up to but not including `count`, or 0 if that is 0.
    #[inline]
    pub fn below(&self, count: u32) -> u32 {
        (((self.u64() >> 32) * u64::from(count)) >> 32) as u32
    }

    /// True with the given probability.
    #[inline]
    pub fn chance(&self, probability: f32) -> bool {
        self.u64() >> 32 < (f64::from(probability) * (1u64 << 32) as f64) as u64
    }

    /// A vector of length 1.
    #[inline]
    pub fn direction(&self) -> Vec2 {
        Vec2::from_angle(self.f32() * TAU)
    }

    /// One of the items, or none if there are none.
    pub fn pick<'a, T>(&self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len() as u32) as usize)
    }
}
