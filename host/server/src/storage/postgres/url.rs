//! From a database's URL to a way of reaching it. No error quotes the URL, which may hold a password.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;

const FORM: &str = "write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE";

pub(super) struct Target {
    pub config: Config,
    pub tls: MakeRustlsConnect,
    /// For messages.
    pub name: String,
}

impl Target {
    pub fn parse(url: &str) -> Result<Self, String> {
        if !super::PostgresStore::is_url(url) {
            return Err(format!("the database's URL isn't one of PostgreSQL; {FORM}"));
        }
        let (place, query) = url.split_once('?').unwrap_or((url, ""));
        let (mut mode, mut roots, mut others) = (None, None, Vec::new());
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            match pair.split_once('=') {
                Some(("sslmode", value)) => mode = Some(value),
                Some(("sslrootcert", "system")) => {}
                Some(("sslrootcert", value)) => roots = Some(percent_decode_str(value).decode_utf8_lossy()),
                _ => others.push(pair),
            }
        }
        let parsed = format!("{place}?{}", others.join("&")).parse();
        let mut config: Config = parsed
            .map_err(|error| format!("the database's URL is wrong ({}); {FORM}", super::cause_of(&error)))?;
        let (host, is_near) = match config.get_hosts().first() {
            None => return Err(format!("the database's URL has no host; {FORM}")),
            Some(Host::Tcp(host)) => (host.clone(), config.get_hosts().iter().all(is_near)),
            Some(Host::Unix(path)) => (path.display().to_string(), config.get_hosts().iter().all(is_near)),
        };
        let is_secure = match mode {
            None => !is_near || roots.is_some(),
            Some("disable") => false,
            Some("require" | "verify-ca" | "verify-full") => true,
            Some(_) => return Err("the database's sslmode must be verify-full, or disable for no TLS".into()),
        };
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        config.ssl_mode(if is_secure { SslMode::Require } else { SslMode::Disable });
        // A peer that has vanished is noticed within about ten seconds, also on a connection that only listens.
        config.keepalives_idle(Duration::from_secs(4)).keepalives_interval(Duration::from_secs(2));
        config.keepalives_retries(3).tcp_user_timeout(Duration::from_secs(10));
        let port = config.get_ports().first().unwrap_or(&5432);
        let name =
            format!("the database {host}:{port}/{}", config.get_dbname().or(config.get_user()).unwrap_or(""));
        Ok(Self { config, tls: tls(is_secure, roots.as_deref())?, name })
    }
}

fn is_near(host: &Host) -> bool {
    match host {
        Host::Tcp(name) => name == "localhost" || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback()),
        Host::Unix(_) => true,
    }
}

fn tls(is_used: bool, file: Option<&str>) -> Result<MakeRustlsConnect, String> {
    let mut roots = RootCertStore::empty();
    if let Some(file) = file {
        let read = CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        roots.add_parsable_certificates(
            read.map_err(|error| format!("can't read sslrootcert {file}: {error}"))?,
        );
        if roots.is_empty() {
            return Err(format!("sslrootcert {file} has no certificate in PEM"));
        }
    } else if is_used {
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    }
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let builder = builder.map_err(|error| error.to_string())?;
    Ok(MakeRustlsConnect::new(builder.with_root_certificates(roots).with_no_client_auth()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_database_on_this_machine_does_without_tls_unasked() {
        for (url, mode) in [
            ("postgres://a@localhost/b", SslMode::Disable),
            ("postgresql://a@[::1]:1/b", SslMode::Disable),
            ("postgres:///b?host=/run/postgresql", SslMode::Disable),
            ("postgres://a@localhost/b?sslmode=verify-full", SslMode::Require),
            ("postgres://a@localhost,db.test/b", SslMode::Require),
            ("postgres://a@db.test/b", SslMode::Require),
            ("postgres://a@db.test/b?sslmode=disable", SslMode::Disable),
        ] {
            assert_eq!(Target::parse(url).unwrap().config.get_ssl_mode(), mode, "{url}");
        }
    }

    #[test]
    fn a_wrong_url_is_explained_without_its_password() {
        for (url, words) in [
            ("mysql://a:sesame@localhost/b", "isn't one of PostgreSQL"),
            ("postgres://a:sesame@localhost:port/b", "port"),
            ("postgres://a:sesame@localhost/b?colour=red", "colour"),
            ("postgres://a:sesame@localhost/b?sslmode=prefer", "verify-full"),
            ("postgres://a:sesame@localhost/b?sslrootcert=/no/such", "/no/such"),
            ("postgres://", "no host"),
        ] {
            let error = Target::parse(url).err().unwrap();
            assert!(error.contains(words) && !error.contains("sesame"), "{error}");
        }
    }
}
