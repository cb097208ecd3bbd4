//! The listening sockets and the HTTP server on them.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpSocket, TcpStream, ToSocketAddrs};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tower::ServiceExt;

use crate::gate::Gate;
use crate::{Certificate, NetConfig, quic, upgraded};

/// Room for a crowd that joins at once. The system may cap it.
const LISTEN_BACKLOG: u32 = 4096;
/// A browser loads a page over several connections, however few players an address may have.
const HTTP_HEADROOM_PER_ADDRESS: usize = 16;
const MAX_HEADER_BYTES: usize = 64 << 10;
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(250);

/// The system may cap it. Every connection's packets go through this one buffer.
const UDP_BUFFER_BYTES: usize = 4 << 20;

/// A port on TCP, and perhaps the same one on UDP for WebTransport.
pub struct Listener {
    pub tcp: TcpListener,
    pub udp: Vec<UdpSocket>,
}

impl Listener {
    /// Like [`bind`], on both.
    pub async fn bind(address: impl ToSocketAddrs + Display + Clone) -> io::Result<Self> {
        let mut tries = if address.to_string().ends_with(":0") { 0..20 } else { 0..0 };
        loop {
            let tcp = bind(address.clone()).await?;
            let local = tcp.local_addr()?;
            match bind_udp(local) {
                Ok(socket) => {
                    // For `localhost` a browser tries QUIC only on IPv6.
                    let twin = (local.ip() == Ipv4Addr::LOCALHOST)
                        .then(|| bind_udp((Ipv6Addr::LOCALHOST, local.port()).into()));
                    return Ok(Self {
                        tcp,
                        udp: [socket].into_iter().chain(twin.into_iter().flatten()).collect(),
                    });
                }
                Err(_) if tries.next().is_some() => {}
                Err(error) => {
                    let fix = "choose another port, or do without WebTransport";
                    return Err(io::Error::new(
                        error.kind(),
                        format!("can't listen on UDP {local}: {error}; {fix}"),
                    ));
                }
            }
        }
    }
}

impl From<TcpListener> for Listener {
    fn from(tcp: TcpListener) -> Self {
        Self { tcp, udp: Vec::new() }
    }
}

fn bind_udp(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = UdpSocket::bind(address)?;
    let options = socket2::SockRef::from(&socket);
    _ = (options.set_recv_buffer_size(UDP_BUFFER_BYTES), options.set_send_buffer_size(UDP_BUFFER_BYTES));
    Ok(socket)
}

/// Listens on `HOST:PORT`, on TCP. An error names the address, the cause and the fix.
pub async fn bind(address: impl ToSocketAddrs + Display) -> io::Result<TcpListener> {
    let explain = |error: io::Error, fix: &str| {
        io::Error::new(error.kind(), format!("can't listen on {address}: {error}; {fix}"))
    };
    let candidates = tokio::net::lookup_host(&address)
        .await
        .map_err(|error| explain(error, "write the address as HOST:PORT, such as 127.0.0.1:8080"))?;
    let mut error = io::Error::from(ErrorKind::AddrNotAvailable);
    for candidate in candidates {
        match listen(candidate) {
            Ok(listener) => return Ok(listener),
            Err(cause) => error = cause,
        }
        // The name's next address might be free, but clients would reach either program.
        if error.kind() == ErrorKind::AddrInUse {
            break;
        }
    }
    let fix = match error.kind() {
        ErrorKind::AddrInUse => "stop the program that uses the port, or choose another port",
        ErrorKind::PermissionDenied => "choose a port from 1024 up",
        _ => "choose an address of this machine, such as 127.0.0.1, or 0.0.0.0 for all",
    };
    Err(explain(error, fix))
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(LISTEN_BACKLOG)
}

/// Serves `router` over HTTP/1.1, and over WebTransport if the listener has UDP, until `shutdown` completes.
///
/// Shutting down drops the plain HTTP connections. Those of players belong to their transport, and go on.
pub fn serve<L: Into<Listener>, F: Future<Output = ()>>(
    listener: L,
    router: Router,
    config: &NetConfig,
    shutdown: F,
) -> impl Future<Output = ()> + use<L, F> {
    let (listener, config) = (listener.into(), Arc::new(config.clone()));
    async move {
        tokio::select! {
            () = shutdown => {}
            Err(error) = accept_all(listener, router, config) => tracing::error!("can't serve: {error}"),
        }
    }
}

async fn accept_all(
    Listener { tcp, udp }: Listener,
    mut router: Router,
    config: Arc<NetConfig>,
) -> io::Result<()> {
    let mut endpoints = Vec::new();
    if !udp.is_empty() {
        let certificate = config.certificate.clone().map_or_else(Certificate::self_signed, Ok)?;
        let accept = |socket| quic::accept(socket, router.clone(), certificate.clone(), config.clone());
        endpoints.extend(udp.into_iter().map(accept));
        router = router.layer(axum::Extension(certificate));
    }
    tokio::try_join!(accept(tcp, router, config), futures_util::future::try_join_all(endpoints)).map(drop)
}

async fn accept(listener: TcpListener, router: Router, config: Arc<NetConfig>) -> io::Result<()> {
    let tls = config.certificate.as_ref().map(|it| it.server_config("http/1.1")).transpose()?;
    let tls = tls.map(|tls| TlsAcceptor::from(Arc::new(tls)));
    let gate = Gate::new(usize::MAX, config.max_connections_per_address, HTTP_HEADROOM_PER_ADDRESS);
    let mut tasks = JoinSet::new();
    loop {
        let accepted = tokio::select! {
            biased;
            Some(_) = tasks.join_next() => continue,
            accepted = listener.accept(), if tasks.len() < config.max_http_connections.max(1) => accepted,
        };
        match accepted {
            Ok((stream, peer)) => match gate.enter(Some(peer.ip())) {
                Ok(pass) => {
                    let (tls, router, config) = (tls.clone(), router.clone(), config.clone());
                    tasks.spawn(async move {
                        // Errors from here on are the client's: it left, stalled or doesn't speak HTTP.
                        _ = upgraded::tune(&stream);
                        match tls {
                            None => exchange(stream, peer, router, config).await,
                            Some(tls) => {
                                if let Ok(Ok(stream)) =
                                    timeout(config.header_timeout, tls.accept(stream)).await
                                {
                                    exchange(stream, peer, router, config).await;
                                }
                            }
                        }
                        drop(pass);
                    });
                }
                Err(reason) => turn_away(stream, &reason),
            },
            Err(error)
                if matches!(error.kind(), ErrorKind::ConnectionAborted | ErrorKind::ConnectionReset) => {}
            Err(error) => {
                tracing::warn!(
                    "can't accept a connection: {error}; check the limit on open files (ulimit -n)"
                );
                tokio::time::sleep(ACCEPT_RETRY_DELAY).await;
            }
        }
    }
}

async fn exchange(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    peer: SocketAddr,
    router: Router,
    config: Arc<NetConfig>,
) {
    let service = hyper::service::service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        router.clone().oneshot(request)
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(config.header_timeout)
        .max_buf_size(MAX_HEADER_BYTES)
        .serve_connection(TokioIo::new(stream), service)
        .with_upgrades();
    let mut connection = pin!(connection);
    if timeout(config.http_timeout / 2, &mut connection).await.is_err() {
        connection.as_mut().graceful_shutdown();
        _ = timeout(config.http_timeout / 2, connection).await;
    }
}

/// Says why, if that takes no waiting.
fn turn_away(stream: TcpStream, reason: &str) {
    let len = reason.len();
    let response = format!(
        "HTTP/1.1 429 Too Many Requests\r\nconnection: close\r\ncontent-length: {len}\r\n\r\n{reason}"
    );
    _ = stream.into_std().and_then(|mut stream| stream.write_all(response.as_bytes()));
}

/// Raises the process's limit on open files as far as it may, and returns the limit now in force.
///
/// Each connection is a file, and the usual limit is 1,024.
pub fn raise_open_file_limit() -> u64 {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let current = current.unwrap_or(u64::MAX);
    // macOS reports no maximum, and refuses more than 10,240 on some versions.
    [maximum.unwrap_or(1 << 20), 10_240]
        .into_iter()
        .filter(|&wanted| wanted > current)
        .find(|&wanted| setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum }).is_ok())
        .unwrap_or(current)
}
