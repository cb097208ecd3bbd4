use std::fs;

use tempfile::TempDir;
use tickhost_maps::{MapLimits, Maps};

use crate::fixtures::*;

fn on_disk(files: Files) -> TempDir {
    let dir = TempDir::new().unwrap();
    for (name, text) in files {
        let path = dir.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    dir
}

#[test]
fn only_maps_are_read_and_only_their_files_are_kept() {
    let rules = tmx(r#"<tileset firstgid="1" source=":/automap-tiles.tsx"/>"#);
    let mut files = vec![("RULES.TMX", rules.as_str()), ("loot.json", r#"{"type":"map","layers":3}"#)];
    let passed_over =
        [".a.tmx", ".git/a.json", "cave/backups/a.ldtk", "a_backups/a.ldtk", "a.backup.ldtk", "a.png"];
    files.extend(passed_over.map(|name| (name, "damaged")));
    files.extend(SAMPLES);
    let from_disk = Maps::from_folder(on_disk(&files).path(), &MapLimits::default()).unwrap();
    for maps in [from_disk, load(&files).unwrap()] {
        let names: Vec<_> = maps.all().iter().map(|map| &map.name).collect();
        assert_eq!(names, ["RULES.TMX", "castle.tmj", "castle.tmx", "cave.ldtk"]);
        assert_eq!(maps.sources().count(), SAMPLES.len() + 1);
        let again = Maps::from_files(maps.sources(), &MapLimits::default()).unwrap();
        assert_eq!((again.all(), again.version()), (maps.all(), maps.version()));
    }
}

#[test]
fn a_version_follows_every_file_that_a_map_needs() {
    let before = load(SAMPLES).unwrap();
    for (index, (name, text)) in SAMPLES.iter().enumerate() {
        let (mut files, changed) = (SAMPLES.to_vec(), format!("{text} "));
        files[index].1 = &changed;
        let after = load(&files).unwrap();
        assert_ne!(after.version(), before.version(), "{name}");
        assert_eq!(after.get("cave.ldtk") != before.get("cave.ldtk"), name.contains(".ldtk"), "{name}");
    }
    assert!(Maps::default().is_empty() && load(&[]).unwrap().version() == 0);
}

#[test]
fn one_file_may_refer_to_anywhere_unless_it_has_a_root() {
    let dir =
        on_disk(&[("maps/a.tmx", &tmx(r#"<tileset firstgid="1" source="../t.tsx"/>"#)), ("t.tsx", TILESET)]);
    let inner = dir.path().join("maps");
    let read = |root| Maps::from_file(&inner.join("a.tmx"), root, &MapLimits::default());
    assert_eq!(read(None).unwrap().name, "a.tmx");
    assert_eq!(read(Some(dir.path())).unwrap().name, "maps/a.tmx");
    assert!(read(Some(&inner)).unwrap_err().cause.contains("leaves the map folder"));
}

#[test]
fn folders_are_bounded_in_depth() {
    let deep = "d/".repeat(33);
    let dir = on_disk(&[(&format!("{deep}a.txt"), "")]);
    assert_refused(
        Maps::from_folder(dir.path(), &MapLimits::default()),
        deep.trim_end_matches('/'),
        "32 deep",
    );
}

#[cfg(unix)]
#[test]
fn a_link_must_stay_inside_and_make_no_cycle() {
    let with_link = |target| {
        let dir = on_disk(&[("maps/a.tmx", &tmx("")), ("outside.tmx", &tmx(""))]);
        std::os::unix::fs::symlink(target, dir.path().join("maps/b.tmx")).unwrap();
        Maps::from_folder(&dir.path().join("maps"), &MapLimits::default())
    };
    assert_eq!(with_link("a.tmx").unwrap().all().len(), 2);
    assert_refused(with_link("../outside.tmx"), "b.tmx", "leaves the map folder");
    assert_refused(with_link("."), "b.tmx", "a folder that it is in");
}

#[cfg(unix)]
#[test]
fn only_regular_files_are_opened() {
    let dir = on_disk(&[]);
    let _socket = std::os::unix::net::UnixListener::bind(dir.path().join("a.tmx")).unwrap();
    assert_refused(Maps::from_folder(dir.path(), &MapLimits::default()), "a.tmx", "not a regular file");
}
