//! A world as JSON.

use serde_json::{Map, Value as Json, json};
use tickhost::World;
use tickhost::schema::{DataId, FieldId, KindId, Result};

/// The entities are by rising id.
pub fn dump(world: &World) -> Result<Json> {
    let schema = world.schema();
    let mut entities = Vec::new();
    for (kind, declared) in (0..).map(KindId).zip(&schema.kinds) {
        for id in world.of_kind(kind)? {
            let mut fields = Map::new();
            for (field, declared) in (0..).map(FieldId).zip(&declared.fields) {
                fields.insert(declared.name.clone(), declared.ty.to_json(&world.get(id, field)?));
            }
            let owner = world.owner(id)?.0;
            entities.push(json!({"id": id.0, "kind": declared.name, "owner": owner, "fields": fields}));
        }
    }
    entities.sort_by_key(|entity| entity["id"].as_u64());
    let mut data = Map::new();
    for (id, datum) in (0..).map(DataId).zip(&schema.data) {
        data.insert(datum.name.clone(), datum.ty.to_json(&world.datum(id)?));
    }
    Ok(json!({"entities": entities, "data": data}))
}
