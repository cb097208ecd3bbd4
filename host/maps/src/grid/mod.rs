//! Cells that are open or closed, and the shortest paths over them.
//!
//! Nothing is worked out ahead of a search, so a door costs two bits to open. Inside this module, cells and positions
//! count from the top left corner of the grid's first cell.

mod bits;
mod budget;
mod detours;
mod jumps;
mod path;
mod route;
mod sight;

use std::ops::Range;

use self::bits::Lines;
pub use self::path::{Outcome, Path, Search};
pub(crate) use self::sight::within_band;
use crate::Point;

/// A column and a row.
pub type Cell = [i32; 2];

/// A position that is exact enough to calculate with.
pub(crate) type Spot = [f64; 2];

/// The part of a cell's side that a shape may reach into it without counting, which forgives rounding.
pub(crate) const HAIR: f64 = 1.0 / 1024.0;

/// Keeps the place of every cell, and of the border around them, within a `u32`.
pub(crate) const MAX_CELLS: u64 = 1 << 30;

/// A rectangle of cells, each open or closed. All that is outside it is closed.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    origin: Point,
    cell_size: Point,
    first: Cell,
    size: [u32; 2],
    rows: Lines,
    /// The same cells again, so that a scan down a column also reads a word at a time.
    columns: Lines,
}

impl Grid {
    /// A hash of its place and its cells. Recordings hold it, so it never changes.
    pub fn fingerprint(&self, seed: u64) -> u64 {
        let mut bytes =
            [self.origin, self.cell_size].map(|it| it.map(f32::to_le_bytes)).as_flattened().concat();
        let ([left, top], [width, height]) = (self.first, self.size.map(|cells| cells as i32));
        bytes.extend([left, top, width, height].map(i32::to_le_bytes).as_flattened());
        for row in 0..height {
            bytes.extend((0..width).map(|column| u8::from(self.is_open([left + column, top + row]))));
        }
        xxhash_rust::xxh3::xxh3_64_with_seed(&bytes, seed)
    }

    /// All open. `origin` is the top left corner of cell (0, 0), which need not be in the grid.
    ///
    /// # Panics
    /// If the grid has more than 2³⁰ cells, or a column or row that doesn't fit an `i32`.
    pub fn new(origin: Point, cell_size: Point, first: Cell, size: [u32; 2]) -> Self {
        let mut grid = Self::closed(origin, cell_size, first, size);
        grid.set_block(size.map(|cells| 0..cells as i32), true);
        grid
    }

    pub(crate) fn closed(origin: Point, cell_size: Point, first: Cell, size: [u32; 2]) -> Self {
        let cells = u64::from(size[0].max(1)) * u64::from(size[1].max(1));
        let fits = |axis: usize| first[axis].checked_add_unsigned(size[axis]).is_some();
        assert!(cells <= MAX_CELLS && fits(0) && fits(1), "a grid of {size:?} from {first:?} is too large");
        let (rows, columns) = (Lines::new(size[0], size[1]), Lines::new(size[1], size[0]));
        Self { origin, cell_size, first, size, rows, columns }
    }

    /// The top left corner of cell (0, 0).
    pub fn origin(&self) -> Point {
        self.origin
    }

    pub fn cell_size(&self) -> Point {
        self.cell_size
    }

    /// The top left cell.
    pub fn first(&self) -> Cell {
        self.first
    }

    /// In columns and rows.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Two bits a cell, and a little more.
    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.rows.memory_bytes() + self.columns.memory_bytes()
    }

    /// It may be outside the grid. A coordinate that is no number gives `i32::MAX`, which always is.
    pub fn cell_at(&self, point: Point) -> Cell {
        [0, 1].map(|axis| {
            let pixels = f64::from(point[axis]) - f64::from(self.origin[axis]);
            (pixels / self.side(axis)).floor().min(f64::from(i32::MAX)) as i32
        })
    }

    pub fn centre_of(&self, cell: Cell) -> Point {
        let centre = self.centre(cell);
        [0, 1].map(|axis| (f64::from(self.origin[axis]) + centre[axis]) as f32)
    }

    /// The grid's cells that a box overlaps by more than a hair, by row. An empty box gives the cell that it is in.
    pub fn cells_under(&self, min: Point, max: Point) -> impl Iterator<Item = Cell> + use<> {
        let [min, max] = [min, max].map(|point| self.local(point.map(f64::from)));
        let ([columns, rows], [left, top]) = (self.block_under(min, max), self.first);
        let rows = if columns.is_empty() { 0..0 } else { rows };
        rows.flat_map(move |row| columns.clone().map(move |column| [left + column, top + row]))
    }

    pub fn is_open(&self, cell: Cell) -> bool {
        self.within(cell).is_some_and(|cell| self.open(cell))
    }

    /// Takes constant time, and does nothing outside the grid.
    pub fn set_open(&mut self, cell: Cell, open: bool) {
        if let Some(cell) = self.within(cell) {
            self.set_block(cell.map(|at| at..at + 1), open);
        }
    }

    pub(crate) fn set_block(&mut self, [columns, rows]: [Range<i32>; 2], open: bool) {
        if !columns.is_empty() && !rows.is_empty() {
            rows.clone().for_each(|row| self.rows.fill(columns.clone(), row, open));
            columns.for_each(|column| self.columns.fill(rows.clone(), column, open));
        }
    }

    pub(crate) fn block_under(&self, min: Spot, max: Spot) -> [Range<i32>; 2] {
        [0, 1].map(|axis| {
            let (low, high) = (min[axis] / self.side(axis), max[axis] / self.side(axis));
            let block = self.span(axis, low + HAIR, high - HAIR);
            let middle = (low + high.max(low)) / 2.0;
            if high - low <= 2.0 * HAIR { self.span(axis, middle, middle) } else { block }
        })
    }

    /// The grid's columns or rows from the one that holds `low` to the one that holds `high`, which are in cells.
    pub(crate) fn span(&self, axis: usize, low: f64, high: f64) -> Range<i32> {
        let count = f64::from(self.size[axis]);
        if low < count && high >= 0.0 { low.max(0.0) as i32..(high + 1.0).min(count) as i32 } else { 0..0 }
    }

    pub(crate) fn local(&self, spot: Spot) -> Spot {
        [0, 1].map(|axis| spot[axis] - self.corner(axis))
    }

    pub(crate) fn side(&self, axis: usize) -> f64 {
        f64::from(self.cell_size[axis])
    }

    fn corner(&self, axis: usize) -> f64 {
        f64::from(self.origin[axis]) + f64::from(self.first[axis]) * self.side(axis)
    }

    fn centre(&self, cell: Cell) -> Spot {
        [0, 1].map(|axis| (f64::from(cell[axis]) + 0.5) * self.side(axis))
    }

    fn within(&self, cell: Cell) -> Option<Cell> {
        let along = |axis: usize| {
            cell[axis].checked_sub(self.first[axis]).filter(|at| (0..self.size[axis] as i32).contains(at))
        };
        Some([along(0)?, along(1)?])
    }

    /// For a cell of the grid, or one next to it.
    #[inline]
    fn open(&self, cell: Cell) -> bool {
        self.rows.get(self.place(cell))
    }

    #[inline]
    fn place(&self, [column, row]: Cell) -> usize {
        self.rows.place(column, row)
    }
}
