//! The network's settings and limits.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use crate::routes::{CLIENT_PATH, HEALTH_PATH, MAPS_PATH};
use crate::{Certificate, origin};

/// The network's settings and limits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NetConfig {
    /// Where [`router`](crate::router) takes WebSocket connections. The default is `/ws`.
    pub ws_path: String,
    /// Where it takes WebTransport sessions. The default is `/wt`.
    pub wt_path: String,
    /// With one, [`serve`](crate::serve) speaks TLS. Without, WebTransport gets a self-signed one.
    pub certificate: Option<Certificate>,
    /// The folder that [`router`](crate::router) serves at `/`.
    pub static_dir: Option<PathBuf>,
    /// The folder that it serves at `/maps/`.
    pub map_dir: Option<PathBuf>,
    /// Origins such as `https://example.com` whose pages may connect, besides the server's own, or `*`
    /// for all. A client that sends no `Origin` is not a browser, and may always connect.
    pub allowed_origins: Vec<String>,
    /// Players' connections, including those that are closing. The default is 10,000.
    pub max_connections: usize,
    /// Those from one IPv4 address or IPv6 /64. The default is 64, with no limit for
    /// loopback, where bots and reverse proxies come from. A number holds for loopback too.
    pub max_connections_per_address: Option<usize>,
    /// The size of a client's message. The default is 128 KiB.
    pub max_message_bytes: usize,
    /// How much is read from one connection in one tick. The rest waits. The default is 64 KiB.
    pub max_read_bytes_per_tick: usize,
    /// What may wait for a client that reads slowly, on top of the system's socket buffer. A single
    /// message may be larger. The default is 2 MiB.
    pub max_backlog_bytes: usize,
    /// A client that is silent for this long is pinged. The default is 10 s.
    pub ping_interval: Duration,
    /// A client that is silent for this long, despite the ping, is closed. The default is 30 s.
    pub idle_timeout: Duration,
    /// How long a closed client gets to read the reason. The default is 5 s.
    pub close_timeout: Duration,
    /// Plain HTTP connections in [`serve`](crate::serve), and separately QUIC handshakes. The default is 1,024.
    pub max_http_connections: usize,
    /// How long an HTTP connection may take to send its next request's headers. The default is 10 s.
    pub header_timeout: Duration,
    /// The longest life of a plain HTTP connection. It takes no new request in the second half. The default
    /// is 10 minutes.
    pub http_timeout: Duration,
}

impl Default for NetConfig {
    fn default() -> Self {
        Self {
            ws_path: "/ws".into(),
            wt_path: "/wt".into(),
            certificate: None,
            static_dir: None,
            map_dir: None,
            allowed_origins: Vec::new(),
            max_connections: 10_000,
            max_connections_per_address: None,
            max_message_bytes: 128 << 10,
            max_read_bytes_per_tick: 64 << 10,
            max_backlog_bytes: 2 << 20,
            ping_interval: Duration::from_secs(10),
            idle_timeout: Duration::from_secs(30),
            close_timeout: Duration::from_secs(5),
            max_http_connections: 1024,
            header_timeout: Duration::from_secs(10),
            http_timeout: Duration::from_secs(600),
        }
    }
}

impl NetConfig {
    /// What [`max_connections_per_address`](Self::max_connections_per_address) is until it is set.
    pub const CONNECTIONS_PER_ADDRESS: usize = 64;

    /// Names the first setting that can't work. [`transport`](crate::transport()) calls this.
    pub fn validate(&self) -> io::Result<()> {
        self.find_fault().map_err(|fault| io::Error::new(io::ErrorKind::InvalidInput, fault))
    }

    fn find_fault(&self) -> Result<(), String> {
        let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-_.~".contains(&byte);
        for (name, path) in [("ws_path", &self.ws_path), ("wt_path", &self.wt_path)] {
            if !path.starts_with('/') || !path.bytes().all(plain) {
                return Err(format!(
                    "{name} {path:?} must start with / and hold only letters, digits and /-_.~"
                ));
            }
            // An endpoint takes every path below its own, for the names of rooms.
            let is_within = |inner: &str, outer: &str| {
                format!("{inner}/").starts_with(&format!("{}/", outer.trim_end_matches('/')))
            };
            let other = if name == "ws_path" { &self.wt_path } else { &self.ws_path };
            if [HEALTH_PATH, CLIENT_PATH, MAPS_PATH, other]
                .iter()
                .any(|it| is_within(path, it) || is_within(it, path))
            {
                return Err(format!(
                    "{name} {path:?} is taken by another route; choose a path such as /play"
                ));
            }
        }
        for (sort, folder) in [("static", &self.static_dir), ("map", &self.map_dir)] {
            let Some(folder) = folder else { continue };
            folder.read_dir().map_err(|error| {
                format!(
                    "can't serve the {sort} folder {}: {error}; name a folder that exists",
                    folder.display()
                )
            })?;
        }
        if let Some(origin) = self.allowed_origins.iter().find(|origin| !origin::is_valid(origin)) {
            return Err(format!(
                "the allowed origin {origin:?} must be a scheme and a host, such as https://example.com, or *"
            ));
        }
        let zero = [
            ("max_connections", self.max_connections == 0),
            ("max_connections_per_address", self.max_connections_per_address == Some(0)),
            ("max_message_bytes", self.max_message_bytes == 0),
            ("max_read_bytes_per_tick", self.max_read_bytes_per_tick == 0),
            ("max_http_connections", self.max_http_connections == 0),
            ("ping_interval", self.ping_interval.is_zero()),
            ("header_timeout", self.header_timeout.is_zero()),
            ("http_timeout", self.http_timeout.is_zero()),
        ];
        if let Some((name, _)) = zero.iter().find(|(_, is_zero)| *is_zero) {
            return Err(format!("{name} must be more than 0"));
        }
        if self.idle_timeout <= self.ping_interval {
            return Err("idle_timeout must be longer than ping_interval, so that a client can answer".into());
        }
        Ok(())
    }
}
