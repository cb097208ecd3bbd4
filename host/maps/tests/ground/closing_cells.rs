//! Where the grid lies, and what closes its cells.

use tickhost_maps::*;

use crate::support::*;

#[test]
fn a_shape_closes_the_cells_that_it_overlaps_and_not_those_that_it_touches() {
    let closed = |shape| drawn(&everything(&map(vec![objects([shape])])).grid);
    assert_eq!(closed(polygon(&[[0.0, 48.0], [48.0, 0.0], [48.0, 48.0]])), ["..#.", ".##.", "###."]);
    assert_eq!(closed(rectangle([20.0; 2], [1.0; 2])), ["....", ".#..", "...."]);
    assert_eq!(closed(rectangle([0.0; 2], [1e6; 2])), ["####"; 3]);
    let cup = [[0, 0], [1, 0], [1, 2], [3, 2], [3, 0], [4, 0], [4, 3], [0, 3]];
    assert_eq!(
        closed(polygon(&cup.map(|corner| corner.map(|at| at as f32 * 16.0)))),
        ["#..#", "#..#", "####"]
    );
}

#[test]
fn cells_outside_every_chosen_level_are_closed() {
    let mut map = map(vec![values("Walls", &["1"])]);
    map.levels.push(level("West", [-64.0, 16.0], vec![]));
    let grid = everything(&map).grid;
    assert_eq!(grid.first(), [-4, 0]);
    assert_eq!(drawn(&grid), ["#####...", "........", "........", "....####"]);
}

#[test]
fn the_grid_lines_up_with_the_blocking_layer_whatever_its_cell_size() {
    let mut map = map(vec![values("Walls", &["1"])]);
    map.levels[0].layers[0].origin = [4.0, 0.0];
    let mut plan = plan(Choice::default());
    plan.cell_size = Some(32.0);
    let grid = build(&map, &plan).unwrap().grid;
    assert_eq!((grid.origin(), grid.first()), ([4.0, 0.0], [-1, 0]));
    assert_eq!(drawn(&grid), [".#.", "..."]);
}
