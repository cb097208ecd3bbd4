//! The two versions of the shop, and a customer of theirs.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value as Json;
use tempfile::TempDir;
use tickhost_client::{Client, Update, Value};

use crate::served::run;
use crate::support::{patched, tickhost};

/// What is wrong with a build. `tests/games/shop-old/src/mode.rs` has the details.
#[derive(Clone, Copy)]
pub enum Flaw {
    None,
    Panics,
    Hangs,
    PanicsLater,
    PanicsInCount,
    Hurries,
    RefusesToLoad,
}

pub fn old(flaw: Flaw) -> Vec<u8> {
    patched("shop-old", "SHOP-MODE:0", &format!("SHOP-MODE:{}", flaw as u8))
}

pub fn new() -> Vec<u8> {
    std::fs::read(crate::support::wasm("shop-new")).unwrap()
}

/// A folder with `game.wasm`, in which commands run.
pub struct Shop(TempDir);

impl Shop {
    pub fn open() -> Self {
        let shop = Self(TempDir::new().unwrap());
        shop.deploy(&old(Flaw::None));
        shop
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The file changes in one step, so that a watcher sees each build once.
    pub fn deploy(&self, wasm: &[u8]) {
        std::fs::write(self.path("next"), wasm).unwrap();
        std::fs::rename(self.path("next"), self.path("game.wasm")).unwrap();
    }

    pub fn run(&self, flags: &str) -> Command {
        let mut command = run("game.wasm".as_ref(), flags);
        command.current_dir(&self.0).arg("--limit=max_messages_per_second=1000000");
        command
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = tickhost();
        command.current_dir(&self.0).args(words.split_whitespace());
        command
    }
}

pub const NOTHING: Value = Value::Struct(Vec::new());

/// The payload of `Count` under the schema that the client has.
pub fn count(client: &Client, n: u32) -> Value {
    let has_tip = client.mirror().schema().kind_id("Rack").is_ok();
    Value::Struct(has_tip.then_some(0u32.into()).into_iter().chain([n.into()]).collect())
}

pub fn ledger(client: &Client) -> Json {
    let schema = client.mirror().schema();
    schema
        .datum(schema.data_id("Ledger").unwrap())
        .unwrap()
        .ty
        .to_json(client.mirror().data("Ledger").unwrap())
}

/// Reads until the ledger has this number.
pub async fn until(client: &mut Client, key: &str, n: u32) -> Vec<Update> {
    let mut updates = Vec::new();
    while ledger(client)[key] != n {
        updates.extend(client.next().await.unwrap());
    }
    updates
}

/// The fields of each entity of a kind, in a world's JSON.
pub fn all<'a>(world: &'a Json, kind: &'a str) -> Vec<&'a Json> {
    let entities = world["entities"].as_array().unwrap().iter();
    entities.filter(|entity| entity["kind"] == kind).map(|entity| &entity["fields"]).collect()
}
