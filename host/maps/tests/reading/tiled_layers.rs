use tickhost_maps::{Flips, LayerSort, Orientation, Property};

use crate::fixtures::*;

#[test]
fn xml_and_json_give_the_same_model() {
    let (xml, json) = (sample("castle.tmx"), sample("castle.tmj"));
    assert_eq!((xml.levels, xml.tiles), (json.levels, json.tiles));
}

#[test]
fn every_encoding_gives_the_same_cells() {
    let mut maps = vec![
        tmx_with_data(r#"encoding="csv""#, "\n0,2,\r\n3,0\n"),
        tmx_with_data("", r#"<tile/><tile gid="2"/><tile gid="3"/><tile gid="0"/>"#),
    ];
    maps.extend(["", "gzip", "zlib", "zstd"].map(|compression| packed_tmx(&[0, 2, 3, 0], compression)));
    for map in maps {
        assert_eq!(cells(&read("a.tmx", &map), "L"), [(1, 0, 1), (0, 1, 2)], "{map}");
    }
}

#[test]
fn groups_hand_down_name_offset_visibility_and_properties() {
    let map = sample("castle.tmx");
    let sorts: Vec<_> = map.layers().map(|layer| layer.sort).collect();
    assert_eq!(sorts, [LayerSort::Image, LayerSort::Tiles, LayerSort::Objects]);
    let walls = layer(&map, "Keep/Top/Walls");
    assert_eq!((walls.origin, walls.visible, walls.class.as_str()), ([101.0, 202.0], false, "Stone"));
    assert_eq!(walls.properties, properties([("solid", Property::Bool(true)), ("floor", Property::Int(2))]));
    assert_eq!((map.levels[0].name.as_str(), map.levels[0].size), ("castle", [32.0, 32.0]));
}

#[test]
fn flips_and_the_hexagonal_bit_are_no_part_of_a_tile() {
    let map = sample("castle.tmx");
    assert_eq!(cells(&map, "Keep/Top/Walls"), [(0, 0, 0), (1, 0, 1), (0, 1, 2), (1, 1, 0)]);
    let flips: Vec<_> = layer(&map, "Keep/Top/Walls").tiles.iter().map(|tile| tile.flips).collect();
    let none = Flips::default();
    let one_each = [
        Flips { horizontal: true, ..none },
        Flips { vertical: true, ..none },
        Flips { diagonal: true, ..none },
        none,
    ];
    assert_eq!(flips, one_each);
}

#[test]
fn a_tile_has_its_picture_and_collision_shapes() {
    let map = sample("castle.tmx");
    assert_eq!(map.tiles.len(), 3);
    let chest = &map.tiles[2];
    assert_eq!((chest.tileset.as_str(), chest.class.as_str()), ("props", "Chest"));
    assert_eq!((chest.size, chest.offset), ([40.0, 20.0], [2.0, -1.0]));
    assert_eq!((chest.shapes[0].centre, chest.shapes[0].size), ([7.0, 7.0], [10.0, 6.0]));
}

#[test]
fn an_infinite_map_reaches_as_far_as_its_tiles() {
    let chunks = r#"<chunk x="4" y="0" width="2" height="1">0,1</chunk><chunk x="-2" y="-3" width="1" height="1">2</chunk>"#;
    let empty = r#"<layer width="2" height="2"><data encoding="csv"/></layer></map>"#;
    let xml = tmx_with_data(r#"encoding="csv""#, chunks).replace("<map", r#"<map infinite="1""#);
    let json = format!(
        r#"{{"type":"map","infinite":true,"tilewidth":16,"tileheight":16,"tilesets":[{{"firstgid":1}}],"layers":[
            {{"type":"tilelayer","name":"L","encoding":"base64","compression":"zlib","chunks":[
                {{"x":4,"y":0,"width":2,"height":1,"data":"{}"}},{{"x":-2,"y":-3,"width":1,"height":1,"data":"{}"}}]}}]}}"#,
        packed(&[0, 1], "zlib"),
        packed(&[2], "zlib"),
    );
    for map in [read("a.tmx", &xml.replace("</map>", empty)), read("a.json", &json)] {
        assert_eq!(cells(&map, "L"), [(-2, -3, 1), (5, 0, 0)]);
        assert_eq!((map.levels[0].position, map.levels[0].size), ([-32.0, -48.0], [128.0, 64.0]));
    }
}

#[test]
fn a_map_that_is_not_orthogonal_loads() {
    for orientation in
        [Orientation::Isometric, Orientation::Staggered, Orientation::Hexagonal, Orientation::Oblique]
    {
        let map = read("a.tmx", &packed_tmx(&[1, 0, 0, 0], "").replace("orthogonal", orientation.name()));
        assert_eq!((map.orientation, cells(&map, "L")), (orientation, vec![(0, 0, 0)]));
    }
}
