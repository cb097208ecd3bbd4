//! Outlines have no seams.

use rand::{RngExt, SeedableRng};
use tickhost_maps::*;

use crate::support::*;

/// In order, and each from its least point.
fn loops(map: &Map) -> Vec<Vec<[i32; 2]>> {
    let rounded = |points: &Vec<Point>| {
        let mut points: Vec<_> = points.iter().map(|point| point.map(|at| at.round() as i32)).collect();
        let least = (0..points.len()).min_by_key(|&at| points[at]).unwrap();
        points.rotate_left(least);
        points
    };
    let mut loops: Vec<_> = everything(map).outlines[0].iter().map(rounded).collect();
    loops.sort();
    loops
}

fn area(points: &[Point]) -> f32 {
    points.iter().zip(points.iter().cycle().skip(1)).map(|(a, b)| a[0] * b[1] - b[0] * a[1]).sum::<f32>()
        / 2.0
}

fn areas(map: &Map) -> Vec<f32> {
    everything(map).outlines[0].iter().map(|points| area(points)).collect()
}

#[test]
fn a_floor_is_one_segment_over_level_borders() {
    let mut map = map(vec![values("Walls", &["1111"])]);
    map.levels.push(level("West", [-64.0, 0.0], vec![tiles("Walls", &["0000"])]));
    assert_eq!(loops(&map), [[[-64, 0], [64, 0], [64, 16], [-64, 16]]]);
}

#[test]
fn a_slope_of_tiles_is_one_segment() {
    assert_eq!(loops(&map(vec![tiles("Walls", &["..1", ".10", "100"])])), [[[0, 48], [48, 0], [48, 48]]]);
}

#[test]
fn holes_wind_backwards_and_solids_that_touch_at_a_corner_stay_apart() {
    assert_eq!(areas(&map(vec![values("Walls", &["111", "1.1", "111"])])), [2304.0, -256.0]);
    assert_eq!(areas(&map(vec![values("Walls", &["1.1", ".1."])])), [256.0; 3]);
    let squares = [[8.0, 8.0], [24.0, 24.0], [40.0, 8.0]].map(|centre| rectangle(centre, [16.0; 2]));
    assert_eq!(areas(&map(vec![objects(squares)])), [256.0; 3]);
}

#[test]
fn traced_cells_and_united_squares_have_the_same_corners_and_area() {
    for seed in 0..200 {
        let random = &mut Random::seed_from_u64(seed);
        let mut layer = values("Walls", &["11111111"; 8]);
        layer.values.retain(|_| random.random_bool(0.6));
        let square =
            |at: &PlacedValue| rectangle([at.column, at.row].map(|at| at as f32 * 16.0 + 8.0), [16.0; 2]);
        let expected = layer.values.len() as f32 * 256.0;
        let [united, traced] = [objects(layer.values.iter().map(square)), layer].map(|layer| {
            let map = map(vec![layer]);
            assert_eq!(areas(&map).iter().sum::<f32>(), expected, "seed {seed}");
            let mut corners = loops(&map).concat();
            corners.sort();
            (corners, everything(&map).grid)
        });
        assert_eq!(united, traced, "seed {seed}");
    }
}

#[test]
fn rounding_leaves_no_cracks() {
    let planks = (0..500).map(|at| rectangle([3000.1 + at as f32 * 10.37, 5.0], [10.37, 4.0]));
    assert_eq!(loops(&map(vec![objects(planks)])).concat().len(), 4);
}

#[test]
fn a_large_tile_is_flipped_and_stands_on_its_cell() {
    let mut map = map(vec![tiles("Walls", &["0"])]);
    map.tiles[0] = make!(Tile {
        size: [16.0, 32.0],
        offset: [100.0, 0.0],
        shapes: vec![rectangle([2.0, 4.0], [4.0, 8.0])]
    });
    assert_eq!(loops(&map), [[[100, -16], [104, -16], [104, -8], [100, -8]]]);
    map.levels[0].layers[0].tiles[0].flips = Flips { horizontal: true, vertical: false, diagonal: true };
    assert_eq!(loops(&map), [[[124, 0], [132, 0], [132, 4], [124, 4]]]);
}

#[test]
fn a_tile_object_is_scaled_flipped_and_turned() {
    let mut map = map(vec![objects([rectangle([0.0; 2], [64.0, 32.0])])]);
    let object = &mut map.levels[0].layers[0].objects[0];
    object.tile = Some((1, Flips { horizontal: true, ..Flips::default() }));
    object.shape.rotation = std::f32::consts::FRAC_PI_2;
    assert_eq!(loops(&map), [[[-16, -32], [16, -32], [-16, 32]]]);
}

#[test]
fn each_sort_of_object_gives_its_area() {
    let sorts = [
        (ShapeSort::Rectangle, 800.0),
        (ShapeSort::Ellipse, 628.0),
        (ShapeSort::Capsule, 714.0),
        (ShapeSort::Polygon, 200.0),
        (ShapeSort::Polyline, 61.0),
        (ShapeSort::Point, 0.0),
    ];
    for (sort, expected) in sorts {
        // As a polygon it crosses itself.
        let points = vec![[0.0, 0.0], [20.0, 20.0], [20.0, 0.0], [0.0, 20.0]];
        let points =
            if sort == ShapeSort::Polyline { vec![[0.0, 0.0], [40.0, 0.0], [40.0, 20.0]] } else { points };
        let shape = make!(Shape { sort: sort, size: [40.0, 20.0], rotation: 2.0, points: points });
        let found: f32 = areas(&map(vec![objects([shape])])).iter().sum();
        assert!((found - expected).abs() <= expected * 0.015, "{sort:?}: {found}");
    }
}
