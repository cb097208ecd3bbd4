//! What a game declares. `docs/schema.md` describes each key.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::collision::{Body, Collider, Collision, Phase};
use crate::mods::{Grant, Mod};
use crate::{
    CommandId, DataId, ErrorCode, EventId, FieldId, KindId, LetterId, RequestId, Result, SignalId, TimerId,
    Type, Value, validate,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Schema {
    pub name: String,
    #[serde(default)]
    pub tick_rate: f64,
    #[serde(default = "two")]
    pub dimensions: u8,
    #[serde(default)]
    pub hooks: Vec<Hook>,
    pub interest: Option<Interest>,
    pub collision: Option<Collision>,
    pub map: Option<MapRoles>,
    /// The keys that the game reads, or none if it takes any.
    pub settings: Option<Vec<String>>,
    pub rooms: Option<crate::Rooms>,
    #[serde(default)]
    pub players: crate::Players,
    #[serde(default)]
    pub kinds: Vec<Kind>,
    #[serde(default)]
    pub commands: Vec<Command>,
    #[serde(default)]
    pub events: Vec<Message>,
    #[serde(default)]
    pub data: Vec<Datum>,
    #[serde(default)]
    pub timers: Vec<Message>,
    #[serde(default)]
    pub migrations: Vec<Migration>,
    #[serde(default)]
    pub signals: Vec<Signal>,
    /// What a request to the outside may remember until its answer comes.
    #[serde(default)]
    pub requests: Vec<Message>,
    #[serde(default)]
    pub letters: Vec<Letter>,
    /// What a game lets every mod have.
    #[serde(default)]
    pub grants: Vec<Grant>,
    /// Makes it a mod.
    #[serde(rename = "mod")]
    pub as_mod: Option<Mod>,
    /// In a room's schema: the mods whose declarations follow the game's.
    #[serde(default)]
    pub mods: Vec<String>,
}

/// Where the host puts what it makes of a map.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MapRoles {
    /// The kind of the one entity that has the walls.
    pub terrain: Option<String>,
    /// The world datum that tells clients which map it is.
    pub data: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Hook {
    OnFrame,
    OnTickStart,
    OnTick,
    OnTickEnd,
    OnConnect,
    OnDisconnect,
    OnMessage,
    OnDatagram,
    OnAway,
    OnBack,
    OnContacts,
    OnHandOver,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Interest {
    pub cell_size: Option<f32>,
    #[serde(default)]
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Shape {
    #[default]
    Sphere,
    /// Distance ignores `y`.
    Ground,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Kind {
    pub name: String,
    /// Its earlier names.
    #[serde(default)]
    pub was: Vec<String>,
    /// In a mod: `game`, for a kind of the game's. Its fields are then those that the mod uses.
    pub of: Option<String>,
    #[serde(default)]
    pub fields: Vec<Field>,
    pub position: Option<String>,
    pub rotation: Option<String>,
    #[serde(default)]
    pub tick: bool,
    #[serde(default)]
    pub on_spawn: bool,
    #[serde(default)]
    pub on_remove: bool,
    #[serde(default)]
    pub global: bool,
    #[serde(default)]
    pub leaves_with_owner: bool,
    #[serde(default = "yes")]
    pub persistent: bool,
    pub body: Option<Body>,
    #[serde(default)]
    pub colliders: Vec<Collider>,
    /// The phases that `on-contact` is called for.
    #[serde(default)]
    pub contacts: Vec<Phase>,
    /// Whether the host remembers where its entities lately were, for lag compensation.
    #[serde(default)]
    pub rewind: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Field {
    pub name: String,
    /// Its earlier names.
    #[serde(default)]
    pub was: Vec<String>,
    #[serde(rename = "type")]
    pub ty: Type,
    #[serde(default)]
    pub sync: SyncMode,
    #[serde(default)]
    pub audience: Audience,
    pub default: Option<Json>,
    pub step: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SyncMode {
    /// Every change is sent.
    #[default]
    Tick,
    /// Sent only with the full state.
    Once,
    /// Stays on the server.
    Never,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Audience {
    #[default]
    Everyone,
    Owner,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Command {
    pub name: String,
    /// Its earlier names.
    #[serde(default)]
    pub was: Vec<String>,
    #[serde(rename = "type", default)]
    pub ty: Type,
    /// The kind of entity that it is aimed at.
    pub target: Option<String>,
    pub reply: Option<Type>,
    #[serde(default)]
    pub lane: Lane,
    /// A client sends one a tick, numbered, and hears which the game has had. Its lane is then unreliable.
    #[serde(default)]
    pub input: bool,
}

/// How a message travels. A transport with only one way sends them all in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lane {
    #[default]
    Ordered = 0,
    /// It arrives, and waits for no other.
    Unordered = 1,
    /// It arrives at once or never.
    Unreliable = 2,
}

impl Lane {
    /// The most that an unreliable payload may have.
    pub const MAX_UNRELIABLE_BYTES: usize = 1000;

    /// Fails for a payload that is too large for this lane.
    pub fn check(self, bytes: usize) -> Result<()> {
        let most = Self::MAX_UNRELIABLE_BYTES;
        if self == Self::Unreliable && bytes > most {
            let message = format!("an unreliable message has at most {most} bytes, not {bytes}");
            return Err(ErrorCode::QUOTA.because(message));
        }
        Ok(())
    }
}

impl Command {
    /// The lane that it takes.
    pub fn way(&self) -> Lane {
        if self.input { Lane::Unreliable } else { self.lane }
    }
}

/// An event, or a sort of timer or request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Message {
    pub name: String,
    /// Its earlier names.
    #[serde(default)]
    pub was: Vec<String>,
    #[serde(rename = "type", default)]
    pub ty: Type,
    /// Only for an event.
    #[serde(default)]
    pub lane: Lane,
}

/// A named value that belongs to the room.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Datum {
    pub name: String,
    /// Its earlier names.
    #[serde(default)]
    pub was: Vec<String>,
    #[serde(rename = "type", default)]
    pub ty: Type,
    #[serde(default)]
    pub sync: SyncMode,
    pub default: Option<Json>,
    /// In a mod: `game`, for a datum of the game's.
    pub of: Option<String>,
}

/// A message from one module to the others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Signal {
    pub name: String,
    /// `game` or a mod's name, if the signal is another module's.
    pub of: Option<String>,
    #[serde(rename = "type", default)]
    pub ty: Type,
    /// Whether `on-signal` is called for it.
    #[serde(default)]
    pub hears: bool,
}

/// A message between rooms, or from a studio's backend. It travels as JSON, and is known by its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Letter {
    pub name: String,
    #[serde(rename = "type", default)]
    pub ty: Type,
    pub reply: Option<Type>,
    /// Whether `on-letter` is called for it.
    #[serde(default)]
    pub hears: bool,
}

/// Old values that `on-migrate` asks for: of a field, a kind that is gone, a world datum or a timer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Migration {
    pub kind: Option<String>,
    pub field: Option<String>,
    pub data: Option<String>,
    pub timer: Option<String>,
    #[serde(rename = "type", default)]
    pub ty: Type,
}

fn two() -> u8 {
    2
}

fn yes() -> bool {
    true
}

/// Why some JSON isn't a schema. The message starts with the place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SchemaError(pub String);

impl Schema {
    /// Reads a game's schema, in which an unknown key is an error.
    pub fn parse(text: &str) -> Result<Self, SchemaError> {
        let (schema, given) = Self::read(text)?;
        validate::no_unknown_keys(&given, &schema.to_json(), "")?;
        Ok(schema)
    }

    /// Reads a schema from a server, which may know more keys than this version does.
    pub fn parse_leniently(text: &str) -> Result<Self, SchemaError> {
        Ok(Self::read(text)?.0)
    }

    fn read(text: &str) -> Result<(Self, Json), SchemaError> {
        validate::size(text)?;
        let json: Json =
            serde_json::from_str(text).map_err(|e| SchemaError(format!("it isn't JSON: {e}")))?;
        if !json.is_object() {
            return Err(SchemaError("it isn't a JSON object".into()));
        }
        let schema: Self = serde_path_to_error::deserialize(&json).map_err(|e| SchemaError(e.to_string()))?;
        schema.validate()?;
        Ok((schema, json))
    }

    /// The schema with every key present.
    pub fn to_json(&self) -> Json {
        serde_json::to_value(self).unwrap_or_default()
    }

    /// The schema for a welcome, without anything that stays on the server.
    pub fn json_for_clients(&self) -> String {
        let mut public = Self { map: None, ..self.clone() };
        public.data.retain(|datum| datum.sync != SyncMode::Never);
        public.data.iter_mut().for_each(|datum| datum.default = None);
        for kind in &mut public.kinds {
            kind.fields.retain(|field| field.sync != SyncMode::Never);
            kind.fields.iter_mut().for_each(|field| field.default = None);
            for named in [&mut kind.position, &mut kind.rotation] {
                named.take_if(|name| kind.fields.iter().all(|field| &field.name != name));
            }
        }
        let mut json = public.to_json();
        prune(&mut json);
        json.to_string()
    }

    /// Ticks a second.
    pub fn rate(&self) -> f64 {
        if self.tick_rate > 0.0 { self.tick_rate } else { 20.0 }
    }

    pub fn wants(&self, hook: Hook) -> bool {
        self.hooks.contains(&hook)
    }
}

fn prune(json: &mut Json) {
    const PRIVATE: &[&str] = &[
        "hooks",
        "timers",
        "migrations",
        "was",
        "settings",
        "rooms",
        "players",
        "collision",
        "tick",
        "on_spawn",
        "on_remove",
        "leaves_with_owner",
        "persistent",
        "body",
        "colliders",
        "contacts",
        "rewind",
        "signals",
        "requests",
        "letters",
        "grants",
    ];
    match json {
        Json::Object(object) => {
            let is_usual = |key: &str, value: &Json| match key {
                "lane" => value == "ordered",
                "input" => value == false,
                "mods" => value.as_array().is_some_and(Vec::is_empty),
                _ => value.is_null(),
            };
            object.retain(|key, value| !is_usual(key, value) && !PRIVATE.contains(&key.as_str()));
            object.values_mut().for_each(prune);
        }
        Json::Array(items) => items.iter_mut().for_each(prune),
        _ => {}
    }
}

macro_rules! lookups {
    ($($owner:ident.$list:ident: $by_id:ident, $by_name:ident, $id:ident, $item:ty, $what:literal;)*) => {$(
        impl $owner {
            #[doc = concat!("The ", $what, " with this id.")]
            #[inline]
            pub fn $by_id(&self, id: $id) -> Result<&$item> {
                self.$list.get(id.0 as usize).ok_or_else(|| {
                    ErrorCode::UNDECLARED.because(format!("{} has no {} number {id}", self.name, $what))
                })
            }

            #[doc = concat!("The id of the ", $what, " with this name.")]
            pub fn $by_name(&self, name: &str) -> Result<$id> {
                let index = self.$list.iter().position(|item| item.name == name);
                index.map(|index| $id(index as u32)).ok_or_else(|| {
                    let known: Vec<_> = self.$list.iter().take(20).map(|item| item.name.as_str()).collect();
                    let known = if known.is_empty() { "none".into() } else { known.join(", ") };
                    let name: String = name.chars().take(64).collect();
                    ErrorCode::UNDECLARED
                        .because(format!("{} has no {} {name:?}; it has {known}", self.name, $what))
                })
            }
        }
    )*};
}

lookups! {
    Schema.kinds: kind, kind_id, KindId, Kind, "kind";
    Schema.commands: command, command_id, CommandId, Command, "command";
    Schema.events: event, event_id, EventId, Message, "event";
    Schema.data: datum, data_id, DataId, Datum, "world datum";
    Schema.timers: timer, timer_id, TimerId, Message, "timer";
    Schema.signals: signal, signal_id, SignalId, Signal, "signal";
    Schema.requests: request, request_id, RequestId, Message, "request";
    Schema.letters: letter, letter_id, LetterId, Letter, "letter";
    Kind.fields: field, field_id, FieldId, Field, "field";
}

impl Kind {
    /// Whether its entities have a body from the start.
    pub fn has_body(&self) -> bool {
        self.body.is_some() || !self.colliders.is_empty()
    }
}

impl Field {
    /// What the field holds in a new entity.
    pub fn initial(&self) -> Result<Value> {
        initial(&self.ty, self.default.as_ref())
    }
}

impl Datum {
    /// What the datum holds in a fresh room.
    pub fn initial(&self) -> Result<Value> {
        initial(&self.ty, self.default.as_ref())
    }
}

fn initial(ty: &Type, default: Option<&Json>) -> Result<Value> {
    default.map_or_else(|| Ok(ty.zero()), |json| ty.parse_json(json))
}
