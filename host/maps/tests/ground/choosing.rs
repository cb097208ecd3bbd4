//! What a choice means.

use tickhost_maps::*;

use crate::support::*;

fn castle() -> Map {
    let solid = Properties::from([("solid".into(), Property::Bool(true))]);
    let mut ground = values("Castle/Ground", &["12"]);
    ground.value_names = [(1, "rock".into()), (2, "water".into())].into();
    ground.tiles = tiles("", &["..0"]).tiles;
    let mut things = objects([rectangle([8.0, 40.0], [16.0; 2])]);
    things.properties = solid.clone();
    let mut map = map(vec![ground, tiles("Castle/Trim", &["", "01"]), things]);
    map.tiles[0].class = "brick".into();
    map.tiles[1].properties = solid;
    map
}

fn closed(choice: &str) -> Result<Vec<String>, String> {
    let terrain = build(&castle(), &plan(serde_json::from_str(choice).unwrap()));
    terrain.map(|terrain| drawn(&terrain.grid)).map_err(|error| error.message)
}

#[test]
fn all_that_is_given_must_hold() {
    let cases = [
        (r#"{}"#, ["##..", "##..", "#..."]),
        (r#"{"layer": "Castle"}"#, ["##..", "##..", "...."]),
        (r#"{"layer": "Ground"}"#, ["##..", "....", "...."]),
        (r#"{"values": ["water", 9]}"#, [".#..", "....", "...."]),
        (r#"{"values": [1]}"#, ["#...", "....", "...."]),
        (r#"{"class": "brick"}"#, ["..#.", "#...", "...."]),
        (r#"{"property": "solid"}"#, ["....", ".#..", "#..."]),
        (r#"{"shaped": true}"#, ["....", ".#..", "...."]),
        (r#"{"class": "brick", "shaped": true}"#, ["...."; 3]),
        (r#"{"class": "brick", "values": [1]}"#, ["...."; 3]),
    ];
    for (choice, expected) in cases {
        assert_eq!(closed(choice).unwrap(), expected, "{choice}");
    }
}

#[test]
fn an_unknown_name_is_answered_with_those_there_are() {
    assert_eq!(
        closed(r#"{"layer": "Wall\n"}"#).unwrap_err(),
        r#"it has no layer "Wall\n"; it has "Castle/Ground", "Castle/Trim", "Things""#
    );
    assert_eq!(
        closed(r#"{"values": ["lava"]}"#).unwrap_err(),
        r#"the chosen layers have no IntGrid value "lava"; they have "rock", "water""#
    );
    let error = build(&castle(), &make!(TerrainPlan { levels: vec!["é".repeat(9999)] })).unwrap_err();
    assert!(error.message.ends_with(r#"é"...; it has "One""#) && error.message.len() < 200, "{error}");
}

#[test]
fn levels_that_overlap_must_be_chosen_among() {
    let mut map = castle();
    map.levels.push(level("Two", [0.0; 2], vec![]));
    let error = build(&map, &TerrainPlan::default()).unwrap_err();
    assert_eq!(error.message, r#"its levels overlap, so choose among them: "One", "Two""#);
    assert!(build(&map, &make!(TerrainPlan { levels: vec!["Two".into(); 2] })).is_ok());
}
