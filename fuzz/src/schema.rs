//! A game's schema as JSON: a room starts with it, and another swaps to it.

use serde_json::json;
use tickhost_room::Room;
use tickhost_schema::Schema;
use tickhost_schema::migration::{Plan, Translation};
use tickhost_wire::Hello;

use crate::game::{Rig, SCHEMAS, Sandpit, config, schemas};
use crate::save;

pub fn run(input: &[u8]) -> bool {
    let Some(schema) = str::from_utf8(input).ok().and_then(|text| Schema::parse(text).ok()) else {
        return false;
    };
    let json = schema.to_json();
    assert_eq!(Schema::parse(&json.to_string()).unwrap().to_json(), json);
    Schema::parse_leniently(&schema.json_for_clients()).expect("clients can read it");
    assert_eq!(Plan::between(&schema, &schema).losses().next(), None);
    for (old, new) in [(&SCHEMAS[0], &schema), (&schema, &SCHEMAS[0])] {
        _ = (Plan::between(old, new), Translation::between(old, new));
    }

    if let Ok(room) = Room::new(Sandpit::with_schema(schema.clone()), config()) {
        let mut rig = Rig::new(room);
        rig.connect(Hello::new("Ada"));
        rig.tick(Vec::new());
        save::reread(&rig.room.snapshot());
    }
    let mut rig = Rig::fresh(config());
    rig.connect(Hello::new("Ada"));
    if rig.room.swap(Sandpit::with_schema(schema), true).is_ok() {
        (0..2).for_each(|_| rig.tick(Vec::new()));
    }
    true
}

pub fn seeds() -> Vec<Vec<u8>> {
    let solid = json!({
        "name": "solid",
        "hooks": ["on-contacts"],
        "collision": {"backend": "rigid", "layers": ["a", "b"], "pairs": [["a", "b"]], "gravity": [0, -9], "unit": 1},
        "kinds": [{
            "name": "Dot", "position": "at", "fields": [{"name": "at", "type": "vec2"}],
            "body": {"mode": "dynamic", "mass": 2}, "colliders": [{"shape": {"ball": 1}, "layer": "a"}],
        }],
    });
    let deep = json!({
        "name": "deep",
        "dimensions": 3,
        "hooks": ["on-tick", "on-connect"],
        "interest": {"shape": "ground", "cell_size": 4},
        "settings": ["map"],
        "rooms": {"seats": 2, "client_settings": ["map"]},
        "kinds": [{"name": "Ship", "was": ["Avatar"], "position": "at", "rotation": "turn", "global": false, "fields": [
            {"name": "at", "type": "vec3", "step": 0.5, "default": [1, 2, 3]},
            {"name": "turn", "type": "quat", "step": 0.001},
            {"name": "hp", "type": "f32", "default": 1.5},
        ]}],
        "migrations": [
            {"kind": "Ship", "field": "name", "type": "string"},
            {"kind": "Dot", "type": {"struct": [{"name": "mass", "type": "f64"}]}},
            {"timer": "Bell", "type": "u32"},
        ],
    });
    schemas().iter().chain([&solid, &deep]).map(|json| json.to_string().into()).collect()
}
