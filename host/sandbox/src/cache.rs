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

const MAX_ENTRIES: usize = 64;
const EXTENSION: &str = "cwasm";

/// A cache that can't be used only costs time, so its errors are dropped.
pub(crate) fn compile(engine: &Engine, dir: Option<&Path>, wasm: &[u8]) -> wasmtime::Result<Component> {
    let Some(dir) = dir.filter(|dir| is_private(dir).unwrap_or(false)) else {
        return in_background(engine, wasm);
    };
    let mut compiler = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut compiler);
    let path = dir.join(format!("{:x}-{:016x}.{EXTENSION}", Sha256::digest(wasm), compiler.finish()));
    if let Some(component) = read(engine, &path) {
        return Ok(component);
    }
    let component = in_background(engine, wasm)?;
    let _ = write(dir, &path, &component.serialize()?);
    Ok(component)
}

/// wasmtime spreads its work over the pool that it is called from. The threads end with the pool, which gives
/// their memory back.
fn in_background(engine: &Engine, wasm: &[u8]) -> wasmtime::Result<Component> {
    let pool = rayon::ThreadPoolBuilder::new().thread_name(|n| format!("compile-{n}"));
    pool.start_handler(|_| crate::lower_thread_priority())
        .build()?
        .install(|| Component::from_binary(engine, wasm))
}

fn is_private(dir: &Path) -> io::Result<bool> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)?;
    let metadata = fs::metadata(dir)?;
    Ok(metadata.uid() == rustix::process::geteuid().as_raw() && metadata.mode() & 0o022 == 0)
}

/// An entry is the compiled code and then its SHA-256, so that a damaged one is compiled again.
#[allow(unsafe_code)]
fn read(engine: &Engine, path: &Path) -> Option<Component> {
    let entry = fs::read(path).ok()?;
    let (code, digest) = entry.split_last_chunk::<32>()?;
    if Sha256::digest(code)[..] != digest[..] {
        return None;
    }
    let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
    // SAFETY: these are the unchanged bytes of `Component::serialize`, from a folder that only this user
    // can write to. Compiling instead takes seconds and hundreds of MiB for a Python guest.
    unsafe { Component::deserialize(engine, code) }.ok()
}

fn write(dir: &Path, path: &Path, code: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(dir)?;
    file.write_all(code)?;
    file.write_all(&Sha256::digest(code))?;
    file.persist(path)?;

    let entries = fs::read_dir(dir)?.filter_map(|entry| {
        let path = entry.ok()?.path();
        (path.extension()? == EXTENSION).then_some((path.metadata().ok()?.modified().ok()?, path))
    });
    let mut entries: Vec<_> = entries.collect();
    entries.sort();
    entries.iter().rev().skip(MAX_ENTRIES).try_for_each(|(_, path)| fs::remove_file(path))
}
