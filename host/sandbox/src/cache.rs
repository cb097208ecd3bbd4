//! Compiled components on disk, so that a restart takes milliseconds and none of the compiler's memory.

use std::fs::{self, DirBuilder, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::Path;
use std::time::SystemTime;

use sha2::{Digest, Sha256};
use wasmtime::Engine;
use wasmtime::component::Component;

use crate::{LoadError, SandboxConfig, compiler};

const EXTENSION: &str = "cwasm";

/// A cache that can't be used only costs time, so its errors are dropped.
#[allow(unsafe_code)]
pub(crate) fn compile(engine: &Engine, config: &SandboxConfig, wasm: &[u8]) -> Result<Component, LoadError> {
    // SAFETY: these are the unchanged bytes of `Engine::precompile_component`, from this process, its own child, or a
    // folder that only this user can write to. Compiling at each start instead takes seconds and hundreds of MiB for
    // a Python guest.
    let load = |code: &[u8]| unsafe { Component::deserialize(engine, code) };
    let name = name(engine, wasm);
    let dir = config.cache_dir.as_deref().filter(|dir| is_private(dir).unwrap_or(false));
    if let Some(component) = dir.and_then(|dir| load(&read(&dir.join(&name))?).ok()) {
        return Ok(component);
    }
    let code = compiler::compile(engine, config, wasm)?;
    dir.into_iter().for_each(|dir| _ = write(dir, &dir.join(&name), &code, config.max_cache_bytes));
    load(&code).map_err(|error| LoadError::Engine(format!("{error:#}")))
}

pub(crate) fn name(engine: &Engine, wasm: &[u8]) -> String {
    let mut settings = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut settings);
    format!("{:x}-{:016x}.{EXTENSION}", Sha256::digest(wasm), settings.finish())
}

fn is_private(dir: &Path) -> io::Result<bool> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)?;
    let metadata = fs::metadata(dir)?;
    Ok(metadata.uid() == rustix::process::geteuid().as_raw() && metadata.mode() & 0o022 == 0)
}

/// An entry is the compiled code and then its SHA-256, so that a damaged one is compiled again.
fn read(path: &Path) -> Option<Vec<u8>> {
    let mut code = fs::read(path).ok()?;
    let digest = code.split_off(code.len().checked_sub(32)?);
    let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
    (Sha256::digest(&code)[..] == digest[..]).then_some(code)
}

/// Those that were used longest ago make room.
fn write(dir: &Path, path: &Path, code: &[u8], max_bytes: usize) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(dir)?;
    file.write_all(code)?;
    file.write_all(&Sha256::digest(code))?;
    file.persist(path)?;

    let entries = fs::read_dir(dir)?.filter_map(|entry| {
        let path = entry.ok()?.path();
        let file = path.metadata().ok()?;
        (path.extension()? == EXTENSION).then_some((file.modified().ok()?, file.len(), path))
    });
    let (mut entries, mut total): (Vec<_>, _) = (entries.collect(), 0);
    entries.sort();
    for (_, bytes, path) in entries.iter().rev() {
        total += bytes;
        if total > max_bytes as u64 {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}
