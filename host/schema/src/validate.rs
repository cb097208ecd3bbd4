//! The rules that a schema must keep beyond its shape.

use std::collections::HashSet;

use serde_json::Value as Json;

use crate::collision::{self, MAX_COLLIDERS};
use crate::migration::Named;
use crate::{Field, Hook, Kind, Lane, MapRoles, Migration, Schema, SchemaError, Shape, Type};

pub const MAX_TICK_RATE: f64 = 1000.0;
/// How far from zero a position may be on each axis. Squared distances then stay finite in an f32.
pub const MAX_POSITION: f64 = 1e15;
/// How many steps from zero a quantised value may be. Differences then stay exact in an f64.
pub const MAX_STEPS: f64 = (1u64 << 50) as f64;

const MAX_BYTES: usize = 1 << 20;
const MAX_ENTRIES: usize = 1024;
const MAX_NAME_BYTES: usize = 64;
const MAX_DEPTH: usize = 16;
const NO_COLLISION: &str = "contacts and colliders need `collision` in the game's schema";

pub(crate) type Checked = Result<(), SchemaError>;

pub(crate) fn require(holds: bool, place: &str, rule: impl std::fmt::Display) -> Checked {
    if holds { Ok(()) } else { Err(SchemaError(format!("{place}: {rule}"))) }
}

fn within<T>(place: &str, result: crate::Result<T>) -> Result<T, SchemaError> {
    result.map_err(|error| SchemaError(format!("{place}: {error}")))
}

impl Schema {
    /// Checks the rules of `docs/schema.md`. Parsing does this too.
    pub fn validate(&self) -> Checked {
        names("name", [&self.name])?;
        require(self.tick_rate <= MAX_TICK_RATE, "tick_rate", format_args!("the most is {MAX_TICK_RATE}"))?;
        require(self.rate() >= 0.01, "tick_rate", "the least is 0.01")?;
        require(matches!(self.dimensions, 2 | 3), "dimensions", "it must be 2 or 3")?;
        if let Some(interest) = &self.interest {
            let sized = interest.cell_size.is_none_or(|size| (1e-6..=MAX_POSITION).contains(&size.into()));
            require(sized, "interest.cell_size", "it must be from 1e-6 to 1e15")?;
            let flat = interest.shape == Shape::Ground && self.dimensions == 2;
            require(!flat, "interest.shape", "\"ground\" is for games with 3 dimensions")?;
        }
        names("mods", &self.mods)?;
        names_of(&self.mods, "settings", self.settings.iter().flatten())?;
        if let Some(rooms) = &self.rooms {
            require(rooms.seats != Some(0), "rooms.seats", "the least is 1")?;
            names("rooms.client_settings", &rooms.client_settings)?;
            for key in &rooms.client_settings {
                let is_known = self.settings.as_ref().is_none_or(|known| known.contains(key));
                require(
                    is_known,
                    "rooms.client_settings",
                    format_args!("{key} isn't one of the game's settings"),
                )?;
            }
        }
        entries_of(&self.mods, "kinds", &self.kinds)?;
        entries_of(&self.mods, "commands", &self.commands)?;
        entries_of(&self.mods, "events", &self.events)?;
        entries_of(&self.mods, "data", &self.data)?;
        entries_of(&self.mods, "timers", &self.timers)?;

        if let Some(collision) = &self.collision {
            names("collision.layers", &collision.layers)?;
            within("collision", collision.check(self.dimensions))?;
        }
        self.map.iter().try_for_each(|roles| check_map_roles(self, roles))?;
        self.kinds.iter().try_for_each(|kind| check_kind(self, kind))?;
        // A mod's bodies are checked in its room's schema, which has the game's layers.
        if self.as_mod.is_none() {
            require(self.collision.is_some() || !self.wants(Hook::OnContacts), "hooks", NO_COLLISION)?;
            self.kinds.iter().try_for_each(|kind| check_body(self, kind))?;
        }
        names("signals", self.signals.iter().map(|signal| &signal.name))?;
        for signal in &self.signals {
            let place = format!("signal {}", signal.name);
            names(&place, &signal.of).and_then(|()| payload(&place, &signal.ty))?;
        }
        entries_of(&[], "requests", &self.requests)?;
        for request in &self.requests {
            let place = format!("request {}", request.name);
            require(request.lane == Lane::Ordered, &place, "a request has no lane")?;
            payload(&place, &request.ty)?;
        }
        names("letters", self.letters.iter().map(|letter| &letter.name))?;
        for letter in &self.letters {
            let place = format!("letter {}", letter.name);
            [&letter.ty].into_iter().chain(&letter.reply).try_for_each(|ty| payload(&place, ty))?;
        }
        crate::mods::check(self)?;
        for command in &self.commands {
            let place = format!("command {}", command.name);
            [&command.ty].into_iter().chain(&command.reply).try_for_each(|ty| payload(&place, ty))?;
            within(&place, command.target.as_deref().map(|name| self.kind_id(name)).transpose())?;
            let can_reply = command.reply.is_none() || command.way() != Lane::Unreliable;
            require(can_reply, &place, "an input or an unreliable command can't have a reply")?;
        }
        require(
            self.timers.iter().all(|timer| timer.lane == Lane::Ordered),
            "timers",
            "a timer has no lane",
        )?;
        for kind in self.kinds.iter().filter(|kind| kind.rewind) {
            require(kind.position.is_some(), &format!("kind {}", kind.name), "`rewind` needs a position")?;
        }
        self.events.iter().try_for_each(|event| payload(&format!("event {}", event.name), &event.ty))?;
        self.timers.iter().try_for_each(|timer| payload(&format!("timer {}", timer.name), &timer.ty))?;
        for datum in &self.data {
            let place = format!("world datum {}", datum.name);
            check_type(&place, &datum.ty, 1)?;
            within(&format!("the default of {place}"), datum.initial())?;
        }
        let few = self.migrations.len() <= MAX_ENTRIES;
        require(few, "migrations", format_args!("there are more than {MAX_ENTRIES} entries"))?;
        (self.migrations.iter().enumerate()).try_for_each(|(index, migration)| {
            check_migration(self, &format!("migrations[{index}]"), migration)
        })
    }
}

fn check_map_roles(schema: &Schema, roles: &MapRoles) -> Checked {
    if let Some(name) = &roles.terrain {
        let kind = within("map.terrain", schema.kind_id(name).and_then(|id| schema.kind(id)))?;
        let fits = schema.collision.is_some() && schema.dimensions == 2 && kind.position.is_some();
        require(fits, "map.terrain", "walls need `collision`, 2 dimensions, and a kind with a position")?;
    }
    let Some(name) = &roles.data else { return Ok(()) };
    let datum = within("map.data", schema.data_id(name).and_then(|id| schema.datum(id)))?;
    let expected = "{file: string, version: string, levels: list<string>}";
    require(
        datum.ty.to_string() == expected,
        "map.data",
        format_args!("{name} must have the type {expected}"),
    )
}

fn check_migration(schema: &Schema, place: &str, migration: &Migration) -> Checked {
    let Migration { kind, field, data, timer, ty } = migration;
    [kind, field, data, timer].into_iter().try_for_each(|name| names_of(&schema.mods, place, name))?;
    payload(place, ty)?;
    match (kind, field, data, timer) {
        (Some(kind), Some(_), None, None) => within(place, schema.kind_id(kind)).map(drop),
        (Some(kind), None, None, None) => {
            let rule = format_args!("the game still has the kind {kind}, so name one of its old fields");
            require(schema.kind_id(kind).is_err(), place, rule)?;
            require(
                matches!(ty, Type::Struct(_)),
                place,
                "its type must be a struct of the kind's old fields",
            )
        }
        (None, None, Some(_), None) | (None, None, None, Some(_)) => Ok(()),
        _ => require(false, place, "it needs `kind` and `field`, or one of `kind`, `data` and `timer`"),
    }
}

fn check_kind(schema: &Schema, kind: &Kind) -> Checked {
    let dimensions = schema.dimensions;
    let place = format!("kind {}", kind.name);
    entries(&place, &kind.fields)?;
    let (position, rotation) =
        if dimensions == 2 { (Type::Vec2, Type::F32) } else { (Type::Vec3, Type::Quat) };
    for (role, name, ty) in [("position", &kind.position, position), ("rotation", &kind.rotation, rotation)] {
        let Some(name) = name else { continue };
        let place = format!("the {role} of {place}");
        let field = within(&place, kind.field_id(name).and_then(|id| kind.field(id)))?;
        let rule = format_args!("{name} is {}, and in {dimensions} dimensions it must be {ty}", field.ty);
        require(field.ty == ty, &place, rule)?;
    }
    kind.fields.iter().try_for_each(|field| check_field(schema, kind, field))
}

fn check_body(schema: &Schema, kind: &Kind) -> Checked {
    let place = format!("kind {}", kind.name);
    let involved = kind.has_body() || !kind.contacts.is_empty();
    let Some(collision) = &schema.collision else { return require(!involved, &place, NO_COLLISION) };
    require(kind.position.is_some() || !involved, &place, "to collide, it needs a position")?;
    require(
        kind.colliders.len() <= MAX_COLLIDERS,
        &place,
        format_args!("it may have {MAX_COLLIDERS} colliders"),
    )?;
    for (number, collider) in kind.colliders.iter().enumerate() {
        within(&format!("collider {number} of {place}"), collider.check(collision, schema.dimensions))?;
    }
    let has_scenery = kind.colliders.iter().any(|collider| collider.shape.is_scenery());
    within(&format!("the body of {place}"), kind.body.unwrap_or_default().check(has_scenery))
}

fn check_field(schema: &Schema, kind: &Kind, field: &Field) -> Checked {
    let place = format!("{}.{}", kind.name, field.name);
    check_type(&place, &field.ty, 1)?;
    if let Some(step) = field.step {
        require(field.ty.components() > 0, &place, "only floats, vectors and quat can have a step")?;
        require((1e-15..=1e15).contains(&step), &place, "the step must be from 1e-15 to 1e15")?;
    }
    let place = format!("the default of {place}");
    let initial = within(&place, field.initial())?;
    if let Some(bound) = schema.bound(kind, field) {
        let vector = initial.as_vector().unwrap_or_default().iter().map(|&x| f64::from(x));
        let near = vector.chain(initial.as_float()).all(|x| x.abs() <= bound);
        require(near, &place, format_args!("it must be within {bound:e} of zero"))?;
    }
    Ok(())
}

impl Schema {
    /// How far from zero a field's components may be, if it has a step or is the position, or the rotation
    /// in a game with collision.
    pub fn bound(&self, kind: &Kind, field: &Field) -> Option<f64> {
        let is = |role: &Option<String>| role.as_ref() == Some(&field.name);
        let pose = match self.collision {
            Some(_) => (is(&kind.position) || is(&kind.rotation)).then_some(collision::MAX_POSITION),
            None => is(&kind.position).then_some(MAX_POSITION),
        };
        pose.into_iter().chain(field.step.map(|step| step * MAX_STEPS)).reduce(f64::min)
    }
}

fn payload(place: &str, ty: &Type) -> Checked {
    if *ty == Type::default() { Ok(()) } else { check_type(place, ty, 1) }
}

fn check_type(place: &str, ty: &Type, depth: usize) -> Checked {
    require(depth <= MAX_DEPTH, place, format_args!("types nest at most {MAX_DEPTH} deep"))?;
    match ty {
        Type::Enum(cases) => {
            require(!cases.is_empty(), place, "an enum needs a case")?;
            names(place, cases)
        }
        Type::Option(inner) => {
            require(!matches!(**inner, Type::Option(_)), place, "an option can't directly hold an option")?;
            check_type(place, inner, depth + 1)
        }
        Type::List(inner) => check_type(place, inner, depth + 1),
        Type::Map(key, value) => {
            let plain = key.range().is_some() || matches!(**key, Type::Bool | Type::String);
            require(plain, place, format_args!("{} can't be the key of a map", key.name()))?;
            check_type(place, key, depth + 1)?;
            check_type(place, value, depth + 1)
        }
        Type::Struct(members) => {
            // Every item of a list then takes a byte, so no short message stands for a huge value.
            require(
                !members.is_empty(),
                place,
                "only a whole command, event or timer may be an empty struct",
            )?;
            entries(place, members)?;
            members.iter().try_for_each(|member| check_type(place, &member.ty, depth + 1))
        }
        _ => Ok(()),
    }
}

fn entries(place: &str, entries: &[impl Named]) -> Checked {
    entries_of(&[], place, entries)
}

fn entries_of(mods: &[String], place: &str, entries: &[impl Named]) -> Checked {
    names_of(mods, place, entries.iter().map(Named::name))?;
    names_of(mods, &format!("`was` in {place}"), entries.iter().flat_map(Named::was))
}

fn names<'a>(place: &str, names: impl IntoIterator<Item = &'a String>) -> Checked {
    names_of(&[], place, names)
}

/// A name may have that of one of `mods` before it.
fn names_of<'a>(mods: &[String], place: &str, names: impl IntoIterator<Item = &'a String>) -> Checked {
    let mut seen = HashSet::new();
    for whole in names {
        let of_mod = whole.split_once(':').filter(|(owner, _)| mods.iter().any(|name| name == owner));
        let name = of_mod.map_or(whole.as_str(), |(_, name)| name);
        require(
            name.len() <= MAX_NAME_BYTES,
            place,
            format_args!("a name has at most {MAX_NAME_BYTES} bytes"),
        )?;
        let spelled = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
        let rule = "start with an ASCII letter or `_`, and go on with letters, digits, `_` or `-`";
        require(spelled, place, format_args!("the name {name:?} must {rule}"))?;
        require(seen.insert(whole), place, format_args!("the name {name:?} is used twice"))?;
        require(seen.len() <= MAX_ENTRIES, place, format_args!("there are more than {MAX_ENTRIES} entries"))?;
    }
    Ok(())
}

pub(crate) fn size(text: &str) -> Checked {
    require(text.len() <= MAX_BYTES, "the schema", format_args!("it has more than {MAX_BYTES} bytes"))
}

/// `known` is `given` after a round trip, so it has exactly the keys that mean something.
pub(crate) fn no_unknown_keys(given: &Json, known: &Json, place: &str) -> Checked {
    match (given, known) {
        (Json::Object(given), Json::Object(known)) => given.iter().try_for_each(|(key, value)| {
            let place = format!("{place}{}{}", if place.is_empty() { "" } else { "." }, key.escape_debug());
            let Some(known) = known.get(key) else {
                let keys: Vec<_> = known.keys().map(String::as_str).collect();
                return require(false, &place, format_args!("unknown key; the keys are {}", keys.join(", ")));
            };
            no_unknown_keys(value, known, &place)
        }),
        (Json::Array(given), Json::Array(known)) => (given.iter().zip(known).enumerate())
            .try_for_each(|(i, (given, known))| no_unknown_keys(given, known, &format!("{place}[{i}]"))),
        _ => Ok(()),
    }
}
