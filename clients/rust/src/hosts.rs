//! Finding a room among the hosts of a fleet.

use bytes::Bytes;
use tickhost_wire::{Close, CloseCode, Hello, ServerMessage};

use crate::address::{at_host, other_game, room_in, way_back};
use crate::reconnect::Backoff;
use crate::socket::Socket;
use crate::{ClientError, Options, RoomRequest};

const MAX_HOPS: usize = 8;
/// Beyond these, hosts are passing the client back and forth, and need a moment.
pub(crate) const QUICK_HOPS: usize = 2;

/// Where a game is, in the form of [`way_back`].
#[derive(Clone)]
pub(crate) struct Hosts {
    /// As the application gave it. It may lead to any host.
    pub home: String,
    /// The host that last took the client, if that was sent there.
    pub last: Option<String>,
}

impl Hosts {
    /// For another game of the tenant. None if the addresses have no place for its name.
    pub fn of_game(&self, game: &str) -> Option<Self> {
        let last = self.last.as_ref().and_then(|last| other_game(last, game));
        Some(Self { home: other_game(&self.home, game)?, last })
    }
}

/// Connects and says hello. A close in place of the welcome is an error.
pub(crate) async fn knock(
    url: &str,
    request: &RoomRequest,
    hello: &Hello,
    options: &Options,
) -> Result<(Socket, Bytes), ClientError> {
    let (socket, first) = Socket::join(url, request, hello, options).await?;
    match ServerMessage::decode(&first) {
        Ok(ServerMessage::Close(close)) => Err(ClientError::Closed(close)),
        _ => Ok((socket, first)),
    }
}

/// Where a client of `home` is to go, if the close says so.
pub(crate) fn sent_to(close: &Close, home: &str) -> Option<String> {
    at_host(home, &close.reason).filter(|_| close.code == CloseCode::ELSEWHERE)
}

/// A first connection, on whichever host has the room. The hosts are those that have given the outcome.
pub(crate) async fn find(
    url: &str,
    request: &RoomRequest,
    hello: &Hello,
    options: &Options,
) -> (Result<(Socket, Bytes), ClientError>, Hosts) {
    let (mut away, mut backoff, mut hops) = (None::<String>, Backoff::default(), 0);
    loop {
        let outcome = knock(away.as_deref().unwrap_or(url), request, hello, options).await;
        let next = match &outcome {
            Err(ClientError::Closed(close)) if close.code == CloseCode::ELSEWHERE => {
                sent_to(close, url).map(Some)
            }
            // That host has stopped, which the first will soon know.
            Err(ClientError::Closed(close)) => (close.code.is_passing() && away.is_some()).then_some(None),
            Err(ClientError::Connect { .. }) => away.is_some().then_some(None),
            _ => None,
        };
        let Some(next) = next.filter(|_| hops < MAX_HOPS) else {
            let back = |url: &str| way_back(url, room_in(url).unwrap_or_default());
            return (outcome, Hosts { home: back(url), last: away.as_deref().map(back) });
        };
        (away, hops) = (next, hops + 1);
        if hops > QUICK_HOPS {
            backoff.pause().await;
        }
    }
}
