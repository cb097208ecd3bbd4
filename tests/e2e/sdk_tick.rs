//! The SDK's batched `tick` means the same as a `get`, a run and a `set` for each entity in turn.

use std::sync::LazyLock;

use proptest::prelude::*;
use serde_json::Value as Json;
use tickhost::Module;
use tickhost::schema::Value;

use crate::support::{Play, config, module};

static PASSES: LazyLock<Module> = LazyLock::new(|| module("passes"));

/// All that the game observed. Each item of `meddles` is a tick, with a command in it or none.
fn trace(settings: &str, batched: bool, meddles: &[Option<(u64, bool)>]) -> Json {
    let mut play = Play::new(&PASSES, config(&format!("{settings} batched={batched}"))).joined();
    for meddle in meddles {
        match *meddle {
            Some((seed, fail)) => play.command("Meddle", Value::Struct(vec![seed.into(), fail.into()])),
            None => play.tick(Vec::new()),
        };
        assert_eq!(play.room.output().traps, []);
    }
    play.data("Trace")
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_pass_equals_its_reference(
        seed: u64,
        actors in prop_oneof![4 => 0..12u32, 4 => 60..200u32, 1 => 1000..2500u32],
        busy in prop::sample::select(vec![0.0, 0.01, 0.2, 1.0]),
        restless in prop::sample::select(vec![0.0, 0.02, 0.3, 1.0]),
        meddles in prop::collection::vec(any::<Option<(u64, bool)>>(), 1..7),
    ) {
        let settings = format!("seed={seed} actors={actors} busy={busy} restless={restless}");
        let [batched, reference] = [true, false].map(|batched| trace(&settings, batched, &meddles));
        prop_assert_eq!(batched.to_string(), reference.to_string());
    }
}

#[test]
fn the_programs_reach_the_hard_cases_and_the_trace_tells_runs_apart() {
    let run = |seed| {
        let meddles = [Some((1, true)), Some((2, false)), None];
        trace(&format!("seed={seed} actors=150 busy=1 restless=0.5"), true, &meddles)
    };
    let counts = run(1)["counts"].to_string();
    for topic in ["write to self", "delete self", "create", "query", "bad position", "on_remove", "undone"] {
        assert!(counts.contains(&format!("\"{topic}\"")), "no {topic} in {counts}");
    }
    assert_ne!(run(1)["ticks"], run(2)["ticks"]);
}
