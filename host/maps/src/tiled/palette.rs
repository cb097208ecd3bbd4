//! Turns a map's gids into places in its list of tiles.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::library::Tileset;
use super::properties::PropertyReader;
use crate::builder::narrow;
use crate::error::{Fault, Result};
use crate::{Flips, Tile};

/// The three flips, and the turn by 120° of a hexagonal tile, which the model doesn't keep.
const FLAG_BITS: u32 = 0xf000_0000;

#[derive(Default)]
pub(super) struct Palette {
    pub by_first_gid: BTreeMap<u32, Rc<Tileset>>,
    pub tiles: Vec<Tile>,
    /// By a tileset's serial number and a tile's id.
    places: BTreeMap<(usize, u32), u32>,
}

impl Palette {
    /// As in Tiled, a gid past the end of its tileset still belongs to it: the image may have shrunk.
    pub fn find(&self, number: u32) -> Result<(Rc<Tileset>, u32)> {
        let (first, tileset) =
            self.by_first_gid.range(..=number).next_back().ok_or_else(|| no_tileset(number))?;
        Ok((tileset.clone(), number - first))
    }

    pub fn place(&mut self, tileset: &Tileset, id: u32, reader: PropertyReader) -> Result<u32> {
        if let Some(&place) = self.places.get(&(tileset.serial, id)) {
            return Ok(place);
        }
        let mut tile = match tileset.tiles.get(&id) {
            Some(tile) => reader.budget.copy(tile)?,
            None => Tile { size: narrow(tileset.tile_size)?, ..Tile::default() },
        };
        let mut properties = reader.defaults(&tile.class)?;
        properties.append(&mut tile.properties);
        let (name, offset) = (reader.budget.copy(&tileset.name)?, narrow(tileset.offset)?);
        let place = self.tiles.len() as u32;
        reader.budget.push(&mut self.tiles, Tile { tileset: name, id, properties, offset, ..tile })?;
        self.places.insert((tileset.serial, id), place);
        Ok(place)
    }
}

/// The tile's number and its flips, or none for an empty cell.
pub(super) fn split(gid: u32) -> Option<(u32, Flips)> {
    let bit = |index: u32| gid >> index & 1 == 1;
    let number = gid & !FLAG_BITS;
    (number != 0).then(|| (number, Flips { horizontal: bit(31), vertical: bit(30), diagonal: bit(29) }))
}

pub(super) fn no_tileset(number: u32) -> Fault {
    Fault::new(format!("no tileset has the gid {number}"))
}
