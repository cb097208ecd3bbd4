//! Carries a session over a transport of its own: two channels, as a single-player mode might.
//!
//! `cargo run --example own_transport -- GAME.wasm`

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::Duration;

use tickhost::net::{ConnectionId, Incoming, Transport};
use tickhost::wire::{Close, CloseCode, Hello, Mirror};
use tickhost::{Room, RoomConfig, Sandbox, SandboxConfig, Server, ServerConfig};

const PLAYER: ConnectionId = ConnectionId(1);
const QUEUE_MESSAGES: usize = 256;

struct Channels {
    opened: bool,
    /// None once the server has been told of the end.
    from_player: Option<Mutex<Receiver<Vec<u8>>>>,
    /// None once a message was lost.
    to_player: Mutex<Option<SyncSender<Vec<u8>>>>,
}

impl Transport for Channels {
    fn receive(&mut self, _now: Duration, deliver: &mut dyn FnMut(Incoming<'_>)) {
        let Some(from_player) = &mut self.from_player else { return };
        if !std::mem::replace(&mut self.opened, true) {
            deliver(Incoming::Opened(PLAYER));
        }
        for message in from_player.get_mut().unwrap().try_iter().take(QUEUE_MESSAGES) {
            deliver(Incoming::Message(PLAYER, &message));
        }
        if self.to_player.get_mut().unwrap().is_none() {
            deliver(Incoming::Closed(PLAYER, Close::new(CloseCode::LOST, "the player stopped reading")));
            self.from_player = None;
        }
    }

    fn send(&self, _connection: ConnectionId, message: &[u8]) {
        // Frames build on one another, so none may follow one that was lost.
        self.to_player.lock().unwrap().take_if(|sender| sender.try_send(message.to_vec()).is_err());
    }

    fn close(&mut self, connection: ConnectionId, close: &Close) {
        self.send(connection, &close.encode());
        (self.from_player, self.to_player) = Default::default();
    }
}

fn main() -> anyhow::Result<()> {
    let path = std::env::args().nth(1).ok_or_else(|| anyhow::anyhow!("name a game's .wasm file"))?;
    let module = Sandbox::new(SandboxConfig::default())?.load_file(path)?;
    let room = Room::new(module.game(), RoomConfig::default())?;

    let ((to_server, from_player), (to_player, from_server)) =
        (sync_channel(QUEUE_MESSAGES), sync_channel(QUEUE_MESSAGES));
    let channels =
        Channels { opened: false, from_player: Some(from_player.into()), to_player: Some(to_player).into() };
    let running = Server::new(room, ServerConfig::default()).with_transport(channels).start()?;

    to_server.send(Hello::new("Player").encode())?;
    let mut mirror = Mirror::new(&from_server.recv()?)?;
    while !mirror.is_synced() {
        mirror.apply(&from_server.recv()?)?;
    }
    println!("session {} sees {} entities", mirror.session(), mirror.entities().len());
    running.stop().shut_down("that is all");
    Ok(())
}
