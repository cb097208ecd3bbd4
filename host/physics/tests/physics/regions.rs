//! Regions, which are solid within their outlines.

use serde_json::json;
use tickhost_physics::{Filter, Walk};
use tickhost_room::RoomConfig;
use tickhost_schema::collision::Shape;
use tickhost_schema::{EntityId, ErrorCode};

use crate::support::*;

const ANY: Filter = Filter { mask: u32::MAX, triggers: false, ignore: EntityId::NONE };

/// A room from -10 to 10, with walls that are 10 thick.
fn room(rigid: bool) -> (Rig, EntityId) {
    let mut rig =
        Rig::new(Setup { dimensions: 2, rigid }, json!({"gravity": [0, -10]}), RoomConfig::default());
    let outlines = json!([[-20, -20, 20, -20, 20, 20, -20, 20], [-10, -10, -10, 10, 10, 10, 10, -10]]);
    let walls = rig.add([0.0; 2], json!({"shape": {"region": outlines}, "friction": 0}), fixed());
    (rig, walls)
}

#[test]
fn what_is_deep_in_a_wall_touches_it_and_gets_out() {
    let (mut rig, walls) = room(false);
    let [buried, free, outside] = [13.0, 5.0, 25.0].map(|x| rig.add([x, 0.0], ball(1.0), driven()));
    let [contact] = rig.told(buried)[..] else { panic!() };
    assert_eq!((contact.other, flat(contact.normal), contact.depth), (walls, [-1.0, 0.0], 4.0));
    assert_eq!([free, outside].map(|id| rig.told(id).len()), [0, 0]);
    rig.run(move |world| {
        world.delete(buried).and(world.delete(free))?;
        let found = [13.0, 5.0].map(|x| world.overlaps(&outline(None, [x, 0.0]), ANY).unwrap().len());
        assert_eq!(found, [1, 0]);
        let rays = [13.0, 5.0].map(|x| world.cast(&outline(None, [x, 0.0]), [15.0, 0.0, 0.0], ANY, false));
        assert_eq!(rays.map(|hits| hits.unwrap()[0].fraction), [0.0, 0.5]);
        let slid =
            world.slide(&outline(Some(Shape::Ball(1.0)), [13.0, 0.0]), [0.0; 3], Walk::default(), ANY)?;
        assert_near(flat(slid.position), [9.0, 0.0], 0.05);
        Ok(())
    });
}

#[test]
fn a_box_lands_on_its_floor_and_glides_along_it() {
    let (mut rig, _) = room(true);
    let id =
        rig.add([-8.0, -8.0], json!({"shape": {"box": [1, 1]}, "friction": 0}), json!({"mode": "dynamic"}));
    rig.ticks(40);
    rig.run(move |world| world.set_velocity(id, [10.0, 0.0, 0.0]));
    rig.ticks(29);
    assert_near(rig.at(id), [7.0, -9.5], 0.05);
}

#[test]
fn a_region_needs_a_plane_and_whole_outlines() {
    for (dimensions, outlines, words) in
        [(3, json!([[0, 0, 1, 0, 0, 1]]), "2 dimensions"), (2, json!([[0, 0, 1, 0]]), "3 points")]
    {
        let mut rig = Rig::new(Setup { dimensions, rigid: false }, json!({}), RoomConfig::default());
        rig.run(move |world| {
            let added = add(world, THING, [0.0; 2], json!({"shape": {"region": outlines}}), fixed());
            assert_error(added, ErrorCode::INVALID, words);
            Ok(())
        });
    }
}
