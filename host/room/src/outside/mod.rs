//! What passes between a room and all that is beyond it. `wit/outside.wit` documents the calls.
//!
//! A room only says what it wants, in [`TickOutput::outgoing`](crate::TickOutput::outgoing), and hears what came of
//! it as an [`Event`](crate::Event).

mod rules;
mod text;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use rules::{MAX_KEYS, MAX_NAME_BYTES, check_key, is_name, split_address};
pub(crate) use rules::{check_topic, within_answer};
use serde::{Deserialize, Serialize};
use tickhost_schema::{Error, SessionId};
use tickhost_wire::{Close, Hello};

/// Names a request for good. A handle alone may come again after a crash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Ticket {
    pub handle: u64,
    /// When its tick ran.
    pub utc_ms: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Request {
    Get(Vec<String>),
    Scan {
        prefix: String,
        after: String,
        limit: u32,
    },
    Write(Vec<KeyChange>),
    Call(HttpCall),
    /// With a traveller, the session is the one that moves.
    Send {
        address: String,
        letter: Letter,
        session: SessionId,
    },
    CreateRoom {
        address: String,
        temporary: bool,
        settings: BTreeMap<String, String>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KeyChange {
    pub key: String,
    /// The version that the key must have, or 0 if it mustn't be there.
    pub expect: Option<u64>,
    pub edit: KeyEdit,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeyEdit {
    Put(#[serde(with = "text::bytes")] Vec<u8>),
    Delete,
    Keep,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HttpCall {
    pub service: String,
    pub method: String,
    pub path: String,
    pub content_type: Option<String>,
    #[serde(with = "text::bytes")]
    pub body: Vec<u8>,
    pub after_save: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Letter {
    pub name: String,
    /// As JSON, so that rooms on two versions understand one another.
    pub payload: String,
    /// The hello of a session that moves with it.
    #[serde(with = "text::hello")]
    pub traveller: Option<Arc<Hello>>,
}

/// A letter as it reaches a room.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    /// What the [reply](Outgoing::Reply) names, or 0 if none is wanted.
    pub number: u64,
    /// An address, or empty for the admin API.
    pub sender: String,
    pub letter: Arc<Letter>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Answer {
    pub number: u64,
    #[serde(with = "text::bytes")]
    pub body: Vec<u8>,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub key: String,
    /// 0 for a key that isn't there.
    pub version: u64,
    #[serde(with = "text::bytes")]
    pub value: Vec<u8>,
}

pub type Outcome = Result<Answer, Error>;

/// What a tick has committed to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Outgoing {
    Request(Ticket, Arc<Request>),
    /// To a topic.
    Publish(String, Arc<Letter>),
    /// To the delivery of this number. It may leave once this tick's world is saved.
    Reply(u64, Outcome),
    /// The world has this request's answer, or no use for it.
    Taken(Ticket),
    /// The session has moved, and has this key. Its client may yet have to be told.
    Moved(SessionId, [u8; 16], Close),
}

impl Answer {
    pub fn of(number: u64) -> Self {
        Self { number, ..Self::default() }
    }

    /// About how much memory it holds.
    pub fn weight(&self) -> usize {
        self.body.len() + self.entries.iter().map(Entry::weight).sum::<usize>()
    }
}

impl Entry {
    pub fn weight(&self) -> usize {
        size_of::<Self>() + self.key.len() + self.value.len()
    }
}

/// About how much memory it holds.
pub fn weight_of(outcome: &Outcome) -> usize {
    128 + outcome.as_ref().map_or_else(|error| error.message.len(), Answer::weight)
}

impl Letter {
    pub fn weight(&self) -> usize {
        128 + self.name.len() + self.payload.len() + self.traveller.as_ref().map_or(0, |_| Hello::MAX_BYTES)
    }
}

impl Request {
    /// Whether it takes effect in one transaction with the world of its tick. Any other can be made again.
    pub fn is_durable(&self) -> bool {
        matches!(self, Self::Write(_) | Self::Send { .. })
    }

    /// The size of what the game gave it.
    pub(crate) fn bytes(&self) -> usize {
        let of_change = |change: &KeyChange| match &change.edit {
            KeyEdit::Put(value) => 64 + change.key.len() + value.len(),
            _ => 64 + change.key.len(),
        };
        match self {
            Self::Get(keys) => keys.iter().map(|key| 24 + key.len()).sum(),
            Self::Scan { prefix, after, .. } => prefix.len() + after.len(),
            Self::Write(changes) => changes.iter().map(of_change).sum(),
            Self::Call(call) => call.path.len() + call.body.len(),
            Self::Send { letter, .. } => letter.payload.len(),
            Self::CreateRoom { settings, .. } => settings.iter().map(|(k, v)| 64 + k.len() + v.len()).sum(),
        }
    }
}
