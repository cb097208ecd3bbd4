//! The areas that chosen values, tiles and objects cover.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::sync::LazyLock;

use super::choose::Chosen;
use super::limits::{TerrainError, Work, price};
use crate::grid::Spot;
use crate::{Cell, Flips, Layer, Map, Object, PlacedTile, Shape, ShapeSort, Tile};

const CIRCLE_POINTS: usize = 24;
const POLYLINE_WIDTH: f64 = 1.0;

static CIRCLE: LazyLock<[Spot; CIRCLE_POINTS]> =
    LazyLock::new(|| std::array::from_fn(|at| direction(at as f64 * TAU / CIRCLE_POINTS as f64)));

pub enum Piece<'a> {
    Cell(&'a Layer, Cell),
    /// It has three points or more, and may wind either way.
    Polygon(&'a [Spot]),
}

type Done = Result<(), TerrainError>;

pub fn for_each(
    map: &Map,
    chosen: &[Chosen],
    work: &mut Work,
    mut take: impl FnMut(Piece, &mut Work) -> Done,
) -> Done {
    for Chosen { layer, cells, tiles, objects } in chosen {
        cells.iter().try_for_each(|&cell| take(Piece::Cell(layer, cell), work))?;
        for placed in tiles {
            of_tile(&map.tiles[placed.tile as usize], placed, layer, work, &mut take)?;
        }
        objects.iter().try_for_each(|object| of_object(map, object, work, &mut take))?;
    }
    Ok(())
}

/// The top left corner of a cell.
pub fn corner_of(layer: &Layer, cell: Spot) -> Spot {
    [0, 1].map(|axis| f64::from(layer.origin[axis]) + cell[axis] * f64::from(layer.cell_size[axis]))
}

fn of_tile(
    tile: &Tile,
    placed: &PlacedTile,
    layer: &Layer,
    work: &mut Work,
    take: &mut impl FnMut(Piece, &mut Work) -> Done,
) -> Done {
    let mut size = tile.size;
    if placed.flips.diagonal {
        size.reverse();
    }
    let fills_cell = |shape: &Shape| {
        (shape.sort, shape.rotation, shape.size) == (ShapeSort::Rectangle, 0.0, tile.size)
            && (shape.centre.map(|half| 2.0 * half), size, tile.offset)
                == (tile.size, layer.cell_size, [0.0; 2])
    };
    if tile.shapes.first().is_none_or(fills_cell) && tile.shapes.len() < 2 {
        return take(Piece::Cell(layer, [placed.column, placed.row]), work);
    }
    let [left, bottom] = corner_of(layer, [f64::from(placed.column), f64::from(placed.row) + 1.0]);
    let corner = [left + f64::from(tile.offset[0]), bottom - f64::from(size[1]) + f64::from(tile.offset[1])];
    let place = |spot| {
        let [x, y] = flipped(spot, size.map(f64::from), placed.flips);
        [corner[0] + x, corner[1] + y]
    };
    tile.shapes.iter().try_for_each(|shape| of_shape(shape, place, work, take))
}

fn of_object(
    map: &Map,
    object: &Object,
    work: &mut Work,
    take: &mut impl FnMut(Piece, &mut Work) -> Done,
) -> Done {
    let tile = object.tile.and_then(|(tile, flips)| Some((map.tiles.get(tile as usize)?, flips)));
    let Some((tile, flips)) = tile.filter(|(tile, _)| !tile.shapes.is_empty() && !tile.size.contains(&0.0))
    else {
        return of_shape(&object.shape, |spot| spot, work, take);
    };
    let in_map = frame_of(&object.shape);
    let place = |spot: Spot| {
        let part = flipped([0, 1].map(|axis| spot[axis] / f64::from(tile.size[axis])), [1.0; 2], flips);
        in_map([0, 1].map(|axis| (part[axis] - 0.5) * f64::from(object.shape.size[axis])))
    };
    tile.shapes.iter().try_for_each(|shape| of_shape(shape, place, work, take))
}

fn of_shape(
    shape: &Shape,
    place: impl Fn(Spot) -> Spot,
    work: &mut Work,
    take: &mut impl FnMut(Piece, &mut Work) -> Done,
) -> Done {
    work.spend(1, price::SHAPE)?;
    work.spend(shape.points.len(), price::ITEM)?;
    let mut give = |mut points: Vec<Spot>| {
        work.spend(points.len(), price::ITEM)?;
        points.iter_mut().for_each(|point| *point = place(*point));
        take(Piece::Polygon(&points), work)
    };
    let points = || shape.points.iter().map(|point| point.map(f64::from));
    let ([x, y], framed) = (shape.size.map(|side| f64::from(side).abs() / 2.0), frame_of(shape));
    match shape.sort {
        ShapeSort::Polygon if shape.points.len() >= 3 => give(points().collect()),
        ShapeSort::Polyline => points().zip(points().skip(1)).filter_map(strip).try_for_each(give),
        ShapeSort::Point | ShapeSort::Polygon => Ok(()),
        _ if x == 0.0 || y == 0.0 => Ok(()),
        ShapeSort::Rectangle => give([[-x, -y], [x, -y], [x, y], [-x, y]].map(framed).into()),
        ShapeSort::Ellipse => give(CIRCLE.iter().map(|[cos, sin]| framed([x * cos, y * sin])).collect()),
        ShapeSort::Capsule => give(capsule(x, y).map(framed).collect()),
    }
}

/// Its ends overhang, which closes the joint with the next strip.
fn strip((from, to): (Spot, Spot)) -> Option<Vec<Spot>> {
    let line = [to[0] - from[0], to[1] - from[1]];
    let length = (line[0] * line[0] + line[1] * line[1]).sqrt();
    let [x, y] = line.map(|part| part / length * POLYLINE_WIDTH / 2.0);
    let corner = |end: Spot, along: f64, across: f64| {
        [end[0] + along * x - across * y, end[1] + along * y + across * x]
    };
    (length > 0.0).then(|| {
        vec![corner(from, -1.0, -1.0), corner(to, 1.0, -1.0), corner(to, 1.0, 1.0), corner(from, -1.0, 1.0)]
    })
}

/// The quarters of a circle, each pushed into its corner of the box.
fn capsule(half_width: f64, half_height: f64) -> impl Iterator<Item = Spot> {
    let (radius, quarter) = (half_width.min(half_height), CIRCLE_POINTS / 4);
    [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]].into_iter().enumerate().flat_map(
        move |(turn, [x, y])| {
            (0..=quarter).map(move |at| {
                let [cos, sin] = CIRCLE[(turn * quarter + at) % CIRCLE_POINTS];
                [x * (half_width - radius) + radius * cos, y * (half_height - radius) + radius * sin]
            })
        },
    )
}

/// `size` is the picture's after the flips.
fn flipped([x, y]: Spot, size: Spot, flips: Flips) -> Spot {
    let [x, y] = if flips.diagonal { [y, x] } else { [x, y] };
    [if flips.horizontal { size[0] - x } else { x }, if flips.vertical { size[1] - y } else { y }]
}

/// Places what is measured from a shape's centre, along its sides.
fn frame_of(shape: &Shape) -> impl Fn(Spot) -> Spot {
    let [cos, sin] = if shape.rotation == 0.0 { [1.0, 0.0] } else { direction(f64::from(shape.rotation)) };
    let centre = shape.centre.map(f64::from);
    move |[x, y]| [centre[0] + x * cos - y * sin, centre[1] + x * sin + y * cos]
}

/// The cosine and the sine, by their series, since those of the standard library differ between platforms.
fn direction(angle: f64) -> Spot {
    let quarters = (angle / FRAC_PI_2).round();
    let rest = (angle - quarters * FRAC_PI_2).clamp(-1.0, 1.0);
    // The nearest `f32` to a right angle is meant as one.
    let rest = if rest.abs() < 1e-6 { 0.0 } else { rest };
    let series = |first: u32| {
        (0..7)
            .rev()
            .map(|term| first + 2 * term)
            .fold(1.0, |sum, n| 1.0 - sum * rest * rest / f64::from(n * (n + 1)))
    };
    let (cos, sin) = (series(1), rest * series(2));
    [[cos, sin], [-sin, cos], [-cos, -sin], [sin, -cos]][(quarters as i64 & 3) as usize]
}
