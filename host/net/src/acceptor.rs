//! How connections get from the HTTP server to a transport.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::Request;
use axum::response::Response;
use axum::routing::{MethodRouter, get};
use socket2::Socket;
use tickhost_wire::Close;
use tokio::task::JoinHandle;

use crate::gate::{Pass, lock};
use crate::quic::QuicLine;
use crate::{NetConfig, Reception};

/// Takes connections for one [`NetTransport`](crate::NetTransport). Clones feed the
/// same transport.
#[derive(Clone)]
pub struct Acceptor {
    reception: Reception,
    allowed_origins: Arc<[String]>,
    door: Door,
}

impl Acceptor {
    pub(crate) fn new(config: &NetConfig, door: Door) -> Self {
        Self {
            reception: Reception::new(config),
            allowed_origins: config.allowed_origins.as_slice().into(),
            door,
        }
    }

    /// Like [`Acceptor::handler`], and a plain `GET` gets the [offer](crate::Reception::offer). Clients look for it at `wt`.
    pub fn webtransport_handler<S: Clone + Send + Sync + 'static>(&self) -> MethodRouter<S> {
        let acceptor = self.clone();
        get(async move |request: Request| {
            Reception::offer(&request).unwrap_or_else(|| acceptor.upgrade(request))
        })
    }

    /// The endpoint, to mount at any path of an axum router. It takes WebSocket and WebTransport alike.
    ///
    /// Under [`serve`](crate::serve) or `axum::serve` on a `TcpListener`, the tick loop takes over the
    /// socket. Over any other stream, such as TLS, a task per connection relays the bytes, and the limit
    /// per address holds only if requests carry a `ConnectInfo<SocketAddr>`.
    pub fn handler<S: Clone + Send + Sync + 'static>(&self) -> MethodRouter<S> {
        let acceptor = self.clone();
        get(async move |request: Request| acceptor.upgrade(request))
    }

    fn upgrade(&self, request: Request) -> Response {
        let door = self.door.clone();
        let enter = async move |visitor: crate::Visitor| visitor.enter(&door, None).await;
        self.reception.upgrade(request, &self.allowed_origins, enter)
    }
}

/// Where a [`Visitor`](crate::Visitor) waits for a transport's next tick.
#[derive(Clone, Default)]
pub struct Door(Arc<Mutex<Waiting>>);

#[derive(Default)]
pub(crate) struct Waiting {
    pub arrivals: Vec<Arrival>,
    pub shut: Option<Close>,
}

/// A connection after its handshake.
pub(crate) struct Arrival {
    pub line: Arrived,
    pub pass: Pass,
    pub ticket: Option<Box<dyn Any + Send>>,
}

pub(crate) enum Arrived {
    Socket(SocketLine),
    Quic(Box<QuicLine>),
}

pub(crate) struct SocketLine {
    /// Doesn't block.
    pub socket: Socket,
    /// What has been read from it.
    pub early_bytes: Vec<u8>,
    pub pump: Option<Pump>,
}

/// The task that relays a stream which is not a plain socket. It ends with its connection.
pub(crate) struct Pump(pub JoinHandle<()>);

impl Drop for Pump {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Door {
    pub(crate) fn waiting(&self) -> MutexGuard<'_, Waiting> {
        lock(&self.0)
    }

    pub(crate) fn take_arrivals(&self) -> Vec<Arrival> {
        std::mem::take(&mut self.waiting().arrivals)
    }

    /// Refuses all later connections with `close`, and returns the last arrivals.
    pub(crate) fn shut(&self, close: &Close) -> Vec<Arrival> {
        self.waiting().shut.get_or_insert_with(|| close.clone());
        self.take_arrivals()
    }
}
