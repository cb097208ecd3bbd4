//! The points of a path can be walked.

use rand::{RngExt, SeedableRng};
use tickhost_maps::*;

use crate::support::*;

/// The least distance to a closed cell, measured every quarter of a pixel.
fn clearance(grid: &Grid, from: Point, to: Point) -> f32 {
    let samples = ((to[0] - from[0]).hypot(to[1] - from[1]) * 4.0) as u32 + 1;
    let distances = (0..=samples).flat_map(|sample| {
        let at = [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * sample as f32 / samples as f32);
        let [x, y] = grid.cell_at(at);
        (0..9).map(move |near| [x + near % 3 - 1, y + near / 3 - 1]).filter(|&cell| !grid.is_open(cell)).map(
            move |cell| {
                let [x, y] =
                    [0, 1].map(|axis| ((grid.centre_of(cell)[axis] - at[axis]).abs() - 8.0).max(0.0));
                x.hypot(y)
            },
        )
    });
    distances.fold(16.0, f32::min)
}

#[test]
fn a_walker_keeps_its_radius_from_closed_cells() {
    for seed in 0..600 {
        let random = &mut Random::seed_from_u64(seed);
        let mut grid = Grid::new([0.0; 2], [16.0; 2], [-3; 2], [14; 2]);
        scatter(&mut grid, seed as u32 % 50, false, random);
        let radius = random.random_range(0.5..8.0);
        let [from, to] = [(); 2].map(|()| {
            loop {
                let point =
                    grid.centre_of(any_cell(&grid, random)).map(|at| at + random.random_range(-7.9..7.9));
                if clearance(&grid, point, point) >= radius {
                    break point;
                }
            }
        });
        let room = clearance(&grid, from, to);
        assert!(
            grid.is_clear(from, to, radius) == (room > radius) || (room - radius).abs() < 0.15,
            "seed {seed}"
        );
        let [rough, smooth] = [false, true].map(|smooth| {
            grid.find_path(
                from,
                to,
                &make!(Search { diagonals: seed % 2 == 0, smooth: smooth, radius: radius }),
            )
        });
        assert!(smooth.length <= rough.length + 1e-6);
        for path in [rough, smooth] {
            assert_eq!(path.outcome == Outcome::Found, path.points.last() == Some(&to));
            for (&a, &b) in [from].iter().chain(&path.points).zip(&path.points) {
                assert!(clearance(&grid, a, b) > radius - 0.05, "seed {seed}: {a:?} to {b:?}");
            }
        }
    }
}

#[test]
fn a_disc_fits_a_corridor_exactly_but_nothing_slips_between_corners() {
    let corridor = grid(&["###", "...", "###"]);
    assert_eq!([8.0, 8.1].map(|radius| corridor.is_clear([8.0, 24.0], [40.0, 24.0], radius)), [true, false]);
    let pinch = grid(&[".#", "#."]);
    assert!(!pinch.is_clear([8.0; 2], [24.0; 2], 0.0));
    assert_eq!(pinch.find_path([8.0; 2], [24.0; 2], &Search::default()).outcome, Outcome::Unreachable);
}

#[test]
fn smoothing_that_runs_out_leaves_the_rest_as_it_was() {
    let grid = Grid::new([0.0; 2], [1.0; 2], [0; 2], [50; 2]);
    let find = |smooth, steps| {
        grid.find_path(
            [0.5; 2],
            [49.5, 40.5],
            &make!(Search { diagonals: false, smooth: smooth, max_steps: steps }),
        )
    };
    let rough = find(false, 10_000);
    let partly = find(true, rough.steps + 100);
    assert_eq!(find(true, 10_000).points, [[49.5, 40.5]]);
    assert!(partly.outcome == Outcome::Found && rough.points.ends_with(&partly.points));
    assert!((2..rough.points.len()).contains(&partly.points.len()));
}

#[test]
fn a_chaser_comes_up_to_a_shut_door_and_goes_through_an_open_one() {
    let mut grid = grid(&["....#..", "....#..", "....#.."]);
    for diagonals in [true, false] {
        let path = grid.find_path([8.0; 2], [104.0, 24.0], &make!(Search { diagonals: diagonals }));
        assert_eq!((path.outcome, path.points.last()), (Outcome::Unreachable, Some(&[56.0, 24.0])));
    }
    grid.set_open([4, 1], true);
    assert_eq!(grid.find_path([8.0, 24.0], [104.0, 24.0], &Search::default()).points, [[104.0, 24.0]]);
}

#[test]
fn a_start_in_a_closed_cell_steps_out_on_the_nearer_side() {
    let grid = grid(&[".#.", "..."]);
    assert_eq!(grid.find_path([18.0, 4.0], [40.0, 24.0], &Search::default()).points[0], [8.0, 8.0]);
    assert_eq!(grid.find_path([-99.0, 4.0], [40.0, 24.0], &Search::default()).outcome, Outcome::Unreachable);
}

#[test]
fn a_box_gives_the_cells_that_it_overlaps() {
    let grid = Grid::new([0.0; 2], [16.0; 2], [-2; 2], [4; 2]);
    let under = |min, max| grid.cells_under(min, max).collect::<Vec<_>>();
    assert_eq!(under([-16.001, 0.0], [0.001, 16.0]), [[-1, 0]]);
    assert_eq!(under([15.0, 1.0], [99.0, 2.0]), [[0, 0], [1, 0]]);
    assert_eq!(under([16.0; 2], [16.0; 2]), [[1, 1]]);
    assert_eq!(under([f32::NEG_INFINITY; 2], [f32::INFINITY; 2]).len(), 16);
    assert_eq!(under([f32::NAN; 2], [9.0; 2]).len(), 0);
}

#[test]
fn no_number_upsets_a_grid() {
    let odd = [f32::NAN, f32::INFINITY, f32::MIN, f32::MAX, 1e-40, 0.0, -1.0, 1.0, 2.5];
    let random = &mut Random::seed_from_u64(0);
    for round in 0..50_000 {
        let [origin, cell_size, from, to, [radius, _]] =
            [(); 5].map(|()| [(); 2].map(|()| odd[random.random_range(0..9)]));
        let (origin, cell_size) = if round % 2 == 0 { (origin, cell_size) } else { ([0.0; 2], [1.0; 2]) };
        let grid = Grid::new(origin, cell_size, [-1; 2], [round % 5, 4]);
        let search = make!(Search { diagonals: round % 3 == 0, smooth: true, radius: radius });
        assert!(grid.find_path(from, to, &search).steps < 200);
        assert!(grid.cells_under(from, to).all(|cell| grid.is_open(cell)));
        assert!(!grid.is_clear(from, [f32::NAN; 2], radius));
    }
}
