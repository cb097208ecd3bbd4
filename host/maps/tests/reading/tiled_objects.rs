use std::f32::consts::FRAC_PI_2;

use tickhost_maps::{Object, Property, ShapeSort};

use crate::fixtures::*;

fn thing(id: &str) -> Object {
    layer(&sample("castle.tmx"), "Things").objects.iter().find(|object| object.id == id).unwrap().clone()
}

fn objects(body: &str) -> Vec<Object> {
    layer(&read("a.tmx", &tmx(&format!("<objectgroup>{body}</objectgroup>"))), "").objects.clone()
}

#[test]
fn a_rectangle_turns_about_its_top_left_corner() {
    let door = thing("1");
    assert_eq!((door.name.as_str(), door.class.as_str(), door.visible), ("door", "Door", true));
    assert_eq!(
        (door.shape.centre, door.shape.size, door.shape.rotation),
        ([1008.0, 24.0], [8.0, 4.0], FRAC_PI_2)
    );
}

#[test]
fn any_angle_turns_from_x_towards_y() {
    for degrees in (-400..400).step_by(37) {
        let centre = objects(&format!(r#"<object width="200" rotation="{degrees}"/>"#))[0].shape.centre;
        let (sin, cos) = (degrees as f32).to_radians().sin_cos();
        assert!((centre[0] - 100.0 * cos).hypot(centre[1] - 100.0 * sin) < 1e-3, "{degrees}: {centre:?}");
    }
}

#[test]
fn a_polygon_has_its_points_in_the_space_of_the_map() {
    let shape = thing("2").shape;
    assert_eq!(shape.points, [[1010.0, 20.0], [1006.0, 20.0], [1006.0, 22.0]]);
    assert_eq!((shape.centre, shape.size), ([1008.0, 21.0], [4.0, 2.0]));
}

#[test]
fn every_sort_of_shape_is_told_apart() {
    use ShapeSort::*;
    let sorts = ["2", "3", "4", "5", "6", "7"].map(|id| thing(id).shape.sort);
    assert_eq!(sorts, [Polygon, Point, Ellipse, Capsule, Polyline, Rectangle]);
    assert_eq!(thing("3").shape.centre, [1001.0, 2.0]);
    assert!(!thing("5").visible);
    assert_eq!(thing("7").properties, properties([("text", text("Keep out"))]));
}

#[test]
fn a_tile_object_turns_about_its_bottom_left_corner() {
    let object = thing("8");
    assert_eq!((object.shape.centre, object.shape.size), ([1008.0, 40.0], [16.0, 16.0]));
    assert!(matches!(object.tile, Some((0, flips)) if flips.horizontal && !flips.vertical));
}

#[test]
fn an_object_inherits_from_its_template_and_that_from_its_tile() {
    let chest = thing("9");
    assert_eq!((chest.name.as_str(), chest.class.as_str(), chest.tile.unwrap().0), ("chest", "Chest", 2));
    assert_eq!((chest.shape.centre, chest.shape.size), ([1002.0, -1.0], [40.0, 20.0]));
    assert_eq!(chest.properties, properties([("gold", Property::Int(5)), ("wood", text("oak"))]));
}

#[test]
fn an_object_overrides_its_template() {
    let chest = thing("10");
    assert_eq!((chest.name.as_str(), chest.class.as_str()), ("big", "Stats"));
    assert_eq!((chest.shape.centre, chest.shape.size), ([1004.0, -2.0], [80.0, 40.0]));
    assert_eq!((&chest.properties["gold"], &chest.properties["mood"]), (&Property::Int(9), &text("calm")));
}

#[test]
fn missing_and_repeated_ids_are_made_unique() {
    let objects = objects(r#"<object/><object id="4"/><object id="4"/>"#);
    assert_eq!(objects.iter().map(|object| &object.id).collect::<Vec<_>>(), ["#1", "4", "#2"]);
}
