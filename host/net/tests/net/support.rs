//! A server whose ticks the test runs, and blocking clients.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use tickhost_net::{Acceptor, ConnectionId, Incoming, NetConfig, NetTransport, Transport};
use tickhost_wire::{Close, CloseCode};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tungstenite::{Message, WebSocket};

/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub const HANDSHAKE: &str = "GET /ws HTTP/1.1\r\nHost: game.test\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
    Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";

pub type Client = WebSocket<TcpStream>;

pub struct Server {
    pub transport: NetTransport,
    pub address: SocketAddr,
    pub now: Duration,
    pub opened: Vec<ConnectionId>,
    pub messages: Vec<(ConnectionId, Vec<u8>)>,
    pub closed: Vec<(ConnectionId, Close)>,
    pub runtime: Runtime,
}

impl Server {
    pub fn start(config: NetConfig) -> Self {
        Self::start_with(&config, |listener, acceptor| {
            let router = tickhost_net::router(&config, &acceptor);
            tickhost_net::serve(listener, router, &config, std::future::pending())
        })
    }

    pub fn start_with<F: Future<Output: Send> + Send + 'static>(
        config: &NetConfig,
        serve: impl FnOnce(TcpListener, Acceptor) -> F,
    ) -> Self {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let (transport, acceptor) = tickhost_net::transport(config).unwrap();
        let listener = runtime.block_on(tickhost_net::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap();
        runtime.spawn(serve(listener, acceptor));
        let (opened, messages, closed) = Default::default();
        Self { transport, address, now: Duration::ZERO, opened, messages, closed, runtime }
    }

    /// Records what happened, and holds the transport to the order that it promises.
    pub fn tick(&mut self) {
        self.transport.receive(self.now, &mut |incoming| {
            let is_open =
                |id| self.opened.contains(&id) && self.closed.iter().all(|(closed, _)| *closed != id);
            match incoming {
                Incoming::Opened(id) if !self.opened.contains(&id) => self.opened.push(id),
                Incoming::Message(id, bytes) if is_open(id) => self.messages.push((id, bytes.to_vec())),
                Incoming::Closed(id, close) if is_open(id) => self.closed.push((id, close)),
                other => panic!("out of order: {other:?}"),
            }
        });
    }

    pub fn tick_at(&mut self, seconds: u64) {
        self.now = Duration::from_secs(seconds);
        self.tick();
    }

    #[track_caller]
    pub fn tick_until(&mut self, mut done: impl FnMut(&mut Self) -> bool) {
        let started = Instant::now();
        while !done(self) {
            assert!(started.elapsed() < PATIENCE, "gave up; closed: {:?}", self.closed);
            std::thread::sleep(Duration::from_millis(1));
            self.tick();
        }
    }

    /// Ticks while a client does something that blocks.
    pub fn tick_during<T: Send>(&mut self, work: impl FnOnce() -> T + Send) -> T {
        std::thread::scope(|scope| {
            let thread = scope.spawn(work);
            self.tick_until(|_| thread.is_finished());
            thread.join().unwrap()
        })
    }

    pub fn wait_for_close(&mut self, id: ConnectionId) -> Close {
        let find = |server: &Self| server.closed.iter().find(|(closed, _)| *closed == id).cloned();
        self.tick_until(|server| find(server).is_some());
        find(self).unwrap().1
    }

    pub fn dial(&self) -> TcpStream {
        let stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_write_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        stream
    }

    pub fn handshake(&self) -> Client {
        tungstenite::client(format!("ws://{}/ws", self.address), self.dial()).unwrap().0
    }

    pub fn join(&mut self) -> (Client, ConnectionId) {
        let (client, index) = (self.handshake(), self.opened.len());
        self.tick_until(|server| server.opened.len() > index);
        (client, self.opened[index])
    }

    /// Sends the request as written, and returns the whole response.
    pub fn request(&self, method_and_path: &str) -> String {
        let mut stream = self.dial();
        let request = format!("{method_and_path} HTTP/1.1\r\nHost: game.test\r\nConnection: close\r\n\r\n");
        stream.write_all(request.as_bytes()).unwrap();
        read_to_end(stream)
    }

    /// Checks that a message gets through in each direction.
    pub fn assert_works(&mut self, client: &mut Client, id: ConnectionId) {
        self.messages.clear();
        client.send(Message::binary(&b"up"[..])).unwrap();
        self.tick_until(|server| server.messages.contains(&(id, b"up".to_vec())));
        self.transport.send(id, b"down");
        assert_eq!(next_message(client), b"down");
    }
}

pub fn read_to_end(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}

pub fn next_message(client: &mut Client) -> Vec<u8> {
    loop {
        match client.read().unwrap() {
            Message::Binary(bytes) => return bytes.to_vec(),
            Message::Ping(_) => {}
            other => panic!("expected a message, got {other:?}"),
        }
    }
}

/// Reads to the end, which must be a close message that has `words`, and then the matching status.
/// Returns the messages before it.
#[track_caller]
pub fn expect_close(client: &mut Client, code: CloseCode, words: &str) -> Vec<Vec<u8>> {
    let mut messages = Vec::new();
    loop {
        match client.read().unwrap() {
            Message::Binary(bytes) => messages.push(bytes.to_vec()),
            Message::Close(frame) => {
                assert_eq!(u32::from(u16::from(frame.unwrap().code)), 4000 + code.0);
                let last = messages.pop().unwrap();
                assert_eq!(last[..2], [3, code.0 as u8]);
                let text = String::from_utf8_lossy(&last);
                assert!(text.contains(words), "{text:?} lacks {words:?}");
                return messages;
            }
            _ => {}
        }
    }
}

/// A message whose every byte depends on its number and its place.
pub fn numbered(number: usize, len: usize) -> Vec<u8> {
    (0..len).map(|index| ((number + index) % 251) as u8).collect()
}
