//! What is wrong, and in which file.

use std::fmt::Display;

const MAX_QUOTED_CHARS: usize = 60;
const MAX_SHOWN_CHARS: usize = 240;

/// Why a map can't be read. What it quotes from a file is escaped and cut short, so it is safe to print.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}: {cause}")]
pub struct MapError {
    /// The file that has the fault. If that is not the map itself, `cause` names the map.
    pub file: String,
    pub cause: String,
}

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

/// An error on its way up, which learns its place as it goes.
#[derive(Debug)]
pub(crate) struct Fault {
    file: Option<String>,
    cause: String,
}

impl Fault {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { file: None, cause: cause.into() }
    }

    /// The words of a library, which may repeat a file's.
    pub fn foreign(what: &str, error: impl Display) -> Self {
        Self::new(format!("{what}: {}", shown(&error.to_string())))
    }

    /// Names the layer, object or field that was being read, unless the fault lies in another file.
    pub fn at(mut self, what: &str, name: &str) -> Self {
        if self.file.is_none() {
            self.cause = format!("{what} {}: {}", quoted(name), self.cause);
        }
        self
    }

    /// The innermost file keeps the blame.
    pub fn in_file(mut self, name: &str) -> Self {
        self.file.get_or_insert_with(|| name.to_owned());
        self
    }

    pub fn reading(self, map: &str) -> MapError {
        match self.file {
            Some(file) if file != map => {
                MapError { file: shown(&file), cause: format!("{} (needed by {})", self.cause, shown(map)) }
            }
            _ => MapError { file: shown(map), cause: self.cause },
        }
    }
}

pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text, MAX_QUOTED_CHARS))
}

fn shown(text: &str) -> String {
    escaped(text, MAX_SHOWN_CHARS)
}

/// Cuts from the middle, since a path ends in its file and a parser's message in its line and column.
fn escaped(text: &str, max_chars: usize) -> String {
    let count = text.chars().count();
    let cut = max_chars / 2..count.saturating_sub(max_chars / 2);
    let mut shown = String::new();
    for (index, letter) in text.chars().enumerate() {
        match letter {
            _ if cut.contains(&index) => shown.extend((index == cut.start).then_some('…')),
            '"' | '\'' | '\\' => shown.push(letter),
            _ => shown.extend(letter.escape_debug()),
        }
    }
    shown
}
