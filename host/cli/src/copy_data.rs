//! `tickhost copy-data`: from one server's data folder to a fleet's database.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use tickhost::{PostgresStore, SqliteStore, Store};

use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The data folder of a `serve` that has stopped. It stays as it is
    dir: PathBuf,
    /// An empty PostgreSQL database: postgres://USER:PASSWORD@HOST/NAME
    #[arg(long, value_name = "URL", env = "TICKHOST_DATABASE", hide_env_values = true)]
    database: String,
}

pub fn main(Args { dir, database }: Args) -> Result<()> {
    ensure!(
        !SqliteStore::inspect(&dir)?.page("token/", "", 1)?.is_empty(),
        "{} isn't a folder of `serve`; move a world of `run` with `export` and `import`",
        dir.display()
    );
    let (folder, database) = (SqliteStore::open(&dir)?, PostgresStore::connect(&database)?);
    let done = database.import(&folder)?;
    output::print(format_args!(
        "Copied {} saves of {} rooms, and {} other records. Start hosts with `tickhost serve --database URL`.",
        done.saves, done.rooms, done.records
    ))
}
