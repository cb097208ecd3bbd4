//! How a client gets a connection: its first, one after a loss, and one to another room.

use std::time::{Duration, Instant};

use bytes::Bytes;
use tickhost_wire::{Hello, Lane, Mirror, Move, Update};

use super::Client;
use crate::address::way_back;
use crate::clock::Clock;
use crate::hosts::{Hosts, find};
use crate::moving::{Arrival, follow};
use crate::reconnect::{Reconnecting, attempts};
use crate::socket::Socket;
use crate::{ClientError, Options, RoomRequest, Transport};

pub(super) enum Link {
    Open(Socket),
    /// With the number and the size of what has been sent since.
    Away(Reconnecting<(Socket, Bytes, Hosts)>, (usize, usize)),
    Moving(Reconnecting<Arrival>),
    Ended(ClientError),
}

/// Gets the first welcome. Also gives the hosts to return to, and the move if the room passed the session on.
pub(super) async fn enter(
    url: &str,
    request: &RoomRequest,
    hello: &Hello,
    options: &Options,
) -> Result<(Socket, Mirror, Hosts, Option<Move>), ClientError> {
    let (joined, hosts) = find(url, request, hello, options).await;
    let close = match joined.and_then(|(socket, first)| Ok((socket, Mirror::new(&first)?))) {
        Ok((socket, mirror)) => {
            let home = way_back(url, mirror.room());
            return Ok((socket, mirror, Hosts { home, ..hosts }, None));
        }
        Err(ClientError::Closed(close)) => close,
        Err(other) => return Err(other),
    };
    let mut moving = follow(&close, &hosts, hello, options).ok_or(ClientError::Closed(close))?;
    let Arrival { socket, welcome, hosts, to } = moving.finish().await?;
    Ok((socket, Mirror::after_move(&to, &welcome)?, hosts, Some(to)))
}

impl Client {
    /// The open connection is over, and so is the session unless it outlasts such a cause.
    pub(super) fn fail(&mut self, error: ClientError) -> Result<(), ClientError> {
        match (error, self.mirror.resume()) {
            (ClientError::Closed(close), Some(resume)) if close.code.is_passing() => {
                // The only room of an embedded server may have no name.
                let room = Some(self.mirror.room()).filter(|name| !name.is_empty());
                let room = room.map_or_else(RoomRequest::any, RoomRequest::named);
                let (mut hosts, mut hello, options) =
                    (self.hosts.clone(), self.hello.clone(), self.options.clone());
                (hello.resume, hello.token) = (Some(resume), String::new());
                let loss = close.clone();
                let attempts = async move {
                    let (socket, welcome) = attempts(&mut hosts, &loss, &room, &hello, &options).await?;
                    Ok((socket, welcome, hosts))
                };
                // A room that waits for its database keeps its sessions for as long as that takes.
                let limit = if self.is_paused { Duration::MAX } else { self.options.reconnect_for };
                let reconnecting = Reconnecting::start(attempts, limit, close.clone());
                self.link = Link::Away(reconnecting, (0, 0));
                self.held.push(Update::Away(close));
                Ok(())
            }
            (error, _) => self.follow_or_end(error),
        }
    }

    pub(super) fn follow_or_end(&mut self, error: ClientError) -> Result<(), ClientError> {
        if let ClientError::Closed(close) = &error
            && let Some(moving) = follow(close, &self.hosts, &self.hello, &self.options)
        {
            self.link = Link::Moving(moving);
            self.held.extend(self.mirror.give_up_replies());
            return Ok(());
        }
        self.link = Link::Ended(error.clone());
        Err(error)
    }

    pub(super) fn resume(
        &mut self,
        mut socket: Socket,
        welcome: &Bytes,
        hosts: Hosts,
    ) -> Result<(), ClientError> {
        self.hosts = hosts;
        self.take(welcome)?;
        self.mirror.take_resends().into_iter().for_each(|message| socket.queue(Lane::Ordered, message));
        self.open(socket);
        Ok(())
    }

    pub(super) fn arrive(
        &mut self,
        Arrival { socket, welcome, hosts, to }: Arrival,
    ) -> Result<(), ClientError> {
        self.held.extend(self.mirror.follow(to, &welcome)?);
        self.hosts = hosts;
        self.open(socket);
        Ok(())
    }

    fn open(&mut self, socket: Socket) {
        self.mirror.set_repeats_inputs(socket.transport() == Transport::WebTransport);
        (self.link, self.clock, self.asked_at) = (Link::Open(socket), Clock::new(Instant::now()), None);
    }
}
