//! The room as the outside sees it: its name, its lock, its labels and its end.

use std::sync::Arc;

use serde_json::json;
use tickhost_room::{HookResult, Listing, RoomConfig, Snapshot, World};
use tickhost_schema::{EntityId, ErrorCode, Result};
use tickhost_wire::{Close, CloseCode};

use crate::harness::*;
use crate::replaying::{recorded, replayed};
use crate::restoring::{exported, round_trips};

/// Takes each message as an order.
fn obey(world: &mut World, call: &Call) -> HookResult {
    let Call::Message(_, order) = call else { return Ok(()) };
    match order.as_slice() {
        b"lock" => world.set_locked(true)?,
        b"unlock" => world.set_locked(false)?,
        b"end" => world.end("game over"),
        _ => world.set_label("map", str::from_utf8(order).ok())?,
    }
    Ok(())
}

fn labelled() -> Rig {
    let mut rig = Rig::plain();
    rig.run(|world| ["map", "mode"].iter().try_for_each(|key| world.set_label(key, Some("old"))));
    rig
}

/// Makes every sort of change to [`labelled`].
fn upset(world: &mut World) -> Result<()> {
    world.set_label("map", Some("new"))?;
    world.set_label("mode", None)?;
    world.set_label("stage", Some("new"))?;
    world.set_locked(true)?;
    world.end("game over");
    Ok(())
}

fn listing(rig: &Rig) -> Listing {
    Listing::clone(rig.world().listing())
}

#[test]
fn the_game_and_the_welcome_tell_the_rooms_name_also_after_a_migration() {
    let mut config = limits(|limits| limits.max_sessions = 4);
    config.name = "dunes".into();
    let mut rig = Rig::of(Build::idle(json!({})), config);
    let [before] = rig.join();
    rig.swap(Build::idle(reshaped(json!({}))));
    let [after] = rig.join();
    assert_eq!([before, after].map(|session| rig[session].mirror().room()), ["dunes"; 2]);
    assert_eq!((rig.world().room_name(), rig.world().seats()), ("dunes", 4));
}

#[test]
fn a_lock_refuses_joins_from_the_next_one_on_without_asking_the_game() {
    let mut rig = Rig::plain();
    rig.on(obey);
    let [host] = rig.join();
    let early = rig.connect("player");
    rig.say(host, "lock");
    let [late] = rig.join();
    assert!(!rig.calls().contains(&Call::Connect(late)));
    let later = rig.connect("player");
    rig.say(host, "unlock");
    let [last] = rig.join();
    for refused in [late, later] {
        assert_eq!(rig[refused].closed, Some(Close::new(CloseCode::FULL, "the room is locked")));
    }
    assert_eq!(Vec::from_iter(rig.world().sessions()), [host, early, last]);
}

#[test]
fn a_lock_spares_the_session_that_is_connecting_and_those_that_are_held() {
    let mut rig = Rig::plain();
    let held = rig.connect(HELD);
    rig.tick();
    rig.on(|world, call| match call {
        Call::Connect(_) => Ok(world.set_locked(true)?),
        _ => Ok(()),
    });
    let [first, _] = rig.join();
    rig.run(move |world| world.admit(held));
    assert_eq!(Vec::from_iter(rig.world().sessions()), [held, first]);
}

#[test]
fn labels_are_set_replaced_and_removed() {
    let mut rig = labelled();
    rig.run(|world| {
        world.set_label("map", Some(""))?;
        ["mode", "absent"].iter().try_for_each(|key| world.set_label(key, None))
    });
    assert_eq!(listing(&rig).labels, [("map".into(), String::new())].into());
}

#[test]
fn labels_have_limits() {
    Rig::plain().run(|world| {
        for key in ["", "two words", "ä", "a.b", &"k".repeat(65)] {
            assert_error(world.set_label(key, Some("x")), ErrorCode::INVALID, "1 to 64 ASCII");
        }
        assert_error(world.set_label("map", Some(&"ä".repeat(129))), ErrorCode::QUOTA, "label's bytes");
        world.set_label(&"k".repeat(64), Some(&"ä".repeat(128)))?;
        (1..16).try_for_each(|n| world.set_label(&format!("Key_-{n}"), Some("x")))?;
        assert_error(world.set_label("extra", Some("x")), ErrorCode::QUOTA, "limit on labels");
        world.set_label("Key_-1", Some("replaced"))?;
        world.set_label("Key_-2", None)?;
        world.set_label("extra", Some("x"))
    });
}

#[test]
fn changes_without_end_run_into_the_ticks_limit() {
    Rig::limited(|limits| limits.max_tick_bytes = 1 << 16).run(|world| {
        let labels = (0..10_000).try_for_each(|n| world.set_label("n", Some(&n.to_string())));
        assert_error(labels, ErrorCode::QUOTA, "max_tick_bytes");
        assert_error(world.set_locked(true), ErrorCode::QUOTA, "max_tick_bytes");
        Ok(())
    });
}

#[test]
fn the_listing_is_the_same_allocation_until_it_changes() {
    let mut rig = labelled();
    let before = rig.world().listing().clone();
    rig.run(|world| world.set_label("map", Some("old")).and(world.set_locked(false)));
    assert!(Arc::ptr_eq(&before, rig.world().listing()));
    rig.run(|world| world.set_locked(true));
    assert!(!before.locked && listing(&rig).locked);
}

#[test]
fn the_end_closes_joined_and_held_sessions_once_the_hook_has_returned() {
    let mut rig = Rig::plain();
    let [joined, held] = [rig.connect("player"), rig.connect(HELD)];
    let avatar = rig.run(move |world| world.create(AVATAR, joined, &[]));
    let remaining = rig.run(|world| {
        world.broadcast(PING, &7.into())?;
        world.end("game over");
        world.end("the first reason stands");
        Ok(world.sessions().count())
    });
    assert_eq!(remaining, 1);
    let [first, second] = [joined, held].map(|session| Call::Disconnect(session, CloseCode::ENDED));
    assert_eq!(rig.reactions(), [first, second, Call::Remove(AVATAR, vec![avatar])]);
    for session in [joined, held] {
        assert_eq!(rig[session].closed, Some(Close::new(CloseCode::ENDED, "game over")));
    }
    assert!(rig[joined].news().contains(&"Ping 7".into()));
    assert!(listing(&rig).ended);
}

#[test]
fn an_ended_room_stays_locked() {
    let mut rig = Rig::plain();
    rig.on(obey);
    let [host] = rig.join();
    rig.say(host, "end");
    let [same_tick] = rig.join();
    rig.run(|world| world.set_locked(false));
    let [later] = rig.join();
    assert_eq!([same_tick, later].map(|session| rig[session].close_code()), [Some(CloseCode::FULL); 2]);
}

#[test]
fn an_end_in_on_connect_takes_the_newcomer_too() {
    let mut rig = Rig::plain();
    let [first] = rig.join();
    rig.on(|world, call| {
        if let Call::Connect(_) = call {
            world.end("game over");
        }
        Ok(())
    });
    let [second] = rig.join();
    assert_eq!([first, second].map(|session| rig[session].close_code()), [Some(CloseCode::ENDED); 2]);
}

#[test]
fn an_end_stands_although_on_disconnect_traps() {
    let mut rig = Rig::plain();
    rig.on(|world, call| if let Call::Disconnect(..) = call { trap() } else { obey(world, call) });
    let sessions = rig.join::<4>();
    rig.say(sessions[0], "end");
    (0..5).for_each(|_| _ = rig.tick());
    assert_eq!(sessions.map(|session| rig[session].close_code()), [Some(CloseCode::ENDED); 4]);
    assert!(listing(&rig).ended);
}

#[test]
fn a_trap_undoes_the_lock_the_labels_and_the_end() {
    let mut rig = labelled();
    let (before, [session]) = (listing(&rig), rig.join());
    rig.on(|world, call| if *call == Call::TickEnd && world.listing().ended { trap() } else { Ok(()) });
    rig.run(upset);
    assert!(rig.room.output().failed);
    let [newcomer] = rig.join();
    assert_eq!((listing(&rig), Vec::from_iter(rig.world().sessions())), (before, vec![session, newcomer]));
}

#[test]
fn a_refused_command_or_join_undoes_the_lock_the_labels_and_the_end() {
    let mut rig = labelled();
    let (before, [session]) = (listing(&rig), rig.join());
    rig.on(|world, call| match call {
        Call::Command(..) | Call::Connect(_) => Ok(upset(world).and(Err(ErrorCode::GAME.because("no")))?),
        _ => Ok(()),
    });
    rig.command(session, "Echo", EntityId::NONE, 1);
    let [refused] = rig.join();
    assert_eq!(rig[session].news(), ["error 100 to 1: no"]);
    assert_eq!([session, refused].map(|session| rig[session].close_code()), [None, Some(CloseCode::REFUSED)]);
    assert_eq!(listing(&rig), before);
}

#[test]
fn a_refused_swap_undoes_the_lock_the_labels_and_the_end() {
    for changes in [json!({}), reshaped(json!({}))] {
        let mut rig = labelled();
        let (before, [session]) = (listing(&rig), rig.join());
        let build = Build::new(changes, |world, call| match call {
            Call::Load(_) => Ok(upset(world)?),
            Call::TickEnd => trap(),
            _ => Ok(()),
        });
        rig.try_swap(build).unwrap_err();
        assert_eq!((listing(&rig), rig[session].close_code()), (before, None));
    }
}

#[test]
fn the_lock_and_the_labels_outlast_a_swap_a_migration_and_a_snapshot() {
    let mut rig = labelled();
    rig.run(|world| world.set_locked(true));
    let before = listing(&rig);
    let restore = |snapshot| Rig::restore(Build::idle(json!({})), RoomConfig::default(), snapshot).unwrap();
    for mut copy in round_trips(rig.room.snapshot()).map(restore) {
        assert_eq!(copy.world().hash(), rig.world().hash());
        let [session] = copy.join();
        assert_eq!((&listing(&copy), copy[session].close_code()), (&before, Some(CloseCode::FULL)));
    }
    for changes in [json!({}), reshaped(json!({}))] {
        rig.swap(Build::idle(changes));
        assert_eq!(listing(&rig), before);
    }
}

#[test]
fn the_end_outlasts_a_swap_and_a_migration() {
    let mut rig = labelled();
    rig.run(upset);
    for changes in [json!({}), reshaped(json!({}))] {
        rig.swap(Build::idle(changes));
        assert!(listing(&rig).ended);
    }
}

#[test]
fn a_saved_label_is_checked() {
    let mut json = exported(&labelled().room.snapshot());
    json["labels"]["two words"] = "x".into();
    let error = Snapshot::from_json(json.to_string().as_bytes()).unwrap_err();
    assert!(error.to_string().contains("a label's key"), "{error}");
}

#[test]
fn the_name_the_lock_and_the_labels_replay() {
    let (build, mut config) = (Build::new(json!({}), obey), recorded());
    config.name = "dunes".into();
    let mut rig = Rig::of(build.clone(), config);
    let [host] = rig.join();
    for order in ["lock", "caves", "unlock", "end"] {
        rig.say(host, order);
        rig.join::<1>();
    }
    let replay = replayed(&mut rig, build);
    let world = replay.room().world();
    assert_eq!((world.room_name(), world.listing()), ("dunes", rig.world().listing()));
}

#[test]
fn a_save_without_a_lock_or_labels_is_of_an_open_room() {
    let mut json = exported(&labelled().room.snapshot());
    json.as_object_mut().unwrap().retain(|key, _| key != "locked" && key != "labels");
    let snapshot = Snapshot::from_json(json.to_string().as_bytes()).unwrap();
    let rig = Rig::restore(Build::idle(json!({})), RoomConfig::default(), snapshot).unwrap();
    assert_eq!(listing(&rig), Listing::default());
}
