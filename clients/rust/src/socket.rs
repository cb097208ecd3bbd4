//! The WebSocket under a client or a bot.

use std::fmt::Display;
use std::io::ErrorKind;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use tickhost_wire::{Close, CloseCode, Hello};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, WebSocketConfig};
use tokio_tungstenite::tungstenite::{self, Bytes, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config};

use crate::address::endpoint;
use crate::{ClientError, RoomRequest};

/// tungstenite's default is 128 KiB, which it clears before each read.
const READ_BUFFER_BYTES: usize = 8 << 10;
const MAX_MESSAGE_BYTES: usize = 64 << 20;
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) struct Socket(WebSocketStream<MaybeTlsStream<TcpStream>>);

impl Socket {
    /// Connects, says hello and waits for the server's first message.
    pub async fn join(url: &str, request: &RoomRequest, hello: &Hello) -> Result<(Self, Bytes), ClientError> {
        let failed = |cause| ClientError::Connect { url: url.to_owned(), cause };
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BUFFER_BYTES)
            .max_frame_size(Some(MAX_MESSAGE_BYTES))
            .max_message_size(Some(MAX_MESSAGE_BYTES));
        let connecting =
            connect_async_with_config(endpoint(url, request).map_err(failed)?, Some(config), true);
        let mut socket = Self(Box::pin(connecting).await.map_err(|error| failed(explain(error)))?.0);
        socket.send(hello.encode()).await;
        let first = socket.receive().await?;
        Ok((socket, first))
    }

    /// Returns whether it worked. If not, [`Self::receive`] gives the reason, which may be on its way.
    pub async fn send(&mut self, message: Vec<u8>) -> bool {
        self.0.send(Message::binary(message)).await.is_ok()
    }

    /// The next message of the protocol. It answers pings, and is cancel safe.
    pub async fn receive(&mut self) -> Result<Bytes, ClientError> {
        loop {
            return Err(ClientError::Closed(match self.0.next().await {
                Some(Ok(Message::Binary(bytes))) => return Ok(bytes),
                Some(Ok(Message::Close(frame))) => close_of(frame),
                Some(Ok(_)) => continue,
                Some(Err(error)) => lost(error),
                None => lost("the server hung up"),
            }));
        }
    }

    /// Says goodbye, and gives the server a moment to answer.
    pub async fn close(mut self) {
        let goodbye = async {
            if self.0.close(None).await.is_ok() {
                while self.receive().await.is_ok() {}
            }
        };
        // The connection ends either way.
        _ = tokio::time::timeout(CLOSE_TIMEOUT, goodbye).await;
    }
}

fn explain(error: tungstenite::Error) -> String {
    match error {
        tungstenite::Error::Http(response) => {
            let body = String::from_utf8_lossy(response.body().as_deref().unwrap_or_default());
            let body: String = body.trim().chars().take(200).collect();
            format!("the server answered {} {body:?}; check the path", response.status())
        }
        tungstenite::Error::Io(error) if error.kind() == ErrorKind::ConnectionRefused => {
            format!("{error}; check that a server runs there")
        }
        other => other.to_string(),
    }
}

fn close_of(frame: Option<CloseFrame>) -> Close {
    match frame.map(|frame| (u16::from(frame.code), frame.reason)) {
        Some((status @ 4001.., reason)) => Close::new(CloseCode(u32::from(status - 4000)), reason.as_str()),
        _ => lost("the server closed it without a reason"),
    }
}

fn lost(cause: impl Display) -> Close {
    Close::new(CloseCode::LOST, format!("the connection broke: {cause}"))
}
