//! What a tenant uploads: a component alone, or a tar of `game.wasm`, `web/` and `maps/`.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use tar::EntryType;
use tickhost_room::Limits;
use tickhost_room::maps::Maps;

const MAX_PATH_BYTES: usize = 240;
const MAX_DEPTH: usize = 8;

/// An upload whose every path stays inside its folder.
#[derive(Debug)]
#[non_exhaustive]
pub struct Bundle<'a> {
    pub wasm: &'a [u8],
    /// By their path under the game's URL.
    pub files: BTreeMap<String, &'a [u8]>,
}

impl<'a> Bundle<'a> {
    /// It copies no content and unpacks nothing, so it takes time in proportion to the number of entries.
    pub fn parse(upload: &'a [u8], max_files: usize) -> Result<Self, String> {
        match upload {
            [] => return Err("the upload is empty".into()),
            [0, b'a', b's', b'm', ..] => return Ok(Self { wasm: upload, files: BTreeMap::new() }),
            [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] => {
                return Err("the upload is compressed; send a plain tar".into());
            }
            _ => {}
        }
        let malformed = |_| "the upload is neither a component nor a whole tar archive".to_owned();
        let (mut archive, mut wasm, mut files) =
            (tar::Archive::new(io::Cursor::new(upload)), None, BTreeMap::new());
        for (index, entry) in archive.entries_with_seek().map_err(malformed)?.enumerate() {
            let entry = entry.map_err(malformed)?;
            if files.len() > max_files || index / 4 > max_files {
                break;
            }
            let path = entry.path_bytes();
            let shown = format!("{:?}", String::from_utf8_lossy(&path[..path.len().min(MAX_PATH_BYTES)]));
            match entry.header().entry_type() {
                EntryType::Directory | EntryType::XGlobalHeader => continue,
                EntryType::Regular => {}
                _ => {
                    return Err(format!(
                        "{shown} is a link or a special file; an upload has only plain files"
                    ));
                }
            }
            let start = entry.raw_file_position() as usize;
            let content = upload.get(start..start.saturating_add(entry.size() as usize));
            let content = content.ok_or_else(|| format!("the upload is cut short in {shown}"))?;
            let path = checked(&path).map_err(|fault| format!("{shown} {fault}"))?;
            let earlier = match path.strip_prefix("web/").or(path.starts_with("maps/").then_some(path)) {
                Some(served) => files.insert(served.to_owned(), content),
                None if path == "game.wasm" => wasm.replace(content),
                None => {
                    return Err(format!(
                        "{shown} has no place in an upload, which has game.wasm, web/ and maps/"
                    ));
                }
            };
            earlier.map_or(Ok(()), |_| Err(format!("{shown} is there twice")))?;
        }
        let folders: std::collections::BTreeSet<_> =
            files.keys().flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end])).collect();
        if files.len().max(folders.len()) > max_files || archive.into_inner().position() < end_of(upload) {
            return Err(format!(
                "the upload has too many entries, or data after its end: max_files is {max_files}"
            ));
        }
        if let Some(path) = folders.iter().find(|folder| files.contains_key(**folder)) {
            return Err(format!("{path:?} is both a file and a folder"));
        }
        Ok(Self { wasm: wasm.ok_or("the upload has no game.wasm")?, files })
    }

    /// Reads the maps among its files.
    pub(super) fn maps(&self, limits: &Limits) -> Result<Maps, String> {
        let files =
            self.files.iter().filter_map(|(path, content)| Some((path.strip_prefix("maps/")?, *content)));
        Maps::from_files(files, &limits.of_maps()).map_err(|error| format!("maps/{error}"))
    }

    pub(super) fn unpack(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        self.files.iter().try_for_each(|(path, content)| {
            let path = folder.join(path);
            path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, content))
        })
    }
}

/// Where the zeros begin that pad an archive.
fn end_of(upload: &[u8]) -> u64 {
    upload.iter().rposition(|&byte| byte != 0).map_or(0, |last| last as u64 + 1)
}

fn checked(path: &[u8]) -> Result<&str, &'static str> {
    let path = str::from_utf8(path).map_err(|_| "isn't UTF-8")?;
    let path = path.strip_prefix("./").unwrap_or(path);
    if path.starts_with('/') || path.split('/').any(|name| name == "..") {
        return Err("leaves the upload's folder");
    }
    if path.len() > MAX_PATH_BYTES || path.split('/').count() > MAX_DEPTH {
        return Err("is longer than 240 bytes, or deeper than 8 folders");
    }
    if path.split('/').any(|name| {
        name.is_empty() || name.starts_with('.') || name.contains(|c: char| c == '\\' || c.is_control())
    }) {
        return Err("has a name that is hidden or empty, or has a backslash or a control character");
    }
    Ok(path)
}
