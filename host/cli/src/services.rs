//! The file that names the services which a game may call.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use tickhost::{Service, Services};

/// An error quotes no line, since that might hold a secret.
pub fn read(path: &Path) -> Result<(Services, BTreeMap<String, Service>)> {
    let (name, text) = (path.display(), crate::read_text(path)?);
    let mut all: BTreeMap<String, Service> = toml::from_str(&text).map_err(|error| {
        let before = text.as_bytes().iter().take(error.span().map_or(0, |span| span.start));
        let line = before.filter(|&&byte| byte == b'\n').count() + 1;
        let pieces: Vec<_> = error.message().split('"').collect();
        let cause = match pieces[..] {
            [start, _, .., end] if start.contains("string") => format!("{}{end}", start.trim_end()),
            _ => error.message().into(),
        };
        anyhow!("{name}:{line}: {cause}; each service is a table, like [shop], with a url")
    })?;
    for (service, Service { url, headers, .. }) in &mut all {
        for value in headers.values_mut().chain([url]) {
            *value = fill(value).with_context(|| format!("{name}: {service}"))?;
        }
    }
    Ok((Services::new(&all).map_err(|error| anyhow!("{name}: {error}"))?, all))
}

/// Puts environment variables in place of `${NAME}`.
fn fill(text: &str) -> Result<String> {
    let mut pieces = text.split("${");
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_once('}').context("a `${` has no `}`")?;
        let value = std::env::var(name).ok().filter(|value| !value.is_empty());
        filled += &value.with_context(|| format!("the environment variable {name} isn't set"))?;
        filled += rest;
    }
    Ok(filled)
}
