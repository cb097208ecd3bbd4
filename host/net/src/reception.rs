//! From a request to a connection that no room has yet.

use std::any::Any;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use axum::body::Body;
use axum::extract::{ConnectInfo, Request};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use tickhost_wire::{ClientMessage, Close, CloseCode, Hello};
use tokio::sync::Semaphore;
use tungstenite::handshake::server::create_response_with_body;

use crate::acceptor::{Arrival, Arrived, Door};
use crate::gate::{Gate, Pass};
use crate::quic::{Handshake, QuicLine};
use crate::{Certificate, NetConfig, origin, upgraded};

/// How many refused clients at once get time to read why. Beyond that, we write and hang up.
const MAX_LINGERING_REFUSALS: usize = 64;

/// Takes connections for any number of rooms, and counts them all against one [`NetConfig`].
#[derive(Clone)]
pub struct Reception(Arc<Desk>);

struct Desk {
    close_timeout: Duration,
    header_timeout: Duration,
    gate: Arc<Gate>,
    sessions: Arc<Gate>,
    lingering_refusals: Semaphore,
    refusals: AtomicU64,
}

/// A connection after its handshake, on its way to a room.
pub struct Visitor {
    line: Line,
    pass: Pass,
    reception: Reception,
}

enum Line {
    Socket(upgraded::Line),
    Quic(Box<QuicLine>),
}

impl Reception {
    pub fn new(config: &NetConfig) -> Self {
        Self(Arc::new(Desk {
            close_timeout: config.close_timeout,
            header_timeout: config.header_timeout,
            gate: Gate::new(config.max_connections, config.max_connections_per_address, 0),
            sessions: Gate::new(usize::MAX, config.max_connections_per_address, 0),
            lingering_refusals: Semaphore::new(MAX_LINGERING_REFUSALS),
            refusals: AtomicU64::new(0),
        }))
    }

    /// The answer to a plain `GET` of the WebTransport path, or none for a session's own request. It offers WebTransport
    /// if the request has that endpoint's [`Certificate`] as an extension, as it does under [`serve`](crate::serve).
    pub fn offer(request: &Request) -> Option<Response> {
        let offer = request.extensions().get().map_or("{}".into(), Certificate::offer);
        let headers =
            [(header::CONTENT_TYPE, "application/json"), (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")];
        request.extensions().get::<Handshake>().is_none().then(|| (headers, offer).into_response())
    }

    /// Answers the handshake of a WebSocket or of a WebTransport session, and gives the connection to `receive` in a task
    /// of its own. A client that there is no place for is told so after the handshake, because a browser hides an HTTP
    /// error from the page.
    pub fn upgrade<F: Future<Output = ()> + Send + 'static>(
        &self,
        mut request: Request,
        allowed_origins: &[String],
        receive: impl FnOnce(Visitor) -> F + Send + 'static,
    ) -> Response {
        if let Err(reason) = check_origin(request.headers(), allowed_origins) {
            self.log_refusal(&reason);
            return (StatusCode::FORBIDDEN, reason).into_response();
        }
        let peer = request.extensions().get::<ConnectInfo<SocketAddr>>().map(|info| info.ip());
        let reception = self.clone();
        if let Some(asked) = request.extensions().get().and_then(Handshake::take) {
            tokio::spawn(reception.receive_quic(asked, peer, receive));
            return StatusCode::OK.into_response();
        }
        let response = match create_response_with_body(&request, Body::empty) {
            Ok(response) => response,
            Err(error) => {
                let text = format!("this path takes only WebSocket connections: {error}\n");
                return (StatusCode::BAD_REQUEST, text).into_response();
            }
        };
        let upgrade = hyper::upgrade::on(&mut request);
        tokio::spawn(async move {
            let Ok(upgraded) = upgrade.await else { return };
            match upgraded::Line::new(upgraded) {
                Ok(line) => {
                    let pass = reception.0.gate.enter(peer.or(line.peer));
                    reception.admit(Line::Socket(line), pass, receive).await;
                }
                Err(error) => reception.log_refusal(&error.to_string()),
            }
        });
        response
    }

    /// Its place is taken first, since the wait for its stream is up to the client.
    async fn receive_quic<F: Future<Output = ()>>(
        self,
        asked: web_transport_quinn::Request,
        peer: Option<IpAddr>,
        receive: impl FnOnce(Visitor) -> F,
    ) {
        let pass = self.0.gate.enter(peer);
        let Ok(permit) = pass.is_err().then(|| self.0.lingering_refusals.try_acquire()).transpose() else {
            return;
        };
        let line = QuicLine::open(asked, self.0.header_timeout).await;
        drop(permit);
        if let Some(line) = line {
            self.admit(Line::Quic(line.into()), pass, receive).await;
        }
    }

    async fn admit<F: Future<Output = ()>>(
        self,
        line: Line,
        pass: Result<Pass, String>,
        receive: impl FnOnce(Visitor) -> F,
    ) {
        match pass {
            Ok(pass) => receive(Visitor { line, pass, reception: self }).await,
            Err(reason) => {
                self.log_refusal(&reason);
                self.refuse(line, &Close::new(CloseCode::FULL, reason)).await;
            }
        }
    }

    async fn refuse(&self, line: Line, close: &Close) {
        let permit = self.0.lingering_refusals.try_acquire();
        let leave = async {
            match line {
                Line::Socket(mut line) => _ = line.say_farewell(close, permit.is_ok()).await,
                Line::Quic(mut line) if permit.is_ok() => line.say_farewell(close).await,
                Line::Quic(mut line) => line.session.code = close.code,
            }
        };
        // The client is refused whether or not it gets the reason.
        _ = tokio::time::timeout(self.0.close_timeout, leave).await;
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
        let first = async {
            match &mut self.line {
                Line::Socket(line) => line.first_message().await,
                Line::Quic(line) => line.first_message(Hello::MAX_BYTES).await,
            }
        };
        let first = match tokio::time::timeout(timeout, first).await {
            Ok(Err(Close { code: code @ CloseCode::TOO_LARGE, .. })) => {
                Err(Close::new(code, format!("a hello has at most {} bytes", Hello::MAX_BYTES)))
            }
            Ok(other) => other,
            Err(_) => {
                Err(Close::new(CloseCode::TIMED_OUT, format!("no hello came: hello_timeout is {timeout:?}")))
            }
        };
        match ClientMessage::decode(&first?)? {
            ClientMessage::Hello(hello) => Ok(hello),
            _ => Err(Close::new(CloseCode::MALFORMED, "the first message must be a hello")),
        }
    }

    /// Counts a new session against the visitor's address for as long as the result lives, since a session may outlast
    /// its connection.
    pub fn place_for_session(&self) -> Result<Pass, Close> {
        let place = self.reception.0.sessions.enter(self.pass.address());
        place.map_err(|reason| Close::new(CloseCode::FULL, format!("{reason}, with sessions that are away")))
    }

    pub async fn refuse(self, close: &Close) {
        self.reception.refuse(self.line, close).await;
    }

    /// Joins the connections of a transport, which passes `ticket` on as
    /// [`Incoming::Introduced`](crate::Incoming::Introduced). If that has shut, the visitor is told why.
    pub async fn enter(self, door: &Door, ticket: Option<Box<dyn Any + Send>>) {
        let Self { line, pass, reception } = self;
        let (line, close) = {
            let mut waiting = door.waiting();
            let Some(close) = waiting.shut.clone() else {
                let line = match line {
                    Line::Socket(line) => line.into_socket().map(Arrived::Socket),
                    Line::Quic(line) => Ok(Arrived::Quic(line)),
                };
                return match line {
                    Ok(line) => waiting.arrivals.push(Arrival { line, pass, ticket }),
                    Err(error) => reception.log_refusal(&error.to_string()),
                };
            };
            (line, close)
        };
        drop(ticket);
        reception.refuse(line, &close).await;
    }
}
