//! Trying a game on a copy of the room.

use std::sync::{Arc, Mutex};

use serde_json::json;
use tickhost_room::{LoadReason, Rehearsal, SwapError, World};
use tickhost_schema::{EntityId, SessionId};
use tickhost_wire::CloseCode;

use crate::harness::*;
use crate::refused_swaps::{assert_unnoticed, busy_room};

fn rehearse(rehearsal: Rehearsal, build: Build) -> Result<(), String> {
    rehearsal.run(build.game(), false, 5).map(drop).map_err(|error| error.to_string())
}

#[test]
fn a_game_rehearses_with_the_hand_over_the_input_and_a_player_who_leaves_and_returns() {
    let mut rig = Rig::new(json!({"name": "first", "hooks": ["on-tick", "on-hand-over"]}));
    let [session] = rig.join();
    let id = rig.run(|world| dot(world, 0.0, 0.0));
    rig.command(session, "Echo", EntityId::NONE, 1);
    let in_flight = std::mem::take(&mut rig.input);
    rig.swap(Build::idle(json!({"name": "second", "hooks": ["on-hand-over"]})));
    rig.input = in_flight;

    let heard = Arc::new(Mutex::new(Vec::new()));
    let (log, hooks) = (heard.clone(), json!({"hooks": ["on-connect", "on-disconnect"]}));
    let build = Build::new(reshaped(hooks), move |world, call| {
        if let Call::Load(_) = call {
            assert!(world.handover() == Some(b"second") && world.viewers(id)?.eq([session]));
        }
        log.lock().unwrap().push((world.tick(), call.clone()));
        Ok(())
    });
    let game = rig.rehearsal().run(build.game(), false, 5).unwrap();
    let expected = [
        (4, Call::Load(LoadReason::Swapped)),
        (4, Call::Command(session, EntityId::NONE, 1u32.into())),
        (7, Call::Disconnect(session, CloseCode::LEFT)),
        (8, Call::Connect(SessionId(2))),
    ];
    assert_eq!(*heard.lock().unwrap(), expected);

    rig.room.swap(game, false).unwrap();
    rig.tick();
    assert_eq!(rig[session].get(id, "mana"), Some(7u8.into()));
    assert!(rig.room.take_rehearsal().is_none());
}

#[test]
fn a_trap_in_any_tick_of_a_rehearsal_refuses_the_game() {
    type Broken = fn(&World, &Call) -> bool;
    let cases: [(Broken, u32, &str); 6] = [
        (|_, call| matches!(call, Call::Load(_)), 1, "on-load"),
        (|_, call| *call == Call::Tick, 1, "on-tick"),
        (|_, call| matches!(call, Call::Message(..)), 2, "on-message"),
        (|world, call| *call == Call::Tick && world.tick() == 4, 3, "on-tick"),
        (|_, call| matches!(call, Call::Disconnect(..)), 4, "on-disconnect"),
        (|_, call| matches!(call, Call::Connect(_)), 5, "on-connect"),
    ];
    for (broken, tick, hook) in cases {
        let mut rig = Rig::plain();
        let [session] = rig.join();
        rig.say(session, "hello");
        let outcome = rehearse(rig.rehearsal(), Build::trapping(json!({}), broken));
        assert_eq!(outcome, Err(format!("it failed in tick {tick} of its rehearsal: {hook}: boom")));
    }
}

#[test]
fn a_rehearsal_refuses_a_loss_without_consent() {
    let mut rig = Rig::plain();
    let [refused, allowed] = [false, true]
        .map(|allow| rig.rehearsal().run(Build::idle(json!({"data": []})).game(), allow, 1).err());
    assert!(matches!((refused, allowed), (Some(SwapError::Loss(_)), None)));
}

#[test]
fn input_that_traps_the_live_game_does_not_count_against_the_next() {
    let mut rig = busy_room();
    rig.say(SessionId(1), "poison");
    assert_eq!(rehearse(rig.rehearsal(), garden("reshaped")), Ok(()));
}

#[test]
fn a_paused_room_can_rehearse_its_rescue() {
    let mut rig = busy_room();
    rig.on(|_, _| trap());
    assert!((0..9).any(|_| rig.tick().paused));
    assert_eq!(rehearse(rig.rehearsal(), garden("migrating")), Ok(()));
    assert!(rehearse(rig.rehearsal(), garden("sickens")).is_err() && rig.room.is_paused());
}

#[test]
fn the_live_room_is_as_if_there_had_been_no_rehearsal() {
    for (code, passes) in [("", true), ("reshaped migrating", true), ("reshaped sickens", false)] {
        assert_unnoticed(busy_room, |rig| {
            assert_eq!(rehearse(rig.rehearsal(), garden(code)).is_ok(), passes)
        });
    }
}
