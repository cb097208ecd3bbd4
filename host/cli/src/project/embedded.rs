//! The SDKs and the starters, which are part of this binary so that no project needs a registry for them.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// The files below `folder`, by their paths in it.
pub fn folder(folder: &str) -> impl Iterator<Item = (&'static str, &'static [u8])> {
    FILES
        .iter()
        .filter_map(move |(name, bytes)| Some((name.strip_prefix(folder)?.strip_prefix('/')?, *bytes)))
}

/// A custom section that gives a core module the types of the WIT's world `game`.
pub fn world_section() -> &'static [u8] {
    FILES.iter().find(|(name, _)| *name == "world-section").expect("the build script makes it").1
}

/// Makes `to` hold `from` and nothing else.
pub fn mirror(from: &str, to: &Path) -> Result<()> {
    let wanted: Vec<_> = folder(from).map(|(name, bytes)| (to.join(name), bytes)).collect();
    for stale in files_under(to).into_iter().filter(|path| wanted.iter().all(|(kept, _)| kept != path)) {
        fs::remove_file(&stale).with_context(|| format!("can't remove {}", stale.display()))?;
    }
    wanted.iter().try_for_each(|(path, bytes)| write(path, bytes))
}

/// Leaves a file alone that is right already, so that no toolchain takes it for new.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        if fs::read(path).is_ok_and(|old| old == bytes) {
            return Ok(());
        }
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, bytes)
    };
    write().with_context(|| format!("can't write {}", path.display()))
}

/// At any depth, in order, and following no link to a folder.
pub fn files_under(dir: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        match entry.file_type().is_ok_and(|sort| sort.is_dir()) {
            true => files.extend(files_under(&entry.path())),
            false => files.push(entry.path()),
        }
    }
    files.sort();
    files
}
