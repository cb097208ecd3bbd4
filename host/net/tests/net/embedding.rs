//! The handler in a server that isn't ours.

use std::net::SocketAddr;

use axum::Router;
use axum::serve::Listener;
use tickhost_net::{NetConfig, Transport};
use tickhost_wire::{Close, CloseCode};
use tokio::io::BufStream;
use tokio::net::{TcpListener, TcpStream};

use crate::support::{Server, expect_close, numbered};

/// Like TLS, it hides the socket and sends nothing until it is flushed.
struct Wrapping(TcpListener);

impl Listener for Wrapping {
    type Io = BufStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        let (stream, peer) = self.0.accept().await.unwrap();
        (BufStream::new(stream), peer)
    }

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        self.0.local_addr()
    }
}

fn play_and_close(server: &mut Server) {
    let (mut client, id) = server.join();
    server.assert_works(&mut client, id);
    let large = numbered(0, 6 << 20);
    server.transport.send(id, &large);
    server.transport.close(id, &Close::new(CloseCode::KICKED, "enough"));
    assert!(server.tick_during(move || expect_close(&mut client, CloseCode::KICKED, "enough")) == [large]);
    server.tick_until(|server| server.transport.connections() == 0);

    let (client, id) = server.join();
    drop(client);
    assert_eq!(server.wait_for_close(id).code, CloseCode::LOST);
}

#[test]
fn under_axum_serve_the_transport_gets_the_socket_itself() {
    let config = config! { max_connections_per_address: Some(1) };
    let mut server = Server::start_with(&config, |listener, acceptor| {
        axum::serve(listener, Router::new().route("/ws", acceptor.handler())).into_future()
    });
    play_and_close(&mut server);
    // With no `ConnectInfo`, only the socket can tell the address.
    let _first = server.join();
    expect_close(&mut server.handshake(), CloseCode::FULL, "max_connections_per_address");
}

#[test]
fn a_wrapped_stream_is_relayed() {
    let mut server = Server::start_with(&NetConfig::default(), |listener, acceptor| {
        axum::serve(Wrapping(listener), Router::new().route("/ws", acceptor.handler())).into_future()
    });
    play_and_close(&mut server);
}
