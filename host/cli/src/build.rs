//! `tickhost build`: from a Rust project to a component.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use crate::output;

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

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder
    dir: PathBuf,
    /// Copy the component to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn main(Args { dir, output }: Args) -> Result<()> {
    let mut path = build(&dir)?;
    if let Some(copy) = output {
        // Not `fs::copy`, which empties a file that is copied onto itself.
        let wasm = std::fs::read(&path).with_context(|| format!("can't read {}", path.display()))?;
        std::fs::write(&copy, wasm).with_context(|| format!("can't write {}", copy.display()))?;
        path = copy;
    }
    output::print(path.display())
}

pub fn is_project(dir: &Path) -> bool {
    dir.join("Cargo.toml").is_file()
}

/// Returns the component's path. Cargo's messages go to stderr.
pub fn build(dir: &Path) -> Result<PathBuf> {
    let name = dir.display();
    ensure!(dir.is_dir(), "{name} isn't a folder; name a game's project folder");
    ensure!(is_project(dir), "{name} has no Cargo.toml; name a game's project folder");
    add_target(dir)?;

    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--lib", "--profile=game", "--message-format=json-render-diagnostics"]);
    cargo.args(["--target", TARGET]).args(CARGO_CONFIG.iter().flat_map(|config| ["--config", config]));
    // Cargo would take a relative path from the project's folder.
    if let Some(target_dir) = std::env::var_os("CARGO_TARGET_DIR").filter(|dir| !dir.is_empty()) {
        cargo.env("CARGO_TARGET_DIR", std::path::absolute(target_dir)?);
    }
    let messages = stdout_of(&mut cargo, dir).with_context(|| format!("{name} didn't build"))?;
    let components: Vec<_> = messages.lines().filter_map(component_of).collect();
    match components.as_slice() {
        [component] => Ok(component.clone()),
        [] => bail!(
            "{name} makes no component; put `crate-type = [\"cdylib\"]` under `[lib]` in its Cargo.toml"
        ),
        several => bail!("{name} makes {} components; name the folder of one game", several.len()),
    }
}

fn component_of(line: &str) -> Option<PathBuf> {
    let message: serde_json::Value = serde_json::from_str(line).ok()?;
    let mut files = message["filenames"].as_array()?.iter().filter_map(|file| file.as_str());
    files.find(|file| file.ends_with(".wasm")).map(PathBuf::from)
}

fn add_target(dir: &Path) -> Result<()> {
    let library = stdout_of(Command::new("rustc").args(["--print=target-libdir", "--target", TARGET]), dir)
        .context("building a game needs Rust; install it from https://rustup.rs")?;
    if !Path::new(library.trim_end()).is_dir() {
        stdout_of(Command::new("rustup").args(["target", "add", TARGET]), dir)
            .with_context(|| format!("Rust's {TARGET} target is missing, and couldn't be added"))?;
    }
    Ok(())
}

fn stdout_of(command: &mut Command, dir: &Path) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.current_dir(dir).stdin(Stdio::null()).stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("can't start {program}"))?;
    ensure!(output.status.success(), "{program} failed, and says why above");
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
