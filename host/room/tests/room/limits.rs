//! Each limit holds, is named when it is reached, and frees up again.

use std::iter::repeat_with;
use std::time::Duration;

use tickhost_room::{Cells, Level, RoomConfig, World};
use tickhost_schema::{EntityId, ErrorCode, Result, Type, Value};
use tickhost_wire::CloseCode;

use crate::harness::*;

/// Repeats `call` until it fails for the limit with this name, and returns how often it succeeded.
#[track_caller]
fn fill<T>(limit: &str, mut call: impl FnMut() -> Result<T>) -> usize {
    let count = repeat_with(&mut call).take(100_000).take_while(Result::is_ok).count();
    assert_error(call().map(drop), ErrorCode::QUOTA, limit);
    count
}

fn text(len: usize) -> Value {
    "x".repeat(len).into()
}

fn bell(world: &mut World) -> Result<u64> {
    world.start_timer(BELL, 0.1, 0.0, EntityId::NONE, &1.into())
}

#[test]
fn max_entities() {
    let mut rig = Rig::limited(|limits| limits.max_entities = 3);
    rig.run(|world| {
        for count in [4, u32::MAX] {
            assert_error(world.create_many(DOT, NOBODY, count, &[]), ErrorCode::QUOTA, "max_entities is 3");
        }
        assert_eq!(fill("max_entities", || dot(world, 0.0, 0.0)), 3);
        assert_eq!(fill("max_entities", || world.reserve_id()), 3);
        world.delete(EntityId(1))?;
        assert_eq!(fill("max_entities", || dot(world, 0.0, 0.0)), 0);
        Ok(())
    });
    assert_eq!(rig.run(|world| Ok(fill("max_entities", || dot(world, 0.0, 0.0)))), 1);
}

#[test]
fn max_state_bytes() {
    Rig::limited(|limits| limits.max_state_bytes = 10_000).run(|world| {
        let id = dot(world, 0.0, 0.0)?;
        let column = Cells::Encoded(Type::String.encoded(&text(10_000))?.into());
        assert_error(world.set(id, NAME, &text(10_000)), ErrorCode::QUOTA, "max_state_bytes is 10000");
        assert_error(world.write_column(DOT, NAME, 0, &column), ErrorCode::QUOTA, "max_state_bytes");
        assert_error(world.set_datum(MOTTO, &text(10_000)), ErrorCode::QUOTA, "max_state_bytes");
        assert_eq!(fill("max_state_bytes", || world.create(DOT, NOBODY, &[(NAME, text(4000))])), 2);
        assert!(fill("max_state_bytes", || bell(world)) < 10);
        Ok(())
    });
}

#[test]
fn state_that_is_deleted_or_undone_is_free_again() {
    let mut rig = Rig::limited(|limits| limits.max_state_bytes = 10_000);
    let [session] = rig.join();
    // The longest datum that fits measures the free state to the byte.
    let free = |world: &mut World| {
        let len = (0..10_000).rev().find(|&len| world.set_datum(MOTTO, &text(len)).is_ok());
        world.set_datum(MOTTO, &text(0)).map(|()| len)
    };
    let before = rig.run(free);
    rig.on(|world, call| {
        let Call::Command(_, _, fate) = call else { return Ok(()) };
        let id = world.create(DOT, NOBODY, &[(NAME, text(500))])?;
        world.set(id, NAME, &text(700))?;
        world.write_column(DOT, NAME, 0, &Cells::Encoded(Type::String.encoded(&text(300))?.into()))?;
        world.start_timer(BELL, 9.0, 0.0, id, &1.into())?;
        bell(world)?;
        match fate.as_integer() {
            Some(0) => Ok(()),
            Some(1) => Err(ErrorCode::GAME.because("no").into()),
            _ => trap(),
        }
    });
    (0..3).for_each(|fate| rig.command(session, "Echo", EntityId::NONE, fate));
    assert!(rig.run(free) < before);
    rig.run(|world| world.delete(EntityId(1)));
    assert_eq!(rig.run(free), before);
}

#[test]
fn max_value_bytes() {
    Rig::limited(|limits| limits.max_value_bytes = 100).run(|world| {
        // A string's length takes a byte.
        let id = world.create(DOT, NOBODY, &[(NAME, text(99))])?;
        let encoded = Type::String.encoded(&text(100))?;
        let row = [&[0; 9], encoded.as_slice(), &[0; 2]].concat();
        for result in [
            world.create(DOT, NOBODY, &[(NAME, text(100))]).map(drop),
            world.create_many(DOT, NOBODY, 1, &row).map(drop),
            world.set(id, NAME, &text(100)),
            world.set_all(id, DOT, &row),
            world.write_column(DOT, NAME, 0, &Cells::Encoded(encoded.into())).map(drop),
            world.set_datum(MOTTO, &text(100)),
            world.broadcast_raw(&[0; 101]),
        ] {
            assert_error(result, ErrorCode::QUOTA, "max_value_bytes is 100");
        }
        Ok(())
    });
}

#[test]
fn what_waits_for_a_held_session_is_bounded_across_ticks() {
    let mut rig = Rig::limited(|limits| limits.max_value_bytes = 1000);
    let held = rig.connect(HELD);
    let flood = move |world: &mut World| Ok(fill("max_value_bytes", || world.send_raw(held, &[0; 900])));
    assert_eq!([rig.run(flood), rig.run(flood)], [4, 0]);
}

#[test]
fn max_tick_bytes() {
    let mut rig = Rig::limited(|limits| limits.max_tick_bytes = 10_000);
    let [session] = rig.join();
    let id = rig.run(|world| dot(world, 0.0, 0.0));
    let messages =
        |world: &mut World| Ok(fill("max_tick_bytes is 10000", || world.broadcast_raw(&[0; 1000])));
    assert_eq!([rig.run(messages), rig.run(messages)], [9, 9]);
    rig.run(move |world| Ok(fill("max_tick_bytes", || world.teleport(id, &[0.0; 2].into()))));
    rig.run(move |world| Ok(fill("max_tick_bytes", || world.set_session_groups(session, &[1]))));
    rig.run(|world| Ok(fill("max_tick_bytes", || bell(world).map(|timer| world.cancel_timer(timer)))));
    // Cleaning up is never refused.
    rig.run(move |world| {
        fill("max_tick_bytes", || world.set_owner(id, NOBODY));
        world.delete(id)
    });
    assert_eq!(rig[session].news(), ["delete 1"]);
}

#[test]
fn max_timers() {
    let mut rig = Rig::limited(|limits| limits.max_timers = 2);
    let timers = |world: &mut World| Ok(fill("max_timers is 2", || bell(world)));
    assert_eq!([(); 3].map(|()| rig.run(timers)), [2, 0, 2]);
}

#[test]
fn max_sessions() {
    let mut rig = Rig::limited(|limits| limits.max_sessions = 10);
    let held = rig.connect(HELD);
    let sessions = rig.join::<99>();
    assert_eq!(rig.room.output().joined, sessions[..9]);
    for close in sessions[9..].iter().map(|&session| rig[session].closed.as_ref().unwrap()) {
        assert!(close.code == CloseCode::FULL && close.reason.contains("max_sessions is 10"), "{close}");
    }
    rig.leave(held);
    let [lucky, _] = rig.join();
    assert_eq!(rig.room.output().joined, [lucky]);
}

#[test]
fn max_hook_chain() {
    for (links, left) in [(5, 5), (6, 0)] {
        let mut rig = Rig::limited(|limits| limits.max_hook_chain = 5);
        rig.on(move |world, call| match call {
            Call::Tick | Call::Spawn(..) if world.entity_count() < links => {
                Ok(world.create(IDEA, NOBODY, &[]).map(drop)?)
            }
            _ => Ok(()),
        });
        let named = rig.tick().traps.iter().any(|trap| trap.message.contains("max_hook_chain is 5"));
        assert_eq!((rig.world().entity_count(), named), (left, left == 0));
    }
}

#[test]
fn max_queue_bytes() {
    let mut rig = Rig::limited(|limits| limits.max_queue_bytes = 1000);
    let [early, late, leaver] = rig.join();
    rig.on(|world, call| if *call == Call::Tick && world.tick() == 2 { trap() } else { Ok(()) });
    let long = "x".repeat(1000);
    rig.say(early, &long);
    assert!(rig.tick().failed);

    rig.say(late, "dropped");
    rig.leave(leaver);
    let [joiner] = rig.join();
    for close in [late, joiner].map(|session| rig[session].closed.clone().unwrap()) {
        assert!(close.code == CloseCode::GAME_FAILED && close.reason.contains("max_queue_bytes is 1000"));
    }
    let heard = [
        Call::Message(early, long.into()),
        Call::Disconnect(late, CloseCode::GAME_FAILED),
        Call::Disconnect(leaver, CloseCode::LEFT),
    ];
    assert_eq!(rig.reactions()[1..], heard);
}

#[test]
fn spawn_bytes_per_frame() {
    let mut rig = Rig::limited(|limits| limits.spawn_bytes_per_frame = 250);
    let session = rig.connect("player");
    let own = rig.run(move |world| {
        (0..9).try_for_each(|_| world.create(DOT, NOBODY, &[(NAME, text(100))]).map(drop))?;
        world.create(DOT, session, &[(NAME, text(100))])
    });
    assert_eq!(rig[session].news()[0], format!("spawn {own}"));
    for (backlogged, entities) in [(false, 6), (true, 6), (false, 9), (false, 10)] {
        assert!(!rig[session].mirror().is_synced());
        rig[session].backlogged = backlogged;
        rig.tick();
        assert_eq!(rig[session].ids().len(), entities);
    }
    assert!(rig[session].mirror().is_synced());
}

#[test]
fn log_bytes_per_second() {
    let mut rig = Rig::limited(|limits| limits.log_bytes_per_second = 1000);
    rig.on(|world, _| {
        world.log(Level::Information, &format!("{}\n", "x".repeat(200)).repeat(100));
        Ok(())
    });
    let warning = rig.tick().logs.last().unwrap().clone();
    assert!(warning.level == Level::Warning && warning.text.contains("log_bytes_per_second is 1000"));
    let ten_seconds: usize = (0..200).flat_map(|_| rig.tick().logs.clone()).map(|line| line.text.len()).sum();
    assert!((5000..=10_000).contains(&ten_seconds), "{ten_seconds}");
}

#[test]
fn a_log_limit_of_zero_is_named_once() {
    let mut rig = Rig::limited(|limits| limits.log_bytes_per_second = 0);
    rig.on(|world, _| {
        world.log(Level::Information, "hi");
        Ok(())
    });
    assert_eq!((0..100).map(|_| rig.tick().logs.len()).sum::<usize>(), 1);
}

#[test]
fn hold_timeout() {
    let mut rig = Rig::limited(|limits| limits.hold_timeout = Duration::from_secs(1));
    let held = rig.connect(HELD);
    rig.tick();
    assert_eq!((1..100).find(|_| !rig.tick().closed.is_empty()), Some(20));
    assert_eq!(rig.reactions(), [Call::Disconnect(held, CloseCode::TIMED_OUT)]);
    assert!(rig[held].closed.as_ref().unwrap().reason.contains("hold_timeout is 1s"));
}

#[test]
fn limits_at_their_largest_do_not_overflow() {
    let mut rig = Rig::limited(|limits| {
        (limits.max_entities, limits.max_state_bytes) = (usize::MAX, usize::MAX);
        (limits.max_value_bytes, limits.max_tick_bytes) = (usize::MAX, usize::MAX);
        (limits.spawn_bytes_per_frame, limits.log_bytes_per_second) = (usize::MAX, usize::MAX);
        limits.hold_timeout = Duration::MAX;
    });
    let held = rig.connect(HELD);
    rig.run(move |world| dot(world, 0.0, 0.0).and_then(|id| world.send(held, POINT, &id.into())));
    rig.run(move |world| world.admit(held));
    assert_eq!(rig[held].news(), ["spawn 1", "data 0", "data 1", "Point 1", "synced"]);
}

#[test]
fn max_section_bytes_bounds_events_and_world_data() {
    let mut rig = Rig::limited(|limits| limits.max_section_bytes = 10_000);
    let [session] = rig.join();
    for _ in 0..2 {
        rig.run(move |world| {
            assert_eq!(fill("max_section_bytes is 10000", || world.broadcast_raw(&[0; 1000])), 9);
            assert_error(world.set_datum(MOTTO, &text(10_000)), ErrorCode::QUOTA, "max_section_bytes");
            world.send_raw(session, &[0; 1000])
        });
    }
}

#[test]
fn long_changes_beyond_max_section_bytes_follow_in_later_frames() {
    let mut rig =
        Rig::limited(|limits| (limits.max_section_bytes, limits.spawn_bytes_per_frame) = (10_000, 5000));
    let [session] = rig.join();
    rig.run(|world| world.create_many(DOT, NOBODY, 100, &[]));
    rig.run(|world| (1..=100).try_for_each(|id| world.set(EntityId(id), NAME, &text(1000))));
    for _ in 0..20 {
        assert!(rig[session].messages.iter().all(|frame| frame.len() < 17_000));
        rig.tick();
    }
    assert!((1..=100).all(|id| rig[session].get(EntityId(id), "name") == Some(text(1000))));
}

#[test]
fn max_total_in_view() {
    let mut config = RoomConfig::default();
    config.limits.max_total_in_view = 100;
    let mut rig = Rig::start(serde_json::json!({"interest": {}}), config, |_, _| Ok(())).unwrap();
    let [modest, greedy] = rig.join();
    rig.run(move |world| {
        (0..60).try_for_each(|x| dot(world, x as f32, 0.0).map(drop))?;
        world.watch(modest, circle(49.0, 0.0))?;
        world.watch(greedy, circle(50.0, 0.0))
    });
    assert!(rig.tick().closed[0].1.reason.ends_with("max_total_in_view is 100"));
    assert_eq!([rig[modest].close_code(), rig[greedy].close_code()], [None, Some(CloseCode::FULL)]);
}
