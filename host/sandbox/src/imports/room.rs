//! The small interfaces, which concern the room as a whole.

use tickhost_room::Level;
use tickhost_schema::mods::{Power, Verb};
use tickhost_schema::{KindId, SignalId};

use super::Answer;
use crate::bindings::host::types::Value;
use crate::bindings::host::{
    clock, lifecycle, log, names, random, room, settings, signals, timers, world_data,
};
use crate::bindings::to_guest;
use crate::instance::Host;

impl names::Host for Host {
    fn kind(&mut self, name: String) -> Answer<u32> {
        Ok(self.world.own_schema().kind_id(&name)?.0)
    }

    fn field(&mut self, kind: u32, name: String) -> Answer<u32> {
        Ok(self.world.own_schema().kind(KindId(kind))?.field_id(&name)?.0)
    }

    fn command(&mut self, name: String) -> Answer<u32> {
        Ok(self.world.own_schema().command_id(&name)?.0)
    }

    fn event(&mut self, name: String) -> Answer<u32> {
        Ok(self.world.own_schema().event_id(&name)?.0)
    }

    fn data(&mut self, name: String) -> Answer<u32> {
        Ok(self.world.own_schema().data_id(&name)?.0)
    }

    fn timer(&mut self, name: String) -> Answer<u32> {
        Ok(self.world.own_schema().timer_id(&name)?.0)
    }

    fn request(&mut self, name: String) -> Answer<u32> {
        Ok(self.world.own_schema().request_id(&name)?.0)
    }

    fn letter(&mut self, name: String) -> Answer<u32> {
        Ok(self.world.own_schema().letter_id(&name)?.0)
    }

    fn signal(&mut self, name: String) -> Answer<u32> {
        Ok(self.world.own_schema().signal_id(&name)?.0)
    }

    fn layer(&mut self, name: String) -> Answer<u32> {
        self.needs(Power::Collision)?;
        Ok(self.world.layer(&name)?)
    }
}

impl world_data::Host for Host {
    fn get(&mut self, data: u32) -> Answer<Value> {
        Ok(to_guest(self.world.datum(self.data_id(data, Verb::Read)?)?)?)
    }

    fn set(&mut self, data: u32, value: Value) -> Answer {
        Ok(self.world.set_datum(self.data_id(data, Verb::Write)?, &value.into())?)
    }
}

impl timers::Host for Host {
    fn start(&mut self, timer: u32, delay: f64, interval: f64, entity: u64, payload: Value) -> Answer<u64> {
        let (timer, entity) = (self.timer_id(timer)?, self.entity_or_none(entity)?);
        Ok(self.world.start_timer(timer, delay, interval, entity, &payload.into())?)
    }

    fn cancel(&mut self, handle: u64) -> bool {
        self.has_timer(handle) && self.world.cancel_timer(handle)
    }

    fn remaining(&mut self, handle: u64) -> Option<f64> {
        self.world.timer_remaining(handle).filter(|_| self.has_timer(handle)).map(|left| left.as_secs_f64())
    }
}

impl signals::Host for Host {
    fn send(&mut self, signal: u32, payload: Value) -> Answer {
        Ok(self.world.signal(SignalId(signal), &payload.into())?)
    }
}

impl clock::Host for Host {
    fn tick(&mut self) -> u64 {
        self.world.tick()
    }

    fn time(&mut self) -> f64 {
        self.world.time().as_secs_f64()
    }

    fn dt(&mut self) -> f64 {
        self.world.dt().as_secs_f64()
    }

    fn utc_ms(&mut self) -> u64 {
        self.world.utc_ms()
    }
}

impl random::Host for Host {
    fn next_u64(&mut self) -> u64 {
        self.world.random_u64()
    }

    fn next_f64(&mut self) -> f64 {
        self.world.random_f64()
    }
}

impl settings::Host for Host {
    fn get(&mut self, key: String) -> Option<String> {
        self.world.setting(&self.world.own_schema().name_in_room(None, &key)).map(str::to_owned)
    }
}

impl room::Host for Host {
    fn name(&mut self) -> String {
        if self.has(Power::Room) { self.world.room_name().into() } else { String::new() }
    }

    fn seats(&mut self) -> u32 {
        if self.has(Power::Room) { self.world.seats().try_into().unwrap_or(u32::MAX) } else { 0 }
    }

    fn set_locked(&mut self, locked: bool) -> Answer {
        self.needs(Power::Room)?;
        Ok(self.world.set_locked(locked)?)
    }

    fn locked(&mut self) -> bool {
        self.has(Power::Room) && self.world.listing().locked
    }

    fn set_label(&mut self, key: String, value: Option<String>) -> Answer {
        self.needs(Power::Room)?;
        Ok(self.world.set_label(&key, value.as_deref())?)
    }

    fn label(&mut self, key: String) -> Option<String> {
        self.world.listing().labels.get(&key).filter(|_| self.has(Power::Room)).cloned()
    }

    fn end(&mut self, reason: String) {
        match self.needs(Power::Room) {
            Ok(()) => self.world.end(&reason),
            Err(error) => self.world.log(Level::Error, &format!("the room isn't ended: {error}")),
        }
    }
}

impl lifecycle::Host for Host {
    fn handover(&mut self) -> Option<Vec<u8>> {
        self.world.handover().filter(|_| self.only_game().is_ok()).map(Vec::from)
    }

    fn save(&mut self) {
        if self.has(Power::Room) {
            self.world.save();
        }
    }
}

impl log::Host for Host {
    fn write(&mut self, level: u32, message: String) {
        let level = match level {
            0 | 1 => Level::Error,
            2 => Level::Warning,
            3 => Level::Information,
            _ => Level::Debug,
        };
        self.wasi.flush(&mut self.world);
        self.world.log(level, &message);
    }
}
