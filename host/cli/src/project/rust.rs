//! Builds with cargo.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use anyhow::{Context, Result, bail};

use super::tools::{self, RUST};

const TARGET: &str = "wasm32-wasip2";
/// A profile of our own, so that a game is fast whatever its manifest says. LTO lets the SDK's loop
/// inline the game's `tick`. Function names stay, for backtraces.
const CARGO_CONFIG: [&str; 5] = [
    "profile.game.inherits='release'",
    "profile.game.lto=true",
    "profile.game.codegen-units=1",
    "profile.game.strip='debuginfo'",
    "target.wasm32-wasip2.rustflags=['-Ctarget-feature=+simd128']",
];

/// A project may get the SDK from elsewhere, as those in tickhost's own repository do.
pub fn wants_sdk(dir: &Path) -> bool {
    std::fs::read_to_string(dir.join("Cargo.toml")).is_ok_and(|manifest| manifest.contains(super::OWN_FOLDER))
}

pub fn build(dir: &Path) -> Result<PathBuf> {
    // Asking takes a good part of a rebuild's time.
    static HAS_TARGET: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if !HAS_TARGET.lock().is_ok_and(|dirs| dirs.contains(dir)) {
        add_target(dir)?;
        _ = HAS_TARGET.lock().map(|mut dirs| dirs.insert(dir.into()));
    }

    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--lib", "--profile=game", "--message-format=json-render-diagnostics"]);
    cargo.args(["--target", TARGET]).args(CARGO_CONFIG.iter().flat_map(|config| ["--config", config]));
    // Cargo would take a relative path from the project's folder.
    if let Some(target_dir) = std::env::var_os("CARGO_TARGET_DIR").filter(|dir| !dir.is_empty()) {
        cargo.env("CARGO_TARGET_DIR", std::path::absolute(target_dir)?);
    }
    let messages = tools::stdout_of(&mut cargo, dir, &RUST)?;
    let components: Vec<_> = messages.lines().filter_map(component_of).collect();
    match components.as_slice() {
        [component] => Ok(component.clone()),
        [] => bail!("it makes no component; put `crate-type = [\"cdylib\"]` under `[lib]` in its Cargo.toml"),
        several => bail!("it makes {} components; name the folder of one game", several.len()),
    }
}

fn component_of(line: &str) -> Option<PathBuf> {
    let message: serde_json::Value = serde_json::from_str(line).ok()?;
    let mut files = message["filenames"].as_array()?.iter().filter_map(|file| file.as_str());
    files.find(|file| file.ends_with(".wasm")).map(PathBuf::from)
}

fn add_target(dir: &Path) -> Result<()> {
    let library = tools::stdout_of(
        Command::new("rustc").args(["--print=target-libdir", "--target", TARGET]),
        dir,
        &RUST,
    )?;
    if !Path::new(library.trim_end()).is_dir() {
        tools::run(Command::new("rustup").args(["target", "add", TARGET]), dir, &RUST)
            .with_context(|| format!("Rust's {TARGET} target is missing, and couldn't be added"))?;
    }
    Ok(())
}
