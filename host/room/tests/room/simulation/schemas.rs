//! The two schemas that the simulated room goes back and forth between.

use serde_json::{Value as Json, json};

use super::Space;

/// The second renumbers, renames, widens, adds and hides things, and has lamps in place of beacons.
pub fn both(space: Space, seed: u64) -> [Json; 2] {
    let mut second = first(space, seed);
    let fields = second["kinds"][0]["fields"].as_array_mut().unwrap();
    fields[3] = json!({"name": "health", "was": ["hp"], "type": "u32"});
    fields[6]["audience"] = "owner".into();
    fields.push(json!({"name": "title", "type": "string"}));
    fields[1..].reverse();
    second["kinds"][2]["name"] = "Lamp".into();
    second["migrations"][0]["kind"] = "Beacon".into();
    second["kinds"].as_array_mut().unwrap()[1..].reverse();
    second["data"].as_array_mut().unwrap()[1..].reverse();
    second["events"].as_array_mut().unwrap().insert(0, json!({"name": "Unused"}));
    [first(space, seed), second]
}

/// Each string gets a value that no other has, so that one in the wrong frame can be found.
fn first(space: Space, seed: u64) -> Json {
    let (dimensions, vector) =
        if matches!(space, Space::Sphere | Space::Ground) { (3, "vec3") } else { (2, "vec2") };
    let cell_size = [None, Some(1.5), Some(200.0)][seed as usize % 3];
    let shape = if space == Space::Ground { "ground" } else { "sphere" };
    json!({
        "hooks": ["on-frame", "on-tick", "on-tick-end", "on-connect", "on-disconnect", "on-message", "on-hand-over"],
        "migrations": [{"kind": "Lamp"}],
        "dimensions": dimensions,
        "interest": (space != Space::NoInterest).then(|| json!({"cell_size": cell_size, "shape": shape})),
        "kinds": [
            {"name": "Unit", "position": "at", "fields": [
                {"name": "at", "type": vector, "step": 0.3},
                {"name": "plan", "type": "string", "sync": "never"},
                {"name": "diary", "type": "string", "audience": "owner"},
                {"name": "hp", "type": "u16"},
                {"name": "name", "type": "string", "sync": "once"},
                {"name": "charge", "type": "f32", "audience": "owner", "step": 2.0},
                {"name": "motto", "type": "string"},
            ]},
            {"name": "Avatar", "position": "at", "leaves_with_owner": true, "on_remove": true, "fields": [
                {"name": "at", "type": vector},
                {"name": "key", "type": "string", "sync": "once", "audience": "owner"},
                {"name": "score", "type": "i64"},
                {"name": "motto", "type": "string"},
            ]},
            {"name": "Beacon", "position": "at", "global": true, "fields": [
                {"name": "at", "type": vector},
                {"name": "motto", "type": "string"},
            ]},
            {"name": "Team", "global": true, "fields": [
                {"name": "odds", "type": "f64", "step": 0.001},
                {"name": "diary", "type": "string", "audience": "owner"},
            ]},
            {"name": "Idea", "fields": [{"name": "motto", "type": "string"}]},
        ],
        "events": [{"name": "Said", "type": {"struct": [
            {"name": "text", "type": "string"},
            {"name": "about", "type": "entity"},
        ]}}],
        "data": [
            {"name": "answer", "type": "string", "sync": "never"},
            {"name": "level", "type": "string", "sync": "once"},
            {"name": "score", "type": "string"},
        ],
    })
}
