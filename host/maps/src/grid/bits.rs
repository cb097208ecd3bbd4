//! Rows or columns of cells as bits, which are scanned a word at a time.

use std::ops::Range;

/// Spare bits at either end, so that a window never leaves the words.
const MARGIN: usize = 128;

/// A scan stops after this many words, so that a near goal on a wide map stays cheap.
const MAX_SCAN_WORDS: u32 = 16;

/// A set bit is an open cell. A closed cell ends each line, and a closed line lies before the first and after the
/// last, so that nothing needs to check for the edge.
#[derive(Clone, Debug, PartialEq)]
pub struct Lines {
    stride: usize,
    words: Vec<u64>,
}

pub struct Scan {
    /// How many cells can be walked.
    pub reach: i32,
    /// Whether a path may go on from the last of them. If not, it is a dead end.
    pub goes_on: bool,
    pub words: u32,
}

impl Lines {
    /// All closed.
    pub fn new(length: u32, count: u32) -> Self {
        let stride = length as usize + 1;
        Self { stride, words: vec![0; (stride * (count as usize + 2) + 2 * MARGIN).div_ceil(64)] }
    }

    pub fn memory_bytes(&self) -> usize {
        size_of_val(&self.words[..])
    }

    /// One more than the highest place.
    pub fn places(&self) -> usize {
        self.words.len() * 64
    }

    #[inline]
    pub fn place(&self, along: i32, line: i32) -> usize {
        (MARGIN + (line + 1) as usize * self.stride).wrapping_add_signed(along as isize)
    }

    #[inline]
    pub fn get(&self, place: usize) -> bool {
        self.words[place / 64] >> (place % 64) & 1 != 0
    }

    pub fn fill(&mut self, along: Range<i32>, line: i32, open: bool) {
        let (mut place, end) = (self.place(along.start, line), self.place(along.end, line));
        while place < end {
            let count = (64 - place % 64).min(end - place);
            let (mask, word) = (u64::MAX >> (64 - count) << (place % 64), &mut self.words[place / 64]);
            *word = if open { *word | mask } else { *word & !mask };
            place += count;
        }
    }

    /// The 64 cells from `place` on.
    #[inline]
    pub fn window(&self, place: usize) -> u64 {
        let pair = &self.words[place / 64..place / 64 + 2];
        ((u128::from(pair[1]) << 64 | u128::from(pair[0])) >> (place % 64)) as u64
    }

    /// Goes from an open cell to a wall, or to the first cell at which a wall beside the line has ended.
    #[inline(always)]
    pub fn scan(&self, mut place: usize, forwards: bool) -> Scan {
        let mut reach = 0;
        for words in 1..=MAX_SCAN_WORDS {
            let start = if forwards { place } else { place - 63 };
            let (closed, before, after) =
                (!self.window(start), self.window(start - self.stride), self.window(start + self.stride));
            let (to_wall, to_turn) = if forwards {
                let turns = before & (!before << 1) | after & (!after << 1);
                (closed.trailing_zeros(), turns.trailing_zeros())
            } else {
                let turns = before & (!before >> 1) | after & (!after >> 1);
                (closed.leading_zeros(), turns.leading_zeros())
            };
            if to_wall.min(to_turn) < 64 {
                return Scan {
                    reach: reach + to_turn.min(to_wall - 1) as i32,
                    goes_on: to_turn < to_wall,
                    words,
                };
            }
            reach += 63;
            place = if forwards { place + 63 } else { place - 63 };
        }
        Scan { reach, goes_on: true, words: MAX_SCAN_WORDS }
    }
}
