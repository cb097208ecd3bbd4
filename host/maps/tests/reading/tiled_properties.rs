use tickhost_maps::Property::{Bool, Float, Int, List, Members, Object};

use crate::fixtures::*;

#[test]
fn every_type_is_read_and_references_to_nothing_are_left_out() {
    let expected = properties([
        ("story", text("one &\ntwo")),
        ("tint", text("#ff102030")),
        ("boss", Object("2".into())),
        ("stats", Members(properties([("speed", Float(3.0)), ("mood", text("calm"))]))),
        ("waves", List(vec![Int(-4), List(vec![Bool(true)])])),
    ]);
    assert_eq!(sample("castle.tmx").levels[0].properties, expected);
}

#[test]
fn an_unset_reference_hides_an_inherited_one() {
    let link = |id| format!(r#"<properties><property name="to" type="object" value="{id}"/></properties>"#);
    let (inner, outer) = (link(0), link(1));
    let body =
        format!(r#"<group>{outer}<objectgroup>{inner}<object id="1"/></objectgroup><imagelayer/></group>"#);
    let map = read("a.tmx", &tmx(&body));
    assert_eq!(map.layers().map(|layer| layer.properties.len()).collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn old_json_keeps_properties_and_tiles_in_objects() {
    let map = read(
        "old.json",
        r#"{"orientation":"orthogonal","width":1,"height":1,"tilewidth":8,"tileheight":8,
            "properties":{"speed":2,"title":"Old"},"propertytypes":{"speed":"float"},
            "tilesets":[{"firstgid":1,"tiles":{"3":{"type":"Lava"}},"tileproperties":{"3":{"hot":true}}}],
            "layers":[{"type":"tilelayer","width":1,"height":1,"data":[4]}]}"#,
    );
    assert_eq!(map.levels[0].properties, properties([("speed", Float(2.0)), ("title", text("Old"))]));
    assert_eq!(
        (map.tiles[0].class.as_str(), &map.tiles[0].properties),
        ("Lava", &properties([("hot", Bool(true))]))
    );
}
