//! Puts an object together from its own attributes, its template, its tile and its class.

use std::rc::Rc;

use super::draft::{Draft, Picture};
use super::library::{Template, Tileset};
use super::{Reader, palette};
use crate::builder::Exact;
use crate::error::Result;
use crate::node::Node;
use crate::{Flips, Object, Orientation};

impl Reader<'_> {
    pub(super) fn read_objects(&mut self, layer: &Node, origin: Exact) -> Result<Vec<Object>> {
        let mut objects = Vec::new();
        for node in layer.records("objects")? {
            let id =
                node.get::<u32>("id")?.filter(|&id| id != 0).map(|id| id.to_string()).unwrap_or_default();
            let object = self.read_object(node, origin).map_err(|fault| fault.at("object", &id))?;
            let budget = self.files.budget;
            budget.push(&mut objects, Object { id: budget.text(&id)?, ..object })?;
        }
        Ok(objects)
    }

    fn read_object(&mut self, node: &Node, origin: Exact) -> Result<Object> {
        let budget = self.files.budget;
        let template = self.library.template(node, self.name, self.files)?;
        self.version.add(template.version);
        let (own, base) = (Draft::read(node, self.library.properties(budget))?, &template.object);
        let found = self.tile_of(&own, &template)?;
        let reader = self.library.properties(budget);

        let (mut tile, mut picture, mut described) = (None, None, None);
        if let Some((tileset, id, flips)) = &found {
            let place = self.palette.place(tileset, *id, reader)?;
            let usual = if self.orientation == Orientation::Isometric { [0.5, 1.0] } else { [0.0, 1.0] };
            let size = self.palette.tiles[place as usize].size.map(f64::from);
            picture = Some(Picture { size, offset: tileset.offset, anchor: tileset.anchor.unwrap_or(usual) });
            tile = Some((place, *flips));
            described = tileset.tiles.get(id);
        }

        let class = own.class.as_ref().or(base.class.as_ref()).or(described.map(|tile| &tile.class));
        let class = budget.text(class.map_or("", String::as_str))?;
        let shape = own.shape(base, origin, picture, budget)?;
        let mut properties = reader.defaults(&class)?;
        for inherited in described.map(|tile| &tile.properties).into_iter().chain([&base.properties]) {
            properties.extend(budget.copy(inherited)?);
        }
        properties.extend(own.properties);
        Ok(Object {
            id: String::new(),
            name: budget.text(own.name.as_deref().or(base.name.as_deref()).unwrap_or_default())?,
            class,
            visible: own.visible.or(base.visible).unwrap_or(true),
            shape,
            tile,
            properties,
        })
    }

    /// An object's own gid counts in the map's tilesets, and its template's in the template's.
    fn tile_of(&mut self, own: &Draft, template: &Template) -> Result<Option<(Rc<Tileset>, u32, Flips)>> {
        if let Some((number, flips)) = own.gid.and_then(palette::split) {
            let (tileset, id) = self.palette.find(number)?;
            return Ok(Some((tileset, id, flips)));
        }
        let Some((number, flips)) = template.object.gid.and_then(palette::split) else { return Ok(None) };
        let entry = template.tileset.as_ref().filter(|(first, _)| *first <= number);
        let (first, name) = entry.ok_or_else(|| palette::no_tileset(number).in_file(&template.name))?;
        let tileset = self.library.tileset_file(name, self.files)?;
        self.version.add(tileset.version);
        Ok(Some((tileset, number - first, flips)))
    }
}
