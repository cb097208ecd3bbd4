//! `maps` and `paths`.

use std::cell::Cell as Shared;

use tickhost_room::MapPlan;
use tickhost_room::maps::{self as model, Flips, Outcome, Point, Properties, Search};
use tickhost_schema::mods::Power;
use tickhost_schema::{ErrorCode, Result};

use super::Answer;
use crate::bindings::host::maps::{self, Cell, Layer, Level, MapInfo, MapObject, Property, Shape, TileInfo};
use crate::bindings::host::paths;
use crate::bindings::host::types::{Value, Vec2};
use crate::instance::Host;

/// Nothing can interrupt the making of an answer.
const MAX_ANSWER_BYTES: usize = 4 << 20;

/// Copies parts of a map for the guest, up to the size of one answer.
#[derive(Default)]
struct Copier(Shared<usize>);

impl maps::Host for Host {
    fn all(&mut self) -> Vec<String> {
        self.world.maps().all().iter().filter(|_| self.has(Power::Maps)).map(|map| map.name.clone()).collect()
    }

    fn info(&mut self, file: String) -> Answer<MapInfo> {
        self.needs(Power::Maps)?;
        let (map, copy) = (self.world.map(&file)?, Copier::default());
        let levels = copy.list(&map.levels, |level| {
            Ok(Level {
                name: copy.text(&level.name)?,
                position: level.position.into(),
                size: level.size.into(),
                cell_size: level.cell_size.into(),
                properties: copy.properties(&level.properties)?,
            })
        })?;
        Ok(MapInfo { version: map.version >> 11, orientation: map.orientation.name().into(), levels })
    }

    fn layers(&mut self, file: String, level: u32) -> Answer<Vec<Layer>> {
        self.needs(Power::Maps)?;
        let copy = Copier::default();
        Ok(copy.list(&nth(&self.world.map(&file)?.levels, level, "level")?.layers, |layer| {
            Ok(Layer {
                name: copy.text(&layer.name)?,
                class: copy.text(&layer.class)?,
                sort: layer.sort.name().into(),
                visible: layer.visible,
                origin: layer.origin.into(),
                cell_size: layer.cell_size.into(),
                properties: copy.properties(&layer.properties)?,
                value_names: copy.list(&layer.value_names, |(value, name)| Ok((*value, copy.text(name)?)))?,
                tiles: layer.tiles.len() as u32,
                values: layer.values.len() as u32,
                objects: layer.objects.len() as u32,
            })
        })?)
    }

    fn tiles(&mut self, file: String, level: u32, layer: u32, start: u32, count: u32) -> Answer<Vec<Cell>> {
        Ok(Copier::default().list(range(&self.layer_of(&file, level, layer)?.tiles, start, count), |it| {
            Ok(Cell { column: it.column, row: it.row, number: it.tile, flips: bits(it.flips) })
        })?)
    }

    fn values(&mut self, file: String, level: u32, layer: u32, start: u32, count: u32) -> Answer<Vec<Cell>> {
        Ok(Copier::default()
            .list(range(&self.layer_of(&file, level, layer)?.values, start, count), |it| {
                Ok(Cell { column: it.column, row: it.row, number: it.value, flips: 0 })
            })?)
    }

    fn objects(
        &mut self,
        file: String,
        level: u32,
        layer: u32,
        start: u32,
        count: u32,
    ) -> Answer<Vec<MapObject>> {
        let copy = Copier::default();
        Ok(copy.list(range(&self.layer_of(&file, level, layer)?.objects, start, count), |object| {
            Ok(MapObject {
                id: copy.text(&object.id)?,
                name: copy.text(&object.name)?,
                class: copy.text(&object.class)?,
                visible: object.visible,
                shape: copy.shape(&object.shape)?,
                tile: object.tile.map(|(number, flips)| (number, bits(flips))),
                properties: copy.properties(&object.properties)?,
            })
        })?)
    }

    fn tile(&mut self, file: String, number: u32) -> Answer<TileInfo> {
        self.needs(Power::Maps)?;
        let (tile, copy) = (nth(&self.world.map(&file)?.tiles, number, "tile")?, Copier::default());
        Ok(TileInfo {
            tileset: copy.text(&tile.tileset)?,
            id: tile.id,
            class: copy.text(&tile.class)?,
            size: tile.size.into(),
            shapes: copy.list(&tile.shapes, |shape| copy.shape(shape))?,
            properties: copy.properties(&tile.properties)?,
        })
    }

    fn build(&mut self, plan: String) -> Answer<u64> {
        self.only_game()?;
        Ok(self.world.build_map(MapPlan::parse(&plan)?)?.0)
    }

    fn clear(&mut self) -> Answer {
        self.only_game()?;
        Ok(self.world.clear_map()?)
    }
}

impl paths::Host for Host {
    fn find(&mut self, start: Vec2, goal: Vec2, given: paths::Search) -> Answer<paths::Path> {
        self.needs(Power::Maps)?;
        let mut search = Search::default();
        (search.diagonals, search.smooth, search.radius) = (given.diagonals, given.smooth, given.radius);
        search.max_steps = if given.max_steps == 0 { usize::MAX } else { given.max_steps as usize };
        let path = self.world.find_path(start.into(), goal.into(), search)?;
        let outcome = match path.outcome {
            Outcome::Found => 0,
            Outcome::Unreachable => 1,
            _ => 2,
        };
        Ok(paths::Path {
            outcome,
            points: path.points.into_iter().map(Into::into).collect(),
            length: path.length,
        })
    }

    fn is_open(&mut self, point: Vec2) -> Answer<bool> {
        self.needs(Power::Maps)?;
        let grid = self.world.grid()?;
        Ok(point.x.is_finite() && point.y.is_finite() && grid.is_open(grid.cell_at(point.into())))
    }

    fn is_clear(&mut self, start: Vec2, end: Vec2, radius: f32) -> Answer<bool> {
        self.needs(Power::Maps)?;
        Ok(self.world.is_clear(start.into(), end.into(), radius)?)
    }

    fn set_cells(&mut self, centre: Vec2, size: Vec2, open: Option<bool>, entity: u64) -> Answer {
        self.needs(Power::Cells)?;
        Ok(self.world.set_cells(centre.into(), size.into(), open, self.entity_or_none(entity)?)?)
    }

    fn version(&mut self) -> u64 {
        if self.has(Power::Maps) { self.world.grid_version() } else { 0 }
    }
}

impl Host {
    fn layer_of(&self, file: &str, level: u32, layer: u32) -> Result<&model::Layer> {
        self.needs(Power::Maps)?;
        nth(&nth(&self.world.map(file)?.levels, level, "level")?.layers, layer, "layer")
    }
}

impl Copier {
    fn spend(&self, bytes: usize) -> Result<()> {
        self.0.update(|spent| spent + bytes);
        if self.0.get() > MAX_ANSWER_BYTES {
            return Err(
                ErrorCode::QUOTA.because(format!("the answer has more than {MAX_ANSWER_BYTES} bytes"))
            );
        }
        Ok(())
    }

    fn text(&self, text: &str) -> Result<String> {
        self.spend(text.len()).map(|()| text.into())
    }

    fn list<I: IntoIterator, T>(&self, items: I, copy: impl Fn(I::Item) -> Result<T>) -> Result<Vec<T>> {
        items.into_iter().map(|item| self.spend(size_of::<T>()).and_then(|()| copy(item))).collect()
    }

    fn shape(&self, shape: &model::Shape) -> Result<Shape> {
        Ok(Shape {
            sort: shape.sort.name().into(),
            centre: shape.centre.into(),
            size: shape.size.into(),
            rotation: shape.rotation,
            points: self.list(&shape.points, |&point| Ok(point.into()))?,
        })
    }

    fn properties(&self, properties: &Properties) -> Result<Vec<Property>> {
        let mut flat = Vec::new();
        properties.iter().try_for_each(|(name, value)| self.flatten(name.clone(), value, &mut flat))?;
        Ok(flat)
    }

    fn flatten(&self, name: String, property: &model::Property, flat: &mut Vec<Property>) -> Result<()> {
        self.spend(size_of::<Property>() + name.len())?;
        let value = match property {
            model::Property::Bool(truth) => Value::Boolean(*truth),
            model::Property::Int(n) => Value::Signed(*n),
            model::Property::Float(x) => Value::Float(*x),
            model::Property::Text(text) | model::Property::Object(text) => Value::Text(self.text(text)?),
            model::Property::Point(point) => Value::Vec2((*point).into()),
            model::Property::List(items) => {
                return (0..)
                    .zip(items)
                    .try_for_each(|(n, item)| self.flatten(format!("{name}.{n}"), item, flat));
            }
            model::Property::Members(members) => {
                return members
                    .iter()
                    .try_for_each(|(key, it)| self.flatten(format!("{name}.{key}"), it, flat));
            }
            _ => return Ok(()),
        };
        flat.push(Property { name, value });
        Ok(())
    }
}

fn nth<'a, T>(items: &'a [T], number: u32, what: &str) -> Result<&'a T> {
    items
        .get(number as usize)
        .ok_or_else(|| ErrorCode::NOT_FOUND.because(format!("the map has no {what} {number}")))
}

fn range<T>(items: &[T], start: u32, count: u32) -> impl Iterator<Item = &T> {
    items.iter().skip(start as usize).take(count as usize)
}

fn bits(flips: Flips) -> u8 {
    u8::from(flips.horizontal) | u8::from(flips.vertical) << 1 | u8::from(flips.diagonal) << 2
}

impl From<Point> for Vec2 {
    fn from([x, y]: Point) -> Self {
        Self { x, y }
    }
}

impl From<Vec2> for Point {
    fn from(Vec2 { x, y }: Vec2) -> Self {
        [x, y]
    }
}
