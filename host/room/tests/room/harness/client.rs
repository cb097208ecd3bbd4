//! A client in memory.

use tickhost_schema::{EntityId, Lane, Value};
use tickhost_wire::{Close, CloseCode, Mirror, Update};

#[derive(Default)]
pub struct Client {
    /// None until the welcome.
    pub mirror: Option<Mirror>,
    /// What came in the last tick, and what it did to the mirror.
    pub messages: Vec<Vec<u8>>,
    pub updates: Vec<Update>,
    pub closed: Option<Close>,
    /// Tells the room that the client is behind with reading.
    pub backlogged: bool,
    /// Loses the next message.
    pub lossy: bool,
    pub datagrams: bool,
    /// If there is one, messages go here, for the test to deliver.
    pub in_flight: Option<Vec<(Lane, Vec<u8>)>>,
}

impl Client {
    pub(super) fn take(&mut self, lane: Lane, message: &[u8]) {
        match &mut self.in_flight {
            Some(in_flight) => in_flight.push((lane, message.into())),
            None if std::mem::take(&mut self.lossy) => {}
            None => self.receive(message),
        }
    }

    pub fn receive(&mut self, message: &[u8]) {
        self.messages.push(message.to_vec());
        match &mut self.mirror {
            Some(mirror) => self.updates.extend(mirror.apply(message).unwrap()),
            None => self.mirror = Some(Mirror::new(message).unwrap()),
        }
    }

    pub fn mirror(&self) -> &Mirror {
        self.mirror.as_ref().expect("the client wasn't welcomed")
    }

    pub fn ids(&self) -> Vec<EntityId> {
        self.mirror().entities().map(|entity| entity.id()).collect()
    }

    pub fn get(&self, id: EntityId, field: &str) -> Option<Value> {
        self.mirror().entity(id).expect("the entity isn't in view").get(field).cloned()
    }

    pub fn close_code(&self) -> Option<CloseCode> {
        self.closed.as_ref().map(|close| close.code)
    }

    /// The last tick's updates in short, such as `spawn 3` and `Ping 7`.
    pub fn news(&self) -> Vec<String> {
        let short = |value: &Value| value.as_integer().map_or(format!("{value:?}"), |n| n.to_string());
        let describe = |update: &Update| match update {
            Update::Spawned(id) => format!("spawn {id}"),
            Update::Changed { id, teleported: false, .. } => format!("change {id}"),
            Update::Changed { id, teleported: true, .. } => format!("jump {id}"),
            Update::Removed { entity, deleted: true } => format!("delete {}", entity.id()),
            Update::Removed { entity, deleted: false } => format!("exit {}", entity.id()),
            Update::Data(id) => format!("data {id}"),
            Update::Event { name, payload, .. } => format!("{name} {}", short(payload)),
            Update::Answer { sequence, result: Ok(reply) } => {
                format!("reply to {sequence}: {}", short(reply))
            }
            Update::Answer { sequence, result: Err(e) } => format!("error {} to {sequence}: {e}", e.code.0),
            Update::Raw(bytes) => format!("raw {}", String::from_utf8_lossy(bytes)),
            Update::Schema => "schema".into(),
            Update::Synced => "synced".into(),
            Update::Status(status) => format!("paused: {}", status.paused),
            Update::Resumed(it) => {
                let flags =
                    [(it.restored, ", restored"), (it.went_back, ", went back"), (it.missed, ", missed")];
                flags.iter().filter(|flag| flag.0).fold("resumed".to_owned(), |text, flag| text + flag.1)
            }
            other => format!("{other:?}"),
        };
        self.updates.iter().map(describe).collect()
    }
}
