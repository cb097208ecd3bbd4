//! A WebTransport session, and reading its three lanes.

use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::{self, BoxStream, StreamExt};
use tickhost_wire::{Close, CloseCode, MAX_DATAGRAM_BYTES};
use web_transport_quinn::{ReadToEndError, RecvStream, SendStream, Session, SessionError, WebTransportError};

/// Unordered messages that are read at once. Only one of several packets ever waits here.
const UNORDERED_AT_ONCE: usize = 4;

pub(crate) type Messages = BoxStream<'static, Result<Bytes, Close>>;

pub(crate) struct QuicLine {
    pub session: Open,
    pub send: SendStream,
    pub receive: RecvStream,
    /// The first message, if it has been read.
    pub first: Option<Bytes>,
}

/// A task of the library's keeps a session alive, so it must be closed by hand.
pub(crate) struct Open {
    pub session: Session,
    pub code: CloseCode,
}

impl Drop for Open {
    fn drop(&mut self) {
        self.session.close(self.code.0, b"");
    }
}

impl QuicLine {
    /// Accepts the request, and waits for the client's stream.
    pub async fn open(request: web_transport_quinn::Request, timeout: Duration) -> Option<Self> {
        let session = tokio::time::timeout(timeout, request.ok()).await.ok()?.ok()?;
        let session = Open { session, code: CloseCode::TIMED_OUT };
        let (send, receive) = tokio::time::timeout(timeout, session.session.accept_bi()).await.ok()?.ok()?;
        Some(Self { session, send, receive, first: None })
    }

    pub async fn first_message(&mut self, max_bytes: usize) -> Result<Vec<u8>, Close> {
        match next_ordered(&mut self.receive, max_bytes).await {
            Some(first) => Ok(self.first.insert(first?).to_vec()),
            None => Err(ending(&self.session.session.closed().await)),
        }
    }

    /// Sends the reason, and returns once the client has closed the session.
    pub async fn say_farewell(&mut self, close: &Close) {
        self.session.code = close.code;
        if self.send.write_all(&framed(&close.encode())).await.is_ok() {
            self.session.session.closed().await;
        }
    }
}

pub(crate) fn framed(message: &[u8]) -> Vec<u8> {
    [&(message.len() as u32).to_le_bytes(), message].concat()
}

/// The messages of all lanes, as they come, and after all of them the end of the session. Nothing is read that isn't
/// asked for.
pub(crate) fn messages(session: &Session, ordered: RecvStream, max_bytes: usize) -> Messages {
    let ordered = stream::unfold(ordered, move |mut stream| async move {
        Some((next_ordered(&mut stream, max_bytes).await?, stream))
    });
    let streams = stream::unfold(session.clone(), |session| async {
        Some((session.accept_uni().await.ok()?, session))
    });
    let read = move |mut stream: RecvStream| async move {
        match stream.read_to_end(max_bytes).await {
            Ok(message) => Some(Ok(message.into())),
            Err(ReadToEndError::TooLong) => Some(Err(too_large(max_bytes))),
            Err(_) => None,
        }
    };
    let unordered = streams.map(read).buffer_unordered(UNORDERED_AT_ONCE).filter_map(std::future::ready);
    let datagrams = stream::unfold(session.clone(), |session| async {
        let message = match session.read_datagram().await.ok()? {
            message if message.len() > MAX_DATAGRAM_BYTES => Err(Close::new(
                CloseCode::TOO_LARGE,
                format!("a datagram has at most {MAX_DATAGRAM_BYTES} bytes"),
            )),
            message => Ok(message),
        };
        Some((message, session))
    });
    let end =
        stream::iter([session.clone()]).then(|session| async move { Err(ending(&session.closed().await)) });
    stream::select(ordered, stream::select(unordered, datagrams)).chain(end).boxed()
}

/// None at the end of the stream. That doesn't say why: a browser resets its streams before it closes the session.
async fn next_ordered(stream: &mut RecvStream, max_bytes: usize) -> Option<Result<Bytes, Close>> {
    let mut length = [0; 4];
    stream.read_exact(&mut length).await.ok()?;
    let length = u32::from_le_bytes(length) as usize;
    if length > max_bytes {
        return Some(Err(too_large(max_bytes)));
    }
    let mut message = vec![0; length];
    stream.read_exact(&mut message).await.ok().map(|()| Ok(message.into()))
}

fn too_large(max_bytes: usize) -> Close {
    Close::new(CloseCode::TOO_LARGE, format!("a message is too large (max_message_bytes is {max_bytes})"))
}

fn ending(error: &SessionError) -> Close {
    match error {
        SessionError::WebTransportError(WebTransportError::Closed(code, _)) if *code != CloseCode::LOST.0 => {
            Close::new(CloseCode::LEFT, "the client closed the connection")
        }
        SessionError::ConnectionError(quinn::ConnectionError::TimedOut) => {
            Close::new(CloseCode::TIMED_OUT, "the client has been silent for idle_timeout")
        }
        // The library's words would quote the client's.
        _ => Close::new(CloseCode::LOST, "the connection broke"),
    }
}
