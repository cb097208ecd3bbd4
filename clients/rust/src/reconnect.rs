//! Getting a new connection for a session that has lost its own.

use std::time::Duration;

use bytes::Bytes;
use tickhost_wire::{Close, Hello, ServerMessage};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::socket::{Socket, random};
use crate::{ClientError, Options, RoomRequest};

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(4);
const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(10);

/// It goes on in the background, until it is dropped.
pub(crate) struct Reconnecting<T>(JoinSet<Result<T, ClientError>>, Close);

impl<T: Send + 'static> Reconnecting<T> {
    /// `loss` is how the last connection ended, and the error once `limit` has passed.
    pub fn start(
        attempts: impl Future<Output = Result<T, ClientError>> + Send + 'static,
        limit: Duration,
        loss: Close,
    ) -> Self {
        let (mut task, gave_up) = (JoinSet::new(), ClientError::Closed(loss.clone()));
        task.spawn(async move { timeout(limit, attempts).await.unwrap_or(Err(gave_up)) });
        Self(task, loss)
    }

    /// It is cancel safe.
    pub async fn finish(&mut self) -> Result<T, ClientError> {
        self.0
            .join_next()
            .await
            .and_then(Result::ok)
            .unwrap_or_else(|| Err(ClientError::Closed(self.1.clone())))
    }
}

/// Gives a connection with its welcome, or the first close that isn't a passing one.
pub(crate) async fn attempts(
    url: &str,
    room: &RoomRequest,
    hello: &Hello,
    options: &Options,
) -> Result<(Socket, Bytes), ClientError> {
    let mut backoff = Backoff::default();
    loop {
        let refusal = match timeout(ATTEMPT_TIMEOUT, Socket::join(url, room, hello, options)).await {
            Ok(Ok((socket, first))) => match ServerMessage::decode(&first) {
                Ok(ServerMessage::Close(close)) => Some(close),
                _ => return Ok((socket, first)),
            },
            Ok(Err(ClientError::Closed(close))) => Some(close),
            _ => None,
        };
        if let Some(close) = refusal.filter(|close| !close.code.is_passing()) {
            return Err(ClientError::Closed(close));
        }
        backoff.pause().await;
    }
}

/// Pauses that grow.
#[derive(Default)]
pub(crate) struct Backoff(Duration);

impl Backoff {
    pub async fn pause(&mut self) {
        self.0 = (2 * self.0).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        // After a restart, a whole room's clients shouldn't all come at once.
        sleep(self.0.mul_f64(0.5 + f64::from(random::<1>()[0]) / 512.0)).await;
    }
}
