//! Finding paths, and opening and closing cells.

use serde::{Deserialize, Serialize};
use tickhost_maps::{Cell, Grid, Path, Point, Search};
use tickhost_schema::collision::{MAX_POSITION, MAX_SIZE};
use tickhost_schema::{EntityId, Error, ErrorCode, Result};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Grids, Ground, MARK_BYTES};
use crate::World;
use crate::world::collision::within_reach;
use crate::world::journal::Undo;

/// Nothing can interrupt the call.
const MAX_CELLS_PER_CALL: usize = 4096;

/// What the game has said of a cell.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::world) struct Mark {
    open: bool,
    /// The mark ends with it.
    pub(super) entity: EntityId,
}

impl Ground {
    /// Returns the mark that it had.
    pub(in crate::world) fn mark(&mut self, cell: Cell, new: Option<Mark>) -> Option<Mark> {
        let old = match new {
            Some(new) => self.marks.insert(cell, new),
            None => self.marks.remove(&cell),
        };
        old.into_iter().for_each(|old| _ = self.marks_by_entity.remove(&(old.entity, cell)));
        self.marks_by_entity
            .extend(new.filter(|new| new.entity != EntityId::NONE).map(|new| (new.entity, cell)));
        if let Some(Grids { drawn, live, version, .. }) = &mut self.grids {
            let was_open = live.is_open(cell);
            live.set_open(cell, new.map_or(drawn.is_open(cell), |new| new.open));
            if live.is_open(cell) != was_open {
                *version ^= xxh3_64_with_seed(cell.map(i32::to_le_bytes).as_flattened(), 1);
            }
        }
        old
    }
}

impl World {
    /// With the cells that the game has opened and closed.
    pub fn grid(&self) -> Result<&Grid> {
        Ok(&self.ground.as_ref().and_then(|ground| ground.grids.as_ref()).ok_or_else(no_grid)?.live)
    }

    /// A number that differs whenever the grid does. It is 0 while there is none.
    /// It stays below 2^53, for games in JavaScript.
    pub fn grid_version(&self) -> u64 {
        self.ground
            .as_ref()
            .and_then(|ground| ground.grids.as_ref())
            .map_or(0, |grids| (grids.version >> 11).max(1))
    }

    /// It takes no more steps than `max_path_steps`, whatever the search allows.
    pub fn find_path(&self, from: Point, to: Point, mut search: Search) -> Result<Path> {
        check_way(from, to, search.radius)?;
        search.max_steps = search.max_steps.min(self.limits.max_path_steps);
        Ok(self.grid()?.find_path(from, to, &search))
    }

    /// Whether a disc can go straight from one point to the other over open cells.
    pub fn is_clear(&self, from: Point, to: Point, radius: f32) -> Result<bool> {
        check_way(from, to, radius)?;
        Ok(self.grid()?.is_clear(from, to, radius))
    }

    /// Opens or closes the cells under a box, or with none makes them as the map has them. That ends with `entity`, if
    /// there is one.
    pub fn set_cells(
        &mut self,
        centre: Point,
        size: Point,
        open: Option<bool>,
        entity: EntityId,
    ) -> Result<()> {
        check_point("centre", centre).and(check_point("size", size))?;
        if entity != EntityId::NONE {
            self.registry.living(entity)?;
        }
        let corner = |side: f32| [0, 1].map(|axis| centre[axis] + side * size[axis].abs());
        let cells: Vec<_> =
            self.grid()?.cells_under(corner(-0.5), corner(0.5)).take(MAX_CELLS_PER_CALL + 1).collect();
        if cells.len() > MAX_CELLS_PER_CALL {
            return Err(ErrorCode::INVALID.because(format!("one call may set {MAX_CELLS_PER_CALL} cells")));
        }
        if open.is_some() {
            self.state_after(cells.len() * MARK_BYTES, 0)?;
        }
        self.afford(cells.len() * size_of::<Undo>())?;
        cells.into_iter().for_each(|cell| self.replace_mark(cell, open.map(|open| Mark { open, entity })));
        Ok(())
    }

    pub(in crate::world) fn release_cells_of(&mut self, entity: EntityId) {
        let all = (entity, [i32::MIN; 2])..=(entity, [i32::MAX; 2]);
        while let Some(&(_, cell)) =
            self.ground.as_ref().and_then(|it| it.marks_by_entity.range(all.clone()).next())
        {
            self.replace_mark(cell, None);
        }
    }

    fn replace_mark(&mut self, cell: Cell, new: Option<Mark>) {
        let Some(old) = self.ground.as_mut().map(|ground| ground.mark(cell, new)).filter(|old| *old != new)
        else {
            return;
        };
        self.counters.state_bytes += new.map_or(0, |_| MARK_BYTES);
        self.counters.state_bytes -= old.map_or(0, |_| MARK_BYTES);
        self.journal.push(Undo::Mark(cell, old));
    }
}

fn no_grid() -> Error {
    ErrorCode::NOT_FOUND.because("there is no grid; build a map first")
}

fn check_point(name: &str, [x, y]: Point) -> Result<()> {
    within_reach(name, [x, y, 0.0], 2, MAX_POSITION).map(drop)
}

fn check_way(from: Point, to: Point, radius: f32) -> Result<()> {
    if !(0.0..=MAX_SIZE).contains(&radius) {
        return Err(
            ErrorCode::INVALID.because(format!("the radius must be from 0 to {MAX_SIZE}, not {radius}"))
        );
    }
    check_point("start", from).and(check_point("end", to))
}
