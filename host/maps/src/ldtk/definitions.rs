//! What a project defines for all of its levels: tilesets, and the names of IntGrid values.

use std::collections::BTreeMap;

use crate::budget::Budget;
use crate::builder::{Exact, narrow};
use crate::error::{Fault, Result};
use crate::node::Node;
use crate::{Properties, Property, Tile};

#[derive(Default)]
pub(super) struct Definitions {
    pub used_tiles: Vec<Tile>,
    layers: BTreeMap<i64, LayerDefinition>,
    tilesets: BTreeMap<i64, Tileset>,
    /// By tileset, id and the bits of the offset, which depends on the layer.
    places: BTreeMap<(i64, u32, [u32; 2]), u32>,
}

#[derive(Default)]
pub(super) struct LayerDefinition {
    pub value_names: BTreeMap<u32, String>,
    /// Where a tile lies in a cell of another size.
    pub tile_pivot: Exact,
}

struct Tileset {
    name: String,
    tile_size: f64,
    properties: BTreeMap<u32, Properties>,
}

impl Definitions {
    pub fn read(node: &Node, budget: &Budget) -> Result<Self> {
        let mut definitions = Self::default();
        for layer in node.records("layers")? {
            let mut value_names = BTreeMap::new();
            for (value, place) in layer.records("intGridValues")?.iter().zip(1..) {
                if let Some(name) = value.get("identifier")? {
                    // Old projects number their values by position.
                    value_names.insert(value.get("value")?.unwrap_or(place), budget.text(name)?);
                }
            }
            let tile_pivot = layer.pair("tilePivotX", "tilePivotY")?;
            definitions.layers.insert(layer.need("uid")?, LayerDefinition { value_names, tile_pivot });
        }
        for tileset in node.records("tilesets")? {
            let name = tileset.need("identifier")?;
            let read = Tileset::read(tileset, name, budget).map_err(|fault| fault.at("tileset", name))?;
            definitions.tilesets.insert(tileset.need("uid")?, read);
        }
        Ok(definitions)
    }

    pub fn layer(&self, uid: i64) -> Result<&LayerDefinition> {
        self.layers.get(&uid).ok_or_else(|| Fault::new(format!("the project defines no layer {uid}")))
    }

    /// A tile's place in `used_tiles`.
    pub fn place(&mut self, uid: i64, id: u32, grid: f64, pivot: Exact, budget: &Budget) -> Result<u32> {
        let tileset =
            self.tilesets.get(&uid).ok_or_else(|| Fault::new(format!("the tileset {uid} is missing")))?;
        // LDtk measures from the top of the cell, and the model from its bottom.
        let spare = grid - tileset.tile_size;
        let offset = narrow([spare * pivot[0], spare * pivot[1] - spare])?;
        let key = (uid, id, offset.map(f32::to_bits));
        if let Some(&place) = self.places.get(&key) {
            return Ok(place);
        }
        let tile = Tile {
            tileset: budget.copy(&tileset.name)?,
            id,
            properties: tileset
                .properties
                .get(&id)
                .map(|it| budget.copy(it))
                .transpose()?
                .unwrap_or_default(),
            size: narrow([tileset.tile_size; 2])?,
            offset,
            ..Tile::default()
        };
        let place = self.used_tiles.len() as u32;
        budget.push(&mut self.used_tiles, tile)?;
        self.places.insert(key, place);
        Ok(place)
    }
}

impl Tileset {
    fn read(node: &Node, name: &str, budget: &Budget) -> Result<Self> {
        let mut properties = BTreeMap::<u32, Properties>::new();
        let mut set =
            |id: u32, name: &str, value| budget.insert(properties.entry(id).or_default(), name, value);
        for tag in node.records("enumTags")? {
            for &id in tag.or_default::<&[u32]>("tileIds")? {
                set(id, tag.need("enumValueId")?, Property::Bool(true))?;
            }
        }
        for custom in node.records("customData")? {
            set(custom.need("tileId")?, "data", Property::Text(budget.text(custom.need("data")?)?))?;
        }
        Ok(Self { name: budget.text(name)?, tile_size: node.need("tileGridSize")?, properties })
    }
}
