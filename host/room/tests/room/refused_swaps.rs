//! A swap that fails leaves the room like a twin that never tried.

use serde_json::json;
use tickhost_room::{RoomConfig, SwapError};
use tickhost_schema::{EntityId, ErrorCode, SessionId};

use crate::harness::*;

const BROKEN: [(&str, &str); 5] = [
    ("breaks-in-load", "on-load: boom"),
    ("breaks-in-tick", "on-tick-end: boom"),
    ("reshaped breaks-in-load", "on-load: boom"),
    ("reshaped breaks-in-tick", "on-tick-end: boom"),
    ("migrating breaks-in-migrate", "on-migrate: boom"),
];

/// Makes two rooms with `start`, and gives both the same input. One of them also goes through `trial`,
/// in place of every third tick.
pub fn assert_unnoticed(start: impl Fn() -> Rig, mut trial: impl FnMut(&mut Rig)) {
    let mut rigs = [start(), start()];
    let mut sessions: Vec<SessionId> = rigs[0].world().sessions().collect();
    for tick in 0..12u32 {
        let mut newcomer = NOBODY;
        for rig in &mut rigs {
            rig.command(sessions[0], "Echo", EntityId::NONE, tick);
            newcomer = rig.connect(if tick % 2 == 0 { HELD } else { "player" });
            sessions.iter().skip(1).rev().skip(3).take(1).for_each(|&session| rig.leave(session));
        }
        sessions.push(newcomer);
        let [tried, twin] = &mut rigs;
        match tick % 3 {
            0 => trial(tried),
            _ => _ = tried.tick(),
        }
        twin.tick();
        let [a, b] = [&tried, &twin].map(|rig| serde_json::to_value(rig.room.snapshot().to_json()).unwrap());
        for (key, value) in a.as_object().unwrap() {
            assert_eq!(value, &b[key], "{key} after tick {tick}");
        }
        assert!(tried.calls().ends_with(&twin.calls()), "the calls of tick {tick}");
        for &session in &sessions {
            let [a, b] = [&tried, &twin].map(|rig| (&rig[session].messages, &rig[session].closed));
            assert_eq!(a, b, "session {session} in tick {tick}");
        }
    }
}

pub fn busy_room() -> Rig {
    let mut rig = Rig::of(garden(""), RoomConfig::default());
    rig.join::<2>();
    rig
}

fn assert_refused(rig: &mut Rig, code: &str, cause: &str) {
    let error = rig.try_swap(garden(code)).unwrap_err();
    assert!(matches!(&error, SwapError::Trap(trap) if trap.message == cause), "{code}: {error}");
}

#[test]
fn nobody_notices_a_game_that_fails_as_it_takes_over() {
    for (code, cause) in BROKEN {
        assert_unnoticed(busy_room, |rig| assert_refused(rig, code, cause));
    }
}

#[test]
fn a_paused_room_stands_still_through_a_swap_that_fails() {
    let paused_room = || {
        let mut rig = busy_room();
        rig.on(|_, _| trap());
        assert!((0..9).any(|_| rig.tick().paused));
        rig
    };
    for (code, cause) in BROKEN {
        assert_unnoticed(paused_room, |rig| assert_refused(rig, code, cause));
    }
}

#[test]
fn an_error_from_on_load_refuses_the_swap_and_the_log_of_the_attempt_is_kept() {
    for next in [json!({}), reshaped(json!({}))] {
        let mut rig = Rig::plain();
        let error = rig.try_swap(Build::new(next, |world, _| {
            world.log(tickhost_room::Level::Error, "not ready");
            world.save();
            Err(ErrorCode::GAME.because("no").into())
        }));
        assert_eq!(
            error.unwrap_err().to_string(),
            "it failed as it took over: on-load returned an error: no"
        );
        let output = rig.room.output();
        assert!(output.logs[0].text == "not ready" && !output.save_requested && output.traps.is_empty());
    }
}
