//! `tickhost keys`.

use anyhow::Result;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use super::Place;
use super::api::{Api, fields, table, text};

#[derive(clap::Subcommand)]
pub enum Keys {
    /// List a game's keys, in order
    List {
        #[arg(value_name = "TENANT/GAME")]
        game: Place<2>,
        /// Only those that start with this
        #[arg(default_value = "")]
        prefix: String,
    },
    /// Print a key's value
    Get(Key),
    /// Delete a key, for good
    Delete(Key),
}

#[derive(clap::Args)]
pub struct Key {
    #[arg(value_name = "TENANT/GAME")]
    game: Place<2>,
    key: String,
}

fn escape(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

impl Key {
    fn route(&self) -> String {
        self.game.route(&format!("/keys/{}", escape(&self.key)))
    }
}

pub fn keys(api: &Api, action: Keys) -> Result<()> {
    match action {
        Keys::List { game, prefix } => {
            let mut keys = Vec::<Json>::new();
            loop {
                let after = escape(keys.last().and_then(|last| last["key"].as_str()).unwrap_or_default());
                let page =
                    api.get(&game.route(&format!("/keys?prefix={}&after={after}", escape(&prefix))))?;
                keys.extend(page["keys"].as_array().cloned().unwrap_or_default());
                if page["more"] != true {
                    return api
                        .show(json!({"keys": keys}), |it| table(&it["keys"], &["key", "version", "bytes"]));
                }
            }
        }
        Keys::Get(key) => api.show(api.get(&key.route())?, |entry| vec![text(&entry["value"])]),
        Keys::Delete(key) => api.show(api.send("DELETE", &key.route(), &[])?, fields),
    }
}
