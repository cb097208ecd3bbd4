//! Parses Tiled's XML into the tree that its JSON would give, so that one reader serves both.

use std::collections::BTreeMap;

use roxmltree::{Document, Node as Element, ParsingOptions};

use crate::budget::{Budget, Loan};
use crate::error::{Fault, Result, quoted};
use crate::node::{NODE_BYTES, Node};

const MAX_DEPTH: usize = 128;
/// The parser's time grows with the square of an element's attributes, and of the namespaces in scope.
const MAX_ATTRIBUTES: usize = 64;
/// What the parser takes for a node or an attribute.
const PARSED_BYTES: usize = 72;

pub(crate) fn parse(text: &str, loan: &Loan, budget: &Budget) -> Result<Node> {
    screen(text)?;
    let parsed = budget.memory.loan();
    let parts = 2 * text.matches('<').count() + text.matches('=').count();
    parsed.charge(parts.saturating_mul(PARSED_BYTES))?;
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    let document =
        Document::parse_with_options(text, options).map_err(|error| Fault::foreign("damaged XML", error))?;
    Converter { loan }.record(document.root_element(), 0)
}

/// Refuses what Tiled never writes, and would be costly to parse.
fn screen(text: &str) -> Result<()> {
    if text.contains("<!ENTITY") {
        return Err(Fault::new("XML entities are not allowed"));
    }
    let mut namespaces = 0;
    for tag in text.split('<').filter(|tag| !tag.starts_with(['!', '?'])) {
        let (mut quote, mut attributes) = (None, 0);
        for (index, byte) in tag.bytes().enumerate() {
            match (quote, byte) {
                (None, b'>') => break,
                (None, b'=') => attributes += 1,
                (None, b'x') if tag[index..].starts_with("xmlns") => namespaces += 1,
                (None, b'"' | b'\'') => quote = Some(byte),
                _ if quote == Some(byte) => quote = None,
                _ => {}
            }
        }
        if attributes.max(namespaces) > MAX_ATTRIBUTES {
            return Err(Fault::new(format!(
                "an element has more than {MAX_ATTRIBUTES} attributes or namespaces"
            )));
        }
    }
    Ok(())
}

type Fields = Vec<(Box<str>, Node)>;

struct Converter<'a> {
    loan: &'a Loan<'a>,
}

impl Converter<'_> {
    fn record(&self, element: Element, depth: usize) -> Result<Node> {
        let mut fields = Vec::new();
        let kind = match element.tag_name().name() {
            "layer" => Some("tilelayer"),
            name @ ("objectgroup" | "imagelayer" | "group" | "map" | "tileset" | "template") => Some(name),
            _ => None,
        };
        if let Some(kind) = kind {
            self.set_text(&mut fields, "type", kind)?;
        }
        self.fill(&mut fields, element, depth)?;
        Ok(Node::record(fields))
    }

    /// Adds the attributes, children and text of `element`.
    fn fill(&self, fields: &mut Fields, element: Element, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            return Err(located(element, &format!("elements are nested more than {MAX_DEPTH} deep")));
        }
        for attribute in element.attributes() {
            self.set_text(fields, attribute.name(), attribute.value())?;
        }
        let name = element.tag_name().name();
        let mut lists = BTreeMap::<&str, Vec<Node>>::new();
        let mut gids = Vec::new();
        for child in element.children().filter(Element::is_element) {
            let child_name = child.tag_name().name();
            if let Some(list) = list_of(name, child_name) {
                self.loan.charge(NODE_BYTES)?;
                lists.entry(list).or_default().push(self.record(child, depth + 1)?);
                continue;
            }
            match (name, child_name) {
                (_, "properties") | ("layer", "data") => self.fill(fields, child, depth + 1)?,
                ("template", "tileset" | "object")
                | ("tile", "objectgroup")
                | ("tileset", "tileoffset")
                | ("object", "text") => self.set(fields, child_name, self.record(child, depth + 1)?)?,
                ("object", "ellipse" | "point" | "capsule") => {
                    self.set(fields, child_name, Node::Bool(true))?
                }
                ("object", "polygon" | "polyline") => self.set(fields, child_name, self.points(child)?)?,
                ("tile", "image") => {
                    for (side, field) in [("width", "imagewidth"), ("height", "imageheight")] {
                        self.set_text(fields, field, child.attribute(side).unwrap_or("0"))?;
                    }
                }
                ("data" | "chunk", "tile") => {
                    self.loan.charge(size_of::<u32>())?;
                    let gid = child.attribute("gid").unwrap_or("0");
                    gids.push(
                        gid.parse().map_err(|_| located(child, &format!("{} is no tile", quoted(gid))))?,
                    );
                }
                _ => {}
            }
        }
        match name {
            "data" | "chunk" if !gids.is_empty() => self.set(fields, "data", Node::Numbers(gids.into()))?,
            "data" | "chunk" => self.set_text(fields, "data", &words(element))?,
            "text" => self.set_text(fields, "text", &words(element))?,
            "property" | "item" if lists.is_empty() && !element.has_attribute("value") => {
                self.set_text(fields, "value", &words(element))?;
            }
            _ => {}
        }
        lists.into_iter().try_for_each(|(name, items)| self.set(fields, name, Node::List(items.into())))
    }

    fn points(&self, element: Element) -> Result<Node> {
        let point = |pair: &str| {
            let (x, y) = pair
                .split_once(',')
                .ok_or_else(|| located(element, &format!("{} is no point", quoted(pair))))?;
            let mut fields = Vec::new();
            self.set_text(&mut fields, "x", x)?;
            self.set_text(&mut fields, "y", y)?;
            Ok(Node::record(fields))
        };
        let pairs = element.attribute("points").unwrap_or_default().split_whitespace();
        Ok(Node::List(pairs.map(point).collect::<Result<_>>()?))
    }

    fn set_text(&self, fields: &mut Fields, name: &str, text: &str) -> Result<()> {
        self.loan.charge(text.len())?;
        self.set(fields, name, Node::Text(text.into()))
    }

    fn set(&self, fields: &mut Fields, name: &str, value: Node) -> Result<()> {
        self.loan.charge(NODE_BYTES + name.len())?;
        fields.push((name.into(), value));
        Ok(())
    }
}

/// The list in which JSON keeps such a child.
fn list_of(parent: &str, child: &str) -> Option<&'static str> {
    Some(match (parent, child) {
        ("map" | "group", "layer" | "objectgroup" | "imagelayer" | "group") => "layers",
        ("map", "tileset") => "tilesets",
        ("tileset", "tile") => "tiles",
        ("objectgroup", "object") => "objects",
        ("data", "chunk") => "chunks",
        ("properties", "property") => "properties",
        ("property" | "item", "item") => "value",
        _ => return None,
    })
}

fn words(element: Element) -> String {
    element.children().filter(Element::is_text).filter_map(|text| text.text()).collect()
}

fn located(element: Element, cause: &str) -> Fault {
    Fault::new(format!("{cause} at {}", element.document().text_pos_at(element.range().start)))
}
