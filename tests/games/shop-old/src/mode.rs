//! A digit that tests patch in the built file, to get a faulty module without another build.

use std::hint::black_box;

static MARKER: [u8; 11] = *b"SHOP-MODE:0";

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    PanicsInTick = 1,
    Hangs = 2,
    /// Panics in `on_tick` after 40 good ticks, and at once in an instance that is loaded as recovered.
    PanicsLater = 3,
    PanicsInCount = 4,
    /// Crates move twice as fast after the world's tick 30.
    Hurries = 5,
    RefusesToLoad = 6,
}

impl Mode {
    pub fn is_on(self) -> bool {
        // Otherwise the compiler would fold the digit in, and drop the marker.
        black_box(&MARKER).last() == Some(&(b'0' + self as u8))
    }
}
