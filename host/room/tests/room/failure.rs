//! Traps: rollback, reruns without the culprit, and giving up on a session or on the game.

use tickhost_room::{HookResult, Level, LoadReason, Trap, World};
use tickhost_schema::{EntityId, ErrorCode, Value};
use tickhost_wire::CloseCode;

use crate::harness::*;

const RECOVERED: Call = Call::Load(LoadReason::Recovered);

/// Repeats each message to everyone, and then traps if it is "poison" or "spin".
pub fn parrot(world: &mut World, call: &Call) -> HookResult {
    let Call::Message(_, bytes) = call else { return Ok(()) };
    world.broadcast_raw(bytes)?;
    match bytes.as_slice() {
        b"poison" => trap(),
        b"spin" => Err(Trap::out_of_budget("too slow").into()),
        _ => Ok(()),
    }
}

fn trap_when(broken: impl Fn(&World, &Call) -> bool) -> impl FnMut(&mut World, &Call) -> HookResult {
    move |world, call| if broken(world, call) { trap() } else { Ok(()) }
}

#[test]
fn a_trap_undoes_the_whole_tick_and_only_logs_escape() {
    let mut rig = Rig::plain();
    let [session] = rig.join();
    let [kept, doomed] = rig.run(|world| Ok([dot(world, 1.0, 2.0)?, dot(world, 0.0, 0.0)?]));
    rig.on(trap_when(|world, call| *call == Call::TickEnd && world.tick() == 3));
    let timer = rig.run(move |world| {
        world.set(kept, AT, &[5.0, 5.0].into())?;
        world.delete(doomed)?;
        dot(world, 0.0, 0.0)?;
        world.set_datum(ROUND, &1.into())?;
        world.broadcast(PING, &1.into())?;
        world.kick(session, "bye")?;
        world.log(Level::Information, "was here");
        world.start_timer(BELL, 0.0, 0.0, kept, &1.into())
    });
    let output = rig.room.output();
    assert!(output.failed && output.closed.is_empty() && output.spawned.is_empty());
    assert_eq!((&*output.traps[0].message, &*output.logs[0].text), ("on-tick-end: boom", "was here"));
    assert!(rig[session].messages.is_empty());
    assert_eq!(rig.world().get(kept, AT), Ok([1.0, 2.0].into()));
    assert_eq!(Vec::from_iter(rig.world().of_kind(DOT).unwrap()), [kept, doomed]);
    assert_eq!((rig.world().datum(ROUND), rig.world().timer_remaining(timer)), (Ok(0u32.into()), None));

    assert!(!rig.tick().failed);
    assert_eq!(rig.calls()[..2], [RECOVERED, Call::Frame(0.05)]);
    rig.tick();
    assert_eq!(rig.reactions(), []);
}

#[test]
fn input_outlives_a_tick_that_the_game_failed_by_itself() {
    let mut rig = Rig::plain();
    rig.on(|world, call| if *call == Call::Tick && world.tick() == 2 { trap() } else { parrot(world, call) });
    let [session] = rig.join();
    rig.say(session, "first");
    assert!(rig.tick().failed);
    rig.say(session, "second");
    rig.tick();
    assert_eq!(rig[session].news(), ["raw first", "raw second"]);
}

#[test]
fn a_tick_runs_again_without_the_message_that_trapped() {
    let mut rig = Rig::plain();
    let [session] = rig.join();
    rig.on(parrot);
    ["before", "poison", "after"].iter().for_each(|text| rig.say(session, text));
    let output = rig.tick();
    assert!(!output.failed && output.traps.len() == 1);
    let said = |text: &str| Call::Message(session, text.into());
    assert_eq!(rig.reactions(), [said("before"), said("poison"), RECOVERED, said("before"), said("after")]);
    assert_eq!(rig[session].news(), ["raw before", "raw after"]);
}

#[test]
fn a_rerun_leaves_the_state_that_a_tick_without_the_culprit_would() {
    let hashes = [&["fine"][..], &["poison", "fine"]].map(|texts| {
        let mut rig = Rig::plain();
        let [session] = rig.join();
        rig.on(|world, call| {
            if *call != RECOVERED {
                let x = world.random_f64() as f32;
                dot(world, x, 0.0)?;
                world.start_timer(BELL, 9.0, 0.0, EntityId::NONE, &1.into())?;
            }
            parrot(world, call)
        });
        texts.iter().for_each(|text| rig.say(session, text));
        rig.tick();
        rig.world().hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn the_tick_after_a_failed_one_draws_other_numbers() {
    let mut rig = Rig::plain();
    rig.on(trap_when(|_, call| *call == Call::Tick));
    let [first, second] = [(); 2].map(|()| rig.run(|world| Ok(world.random_u64())));
    assert_ne!(first, second);
}

#[test]
fn a_command_that_traps_is_answered() {
    let mut rig = Rig::plain();
    let [session] = rig.join();
    rig.on(trap_when(|_, call| matches!(call, Call::Command(_, _, Value::Unsigned(13)))));
    [13, 14].iter().for_each(|&n| rig.command(session, "Echo", EntityId::NONE, n));
    rig.tick();
    assert_eq!(rig[session].news(), ["error 7 to 1: the game failed on this input", "reply to 2: 14"]);
}

#[test]
fn a_timer_that_traps_misses_its_turn() {
    let mut rig = Rig::plain();
    let [once, repeating] = rig.run(|world| {
        Ok([0.0, 1.0]
            .map(|interval| world.start_timer(BELL, 0.0, interval, EntityId::NONE, &1.into()).unwrap()))
    });
    rig.on(trap_when(|_, call| matches!(call, Call::Timer(..))));
    let output = rig.tick();
    assert!(!output.failed && output.traps.len() == 2);
    assert!(rig.world().timer_remaining(once).is_none() && rig.world().timer_remaining(repeating).is_some());
}

#[test]
fn a_trap_in_on_connect_or_in_what_it_causes_refuses_that_join() {
    let mut rig = Rig::plain();
    rig.on(|world, call| match call {
        Call::Connect(session) if session.0 == 1 => trap(),
        Call::Connect(session) if session.0 == 2 => Ok(world.create(AVATAR, *session, &[]).map(drop)?),
        Call::Spawn(..) => trap(),
        _ => Ok(()),
    });
    let [first, second, third] = rig.join();
    rig.tick();
    assert_eq!([first, second].map(|session| rig[session].close_code()), [Some(CloseCode::GAME_FAILED); 2]);
    assert_eq!(Vec::from_iter(rig.world().sessions()), [third]);
}

#[test]
fn a_session_ends_although_on_disconnect_and_on_remove_trap() {
    let mut rig = Rig::plain();
    let [session, witness] = rig.join();
    rig.run(move |world| world.create(AVATAR, session, &[]));
    rig.on(trap_when(|_, call| matches!(call, Call::Disconnect(..) | Call::Remove(..))));
    rig.leave(session);
    assert_eq!(rig.tick().traps.len(), 2);
    assert_eq!(rig[session].close_code(), Some(CloseCode::LEFT));
    assert_eq!(rig[witness].news(), ["delete 1"]);
}

#[test]
fn a_kick_stands_although_on_disconnect_traps() {
    let mut rig = Rig::plain();
    let [session] = rig.join();
    rig.on(move |world, call| match call {
        Call::Tick => Ok(world.kick(session, "bye")?),
        Call::Disconnect(..) => trap(),
        _ => Ok(()),
    });
    assert!(!rig.tick().failed);
    assert_eq!(rig[session].close_code(), Some(CloseCode::KICKED));
}

#[test]
fn a_session_is_closed_on_its_third_trap_and_the_rest_of_its_input_is_dropped() {
    let mut rig = Rig::plain();
    let [rogue, witness] = rig.join();
    rig.on(parrot);
    for closed in [None, None, Some(CloseCode::GAME_FAILED)] {
        rig.say(rogue, "poison");
        rig.say(rogue, "after");
        rig.tick();
        assert_eq!(rig[rogue].close_code(), closed);
        assert_eq!(rig[witness].news().is_empty(), closed.is_some());
    }
    assert_eq!(rig.reactions().last(), Some(&Call::Disconnect(rogue, CloseCode::GAME_FAILED)));
}

#[test]
fn a_flood_of_poison_costs_two_reruns_a_tick_and_stops_neither_the_game_nor_other_input() {
    let mut rig = Rig::plain();
    let [honest, rogues @ ..] = rig.join::<6>();
    rig.on(parrot);
    for n in 0..20 {
        rogues.iter().for_each(|&rogue| rig.say(rogue, "poison"));
        rig.say(honest, &n.to_string());
    }
    let mut heard = Vec::new();
    for _ in 0..10 {
        let output = rig.tick();
        assert!(!output.failed && output.traps.len() <= 2);
        heard.extend(rig[honest].news());
    }
    assert_eq!(heard, Vec::from_iter((0..20).map(|n| format!("raw {n}"))));
    assert_eq!(Vec::from_iter(rig.world().sessions()), [honest]);
}

#[test]
fn a_spent_budget_puts_the_rerun_off_until_the_next_tick() {
    let mut rig = Rig::plain();
    let [session] = rig.join();
    rig.on(parrot);
    ["before", "spin", "after"].iter().for_each(|text| rig.say(session, text));
    let output = rig.tick();
    assert!(output.failed && output.traps.len() == 1 && output.traps[0].budget_spent);
    let ticks = [(); 4].map(|()| (rig.tick().failed, rig[session].news().concat()));
    let expected = [(false, "raw before"), (true, ""), (false, ""), (false, "raw after")];
    assert_eq!(ticks, expected.map(|(failed, news)| (failed, news.to_owned())));
}

#[test]
fn a_burst_of_cheap_input_is_spread_over_ticks_and_nobody_is_blamed() {
    for burst in [95, 100, 101, 5000] {
        let mut rig = Rig::plain();
        let [session] = rig.join();
        let mut spent = 0;
        rig.on(move |world, call| {
            spent = match call {
                Call::Load(_) | Call::Frame(_) => 0,
                Call::Message(..) => spent + 1,
                Call::Tick => spent + 10,
                _ => spent,
            };
            if spent > 100 { Err(Trap::out_of_budget("too slow").into()) } else { parrot(world, call) }
        });
        (0..burst).for_each(|number| rig.say(session, &number.to_string()));
        let mut heard = Vec::new();
        for _ in 0..100 {
            assert!(!rig.tick().paused && rig[session].close_code().is_none());
            heard.extend(rig[session].news());
        }
        assert!(heard.into_iter().eq((0..burst).map(|number| format!("raw {number}"))), "{burst}");
    }
}

#[test]
fn input_does_not_save_a_game_that_spins_by_itself_from_being_paused() {
    let mut rig = Rig::plain();
    let [session] = rig.join();
    rig.on(|_, call| if *call == Call::Tick { Err(Trap::out_of_budget("too slow").into()) } else { Ok(()) });
    let paused = (0..15).any(|_| {
        (0..100).for_each(|_| rig.say(session, "hello"));
        rig.tick().paused
    });
    assert!(paused);
}

#[test]
fn several_timers_that_trap_together_do_not_pause_the_game() {
    let mut rig = Rig::plain();
    rig.run(|world| {
        (0..8).try_for_each(|_| world.start_timer(BELL, 0.0, 0.0, Default::default(), &1.into()).map(drop))
    });
    rig.on(trap_when(|_, call| matches!(call, Call::Timer(..))));
    let traps: usize = (0..10).map(|_| rig.tick().traps.len()).sum();
    assert_eq!((traps, rig.room.is_paused()), (8, false));
}

#[test]
fn a_game_is_paused_if_it_fails_more_than_one_tick_in_five() {
    for (period, paused_at) in [(1, Some(5)), (4, Some(68)), (5, None)] {
        let mut rig = Rig::plain();
        rig.on(trap_when(move |world, call| *call == Call::Tick && world.tick().is_multiple_of(period)));
        assert_eq!((1..500).find(|_| rig.tick().paused), paused_at, "one in {period}");
    }
}

#[test]
fn a_game_whose_new_instances_fail_to_load_is_paused() {
    let mut rig = Rig::plain();
    let [session] = rig.join();
    rig.on(|world, call| match call {
        Call::Load(_) => Err(ErrorCode::GAME.because("no").into()),
        _ => parrot(world, call),
    });
    rig.say(session, "poison");
    assert_eq!((1..20).find(|_| rig.tick().paused), Some(5));
}

#[test]
fn a_paused_room_keeps_its_state_tells_its_clients_and_calls_no_hook() {
    let mut rig = Rig::plain();
    let [stayer, leaver] = rig.join();
    let kept = rig.run(move |world| world.create(AVATAR, leaver, &[]).and(dot(world, 1.0, 2.0)));
    rig.on(trap_when(|_, call| *call == Call::Tick));
    rig.command(stayer, "Echo", EntityId::NONE, 1);
    (0..5).for_each(|_| _ = rig.tick());
    let why = "the game keeps failing, so it is paused";
    assert_eq!(rig[stayer].news(), [format!("error 7 to 1: {why}"), "paused: true".into()]);

    let (time, late) = (rig.world().time(), rig.connect("player"));
    rig.command(stayer, "Echo", EntityId::NONE, 2);
    rig.leave(leaver);
    rig.tick();
    assert_eq!(rig.calls(), []);
    assert_eq!(rig[stayer].news(), [format!("error 7 to 2: {why}"), "delete 1".into()]);
    assert_eq!(
        [late, leaver].map(|s| rig[s].close_code()),
        [CloseCode::GAME_FAILED, CloseCode::LEFT].map(Some)
    );
    assert_eq!((rig.world().get(kept, AT), rig.world().time()), (Ok([1.0, 2.0].into()), time));
    assert!(rig.room.is_paused());
}

#[test]
fn a_pause_closes_held_sessions_since_nothing_could_end_their_wait() {
    let mut rig = Rig::plain();
    let held = rig.connect(HELD);
    rig.tick();
    rig.on(trap_when(|_, call| *call == Call::Tick));
    (0..5).for_each(|_| _ = rig.tick());
    assert_eq!(rig[held].close_code(), Some(CloseCode::GAME_FAILED));
}

#[test]
fn text_from_the_game_is_bounded_and_safe_to_print() {
    let mut rig = Rig::plain();
    rig.on(|world, _| {
        world.log(Level::Debug, &format!("\x1b[2J\n{}", "ä".repeat(9000)));
        Err(Trap::new(format!("\x1b[2J\n{}", "ä".repeat(90_000))).into())
    });
    let output = rig.tick();
    assert_eq!((&*output.logs[0].text, output.logs[1].text.len()), ("\\u{1b}[2J", 4096));
    let message = &output.traps[0].message;
    assert!(message.starts_with("on-frame: \\u{1b}[2J\nä") && message.len() < 17_000);
}
