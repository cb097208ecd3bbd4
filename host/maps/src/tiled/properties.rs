//! Custom properties, and the defaults that a project's classes give them.

use std::collections::BTreeMap;

use crate::budget::{Budget, deeper};
use crate::error::{Fault, Result};
use crate::files::{Files, Version, extension};
use crate::footprint::{ENTRY_BYTES, TABLE_BYTES};
use crate::node::Node;
use crate::{Properties, Property};

/// The classes of a folder's projects, each with the definitions of its members.
#[derive(Default)]
pub(super) struct Classes {
    members: BTreeMap<String, BTreeMap<String, Node>>,
    pub version: Version,
}

impl Classes {
    pub fn read(files: &Files) -> Result<Self> {
        let mut classes = Self::default();
        for name in files.names().iter().filter(|name| extension(name) == "tiled-project") {
            files.with(name, |project| {
                classes.version.add(project.version);
                for class in project.root.records("propertyTypes")? {
                    let mut members = BTreeMap::new();
                    for member in class.records("members")? {
                        members.insert(member.need::<&str>("name")?.to_owned(), member.clone());
                    }
                    classes.members.entry(class.need::<&str>("name")?.to_owned()).or_insert(members);
                }
                files.budget.memory.charge(project.memory_bytes())
            })?;
        }
        Ok(classes)
    }
}

/// Charges for every value that it reads, since a class's defaults are read again for each use.
#[derive(Clone, Copy)]
pub(super) struct PropertyReader<'a> {
    pub classes: &'a Classes,
    pub budget: &'a Budget,
}

/// A property's type, and for a value of a class, which class.
#[derive(Clone, Copy, Default)]
struct Kind<'a> {
    name: &'a str,
    class: &'a str,
}

impl<'a> Kind<'a> {
    fn of(property: &'a Node) -> Result<Self> {
        // Maps and projects spell it differently.
        let class = property.get("propertytype")?.or(property.get("propertyType")?);
        Ok(Self { name: property.or_default("type")?, class: class.unwrap_or_default() })
    }
}

impl PropertyReader<'_> {
    /// Those that `owner` sets itself.
    pub fn own(self, owner: &Node) -> Result<Properties> {
        let mut properties = Properties::new();
        match owner.field("properties") {
            Some(values @ Node::Record(_)) => return self.by_name(values, owner.field("propertytypes")),
            _ => self.listed(&mut properties, owner.records("properties")?, 0)?,
        }
        Ok(properties)
    }

    /// JSON from before Tiled 1.2 has one object for the values and another for their types.
    pub fn by_name(self, values: &Node, types: Option<&Node>) -> Result<Properties> {
        let mut properties = Properties::new();
        for (name, value) in values.fields() {
            let kind = Kind { name: types.map_or(Ok(""), |types| types.or_default(name))?, class: "" };
            self.insert(&mut properties, name, self.value(kind, value, 0))?;
        }
        Ok(properties)
    }

    pub fn defaults(self, class: &str) -> Result<Properties> {
        self.defaults_at(class, 0)
    }

    /// The defaults of `owner`'s class, under its own.
    pub fn with_defaults(self, owner: &Node) -> Result<Properties> {
        let mut properties = self.defaults(owner.or_default("class")?)?;
        properties.extend(self.own(owner)?);
        Ok(properties)
    }

    fn defaults_at(self, class: &str, depth: usize) -> Result<Properties> {
        self.budget.memory.charge(class.len())?;
        let mut properties = Properties::new();
        let members = self.classes.members.get(class).into_iter().flat_map(BTreeMap::values);
        self.listed(&mut properties, members, depth)?;
        Ok(properties)
    }

    fn listed<'n>(
        self,
        properties: &mut Properties,
        list: impl IntoIterator<Item = &'n Node>,
        depth: usize,
    ) -> Result<()> {
        list.into_iter()
            .try_for_each(|entry| self.insert(properties, entry.need("name")?, self.entry(entry, depth)))
    }

    fn insert(self, properties: &mut Properties, name: &str, value: Result<Option<Property>>) -> Result<()> {
        let table = if properties.is_empty() { TABLE_BYTES } else { 0 };
        self.budget.memory.charge(table + name.len())?;
        match value.map_err(|fault: Fault| fault.at("property", name))? {
            Some(value) => properties.insert(name.to_owned(), value),
            None => properties.remove(name),
        };
        Ok(())
    }

    /// A value that comes with its type.
    fn entry(self, entry: &Node, depth: usize) -> Result<Option<Property>> {
        let mut value = self.value(Kind::of(entry)?, entry.field("value").unwrap_or(&Node::Null), depth)?;
        if let Some(Property::Members(members)) = &mut value {
            // Where XML keeps them.
            self.listed(members, entry.records("properties")?, depth + 1)?;
        }
        Ok(value)
    }

    fn value(self, kind: Kind, value: &Node, depth: usize) -> Result<Option<Property>> {
        let depth = deeper(depth, "properties")?;
        let text_bytes = if let Node::Text(text) = value { text.len() } else { 0 };
        self.budget.memory.charge(ENTRY_BYTES + text_bytes)?;
        Ok(Some(match (kind.name, value) {
            ("class", _) | (_, Node::Record(_)) => Property::Members(self.members(kind.class, value, depth)?),
            ("list", _) | (_, Node::List(_) | Node::Numbers(_)) => Property::List(self.items(value, depth)?),
            (_, Node::Null) => return Ok(None),
            // No object has the id 0, so such a reference hides an inherited one and is dropped in the end.
            ("object", _) => Property::Object(value.to::<u32>()?.to_string()),
            ("float", _) | ("", Node::Float(_)) => Property::Float(value.to()?),
            ("int", _) => Property::Int(value.to()?),
            ("bool", _) | (_, Node::Bool(_)) => Property::Bool(value.to()?),
            (_, Node::Int(number)) => Property::Int(*number),
            (_, Node::Float(number)) => Property::Float(*number),
            (_, Node::Text(text)) => Property::Text(text.to_string()),
        }))
    }

    /// JSON leaves out the types of members, so they come from the class if it is known.
    fn members(self, class: &str, values: &Node, depth: usize) -> Result<Properties> {
        let mut members = self.defaults_at(class, depth)?;
        let definitions = self.classes.members.get(class);
        for (name, value) in values.fields() {
            let definition = definitions.and_then(|definitions| definitions.get(&**name));
            let kind = definition.map_or(Ok(Kind::default()), Kind::of)?;
            self.insert(&mut members, name, self.value(kind, value, depth))?;
        }
        Ok(members)
    }

    fn items(self, list: &Node, depth: usize) -> Result<Vec<Property>> {
        let item = |item: &Node| match item {
            Node::Record(_) => self.entry(item, depth),
            _ => self.value(Kind::default(), item, depth),
        };
        list.items().filter_map(|node| item(&node).transpose()).collect()
    }
}
