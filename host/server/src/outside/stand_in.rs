//! The outside of a room that has no server.

use tickhost_room::outside::{Delivery, KeyChange, KeyEdit, Outgoing, Request};
use tickhost_room::{Event, Room};
use tickhost_schema::{ErrorCode, Result};

use super::Office;

/// Answers each request in the next tick, and the same way every time: from a store that starts out empty, as if there
/// were no services and no other rooms.
pub struct StandIn(Office);

impl Default for StandIn {
    fn default() -> Self {
        Self(Office::new(None, None))
    }
}

impl StandIn {
    pub fn put(&self, key: &str, value: Vec<u8>) -> Result<()> {
        self.0
            .write_keys("", &[KeyChange { key: key.into(), expect: None, edit: KeyEdit::Put(value) }])
            .map(drop)
    }

    pub fn get(&self, key: &str) -> Result<Option<Vec<u8>>> {
        let entry = self.0.read_keys("", &Request::Get(vec![key.into()]))?.entries.pop();
        Ok(entry.filter(|entry| entry.version > 0).map(|entry| entry.value))
    }

    /// The events that the room's last tick has earned. Call this once after each.
    pub fn answers(&self, room: &Room) -> Vec<Event> {
        let answer = |request: &Request| match request {
            Request::Get(_) | Request::Scan { .. } => self.0.read_keys("", request),
            Request::Write(changes) => self.0.write_keys("", changes),
            Request::Call(_) => Err(ErrorCode::UNAVAILABLE.because("a simulation calls no service")),
            _ => Err(ErrorCode::UNAVAILABLE.because("a simulation has no other room")),
        };
        let event = |outgoing: &Outgoing| match outgoing {
            Outgoing::Request(ticket, request) => Some(Event::Answer(*ticket, answer(request).into())),
            Outgoing::Publish(topic, letter) if room.world().listing().topics.contains(topic) => {
                let sender = room.world().room_name().into();
                Some(Event::Letter(Delivery { number: 0, sender, letter: letter.clone() }.into()))
            }
            _ => None,
        };
        room.output().outgoing.iter().filter_map(event).collect()
    }
}
