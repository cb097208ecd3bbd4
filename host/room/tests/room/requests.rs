//! Requests to the outside, as state of the room. The server's tests carry them out.

use serde_json::json;
use tickhost_room::outside::{Answer, KeyChange, KeyEdit, Outgoing, Request, Ticket};
use tickhost_room::{Event, RoomConfig, Snapshot, SwapError, World};
use tickhost_schema::{ErrorCode, RequestId, Result};

use crate::harness::*;

fn game() -> Build {
    Build::idle(json!({"requests": [{"name": "Stored", "type": "u32"}]}))
}

fn write(world: &mut World, context: u32) -> Result<u64> {
    let change = KeyChange { key: "key".into(), expect: Some(0), edit: KeyEdit::Put(vec![0xff, 0]) };
    world.request(Request::Write(vec![change]), Some((RequestId(0), context.into())))
}

fn ask(rig: &mut Rig, context: u32) -> Ticket {
    rig.run(move |world| write(world, context));
    match rig.room.output().outgoing[..] {
        [Outgoing::Request(ticket, _)] => ticket,
        ref other => panic!("{other:?}"),
    }
}

fn answer(rig: &mut Rig, ticket: Ticket, answer: Answer) -> Vec<Call> {
    rig.input.push(Event::Answer(ticket, Ok(answer).into()));
    rig.tick();
    answers(rig)
}

fn answers(rig: &Rig) -> Vec<Call> {
    rig.calls().into_iter().filter(|call| matches!(call, Call::Answer(..))).collect()
}

#[test]
fn a_tick_that_fails_sends_nothing() {
    let mut rig = Rig::of(game(), RoomConfig::default());
    rig.on(|world, call| match call {
        Call::Tick => write(world, 1).map_err(Into::into).and_then(|_| trap()),
        _ => Ok(()),
    });
    let output = rig.tick();
    assert!(output.failed && output.outgoing.is_empty());
    assert_eq!(rig.world().open_requests().count(), 0);
}

#[test]
fn a_request_survives_a_save_and_takes_only_its_own_answer_once() {
    let mut rig = Rig::of(game(), RoomConfig::default());
    let ticket = ask(&mut rig, 5);
    let saved = Snapshot::from_bytes(&rig.room.snapshot().to_bytes()).unwrap();
    let mut restored = Rig::restore(game(), RoomConfig::default(), saved).unwrap();
    assert!(restored.world().open_requests().eq(rig.world().open_requests()));

    assert_eq!(answer(&mut restored, Ticket { utc_ms: ticket.utc_ms + 1, ..ticket }, Answer::of(1)), []);
    assert_eq!(answer(&mut restored, ticket, Answer::of(2)), [Call::Answer(5u32.into(), Ok(2))]);
    assert_eq!(answer(&mut restored, ticket, Answer::of(3)), []);
    assert_eq!(restored.room.output().outgoing, [Outgoing::Taken(ticket)]);
}

#[test]
fn a_paused_room_keeps_its_answers_for_the_next_game() {
    let mut rig = Rig::of(game(), RoomConfig::default());
    let ticket = ask(&mut rig, 5);
    rig.on(|_, _| trap());
    while !rig.room.is_paused() {
        rig.tick();
    }
    assert_eq!(answer(&mut rig, ticket, Answer::of(2)), []);
    let loss = rig.offer(Build::idle(json!({})), false).unwrap_err();
    assert!(matches!(loss, SwapError::Loss(_)) && loss.to_string().contains("request Stored"), "{loss}");
    rig.swap(game());
    assert_eq!(answers(&rig), [Call::Answer(5u32.into(), Ok(2))]);
}

#[test]
fn an_answer_that_does_not_fit_is_an_error_unless_the_work_is_done() {
    let mut rig = Rig::of(game(), limits(|limits| limits.max_state_bytes = 10_000));
    let written = ask(&mut rig, 1);
    let handle =
        rig.run(|world| world.request(Request::Get(vec!["key".into()]), Some((RequestId(0), 2u32.into()))));
    let read = Ticket { handle, utc_ms: rig.world().utc_ms() };
    let large = || Answer { body: vec![0; 20_000], ..Answer::of(9) };
    assert_eq!(answer(&mut rig, written, large()), [Call::Answer(1u32.into(), Ok(9))]);
    assert_eq!(answer(&mut rig, read, large()), [Call::Answer(2u32.into(), Err(ErrorCode::QUOTA))]);
}
