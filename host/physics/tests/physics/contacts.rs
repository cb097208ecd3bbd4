//! Who touches whom, and what each is told.

use std::f32::consts::FRAC_PI_2;

use serde_json::json;
use tickhost_room::RoomConfig;
use tickhost_schema::collision::Phase::{Enter, Exit, Stay};

use crate::support::*;

#[test]
fn each_side_gets_the_normal_that_pushes_it_away_and_the_depth() {
    all_backends(|rig| {
        let right = rig.add([2.0, 0.0], ball(1.5), driven());
        let left = rig.add([0.0, 0.0], ball(1.5), driven());
        let ([mine], [theirs]) = (&rig.told(left)[..], &rig.told(right)[..]) else { panic!() };
        assert_eq!(
            (mine.other, mine.normal, mine.depth, mine.point),
            (right, [-1.0, 0.0, 0.0], 1.0, [1.0, 0.0, 0.0])
        );
        assert_eq!(
            (theirs.other, theirs.normal, theirs.depth, theirs.trigger),
            (left, [1.0, 0.0, 0.0], 1.0, false)
        );
        assert_eq!(rig.whole(), [*theirs]);
    });
}

#[test]
fn a_contact_enters_stays_however_long_nothing_moves_and_exits() {
    for (trigger, body) in [(false, driven()), (true, driven()), (true, fixed())] {
        all_backends(|rig| {
            let zone = rig.add([0.0, 0.0], with(ball(1.0), json!({"trigger": trigger})), body.clone());
            let visitor = rig.add([5.0, 0.0], ball(1.0), driven());
            rig.ticks(70);
            rig.put(visitor, [1.0, 0.0]);
            assert_eq!((rig.phases(zone), rig.told(visitor)[0].trigger), (vec![Enter], trigger));
            for _ in 0..70 {
                rig.tick();
                assert_eq!([rig.phases(zone), rig.phases(visitor)], [[Stay], [Stay]]);
            }
            rig.put(zone, [-5.0, 0.0]);
            assert_eq!([rig.phases(zone), rig.phases(visitor)], [[Exit], [Exit]]);
            rig.tick();
            assert_eq!(rig.whole(), []);
        });
    }
}

#[test]
fn both_masks_must_match() {
    for (mask, contacts) in [(0b001, 1), (0b110, 0)] {
        all_backends(|rig| {
            rig.add([0.0, 0.0], with(ball(1.0), json!({"layer": 0b001, "mask": 0b010})), driven());
            rig.add([1.0, 0.0], with(ball(1.0), json!({"layer": 0b010, "mask": mask})), driven());
            assert_eq!(rig.whole().len(), contacts);
        });
    }
}

#[test]
fn the_matrix_is_symmetric_and_leaves_out_the_rest() {
    for setup in ALL {
        let mut rig = Rig::new(setup, json!({"pairs": [["b", "a"], ["c", "c"]]}), RoomConfig::default());
        for layer in ["a", "a", "b", "c", "c"] {
            rig.add([0.0, 0.0], with(ball(1.0), json!({"layer": layer})), driven());
        }
        let pairs: Vec<_> = rig.whole().iter().map(|contact| (contact.entity.0, contact.other.0)).collect();
        assert_eq!(pairs, [(1, 3), (2, 3), (4, 5)]);
    }
}

#[test]
fn a_partner_that_goes_in_any_way_gives_exactly_one_exit() {
    for (way, wait) in (0..3).flat_map(|way| [(way, 0), (way, 70)]) {
        all_backends(|rig| {
            let me = rig.add([0.0, 0.0], with(ball(1.0), json!({"mask": "a"})), driven());
            let partner = rig.run(|world| add(world, PAWN, [1.0, 0.0], ball(1.0), driven()));
            rig.ticks(wait);
            rig.run(move |world| match way {
                0 => world.delete(partner),
                1 => give(world, partner, 0, with(ball(1.0), json!({"layer": "b"}))),
                _ => world.remove_collider(partner, 0).map(|had| assert!(had)),
            });
            let [exit] = rig.told(me)[..] else { panic!("{:?}", rig.told(me)) };
            assert_eq!((exit.phase, exit.other, exit.other_kind, exit.depth), (Exit, partner, PAWN, 0.0));
            rig.tick();
            assert_eq!(rig.whole(), []);
        });
    }
}

#[test]
fn colliders_have_offsets_and_turn_with_their_entity() {
    all_backends(|rig| {
        let setup = rig.setup;
        let post = rig.add([0.0, 5.0], ball(1.0), driven());
        let hand = rig.add([0.0, 0.0], ball(0.5), driven());
        let turned = if setup.dimensions == 2 { json!(FRAC_PI_2) } else { json!([0.0, 0.0, 1.0, 1.0]) };
        let blade = json!({"shape": {"capsule": {"radius": 0.25, "length": 4}}, "rotation": turned, "offset": setup.vector(2.0, 0.0, 0.0)});
        rig.run(move |world| give(world, hand, 7, blade));
        assert_eq!(rig.whole(), []);
        rig.run(move |world| world.set(hand, TURN, &setup.rotation(FRAC_PI_2)));
        let [hit] = rig.told(post)[..] else { panic!() };
        assert_eq!((hit.collider, hit.other_collider), (0, 7));
        assert_near([hit.normal[1], hit.depth], [1.0, 0.25], 0.01);
    });
}

#[test]
fn every_shape_bears_every_convex_one() {
    all_backends(|rig| {
        let setup = rig.setup;
        let corners = |half: f32, top: f32| -> Vec<f32> {
            (0..8)
                .flat_map(|n| {
                    setup.vector([-half, half][n % 2], [top, -1.0][n / 2 % 2], [-half, half][n / 4])
                })
                .collect()
        };
        let (heights, columns) =
            if setup.dimensions == 2 { (vec![1; 3], None) } else { (vec![1; 9], Some(3)) };
        let terrain = json!({"height_field": {"heights": heights, "columns": columns, "spacing": 4}});
        let convex = [
            ball(1.0),
            setup.block(2.0, 2.0),
            json!({"shape": {"capsule": {"radius": 0.5, "length": 1}}}),
            json!({"shape": {"capsule": {"radius": 1, "length": 0}}}),
            json!({"shape": {"hull": corners(2.0, 1.0)}}),
        ];
        let scenery = [
            setup.surface(&[[-5.0, 1.0], [0.3, 1.0], [5.0, 1.0]]),
            json!({"shape": terrain, "offset": setup.vector(-3.0, 0.0, -3.5)}),
        ];
        for below in convex.iter().chain(&scenery) {
            let floor = rig.add([0.0, 0.0], below.clone(), fixed());
            for above in &convex {
                let load = rig.add([0.0, 1.9], above.clone(), driven());
                let [contact] = rig.told(load)[..] else { panic!("{above} on {below}") };
                assert_near([contact.normal[0], contact.normal[1], contact.depth], [0.0, 1.0, 0.1], 0.03);
                rig.put(load, [0.0, 2.1]);
                assert_eq!(rig.phases(load), [Exit], "{above} over {below}");
                rig.run(move |world| world.delete(load));
            }
            rig.run(move |world| world.delete(floor));
        }
    });
}

#[test]
fn scenery_never_meets_scenery_but_wakes_what_it_lands_on() {
    all_backends(|rig| {
        let sleeper = rig.add([0.0, 0.0], ball(1.0), driven());
        rig.ticks(70);
        rig.run(|world| (0..2).try_for_each(|_| add(world, PAWN, [1.0, 0.0], ball(1.0), fixed()).map(drop)));
        assert_eq!((rig.phases(sleeper), rig.whole().len()), (vec![Enter, Enter], 2));
    });
}

#[test]
fn a_kind_hears_only_its_phases_and_the_dead_hear_nothing() {
    all_backends(|rig| {
        let thing = rig.add([0.0, 0.0], with(ball(1.0), json!({"trigger": true})), driven());
        let bullet = rig.run(|world| spawn(world, BULLET, [0.0, 0.0]));
        assert_eq!(rig.phases(bullet), [Enter]);
        rig.tick();
        assert_eq!([rig.phases(thing), rig.phases(bullet)], [vec![Stay], vec![]]);

        rig.script.lock().unwrap().ruthless = true;
        let second = rig.run(|world| spawn(world, BULLET, [0.5, 0.0]));
        assert_eq!((rig.phases(thing), rig.phases(second)), (vec![Stay, Enter], vec![]));
        rig.tick();
        assert_eq!(rig.phases(thing), [Exit, Exit]);
    });
}

#[test]
fn a_bullet_hits_a_thin_wall_exactly_once_and_stops_there() {
    for wall in 0..3 {
        all_backends(|rig| {
            let setup = rig.setup;
            let (shape, body) = match wall {
                0 => (setup.block(0.01, 10.0), fixed()),
                1 => (setup.block(0.01, 10.0), driven()),
                _ => (setup.surface(&[[0.0, -5.0], [0.0, 5.0]]), fixed()),
            };
            let (wall, behind) =
                (rig.add([250.0, 0.0], shape, body), rig.add([260.0, 0.0], ball(1.0), driven()));
            let bullet = rig.run(|world| spawn(world, BULLET, [0.0, 0.0]));
            let mut hits = Vec::new();
            for _ in 0..10 {
                rig.put(bullet, [rig.at(bullet)[0] + 100.0, 0.0]);
                hits.extend(rig.told(bullet));
                assert_eq!(rig.told(behind), []);
            }
            let [hit] = hits[..] else { panic!("{hits:?}") };
            assert_eq!(hit.other, wall);
            assert_near([hit.normal[0], hit.point[0], rig.at(bullet)[0]], [-1.0, 250.0, 249.9], 0.02);
        });
    }
}

#[test]
fn a_fast_body_is_swept_from_where_it_was_made_but_not_across_a_teleport() {
    all_backends(|rig| {
        let setup = rig.setup;
        let gate = rig.add([50.0, 0.0], with(setup.block(0.01, 10.0), json!({"trigger": true})), fixed());
        let bullet = rig.run(move |world| {
            let bullet = spawn(world, BULLET, [0.0, 0.0])?;
            world.set(bullet, AT, &setup.position([100.0, 0.0])).map(|()| bullet)
        });
        assert_eq!((rig.phases(gate), rig.at(bullet)), (vec![Enter], [100.0, 0.0]));
        rig.run(move |world| world.teleport(bullet, &setup.position([0.0, 0.0])));
        assert_eq!(rig.phases(gate), [Exit]);
    });
}

#[test]
fn two_fast_bodies_meet_where_their_ways_cross_in_time() {
    for (start, meets) in [(-50.0, true), (-20.0, false)] {
        all_backends(|rig| {
            let setup = rig.setup;
            let [across, up] = rig.run(move |world| {
                Ok([spawn(world, BULLET, [-50.0, 0.0])?, spawn(world, BULLET, [0.0, start])?])
            });
            rig.run(move |world| {
                world.set(across, AT, &setup.position([50.0, 0.0]))?;
                world.set(up, AT, &setup.position([0.0, start + 100.0]))
            });
            assert_eq!(rig.told(up).len(), usize::from(meets));
            assert_near(rig.at(across), [if meets { -0.14 } else { 50.0 }, 0.0], 0.02);
        });
    }
}

#[test]
fn a_shot_at_point_blank_range_hits_and_flies_on() {
    all_backends(|rig| {
        let (setup, target) = (rig.setup, rig.add([0.0, 0.0], ball(1.0), driven()));
        let bullet = rig.run(move |world| {
            let bullet = spawn(world, BULLET, [0.5, 0.0])?;
            world.set(bullet, AT, &setup.position([100.0, 0.0])).map(|()| bullet)
        });
        assert_eq!((rig.phases(target), rig.at(bullet)), (vec![Enter], [100.0, 0.0]));
    });
}

#[test]
fn the_way_that_a_fast_body_went_without_a_collider_does_not_count_later() {
    all_backends(|rig| {
        let wall = rig.add([50.0, 0.0], ball(1.0), fixed());
        let bullet = rig.run(|world| spawn(world, BULLET, [0.0, 0.0]));
        rig.run(move |world| world.remove_collider(bullet, 0));
        rig.put(bullet, [100.0, 0.0]);
        rig.run(move |world| give(world, bullet, 0, ball(0.1)));
        assert_eq!((rig.phases(wall), rig.at(bullet)), (vec![], [100.0, 0.0]));
    });
}
