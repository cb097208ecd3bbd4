//! Paths on the grid of the map that was built. `docs/maps.md` is the manual.

mod agent;

pub use agent::{Agent, Travel};
use glam::Vec2;

use crate::maps::from_raw;
use crate::raw::{self, paths};
use crate::{Id, Result, World};

/// How to look for a path. The default has 8 neighbours and no smoothing.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Search(paths::Search);

impl Default for Search {
    fn default() -> Self {
        Self(paths::Search { diagonals: true, smooth: false, radius: 0.0, max_steps: 0 })
    }
}

impl Search {
    /// With 4 neighbours.
    pub fn no_diagonals(self) -> Self {
        Self(paths::Search { diagonals: false, ..self.0 })
    }

    /// Takes straight short cuts where a disc of this radius fits.
    pub fn smooth(self, radius: f32) -> Self {
        Self(paths::Search { smooth: true, radius, ..self.0 })
    }

    /// Gives up sooner than the host's `max_path_steps`.
    pub fn max_steps(self, max_steps: u32) -> Self {
        Self(paths::Search { max_steps, ..self.0 })
    }
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Path {
    pub outcome: PathOutcome,
    /// The corners to walk to, after the start. The last is the goal, or as near to it as the search came.
    pub points: Vec<Vec2>,
    pub length: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PathOutcome {
    Found,
    Unreachable,
    OutOfSteps,
}

impl World<'_> {
    /// The shortest way over open cells. It cuts no corner. Its time counts against the game's budget.
    pub fn find_path(&self, start: Vec2, goal: Vec2, search: Search) -> Result<Path> {
        let paths::Path { outcome, points, length } = paths::find(to_raw(start), to_raw(goal), search.0)?;
        let outcome = match outcome {
            0 => PathOutcome::Found,
            1 => PathOutcome::Unreachable,
            _ => PathOutcome::OutOfSteps,
        };
        Ok(Path { outcome, points: points.into_iter().map(from_raw).collect(), length })
    }

    /// Whether the cell with this point is open.
    pub fn is_open(&self, point: Vec2) -> Result<bool> {
        Ok(paths::is_open(to_raw(point))?)
    }

    /// Whether a disc can go straight from one point to the other over open cells.
    pub fn is_clear(&self, start: Vec2, end: Vec2, radius: f32) -> Result<bool> {
        Ok(paths::is_clear(to_raw(start), to_raw(end), radius)?)
    }

    /// Closes the cells under a box, for as long as `entity` lives, or with [`Id::NONE`] for good. No collider changes.
    pub fn close_cells<T>(&mut self, centre: Vec2, size: Vec2, entity: Id<T>) -> Result<()> {
        Ok(paths::set_cells(to_raw(centre), to_raw(size), Some(false), entity.to_raw())?)
    }

    /// Like [`close_cells`](World::close_cells), and also opens those that the map closes.
    pub fn open_cells<T>(&mut self, centre: Vec2, size: Vec2, entity: Id<T>) -> Result<()> {
        Ok(paths::set_cells(to_raw(centre), to_raw(size), Some(true), entity.to_raw())?)
    }

    /// Makes the cells under a box as the map has them.
    pub fn reset_cells(&mut self, centre: Vec2, size: Vec2) -> Result<()> {
        Ok(paths::set_cells(to_raw(centre), to_raw(size), None, 0)?)
    }
}

fn to_raw(Vec2 { x, y }: Vec2) -> raw::Vec2 {
    raw::Vec2 { x, y }
}
