//! The shapes of colliders, and what makes one degenerate.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::collision::{between, require};

/// The most for a length, and for a coordinate within a shape.
pub const MAX_SIZE: f32 = 1e6;
const MIN_SIZE: f32 = 1e-4;
const MAX_HULL_POINTS: usize = 256;
/// Segments or triangles: enough for a height field of 513 by 513.
const MAX_PARTS: usize = 1 << 19;

/// Points are flat lists, with 2 or 3 numbers each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Shape {
    /// A circle or a sphere, by its radius.
    Ball(f32),
    /// By its whole size on each axis.
    Box(Vec<f32>),
    /// Along `y`. `length` is from the centre of one cap to that of the other.
    Capsule {
        radius: f32,
        length: f32,
    },
    Hull(Vec<f32>),
    Polyline(Vec<f32>),
    /// In 2D: all that lies within closed outlines, which don't cross. One that runs from `x` towards `y` is solid
    /// inside, and one that runs the other way is a hole.
    Region(Vec<Vec<f32>>),
    /// `triangles` has three indices into `points` for each.
    Mesh {
        points: Vec<f32>,
        triangles: Vec<u32>,
    },
    /// Heights in `y`, from the origin along `x` and then, in rows of `columns`, along `z`.
    HeightField {
        heights: Vec<f32>,
        columns: Option<u32>,
        spacing: f32,
    },
}

impl Shape {
    /// Recordings hold a hash of these bytes, so they never change.
    pub fn put(&self, out: &mut Vec<u8>) {
        let mut part = |tag: u8, floats: &[f32], integers: &[u32]| {
            out.push(tag);
            [floats.len(), integers.len()].into_iter().for_each(|len| crate::put_varint(out, len as u64));
            out.extend(floats.iter().flat_map(|x| x.to_le_bytes()));
            out.extend(integers.iter().flat_map(|n| n.to_le_bytes()));
        };
        match self {
            Self::Ball(radius) => part(1, &[*radius], &[]),
            Self::Box(size) => part(2, size, &[]),
            Self::Capsule { radius, length } => part(3, &[*radius, *length], &[]),
            Self::Hull(points) => part(4, points, &[]),
            Self::Polyline(points) => part(5, points, &[]),
            Self::Region(outlines) => outlines.iter().for_each(|points| part(6, points, &[])),
            Self::Mesh { points, triangles } => part(7, points, triangles),
            Self::HeightField { heights, columns, spacing } => {
                part(8, heights, &[columns.unwrap_or(0), spacing.to_bits()])
            }
        }
    }

    /// Whether it has many parts, and so is only for static bodies.
    pub fn is_scenery(&self) -> bool {
        matches!(self, Self::Polyline(_) | Self::Region(_) | Self::Mesh { .. } | Self::HeightField { .. })
    }

    /// About how much memory it takes, with what a backend makes of it.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Ball(_) | Self::Box(_) | Self::Capsule { .. } => 64,
            Self::Hull(numbers) | Self::Polyline(numbers) => 96 * numbers.len(),
            Self::Region(outlines) => outlines.iter().map(|numbers| 96 * numbers.len()).sum(),
            Self::Mesh { points, triangles } => 16 * points.len() + 64 * triangles.len(),
            Self::HeightField { heights, .. } => 400 * heights.len(),
        }
    }

    pub fn check(&self, dimensions: u8) -> Result<()> {
        let size = |name, x| between(name, x, MIN_SIZE, MAX_SIZE);
        let parts = |count: usize| {
            require(
                (1..=MAX_PARTS).contains(&count),
                format_args!("it needs 1 to {MAX_PARTS} segments or triangles"),
            )
        };
        match self {
            Self::Ball(radius) => size("a radius", *radius),
            Self::Box(sizes) => {
                require(
                    sizes.len() == usize::from(dimensions),
                    format_args!("a box must have {dimensions} sizes"),
                )?;
                sizes.iter().try_for_each(|&x| size("a box's size", x))
            }
            Self::Capsule { radius, length } => {
                size("a radius", *radius).and(between("a length", *length, 0.0, MAX_SIZE))
            }
            Self::Hull(numbers) => {
                let points = points(numbers, dimensions)?;
                require(
                    points.len() <= MAX_HULL_POINTS,
                    format_args!("a hull may have {MAX_HULL_POINTS} points"),
                )?;
                require(spans(points) == dimensions, "a hull's points are all in a line or a plane")
            }
            Self::Polyline(numbers) => {
                let points = points(numbers, dimensions)?;
                parts(points.len().saturating_sub(1))?;
                require(spans(points) > 0, "a polyline's points are all the same")
            }
            Self::Region(outlines) => {
                require(dimensions == 2, "a region is for games with 2 dimensions")?;
                parts(outlines.iter().map(|numbers| numbers.len() / 2).sum())?;
                outlines.iter().try_for_each(|numbers| {
                    require(points(numbers, 2)?.len() >= 3, "each outline of a region needs 3 points")
                })
            }
            Self::Mesh { points: numbers, triangles } => {
                let points = points(numbers, dimensions)?;
                require(triangles.len().is_multiple_of(3), "a mesh needs three indices for each triangle")?;
                parts(triangles.len() / 3)?;
                let stray = triangles.iter().find(|&&index| index as usize >= points.len());
                require(stray.is_none(), format_args!("a mesh has no point {}", stray.unwrap_or(&0)))
            }
            Self::HeightField { heights, columns, spacing } => {
                size("spacing", *spacing)?;
                heights.iter().try_for_each(|&y| between("a height", y, -MAX_SIZE, MAX_SIZE))?;
                require(
                    columns.is_some() == (dimensions == 3),
                    "a height field has `columns` in 3D, and only there",
                )?;
                let columns = columns.map_or(heights.len(), |columns| columns as usize).max(1);
                let rows = heights.len() / columns;
                require(rows * columns == heights.len(), "a height field's last row is cut short")?;
                parts((columns - 1) * if dimensions == 3 { 2 * rows.saturating_sub(1) } else { 1 })?;
                size("a height field's width", spacing * (columns.max(rows) - 1) as f32)
            }
        }
    }
}

fn points(numbers: &[f32], dimensions: u8) -> Result<Vec<[f64; 3]>> {
    require(
        numbers.len().is_multiple_of(dimensions.into()),
        format_args!("a point has {dimensions} numbers"),
    )?;
    numbers.iter().try_for_each(|&x| between("a coordinate", x, -MAX_SIZE, MAX_SIZE))?;
    let point = |numbers: &[f32]| std::array::from_fn(|axis| numbers.get(axis).map_or(0.0, |&x| x.into()));
    Ok(numbers.chunks(dimensions.into()).map(point).collect())
}

/// How many dimensions the points fill. Each round flattens them along the farthest one.
fn spans(mut points: Vec<[f64; 3]>) -> u8 {
    let dot = |a: [f64; 3], b: [f64; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let Some(&origin) = points.first() else { return 0 };
    points.iter_mut().for_each(|point| *point = std::array::from_fn(|axis| point[axis] - origin[axis]));
    let mut least = f64::from(MIN_SIZE).powi(2);
    for dimensions in 0..3 {
        let farthest = points.iter().copied().max_by(|&a, &b| dot(a, a).total_cmp(&dot(b, b)));
        let Some(axis) = farthest.filter(|&axis| dot(axis, axis) >= least) else { return dimensions };
        // Thinner than a part in 100,000 is flat to an f32.
        least = least.max(dot(axis, axis) * 1e-10);
        for point in &mut points {
            let along = dot(*point, axis) / dot(axis, axis);
            *point = std::array::from_fn(|i| point[i] - along * axis[i]);
        }
    }
    3
}
