//! The tree that both JSON and XML are parsed into.
//!
//! It is no `serde_json::Value`, which takes eight times the memory for a layer's cells and can't be charged as it grows.

use std::borrow::Cow;

use crate::error::{Fault, Result, quoted};

/// What an item or a field takes, with the slack of a growing vector and of the allocator.
pub(crate) const NODE_BYTES: usize = 80;

#[derive(Clone, Debug)]
pub(crate) enum Node {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Box<str>),
    /// A list whose items all fit 32 bits, and so any empty list.
    Numbers(Box<[u32]>),
    List(Box<[Node]>),
    /// Sorted by name.
    Record(Box<[(Box<str>, Node)]>),
}

impl Node {
    pub fn record(mut fields: Vec<(Box<str>, Node)>) -> Self {
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        Self::Record(fields.into())
    }

    pub fn fields(&self) -> &[(Box<str>, Node)] {
        if let Self::Record(fields) = self { fields } else { &[] }
    }

    /// A field that is null counts as absent.
    pub fn field(&self, name: &str) -> Option<&Node> {
        let fields = self.fields();
        let index = fields.binary_search_by(|field| (*field.0).cmp(name)).ok()?;
        Some(&fields[index].1).filter(|node| !matches!(node, Self::Null))
    }

    pub fn get<'a, T: FromNode<'a>>(&'a self, name: &str) -> Result<Option<T>> {
        self.field(name).map(|node| node.to().map_err(|fault| fault.at("field", name))).transpose()
    }

    pub fn need<'a, T: FromNode<'a>>(&'a self, name: &str) -> Result<T> {
        self.get(name)?.ok_or_else(|| Fault::new(format!("field \"{name}\" is missing")))
    }

    pub fn or_default<'a, T: FromNode<'a> + Default>(&'a self, name: &str) -> Result<T> {
        Ok(self.get(name)?.unwrap_or_default())
    }

    /// Two fields, each of which is zero if absent.
    pub fn pair(&self, x: &str, y: &str) -> Result<[f64; 2]> {
        Ok([self.or_default(x)?, self.or_default(y)?])
    }

    pub fn records(&self, name: &str) -> Result<&[Node]> {
        self.or_default(name)
    }

    pub fn to<'a, T: FromNode<'a>>(&'a self) -> Result<T> {
        T::from_node(self).ok_or_else(|| {
            let found = match self {
                Self::Null => "null".to_owned(),
                Self::Bool(value) => value.to_string(),
                Self::Int(value) => value.to_string(),
                Self::Float(value) => format!("{value:?}"),
                Self::Text(text) => quoted(text),
                Self::Numbers(_) | Self::List(_) => "another list".to_owned(),
                Self::Record(_) => "an object".to_owned(),
            };
            Fault::new(format!("expected {}, found {found}", T::EXPECTED))
        })
    }

    /// Those of a list of either kind.
    pub fn items(&self) -> impl Iterator<Item = Cow<'_, Node>> {
        let numbers = if let Self::Numbers(numbers) = self { &numbers[..] } else { &[] };
        let nodes = if let Self::List(nodes) = self { &nodes[..] } else { &[] };
        let numbers = numbers.iter().map(|&number| Cow::Owned(Self::Int(number.into())));
        numbers.chain(nodes.iter().map(Cow::Borrowed))
    }
}

/// Numbers and truth values are also taken from text, which is all that XML has.
pub(crate) trait FromNode<'a>: Sized {
    const EXPECTED: &'static str;

    fn from_node(node: &'a Node) -> Option<Self>;
}

macro_rules! from_node {
    ($($sort:ty, $expected:literal, |$node:ident| $body:expr;)*) => {$(
        impl<'a> FromNode<'a> for $sort {
            const EXPECTED: &'static str = $expected;

            fn from_node($node: &'a Node) -> Option<Self> {
                $body
            }
        }
    )*};
}

from_node! {
    &'a Node, "an object", |node| matches!(node, Node::Record(_)).then_some(node);
    &'a str, "text", |node| if let Node::Text(text) = node { Some(text) } else { None };
    &'a [Node], "a list of objects", |node| match node {
        Node::List(items) if items.iter().all(|item| matches!(item, Node::Record(_))) => Some(items),
        Node::Numbers(numbers) if numbers.is_empty() => Some(&[]),
        _ => None,
    };
    &'a [u32], "a list of whole numbers from 0 to 4294967295", |node| {
        if let Node::Numbers(numbers) = node { Some(numbers) } else { None }
    };
    bool, "true or false", |node| match node {
        Node::Bool(value) => Some(*value),
        Node::Text(text) if matches!(&**text, "1" | "true") => Some(true),
        Node::Text(text) if matches!(&**text, "0" | "false") => Some(false),
        _ => None,
    };
    f64, "a finite number", |node| match node {
        Node::Int(value) => Some(*value as f64),
        Node::Float(value) => Some(*value),
        Node::Text(text) => text.trim().parse().ok().filter(|value: &f64| value.is_finite()),
        _ => None,
    };
    i64, "a whole number", |node| match node {
        Node::Int(value) => Some(*value),
        Node::Float(value) => Some(*value as i64).filter(|&whole| whole as f64 == *value),
        Node::Text(text) => text.trim().parse().ok(),
        _ => None,
    };
    i32, "a whole number of 32 bits", |node| i64::from_node(node)?.try_into().ok();
    u32, "a whole number from 0 to 4294967295", |node| i64::from_node(node)?.try_into().ok();
    [f64; 2], "two numbers", |node| {
        let mut numbers = node.items().map(|item| f64::from_node(&item));
        Some([numbers.next()??, numbers.next()??])
    };
}
