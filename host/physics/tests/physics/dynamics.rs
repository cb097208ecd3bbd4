//! Rigid bodies.

use serde_json::{Value as Json, json};
use tickhost_schema::EntityId;
use tickhost_schema::collision::Phase::{Enter, Exit, Stay};

use crate::support::*;

fn dynamic(more: Json) -> Json {
    with(json!({"mode": "dynamic"}), more)
}

fn floating() -> Json {
    dynamic(json!({"gravity_scale": 0}))
}

fn floor(rig: &mut Rig, more: Json) -> EntityId {
    rig.add([0.0, -0.5], with(rig.setup.block(200.0, 1.0), more), fixed())
}

fn velocity(rig: &Rig, id: EntityId) -> [f32; 2] {
    flat(rig.room.world().velocity(id).unwrap().0)
}

#[test]
fn only_the_rigid_backend_lets_a_body_fall_and_that_is_in_the_same_ticks_changes() {
    all_backends(|rig| {
        let body = rig.add([0.0, 0.0], ball(0.5), dynamic(json!({})));
        rig.ticks(19);
        let share = f32::from(u8::from(rig.setup.rigid));
        assert_near([rig.at(body)[1], velocity(rig, body)[1]], [-5.0 * share, -10.0 * share], 0.05);
        assert_eq!(rig.room.output().changed.contains(&body), rig.setup.rigid);
    });
}

#[test]
fn a_body_comes_to_rest_with_one_enter_and_then_changes_no_more() {
    rigid_backends(|rig| {
        let setup = rig.setup;
        let grounds = [setup.block(20.0, 0.02), setup.surface(&[[-10.0, 0.0], [0.2, 0.0], [10.0, 0.0]])];
        for ground in grounds {
            let ground = rig.add([0.0, 0.0], ground, fixed());
            let body = rig.add([0.0, 3.0], setup.block(1.0, 1.0), dynamic(json!({})));
            let mut phases: Vec<_> = (0..200).flat_map(|_| (rig.tick(), rig.phases(body)).1).collect();
            phases.dedup();
            assert_eq!((phases, &rig.room.output().changed), (vec![Enter, Stay], &vec![]));
            assert_near([rig.at(body)[1], rig.told(body)[0].normal[1]], [0.5, 1.0], 0.03);

            rig.run(move |world| world.delete(ground));
            assert_eq!(rig.phases(body), [Exit]);
            rig.ticks(20);
            assert!(rig.at(body)[1] < -3.0);
            rig.run(move |world| world.delete(body));
        }
    });
}

#[test]
fn a_bounce_within_one_tick_is_a_contact() {
    for height in [5.0, 5.2, 5.4] {
        rigid_backends(|rig| {
            floor(rig, json!({}));
            let body = rig.add(
                [0.0, height + 0.5],
                with(ball(0.5), json!({"restitution": 0.8})),
                dynamic(json!({})),
            );
            let (mut told, mut top) = (Vec::new(), 0.0f32);
            for _ in 0..45 {
                rig.tick();
                told.extend(rig.told(body));
                top = if told.is_empty() { 0.0 } else { top.max(rig.at(body)[1] - 0.5) };
            }
            assert_eq!(told.iter().filter(|contact| contact.phase == Enter).count(), 1);
            assert_near([told[0].normal[1], top / height], [1.0, 0.64], 0.1);
        });
    }
}

#[test]
fn friction_and_damping_slow_a_body() {
    for (friction, damping, expected) in [(0.0, 0.0, 8.0), (0.5, 0.0, 3.0), (0.0, 1.0, 2.95)] {
        rigid_backends(|rig| {
            floor(rig, json!({"friction": friction}));
            let collider = with(rig.setup.block(2.0, 1.0), json!({"friction": friction}));
            let body = rig.add([0.0, 0.5], collider, dynamic(json!({"linear_damping": damping})));
            rig.run(move |world| world.set_velocity(body, [8.0, 0.0, 0.0]));
            rig.ticks(19);
            assert_near(velocity(rig, body), [expected, 0.0], 0.2);
        });
    }
}

#[test]
fn momentum_is_shared_by_mass() {
    rigid_backends(|rig| {
        let light = rig.add([0.0, 0.0], ball(0.5), floating());
        let heavy = rig.add([3.0, 0.0], ball(0.5), with(floating(), json!({"mass": 3})));
        rig.run(move |world| world.apply_impulse(light, [8.0, 0.0, 0.0], None));
        let impulse =
            (0..20).flat_map(|_| (rig.tick(), rig.told(heavy)).1).map(|contact| contact.impulse).sum();
        assert_near([velocity(rig, light)[0], velocity(rig, heavy)[0], impulse], [2.0, 2.0, 6.0], 0.1);
    });
}

#[test]
fn an_impulse_off_centre_turns_a_body_if_its_kind_has_a_rotation() {
    rigid_backends(|rig| {
        let setup = rig.setup;
        let bodies = [(THING, 0.0), (PAWN, 10.0)].map(|(kind, x)| {
            rig.run(move |world| {
                let body =
                    add(world, kind, [x, 0.0], setup.block(3.0, 3.0), with(floating(), json!({"mass": 2})))?;
                world.apply_impulse(body, [0.0, 3.0, 0.0], Some([x + 1.0, 0.0, 0.0])).map(|()| body)
            })
        });
        rig.ticks(18);
        let motions = bodies.map(|body| rig.room.world().velocity(body).unwrap());
        assert_near(
            [motions[0].0[1], motions[0].1[2], motions[1].0[1], motions[1].1[2]],
            [1.5, 1.0, 1.5, 0.0],
            0.01,
        );
        let turn = rig.room.world().get(bodies[0], TURN).unwrap();
        let angle =
            turn.as_vector().map_or_else(|| turn.as_float().unwrap() as f32, |quat| 2.0 * quat[2].asin());
        assert_near([angle], [1.0], 0.01);
    });
}

#[test]
fn a_driven_body_pushes_unless_it_teleports_or_the_layers_differ() {
    for (teleports, mask, pushed) in [(false, 1, true), (true, 1, false), (false, 2, false)] {
        rigid_backends(|rig| {
            let setup = rig.setup;
            let pusher = rig.add([-2.0, 0.0], with(setup.block(1.0, 4.0), json!({"mask": mask})), driven());
            let body = rig.add([0.0, 0.0], ball(0.5), floating());
            rig.ticks(100);
            if teleports {
                rig.run(move |world| world.teleport(pusher, &setup.position([4.0, 0.0])));
            } else {
                (1..=30).for_each(|n| rig.put(pusher, [-2.0 + 0.2 * n as f32, 0.0]));
            }
            assert_eq!((rig.at(pusher), rig.at(body)[0] > 4.9), ([4.0, 0.0], pushed), "{:?}", rig.at(body));
        });
    }
}

#[test]
fn a_teleported_body_keeps_its_velocity() {
    rigid_backends(|rig| {
        let (setup, body) = (rig.setup, rig.add([0.0, 0.0], ball(0.5), floating()));
        rig.run(move |world| world.set_velocity(body, [2.0, 0.0, 0.0]));
        rig.run(move |world| world.teleport(body, &setup.position([100.0, 7.0])));
        assert_near(rig.at(body), [100.1, 7.0], 0.001);
    });
}

#[test]
fn a_fast_dynamic_bullet_passes_a_trigger_and_hits_a_thin_wall_exactly_once() {
    for (wall, start) in (0..40).map(|n| ([fixed(), driven()][n % 2].clone(), (n / 2) as f32 * -1.6667)) {
        rigid_backends(|rig| {
            let setup = rig.setup;
            let gate =
                rig.add([150.0, 0.0], with(setup.block(0.01, 10.0), json!({"trigger": true})), fixed());
            let wall = rig.add([250.0, 0.0], setup.block(0.01, 10.0), wall.clone());
            let bullet = rig.add([start, 0.0], ball(0.1), with(floating(), json!({"fast": true})));
            rig.run(move |world| world.set_velocity(bullet, [2000.0, 0.0, 0.0]));
            let told: Vec<_> = (0..10).flat_map(|_| (rig.tick(), rig.told(bullet)).1).collect();
            let hits: Vec<_> =
                told.iter().filter(|contact| contact.phase == Enter).map(|contact| contact.other).collect();
            assert_eq!(hits, [gate, wall]);
            assert!(rig.at(bullet)[0] < 250.0, "from {start} to {:?}", rig.at(bullet));
        });
    }
}

#[test]
fn a_body_stops_at_the_edge_of_the_world() {
    rigid_backends(|rig| {
        let body = rig.add([999_990_000.0, 0.0], ball(0.5), floating());
        rig.run(move |world| world.set_velocity(body, [90_000.0, 0.0, 0.0]));
        rig.ticks(20);
        assert!(rig.at(body)[0] <= 1e9 && velocity(rig, body) == [0.0; 2] && rig.log().is_empty());
    });
}

#[test]
fn a_body_with_no_rotation_does_not_spin() {
    rigid_backends(|rig| {
        let setup = rig.setup;
        let bystander = rig.add([0.0, 2.0], ball(0.5), floating());
        let bar = rig.run(move |world| add(world, PAWN, [0.0, 0.0], setup.block(6.0, 0.5), floating()));
        rig.run(move |world| world.set_spin(bar, [0.0, 0.0, 5.0]));
        rig.ticks(20);
        assert_eq!(rig.at(bystander), [0.0, 2.0]);
    });
}

#[test]
fn a_driven_body_pushes_also_while_its_collider_changes() {
    rigid_backends(|rig| {
        let setup = rig.setup;
        let (pusher, body) =
            (rig.add([-2.0, 0.0], ball(1.0), driven()), rig.add([0.0, 0.0], ball(0.5), floating()));
        for n in 1..=4 {
            rig.run(move |world| {
                world.set(pusher, AT, &setup.position([-2.0 + 0.4 * n as f32, 0.0]))?;
                give(world, pusher, 0, setup.block(2.0, 2.0 + n as f32))
            });
        }
        assert!(velocity(rig, body)[0] > 7.0, "{:?}", velocity(rig, body));
    });
}
