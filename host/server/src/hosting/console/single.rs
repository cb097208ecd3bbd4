//! The console of a server with one game. It answers that part of the admin API which the page calls.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::{Method, header};
use axum::routing::any;
use percent_encoding::percent_decode_str;
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use super::rooms::Inspected;
use crate::hosting::ApiError;
use crate::hosting::admin::{LONGEST_WAIT, authenticate_with, parse_body, read_body};
use crate::{Directory, hex, random};

/// What the page calls the one tenant.
const TENANT: &str = "dev";

/// The web console for one [`Directory`]. Whoever has its token can read and change every world.
#[derive(Clone)]
pub struct Console {
    directory: Arc<Directory>,
    token: Arc<str>,
}

impl Console {
    /// With no token, it makes one up.
    pub fn new(directory: Arc<Directory>, token: Option<&str>) -> Self {
        Self { directory, token: token.map_or_else(|| hex(&random::<16>()).into(), Arc::from) }
    }

    /// The page takes it as `/console/#token=TOKEN`.
    pub fn token(&self) -> &str {
        &self.token
    }

    /// Serve it on a listener of its own, so that the game's pages are of another origin.
    pub fn router(&self) -> Router {
        let console = self.clone();
        let respond = async move |request: Request| {
            let answer = console.handle(request).await?;
            Ok::<_, ApiError>(([(header::CONTENT_TYPE, "application/json")], answer.to_string()))
        };
        tickhost_net::for_browsers(super::page().route("/v1/{*route}", any(respond)))
    }

    /// The host's errors after the log line with this number, and the number of the last line.
    pub fn errors_after(&self, line: u64) -> (Vec<String>, u64) {
        let (lines, last) =
            self.directory.account.log.read(line, |it| it.level == "error" && it.source == "host");
        (lines.into_iter().map(|line| line.text).collect(), last)
    }

    async fn handle(self, request: Request) -> Result<Json, ApiError> {
        let (head, body) = request.into_parts();
        // The time that a comparison of hashes takes says nothing about the token.
        let is_it = |secret: &str| Sha256::digest(secret) == Sha256::digest(&*self.token);
        authenticate_with(&head.headers, |secret| is_it(secret).then_some(()))?;
        let body = read_body(&head.headers, body, None).await?;
        let query: BTreeMap<_, _> =
            form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes()).into_owned().collect();
        let after = query.get("after").map_or(Ok(0), |after| after.parse());
        let after = after.map_err(|_| ApiError::invalid("`after` is a line's number"))?;
        if query.get("wait").is_some_and(|wait| wait == "true") {
            _ = tokio::time::timeout(LONGEST_WAIT, self.directory.account.log.changed_since(after)).await;
        }
        let work = move || {
            let path: Vec<_> =
                head.uri.path().split('/').map(|it| percent_decode_str(it).decode_utf8_lossy()).collect();
            self.answer(&head.method, &path.iter().skip(2).map(|it| &**it).collect::<Vec<_>>(), after, &body)
        };
        tokio::task::spawn_blocking(work).await.map_err(ApiError::internal)?
    }

    fn answer(&self, method: &Method, path: &[&str], after: u64, body: &[u8]) -> Result<Json, ApiError> {
        let (directory, unknown) = (&*self.directory, || Err(ApiError::missing("route")));
        match (method, path) {
            (&Method::GET, ["self"]) => {
                Ok(json!({"tenant": TENANT, "game": null, "scope": "deploy", "server": "dev"}))
            }
            (&Method::GET, ["tenants"]) => Ok(json!({"tenants": [{"name": TENANT}]})),
            (&Method::GET, ["tenants", TENANT, "logs"]) => {
                let (lines, last) = directory.account.log.read(after, |_| true);
                Ok(json!({"lines": lines, "last": last}))
            }
            (&Method::GET, ["tenants", TENANT, "games"]) => {
                let game = directory.current_build().map(|build| {
                    let version = build.version;
                    json!({"name": build.schema.name, "version": version, "versions": [{"version": version}]})
                });
                Ok(json!({"games": game.into_iter().collect::<Json>()}))
            }
            (&Method::GET, ["tenants", TENANT, "games", _, "rooms"]) => {
                Ok(json!({"rooms": directory.rooms()}))
            }
            (_, ["tenants", TENANT, "games", _, "rooms", room, rest @ ..]) => {
                let room = Inspected(directory, room);
                match (method, rest) {
                    (&Method::GET, ["view"]) => room.view(),
                    (&Method::GET, ["entities", id]) => room.entity(id),
                    (&Method::PATCH, ["entities", id]) => room.edit(id, parse_body(body)?),
                    (&Method::PUT | &Method::DELETE, ["pause"]) => room.pause(method == Method::PUT),
                    (&Method::POST, ["step"]) => room.step(),
                    _ => unknown(),
                }
            }
            _ => unknown(),
        }
    }
}
