//! Who a session is, by the token that the server checked.

use serde_json::json;
use tickhost_room::{RoomConfig, World};
use tickhost_schema::{ErrorCode, SessionId};
use tickhost_wire::{Hello, User};

use crate::harness::*;
use crate::replaying::{recorded, replayed};
use crate::restoring::round_trips;

fn ada() -> Hello {
    let claims = json!({"sub": "u1", "role": "a \"b\"", "level": 3, "teams": ["red"], "ban": null});
    let mut hello = Hello::new("Ada");
    hello.parameters.push(("team".into(), "red".into()));
    hello.user = Some(User::new("u1", claims.to_string()));
    hello
}

/// A room with [`ada`] and an anonymous player.
fn with_users(config: RoomConfig) -> (Rig, [SessionId; 2]) {
    let mut rig = Rig::of(Build::idle(json!({})), config);
    let sessions = [rig.connect_with(ada()), rig.connect("player")];
    rig.tick();
    (rig, sessions)
}

#[track_caller]
fn assert_users(world: &World, [known, anonymous]: [SessionId; 2]) {
    assert_eq!(world.hello(known), Ok(&ada()));
    assert_eq!(world.claim(known, "sub"), Ok(Some("u1".into())));
    assert_eq!((&world.hello(anonymous).unwrap().user, world.claim(anonymous, "sub")), (&None, Ok(None)));
}

#[test]
fn a_claim_is_a_string_as_it_is_and_anything_else_as_json() {
    let (rig, [session, _]) = with_users(RoomConfig::default());
    let claims =
        ["role", "level", "teams", "ban", "absent"].map(|key| rig.world().claim(session, key).unwrap());
    assert_eq!(
        claims.each_ref().map(Option::as_deref),
        [Some("a \"b\""), Some("3"), Some("[\"red\"]"), Some("null"), None]
    );
}

#[test]
fn the_user_is_known_from_on_connect_until_on_disconnect_returns() {
    let mut rig = Rig::plain();
    rig.on(|world, call| {
        if let Call::Connect(session) | Call::Disconnect(session, _) = call {
            assert_eq!(world.claim(*session, "sub"), Ok(Some("u1".into())));
        }
        Ok(())
    });
    let session = rig.connect_with(ada());
    rig.leave(session);
    rig.tick();
    assert_eq!(rig.reactions().len(), 2);
    assert_error(rig.world().claim(session, "sub"), ErrorCode::NOT_FOUND, "doesn't exist");
}

#[test]
fn users_outlast_a_snapshot_and_a_migration() {
    let (mut rig, sessions) = with_users(RoomConfig::default());
    for snapshot in round_trips(rig.room.snapshot()) {
        let copy = Rig::restore(Build::idle(json!({})), RoomConfig::default(), snapshot).unwrap();
        assert_users(copy.world(), sessions);
    }
    rig.swap(Build::idle(reshaped(json!({}))));
    assert_users(rig.world(), sessions);
}

#[test]
fn users_replay() {
    let (mut rig, sessions) = with_users(recorded());
    assert_users(replayed(&mut rig, Build::idle(json!({}))).room().world(), sessions);
}
