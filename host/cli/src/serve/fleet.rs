//! The flags that make a server one host of a fleet.

use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use tickhost::{FleetConfig, Limit, PostgresStore, SqliteStore, Store};

use super::agones::Place;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "A fleet")]
pub struct FleetArgs {
    /// Keep all in this PostgreSQL database, which other hosts may share: postgres://USER:PASSWORD@HOST/NAME
    #[arg(long, value_name = "URL", env = "TICKHOST_DATABASE", hide_env_values = true)]
    pub database: Option<String>,
    /// Where players reach this very host [default: the address that it listens on]
    #[arg(long, value_name = "URL", env = "TICKHOST_PUBLIC_URL")]
    pub public_url: Option<String>,
    /// The most rooms that this host runs [default: 1000]
    #[arg(long, value_name = "N", env = "TICKHOST_CAPACITY")]
    pub capacity: Option<NonZeroUsize>,
    /// How long this host may be silent before the others take its rooms [default: 10s]
    #[arg(long, value_name = "TIME", env = "TICKHOST_LEASE", value_parser = Limit::time)]
    pub lease: Option<Duration>,
    /// How long it tries to hand its rooms over when it is stopped [default: 25s]
    #[arg(long, value_name = "TIME", env = "TICKHOST_DRAIN_TIMEOUT", value_parser = Limit::time)]
    pub drain_timeout: Option<Duration>,
}

impl FleetArgs {
    /// With `other`'s for those that aren't given.
    pub fn or(self, other: Self) -> Self {
        Self {
            database: self.database.or(other.database),
            public_url: self.public_url.or(other.public_url),
            capacity: self.capacity.or(other.capacity),
            lease: self.lease.or(other.lease),
            drain_timeout: self.drain_timeout.or(other.drain_timeout),
        }
    }

    /// None for a server on its own.
    pub fn connect(&self, data: &Path) -> Result<Option<PostgresStore>> {
        let Some(url) = &self.database else {
            let times = self.lease.or(self.drain_timeout);
            ensure!(
                self.public_url.is_none() && self.capacity.is_none() && times.is_none(),
                "--public-url, --capacity, --lease and --drain-timeout are for a fleet; name its --database too"
            );
            return Ok(None);
        };
        let store = PostgresStore::connect(url)?;
        if SqliteStore::inspect(data).is_ok() && store.page("", "", 1)?.is_empty() {
            let data = data.display();
            bail!(
                "{data} holds a server's data, and the database is empty; move it there with \
                 `tickhost copy-data {data} --database URL`, or name another --data"
            );
        }
        Ok(Some(store))
    }

    pub fn config(&self, scheme: &str, listening: SocketAddr, agones: Option<&Place>) -> Result<FleetConfig> {
        let mut config = FleetConfig::new(match (&self.public_url, agones) {
            (Some(url), Some(place)) => place.fill_in(url),
            (None, Some(place)) => place.fill_in(&format!("{scheme}://{{address}}:{{port}}")),
            (Some(url), None) => url.clone(),
            (None, None) if listening.ip().is_unspecified() => {
                bail!(
                    "other hosts can't send players to {listening}; say where this one is with --public-url"
                )
            }
            (None, None) => format!("{scheme}://{listening}"),
        });
        config.capacity = self.capacity.map_or(config.capacity, NonZeroUsize::get);
        config.lease = self.lease.unwrap_or(config.lease);
        config.drain_timeout = self.drain_timeout.unwrap_or(config.drain_timeout);
        Ok(config)
    }
}
