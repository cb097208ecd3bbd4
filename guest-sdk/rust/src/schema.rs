//! Writes the JSON of `docs/schema.md` from what the macros found.

use crate::declare::Declared;
use crate::entity::{Float, Rotation, TakesFieldOptions};
use crate::handler::Reply;
use crate::json::Json;
use crate::migration::Old;
use crate::{
    Body, Collider, Collision, Command, CurrentMap, Data, Entity, Event, Players, Rooms, Signal, Terrain,
    Timer, Value,
};

pub struct GameSchema {
    pub name: &'static str,
    pub tick_rate: Option<f64>,
    /// When it isn't given, the kinds' positions decide.
    pub dimensions: Option<u8>,
    pub hooks: &'static [&'static str],
    pub interest: Option<InterestSchema>,
    pub collision: Option<Collision>,
    pub maps: bool,
    pub settings: Option<&'static [&'static str]>,
    pub rooms: Option<Rooms>,
    pub players: Option<Players>,
    pub kinds: Vec<KindSchema>,
    pub commands: Vec<Json>,
    pub events: Vec<Json>,
    pub data: Vec<Json>,
    pub timers: Vec<Json>,
    pub migrations: Vec<Json>,
    pub signals: Vec<Json>,
    pub requests: Vec<Json>,
    pub letters: Vec<Json>,
    /// What a mod asks for, or what a game grants.
    pub grants: &'static [&'static str],
    pub is_mod: bool,
}

pub struct InterestSchema {
    pub cell_size: Option<f64>,
    pub shape: Option<&'static str>,
}

pub struct KindSchema {
    pub name: &'static str,
    pub was: &'static [&'static str],
    pub of: Option<&'static str>,
    pub flags: &'static [(&'static str, bool)],
    /// The field's name, and its number of dimensions.
    pub position: Option<(&'static str, u8)>,
    pub rotation: Option<&'static str>,
    pub fields: Vec<Json>,
    pub body: Option<Body>,
    pub colliders: Vec<Collider>,
    pub contacts: &'static [&'static str],
}

pub struct FieldSchema {
    pub name: &'static str,
    pub was: &'static [&'static str],
    pub sync: Option<&'static str>,
    pub audience: Option<&'static str>,
    pub step: Option<f64>,
}

impl GameSchema {
    pub fn describe(mut self) -> String {
        let dimensions = self.dimensions.or(self.kinds.iter().find_map(|kind| Some(kind.position?.1)));
        let map = self.maps.then(|| {
            let has_walls = self.collision.is_some() && dimensions != Some(3);
            self.kinds.extend(has_walls.then(Terrain::schema));
            self.data.push(data_schema::<CurrentMap>());
            Json::object(vec![
                ("terrain", has_walls.then(|| Json::string(Terrain::KIND_NAME))),
                ("data", Some(Json::string(CurrentMap::name().text))),
            ])
        });
        let interest = self.interest.map(|InterestSchema { cell_size, shape }| {
            Json::object(vec![
                ("cell_size", cell_size.and_then(Json::float)),
                ("shape", shape.map(Json::string)),
            ])
        });
        let json = Json::object(vec![
            ("name", Some(Json::string(self.name))),
            ("tick_rate", self.tick_rate.map(Json::literal)),
            ("dimensions", dimensions.map(Json::literal)),
            ("hooks", Some(Json::strings(self.hooks))),
            ("interest", interest),
            ("collision", self.collision.map(|collision| collision.to_json())),
            ("map", map),
            ("settings", self.settings.map(Json::strings)),
            ("rooms", self.rooms.map(Rooms::into_json)),
            ("players", self.players.map(Players::into_json)),
            ("kinds", Some(Json::array(self.kinds.into_iter().map(KindSchema::into_json).collect()))),
            ("commands", Some(Json::array(self.commands))),
            ("events", Some(Json::array(self.events))),
            ("data", Some(Json::array(self.data))),
            ("timers", Some(Json::array(self.timers))),
            ("migrations", (!self.migrations.is_empty()).then(|| Json::array(self.migrations))),
            ("signals", (!self.signals.is_empty()).then(|| Json::array(self.signals))),
            ("requests", (!self.requests.is_empty()).then(|| Json::array(self.requests))),
            ("letters", (!self.letters.is_empty()).then(|| Json::array(self.letters))),
            ("grants", (!self.is_mod && !self.grants.is_empty()).then(|| Json::strings(self.grants))),
            ("mod", self.is_mod.then(|| Json::tagged("asks", Json::strings(self.grants)))),
        ]);
        json.to_string()
    }
}

impl KindSchema {
    fn into_json(self) -> Json {
        let mut keys = vec![
            ("position", self.position.map(|(field, _)| Json::string(field))),
            ("rotation", self.rotation.map(Json::string)),
            ("of", self.of.map(Json::string)),
        ];
        keys.extend(self.flags.iter().map(|&(key, value)| (key, Some(Json::literal(value)))));
        let colliders: Vec<_> = self.colliders.into_iter().map(Collider::into_json).collect();
        keys.push(("body", self.body.map(Body::into_json)));
        keys.push(("colliders", (!colliders.is_empty()).then(|| Json::array(colliders))));
        keys.push(("contacts", (!self.contacts.is_empty()).then(|| Json::strings(self.contacts))));
        keys.push(("fields", Some(Json::array(self.fields))));
        named(self.name, self.was, keys)
    }
}

impl FieldSchema {
    pub fn with_default<V: Value>(self, default: &V) -> Json {
        let keys = vec![
            ("type", Some(V::schema())),
            ("sync", self.sync.map(Json::string)),
            ("audience", self.audience.map(Json::string)),
            ("step", self.step.and_then(Json::float)),
            ("default", unless_zero(default)),
        ];
        named(self.name, self.was, keys)
    }
}

/// Compiles only for a type that may have a `step`.
pub fn require_float<V: Float>() {}

/// Compiles only for a type that may be a rotation.
pub fn require_rotation<V: Rotation>() {}

/// Compiles only for a type whose fields may have options other than `was`.
pub fn require_entity<T: TakesFieldOptions>() {}

pub fn struct_schema(members: Vec<Json>) -> Json {
    Json::tagged("struct", Json::array(members))
}

pub fn member_schema(name: &str, was: &[&str], schema: Json) -> Json {
    named(name, was, vec![("type", Some(schema))])
}

pub fn command_schema<C: Command, R: Reply>(target: Option<&str>) -> Json {
    let keys =
        vec![("target", target.map(Json::string)), ("type", Some(C::schema())), ("reply", R::reply_schema())];
    declared::<C, _>(keys)
}

pub fn event_schema<E: Event>() -> Json {
    declared::<E, _>(vec![("type", Some(E::schema()))])
}

pub fn data_schema<D: Data>() -> Json {
    let default = unless_zero(&D::default());
    declared::<D, _>(vec![
        ("type", Some(D::schema())),
        ("sync", D::SYNC.map(Json::string)),
        ("default", default),
    ])
}

pub fn timer_schema<T: Timer>() -> Json {
    declared::<T, _>(vec![("type", Some(T::schema()))])
}

pub fn signal_schema<S: Signal>(hears: bool) -> Json {
    declared::<S, _>(vec![("type", Some(S::schema())), ("hears", Some(Json::literal(hears)))])
}

pub fn request_schema<R: crate::Request>() -> Json {
    declared::<R, _>(vec![("type", Some(R::schema()))])
}

pub fn letter_schema<L: crate::Letter, R: Reply>(hears: bool) -> Json {
    let hears = ("hears", Some(Json::literal(hears)));
    declared::<L, _>(vec![("type", Some(L::schema())), ("reply", R::reply_schema()), hears])
}

/// `sort` is the key that takes `name`. Only a field also has a `kind`.
pub fn migration_schema<V: Old>(kind: Option<&str>, sort: &str, name: &str) -> Json {
    let kind = kind.map(Json::string);
    Json::object(vec![("kind", kind), (sort, Some(Json::string(name))), ("type", Some(V::schema()))])
}

fn declared<D: Declared<Role>, Role>(mut keys: Vec<(&str, Option<Json>)>) -> Json {
    keys.extend([("lane", D::LANE.map(Json::string)), ("input", D::INPUT.then(|| Json::literal(true)))]);
    keys.push(("of", D::OF.map(Json::string)));
    named(D::name().text, D::WAS, keys)
}

fn named(name: &str, was: &[&str], keys: Vec<(&str, Option<Json>)>) -> Json {
    let names = [("name", Some(Json::string(name))), ("was", (!was.is_empty()).then(|| Json::strings(was)))];
    Json::object(names.into_iter().chain(keys).collect())
}

/// Zero, empty, none and the first case need no mention, and are all encoded as zeros.
fn unless_zero<V: Value<Role>, Role>(default: &V) -> Option<Json> {
    let mut bytes = Vec::new();
    default.encode(&mut bytes);
    if bytes.iter().all(|&byte| byte == 0) { None } else { default.to_json() }
}
