//! The store, services and other rooms, under `tickhost run`.

mod keys;
mod letters;
pub mod service;
mod services;

use std::process::Command;

use tempfile::TempDir;

use crate::served::{Served, run};
use crate::support::wasm;
use crate::visitor::Visitor;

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

async fn visit(served: &Served, room: &str) -> Visitor {
    Visitor::join(&served.address, room, "Ada").await
}
