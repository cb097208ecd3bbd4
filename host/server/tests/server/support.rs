use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::ThreadId;
use std::time::Duration;

use tickhost::net::{ConnectionId, Incoming, Transport};
use tickhost::schema::{FieldId, KindId, Schema, SessionId};
use tickhost::wire::{ClientMessage, Close, CloseCode, Hello, Mirror, MirrorError, Update};
use tickhost::{Game, HookResult, LoadReason, ManualClock, Room, RoomConfig, Server, ServerConfig, World};

pub const DT: Duration = Duration::from_millis(50);

/// A list that the server's side writes and the test reads.
#[derive(Clone, Default)]
pub struct Notes(Arc<Mutex<Vec<String>>>);

impl Notes {
    pub fn push(&self, note: String) {
        self.0.lock().unwrap().push(note);
    }

    /// Empties the list, and returns the notes that start with `prefix`.
    pub fn take(&self, prefix: &str) -> Vec<String> {
        self.0.lock().unwrap().drain(..).filter(|note| note.starts_with(prefix)).collect()
    }
}

/// Notes its hooks, and keeps the tick's number in its one entity.
struct Counter {
    schema: Schema,
    notes: Notes,
}

impl Game for Counter {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn on_load(&mut self, world: &mut World, _: LoadReason) -> HookResult {
        Ok(world.create(KindId(0), SessionId::NONE, &[]).map(drop)?)
    }

    fn on_frame(&mut self, _: &mut World, elapsed: f64) -> HookResult {
        self.notes.push(format!("frame {elapsed}"));
        Ok(())
    }

    fn on_tick(&mut self, world: &mut World, dt: f64) -> HookResult {
        self.notes.push(format!("tick {dt}"));
        let counter = world.of_kind(KindId(0))?.next().unwrap();
        Ok(world.set(counter, FieldId(0), &world.tick().into())?)
    }

    fn on_message(&mut self, _: &mut World, session: SessionId, bytes: &[u8]) -> HookResult {
        self.notes.push(format!("message {session} {}", bytes.len()));
        Ok(())
    }

    fn on_disconnect(&mut self, _: &mut World, session: SessionId, reason: CloseCode) -> HookResult {
        self.notes.push(format!("disconnect {session} {reason}"));
        Ok(())
    }
}

pub fn room(notes: &Notes) -> Room {
    let schema = r#"{
        "name": "counter",
        "hooks": ["on-frame", "on-tick", "on-message", "on-disconnect"],
        "kinds": [{"name": "Counter", "fields": [{"name": "tick", "type": "u64"}]}]
    }"#;
    let game = Counter { schema: Schema::parse(schema).unwrap(), notes: notes.clone() };
    Room::new(Box::new(game), RoomConfig::default()).unwrap()
}

enum News {
    Opened,
    Message(Vec<u8>),
    Closed,
}

#[derive(Default)]
pub struct Lines {
    incoming: Vec<(ConnectionId, News)>,
    outgoing: BTreeMap<ConnectionId, Vec<Vec<u8>>>,
    pub backlogged: BTreeSet<ConnectionId>,
    pub writers: Vec<ThreadId>,
}

#[derive(Clone, Default)]
pub struct Network(Arc<Mutex<Lines>>);

impl Network {
    pub fn lines(&self) -> MutexGuard<'_, Lines> {
        self.0.lock().unwrap()
    }

    pub fn open(&self) -> Peer {
        let mut lines = self.lines();
        let id = ConnectionId(lines.outgoing.len() as u64);
        lines.outgoing.insert(id, Vec::new());
        lines.incoming.push((id, News::Opened));
        Peer { id, network: self.clone(), mirror: None, raw: Vec::new(), close: None }
    }

    pub fn connect(&self) -> Peer {
        let peer = self.open();
        peer.send(Hello::new("Player").with_checksums().encode());
        peer
    }
}

impl Transport for Network {
    fn receive(&mut self, _: Duration, deliver: &mut dyn FnMut(Incoming<'_>)) {
        for (id, news) in self.lines().incoming.drain(..) {
            deliver(match &news {
                News::Opened => Incoming::Opened(id),
                News::Message(message) => Incoming::Message(id, message),
                News::Closed => Incoming::Closed(id, Close::new(CloseCode::LOST, "")),
            });
        }
    }

    fn send(&self, connection: ConnectionId, message: &[u8]) {
        let mut lines = self.lines();
        lines.outgoing.get_mut(&connection).unwrap().push(message.into());
        lines.writers.push(std::thread::current().id());
    }

    fn backlog(&self, connection: ConnectionId) -> usize {
        self.lines().backlogged.contains(&connection).into()
    }

    fn close(&mut self, connection: ConnectionId, close: &Close) {
        self.send(connection, &close.encode());
    }
}

pub struct Peer {
    pub id: ConnectionId,
    network: Network,
    pub mirror: Option<Mirror>,
    pub raw: Vec<Vec<u8>>,
    pub close: Option<Close>,
}

impl Peer {
    pub fn send(&self, message: Vec<u8>) {
        self.network.lines().incoming.push((self.id, News::Message(message)));
    }

    pub fn send_raw(&self, messages: usize, bytes: usize) {
        (0..messages).for_each(|_| self.send(ClientMessage::Raw(0, vec![0; bytes]).encode()));
    }

    pub fn hang_up(&self) {
        self.network.lines().incoming.push((self.id, News::Closed));
    }

    /// Takes in what has arrived.
    pub fn read(&mut self) -> &Self {
        for message in self.network.lines().outgoing.insert(self.id, Vec::new()).unwrap() {
            assert_eq!(self.close, None, "a message came after the close");
            let updates = match &mut self.mirror {
                Some(mirror) => mirror.apply(&message),
                None => Mirror::new(&message).map(|mirror| self.mirror = Some(mirror)).map(|()| Vec::new()),
            };
            match updates {
                Err(MirrorError::Closed(close)) => self.close = Some(close),
                updates => self.raw.extend(updates.unwrap().into_iter().filter_map(|update| match update {
                    Update::Raw(bytes) => Some(bytes),
                    _ => None,
                })),
            }
        }
        self
    }

    pub fn reason(&mut self) -> Option<String> {
        self.read().close.as_ref().map(Close::to_string)
    }

    /// How many frames have come and matched their checksum.
    pub fn frames(&mut self) -> u64 {
        self.read().mirror.as_ref().map_or(0, Mirror::checksums)
    }
}

pub struct Rig {
    pub server: Server,
    pub clock: ManualClock,
    pub network: Network,
    pub notes: Notes,
}

impl Rig {
    pub fn new(adjust: impl FnOnce(&mut ServerConfig)) -> Self {
        let (clock, network, notes, mut config): (ManualClock, Network, Notes, _) = Default::default();
        adjust(&mut config);
        let server =
            Server::new(room(&notes), config).with_clock(clock.clone()).with_transport(network.clone());
        Self { server, clock, network, notes }
    }

    pub fn pass(&mut self, time: Duration) {
        self.clock.advance(time);
        self.server.poll();
    }

    pub fn ticks(&mut self, count: usize) {
        (0..count).for_each(|_| self.pass(DT));
    }

    pub fn join(&mut self) -> Peer {
        let peer = self.network.connect();
        self.ticks(1);
        peer
    }
}
