//! From an HTTP request to a WebSocket that no room has yet.

use std::any::Any;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::{ConnectInfo, Request};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use hyper_util::server::conn::auto;
use socket2::Socket;
use tickhost_wire::{ClientMessage, Close, CloseCode, Hello};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpStream, UnixStream};
use tokio::sync::Semaphore;
use tungstenite::handshake::server::create_response_with_body;

use crate::acceptor::{Arrival, Door, Pump};
use crate::framing::{self, Decoder};
use crate::gate::{Gate, Pass};
use crate::outbox::lost;
use crate::{NetConfig, origin};

/// How many refused clients at once get time to read why. Beyond that, we write and hang up.
const MAX_LINGERING_REFUSALS: usize = 64;
/// A hello, with room for its frames and a few pings.
const MAX_EARLY_BYTES: usize = 2 * Hello::MAX_BYTES;

/// Takes WebSocket connections for any number of rooms, and counts them all against one [`NetConfig`].
#[derive(Clone)]
pub struct Reception(Arc<Desk>);

struct Desk {
    close_timeout: Duration,
    gate: Arc<Gate>,
    lingering_refusals: Semaphore,
    refusals: AtomicU64,
}

/// A connection after its handshake, on its way to a room.
pub struct Visitor {
    line: Line,
    pass: Pass,
}

struct Line {
    stream: Box<dyn Stream>,
    peer: Option<IpAddr>,
    /// All that has been read. The room's transport decodes it again.
    early_bytes: Vec<u8>,
    pump: Option<Pump>,
    reception: Reception,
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

impl Reception {
    pub fn new(config: &NetConfig) -> Self {
        Self(Arc::new(Desk {
            close_timeout: config.close_timeout,
            gate: Gate::new(config.max_connections, config.max_connections_per_address, 0),
            lingering_refusals: Semaphore::new(MAX_LINGERING_REFUSALS),
            refusals: AtomicU64::new(0),
        }))
    }

    /// Answers a handshake, and gives the connection to `receive` in a task of its own. A client that there is no
    /// place for is told so after the handshake, because a browser hides an HTTP error from the page.
    pub fn upgrade<F: Future<Output = ()> + Send>(
        &self,
        mut request: Request,
        allowed_origins: &[String],
        receive: impl FnOnce(Visitor) -> F + Send + 'static,
    ) -> Response {
        let response = match create_response_with_body(&request, Body::empty) {
            Ok(response) => response,
            Err(error) => {
                let text = format!("this path takes only WebSocket connections: {error}\n");
                return (StatusCode::BAD_REQUEST, text).into_response();
            }
        };
        if let Err(reason) = check_origin(request.headers(), allowed_origins) {
            self.log_refusal(&reason);
            return (StatusCode::FORBIDDEN, reason).into_response();
        }
        let peer = request.extensions().get::<ConnectInfo<SocketAddr>>().map(|info| info.ip());
        let (upgrade, reception) = (hyper::upgrade::on(&mut request), self.clone());
        tokio::spawn(async move {
            let Ok(upgraded) = upgrade.await else { return };
            let line = match Line::new(upgraded, reception.clone()) {
                Ok(line) => line,
                Err(error) => return reception.log_refusal(&error.to_string()),
            };
            match reception.0.gate.enter(peer.or(line.peer)) {
                Ok(pass) => receive(Visitor { line, pass }).await,
                Err(reason) => {
                    reception.log_refusal(&reason);
                    line.refuse(&Close::new(CloseCode::FULL, reason)).await;
                }
            }
        });
        response
    }

    /// Logs ever more rarely, so that clients can't fill the log.
    fn log_refusal(&self, reason: &str) {
        let count = self.0.refusals.fetch_add(1, Ordering::Relaxed) + 1;
        if count <= 16 || count.is_power_of_two() {
            tracing::warn!("refused a connection ({count} so far): {reason}");
        }
    }
}

/// The error says which origin was refused.
pub fn check_origin(headers: &HeaderMap, allowed_origins: &[String]) -> Result<(), String> {
    let Some(page) = headers.get(header::ORIGIN) else { return Ok(()) };
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    if page.to_str().is_ok_and(|page| origin::is_allowed(page, host, allowed_origins)) {
        return Ok(());
    }
    let page = String::from_utf8_lossy(&page.as_bytes()[..page.len().min(200)]);
    Err(format!("pages from {page:?} may not connect; add it to allowed_origins (--allow-origin)"))
}

impl Visitor {
    /// Waits for the first message. The room that the visitor enters gets it too.
    pub async fn hello(&mut self, timeout: Duration) -> Result<Hello, Close> {
        let late =
            |_| Close::new(CloseCode::TIMED_OUT, format!("no hello came: hello_timeout is {timeout:?}"));
        match ClientMessage::decode(
            &tokio::time::timeout(timeout, self.line.first_message()).await.map_err(late)??,
        )? {
            ClientMessage::Hello(hello) => Ok(hello),
            _ => Err(Close::new(CloseCode::MALFORMED, "the first message must be a hello")),
        }
    }

    pub async fn refuse(self, close: &Close) {
        self.line.refuse(close).await;
    }

    /// Joins the connections of a transport, which passes `ticket` on as
    /// [`Incoming::Introduced`](crate::Incoming::Introduced). If that has shut, the visitor is told why.
    pub async fn enter(self, door: &Door, ticket: Option<Box<dyn Any + Send>>) {
        let Self { line, pass } = self;
        let (line, close) = {
            let mut waiting = door.waiting();
            let Some(close) = waiting.shut.clone() else {
                let Line { stream, early_bytes, pump, reception, .. } = line;
                return match stream.into_socket() {
                    Ok(socket) => waiting.arrivals.push(Arrival { socket, early_bytes, pass, pump, ticket }),
                    Err(error) => reception.log_refusal(&error.to_string()),
                };
            };
            (line, close)
        };
        drop(ticket);
        line.refuse(&close).await;
    }
}

impl Line {
    fn new(upgraded: Upgraded, reception: Reception) -> io::Result<Self> {
        Ok(match into_tcp(upgraded) {
            Ok((stream, early_bytes)) => {
                stream.set_nodelay(true)?;
                let peer = stream.peer_addr().ok().map(|peer| peer.ip());
                Self {
                    stream: Box::new(stream),
                    peer,
                    early_bytes: early_bytes.to_vec(),
                    pump: None,
                    reception,
                }
            }
            Err(upgraded) => {
                let (ours, mut theirs) = UnixStream::pair()?;
                let pump = Pump(tokio::spawn(async move {
                    // The transport learns of an error when `theirs` closes.
                    _ = tokio::io::copy_bidirectional(&mut TokioIo::new(upgraded), &mut theirs).await;
                }));
                Self {
                    stream: Box::new(ours),
                    peer: None,
                    early_bytes: Vec::new(),
                    pump: Some(pump),
                    reception,
                }
            }
        })
    }

    async fn first_message(&mut self) -> Result<Vec<u8>, Close> {
        let (mut decoder, mut first, mut fresh) = (Decoder::default(), None, self.early_bytes.clone());
        loop {
            let fed = decoder
                .feed(&mut fresh, MAX_EARLY_BYTES, &mut |message| _ = first.get_or_insert(message.to_vec()));
            if let Some(message) = first {
                return Ok(message);
            }
            if self.early_bytes.len() > MAX_EARLY_BYTES
                || fed.as_ref().is_err_and(|it| it.code == CloseCode::TOO_LARGE)
            {
                return Err(Close::new(
                    CloseCode::TOO_LARGE,
                    format!("a hello has at most {} bytes", Hello::MAX_BYTES),
                ));
            }
            fed?;
            fresh.resize(1024, 0);
            let count = self.stream.read(&mut fresh).await.map_err(|error| lost(&error))?;
            if count == 0 {
                return Err(lost(&io::ErrorKind::UnexpectedEof.into()));
            }
            fresh.truncate(count);
            self.early_bytes.extend(&fresh);
        }
    }

    /// Closing a socket with unread input resets it, which can destroy the reason on its way.
    async fn refuse(mut self, close: &Close) {
        let (desk, farewell) = (&self.reception.0, framing::farewell(close));
        let permit = desk.lingering_refusals.try_acquire();
        let leave = async {
            self.stream.write_all(&farewell).await?;
            self.stream.shutdown().await?;
            if permit.is_ok() {
                tokio::io::copy(&mut self.stream, &mut tokio::io::sink()).await?;
            }
            io::Result::Ok(())
        };
        // The client is refused whether or not it gets the reason.
        _ = tokio::time::timeout(desk.close_timeout, leave).await;
    }
}

/// The socket under a connection of hyper's HTTP/1 server or of `axum::serve`, and what was read ahead.
fn into_tcp(upgraded: Upgraded) -> Result<(TcpStream, Bytes), Upgraded> {
    match upgraded.downcast::<TokioIo<TcpStream>>() {
        Ok(parts) => Ok((parts.io.into_inner(), parts.read_buf)),
        Err(upgraded) => auto::upgrade::downcast::<TokioIo<TcpStream>>(upgraded)
            .map(|parts| (parts.io.into_inner(), parts.read_buf)),
    }
}
