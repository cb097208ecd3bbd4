use tickhost_maps::Property::{Bool, Float, Int, List, Members, Object, Point};
use tickhost_maps::{Editor, LayerSort};

use crate::fixtures::*;

#[test]
fn levels_are_named_after_their_world_and_placed_by_its_layout() {
    let map = sample("cave.ldtk");
    let levels: Vec<_> =
        map.levels.iter().map(|level| (level.name.as_str(), level.position, level.size)).collect();
    assert_eq!(
        levels,
        [("Under/Deep", [100.0, -200.0], [16.0, 16.0]), ("Over/Hill", [0.0, 0.0], [32.0, 16.0])]
    );
    assert_eq!(map.editor, Editor::Ldtk);
    assert_eq!(map.levels[0].properties, properties([("exit", Point([124.0, -192.0]))]));
}

#[test]
fn a_project_with_one_world_has_plain_names_also_as_json() {
    let project = r#"{"jsonVersion":"1.5.3","defaultGridSize":8,"defs":{},"worldLayout":"GridVania","worlds":[],
        "levels":[{"identifier":"Only","worldX":8,"worldY":0,"pxWid":8,"pxHei":8,"layerInstances":[]}]}"#;
    let level = &read("a.json", project).levels[0];
    assert_eq!((level.name.as_str(), level.position, level.cell_size), ("Only", [8.0, 0.0], [8.0, 8.0]));
}

#[test]
fn layers_go_from_the_bottom_up() {
    let map = sample("cave.ldtk");
    let layers: Vec<_> = map.layers().map(|layer| (layer.name.as_str(), layer.sort, layer.visible)).collect();
    let expected = [
        ("Rock", LayerSort::IntGrid, true),
        ("Moss", LayerSort::Tiles, false),
        ("Life", LayerSort::Objects, true),
    ];
    assert_eq!(layers, expected);
}

#[test]
fn an_int_grid_has_values_and_their_names() {
    let map = sample("cave.ldtk");
    let rock = layer(&map, "Rock");
    assert_eq!((rock.origin, rock.cell_size), ([100.0, -196.0], [8.0, 8.0]));
    assert_eq!(
        rock.values.iter().map(|it| (it.column, it.row, it.value)).collect::<Vec<_>>(),
        [(1, 0, 2), (0, 1, 3)]
    );
    assert_eq!(rock.value_names, [(2, "rock".to_owned())].into());
}

#[test]
fn tiles_keep_their_stacking_flips_tags_and_data() {
    let map = sample("cave.ldtk");
    assert_eq!(cells(&map, "Rock"), [(1, 0, 5), (1, 0, 4), (0, 1, 6)]);
    let tiles: Vec<_> = map.layers().flat_map(|layer| &layer.tiles).collect();
    let flips: Vec<_> = tiles.iter().map(|tile| (tile.flips.horizontal, tile.flips.vertical)).collect();
    assert_eq!(flips, [(true, false), (false, true), (false, false), (true, true)]);
    let [tagged, in_a_larger_cell] = [0, 3].map(|index| &map.tiles[tiles[index].tile as usize]);
    assert_eq!(tagged.properties, properties([("Solid", Bool(true)), ("data", text("hard"))]));
    assert_eq!((tagged.offset, in_a_larger_cell.offset), ([0.0, 0.0], [0.0, -8.0]));
}

#[test]
fn an_entity_is_placed_by_its_pivot_and_has_its_fields() {
    let map = sample("cave.ldtk");
    let bat = &layer(&map, "Life").objects[0];
    assert_eq!((bat.id.as_str(), bat.class.as_str()), ("bat-1", "Bat"));
    assert_eq!((bat.shape.centre, bat.shape.size), ([111.0, -187.0], [4.0, 6.0]));
    let icon =
        properties([("tilesetUid", Int(7)), ("x", Int(8)), ("y", Int(0)), ("w", Int(8)), ("h", Int(8))]);
    let expected = properties([
        ("lives", Int(-3)),
        ("speed", Float(2.0)),
        ("awake", Bool(true)),
        ("mood", text("Calm")),
        ("tint", text("#102030")),
        ("friend", Object("bat-1".into())),
        ("icon", Members(icon)),
        ("rests", List(vec![Float(1.0), Float(2.5)])),
        ("route", List(vec![Point([107.0, -188.0])])),
    ]);
    assert_eq!(bat.properties, expected);
}
