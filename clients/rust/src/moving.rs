//! Following a session to the room that its game has moved it to.

use bytes::Bytes;
use tickhost_wire::{Close, Hello, Move};

use crate::hosts::Hosts;
use crate::reconnect::{Backoff, Reconnecting, attempts};
use crate::socket::Socket;
use crate::{ClientError, Options, RoomRequest};

pub(crate) struct Arrival {
    pub socket: Socket,
    pub welcome: Bytes,
    /// Those of the game which it is now in.
    pub hosts: Hosts,
    pub to: Move,
}

/// None unless `close` is a move that a client of the game at `hosts` can follow.
pub(crate) fn follow(
    close: &Close,
    hosts: &Hosts,
    hello: &Hello,
    options: &Options,
) -> Option<Reconnecting<Arrival>> {
    let (hosts, to) = destination(close, hosts).filter(|_| hello.key.is_some())?;
    let hops = hops(hosts, to, hello.clone(), options.clone());
    Some(Reconnecting::start(hops, options.reconnect_for, close.clone()))
}

async fn hops(
    mut hosts: Hosts,
    mut to: Move,
    mut hello: Hello,
    options: Options,
) -> Result<Arrival, ClientError> {
    let mut backoff = Backoff::default();
    hello.token.clear();
    loop {
        hello.resume = Some(to.resume());
        let close =
            match attempts(&mut hosts, &to.close(), &RoomRequest::named(&to.room), &hello, &options).await {
                Ok((socket, welcome)) => return Ok(Arrival { socket, welcome, hosts, to }),
                Err(ClientError::Closed(close)) => close,
                Err(other) => return Err(other),
            };
        let (next_hosts, next) = destination(&close, &hosts).ok_or(ClientError::Closed(close))?;
        (hosts, to) = (next_hosts, Move { game: next.game.or(to.game), ..next });
        // Rooms may pass a session round in a circle.
        backoff.pause().await;
    }
}

fn destination(close: &Close, hosts: &Hosts) -> Option<(Hosts, Move)> {
    let to = Move::of(close)?;
    Some((to.game.as_ref().map_or_else(|| Some(hosts.clone()), |game| hosts.of_game(game))?, to))
}
