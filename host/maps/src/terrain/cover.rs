//! The grid: where it lies, and which of its cells a shape covers.

use std::ops::Range;

use super::box_of;
use super::limits::{TerrainError, Work, price};
use super::shapes::{Piece, corner_of};
use crate::grid::{HAIR, MAX_CELLS, Spot, within_band};
use crate::{Grid, Layer, Level};

/// A grid that is aligned to `model`, and open where the levels are.
pub fn open_levels(
    levels: &[&Level],
    model: Option<&Layer>,
    cell_size: Option<f32>,
    work: &mut Work,
) -> Result<Grid, TerrainError> {
    let Some(level) = levels.first() else { return Err(TerrainError::new("it has no levels".into())) };
    let (origin, usual) =
        model.map_or((level.position, level.cell_size), |layer| (layer.origin, layer.cell_size));
    let cell_size = cell_size.map_or(usual, |side| [side; 2]);
    if let Some(side) = cell_size.iter().find(|side| !(side.is_finite() && **side > 0.0)) {
        return Err(TerrainError::new(format!(
            "the grid's cell size must be above zero and finite, not {side:?}"
        )));
    }

    let boxes = || levels.iter().map(|level| box_of(level));
    let in_cells = |axis: usize, pixels: f64| (pixels - f64::from(origin[axis])) / f64::from(cell_size[axis]);
    let first = [0, 1].map(|axis| {
        (in_cells(axis, boxes().map(|[min, _]| min[axis]).fold(f64::INFINITY, f64::min)) + HAIR).floor()
    });
    let size = [0, 1].map(|axis| {
        let end = in_cells(axis, boxes().map(|[_, max]| max[axis]).fold(f64::NEG_INFINITY, f64::max));
        ((end - HAIR).ceil() - first[axis]).max(1.0)
    });
    let limit = (work.limits.max_grid_cells as u64).min(MAX_CELLS);
    if size[0] * size[1] > limit as f64 {
        let [columns, rows] = size.map(|cells| cells as u64);
        return Err(TerrainError::limit(format!(
            "its grid would have {columns} by {rows} cells, more than max_grid_cells ({limit}) allows; choose fewer \
             levels or a larger cell size"
        )));
    }
    if !first.iter().all(|cell| cell.abs() < MAX_CELLS as f64) {
        return Err(TerrainError::limit(format!(
            "its levels are more than {MAX_CELLS} cells from the grid's origin"
        )));
    }

    let mut grid =
        Grid::closed(origin, cell_size, first.map(|cell| cell as i32), size.map(|cells| cells as u32));
    for [min, max] in boxes() {
        let block = grid.block_under(grid.local(min), grid.local(max));
        set(&mut grid, block, true, work)?;
    }
    Ok(grid)
}

pub fn close(grid: &mut Grid, piece: Piece, work: &mut Work) -> Result<(), TerrainError> {
    match piece {
        Piece::Cell(layer, cell) => {
            let [min, max] =
                [0.0, 1.0].map(|far| grid.local(corner_of(layer, cell.map(|at| f64::from(at) + far))));
            set(grid, grid.block_under(min, max), false, work)
        }
        Piece::Polygon(points) => close_polygon(grid, points, work),
    }
}

/// A polygon overlaps a cell if one of its edges enters the cell, or else if it holds the cell's centre.
fn close_polygon(grid: &mut Grid, points: &[Spot], work: &mut Work) -> Result<(), TerrainError> {
    let mut crossings = Vec::new();
    for (&from, &to) in points.iter().zip(points.iter().cycle().skip(1)) {
        let [from, to] = [from, to].map(|spot| [0, 1].map(|axis| grid.local(spot)[axis] / grid.side(axis)));
        let rows = grid.span(1, from[1].min(to[1]), from[1].max(to[1]));
        work.spend(1 + rows.len(), 2 * price::ITEM)?;
        for row in rows {
            let (top, middle) = (f64::from(row), f64::from(row) + 0.5);
            if let Some([left, right]) = within_band(from, to, top + HAIR, top + 1.0 - HAIR) {
                set(grid, [grid.span(0, left + HAIR, right - HAIR), row..row + 1], false, work)?;
            }
            if (from[1] < middle) != (to[1] < middle) {
                let x = from[0] + (middle - from[1]) * (to[0] - from[0]) / (to[1] - from[1]);
                crossings.push((row, x, if from[1] < middle { 1 } else { -1 }));
            }
        }
    }
    work.spend(crossings.len(), 2 * u64::from((crossings.len() + 1).ilog2()))?;
    crossings.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let mut winding = 0;
    for (&(row, left, turn), &(_, right, _)) in crossings.iter().zip(crossings.iter().skip(1)) {
        winding += turn;
        if winding != 0 {
            set(grid, [grid.span(0, left + 0.5, right - 0.5), row..row + 1], false, work)?;
        }
    }
    Ok(())
}

fn set(grid: &mut Grid, block: [Range<i32>; 2], open: bool, work: &mut Work) -> Result<(), TerrainError> {
    let [columns, rows] = block.each_ref().map(|cells| cells.len());
    work.spend(1, price::ITEM)?;
    work.spend(columns + rows + columns * rows / 32, price::LOOK)?;
    grid.set_block(block, open);
    Ok(())
}
