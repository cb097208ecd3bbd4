//! The common calls with names in place of ids. Each asks the host for its ids again, so in a loop look
//! them up once with [`names`].

use super::{Value, entities, events, names, timers, world_data};
use crate::{Error, Result};

/// `owner` may be 0. Fields that aren't given take their defaults.
pub fn create(kind: &str, owner: u64, fields: &[(&str, Value)]) -> Result<u64> {
    let kind = names::kind(kind)?;
    let fields = fields.iter().map(|(name, value)| Ok((names::field(kind, name)?, value.clone())));
    Ok(entities::create(kind, owner, &fields.collect::<Result<Vec<_>>>()?)?)
}

pub fn get(id: u64, field: &str) -> Result<Value> {
    Ok(entities::get(id, field_of(id, field)?)?)
}

pub fn set(id: u64, field: &str, value: &Value) -> Result<()> {
    Ok(entities::set(id, field_of(id, field)?, value)?)
}

pub fn of_kind(kind: &str) -> Result<Vec<u64>> {
    Ok(entities::of_kind(names::kind(kind)?)?)
}

pub fn send(session: u64, event: &str, payload: &Value) -> Result<()> {
    Ok(events::send(session, names::event(event)?, payload)?)
}

pub fn broadcast(event: &str, payload: &Value) -> Result<()> {
    Ok(events::broadcast(names::event(event)?, payload)?)
}

pub fn send_to_viewers(id: u64, event: &str, payload: &Value) -> Result<()> {
    Ok(events::send_to_viewers(id, names::event(event)?, payload)?)
}

pub fn data(name: &str) -> Result<Value> {
    Ok(world_data::get(names::data(name)?)?)
}

pub fn set_data(name: &str, value: &Value) -> Result<()> {
    Ok(world_data::set(names::data(name)?, value)?)
}

/// See [`timers::start`].
pub fn start_timer(timer: &str, delay: f64, interval: f64, entity: u64, payload: &Value) -> Result<u64> {
    Ok(timers::start(names::timer(timer)?, delay, interval, entity, payload)?)
}

fn field_of(id: u64, field: &str) -> Result<u32> {
    let missing = || Error::with_code(Error::NOT_FOUND, format!("there is no entity {id}"));
    Ok(names::field(entities::kind_of(id).ok_or_else(missing)?, field)?)
}
