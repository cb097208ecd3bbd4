//! The flags for TLS, and for a network that is worse than the real one.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use tickhost::net::{self, Certificate, Listener};
use tickhost_client::Conditions;

#[derive(clap::Args, Default)]
pub struct ListenArgs {
    /// Serve HTTPS, WSS and WebTransport with the certificates in this PEM file, which may change
    #[arg(long, value_name = "FILE", env = "TICKHOST_TLS_CERT")]
    pub tls_cert: Option<PathBuf>,
    /// The PEM file with its key
    #[arg(long, value_name = "FILE", env = "TICKHOST_TLS_KEY")]
    pub tls_key: Option<PathBuf>,
    /// Take only WebSocket, and leave UDP alone
    #[arg(long, env = "TICKHOST_NO_WEBTRANSPORT")]
    pub no_webtransport: bool,
}

impl ListenArgs {
    /// With `other`'s for those that aren't given.
    pub fn or(self, other: Self) -> Self {
        Self {
            tls_cert: self.tls_cert.or(other.tls_cert),
            tls_key: self.tls_key.or(other.tls_key),
            no_webtransport: self.no_webtransport || other.no_webtransport,
        }
    }

    pub fn certificate(&self) -> Result<Option<Certificate>> {
        match (&self.tls_cert, &self.tls_key) {
            (Some(chain), Some(key)) => Ok(Some(Certificate::from_files(chain, key)?)),
            (Some(chain), None) => {
                bail!("the certificate {} needs its key; name that with --tls-key", chain.display())
            }
            (None, Some(key)) => {
                bail!("the key {} needs its certificate; name that with --tls-cert", key.display())
            }
            (None, None) => Ok(None),
        }
    }

    pub async fn bind(&self, address: &str) -> std::io::Result<Listener> {
        if self.no_webtransport {
            net::bind(address).await.map(Listener::from)
        } else {
            Listener::bind(address).await
        }
    }

    pub fn scheme(&self) -> &'static str {
        if self.tls_cert.is_some() { "https" } else { "http" }
    }
}

#[derive(clap::Args)]
pub struct ConditionArgs {
    /// Add this to every round trip, such as 150ms
    #[arg(long, value_name = "TIME", value_parser = time)]
    latency: Option<Duration>,
    /// Delay each packet by up to this much more
    #[arg(long, value_name = "TIME", value_parser = time)]
    jitter: Option<Duration>,
    /// Lose this many of a hundred packets, in each direction
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    loss: Option<f64>,
}

impl ConditionArgs {
    pub fn conditions(&self) -> Option<Conditions> {
        let (latency, jitter) = (self.latency.unwrap_or_default(), self.jitter.unwrap_or_default());
        let mut conditions = Conditions::default();
        (conditions.latency, conditions.jitter, conditions.loss) =
            (latency, jitter, self.loss.unwrap_or(0.0) / 100.0);
        Some(conditions).filter(|it| *it != Conditions::default())
    }
}

fn time(text: &str) -> Result<Duration, &'static str> {
    let ms = text.strip_suffix("ms").unwrap_or(text).trim().parse().ok().filter(|&ms| ms <= 10_000);
    ms.map(Duration::from_millis).ok_or("it takes whole milliseconds up to 10000, such as 150ms")
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.strip_suffix('%').unwrap_or(text).parse().ok().filter(|it| (0.0..100.0).contains(it));
    percent.ok_or("it takes a number from 0 to below 100, such as 5")
}
