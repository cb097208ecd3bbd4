//! What belongs to the room as a whole: sessions, events, world data, timers, the clock, settings and saves.

use std::fmt::Display;
use std::str::FromStr;

use super::World;
use crate::declare::{data_id, event_id, signal_id, timer_id};
use crate::raw::{clock, events, lifecycle, sessions, signals, timers, world_data};
use crate::settings::{load_settings, read_setting};
use crate::{Data, Event, Id, Kind, Lane, Result, Session, Settings, Signal, Timer, TimerHandle, When};

impl World<'_> {
    /// The sessions that have joined, by rising id.
    pub fn sessions(&self) -> Vec<Session> {
        sessions::all().into_iter().map(Session::from_raw).collect()
    }

    /// Sends an event to every client, with the state of this tick.
    pub fn broadcast<E: Event>(&mut self, event: E) -> Result<()> {
        Ok(events::broadcast(event_id::<E>()?, &event.to_raw_value())?)
    }

    /// Sends an event to those who see the entity at the end of this tick, or saw it until it was deleted.
    pub fn send_to_viewers<T: Kind, E: Event>(&mut self, id: Id<T>, event: E) -> Result<()> {
        Ok(events::send_to_viewers(id.checked()?, event_id::<E>()?, &event.to_raw_value())?)
    }

    /// Sends every client bytes that the schema says nothing about.
    pub fn broadcast_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(events::broadcast_raw(bytes)?)
    }

    pub fn broadcast_bytes_on(&mut self, lane: Lane, bytes: &[u8]) -> Result<()> {
        Ok(events::broadcast_raw_on(lane as u32, bytes)?)
    }

    /// The other modules that hear it get it when this hook has returned.
    pub fn signal<S: Signal>(&mut self, signal: S) -> Result<()> {
        Ok(signals::send(signal_id::<S>()?, &signal.to_raw_value())?)
    }

    /// A copy of the room's `D`.
    pub fn data<D: Data>(&self) -> Result<D> {
        D::from_raw_value(world_data::get(data_id::<D>()?)?)
    }

    pub fn set_data<D: Data>(&mut self, data: D) -> Result<()> {
        Ok(world_data::set(data_id::<D>()?, &data.to_raw_value())?)
    }

    /// Changes the room's `D` in place, and returns what `change` does.
    pub fn update_data<D: Data, R>(&mut self, change: impl FnOnce(&mut D) -> R) -> Result<R> {
        let mut data = self.data()?;
        let result = change(&mut data);
        self.set_data(data).map(|()| result)
    }

    /// Has the `#[timer]` function for `T` called, as in `world.start_timer(When::after(3.0), Respawn)`.
    pub fn start_timer<T: Timer>(&mut self, when: When, timer: T) -> Result<TimerHandle> {
        let When { delay, interval, entity } = when;
        let handle = timers::start(timer_id::<T>()?, delay, interval, entity.0, &timer.to_raw_value())?;
        Ok(TimerHandle::from_raw(handle))
    }

    /// The number of this tick. The first is 1, and `on_start` sees 0.
    pub fn tick(&self) -> u64 {
        clock::tick()
    }

    /// Game time in seconds: the sum of every `dt` so far, this tick's included.
    pub fn time(&self) -> f64 {
        clock::time()
    }

    /// The length of this tick in seconds, for the hooks that aren't given it.
    pub fn dt(&self) -> f32 {
        clock::dt() as f32
    }

    /// Milliseconds since 1970 at the start of this tick.
    pub fn utc_ms(&self) -> u64 {
        clock::utc_ms()
    }

    /// The room's settings. They are read once, so this costs no call to the host.
    ///
    /// # Panics
    /// If a setting doesn't parse. That can't happen to the type in `#[game(settings(..))]`, which is
    /// checked before the room starts.
    #[inline]
    pub fn settings<S: Settings>(&self) -> &'static S {
        #[cold]
        #[inline(never)]
        fn first_time<S: Settings>() -> &'static S {
            load_settings().unwrap_or_else(|error| panic!("{error}"))
        }
        S::cache().get().unwrap_or_else(first_time)
    }

    /// One setting, parsed, or none if it isn't given. The error names the key.
    pub fn setting<V: FromStr<Err: Display>>(&self, key: &str) -> Result<Option<V>> {
        read_setting(key)
    }

    /// In the tick of a swap, what the last module's `on_hand_over` returned. None at other times, and if that
    /// module has no such hook or had failed.
    pub fn handover(&self) -> Option<Vec<u8>> {
        lifecycle::handover()
    }

    /// Asks for the world to be saved when this tick commits. It does nothing on a server that keeps no saves.
    pub fn save(&mut self) {
        lifecycle::save();
    }
}
