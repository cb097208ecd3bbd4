//! Finds the files of a map folder on disk, without opening any.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::error::{Fault, MapError};

const MAX_DEPTH: usize = 32;
const MAX_ENTRIES: usize = 100_000;

/// Each file's name in the folder, and its real path.
pub(crate) fn list(dir: &Path) -> Result<BTreeMap<String, PathBuf>, MapError> {
    let shown = dir.to_string_lossy();
    let root = dir.canonicalize().map_err(|error| unreadable(error).reading(&shown))?;
    let mut walk = Walk { shown: &shown, open: vec![root], entries: 0, files: BTreeMap::new() };
    walk.folder("")?;
    Ok(walk.files)
}

pub(crate) fn unreadable(error: io::Error) -> Fault {
    match error.kind() {
        io::ErrorKind::NotFound => missing(),
        _ => Fault::foreign("can't be read", error),
    }
}

pub(crate) fn missing() -> Fault {
    Fault::new("the file is missing")
}

struct Walk<'a> {
    shown: &'a str,
    /// The real paths of the folders being listed, from the root down.
    open: Vec<PathBuf>,
    entries: usize,
    files: BTreeMap<String, PathBuf>,
}

impl Walk<'_> {
    fn folder(&mut self, prefix: &str) -> Result<(), MapError> {
        let shown = if prefix.is_empty() { self.shown } else { prefix };
        for entry in self.entries().map_err(|fault| fault.reading(shown))? {
            let own_name = entry.file_name().unwrap_or_default().to_string_lossy();
            if own_name.starts_with('.') {
                continue;
            }
            let name = format!("{prefix}{own_name}");
            // A link to nothing is a missing file, which matters only if a map needs it.
            let Ok(path) = entry.canonicalize() else { continue };
            let refuse = |cause: &str| Err(Fault::new(cause).reading(&name));
            if !path.starts_with(&self.open[0]) {
                return refuse("the link leaves the map folder");
            } else if !path.is_dir() {
                self.files.insert(name, path);
            } else if self.open.contains(&path) {
                return refuse("the link leads to a folder that it is in");
            } else if self.open.len() > MAX_DEPTH {
                return refuse(&format!("folders are nested more than {MAX_DEPTH} deep"));
            } else {
                self.open.push(path);
                self.folder(&format!("{name}/"))?;
                self.open.pop();
            }
        }
        Ok(())
    }

    /// Sorted, so that the same folder always gives the same error.
    fn entries(&mut self) -> Result<Vec<PathBuf>, Fault> {
        let mut paths = Vec::new();
        for entry in fs::read_dir(&self.open[self.open.len() - 1]).map_err(unreadable)? {
            self.entries += 1;
            if self.entries > MAX_ENTRIES {
                return Err(Fault::new(format!("the map folder has more than {MAX_ENTRIES} entries")));
            }
            paths.push(entry.map_err(unreadable)?.path());
        }
        paths.sort();
        Ok(paths)
    }
}
