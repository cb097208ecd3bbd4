//! The records of a recording, in both directions.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tickhost_schema::{CommandId, DecodeError, EntityId, Reader, SessionId, put_bytes, put_varint};
use tickhost_wire::{Close, CloseCode, Command, Hello, Resume, User};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::phases::CallTrap;
use crate::room::presentable;
use crate::{Event, Limits, RoomConfig, TickInput, Trap};

pub const FILE: u8 = 1;
pub const START: u8 = 2;
pub const SWAP: u8 = 3;
pub const TICK: u8 = 4;

/// The type, the length, and a check of both, which tells a damaged length from a recording that is cut short.
const HEAD_BYTES: usize = 1 + 8 + 3;
const MAX_DT: Duration = Duration::from_secs(24 * 3600);

/// What a room is started with, apart from code.
#[derive(Serialize, Deserialize)]
pub struct Settings {
    pub name: String,
    pub defer_loading: bool,
    pub seed: u64,
    pub settings: BTreeMap<String, String>,
    pub tick_rate: Option<f64>,
    pub utc_ms: u64,
    pub limits: Limits,
}

impl Settings {
    pub fn of(config: &RoomConfig) -> Self {
        let RoomConfig { name, defer_loading, seed, settings, tick_rate, utc_ms, limits, .. } =
            config.clone();
        Self { name, defer_loading, seed, settings, tick_rate, utc_ms, limits }
    }

    pub fn into_config(self, base: RoomConfig) -> RoomConfig {
        let Self { name, defer_loading, seed, settings, tick_rate, utc_ms, limits } = self;
        RoomConfig { name, defer_loading, seed, settings, tick_rate, utc_ms, limits, record: false, ..base }
    }
}

fn head(tag: u8, len: u64) -> [u8; HEAD_BYTES] {
    let mut head = [tag; HEAD_BYTES];
    head[1..9].copy_from_slice(&len.to_le_bytes());
    let check = xxh3_64(&head[..9]).to_le_bytes();
    head[9..].copy_from_slice(&check[..3]);
    head
}

pub fn put_record(out: &mut Vec<u8>, tag: u8, body: &[u8]) {
    out.extend(head(tag, body.len() as u64));
    out.extend_from_slice(body);
    out.extend(xxh3_64_with_seed(body, tag.into()).to_le_bytes());
}

pub enum Next {
    Record(u8, Vec<u8>),
    End,
    Cut,
    Damaged,
}

/// Memory grows with the bytes that are there, whatever length a record claims.
pub fn read_record(from: &mut dyn Read) -> io::Result<Next> {
    let mut read = |len: u64| {
        let mut bytes = Vec::new();
        from.take(len).read_to_end(&mut bytes).map(|_| bytes)
    };
    let found = read(HEAD_BYTES as u64)?;
    let Ok(found @ [tag, len @ .., _, _, _]) = <[u8; HEAD_BYTES]>::try_from(found.as_slice()) else {
        return Ok(if found.is_empty() { Next::End } else { Next::Cut });
    };
    let len = u64::from_le_bytes(len);
    if found != head(tag, len) {
        return Ok(Next::Damaged);
    }
    let (body, checksum) = (read(len)?, read(8)?);
    Ok(match checksum.try_into().map(u64::from_le_bytes) {
        Err(_) => Next::Cut,
        Ok(checksum) if checksum == xxh3_64_with_seed(&body, tag.into()) => Next::Record(tag, body),
        Ok(_) => Next::Damaged,
    })
}

fn put_numbers(out: &mut Vec<u8>, numbers: &[u64]) {
    numbers.iter().for_each(|&n| put_varint(out, n));
}

fn put_json(out: &mut Vec<u8>, tag: u64, value: &impl Serialize) {
    put_varint(out, tag);
    put_bytes(out, &serde_json::to_vec(value).unwrap_or_default());
}

fn read_json<T: DeserializeOwned>(reader: &mut Reader<'_>) -> Result<T, DecodeError> {
    serde_json::from_slice(reader.bytes()?).map_err(|error| DecodeError::new(error.to_string()))
}

pub fn put_input(out: &mut Vec<u8>, input: &TickInput) {
    let nanos = |time: Duration| time.as_nanos() as u64;
    let frame = input.frame.map_or(0, |elapsed| nanos(elapsed).saturating_add(1));
    put_numbers(
        out,
        &[nanos(input.dt), frame, input.utc_ms, input.rehearse.into(), input.events.len() as u64],
    );
    for event in &input.events {
        put_varint(out, event.session().0);
        match event {
            Event::Connect(_, hello) => {
                put_numbers(
                    out,
                    &[
                        0,
                        hello.checksums.into(),
                        hello.key.is_some().into(),
                        hello.user.is_some().into(),
                        hello.parameters.len() as u64,
                    ],
                );
                let parameters = hello.parameters.iter().flat_map(|(key, value)| [key, value]);
                parameters
                    .chain([&hello.name, &hello.token])
                    .chain(hello.user.iter().flat_map(|user| [&user.id, &user.claims]))
                    .for_each(|text| put_bytes(out, text.as_bytes()));
            }
            Event::Command(_, command) | Event::Input(_, command) => {
                let Command { sequence, generation, command, target, seen, payload } = command;
                let tag = if matches!(event, Event::Command(..)) { 1 } else { 5 };
                put_numbers(out, &[tag, *sequence, (*generation).into(), command.0.into(), target.0, *seen]);
                put_bytes(out, payload);
            }
            Event::Message(_, sequence, bytes) => {
                put_numbers(out, &[2, *sequence]);
                put_bytes(out, bytes);
            }
            Event::Send(_, bytes) | Event::Datagram(_, bytes) => {
                put_varint(out, if matches!(event, Event::Send(..)) { 3 } else { 6 });
                put_bytes(out, bytes);
            }
            Event::Answer(ticket, outcome) => put_json(out, 9, &(ticket, outcome)),
            Event::Edit(id, fields) => put_json(out, 12, &(id.0, fields)),
            Event::Letter(delivery) => put_json(out, 10, delivery),
            Event::Arrive(_, delivery) => {
                let mut delivery = delivery.clone();
                let traveller = Arc::make_mut(&mut delivery.letter).traveller.as_mut();
                traveller
                    .and_then(|hello| Arc::make_mut(hello).key.as_mut())
                    .into_iter()
                    .for_each(|key| key.fill(0));
                put_json(out, 11, &delivery);
            }
            // The rest shapes only frames.
            Event::Resume(_, resume) => put_numbers(out, &[8, resume.oldest]),
            Event::Disconnect(_, close) | Event::Away(_, close) => {
                put_numbers(
                    out,
                    &[if matches!(event, Event::Away(..)) { 7 } else { 4 }, close.code.0.into()],
                );
                put_bytes(out, close.reason.as_bytes());
            }
        }
    }
}

pub fn put_traps(out: &mut Vec<u8>, traps: &[CallTrap]) {
    put_varint(out, traps.len() as u64);
    for (call, trap) in traps {
        put_numbers(out, &[(*call).into(), trap.budget_spent.into()]);
        put_bytes(out, presentable(trap.clone()).message.as_bytes());
    }
}

/// The input with its traps, and the hash that it led to.
pub fn read_tick(reader: &mut Reader<'_>) -> Result<(TickInput, u64), DecodeError> {
    let dt = Duration::from_nanos(reader.varint()?);
    if dt > MAX_DT {
        return Err(DecodeError::new("a tick is longer than a day"));
    }
    let frame = reader.varint()?.checked_sub(1).map(Duration::from_nanos);
    let (utc_ms, rehearse) = (reader.varint()?, reader.varint()? != 0);
    let events = (0..reader.count()?).map(|_| read_event(reader)).collect::<Result<_, _>>()?;
    let mut traps = Vec::new();
    for _ in 0..reader.count()? {
        let (call, budget_spent) = (reader.varint_u32()?, reader.varint()? != 0);
        traps.push((call, Trap { message: reader.str()?.into(), budget_spent }));
    }
    let input = TickInput { dt, frame, utc_ms, events, rehearse, traps, overruns: Vec::new() };
    Ok((input, u64::from_le_bytes(reader.array()?)))
}

fn read_event(reader: &mut Reader<'_>) -> Result<Event, DecodeError> {
    let session = SessionId(reader.varint()?);
    Ok(match reader.varint()? {
        0 => {
            let mut hello = Hello::default();
            hello.checksums = reader.varint()? != 0;
            hello.key = (reader.varint()? != 0).then_some([0; 16]);
            let has_user = reader.varint()? != 0;
            for _ in 0..reader.count()? {
                hello.parameters.push((reader.str()?.into(), reader.str()?.into()));
            }
            (hello.name, hello.token) = (reader.str()?.into(), reader.str()?.into());
            hello.user = if has_user { Some(User::new(reader.str()?, reader.str()?)) } else { None };
            Event::Connect(session, hello.into())
        }
        tag @ (1 | 5) => {
            let (sequence, generation) = (reader.varint()?, reader.varint_u32()?);
            let (command, target) = (CommandId(reader.varint_u32()?), EntityId(reader.varint()?));
            let (seen, payload) = (reader.varint()?, reader.bytes()?.into());
            let event = if tag == 1 { Event::Command } else { Event::Input };
            event(session, Command { sequence, generation, command, target, seen, payload })
        }
        2 => Event::Message(session, reader.varint()?, reader.bytes()?.into()),
        3 => Event::Send(session, reader.bytes()?.into()),
        6 => Event::Datagram(session, reader.bytes()?.into()),
        tag @ (4 | 7) => {
            let event = if tag == 4 { Event::Disconnect } else { Event::Away };
            event(session, Close::new(CloseCode(reader.varint_u32()?), reader.str()?))
        }
        8 => {
            let mut resume = Resume::default();
            resume.oldest = reader.varint()?;
            Event::Resume(session, resume.into())
        }
        9 => read_json(reader).map(|(ticket, outcome)| Event::Answer(ticket, outcome))?,
        10 => Event::Letter(read_json(reader)?),
        11 => Event::Arrive(session, read_json(reader)?),
        12 => read_json(reader).map(|(id, fields)| Event::Edit(EntityId(id), fields))?,
        other => return Err(DecodeError::new(format!("no event has the type {other}"))),
    })
}
