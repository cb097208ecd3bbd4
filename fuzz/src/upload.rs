//! A tenant's upload. The checksums of its tar headers are put right.

#[path = "../../host/server/src/hosting/bundle.rs"]
#[allow(dead_code)]
mod bundle;

use std::path::{Component, Path};

use bundle::Bundle;
use tar::{Builder, EntryType, Header};

const MAX_FILES: usize = 4;
const BLOCK_BYTES: usize = 512;

pub fn run(input: &[u8]) -> bool {
    let upload = repaired(input);
    let Ok(bundle) = Bundle::parse(&upload, MAX_FILES) else { return false };
    assert!(bundle.files.len() <= MAX_FILES);
    for path in bundle.files.keys() {
        let mut names = Path::new(path).components().peekable();
        assert!(names.peek().is_some(), "a file has the folder's own path");
        assert!(names.all(|name| matches!(name, Component::Normal(_))), "{path:?} leaves the folder");
        assert!(!path.contains(['\\', '\0']), "{path:?} could mean another path");
        let within = bundle.files.keys().filter(|other| Path::new(other).starts_with(path));
        assert_eq!(within.count(), 1, "{path:?} is in the way of another file");
    }

    let files = bundle.files.iter().map(|(path, content)| {
        (if path.starts_with("maps/") { path.clone() } else { format!("web/{path}") }, *content)
    });
    let packed = archive(files.chain([("game.wasm".into(), bundle.wasm)]));
    let again = Bundle::parse(&packed, MAX_FILES).unwrap();
    assert_eq!((again.wasm, again.files), (bundle.wasm, bundle.files));
    true
}

fn repaired(input: &[u8]) -> Vec<u8> {
    let mut upload = input.to_vec();
    for block in upload.chunks_exact_mut(BLOCK_BYTES) {
        let mut header = Header::from_byte_slice(block).clone();
        if header.cksum().is_ok() {
            header.set_cksum();
            block.copy_from_slice(header.as_bytes());
        }
    }
    upload
}

fn archive<'a>(files: impl IntoIterator<Item = (String, &'a [u8])>) -> Vec<u8> {
    let mut builder = Builder::new(Vec::new());
    for (path, content) in files {
        let mut header = Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_entry_type(if path.ends_with('/') { EntryType::Directory } else { EntryType::Regular });
        builder.append_data(&mut header, path, content).unwrap();
    }
    builder.into_inner().unwrap()
}

pub fn seeds() -> Vec<Vec<u8>> {
    let wasm = &b"\0asm\r\0\x01\0"[..];
    let with = |paths: &[&str]| archive(paths.iter().chain(&["game.wasm"]).map(|&path| (path.into(), wasm)));
    let mut extended = Builder::new(Vec::new());
    extended.append_pax_extensions([("path", &b"web/a/b.js"[..]), ("size", b"8")]).unwrap();
    vec![
        wasm.into(),
        with(&["web/", "web/index.html", "maps/a/b.json"]),
        with(&[&format!("web/{}/a.js", "long".repeat(30))]),
        [extended.get_ref().clone(), with(&["web/short"])].concat(),
    ]
}
