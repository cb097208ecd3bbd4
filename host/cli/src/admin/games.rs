//! `tickhost games` and `rooms`.

use anyhow::Result;
use serde_json::{Value as Json, json};

use super::Place;
use super::api::{Api, fields, table};
use crate::game::setting;
use crate::keys::KeyArgs;

#[derive(clap::Subcommand)]
pub enum Games {
    /// List a tenant's games
    List { tenant: Place<1> },
    /// Print a game's settings and versions
    Show {
        #[arg(value_name = "TENANT/GAME")]
        game: Place<2>,
    },
    /// Change a game's settings, origins or keys
    Set {
        #[arg(value_name = "TENANT/GAME")]
        game: Place<2>,
        /// A setting, for rooms that are loaded from now on
        #[arg(long = "set", value_name = "KEY=VALUE", value_parser = setting)]
        settings: Vec<(String, String)>,
        /// Remove a setting
        #[arg(long, value_name = "KEY")]
        unset: Vec<String>,
        /// The origins whose pages may connect, in place of the earlier ones; with no value, none
        #[arg(long, value_name = "ORIGIN", num_args = 0..=1)]
        allow_origin: Option<Vec<String>>,
        #[command(flatten)]
        keys: KeyArgs,
        /// Remove the keys
        #[arg(long, conflicts_with = "jwks")]
        no_jwks: bool,
    },
    /// Delete a game with its versions, rooms and saves, for good
    Delete {
        #[arg(value_name = "TENANT/GAME")]
        game: Place<2>,
    },
}

#[derive(clap::Subcommand)]
pub enum Rooms {
    /// List a game's rooms
    List {
        #[arg(value_name = "TENANT/GAME")]
        game: Place<2>,
    },
    /// Create and start a room
    Create {
        #[arg(value_name = "TENANT/GAME/ROOM")]
        room: Place<3>,
        /// A setting of this room
        #[arg(long = "set", value_name = "KEY=VALUE", value_parser = setting)]
        settings: Vec<(String, String)>,
        /// The most sessions [default: the game's own number]
        #[arg(long, value_name = "N")]
        seats: Option<usize>,
        /// Neither list nor match it
        #[arg(long)]
        private: bool,
        /// Delete it once it is empty
        #[arg(long)]
        temporary: bool,
        /// Seeds the game's random numbers
        #[arg(long, value_name = "N")]
        seed: Option<u64>,
    },
    /// Print a room's state
    Show {
        #[arg(value_name = "TENANT/GAME/ROOM")]
        room: Place<3>,
    },
    /// Close a room, and delete it with its saves
    Delete {
        #[arg(value_name = "TENANT/GAME/ROOM")]
        room: Place<3>,
    },
}

fn describe(game: &Json) -> Vec<String> {
    let mut rest = game.clone();
    let versions = rest.as_object_mut().and_then(|game| game.remove("versions")).unwrap_or_default();
    [fields(&rest), table(&versions, &["version", "bytes", "sha256"])].concat()
}

pub fn games(api: &Api, action: Games) -> Result<()> {
    match action {
        Games::List { tenant } => api
            .show(api.get(&tenant.route("/games"))?, |it| table(&it["games"], &["name", "version", "place"])),
        Games::Show { game } => api.show(api.get(&game.route(""))?, describe),
        Games::Set { game, settings, unset, allow_origin, keys, no_jwks } => {
            let settings = settings.into_iter().map(|(key, value)| (key, Some(value)));
            let settings: Json = unset.into_iter().map(|key| (key, None)).chain(settings).collect();
            let mut body = json!({"settings": settings, "allowed_origins": allow_origin});
            if let Some(auth) = keys.read()?.map(|(_, auth)| auth).or(no_jwks.then_some(Json::Null)) {
                body["auth"] = auth;
            }
            api.show(api.call("PATCH", &game.route(""), body)?, describe)
        }
        Games::Delete { game } => api.show(api.send("DELETE", &game.route(""), &[])?, fields),
    }
}

pub fn rooms(api: &Api, action: Rooms) -> Result<()> {
    match action {
        Rooms::List { game } => api.show(api.get(&game.route("/rooms"))?, |it| {
            table(&it["rooms"], &["name", "state", "version", "players", "seats", "locked", "labels"])
        }),
        Rooms::Create { room, settings, seats, private, temporary, seed } => {
            let settings = Json::from_iter(settings);
            let body = json!({"settings": settings, "seats": seats, "private": private, "temporary": temporary, "seed": seed});
            api.show(api.call("PUT", &room.route(""), body)?, fields)
        }
        Rooms::Show { room } => api.show(api.get(&room.route(""))?, fields),
        Rooms::Delete { room } => api.show(api.send("DELETE", &room.route(""), &[])?, fields),
    }
}
