//! What reaches a client, and in which form.

use serde_json::json;
use tickhost_room::{Event, Sight, World};
use tickhost_schema::{EntityId, ErrorCode, FieldId, Value};

use crate::harness::*;

#[test]
fn strings_round_trip_at_every_width_of_their_length() {
    let mut rig = Rig::plain();
    let [session] = rig.join();
    let old = rig.run(|world| world.create(DOT, NOBODY, &[(NAME, "first".into())]));
    for len in [0, 127, 128, 255, 256, 65_536] {
        let text = Value::from("x".repeat(len));
        let sent = text.clone();
        let new = rig.run(move |world| {
            world.set(old, NAME, &sent)?;
            world.create(DOT, NOBODY, &[(NAME, sent)])
        });
        assert!([old, new].iter().all(|&id| rig[session].get(id, "name").as_ref() == Some(&text)), "{len}");
    }
}

#[test]
fn every_field_of_a_wide_kind_round_trips() {
    for count in [33, 64, 65u32] {
        let fields = Vec::from_iter((0..count).map(|n| json!({"name": format!("f{n}"), "type": "u32"})));
        let mut rig = Rig::new(json!({"kinds": [{"name": "Avatar", "fields": fields}]}));
        let [session] = rig.join();
        let id = rig.run(|world| world.create(DOT, NOBODY, &[]));
        for field in 0..count {
            rig.run(move |world| world.set(id, FieldId(field), &(field + 1).into()));
            let values = rig[session].mirror().entity(id).unwrap().fields().map(|(_, value)| value.clone());
            assert!(values.eq((0..count).map(|n| Value::from(if n <= field { n + 1 } else { 0 }))));
        }
    }
}

#[test]
fn every_type_round_trips_in_a_full_state_and_in_a_change() {
    let cases = [
        (json!("bool"), Value::Bool(true)),
        (json!("u8"), u8::MAX.into()),
        (json!("u16"), u16::MAX.into()),
        (json!("u32"), u32::MAX.into()),
        (json!("u64"), u64::MAX.into()),
        (json!("i8"), i8::MIN.into()),
        (json!("i16"), i16::MIN.into()),
        (json!("i32"), i32::MIN.into()),
        (json!("i64"), i64::MIN.into()),
        (json!("f32"), f32::INFINITY.into()),
        (json!("f64"), 0.1.into()),
        (json!("vec3"), [1.0, -2.0, 3.5].into()),
        (json!("quat"), [0.5; 4].into()),
        (json!("bytes"), Value::Bytes(vec![0, 255])),
        (json!("entity"), EntityId::MAX.into()),
        (json!({"enum": ["red", "blue"]}), 1u32.into()),
        (json!({"option": "i8"}), Value::Option(Some(Box::new((-1).into())))),
        (json!({"list": "string"}), Value::List(vec!["ä".into(), "".into()])),
        (json!({"map": ["u8", "bool"]}), Value::Map(vec![(7u8.into(), true.into())])),
        (json!({"struct": [{"name": "x", "type": "vec2"}]}), Value::Struct(vec![[1.0, 2.0].into()])),
    ];
    for (ty, value) in cases {
        let mut rig = Rig::new(json!({"kinds": [{"name": "Avatar", "fields": [{"name": "x", "type": ty}]}]}));
        let [session] = rig.join();
        let sent = value.clone();
        let [full, changed] =
            rig.run(|w| Ok([w.create(DOT, NOBODY, &[(FieldId(0), sent)])?, w.create(DOT, NOBODY, &[])?]));
        rig.run(move |world| world.set(changed, FieldId(0), &world.get(full, FieldId(0))?));
        assert_eq!([full, changed].map(|id| rig[session].get(id, "x").unwrap()), [value.clone(), value]);
    }
}

#[test]
fn an_entity_larger_than_a_frame_arrives_or_is_refused() {
    let mut rig = Rig::plain();
    let [session] = rig.join();
    let create = |len: usize| {
        move |world: &mut World| Ok(world.create(DOT, NOBODY, &[(NAME, "x".repeat(len).into())]))
    };
    assert_error(rig.run(create(300_000)), ErrorCode::QUOTA, "max_value_bytes");
    let id = rig.run(create(200_000)).unwrap();
    assert_eq!(rig[session].get(id, "name").unwrap().as_str().unwrap().len(), 200_000);
}

#[test]
fn the_highest_id_replicates() {
    let mut rig = Rig::plain();
    let [session] = rig.join();
    rig.run(move |world| world.create_with_id(EntityId::MAX, DOT, session, &[]));
    rig.run(|world| world.set(EntityId::MAX, GOLD, &5.into()));
    assert_eq!(rig[session].get(EntityId::MAX, "gold"), Some(5u32.into()));
}

/// A view marks what it has with a 16-bit stamp, which comes round again after so many scans.
#[test]
fn entities_move_and_return_after_a_long_idle() {
    let mut rig = Rig::with_interest();
    let [session] = rig.join();
    let [anchor, idle, a, b, c] = rig.run(move |world| {
        world.create_many(DOT, NOBODY, 5, &[])?;
        world.watch(session, Sight::Entity { anchor: EntityId(1), radius: 5.0, margin: 0.0 })?;
        Ok([1, 2, 3, 4, 5].map(EntityId))
    });
    rig.on(move |world, call| match call {
        Call::Tick => Ok(world.set(anchor, AT, &[0.0, 1.0 + (world.tick() % 2) as f32].into())?),
        _ => Ok(()),
    });
    rig.run(move |world| [a, b, c].iter().try_for_each(|&id| world.set(id, AT, &[99.0, 0.0].into())));
    assert_eq!(rig[session].ids(), [anchor, idle]);
    (2..u16::MAX).for_each(|_| _ = rig.tick());
    for id in [a, b, c, idle] {
        rig.run(move |world| world.set(id, AT, &[1.0, 0.0].into()));
        assert_eq!(rig[session].get(id, "at"), Some([1.0, 0.0].into()));
    }
}

#[test]
fn a_tick_that_changes_nothing_in_the_end_sends_nothing() {
    let mut rig = Rig::plain();
    let [session] = rig.join();
    let id = rig.run(|world| dot(world, 0.0, 0.0));
    rig.run(move |world| {
        for n in [7u32, 100] {
            world.set(id, HP, &n.into())?;
            world.set_datum(ROUND, &(100 - n).into())?;
        }
        world.set_owner(id, session)?;
        world.set_owner(id, NOBODY)?;
        let brief = dot(world, 0.0, 0.0)?;
        world.delete(brief)
    });
    assert!(rig[session].messages.is_empty());
    let output = rig.room.output();
    assert!(output.spawned.is_empty() && output.changed.is_empty() && output.removed.is_empty());
}

#[test]
fn a_teleport_is_a_jump_also_when_the_entity_changes_hands() {
    let mut rig = Rig::plain();
    let [quick, slow] = rig.join();
    let id = rig.run(|world| dot(world, 0.0, 0.0));
    rig.run(move |world| world.teleport(id, &[9.0, 9.0].into()));
    assert_eq!(rig[quick].news(), ["jump 1"]);

    rig[slow].backlogged = true;
    rig.run(move |world| world.set_owner(id, quick).and_then(|()| world.teleport(id, &[1.0, 1.0].into())));
    assert_eq!((rig[quick].news(), rig[slow].news()), (vec!["jump 1".into()], vec![]));
    rig[slow].backlogged = false;
    rig.tick();
    assert_eq!(rig[slow].news(), ["jump 1"]);

    rig.run(move |world| world.set(id, AT, &[2.0, 1.0].into()));
    assert_eq!(rig[slow].news(), ["change 1"]);
}

#[test]
fn events_come_in_order_after_spawns_and_before_removals() {
    let mut rig = Rig::plain();
    let [session, other] = rig.join();
    let old = rig.run(|world| dot(world, 0.0, 0.0));
    rig.input.push(Event::Send(session, "embedder".into()));
    rig.run(move |world| {
        world.send_to_viewers(old, PING, &1.into())?;
        world.delete(old)?;
        world.send(other, PING, &2.into())?;
        world.broadcast_raw(b"all")?;
        let new = dot(world, 0.0, 0.0)?;
        world.send(session, POINT, &new.into())
    });
    assert_eq!(rig[session].news(), ["spawn 2", "raw embedder", "Ping 1", "raw all", "Point 2", "delete 1"]);
}

fn quantised() -> Rig {
    let fields = json!([{"name": "at", "type": "vec2", "step": 0.01}]);
    Rig::new(json!({"kinds": [{"name": "Avatar", "position": "at", "fields": fields}]}))
}

#[test]
fn a_quantised_field_does_not_drift() {
    let mut rig = quantised();
    let [session] = rig.join();
    let id = rig.run(|world| dot(world, 0.0, 0.0));
    let mut at = [0.0f32; 2];
    for _ in 0..5000 {
        // Rounding each move by itself would lose all of the first, and add half to the second.
        at = [at[0] + 0.003, at[1] - 0.0067];
        rig.run(move |world| world.set(id, AT, &at.into()));
        let nearest = at.map(|x| ((f64::from(x) / 0.01).round() * 0.01) as f32);
        assert_eq!(rig[session].get(id, "at"), Some(nearest.into()));
    }
    assert_eq!(rig.world().get(id, AT), Ok(at.into()));
}

#[test]
fn a_quantised_field_costs_little_for_a_small_move_and_survives_the_largest() {
    let mut rig = quantised();
    let [session] = rig.join();
    rig.run(|world| world.create_many(DOT, NOBODY, 1000, &[]));
    let mut move_all = |to: [f32; 2]| {
        rig.run(move |world| (1..=1000).try_for_each(|id| world.set(EntityId(id), AT, &to.into())));
        (rig[session].messages.concat().len(), rig[session].get(EntityId(1), "at").unwrap())
    };
    assert_eq!(move_all([0.004, -0.004]).0, 0);
    assert!((1..2200).contains(&move_all([0.1, -0.1]).0));
    for to in [[1e13, -1e13], [-1e13, 1e13]] {
        assert_eq!(move_all(to).1, to.into());
    }
    let too_far = rig.run(|world| Ok(world.set(EntityId(1), AT, &[2e13, 0.0].into())));
    assert_error(too_far, ErrorCode::INVALID, "Avatar.at");
}
