//! A room that starts from a snapshot.

use serde_json::{Value as Json, json};
use tickhost_room::{LoadReason, NextIds, Room, RoomConfig, Sight, Snapshot, StartError, SwapError};
use tickhost_schema::{DataId, EntityId, FieldId, SessionId, TimerId, Type};
use tickhost_wire::{CloseCode, Hello};

use crate::harness::*;

pub fn exported(snapshot: &Snapshot) -> Json {
    serde_json::to_value(snapshot.to_json()).unwrap()
}

/// The snapshot as it is, after its bytes, and after its JSON.
pub fn round_trips(snapshot: Snapshot) -> [Snapshot; 3] {
    let (bytes, json) = (snapshot.to_bytes(), serde_json::to_vec_pretty(&snapshot.to_json()).unwrap());
    [snapshot, Snapshot::from_bytes(&bytes).unwrap(), Snapshot::from_json(&json).unwrap()]
}

fn restore(build: Build, snapshot: Snapshot) -> Rig {
    Rig::restore(build, RoomConfig::default(), snapshot).unwrap()
}

/// A room with an awkward value of every type in a field, in a world datum and in a timer.
pub fn room_of_every_type() -> (Rig, Build) {
    let cases = json!([
        ["bool", true], ["u8", 255], ["u16", 65535], ["u32", u32::MAX], ["u64", u64::MAX],
        ["i8", -128], ["i16", -32768], ["i32", i32::MIN], ["i64", i64::MIN],
        ["f32", "NaN"], ["f32", -0.0], ["f32", 7.038531e-26], ["f64", "NaN"], ["f64", 5e-324], ["f64", 0.30000000000000004],
        ["vec2", ["inf", "-inf"]], ["vec3", [0.1, 1e-45, 3.4028235e38]], ["quat", [0, "NaN", 0, 0]],
        ["string", "\"ä\u{0}\n"], ["bytes", [0, 255]], ["entity", EntityId::MAX.0], [{"enum": ["a", "b"]}, "b"],
        [{"option": "f32"}, "NaN"], [{"option": {"list": {"option": "u8"}}}, [null, 0]],
        [{"map": ["i8", "string"]}, [[2, "NaN"], [-1, ""]]],
        [{"struct": [{"name": "z", "type": "f64"}, {"name": "a", "type": "entity"}]}, {"z": "-inf", "a": 1}],
    ]);
    let cases: Vec<(Type, Json)> = serde_json::from_value(cases).unwrap();
    let entries: Json =
        (0..).zip(&cases).map(|(n, (ty, _))| json!({"name": format!("x{n}"), "type": ty})).collect();
    let kinds = json!([{"name": "Bare"}, {"name": "All", "fields": entries}]);
    let build = Build::idle(json!({"kinds": kinds, "commands": [], "data": entries, "timers": entries}));
    let mut rig = Rig::of(build.clone(), RoomConfig::default());
    rig.run(move |world| {
        let [_, id, _] =
            ["Bare", "All", "All"].map(|name| world.create(kind(world, name), NOBODY, &[]).unwrap());
        world.set_group(id, u32::MAX)?;
        (0..).zip(cases).try_for_each(|(n, (ty, json))| {
            let value = ty.parse_json(&json)?;
            world.set(id, FieldId(n), &value)?;
            world.set_datum(DataId(n), &value)?;
            world.start_timer(TimerId(n), 0.1 * f64::from(n), 1e10, id, &value).map(drop)
        })
    });
    (rig, build)
}

#[test]
fn values_of_every_type_survive_bytes_and_json() {
    let (rig, build) = room_of_every_type();
    for snapshot in round_trips(rig.room.snapshot()) {
        assert_eq!(snapshot.to_bytes(), rig.room.snapshot().to_bytes());
        assert_eq!(restore(build.clone(), snapshot).world().hash(), rig.world().hash());
    }
}

#[test]
fn a_restored_room_goes_on_like_one_whose_players_all_left() {
    let mut original = Rig::of(garden(""), RoomConfig::default());
    let sessions = original.join::<2>();
    for _ in 0..7 {
        original.say(sessions[0], "plant");
        original.tick();
    }
    sessions.into_iter().for_each(|session| original.leave(session));
    let mut copies = round_trips(original.room.snapshot()).map(|snapshot| restore(garden(""), snapshot));
    // A restored view starts afresh, so what lingered in a margin is no longer in it.
    for rig in copies.iter_mut().chain([&mut original]) {
        rig.tick();
        assert_eq!(rig.join(), [SessionId(3)]);
    }
    for _ in 0..10 {
        let expected = (original.tick().tick, original.world().time(), original.world().hash());
        for rig in &mut copies {
            assert_eq!((rig.tick().tick, rig.world().time(), rig.world().hash()), expected);
            assert_eq!(rig[SessionId(3)].ids(), original[SessionId(3)].ids());
        }
    }
}

#[test]
fn each_saved_session_ends_exactly_once_while_its_entities_exist() {
    let mut rig = Rig::plain();
    let mut hello = Hello::new("Ada").with_token("secret");
    hello.parameters.push(("team".into(), "red".into()));
    let [player, held, kicked] = [rig.connect_with(hello.clone()), rig.connect(HELD), rig.connect("player")];
    let kept = rig.run(move |world| world.create(AVATAR, player, &[]).and(world.create(DOT, player, &[])));
    for snapshot in round_trips(rig.room.snapshot()) {
        let hello = hello.clone();
        let build = Build::new(json!({}), move |world, call| match call {
            Call::Load(_) => Ok(world.kick(kicked, "bye")?),
            Call::Disconnect(id, _) if *id == player => {
                assert_eq!((world.hello(player)?, world.owned_by(player)?.count()), (&hello, 2));
                Ok(())
            }
            _ => Ok(()),
        });
        let mut rig = restore(build, snapshot);
        assert_eq!(
            rig.calls(),
            [Call::Load(LoadReason::Restored), Call::Disconnect(kicked, CloseCode::KICKED)]
        );
        assert!(rig.room.output().joined.is_empty());
        let [newcomer] = rig.join();
        let [first, second] = [player, held].map(|session| Call::Disconnect(session, CloseCode::LOST));
        let removal = Call::Remove(AVATAR, vec![EntityId(1)]);
        assert_eq!(rig.reactions(), [first, removal, second, Call::Connect(SessionId(4))]);
        assert_eq!((rig[newcomer].ids(), rig.world().owner(kept)), (vec![kept], Ok(NOBODY)));
        rig.tick();
        assert_eq!(rig.reactions(), []);
    }
}

#[test]
fn a_save_leaves_out_kinds_that_are_not_persistent_with_their_timers() {
    let mut schema = schema(json!({"interest": {}}));
    schema["kinds"][0]["persistent"] = false.into();
    let mut rig = Rig::new(schema.clone());
    let [session] = rig.join();
    let (anchor, timer) = rig.run(move |world| {
        let anchor = dot(world, 3.0, 4.0)?;
        world.create(FLAG, NOBODY, &[(FRIEND, anchor.into())])?;
        world.watch(session, Sight::Entity { anchor, radius: 1.0, margin: 2.0 })?;
        Ok((anchor, world.start_timer(BELL, 9.0, 0.0, anchor, &1.into())?))
    });
    assert_eq!(rig.room.snapshot().entity_count(), 2);
    for snapshot in round_trips(rig.room.snapshot().persistent()) {
        let rig = restore(Build::idle(schema.clone()), snapshot);
        let world = rig.world();
        assert_eq!(
            (world.entity_count(), world.kind_of(anchor), world.timer_remaining(timer)),
            (1, None, None)
        );
        assert_eq!(
            world.sight(session),
            Ok(Sight::Point { point: [3.0, 4.0, 0.0], radius: 1.0, margin: 2.0 })
        );
    }
}

#[test]
fn the_ignored_z_of_a_flat_view_cannot_spoil_a_save() {
    let mut rig = Rig::with_interest();
    let [session] = rig.join();
    rig.run(move |world| {
        world.watch(session, Sight::Point { point: [0.0, 0.0, f32::NAN], radius: 1.0, margin: 0.0 })
    });
    for snapshot in round_trips(rig.room.snapshot()) {
        let rig = restore(Build::idle(json!({"interest": {}})), snapshot);
        assert_eq!(rig.world().sight(session), Ok(circle(1.0, 0.0)));
    }
}

#[test]
fn no_id_repeats_over_a_migration_and_a_restart() {
    let create = |rig: &mut Rig| {
        let [session] = rig.join();
        let id = rig.run(|world| {
            let id = world.create(kind(world, "Dot"), NOBODY, &[])?;
            world.delete(id).map(|()| id)
        });
        [id.0, session.0]
    };
    let mut rig = Rig::plain();
    let mut ids = vec![create(&mut rig)];
    rig.swap(Build::idle(reshaped(json!({}))));
    ids.push(create(&mut rig));
    let mut saved = Snapshot::from_bytes(&rig.room.snapshot().to_bytes()).unwrap();
    ids.push(create(&mut rig));
    saved.skip_ids(rig.world().next_ids());
    saved.skip_ids(NextIds::default());
    ids.push(create(&mut restore(Build::idle(reshaped(json!({}))), saved)));
    assert_eq!(ids, [[1, 1], [2, 2], [3, 3], [4, 4]]);
}

#[test]
fn a_restore_migrates_like_a_swap() {
    let saved = Rig::of(garden(""), RoomConfig::default()).room.snapshot();
    let rig = restore(garden("reshaped migrating"), saved.clone());
    assert!(matches!(rig.calls()[..], [Call::Migrate(0, _), Call::Load(LoadReason::Restored)]));
    let world = exported(&rig.room.snapshot());
    assert_eq!(
        (&world["data"]["motto"], &world["entities"][5]["fields"]["health"]),
        (&json!(4), &json!(100))
    );

    let start = |build: Build, config, allow| Room::restore(build.game(), config, saved.clone(), allow).err();
    let lossy = Build::idle(edited(json!({}), [("/data/1/type", json!({"list": "u8"}))]));
    let usual = RoomConfig::default;
    assert!(matches!(start(lossy.clone(), usual(), false), Some(StartError::Restore(SwapError::Loss(_)))));
    assert!(start(lossy, usual(), true).is_none());
    assert!(matches!(
        start(garden("migrating breaks-in-migrate"), usual(), false),
        Some(StartError::Load { .. })
    ));
    for (config, name) in
        [(limits(|it| it.max_entities = 5), "max_entities"), (limits(|it| it.max_timers = 0), "max_timers")]
    {
        assert!(start(garden(""), config, false).unwrap().to_string().contains(name));
    }
}
