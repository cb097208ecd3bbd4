//! Overlaps and casts.

use serde_json::json;
use tickhost_physics::Filter;
use tickhost_room::Found;
use tickhost_schema::EntityId;
use tickhost_schema::collision::Shape;

use crate::support::*;

fn ids(found: Vec<Found>) -> Vec<EntityId> {
    found.iter().map(|found| found.entity).collect()
}

#[test]
fn a_ray_finds_all_in_order_or_the_nearest() {
    all_backends(|rig| {
        let [far, near, middle] = [(9.0, fixed()), (3.0, driven()), (6.0, driven())]
            .map(|(x, body)| rig.add([x, 0.0], ball(1.0), body));
        for all in [true, false] {
            let hits = rig.run(move |world| {
                world.cast(&outline(None, [0.0, 0.0]), [10.0, 0.0, 0.0], Filter::default(), all)
            });
            let expected = [(near, 0.2), (middle, 0.5), (far, 0.8)];
            assert_eq!(
                hits.iter().map(|hit| (hit.entity, hit.fraction)).collect::<Vec<_>>(),
                expected[..if all { 3 } else { 1 }]
            );
            assert_eq!(
                (hits[0].normal, hits[0].point, hits[0].kind),
                ([-1.0, 0.0, 0.0], [2.0, 0.0, 0.0], THING)
            );
            rig.ticks(70);
        }
    });
}

#[test]
fn a_shape_cast_meets_what_a_ray_misses_and_not_what_it_leaves() {
    all_backends(|rig| {
        let setup = rig.setup;
        let ledge = rig.add([0.0, 0.0], setup.surface(&[[6.0, 0.5], [6.0, 5.0]]), fixed());
        rig.add([-1.5, 0.0], ball(1.0), driven());
        let cast = |rig: &mut Rig, shape| {
            rig.run(move |world| {
                world.cast(&outline(shape, [0.0, 0.0]), [10.0, 0.0, 0.0], Filter::default(), true)
            })
        };
        assert_eq!(cast(rig, None), []);
        let [hit] = cast(rig, Some(Shape::Box(setup.vector(2.0, 2.0, 2.0))))[..] else { panic!() };
        assert_eq!(hit.entity, ledge);
        assert_near([hit.fraction, hit.normal[0], hit.point[0]], [0.5, -1.0, 6.0], 0.01);
    });
}

#[test]
fn a_filter_picks_layers_triggers_and_entities() {
    all_backends(|rig| {
        let extras = [json!({}), json!({"layer": "b", "mask": 0}), json!({"trigger": true})];
        let [a, b, trigger] = extras.map(|extra| rig.add([0.0, 0.0], with(ball(1.0), extra), driven()));
        let mask = rig.room.world().layer("b").unwrap();
        let mut find = |filter| ids(rig.run(move |world| world.overlaps(&outline(None, [0.5, 0.0]), filter)));
        assert_eq!(find(Filter::default()), [a, b]);
        assert_eq!(find(Filter { mask, ..Filter::default() }), [b]);
        assert_eq!(find(Filter { triggers: true, ignore: a, ..Filter::default() }), [b, trigger]);
    });
}

#[test]
fn a_query_sees_what_the_game_did_earlier_in_the_tick() {
    all_backends(|rig| {
        let setup = rig.setup;
        let old = rig.add([50.0, 0.0], ball(1.0), driven());
        rig.ticks(70);
        rig.run(move |world| {
            let here = |world: &mut tickhost_room::World| {
                world.overlaps(&outline(Some(Shape::Ball(1.0)), [0.0, 0.0]), Filter::default()).map(ids)
            };
            assert_eq!(here(world)?, []);
            world.set(old, AT, &setup.position([1.5, 0.0]))?;
            assert_eq!(here(world)?, [old]);
            let new = spawn(world, BULLET, [0.0, 0.0])?;
            assert_eq!(here(world)?, [old, new]);
            give(world, old, 0, ball(0.25))?;
            assert_eq!(here(world)?, [new]);
            world.delete(new)?;
            assert_eq!(here(world)?, []);
            Ok(())
        });
    });
}

#[test]
fn a_fine_round_hull_keeps_its_shape() {
    all_backends(|rig| {
        let setup = rig.setup;
        let count = if setup.dimensions == 2 { 256 } else { 128 };
        let corner = |n: u32| {
            let (y, x) = (n as f32 * std::f32::consts::TAU / count as f32).sin_cos();
            [setup.vector(x, y, -1.0), setup.vector(x, y, 1.0)][..usize::from(setup.dimensions) - 1].concat()
        };
        let points: Vec<_> = (0..count).flat_map(corner).collect();
        rig.add(
            [0.0, 0.0],
            json!({"shape": {"hull": points}}),
            json!({"mode": "dynamic", "gravity_scale": 0}),
        );
        let hits =
            rig.run(|world| world.cast(&outline(None, [3.0, 4.0]), [0.0; 3], Filter::default(), false));
        assert_near([hits[0].fraction], [0.8], 0.001);
    });
}
