//! Lanes, inputs, and what a client gets when it can't take everything.

use std::collections::BTreeMap;

use serde_json::json;
use tickhost_room::World;
use tickhost_schema::{EntityId, ErrorCode, EventId, Lane, Result, SessionId, Value};
use tickhost_wire::Update;

use crate::harness::{AT, AVATAR, Call, NAME, ROUND, Rig, assert_error, dot};

fn move_all(rig: &mut Rig, ids: &[EntityId]) {
    let ids = ids.to_vec();
    rig.run(move |world| {
        let y = world.tick() as f32 / 1000.0;
        ids.into_iter().try_for_each(|id| world.set(id, AT, &[10.0 * id.0 as f32, y].into()))
    });
}

fn dots(count: usize) -> impl FnOnce(&mut World) -> Result<Vec<EntityId>> {
    move |world| (0..count).map(|_| dot(world, 0.0, 0.0)).collect()
}

fn with_datagrams(rig: &mut Rig) -> SessionId {
    let session = rig.connect("player");
    rig[session].datagrams = true;
    rig.tick();
    session
}

#[test]
fn a_backlogged_client_gets_only_events_and_then_the_current_state() {
    let mut rig = Rig::plain();
    let ([session], ids) = (rig.join(), rig.run(dots(2)));
    rig[session].backlogged = true;
    for round in 1..=50u32 {
        move_all(&mut rig, &ids);
        rig.run(move |world| world.set_datum(ROUND, &round.into()));
        assert_eq!(rig[session].messages.len(), 0);
    }
    rig.run(|world| world.broadcast_raw(b"news"));
    assert_eq!(rig[session].news(), ["raw news"]);

    let checksums = rig[session].mirror().checksums();
    rig[session].backlogged = false;
    rig.tick();
    assert_eq!(rig[session].news(), ["change 1", "change 2", "data 0"]);
    move_all(&mut rig, &ids);
    assert_eq!(rig[session].mirror().checksums(), checksums + 2);
}

#[test]
fn a_budget_serves_the_near_most_and_starves_nobody() {
    for datagrams in [false, true] {
        let mut rig = Rig::plain();
        let session = if datagrams { with_datagrams(&mut rig) } else { rig.join::<1>()[0] };
        let mut ids = rig.run(dots(100));
        ids.push(
            rig.run(move |world| world.set_budget(session, 200).and(world.create(AVATAR, session, &[]))),
        );
        let (own, mut counts) = (ids[100], BTreeMap::<_, usize>::new());
        for _ in 0..200 {
            move_all(&mut rig, &ids);
            assert!(rig[session].messages.concat().len() < 240);
            for update in &rig[session].updates {
                if let Update::Changed { id, .. } = update {
                    *counts.entry(*id).or_default() += 1;
                }
            }
            let ack = rig[session].mirror().receipt().ack();
            rig.hear(session, &ack);
        }
        let (near, far) = (counts[&ids[99]], counts[&ids[0]]);
        assert!(counts[&own] == 200 && near > 4 * far && far >= 10, "{near} {far}");
    }
}

#[test]
fn a_lost_state_comes_again_at_its_present_value_and_a_long_one_reliably() {
    let mut rig = Rig::plain();
    let (session, id) = (with_datagrams(&mut rig), rig.run(dots(1))[0]);
    rig[session].in_flight = Some(Vec::new());
    for name in ["stale", "fresh"] {
        rig.run(move |world| world.set(id, NAME, &name.into()));
    }
    rig[session].in_flight = None;
    while rig[session].messages.is_empty() {
        rig.tick();
    }
    assert_eq!(rig[session].get(id, "name"), Some("fresh".into()));

    rig[session].in_flight = Some(Vec::new());
    rig.run(move |world| world.set(id, NAME, &"n".repeat(600).into()));
    assert!(matches!(rig[session].in_flight.as_deref(), Some([(Lane::Ordered, _)])));
}

#[test]
fn long_states_count_against_the_budget_too() {
    let mut rig = Rig::plain();
    let (session, ids) = (with_datagrams(&mut rig), rig.run(dots(20)));
    rig.run(move |world| {
        world.set_budget(session, 1000)?;
        ids.into_iter().try_for_each(|id| world.set(id, NAME, &"n".repeat(600).into()))
    });
    assert!((600..1500).contains(&rig[session].messages.concat().len()));
}

#[test]
fn events_take_their_lanes_where_there_are_any() {
    let events = [("A", "unreliable"), ("B", "unordered"), ("C", "ordered")];
    let events = events.map(|(name, lane)| json!({"name": name, "type": "u8", "lane": lane}));
    let mut rig = Rig::new(json!({"events": events}));
    let (lanes, [plain]) = (with_datagrams(&mut rig), rig.join());
    rig[lanes].in_flight = Some(Vec::new());
    rig.run(|world| {
        assert_error(world.broadcast_raw_on(Lane::Unreliable, &[0; 1001]), ErrorCode::QUOTA, "1000 bytes");
        (0..3).try_for_each(|event| world.broadcast(EventId(event), &1u32.into()))?;
        (0..2).try_for_each(|_| world.broadcast_raw_on(Lane::Unreliable, &[b'x'; 1000]))
    });
    assert_eq!(rig[plain].news()[..3], ["A 1", "B 1", "C 1"]);
    let sent = rig[lanes].in_flight.take().unwrap();
    let expected = [Lane::Ordered, Lane::Unordered, Lane::Unreliable, Lane::Unreliable];
    assert!(sent.iter().map(|message| message.0).eq(expected));
    sent.iter().for_each(|(_, message)| rig[lanes].receive(message));
    assert_eq!(
        (&rig[lanes].news()[..3], rig[lanes].updates.len()),
        (&["C 1", "B 1", "A 1"].map(String::from)[..], 5)
    );
}

#[test]
fn inputs_count_once_are_acknowledged_with_their_state_and_cannot_outrun_the_clock() {
    for datagrams in [false, true] {
        let mut rig = Rig::new(
            json!({"commands": [{"name": "Step", "type": "f32", "target": "Avatar", "input": true}]}),
        );
        rig.on(|world, call| {
            let Call::Command(_, avatar, step) = call else { return Ok(()) };
            let x = world.get(*avatar, AT)?.as_vector().unwrap()[0] + step.as_float().unwrap() as f32;
            Ok(world.set(*avatar, AT, &[x, 0.0].into())?)
        });
        let session = if datagrams { with_datagrams(&mut rig) } else { rig.join::<1>()[0] };
        let avatar = rig.run(move |world| world.create(AVATAR, session, &[]));
        rig[session].mirror.as_mut().unwrap().set_repeats_inputs(true);
        let mut step = |steps: &[f32], lost: usize| {
            for (index, &step) in steps.iter().enumerate() {
                rig.command(session, "Step", EntityId::NONE, step);
                rig.input.truncate(if index < lost { 0 } else { usize::MAX });
            }
            rig.tick();
            (rig[session].mirror().acknowledged_input(), rig[session].get(avatar, "at").unwrap())
        };
        assert_eq!(step(&[1.0; 3], 1), (3, Value::from([3.0, 0.0])));
        assert_eq!(step(&[0.0], 0), (4, [3.0, 0.0].into()));
        assert_eq!(step(&[1.0; 100], 0), (104, [12.0, 0.0].into()));
    }
}
