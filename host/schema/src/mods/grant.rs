//! What a mod may do beyond what is its own.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// As text, it is like `write Ship.health`, `read data Round` or `sessions`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum Grant {
    On(Verb, String),
    Power(Power),
    /// Whatever a mod asks for.
    All,
}

macro_rules! words {
    ($($(#[$doc:meta])* $sort:ident { $($(#[$about:meta])* $case:ident $word:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum $sort { $($(#[$about])* $case),* }

        impl $sort {
            const ALL: &[Self] = &[$(Self::$case),*];

            pub fn word(self) -> &'static str {
                match self { $(Self::$case => $word),* }
            }
        }
    )*};
}

words! {
    /// What may be done to a kind, a field, a world datum or a signal.
    Verb {
        Read "read",
        Write "write",
        Create "create",
        Delete "delete",
        /// Its colliders, body and velocity.
        Push "push",
        Hear "hear",
        Send "send",
    }
    /// A part of the room that belongs to no kind.
    Power {
        Sessions "sessions",
        Identity "identity",
        Kick "kick",
        Interest "interest",
        Collision "collision",
        Maps "maps",
        Cells "cells",
        Room "room",
    }
}

impl Grant {
    /// One on a kind covers its fields, and one to write covers reading.
    pub fn covers(&self, need: &Self) -> bool {
        match (self, need) {
            (Self::All, _) => true,
            (Self::On(verb, target), Self::On(needed, part)) => {
                let is_within =
                    part.strip_prefix(target).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
                is_within && (verb == needed || (*verb, *needed) == (Verb::Write, Verb::Read))
            }
            _ => self == need,
        }
    }
}

impl FromStr for Grant {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let words: Vec<_> = text.split_whitespace().take(4).collect();
        let is_name = |name: &str, marks: &str| {
            name.len() <= 129
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c) || marks.contains(c))
        };
        let verb = words.first().and_then(|word| Verb::ALL.iter().find(|verb| verb.word() == *word));
        let grant = match (verb, &words[..]) {
            (None, ["all"]) => Some(Self::All),
            (None, [word]) => {
                Power::ALL.iter().find(|power| power.word() == *word).map(|power| Self::Power(*power))
            }
            (Some(&verb @ (Verb::Read | Verb::Write)), [_, "data", name]) => {
                is_name(name, "").then(|| Self::On(verb, format!("data {name}")))
            }
            (Some(&verb), [_, target]) => {
                let marks = match verb {
                    Verb::Read | Verb::Write => ".",
                    Verb::Hear | Verb::Send => ":",
                    _ => "",
                };
                is_name(target, marks).then(|| Self::On(verb, (*target).into()))
            }
            _ => None,
        };
        grant.ok_or_else(|| {
            let powers: Vec<_> = Power::ALL.iter().map(|power| power.word()).collect();
            format!(
                "{:?} is no grant; write read or write with KIND, KIND.FIELD or data NAME; create, delete or push with \
                 KIND; hear or send with SIGNAL; or one of {}, all",
                &text[..text.floor_char_boundary(200)],
                powers.join(", ")
            )
        })
    }
}

impl fmt::Display for Grant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::On(verb, target) => write!(f, "{} {target}", verb.word()),
            Self::Power(power) => f.write_str(power.word()),
            Self::All => f.write_str("all"),
        }
    }
}

impl TryFrom<String> for Grant {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Grant> for String {
    fn from(grant: Grant) -> Self {
        grant.to_string()
    }
}
