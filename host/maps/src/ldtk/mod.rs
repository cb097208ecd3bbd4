//! Reads the projects of LDtk.

mod definitions;
mod fields;
mod layers;

use definitions::Definitions;
use fields::FieldReader;

use crate::budget::Budget;
use crate::builder::{self, Exact, narrow};
use crate::error::Result;
use crate::files::{Document, Files};
use crate::node::Node;
use crate::{Editor, Level, Map, Orientation};

/// One project, while it is being read.
struct Reader<'a> {
    budget: &'a Budget,
    definitions: Definitions,
    cell_size: Exact,
}

pub(crate) fn is_project(root: &Node) -> bool {
    let has = |name| root.field(name).is_some();
    has("jsonVersion") && has("defs") && (has("levels") || has("worlds"))
}

pub(crate) fn read(name: &str, document: &Document, files: &Files) -> Result<Map> {
    let (root, budget) = (&document.root, files.budget);
    let definitions = Definitions::read(root.need("defs")?, budget)?;
    let mut reader = Reader { budget, definitions, cell_size: [root.need("defaultGridSize")?; 2] };
    let (mut version, mut levels) = (document.version, Vec::new());

    // Without a list of worlds, the project is its own world.
    let worlds = root.records("worlds")?;
    for world in [root].into_iter().chain(worlds) {
        let is_linear = world.or_default::<&str>("worldLayout")?.starts_with("Linear");
        let world_name = if worlds.len() > 1 { world.get::<&str>("identifier")? } else { None };
        for entry in world.records("levels")? {
            let own_name = entry.need("identifier")?;
            let position = if is_linear { [0.0; 2] } else { entry.pair("worldX", "worldY")? };
            let level = match entry.get("externalRelPath")? {
                Some(path) if entry.field("layerInstances").is_none() => {
                    files.with(&files.resolve(name, path)?, |file| {
                        version.add(file.version);
                        reader.read_level(&file.root, position)
                    })?
                }
                _ => reader.read_level(entry, position).map_err(|fault| fault.at("level", own_name))?,
            };
            let name = world_name.map_or_else(|| own_name.to_owned(), |world| format!("{world}/{own_name}"));
            budget.push(&mut levels, Level { name: budget.text(&name)?, ..level })?;
        }
    }
    budget.memory.charge(size_of::<Map>() + name.len())?;
    Ok(builder::finish(Map {
        name: name.to_owned(),
        version: version.0,
        editor: Editor::Ldtk,
        orientation: Orientation::Orthogonal,
        levels,
        tiles: reader.definitions.used_tiles,
    }))
}

impl Reader<'_> {
    fn read_level(&mut self, node: &Node, position: Exact) -> Result<Level> {
        let mut layers = Vec::new();
        // LDtk lists the top one first.
        for layer in node.need::<&[Node]>("layerInstances")?.iter().rev() {
            let name = layer.need("__identifier")?;
            let layer = self.read_layer(layer, name, position).map_err(|fault| fault.at("layer", name))?;
            self.budget.push(&mut layers, layer)?;
        }
        Ok(Level {
            name: String::new(),
            position: narrow(position)?,
            size: narrow([node.need("pxWid")?, node.need("pxHei")?])?,
            cell_size: builder::cell_size(self.cell_size)?,
            properties: FieldReader { budget: self.budget, origin: position, grid: self.cell_size[0] }
                .read(node)?,
            layers,
        })
    }
}
