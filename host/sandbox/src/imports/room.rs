//! The small interfaces, which concern the room as a whole.

use tickhost_room::Level;
use tickhost_schema::{DataId, EntityId, KindId, TimerId};

use super::Answer;
use crate::bindings::host::types::Value;
use crate::bindings::host::{clock, lifecycle, log, names, random, room, settings, timers, world_data};
use crate::bindings::to_guest;
use crate::instance::Host;

impl names::Host for Host {
    fn kind(&mut self, name: String) -> Answer<u32> {
        Ok(self.world.schema().kind_id(&name)?.0)
    }

    fn field(&mut self, kind: u32, name: String) -> Answer<u32> {
        Ok(self.world.schema().kind(KindId(kind))?.field_id(&name)?.0)
    }

    fn command(&mut self, name: String) -> Answer<u32> {
        Ok(self.world.schema().command_id(&name)?.0)
    }

    fn event(&mut self, name: String) -> Answer<u32> {
        Ok(self.world.schema().event_id(&name)?.0)
    }

    fn data(&mut self, name: String) -> Answer<u32> {
        Ok(self.world.schema().data_id(&name)?.0)
    }

    fn timer(&mut self, name: String) -> Answer<u32> {
        Ok(self.world.schema().timer_id(&name)?.0)
    }

    fn layer(&mut self, name: String) -> Answer<u32> {
        Ok(self.world.layer(&name)?)
    }
}

impl world_data::Host for Host {
    fn get(&mut self, data: u32) -> Answer<Value> {
        Ok(to_guest(self.world.datum(DataId(data))?)?)
    }

    fn set(&mut self, data: u32, value: Value) -> Answer {
        Ok(self.world.set_datum(DataId(data), &value.into())?)
    }
}

impl timers::Host for Host {
    fn start(&mut self, timer: u32, delay: f64, interval: f64, entity: u64, payload: Value) -> Answer<u64> {
        Ok(self.world.start_timer(TimerId(timer), delay, interval, EntityId(entity), &payload.into())?)
    }

    fn cancel(&mut self, handle: u64) -> bool {
        self.world.cancel_timer(handle)
    }

    fn remaining(&mut self, handle: u64) -> Option<f64> {
        self.world.timer_remaining(handle).map(|left| left.as_secs_f64())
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
        self.world.setting(&key).map(str::to_owned)
    }
}

impl room::Host for Host {
    fn name(&mut self) -> String {
        self.world.room_name().into()
    }

    fn seats(&mut self) -> u32 {
        self.world.seats().try_into().unwrap_or(u32::MAX)
    }

    fn set_locked(&mut self, locked: bool) -> Answer {
        Ok(self.world.set_locked(locked)?)
    }

    fn locked(&mut self) -> bool {
        self.world.listing().locked
    }

    fn set_label(&mut self, key: String, value: Option<String>) -> Answer {
        Ok(self.world.set_label(&key, value.as_deref())?)
    }

    fn label(&mut self, key: String) -> Option<String> {
        self.world.listing().labels.get(&key).cloned()
    }

    fn end(&mut self, reason: String) {
        self.world.end(&reason);
    }
}

impl lifecycle::Host for Host {
    fn handover(&mut self) -> Option<Vec<u8>> {
        self.world.handover().map(Vec::from)
    }

    fn save(&mut self) {
        self.world.save();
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
