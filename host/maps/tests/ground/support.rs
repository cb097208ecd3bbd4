//! Small maps and grids.

use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;
use tickhost_maps::*;

/// The model's types can't be written as literals outside their crate.
macro_rules! make {
    ($sort:ident { $($field:ident: $value:expr),* $(,)? }) => {{
        let mut made = $sort::default();
        $(made.$field = $value;)*
        made
    }};
}
pub(crate) use make;

pub type Random = Xoshiro256PlusPlus;

fn marks<'a>(rows: &'a [&str]) -> impl Iterator<Item = (Cell, char)> + 'a {
    (0..).zip(rows).flat_map(|(y, row)| (0..).zip(row.chars()).map(move |(x, mark)| ([x, y], mark)))
}

/// Cells of 16 pixels, which are open where there is a dot.
pub fn grid(rows: &[&str]) -> Grid {
    let mut grid = Grid::new([0.0; 2], [16.0; 2], [0; 2], [rows[0].len() as u32, rows.len() as u32]);
    marks(rows).for_each(|(cell, mark)| grid.set_open(cell, mark == '.'));
    grid
}

pub fn drawn(grid: &Grid) -> Vec<String> {
    let along = |axis: usize| (grid.first()[axis]..).take(grid.size()[axis] as usize);
    along(1).map(|y| along(0).map(|x| if grid.is_open([x, y]) { '.' } else { '#' }).collect()).collect()
}

pub fn any_cell(grid: &Grid, random: &mut Random) -> Cell {
    [0, 1].map(|axis| grid.first()[axis] + random.random_range(0..grid.size()[axis]) as i32)
}

pub fn scatter(grid: &mut Grid, cells: u32, open: bool, random: &mut Random) {
    (0..cells).for_each(|_| grid.set_open(any_cell(grid, random), open));
}

/// An IntGrid layer with a value for each digit.
pub fn values(name: &str, rows: &[&str]) -> Layer {
    let placed = marks(rows)
        .filter_map(|([column, row], mark)| Some(PlacedValue { column, row, value: mark.to_digit(10)? }));
    make!(Layer {
        name: name.into(),
        sort: LayerSort::IntGrid,
        cell_size: [16.0; 2],
        values: placed.collect()
    })
}

/// A tile layer with a tile for each digit.
pub fn tiles(name: &str, rows: &[&str]) -> Layer {
    let place = |at: &PlacedValue| PlacedTile {
        column: at.column,
        row: at.row,
        tile: at.value,
        flips: Flips::default(),
    };
    make!(Layer {
        name: name.into(),
        cell_size: [16.0; 2],
        tiles: values(name, rows).values.iter().map(place).collect()
    })
}

pub fn objects(shapes: impl IntoIterator<Item = Shape>) -> Layer {
    let objects = shapes.into_iter().map(|shape| make!(Object { shape: shape })).collect();
    make!(Layer { name: "Things".into(), sort: LayerSort::Objects, objects: objects })
}

pub fn rectangle(centre: Point, size: Point) -> Shape {
    make!(Shape { centre: centre, size: size })
}

pub fn polygon(points: &[Point]) -> Shape {
    make!(Shape { sort: ShapeSort::Polygon, points: points.into() })
}

/// Of 4 by 3 cells.
pub fn level(name: &str, position: Point, mut layers: Vec<Layer>) -> Level {
    layers.iter_mut().for_each(|layer| layer.origin = position);
    make!(Level {
        name: name.into(),
        position: position,
        size: [64.0, 48.0],
        cell_size: [16.0; 2],
        layers: layers
    })
}

/// Tile 0 is plain, and tile 1 is a slope that rises to the right.
pub fn map(layers: Vec<Layer>) -> Map {
    let slope = polygon(&[[0.0, 16.0], [16.0, 0.0], [16.0, 16.0]]);
    let tiles = [vec![], vec![slope]].map(|shapes| make!(Tile { size: [16.0; 2], shapes: shapes }));
    make!(Map { levels: vec![level("One", [0.0; 2], layers)], tiles: tiles.into() })
}

/// The choice makes walls and closes cells.
pub fn plan(choice: Choice) -> TerrainPlan {
    make!(TerrainPlan { walls: vec![vec![choice.clone()]], blocked: vec![choice] })
}

pub fn build(map: &Map, plan: &TerrainPlan) -> Result<Terrain, TerrainError> {
    Terrain::build(map, plan, &TerrainLimits::default())
}

pub fn everything(map: &Map) -> Terrain {
    build(map, &plan(Choice::default())).unwrap()
}
