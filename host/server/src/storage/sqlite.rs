//! A data folder, with one SQLite file.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use rusqlite::{
    Connection, ErrorCode, OpenFlags, OptionalExtension, Transaction, TransactionBehavior, params,
};
use tickhost_room::NextIds;

use super::{Edit, NewSave, SaveInfo, Store, StoreError};
use crate::lock;

const FILE: &str = "tickhost.db";
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"TICK");
const VERSION: i32 = 1;
/// A world has a table of its own, so that damage to it leaves the list of saves readable.
const TABLES: &str = "
    CREATE TABLE rooms (
        name TEXT PRIMARY KEY, last_save INTEGER NOT NULL, next_entity INTEGER NOT NULL, next_session INTEGER NOT NULL
    ) STRICT;
    CREATE TABLE saves (
        id INTEGER PRIMARY KEY, room TEXT NOT NULL, number INTEGER NOT NULL, tick INTEGER NOT NULL,
        utc_ms INTEGER NOT NULL, entities INTEGER NOT NULL, bytes INTEGER NOT NULL, pinned INTEGER NOT NULL,
        UNIQUE (room, number)
    ) STRICT;
    CREATE TABLE worlds (save INTEGER PRIMARY KEY REFERENCES saves ON DELETE CASCADE, data BLOB NOT NULL) STRICT;
    CREATE TABLE records (key TEXT PRIMARY KEY, value BLOB NOT NULL) STRICT;";

/// The [`Store`] behind `--data`.
pub struct SqliteStore {
    connection: Mutex<Connection>,
    path: PathBuf,
    /// The system ends the lock with the process, however that ends.
    _lock: Option<File>,
}

impl SqliteStore {
    /// Makes the folder if it is missing, and keeps every other server out of it.
    pub fn open(dir: impl AsRef<Path>) -> Result<Self, StoreError> {
        let dir = dir.as_ref();
        let unusable =
            |error| StoreError::Other(format!("can't use {} as a data folder: {error}", dir.display()));
        DirBuilder::new().recursive(true).mode(0o700).create(dir).map_err(unusable)?;
        let file = private_file(&dir.join("lock")).map_err(unusable)?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => StoreError::InUse(dir.display().to_string()),
            TryLockError::Error(error) => unusable(error),
        })?;
        if !dir.join(FILE).try_exists().map_err(unusable)? {
            create(dir).map_err(unusable)?;
        }
        Self::connect(dir.join(FILE), Some(file))
    }

    /// Opens a data folder that a server may be using, to read from it.
    pub fn inspect(dir: impl AsRef<Path>) -> Result<Self, StoreError> {
        let (name, path) = (dir.as_ref().display(), dir.as_ref().join(FILE));
        if !path.is_file() {
            return Err(StoreError::Other(format!(
                "{name} has no {FILE}; name the folder that --data was given"
            )));
        }
        Self::connect(path, None)
    }

    /// For a server that has no data folder.
    pub(crate) fn in_memory() -> Result<Self, StoreError> {
        let path = PathBuf::from("the store in memory");
        let connection = Connection::open_in_memory().and_then(|it| it.execute_batch(TABLES).map(|()| it));
        Ok(Self { connection: connection.map_err(|error| explain(&path, &error))?.into(), path, _lock: None })
    }

    fn connect(path: PathBuf, lock: Option<File>) -> Result<Self, StoreError> {
        // Even a reader may have to undo the half-done write of a server that was killed.
        let connection = open(&path).map_err(|error| explain(&path, &error))?;
        let store = Self { connection: connection.into(), path, _lock: lock };
        let marks = store.with(|connection| {
            connection.busy_timeout(Duration::from_secs(30))?;
            connection.execute_batch("PRAGMA synchronous = EXTRA; PRAGMA foreign_keys = ON")?;
            let mark = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
            Ok((mark("application_id")?, mark("user_version")?))
        })?;
        let name = store.path.display();
        match marks {
            (APPLICATION_ID, VERSION) => Ok(store),
            (APPLICATION_ID, other) => Err(StoreError::Other(format!(
                "{name} has format {other}, and this tickhost reads format {VERSION}; use a newer one"
            ))),
            _ => Err(StoreError::Damaged(format!(
                "{name} is damaged, or isn't tickhost's; it is left as it is"
            ))),
        }
    }

    fn with<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T, StoreError> {
        work(&mut lock(&self.connection)).map_err(|error| explain(&self.path, &error))
    }

    /// Each that has had a save, with the number of its last.
    pub(super) fn rooms(&self) -> Result<Vec<(String, i64)>, StoreError> {
        let sql = "SELECT name, last_save FROM rooms";
        self.with(|connection| connection.prepare(sql)?.query_map([], |row| row.try_into())?.collect())
    }

    fn change_one(&self, sql: &str, room: &str, number: u64) -> Result<(), StoreError> {
        let changed = self.with(|connection| connection.execute(sql, params![room, number as i64]))?;
        if changed == 0 { Err(StoreError::NoSuchSave(number)) } else { Ok(()) }
    }
}

impl Store for SqliteStore {
    fn list(&self, room: &str) -> Result<Vec<SaveInfo>, StoreError> {
        let sql = "SELECT number, tick, utc_ms, entities, bytes, pinned FROM saves WHERE room = ? ORDER BY number DESC";
        let read = |row: &rusqlite::Row<'_>| {
            let n = |column| row.get(column).map(i64::cast_unsigned);
            let pinned = row.get(5)?;
            Ok(SaveInfo { number: n(0)?, tick: n(1)?, utc_ms: n(2)?, entities: n(3)?, bytes: n(4)?, pinned })
        };
        self.with(|connection| connection.prepare(sql)?.query_map([room], read)?.collect())
    }

    fn read(&self, room: &str, number: u64) -> Result<Vec<u8>, StoreError> {
        let sql = "SELECT data FROM saves LEFT JOIN worlds ON save = id WHERE room = ? AND number = ?";
        self.with(|connection| {
            connection.query_one(sql, params![room, number as i64], |row| row.get(0)).optional()
        })?
        .ok_or(StoreError::NoSuchSave(number))
    }

    fn write(&self, room: &str, save: &NewSave<'_>, keep: usize) -> Result<u64, StoreError> {
        let NextIds { entity, session } = save.used_ids;
        let [tick, utc_ms, entities, bytes] =
            [save.tick, save.utc_ms, save.entities, save.bytes.len() as u64].map(u64::cast_signed);
        self.with(|connection| {
            let Some(transaction) = begin(connection, save.edits)? else { return Ok(None) };
            let number: i64 = transaction.query_one(
                "INSERT INTO rooms VALUES (?1, 1, ?2, ?3)
                 ON CONFLICT DO UPDATE SET last_save = last_save + 1, next_entity = ?2, next_session = ?3
                 RETURNING last_save",
                params![room, entity as i64, session as i64],
                |row| row.get(0),
            )?;
            transaction.execute(
                "INSERT INTO saves VALUES (NULL, ?, ?, ?, ?, ?, ?, FALSE)",
                params![room, number, tick, utc_ms, entities, bytes],
            )?;
            transaction.execute("INSERT INTO worlds VALUES (last_insert_rowid(), ?)", [save.bytes])?;
            edit(&transaction, save.edits)?;
            transaction.execute(
                "DELETE FROM saves WHERE id IN
                 (SELECT id FROM saves WHERE room = ? AND NOT pinned ORDER BY number DESC LIMIT -1 OFFSET ?)",
                params![room, i64::try_from(keep.max(1)).unwrap_or(i64::MAX)],
            )?;
            transaction.commit().map(|()| Some(number as u64))
        })?
        .ok_or(StoreError::Conflict)
    }

    fn pin(&self, room: &str, number: u64) -> Result<(), StoreError> {
        self.change_one("UPDATE saves SET pinned = TRUE WHERE room = ? AND number = ?", room, number)
    }

    fn delete(&self, room: &str, number: u64) -> Result<(), StoreError> {
        self.change_one("DELETE FROM saves WHERE room = ? AND number = ?", room, number)
    }

    fn used_ids(&self, room: &str) -> Result<NextIds, StoreError> {
        let sql = "SELECT next_entity, next_session FROM rooms WHERE name = ?";
        let read = |row: &rusqlite::Row<'_>| {
            Ok(NextIds { entity: row.get::<_, i64>(0)? as u64, session: row.get::<_, i64>(1)? as u64 })
        };
        Ok(self.with(|connection| connection.query_one(sql, [room], read).optional())?.unwrap_or_default())
    }

    fn record(&self, key: &str) -> Result<Option<Vec<u8>>, StoreError> {
        self.with(|connection| record(connection, key))
    }

    fn records(&self, prefix: &str) -> Result<Vec<(String, Vec<u8>)>, StoreError> {
        let sql =
            "SELECT key, value FROM records WHERE key >= ?1 AND key < ?1 || char(0x10ffff) ORDER BY key";
        self.with(|connection| connection.prepare(sql)?.query_map([prefix], |row| row.try_into())?.collect())
    }

    fn page(&self, prefix: &str, after: &str, limit: usize) -> Result<Vec<(String, Vec<u8>)>, StoreError> {
        // SQLite seeks by only one lower bound.
        let sql =
            "SELECT key, value FROM records WHERE key >= ?1 AND key < ?2 || char(0x10ffff) AND key != ?3
                   ORDER BY key LIMIT ?4";
        let bounds = params![prefix.max(after), prefix, after, i64::try_from(limit).unwrap_or(i64::MAX)];
        self.with(|connection| connection.prepare(sql)?.query_map(bounds, |row| row.try_into())?.collect())
    }

    fn apply(&self, edits: &[Edit]) -> Result<(), StoreError> {
        self.with(|connection| {
            let Some(transaction) = begin(connection, edits)? else { return Ok(None) };
            edit(&transaction, edits)?;
            transaction.commit().map(Some)
        })?
        .ok_or(StoreError::Conflict)
    }
}

fn record(connection: &Connection, key: &str) -> rusqlite::Result<Option<Vec<u8>>> {
    connection.query_one("SELECT value FROM records WHERE key = ?", [key], |row| row.get(0)).optional()
}

/// None unless the records are as the edits expect.
fn begin<'a>(connection: &'a mut Connection, edits: &[Edit]) -> rusqlite::Result<Option<Transaction<'a>>> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for edit in edits {
        if let Edit::Expect(key, value) = edit
            && record(&transaction, key)? != *value
        {
            return Ok(None);
        }
    }
    Ok(Some(transaction))
}

fn edit(connection: &Connection, edits: &[Edit]) -> rusqlite::Result<()> {
    for edit in edits {
        match edit {
            Edit::Put(key, value) => {
                connection.execute("REPLACE INTO records VALUES (?, ?)", params![key, value])?
            }
            Edit::Expect(..) | Edit::Fence(..) => 0,
            Edit::Delete(key) => connection.execute("DELETE FROM records WHERE key = ?", [key])?,
            Edit::DeleteUnder(prefix) => delete_under(connection, "records", "key", prefix)?,
            Edit::DeleteSavesUnder(prefix) => {
                delete_under(connection, "saves", "room", prefix)?;
                delete_under(connection, "rooms", "name", prefix)?
            }
            Edit::DeleteSave(room, number) => connection.execute(
                "DELETE FROM saves WHERE room = ? AND number = ? AND NOT pinned",
                params![room, number.cast_signed()],
            )?,
            Edit::DeleteSaves(room) => {
                connection.execute("DELETE FROM saves WHERE room = ?", [room])?;
                connection.execute("DELETE FROM rooms WHERE name = ?", [room])?
            }
        };
    }
    Ok(())
}

fn delete_under(connection: &Connection, table: &str, column: &str, prefix: &str) -> rusqlite::Result<usize> {
    let sql = format!("DELETE FROM {table} WHERE {column} >= ?1 AND {column} < ?1 || char(0x10ffff)");
    connection.execute(&sql, [prefix])
}

/// Saves hold the tokens of the players who were there.
fn private_file(path: &Path) -> io::Result<File> {
    OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(path)
}

/// Bundled SQLite reads a name that starts with `file:` as a URI, which an absolute path never does.
fn open(path: &Path) -> rusqlite::Result<Connection> {
    let absolute = std::path::absolute(path).map_err(|_| rusqlite::Error::InvalidPath(path.into()))?;
    Connection::open_with_flags(absolute, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)
}

/// The file appears whole, so an empty one is damage and not a new start.
fn create(dir: &Path) -> io::Result<()> {
    let draft = dir.join("new.db");
    private_file(&draft)?;
    let set_up = format!(
        "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA application_id = {APPLICATION_ID};
         PRAGMA user_version = {VERSION}; {TABLES}"
    );
    open(&draft).and_then(|connection| connection.execute_batch(&set_up)).map_err(io::Error::other)?;
    File::open(&draft)?.sync_all()?;
    fs::rename(draft, dir.join(FILE))?;
    File::open(dir)?.sync_all()
}

fn explain(path: &Path, error: &rusqlite::Error) -> StoreError {
    let name = path.display();
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) | None => {
            StoreError::Damaged(format!("{name} is damaged ({error})"))
        }
        Some(ErrorCode::DiskFull) => StoreError::Other(format!("{name}: the disk is full")),
        Some(_) => StoreError::Other(format!("{name}: {error}")),
    }
}
