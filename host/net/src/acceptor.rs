//! The HTTP server's side of the WebSocket transport: the handshake, and the handover of the socket.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::{ConnectInfo, Request};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use hyper_util::server::conn::auto;
use socket2::Socket;
use tickhost_wire::{Close, CloseCode};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpStream, UnixStream};
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;
use tungstenite::handshake::server::create_response_with_body;

use crate::gate::{Gate, Pass, lock};
use crate::{NetConfig, framing, origin};

/// How many refused clients at once get time to read why. Beyond that, we write and hang up.
const MAX_LINGERING_REFUSALS: usize = 64;

/// Takes WebSocket connections for a [`WebSocketTransport`](crate::WebSocketTransport). Clones feed the
/// same transport.
#[derive(Clone)]
pub struct WebSocketAcceptor {
    lobby: Arc<Lobby>,
}

impl WebSocketAcceptor {
    pub(crate) fn new(lobby: Arc<Lobby>) -> Self {
        Self { lobby }
    }

    /// The endpoint, to mount at any path of an axum router.
    ///
    /// Under [`serve`](crate::serve) or `axum::serve` on a `TcpListener`, the tick loop takes over the
    /// socket. Over any other stream, such as TLS, a task per connection relays the bytes, and the limit
    /// per address holds only if requests carry a `ConnectInfo<SocketAddr>`.
    pub fn handler<S: Clone + Send + Sync + 'static>(&self) -> MethodRouter<S> {
        let lobby = self.lobby.clone();
        get(move |request: Request| std::future::ready(lobby.handshake(request)))
    }
}

/// Where connections wait for the next tick.
pub(crate) struct Lobby {
    allowed_origins: Vec<String>,
    close_timeout: Duration,
    gate: Arc<Gate>,
    waiting: Mutex<Waiting>,
    lingering_refusals: Semaphore,
    refusals: AtomicU64,
}

#[derive(Default)]
struct Waiting {
    arrivals: Vec<Arrival>,
    shut: Option<Close>,
}

/// A connection after its handshake.
pub(crate) struct Arrival {
    /// Doesn't block.
    pub socket: Socket,
    /// What the HTTP server read past the request.
    pub early_bytes: Vec<u8>,
    pub pass: Pass,
    pub pump: Option<Pump>,
}

/// The task that relays a stream which is not a plain socket. It ends with its connection.
pub(crate) struct Pump(JoinHandle<()>);

impl Drop for Pump {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Lobby {
    pub fn new(config: &NetConfig) -> Self {
        Self {
            allowed_origins: config.allowed_origins.clone(),
            close_timeout: config.close_timeout,
            gate: Gate::new(config.max_connections, config.max_connections_per_address, 0),
            waiting: Mutex::default(),
            lingering_refusals: Semaphore::new(MAX_LINGERING_REFUSALS),
            refusals: AtomicU64::new(0),
        }
    }

    pub fn take_arrivals(&self) -> Vec<Arrival> {
        std::mem::take(&mut lock(&self.waiting).arrivals)
    }

    /// Refuses all later connections with `close`, and returns the last arrivals.
    pub fn shut(&self, close: &Close) -> Vec<Arrival> {
        lock(&self.waiting).shut.get_or_insert_with(|| close.clone());
        self.take_arrivals()
    }

    fn handshake(self: Arc<Self>, mut request: Request) -> Response {
        let response = match create_response_with_body(&request, Body::empty) {
            Ok(response) => response,
            Err(error) => {
                let text = format!("this path takes only WebSocket connections: {error}\n");
                return (StatusCode::BAD_REQUEST, text).into_response();
            }
        };
        if let Err(reason) = self.check_origin(request.headers()) {
            self.log_refusal(&reason);
            return (StatusCode::FORBIDDEN, reason).into_response();
        }
        let peer = request.extensions().get::<ConnectInfo<SocketAddr>>().map(|info| info.ip());
        let upgrade = hyper::upgrade::on(&mut request);
        tokio::spawn(async move {
            let Ok(upgraded) = upgrade.await else { return };
            if let Err(error) = self.admit(upgraded, peer).await {
                self.log_refusal(&error.to_string());
            }
        });
        response
    }

    fn check_origin(&self, headers: &HeaderMap) -> Result<(), String> {
        let Some(page) = headers.get(header::ORIGIN) else { return Ok(()) };
        let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
        if page.to_str().is_ok_and(|page| origin::is_allowed(page, host, &self.allowed_origins)) {
            return Ok(());
        }
        let page = String::from_utf8_lossy(&page.as_bytes()[..page.len().min(200)]);
        Err(format!("pages from {page:?} may not connect; add it to allowed_origins (--allow-origin)"))
    }

    async fn admit(&self, upgraded: Upgraded, peer: Option<IpAddr>) -> io::Result<()> {
        let arrival = match into_tcp(upgraded) {
            Ok((mut stream, early_bytes)) => {
                let peer = peer.or_else(|| Some(stream.peer_addr().ok()?.ip()));
                let Some(pass) = self.enter(peer, &mut stream).await else { return Ok(()) };
                stream.set_nodelay(true)?;
                Arrival {
                    socket: stream.into_std()?.into(),
                    early_bytes: early_bytes.to_vec(),
                    pass,
                    pump: None,
                }
            }
            Err(upgraded) => {
                let mut stream = TokioIo::new(upgraded);
                let Some(pass) = self.enter(peer, &mut stream).await else { return Ok(()) };
                let (ours, mut theirs) = UnixStream::pair()?;
                let pump = Pump(tokio::spawn(async move {
                    // The transport learns of an error when `theirs` closes.
                    _ = tokio::io::copy_bidirectional(&mut stream, &mut theirs).await;
                }));
                Arrival { socket: ours.into_std()?.into(), early_bytes: Vec::new(), pass, pump: Some(pump) }
            }
        };
        let mut waiting = lock(&self.waiting);
        if waiting.shut.is_none() {
            waiting.arrivals.push(arrival);
        }
        Ok(())
    }

    /// Takes a place, or tells the client why there is none. That happens after the handshake because a
    /// browser hides an HTTP error from the page.
    async fn enter(
        &self,
        peer: Option<IpAddr>,
        stream: &mut (impl AsyncRead + AsyncWrite + Unpin),
    ) -> Option<Pass> {
        let shut = lock(&self.waiting).shut.clone();
        let close = match shut.map_or_else(|| self.gate.enter(peer).map_err(full), Err) {
            Ok(pass) => return Some(pass),
            Err(close) => close,
        };
        self.log_refusal(&close.reason);
        let permit = self.lingering_refusals.try_acquire();
        let farewell = async {
            stream.write_all(&framing::farewell(&close)).await?;
            stream.shutdown().await?;
            if permit.is_ok() {
                tokio::io::copy(stream, &mut tokio::io::sink()).await?;
            }
            io::Result::Ok(())
        };
        // The client is refused whether or not it gets the reason.
        _ = tokio::time::timeout(self.close_timeout, farewell).await;
        None
    }

    /// Logs ever more rarely, so that clients can't fill the log.
    fn log_refusal(&self, reason: &str) {
        let count = self.refusals.fetch_add(1, Ordering::Relaxed) + 1;
        if count <= 16 || count.is_power_of_two() {
            tracing::warn!("refused a connection ({count} so far): {reason}");
        }
    }
}

fn full(reason: String) -> Close {
    Close::new(CloseCode::FULL, reason)
}

/// The socket under a connection of hyper's HTTP/1 server or of `axum::serve`, and what was read ahead.
fn into_tcp(upgraded: Upgraded) -> Result<(TcpStream, Bytes), Upgraded> {
    match upgraded.downcast::<TokioIo<TcpStream>>() {
        Ok(parts) => Ok((parts.io.into_inner(), parts.read_buf)),
        Err(upgraded) => auto::upgrade::downcast::<TokioIo<TcpStream>>(upgraded)
            .map(|parts| (parts.io.into_inner(), parts.read_buf)),
    }
}
