//! One merged outline of all that some choices cover.

use std::collections::BTreeMap;

use super::choose::Chosen;
use super::limits::{TerrainError, Work, price};
use super::shapes::{self, Piece, corner_of};
use super::{trace, union};
use crate::grid::Spot;
use crate::{Layer, Map, Point};

/// Beyond this, an `f32` is too coarse for walls, and a union's whole numbers overflow.
const MAX_REACH: f64 = (1 << 21) as f64;

/// Whole cells are traced. Only what else there is, or cells that don't line up, need a union.
pub fn of(map: &Map, chosen: &[Chosen], work: &mut Work) -> Result<Vec<Vec<Point>>, TerrainError> {
    let (mut lattices, mut polygons, mut points) = (BTreeMap::new(), Vec::new(), 0);
    for chosen in chosen {
        let (layer, mut cells) = (chosen.layer, Vec::new());
        shapes::for_each(map, std::slice::from_ref(chosen), work, |piece, work| match piece {
            Piece::Cell(_, cell) => {
                cells.push(cell);
                work.spend(1, price::ITEM)
            }
            Piece::Polygon(polygon) => {
                points += polygon.len();
                polygons.push(polygon.to_vec());
                work.check_points(points)
            }
        })?;
        if !cells.is_empty() && layer.cell_size.iter().all(|&side| side > 0.0) {
            work.spend(4, price::SHAPE)?;
            check_reach([&layer.origin.map(f64::from)])?;
            let (model, all) = lattices.entry(lattice_of(layer)).or_insert((layer, Vec::new()));
            let [x, y] = [0, 1].map(|axis| {
                let pixels = f64::from(layer.origin[axis]) - f64::from(model.origin[axis]);
                i64::from((pixels / f64::from(layer.cell_size[axis])).round() as i32)
            });
            all.extend(cells.iter().map(|&[column, row]| (i64::from(row) + y, i64::from(column) + x)));
        }
    }

    let needs_union = lattices.len() > 1 || !polygons.is_empty();
    let mut loops: Vec<Vec<Spot>> = Vec::new();
    for (model, cells) in lattices.into_values() {
        for corners in trace::loops(cells, work)? {
            points += corners.len();
            loops.push(corners.iter().map(|corner| corner_of(model, corner.map(|at| at as f64))).collect());
        }
        work.check_points(points)?;
    }
    check_reach(loops.iter().chain(&polygons).flatten())?;
    if needs_union {
        loops = union::of(&loops, &polygons, work)?;
    }
    let loops: Vec<_> = loops.iter().filter_map(|spots| rounded(spots)).collect();
    work.add_wall_points(loops.iter().map(Vec::len).sum())?;
    Ok(loops)
}

/// The same for layers whose cells line up.
fn lattice_of(layer: &Layer) -> [[u32; 2]; 2] {
    [0, 1].map(|axis| {
        let side = layer.cell_size[axis];
        [side, layer.origin[axis].rem_euclid(side).abs()].map(f32::to_bits)
    })
}

fn check_reach<'a>(spots: impl IntoIterator<Item = &'a Spot>) -> Result<(), TerrainError> {
    if spots.into_iter().flatten().all(|value| value.abs() <= MAX_REACH) {
        return Ok(());
    }
    Err(TerrainError::limit(format!("its walls must be within {MAX_REACH} pixels of the origin")))
}

/// None if the loop is too small for an `f32` to tell its corners apart.
fn rounded(spots: &[Spot]) -> Option<Vec<Point>> {
    let mut points: Vec<_> = spots.iter().map(|spot| spot.map(|value| value as f32)).collect();
    points.dedup();
    if points.first() == points.last() {
        points.pop();
    }
    (points.len() >= 3).then_some(points)
}
