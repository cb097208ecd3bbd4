//! Builds with clang. The flags are in the SDK's `flags` folder.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::embedded::{self, files_under};
use super::tools::{self, CLANG};
use super::wrap::{CORE_MODULE, wrap};

const OBJECTS: &str = ".tickhost/c-objects";

struct Clang {
    program: PathBuf,
    target: &'static str,
}

impl Clang {
    fn find() -> Self {
        if let Some(sdk) = std::env::var_os("WASI_SDK_PATH").filter(|path| !path.is_empty()) {
            return Self { program: Path::new(&sdk).join("bin/clang"), target: "--target=wasm32-wasip1" };
        }
        let path = std::env::var_os("PATH").unwrap_or_default();
        let is_there = std::env::split_paths(&path).any(|dir| dir.join("clang-19").is_file());
        Self { program: if is_there { "clang-19" } else { "clang" }.into(), target: "--target=wasm32-wasi" }
    }

    fn command(&self) -> Command {
        Command::new(&self.program)
    }
}

pub fn build(dir: &Path) -> Result<()> {
    let clang = Clang::find();
    build_sdk(&clang, dir)?;
    let mut command = clang.command();
    command.arg("@.tickhost/c/flags/game.txt");
    // Editors read this file too. It has the project's own `-I` and `-D`.
    command.args(dir.join("compile_flags.txt").is_file().then_some("@compile_flags.txt"));
    let beside = fs::read_dir(dir)?.flatten().map(|entry| entry.path());
    let mut inputs: Vec<_> =
        beside.chain(files_under(&dir.join("src"))).filter(|path| is_source(path)).collect();
    inputs.sort();
    inputs.extend(
        files_under(&dir.join(OBJECTS)).into_iter().filter(|path| path.extension() == Some("o".as_ref())),
    );
    // Relative paths make for short messages, such as `game.c:12`.
    command.arg(clang.target).args(inputs.iter().filter_map(|path| path.strip_prefix(dir).ok()));
    tools::run(command.args(["-o", CORE_MODULE]), dir, &CLANG)?;
    wrap(dir)
}

/// Not an editor's lock file, such as `.#game.c`, nor a name that clang would take for flags.
fn is_source(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(".c") && !name.starts_with(['.', '-', '@'])
}

/// Its objects are kept until it or the compiler changes.
fn build_sdk(clang: &Clang, dir: &Path) -> Result<()> {
    let mut hasher = DefaultHasher::new();
    tools::check_version(clang.command().arg("--version"), [19, 0], dir, &CLANG)?.hash(&mut hasher);
    embedded::folder("sdk/c").for_each(|file| file.hash(&mut hasher));
    let (objects, stamp) = (dir.join(OBJECTS), hasher.finish().to_string());
    if fs::read_to_string(objects.join("stamp")).is_ok_and(|old| old == stamp) {
        return Ok(());
    }
    _ = fs::remove_dir_all(&objects);
    embedded::write(
        &objects.join("probe.c"),
        b"#include <stdio.h>\nint main(void) { return puts(\"\"); }\n",
    )?;
    tools::run(clang.command().args([clang.target, "probe.c", "-o", "probe.wasm"]), &objects, &CLANG)
        .map_err(|_| CLANG.is_missing("clang can't build a program for WASI"))?;

    let sources = embedded::folder("sdk/c").filter(|(name, _)| name.ends_with(".c"));
    let mut command = clang.command();
    command
        .args([clang.target, "@../c/flags/sdk.txt", "-c"])
        .args(sources.map(|(name, _)| format!("../c/{name}")));
    tools::run(&mut command, &objects, &CLANG)?;
    embedded::write(&objects.join("stamp"), stamp.as_bytes())
}
