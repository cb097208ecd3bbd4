//! The store, services and other rooms, under `tickhost run`.

mod keys;
mod letters;
pub mod service;
mod services;

use std::process::Command;

use tempfile::TempDir;
use tickhost_client::{Client, Create, Hello, Options, RoomRequest, Transport, Update};

use crate::served::{Served, run};
use crate::support::wasm;

fn bazaar(folder: &TempDir, flags: &str) -> Command {
    let mut command =
        run(&wasm("bazaar"), &format!("--limit=tick_budget=1min --limit=save_write_gap=1ms {flags}"));
    command.current_dir(folder);
    command
}

fn start(flags: &str) -> (Served, TempDir) {
    let folder = TempDir::new().unwrap();
    (Served::start(bazaar(&folder, flags)), folder)
}

/// A client that can follow a move, and what the game has told it.
pub struct Visitor {
    pub client: Client,
    told: std::collections::VecDeque<String>,
}

impl Visitor {
    pub async fn join(url: &str, room: &str, name: &str) -> Self {
        Self::greet(url, room, Hello::new(name)).await
    }

    async fn greet(url: &str, room: &str, hello: Hello) -> Self {
        let mut options = Options::default();
        options.transport = Some(Transport::WebSocket);
        let request = RoomRequest::named(room).create(Create::IfNeeded);
        let client = Client::join_with(url, &request, &hello.with_checksums(), &options).await.unwrap();
        Self { client, told: Default::default() }
    }

    pub async fn say(&mut self, calls: &str) {
        self.client.send_raw(calls.as_bytes()).await.unwrap();
    }

    pub async fn hear(&mut self) -> String {
        while self.told.is_empty() {
            for update in self.client.next().await.unwrap() {
                match update {
                    Update::Raw(bytes) => self.told.push_back(String::from_utf8(bytes).unwrap()),
                    Update::Resumed(resumed) => self.told.extend(resumed.missed.then(|| "missed".into())),
                    _ => {}
                }
            }
        }
        self.told.pop_front().unwrap()
    }

    pub async fn ask(&mut self, calls: &str) -> String {
        self.say(calls).await;
        self.hear().await
    }

    /// Each pair is a call, and how the next thing that the game says starts.
    pub async fn expect(&mut self, script: &[(&str, &str)]) {
        for (call, start) in script {
            let told = self.ask(call).await;
            assert!(told.starts_with(start), "{call}: {told}");
        }
    }
}

async fn visit(served: &Served, room: &str) -> Visitor {
    Visitor::join(&served.address, room, "Ada").await
}
