//! `wit/outside.wit`, all of which is for the game alone.

use tickhost_room::FollowUp;
use tickhost_room::outside::{self, HttpCall, KeyChange, KeyEdit, Request};
use tickhost_schema::{LetterId, RequestId, SessionId};

use super::Answer;
use crate::bindings::host::types::Value;
use crate::bindings::host::{post, requests, services, store};
use crate::bindings::to_guest;
use crate::instance::Host;

type Then = Option<requests::FollowUp>;

fn follow_up(then: Then) -> FollowUp {
    then.map(|then| (RequestId(then.request), then.context.into()))
}

impl From<outside::Answer> for requests::Answer {
    fn from(outside::Answer { number, body, entries }: outside::Answer) -> Self {
        let entry = |outside::Entry { key, version, value }| requests::Entry { key, version, value };
        Self { number, body, entries: entries.into_iter().map(entry).collect() }
    }
}

impl Host {
    fn ask(&mut self, request: Request, then: Then) -> Answer<u64> {
        self.only_game()?;
        Ok(self.world.request(request, follow_up(then))?)
    }
}

impl requests::Host for Host {
    fn is_pending(&mut self, handle: u64) -> bool {
        self.only_game().is_ok() && self.world.is_pending(handle)
    }
}

impl store::Host for Host {
    fn get(&mut self, keys: Vec<String>, then: requests::FollowUp) -> Answer<u64> {
        self.ask(Request::Get(keys), Some(then))
    }

    fn scan(&mut self, prefix: String, after: String, limit: u32, then: requests::FollowUp) -> Answer<u64> {
        self.ask(Request::Scan { prefix, after, limit }, Some(then))
    }

    fn write(&mut self, changes: Vec<store::Change>, then: Then) -> Answer<u64> {
        let change = |store::Change { key, expect, edit }| {
            let edit = match edit {
                store::Edit::Put(value) => KeyEdit::Put(value),
                store::Edit::Delete => KeyEdit::Delete,
                store::Edit::Keep => KeyEdit::Keep,
            };
            KeyChange { key, expect, edit }
        };
        self.ask(Request::Write(changes.into_iter().map(change).collect()), then)
    }
}

impl services::Host for Host {
    fn call(&mut self, call: services::HttpCall, then: Then) -> Answer<u64> {
        let services::HttpCall { service, method, path, content_type, body, after_save } = call;
        self.ask(Request::Call(HttpCall { service, method, path, content_type, body, after_save }), then)
    }
}

impl post::Host for Host {
    fn send(&mut self, address: String, letter: u32, payload: Value, then: Then) -> Answer<u64> {
        self.only_game()?;
        Ok(self.world.send_letter(&address, LetterId(letter), &payload.into(), follow_up(then))?)
    }

    fn publish(&mut self, topic: String, letter: u32, payload: Value) -> Answer {
        self.only_game()?;
        Ok(self.world.publish(&topic, LetterId(letter), &payload.into())?)
    }

    fn subscribe(&mut self, topic: String, wanted: bool) -> Answer {
        self.only_game()?;
        Ok(self.world.subscribe(&topic, wanted)?)
    }

    fn move_session(
        &mut self,
        session: u64,
        address: String,
        letter: u32,
        payload: Value,
        then: Then,
    ) -> Answer<u64> {
        self.only_game()?;
        let (session, letter) = (SessionId(session), LetterId(letter));
        Ok(self.world.move_session(session, &address, letter, &payload.into(), follow_up(then))?)
    }

    fn arrival(&mut self, letter: u32) -> Option<Value> {
        self.only_game().ok()?;
        to_guest(self.world.arrival(LetterId(letter))?.clone()).ok()
    }

    fn create_room(
        &mut self,
        address: String,
        temporary: bool,
        settings: Vec<(String, String)>,
        then: Then,
    ) -> Answer<u64> {
        self.ask(Request::CreateRoom { address, temporary, settings: settings.into_iter().collect() }, then)
    }
}
