//! An object as its file has it, and the shape that it comes to.

use super::properties::PropertyReader;
use crate::budget::Budget;
use crate::builder::{Exact, add, narrow};
use crate::error::Result;
use crate::node::Node;
use crate::{Properties, Property, Shape, ShapeSort};

/// What it leaves unset comes from its template.
#[derive(Default)]
pub(super) struct Draft {
    pub name: Option<String>,
    pub class: Option<String>,
    pub visible: Option<bool>,
    pub gid: Option<u32>,
    pub properties: Properties,
    position: Exact,
    size: [Option<f64>; 2],
    degrees: Option<f64>,
    outline: Option<(ShapeSort, Vec<Exact>)>,
}

/// How a tile object's rectangle lies about its position.
pub(super) struct Picture {
    pub size: Exact,
    pub offset: Exact,
    /// As parts of the rectangle, from its top left corner.
    pub anchor: Exact,
}

impl Draft {
    pub fn read(object: &Node, reader: PropertyReader) -> Result<Self> {
        let mut properties = reader.own(object)?;
        if let Some(text) = object.get::<&Node>("text")? {
            let words = Property::Text(reader.budget.text(text.or_default("text")?)?);
            reader.budget.insert(&mut properties, "text", words)?;
        }
        Ok(Self {
            name: object.get("name")?.map(str::to_owned),
            class: class_of(object)?.map(str::to_owned),
            visible: object.get("visible")?,
            gid: object.get("gid")?.filter(|&gid| gid != 0),
            properties,
            position: object.pair("x", "y")?,
            size: [object.get("width")?, object.get("height")?],
            degrees: object.get("rotation")?,
            outline: outline(object, reader.budget)?,
        })
    }

    pub fn shape(
        &self,
        template: &Self,
        origin: Exact,
        picture: Option<Picture>,
        budget: &Budget,
    ) -> Result<Shape> {
        let mut size = [0, 1].map(|axis| self.size[axis].or(template.size[axis]).unwrap_or(0.0));
        let outline = self.outline.as_ref().or(template.outline.as_ref()).filter(|_| picture.is_none());
        let (sort, points) =
            outline.map_or((ShapeSort::Rectangle, &[][..]), |(sort, points)| (*sort, points));
        budget.cells.charge(1 + points.len())?;
        budget.memory.charge(size_of_val(points))?;

        // The box's top left corner, from the position that Tiled turns the object about.
        let mut corner = [0.0; 2];
        for axis in 0..2 {
            if let Some(picture) = &picture {
                let natural = picture.size[axis];
                size[axis] = if size[axis] == 0.0 { natural } else { size[axis] };
                let scale = if natural > 0.0 { size[axis] / natural } else { 1.0 };
                corner[axis] = picture.offset[axis] * scale - picture.anchor[axis] * size[axis];
            } else if !matches!(sort, ShapeSort::Rectangle | ShapeSort::Ellipse | ShapeSort::Capsule) {
                let along = || points.iter().map(|point| point[axis]);
                corner[axis] = along().reduce(f64::min).unwrap_or(0.0);
                size[axis] = along().reduce(f64::max).unwrap_or(0.0) - corner[axis];
            }
        }

        let degrees = self.degrees.or(template.degrees).unwrap_or(0.0) % 360.0;
        let (sin, cos) = sin_cos(degrees);
        let pivot = add(origin, self.position);
        let place = |[x, y]: Exact| narrow(add(pivot, [x * cos - y * sin, x * sin + y * cos]));
        Ok(Shape {
            sort,
            centre: place(add(corner, size.map(|side| side / 2.0)))?,
            size: narrow(size.map(f64::abs))?,
            rotation: degrees.to_radians() as f32,
            points: points.iter().map(|&point| place(point)).collect::<Result<_>>()?,
        })
    }
}

/// Of an object or a tile. Tiled 1.9 alone calls it `class`.
pub(super) fn class_of(owner: &Node) -> Result<Option<&str>> {
    Ok([owner.get::<&str>("class")?, owner.get("type")?]
        .into_iter()
        .flatten()
        .find(|class| !class.is_empty()))
}

fn outline(object: &Node, budget: &Budget) -> Result<Option<(ShapeSort, Vec<Exact>)>> {
    for sort in [ShapeSort::Polygon, ShapeSort::Polyline] {
        if let Some(points) = object.get::<&[Node]>(sort.name())? {
            budget.memory.charge(points.len() * size_of::<Exact>())?;
            return Ok(Some((sort, points.iter().map(|point| point.pair("x", "y")).collect::<Result<_>>()?)));
        }
    }
    for sort in [ShapeSort::Point, ShapeSort::Ellipse, ShapeSort::Capsule] {
        if object.or_default(sort.name())? {
            return Ok(Some((sort, Vec::new())));
        }
    }
    Ok(None)
}

/// By Taylor's series, since the platform's own differ in their last bits and are inexact at right angles.
fn sin_cos(degrees: f64) -> (f64, f64) {
    let quarters = (degrees / 90.0).round();
    let rest = (degrees - quarters * 90.0).to_radians();
    let (mut sin, mut cos) = (1.0, 1.0);
    for term in (1..=9).rev().map(|term| f64::from(2 * term)) {
        sin = 1.0 - sin * rest * rest / (term * (term + 1.0));
        cos = 1.0 - cos * rest * rest / (term * (term - 1.0));
    }
    (0..(quarters as i32).rem_euclid(4)).fold((sin * rest, cos), |(sin, cos), _| (cos, -sin))
}
