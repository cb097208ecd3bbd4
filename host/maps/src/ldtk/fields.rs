//! The fields of levels and entities.

use crate::budget::Budget;
use crate::builder::{Exact, add, narrow};
use crate::error::Result;
use crate::node::Node;
use crate::{Properties, Property};

/// With the grid that a point's cell is on.
#[derive(Clone, Copy)]
pub(super) struct FieldReader<'a> {
    pub budget: &'a Budget,
    pub origin: Exact,
    pub grid: f64,
}

impl FieldReader<'_> {
    pub fn read(self, owner: &Node) -> Result<Properties> {
        let mut properties = Properties::new();
        for field in owner.records("fieldInstances")? {
            let name = field.need("__identifier")?;
            let Some(value) = field.field("__value") else { continue };
            let value = self.field(field.need("__type")?, value).map_err(|fault| fault.at("field", name))?;
            self.budget.insert(&mut properties, name, value)?;
        }
        Ok(properties)
    }

    fn field(self, kind: &str, value: &Node) -> Result<Property> {
        let Some(kind) = kind.strip_prefix("Array<").and_then(|kind| kind.strip_suffix('>')) else {
            return self.single(kind, value);
        };
        if !matches!(value, Node::List(_)) {
            value.to::<&[u32]>()?;
        }
        let mut items = Vec::new();
        for item in value.items().filter(|item| !matches!(**item, Node::Null)) {
            self.budget.push(&mut items, self.single(kind, &item)?)?;
        }
        Ok(Property::List(items))
    }

    fn single(self, kind: &str, value: &Node) -> Result<Property> {
        Ok(match kind {
            "Int" => Property::Int(value.to()?),
            "Float" => Property::Float(value.to()?),
            "Bool" => Property::Bool(value.to()?),
            "EntityRef" => Property::Object(self.budget.text(value.need("entityIid")?)?),
            "Point" => {
                self.budget.cells.charge(1)?;
                let cell: Exact = [value.need("cx")?, value.need("cy")?];
                Property::Point(narrow(add(self.origin, cell.map(|cell| (cell + 0.5) * self.grid)))?)
            }
            "Tile" => {
                let mut members = Properties::new();
                for name in ["tilesetUid", "x", "y", "w", "h"] {
                    self.budget.insert(&mut members, name, Property::Int(value.need(name)?))?;
                }
                Property::Members(members)
            }
            _ => Property::Text(self.budget.text(value.to()?)?),
        })
    }
}
