//! `serve`'s TOML file, and the limits in its environment.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use tickhost::Limit;
use toml::de::{DeTable, DeValue};

use super::fleet::FleetArgs;
use crate::network::ListenArgs;

const LIMIT_PREFIX: &str = "TICKHOST_LIMIT_";

#[derive(Default)]
pub struct Settings {
    pub addr: Option<String>,
    pub admin_addr: Option<String>,
    pub data: Option<PathBuf>,
    pub domain: Option<String>,
    pub threads: Option<NonZeroUsize>,
    pub listen: ListenArgs,
    pub fleet: FleetArgs,
    pub limits: Vec<Limit>,
}

impl Settings {
    /// A relative path starts at the file's folder.
    pub fn read(path: &Path) -> Result<Self> {
        let text = crate::read_text(path)?;
        let line_of =
            |place: &Range<usize>| text.bytes().take(place.start).filter(|&byte| byte == b'\n').count();
        let fault = |place: Range<usize>, key: &str, cause: &str| {
            anyhow!("{}, line {}: {}: {cause}", path.display(), line_of(&place) + 1, key.escape_debug())
        };
        let table = DeTable::parse(&text).map_err(|error| {
            let place = error.span().unwrap_or_default();
            let line = text.lines().nth(line_of(&place)).unwrap_or_default();
            let key: String = line.split('=').next().unwrap_or_default().trim().chars().take(64).collect();
            fault(place, &key, error.message())
        })?;
        let mut settings = Self::default();
        for (key, value) in table.get_ref() {
            match (key.get_ref().as_ref(), value.get_ref()) {
                ("limits", DeValue::Table(limits)) => {
                    for (name, value) in limits {
                        let limit =
                            plain(value.get_ref()).and_then(|value| Limit::new(name.get_ref(), &value));
                        let key = format!("limits.{}", name.get_ref());
                        settings.limits.push(limit.map_err(|cause| fault(name.span(), &key, &cause))?);
                    }
                }
                (name, value) => {
                    settings.set(name, value).map_err(|cause| fault(key.span(), name, &cause))?
                }
            }
        }
        let paths = [&mut settings.data, &mut settings.listen.tls_cert, &mut settings.listen.tls_key];
        paths.into_iter().flatten().for_each(|own| *own = path.parent().unwrap_or(path).join(&*own));
        Ok(settings)
    }

    fn set(&mut self, key: &str, value: &DeValue<'_>) -> Result<(), String> {
        let text = || {
            value.as_str().filter(|text| !text.is_empty()).ok_or("it must be text in quotes, and not empty")
        };
        match key {
            "addr" => self.addr = Some(address(text()?)?),
            "admin_addr" => self.admin_addr = Some(address(text()?)?),
            "data" => self.data = Some(text()?.into()),
            "tls_cert" => self.listen.tls_cert = Some(text()?.into()),
            "tls_key" => self.listen.tls_key = Some(text()?.into()),
            "no_webtransport" => {
                self.listen.no_webtransport = value.as_bool().ok_or("it must be true or false")?
            }
            "domain" => self.domain = Some(domain(text()?)?),
            "threads" => self.threads = Some(threads(&plain(value)?)?),
            "database" => self.fleet.database = Some(text()?.into()),
            "public_url" => self.fleet.public_url = Some(text()?.into()),
            "capacity" => {
                self.fleet.capacity = Some(plain(value)?.parse().map_err(|_| "it must be from 1 up")?)
            }
            "lease" => self.fleet.lease = Some(Limit::time(&plain(value)?)?),
            "drain_timeout" => self.fleet.drain_timeout = Some(Limit::time(&plain(value)?)?),
            "limits" => return Err("it must be a table, which starts with [limits]".into()),
            _ => {
                return Err(
                    "there is no such key; there are addr, admin_addr, data, domain, threads, tls_cert, tls_key, \
                     no_webtransport, database, public_url, capacity, lease, drain_timeout and [limits]"
                        .into(),
                );
            }
        }
        Ok(())
    }
}

fn plain(value: &DeValue<'_>) -> Result<String, String> {
    match value {
        DeValue::String(text) => Ok(text.to_string()),
        DeValue::Integer(n) => i64::from_str_radix(n.as_str(), n.radix())
            .map(|n| n.to_string())
            .map_err(|error| error.to_string()),
        _ => Err("it must be a whole number, or text in quotes".into()),
    }
}

fn address(text: &str) -> Result<String, &'static str> {
    let is_whole =
        text.rsplit_once(':').is_some_and(|(host, port)| !host.is_empty() && port.parse::<u16>().is_ok());
    is_whole.then(|| text.into()).ok_or("write it as HOST:PORT, such as 0.0.0.0:8080")
}

pub fn domain(text: &str) -> Result<String, &'static str> {
    let is_label = |label: &str| {
        !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    text.split('.')
        .all(is_label)
        .then(|| text.into())
        .ok_or("it must be a host name alone, such as games.example")
}

pub fn threads(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse()
        .ok()
        .filter(|threads: &NonZeroUsize| threads.get() <= 1024)
        .ok_or("it must be from 1 to 1024")
}

pub fn limits_of_environment() -> Result<Vec<Limit>> {
    let limit = |(key, value): (std::ffi::OsString, std::ffi::OsString)| {
        let name = key.to_str()?.strip_prefix(LIMIT_PREFIX)?.to_ascii_lowercase();
        Some(
            Limit::new(&name, &value.to_string_lossy())
                .map_err(|cause| anyhow!("{}: {cause}", key.display())),
        )
    };
    std::env::vars_os().filter_map(limit).collect()
}
