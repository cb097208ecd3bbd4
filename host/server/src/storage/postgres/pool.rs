//! A few connections, and what to do when one breaks.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Condvar, Mutex, PoisonError, mpsc};
use std::time::Duration;

use tokio::runtime::{Builder, Handle, Runtime};
use tokio_postgres::Row;
use tokio_postgres::error::SqlState;

use super::line::{Connection, Fault, PATIENCE, Params};
use super::url::Target;
use crate::{StoreError, lock};

const SIZE: usize = 8;
const RETRY_PAUSE: Duration = Duration::from_millis(200);
const DEADLOCK_RETRIES: usize = 5;
/// Each has less than 8,000 bytes.
const MAX_UNREAD_NOTIFICATIONS: usize = 16_384;

pub(crate) struct Pool {
    target: Target,
    handle: Handle,
    runtime: Option<Runtime>,
    idle: Mutex<Vec<Line>>,
    returned: Condvar,
    gave_up: AtomicBool,
}

/// A connection that comes back after it has broken.
pub(crate) struct Line {
    connection: Option<Connection>,
    /// Together they name one change.
    pub(super) writer: i64,
    pub(super) serial: i64,
}

/// The notifications of one connection, in the order of their commits. It ends with that connection, or when too many
/// are unread.
pub(crate) struct Listener {
    pub news: mpsc::Receiver<String>,
    _connection: Connection,
}

impl Default for Line {
    fn default() -> Self {
        Self { connection: None, writer: i64::from_le_bytes(crate::random()), serial: 0 }
    }
}

impl Pool {
    pub(super) fn new(target: Target) -> std::io::Result<Self> {
        let runtime =
            Builder::new_multi_thread().worker_threads(1).thread_name("database").enable_all().build()?;
        Ok(Self {
            target,
            handle: runtime.handle().clone(),
            runtime: Some(runtime),
            idle: Mutex::new(std::iter::repeat_with(Line::default).take(SIZE).collect()),
            returned: Condvar::new(),
            gave_up: false.into(),
        })
    }

    pub fn name(&self) -> &str {
        &self.target.name
    }

    /// For a statement that is safe to repeat, and whose caller needn't know whether it took effect after an error.
    pub fn query(&self, sql: &'static str, params: Params<'_>) -> Result<Vec<Row>, StoreError> {
        self.with_line(|line| {
            // A connection may have broken unnoticed while it was idle.
            let outcome = match self.send(line, sql, params, PATIENCE) {
                Err(Fault::Unsure(_)) => self.send(line, sql, params, PATIENCE),
                outcome => outcome,
            };
            outcome.map_err(|fault| self.explain(fault))
        })
    }

    /// Once, on a connection of the caller's own, which never waits for others.
    pub fn query_on(
        &self,
        line: &mut Line,
        sql: &'static str,
        params: Params<'_>,
        patience: Duration,
    ) -> Result<Vec<Row>, StoreError> {
        self.send(line, sql, params, patience).map_err(|fault| self.explain(fault))
    }

    /// For a statement that is safe to repeat. An error means that it had no effect, so if its answer is lost, this asks
    /// again for as long as it takes.
    pub fn insist(
        &self,
        line: &mut Line,
        sql: &'static str,
        params: Params<'_>,
    ) -> Result<Vec<Row>, StoreError> {
        let (mut is_unsure, mut deadlocks) = (false, 0..DEADLOCK_RETRIES);
        loop {
            match self.send(line, sql, params, PATIENCE) {
                Ok(rows) => return Ok(rows),
                Err(Fault::Refused(SqlState::T_R_DEADLOCK_DETECTED, _)) if deadlocks.next().is_some() => {}
                Err(Fault::Unsure(_)) if !is_unsure => is_unsure = true,
                Err(_) if is_unsure && !self.gave_up.load(SeqCst) => std::thread::sleep(RETRY_PAUSE),
                Err(fault) => return Err(self.explain(fault)),
            }
        }
    }

    /// For a process that is about to end, where no game hears the outcome any more.
    pub fn give_up(&self) {
        self.gave_up.store(true, SeqCst);
    }

    pub fn with_line<T>(
        &self,
        work: impl FnOnce(&mut Line) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let waited = self.returned.wait_timeout_while(lock(&self.idle), PATIENCE, |idle| idle.is_empty());
        let line = waited.unwrap_or_else(PoisonError::into_inner).0.pop();
        let mut line =
            line.ok_or_else(|| self.explain(Fault::Unsent("every connection to it is busy".into())))?;
        let outcome = work(&mut line);
        lock(&self.idle).push(line);
        self.returned.notify_one();
        outcome
    }

    pub fn listen(&self) -> Result<Listener, StoreError> {
        let (sender, news) = mpsc::sync_channel(MAX_UNREAD_NOTIFICATIONS);
        let listen = |connection: Connection| connection.script("LISTEN tickhost").map(|()| connection);
        let connection = Connection::open(&self.target, &self.handle, Some(sender)).and_then(listen);
        Ok(Listener { news, _connection: connection.map_err(|fault| self.explain(fault))? })
    }

    /// For a transaction of several statements, which ends with the connection.
    pub(super) fn connect(&self) -> Result<Connection, Fault> {
        Connection::open(&self.target, &self.handle, None)
    }

    fn send(
        &self,
        line: &mut Line,
        sql: &'static str,
        params: Params<'_>,
        patience: Duration,
    ) -> Result<Vec<Row>, Fault> {
        let mut connection =
            line.connection.take().filter(|it| !it.is_closed()).map_or_else(|| self.connect(), Ok)?;
        let outcome = connection.query(sql, params, patience);
        // A server that has become a standby keeps its connections, and only a new one finds the primary.
        let is_usable = match &outcome {
            Err(Fault::Refused(code, _)) => *code != SqlState::READ_ONLY_SQL_TRANSACTION,
            other => other.is_ok(),
        };
        line.connection = is_usable.then_some(connection);
        outcome
    }

    pub(super) fn explain(&self, fault: Fault) -> StoreError {
        match fault {
            Fault::Refused(_, cause) => StoreError::Other(format!("{}: {cause}", self.name())),
            other => StoreError::Unreachable(format!("can't reach {}: {}", self.name(), other.into_cause())),
        }
    }
}

impl Drop for Pool {
    /// A plain drop would panic on a thread of another runtime.
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}
