//! WebTransport on an endpoint of the embedder's, under the rules of WebSocket.

use axum::http::{HeaderValue, header};
use tickhost_net::quinn::Endpoint;
use tickhost_net::{Certificate, ConnectionId, NetConfig, Transport};
use tickhost_wire::{Close, CloseCode, Lane};
use web_transport_quinn::proto::ConnectRequest;
use web_transport_quinn::{ClientBuilder, ClientError, RecvStream, SendStream, Session};

use crate::support::Server;

struct Quic {
    server: Server,
    port: u16,
}

type Client = (Session, SendStream, RecvStream);

impl Quic {
    fn start(config: NetConfig) -> Self {
        let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
        let port = socket.local_addr().unwrap().port();
        let server = Server::start_with(&config.clone(), |listener, acceptor| async move {
            let router = tickhost_net::router(&config, &acceptor);
            tokio::spawn(tickhost_net::serve(listener, router.clone(), &config, std::future::pending()));
            let own = tickhost_net::quic_config(&Certificate::self_signed().unwrap(), &config).unwrap();
            let runtime = tickhost_net::quinn::default_runtime().unwrap();
            let endpoint = Endpoint::new(Default::default(), Some(own), socket, runtime).unwrap();
            while let Some(incoming) = endpoint.accept().await {
                tickhost_net::accept_webtransport(incoming.await.unwrap(), router.clone(), &config).await;
            }
        });
        Self { server, port }
    }

    fn connect(&self, path: &str, origin: &str) -> Result<Client, ClientError> {
        let request = ConnectRequest::new(
            format!("https://127.0.0.1:{}{path}", self.port).parse::<url::Url>().unwrap(),
        );
        let request = request.with_header(header::ORIGIN, HeaderValue::from_str(origin).unwrap());
        self.server.runtime.block_on(async {
            let session =
                ClientBuilder::new().dangerous().with_no_certificate_verification()?.connect(request).await?;
            let (send, receive) = session.open_bi().await.unwrap();
            Ok((session, send, receive))
        })
    }

    fn own_origin(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    fn join(&mut self) -> (Client, ConnectionId) {
        let (client, index) = (self.connect("/wt", &self.own_origin()).unwrap(), self.server.opened.len());
        self.server.tick_until(|server| server.opened.len() > index);
        (client, self.server.opened[index])
    }

    fn read(&self, stream: &mut RecvStream) -> Vec<u8> {
        let mut length = [0; 4];
        self.server.runtime.block_on(stream.read_exact(&mut length)).unwrap();
        let mut message = vec![0; u32::from_le_bytes(length) as usize];
        self.server.runtime.block_on(stream.read_exact(&mut message)).unwrap();
        message
    }
}

#[test]
fn origins_and_the_limit_on_connections_hold_for_both_transports_together() {
    let allowed_origins = vec!["https://friend.test".into()];
    let mut quic = Quic::start(config! { max_connections: 2, allowed_origins: allowed_origins });
    assert!(
        quic.connect("/wt", "https://stranger.test").is_err()
            && quic.connect("/healthz", &quic.own_origin()).is_err()
    );
    let (_socket, id) = quic.server.join();
    let _friend = quic.connect("/wt", "https://friend.test").unwrap();
    quic.server.tick_until(|server| server.opened.len() == 2);
    assert_eq!([id, quic.server.opened[1]].map(|id| quic.server.transport.has_lanes(id)), [false, true]);

    let mut third = quic.connect("/wt", &quic.own_origin()).unwrap();
    assert_eq!(
        quic.read(&mut third.2),
        Close::new(CloseCode::FULL, "the server is full (max_connections is 2)").encode()
    );
}

#[test]
fn a_message_that_is_too_large_for_its_lane_closes_only_its_sender() {
    let mut quic = Quic::start(config! { max_message_bytes: 2000 });
    let (mut good, good_id) = quic.join();
    for (lane, words) in
        [(Lane::Ordered, "is 2000"), (Lane::Unordered, "is 2000"), (Lane::Unreliable, "1100 bytes")]
    {
        let ((session, mut send, mut receive), id) = quic.join();
        quic.server.runtime.block_on(async {
            match lane {
                Lane::Ordered => send.write_all(&u32::MAX.to_le_bytes()).await.unwrap(),
                Lane::Unordered => session.open_uni().await.unwrap().write_all(&[0; 2001]).await.unwrap(),
                Lane::Unreliable => (0..5).for_each(|_| session.send_datagram(vec![0; 1101].into()).unwrap()),
            }
        });
        let close = quic.server.wait_for_close(id);
        assert!(close.code == CloseCode::TOO_LARGE && close.reason.contains(words), "{close}");
        assert_eq!(quic.read(&mut receive), close.encode());
    }
    quic.server.transport.send(good_id, b"still here");
    assert_eq!(quic.read(&mut good.2), b"still here");
}

#[test]
fn a_client_that_does_not_read_has_a_backlog_and_is_then_closed() {
    let mut quic = Quic::start(config! { max_backlog_bytes: 100_000 });
    let (_client, id) = quic.join();
    let mut most = 0;
    quic.server.tick_until(|server| {
        server.transport.send(id, &[0; 30_000]);
        most = server.transport.backlog(id).max(most);
        !server.closed.is_empty()
    });
    assert!((30_000..=100_000).contains(&most) && quic.server.wait_for_close(id).code == CloseCode::TOO_SLOW);
}

#[test]
fn what_came_before_a_close_is_read_first() {
    let mut quic = Quic::start(NetConfig::default());
    let ((session, mut send, _receive), id) = quic.join();
    quic.server.runtime.block_on(async {
        send.write_all(&[1, 0, 0, 0, 7].repeat(20)).await.unwrap();
        send.finish().unwrap();
        _ = send.stopped().await;
        session.close(CloseCode::LEFT.0, b"");
        session.closed().await;
    });
    assert_eq!(quic.server.wait_for_close(id).code, CloseCode::LEFT);
    assert_eq!(quic.server.messages.len(), 20);
}

#[test]
fn the_close_code_tells_leaving_from_giving_up() {
    let mut quic = Quic::start(NetConfig::default());
    for code in [CloseCode::LEFT, CloseCode::LOST] {
        let ((session, ..), id) = quic.join();
        quic.server.runtime.block_on(async { session.close(code.0, b"") });
        assert_eq!(quic.server.wait_for_close(id).code, code);
    }
}
