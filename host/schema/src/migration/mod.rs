//! From one schema to the next, by name. `docs/swapping.md` gives the rules.

mod conversion;
mod messages;
mod plan;

use std::collections::HashMap;
use std::fmt;

pub use conversion::Conversion;
pub use messages::Translation;
pub use plan::{KindPlan, Origin, Plan, Source};

use crate::{Command, Datum, Field, Kind, Member, Message};

/// One difference between two schemas, for people.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Such as `Player.health` or `data Round.left`.
    pub place: String,
    pub what: String,
    /// Whether values may be lost.
    pub lossy: bool,
}

impl Change {
    /// Each on an indented line of its own, to follow a sentence.
    pub fn lines(changes: &[Self]) -> String {
        changes.iter().map(|change| format!("\n  {change}")).collect()
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.what)
    }
}

/// The changes found so far.
#[derive(Default)]
struct Notes {
    changes: Vec<Change>,
    /// Whether something new took over a name that was given up, so that names can't lead back.
    name_reused: bool,
}

impl Notes {
    fn note(&mut self, place: &str, what: impl fmt::Display) {
        self.changes.push(Change { place: place.into(), what: what.to_string(), lossy: false });
    }

    fn loss(&mut self, place: &str, what: impl fmt::Display) {
        self.changes.push(Change { place: place.into(), what: what.to_string(), lossy: true });
    }

    fn is_lossy(&self) -> bool {
        self.changes.iter().any(|change| change.lossy)
    }

    /// Like [`pair`], and notes what is new, renamed or dropped. A place is `prefix` and a name.
    fn pair<T: Named>(&mut self, prefix: &str, old: &[T], new: &[T]) -> Vec<Option<usize>> {
        let pairs = pair(old, new);
        for (entry, from) in new.iter().zip(&pairs) {
            let place = format!("{prefix}{}", entry.name());
            match from.map(|from| old[from].name()) {
                None => self.note(&place, "added"),
                Some(name) if name == entry.name() => {}
                Some(name) => {
                    self.name_reused |= new.iter().any(|entry| entry.name() == name);
                    self.note(&place, format_args!("renamed from {name}"));
                }
            }
        }
        for (_, entry) in old.iter().enumerate().filter(|(index, _)| !pairs.contains(&Some(*index))) {
            self.loss(&format!("{prefix}{}", entry.name()), "dropped");
        }
        pairs
    }
}

pub(crate) trait Named {
    fn name(&self) -> &String;
    fn was(&self) -> &[String];
}

macro_rules! named {
    ($($entry:ty),*) => {$(
        impl Named for $entry {
            fn name(&self) -> &String {
                &self.name
            }

            fn was(&self) -> &[String] {
                &self.was
            }
        }
    )*};
}

named!(Kind, Field, Member, Command, Message, Datum);

/// For each new entry, the old one that it continues.
///
/// A rename to a name that is new comes first, which frees the old name for another entry, and so on down the
/// chain. The old schema's own renames come last, which is what lets an earlier build take a world back.
fn pair<T: Named>(old: &[T], new: &[T]) -> Vec<Option<usize>> {
    fn by_name<T: Named>(entries: &[T]) -> HashMap<&String, usize> {
        entries.iter().enumerate().map(|(index, entry)| (entry.name(), index)).collect()
    }
    let (mut free, heirs) = (by_name(old), by_name(new));
    let successors: HashMap<_, _> =
        old.iter().flat_map(|entry| entry.was().iter().map(|was| (was, entry.name()))).collect();
    let mut pairs = vec![None; new.len()];
    let mut renamed: Vec<_> = (0..new.len()).filter(|&index| !free.contains_key(new[index].name())).collect();
    while let Some(index) = renamed.pop() {
        // A name that the old schema had given up already may belong to something else there.
        let earlier = new[index].was().iter().filter(|was| free.contains_key(was));
        if let Some(was) = earlier.min_by_key(|was| successors.contains_key(was)) {
            pairs[index] = free.remove(was);
            renamed.extend(heirs.get(was));
        }
    }
    for (pair, entry) in pairs.iter_mut().zip(new) {
        *pair = pair.or_else(|| free.remove(entry.name()));
    }
    for (pair, entry) in pairs.iter_mut().zip(new) {
        *pair = pair.or_else(|| free.remove(successors.get(entry.name())?));
    }
    pairs
}
