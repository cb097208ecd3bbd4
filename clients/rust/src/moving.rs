//! Following a session to the room that its game has moved it to.

use bytes::Bytes;
use tickhost_wire::{Close, Hello, Move};

use crate::address::other_game;
use crate::reconnect::{Backoff, Reconnecting, attempts};
use crate::socket::Socket;
use crate::{ClientError, Options, RoomRequest};

pub(crate) struct Arrival {
    pub socket: Socket,
    pub welcome: Bytes,
    /// That of the game which it is now in.
    pub url: String,
    pub to: Move,
}

/// None unless `close` is a move that a client of the game at `url` can follow.
pub(crate) fn follow(
    close: &Close,
    url: &str,
    hello: &Hello,
    options: &Options,
) -> Option<Reconnecting<Arrival>> {
    let (url, to) = destination(close, url).filter(|_| hello.key.is_some())?;
    let hops = hops(url, to, hello.clone(), options.clone());
    Some(Reconnecting::start(hops, options.reconnect_for, close.clone()))
}

async fn hops(
    mut url: String,
    mut to: Move,
    mut hello: Hello,
    options: Options,
) -> Result<Arrival, ClientError> {
    let mut backoff = Backoff::default();
    hello.token.clear();
    loop {
        hello.resume = Some(to.resume());
        let close = match attempts(&url, &RoomRequest::named(&to.room), &hello, &options).await {
            Ok((socket, welcome)) => return Ok(Arrival { socket, welcome, url, to }),
            Err(ClientError::Closed(close)) => close,
            Err(other) => return Err(other),
        };
        let (next_url, next) = destination(&close, &url).ok_or(ClientError::Closed(close))?;
        (url, to) = (next_url, Move { game: next.game.or(to.game), ..next });
        // Rooms may pass a session round in a circle.
        backoff.pause().await;
    }
}

fn destination(close: &Close, url: &str) -> Option<(String, Move)> {
    let to = Move::of(close)?;
    Some((to.game.as_ref().map_or_else(|| Some(url.into()), |game| other_game(url, game))?, to))
}
