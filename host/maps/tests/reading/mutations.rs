use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tickhost_maps::{MapLimits, Maps};

use crate::fixtures::*;

const EXTREMES: [&str; 9] = ["0", "-1", "2147483647", "4294967295", "1e38", "1e308", "0.5", "null", "[]"];

fn mutate(bytes: &mut Vec<u8>, random: &mut Xoshiro256PlusPlus) {
    let at = random.random_range(0..bytes.len());
    let end = bytes.len().min(at + random.random_range(1..30));
    match random.random_range(0..8) {
        0 => bytes[at] = random.random(),
        1 => bytes[at] = random.random_range(b'A'..=b'z'),
        2 => drop(bytes.drain(at..end)),
        3 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
        // A changed number mostly gets past the parser, and so reaches the readers.
        _ => {
            let start = (at..bytes.len()).find(|&index| bytes[index].is_ascii_digit()).unwrap_or(at);
            let length = bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            bytes.splice(start..start + length, EXTREMES[random.random_range(0..EXTREMES.len())].bytes());
        }
    }
}

#[test]
fn damaged_files_give_an_error_or_a_sound_map() {
    let mut originals: Vec<_> =
        SAMPLES.iter().map(|(name, text)| (name.to_string(), text.as_bytes().to_vec())).collect();
    originals.extend(
        ["gzip", "zlib", "zstd"].map(|it| (format!("{it}.tmx"), packed_tmx(&[1, 2, 3, 4], it).into())),
    );
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let (mut loaded, mut refused) = (0, 0);
    for round in 0..6000 {
        let mut files = originals.clone();
        for _ in 0..random.random_range(1..4) {
            mutate(&mut files[round % originals.len()].1, &mut random);
        }
        let files = files.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice()));
        let Ok(maps) = Maps::from_files(files, &MapLimits::default()) else {
            refused += 1;
            continue;
        };
        loaded += 1;
        for map in maps.all() {
            for layer in map.layers() {
                assert!(
                    layer.tiles.iter().all(|tile| (tile.tile as usize) < map.tiles.len()),
                    "round {round}"
                );
                let shapes = layer.objects.iter().flat_map(|object| [object.shape.centre, object.shape.size]);
                assert!(shapes.chain([layer.origin]).flatten().all(f32::is_finite), "round {round}");
            }
        }
    }
    assert!(loaded > 500 && refused > 500, "{loaded} loaded and {refused} were refused");
}
