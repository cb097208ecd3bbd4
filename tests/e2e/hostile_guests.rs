//! Whatever a guest does, the host names it, undoes it and goes on.

use std::io::ErrorKind;
use std::net::TcpListener;
use std::time::Duration;

use serde_json::json;
use tickhost::wire::Update;
use tickhost::{Event, Room, SandboxConfig};

use crate::support::{PLAYER, Play, SETUP, assert_has, bare_component, config, module, sandbox, wasm};

const BARE: &str = r#"{"name": "bare"}"#;

fn play() -> Play {
    Play::new(&module("hostile"), config("")).joined()
}

fn play_within(adjust: impl FnOnce(&mut SandboxConfig)) -> Play {
    Play::new(&sandbox(adjust).load_file(wasm("hostile")).unwrap(), config("")).joined()
}

/// The game's answer, if it got that far.
fn order(play: &mut Play, deed: &str) -> Option<String> {
    let updates = play.tick(vec![Event::Message(PLAYER, 0, deed.into())]);
    updates.into_iter().find_map(|update| match update {
        Update::Raw(bytes) => String::from_utf8(bytes).ok(),
        _ => None,
    })
}

/// Returns the trap's message.
#[track_caller]
fn assert_traps(mut play: Play, deed: &str, words: &[&str]) -> String {
    assert_eq!(order(&mut play, deed), None);
    let message = play.room.output().traps[0].message.clone();
    assert_has(&message, words);
    assert_eq!((play.data("Counts")["deeds"].clone(), play.room.world().entity_count()), (json!(0), 0));
    play.tick(Vec::new());
    assert_eq!(order(&mut play, "nothing").as_deref(), Some("done"));
    assert_eq!(play.mirror().entities().len(), 1);
    message
}

#[test]
fn a_panic_is_reported_with_its_message_place_and_backtrace() {
    assert_traps(
        play(),
        "panic out of luck",
        &["on-message", "out of luck", "src/lib.rs:", "hostile::give_up"],
    );
}

#[test]
fn the_tick_runs_again_without_the_message_that_trapped() {
    let mut play = play();
    order(&mut play, "panic");
    assert_eq!(play.data("Counts"), json!({"ticks": 2, "deeds": 0}));
}

#[test]
fn an_exit_is_a_trap() {
    assert_traps(play(), "exit", &["exit"]);
}

#[test]
fn deep_recursion_is_a_trap() {
    assert_traps(play(), "recurse", &["call stack exhausted"]);
}

#[test]
fn a_loop_ends_with_the_budget_also_when_the_host_does_the_work() {
    for deed in ["spin", "spin-in-host"] {
        let play = play_within(|config| config.tick_budget = Duration::from_millis(100));
        assert_traps(play, deed, &["tick_budget is 100ms"]);
    }
}

#[test]
fn calls_in_a_row_with_no_loop_end_with_the_budget_too() {
    let calls = "(call $write (i32.const 4) (i32.const 0) (i32.const 8000000))".repeat(5000);
    let component = format!(
        r#"(component
            (import "tickhost:game/log@0.1.0" (instance $log
                (export "write" (func (param "level" u32) (param "message" string)))))
            (core module $heap (memory (export "memory") 128))
            (core instance $heap (instantiate $heap))
            (alias core export $heap "memory" (core memory $memory))
            (core func $write (canon lower (func $log "write") (memory $memory)))
            (core module $main
                (import "log" "write" (func $write (param i32 i32 i32)))
                (func (export "describe") (result i32) {calls} unreachable)
                (func (export "on-load") (param i32) (result i32) unreachable))
            (core instance $core (instantiate $main (with "log" (instance (export "write" (func $write))))))
            {SETUP})"#
    );
    let sandbox = sandbox(|config| config.load_budget = Duration::from_millis(50));
    let error = sandbox.load(&wat::parse_str(component).unwrap()).err().unwrap();
    assert_has(&error.to_string(), &["load_budget is 50ms"]);
}

#[test]
fn memory_is_limited() {
    let play = play_within(|config| config.max_memory_bytes = 8 << 20);
    assert_traps(play, "grow", &["max_memory_bytes is 8388608"]);
}

#[test]
fn a_call_is_limited_by_what_the_host_would_copy() {
    assert_traps(play(), "large-call", &["max_call_bytes"]);
    assert_traps(play(), "aliased-call", &["max_call_bytes"]);
}

#[test]
fn random_bytes_and_handles_are_limited() {
    assert_traps(play(), "random", &["too many random bytes"]);
    assert_traps(play(), "handles", &["too many WASI handles"]);
}

#[test]
fn sleeping_returns_at_once() {
    assert_eq!(order(&mut play(), "sleep").as_deref(), Some("done"));
}

#[test]
fn a_flood_of_output_is_cut_short_and_harms_nobody() {
    let mut play = play();
    assert_eq!(order(&mut play, "flood").as_deref(), Some("done"));
    assert!((1..=8 << 10).contains(&play.log().len()), "{}", play.log().len());
}

#[test]
fn output_and_panics_cannot_steer_a_terminal() {
    let mut play = play();
    order(&mut play, "print \x1b[2Jclear");
    assert_eq!(play.log(), "\\u{1b}[2Jclear\n");
    assert!(!assert_traps(self::play(), "panic \x1b[2J\rclear", &["clear"]).contains(['\x1b', '\r']));
}

#[tokio::test]
async fn a_guest_may_print_inside_a_tokio_runtime() {
    let mut play = play();
    order(&mut play, "print hello");
    assert_eq!(play.log(), "hello\n");
}

#[test]
fn files_sockets_and_the_environment_are_out_of_reach() {
    let mut play = play();
    let file = tempfile::NamedTempFile::new().unwrap();
    assert_eq!(order(&mut play, &format!("read {}", file.path().display())).unwrap(), "None");
    assert_eq!(order(&mut play, "environment").unwrap(), "0");

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    assert_eq!(order(&mut play, &format!("connect {}", listener.local_addr().unwrap())).unwrap(), "false");
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn clocks_randomness_and_nans_follow_from_the_seed() {
    let entropy = |seed| {
        let mut config = config("");
        config.seed = seed;
        order(&mut Play::new(&module("hostile"), config).joined(), "entropy").unwrap()
    };
    assert_eq!(entropy(1), entropy(1));
    assert_ne!(entropy(1), entropy(2));
    assert_has(&entropy(1), &[&f32::NAN.to_bits().to_string(), "tv_nsec: 100000000"]);
}

#[test]
fn a_game_that_fails_every_tick_is_paused_with_its_state_kept() {
    let mut play = Play::new(&module("hostile"), config("tick=panic"));
    (0..10).for_each(|_| _ = play.tick(Vec::new()));
    assert!(play.room.is_paused());
    assert_eq!(play.data("Counts")["ticks"], 0);
}

#[test]
fn loading_has_a_budget_from_its_first_instruction() {
    let sandbox = sandbox(|config| config.load_budget = Duration::from_millis(100));
    let looping = bare_component(BARE, "(func $start (loop $again (br $again))) (start $start)");
    assert_has(&sandbox.load(&looping).err().unwrap().to_string(), &["load_budget is 100ms"]);

    let game = sandbox.load_file(wasm("hostile")).unwrap().game();
    assert_has(&Room::new(game, config("start=spin")).err().unwrap().to_string(), &["load_budget is 100ms"]);
}

#[test]
fn extra_memories_and_tables_count_too() {
    let refusal = |extra: &str| sandbox(|_| {}).load(&bare_component(BARE, extra)).err().unwrap().to_string();
    assert_has(&refusal(&"(memory 2000)".repeat(3)), &["max_memory_bytes"]);
    assert_has(&refusal(&"(table 9000000 funcref)".repeat(4)), &["max_memory_bytes"]);
    assert_has(&refusal(&"(memory 0)".repeat(50)), &["memory count"]);
}
