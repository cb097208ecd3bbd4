//! The server's side of a connection, for a test to play by hand.

use futures_util::{SinkExt, StreamExt};
use tickhost_schema::SessionId;
use tickhost_wire::frame::{self, section};
use tickhost_wire::{ClientMessage, Command, Hello, Welcome};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::server::Request;

const SCHEMA: &str = r#"{
    "name": "script",
    "kinds": [{"name": "Player", "fields": [{"name": "score", "type": "u8"}]}],
    "commands": [
        {"name": "Steer", "target": "Player", "type": {"struct": [{"name": "heading", "type": "vec2"}]}},
        {"name": "Double", "type": "u8", "reply": "u8"}
    ],
    "events": [{"name": "Scored", "type": "u8"}]
}"#;

pub const GENERATION: u32 = 3;
/// Slot 0 holds entity 5, of kind 0 and session 7, with a score of 1.
pub const SPAWN: (u8, &[u8]) = (section::FULL_STATES, &[1, 0, 5, 0, 7, 1]);
/// Its score becomes 2.
pub const CHANGE: (u8, &[u8]) = (section::SPARSE_CHANGES, &[1, 0, 1, 2]);
pub const SYNCED: (u8, &[u8]) = (section::SYNCED, &[]);

pub fn checksum(score: u8) -> [u8; 4] {
    frame::hash(&[5, 0, 7, score]).to_le_bytes()
}

pub async fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    (listener, url)
}

pub struct Peer(pub WebSocketStream<TcpStream>);

impl Peer {
    pub async fn accept(listener: &TcpListener) -> (Self, Hello) {
        let (peer, hello, _) = Self::accept_with_target(listener).await;
        (peer, hello)
    }

    /// Also gives the path and query that the client asked for.
    #[allow(clippy::result_large_err, reason = "tungstenite chooses the callback's error")]
    pub async fn accept_with_target(listener: &TcpListener) -> (Self, Hello, String) {
        let stream = loop {
            let (mut stream, mut head) = (listener.accept().await.unwrap().0, [0; 1024]);
            let length = stream.peek(&mut head).await.unwrap();
            if !String::from_utf8_lossy(&head[..length]).contains("/wt HTTP") {
                break stream;
            }
            stream.read_exact(&mut head[..length]).await.unwrap();
            stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}").await.unwrap();
        };
        stream.set_nodelay(true).unwrap();
        let mut target = String::new();
        let note = |request: &Request, response| {
            target = request.uri().to_string();
            Ok(response)
        };
        let mut peer = Self(tokio_tungstenite::accept_hdr_async(stream, note).await.unwrap());
        let ClientMessage::Hello(hello) = peer.receive().await else { panic!("the hello must come first") };
        (peer, hello, target)
    }

    /// Welcomes the client at tick 1, and shows it its player.
    pub async fn admit(listener: &TcpListener) -> Self {
        let (mut peer, _) = Self::accept(listener).await;
        peer.welcome().await;
        peer.frame(1, &[SPAWN, SYNCED]).await;
        peer
    }

    pub async fn welcome(&mut self) {
        self.welcome_to(SCHEMA, GENERATION, 1, 0.01).await;
    }

    pub async fn welcome_to(&mut self, schema: &str, generation: u32, tick: u64, seconds_per_tick: f64) {
        self.send(
            Welcome {
                session: SessionId(7),
                generation,
                tick,
                seconds_per_tick,
                schema,
                room: "main",
                ..Welcome::default()
            }
            .encode(),
        )
        .await;
    }

    /// Returns the frame's size.
    pub async fn frame(&mut self, tick: u64, sections: &[(u8, &[u8])]) -> u64 {
        let mut bytes = Vec::new();
        frame::put_header(&mut bytes, tick);
        sections.iter().for_each(|&(tag, content)| frame::put_tagged(&mut bytes, tag, &[content]));
        let len = bytes.len() as u64;
        self.send(bytes).await;
        len
    }

    pub async fn send(&mut self, message: Vec<u8>) {
        self.0.send(Message::binary(message)).await.unwrap();
    }

    pub async fn receive(&mut self) -> ClientMessage {
        loop {
            match ClientMessage::decode(&self.0.next().await.unwrap().unwrap().into_data()).unwrap() {
                ClientMessage::Ack(_) | ClientMessage::Ping(_) => {}
                other => return other,
            }
        }
    }

    pub async fn command(&mut self) -> Command {
        let ClientMessage::Command(command) = self.receive().await else { panic!("expected a command") };
        command
    }

    /// Reads to the end, and returns whether the client said goodbye.
    pub async fn drain(mut self) -> bool {
        while let Some(Ok(message)) = self.0.next().await {
            if message.is_close() {
                return true;
            }
        }
        false
    }
}
