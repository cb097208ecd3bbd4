//! Requests and moves in a server of its own, on a manual clock.

use std::sync::atomic::Ordering;

use serde_json::{Value as Json, json};
use tickhost::requests::{KeyChange, KeyEdit, Outcome, Request};
use tickhost::schema::{LetterId, RequestId, Schema, SessionId, Value};
use tickhost::wire::{CloseCode, Hello, Move};
use tickhost::{Game, HookResult, Room, RoomConfig, Saves, Server, Store, SwapOptions, World};

use crate::saves::Disk;
use crate::support::{Notes, Rig};

/// A message of one byte makes it write that, and any other makes it move the sender.
struct Clerk(Schema, Notes);

fn clerk(request: Json, notes: &Notes) -> Box<Clerk> {
    let schema = json!({"name": "clerk", "hooks": ["on-message"], "requests": [request], "letters": [{"name": "Pass", "type": "u8"}]});
    Box::new(Clerk(Schema::parse(&schema.to_string()).unwrap(), notes.clone()))
}

impl Game for Clerk {
    fn schema(&self) -> &Schema {
        &self.0
    }

    fn on_message(&mut self, world: &mut World, session: SessionId, bytes: &[u8]) -> HookResult {
        let then = Some((RequestId(0), 7u32.into()));
        let change = KeyChange { key: "key".into(), expect: None, edit: KeyEdit::Put(bytes.into()) };
        match bytes {
            [_] => world.request(Request::Write(vec![change]), then),
            _ => world.move_session(session, "main", LetterId(0), &1u32.into(), then),
        }?;
        Ok(())
    }

    fn on_answer(
        &mut self,
        _: &mut World,
        id: RequestId,
        _: u64,
        context: Value,
        outcome: &Outcome,
    ) -> HookResult {
        let outcome = outcome.as_ref().map(|answer| answer.number).map_err(|error| error.code.0);
        self.1.push(format!("{} {context:?} {outcome:?}", self.0.requests[id.0 as usize].name));
        Ok(())
    }
}

fn rig() -> (Rig, std::sync::Arc<Disk>) {
    let (mut rig, disk, mut config) = (Rig::new(|_| {}), Disk::new(), RoomConfig::default());
    config.name = "main".into();
    let room = Room::new(clerk(json!({"name": "Done", "type": "u8"}), &rig.notes), config).unwrap();
    let server = Server::new(room, Default::default()).with_clock(rig.clock.clone());
    rig.server = server.with_transport(rig.network.clone()).with_saves(Saves::new(disk.clone(), "main"));
    (rig, disk)
}

/// Another thread does the saving, so it takes any number of ticks.
fn answers(rig: &mut Rig) -> Vec<String> {
    loop {
        rig.pass(crate::support::DT / 50);
        match rig.notes.take("") {
            notes if notes.is_empty() => std::thread::sleep(std::time::Duration::from_millis(5)),
            notes => return notes,
        }
    }
}

#[test]
fn a_write_whose_save_fails_is_an_error_and_is_never_made() {
    let (mut rig, disk) = rig();
    let peer = rig.join();
    disk.full.store(true, Ordering::SeqCst);
    peer.send_raw(1, 1);
    assert_eq!(answers(&mut rig), ["Done Unsigned(7) Err(9)"]);
    disk.full.store(false, Ordering::SeqCst);
    peer.send_raw(1, 1);
    assert_eq!(answers(&mut rig), ["Done Unsigned(7) Ok(1)"]);
    rig.server.shut_down("bye");
    assert_eq!(disk.records("own-mail/").unwrap(), []);
}

#[test]
fn a_pending_request_survives_a_swap_and_no_tick_waits_for_it() {
    let (mut rig, disk) = rig();
    let (peer, gate) = (rig.join(), disk.gate.lock());
    peer.send_raw(1, 1);
    rig.ticks(2);
    let next = clerk(json!({"name": "Finished", "was": ["Done"], "type": "i64"}), &rig.notes);
    let _swap = rig.server.handle().swap(next, SwapOptions::default());
    while rig.server.handle().stats().swaps == 0 {
        rig.ticks(1);
    }
    assert_eq!(rig.server.room().world().open_requests().count(), 1);
    drop(gate);
    assert_eq!(answers(&mut rig), ["Finished Signed(7) Ok(1)"]);
}

#[test]
fn a_client_that_misses_its_move_hears_of_it_when_it_resumes() {
    let (mut rig, _disk) = rig();
    let resume = |rig: &mut Rig, key: u8, session: Option<u64>| {
        let (mut peer, mut hello) = (rig.network.open(), Hello::new("Ada"));
        let to = |session| Move { game: None, room: "main".into(), session: SessionId(session) }.resume();
        (hello.key, hello.resume) = (Some([key; 16]), session.map(to));
        peer.send(hello.encode());
        rig.ticks(1);
        peer.read();
        peer
    };
    let peer = resume(&mut rig, 1, None);
    peer.send_raw(1, 2);
    peer.hang_up();
    assert_eq!(answers(&mut rig), ["Done Unsigned(7) Ok(2)"]);

    let moved = resume(&mut rig, 1, Some(1)).close.unwrap();
    assert_eq!((moved.code, &*moved.reason), (CloseCode::MOVED, "main 2"));
    for session in [1, 2] {
        assert_eq!(resume(&mut rig, 9, Some(session)).close.unwrap().code, CloseCode::GONE);
    }
    assert_eq!(resume(&mut rig, 1, Some(2)).mirror.unwrap().session(), SessionId(2));
    assert_eq!(rig.server.room().world().sessions().count(), 1);
}
