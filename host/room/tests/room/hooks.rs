//! The order of a tick, and the hooks that other hooks cause.

use std::time::Duration;

use serde_json::json;
use tickhost_room::TickInput;
use tickhost_schema::{EntityId, ErrorCode};
use tickhost_wire::CloseCode;

use crate::harness::*;

#[test]
fn hooks_run_in_the_order_of_the_contract() {
    let mut rig = Rig::plain();
    let [old] = rig.join();
    rig.run(|world| {
        world.create(FLAG, NOBODY, &[])?;
        world.create(AVATAR, NOBODY, &[])?;
        dot(world, 0.0, 0.0)?;
        world.start_timer(BELL, 0.0, 0.0, EntityId::NONE, &7.into())
    });
    rig.say(old, "hi");
    let new = rig.connect("player");
    rig.command(old, "Echo", EntityId::NONE, 1);
    rig.leave(old);
    rig.tick();
    let expected = [
        Call::Frame(0.05),
        Call::TickStart(0.05),
        Call::Message(old, "hi".into()),
        Call::Connect(new),
        Call::Command(old, EntityId::NONE, 1u32.into()),
        Call::Disconnect(old, CloseCode::LEFT),
        Call::Timer(EntityId::NONE, 7u32.into()),
        Call::Kind(AVATAR),
        Call::Kind(FLAG),
        Call::Tick,
        Call::TickEnd,
    ];
    assert_eq!(rig.calls(), expected);
}

#[test]
fn hooks_that_the_schema_does_not_ask_for_and_empty_kinds_are_skipped() {
    let mut rig = Rig::new(json!({"hooks": []}));
    let session = rig.connect(HELD);
    rig.say(session, "hi");
    rig.leave(session);
    assert_eq!(rig.tick().joined, [session]);
    assert_eq!(rig.calls(), []);
}

#[test]
fn the_input_sets_the_clock_and_says_when_the_loop_woke() {
    let mut rig = Rig::plain();
    assert_eq!(rig.tick().tick, 1);
    let mut input = TickInput::new(Duration::from_millis(250), Vec::new());
    (input.frame, input.utc_ms) = (None, 1234);
    rig.room.step(input);
    assert_eq!(rig.calls()[4..], [Call::TickStart(0.25), Call::Tick, Call::TickEnd]);
    let world = rig.world();
    assert_eq!((world.tick(), world.time(), world.utc_ms()), (2, Duration::from_millis(300), 1234));
}

#[test]
fn spawns_and_removals_come_in_batches_as_soon_as_their_cause_returns() {
    let mut rig = Rig::plain();
    let old = rig.run(|world| world.create(IDEA, NOBODY, &[]));
    let [a, b, c] = rig.run(move |world| {
        world.delete(old)?;
        Ok([IDEA, AVATAR, IDEA].map(|kind| world.create(kind, NOBODY, &[]).unwrap()))
    });
    let caused = [Call::Spawn(AVATAR, vec![b]), Call::Spawn(IDEA, vec![a, c]), Call::Remove(IDEA, vec![old])];
    assert_eq!(rig.calls()[2..], [&[Call::Tick], &caused[..], &[Call::TickEnd]].concat());
}

#[test]
fn an_entity_that_is_deleted_before_on_spawn_gets_neither_hook() {
    let mut rig = Rig::plain();
    rig.run(|world| world.create(IDEA, NOBODY, &[]).and_then(|id| world.delete(id)));
    assert_eq!(rig.reactions(), []);
}

#[test]
fn a_chain_of_hooks_ends_before_the_frame() {
    let mut rig = Rig::plain();
    let [session] = rig.join();
    rig.on(|world, call| match call {
        Call::Spawn(IDEA, ids) => Ok(world.delete(ids[0])?),
        Call::Remove(IDEA, _) => Ok(world.create(AVATAR, NOBODY, &[]).map(drop)?),
        Call::Spawn(AVATAR, ids) => Ok(world.set(ids[0], HP, &7.into())?),
        _ => Ok(()),
    });
    let ideas = vec![rig.run(|world| world.create(IDEA, NOBODY, &[]))];
    let chain =
        [Call::Spawn(IDEA, ideas.clone()), Call::Remove(IDEA, ideas), Call::Spawn(AVATAR, vec![EntityId(2)])];
    assert_eq!(rig.reactions(), chain);
    assert_eq!(rig[session].news(), ["spawn 2"]);
    assert_eq!(rig[session].get(EntityId(2), "hp"), Some(7u32.into()));
}

#[test]
fn only_on_remove_can_read_the_last_values_and_it_can_not_write() {
    let mut rig = Rig::plain();
    let [session] = rig.join();
    let id = rig.run(|world| world.create(IDEA, NOBODY, &[]));
    rig.on(move |world, call| {
        if let Call::Remove(..) = call {
            assert_error(world.set(id, HP, &1.into()), ErrorCode::NOT_FOUND, "entity 1");
            world.send_to_viewers(id, PING, &world.get(id, HP)?)?;
        } else if *call == Call::TickEnd {
            assert_error(world.get(id, HP), ErrorCode::NOT_FOUND, "entity 1");
        }
        Ok(())
    });
    rig.run(move |world| world.set(id, HP, &7.into()).and_then(|()| world.delete(id)));
    assert_eq!(rig[session].news(), ["Ping 7", "delete 1"]);
}
