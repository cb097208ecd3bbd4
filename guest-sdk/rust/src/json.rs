//! Just enough JSON to write a schema, so that a game needs no serde.

use std::fmt::{self, Display, Write};

/// One JSON value, already as text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Json(String);

impl Json {
    pub fn null() -> Self {
        Self("null".to_owned())
    }

    /// A bool or an integer.
    pub fn literal(value: impl Display) -> Self {
        Self(value.to_string())
    }

    /// None for an infinity or a NaN, which JSON can't hold.
    pub fn float(value: f64) -> Option<Self> {
        value.is_finite().then(|| Self(format!("{value:?}")))
    }

    /// An infinity or a NaN becomes a string, which the host then quotes in its error.
    pub fn number(value: f32) -> Self {
        Self(if value.is_finite() { format!("{value:?}") } else { format!("\"{value}\"") })
    }

    pub fn numbers(values: &[f32]) -> Self {
        Self::array(values.iter().copied().map(Self::number).collect())
    }

    pub fn string(text: &str) -> Self {
        let mut out = String::from('"');
        for character in text.chars() {
            match character {
                '"' | '\\' => out.extend(['\\', character]),
                '\0'..' ' => write!(out, "\\u{:04x}", character as u32).expect("a String takes any text"),
                _ => out.push(character),
            }
        }
        out.push('"');
        Self(out)
    }

    pub fn array(items: Vec<Json>) -> Self {
        let items: Vec<_> = items.into_iter().map(|item| item.0).collect();
        Self(format!("[{}]", items.join(",")))
    }

    pub fn strings(texts: &[&str]) -> Self {
        Self::array(texts.iter().map(|text| Self::string(text)).collect())
    }

    /// Leaves out the keys whose value is none.
    pub fn object(entries: Vec<(&str, Option<Json>)>) -> Self {
        let entries: Vec<_> = entries
            .into_iter()
            .filter_map(|(key, value)| Some(format!("{}:{}", Self::string(key), value?)))
            .collect();
        Self(format!("{{{}}}", entries.join(",")))
    }

    /// An object with one key.
    pub fn tagged(key: &str, value: Json) -> Self {
        Self::object(vec![(key, Some(value))])
    }
}

impl Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The keys that were set. The host has the defaults.
#[derive(Clone, Debug, Default)]
pub(crate) struct Keys(Vec<(&'static str, Option<Json>)>);

impl Keys {
    pub fn with(mut self, key: &'static str, value: Json) -> Self {
        self.0.retain(|(known, _)| *known != key);
        self.0.push((key, Some(value)));
        self
    }

    pub fn into_json(self) -> Json {
        Json::object(self.0)
    }
}
