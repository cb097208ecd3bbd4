//! Reads the maps of Tiled.

mod data;
mod draft;
mod layers;
mod library;
mod objects;
mod palette;
mod properties;
mod xml;

use std::path::Path;

pub(crate) use library::Library;
use palette::Palette;
pub(crate) use xml::parse as parse_xml;

use crate::builder::{self, Exact, narrow};
use crate::error::{Fault, Result, quoted};
use crate::files::{Document, Files, Version};
use crate::node::Node;
use crate::{Editor, Layer, Level, Map, Orientation, Point};

/// One map, while it is being read.
struct Reader<'a> {
    name: &'a str,
    files: &'a Files<'a>,
    library: &'a mut Library,
    version: Version,
    orientation: Orientation,
    infinite: bool,
    cell_size: Point,
    palette: Palette,
    layers: Vec<Layer>,
}

/// Old JSON maps don't state their type, and a game's own data might state the same one.
pub(crate) fn is_map(root: &Node) -> bool {
    let has = |name| root.field(name).is_some();
    match root.get::<&str>("type") {
        Ok(Some("map")) => has("tilewidth") || has("tiledversion"),
        Ok(None) => ["orientation", "tilewidth", "layers", "tilesets"].into_iter().all(has),
        _ => false,
    }
}

pub(crate) fn read(name: &str, document: &Document, files: &Files, library: &mut Library) -> Result<Map> {
    let (root, budget) = (&document.root, files.budget);
    let tile_size: Exact = [root.need("tilewidth")?, root.need("tileheight")?];
    let properties = library.properties(budget).with_defaults(root)?;
    let mut reader = Reader {
        name,
        files,
        version: library.classes.version,
        library,
        orientation: orientation(root.get("orientation")?.unwrap_or("orthogonal"))?,
        infinite: root.or_default("infinite")?,
        cell_size: builder::cell_size(tile_size)?,
        palette: Palette::default(),
        layers: Vec::new(),
    };
    reader.version.add(document.version);
    for entry in root.records("tilesets")? {
        let tileset = reader.library.tileset(entry, name, files)?;
        reader.version.add(tileset.version);
        reader.palette.by_first_gid.insert(entry.need("firstgid")?, tileset);
    }
    reader.read_layers(root)?;

    let Reader { version, orientation, infinite, cell_size, palette, layers, .. } = reader;
    let (position, size) = if infinite {
        reach(&layers, tile_size)
    } else {
        let cells: [u32; 2] = [root.need("width")?, root.need("height")?];
        ([0.0; 2], [0, 1].map(|axis| f64::from(cells[axis]) * tile_size[axis]))
    };
    let level = Level {
        name: Path::new(name).file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        position: narrow(position)?,
        size: narrow(size)?,
        cell_size,
        properties,
        layers,
    };
    budget.memory.charge(size_of::<Map>() + size_of::<Level>() + 2 * name.len())?;
    Ok(builder::finish(Map {
        name: name.to_owned(),
        version: version.0,
        editor: Editor::Tiled,
        orientation,
        levels: vec![level],
        tiles: palette.tiles,
    }))
}

fn orientation(name: &str) -> Result<Orientation> {
    use Orientation::{Hexagonal, Isometric, Oblique, Orthogonal, Staggered};
    let known =
        [Orthogonal, Isometric, Staggered, Hexagonal, Oblique].into_iter().find(|it| it.name() == name);
    known.ok_or_else(|| Fault::new(format!("unknown orientation {}", quoted(name))))
}

/// The corner and size of the box around all cells that have a tile.
fn reach(layers: &[Layer], tile_size: Exact) -> (Exact, Exact) {
    let (mut low, mut high) = ([f64::INFINITY; 2], [f64::NEG_INFINITY; 2]);
    for layer in layers {
        for tile in &layer.tiles {
            for (axis, cell) in [tile.column, tile.row].into_iter().enumerate() {
                let start = f64::from(layer.origin[axis]) + f64::from(cell) * tile_size[axis];
                low[axis] = low[axis].min(start);
                high[axis] = high[axis].max(start + tile_size[axis]);
            }
        }
    }
    if low[0] > high[0] { Default::default() } else { (low, [high[0] - low[0], high[1] - low[1]]) }
}
