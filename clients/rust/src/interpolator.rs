//! Showing the world a little in the past, so that it moves smoothly however its news arrives.

use std::collections::{HashMap, VecDeque};
use std::f32::consts::{PI, TAU};
use std::time::Instant;

use tickhost_schema::EntityId;
use tickhost_wire::{Entity, Mirror, Update};

const MIN_DELAY_TICKS: f64 = 1.5;
const MAX_DELAY_TICKS: f64 = 16.0;
const ARRIVALS: usize = 100;
/// How much faster or slower than real time it may play, to reach another delay.
const MAX_SLEW: f64 = 0.15;
/// Over datagrams, a gap of up to this may mean loss rather than rest.
const LOSS_SECONDS: f64 = 0.25;

/// Positions and rotations between ticks. Its delay follows the jitter of the connection.
///
/// Give it the updates of each [`Client::next`](crate::Client::next). For each picture, call
/// [`Interpolator::advance`], and give the result to [`Client::set_seen`](crate::Client::set_seen).
#[derive(Debug, Default)]
pub struct Interpolator {
    origin: Option<Instant>,
    latest_tick: u64,
    seconds_per_tick: f64,
    /// For each of the last ticks: when it came, less its place in the game's time, in ticks.
    offsets: VecDeque<f64>,
    /// The tick that is shown, as of this time.
    shown: Option<(f64, Instant)>,
    tracks: HashMap<EntityId, VecDeque<Key>>,
}

#[derive(Clone, Debug)]
struct Key {
    tick: f64,
    position: Vec<f32>,
    rotation: Vec<f32>,
    is_jump: bool,
}

impl Interpolator {
    pub fn observe(&mut self, mirror: &Mirror, updates: &[Update], now: Instant) {
        if self.seconds_per_tick != mirror.seconds_per_tick()
            || updates.iter().any(|it| matches!(it, Update::Resumed(_) | Update::Moved(_)))
        {
            *self = Self { seconds_per_tick: mirror.seconds_per_tick(), ..Self::default() };
            mirror.entities().for_each(|entity| self.note(entity, true, 1.0));
        }
        let is_lossy = mirror.receipt().datagrams.highest() > 0;
        let longest_gap = if is_lossy { (LOSS_SECONDS / self.seconds_per_tick).max(1.0) } else { 1.0 };
        if mirror.tick() > self.latest_tick {
            // A tick that was lost is as late as the next one that came.
            let is_next = (mirror.tick() - self.latest_tick) as f64 <= longest_gap;
            let offset = self.clock(now) - if is_next { self.latest_tick + 1 } else { mirror.tick() } as f64;
            self.offsets.drain(..(self.offsets.len() + 1).saturating_sub(ARRIVALS));
            self.offsets.push_back(offset);
            self.latest_tick = mirror.tick();
        }
        for update in updates {
            let (id, is_jump) = match update {
                Update::Spawned(id) => (*id, true),
                Update::Changed { id, teleported, .. } => (*id, *teleported),
                Update::Removed { entity, .. } => (entity.id(), true),
                _ => continue,
            };
            match mirror.entity(id) {
                Some(entity) => self.note(entity, is_jump, longest_gap),
                None => _ = self.tracks.remove(&id),
            }
        }
    }

    /// How many ticks it aims to be behind the quickest of them.
    pub fn delay_ticks(&self) -> f64 {
        let mut offsets = Vec::from_iter(self.offsets.iter().copied());
        offsets.sort_by(f64::total_cmp);
        let jitter = offsets.get(offsets.len() * 97 / 100).map_or(0.0, |late| late - offsets[0]);
        (1.25 + jitter).clamp(MIN_DELAY_TICKS, MAX_DELAY_TICKS)
    }

    /// Moves on to the present, and returns the tick that is shown.
    pub fn advance(&mut self, now: Instant) -> f64 {
        let Some(quickest) = self.offsets.iter().copied().reduce(f64::min) else { return 0.0 };
        let wanted = self.clock(now) - quickest - self.delay_ticks();
        let played = self.shown.map(|(tick, then)| {
            let step = now.saturating_duration_since(then).as_secs_f64() / self.seconds_per_tick;
            tick + (wanted - tick).clamp(step * (1.0 - MAX_SLEW), step * (1.0 + MAX_SLEW))
        });
        let tick = played.filter(|tick| (tick - wanted).abs() <= MAX_DELAY_TICKS).unwrap_or(wanted);
        self.shown.insert((tick, now)).0
    }

    /// Two or three numbers. None for an entity with no position.
    pub fn position(&self, id: EntityId) -> Option<Vec<f32>> {
        let (from, to, alpha) = self.keys(id).filter(|keys| !keys.0.position.is_empty())?;
        Some(from.position.iter().zip(&to.position).map(|(a, b)| a + (b - a) * alpha).collect())
    }

    /// An angle, or a quaternion. It takes the short way.
    pub fn rotation(&self, id: EntityId) -> Option<Vec<f32>> {
        let (from, to, alpha) = self.keys(id)?;
        match (&from.rotation[..], &to.rotation[..]) {
            ([], _) => None,
            ([a], [b]) => Some(vec![a + ((b - a + PI).rem_euclid(TAU) - PI) * alpha]),
            (a, b) => {
                let side = a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>().signum();
                let mixed: Vec<_> = a.iter().zip(b).map(|(a, b)| a + (b * side - a) * alpha).collect();
                let length = mixed.iter().map(|x| x * x).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
                Some(mixed.iter().map(|x| x / length).collect())
            }
        }
    }

    fn keys(&self, id: EntityId) -> Option<(&Key, &Key, f32)> {
        let (track, tick) = (self.tracks.get(&id)?, self.shown.map_or(f64::INFINITY, |shown| shown.0));
        let next = track.partition_point(|key| key.tick <= tick);
        let from = track.get(next.saturating_sub(1))?;
        let to = track.get(next).filter(|to| next > 0 && !to.is_jump);
        Some(
            to.map_or((from, from, 0.0), |to| {
                (from, to, ((tick - from.tick) / (to.tick - from.tick)) as f32)
            }),
        )
    }

    fn note(&mut self, entity: &Entity, is_jump: bool, longest_gap: f64) {
        let numbers = |field: &Option<String>| {
            let value = entity.get(field.as_deref()?)?;
            value.as_vector().map(<[f32]>::to_vec).or_else(|| Some(vec![value.as_float()? as f32]))
        };
        let [position, rotation] =
            [&entity.kind().position, &entity.kind().rotation].map(|it| numbers(it).unwrap_or_default());
        let (tick, track) = (entity.tick() as f64, self.tracks.entry(entity.id()).or_default());
        let replaced = track.pop_back_if(|last| last.tick >= tick);
        if let Some(last) = track.back().filter(|last| last.tick < tick - longest_gap) {
            track.push_back(Key { tick: tick - longest_gap, is_jump: false, ..last.clone() });
        }
        track.push_back(Key {
            tick,
            position,
            rotation,
            is_jump: is_jump || replaced.is_some_and(|key| key.is_jump),
        });
        while track.get(1).is_some_and(|key| key.tick < tick - 2.0 * MAX_DELAY_TICKS) {
            track.pop_front();
        }
    }

    /// In ticks.
    fn clock(&mut self, now: Instant) -> f64 {
        now.saturating_duration_since(*self.origin.get_or_insert(now)).as_secs_f64() / self.seconds_per_tick
    }
}
