//! Levels from Tiled and LDtk, their walls, and path finding on their grids.
//!
//! [`Maps`] reads a folder of the editors' files into one model, the [`Map`]. A [`Terrain`] is what chosen layers of
//! a map make: the outlines of its walls, and a [`Grid`] to find paths on.
//!
//! - No file makes this crate panic, or take more time or memory than its limits allow.
//! - The same files give the same results, bit for bit.

mod budget;
mod builder;
mod error;
mod files;
mod folder;
mod footprint;
mod grid;
mod json;
mod ldtk;
mod listing;
mod model;
mod node;
mod terrain;
mod tiled;

pub use budget::MapLimits;
pub use error::MapError;
pub use folder::Maps;
pub use grid::{Cell, Grid, Outcome, Path, Search};
pub use model::*;
pub use terrain::{Choice, ChosenValue, Terrain, TerrainError, TerrainLimits, TerrainPlan};
