//! Mistakes are error values, and extremes harm nothing.

use proptest::prelude::*;
use serde_json::json;
use tickhost_physics::{Filter, Walk};
use tickhost_room::RoomConfig;
use tickhost_schema::collision::Phase::Stay;
use tickhost_schema::collision::{Body, Collider, Shape};
use tickhost_schema::{EntityId, ErrorCode, KindId, Schema, SessionId, Value};

use crate::support::*;

const INVALID: ErrorCode = ErrorCode::INVALID;

#[test]
fn a_bad_collider_is_named_and_the_old_one_stays() {
    all_backends(|rig| {
        let (setup, id) = (rig.setup, rig.add([0.0, 0.0], ball(1.0), fixed()));
        rig.add([1.0, 0.0], ball(1.0), driven());
        let line: Vec<_> = (0..4).flat_map(|n| setup.vector(n as f32, 2.0 * n as f32, 0.0)).collect();
        let shape = |shape| json!({"shape": shape});
        let cases = [
            (ball(0.0), "a radius must be"),
            (ball(-1.0), "a radius must be"),
            (shape(json!({"ball": 1e300})), "ball"),
            (shape(json!({"ball": "NaN"})), "NaN"),
            (shape(json!({"box": [1]})), "sizes"),
            (setup.block(1.0, 0.0), "a box's size"),
            (shape(json!({"capsule": {"radius": 1, "length": -1}})), "a length"),
            (shape(json!({"hull": line})), "in a line or a plane"),
            (shape(json!({"hull": []})), "in a line or a plane"),
            (shape(json!({"polyline": vec![1; 6]})), "all the same"),
            (shape(json!({"mesh": {"points": line, "triangles": [0, 1, 4]}})), "no point 4"),
            (shape(json!({"mesh": {"points": line, "triangles": [0, 1, 2]}})), "degenerate"),
            (
                shape(json!({"height_field": {"heights": [1, 2, 3], "columns": 2, "spacing": 1}})),
                "height field",
            ),
            (shape(json!({"cone": 1})), "cone"),
            (with(ball(1.0), json!({"offset": [1]})), "offset"),
            (with(ball(1.0), json!({"rotation": [0, 0, 0, 0]})), "quaternion"),
            (with(ball(1.0), json!({"restitution": 2})), "restitution"),
            (with(ball(1.0), json!({"sensor": true})), "sensor"),
        ];
        rig.run(move |world| {
            for (collider, words) in cases {
                let error = give(world, id, 0, collider.clone()).unwrap_err();
                assert!(
                    error.code == INVALID && (error.message.contains(words) || error.message.contains("inf")),
                    "{collider}: {error}"
                );
            }
            let mut collider = Collider::parse(&ball(1.0).to_string())?;
            collider.shape = Shape::Ball(f32::NAN);
            assert_error(world.set_collider(id, 0, collider), INVALID, "not NaN");
            assert_error(
                give(world, id, 0, with(ball(1.0), json!({"layer": "d"}))),
                ErrorCode::UNDECLARED,
                "it has a, b, c",
            );
            assert_error(give(world, id, 64, ball(1.0)), INVALID, "below 64");
            assert_error(give(world, EntityId(99), 0, ball(1.0)), ErrorCode::NOT_FOUND, "99");
            let idea = world.create(KindId(3), SessionId::NONE, &[])?;
            assert_error(give(world, idea, 0, ball(1.0)), INVALID, "no position");
            Ok(())
        });
        assert_eq!(rig.phases(id), [Stay]);
    });
}

#[test]
fn bad_numbers_are_named() {
    all_backends(|rig| {
        let setup = rig.setup;
        let (id, wall) = (
            rig.add([0.0, 0.0], ball(1.0), driven()),
            rig.add([9.0, 0.0], setup.surface(&[[0.0, 0.0], [1.0, 0.0]]), fixed()),
        );
        rig.run(move |world| {
            for x in [f32::NAN, f32::INFINITY, 1e30] {
                assert_error(world.set(id, AT, &setup.position([x, 0.0])), INVALID, "Thing.at");
                let turn = if setup.dimensions == 2 { x.into() } else { Value::Quat([x; 4]) };
                assert_error(world.set(id, TURN, &turn), INVALID, "Thing.turn");
                assert_error(world.set_velocity(id, [x, 0.0, 0.0]), INVALID, "velocity");
                assert_error(world.set_spin(id, [0.0, 0.0, x]), INVALID, "spin");
                assert_error(world.apply_impulse(id, [x, 0.0, 0.0], None), INVALID, "impulse");
                assert_error(
                    world.overlaps(&outline(None, [x, 0.0]), Filter::default()),
                    INVALID,
                    "position",
                );
                assert_error(
                    world.cast(&outline(None, [0.0; 2]), [x; 3], Filter::default(), true),
                    INVALID,
                    "end",
                );
                let figure = outline(Some(Shape::Ball(x)), [0.0; 2]);
                assert_error(
                    world.slide(&figure, [0.0; 3], Walk::default(), Filter::default()),
                    INVALID,
                    "radius",
                );
            }
            assert_error(world.set_body(id, Body::parse(r#"{"mass": 0}"#)?), INVALID, "mass");
            assert_error(world.set_body(wall, Body::default()), INVALID, "needs a static body");
            let bare = spawn(world, PAWN, [0.0; 2])?;
            assert_error(world.velocity(bare), INVALID, "has no body");
            Ok(())
        });
    });
}

#[test]
fn a_wrong_schema_is_named() {
    let refusal = |edit: &dyn Fn(&mut serde_json::Value)| {
        let mut schema = ALL[0].schema(json!({}));
        edit(&mut schema);
        Schema::parse(&schema.to_string()).unwrap_err().to_string()
    };
    assert!(refusal(&|schema| schema["collision"] = json!(null)).contains("need `collision`"));
    assert!(refusal(&|schema| schema["collision"]["pairs"] = json!([["a", "z"]])).contains("no layer \"z\""));
    assert!(
        refusal(&|schema| schema["collision"]["gravity"] = json!([0, 1, 2])).contains("gravity must have 2")
    );
    let many = |schema: &mut serde_json::Value| {
        schema["collision"]["layers"] = (0..33).map(|n| format!("l{n}")).collect()
    };
    assert!(refusal(&many).contains("32 layers"));
    assert!(
        refusal(&|schema| schema["kinds"][1]["colliders"] = json!([ball(0.0)]))
            .contains("collider 0 of kind Bullet")
    );
    assert!(refusal(&|schema| schema["kinds"][3]["body"] = json!({})).contains("needs a position"));
}

#[test]
fn ten_thousand_on_one_point_hit_the_limit_and_the_room_goes_on() {
    for body in [driven(), json!({"mode": "dynamic"}), fixed()] {
        all_backends(|rig| {
            let [one, _] = [100.0, 101.0].map(|x| rig.add([x, 0.0], ball(1.0), driven()));
            let crowded = body != fixed() || rig.setup.rigid;
            let body = body.clone();
            let crowd: Vec<_> = rig.run(move |world| {
                (0..10_000).map(|_| add(world, PAWN, [0.0; 2], ball(1.0), body.clone())).collect()
            });
            assert_eq!(rig.log().contains("max_collision_pairs is 200000"), crowded);
            assert_eq!((rig.room.output().failed, rig.whole().is_empty()), (false, crowded));
            rig.run(|world| {
                world
                    .overlaps(&outline(None, [0.0; 2]), Filter::default())
                    .map(|all| assert_eq!(all.len(), 10_000))
            });
            rig.run(move |world| crowd.into_iter().try_for_each(|id| world.delete(id)));
            assert_eq!(rig.phases(one), [Stay]);
        });
    }
}

#[test]
fn the_limit_counts_what_the_solver_would_see_after_its_margins_and_turns() {
    for (size, gap, body) in
        [([0.001, 0.001], 0.003, fixed()), ([2000.0, 0.01], 0.5, json!({"mode": "dynamic"}))]
    {
        rigid_backends(|rig| {
            let (collider, body) = (rig.setup.block(size[0], size[1]), body.clone());
            let columns = if size[0] < 1.0 { 100 } else { 1 };
            let place = move |n: u32| [(n % columns) as f32 * gap, (n / columns) as f32 * gap];
            rig.run(move |world| {
                (0..10_000)
                    .try_for_each(|n| add(world, THING, place(n), collider.clone(), body.clone()).map(drop))
            });
            assert!(rig.log().contains("max_collision_pairs"));
        });
    }
}

#[test]
fn a_step_that_turns_out_crowded_halfway_moves_nothing() {
    let mut config = RoomConfig::default();
    config.limits.max_collision_pairs = 100;
    let mut rig = Rig::new(ALL[2], json!({}), config);
    let round: Vec<_> = (0..250).flat_map(|n| <[f32; 2]>::from((n as f32 / 40.0).sin_cos())).collect();
    let body = rig.add([100.0, 0.0], ball(1.0), json!({"mode": "dynamic"}));
    let before = rig.at(body);
    rig.run(move |world| {
        (0..5).try_for_each(|_| {
            add(world, PAWN, [0.0; 2], json!({"shape": {"hull": round}}), driven()).map(drop)
        })
    });
    assert!(rig.log().contains("max_collision_pairs") && rig.at(body) == before);
}

#[test]
fn a_meshs_parts_count_as_pairs_and_its_memory_as_state() {
    for setup in ALL {
        let mut config = RoomConfig::default();
        (config.limits.max_collision_pairs, config.limits.max_state_bytes) = (100, 1 << 20);
        let mut rig = Rig::new(setup, json!({}), config);
        let saw = setup.surface(&(0..500).map(|n| [n as f32, (n % 2) as f32]).collect::<Vec<_>>());
        let wall = rig.add([0.0, 0.0], saw.clone(), fixed());
        rig.add([250.0, 0.0], ball(200.0), json!({"mode": "dynamic"}));
        assert!(rig.log().contains("max_collision_pairs is 100"));
        for _ in 0..2 {
            let saw = saw.clone();
            rig.run(move |world| {
                let probe = outline(Some(Shape::Ball(200.0)), [250.0, 0.0]);
                assert_error(
                    world.overlaps(&probe, Filter::default()),
                    ErrorCode::QUOTA,
                    "max_collision_pairs",
                );
                let other = add(world, PAWN, [0.0, 999.0], saw.clone(), fixed())?;
                assert_error(
                    (1..64).try_for_each(|number| give(world, other, number, saw.clone())),
                    ErrorCode::QUOTA,
                    "max_state_bytes",
                );
                assert!(world.remove_collider(other, 1)? && !world.remove_collider(wall, 1)?);
                world.delete(other)
            });
        }
    }
}

/// A tree that grows lopsided would overflow the stack, which no guard can catch.
#[test]
fn colliders_that_come_one_at_a_time_in_the_worst_orders_are_all_found() {
    type Order = fn(f32) -> ([f32; 2], f32);
    let orders: [Order; 3] = [|n| ([n * 3.0, 0.0], 1.0), |_| ([0.0; 2], 1.0), |n| ([0.0; 2], 1.0 + n)];
    for order in orders {
        Rig::new(ALL[0], json!({}), RoomConfig::default()).run(move |world| {
            for (at, radius) in (0..30_000).map(|n| order(n as f32)) {
                add(world, PAWN, at, ball(radius), fixed())?;
                world.overlaps(&outline(None, [0.0, 1e6]), Filter::default())?;
            }
            assert_eq!(
                world.overlaps(&outline(Some(Shape::Ball(1e6)), [0.0; 2]), Filter::default())?.len(),
                30_000
            );
            Ok(())
        });
    }
}

fn extreme() -> impl Strategy<Value = f32> {
    prop::sample::select(vec![0.0, 1e-4, -1e-4, 1.0, -1.0, 0.37, 1e3, 1e6, -1e6, 1e9, -1e9])
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn extremes_that_are_allowed_break_no_backend(
        things in prop::collection::vec((0..6usize, 0..4usize, prop::array::uniform16(extreme())), 1..12),
    ) {
        for setup in ALL {
            let mut rig = Rig::new(setup, json!({}), RoomConfig::default());
            for &(shape, mode, n) in &things {
                let shape = [
                    json!({"ball": n[0]}),
                    json!({"box": setup.vector(n[0].abs(), n[1].abs(), n[2].abs())}),
                    json!({"capsule": {"radius": n[0].abs(), "length": n[1].abs()}}),
                    json!({"hull": n[..12]}),
                    json!({"polyline": n[..6]}),
                    json!({"mesh": {"points": n[..12], "triangles": [0, 1, 2, 1, 2, 3]}}),
                ][shape].clone();
                let body = [driven(), fixed(), json!({"fast": true}), json!({"mode": "dynamic", "fast": n[3] > 0.0})][mode].clone();
                let errors: Vec<_> = rig.run(move |world| {
                    let id = spawn(world, THING, [n[12], n[13]])?;
                    let probe = outline(Collider::parse(&json!({"shape": shape}).to_string()).ok().map(|c| c.shape), [n[4], n[5]]);
                    let walk = Walk { up: [0.0, 1.0, 0.0], max_slope: 1.0, step_height: 0.5 };
                    let results = [
                        world.set_body(id, Body::parse(&body.to_string())?),
                        give(world, id, 0, json!({"shape": shape})),
                        world.apply_impulse(id, [n[6], n[7], n[8]], Some([n[9], n[10], n[11]])),
                        world.set(id, AT, &setup.position([n[14], n[15]])),
                        world.cast(&probe, [n[1], n[2], n[3]], Filter::default(), true).map(drop),
                        world.slide(&probe, [n[1], n[2], n[3]], walk, Filter::default()).map(drop),
                    ];
                    Ok(results.into_iter().filter_map(Result::err).collect())
                });
                prop_assert!(errors.iter().all(|error| !error.message.contains("backend failed")), "{errors:?}");
                prop_assert_eq!(rig.log(), "");
                prop_assert!(rig.whole().iter().all(|c| [c.normal, c.point].as_flattened().iter().all(|x| x.is_finite())));
            }
        }
    }
}
