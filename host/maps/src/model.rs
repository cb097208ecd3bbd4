//! What the files of both editors become.
//!
//! Lengths are in pixels, `y` points down, and angles are radians from `x` towards `y`. Every position is in the map's
//! own space: the offsets of levels, groups and layers are added in. Every number is finite.

use std::collections::BTreeMap;

pub type Point = [f32; 2];

/// With the defaults of its class, template or tile filled in, where the files have them.
pub type Properties = BTreeMap<String, Property>;

/// One `.tmx`, `.tmj`, `.json` or `.ldtk` file, with all that it refers to.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Map {
    /// Its path in the map folder, with `/` between names.
    pub name: String,
    /// A hash of the files that it was read from.
    pub version: u64,
    pub editor: Editor,
    pub orientation: Orientation,
    /// A Tiled map has one.
    pub levels: Vec<Level>,
    /// Those that some layer or object uses.
    pub tiles: Vec<Tile>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Editor {
    #[default]
    Tiled,
    Ldtk,
}

/// Unless a map is orthogonal, its cells and positions are as its file has them, and make no [`Terrain`](crate::Terrain).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Orientation {
    #[default]
    Orthogonal,
    Isometric,
    Staggered,
    Hexagonal,
    Oblique,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Level {
    /// For Tiled, the file's name without its extension. For a project with several worlds, `WORLD/LEVEL`.
    pub name: String,
    /// Its top left corner. It is zero in a world that is laid out as a row or a column. An infinite map reaches as far as
    /// its tiles do.
    pub position: Point,
    pub size: Point,
    /// The map's tile size, or the project's default grid size.
    pub cell_size: Point,
    pub properties: Properties,
    /// From the bottom up. A group is no layer: it gives those in it its name, offset, visibility and properties.
    pub layers: Vec<Layer>,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// With the names of its groups before it, as in `Castle/Walls`.
    pub name: String,
    pub class: String,
    pub sort: LayerSort,
    pub visible: bool,
    /// The top left corner of cell (0, 0).
    pub origin: Point,
    pub cell_size: Point,
    pub properties: Properties,
    /// By row and then column. LDtk can stack several in one cell, which are then from the bottom up.
    pub tiles: Vec<PlacedTile>,
    /// The IntGrid cells that aren't zero, by row and then column.
    pub values: Vec<PlacedValue>,
    /// The IntGrid values that have a name.
    pub value_names: BTreeMap<u32, String>,
    pub objects: Vec<Object>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LayerSort {
    /// LDtk's auto-layers too.
    #[default]
    Tiles,
    /// It may also have the tiles that its rules placed.
    IntGrid,
    Objects,
    Image,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PlacedTile {
    pub column: i32,
    pub row: i32,
    /// Its place in [`Map::tiles`].
    pub tile: u32,
    pub flips: Flips,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PlacedValue {
    pub column: i32,
    pub row: i32,
    pub value: u32,
}

/// The diagonal flip, which swaps `x` and `y`, comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flips {
    pub horizontal: bool,
    pub vertical: bool,
    pub diagonal: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tile {
    pub tileset: String,
    /// Its number in its tileset, from 0.
    pub id: u32,
    pub class: String,
    /// In LDtk, each enum tag is a property that is true, and the custom data is `data`.
    pub properties: Properties,
    /// Of its picture, whose bottom left corner lies on that of its cell.
    pub size: Point,
    /// By which its tileset shifts the picture.
    pub offset: Point,
    /// Its collision shapes, from the top left corner of its picture.
    pub shapes: Vec<Shape>,
}

/// An object of Tiled, or an entity of LDtk.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// Tiled's number, or LDtk's `iid`. No other object of the map has it.
    pub id: String,
    pub name: String,
    /// LDtk's identifier, or Tiled's class, which may come from the object's template or tile.
    pub class: String,
    pub visible: bool,
    pub shape: Shape,
    /// Its place in [`Map::tiles`], for a tile object. The picture fills its rectangle.
    pub tile: Option<(u32, Flips)>,
    pub properties: Properties,
}

/// Whatever the editor's own anchor is, a shape is given by its centre.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Shape {
    pub sort: ShapeSort,
    /// Of its box, after the rotation.
    pub centre: Point,
    /// Of its box, before the rotation.
    pub size: Point,
    pub rotation: f32,
    /// Of a polygon or a polyline, after the rotation, and in the same space as `centre`.
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShapeSort {
    /// Tile objects, texts and LDtk's entities too.
    #[default]
    Rectangle,
    Point,
    Ellipse,
    Capsule,
    Polygon,
    Polyline,
}

/// A value that isn't set (null, or a reference to no object) is left out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Property {
    Bool(bool),
    Int(i64),
    Float(f64),
    /// Also a colour, a file's path, an enum's case, and the words of a text object, as its property `text`.
    Text(String),
    /// The centre of a cell in LDtk.
    Point(Point),
    /// An object's `id`.
    Object(String),
    List(Vec<Property>),
    /// A value of one of Tiled's classes, or a tile's rectangle in LDtk.
    Members(Properties),
}

impl Map {
    /// Those of all levels.
    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.levels.iter().flat_map(|level| &level.layers)
    }
}

impl Layer {
    /// Whether `name` is its own, with or without its groups', or that of a group that it is in.
    pub fn answers_to(&self, name: &str) -> bool {
        let own =
            self.name.strip_suffix(name).is_some_and(|groups| groups.is_empty() || groups.ends_with('/'));
        own || self.name.strip_prefix(name).is_some_and(|rest| rest.starts_with('/'))
    }
}

macro_rules! spelled {
    ($($sort:ident: $($case:ident $name:literal),*;)*) => {$(
        impl $sort {
            pub fn name(self) -> &'static str {
                match self { $(Self::$case => $name),* }
            }
        }
    )*};
}

spelled! {
    Editor: Tiled "Tiled", Ldtk "LDtk";
    Orientation: Orthogonal "orthogonal", Isometric "isometric", Staggered "staggered", Hexagonal "hexagonal", Oblique "oblique";
    LayerSort: Tiles "tiles", IntGrid "int-grid", Objects "objects", Image "image";
    ShapeSort: Rectangle "rectangle", Point "point", Ellipse "ellipse", Capsule "capsule", Polygon "polygon", Polyline "polyline";
}
