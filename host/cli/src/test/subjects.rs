//! The world as JSON, for a pattern to match. A name that the schema lacks is an error, or a slip could pass for
//! "there is none".

use anyhow::{Result, ensure};
use serde_json::{Map, Value as Json, json};
use tickhost::schema::{FieldId, KindId, Type};
use tickhost::{StandIn, World};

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

/// Checks the names of members and cases, at any depth.
fn check_names(pattern: &Json, ty: &Type) -> Result<()> {
    match (ty, pattern) {
        (Type::Option(inner), _) => check_names(pattern, inner),
        (Type::List(item), Json::Array(items)) => items.iter().try_for_each(|it| check_names(it, item)),
        (Type::Map(key, value), Json::Array(pairs)) => {
            pairs.iter().try_for_each(|pair| check_names(&pair[0], key).and(check_names(&pair[1], value)))
        }
        (Type::Struct(members), Json::Object(given)) => {
            check_keys(given, &members.iter().map(|member| member.name.as_str()).collect::<Vec<_>>())?;
            members.iter().try_for_each(|member| check_names(&pattern[&member.name], &member.ty))
        }
        (Type::Enum(_), Json::String(_)) => Ok(ty.parse_json(pattern).map(drop)?),
        _ => Ok(()),
    }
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
        for (name, value) in fields {
            // Several kinds may have a field of this name, and one that fits is enough.
            let named = kinds.clone().flat_map(|(_, kind)| &kind.fields).filter(|field| field.name == *name);
            named.map(|field| check_names(value, &field.ty)).reduce(Result::or).transpose()?;
        }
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
        let ty = &world.schema().datum(id)?.ty;
        check_names(&pattern[name], ty)?;
        Ok((name.clone(), ty.to_json(&world.datum(id)?)))
    };
    pattern.keys().map(datum).collect()
}

pub fn messages(world: &World, pattern: &Pattern, messages: &[Json]) -> Result<Vec<Json>> {
    check_keys(
        pattern,
        &["tick", "session", "event", "payload", "command", "reply", "error", "message", "closed"],
    )?;
    let name = |key| pattern.get(key).map(|name| name.as_str().unwrap_or_default());
    let (schema, member) = (world.schema(), |key| pattern.get(key).unwrap_or(&Json::Null));
    if let Some(event) = name("event") {
        check_names(member("payload"), &schema.event(schema.event_id(event)?)?.ty)?;
    }
    if let Some(command) = name("command") {
        schema
            .command(schema.command_id(command)?)?
            .reply
            .iter()
            .try_for_each(|ty| check_names(member("reply"), ty))?;
    }
    Ok(messages.into())
}

/// A key that isn't there is null. A value is text where the pattern is, or where it is no JSON.
pub fn keys(store: &StandIn, pattern: &Pattern) -> Result<Json> {
    let read = |(key, wanted): (&String, &Json)| {
        let value = store.get(key)?.map(|bytes| {
            let json = serde_json::from_slice(&bytes).ok().filter(|_| !wanted.is_string());
            json.unwrap_or_else(|| Json::from(String::from_utf8_lossy(&bytes)))
        });
        Ok((key.clone(), value.unwrap_or_default()))
    };
    pattern.iter().map(read).collect()
}
