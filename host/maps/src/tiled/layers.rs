//! Flattens a map's groups into layers, and places their tiles.

use super::{Reader, data, palette};
use crate::budget::deeper;
use crate::builder::{Exact, add, narrow};
use crate::error::{Fault, Result, quoted};
use crate::node::Node;
use crate::{Layer, LayerSort, PlacedTile, Properties};

/// What a group hands down.
#[derive(Default)]
struct Group {
    prefix: String,
    origin: Exact,
    hidden: bool,
    properties: Properties,
    depth: usize,
}

impl Reader<'_> {
    pub(super) fn read_layers(&mut self, map: &Node) -> Result<()> {
        self.read_group(map, &Group::default())
    }

    fn read_group(&mut self, node: &Node, group: &Group) -> Result<()> {
        for layer in node.records("layers")? {
            let name = layer.or_default("name")?;
            self.read_layer(layer, name, group).map_err(|fault| fault.at("layer", name))?;
        }
        Ok(())
    }

    fn read_layer(&mut self, node: &Node, name: &str, group: &Group) -> Result<()> {
        let budget = self.files.budget;
        let name = budget.text(&format!("{}{name}", group.prefix))?;
        let origin = add(group.origin, node.pair("offsetx", "offsety")?);
        let visible = node.get("visible")?.unwrap_or(true) && !group.hidden;
        let mut properties = budget.copy(&group.properties)?;
        properties.extend(self.library.properties(budget).with_defaults(node)?);

        let mut layer = Layer::default();
        match node.need("type")? {
            "group" => {
                let depth = deeper(group.depth, "groups")?;
                return self.read_group(
                    node,
                    &Group { prefix: name + "/", origin, hidden: !visible, properties, depth },
                );
            }
            "tilelayer" => layer.tiles = self.read_tiles(node)?,
            "objectgroup" => {
                layer.sort = LayerSort::Objects;
                layer.objects = self.read_objects(node, origin)?;
            }
            "imagelayer" => layer.sort = LayerSort::Image,
            other => return Err(Fault::new(format!("unknown type of layer {}", quoted(other)))),
        }
        let (class, origin) = (budget.text(node.or_default("class")?)?, narrow(origin)?);
        let layer = Layer { name, class, visible, origin, cell_size: self.cell_size, properties, ..layer };
        budget.push(&mut self.layers, layer)
    }

    fn read_tiles(&mut self, layer: &Node) -> Result<Vec<PlacedTile>> {
        let mut tiles = Vec::new();
        let Some(chunks) = layer.get::<&[Node]>("chunks")? else {
            if !self.infinite || has_data(layer) {
                self.read_block(layer, layer, [0, 0], &mut tiles)?;
            }
            return Ok(tiles);
        };
        for chunk in chunks {
            self.read_block(layer, chunk, [chunk.need("x")?, chunk.need("y")?], &mut tiles)?;
        }
        // Where chunks overlap, the last one wins.
        tiles.reverse();
        tiles.sort_by_key(|tile| (tile.row, tile.column));
        tiles.dedup_by_key(|tile| (tile.row, tile.column));
        Ok(tiles)
    }

    fn read_block(
        &mut self,
        layer: &Node,
        block: &Node,
        corner: [i32; 2],
        tiles: &mut Vec<PlacedTile>,
    ) -> Result<()> {
        let budget = self.files.budget;
        let (width, height) = (block.need::<u32>("width")? as usize, block.need::<u32>("height")? as usize);
        let cell = |start: i32, step: usize| {
            i32::try_from(i64::from(start) + step as i64).map_err(|_| Fault::new("a cell lies too far out"))
        };
        for (index, &gid) in
            data::gids(layer, block, width.saturating_mul(height), budget)?.iter().enumerate()
        {
            let Some((number, flips)) = palette::split(gid) else { continue };
            let (tileset, id) = self.palette.find(number)?;
            let tile = self.palette.place(&tileset, id, self.library.properties(budget))?;
            let (column, row) = (cell(corner[0], index % width)?, cell(corner[1], index / width)?);
            budget.push(tiles, PlacedTile { column, row, tile, flips })?;
        }
        Ok(())
    }
}

/// An empty layer of an infinite map states a size, but has neither chunks nor cells.
fn has_data(layer: &Node) -> bool {
    layer.field("data").is_some_and(|data| !matches!(data, Node::Text(text) if text.trim().is_empty()))
}
