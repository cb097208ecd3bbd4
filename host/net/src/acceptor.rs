//! How connections get from the HTTP server to a transport.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::Request;
use axum::routing::{MethodRouter, get};
use socket2::Socket;
use tickhost_wire::Close;
use tokio::task::JoinHandle;

use crate::gate::{Pass, lock};
use crate::{NetConfig, Reception};

/// Takes WebSocket connections for one [`WebSocketTransport`](crate::WebSocketTransport). Clones feed the
/// same transport.
#[derive(Clone)]
pub struct WebSocketAcceptor {
    reception: Reception,
    allowed_origins: Arc<[String]>,
    door: Door,
}

impl WebSocketAcceptor {
    pub(crate) fn new(config: &NetConfig, door: Door) -> Self {
        Self {
            reception: Reception::new(config),
            allowed_origins: config.allowed_origins.as_slice().into(),
            door,
        }
    }

    /// The endpoint, to mount at any path of an axum router.
    ///
    /// Under [`serve`](crate::serve) or `axum::serve` on a `TcpListener`, the tick loop takes over the
    /// socket. Over any other stream, such as TLS, a task per connection relays the bytes, and the limit
    /// per address holds only if requests carry a `ConnectInfo<SocketAddr>`.
    pub fn handler<S: Clone + Send + Sync + 'static>(&self) -> MethodRouter<S> {
        let Self { reception, allowed_origins, door } = self.clone();
        get(move |request: Request| {
            let door = door.clone();
            let enter = async move |visitor: crate::Visitor| visitor.enter(&door, None).await;
            std::future::ready(reception.upgrade(request, &allowed_origins, enter))
        })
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
    /// Doesn't block.
    pub socket: Socket,
    /// What has been read from it.
    pub early_bytes: Vec<u8>,
    pub pass: Pass,
    pub pump: Option<Pump>,
    pub ticket: Option<Box<dyn Any + Send>>,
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
