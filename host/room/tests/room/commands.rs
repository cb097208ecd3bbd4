//! Commands: their checks, their answers, and undoing one that the game refuses.

use tickhost_room::{Cells, Event, Level};
use tickhost_schema::{CommandId, EntityId, ErrorCode};
use tickhost_wire::{Command, Update};

use crate::harness::*;

const NO_TARGET: EntityId = EntityId::NONE;

#[test]
fn only_the_sender_gets_a_reply_and_only_if_one_is_declared() {
    let mut rig = Rig::plain();
    let [sender, other] = rig.join();
    rig.run(move |world| world.create(AVATAR, sender, &[]));
    rig.command(sender, "Steer", NO_TARGET, 1.0);
    rig.command(sender, "Echo", NO_TARGET, 7);
    rig.tick();
    assert_eq!(rig[sender].news(), ["reply to 2: 7"]);
    assert!(rig[other].messages.is_empty());
}

#[test]
fn a_command_reaches_the_game_only_from_its_targets_owner() {
    let mut rig = Rig::plain();
    let [owner, thief] = rig.join();
    let [pet, first, second] =
        rig.run(move |world| Ok([DOT, AVATAR, AVATAR].map(|kind| world.create(kind, owner, &[]).unwrap())));
    for session in [owner, thief] {
        [second, NO_TARGET, pet, EntityId(99)].iter().for_each(|&id| rig.command(session, "Steer", id, 1.0));
    }
    rig.tick();
    assert_eq!(rig.reactions(), [second, first].map(|id| Call::Command(owner, id, 1.0.into())));
    let errors = [
        "error 5 to 1: you own no Avatar with id 3",
        "error 1 to 2: you own no Avatar",
        "error 5 to 3: you own no Avatar with id 1",
        "error 5 to 4: you own no Avatar with id 99",
    ];
    assert_eq!(rig[thief].news(), errors);
    assert_eq!(rig[owner].news(), errors[2..]);
}

#[test]
fn a_command_that_does_not_fit_the_schema_is_answered_without_the_game() {
    let mut rig = Rig::plain();
    let [session] = rig.join();
    rig.run(move |world| world.create(AVATAR, session, &[]));
    let good = Command {
        seen: 0,
        sequence: 0,
        generation: 1,
        command: CommandId(0),
        target: NO_TARGET,
        payload: vec![7],
    };
    let nan = f32::NAN.to_le_bytes().into();
    for (command, code, words) in [
        (Command { generation: 2, ..good.clone() }, ErrorCode::INVALID, "generation"),
        (Command { command: CommandId(9), ..good.clone() }, ErrorCode::UNDECLARED, "command number 9"),
        (Command { target: EntityId(1), ..good.clone() }, ErrorCode::INVALID, "takes no target"),
        (Command { payload: vec![], ..good.clone() }, ErrorCode::WRONG_TYPE, "Echo"),
        (Command { payload: vec![7, 7], ..good.clone() }, ErrorCode::WRONG_TYPE, "Echo"),
        (Command { command: CommandId(1), payload: nan, ..good }, ErrorCode::WRONG_TYPE, "finite"),
    ] {
        rig.input.push(Event::Command(session, command));
        rig.tick();
        let [Update::Answer { sequence: 0, result }] = &rig[session].updates[..] else { panic!("{words}") };
        assert_error(result.clone(), code, words);
        assert_eq!((rig.reactions(), rig[session].close_code()), (vec![], None));
    }
}

#[test]
fn a_refused_command_is_undone_and_its_neighbours_are_not() {
    let mut rig = Rig::plain();
    let [sender, other] = rig.join();
    let id = rig.run(|world| world.create(IDEA, NOBODY, &[]));
    let timer = rig.run(move |world| world.start_timer(BELL, 9.0, 0.0, id, &1.into()));
    rig.on(move |world, call| {
        let Call::Command(_, _, payload) = call else { return Ok(()) };
        if payload.as_integer() != Some(0) {
            return Ok(world.set(id, HP, payload)?);
        }
        world.write_column(IDEA, HP, 0, &Cells::U32(vec![0].into()))?;
        world.set(id, NAME, &"changed".into())?;
        world.set_owner(id, sender)?;
        world.delete(id)?;
        world.create(AVATAR, sender, &[])?;
        world.start_timer(BELL, 0.0, 0.0, EntityId::NONE, &2.into())?;
        world.set_datum(ROUND, &1.into())?;
        world.broadcast(PING, &1.into())?;
        world.kick(other, "bye")?;
        Err(ErrorCode::GAME.because("no").into())
    });
    rig.command(sender, "Echo", NO_TARGET, 7);
    rig.command(sender, "Echo", NO_TARGET, 0);
    rig.tick();
    assert_eq!(rig[sender].news(), ["change 1", "reply to 1: 7", "error 100 to 2: no"]);
    assert_eq!((rig[other].news(), rig[other].close_code()), (vec!["change 1".into()], None));
    assert_eq!([HP, NAME].map(|field| rig.world().get(id, field).unwrap()), [7u32.into(), "".into()]);
    assert_eq!(rig.world().owner(id), Ok(NOBODY));
    assert!(rig.world().timer_remaining(timer).is_some());
    assert_eq!(rig.reactions().len(), 2, "an undone change caused a hook");

    // The instance lives on and may remember the id that it got, so that stays used.
    assert_eq!(rig.run(|world| dot(world, 0.0, 0.0)), EntityId(3));
    assert_eq!(rig.reactions(), []);
}

#[test]
fn a_reply_of_the_wrong_type_fails_the_command_and_is_logged() {
    let mut rig = Rig::plain();
    let [session] = rig.join();
    rig.on(|world, call| match call {
        Call::Command(_, _, payload) => Ok(world.set_datum(ROUND, payload)?),
        _ => Ok(()),
    });
    rig.command(session, "Garble", NO_TARGET, 7);
    let line = rig.tick().logs[0].clone();
    assert!(line.level == Level::Error && line.text.contains("reply to Garble"), "{line:?}");
    assert_eq!(rig[session].news(), [format!("error 2 to 1: {}", line.text)]);
}
