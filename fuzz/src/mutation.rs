//! Small changes to an input. Some keep JSON well formed, which a change of bytes seldom does.

use std::ops::Range;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tickhost_schema::put_varint;

const INTEGERS: &[u64] =
    &[0, 1, 2, 3, 64, 255, 1 << 16, (1 << 32) - 1, 1 << 32, (1 << 53) - 1, 1 << 53, 1 << 63, u64::MAX];
const FLOATS: &[f64] = &[-0.0, -1.0, 0.01, 1e-6, 1e-15, 1e-46, 1e9, 1e15, -1e15, 3e38, 1e39, -1e39, 1e308];

/// The same seed makes the same change.
pub fn mutate(input: &mut Vec<u8>, seed: u64) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut below = |end: usize| (random.next_u64() % end.max(1) as u64) as usize;
    let mut span = |most: usize| {
        let start = below(input.len());
        start..input.len().min(start + 1 + below(most))
    };
    let (byte, short, other) = (span(1), span(8), span(64));
    let (integer, float) = (INTEGERS[below(INTEGERS.len())], FLOATS[below(FLOATS.len())]);
    let mut pick = |runs: &[Range<usize>]| runs.get(below(runs.len())).unwrap_or(&byte).clone();
    let numbers = runs(input, |byte| byte.is_ascii_digit() || b"-.".contains(&byte), u8::is_ascii_digit);
    let words = runs(input, |byte| byte.is_ascii_alphanumeric() || byte == b'_', u8::is_ascii_alphabetic);
    let (number, word, other_word) = (pick(&numbers), pick(&words), pick(&words));

    let (place, new) = match below(10) {
        0 => (byte.clone(), input[byte].iter().map(|old| old ^ (1 << below(8))).collect()),
        1 => (byte, vec![below(256) as u8]),
        2 => (short, Vec::new()),
        3 => (byte.start..byte.start, input[other].to_vec()),
        4 => {
            let mut varint = Vec::new();
            put_varint(&mut varint, integer);
            (byte, varint)
        }
        5 => (byte.start..input.len().min(byte.start + 4), (float as f32).to_le_bytes().into()),
        6 | 7 => (number, integer.to_string().into()),
        8 => (number, format!("{float:?}").into()),
        _ => (word, input[other_word].to_vec()),
    };
    input.splice(place, new);
}

/// The longest stretches of bytes that all belong, and of which one is typical. The 32 of `u32` is none.
fn runs(input: &[u8], belongs: fn(u8) -> bool, is_typical: fn(&u8) -> bool) -> Vec<Range<usize>> {
    let (mut start, mut found) = (0, Vec::new());
    for run in input.split(|&byte| !belongs(byte)) {
        let in_a_word = start > 0 && input[start - 1].is_ascii_alphabetic();
        if !in_a_word && run.iter().any(is_typical) {
            found.push(start..start + run.len());
        }
        start += run.len() + 1;
    }
    found
}
