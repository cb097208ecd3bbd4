//! Getting a new connection for a session that has lost its own.

use std::time::Duration;

use bytes::Bytes;
use tickhost_wire::{Close, CloseCode, Hello};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

use crate::address::way_back;
use crate::hosts::{Hosts, QUICK_HOPS, knock, sent_to};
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

/// Gives a connection with its welcome, or the first close that isn't a passing one. It starts where `loss` says, or
/// with the last host, and alternates that with home. `hosts` then has the one that answered.
///
/// It fails with `loss` once no host has said `restarting` for [`Options::reconnect_for`].
pub(crate) async fn attempts(
    hosts: &mut Hosts,
    loss: &Close,
    room: &RoomRequest,
    hello: &Hello,
    options: &Options,
) -> Result<(Socket, Bytes), ClientError> {
    let (mut backoff, mut hops, mut told_to_wait_at) = (Backoff::default(), 0, Instant::now());
    let mut away = sent_to(loss, &hosts.home).or(hosts.last.clone());
    loop {
        let outcome =
            timeout(ATTEMPT_TIMEOUT, knock(away.as_ref().unwrap_or(&hosts.home), room, hello, options)).await;
        let sent = match outcome {
            Ok(Err(ClientError::Closed(close))) if close.code == CloseCode::RESTARTING => {
                told_to_wait_at = Instant::now();
                None
            }
            Ok(Err(ClientError::Closed(close))) if close.code.is_passing() => sent_to(&close, &hosts.home),
            Ok(answer @ (Ok(_) | Err(ClientError::Closed(_)))) => {
                hosts.last = away.map(|url| way_back(&url, ""));
                return answer;
            }
            _ => None,
        };
        if told_to_wait_at.elapsed() > options.reconnect_for {
            return Err(ClientError::Closed(loss.clone()));
        }
        hops = if sent.is_some() { hops + 1 } else { 0 };
        hosts.last = away.as_ref().map(|url| way_back(url, "")).or(hosts.last.take());
        away = sent.or_else(|| hosts.last.clone().filter(|_| away.is_none()));
        if !(1..=QUICK_HOPS).contains(&hops) {
            backoff.pause().await;
        }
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
