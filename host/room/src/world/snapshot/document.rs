//! What a save and an export both hold as JSON: all but the entities. `docs/saving.md` describes each key.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use tickhost_physics::{BodyKey, Contact, Motion, Side, Vector};
use tickhost_schema::collision::{Body, Collider};
use tickhost_schema::{EntityId, Schema, SessionId, Type, Value};
use tickhost_wire::{ClientMessage, Handled, Hello, User};

use super::requests::RequestEntry;
use super::{Rows, Snapshot, SnapshotError, VERSION};
use crate::outside::check_topic;
use crate::registry::Blob;
use crate::world::collision::{BodyCopy, Open, PhysicsCopy};
use crate::world::ground::GroundCopy;
use crate::world::interest::MAX_GROUPS;
use crate::world::letters::MAX_TOPICS;
use crate::world::listing::{Listing, check_label};
use crate::world::timers::Timer;
use crate::world::{Away, Counters, Session, Sight, Standing};

type Result<T> = std::result::Result<T, SnapshotError>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Document {
    format: u64,
    tick: u64,
    time_ns: u64,
    dt_ns: u64,
    utc_ms: u64,
    next_entity: u64,
    next_session: u64,
    next_timer: u64,
    /// In hexadecimal, since many tools round large numbers.
    random: String,
    reserved: Vec<EntityId>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    in_transit: bool,
    #[serde(default)]
    locked: bool,
    #[serde(default)]
    labels: BTreeMap<String, String>,
    #[serde(default)]
    topics: BTreeSet<String>,
    data: BTreeMap<String, Json>,
    /// Empty in a save, whose columns follow.
    pub entities: Vec<super::json::Entity>,
    timers: Vec<TimerEntry>,
    #[serde(default)]
    requests: Vec<RequestEntry>,
    sessions: Vec<SessionEntry>,
    bodies: Vec<BodyEntry>,
    motions: Vec<MotionEntry>,
    contacts: Vec<ContactEntry>,
    #[serde(default)]
    map: Option<GroundCopy>,
    schema: Arc<Schema>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct TimerEntry {
    handle: u64,
    timer: String,
    entity: EntityId,
    due_ns: u64,
    interval_ns: u64,
    payload: Json,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SessionEntry {
    id: SessionId,
    name: String,
    token: String,
    parameters: Vec<(String, String)>,
    /// The id, and the claims as JSON text.
    user: Option<(String, String)>,
    held_since_ns: Option<u64>,
    sight: Sight,
    groups: Vec<u32>,
    /// In hexadecimal.
    #[serde(default)]
    key: Option<String>,
    #[serde(default)]
    checksums: bool,
    #[serde(default)]
    away_since_tick: Option<u64>,
    /// Every number up to the first, and then single ones.
    #[serde(default)]
    handled: Vec<u64>,
    #[serde(default)]
    budget: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct BodyEntry {
    entity: EntityId,
    body: Body,
    colliders: Vec<(u8, Arc<Collider>)>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct MotionEntry {
    entity: EntityId,
    velocity: Vector,
    spin: Vector,
    origin: Vector,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ContactEntry {
    entities: [EntityId; 2],
    kinds: [String; 2],
    colliders: [u8; 2],
    trigger: bool,
    normal: Vector,
    point: Vector,
}

fn nanos(time: Duration) -> u64 {
    time.as_nanos().try_into().unwrap_or(u64::MAX)
}

fn to_json(ty: &Type, encoded: &[u8]) -> Json {
    ty.to_json(&Value::Encoded(encoded.to_vec()))
}

fn from_json(ty: &Type, json: &Json, place: &str) -> Result<Blob> {
    Ok(ty.parse_json(json).and_then(|value| ty.encoded(&value)).map_err(|error| error.at(place))?.into())
}

fn require(holds: bool, rule: impl std::fmt::Display) -> Result<()> {
    if holds { Ok(()) } else { Err(SnapshotError::Invalid(rule.to_string())) }
}

impl Document {
    pub fn of(snapshot: &Snapshot) -> Self {
        let Snapshot { schema, counters, physics, .. } = snapshot;
        let data = schema.data.iter().zip(&snapshot.data);
        let timers = snapshot.timers.iter().map(|(handle, timer)| {
            let declared = &schema.timers[timer.sort.0 as usize];
            TimerEntry {
                handle: *handle,
                timer: declared.name.clone(),
                entity: timer.entity,
                due_ns: nanos(timer.due),
                interval_ns: nanos(timer.interval),
                payload: to_json(&declared.ty, &timer.payload),
            }
        });
        let bodies = physics.bodies.iter().map(|(entity, body)| {
            let (body, colliders) = body.parts();
            BodyEntry { entity: *entity, body, colliders }
        });
        let motions = (physics.motions.iter()).map(|&(entity, Motion { velocity, spin, origin })| {
            MotionEntry { entity, velocity, spin, origin }
        });
        let mut document = Self {
            format: VERSION,
            tick: snapshot.tick,
            time_ns: nanos(snapshot.time),
            dt_ns: nanos(snapshot.dt),
            utc_ms: snapshot.utc_ms,
            next_entity: counters.next_entity,
            next_session: snapshot.next_session,
            next_timer: counters.next_timer,
            random: counters.random.state().iter().map(|byte| format!("{byte:02x}")).collect(),
            reserved: snapshot.reserved.clone(),
            in_transit: snapshot.in_transit,
            locked: snapshot.listing.locked,
            labels: snapshot.listing.labels.clone(),
            data: data.map(|(datum, encoded)| (datum.name.clone(), to_json(&datum.ty, encoded))).collect(),
            topics: snapshot.listing.topics.clone(),
            requests: snapshot
                .requests
                .iter()
                .map(|(handle, it)| RequestEntry::of(*handle, it, schema))
                .collect(),
            entities: Vec::new(),
            timers: timers.collect(),
            sessions: snapshot.sessions.iter().map(|(&id, session)| SessionEntry::of(id, session)).collect(),
            bodies: bodies.collect(),
            motions: motions.collect(),
            contacts: physics.open.iter().map(|open| ContactEntry::of(open, schema)).collect(),
            map: snapshot.ground.clone(),
            schema: schema.clone(),
        };
        document.bodies.sort_unstable_by_key(|body| body.entity);
        document.motions.sort_unstable_by_key(|motion| motion.entity);
        document
    }

    pub fn parse(json: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            format: u64,
        }
        let invalid = |error: &dyn std::fmt::Display| SnapshotError::Invalid(error.to_string());
        match serde_json::from_slice(json).map_err(|error| invalid(&error))? {
            Head { format: VERSION } => {}
            Head { format } => return Err(SnapshotError::Version(format)),
        }
        let document: Self =
            serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_slice(json))
                .map_err(|error| invalid(&error))?;
        document.schema.validate().map_err(|error| invalid(&format_args!("schema: {error}")))?;
        Ok(document)
    }

    /// `fill` adds the entities.
    pub fn into_snapshot(self, fill: impl FnOnce(&Schema, &mut [Rows]) -> Result<()>) -> Result<Snapshot> {
        let schema = self.schema;
        (self.labels.iter().enumerate())
            .try_for_each(|(index, (key, value))| check_label(key, value, index))?;
        require(self.topics.len() <= MAX_TOPICS, format_args!("a room has at most {MAX_TOPICS} topics"))?;
        self.topics.iter().try_for_each(|topic| check_topic(topic))?;
        let requests = self.requests.into_iter().map(|entry| Ok(entry.into_waiting(&schema)?));
        self.data.keys().try_for_each(|name| schema.data_id(name).map(drop))?;
        let data = schema.data.iter().map(|datum| match self.data.get(&datum.name) {
            Some(json) => from_json(&datum.ty, json, &datum.name),
            None => Ok(datum.ty.encoded(&datum.initial()?)?.into()),
        });
        let timers = self.timers.into_iter().map(|entry| {
            let sort = schema.timer_id(&entry.timer)?;
            let payload = from_json(&schema.timer(sort)?.ty, &entry.payload, &entry.timer)?;
            let [due, interval] = [entry.due_ns, entry.interval_ns].map(Duration::from_nanos);
            Ok((entry.handle, Timer { sort, due, interval, entity: entry.entity, payload }))
        });
        let bodies = self.bodies.into_iter().map(|it| (it.entity, BodyCopy::Declared(it.body, it.colliders)));
        let motions = (self.motions.into_iter()).map(|MotionEntry { entity, velocity, spin, origin }| {
            (entity, Motion { velocity, spin, origin })
        });
        let open = self.contacts.into_iter().map(|entry| entry.into_open(&schema)).collect::<Result<_>>()?;
        let (next_entity, next_timer) = (self.next_entity, self.next_timer);
        let mut snapshot = Snapshot {
            tick: self.tick,
            time: Duration::from_nanos(self.time_ns),
            dt: Duration::from_nanos(self.dt_ns),
            utc_ms: self.utc_ms,
            counters: Counters { next_entity, next_timer, state_bytes: 0, random: generator(&self.random)? },
            next_session: self.next_session,
            reserved: self.reserved,
            in_transit: self.in_transit,
            listing: Listing { locked: self.locked, ended: false, labels: self.labels, topics: self.topics }
                .into(),
            tables: schema.kinds.iter().map(|kind| Rows::new(&schema, kind)).collect(),
            handle_count: 0,
            data: data.collect::<Result<_>>()?,
            timers: timers.collect::<Result<_>>()?,
            requests: requests.collect::<Result<_>>()?,
            sessions: self.sessions.into_iter().map(SessionEntry::into_session).collect::<Result<_>>()?,
            physics: PhysicsCopy { bodies: bodies.collect(), motions: motions.collect(), open },
            ground: self.map,
            schema: schema.clone(),
        };
        fill(&schema, &mut snapshot.tables)?;
        snapshot.renumber();
        snapshot.check_ids().map(|()| snapshot)
    }
}

fn generator(hex: &str) -> Result<Xoshiro256PlusPlus> {
    let bytes = hex.as_bytes().chunks(2).map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok());
    let state = bytes.collect::<Option<Vec<_>>>().and_then(|bytes| bytes.try_into().ok());
    let error = || SnapshotError::Invalid("random: it must be 64 hexadecimal digits".into());
    state.map(Xoshiro256PlusPlus::from_seed).ok_or_else(error)
}

impl SessionEntry {
    fn of(id: SessionId, session: &Session) -> Self {
        let Hello { name, token, parameters, user, key, checksums, .. } = (*session.hello).clone();
        let held_since_ns =
            if let Standing::Held(since) = session.standing { Some(nanos(since)) } else { None };
        Self {
            id,
            name,
            token,
            parameters,
            user: user.map(|user| (user.id, user.claims)),
            held_since_ns,
            sight: session.sight,
            groups: session.groups.to_vec(),
            key: key.map(|key| format!("{:032x}", u128::from_be_bytes(key))),
            checksums,
            away_since_tick: session.away.map(|away| away.tick),
            handled: [session.handled.floor()].into_iter().chain(session.handled.above()).collect(),
            budget: session.budget,
        }
    }

    fn into_session(mut self) -> Result<(SessionId, Session)> {
        let mut hello = Hello::new(self.name).with_token(self.token);
        (hello.parameters, hello.user) =
            (self.parameters, self.user.map(|(id, claims)| User::new(id, claims)));
        let fits = ClientMessage::decode(&hello.encode()).is_ok() && self.groups.len() <= MAX_GROUPS;
        require(fits, format_args!("session {} has too large a hello, or too many groups", self.id))?;
        self.groups.sort_unstable();
        let key = self.key.map(|hex| u128::from_str_radix(&hex, 16).map(u128::to_be_bytes)).transpose();
        let wrong_key =
            |_| SnapshotError::Invalid(format!("the key of session {} isn't hexadecimal", self.id));
        (hello.key, hello.checksums) = (key.map_err(wrong_key)?, self.checksums);
        let standing =
            self.held_since_ns.map_or(Standing::Joined, |ns| Standing::Held(Duration::from_nanos(ns)));
        let mut handled = self.handled.into_iter();
        let session = Session {
            groups: self.groups.into(),
            away: self.away_since_tick.map(|tick| Away { since_utc_ms: 0, tick }),
            handled: Handled::new(handled.next().unwrap_or(0), handled).into(),
            budget: self.budget,
            ..Session::new(hello, standing, self.sight)
        };
        Ok((self.id, session))
    }
}

/// An open contact serves only to tell an enter from a stay, and for its exit, which has no depth.
impl ContactEntry {
    fn of(Open { contact, kinds }: &Open, schema: &Schema) -> Self {
        Self {
            entities: contact.sides.map(|side| side.entity),
            kinds: kinds.map(|kind| schema.kinds[kind.0 as usize].name.clone()),
            colliders: contact.sides.map(|side| side.collider),
            trigger: contact.trigger,
            normal: contact.normal,
            point: contact.point,
        }
    }

    fn into_open(self, schema: &Schema) -> Result<Open> {
        let Self { entities, kinds: [a, b], colliders, trigger, normal, point } = self;
        let sides =
            [0, 1].map(|side| Side { entity: entities[side], collider: colliders[side], key: BodyKey(0) });
        let contact = Contact { sides, normal, point, depth: 0.0, impulse: 0.0, trigger };
        Ok(Open { contact, kinds: [schema.kind_id(&a)?, schema.kind_id(&b)?] })
    }
}

impl Snapshot {
    /// Values are checked as they are read, and limits when a world is built. This leaves what refers to what.
    fn check_ids(&self) -> Result<()> {
        let Counters { next_entity, next_timer, .. } = self.counters;
        for (name, n) in
            [("next_entity", next_entity), ("next_timer", next_timer), ("next_session", self.next_session)]
        {
            require((1..=EntityId::MAX.0 + 1).contains(&n), format_args!("{name} must be from 1 to 2^53"))?;
        }
        require(self.tick <= EntityId::MAX.0, "tick must be below 2^53")?;
        let mut entities = HashSet::default();
        for row in self.tables.iter().flat_map(|table| &table.rows) {
            let (id, owner) = (row.id, row.owner);
            require(
                (1..next_entity).contains(&id.0),
                format_args!("entity {id} isn't from 1 to below next_entity"),
            )?;
            require(entities.insert(id), format_args!("entity {id} is there twice"))?;
            let has_owner = owner == SessionId::NONE || self.sessions.contains_key(&owner);
            require(
                has_owner,
                format_args!("the owner of entity {id} is session {owner}, which isn't there"),
            )?;
        }
        for id in &self.reserved {
            let is_free = (1..next_entity).contains(&id.0) && !entities.contains(id);
            require(is_free, format_args!("the reserved id {id} is in use, or isn't below next_entity"))?;
        }
        for id in self.sessions.keys() {
            let rule = format_args!("session {id} isn't from 1 to below next_session");
            require((1..self.next_session).contains(&id.0), rule)?;
        }
        let mut handles = HashSet::default();
        for (handle, Timer { entity, .. }) in &self.timers {
            let is_own = *handle < next_timer && handles.insert(handle);
            require(is_own, format_args!("timer {handle} is there twice, or isn't below next_timer"))?;
            let has_entity = *entity == EntityId::NONE || entities.contains(entity);
            require(has_entity, format_args!("timer {handle} is on entity {entity}, which isn't there"))?;
        }
        for (handle, _) in &self.requests {
            let is_own = *handle < next_timer && handles.insert(handle);
            require(is_own, format_args!("request {handle} is there twice, or isn't below next_timer"))?;
        }
        Ok(())
    }
}
