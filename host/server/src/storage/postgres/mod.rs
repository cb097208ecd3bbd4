//! A PostgreSQL database, which several servers can share.

mod line;
mod pool;
mod set_up;
mod url;

use std::error::Error;

pub(crate) use line::Params;
pub(crate) use pool::{Line, Listener, Pool};
pub use set_up::Imported;
use tickhost_room::NextIds;
use tokio_postgres::Row;

use super::{Edit, NewSave, SaveInfo, Store, StoreError};

/// Hosts keep these in memory, or wait for them, so they are told of each change.
const ANNOUNCED: [&str; 3] = ["tenant/", "game/", "token/"];

/// The [`Store`] behind `--database`. Its tables are in the schema `tickhost`.
///
/// A change that fails has had no effect. If the connection breaks while one is under way, the call lasts until the
/// database is back and has said what became of it.
pub struct PostgresStore {
    pub(crate) pool: Pool,
    /// Names this process to others. It has 48 bits, so that people can type it.
    pub(crate) id: i64,
}

/// One part of a change, as `tickhost.change` takes it.
struct Step<'a>(&'static str, &'a str, Option<&'a [u8]>, u64);

impl PostgresStore {
    /// Connects to `postgres://USER:PASSWORD@HOST:PORT/DATABASE`, and creates or migrates its tables.
    ///
    /// TLS is required and verified unless the host is this machine, or the URL has `sslmode=disable`. `sslrootcert` names a
    /// file of certificates to trust in place of the system's.
    pub fn connect(url: &str) -> Result<Self, StoreError> {
        let (mut target, id) = (url::Target::parse(url).map_err(StoreError::Other)?, crate::random());
        let id = (u64::from_le_bytes(id) >> 16).cast_signed();
        target.config.application_name(format!("tickhost {id:012x}"));
        let store =
            Self { pool: Pool::new(target).map_err(|error| StoreError::Other(error.to_string()))?, id };
        store.migrate().map(|()| store)
    }

    /// Whether this is meant for [`PostgresStore::connect`], rather than as a folder.
    pub fn is_url(text: &str) -> bool {
        ["postgres://", "postgresql://"].iter().any(|scheme| text.starts_with(scheme))
    }

    fn change(&self, mut steps: Vec<Step<'_>>, facts: &[u64]) -> Result<u64, StoreError> {
        // In one order everywhere, so that two changes don't wait for each other.
        let place = |sort| ["lock", "fence", "expect"].iter().position(|&it| it == sort);
        steps.sort_by_key(|step| place(step.0).map_or((usize::MAX, ""), |place| (place, step.1)));
        let sorts: Vec<_> = steps.iter().map(|step| step.0).collect();
        let keys: Vec<_> = steps.iter().map(|step| step.1.as_bytes()).collect();
        let payloads: Vec<_> = steps.iter().map(|step| step.2).collect();
        let amounts: Vec<_> = steps.iter().map(|step| step.3.cast_signed()).collect();
        let facts: Vec<_> = facts.iter().map(|fact| fact.cast_signed()).collect();
        let rows = self.pool.with_line(|line| {
            line.serial += 1;
            let (sql, writer, serial) =
                ("SELECT tickhost.change($1, $2, $3, $4, $5, $6, $7, $8)", line.writer, line.serial);
            self.pool.insist(
                line,
                sql,
                &[&self.id, &writer, &serial, &sorts, &keys, &payloads, &amounts, &facts],
            )
        })?;
        match rows[0].get::<_, i64>(0) {
            -1 => Err(StoreError::Conflict),
            -2 => Err(StoreError::Fenced),
            number => Ok(number.cast_unsigned()),
        }
    }

    fn one_save(&self, sql: &'static str, room: &str, number: u64) -> Result<Row, StoreError> {
        self.pool.query(sql, &[&room, &number.cast_signed()])?.pop().ok_or(StoreError::NoSuchSave(number))
    }
}

fn steps_of(edits: &[Edit]) -> Vec<Step<'_>> {
    let mut steps = Vec::new();
    for edit in edits {
        let is_announced = |key: &str| ANNOUNCED.iter().any(|prefix| key.starts_with(prefix));
        match edit {
            Edit::Put(key, _) if key.starts_with("mail/") => steps.push(Step("announce", key, None, 0)),
            Edit::Put(key, _) | Edit::Delete(key) if is_announced(key) => {
                steps.push(Step("announce", key, None, 0))
            }
            Edit::DeleteSavesUnder(prefix) => steps.push(Step("lock", prefix, None, 0)),
            _ => {}
        }
        steps.push(match edit {
            Edit::Put(key, value) => Step("put", key, Some(value), 0),
            Edit::Delete(key) => Step("delete", key, None, 0),
            Edit::DeleteUnder(prefix) => Step("delete under", prefix, None, 0),
            Edit::DeleteSave(room, number) => Step("delete save", room, None, *number),
            Edit::DeleteSaves(room) => Step("delete saves", room, None, 0),
            Edit::DeleteSavesUnder(prefix) => Step("delete saves under", prefix, None, 0),
            Edit::Expect(key, value) => Step("expect", key, value.as_deref(), 0),
            Edit::Fence(room, token) => Step("fence", room, None, *token),
        });
    }
    steps
}

fn number(row: &Row, column: usize) -> u64 {
    row.get::<_, i64>(column).cast_unsigned()
}

impl Store for PostgresStore {
    fn list(&self, room: &str) -> Result<Vec<SaveInfo>, StoreError> {
        let sql = "SELECT number, tick, utc_ms, entities, bytes, pinned FROM tickhost.saves WHERE room = $1
                   ORDER BY number DESC";
        let read = |row: &Row| {
            let n = |column| number(row, column);
            SaveInfo {
                number: n(0),
                tick: n(1),
                utc_ms: n(2),
                entities: n(3),
                bytes: n(4),
                pinned: row.get(5),
            }
        };
        Ok(self.pool.query(sql, &[&room])?.iter().map(read).collect())
    }

    fn read(&self, room: &str, number: u64) -> Result<Vec<u8>, StoreError> {
        Ok(self
            .one_save("SELECT data FROM tickhost.saves WHERE room = $1 AND number = $2", room, number)?
            .get(0))
    }

    fn write(&self, room: &str, save: &NewSave<'_>, keep: usize) -> Result<u64, StoreError> {
        let mut steps = steps_of(save.edits);
        steps.insert(0, Step("save", room, Some(save.bytes), 0));
        steps.push(Step("keep", room, None, keep.clamp(1, u32::MAX as usize) as u64));
        self.change(
            steps,
            &[save.tick, save.utc_ms, save.entities, save.used_ids.entity, save.used_ids.session],
        )
    }

    fn pin(&self, room: &str, number: u64) -> Result<(), StoreError> {
        let sql = "UPDATE tickhost.saves SET pinned = true WHERE room = $1 AND number = $2 RETURNING number";
        self.one_save(sql, room, number).map(drop)
    }

    fn delete(&self, room: &str, number: u64) -> Result<(), StoreError> {
        let sql = "DELETE FROM tickhost.saves WHERE room = $1 AND number = $2 RETURNING number";
        self.one_save(sql, room, number).map(drop)
    }

    fn used_ids(&self, room: &str) -> Result<NextIds, StoreError> {
        let rows = self
            .pool
            .query("SELECT next_entity, next_session FROM tickhost.rooms WHERE name = $1", &[&room])?;
        Ok(rows
            .first()
            .map(|row| NextIds { entity: number(row, 0), session: number(row, 1) })
            .unwrap_or_default())
    }

    fn record(&self, key: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let rows =
            self.pool.query("SELECT value FROM tickhost.records WHERE key = $1", &[&key.as_bytes()])?;
        Ok(rows.first().map(|row| row.get(0)))
    }

    fn records(&self, prefix: &str) -> Result<Vec<(String, Vec<u8>)>, StoreError> {
        self.page(prefix, "", usize::MAX)
    }

    fn page(&self, prefix: &str, after: &str, limit: usize) -> Result<Vec<(String, Vec<u8>)>, StoreError> {
        let sql = "SELECT key, value FROM tickhost.records WHERE key >= $1 AND key < $2 || '\\xff'::bytea AND key <> $3
                   ORDER BY key LIMIT $4";
        let [first, prefix, after] = [prefix.max(after), prefix, after].map(str::as_bytes);
        let rows =
            self.pool.query(sql, &[&first, &prefix, &after, &i64::try_from(limit).unwrap_or(i64::MAX)])?;
        Ok(rows.iter().map(|row| (String::from_utf8_lossy(row.get(0)).into(), row.get(1))).collect())
    }

    fn apply(&self, edits: &[Edit]) -> Result<(), StoreError> {
        self.change(steps_of(edits), &[]).map(drop)
    }
}

/// The library's own message names only the sort of error.
fn cause_of(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => refusal.message().into(),
        (None, Some(source)) => format!("{error}: {source}"),
        (None, None) => error.to_string(),
    }
}
