//! The world as JSON, for a pattern to match. A name that the schema lacks is an error, or a slip could pass for
//! "there is none".

use anyhow::{Result, ensure};
use serde_json::{Map, Value as Json, json};
use tickhost::World;
use tickhost::schema::{FieldId, KindId};

type Pattern = Map<String, Json>;

fn check_keys(pattern: &Pattern, known: &[&str]) -> Result<()> {
    for key in pattern.keys() {
        ensure!(
            known.contains(&key.as_str()),
            "the pattern has `{key}`, which is none of {}",
            known.join(", ")
        );
    }
    Ok(())
}

/// Those of the pattern's kind, if it names one.
pub fn entities(world: &World, pattern: &Pattern) -> Result<Vec<Json>> {
    check_keys(pattern, &["id", "kind", "owner", "fields"])?;
    let schema = world.schema();
    let named =
        pattern.get("kind").map(|name| schema.kind_id(name.as_str().unwrap_or_default())).transpose()?;
    let kinds = (0..).map(KindId).zip(&schema.kinds).filter(|(id, _)| named.is_none_or(|named| named == *id));
    if let Some(Json::Object(fields)) = pattern.get("fields") {
        let names = kinds.clone().flat_map(|(_, kind)| &kind.fields).map(|field| field.name.as_str());
        check_keys(fields, &names.collect::<Vec<_>>())?;
    }
    let mut entities = Vec::new();
    for (kind_id, kind) in kinds {
        for id in world.of_kind(kind_id)? {
            let fields = (0..).zip(&kind.fields).map(|(index, field)| {
                Ok((field.name.clone(), field.ty.to_json(&world.get(id, FieldId(index))?)))
            });
            let (fields, owner) = (fields.collect::<Result<Pattern>>()?, world.owner(id)?.0);
            entities.push(json!({"id": id.0, "kind": kind.name, "owner": owner, "fields": fields}));
        }
    }
    Ok(entities)
}

pub fn data(world: &World, pattern: &Pattern) -> Result<Json> {
    let datum = |name: &String| {
        let id = world.schema().data_id(name)?;
        Ok((name.clone(), world.schema().datum(id)?.ty.to_json(&world.datum(id)?)))
    };
    pattern.keys().map(datum).collect()
}

pub fn messages(world: &World, pattern: &Pattern, messages: &[Json]) -> Result<Vec<Json>> {
    check_keys(
        pattern,
        &["tick", "session", "event", "payload", "command", "reply", "error", "message", "closed"],
    )?;
    let name = |key| pattern.get(key).map(|name| name.as_str().unwrap_or_default());
    name("event").map(|name| world.schema().event_id(name)).transpose()?;
    name("command").map(|name| world.schema().command_id(name)).transpose()?;
    Ok(messages.into())
}
