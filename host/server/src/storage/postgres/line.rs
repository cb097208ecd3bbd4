//! One connection, used from threads that may block.

use std::collections::HashMap;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::task::AbortHandle;
use tokio_postgres::error::{Severity, SqlState};
use tokio_postgres::types::ToSql;
use tokio_postgres::{AsyncMessage, Client, Row, Statement};

use super::cause_of;
use super::url::Target;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// The server gives up before we do, so that a slow statement has a sure outcome. A fence or a claim must see what was
/// committed while it waited for its lock, which a stricter isolation would hide.
const SETTINGS: &str = "SET statement_timeout = '25s'; SET idle_in_transaction_session_timeout = '25s';
                        SET default_transaction_isolation = 'read committed'";
pub(super) const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) type Params<'a> = &'a [&'a (dyn ToSql + Sync)];

/// Why a statement gave no rows.
pub(super) enum Fault {
    /// It never left.
    Unsent(String),
    /// It may have taken effect, and may yet.
    Unsure(String),
    /// The server has rolled it back.
    Refused(SqlState, String),
}

pub(super) struct Connection {
    client: Client,
    statements: HashMap<&'static str, Statement>,
    runtime: Handle,
    task: AbortHandle,
}

impl Connection {
    /// `news` gets the payload of each notification, and is dropped when the connection ends. If it is full, the
    /// connection ends, so that its reader knows of the gap.
    pub fn open(
        target: &Target,
        runtime: &Handle,
        news: Option<mpsc::SyncSender<String>>,
    ) -> Result<Self, Fault> {
        let connecting = wait(runtime, CONNECT_TIMEOUT, target.config.connect(target.tls.clone()));
        let (client, mut connection) = connecting.map_err(Fault::unsent)?;
        let task = runtime.spawn(async move {
            while let Some(Ok(message)) = poll_fn(|context| connection.poll_message(context)).await {
                if let (AsyncMessage::Notification(notification), Some(news)) = (message, &news)
                    && news.try_send(notification.payload().into()).is_err()
                {
                    break;
                }
            }
        });
        let (statements, runtime, task) = (HashMap::new(), runtime.clone(), task.abort_handle());
        let connection = Self { client, statements, runtime, task };
        connection.script(SETTINGS).map_err(Fault::unsent).map(|()| connection)
    }

    pub fn is_closed(&self) -> bool {
        self.client.is_closed()
    }

    pub fn script(&self, sql: &str) -> Result<(), Fault> {
        wait(&self.runtime, PATIENCE, self.client.batch_execute(sql))
    }

    pub fn query(
        &mut self,
        sql: &'static str,
        params: Params<'_>,
        patience: Duration,
    ) -> Result<Vec<Row>, Fault> {
        if !self.statements.contains_key(sql) {
            let prepared = wait(&self.runtime, patience, self.client.prepare(sql));
            self.statements.insert(sql, prepared.map_err(Fault::unsent)?);
        }
        wait(&self.runtime, patience, self.client.query(&self.statements[sql], params))
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Fault {
    fn unsent(self) -> Self {
        Self::Unsent(self.into_cause())
    }

    pub fn into_cause(self) -> String {
        match self {
            Self::Unsent(cause) | Self::Unsure(cause) | Self::Refused(_, cause) => cause,
        }
    }
}

/// Unlike tokio's own `block_on`, this doesn't panic on a thread of another runtime.
fn wait<T>(
    runtime: &Handle,
    patience: Duration,
    work: impl Future<Output = Result<T, tokio_postgres::Error>>,
) -> Result<T, Fault> {
    struct Unpark(Thread);
    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }
    let (_context, waker) = (runtime.enter(), Waker::from(Arc::new(Unpark(thread::current()))));
    let mut work = pin!(tokio::task::coop::unconstrained(tokio::time::timeout(patience, work)));
    let outcome = loop {
        match work.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(outcome) => break outcome,
            Poll::Pending => thread::park(),
        }
    };
    let outcome = outcome.map_err(|_| Fault::Unsure(format!("it didn't answer within {patience:?}")))?;
    outcome.map_err(|error| match error.as_db_error() {
        Some(refusal) if refusal.parsed_severity() == Some(Severity::Error) => {
            Fault::Refused(refusal.code().clone(), refusal.message().into())
        }
        _ => Fault::Unsure(cause_of(&error)),
    })
}
