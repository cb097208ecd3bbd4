//! What a game asks to have made of a map.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::limits::{TerrainError, listed, shown};
use crate::{Level, Map};

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TerrainPlan {
    /// Empty means all. They must not overlap.
    pub levels: Vec<String>,
    /// Each inner list becomes one merged outline.
    pub walls: Vec<Vec<Choice>>,
    /// What closes cells of the grid.
    pub blocked: Vec<Choice>,
    /// By default, that of the first tile or IntGrid layer that `blocked`, or else `walls`, chooses, or else the
    /// level's. The grid is aligned to that layer in any case.
    pub cell_size: Option<f32>,
}

/// Some of a map's IntGrid values, tiles and objects, hidden or not. All that is given must hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Choice {
    /// A name that the layer [answers to](crate::Layer::answers_to). None means every layer.
    pub layer: Option<String>,
    /// Only the cells that have one of these IntGrid values. Empty means all.
    pub values: Vec<ChosenValue>,
    /// Of a tile or an object.
    pub class: Option<String>,
    /// One that is true, of a tile, an object or a layer.
    pub property: Option<String>,
    /// Only tiles and tile objects that have collision shapes.
    pub shaped: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum ChosenValue {
    Number(u32),
    Name(String),
}

impl TerrainPlan {
    /// The chosen levels, each once, in the map's order.
    pub fn levels_of<'a>(&self, map: &'a Map) -> Result<Vec<&'a Level>, TerrainError> {
        let wanted: BTreeSet<_> = self.levels.iter().collect();
        let levels: Vec<_> =
            map.levels.iter().filter(|level| wanted.is_empty() || wanted.contains(&level.name)).collect();
        let found: BTreeSet<_> = levels.iter().map(|level| &level.name).collect();
        if let Some(missing) = wanted.difference(&found).next() {
            let names = listed(map.levels.iter().map(|level| &level.name));
            return Err(TerrainError::new(format!("it has no level {}; it has {names}", shown(missing))));
        }
        Ok(levels)
    }
}
