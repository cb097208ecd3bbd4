//! Lengths are the least possible.

use std::path::PathBuf;

use pathfinding::prelude::dijkstra;
use rand::{RngExt, SeedableRng};
use tickhost_maps::*;

use crate::support::*;

#[test]
fn lengths_equal_the_published_optimum() {
    let beside = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../../shared/maps");
    let folder = std::env::var_os("TICKHOST_SHARED_MAPS").map_or_else(beside, PathBuf::from).join("movingai");
    if !folder.is_dir() {
        return eprintln!("skipped: there is no {}", folder.display());
    }
    let [map, rows] =
        ["arena.map", "arena.map.scen"].map(|name| std::fs::read_to_string(folder.join(name)).unwrap());
    let grid = grid(&map.lines().skip(4).collect::<Vec<_>>());
    assert!(rows.lines().count() > 100);
    for row in rows.lines().skip(1) {
        let numbers: Vec<f64> = row.split('\t').skip(4).map(|number| number.parse().unwrap()).collect();
        let [from, to] = [0, 2].map(|at| grid.centre_of([numbers[at] as i32, numbers[at + 1] as i32]));
        let path = grid.find_path(from, to, &Search::default());
        assert_eq!(path.outcome, Outcome::Found, "{row}");
        assert!((path.length / 16.0 - numbers[4]).abs() < 1e-4, "{row}: {path:?}");
    }
}

fn least_length(grid: &Grid, from: Cell, to: Cell, diagonals: bool) -> Option<f64> {
    let [width, height] = grid.cell_size().map(f64::from);
    let successors = |&[x, y]: &Cell| {
        let moves =
            (0..9).map(|at| [at % 3 - 1, at / 3 - 1]).filter(move |&[dx, dy]| diagonals || dx * dy == 0);
        moves
            .filter(move |&[dx, dy]| {
                [[x + dx, y + dy], [x + dx, y], [x, y + dy]].iter().all(|&at| grid.is_open(at))
            })
            .map(move |[dx, dy]| {
                ([x + dx, y + dy], ((f64::from(dx) * width).hypot(f64::from(dy) * height) * 1e9) as u64)
            })
    };
    dijkstra(&from, successors, |&cell| cell == to).map(|(_, cost)| cost as f64 / 1e9)
}

#[test]
fn lengths_equal_dijkstras_while_cells_open_and_close() {
    let mut outcomes = [0; 2];
    for seed in 0..600 {
        let random = &mut Random::seed_from_u64(seed);
        let long = [5, 30, 62, 63, 64, 65, 126, 127, 128, 129, 192, 1100][random.random_range(0..12)];
        let mut size = [long, random.random_range(1..=(8000 / long).min(66))];
        size.rotate_left(random.random_range(0..2));
        let cell_size = [[16.0, 16.0], [8.0, 8.0], [32.0, 12.0], [1.0, 7.0]][random.random_range(0..4)];
        let mut grid = Grid::new([3.0, -8.0], cell_size, [-40, 7], size);
        let percent = [0, 1, 5, 15, 30, 45][random.random_range(0..6)];
        scatter(&mut grid, size[0] * size[1] * percent / 100, false, random);
        for diagonals in [true, false].repeat(4) {
            let [from, to] = [(); 2].map(|()| any_cell(&grid, random));
            scatter(&mut grid, 2, false, random);
            scatter(&mut grid, 2, true, random);
            grid.set_open(from, true);
            grid.set_open(to, true);
            let path = grid.find_path(
                grid.centre_of(from),
                grid.centre_of(to),
                &make!(Search { diagonals: diagonals }),
            );
            let least = least_length(&grid, from, to, diagonals);
            outcomes[usize::from(least.is_some())] += 1;
            assert_eq!(path.outcome, least.map_or(Outcome::Unreachable, |_| Outcome::Found), "seed {seed}");
            assert!(
                least.is_none_or(|least| (least - path.length).abs() < 1e-4),
                "seed {seed}: {least:?}, {path:?}"
            );
        }
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}

#[test]
fn a_search_that_runs_out_gets_nearer_and_leaves_no_trace() {
    let mut grid = Grid::new([0.0; 2], [1.0; 2], [0; 2], [200; 2]);
    scatter(&mut grid, 4000, false, &mut Random::seed_from_u64(1));
    grid.set_open([190, 150], true);
    for diagonals in [true, false] {
        let find = |steps| {
            grid.find_path(
                [9.5; 2],
                [190.5, 150.5],
                &make!(Search { diagonals: diagonals, max_steps: steps }),
            )
        };
        let (whole, part) = (find(usize::MAX), find(100));
        assert_eq!((whole.outcome, part.outcome, part.steps), (Outcome::Found, Outcome::OutOfSteps, 100));
        assert!(part.points.last().unwrap()[0] > 10.0, "{part:?}");
        assert_eq!((find(0).outcome, find(0).steps), (Outcome::OutOfSteps, 0));
        assert_eq!(find(whole.steps + 1), whole);
    }
}

#[test]
fn a_near_or_closed_goal_on_a_large_map_is_cheap() {
    let mut grid = Grid::new([0.0; 2], [1.0; 2], [0; 2], [2048; 2]);
    grid.set_open([20, 10], false);
    let goals = [([15.5, 3.5], [15.5, 3.5]), ([20.5, 10.5], [19.5, 10.5]), ([-1e30, 10.5], [0.5, 10.5])];
    for (diagonals, (to, end)) in
        [true, false].into_iter().flat_map(|diagonals| goals.map(|goal| (diagonals, goal)))
    {
        let path = grid.find_path([10.5; 2], to, &make!(Search { diagonals: diagonals }));
        assert_eq!((path.outcome == Outcome::Found, path.points.last()), (to == end, Some(&end)));
        assert!(path.steps < 500, "{path:?}");
    }
}
