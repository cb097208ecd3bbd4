//! What a game says about its rooms, and about who may play. `docs/rooms.md` is the manual.
//!
//! An option that isn't given stays out of the schema, so that the host alone defines the defaults.

use crate::json::Json;

/// For `#[game(rooms = ..)]`. Without it, players meet in one room named `main`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Rooms {
    seats: Option<u32>,
    clients_create: Option<bool>,
    client_settings: Option<Vec<&'static str>>,
    temporary: Option<bool>,
}

impl Rooms {
    /// The same as plain `#[game(rooms)]`.
    pub fn new() -> Self {
        Self::default()
    }

    /// The most sessions in a room, in place of the server's `max_sessions`. Its creator may ask for fewer.
    pub fn seats(self, seats: u32) -> Self {
        Self { seats: Some(seats), ..self }
    }

    /// With false, rooms come only from the admin API.
    pub fn clients_create(self, allowed: bool) -> Self {
        Self { clients_create: Some(allowed), ..self }
    }

    /// The settings that a client may choose for a room that it creates. The game must check their values.
    pub fn client_settings(self, keys: impl IntoIterator<Item = &'static str>) -> Self {
        Self { client_settings: Some(keys.into_iter().collect()), ..self }
    }

    /// With false, a room that a client created is saved once it is empty, rather than deleted.
    pub fn temporary(self, temporary: bool) -> Self {
        Self { temporary: Some(temporary), ..self }
    }

    pub(crate) fn into_json(self) -> Json {
        Json::object(vec![
            ("seats", self.seats.map(Json::literal)),
            ("clients_create", self.clients_create.map(Json::literal)),
            ("client_settings", self.client_settings.as_deref().map(Json::strings)),
            ("temporary", self.temporary.map(Json::literal)),
        ])
    }
}

/// For `#[game(players = ..)]`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Players {
    anonymous: Option<bool>,
    second_login: Option<SecondLogin>,
    grace_seconds: Option<u32>,
}

impl Players {
    /// Anyone may play, and a user's second login replaces the first.
    pub fn new() -> Self {
        Self::default()
    }

    /// With false, a client needs a token that proves a [user](crate::Session::user).
    pub fn anonymous(self, allowed: bool) -> Self {
        Self { anonymous: Some(allowed), ..self }
    }

    pub fn second_login(self, rule: SecondLogin) -> Self {
        Self { second_login: Some(rule), ..self }
    }

    /// How long a session outlasts its connection. With 0 it doesn't.
    pub fn grace_seconds(self, seconds: u32) -> Self {
        Self { grace_seconds: Some(seconds), ..self }
    }

    pub(crate) fn into_json(self) -> Json {
        Json::object(vec![
            ("anonymous", self.anonymous.map(Json::literal)),
            ("second_login", self.second_login.map(SecondLogin::into_json)),
            ("grace_seconds", self.grace_seconds.map(Json::literal)),
        ])
    }
}

/// What happens when a user who is in one of the game's rooms joins again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SecondLogin {
    /// The first session ends, with [`CloseCode::REPLACED`](crate::CloseCode::REPLACED).
    Replace,
    /// The second is turned away.
    Refuse,
    /// Both play.
    Allow,
}

impl SecondLogin {
    fn into_json(self) -> Json {
        Json::string(match self {
            Self::Replace => "replace",
            Self::Refuse => "refuse",
            Self::Allow => "allow",
        })
    }
}
