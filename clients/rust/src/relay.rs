//! A bad network in front of a server, for trying a game on it.

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream, UdpSocket};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::socket::{random, resolve};

const MAX_PEERS: usize = 4096;
/// For one peer in one direction. A real queue drops or holds up the rest too.
const MAX_IN_FLIGHT: usize = 256;
const PACKET_BYTES: usize = 1500;
const PEER_TIMEOUT: Duration = Duration::from_secs(60);

/// What a [`Relay`] adds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Conditions {
    /// To a round trip.
    pub latency: Duration,
    /// Each packet takes up to this much longer.
    pub jitter: Duration,
    /// The share of packets in each direction, from 0 to 1. Over TCP they come a round trip late, and hold up the rest.
    pub loss: f64,
}

/// Passes TCP and UDP on to a server, late and incomplete. It stops when it is dropped.
pub struct Relay {
    address: SocketAddr,
    shared: Arc<Shared>,
    _tasks: JoinSet<()>,
}

struct Shared {
    server: SocketAddr,
    conditions: Conditions,
    blocks_udp: AtomicBool,
    cuts: watch::Sender<()>,
}

impl Conditions {
    fn delay(&self) -> Duration {
        self.latency / 2 + self.jitter.mul_f64(chance())
    }

    fn loses(&self) -> bool {
        chance() < self.loss
    }
}

fn chance() -> f64 {
    f64::from(u32::from_le_bytes(random())) / 2f64.powi(32)
}

impl Relay {
    /// On a free port of loopback, in front of the game at this URL.
    pub async fn before(url: &str, conditions: Conditions) -> io::Result<Self> {
        let (server, mut tries) = (resolve(url).await.map_err(io::Error::other)?, 0..20);
        loop {
            let tcp = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
            match std::net::UdpSocket::bind(tcp.local_addr()?) {
                Err(_) if tries.next().is_some() => {}
                udp => return Self::start(tcp, vec![udp?], server, conditions),
            }
        }
    }

    /// On these sockets. Call it within a tokio runtime.
    pub fn start(
        tcp: TcpListener,
        udp: Vec<std::net::UdpSocket>,
        server: SocketAddr,
        conditions: Conditions,
    ) -> io::Result<Self> {
        let shared =
            Arc::new(Shared { server, conditions, blocks_udp: false.into(), cuts: watch::Sender::new(()) });
        let (address, mut tasks) = (tcp.local_addr()?, JoinSet::new());
        tasks.spawn(relay_tcp(tcp, shared.clone()));
        for socket in udp {
            socket.set_nonblocking(true)?;
            tasks.spawn(relay_udp(UdpSocket::from_std(socket)?.into(), shared.clone()));
        }
        Ok(Self { address, shared, _tasks: tasks })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// As some firewalls do.
    pub fn set_blocks_udp(&self, blocks: bool) {
        self.shared.blocks_udp.store(blocks, Ordering::Relaxed);
    }

    /// Breaks the TCP connections that it has now.
    pub fn cut(&self) {
        self.shared.cuts.send_replace(());
    }
}

async fn relay_tcp(listener: TcpListener, shared: Arc<Shared>) {
    let mut peers = JoinSet::new();
    loop {
        let Ok((client, _)) = listener.accept().await else {
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        while peers.try_join_next().is_some() {}
        let (server, conditions, mut cuts) = (shared.server, shared.conditions, shared.cuts.subscribe());
        let pass = async move {
            let Ok(server) = TcpStream::connect(server).await else { return };
            _ = (client.set_nodelay(true), server.set_nodelay(true));
            let ((from_client, to_client), (from_server, to_server)) =
                (client.into_split(), server.into_split());
            let both = async {
                tokio::join!(
                    pipe(from_client, to_server, conditions),
                    pipe(from_server, to_client, conditions)
                )
            };
            tokio::select! {
                _ = both => {}
                _ = cuts.changed() => {}
            }
        };
        if peers.len() < MAX_PEERS {
            peers.spawn(pass);
        }
    }
}

async fn pipe(mut from: OwnedReadHalf, mut to: OwnedWriteHalf, conditions: Conditions) {
    let (sender, mut packets) = mpsc::channel(MAX_IN_FLIGHT);
    let read = async move {
        let mut packet = [0; PACKET_BYTES];
        while let Ok(length @ 1..) = from.read(&mut packet).await {
            let resend =
                if conditions.loses() { conditions.latency + conditions.delay() } else { Duration::ZERO };
            if sender
                .send((Instant::now() + conditions.delay() + resend, packet[..length].to_vec()))
                .await
                .is_err()
            {
                break;
            }
        }
    };
    let write = async move {
        while let Some((due, packet)) = packets.recv().await {
            sleep_until(due).await;
            if to.write_all(&packet).await.is_err() {
                break;
            }
        }
    };
    tokio::join!(read, write);
}

async fn relay_udp(socket: Arc<UdpSocket>, shared: Arc<Shared>) {
    let (mut peers, mut tasks, mut packet) =
        (HashMap::<_, mpsc::Sender<Vec<u8>>>::new(), JoinSet::new(), [0; PACKET_BYTES]);
    loop {
        let Ok((length, peer)) = socket.recv_from(&mut packet).await else { continue };
        while tasks.try_join_next().is_some() {
            peers.retain(|_, sender| !sender.is_closed());
        }
        if !peers.contains_key(&peer) && peers.len() < MAX_PEERS {
            let (sender, packets) = mpsc::channel(MAX_IN_FLIGHT);
            peers.insert(peer, sender);
            tasks.spawn(relay_peer(socket.clone(), peer, packets, shared.clone()));
        }
        peers.get(&peer).into_iter().for_each(|sender| _ = sender.try_send(packet[..length].to_vec()));
    }
}

async fn relay_peer(
    outer: Arc<UdpSocket>,
    peer: SocketAddr,
    mut from_peer: mpsc::Receiver<Vec<u8>>,
    shared: Arc<Shared>,
) -> io::Result<()> {
    let any: IpAddr =
        if shared.server.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
    let (inner, mut in_flight, mut buffer) =
        (Arc::new(UdpSocket::bind((any, 0)).await?), JoinSet::new(), [0; PACKET_BYTES]);
    loop {
        let next = async {
            tokio::select! {
                Some(packet) = from_peer.recv() => (inner.clone(), shared.server, packet),
                Ok(length) = inner.recv(&mut buffer) => (outer.clone(), peer, buffer[..length].to_vec()),
                else => std::future::pending().await,
            }
        };
        let (socket, to, packet) = timeout(PEER_TIMEOUT, next).await?;
        while in_flight.try_join_next().is_some() {}
        let is_dropped = shared.blocks_udp.load(Ordering::Relaxed) || shared.conditions.loses();
        if !is_dropped && in_flight.len() < 2 * MAX_IN_FLIGHT {
            let delay = shared.conditions.delay();
            in_flight.spawn(async move {
                sleep(delay).await;
                _ = socket.send_to(&packet, to).await;
            });
        }
    }
}
