//! A WebSocket, which has one lane for everything.

use std::collections::VecDeque;
use std::task::ready;

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use tickhost_wire::{Close, CloseCode};
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, WebSocketConfig};
use tokio_tungstenite::tungstenite::{self, Message};
use tokio_tungstenite::{WebSocketStream, client_async_with_config};

use super::{MAX_MESSAGE_BYTES, Stream, connect, lost, parse};
use crate::Options;

/// tungstenite's default is 128 KiB, which it clears before each read.
const READ_BUFFER_BYTES: usize = 8 << 10;

pub(crate) struct WebSocket {
    stream: WebSocketStream<Box<dyn Stream>>,
    queue: VecDeque<Vec<u8>>,
    is_flushed: bool,
}

impl WebSocket {
    pub async fn open(url: &str, options: &Options) -> Result<Self, String> {
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BUFFER_BYTES)
            .max_frame_size(Some(MAX_MESSAGE_BYTES))
            .max_message_size(Some(MAX_MESSAGE_BYTES));
        let (stream, _) = connect(&parse(url)?, options).await?;
        let (stream, _) = client_async_with_config(url, stream, Some(config)).await.map_err(explain)?;
        Ok(Self { stream, queue: VecDeque::new(), is_flushed: true })
    }

    pub fn queue(&mut self, message: Vec<u8>) {
        self.queue.push_back(message);
        self.is_flushed = false;
    }

    pub async fn flush(&mut self) -> bool {
        if self.is_flushed {
            return true;
        }
        let flushed = std::future::poll_fn(|context| {
            while !self.queue.is_empty() {
                ready!(self.stream.poll_ready_unpin(context))?;
                self.stream.start_send_unpin(Message::binary(self.queue.pop_front().unwrap_or_default()))?;
            }
            self.stream.poll_flush_unpin(context)
        });
        self.is_flushed = flushed.await.is_ok();
        self.is_flushed
    }

    /// It answers pings.
    pub async fn receive(&mut self) -> Result<Bytes, Close> {
        loop {
            return Err(match self.stream.next().await {
                Some(Ok(Message::Binary(bytes))) => return Ok(bytes),
                Some(Ok(Message::Close(frame))) => close_of(frame),
                Some(Ok(_)) => continue,
                Some(Err(error)) => lost(error),
                None => lost("the server hung up"),
            });
        }
    }

    pub async fn close(&mut self) {
        if self.stream.close(None).await.is_ok() {
            while self.receive().await.is_ok() {}
        }
    }
}

fn explain(error: tungstenite::Error) -> String {
    match error {
        tungstenite::Error::Http(response) => {
            let body = String::from_utf8_lossy(response.body().as_deref().unwrap_or_default());
            let body: String = body.trim().chars().take(200).collect();
            format!("the server answered {} {body:?}; check the path", response.status())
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
