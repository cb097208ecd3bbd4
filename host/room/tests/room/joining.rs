//! Being let in, held, refused or kicked, and getting the first view.

use tickhost_room::Event;
use tickhost_schema::{EntityId, ErrorCode, SessionId};
use tickhost_wire::{Close, CloseCode, Hello};

use crate::harness::*;

#[test]
fn a_hundred_joins_during_churn_leave_no_gap() {
    let mut rig = Rig::plain();
    let mut sessions = Vec::new();
    for round in 0..100u32 {
        sessions.push(rig.connect("player"));
        let ids = rig.run(move |world| {
            dot(world, 0.0, 0.0)?;
            dot(world, 1.0, 0.0)?;
            let ids = Vec::from_iter(world.of_kind(DOT)?);
            ids.iter().try_for_each(|&id| world.set(id, HP, &round.into()))?;
            world.delete(ids[round as usize % ids.len()])?;
            Ok(Vec::from_iter(world.of_kind(DOT)?))
        });
        for &session in &sessions {
            assert_eq!(rig[session].ids().len(), ids.len());
            assert!(ids.iter().all(|&id| rig[session].get(id, "hp") == Some(round.into())));
        }
    }
}

#[test]
fn a_client_that_joins_an_empty_room_sees_the_current_state() {
    let mut rig = Rig::with_interest();
    rig.on(|world, call| match call {
        Call::Connect(session) => Ok(world.watch(*session, circle(5.0, 0.0))?),
        _ => Ok(()),
    });
    let [first] = rig.join();
    let [leaver, comer, doomed] = rig.run(|w| Ok([dot(w, 0.0, 0.0)?, dot(w, 9.0, 0.0)?, dot(w, 1.0, 0.0)?]));
    rig.leave(first);
    rig.tick();
    let new = rig.run(move |world| {
        world.set(leaver, AT, &[9.0, 0.0].into())?;
        world.set(comer, AT, &[2.0, 0.0].into())?;
        world.delete(doomed)?;
        world.set_datum(ROUND, &2.into())?;
        dot(world, 3.0, 0.0)
    });
    let [second] = rig.join();
    assert_eq!(rig[second].ids(), [comer, new]);
    assert_eq!(rig[second].get(comer, "at"), Some([2.0, 0.0].into()));
    assert_eq!(rig[second].mirror().data("round"), Some(&2u32.into()));
}

#[test]
fn a_view_of_fifty_thousand_converges_and_others_miss_no_tick() {
    let mut rig = Rig::with_interest();
    let [small, large] = rig.join();
    let flag = rig.run(|world| world.create(FLAG, NOBODY, &[]));
    rig.run(move |world| {
        world.create_many(DOT, NOBODY, 50_000, &[])?;
        world.watch(large, circle(5.0, 0.0))
    });
    for round in 0..20u32 {
        let last = EntityId(50_001);
        rig.run(move |world| [flag, last].iter().try_for_each(|&id| world.set(id, HP, &round.into())));
        assert_eq!(rig[small].news(), [format!("change {flag}")]);
        assert!(rig[large].messages.concat().len() < 66 << 10);
    }
    assert_eq!(rig[large].ids().len(), 50_001);
    assert_eq!(rig[large].get(EntityId(50_001), "hp"), Some(19u32.into()));
}

#[test]
fn a_hundred_joins_race_for_the_games_ten_seats() {
    let mut rig = Rig::plain();
    rig.on(|world, call| match call {
        Call::Connect(_) if world.sessions().count() == 10 => Err(ErrorCode::GAME.because("no seat").into()),
        _ => Ok(()),
    });
    let sessions = rig.join::<100>();
    assert_eq!(rig.room.output().joined, sessions[..10]);
    for &session in &sessions[10..] {
        assert_eq!(rig[session].closed, Some(Close::new(CloseCode::REFUSED, "no seat")));
        assert!(rig[session].messages.is_empty());
    }
}

#[test]
fn a_refusal_undoes_the_hook_and_needs_no_on_disconnect() {
    let mut rig = Rig::plain();
    let [witness] = rig.join();
    rig.on(|world, call| {
        let Call::Connect(session) = call else { return Ok(()) };
        world.create(AVATAR, *session, &[])?;
        world.broadcast(PING, &1.into())?;
        Err(ErrorCode::GAME.because("no").into())
    });
    let [refused] = rig.join();
    assert_eq!(rig.reactions(), [Call::Connect(refused)]);
    assert_eq!(rig.world().entity_count(), 0);
    assert!(rig[witness].messages.is_empty());
}

#[test]
fn a_held_client_hears_nothing_until_it_is_admitted() {
    let mut rig = Rig::plain();
    let held = rig.connect(HELD);
    rig.run(move |world| {
        world.send(held, PING, &1.into())?;
        world.broadcast(PING, &2.into())
    });
    assert!(rig[held].messages.is_empty());
    assert_eq!(rig.world().sessions().count(), 0);
    rig.run(move |world| {
        world.broadcast(PING, &3.into())?;
        world.admit(held)?;
        world.broadcast(PING, &4.into())
    });
    assert_eq!(rig[held].news(), ["data 0", "data 1", "Ping 1", "Ping 4", "synced"]);
    assert_eq!(rig.room.output().joined, [held]);
}

#[test]
fn an_event_that_waited_for_the_welcome_follows_the_spawn_that_it_mentions() {
    let mut rig = Rig::limited(|limits| limits.spawn_bytes_per_frame = 1);
    let held = rig.connect(HELD);
    rig.run(move |world| {
        world.create_many(DOT, NOBODY, 9, &[])?;
        world.send(held, POINT, &EntityId(7).into())
    });
    rig.run(move |world| world.admit(held));
    assert_eq!(rig[held].news(), ["spawn 1", "spawn 7", "data 0", "data 1", "Point 7"]);
}

#[test]
fn a_message_before_the_welcome_closes_the_session() {
    let mut rig = Rig::plain();
    let held = rig.connect(HELD);
    rig.say(held, "early");
    rig.tick();
    assert_eq!(rig.reactions(), [Call::Connect(held), Call::Disconnect(held, CloseCode::MALFORMED)]);
    assert_eq!(rig[held].close_code(), Some(CloseCode::MALFORMED));
}

#[test]
fn a_kicked_client_gets_its_last_frame_and_the_reason() {
    let mut rig = Rig::plain();
    let [session] = rig.join();
    rig.run(move |world| {
        world.kick(session, "cheat")?;
        world.kick(session, "again")?;
        world.send(session, PING, &1.into())
    });
    assert_eq!(rig.reactions(), [Call::Disconnect(session, CloseCode::KICKED)]);
    assert_eq!(rig[session].news(), ["Ping 1"]);
    assert_eq!(rig[session].closed, Some(Close::new(CloseCode::KICKED, "cheat")));

    rig.say(session, "still here");
    rig.leave(session);
    rig.run(|world| world.broadcast(PING, &2.into()));
    assert_eq!(rig.reactions(), []);
    assert!(rig[session].messages.is_empty());
}

#[test]
fn the_game_reads_the_hello() {
    let mut rig = Rig::plain();
    let hello = Hello::new("Ada").with_token("t").with_parameter("team", "red");
    let session = rig.connect_with(hello.clone());
    assert_eq!(rig.run(move |world| world.hello(session).cloned()), hello);
}

#[test]
fn a_session_id_out_of_range_is_refused() {
    let mut rig = Rig::plain();
    let connects = [0, 1 << 53].map(|id| Event::Connect(SessionId(id), Box::default()));
    let codes = Vec::from_iter(rig.room.tick(connects.into()).closed.iter().map(|(_, close)| close.code));
    assert_eq!(codes, [CloseCode::REFUSED; 2]);
}
