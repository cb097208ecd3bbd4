//! Sliding.

use tickhost_physics::{Filter, Walk};
use tickhost_room::Slide;
use tickhost_schema::EntityId;
use tickhost_schema::collision::Shape;

use crate::support::*;

const UPRIGHT: Walk = Walk { up: [0.0, 1.0, 0.0], max_slope: 1.0, step_height: 0.4 };

/// Each is 2 high, so it stands at a height of 1.
fn figures(setup: Setup) -> [Shape; 2] {
    [Shape::Capsule { radius: 0.5, length: 1.0 }, Shape::Box(setup.vector(1.0, 2.0, 1.0))]
}

/// Every stride's result.
fn walk(
    rig: &mut Rig,
    shape: &Shape,
    from: [f32; 2],
    [x, y]: [f32; 2],
    strides: usize,
    walk: Walk,
) -> Vec<Slide> {
    let mut figure = outline(Some(shape.clone()), from);
    rig.run(move |world| {
        let stride = |_| {
            world
                .slide(&figure, [x, y, 0.0], walk, Filter::default())
                .inspect(|slide| figure.position = slide.position)
        };
        (0..strides).map(stride).collect()
    })
}

fn end(slides: &[Slide]) -> [f32; 2] {
    flat(slides.last().unwrap().position)
}

#[test]
fn seen_from_above_it_slides_along_a_wall_and_stops_in_a_corner() {
    all_backends(|rig| {
        let setup = rig.setup;
        let wall = rig.add([0.0, 0.0], setup.surface(&[[5.0, -50.0], [5.0, 20.0], [-50.0, 20.0]]), fixed());
        let slides = walk(rig, &Shape::Ball(1.0), [0.0, 0.0], [10.0, 10.0], 3, Walk::default());
        assert_near(flat(slides[0].position), [4.0, 10.0], 0.05);
        assert_eq!((slides[0].hits[0].entity, slides[0].ground), (wall, EntityId::NONE));
        assert_near(end(&slides), [4.0, 19.0], 0.05);
    });
}

#[test]
fn it_lands_and_crosses_seams_at_full_speed() {
    all_backends(|rig| {
        let setup = rig.setup;
        (0..30).for_each(|n| _ = rig.add([n as f32, -0.5], setup.block(1.0, 1.0), fixed()));
        for shape in figures(setup) {
            let slides = walk(rig, &shape, [0.0, 1.5], [0.25, -0.2], 100, UPRIGHT);
            assert!(
                slides[0].ground == EntityId::NONE
                    && slides[3..].iter().all(|slide| slide.ground != EntityId::NONE)
            );
            assert_near(end(&slides), [25.0, 1.0], 0.05);
        }
    });
}

#[test]
fn it_climbs_a_low_step_and_not_a_high_one() {
    for (height, expected) in [(0.3, [10.0, 1.3]), (0.6, [4.5, 1.0])] {
        all_backends(|rig| {
            let setup = rig.setup;
            rig.add([0.0, -0.5], setup.block(100.0, 1.0), fixed());
            rig.add([15.0, height / 2.0], setup.block(20.0, height), fixed());
            for shape in figures(setup) {
                let [x, y] = end(&walk(rig, &shape, [0.0, 1.01], [0.1, -0.1], 100, UPRIGHT));
                assert_near([x / 10.0, y], [expected[0] / 10.0, expected[1]], 0.03);
            }
        });
    }
}

#[test]
fn slopes_are_the_same_from_either_side() {
    for side in [1.0, -1.0] {
        all_backends(|rig| {
            let setup = rig.setup;
            let points = [[-5.0, 0.0], [2.0, 0.0], [12.0, 5.0], [14.0, 15.0]].map(|[x, y]| [x * side, y]);
            rig.add([0.0, 0.0], setup.surface(&points), fixed());
            for shape in figures(setup) {
                let up = walk(rig, &shape, [0.0, 1.01], [0.2 * side, -0.1], 150, UPRIGHT);
                assert_near(end(&up), [11.55 * side, 5.95], 0.2);
                let down = walk(rig, &shape, end(&up), [-0.5 * side, -0.01], 12, UPRIGHT);
                assert!(down.iter().all(|slide| slide.ground != EntityId::NONE), "{down:?}");
                assert_near(end(&walk(rig, &shape, end(&down), [0.0, -0.3], 30, UPRIGHT)), end(&down), 0.02);
            }
        });
    }
}

#[test]
fn it_jumps_bumps_its_head_and_leaves_what_it_starts_in() {
    all_backends(|rig| {
        let setup = rig.setup;
        rig.add([0.0, -0.5], setup.block(100.0, 1.0), fixed());
        let ceiling = rig.add([0.0, 4.5], setup.block(100.0, 1.0), driven());
        for shape in figures(setup) {
            let [jump] = &walk(rig, &shape, [0.0, 1.01], [0.0, 9.0], 1, UPRIGHT)[..] else { panic!() };
            assert_eq!((jump.ground, jump.hits[0].entity), (EntityId::NONE, ceiling));
            assert_near(flat(jump.position), [0.0, 3.0], 0.03);
            assert_near(end(&walk(rig, &shape, [0.0, 0.7], [0.0, 0.0], 1, UPRIGHT)), [0.0, 1.0], 0.03);
        }
    });
}
