//! What waits for a room in the store.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickhost_room::outside::{Letter, Outcome, Ticket};

/// A room of one account. An account that isn't a tenant has one game, with no name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Address {
    pub game: String,
    pub room: String,
}

/// The request that a letter came from.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Origin {
    pub address: Address,
    pub ticket: Ticket,
    /// Whether that room is saved, so that its answer must be.
    pub lasts: bool,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Mail {
    Answer(Ticket, Outcome),
    Letter { number: u64, origin: Origin, letter: Arc<Letter> },
}

impl Address {
    /// As a room of this game writes it.
    pub fn seen_from(&self, game: &str) -> String {
        if self.game == game { self.room.clone() } else { format!("{}/{}", self.game, self.room) }
    }
}

impl Mail {
    /// The end of its record's key.
    pub fn name(&self) -> String {
        match self {
            Self::Answer(ticket, _) => answer_name(*ticket),
            Self::Letter { number, .. } => letter_name(*number),
        }
    }
}

pub(super) fn answer_name(Ticket { handle, utc_ms }: Ticket) -> String {
    format!("answer-{handle:020}-{utc_ms}")
}

pub(super) fn letter_name(number: u64) -> String {
    format!("letter-{number:020}")
}
