//! What can't be made, and what is too much.

use rand::{RngExt, SeedableRng};
use tickhost_maps::*;

use crate::support::*;

fn assert_exceeds(limit: &str, result: Result<Terrain, TerrainError>) {
    let error = result.map(drop).unwrap_err();
    assert!(error.is_limit && error.message.contains(limit), "{error}");
}

#[test]
fn a_map_that_is_not_orthogonal_says_what_it_is_good_for() {
    let error =
        build(&make!(Map { orientation: Orientation::Isometric }), &TerrainPlan::default()).unwrap_err();
    assert!(
        !error.is_limit && error.message.starts_with("it is isometric, and walls and paths can be made only")
    );
}

#[test]
fn too_much_of_anything_names_its_limit() {
    let (all, dots) = (plan(Choice::default()), map(vec![values("Walls", &["1.1"])]));
    assert_exceeds("max_grid_cells", build(&dots, &make!(TerrainPlan { cell_size: Some(1e-30) })));
    assert_exceeds(
        "max_wall_points",
        Terrain::build(&dots, &all, &make!(TerrainLimits { max_wall_points: 7 })),
    );

    let bars = (0..400)
        .flat_map(|at| [[900.0, 1.0], [1.0, 900.0]].map(|size| rectangle([at as f32 * 2.0; 2], size)));
    assert_exceeds("max_wall_points", build(&map(vec![objects(bars)]), &all));

    let sheets = map(vec![objects(vec![rectangle([0.0; 2], [1e5; 2]); 5000])]);
    let fine = make!(TerrainPlan { cell_size: Some(0.05), blocked: vec![Choice::default()] });
    assert_exceeds("max_terrain_work", build(&sheets, &fine));
    assert_exceeds(
        "pixels of the origin",
        build(&map(vec![objects([rectangle([1e30; 2], [1.0; 2])])]), &all),
    );
}

#[test]
fn odd_numbers_give_sound_loops_or_an_error() {
    let odd = [f32::MAX, -2e6, 2e6, 1e-40, 0.0, -3.0, 0.004, 16.0, 16.0, 40.0, 7.3, 25.0];
    let random = &mut Random::seed_from_u64(0);
    let mut built = 0;
    for round in 0..10_000 {
        let [a, b, c, d, e] = [(); 5].map(|()| [(); 2].map(|()| odd[random.random_range(0..odd.len())]));
        let sort =
            [ShapeSort::Rectangle, ShapeSort::Capsule, ShapeSort::Polygon, ShapeSort::Polyline][round % 4];
        let shape = make!(Shape { sort: sort, centre: a, size: b, rotation: c[0], points: vec![a, b, c, d] });
        let mut map = map(vec![values("Cells", &["1"]), tiles("Walls", &["01"]), objects([shape])]);
        let layer = &mut map.levels[0].layers[round % 3];
        (layer.origin, layer.cell_size) = (d, e);
        if let Ok(terrain) = build(&map, &plan(Choice::default())) {
            built += 1;
            assert!(
                terrain.outlines[0].iter().all(|points| points.len() >= 3 && points.first() != points.last())
            );
        }
    }
    assert!(built > 1000);
}

#[test]
fn a_tight_bundle_of_crossing_edges_is_too_much_but_a_heap_of_rocks_is_not() {
    let (all, random) = (plan(Choice::default()), &mut Random::seed_from_u64(0));
    let mut near = |at: f32, spread: f32| [(); 2].map(|()| at + random.random_range(0.0..spread));
    let slivers = objects((0..100).map(|_| polygon(&[0.0, 5000.0, 2500.0].map(|at| near(at, 0.05)))));
    assert_exceeds("max_terrain_work", build(&map(vec![slivers]), &all));
    let rock =
        |_| make!(Shape { sort: ShapeSort::Ellipse, centre: near(0.0, 2000.0), size: near(20.0, 60.0) });
    assert!(build(&map(vec![objects((0..2000).map(rock))]), &all).is_ok());
}
