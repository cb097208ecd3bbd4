//! Follows references, and reads and parses the files that they lead to.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::budget::{Budget, Loan};
use crate::error::{Fault, Result, quoted};
use crate::listing::{missing, unreadable};
use crate::node::Node;
use crate::{json, tiled};

pub(crate) enum Source<'a> {
    Memory(BTreeMap<&'a str, &'a [u8]>),
    Folder(BTreeMap<String, PathBuf>),
    /// Names start from this folder, and may leave it.
    Anywhere(PathBuf),
}

pub(crate) struct Files<'a> {
    pub budget: &'a Budget,
    source: Source<'a>,
    read: RefCell<BTreeMap<String, Contents>>,
}

struct Contents {
    bytes: Box<[u8]>,
    /// Whether a map needs it. A `.json` file may have been read only to see what it is.
    needed: bool,
}

pub(crate) struct Document<'a> {
    pub root: Node,
    pub version: Version,
    memory: Loan<'a>,
}

impl Document<'_> {
    pub fn memory_bytes(&self) -> usize {
        self.memory.amount()
    }
}

/// A hash of files, in the order of their use.
#[derive(Clone, Copy, Default)]
pub(crate) struct Version(pub u64);

impl Version {
    pub fn add(&mut self, other: Version) {
        self.0 = xxh3_64_with_seed(&other.0.to_le_bytes(), self.0);
    }
}

impl<'a> Files<'a> {
    pub fn new(source: Source<'a>, budget: &'a Budget) -> Self {
        Self { budget, source, read: RefCell::default() }
    }

    /// Sorted. Of a source without bounds, only those in its own folder.
    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<String> = match &self.source {
            Source::Memory(files) => files.keys().map(|&name| name.to_owned()).collect(),
            Source::Folder(files) => files.keys().cloned().collect(),
            Source::Anywhere(dir) => {
                let entries = fs::read_dir(dir).into_iter().flatten().flatten();
                entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
            }
        };
        names.retain(|name| !is_hidden(name));
        names.sort();
        names
    }

    /// The name of the file that `reference` means in the file `from`.
    pub fn resolve(&self, from: &str, reference: &str) -> Result<String> {
        let bounded = !matches!(self.source, Source::Anywhere(_));
        let leaves = || Fault::new(format!("the reference {} leaves the map folder", quoted(reference)));
        let path = reference.replace('\\', "/");
        // A colon marks a drive or the scheme of a URL.
        if path.starts_with('/') || path.split('/').next().is_some_and(|first| first.contains(':')) {
            return if bounded { Err(leaves()) } else { Ok(path) };
        }
        let mut parts: Vec<&str> = from.split('/').collect();
        parts.pop();
        for part in path.split('/') {
            match part {
                "" | "." => {}
                ".." if parts.last().is_some_and(|&last| last != "..") => drop(parts.pop()),
                ".." if bounded => return Err(leaves()),
                _ => parts.push(part),
            }
        }
        if parts.is_empty() {
            return Err(Fault::new(format!("the reference {} names no file", quoted(reference))));
        }
        Ok(parts.join("/"))
    }

    /// Hands a file that a map needs to `read`, and blames it for what goes wrong.
    pub fn with<T>(&self, name: &str, read: impl FnOnce(&Document) -> Result<T>) -> Result<T> {
        let document = self.parse(name).map_err(|fault| fault.in_file(name))?;
        self.keep(name);
        read(&document).map_err(|fault| fault.in_file(name))
    }

    pub fn parse(&self, name: &str) -> Result<Document<'a>> {
        let mut read = self.read.borrow_mut();
        match read.get(name) {
            // Never given back, which bounds the time spent on a file that is referred to again and again.
            Some(contents) => self.budget.memory.charge(contents.bytes.len())?,
            None => drop(read.insert(name.to_owned(), Contents { bytes: self.fetch(name)?, needed: false })),
        }
        let bytes = &read[name].bytes;
        let text = str::from_utf8(bytes).map_err(|error| Fault::foreign("the file is not UTF-8", error))?;
        let text = text.trim_start_matches('\u{feff}');
        let loan = self.budget.memory.loan();
        let is_xml = text.trim_start().starts_with('<') && extension(name) != "json";
        let root =
            if is_xml { tiled::parse_xml(text, &loan, self.budget)? } else { json::parse(text, &loan)? };
        Ok(Document { root, version: Version(xxh3_64(bytes)), memory: loan })
    }

    pub fn keep(&self, name: &str) {
        if let Some(contents) = self.read.borrow_mut().get_mut(name) {
            contents.needed = true;
        }
    }

    pub fn into_needed(self) -> Vec<(String, Box<[u8]>)> {
        let needed = self.read.into_inner().into_iter().filter(|(_, contents)| contents.needed);
        needed.map(|(name, contents)| (name, contents.bytes)).collect()
    }

    fn fetch(&self, name: &str) -> Result<Box<[u8]>> {
        match &self.source {
            Source::Memory(files) => {
                let bytes = *files.get(name).filter(|_| !is_hidden(name)).ok_or_else(missing)?;
                self.budget.bytes.charge(bytes.len())?;
                Ok(bytes.into())
            }
            Source::Folder(files) => self.fetch_from_disk(files.get(name).ok_or_else(missing)?),
            Source::Anywhere(dir) => self.fetch_from_disk(&dir.join(name)),
        }
    }

    fn fetch_from_disk(&self, path: &Path) -> Result<Box<[u8]>> {
        // Asked first, since opening a pipe would wait for its writer.
        if !fs::metadata(path).map_err(unreadable)?.is_file() {
            return Err(Fault::new("it is not a regular file"));
        }
        let most = (self.budget.bytes.left() as u64).saturating_add(1);
        let mut bytes = Vec::new();
        File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes)).map_err(unreadable)?;
        self.budget.bytes.charge(bytes.len())?;
        Ok(bytes.into())
    }
}

/// In lower case.
pub(crate) fn extension(name: &str) -> String {
    Path::new(name).extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn is_hidden(name: &str) -> bool {
    name.split('/').any(|part| part.starts_with('.'))
}
