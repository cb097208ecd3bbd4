//! Parses JSON into a [`Node`], within the budget. `serde_json` bounds the depth.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use crate::budget::Loan;
use crate::error::{Fault, Result};
use crate::node::{NODE_BYTES, Node};

pub(crate) fn parse(text: &str, loan: &Loan) -> Result<Node> {
    let refusal = Cell::new(None);
    let mut parser = serde_json::Deserializer::from_str(text);
    let parsed = Seed { loan, refusal: &refusal }.deserialize(&mut parser);
    parsed
        .and_then(|root| parser.end().map(|()| root))
        .map_err(|error| refusal.take().unwrap_or_else(|| Fault::foreign("damaged JSON", error)))
}

#[derive(Clone, Copy)]
struct Seed<'a> {
    loan: &'a Loan<'a>,
    /// Carries the budget's fault past serde, which has only its own errors.
    refusal: &'a Cell<Option<Fault>>,
}

impl Seed<'_> {
    fn charge<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        self.loan.charge(bytes).map_err(|fault| {
            self.refusal.set(Some(fault));
            E::custom("over the budget")
        })
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Node;

    fn deserialize<D: de::Deserializer<'de>>(self, parser: D) -> Result<Node, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = Node;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        Ok(Node::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node, E> {
        Ok(Node::Int(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node, E> {
        Ok(value.try_into().map_or(Node::Float(value as f64), Node::Int))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        Ok(Node::Float(value))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node, E> {
        self.charge(text.len())?;
        Ok(Node::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Node, A::Error> {
        let (mut numbers, mut nodes) = (Vec::<u32>::new(), Vec::new());
        while let Some(item) = source.next_element_seed(self)? {
            if let Node::Int(value) = item
                && let Ok(number) = value.try_into()
                && nodes.is_empty()
            {
                self.charge(size_of::<u32>())?;
                numbers.push(number);
            } else {
                self.charge((numbers.len() + 1) * NODE_BYTES)?;
                nodes.extend(numbers.drain(..).map(|number| Node::Int(number.into())));
                nodes.push(item);
            }
        }
        Ok(if nodes.is_empty() { Node::Numbers(numbers.into()) } else { Node::List(nodes.into()) })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Node, A::Error> {
        let mut fields = Vec::new();
        while let Some(name) = source.next_key::<Box<str>>()? {
            self.charge(NODE_BYTES + name.len())?;
            fields.push((name, source.next_value_seed(self)?));
        }
        Ok(Node::record(fields))
    }
}
