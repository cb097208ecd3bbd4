//! Walls, grids and paths, on maps that are built in code.

mod choosing;
mod closing_cells;
mod merging_walls;
mod refusing;
mod shortest_paths;
mod support;
mod walking;
