//! Each target holds for its seeds, and for the same mutations of them in every run.

use std::panic::catch_unwind;

use tickhost_fuzz::{Target, mutate};

const MUTATIONS: usize = 2000;
/// With fewer, the test would say little about what lies behind the parser.
const MIN_ACCEPTED: usize = MUTATIONS / 20;

fn check(name: &str) {
    let target = Target::named(name);
    let seeds = (target.seeds)();
    for (index, seed) in seeds.iter().enumerate() {
        assert!((target.run)(seed), "seed {index} isn't valid");
    }
    let (mut changed, mut accepted) = (0, 0);
    for (round, seed) in (0..).zip(seeds.iter().cycle().take(MUTATIONS)) {
        let mut input = seed.clone();
        (0..=u64::from(round % 3 == 0)).for_each(|step| mutate(&mut input, round * 2 + step));
        if input != *seed {
            let outcome = catch_unwind(|| (target.run)(&input));
            changed += 1;
            accepted += usize::from(outcome.unwrap_or_else(|_| panic!("input: {}", input.escape_ascii())));
        }
    }
    println!("{name}: {accepted} of {changed} got past the parser");
    assert!((MIN_ACCEPTED..changed).contains(&accepted));
}

macro_rules! tests {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name));
        }
    )*};
}

tests!(client_message, websocket, server_message, value, schema, save, recording, upload, map);
