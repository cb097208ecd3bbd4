//! Whether the files behind a module, a map folder or a page have changed.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::project::Language;

const MAPS: &[&str] = &["tmx", "tmj", "tsx", "tsj", "tx", "tj", "json", "ldtk", "ldtkl", "tiled-project"];
const PAGES: &[&str] = &["html", "css", "js", "mjs", "json", "svg", "png", "jpg", "webp", "glb", "wasm"];
const MAX_DEPTH: usize = 12;

pub struct Files {
    pub path: PathBuf,
    extensions: &'static [&'static str],
    /// What the last build read, which may lie outside the project's folder.
    inputs: Vec<PathBuf>,
    seen: Stamps,
}

/// Inode, size, and the time of the last change.
type Stamps = BTreeMap<PathBuf, (u64, u64, i64, i64)>;

impl Files {
    /// Call this and the next before the files are read, so that no change is missed.
    pub fn of_module(path: &Path) -> Self {
        Self::new(path, Language::of(path).map_or(&[], Language::extensions))
    }

    pub fn of_maps(dir: &Path) -> Self {
        Self::new(dir, MAPS)
    }

    pub fn of_pages(dir: &Path) -> Self {
        Self::new(dir, PAGES)
    }

    fn new(path: &Path, extensions: &'static [&'static str]) -> Self {
        let mut files = Self { path: path.into(), extensions, inputs: Vec::new(), seen: Stamps::new() };
        files.have_changed();
        files
    }

    /// Since the last call.
    pub fn have_changed(&mut self) -> bool {
        let mut stamps = Stamps::new();
        if self.path.is_dir() {
            stamp_sources(&self.path, self.extensions, MAX_DEPTH, &mut stamps);
        } else {
            stamp(&self.path, &mut stamps);
        }
        self.inputs.iter().for_each(|path| stamp(path, &mut stamps));
        std::mem::replace(&mut self.seen, stamps) != self.seen
    }

    /// Cargo lists them beside the component, in the form of a makefile.
    pub fn follow_inputs_of(&mut self, built: &Path) {
        let rule = fs::read_to_string(built.with_extension("d")).ok().filter(|_| self.path.is_dir());
        let rule = rule.unwrap_or_default().replace("\\ ", "\0");
        let inputs = rule.split_once(": ").map_or("", |(_, inputs)| inputs).split_whitespace();
        let old =
            std::mem::replace(&mut self.inputs, inputs.map(|path| path.replace('\0', " ").into()).collect());
        for path in old.iter().filter(|path| !self.inputs.contains(path)) {
            self.seen.remove(path);
        }
        for path in self.inputs.iter().filter(|path| !old.contains(path)) {
            if !self.seen.contains_key(path) {
                stamp(path, &mut self.seen);
            }
        }
    }
}

fn stamp(path: &Path, stamps: &mut Stamps) {
    if let Ok(file) = fs::metadata(path) {
        stamps.insert(path.into(), (file.ino(), file.size(), file.ctime(), file.ctime_nsec()));
    }
}

/// Cargo marks its output folder with `CACHEDIR.TAG`, whatever that is called.
fn stamp_sources(dir: &Path, extensions: &[&str], depth: usize, stamps: &mut Stamps) {
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        let (path, name) = (entry.path(), entry.file_name());
        if name.as_encoded_bytes().starts_with(b".") || name == "node_modules" || name == "target" {
            continue;
        }
        if entry.file_type().is_ok_and(|sort| sort.is_dir()) {
            if depth > 0 && !path.join("CACHEDIR.TAG").exists() {
                stamp_sources(&path, extensions, depth - 1, stamps);
            }
        } else if has_extension(&path, extensions) {
            stamp(&path, stamps);
        }
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}
