//! A map folder in which one file is the input. Its first byte says which, and the rest is that file.

use tickhost_room::maps::{Choice, MapLimits, Maps, Terrain, TerrainLimits, TerrainPlan};

macro_rules! samples {
    ($($name:literal),*) => {
        &[$(($name, include_bytes!(concat!("../../host/maps/tests/reading/samples/", $name)))),*]
    };
}

const FILES: &[(&str, &[u8])] = samples![
    "castle.tmx",
    "castle.tmj",
    "props.tsx",
    "props.tsj",
    "chest.tx",
    "chest.tj",
    "cave.ldtk",
    "deep.ldtkl"
];

pub fn run(input: &[u8]) -> bool {
    let Some((&choice, content)) = input.split_first() else { return false };
    let mut files = FILES.to_vec();
    files[usize::from(choice) % FILES.len()].1 = content;
    let Ok(maps) = Maps::from_files(files, &MapLimits::default()) else { return false };
    let mut limits = TerrainLimits::default();
    (limits.max_grid_cells, limits.max_terrain_work) = (1 << 16, 100_000);
    for map in maps.all() {
        let mut plan = TerrainPlan::default();
        (plan.walls, plan.blocked) = (vec![vec![Choice::default()]], vec![Choice::default()]);
        _ = Terrain::build(map, &plan, &limits);
    }
    let again = Maps::from_files(maps.sources(), &MapLimits::default()).expect("a recording's maps load");
    assert_eq!(again.version(), maps.version());
    true
}

pub fn seeds() -> Vec<Vec<u8>> {
    (0..).zip(FILES).map(|(choice, (_, content))| [&[choice], *content].concat()).collect()
}
