//! A map as the host has read it. Lengths are in pixels, `y` points down, and every position is in the map's own space.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{IVec2, Vec2};

use super::{Properties, from_raw};
use crate::raw::{self, maps};
use crate::{Error, Result};

const CELLS_PER_CALL: u32 = 65_536;
const OBJECTS_PER_CALL: u32 = 256;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Map {
    file: Rc<str>,
    /// It changes whenever one of the map's files does.
    pub version: u64,
    /// `orthogonal`, `isometric`, `staggered`, `hexagonal` or `oblique`.
    pub orientation: String,
    /// A Tiled map has one, which has the map's properties.
    pub levels: Vec<Level>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Level {
    pub name: String,
    /// Its top left corner.
    pub position: Vec2,
    pub size: Vec2,
    pub cell_size: Vec2,
    pub properties: Properties,
    /// From the bottom up.
    pub layers: Vec<Layer>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Layer {
    /// The file, the level and the layer.
    place: (Rc<str>, u32, u32),
    /// Of tiles, values and objects.
    counts: [u32; 3],
    /// With the names of its groups before it, as in `Castle/Walls`.
    pub name: String,
    pub class: String,
    /// `tiles`, `int-grid`, `objects` or `image`.
    pub sort: String,
    pub visible: bool,
    /// The top left corner of cell (0, 0).
    pub origin: Vec2,
    pub cell_size: Vec2,
    pub properties: Properties,
    /// The IntGrid values that have a name.
    pub value_names: BTreeMap<u32, String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cell {
    /// The column and the row.
    pub index: IVec2,
    pub centre: Vec2,
    /// An IntGrid value, or a number for [`Map::tile`].
    pub number: u32,
    /// Bits: 1 horizontal, 2 vertical, 4 diagonal, which comes first.
    pub flips: u8,
}

/// An object of Tiled, or an entity of LDtk.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Object {
    pub id: String,
    pub name: String,
    pub class: String,
    pub visible: bool,
    pub shape: Outline,
    /// For a tile object: a number for [`Map::tile`], and its flips.
    pub tile: Option<(u32, u8)>,
    pub properties: Properties,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outline {
    /// `rectangle`, `point`, `ellipse`, `capsule`, `polygon` or `polyline`.
    pub sort: String,
    pub centre: Vec2,
    /// Before the rotation, which is in radians from `x` towards `y`.
    pub size: Vec2,
    pub rotation: f32,
    /// Of a polygon or a polyline, after the rotation, and in the same space as `centre`.
    pub points: Vec<Vec2>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tile {
    pub tileset: String,
    /// Its number in the tileset, from 0.
    pub id: u32,
    pub class: String,
    pub size: Vec2,
    /// Its collision shapes, from its top left corner.
    pub shapes: Vec<Outline>,
    pub properties: Properties,
}

impl Map {
    pub(super) fn read(file: &str) -> Result<Self> {
        let (maps::MapInfo { version, orientation, levels }, file) =
            (maps::info(file)?, Rc::<str>::from(file));
        let levels = (0..).zip(levels).map(|(number, level)| {
            let layers = (0..).zip(maps::layers(&file, number)?);
            Ok(Level {
                name: level.name,
                position: from_raw(level.position),
                size: from_raw(level.size),
                cell_size: from_raw(level.cell_size),
                properties: Properties::new(level.properties),
                layers: layers
                    .map(|(index, layer)| Layer::new((file.clone(), number, index), layer))
                    .collect(),
            })
        });
        Ok(Self { levels: levels.collect::<Result<_>>()?, file, version, orientation })
    }

    pub fn level(&self, name: &str) -> Result<&Level> {
        self.levels.iter().find(|level| level.name == name).ok_or_else(|| missing(&self.file, "level", name))
    }

    /// The objects of one class, from all levels.
    pub fn objects(&self, class: &str) -> Result<Vec<Object>> {
        let of_levels = self.levels.iter().map(|level| level.objects(class));
        Ok(of_levels.collect::<Result<Vec<_>>>()?.concat())
    }

    pub fn tile(&self, number: u32) -> Result<Tile> {
        let maps::TileInfo { tileset, id, class, size, shapes, properties } = maps::tile(&self.file, number)?;
        let (shapes, properties) =
            (shapes.into_iter().map(Outline::new).collect(), Properties::new(properties));
        Ok(Tile { tileset, id, class, size: from_raw(size), shapes, properties })
    }
}

impl Level {
    /// By its name, with or without those of its groups.
    pub fn layer(&self, name: &str) -> Result<&Layer> {
        let is_it = |layer: &&Layer| layer.name == name || layer.name.ends_with(&format!("/{name}"));
        self.layers.iter().find(is_it).ok_or_else(|| missing(&self.name, "layer", name))
    }

    /// The objects of one class, from all layers.
    pub fn objects(&self, class: &str) -> Result<Vec<Object>> {
        let mut objects = Vec::new();
        for layer in &self.layers {
            objects.extend(layer.objects()?.into_iter().filter(|object| object.class == class));
        }
        Ok(objects)
    }
}

type Fetch<T> = fn(&str, u32, u32, u32, u32) -> Result<Vec<T>, raw::Error>;

impl Layer {
    fn new(place: (Rc<str>, u32, u32), layer: maps::Layer) -> Self {
        Self {
            place,
            counts: [layer.tiles, layer.values, layer.objects],
            name: layer.name,
            class: layer.class,
            sort: layer.sort,
            visible: layer.visible,
            origin: from_raw(layer.origin),
            cell_size: from_raw(layer.cell_size),
            properties: Properties::new(layer.properties),
            value_names: layer.value_names.into_iter().collect(),
        }
    }

    /// By row and then column.
    pub fn tiles(&self) -> Result<Vec<Cell>> {
        self.read(maps::tiles, self.counts[0], CELLS_PER_CALL, |cell| self.cell(cell))
    }

    /// The IntGrid cells that aren't zero, by row and then column.
    pub fn values(&self) -> Result<Vec<Cell>> {
        self.read(maps::values, self.counts[1], CELLS_PER_CALL, |cell| self.cell(cell))
    }

    pub fn objects(&self) -> Result<Vec<Object>> {
        self.read(maps::objects, self.counts[2], OBJECTS_PER_CALL, |object| {
            let maps::MapObject { id, name, class, visible, shape, tile, properties } = object;
            let (shape, properties) = (Outline::new(shape), Properties::new(properties));
            Object { id, name, class, visible, shape, tile, properties }
        })
    }

    fn read<T, U>(
        &self,
        fetch: Fetch<T>,
        count: u32,
        per_call: u32,
        convert: impl Fn(T) -> U,
    ) -> Result<Vec<U>> {
        let ((file, level, layer), mut all) = (&self.place, Vec::new());
        for start in (0..count).step_by(per_call as usize) {
            all.extend(fetch(file, *level, *layer, start, per_call)?.into_iter().map(&convert));
        }
        Ok(all)
    }

    fn cell(&self, maps::Cell { column, row, number, flips }: maps::Cell) -> Cell {
        let index = IVec2::new(column, row);
        Cell { index, centre: self.origin + (index.as_vec2() + 0.5) * self.cell_size, number, flips }
    }
}

impl Outline {
    fn new(maps::Shape { sort, centre, size, rotation, points }: maps::Shape) -> Self {
        let points = points.into_iter().map(from_raw).collect();
        Self { sort, centre: from_raw(centre), size: from_raw(size), rotation, points }
    }
}

fn missing(owner: &str, what: &str, name: &str) -> Error {
    Error::with_code(Error::NOT_FOUND, format!("{owner} has no {what} {name:?}"))
}
