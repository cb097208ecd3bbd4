//! What the two searches have in common.

use super::{Cell, Grid, Outcome};

/// A thread keeps no more entries than this in each list between searches.
pub const KEPT_ENTRIES: usize = 1 << 17;

/// Nor does it keep a table for more cells than this.
pub const KEPT_PLACES: usize = 1 << 24;

pub struct Route {
    pub outcome: Outcome,
    /// The start, every corner and the end, with a straight or diagonal line between each two.
    pub cells: Vec<Cell>,
}

impl Route {
    /// Leaves out repeats, and cells that are no corners.
    pub fn from_end(outcome: Outcome, backwards: impl Iterator<Item = Cell>) -> Self {
        let (mut cells, mut last_heading) = (Vec::new(), [0, 0]);
        for cell in backwards {
            match cells.last_mut() {
                None => cells.push(cell),
                Some(last) if *last == cell => {}
                Some(last) if heading(*last, cell) == last_heading => *last = cell,
                Some(last) => {
                    last_heading = heading(*last, cell);
                    cells.push(cell);
                }
            }
        }
        cells.reverse();
        Self { outcome, cells }
    }
}

pub fn heading(from: Cell, to: Cell) -> [i32; 2] {
    [(to[0] - from[0]).signum(), (to[1] - from[1]).signum()]
}

#[inline]
pub fn moved(cell: Cell, heading: [i32; 2], cells: i32) -> Cell {
    [cell[0] + heading[0] * cells, cell[1] + heading[1] * cells]
}

/// The costs of moves as whole numbers, so that paths of one length tie exactly.
#[derive(Clone, Copy)]
pub struct Costs {
    pub straight: [u64; 2],
    pub diagonal: u64,
}

impl Costs {
    /// Of the cell's longer side.
    pub const UNIT_BITS: u32 = 30;

    pub fn of(grid: &Grid) -> Self {
        let (unit, longer) = (1 << Self::UNIT_BITS, grid.side(0).max(grid.side(1)));
        let [x, y] = [0, 1].map(|axis| ((grid.side(axis) / longer * unit as f64) as u64).clamp(2, unit));
        // However thin the cells are, a diagonal must be longer than either side and shorter than both.
        Self { straight: [x, y], diagonal: (x * x + y * y).isqrt().clamp(x.max(y) + 1, x + y - 1) }
    }

    /// With diagonals, and nothing in the way.
    #[inline]
    pub fn between(&self, from: Cell, to: Cell) -> u64 {
        let [x, y] = [0, 1].map(|axis| u64::from(from[axis].abs_diff(to[axis])));
        let both = x.min(y);
        both * self.diagonal + (x - both) * self.straight[0] + (y - both) * self.straight[1]
    }
}
