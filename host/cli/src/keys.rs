//! The flags that say what players' tokens must be signed with.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use serde_json::{Value as Json, json};
use tickhost::Jwks;

#[derive(clap::Args)]
pub struct KeyArgs {
    /// Check players' tokens as JWTs, against the keys in this JWKS or JWK
    #[arg(long, value_name = "FILE")]
    pub jwks: Option<PathBuf>,
    /// What their `iss` must be
    #[arg(long, value_name = "TEXT", requires = "jwks")]
    issuer: Option<String>,
    /// What their `aud` must be
    #[arg(long, value_name = "TEXT", requires = "jwks")]
    audience: Option<String>,
}

impl KeyArgs {
    /// The keys, also as the admin API takes them.
    pub fn read(&self) -> Result<Option<(Jwks, Json)>> {
        let Some(path) = &self.jwks else { return Ok(None) };
        let (name, text) = (path.display(), crate::read_text(path)?);
        let jwks: Json = serde_json::from_str(&text)
            .with_context(|| format!("{name} isn't JSON; it must be a JWKS or a JWK"))?;
        let keys = Jwks::new(&jwks, self.issuer.as_deref(), self.audience.as_deref())
            .map_err(|error| anyhow!("{name}: {error}"))?;
        Ok(Some((keys, json!({"jwks": jwks, "issuer": self.issuer, "audience": self.audience}))))
    }
}
