//! The state of a room, and everything that a game can do to it. Each file here is one interface of
//! `wit/host.wit`, which documents the calls in full.

mod collision;
mod columns;
mod commit;
mod data;
mod entities;
mod events;
mod generations;
mod ground;
mod inspection;
mod interest;
mod journal;
mod letters;
mod lifecycle;
mod listing;
mod log;
mod modules;
mod presence;
mod requests;
mod rewind;
mod sessions;
mod snapshot;
mod timers;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use collision::Physics;
pub use collision::{ContactReport, Found, Outline, Slide};
pub(crate) use events::{MAX_EARLY_VALUES, Outbox, Recipients, brief};
pub(crate) use generations::Generations;
pub use ground::{MapPlan, Walls};
pub use interest::Sight;
use journal::Journal;
pub use listing::Listing;
pub use log::{Level, LogLine, printable};
pub(crate) use modules::Signal;
pub(crate) use presence::{Away, Pace};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
pub use requests::FollowUp;
pub(crate) use sessions::{Session, Standing};
pub(crate) use snapshot::Rebuilt;
pub use snapshot::{NextIds, Snapshot, SnapshotError};
use tickhost_maps::Maps;
use tickhost_schema::{EntityId, LetterId, Result, Schema, SessionId, Value};
use xxhash_rust::xxh3::Xxh3;

use crate::registry::{Blob, Place, Registry, Table};
use crate::replication::Replication;
use crate::{Limits, RoomConfig};

/// A room's entities, sessions, world data, timers and clock.
///
/// A call that returns an error has changed nothing. Calls on one entity take constant time.
pub struct World {
    schema: Arc<Schema>,
    settings: BTreeMap<String, String>,
    pub(crate) limits: Limits,

    tick: u64,
    time: Duration,
    dt: Duration,
    utc_ms: u64,

    pub(crate) registry: Registry,
    reserved: BTreeSet<EntityId>,
    pub(crate) sessions: BTreeMap<SessionId, Session>,
    pub(crate) data: Vec<Blob>,
    timers: timers::Timers,
    requests: requests::Requests,
    physics: Option<Box<Physics>>,
    maps: Arc<Maps>,
    ground: Option<Box<ground::Ground>>,
    listing: Arc<Listing>,
    counters: Counters,
    /// Above the id of every session that has asked to join.
    pub(crate) next_session: u64,
    pub(crate) generations: Generations,
    pub(crate) life: presence::Life,
    history: rewind::History,
    /// In the tick of a swap, what the last game left for this one.
    pub(crate) handover: Option<Blob>,
    /// In the `on-connect` of a session from another room, what it brings.
    pub(crate) arrival: Option<(LetterId, Value)>,

    modules: modules::Modules,
    journal: Journal,
    pub(crate) outbox: Outbox,
    pub(crate) pending: Pending,
    log: log::Log,
    pub(crate) replication: Replication,
}

/// State that is small enough to roll back by copying.
#[derive(Clone)]
struct Counters {
    next_entity: u64,
    next_timer: u64,
    state_bytes: usize,
    random: Xoshiro256PlusPlus,
}

/// What waits for a hook, which can run only when the current one has returned.
#[derive(Default)]
pub(crate) struct Pending {
    pub spawns: Vec<Place>,
    pub removals: Vec<Place>,
    pub signals: Vec<Signal>,
    pub endings: Vec<SessionId>,
}

impl Pending {
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn len(&self) -> usize {
        self.spawns.len() + self.removals.len() + self.signals.len() + self.endings.len()
    }
}

/// A world that declares nothing. It stands in for one that has been moved into a sandbox.
impl Default for World {
    fn default() -> Self {
        Self::empty(Arc::default(), RoomConfig::default())
    }
}

impl World {
    pub(crate) fn new(schema: Arc<Schema>, config: RoomConfig) -> Result<Self> {
        let physics = Physics::new(&schema, &config.backend)?;
        let mut world = Self { physics, ..Self::empty(schema.clone(), config) };
        world.registry.tables =
            schema.kinds.iter().map(|kind| Table::new(&schema, kind)).collect::<Result<_>>()?;
        for datum in &schema.data {
            let initial = datum.ty.encoded(&datum.initial()?)?;
            world.counters.state_bytes += initial.len();
            world.data.push(initial.into());
        }
        world.journal = Journal::new(world.counters.clone());
        world.replication.stage.seconds_per_tick = world.period().as_secs_f64();
        Ok(world)
    }

    fn empty(schema: Arc<Schema>, config: RoomConfig) -> Self {
        let random = Xoshiro256PlusPlus::seed_from_u64(config.seed);
        let counters = Counters { next_entity: 1, next_timer: 1, state_bytes: 0, random };
        let mut replication = Replication::new(&schema);
        replication.stage.room = config.name;
        Self {
            replication,
            listing: Arc::default(),
            schema,
            settings: config.settings,
            log: log::Log::new(config.limits.log_bytes_per_second),
            limits: config.limits,
            tick: 0,
            time: Duration::ZERO,
            dt: Duration::ZERO,
            utc_ms: config.utc_ms,
            registry: Registry::default(),
            reserved: BTreeSet::new(),
            sessions: BTreeMap::new(),
            data: Vec::new(),
            timers: timers::Timers::default(),
            requests: Default::default(),
            arrival: None,
            physics: None,
            maps: Arc::default(),
            ground: None,
            journal: Journal::new(counters.clone()),
            counters,
            next_session: 1,
            generations: Generations::default(),
            life: Default::default(),
            history: Default::default(),
            handover: None,
            modules: Default::default(),
            outbox: Outbox::default(),
            pending: Pending::default(),
        }
    }

    /// The clock moves on whether or not the tick succeeds.
    pub(crate) fn begin_tick(&mut self, dt: Duration, utc_ms: u64) {
        self.tick += 1;
        self.time = self.time.saturating_add(dt);
        (self.dt, self.utc_ms) = (dt, utc_ms);
        self.log.refill(dt);
    }

    /// Makes this tick take no game time after all.
    pub(crate) fn stand_still(&mut self) {
        self.time = self.time.saturating_sub(std::mem::take(&mut self.dt));
    }

    /// Rounded up, so that a second's worth of ticks is never less than a second.
    pub(crate) fn period(&self) -> Duration {
        Duration::from_nanos((1e9 / self.schema.rate()).ceil() as u64)
    }

    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    pub fn setting(&self, key: &str) -> Option<&str> {
        self.settings.get(key).map(String::as_str)
    }

    /// The lowest ids that haven't been used. A server numbers its sessions from here.
    pub fn next_ids(&self) -> NextIds {
        NextIds { entity: self.counters.next_entity, session: self.next_session }
    }

    /// About how much memory the state, the views and this tick's messages take.
    pub(crate) fn memory_bytes(&self) -> usize {
        let in_view: usize = self.replication.views.iter().map(|view| view.entities()).sum();
        self.counters.state_bytes
            + self.replication.views.iter().map(|view| view.delivery_bytes()).sum::<usize>()
            + self.history.bytes()
            + self.journal.capacity_bytes()
            + [&self.outbox, &self.replication.stage.outbox].map(Outbox::capacity_bytes).iter().sum::<usize>()
            + self.sessions.values().map(Session::weight).sum::<usize>()
            + (self.reserved.len() + in_view) * 16
    }

    /// The first tick is 1.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The sum of every `dt` so far, this tick's included.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// The length of this tick. It is zero before the first.
    pub fn dt(&self) -> Duration {
        self.dt
    }

    /// Milliseconds since 1970 at the start of this tick.
    pub fn utc_ms(&self) -> u64 {
        self.utc_ms
    }

    /// The room's generator, which is part of the state, or one of the acting mod's own. It is not for secrets.
    pub fn random_u64(&mut self) -> u64 {
        self.generator_mut().next_u64()
    }

    /// Uniform from 0 up to but not including 1.
    pub fn random_f64(&mut self) -> f64 {
        (self.random_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A number that follows from the seed and the draws so far, without being a draw.
    pub fn random_fingerprint(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(&self.generator().clone().next_u64().to_le_bytes())
    }

    /// Makes the next tick draw other numbers, so that one unlucky draw doesn't fail every tick.
    pub(crate) fn skip_random(&mut self) {
        self.counters.random.jump();
    }

    /// A hash of the entities, world data, timers, requests, bodies, contacts, grid, id counter and generator. It reads all of them.
    pub fn hash(&self) -> u64 {
        let mut hasher = Xxh3::new();
        let mut add = |numbers: &[u64], bytes: &[u8]| {
            hasher.update(bytemuck::cast_slice(numbers));
            hasher.update(bytes);
        };
        add(&[self.counters.next_entity, self.random_fingerprint()], &[]);
        let (mut numbers, mut bytes) = (Vec::new(), Vec::new());
        for table in &self.registry.tables {
            add(&[table.living() as u64], &[]);
            // Few, large updates are several times faster than many small ones.
            for rows in table.rows.chunks(512) {
                numbers.clear();
                numbers.extend(rows.iter().flat_map(|row| [row.id.0, row.owner.0, row.group.into()]));
                add(&numbers, &[]);
            }
            for column in &table.columns {
                add(&[], bytemuck::cast_slice(&column.words.now));
                for blobs in column.blobs.now.chunks(64) {
                    bytes.clear();
                    blobs.iter().for_each(|blob| bytes.extend_from_slice(blob));
                    add(&[], &bytes);
                }
            }
        }
        self.data.iter().for_each(|datum| add(&[], datum));
        for (key, value) in &self.listing.labels {
            add(&[key.len() as u64], [key.as_str(), value].concat().as_bytes());
        }
        add(&[self.listing.locked.into()], &[]);
        for (handle, timer) in self.timers.in_order() {
            let times = [timer.due, timer.interval].map(|time| time.as_nanos() as u64);
            add(&[handle, timer.sort.0.into(), timer.entity.0, times[0], times[1]], &timer.payload);
        }
        self.listing.topics.iter().for_each(|topic| add(&[topic.len() as u64], topic.as_bytes()));
        for (handle, waiting) in self.requests.in_order() {
            let context = waiting.then.as_ref().map_or(&[][..], |(_, context)| context);
            add(&[handle, waiting.request.bytes() as u64, waiting.outcome.is_some().into()], context);
        }
        self.ground.iter().for_each(|_| add(&[self.grid_version()], &[]));
        self.physics.iter().for_each(|physics| physics.hash(&self.registry, &mut add));
        hasher.digest()
    }
}
