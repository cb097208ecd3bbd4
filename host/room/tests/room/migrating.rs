//! A swap to a schema that the old values don't simply fit.

use std::time::Duration;

use serde_json::{Value as Json, json};
use tickhost_room::{LoadReason, RoomConfig, Sight, SwapError};
use tickhost_schema::{EntityId, Value};

use crate::harness::*;

fn without_dots(changes: Json) -> Json {
    edited(changes, [("/kinds/0/name", "Speck".into())])
}

#[test]
fn a_loss_needs_consent() {
    let mut rig = Rig::plain();
    let id = rig.run(|world| world.create(DOT, NOBODY, &[(HP, 300.into()), (NAME, "Ada".into())]));
    let edits = [("/kinds/0/fields/1/type", "u8".into()), ("/kinds/0/fields/2/type", json!({"list": "u8"}))];
    let lossy = Build::idle(edited(json!({}), edits));
    let expected = "it would lose data:\n  Dot.hp: narrowed from u32 to u8, to the nearest value\n  \
        Dot.name: string can't become list<u8>, so its values are dropped";
    assert_eq!(rig.offer(lossy.clone(), false).unwrap_err().to_string(), expected);
    assert_eq!(rig.tick().swap, None);
    rig.swap(lossy);
    assert_eq!(
        [HP, NAME].map(|field| rig.world().get(id, field).unwrap()),
        [255u8.into(), Value::Encoded(vec![0])]
    );
}

#[test]
fn a_dropped_kind_takes_its_entities_and_their_timers_and_leaves_views_where_they_were() {
    let mut rig = Rig::with_interest();
    let [session] = rig.join();
    let (anchor, near, timer) = rig.run(move |world| {
        let anchor = world.create(DOT, session, &[(AT, [50.0, 0.0].into())])?;
        world.watch(session, Sight::Entity { anchor, radius: 5.0, margin: 0.0 })?;
        let near = world.create(AVATAR, NOBODY, &[(AT, [52.0, 0.0].into())])?;
        Ok((anchor, near, world.start_timer(BELL, 9.0, 0.0, anchor, &1.into())?))
    });
    rig.offer(Build::idle(without_dots(json!({"interest": {}}))), true).unwrap();
    let speck = rig.run(|world| dot(world, 51.0, 0.0));
    assert_eq!((&rig.room.output().removed, rig.world().timer_remaining(timer)), (&vec![anchor], None));
    assert_eq!(
        rig[session].news(),
        ["schema", "change 2", "spawn 3", "data 0", "data 1", "delete 1", "synced"]
    );
    assert_eq!(
        rig.world().sight(session),
        Ok(Sight::Point { point: [50.0, 0.0, 0.0], radius: 5.0, margin: 0.0 })
    );
    let later = rig.run(|world| dot(world, 49.0, 0.0));
    assert_eq!(rig[session].ids(), [near, speck, later]);
    assert_eq!(rig.world().owned_by(session).unwrap().count(), 0);
}

#[test]
fn a_view_stays_where_its_anchor_was_when_that_loses_its_position() {
    let mut rig = Rig::with_interest();
    let [session] = rig.join();
    let near = rig.run(move |world| {
        let anchor = dot(world, 50.0, 0.0)?;
        world.watch(session, Sight::Entity { anchor, radius: 5.0, margin: 0.0 })?;
        world.create(AVATAR, NOBODY, &[(AT, [52.0, 0.0].into())])
    });
    rig.swap(Build::idle(edited(json!({"interest": {}}), [("/kinds/0/position", Json::Null)])));
    assert_eq!(rig[session].ids(), [near]);
}

#[test]
fn migrations_get_their_leftovers_in_order_and_before_on_load() {
    let mut rig = Rig::plain();
    let [owner] = rig.join();
    let (gone, avatar, timer) = rig.run(move |world| {
        let gone = world.create(DOT, owner, &[(HP, 5.into()), (NAME, "a".into())])?;
        let avatar = world.create(AVATAR, owner, &[(NAME, "Ada".into())])?;
        world.set_datum(MOTTO, &"onward".into())?;
        world.start_timer(BELL, 1.0, 0.0, gone, &2.into())?;
        Ok((gone, avatar, world.start_timer(BELL, 1.0, 2.0, avatar, &3.into())?))
    });
    let mut next = without_dots(
        json!({"data": [{"name": "round", "type": "u32"}], "timers": [], "migrations": [
            {"timer": "Bell", "type": "u32"},
            {"data": "never_was", "type": "u8"},
            {"data": "motto", "type": "string"},
            {"kind": "Avatar", "field": "name", "type": "string"},
            {"kind": "Dot", "type": {"struct": [{"name": "name", "type": "string"}, {"name": "hp", "type": "u32"}]}},
        ]}),
    );
    next["kinds"][1]["fields"][2]["type"] = "u8".into();
    let build = Build::new(next, move |world, call| match call {
        Call::Migrate(3, old) => {
            Ok(world.set(avatar, NAME, &(old[0].value.as_str().unwrap().len() as u8).into())?)
        }
        _ => Ok(()),
    });
    rig.offer(build, false).unwrap();
    rig.tick();

    let mut calls = rig.reactions();
    assert_eq!(calls.pop(), Some(Call::Load(LoadReason::Swapped)));
    let found = calls.into_iter().map(|call| match call {
        Call::Migrate(migration, all) if all.len() == 1 => {
            let it = all[0].clone();
            (
                migration,
                it.entity,
                it.owner,
                [it.remaining, it.interval].map(|time| time.as_millis()),
                it.value,
            )
        }
        other => panic!("{other:?}"),
    });
    let expected = [
        (0, avatar, owner, [950, 2000], 3u32.into()),
        (2, EntityId::NONE, NOBODY, [0, 0], "onward".into()),
        (3, avatar, owner, [0, 0], "Ada".into()),
        (4, gone, owner, [0, 0], Value::Encoded(vec![1, b'a', 5])),
    ];
    assert_eq!(Vec::from_iter(found), expected);
    assert_eq!(
        (rig[owner].get(avatar, "name"), rig.world().timer_remaining(timer)),
        (Some(3u8.into()), None)
    );
}

#[test]
fn many_leftovers_come_in_several_calls() {
    let mut rig = Rig::plain();
    let name = Value::from("x".repeat(200_000));
    let ids = rig
        .run(move |world| Ok([(); 20].map(|()| world.create(DOT, NOBODY, &[(NAME, name.clone())]).unwrap())));
    let migrations = json!({"migrations": [{"kind": "Dot", "field": "name", "type": "string"}]});
    rig.swap(Build::idle(edited(migrations, [("/kinds/0/fields/2/type", "u8".into())])));
    let batch = |call| if let Call::Migrate(_, some) = call { Some(some) } else { None };
    let batches: Vec<_> = rig.calls().into_iter().filter_map(batch).collect();
    assert!(batches.len() > 2 && batches.iter().flatten().map(|leftover| leftover.entity).eq(ids));
}

#[test]
fn a_timers_payload_is_converted() {
    let mut rig = Rig::plain();
    let timer = rig.run(|world| world.start_timer(BELL, 0.0, 0.5, EntityId::NONE, &300.into()));
    rig.swap(Build::idle(
        json!({"timers": [{"name": "Bell"}, {"name": "Gong", "was": ["Bell"], "type": "f64"}]}),
    ));
    assert_eq!(rig.reactions()[1..], [Call::Timer(EntityId::NONE, 300.0.into())]);
    assert_eq!(rig.world().timer_remaining(timer), Some(Duration::from_millis(450)));
}

#[test]
fn a_migration_may_not_break_a_limit_or_a_bound() {
    let list = |ty| json!({"name": "name", "type": {"list": ty}});
    let text = |bytes| json!({"name": "extra", "type": "string", "default": "x".repeat(bytes)});
    let fine = json!({"name": "at", "type": "vec2", "step": 1e-15});
    let cases: [(RoomConfig, &str, Json, &[&str]); 5] = [
        (
            limits(|it| it.max_value_bytes = 500),
            "/kinds/0/fields/2",
            list("f64"),
            &["entity 1", "max_value_bytes"],
        ),
        (
            limits(|it| it.max_value_bytes = 500),
            "/kinds/0/fields/4",
            text(450),
            &["entity 1", "max_value_bytes"],
        ),
        (limits(|it| it.max_state_bytes = 1000), "/kinds/0/fields/2", list("f64"), &["max_state_bytes"]),
        (limits(|it| it.max_section_bytes = 500), "/data/1", text(600), &["max_section_bytes"]),
        (RoomConfig::default(), "/kinds/0/fields/0", fine, &["entity 1", "Dot.at"]),
    ];
    for (config, pointer, value, words) in cases {
        let first = edited(json!({}), [("/kinds/0/fields/2", list("u8"))]);
        let mut rig = Rig::of(Build::idle(first.clone()), config);
        let fields = [(AT, [9.0, 0.0].into()), (NAME, Value::List(vec![1.into(); 100]))];
        rig.run(move |world| world.create(DOT, NOBODY, &fields));
        let hash = rig.world().hash();
        match rig.try_swap(Build::idle(edited(first, [(pointer, value)]))) {
            Err(SwapError::Unfit(why)) => assert!(words.iter().all(|word| why.contains(word)), "{why}"),
            other => panic!("{words:?}: {other:?}"),
        }
        assert_eq!((rig.world().hash(), rig.room.output().failed), (hash, false));
    }
}

#[test]
fn the_events_that_wait_for_a_held_session_cannot_grow_without_limit() {
    let lists = |item| Build::idle(json!({"events": [{"name": "Ping", "type": {"list": item}}]}));
    let mut rig = Rig::of(lists("u8"), limits(|limits| limits.max_value_bytes = 1000));
    let held = rig.connect(HELD);
    rig.run(move |world| (0..20).try_for_each(|_| world.send(held, PING, &Value::List(vec![1.into(); 100]))));
    rig.swap(lists("f64"));
    rig.run(move |world| world.admit(held));
    assert_eq!(rig[held].news().iter().filter(|news| news.starts_with("Ping")).count(), 4);
}

#[test]
fn migrations_neither_leak_nor_forget_state_bytes() {
    let capacity = |swaps: usize| {
        let mut rig = Rig::limited(|limits| limits.max_state_bytes = 20_000);
        rig.run(|world| {
            world.set_datum(MOTTO, &"x".repeat(2000).into())?;
            let id = world.create(DOT, NOBODY, &[(NAME, "x".repeat(2000).into())])?;
            (0..9).try_for_each(|_| world.start_timer(BELL, 99.0, 0.0, id, &1.into()).map(drop))
        });
        (0..swaps)
            .for_each(|n| rig.swap(Build::idle(if n % 2 == 0 { reshaped(json!({})) } else { json!({}) })));
        rig.run(|world| Ok((0..).take_while(|_| dot(world, 0.0, 0.0).is_ok()).count()))
    };
    assert_eq!(capacity(4), capacity(0));
}
