//! Reads the maps of a folder, from disk or from memory.

use std::path::Path;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use crate::budget::{Budget, MapLimits};
use crate::error::{Fault, MapError, Result};
use crate::files::{Files, Source, Version, extension};
use crate::footprint::Footprint;
use crate::listing::{list, unreadable};
use crate::{Map, ldtk, tiled};

/// All maps of a game.
///
/// A map is a `.tmx`, `.tmj` or `.ldtk` file, or a `.json` file that looks like one. Hidden names and LDtk's backups
/// are passed over. The classes of every `.tiled-project` file in the folder hold for all of its Tiled maps.
#[derive(Debug, Default)]
pub struct Maps {
    maps: Vec<Arc<Map>>,
    sources: Vec<(String, Box<[u8]>)>,
}

impl Maps {
    /// Reads every map among `files`, whose paths start from the map folder and have `/` between names.
    pub fn from_files<'a>(
        files: impl IntoIterator<Item = (&'a str, &'a [u8])>,
        limits: &MapLimits,
    ) -> Result<Self, MapError> {
        Self::from_source(Source::Memory(files.into_iter().collect()), limits)
    }

    /// Opens only the files that it needs, and refuses a link that leads out of `dir`.
    pub fn from_folder(dir: &Path, limits: &MapLimits) -> Result<Self, MapError> {
        Self::from_source(Source::Folder(list(dir)?), limits)
    }

    /// Reads one map. With a `root`, it is read as part of that map folder. With none, its references may lead
    /// anywhere on disk, so that is only for the user's own files.
    pub fn from_file(path: &Path, root: Option<&Path>, limits: &MapLimits) -> Result<Map, MapError> {
        let refuse = |fault: Fault| fault.reading(&path.to_string_lossy());
        let real = |path: &Path| path.canonicalize().map_err(|error| refuse(unreadable(error)));
        let dir = real(path.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new(".")))?;
        let own_name = path.file_name().ok_or_else(|| refuse(Fault::new("it is not a file")))?;
        let (name, source) = match root {
            None => (own_name.to_string_lossy().into_owned(), Source::Anywhere(dir)),
            Some(root) => {
                let source = Source::Folder(list(root)?);
                let inner = dir.strip_prefix(real(root)?);
                let inner = inner.map_err(|_| refuse(Fault::new("it is outside the map folder")))?;
                let parts: Vec<_> =
                    inner.iter().chain([own_name]).map(|part| part.to_string_lossy()).collect();
                (parts.join("/"), source)
            }
        };
        let budget = Budget::new(limits);
        let files = Files::new(source, &budget);
        let map = read(&name, &files, &mut None).and_then(|map| map.ok_or_else(no_map));
        map.map_err(|fault| fault.reading(&name))
    }

    fn from_source(source: Source, limits: &MapLimits) -> Result<Self, MapError> {
        let budget = Budget::new(limits);
        let files = Files::new(source, &budget);
        let (mut maps, mut library) = (Vec::new(), None);
        for name in files.names().iter().filter(|name| may_be_map(name)) {
            maps.extend(read(name, &files, &mut library).map_err(|fault| fault.reading(name))?.map(Arc::new));
        }
        Ok(Self { maps, sources: files.into_needed() })
    }

    /// By name.
    pub fn all(&self) -> &[Arc<Map>] {
        &self.maps
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Map>> {
        self.maps.binary_search_by(|map| map.name.as_str().cmp(name)).ok().map(|index| &self.maps[index])
    }

    pub fn is_empty(&self) -> bool {
        self.maps.is_empty()
    }

    /// A hash of all maps and their names, or 0 if there are none.
    pub fn version(&self) -> u64 {
        let mut version = Version::default();
        for map in &self.maps {
            version.add(Version(xxh3_64(map.name.as_bytes())));
            version.add(Version(map.version));
        }
        version.0
    }

    /// An estimate, for the maps and their sources. It walks over every object.
    pub fn memory_bytes(&self) -> usize {
        let maps = self.maps.iter().map(|map| size_of::<Map>() + map.heap_bytes());
        maps.chain(self.sources().map(|(name, bytes)| name.len() + bytes.len())).sum()
    }

    /// The files that the maps were read from, by name. [`Maps::from_files`] makes equal maps of them.
    pub fn sources(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.sources.iter().map(|(name, bytes)| (name.as_str(), &**bytes))
    }
}

fn may_be_map(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let is_backup = lower.ends_with(".backup.ldtk")
        || lower.rsplit('/').skip(1).any(|folder| folder == "backups" || folder.ends_with("_backups"));
    !is_backup && matches!(extension(name).as_str(), "tmx" | "tmj" | "ldtk" | "json")
}

/// Gives none for JSON of another kind.
fn read(name: &str, files: &Files, library: &mut Option<tiled::Library>) -> Result<Option<Map>> {
    let document = files.parse(name)?;
    let map = if ldtk::is_project(&document.root) {
        ldtk::read(name, &document, files)?
    } else if tiled::is_map(&document.root) {
        let library = match library {
            Some(library) => library,
            None => library.insert(tiled::Library::new(files)?),
        };
        tiled::read(name, &document, files, library)?
    } else {
        return if extension(name) == "json" { Ok(None) } else { Err(no_map()) };
    };
    files.keep(name);
    Ok(Some(map))
}

fn no_map() -> Fault {
    Fault::new("it is neither a Tiled map nor an LDtk project")
}
