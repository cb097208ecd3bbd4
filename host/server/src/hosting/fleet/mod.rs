//! A host's life in a fleet, on four threads. Only the database holds up the one that beats.

mod answers;
mod chores;
mod deploy;
mod drain;
mod follow;

use std::sync::mpsc::RecvTimeoutError;
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

pub(super) use deploy::RollOut;

use super::game::HostedGame;
use super::{Host, HostingError};
use crate::StoreError;
use crate::clock::now;
use crate::fleet::{Fleet, News};
use crate::storage::postgres::{Line, Listener};

/// The longest that a thread waits before it looks whether to end.
const GLANCE: Duration = Duration::from_millis(250);

pub(super) fn start(host: &Arc<Host>, fleet: Arc<Fleet>, listener: Listener) -> Result<(), HostingError> {
    let mut line = Line::default();
    fleet.beat(&mut line)?;
    let life = Life { host: Arc::downgrade(host), fleet };
    life.spawn("beat", move |life| life.beat(line))?;
    life.spawn("listen", move |life| life.listen(listener))?;
    life.spawn("chores", |life| {
        let mut chores = chores::Chores::default();
        while life.host().map(|host| chores.run(&host, &life.fleet)).is_some() {
            thread::sleep(GLANCE);
        }
    })?;
    life.spawn("send", |life| {
        while life.host().is_some() {
            _ = life.fleet.send_queued(GLANCE);
        }
    })
}

#[derive(Clone)]
struct Life {
    host: Weak<Host>,
    fleet: Arc<Fleet>,
}

impl Life {
    fn spawn(&self, name: &str, work: impl FnOnce(Self) + Send + 'static) -> Result<(), HostingError> {
        let life = self.clone();
        Ok(thread::Builder::new().name(format!("fleet-{name}")).spawn(move || work(life)).map(drop)?)
    }

    /// None once it is time to end.
    fn host(&self) -> Option<Arc<Host>> {
        self.host.upgrade().filter(|_| !self.fleet.has_left())
    }

    fn beat(&self, mut line: Line) {
        let (mut next, mut was) = (now(), (true, true));
        while self.host().is_some() {
            next = now().max(next + self.fleet.beat_period());
            thread::sleep(next.saturating_sub(now()));
            let (outcome, has_lease) = (self.fleet.beat(&mut line), self.fleet.check_lease().is_ok());
            match (&outcome, was) {
                _ if self.fleet.has_left() => {}
                (Ok(()), (false, _)) => tracing::info!(target: "tickhost", "the database is back"),
                (Err(error), (true, _)) => {
                    tracing::warn!(target: "tickhost", "{error}; rooms play on while the lease lasts")
                }
                _ => {}
            }
            if was.1 && !has_lease && !self.fleet.has_left() {
                tracing::error!(target: "tickhost", "the lease has lapsed, so rooms stand still until the database is back");
            }
            was = (outcome.is_ok(), has_lease);
        }
    }

    /// After any failure it listens anew, and then reads all that it may have missed.
    fn listen(&self, first: Listener) {
        let mut listener = Ok(first);
        while let Some(host) = self.host() {
            let heard = listener
                .as_ref()
                .map_or(Err(RecvTimeoutError::Disconnected), |it| it.news.recv_timeout(GLANCE));
            let is_whole = match heard {
                Ok(payload) => self.take_in(&host, &payload).is_ok(),
                Err(error) => error == RecvTimeoutError::Timeout,
            };
            if !is_whole {
                thread::sleep(if listener.is_ok() { Duration::ZERO } else { GLANCE });
                listener =
                    self.fleet.listen().and_then(|listener| host.follow_all(&self.fleet).map(|()| listener));
            }
        }
    }

    /// It waits for nothing but the database, since [`Fleet::sync`] waits for it.
    fn take_in(&self, host: &Arc<Host>, payload: &str) -> Result<(), StoreError> {
        match self.fleet.read(payload)? {
            Some(News::Record(key)) => host.follow(&key),
            Some(News::Note(note, is_own)) => host.hear(&self.fleet, note, is_own),
            Some(News::Question(question, asker)) => {
                host.answer(&self.fleet, question, asker);
                Ok(())
            }
            None => Ok(()),
        }
    }
}

impl Host {
    /// For `TENANT/GAME`.
    fn game(&self, path: &str) -> Option<Arc<HostedGame>> {
        let (tenant, game) = path.split_once('/')?;
        self.tenant(tenant)?.game(game)
    }

    /// For `TENANT/GAME/ROOM`.
    fn room<'a>(&self, path: &'a str) -> Option<(Arc<HostedGame>, &'a str)> {
        let (game, room) = path.rsplit_once('/')?;
        Some((self.game(game)?, room))
    }
}

/// For work that waits. If the system has no thread, whoever waits for it runs out of patience.
fn aside(work: impl FnOnce() + Send + 'static) {
    if let Err(error) = thread::Builder::new().name("fleet-aside".into()).spawn(work) {
        tracing::error!(target: "tickhost", "can't start a thread: {error}");
    }
}
