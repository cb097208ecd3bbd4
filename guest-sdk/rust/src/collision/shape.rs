//! Shapes, for colliders and for queries.

use super::to_raw;
use crate::json::Json;
use crate::raw::collision::Outline;
use crate::{Error, Position, Result, Rotation};

/// A shape around the origin. The host checks it when it is used.
#[derive(Clone, Debug)]
pub struct Shape {
    form: Form,
    /// Empty for none.
    pub(super) rotation: Vec<f32>,
}

#[derive(Clone, Debug)]
enum Form {
    Ball(f32),
    Box(Vec<f32>),
    Capsule { radius: f32, length: f32 },
    Hull(Vec<f32>),
    Polyline(Vec<f32>),
    Region(Vec<Vec<f32>>),
    Mesh(Vec<f32>, Vec<u32>),
    HeightField { heights: Vec<f32>, columns: Option<u32>, spacing: f32 },
}

pub(super) fn flatten<V: Position>(points: &[V]) -> Vec<f32> {
    points
        .iter()
        .flat_map(|point| point.to_vec3().to_array().into_iter().take(V::DIMENSIONS.into()))
        .collect()
}

impl Shape {
    fn new(form: Form) -> Self {
        Self { form, rotation: Vec::new() }
    }

    /// A circle or a sphere.
    pub fn ball(radius: f32) -> Self {
        Self::new(Form::Ball(radius))
    }

    /// A rectangle or a box, by its whole size.
    pub fn cuboid(size: impl Position) -> Self {
        Self::new(Form::Box(flatten(&[size])))
    }

    /// Along `y`. `length` is from the centre of one cap to that of the other.
    pub fn capsule(radius: f32, length: f32) -> Self {
        Self::new(Form::Capsule { radius, length })
    }

    /// The convex hull of up to 256 points.
    pub fn hull(points: &[impl Position]) -> Self {
        Self::new(Form::Hull(flatten(points)))
    }

    /// For static bodies. To close it, end with the first point.
    pub fn polyline(points: &[impl Position]) -> Self {
        Self::new(Form::Polyline(flatten(points)))
    }

    /// For static bodies in 2D: all that lies within closed outlines, which don't cross. One that runs from `x` towards
    /// `y` is solid inside, and one that runs the other way is a hole.
    pub fn region(outlines: &[impl AsRef<[glam::Vec2]>]) -> Self {
        Self::new(Form::Region(outlines.iter().map(|outline| flatten(outline.as_ref())).collect()))
    }

    /// For static bodies.
    pub fn mesh(points: &[impl Position], triangles: &[[u32; 3]]) -> Self {
        Self::new(Form::Mesh(flatten(points), triangles.as_flattened().to_vec()))
    }

    /// For static bodies in 2D: heights in `y`, from the origin along `x`.
    pub fn height_line(heights: &[f32], spacing: f32) -> Self {
        Self::new(Form::HeightField { heights: heights.to_vec(), columns: None, spacing })
    }

    /// For static bodies in 3D: heights in `y`, from the origin along `x` and then, row by row, along `z`.
    pub fn height_field(heights: &[f32], columns: u32, spacing: f32) -> Self {
        Self::new(Form::HeightField { heights: heights.to_vec(), columns: Some(columns), spacing })
    }

    /// By an angle in 2D, or a `Quat` in 3D.
    pub fn rotated(self, rotation: impl Rotation) -> Self {
        Self { rotation: rotation.to_numbers(), ..self }
    }

    pub(super) fn to_json(&self) -> Json {
        let object = |keys: Vec<(&str, Json)>| {
            Json::object(keys.into_iter().map(|(key, value)| (key, Some(value))).collect())
        };
        match &self.form {
            Form::Ball(radius) => Json::tagged("ball", Json::number(*radius)),
            Form::Box(size) => Json::tagged("box", Json::numbers(size)),
            Form::Capsule { radius, length } => Json::tagged(
                "capsule",
                object(vec![("radius", Json::number(*radius)), ("length", Json::number(*length))]),
            ),
            Form::Hull(points) => Json::tagged("hull", Json::numbers(points)),
            Form::Polyline(points) => Json::tagged("polyline", Json::numbers(points)),
            Form::Region(outlines) => {
                Json::tagged("region", Json::array(outlines.iter().map(|it| Json::numbers(it)).collect()))
            }
            Form::Mesh(points, triangles) => {
                let triangles = Json::array(triangles.iter().map(Json::literal).collect());
                Json::tagged(
                    "mesh",
                    object(vec![("points", Json::numbers(points)), ("triangles", triangles)]),
                )
            }
            Form::HeightField { heights, columns, spacing } => {
                let columns = columns.map_or_else(Json::null, Json::literal);
                let keys = vec![
                    ("heights", Json::numbers(heights)),
                    ("columns", columns),
                    ("spacing", Json::number(*spacing)),
                ];
                Json::tagged("height_field", object(keys))
            }
        }
    }

    pub(super) fn outline(&self, at: impl Position) -> Result<Outline> {
        let (shape, numbers) = match &self.form {
            Form::Ball(radius) => (1, vec![*radius]),
            Form::Box(size) => (2, size.clone()),
            Form::Capsule { radius, length } => (3, vec![*radius, *length]),
            Form::Hull(points) => (4, points.clone()),
            _ => {
                return Err(Error::with_code(
                    Error::INVALID,
                    "a query's shape is a ball, a box, a capsule or a hull",
                ));
            }
        };
        Ok(Outline { shape, numbers, position: to_raw(at), rotation: self.rotation.clone() })
    }
}
