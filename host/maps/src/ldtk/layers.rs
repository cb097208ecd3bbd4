//! A level's layers, with their IntGrid values, tiles and entities.

use super::Reader;
use super::fields::FieldReader;
use crate::builder::{self, Exact, add, narrow};
use crate::error::{Fault, Result, quoted};
use crate::node::Node;
use crate::{Flips, Layer, LayerSort, Object, PlacedTile, PlacedValue, Shape};

impl Reader<'_> {
    pub(super) fn read_layer(&mut self, node: &Node, name: &str, level_position: Exact) -> Result<Layer> {
        let budget = self.budget;
        let sort = match node.need("__type")? {
            "Tiles" | "AutoLayer" => LayerSort::Tiles,
            "IntGrid" => LayerSort::IntGrid,
            "Entities" => LayerSort::Objects,
            other => return Err(Fault::new(format!("unknown type of layer {}", quoted(other)))),
        };
        let grid = node.need("__gridSize")?;
        let origin = add(level_position, node.pair("__pxTotalOffsetX", "__pxTotalOffsetY")?);
        let definition = self.definitions.layer(node.need("layerDefUid")?)?;
        let mut layer = Layer {
            name: budget.text(name)?,
            sort,
            visible: node.get("visible")?.unwrap_or(true),
            origin: narrow(origin)?,
            cell_size: builder::cell_size([grid; 2])?,
            value_names: budget.copy(&definition.value_names)?,
            ..Layer::default()
        };
        layer.tiles = self.read_tiles(node, grid, definition.tile_pivot)?;
        if sort == LayerSort::IntGrid {
            layer.values = self.read_values(node)?;
        }
        for entity in node.records("entityInstances")? {
            let class = entity.need("__identifier")?;
            let object = read_entity(entity, class, FieldReader { budget, origin, grid });
            budget.push(&mut layer.objects, object.map_err(|fault| fault.at("entity", class))?)?;
        }
        Ok(layer)
    }

    fn read_values(&self, layer: &Node) -> Result<Vec<PlacedValue>> {
        let (width, height) = (layer.need::<u32>("__cWid")? as usize, layer.need::<u32>("__cHei")? as usize);
        let (count, cells) = (width.saturating_mul(height), layer.need::<&[u32]>("intGridCsv")?);
        self.budget.cells.charge(count)?;
        if cells.len() != count {
            return Err(Fault::new(format!(
                "the IntGrid has {} cells, not {width} by {height}",
                cells.len()
            )));
        }
        let mut values = Vec::new();
        for (index, &value) in cells.iter().enumerate().filter(|(_, value)| **value != 0) {
            let (column, row) = ((index % width) as i32, (index / width) as i32);
            self.budget.push(&mut values, PlacedValue { column, row, value })?;
        }
        Ok(values)
    }

    fn read_tiles(&mut self, layer: &Node, grid: f64, pivot: Exact) -> Result<Vec<PlacedTile>> {
        let tileset = layer.get("__tilesetDefUid")?;
        let mut tiles = Vec::new();
        for node in layer.records("autoLayerTiles")?.iter().chain(layer.records("gridTiles")?) {
            self.budget.cells.charge(1)?;
            let tileset = tileset.ok_or_else(|| Fault::new("it has tiles but no tileset"))?;
            let tile = self.definitions.place(tileset, node.need("t")?, grid, pivot, self.budget)?;
            // A rule can nudge its tiles off the grid.
            let [column, row] = node.need::<Exact>("px")?.map(|pixels| (pixels / grid).round() as i32);
            let bits: u32 = node.or_default("f")?;
            let flips = Flips { horizontal: bits & 1 != 0, vertical: bits & 2 != 0, diagonal: false };
            self.budget.push(&mut tiles, PlacedTile { column, row, tile, flips })?;
        }
        Ok(tiles)
    }
}

fn read_entity(node: &Node, class: &str, fields: FieldReader) -> Result<Object> {
    let budget = fields.budget;
    budget.cells.charge(1)?;
    let size: Exact = [node.need("width")?, node.need("height")?];
    let pivot: Exact = node.or_default("__pivot")?;
    let to_centre = [0, 1].map(|axis| (0.5 - pivot[axis]) * size[axis]);
    let centre = narrow(add(add(fields.origin, node.need("px")?), to_centre))?;
    Ok(Object {
        id: budget.text(node.or_default("iid")?)?,
        class: budget.text(class)?,
        visible: true,
        shape: Shape { centre, size: narrow(size.map(f64::abs))?, ..Shape::default() },
        properties: fields.read(node)?,
        ..Object::default()
    })
}
