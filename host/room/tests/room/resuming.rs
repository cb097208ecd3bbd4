//! A session that outlasts its connection.

use serde_json::{Value as Json, json};
use tickhost_room::{Event, RoomConfig, Snapshot};
use tickhost_schema::{EntityId, Lane, SessionId};
use tickhost_wire::{CloseCode, Receipt, Window};

use crate::harness::{AVATAR, Build, Call, PING, Rig, limits};

fn game() -> Json {
    let hooks = ["on-tick", "on-disconnect", "on-message", "on-away", "on-back"];
    json!({"hooks": hooks, "players": {"grace_seconds": 1}})
}

fn with_player(config: RoomConfig) -> (Rig, SessionId, EntityId) {
    let mut rig = Rig::of(Build::idle(game()), config);
    let session = rig.join_with_key();
    let avatar = rig.run(move |world| world.create(AVATAR, session, &[]));
    (rig, session, avatar)
}

/// Encodes an `Echo` that the room doesn't get.
fn unsent(rig: &mut Rig, session: SessionId, n: u32) -> Vec<u8> {
    rig[session].mirror.as_mut().unwrap().command("Echo", EntityId::NONE, &n.into()).unwrap().1
}

/// Returns the payloads that the game then gets.
fn resend(rig: &mut Rig, session: SessionId) -> Vec<i128> {
    let resends = rig[session].mirror.as_mut().unwrap().take_resends();
    resends.iter().for_each(|message| rig.hear(session, message));
    rig.tick();
    let payload = |call| if let Call::Command(_, _, value) = call { value.as_integer() } else { None };
    rig.calls().into_iter().filter_map(payload).collect()
}

fn restart(old: &mut Rig, session: SessionId, save: &Snapshot, after_ms: u64) -> Rig {
    let mut config = RoomConfig::default();
    config.utc_ms = save.utc_ms() + after_ms;
    let save = Snapshot::from_bytes(&save.to_bytes()).unwrap();
    let mut rig = Rig::restore(Build::idle(game()), config, save).unwrap();
    rig.adopt(session, old);
    rig
}

#[test]
fn a_client_returns_to_its_entities_and_gets_the_events_that_it_missed() {
    let (mut rig, session, avatar) = with_player(RoomConfig::default());
    rig.run(|world| world.broadcast(PING, &1u32.into()));
    rig[session].lossy = true;
    rig.run(|world| world.broadcast(PING, &2u32.into()));
    rig.lose(session);
    assert!(rig.run(move |world| world.broadcast(PING, &3u32.into()).and(world.is_away(session))));
    assert_eq!((rig.reactions(), rig[session].messages.len()), (vec![Call::Away(session)], 0));

    rig.resume(session);
    rig.tick();
    assert_eq!(rig.reactions(), [Call::Back(session)]);
    assert_eq!(
        rig[session].news().join(", "),
        "exit 1, resumed, spawn 1, data 0, data 1, Ping 2, Ping 3, synced, paused: false"
    );
    assert_eq!(rig.world().owner(avatar), Ok(session));
}

#[test]
fn a_client_is_told_if_more_came_than_is_kept() {
    let (mut rig, session, _) = with_player(limits(|limits| limits.max_resume_bytes = 100));
    rig.command(session, "Echo", EntityId::NONE, 5u32);
    rig.lose(session);
    (0..5u32).for_each(|n| rig.run(move |world| world.broadcast(PING, &n.into())));
    // The first welcome is lost too.
    rig.resume(session);
    rig[session].in_flight = Some(Vec::new());
    rig.tick();
    rig[session].in_flight = None;
    let mut come_back = || {
        rig.lose(session);
        rig.tick();
        rig.resume(session);
        rig.tick();
        rig[session].news().join("; ")
    };
    let news = come_back();
    assert!(
        news.contains("resumed, missed") && news.contains("Ping 4") && !news.contains("Ping 0"),
        "{news}"
    );
    assert!(news.contains("to 1: its reply was lost"), "{news}");
    assert!(!come_back().contains("missed"));
}

#[test]
fn the_session_ends_after_its_grace_and_at_once_without_a_key() {
    let (mut rig, session, avatar) = with_player(RoomConfig::default());
    let [keyless] = rig.join();
    rig.lose(session);
    rig.lose(keyless);
    rig.tick();
    assert_eq!(rig.reactions(), [Call::Away(session), Call::Disconnect(keyless, CloseCode::LOST)]);
    assert_eq!((1..).find(|_| !rig.tick().closed.is_empty()), Some(20));
    assert_eq!((rig.world().kind_of(avatar), rig.world().resume_key(session)), (None, None));

    rig[session].closed = None;
    rig.resume(session);
    rig.tick();
    assert_eq!(rig[session].close_code(), Some(CloseCode::GONE));
}

#[test]
fn each_reliable_message_is_handled_once_in_whatever_order_it_comes() {
    let (mut rig, session, _) = with_player(RoomConfig::default());
    let [first, _, third] = [1, 2, 3].map(|n| unsent(&mut rig, session, n));
    let raw = rig[session].mirror.as_mut().unwrap().raw(Lane::Unordered, b"raw").unwrap();
    [&third, &first, &raw, &first, &raw].into_iter().for_each(|message| rig.hear(session, message));
    rig.lose(session);
    rig.tick();
    assert_eq!(rig.reactions().len(), 4);

    rig.resume(session);
    rig.tick();
    assert!(rig[session].news().join("; ").contains("reply to 3: 3; reply to 1: 1"));
    rig.hear(session, &third);
    assert_eq!(resend(&mut rig, session), [2]);
    assert_eq!(rig[session].news(), ["reply to 2: 2"]);
}

#[test]
fn a_tick_that_runs_again_handles_its_commands_again() {
    let (mut rig, session, _) = with_player(RoomConfig::default());
    rig.on(|_, call| if matches!(call, Call::Message(..)) { crate::harness::trap() } else { Ok(()) });
    rig.command(session, "Echo", EntityId::NONE, 5u32);
    rig.say(session, "poison");
    rig.tick();
    assert_eq!(rig[session].news(), ["reply to 1: 5"]);
}

#[test]
fn after_a_crash_the_client_is_told_and_sends_again_what_the_save_lacks() {
    let (mut old, session, avatar) = with_player(RoomConfig::default());
    old.command(session, "Echo", EntityId::NONE, 1u32);
    old.tick();
    let save = old.room.snapshot();
    old.command(session, "Echo", EntityId::NONE, 2u32);
    old.tick();

    let mut rig = restart(&mut old, session, &save, 60_000);
    rig.resume(session);
    rig.tick();
    assert_eq!(rig.reactions(), [Call::Away(session), Call::Back(session)]);
    assert_eq!(rig[session].news()[..3], ["exit 1", "resumed, restored, went back, missed", "spawn 1"]);
    assert_eq!((resend(&mut rig, session), rig.world().owner(avatar)), (vec![2], Ok(session)));
}

#[test]
fn a_clean_restart_does_not_go_back_and_an_old_save_keeps_no_session() {
    let (mut old, session, _) = with_player(RoomConfig::default());
    old.lose(session);
    old.tick();
    let save = old.room.snapshot();
    let mut rig = restart(&mut old, session, &save, 1000);
    rig.resume(session);
    rig.tick();
    assert_eq!(
        (rig.reactions(), &*rig[session].news()[1]),
        (vec![Call::Back(session)], "resumed, restored, missed")
    );

    let mut late = restart(&mut rig, session, &save, 301_000);
    late.tick();
    assert_eq!(late.reactions()[0], Call::Disconnect(session, CloseCode::LOST));
}

#[test]
fn a_receipt_for_what_was_never_sent_and_endless_gaps_are_refused() {
    let (mut rig, session, _) = with_player(RoomConfig::default());
    let forgeries: [fn(&mut Receipt); 3] =
        [|it| it.frame_tick += 1, |it| it.batches = Window::up_to(1), |it| it.datagrams = Window::up_to(1)];
    for forge in forgeries {
        let mut receipt = rig[session].mirror().receipt().clone();
        forge(&mut receipt);
        assert!(rig.room.acknowledge(session, &receipt).unwrap_err().reason.contains("never sent"));
    }
    rig.input.extend((2..1100).map(|sequence| Event::Message(session, sequence, Vec::new())));
    rig.tick();
    assert!(
        rig[session].closed.as_ref().unwrap().reason.contains("1024 messages have come ahead of number 1")
    );
}
