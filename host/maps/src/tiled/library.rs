//! Tilesets and templates. Each file is read once, however many maps use it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::draft::{Draft, class_of};
use super::properties::{Classes, PropertyReader};
use crate::Tile;
use crate::budget::Budget;
use crate::builder::{Exact, narrow};
use crate::error::{Fault, Result, quoted};
use crate::files::{Files, Version};
use crate::node::Node;

/// Built into Tiled, for the rule maps of automapping.
const BUILT_IN_TILESETS: [&str; 2] = [":/automap-tiles.tsx", "qrc:/automap-tiles.tsx"];

pub(crate) struct Library {
    pub(super) classes: Classes,
    tilesets: BTreeMap<String, Rc<Tileset>>,
    templates: BTreeMap<String, Rc<Template>>,
    tileset_count: usize,
}

#[derive(Default)]
pub(super) struct Tileset {
    /// No other in the folder has it.
    pub serial: usize,
    pub version: Version,
    pub name: String,
    pub tile_size: Exact,
    pub offset: Exact,
    /// Of tile objects, unless the map's orientation decides.
    pub anchor: Option<Exact>,
    /// Those that the file describes, without what comes from the tileset or their class.
    pub tiles: BTreeMap<u32, Tile>,
}

#[derive(Default)]
pub(super) struct Template {
    pub name: String,
    pub version: Version,
    pub object: Draft,
    /// Its first gid and its file. Read only on use, since a tileset can in turn use templates.
    pub tileset: Option<(u32, String)>,
}

impl Library {
    pub fn new(files: &Files) -> Result<Self> {
        let classes = Classes::read(files)?;
        Ok(Self { classes, tilesets: BTreeMap::new(), templates: BTreeMap::new(), tileset_count: 0 })
    }

    pub(super) fn properties<'a>(&'a self, budget: &'a Budget) -> PropertyReader<'a> {
        PropertyReader { classes: &self.classes, budget }
    }

    /// The tileset that the map `from` embeds in `entry`, or refers to there.
    pub(super) fn tileset(&mut self, entry: &Node, from: &str, files: &Files) -> Result<Rc<Tileset>> {
        match entry.get("source")? {
            Some(source) if !BUILT_IN_TILESETS.contains(&source) => {
                self.tileset_file(&files.resolve(from, source)?, files)
            }
            _ => self.read_tileset(entry, from, Version::default(), files),
        }
    }

    pub(super) fn tileset_file(&mut self, name: &str, files: &Files) -> Result<Rc<Tileset>> {
        if let Some(tileset) = self.tilesets.get(name) {
            return Ok(tileset.clone());
        }
        let tileset = files.with(name, |file| {
            if file.root.get("type")?.unwrap_or("tileset") != "tileset"
                || file.root.field("tilewidth").is_none()
            {
                return Err(Fault::new("it is not a tileset"));
            }
            self.read_tileset(&file.root, name, file.version, files)
        })?;
        self.tilesets.insert(name.to_owned(), tileset.clone());
        Ok(tileset)
    }

    /// That of `object`, or an empty one.
    pub(super) fn template(&mut self, object: &Node, from: &str, files: &Files) -> Result<Rc<Template>> {
        let Some(reference) = object.get("template")? else { return Ok(Rc::default()) };
        let name = files.resolve(from, reference)?;
        if let Some(template) = self.templates.get(&name) {
            return Ok(template.clone());
        }
        let template = files.with(&name, |file| {
            let object = Draft::read(file.root.need("object")?, self.properties(files.budget))?;
            let tileset = match file.root.get::<&Node>("tileset")? {
                Some(entry) => Some((entry.need("firstgid")?, files.resolve(&name, entry.need("source")?)?)),
                None => None,
            };
            Ok(Rc::new(Template { name: name.clone(), version: file.version, object, tileset }))
        })?;
        self.templates.insert(name, template.clone());
        Ok(template)
    }

    fn read_tileset(
        &mut self,
        node: &Node,
        from: &str,
        version: Version,
        files: &Files,
    ) -> Result<Rc<Tileset>> {
        files.budget.memory.charge(size_of::<Tileset>())?;
        self.tileset_count += 1;
        let mut tileset = Tileset {
            serial: self.tileset_count,
            version,
            name: files.budget.text(node.or_default("name")?)?,
            tile_size: node.pair("tilewidth", "tileheight")?,
            offset: node.field("tileoffset").map_or(Ok([0.0; 2]), |offset| offset.pair("x", "y"))?,
            anchor: anchor(node.or_default("objectalignment")?)?,
            tiles: BTreeMap::new(),
        };
        let mut add = |id: u32, tile: &Node| {
            self.read_tile(&mut tileset, id, tile, from, files)
                .map_err(|fault| fault.at("tile", &id.to_string()))
        };
        // JSON from before Tiled 1.2 has tiles by their id, and their properties apart from them.
        match node.field("tiles") {
            Some(Node::Record(tiles)) => tiles.iter().try_for_each(|(id, tile)| add(old_id(id)?, tile))?,
            _ => node.records("tiles")?.iter().try_for_each(|tile| add(tile.need("id")?, tile))?,
        }
        for (id, values) in node.field("tileproperties").map_or(&[][..], Node::fields) {
            let types = node.field("tilepropertytypes").and_then(|types| types.field(id));
            let properties = self.properties(files.budget).by_name(values, types)?;
            tileset.describe(old_id(id)?, files.budget)?.properties = properties;
        }
        Ok(Rc::new(tileset))
    }

    fn read_tile(
        &mut self,
        tileset: &mut Tileset,
        id: u32,
        node: &Node,
        from: &str,
        files: &Files,
    ) -> Result<()> {
        let budget = files.budget;
        let mut shapes = Vec::new();
        if let Some(group) = node.field("objectgroup") {
            let origin = group.pair("offsetx", "offsety")?;
            for object in group.records("objects")? {
                let template = self.template(object, from, files)?;
                tileset.version.add(template.version);
                let draft = Draft::read(object, self.properties(budget))?;
                budget.push(&mut shapes, draft.shape(&template.object, origin, None, budget)?)?;
            }
        }
        // In a collection of images, a tile is its own image or a part of it.
        let sizes = [node.pair("width", "height")?, node.pair("imagewidth", "imageheight")?];
        let size = sizes.into_iter().find(|&size| size != [0.0; 2]).unwrap_or(tileset.tile_size);
        let tile = tileset.describe(id, budget)?;
        tile.size = narrow(size)?;
        tile.class = budget.text(class_of(node)?.unwrap_or_default())?;
        tile.properties = self.properties(budget).own(node)?;
        tile.shapes = shapes;
        Ok(())
    }
}

impl Tileset {
    fn describe(&mut self, id: u32, budget: &Budget) -> Result<&mut Tile> {
        budget.memory.charge(2 * size_of::<Tile>())?;
        let size = narrow(self.tile_size)?;
        Ok(self.tiles.entry(id).or_insert_with(|| Tile { size, ..Tile::default() }))
    }
}

fn old_id(key: &str) -> Result<u32> {
    key.parse().map_err(|_| Fault::new(format!("{} is no tile", quoted(key))))
}

fn anchor(alignment: &str) -> Result<Option<Exact>> {
    Ok(Some(match alignment {
        "" | "unspecified" => return Ok(None),
        "topleft" => [0.0, 0.0],
        "top" => [0.5, 0.0],
        "topright" => [1.0, 0.0],
        "left" => [0.0, 0.5],
        "center" => [0.5, 0.5],
        "right" => [1.0, 0.5],
        "bottomleft" => [0.0, 1.0],
        "bottom" => [0.5, 1.0],
        "bottomright" => [1.0, 1.0],
        other => return Err(Fault::new(format!("unknown object alignment {}", quoted(other)))),
    }))
}
