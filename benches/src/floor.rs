//! The floor: one thread that does nothing but write a frame to each socket 20 times a second.
//!
//! It speaks just enough of the protocol for `tickhost bots` to be its clients.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use mio::net::TcpStream;
use mio::{Events, Interest, Poll, Token};
use tickhost_schema::SessionId;
use tickhost_wire::Welcome;
use tickhost_wire::frame::{self, section};
use tungstenite::Message;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::protocol::frame::Frame;
use tungstenite::protocol::frame::coding::{Data, OpCode};

const PERIOD: Duration = Duration::from_millis(50);
const SCHEMA: &str = r#"{"name": "floor", "commands": [{"name": "Steer", "type": "vec2"}]}"#;
/// A type of section that clients skip.
const PADDING: u8 = 255;

#[derive(clap::Args)]
pub struct Options {
    /// It starts to tick when this many have joined
    #[arg(long)]
    clients: usize,
    #[arg(long)]
    frame_bytes: usize,
    /// Also read what has arrived, once per tick
    #[arg(long)]
    input: bool,
}

/// Runs until every client has gone.
pub fn run(options: &Options) -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    println!("listening on http://{}", listener.local_addr()?);
    let mut poll = Poll::new()?;
    let mut sockets = Vec::new();
    for index in 0..options.clients {
        let mut socket = admit(&listener).context("a client couldn't join")?;
        if options.input {
            poll.registry().register(&mut socket, Token(index), Interest::READABLE)?;
        }
        sockets.push(Some(socket));
    }

    let (mut events, mut buffer) = (Events::with_capacity(options.clients), [0; 4096]);
    let (mut tick, mut deadline) = (1, Instant::now());
    while sockets.iter().any(Option::is_some) {
        deadline = (deadline + PERIOD).max(Instant::now());
        std::thread::sleep(deadline.saturating_duration_since(Instant::now()));
        if options.input {
            poll.poll(&mut events, Some(Duration::ZERO))?;
            for event in &events {
                let Some(socket) = &mut sockets[event.token().0] else { continue };
                while socket.read(&mut buffer).is_ok_and(|count| count == buffer.len()) {}
            }
        }
        tick += 1;
        let mut bytes = Vec::new();
        Frame::message(padded(tick, options.frame_bytes), OpCode::Data(Data::Binary), true)
            .format(&mut bytes)?;
        for socket in &mut sockets {
            // A bot that can't take a whole frame is dropped, and reports it.
            socket.take_if(|socket| socket.write_all(&bytes).is_err());
        }
    }
    Ok(())
}

fn admit(listener: &TcpListener) -> Result<TcpStream> {
    let stream = listener.accept()?.0;
    stream.set_nodelay(true)?;
    let config = WebSocketConfig::default().read_buffer_size(1024);
    let mut socket = tungstenite::accept_with_config(stream, Some(config))?;
    let _hello = socket.read()?;
    let seconds_per_tick = PERIOD.as_secs_f64();
    let welcome = Welcome {
        session: SessionId(1),
        generation: 1,
        tick: 1,
        seconds_per_tick,
        schema: SCHEMA,
        room: "main",
        ..Welcome::default()
    };
    socket.write(Message::binary(welcome.encode()))?;
    let mut first = Vec::new();
    frame::put_header(&mut first, 1);
    frame::put_tagged(&mut first, section::SYNCED, &[]);
    socket.send(Message::binary(first))?;
    let stream = socket.into_inner();
    stream.set_nonblocking(true)?;
    Ok(TcpStream::from_std(stream))
}

/// A frame of `len` bytes, give or take one, that says nothing.
fn padded(tick: u64, len: usize) -> Vec<u8> {
    let mut out = Vec::new();
    frame::put_header(&mut out, tick);
    let padding = vec![0; len.saturating_sub(out.len() + 3)];
    frame::put_tagged(&mut out, PADDING, &[&padding]);
    out
}

#[cfg(test)]
mod tests {
    use tickhost_wire::FrameSummary;

    #[test]
    fn a_padded_frame_has_the_size_asked_for_and_bots_can_count_it() {
        for len in [20, 130, 1_700, 20_000] {
            let frame = super::padded(300, len);
            assert!(frame.len().abs_diff(len) <= 1, "{} for {len}", frame.len());
            assert_eq!(FrameSummary::of(&frame).unwrap().map(|summary| summary.tick), Some(300));
        }
    }
}
