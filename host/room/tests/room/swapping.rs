//! Another game takes over, and the players carry on.

use std::time::Duration;

use serde_json::{Value as Json, json};
use tickhost_room::{LoadReason, RoomConfig, Sight, World};
use tickhost_schema::{EntityId, SessionId, Value};
use tickhost_wire::{CloseCode, Update};

use crate::harness::*;

const SWAPPED: Call = Call::Load(LoadReason::Swapped);

/// The same schema, and one that needs a migration.
fn successors(changes: Json) -> [Json; 2] {
    [changes.clone(), reshaped(changes)]
}

/// The client is synced, under the world's schema, and has just what the world says that it sees.
#[track_caller]
fn assert_in_step(rig: &Rig, session: SessionId) {
    let (world, mirror) = (rig.world(), rig[session].mirror());
    assert!(mirror.is_synced() && mirror.checksums() > 0);
    let all = world.schema().kinds.iter().flat_map(|it| world.of_kind(kind(world, &it.name)).unwrap());
    let mut seen: Vec<_> = all.filter(|&id| world.viewers(id).unwrap().any(|it| it == session)).collect();
    seen.sort();
    assert_eq!(rig[session].ids(), seen);
    for entity in mirror.entities() {
        let declared = world.schema().kind(world.kind_of(entity.id()).unwrap()).unwrap();
        assert_eq!((&entity.kind().name, Ok(entity.owner())), (&declared.name, world.owner(entity.id())));
        for name in declared.fields.iter().map(|it| it.name.as_str()) {
            let value = world.get(entity.id(), declared.field_id(name).unwrap()).ok();
            let readable = name != "gold" || entity.owner() == session;
            assert_eq!(entity.get(name).cloned(), value.filter(|_| readable), "{name} of {}", entity.id());
        }
    }
}

fn shift(world: &mut World, id: EntityId, x: f32) -> tickhost_schema::Result<()> {
    world.set(id, field(world, id, "at"), &[x, 0.0].into())
}

#[test]
fn entities_owners_data_timers_sessions_and_reserved_ids_stay() {
    for next in successors(json!({})) {
        let mut rig = Rig::plain();
        let [owner, other] = rig.join();
        let (avatar, timer, reserved) = rig.run(move |world| {
            let avatar =
                world.create(AVATAR, owner, &[(HP, 5.into()), (GOLD, 9.into()), (NAME, "Ada".into())])?;
            world.set_datum(MOTTO, &"onward".into())?;
            Ok((avatar, world.start_timer(BELL, 0.1, 1.0, avatar, &3.into())?, world.reserve_id()?))
        });
        rig.swap(Build::idle(next));
        assert_eq!(rig.reactions(), [SWAPPED]);
        let world = rig.world();
        assert_eq!(world.get(avatar, field(world, avatar, "hp")).unwrap().as_integer(), Some(5));
        assert_eq!(world.timer_remaining(timer), Some(Duration::from_millis(50)));
        assert_eq!((world.hello(other).unwrap().name.as_str(), world.tick()), ("player", 3));
        assert_eq!(rig[owner].get(avatar, "gold"), Some(9u32.into()));
        assert_eq!(rig[other].mirror().data("motto"), Some(&"onward".into()));
        [owner, other].into_iter().for_each(|session| assert_in_step(&rig, session));

        rig.run(move |world| world.create_with_id(reserved, kind(world, "Dot"), NOBODY, &[]));
        assert_eq!(rig.reactions(), [Call::Timer(avatar, 3u32.into())]);
        rig.leave(owner);
        rig.tick();
        assert_eq!((rig[other].ids(), rig.world().timer_remaining(timer)), (vec![reserved], None));
    }
}

#[test]
fn clients_hear_of_a_swap_only_if_the_schema_changes() {
    let mut rig = Rig::plain();
    let [session] = rig.join();
    let id = rig.run(|world| dot(world, 0.0, 0.0));
    rig.swap(Build::idle(json!({})));
    assert!(rig[session].messages.is_empty());
    rig.swap(Build::idle(reshaped(json!({}))));
    assert_eq!(rig[session].news(), ["schema", "change 1", "data 0", "data 1", "data 2", "synced"]);
    assert_eq!((rig[session].get(id, "mana"), rig[session].mirror().generation()), (Some(7u8.into()), 2));
}

#[test]
fn views_keep_their_anchors_margins_and_groups() {
    for next in successors(json!({"interest": {}})) {
        let mut rig = Rig::with_interest();
        let [member, outsider] = rig.join();
        let [anchor, lingering, secret, far] = rig.run(move |world| {
            let ids = [0.0, 5.0, 1.0, 6.0].map(|x| dot(world, x, 0.0).unwrap());
            world.set_group(ids[2], 4)?;
            world.set_session_groups(member, &[4])?;
            world.watch(member, Sight::Entity { anchor: ids[0], radius: 5.0, margin: 2.0 })?;
            world.watch(outsider, circle(2.0, 0.0)).map(|()| ids)
        });
        rig.run(move |world| shift(world, lingering, 6.0));
        rig.swap(Build::idle(next));
        assert_eq!((rig[member].ids(), rig[outsider].ids()), (vec![anchor, lingering, secret], vec![anchor]));
        rig.run(move |world| shift(world, anchor, 9.0));
        assert_eq!((rig[member].ids(), rig[outsider].ids()), (vec![anchor, lingering, far], vec![]));
        assert_in_step(&rig, member);
    }
}

#[test]
fn interest_can_be_turned_off_and_on() {
    let mut rig = Rig::with_interest();
    let [session] = rig.join();
    let id = rig.run(|world| dot(world, 9.0, 0.0));
    for changes in [json!({}), json!({"interest": {}})] {
        rig.swap(Build::idle(changes));
        assert_eq!((rig[session].ids(), rig.world().sight(session)), (vec![id], Ok(Sight::Everything)));
    }
}

#[test]
fn a_held_session_gets_its_early_events_under_the_schema_that_it_joins() {
    let mut rig = Rig::plain();
    let [held, forgotten] = [HELD; 2].map(|name| rig.connect(name));
    rig.run(move |world| {
        world.send(held, PING, &200.into())?;
        world.send(held, POINT, &EntityId(1).into())?;
        world.send_raw(held, b"hello")
    });
    rig.swap(Build::idle(reshaped(json!({}))));
    rig.run(move |world| world.send(held, world.schema().event_id("Ping")?, &201.into()));
    assert!(rig[held].mirror.is_none());
    let events = json!([{"name": "Point", "type": "u8"}, {"name": "Pong", "was": ["Ping"], "type": "i64"}]);
    rig.swap(Build::new(json!({"events": events}), move |world, _| Ok(world.admit(held)?)));
    assert_eq!(rig[held].news(), ["data 0", "data 1", "Pong 200", "raw hello", "Pong 201", "synced"]);

    (0..600).for_each(|_| _ = rig.tick());
    assert_eq!(rig[forgotten].close_code(), Some(CloseCode::TIMED_OUT));
}

#[test]
fn slow_clients_catch_up_through_several_schemas_in_a_row() {
    let mut rig = Rig::limited(|limits| limits.spawn_bytes_per_frame = 50);
    let [steady, stalled] = rig.join();
    rig.run(|world| world.create_many(DOT, NOBODY, 30, &[]));
    (0..10).for_each(|_| _ = rig.tick());
    rig[stalled].backlogged = true;
    for round in 0..5 {
        let next = successors(json!({}))[1 - round % 2].clone();
        rig.swap(Build::new(next, move |world, call| {
            let dots: Vec<_> = world.of_kind(kind(world, "Dot"))?.collect();
            if *call == SWAPPED {
                world.delete(dots[round])?;
                world.create(kind(world, "Dot"), steady, &[])?;
            } else if *call == Call::Tick {
                dots.into_iter().try_for_each(|id| shift(world, id, world.tick() as f32))?;
            }
            Ok(())
        }));
        rig.tick();
        assert!(!rig[steady].mirror().is_synced() && rig[stalled].ids().len() == 29 - round);
    }
    rig[stalled].backlogged = false;
    let checksums = rig[stalled].mirror().checksums();
    (0..12).for_each(|_| _ = rig.tick());
    [steady, stalled].into_iter().for_each(|session| assert_in_step(&rig, session));
    assert!(rig[stalled].mirror().checksums() > checksums && rig[stalled].mirror().generation() == 6);
}

#[test]
fn sessions_may_come_and_go_in_the_tick_of_a_swap() {
    for code in ["", "reshaped"] {
        let mut rig = Rig::of(garden(""), RoomConfig::default());
        let [stayer, leaver, gone] = rig.join();
        rig.leave(gone);
        rig.tick();
        rig.leave(leaver);
        let newcomer = rig.connect("player");
        rig.swap(garden(code));
        assert_eq!(
            (&rig.room.output().joined, rig[leaver].close_code()),
            (&vec![newcomer], Some(CloseCode::LEFT))
        );
        [stayer, newcomer].into_iter().for_each(|session| assert_in_step(&rig, session));
    }
}

#[test]
fn input_that_a_failing_game_left_waiting_goes_to_its_successor() {
    for next in successors(json!({})) {
        let mut rig = Rig::plain();
        let [session] = rig.join();
        rig.on(|_, call| if *call == Call::Tick { trap() } else { Ok(()) });
        rig.command(session, "Echo", EntityId::NONE, 1);
        assert!(rig.tick().failed);
        rig.say(session, "two");
        rig.swap(Build::idle(next));
        let command = Call::Command(session, EntityId::NONE, 1u32.into());
        assert_eq!(rig.reactions(), [SWAPPED, command, Call::Message(session, "two".into())]);
    }
}

#[test]
fn each_input_is_handled_once_over_twenty_swaps() {
    let mut rig = Rig::plain();
    let sessions = rig.join::<3>();
    let (mut sent, mut replies) = (0u32, Vec::new());
    for tick in 0..40 {
        for session in sessions {
            rig.command(session, "Echo", EntityId::NONE, sent);
            sent += 1;
        }
        let next = successors(json!({}))[tick / 4 % 2].clone();
        match tick % 2 {
            0 => rig.swap(Build::idle(next)),
            _ => assert!(rig.try_swap(Build::trapping(next, |_, call| *call == Call::TickEnd)).is_err()),
        }
        for update in sessions.iter().flat_map(|&session| &rig[session].updates) {
            if let Update::Answer { result, .. } = update {
                replies.push(result.clone().unwrap());
            }
        }
    }
    assert_eq!(replies, Vec::from_iter((0..sent).map(Value::from)));
    assert!(rig.world().sessions().eq(sessions));
}

#[test]
fn a_command_of_an_earlier_generation_is_translated_or_refused() {
    let mut rig = Rig::plain();
    let [session] = rig.join();
    let avatar = rig.run(move |world| world.create(AVATAR, session, &[]));
    rig.command(session, "Steer", avatar, 0.5);
    rig.command(session, "Echo", EntityId::NONE, 300);
    rig.command(session, "Garble", EntityId::NONE, 1);
    let in_flight = std::mem::take(&mut rig.input);
    rig.swap(Build::idle(reshaped(json!({}))));
    let commands = json!([
        {"name": "Garble", "type": "u8", "reply": "string"},
        {"name": "Echo", "type": "i64", "reply": "u32"},
        {"name": "Turn", "was": ["Steer"], "type": "f64", "target": "Avatar", "reply": "f64"},
    ]);
    rig.swap(Build::idle(json!({"commands": commands})));
    rig.input = in_flight;
    rig.tick();
    let expected = [(avatar, 0.5.into()), (EntityId::NONE, 300i64.into())];
    assert_eq!(rig.reactions(), expected.map(|(target, payload)| Call::Command(session, target, payload)));
    let refusal = "error 3 to 3: the game was updated, and Garble has another type";
    assert_eq!(rig[session].news(), ["reply to 2: 300", refusal]);
}

#[test]
fn a_command_from_too_many_schemas_ago_is_refused() {
    for (swaps, answer) in [(8, "reply to 1: 1"), (9, "error 3 to 1: the schema's generation is 10, not 1")] {
        let mut rig = Rig::plain();
        let [session] = rig.join();
        rig.command(session, "Echo", EntityId::NONE, 1);
        let in_flight = std::mem::take(&mut rig.input);
        (0..swaps).for_each(|n| rig.swap(Build::idle(json!({"name": format!("version{n}")}))));
        rig.input = in_flight;
        rig.tick();
        assert_eq!(rig[session].news(), [answer]);
    }
}

#[test]
fn a_new_tick_rate_holds_from_the_next_tick_unless_the_room_sets_one() {
    for (setting, seconds) in [(None, 0.1), (Some(20.0), 0.05)] {
        let mut config = RoomConfig::default();
        config.tick_rate = setting;
        let mut rig = Rig::of(Build::idle(json!({})), config);
        let [session] = rig.join();
        rig.swap(Build::idle(json!({"tick_rate": 10})));
        assert_eq!(rig[session].mirror().seconds_per_tick(), seconds);
        rig.tick();
        assert!(rig.calls().contains(&Call::TickStart(seconds)));
    }
}

#[test]
fn a_hand_over_reaches_the_next_game_for_one_tick_and_changes_nothing() {
    for (next, traps) in
        successors(json!({})).into_iter().flat_map(|next| [(next.clone(), false), (next, true)])
    {
        let mut rig = Rig::new(json!({"name": "first", "hooks": ["on-hand-over"]}));
        let [session] = rig.join();
        rig.on(move |world, _| {
            dot(world, 0.0, 0.0)?;
            world.broadcast_raw(b"unheard")?;
            world.kick(session, "bye")?;
            if traps { trap() } else { Ok(()) }
        });
        rig.swap(Build::new(next, |world, call| match world.handover().map(<[u8]>::to_vec) {
            Some(bytes) if matches!(call, Call::Load(_) | Call::Tick) => Ok(world.broadcast_raw(&bytes)?),
            _ => Ok(()),
        }));
        assert_eq!(rig.reactions(), [Call::HandOver, SWAPPED]);
        let raw: Vec<_> = rig[session].news().into_iter().filter(|news| news.starts_with("raw")).collect();
        assert_eq!(raw, vec!["raw first"; if traps { 0 } else { 2 }]);
        let messages: Vec<_> = rig.room.output().traps.iter().map(|trap| &trap.message).collect();
        assert_eq!(messages, vec!["on-hand-over: boom"; traps.into()]);
        rig.tick();
        assert!(
            rig[session].messages.is_empty()
                && rig[session].closed.is_none()
                && rig[session].ids().is_empty()
        );
    }
}

#[test]
fn input_that_traps_the_new_game_does_not_keep_it_out() {
    for next in successors(json!({})) {
        let mut rig = Rig::plain();
        let [session] = rig.join();
        [13, 14].iter().for_each(|&n| rig.command(session, "Echo", EntityId::NONE, n));
        rig.swap(Build::trapping(next, |_, call| matches!(call, Call::Command(_, _, Value::Unsigned(13)))));
        rig.tick();
        assert_eq!(rig[session].news(), ["error 7 to 1: the game failed on this input", "reply to 2: 14"]);
    }
}

#[test]
fn a_later_swap_replaces_one_that_is_waiting() {
    let mut rig = Rig::plain();
    rig.offer(Build::idle(json!({"name": "second"})), false).unwrap();
    rig.swap(Build::idle(json!({"name": "third"})));
    assert!(rig.tick().swap.is_none() && rig.world().schema().name == "third");
}
