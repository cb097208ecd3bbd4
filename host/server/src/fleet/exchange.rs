//! Messages between hosts, as the database's notifications. Every host gets them, and the changes of records, in one order.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError, mpsc};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{Fleet, HostId, Note, Question};
use crate::clock::now;
use crate::storage::postgres::Listener;
use crate::{StoreError, lock};

const MAX_QUEUED_BYTES: usize = 32 << 20;
const SYNC_PATIENCE: Duration = Duration::from_secs(10);
/// How often a wait for an answer checks that its host lives.
const GLANCE: Duration = Duration::from_millis(250);
/// How often it checks that neither the question nor the answer was lost.
const REMIND_EVERY: Duration = Duration::from_secs(2);

/// The questions that this host is working on, by their askers and numbers.
type InHand = Arc<Mutex<HashSet<(HostId, u64)>>>;

#[derive(Default)]
pub(super) struct Exchange {
    /// With their size.
    queue: Mutex<(Vec<String>, usize)>,
    queued: Condvar,
    /// Held while a batch is sent, which keeps batches in order.
    sending: Mutex<()>,
    last_number: AtomicU64,
    waiting: Mutex<HashMap<u64, mpsc::Sender<(HostId, Json)>>>,
    in_hand: InHand,
}

#[derive(Serialize, Deserialize)]
struct Envelope {
    from: HostId,
    /// None for all.
    to: Option<HostId>,
    /// It also keeps the database from merging equal messages.
    number: u64,
    body: Body,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Body {
    Note(Json),
    Question(Json),
    Answer(u64, Json),
    /// Of the question with this number. A host that isn't working on that answers null, after any real answer.
    Reminder,
}

pub(crate) enum News {
    /// Another host has changed the record with this key.
    Record(String),
    /// With whether it is this host's own.
    Note(Note, bool),
    Question(Question, Asker),
}

/// Its question is in hand until this is dropped.
pub(crate) struct Asker {
    host: HostId,
    number: u64,
    in_hand: InHand,
}

impl Drop for Asker {
    fn drop(&mut self) {
        lock(&self.in_hand).remove(&(self.host, self.number));
    }
}

impl Fleet {
    /// It never waits.
    pub fn tell(&self, to: Option<HostId>, note: &Note) {
        self.queue(to, self.next_number(), Body::Note(json(note)));
    }

    pub fn answer(&self, asker: Asker, answer: &impl Serialize) {
        self.queue(Some(asker.host), self.next_number(), Body::Answer(asker.number, json(answer)));
    }

    /// A host is left out that falls silent, takes too long or doesn't understand, or if a message is lost.
    pub fn ask<T: DeserializeOwned>(
        &self,
        hosts: &[HostId],
        question: &Question,
        patience: Duration,
    ) -> BTreeMap<HostId, T> {
        let answers = self.gather(hosts, |_| Body::Question(json(question)), patience).into_iter();
        answers.filter_map(|(host, answer)| Some((host, serde_json::from_value(answer).ok()?))).collect()
    }

    pub fn ask_one<T: DeserializeOwned>(
        &self,
        host: HostId,
        question: &Question,
        patience: Duration,
    ) -> Option<T> {
        self.ask(&[host], question, patience).remove(&host)
    }

    pub fn ask_peers<T: DeserializeOwned>(
        &self,
        question: &Question,
        patience: Duration,
    ) -> BTreeMap<HostId, T> {
        self.ask(&self.peers().iter().map(|peer| peer.id).collect::<Vec<_>>(), question, patience)
    }

    /// Waits until this host has taken in every change that was committed before. Never call it while taking in one.
    pub fn sync(&self) -> Result<(), StoreError> {
        match self.gather(&[self.id], |number| Body::Answer(number, Json::Null), SYNC_PATIENCE).is_empty() {
            true => Err(StoreError::Unreachable(format!("can't reach {}", self.pool().name()))),
            false => Ok(()),
        }
    }

    fn gather(
        &self,
        hosts: &[HostId],
        body: impl Fn(u64) -> Body,
        patience: Duration,
    ) -> BTreeMap<HostId, Json> {
        let ((sender, receiver), number, mut answers) =
            (mpsc::channel(), self.next_number(), BTreeMap::new());
        lock(&self.exchange.waiting).insert(number, sender);
        hosts.iter().for_each(|&host| self.queue(Some(host), number, body(number)));
        let (deadline, mut remind_at) = (now() + patience, now() + REMIND_EVERY);
        let is_there = |host| host == self.id || self.peers().iter().any(|peer| peer.id == host);
        while now() < deadline
            && self.is_in_touch()
            && hosts.iter().any(|&host| !answers.contains_key(&host) && is_there(host))
        {
            if now() >= remind_at {
                remind_at = now() + REMIND_EVERY;
                for &host in hosts {
                    if !answers.contains_key(&host) {
                        self.queue(Some(host), number, Body::Reminder);
                    }
                }
            }
            if let Ok((host, answer)) = receiver.recv_timeout(GLANCE) {
                answers.entry(host).or_insert(answer);
            }
        }
        lock(&self.exchange.waiting).remove(&number);
        answers
    }

    fn next_number(&self) -> u64 {
        self.exchange.last_number.fetch_add(1, Ordering::Relaxed)
    }

    fn queue(&self, to: Option<HostId>, number: u64, body: Body) {
        let text = json(&Envelope { from: self.id, to, number, body }).to_string();
        let (messages, bytes) = &mut *lock(&self.exchange.queue);
        if *bytes + text.len() <= MAX_QUEUED_BYTES {
            *bytes += text.len();
            messages.push(text);
            self.exchange.queued.notify_one();
        }
    }

    /// Waits up to `patience` for there to be any. They aren't sent twice, so an error loses them.
    pub fn send_queued(&self, patience: Duration) -> Result<(), StoreError> {
        let Exchange { queue, queued, sending, .. } = &self.exchange;
        drop(
            queued
                .wait_timeout_while(lock(queue), patience, |it| it.0.is_empty())
                .unwrap_or_else(PoisonError::into_inner),
        );
        let (_turn, (messages, _)) = (lock(sending), std::mem::take(&mut *lock(queue)));
        if messages.is_empty() {
            return Ok(());
        }
        let send = |line: &mut _| {
            self.pool().query_on(line, "SELECT tickhost.announce($1)", &[&messages], SYNC_PATIENCE)
        };
        self.pool().with_line(send).map(drop)
    }

    pub fn listen(&self) -> Result<Listener, StoreError> {
        self.pool().listen()
    }

    /// Makes sense of one notification. None if it is for another host, or has been dealt with.
    pub fn read(&self, payload: &str) -> Result<Option<News>, StoreError> {
        Ok(match payload.split_once(' ').unwrap_or_default() {
            ("record", rest) => {
                let (host, key) = rest.split_once(' ').unwrap_or_default();
                (host.parse() != Ok(self.id.0)).then(|| News::Record(key.into()))
            }
            ("message", text) => self.open(text),
            ("parcel", id) => {
                let id: i64 = id.parse().unwrap_or_default();
                let rows = self.pool().query("SELECT body FROM tickhost.parcels WHERE id = $1", &[&id])?;
                rows.first().and_then(|row| self.open(row.get(0)))
            }
            _ => None,
        })
    }

    fn open(&self, text: &str) -> Option<News> {
        let envelope = serde_json::from_str::<Envelope>(text).ok();
        let Envelope { from, number, body, .. } =
            envelope.filter(|it| it.to.is_none_or(|to| to == self.id))?;
        match body {
            Body::Note(note) => Some(News::Note(serde_json::from_value(note).ok()?, from == self.id)),
            Body::Question(question) => match serde_json::from_value(question) {
                Ok(question) => Some(News::Question(question, self.take_in_hand(from, number))),
                Err(_) => (self.answer(self.take_in_hand(from, number), &()), None).1,
            },
            Body::Reminder => {
                let is_in_hand = lock(&self.exchange.in_hand).contains(&(from, number));
                if !is_in_hand {
                    self.queue(Some(from), self.next_number(), Body::Answer(number, Json::Null));
                }
                None
            }
            Body::Answer(to, answer) => {
                lock(&self.exchange.waiting).get(&to)?.send((from, answer)).ok().and(None)
            }
        }
    }

    fn take_in_hand(&self, host: HostId, number: u64) -> Asker {
        lock(&self.exchange.in_hand).insert((host, number));
        Asker { host, number, in_hand: self.exchange.in_hand.clone() }
    }

    pub fn sweep_parcels(&self) -> Result<(), StoreError> {
        self.pool()
            .query("DELETE FROM tickhost.parcels WHERE at < now() - interval '1 minute'", &[])
            .map(drop)
    }
}

fn json(message: &impl Serialize) -> Json {
    serde_json::to_value(message).unwrap_or_default()
}
