//! A test's file: a script, with lines that set the room up, edit it and expect things of it.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Map, Value as Json};
use tickhost::schema::EntityId;
use tickhost::{Event, World};

use super::pattern::{differences, matches};
use super::subjects;
use crate::sim::{Simulation, script};

/// How many near misses a failure shows.
const MAX_SHOWN: usize = 3;

#[derive(Default)]
pub struct Case {
    pub setup: Setup,
    pub script: Vec<(String, String)>,
    pub edits: Vec<At<Edit>>,
    pub expectations: Vec<At<Expectation>>,
    pub last_tick: u64,
}

pub struct At<T> {
    pub place: String,
    pub tick: u64,
    pub what: T,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    tick: Option<u64>,
    setup: Option<Setup>,
    edit: Option<Edit>,
    expect: Option<Expectation>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Setup {
    pub seed: u64,
    pub settings: Map<String, Json>,
    pub keys: Map<String, Json>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    entity: Option<Map<String, Json>>,
    fields: Option<Map<String, Json>>,
    data: Option<Map<String, Json>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expectation {
    entity: Option<Map<String, Json>>,
    data: Option<Map<String, Json>>,
    message: Option<Map<String, Json>>,
    keys: Option<Map<String, Json>>,
    /// How many match. Without it, at least one.
    count: Option<Json>,
}

impl Case {
    pub fn read(path: &Path) -> Result<Self> {
        let mut case = Self::default();
        for (place, text) in script::lines(path)? {
            case.add(&place, text).context(place)?;
        }
        ensure!(!case.expectations.is_empty(), "it has no line with `expect`, so it tests nothing");
        Ok(case)
    }

    fn add(&mut self, place: &str, text: String) -> Result<()> {
        let (object, place): (Map<String, Json>, _) = (script::parse_line(&text)?, place.to_owned());
        self.last_tick = self.last_tick.max(object.get("tick").and_then(Json::as_u64).unwrap_or(0));
        if !["setup", "edit", "expect"].iter().any(|key| object.contains_key(*key)) {
            self.script.push((place, text));
            return Ok(());
        }
        match serde_json::from_value(object.into())? {
            Line { tick: None, setup: Some(setup), edit: None, expect: None } => self.setup = setup,
            Line { tick: Some(tick @ 1..), setup: None, edit: Some(what), expect: None } => {
                self.edits.push(At { place, tick, what })
            }
            Line { tick: Some(tick), setup: None, edit: None, expect: Some(what) } => {
                self.expectations.push(At { place, tick, what })
            }
            _ => bail!(
                "a line has `setup` alone, or a `tick` with `expect`, or a `tick` from 1 on with `edit`"
            ),
        }
        Ok(())
    }
}

impl Edit {
    /// One for the data, or for each entity that matches.
    pub fn events(&self, world: &World) -> Result<Vec<Event>> {
        let edit = |id, new: &Map<String, Json>, old: &Json| {
            let whole: Json =
                new.iter().map(|(name, value)| (name.clone(), filled_in(value, &old[name]))).collect();
            world.check_edit(id, &whole.to_string())?;
            Ok(Event::Edit(id, whole.to_string()))
        };
        match (&self.entity, &self.fields, &self.data) {
            (Some(entity), Some(fields), None) => {
                let (pattern, mut found) = (Json::from(entity.clone()), subjects::entities(world, entity)?);
                found.retain(|entity| matches(&pattern, entity));
                ensure!(!found.is_empty(), "no entity matches {pattern} before this tick");
                let id = |entity: &Json| EntityId(entity["id"].as_u64().unwrap_or_default());
                found.iter().map(|entity| edit(id(entity), fields, &entity["fields"])).collect()
            }
            (None, None, Some(data)) => Ok(vec![edit(EntityId::NONE, data, &subjects::data(world, data)?)?]),
            _ => bail!("`edit` needs `entity` and `fields`, or `data` alone"),
        }
    }
}

/// A struct keeps the members that aren't named.
fn filled_in(new: &Json, old: &Json) -> Json {
    let (Json::Object(new), Json::Object(old)) = (new, old) else { return new.clone() };
    let mut whole = old.clone();
    whole.extend(
        new.iter()
            .map(|(name, value)| (name.clone(), filled_in(value, old.get(name).unwrap_or(&Json::Null)))),
    );
    whole.into()
}

impl Expectation {
    pub fn check(&self, simulation: &Simulation<'_>) -> Result<()> {
        let world = simulation.room.world();
        let (noun, pattern, subjects) = match (&self.entity, &self.data, &self.message, &self.keys) {
            (Some(pattern), None, None, None) => ("entities", pattern, subjects::entities(world, pattern)?),
            (None, Some(pattern), None, None) => {
                ("sets of data", pattern, vec![subjects::data(world, pattern)?])
            }
            (None, None, Some(pattern), None) => {
                ("messages", pattern, subjects::messages(world, pattern, simulation.messages())?)
            }
            (None, None, None, Some(pattern)) => {
                ("stores", pattern, vec![subjects::keys(&simulation.outside, pattern)?])
            }
            _ => bail!("`expect` needs exactly one of `entity`, `data`, `message` and `keys`"),
        };
        let pattern = Json::from(pattern.clone());
        let mut misses: Vec<_> =
            subjects.iter().map(|subject| (differences(&pattern, subject), subject)).collect();
        misses.retain(|(differences, _)| !differences.is_empty());
        let found = subjects.len() - misses.len();
        if self.count.as_ref().map_or(found > 0, |count| matches(count, &found.into())) {
            return Ok(());
        }
        if let (true, [(differences, _)]) = (self.data.is_some() || self.keys.is_some(), &*misses) {
            bail!("{}", differences.join(", "));
        }
        misses.sort_by_key(|(differences, _)| differences.len());
        let nearest = misses.iter().take(MAX_SHOWN).map(|(differences, subject)| match subject.get("id") {
            Some(id) => format!("\nin entity {id}, {}", differences.join(", ")),
            None => format!("\nthere is {subject}"),
        });
        let wanted = self.count.as_ref().map_or("at least 1".into(), Json::to_string);
        bail!("{found} {noun} match {pattern}, and it should be {wanted}{}", nearest.collect::<String>())
    }
}
