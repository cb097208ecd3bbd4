//! A WebTransport session.

use std::error::Error;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::{self, BoxStream, StreamExt};
use http_body_util::{BodyExt, Empty, Limited};
use hyper::{Request, Uri, header};
use hyper_util::rt::TokioIo;
use quinn::crypto::rustls::QuicClientConfig;
use tickhost_wire::{Close, CloseCode, Lane, MAX_DATAGRAM_BYTES};
use tokio::task::JoinSet;
use web_transport_quinn::proto::ConnectRequest;
use web_transport_quinn::{RecvStream, SendStream, Session, SessionError, WebTransportError};

use super::{MAX_MESSAGE_BYTES, connect, host, lost, parse, port, tls};
use crate::Options;
use crate::address::WebTransportEndpoint;

const OPEN_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_OFFER_BYTES: usize = 4096;
const UNORDERED_AT_ONCE: usize = 8;

type Messages = BoxStream<'static, Result<Bytes, Close>>;

pub(crate) struct Quic {
    session: Session,
    endpoint: quinn::Endpoint,
    stream: SendStream,
    unsent: Vec<u8>,
    unordered: JoinSet<()>,
    /// The lock only makes it `Sync`.
    incoming: Mutex<Messages>,
}

impl Quic {
    pub async fn open(place: &WebTransportEndpoint, options: &Options) -> Result<Self, String> {
        let late = |_| "WebTransport got no answer; UDP may be blocked".to_owned();
        let opened =
            tokio::time::timeout(OPEN_TIMEOUT, Self::try_open(place, options)).await.map_err(late)?;
        opened.map_err(|error| error.to_string())
    }

    async fn try_open(
        place: &WebTransportEndpoint,
        options: &Options,
    ) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let url = parse(&place.offer)?;
        let (hashes, address) = offer(&url, options).await?;
        let mut tls = tls::config(options, hashes)?;
        tls.alpn_protocols = vec![web_transport_quinn::ALPN.into()];
        let config = quinn::ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls)?));
        let any: IpAddr =
            if address.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
        let endpoint = quinn::Endpoint::client((any, 0).into())?;
        let connection = endpoint.connect_with(config, address, host(&url))?.await?;
        let target = format!("https://{}:{}{}", url.host().unwrap_or_default(), port(&url), place.target);
        let session = Session::connect(connection, ConnectRequest::new(target.parse::<url::Url>()?)).await?;
        let (stream, ordered) = session.open_bi().await?;
        let incoming = messages(session.clone(), ordered).into();
        Ok(Self { session, endpoint, stream, unsent: Vec::new(), unordered: JoinSet::new(), incoming })
    }

    pub fn queue(&mut self, lane: Lane, message: Vec<u8>) {
        match lane {
            // Several longer ones could fill the server's window, with none of them whole.
            Lane::Unordered if message.len() <= MAX_DATAGRAM_BYTES => {
                let session = self.session.clone();
                self.unordered.spawn(async move {
                    if let Ok(mut stream) = session.open_uni().await
                        && stream.write_all(&message).await.is_ok()
                        && stream.finish().is_ok()
                    {
                        _ = stream.stopped().await;
                    }
                });
            }
            Lane::Ordered | Lane::Unordered => {
                self.unsent.extend((message.len() as u32).to_le_bytes().into_iter().chain(message))
            }
            Lane::Unreliable => _ = self.session.send_datagram(message.into()),
        }
    }

    pub async fn flush(&mut self) -> bool {
        while self.unordered.try_join_next().is_some() {}
        while !self.unsent.is_empty() {
            let Ok(written) = self.stream.write(&self.unsent).await else { return false };
            self.unsent.drain(..written);
        }
        true
    }

    pub async fn receive(&mut self) -> Result<Bytes, Close> {
        let incoming = self.incoming.get_mut().unwrap_or_else(PoisonError::into_inner);
        incoming.next().await.unwrap_or_else(|| Err(lost("the server hung up")))
    }

    /// Closing a session drops what hasn't arrived yet.
    pub async fn close(&mut self) {
        while self.unordered.join_next().await.is_some() {}
        if self.stream.finish().is_ok() {
            _ = self.stream.stopped().await;
        }
        self.session.close(CloseCode::LEFT.0, b"");
        self.endpoint.wait_idle().await;
    }
}

/// A task of the library's would keep the session alive.
impl Drop for Quic {
    fn drop(&mut self) {
        self.session.close(CloseCode::LOST.0, b"");
    }
}

/// The hashes of the server's certificate, and the address that gave them.
async fn offer(
    url: &Uri,
    options: &Options,
) -> Result<(Vec<String>, SocketAddr), Box<dyn Error + Send + Sync>> {
    let (stream, address) = connect(url, options).await?;
    let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
    let request = Request::get(url.path()).header(header::HOST, url.authority().map_or("", |it| it.as_str()));
    let fetch = async move {
        let response = sender.send_request(request.body(Empty::<Bytes>::new())?).await?;
        Limited::new(response.into_body(), MAX_OFFER_BYTES).collect().await
    };
    let (body, _) = tokio::join!(fetch, connection);
    let mut offer: serde_json::Value = serde_json::from_slice(&body?.to_bytes()).unwrap_or_default();
    let hashes = offer.get_mut("hashes").and_then(|hashes| serde_json::from_value(hashes.take()).ok());
    Ok((hashes.ok_or("the server offers no WebTransport there")?, address))
}

/// The welcome comes before all else.
fn messages(session: Session, ordered: RecvStream) -> Messages {
    let read_ordered = |(session, mut stream): (Session, RecvStream)| async move {
        let mut length = [0; 4];
        let read = async {
            stream.read_exact(&mut length).await.ok()?;
            let mut message =
                vec![0; Some(u32::from_le_bytes(length) as usize).filter(|&it| it <= MAX_MESSAGE_BYTES)?];
            stream.read_exact(&mut message).await.ok().map(|()| Bytes::from(message))
        };
        Some((read.await.ok_or_else(|| ending(session.close_reason())), (session, stream)))
    };
    let ordered = stream::unfold((session.clone(), ordered), read_ordered).boxed();
    let streams = stream::unfold(session.clone(), |session| async {
        Some((session.accept_uni().await.ok()?, session))
    });
    let read = |mut stream: RecvStream| async move {
        stream.read_to_end(MAX_MESSAGE_BYTES).await.ok().map(Bytes::from)
    };
    let unordered = streams.map(read).buffer_unordered(UNORDERED_AT_ONCE).filter_map(std::future::ready);
    let datagrams =
        stream::unfold(session, |session| async { Some((session.read_datagram().await.ok()?, session)) });
    let others = stream::select(unordered, datagrams).map(Ok);
    let all = async move {
        let (first, ordered) = ordered.into_future().await;
        stream::iter(first).chain(stream::select(ordered, others))
    };
    stream::once(all).flatten().boxed()
}

fn ending(error: Option<SessionError>) -> Close {
    match error {
        Some(SessionError::WebTransportError(WebTransportError::Closed(code @ 1.., reason))) => Close::new(
            CloseCode(code),
            if reason.is_empty() { "the server closed the connection" } else { &reason },
        ),
        Some(error) => lost(error),
        None => lost("its stream ended"),
    }
}
