//! The server's certificate: from files that may change, or self-signed and renewed.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use sha2::{Digest, Sha256};

use crate::gate::lock;

const CHECK_INTERVAL: Duration = Duration::from_secs(1);
const MAX_FILE_BYTES: u64 = 1 << 20;
const DAY: Duration = Duration::from_secs(24 * 3600);
/// A browser takes a certificate by its hash only if it lasts at most two weeks.
const SELF_SIGNED_DAYS: u32 = 12;

/// A certificate with its key. Clones are the same one.
#[derive(Clone)]
pub struct Certificate(Arc<Mutex<State>>);

struct State {
    source: Source,
    key: Arc<CertifiedKey>,
    checked_at: Instant,
}

enum Source {
    /// With what was last read from them, or why nothing was.
    Files([PathBuf; 2], Result<[Vec<u8>; 2], String>),
    SelfSigned {
        renew_at: SystemTime,
    },
}

impl Certificate {
    /// From two PEM files, or one that has both. New connections get a new certificate within a second of the files
    /// changing. If that one is wrong, the log says so and the old one stays.
    pub fn from_files(chain: impl Into<PathBuf>, key: impl Into<PathBuf>) -> io::Result<Self> {
        let (paths, invalid) =
            ([chain.into(), key.into()], |cause| io::Error::new(io::ErrorKind::InvalidInput, cause));
        let contents = read(&paths).map_err(invalid)?;
        let key = parse(&paths, &contents).map_err(invalid)?;
        Ok(Self::new(Source::Files(paths, Ok(contents)), key))
    }

    /// For WebTransport alone, whose clients know it by its [hash](Certificate::offer). It renews itself.
    pub fn self_signed() -> io::Result<Self> {
        self_signed().map(|(source, key)| Self::new(source, key)).map_err(io::Error::other)
    }

    fn new(source: Source, key: Arc<CertifiedKey>) -> Self {
        Self(Arc::new(Mutex::new(State { source, key, checked_at: Instant::now() })))
    }

    /// What a client needs to know before it tries WebTransport, as JSON.
    pub fn offer(&self) -> String {
        let (key, is_self_signed) =
            (self.current(), matches!(lock(&self.0).source, Source::SelfSigned { .. }));
        let hash =
            key.cert.first().filter(|_| is_self_signed).map(|leaf| format!("\"{:x}\"", Sha256::digest(leaf)));
        format!("{{\"hashes\":[{}]}}", hash.unwrap_or_default())
    }

    /// For a TLS server that speaks this protocol.
    pub(crate) fn server_config(&self, protocol: &str) -> io::Result<rustls::ServerConfig> {
        let builder = rustls::ServerConfig::builder_with_provider(default_provider().into());
        let builder = builder.with_safe_default_protocol_versions().map_err(io::Error::other)?;
        let mut config = builder.with_no_client_auth().with_cert_resolver(Arc::new(self.clone()));
        config.alpn_protocols = vec![protocol.into()];
        Ok(config)
    }

    fn current(&self) -> Arc<CertifiedKey> {
        let mut state = lock(&self.0);
        if state.checked_at.elapsed() >= CHECK_INTERVAL {
            state.checked_at = Instant::now();
            match state.source.successor() {
                Some(Ok(key)) => state.key = key,
                Some(Err(cause)) => tracing::error!("the old certificate stays: {cause}"),
                None => {}
            }
        }
        state.key.clone()
    }
}

impl Source {
    fn successor(&mut self) -> Option<Result<Arc<CertifiedKey>, String>> {
        match self {
            Self::Files(paths, known) => {
                *known = Some(read(paths)).filter(|found| found != known)?;
                let key = known.as_ref().map_err(String::clone).and_then(|contents| parse(paths, contents));
                Some(key.inspect(|_| tracing::info!("took the new certificate in {}", paths[0].display())))
            }
            Self::SelfSigned { renew_at } if SystemTime::now() < *renew_at => None,
            Self::SelfSigned { .. } => Some(self_signed().map(|(source, key)| (*self = source, key).1)),
        }
    }
}

impl ResolvesServerCert for Certificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(self.current())
    }
}

impl std::fmt::Debug for Certificate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Certificate")
    }
}

fn read([chain, key]: &[PathBuf; 2]) -> Result<[Vec<u8>; 2], String> {
    let read = |path: &Path| {
        let mut bytes = Vec::new();
        // Opening a pipe would wait.
        let is_file = path
            .metadata()
            .and_then(|it| it.is_file().then_some(()).ok_or(io::Error::other("it isn't a file")));
        let file = is_file.and_then(|()| std::fs::File::open(path));
        let read = file.and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes));
        read.map_err(|error| format!("can't read {}: {error}", path.display()))?;
        Ok::<_, String>(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).to_vec())
    };
    Ok([read(chain)?, read(key)?])
}

/// An error never quotes a file, which may hold the key.
fn parse(paths: &[PathBuf; 2], [chain, key]: &[Vec<u8>; 2]) -> Result<Arc<CertifiedKey>, String> {
    let [chain_name, key_name] = paths.each_ref().map(|path| path.display());
    let chain = CertificateDer::pem_slice_iter(chain).collect::<Result<Vec<_>, _>>().ok();
    let chain =
        chain.filter(|chain| !chain.is_empty()).ok_or(format!("{chain_name} has no certificate in PEM"))?;
    let key = PrivateKeyDer::from_pem_slice(key)
        .map_err(|_| format!("{key_name} has no private key in PEM, or one that needs a password"))?;
    CertifiedKey::from_der(chain, key, &default_provider()).map(Arc::new).map_err(|error| match error {
        rustls::Error::InconsistentKeys(_) => {
            format!("the key in {key_name} isn't that of the first certificate in {chain_name}")
        }
        other => format!("can't use {chain_name} with {key_name}: {other}"),
    })
}

fn self_signed() -> Result<(Source, Arc<CertifiedKey>), String> {
    let make = || -> Result<_, Box<dyn std::error::Error>> {
        let (now, key) = (SystemTime::now(), rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?);
        let mut wanted = rcgen::CertificateParams::new(["localhost".to_owned()])?;
        // A client's clock may be behind.
        (wanted.not_before, wanted.not_after) = ((now - DAY).into(), (now + DAY * SELF_SIGNED_DAYS).into());
        let (chain, key) =
            (vec![wanted.self_signed(&key)?.into()], PrivateKeyDer::Pkcs8(key.serialize_der().into()));
        let key = CertifiedKey::from_der(chain, key, &default_provider())?;
        Ok((Source::SelfSigned { renew_at: now + DAY * (SELF_SIGNED_DAYS / 2) }, key.into()))
    };
    make().map_err(|error| format!("can't make a self-signed certificate: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_self_signed_certificate_is_renewed_when_it_is_due_and_not_before() {
        let certificate = Certificate::self_signed().unwrap();
        let first = certificate.offer();
        lock(&certificate.0).checked_at -= CHECK_INTERVAL;
        assert_eq!(certificate.offer(), first);
        lock(&certificate.0).checked_at -= CHECK_INTERVAL;
        lock(&certificate.0).source = Source::SelfSigned { renew_at: SystemTime::UNIX_EPOCH };
        assert_ne!(certificate.offer(), first);
    }
}
