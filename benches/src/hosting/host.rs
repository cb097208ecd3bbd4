//! A `tickhost serve`, and its admin API.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::load::runner::listen;
use crate::process::Process;

pub struct Host {
    pub server: Process,
    pub url: String,
    pub admin: Admin,
    _data: TempDir,
}

#[derive(Clone)]
pub struct Admin {
    agent: ureq::Agent,
    url: String,
    token: String,
}

impl Host {
    /// Every limit is at its default, but that an empty room stays.
    pub fn start(tickhost: &Path) -> Result<Self> {
        Self::start_with(tickhost, &[], None)
    }

    /// Only the first host of a fleet prints a token.
    pub fn start_with(tickhost: &Path, flags: &[&str], first: Option<&Self>) -> Result<Self> {
        let (data, mut serve) = (tempfile::tempdir_in(crate::project::scratch()?)?, Command::new(tickhost));
        serve.args([
            "serve",
            "--addr=127.0.0.1:0",
            "--admin-addr=127.0.0.1:0",
            "--limit=empty_timeout=60min",
        ]);
        let (mut server, url) = listen(serve.args(flags).arg("--data").arg(data.path()))?;
        let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        let admin = Admin {
            agent,
            url: server.wait_for_line("admin API on ")?,
            token: first
                .map_or_else(|| server.wait_for_line("operator token: "), |it| Ok(it.admin.token.clone()))?,
        };
        Ok(Self { server, url, admin, _data: data })
    }
}

impl Admin {
    pub fn send(&self, method: &str, path: &str, body: &[u8]) -> Result<String> {
        let request = ureq::http::Request::builder().method(method).uri(format!("{}{path}", self.url));
        let mut response =
            self.agent.run(request.header("authorization", format!("Bearer {}", self.token)).body(body)?)?;
        let text = response.body_mut().read_to_string()?;
        ensure!(response.status().is_success(), "{method} {path}: {text}");
        Ok(text)
    }

    /// `rest` follows the tenant's one game.
    pub fn call(&self, method: &str, tenant: &str, rest: &str, body: &Json) -> Result<Json> {
        let path = format!("/v1/tenants/{tenant}/games/game{rest}");
        Ok(serde_json::from_str(&self.send(method, &path, body.to_string().as_bytes())?)?)
    }

    /// `settings` has spaces between them.
    pub fn deploy(&self, tenant: &str, limits: Json, wasm: &[u8], settings: &str) -> Result<()> {
        self.send("POST", "/v1/tenants", json!({"name": tenant, "limits": limits}).to_string().as_bytes())?;
        self.send("POST", &format!("/v1/tenants/{tenant}/games/game/versions"), wasm)?;
        let settings: Json = settings.split(' ').filter_map(|setting| setting.split_once('=')).collect();
        self.call("PATCH", tenant, "", &json!({"settings": settings}))?;
        self.call("POST", tenant, "/deploy", &json!({})).map(drop)
    }
}

/// The value on the first line of a scrape that has all of `parts`.
pub fn metric(scrape: &str, parts: &[&str]) -> Result<f64> {
    let line = scrape.lines().find(|line| parts.iter().all(|part| line.contains(part)));
    Ok(line
        .and_then(|line| line.rsplit(' ').next())
        .with_context(|| format!("no metric has {parts:?}"))?
        .parse()?)
}
