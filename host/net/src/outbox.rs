//! The sending half of a connection: straight to the socket, and into a queue only when that is full.

use std::collections::VecDeque;
use std::io::{self, IoSlice};

use socket2::Socket;
use tickhost_wire::{Close, CloseCode};
use tungstenite::protocol::frame::coding::OpCode;

use crate::framing::Header;

/// An embedder's process may not ignore SIGPIPE, as Rust's own `main` does.
#[cfg(target_os = "linux")]
const SEND_FLAGS: i32 = rustix::net::SendFlags::NOSIGNAL.bits() as i32;
#[cfg(not(target_os = "linux"))]
const SEND_FLAGS: i32 = 0;

#[derive(Default)]
pub(crate) struct Outbox {
    queue: VecDeque<u8>,
    /// Set when a frame was lost. No later one is sent, so a client never sees a gap.
    pub failure: Option<Close>,
}

impl Outbox {
    pub fn backlog(&self) -> usize {
        self.queue.len()
    }

    /// Sends one frame. With no backlog, that is one system call and no copy.
    pub fn send(&mut self, socket: &Socket, opcode: OpCode, payload: &[u8], max_backlog_bytes: usize) {
        self.flush(socket);
        if self.failure.is_some() {
            return;
        }
        let header = Header::new(opcode, payload.len());
        let header = header.as_bytes();
        let mut written = 0;
        if self.queue.is_empty() {
            let Some(count) = self.or_fail(write(socket, header, payload)) else { return };
            written = count;
            if written == header.len() + payload.len() {
                return;
            }
        } else if self.queue.len() + header.len() + payload.len() > max_backlog_bytes {
            self.failure = Some(too_slow(max_backlog_bytes));
            return;
        }
        self.queue.extend(&header[written.min(header.len())..]);
        self.queue.extend(&payload[written.saturating_sub(header.len())..]);
    }

    /// Queues a connection's last bytes, for which there is always room.
    pub fn end_with(&mut self, bytes: &[u8]) {
        self.queue.reserve_exact(bytes.len());
        self.queue.extend(bytes);
    }

    /// Writes as much of the queue as the socket takes.
    pub fn flush(&mut self, socket: &Socket) {
        if self.queue.is_empty() {
            return;
        }
        let (front, back) = self.queue.as_slices();
        let result = write(socket, front, back);
        match self.or_fail(result) {
            Some(written) if written < self.queue.len() => drop(self.queue.drain(..written)),
            _ => self.queue = VecDeque::new(),
        }
    }

    fn or_fail(&mut self, result: io::Result<usize>) -> Option<usize> {
        result.map_err(|error| self.failure.get_or_insert_with(|| lost(&error))).ok()
    }
}

pub(crate) fn too_slow(max_backlog_bytes: usize) -> Close {
    Close::new(
        CloseCode::TOO_SLOW,
        format!("the client reads too slowly (max_backlog_bytes is {max_backlog_bytes})"),
    )
}

pub(crate) fn lost(error: &io::Error) -> Close {
    Close::new(CloseCode::LOST, format!("the connection broke: {error}"))
}

fn write(socket: &Socket, first: &[u8], second: &[u8]) -> io::Result<usize> {
    match socket.send_vectored_with_flags(&[IoSlice::new(first), IoSlice::new(second)], SEND_FLAGS) {
        Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => Ok(0),
        result => result,
    }
}
