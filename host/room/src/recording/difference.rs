//! Where two worlds first differ.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;
use serde_json::Value as Json;

use crate::Room;

/// What is compared besides the entities, in order.
const PARTS: [&str; 10] = [
    "data",
    "labels",
    "locked",
    "timers",
    "bodies",
    "motions",
    "contacts",
    "reserved",
    "next_entity",
    "random",
];

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    pub tick: u64,
    /// Such as `Player 12.at[0]` or `data.Round.left`. It is `hash` if the recording's own modules
    /// didn't repeat what they did.
    pub place: String,
    /// Null for something that isn't there.
    pub recorded: Json,
    pub found: Json,
}

impl Difference {
    pub(super) fn of_hashes(tick: u64, recorded: u64, found: u64) -> Self {
        let [recorded, found] = [recorded, found].map(|hash| format!("{hash:016x}").into());
        Self { tick, place: "hash".into(), recorded, found }
    }

    /// Kinds, fields and world data that only one of the schemas has are left out.
    pub(super) fn between(recorded: &Room, found: &Room) -> Option<Self> {
        let worlds = [recorded, found].map(Room::world);
        if worlds[0].schema() == worlds[1].schema() && worlds[0].hash() == worlds[1].hash() {
            return None;
        }
        let [a, b] =
            [recorded, found].map(|room| serde_json::to_value(room.snapshot().to_json()).unwrap_or_default());
        let is_shared = |kind: &str| worlds.iter().all(|world| world.schema().kind_id(kind).is_ok());
        let [mine, theirs] = [&a, &b].map(|world| {
            let entities = world["entities"].as_array().into_iter().flatten();
            let keyed = entities.filter_map(|it| Some(((it["id"].as_u64()?, it["kind"].as_str()?), it)));
            keyed.filter(|((_, kind), _)| is_shared(kind)).collect::<BTreeMap<_, _>>()
        });
        let keys: BTreeSet<_> = mine.keys().chain(theirs.keys()).collect();
        let in_entities = keys.into_iter().find_map(|key @ (id, kind)| {
            let [a, b] = [&mine, &theirs].map(|entities| *entities.get(key).unwrap_or(&&Json::Null));
            let (path, a, b) = first(&a["fields"], &b["fields"]).or_else(|| first(a, b))?;
            Some((format!("{kind} {id}{path}"), a, b))
        });
        let in_part = |part| first(&a[part], &b[part]).map(|(path, a, b)| (format!("{part}{path}"), a, b));
        let (place, a, b) = in_entities.or_else(|| PARTS.into_iter().find_map(in_part))?;
        Some(Self { tick: worlds[0].tick(), place, recorded: a.clone(), found: b.clone() })
    }
}

/// The path to the first values that differ, and those.
fn first<'a>(a: &'a Json, b: &'a Json) -> Option<(String, &'a Json, &'a Json)> {
    let within =
        |step: fmt::Arguments<'_>, a, b| first(a, b).map(|(path, a, b)| (format!("{step}{path}"), a, b));
    match (a, b) {
        (Json::Object(a), Json::Object(b)) => {
            a.iter().find_map(|(key, a)| within(format_args!(".{key}"), a, b.get(key)?))
        }
        (Json::Array(a), Json::Array(b)) => (0..a.len().max(b.len())).find_map(|index| {
            let [a, b] = [a, b].map(|items| items.get(index).unwrap_or(&Json::Null));
            within(format_args!("[{index}]"), a, b)
        }),
        // A whole number may have been widened to a float.
        (Json::Number(x), Json::Number(y)) if x.is_f64() != y.is_f64() && x.as_f64() == y.as_f64() => None,
        _ => (a != b).then(|| (String::new(), a, b)),
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tick, place, recorded, found } = self;
        let show = |value: &Json| if value.is_null() { "nothing".into() } else { value.to_string() };
        write!(
            f,
            "tick {tick} differs at {place}: the recording has {}, and this run {}",
            show(recorded),
            show(found)
        )
    }
}
