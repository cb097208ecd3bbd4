//! Gives libFuzzer the target that `FUZZ_TARGET` names, after it writes its seeds to `FUZZ_SEEDS_TO`, if set.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use tickhost_fuzz::{Target, mutate};

static TARGET: LazyLock<&Target> =
    LazyLock::new(|| Target::named(&env::var("FUZZ_TARGET").unwrap_or_default()));

fn write_seeds() {
    let Some(folder) = env::var_os("FUZZ_SEEDS_TO") else { return };
    for (index, seed) in (TARGET.seeds)().iter().enumerate() {
        fs::write(Path::new(&folder).join(format!("seed-{index}")), seed).unwrap();
    }
}

fuzz_target!(init: write_seeds(), |input: &[u8]| {
    (TARGET.run)(input);
});

// Half of the changes are ours, since libFuzzer's own seldom leave JSON well formed.
fuzz_mutator!(|buffer: &mut [u8], len: usize, max_len: usize, seed: u32| {
    if seed.is_multiple_of(2) {
        return fuzzer_mutate(buffer, len, max_len);
    }
    let mut input = buffer[..len].to_vec();
    mutate(&mut input, seed.into());
    input.truncate(max_len);
    buffer[..input.len()].copy_from_slice(&input);
    input.len()
});
