//! `sessions`, `interest` and `events`: what concerns clients.

use tickhost_room::Sight;
use tickhost_schema::mods::{Power, Verb};
use tickhost_schema::{Error, ErrorCode, Lane, SessionId};

use super::Answer;
use crate::bindings::host::types::{Value, Vec3};
use crate::bindings::host::{events, interest, sessions};
use crate::instance::Host;

impl sessions::Host for Host {
    fn all(&mut self) -> Vec<u64> {
        self.world.sessions().filter(|_| self.has(Power::Sessions)).map(|session| session.0).collect()
    }

    fn name(&mut self, session: u64) -> Answer<String> {
        self.needs(Power::Sessions)?;
        Ok(self.world.hello(SessionId(session))?.name.clone())
    }

    fn token(&mut self, session: u64) -> Answer<String> {
        self.only_game()?;
        Ok(self.world.hello(SessionId(session))?.token.clone())
    }

    fn parameter(&mut self, session: u64, key: String) -> Answer<Option<String>> {
        self.needs(Power::Identity)?;
        Ok(self.world.hello(SessionId(session))?.parameter(&key).map(str::to_owned))
    }

    fn user(&mut self, session: u64) -> Answer<Option<String>> {
        self.needs(Power::Identity)?;
        Ok(self.world.hello(SessionId(session))?.user.as_ref().map(|user| user.id.clone()))
    }

    fn claims(&mut self, session: u64) -> Answer<Option<String>> {
        self.needs(Power::Identity)?;
        Ok(self.world.hello(SessionId(session))?.user.as_ref().map(|user| user.claims.clone()))
    }

    fn claim(&mut self, session: u64, key: String) -> Answer<Option<String>> {
        self.needs(Power::Identity)?;
        Ok(self.world.claim(SessionId(session), &key)?)
    }

    fn is_away(&mut self, session: u64) -> Answer<bool> {
        self.needs(Power::Sessions)?;
        Ok(self.world.is_away(SessionId(session))?)
    }

    fn set_budget(&mut self, session: u64, bytes_per_tick: u32) -> Answer {
        self.needs(Power::Interest)?;
        Ok(self.world.set_budget(SessionId(session), bytes_per_tick)?)
    }

    fn admit(&mut self, session: u64) -> Answer {
        self.needs(Power::Kick)?;
        Ok(self.world.admit(SessionId(session))?)
    }

    fn kick(&mut self, session: u64, reason: String) -> Answer {
        self.needs(Power::Kick)?;
        Ok(self.world.kick(SessionId(session), &reason)?)
    }
}

impl interest::Host for Host {
    fn watch_entity(&mut self, session: u64, anchor: u64, radius: f32, margin: f32) -> Answer {
        self.needs(Power::Interest)?;
        Ok(self.world.watch(
            SessionId(session),
            Sight::Entity { anchor: self.entity(anchor, Verb::Read)?, radius, margin },
        )?)
    }

    fn watch_point(&mut self, session: u64, Vec3 { x, y, z }: Vec3, radius: f32, margin: f32) -> Answer {
        self.needs(Power::Interest)?;
        Ok(self.world.watch(SessionId(session), Sight::Point { point: [x, y, z], radius, margin })?)
    }

    fn watch_everything(&mut self, session: u64) -> Answer {
        self.needs(Power::Interest)?;
        Ok(self.world.watch(SessionId(session), Sight::Everything)?)
    }

    fn unwatch(&mut self, session: u64) -> Answer {
        self.needs(Power::Interest)?;
        Ok(self.world.watch(SessionId(session), Sight::Nothing)?)
    }

    fn set_group(&mut self, id: u64, group: u32) -> Answer {
        Ok(self.world.set_group(self.entity(id, Verb::Write)?, group)?)
    }

    fn group(&mut self, id: u64) -> Answer<u32> {
        Ok(self.world.group(self.entity(id, Verb::Read)?)?)
    }

    fn set_session_groups(&mut self, session: u64, groups: Vec<u32>) -> Answer {
        self.needs(Power::Interest)?;
        Ok(self.world.set_session_groups(SessionId(session), &groups)?)
    }

    fn session_groups(&mut self, session: u64) -> Answer<Vec<u32>> {
        self.needs(Power::Interest)?;
        Ok(self.world.session_groups(SessionId(session))?.to_vec())
    }

    fn viewers(&mut self, id: u64) -> Answer<Vec<u64>> {
        self.needs(Power::Interest)?;
        Ok(self.world.viewers(self.entity(id, Verb::Read)?)?.map(|session| session.0).collect())
    }
}

impl events::Host for Host {
    fn send(&mut self, session: u64, event: u32, payload: Value) -> Answer {
        Ok(self.world.send(SessionId(session), self.event_id(event)?, &payload.into())?)
    }

    fn broadcast(&mut self, event: u32, payload: Value) -> Answer {
        Ok(self.world.broadcast(self.event_id(event)?, &payload.into())?)
    }

    fn send_to_viewers(&mut self, id: u64, event: u32, payload: Value) -> Answer {
        Ok(self.world.send_to_viewers(
            self.entity(id, Verb::Read)?,
            self.event_id(event)?,
            &payload.into(),
        )?)
    }

    fn send_raw(&mut self, session: u64, bytes: Vec<u8>) -> Answer {
        self.only_game()?;
        Ok(self.world.send_raw(SessionId(session), &bytes)?)
    }

    fn broadcast_raw(&mut self, bytes: Vec<u8>) -> Answer {
        self.only_game()?;
        Ok(self.world.broadcast_raw(&bytes)?)
    }

    fn send_raw_on(&mut self, session: u64, number: u32, bytes: Vec<u8>) -> Answer {
        self.only_game()?;
        Ok(self.world.send_raw_on(SessionId(session), lane(number)?, &bytes)?)
    }

    fn broadcast_raw_on(&mut self, number: u32, bytes: Vec<u8>) -> Answer {
        self.only_game()?;
        Ok(self.world.broadcast_raw_on(lane(number)?, &bytes)?)
    }
}

fn lane(number: u32) -> Result<Lane, Error> {
    let lane = [Lane::Ordered, Lane::Unordered, Lane::Unreliable].get(number as usize).copied();
    lane.ok_or_else(|| ErrorCode::INVALID.because(format!("there is no lane {number}")))
}
