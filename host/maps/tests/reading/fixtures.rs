//! Small maps, and short ways to load them.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::write::{GzEncoder, ZlibEncoder};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use tickhost_maps::{Layer, Map, MapError, MapLimits, Maps, Properties, Property};

pub type Files<'a> = &'a [(&'a str, &'a str)];

pub const TILESET: &str = r#"<tileset firstgid="1" name="ground" tilewidth="16" tileheight="16"/>"#;

/// One map in both of Tiled's forms, each using a tileset and a template of the other form, and one LDtk project.
pub const SAMPLES: Files = &[
    ("castle.tmx", include_str!("samples/castle.tmx")),
    ("castle.tmj", include_str!("samples/castle.tmj")),
    ("props.tsx", include_str!("samples/props.tsx")),
    ("props.tsj", include_str!("samples/props.tsj")),
    ("chest.tx", include_str!("samples/chest.tx")),
    ("chest.tj", include_str!("samples/chest.tj")),
    ("game.tiled-project", include_str!("samples/game.tiled-project")),
    ("cave.ldtk", include_str!("samples/cave.ldtk")),
    ("deep.ldtkl", include_str!("samples/deep.ldtkl")),
];

pub fn sample(name: &str) -> Map {
    Map::clone(load(SAMPLES).unwrap().get(name).unwrap())
}

pub fn load_within(files: Files, limits: &MapLimits) -> Result<Maps, MapError> {
    Maps::from_files(files.iter().map(|(name, text)| (*name, text.as_bytes())), limits)
}

pub fn load(files: Files) -> Result<Maps, MapError> {
    load_within(files, &MapLimits::default())
}

pub fn read(name: &str, text: &str) -> Map {
    Map::clone(&load(&[(name, text)]).unwrap().all()[0])
}

pub fn tmx(body: &str) -> String {
    format!(
        r#"<map orientation="orthogonal" width="2" height="2" tilewidth="16" tileheight="16">{body}</map>"#
    )
}

/// A map with one layer of two by two cells.
pub fn tmx_with_data(attributes: &str, data: &str) -> String {
    tmx(&format!(r#"{TILESET}<layer name="L" width="2" height="2"><data {attributes}>{data}</data></layer>"#))
}

pub fn packed(gids: &[u32], compression: &str) -> String {
    let raw: Vec<u8> = gids.iter().flat_map(|gid| gid.to_le_bytes()).collect();
    let mut bytes = Vec::new();
    match compression {
        "gzip" => GzEncoder::new(&mut bytes, Default::default()).write_all(&raw).unwrap(),
        "zlib" => ZlibEncoder::new(&mut bytes, Default::default()).write_all(&raw).unwrap(),
        "zstd" => bytes = compress_to_vec(&raw[..], CompressionLevel::Fastest),
        _ => bytes = raw,
    }
    STANDARD.encode(bytes)
}

pub fn packed_tmx(gids: &[u32], compression: &str) -> String {
    tmx_with_data(&format!(r#"encoding="base64" compression="{compression}""#), &packed(gids, compression))
}

pub fn layer<'a>(map: &'a Map, name: &str) -> &'a Layer {
    map.layers().find(|layer| layer.name == name).unwrap()
}

/// The column, row and id of each tile.
pub fn cells(map: &Map, name: &str) -> Vec<(i32, i32, u32)> {
    layer(map, name).tiles.iter().map(|it| (it.column, it.row, map.tiles[it.tile as usize].id)).collect()
}

pub fn properties<const N: usize>(pairs: [(&str, Property); N]) -> Properties {
    pairs.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

pub fn text(text: &str) -> Property {
    Property::Text(text.to_owned())
}

#[track_caller]
pub fn assert_refused(result: Result<Maps, MapError>, file: &str, cause: &str) {
    let error = result.expect_err(cause);
    assert!(error.file == file && error.cause.contains(cause), "wanted {file}: {cause}, got {error}");
}
