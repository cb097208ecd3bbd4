//! Levels from Tiled and LDtk. `docs/maps.md` is the manual.

mod plan;
mod properties;
mod reading;

use glam::Vec2;
pub use plan::{Choice, MapPlan, Walls};
pub use properties::{Properties, Property};
pub use reading::{Cell, Layer, Level, Map, Object, Outline, Tile};

use crate::{Data, Entity, Id, Result, World, raw};

/// The one entity that has the map's walls. `#[game(maps)]` declares it.
#[derive(Entity, Clone, Debug, Default)]
pub struct Terrain {
    #[field(position, sync = never)]
    at: Vec2,
}

/// Tells clients which map to draw. `#[game(maps)]` declares it, and the host sets it.
#[derive(Data, Clone, Debug, Default, PartialEq, Eq)]
pub struct CurrentMap {
    /// Its path under `maps/` at the game's URL. It is empty while there is none.
    pub file: String,
    /// It changes whenever the map does.
    pub version: String,
    pub levels: Vec<String>,
}

impl World<'_> {
    /// Each map's path in the game's map folder, in order.
    pub fn maps(&self) -> Vec<String> {
        raw::maps::all()
    }

    /// Reads a map's levels and layers. Their cells and objects are read when they are asked for.
    pub fn map(&self, file: &str) -> Result<Map> {
        Map::read(file)
    }

    /// Makes the walls, the grid and the objects of a map, in place of those of the last one.
    ///
    /// If the map is the same one, only what differs is made again. So this can be in `on_load`.
    pub fn build_map(&mut self, plan: MapPlan) -> Result<Id<Terrain>> {
        self.before_write();
        Ok(Id::from_raw(raw::maps::build(&plan.into_json().to_string())?))
    }

    /// Takes away all that [`build_map`](World::build_map) made.
    pub fn clear_map(&mut self) -> Result<()> {
        self.before_write();
        Ok(raw::maps::clear()?)
    }
}

pub(crate) fn from_raw(raw::Vec2 { x, y }: raw::Vec2) -> Vec2 {
    Vec2::new(x, y)
}
