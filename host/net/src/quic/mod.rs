//! WebTransport. A session's request goes through the same router as any other, so it meets the same rules.

mod connection;
mod line;

use std::io;
use std::net::UdpSocket;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Body;
use axum::extract::{ConnectInfo, Request};
use axum::http::header;
pub(crate) use connection::QuicConnection;
pub(crate) use line::QuicLine;
use quinn::crypto::rustls::QuicServerConfig;
use quinn::{Endpoint, TransportConfig};
use tokio::task::JoinSet;
use tower::ServiceExt;

use crate::gate::{Gate, lock};
use crate::{Certificate, NetConfig};

/// What QUIC holds for one connection, in each direction, and again for datagrams.
const BUFFER_BYTES: u32 = 128 << 10;
/// HTTP/3 takes three itself.
const MAX_ONE_WAY_STREAMS: u32 = 64;
/// With this many handshakes under way, a client must first prove its address.
const HANDSHAKES_BEFORE_RETRY: usize = 256;

/// On a request that asks for a WebTransport session. Whoever takes it answers it.
#[derive(Clone)]
pub(crate) struct Handshake(Arc<Mutex<Option<web_transport_quinn::Request>>>);

impl Handshake {
    pub fn take(&self) -> Option<web_transport_quinn::Request> {
        lock(&self.0).take()
    }
}

/// The settings of an endpoint for WebTransport, to start one of your own from.
pub fn quic_config(certificate: &Certificate, config: &NetConfig) -> io::Result<quinn::ServerConfig> {
    let tls = QuicServerConfig::try_from(certificate.server_config(web_transport_quinn::ALPN)?);
    let mut transport = TransportConfig::default();
    transport
        .max_idle_timeout(Some(config.idle_timeout.try_into().map_err(io::Error::other)?))
        .keep_alive_interval(Some(config.ping_interval))
        .max_concurrent_bidi_streams(2u32.into())
        .max_concurrent_uni_streams(MAX_ONE_WAY_STREAMS.into())
        .receive_window(BUFFER_BYTES.into())
        .datagram_receive_buffer_size(Some(BUFFER_BYTES as usize / 2))
        .datagram_send_buffer_size(BUFFER_BYTES as usize);
    let mut server = quinn::ServerConfig::with_crypto(Arc::new(tls.map_err(io::Error::other)?));
    server.transport_config(transport.into()).max_incoming(4096).incoming_buffer_size(32 << 10);
    Ok(server)
}

/// Serves one QUIC connection whose protocol is `h3`. Its request goes to `router` as a `GET`, and becomes a session if
/// that leads to an [`Acceptor`](crate::Acceptor) or a [`Reception`](crate::Reception).
pub async fn accept_webtransport(connection: quinn::Connection, router: Router, config: &NetConfig) {
    connection.set_send_window(BUFFER_BYTES.into());
    connection.set_receive_window(BUFFER_BYTES.into());
    connection.set_max_concurrent_uni_streams(MAX_ONE_WAY_STREAMS.into());
    let exchange = async {
        let asked = web_transport_quinn::Request::accept(connection.clone()).await.ok()?;
        let target = asked
            .url
            .query()
            .map_or(asked.url.path().into(), |query| format!("{}?{query}", asked.url.path()));
        let mut request = Request::get(target).header(header::HOST, asked.url.authority());
        if let Some(origin) = asked.headers.get(header::ORIGIN) {
            request = request.header(header::ORIGIN, origin);
        }
        let handshake = Handshake(Arc::new(Mutex::new(Some(asked))));
        let request =
            request.extension(handshake.clone()).extension(ConnectInfo(connection.remote_address()));
        let Ok(response) = router.oneshot(request.body(Body::empty()).ok()?).await;
        if let Some(asked) = handshake.take() {
            let status = Some(response.status()).filter(|status| status.as_u16() >= 400);
            asked.reject(status.unwrap_or(axum::http::StatusCode::NOT_FOUND)).await.ok()?;
            // Closing now could destroy the answer on its way.
            connection.closed().await;
        }
        Some(())
    };
    if tokio::time::timeout(config.header_timeout, exchange).await != Ok(Some(())) {
        connection.close(0u32.into(), b"");
    }
}

pub(crate) async fn accept(
    socket: UdpSocket,
    router: Router,
    certificate: Certificate,
    config: Arc<NetConfig>,
) -> io::Result<()> {
    let server = quic_config(&certificate, &config)?;
    let endpoint = Endpoint::new(Default::default(), Some(server), socket, Arc::new(quinn::TokioRuntime))?;
    let (gate, mut tasks) =
        (Gate::new(config.max_http_connections, config.max_connections_per_address, 0), JoinSet::new());
    while let Some(incoming) = endpoint.accept().await {
        while tasks.try_join_next().is_some() {}
        // A forged address must not use up the places of its real owner.
        let is_proved = incoming.remote_address_validated();
        if !is_proved && tasks.len() >= HANDSHAKES_BEFORE_RETRY.min(config.max_http_connections / 2) {
            _ = incoming.retry();
        } else if let Ok(pass) = gate.enter(is_proved.then(|| incoming.remote_address().ip())) {
            let (router, config) = (router.clone(), config.clone());
            tasks.spawn(async move {
                if let Ok(Ok(connection)) = tokio::time::timeout(config.header_timeout, incoming).await {
                    accept_webtransport(connection, router, &config).await;
                }
                drop(pass);
            });
        } else {
            incoming.refuse();
        }
    }
    Ok(())
}
