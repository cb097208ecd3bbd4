//! What a game says about its rooms, and about who may play.

use serde::{Deserialize, Serialize};

/// A game that has this has many rooms. Without it, players meet in one room named `main`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Rooms {
    /// The most sessions in a room. Its creator may ask for fewer.
    pub seats: Option<u32>,
    pub clients_create: bool,
    /// The settings that a client may choose for a room that it creates.
    pub client_settings: Vec<String>,
    /// Whether a room that a client created is deleted once it is empty, rather than saved.
    pub temporary: bool,
}

impl Default for Rooms {
    fn default() -> Self {
        Self { seats: None, clients_create: true, client_settings: Vec::new(), temporary: true }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Players {
    /// Whether a client may play without a token that proves a user.
    pub anonymous: bool,
    pub second_login: SecondLogin,
    /// How long a session outlasts its connection. With 0 it doesn't.
    pub grace_seconds: u32,
}

impl Default for Players {
    fn default() -> Self {
        Self { anonymous: true, second_login: SecondLogin::default(), grace_seconds: 20 }
    }
}

/// What happens when a user who is in one of the game's rooms joins again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SecondLogin {
    /// The first session ends.
    #[default]
    Replace,
    Refuse,
    Allow,
}
