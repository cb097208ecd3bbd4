use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use tickhost_maps::{Layer, MapLimits, Maps};

type Counts = BTreeMap<String, BTreeMap<String, usize>>;

fn counts(maps: &Maps) -> Counts {
    let of_each = maps.all().iter().map(|map| {
        let sum = |name: &str, count: fn(&Layer) -> usize| (name.to_owned(), map.layers().map(count).sum());
        let sums = [
            sum("tiles", |layer| layer.tiles.len()),
            sum("solid_cells", |layer| layer.values.len()),
            sum("objects", |layer| layer.objects.len()),
        ];
        (map.name.clone(), sums.into())
    });
    of_each.collect()
}

#[test]
fn every_sample_gives_its_counts_also_with_a_bom_or_crlf() {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/maps");
    let dir = env::var_os("TICKHOST_SHARED_MAPS").map_or_else(beside, PathBuf::from);
    if !dir.is_dir() {
        eprintln!("skipped: {} is absent", dir.display());
        return;
    }
    let expected: Counts = serde_json::from_slice(&fs::read(dir.join("expected.json")).unwrap()).unwrap();
    let maps = Maps::from_folder(&dir, &MapLimits::default()).unwrap();
    assert_eq!(counts(&maps), expected);

    for (start, line_end) in [("\u{feff}", "\n"), ("", "\r\n"), ("\u{feff}", "\r\n")] {
        let change = |bytes| {
            start.to_owned() + &str::from_utf8(bytes).unwrap().replace('\r', "").replace('\n', line_end)
        };
        let files: Vec<_> = maps.sources().map(|(name, bytes)| (name, change(bytes))).collect();
        let files = files.iter().map(|(name, text)| (*name, text.as_bytes()));
        let changed = Maps::from_files(files, &MapLimits::default()).unwrap();
        assert_eq!(counts(&changed), expected);
        assert!(changed.all().iter().zip(maps.all()).all(|(a, b)| a.levels == b.levels));
    }
}
