//! The union of any polygons, worked out in whole numbers and paid for beforehand.

use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::{Overlay, ShapeType};
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::core::solver::Solver;
use i_overlay::i_float::int::point::IntPoint;

use super::limits::{TerrainError, Work, price};
use crate::grid::Spot;

const UNITS_PER_PIXEL: f64 = 256.0;

/// Crossings are placed this many bits more finely than corners. Each rounded crossing bends its edges, which in a
/// tight bundle makes new crossings.
const FINER_BITS: u32 = 28;

/// From this many points on, the solver is one that doesn't compare every pair of edges.
const MANY_POINTS: usize = 500;

type Corner = [i64; 2];
type Loop = Vec<Corner>;

/// `traced` loops wind as outlines do, and `polygons` in any way.
pub fn of(
    traced: &[Vec<Spot>],
    polygons: &[Vec<Spot>],
    work: &mut Work,
) -> Result<Vec<Vec<Spot>>, TerrainError> {
    let in_units = |spots: &Vec<Spot>| {
        spots.iter().map(|spot| spot.map(|at| (at * UNITS_PER_PIXEL).round() as i64)).collect()
    };
    let mut loops: Vec<Loop> = traced.iter().chain(polygons).map(in_units).collect();
    weld(&mut loops);
    for mut polygon in loops.split_off(traced.len()) {
        polygon.dedup();
        let turns = || ring(&polygon).map(|[a, b, c]| turn(a, b, c));
        if turns().all(|turn| turn > 0) {
            loops.push(polygon);
        } else if turns().all(|turn| turn < 0) {
            polygon.reverse();
            loops.push(polygon);
        } else {
            // It may cross itself, and a part that winds backwards would cut a hole in its neighbours.
            loops.extend(unite(&[polygon], work)?);
        }
    }
    let in_pixels =
        |corners: Loop| corners.iter().map(|corner| corner.map(|at| at as f64 / UNITS_PER_PIXEL)).collect();
    Ok(unite(&loops, work)?.into_iter().map(straightened).map(in_pixels).collect())
}

/// Sides that were drawn to meet can be rounded a unit apart, which would leave a crack.
fn weld(loops: &mut [Loop]) {
    for axis in 0..2 {
        let mut values: Vec<_> = loops.iter_mut().flatten().map(|corner| &mut corner[axis]).collect();
        values.sort_unstable();
        let mut kept = i64::MIN;
        for value in values {
            kept = if *value > kept + 1 { *value } else { kept };
            *value = kept;
        }
    }
}

fn unite(loops: &[Loop], work: &mut Work) -> Result<Vec<Loop>, TerrainError> {
    let points = pay_for(loops, work)?;
    let solver = if points < MANY_POINTS { Solver::LIST } else { Solver::TREE };
    let mut overlay = Overlay::<i64>::new_custom(points, Default::default(), solver);
    for corners in loops {
        overlay.add_path_iter(
            corners.iter().map(|&[x, y]| IntPoint::new(x << FINER_BITS, y << FINER_BITS)),
            ShapeType::Subject,
        );
    }
    let united = overlay.overlay(OverlayRule::Subject, FillRule::NonZero).into_iter().flatten();
    let coarse = |points: Vec<IntPoint<i64>>| {
        let round = |fine: i64| (fine + (1 << (FINER_BITS - 1))) >> FINER_BITS;
        let mut corners: Loop = points.iter().map(|point| [point.x, point.y].map(round)).collect();
        corners.dedup();
        corners
    };
    let has_area = |corners: &Loop| ring(corners).any(|[a, b, c]| turn(a, b, c) != 0);
    Ok(united.map(coarse).filter(has_area).collect())
}

/// A union's time grows with the pairs of edges that are near each other, so those are counted first. Gives the
/// number of points and crossings.
fn pay_for(loops: &[Loop], work: &mut Work) -> Result<usize, TerrainError> {
    let mut points = loops.iter().map(Vec::len).sum();
    work.check_points(points)?;
    work.spend(points + 1, price::UNITED_POINT)?;
    let mut edges: Vec<_> =
        loops.iter().flat_map(|corners| ring(corners)).map(|[a, b, _]| [a.min(b), a.max(b)]).collect();
    edges.sort_unstable();
    edges.dedup();
    let heights: Vec<_> = edges.iter().map(|[a, b]| [a[1].min(b[1]), a[1].max(b[1])]).collect();
    let (mut splits, mut slanted_pairs) = (vec![0; edges.len()], Vec::new());
    for (at, (&[a, b], [top, bottom])) in edges.iter().zip(&heights).enumerate() {
        let later = at + 1..at + 1 + edges[at + 1..].partition_point(|[start, _]| *start < b);
        work.spend(later.len() / 2, price::LOOK)?;
        for (other, [other_top, other_bottom]) in later.clone().zip(&heights[later]) {
            if (other_top > bottom) | (other_bottom < top) {
                continue;
            }
            work.spend(2, price::ITEM)?;
            let [c, d] = edges[other];
            if (a[0] != b[0] && a[1] != b[1]) || (c[0] != d[0] && c[1] != d[1]) {
                slanted_pairs.push([at, other].map(|edge| edge as u32));
            }
            if let Some(crosses) = meeting([a, b], [c, d]) {
                splits[at] += 1;
                splits[other] += 1;
                points += usize::from(crosses);
                work.check_points(points)?;
                work.spend(2, if crosses { price::UNITED_POINT } else { price::SHAPE })?;
            }
        }
    }
    // Split edges that run side by side are compared again piece by piece, until rounding makes no new crossings.
    for [one, other] in slanted_pairs {
        work.spend(splits[one as usize].min(splits[other as usize]), price::UNITED_POINT / 2)?;
    }
    Ok(points)
}

/// Whether two edges cross or only touch. None if they are apart, or just share an end.
fn meeting([a, b]: [Corner; 2], [c, d]: [Corner; 2]) -> Option<bool> {
    let sides = |[a, b, c, d]: [Corner; 4]| turn(a, b, c).signum() * turn(a, b, d).signum();
    let (one, other) = (sides([a, b, c, d]), sides([c, d, a, b]));
    let share_an_end = (a == c && turn(a, b, d) != 0) || (b == d && turn(a, b, c) != 0);
    (one <= 0 && other <= 0 && !share_an_end).then_some(one < 0 && other < 0)
}

/// Leaves out the corners that only rounding has put in a straight side.
fn straightened(mut corners: Loop) -> Loop {
    // The least corner is a true one, so the loop can start there.
    let least = (0..corners.len()).min_by_key(|&at| corners[at]).unwrap_or(0);
    corners.rotate_left(least);
    let mut kept: Loop = Vec::new();
    for &next in corners.iter().chain(corners.first()) {
        if let [.., before, corner] = kept[..] {
            let goes_on =
                (0..2).map(|axis| (corner[axis] - before[axis]) * (next[axis] - corner[axis])).sum::<i64>()
                    > 0;
            if goes_on
                && turn(before, corner, next).abs()
                    <= (next[0] - before[0]).abs() + (next[1] - before[1]).abs()
            {
                kept.pop();
            }
        }
        kept.push(next);
    }
    kept.pop();
    kept
}

/// Each corner, with the two after it.
fn ring(corners: &[Corner]) -> impl Iterator<Item = [Corner; 3]> {
    (0..corners.len()).map(|at| [0, 1, 2].map(|ahead| corners[(at + ahead) % corners.len()]))
}

/// Twice the signed area of a triangle.
fn turn(a: Corner, b: Corner, c: Corner) -> i64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}
