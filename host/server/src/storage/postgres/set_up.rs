//! Bringing a database to this version's tables, and filling it from a data folder.

use super::PostgresStore;
use super::line::{Connection, Fault, PATIENCE};
use crate::{SqliteStore, Store, StoreError};

/// A database's format is the number of these that it has had. One that is released never changes.
const MIGRATIONS: [&str; 1] = [include_str!("1.sql")];
const OLDEST_SERVER: i32 = 14_00_00;
/// Hosts that start together take turns.
const BEGIN: &str = "BEGIN; SELECT pg_advisory_xact_lock(1414087499)";

/// What [`PostgresStore::import`] has copied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Imported {
    pub rooms: usize,
    pub saves: usize,
    pub records: usize,
}

impl PostgresStore {
    pub(super) fn migrate(&self) -> Result<(), StoreError> {
        let (name, explain) = (self.pool.name(), |fault| self.pool.explain(fault));
        let mut connection = self.pool.connect().map_err(explain)?;
        let (server, encoding, format) = inspect(&mut connection).map_err(explain)?;
        let refuse = |why: String| Err(StoreError::Other(format!("{name} {why}")));
        if server < OLDEST_SERVER {
            return refuse(format!("is PostgreSQL {}; tickhost needs 14 or later", server / 10_000));
        }
        if !["UTF8", "SQL_ASCII"].contains(&&*encoding) {
            return refuse(format!("has the encoding {encoding}; create one with UTF8"));
        }
        let Some(missing) = MIGRATIONS.get(format..) else {
            let own = MIGRATIONS.len();
            return refuse(format!(
                "has format {format}, and this tickhost reads format {own}; use a newer one"
            ));
        };
        for (number, sql) in (format + 1..).zip(missing) {
            let record = format!("INSERT INTO tickhost.migrations VALUES ({number}, now())");
            connection.script(sql).and_then(|()| connection.script(&record)).map_err(explain)?;
        }
        connection
            .script("DELETE FROM tickhost.writers WHERE at < now() - interval '30 days'; COMMIT")
            .map_err(explain)
    }

    /// Copies all that a data folder has into a database that has nothing, in one transaction.
    pub fn import(&self, from: &SqliteStore) -> Result<Imported, StoreError> {
        let (mut imported, explain) = (Imported::default(), |fault| self.pool.explain(fault));
        let mut connection = self.pool.connect().map_err(explain)?;
        connection.script(&format!("{BEGIN}; LOCK tickhost.records, tickhost.hosts")).map_err(explain)?;
        let mut run =
            |sql, params: super::Params<'_>| connection.query(sql, params, PATIENCE).map_err(explain);
        if !run("SELECT FROM tickhost.records UNION ALL SELECT FROM tickhost.hosts LIMIT 1", &[])?.is_empty()
        {
            let advice = "name a new database, and start no host on it before this";
            return Err(StoreError::Other(format!("{} is in use already; {advice}", self.pool.name())));
        }
        for (room, last_save) in from.rooms()? {
            let ids = from.used_ids(&room)?;
            let [entity, session] = [ids.entity, ids.session].map(u64::cast_signed);
            run(
                "INSERT INTO tickhost.rooms VALUES ($1, $2, $3, $4)",
                &[&room, &last_save, &entity, &session],
            )?;
            for save in from.list(&room)? {
                let [number, tick, utc_ms, entities, bytes] =
                    [save.number, save.tick, save.utc_ms, save.entities, save.bytes].map(u64::cast_signed);
                run(
                    "INSERT INTO tickhost.saves VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
                    &[
                        &room,
                        &number,
                        &tick,
                        &utc_ms,
                        &entities,
                        &bytes,
                        &save.pinned,
                        &from.read(&room, save.number)?,
                    ],
                )?;
                imported.saves += 1;
            }
            imported.rooms += 1;
        }
        // One at a time, since a record may be a whole upload.
        let mut after = String::new();
        while let Some((key, value)) = from.page("", &after, 1)?.pop() {
            run("INSERT INTO tickhost.records VALUES ($1, $2)", &[&key.as_bytes(), &value])?;
            (after, imported.records) = (key, imported.records + 1);
        }
        run("COMMIT", &[]).map(|_| imported)
    }
}

/// Begins the transaction, and gives the server's version, the encoding and the format.
fn inspect(connection: &mut Connection) -> Result<(i32, String, usize), Fault> {
    connection.script(BEGIN)?;
    let facts = "SELECT current_setting('server_version_num')::int, current_setting('server_encoding'),
                 to_regnamespace('tickhost') IS NULL, to_regclass('tickhost.migrations') IS NULL";
    let facts = connection.query(facts, &[], PATIENCE)?.remove(0);
    // Even `IF NOT EXISTS` needs the right to create.
    if facts.get(2) {
        connection.script("CREATE SCHEMA tickhost")?;
    }
    if facts.get(3) {
        connection
            .script("CREATE TABLE tickhost.migrations (number int PRIMARY KEY, at timestamptz NOT NULL)")?;
    }
    let rows = connection.query("SELECT coalesce(max(number), 0) FROM tickhost.migrations", &[], PATIENCE)?;
    Ok((facts.get(0), facts.get(1), rows[0].get::<_, i32>(0) as usize))
}
