//! The connection under a client or a bot.

mod quic;
mod tls;
mod websocket;

use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::time::Duration;

use bytes::Bytes;
use hyper::Uri;
use tickhost_wire::{Close, CloseCode, Hello, Lane};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;

use self::quic::Quic;
pub(crate) use self::tls::random;
use self::websocket::WebSocket;
use crate::address::{endpoint, webtransport_endpoint};
use crate::{ClientError, Options, RoomRequest, Transport};

const MAX_MESSAGE_BYTES: usize = 64 << 20;
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);
/// How long WebTransport may take to open, if WebSocket would do too.
const FALLBACK_AFTER: Duration = Duration::from_secs(2);

pub(crate) enum Socket {
    WebSocket(Box<WebSocket>),
    Quic(Box<Quic>),
}

trait Stream: AsyncRead + AsyncWrite + Unpin + Send + Sync {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send + Sync> Stream for T {}

impl Socket {
    /// Connects, says hello and waits for the server's first message.
    pub async fn join(
        url: &str,
        request: &RoomRequest,
        hello: &Hello,
        options: &Options,
    ) -> Result<(Self, Bytes), ClientError> {
        let opened = Box::pin(Self::open(url, request, options)).await;
        let mut socket = opened.map_err(|cause| ClientError::Connect { url: url.to_owned(), cause })?;
        socket.queue(Lane::Ordered, hello.encode());
        let first = socket.receive().await?;
        Ok((socket, first))
    }

    async fn open(url: &str, request: &RoomRequest, options: &Options) -> Result<Self, String> {
        let websocket = endpoint(url, request)?;
        let quic = async {
            let no_way = "a ws:// or wss:// address has no WebTransport";
            Quic::open(&webtransport_endpoint(url, request)?.ok_or(no_way)?, options).await
        };
        let quic = match options.transport {
            Some(Transport::WebTransport) => Some(quic.await?),
            Some(Transport::WebSocket) => None,
            None => tokio::time::timeout(FALLBACK_AFTER, quic).await.ok().and_then(Result::ok),
        };
        Ok(match quic {
            Some(quic) => Self::Quic(quic.into()),
            None => Self::WebSocket(WebSocket::open(&websocket, options).await?.into()),
        })
    }

    pub fn transport(&self) -> Transport {
        if matches!(self, Self::Quic(_)) { Transport::WebTransport } else { Transport::WebSocket }
    }

    /// It goes with the next [`Self::flush`] or [`Self::receive`], if not before.
    pub fn queue(&mut self, lane: Lane, message: Vec<u8>) {
        match self {
            Self::WebSocket(socket) => socket.queue(message),
            Self::Quic(quic) => quic.queue(lane, message),
        }
    }

    /// Returns whether it worked. If not, [`Self::receive`] gives the reason, which may be on its way. It is cancel safe.
    pub async fn flush(&mut self) -> bool {
        match self {
            Self::WebSocket(socket) => socket.flush().await,
            Self::Quic(quic) => quic.flush().await,
        }
    }

    /// The next message of the protocol. It is cancel safe.
    pub async fn receive(&mut self) -> Result<Bytes, ClientError> {
        self.flush().await;
        match self {
            Self::WebSocket(socket) => socket.receive().await,
            Self::Quic(quic) => quic.receive().await,
        }
        .map_err(ClientError::Closed)
    }

    /// Says goodbye, and gives the server a moment to answer.
    pub async fn close(mut self) {
        let goodbye = async {
            self.flush().await;
            match &mut self {
                Self::WebSocket(socket) => socket.close().await,
                Self::Quic(quic) => quic.close().await,
            }
        };
        // The connection ends either way.
        _ = tokio::time::timeout(CLOSE_TIMEOUT, goodbye).await;
    }
}

/// Without the brackets of an IPv6 address.
fn host(url: &Uri) -> &str {
    url.host().unwrap_or_default().trim_matches(['[', ']'])
}

fn is_secure(url: &Uri) -> bool {
    matches!(url.scheme_str(), Some("wss" | "https"))
}

fn port(url: &Uri) -> u16 {
    url.port_u16().unwrap_or(if is_secure(url) { 443 } else { 80 })
}

/// Where a game's URL leads.
pub(crate) async fn resolve(url: &str) -> Result<SocketAddr, String> {
    let url = parse(&endpoint(url, &RoomRequest::any())?)?;
    TcpStream::connect((host(&url), port(&url))).await.and_then(|stream| stream.peer_addr()).map_err(explain)
}

fn parse(url: &str) -> Result<Uri, String> {
    url.parse().map_err(|error| format!("{error}; write the address as http://HOST:PORT/PATH"))
}

/// Also gives the address that answered.
async fn connect(url: &Uri, options: &Options) -> Result<(Box<dyn Stream>, SocketAddr), String> {
    let stream = match options.via {
        Some(address) => TcpStream::connect(address).await,
        None => TcpStream::connect((host(url), port(url))).await,
    };
    let stream = stream.map_err(explain)?;
    let address = stream.set_nodelay(true).and_then(|()| stream.peer_addr()).map_err(explain)?;
    Ok((
        if is_secure(url) {
            Box::new(tls::connect(stream, host(url), options).await?)
        } else {
            Box::new(stream)
        },
        address,
    ))
}

fn explain(error: io::Error) -> String {
    match error.kind() {
        ErrorKind::ConnectionRefused => format!("{error}; check that a server runs there"),
        _ => error.to_string(),
    }
}

pub(crate) fn lost(cause: impl Display) -> Close {
    Close::new(CloseCode::LOST, format!("the connection broke: {cause}"))
}
