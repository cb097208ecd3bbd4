//! A WebSocket from its handshake until a room has it.

use std::io;
use std::net::IpAddr;

use axum::body::Bytes;
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use hyper_util::server::conn::auto;
use socket2::{SockRef, Socket};
use tickhost_wire::{Close, CloseCode, Hello};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpStream, UnixStream};

use crate::acceptor::{Pump, SocketLine};
use crate::framing::{self, Decoder};
use crate::outbox::lost;

/// A hello, with room for its frames and a few pings.
const MAX_EARLY_BYTES: usize = 2 * Hello::MAX_BYTES;
/// What the system may hold unsent. More would only be stale by the time that it leaves.
const UNSENT_BYTES: u32 = 32 << 10;

pub(crate) struct Line {
    stream: Box<dyn Stream>,
    pub peer: Option<IpAddr>,
    /// All that has been read. The room's transport decodes it again.
    early_bytes: Vec<u8>,
    pump: Option<Pump>,
}

/// A socket that tokio can let go of.
trait Stream: AsyncRead + AsyncWrite + Unpin + Send {
    fn into_socket(self: Box<Self>) -> io::Result<Socket>;
}

impl Stream for TcpStream {
    fn into_socket(self: Box<Self>) -> io::Result<Socket> {
        self.into_std().map(Socket::from)
    }
}

impl Stream for UnixStream {
    fn into_socket(self: Box<Self>) -> io::Result<Socket> {
        self.into_std().map(Socket::from)
    }
}

impl Line {
    pub fn new(upgraded: Upgraded) -> io::Result<Self> {
        Ok(match into_tcp(upgraded) {
            Ok((stream, early_bytes)) => {
                tune(&stream)?;
                let peer = stream.peer_addr().ok().map(|peer| peer.ip());
                Self { stream: Box::new(stream), peer, early_bytes: early_bytes.to_vec(), pump: None }
            }
            Err(upgraded) => {
                let (ours, mut theirs) = UnixStream::pair()?;
                SockRef::from(&ours).set_send_buffer_size(2 * UNSENT_BYTES as usize)?;
                let pump = Pump(tokio::spawn(async move {
                    // The transport learns of an error when `theirs` closes.
                    _ = tokio::io::copy_bidirectional(&mut TokioIo::new(upgraded), &mut theirs).await;
                }));
                Self { stream: Box::new(ours), peer: None, early_bytes: Vec::new(), pump: Some(pump) }
            }
        })
    }

    pub async fn first_message(&mut self) -> Result<Vec<u8>, Close> {
        let (mut decoder, mut first, mut fresh) = (Decoder::default(), None, self.early_bytes.clone());
        loop {
            let fed = decoder
                .feed(&mut fresh, MAX_EARLY_BYTES, &mut |message| _ = first.get_or_insert(message.to_vec()));
            if let Some(message) = first {
                return Ok(message);
            }
            fed?;
            if self.early_bytes.len() > MAX_EARLY_BYTES {
                return Err(Close::new(CloseCode::TOO_LARGE, ""));
            }
            fresh.resize(1024, 0);
            let count = self.stream.read(&mut fresh).await.map_err(|error| lost(&error))?;
            if count == 0 {
                return Err(lost(&io::ErrorKind::UnexpectedEof.into()));
            }
            fresh.truncate(count);
            self.early_bytes.extend(&fresh);
        }
    }

    pub fn into_socket(self) -> io::Result<SocketLine> {
        Ok(SocketLine { socket: self.stream.into_socket()?, early_bytes: self.early_bytes, pump: self.pump })
    }

    /// Closing a socket with unread input resets it, which can destroy the reason on its way. So it may `linger`.
    pub async fn say_farewell(&mut self, close: &Close, linger: bool) -> io::Result<()> {
        self.stream.write_all(&framing::farewell(close)).await?;
        self.stream.shutdown().await?;
        if linger {
            tokio::io::copy(&mut self.stream, &mut tokio::io::sink()).await?;
        }
        Ok(())
    }
}

pub(crate) fn tune(stream: &TcpStream) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    SockRef::from(stream).set_tcp_notsent_lowat(UNSENT_BYTES)?;
    stream.set_nodelay(true)
}

/// The socket under a connection of hyper's HTTP/1 server or of `axum::serve`, and what was read ahead.
fn into_tcp(upgraded: Upgraded) -> Result<(TcpStream, Bytes), Upgraded> {
    match upgraded.downcast::<TokioIo<TcpStream>>() {
        Ok(parts) => Ok((parts.io.into_inner(), parts.read_buf)),
        Err(upgraded) => auto::upgrade::downcast::<TokioIo<TcpStream>>(upgraded)
            .map(|parts| (parts.io.into_inner(), parts.read_buf)),
    }
}
