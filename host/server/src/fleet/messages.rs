//! What hosts say to each other. One that doesn't know a message ignores it, so a fleet can mix versions.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickhost_room::outside::Letter;

use crate::RoomSpec;
use crate::account::Line;
use crate::outside::Address;

/// It gets no answer, and is lost if the database is away.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Note {
    /// The hosts have changed.
    Look,
    /// This room waits for you.
    Adopt(String),
    Publish {
        tenant: String,
        topic: String,
        sender: Address,
        letter: Arc<Letter>,
    },
    /// Any seat that this user took earlier is to be freed.
    Login {
        game: String,
        user: String,
    },
    Logs {
        tenant: String,
        lines: Vec<Line>,
    },
}

/// A `game` is `TENANT/GAME`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Question {
    IsPlaying {
        game: String,
        user: String,
    },
    Create {
        game: String,
        room: String,
        spec: RoomSpec,
    },
    /// Compile what this room runs, which is about to come.
    Prepare {
        game: String,
        room: String,
    },
    /// An admin request for a room that you have, or should load. Its token has been checked.
    Call {
        route: String,
        path: BTreeMap<String, String>,
        body: Vec<u8>,
    },
    Swap {
        game: String,
        order: SwapOrder,
    },
    /// Bring your rooms to the game's last deploy.
    RollOut {
        game: String,
    },
    /// Answer when the rooms of this tenant, which is suspended, have closed.
    Close {
        tenant: String,
    },
    Drain(bool),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SwapOrder {
    pub version: u64,
    pub rooms: Vec<String>,
    pub allow_data_loss: bool,
    pub rehearsal_ticks: usize,
}
