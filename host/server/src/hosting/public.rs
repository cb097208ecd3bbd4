//! The players' side: from a host name and a path to a tenant's game.

use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::Request;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use futures_util::TryStreamExt;

use super::Host;
use super::game::HostedGame;
use crate::Site;
use crate::account::SUSPENDED;
use crate::fleet::Fleet;

/// Without `allow-same-origin`, a page gets an origin that no other has, and no storage.
const SANDBOX: &str = "sandbox allow-scripts allow-forms allow-modals allow-pointer-lock allow-downloads allow-orientation-lock";

pub(super) fn router(host: Arc<Host>) -> Router {
    let (scheduler, asked) = (host.services.scheduler.clone(), host.clone());
    let page = async move |request: Request| {
        let mut response = respond(&host, request).await;
        let mut set = |name, value| response.headers_mut().insert(name, HeaderValue::from_static(value));
        // It keeps sibling host names from joining through `document.domain`.
        set(HeaderName::from_static("origin-agent-cluster"), "?1");
        if host.services.config.domain.is_none() {
            set(header::CONTENT_SECURITY_POLICY, SANDBOX);
            // To a sandboxed page, its own scripts are foreign.
            set(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*");
        }
        response
    };
    tickhost_net::for_browsers(
        Router::new()
            .route("/healthz", get(async move || scheduler.health()))
            .route("/readyz", get(async move || asked.readiness()))
            .fallback(page),
    )
}

async fn respond(host: &Host, request: Request) -> Response {
    let domain = host.services.config.domain.as_deref();
    let (full_path, name) = (request.uri().path().to_owned(), request.headers().get(header::HOST));
    let name = host_name(name.and_then(|name| name.to_str().ok()).unwrap_or_default()).to_ascii_lowercase();
    // A visitor who is sent to this host calls it by its own name, which doesn't tell the tenant.
    let is_own_name = |fleet: &Arc<Fleet>| host_name(&fleet.config.public_url).eq_ignore_ascii_case(&name);
    let is_sent = domain.is_some() && host.services.fleet.as_ref().is_some_and(is_own_name);
    let (tenant, path) = match domain.filter(|_| !is_sent) {
        Some(domain) => {
            (name.strip_suffix(domain).and_then(|it| it.strip_suffix('.')).unwrap_or_default(), &*full_path)
        }
        None => first_part(&full_path),
    };
    let (game, path) = first_part(path);
    // All tenants share that name's origin, so it has no pages.
    let found = host.tenant(tenant).filter(|_| !is_sent || matches!(first_part(path).0, "ws" | "wt"));
    let Some((tenant, game)) = found.and_then(|tenant| tenant.game(game).map(|game| (tenant, game))) else {
        let place = domain.map_or("/TENANT/GAME/".into(), |domain| format!("TENANT.{domain}/GAME/"));
        return (StatusCode::NOT_FOUND, format!("there is no such game; games are at {place}\n"))
            .into_response();
    };
    if path.is_empty() {
        let query = request.uri().query().map(|query| format!("?{query}")).unwrap_or_default();
        return Redirect::temporary(&format!("./{}/{query}", game.name)).into_response();
    }
    let page = request.headers().get(header::ORIGIN).and_then(|origin| origin.to_str().ok());
    let is_tenants =
        |page: &&str| domain.is_some_and(|domain| host_name(page) == format!("{}.{domain}", tenant.name));
    let own_page = page.filter(|_| is_sent).filter(is_tenants).map(str::to_owned);
    // A sandboxed page's origin is `null`, so there is no telling the game's own from a stranger's.
    let origins = game
        .record()
        .allowed_origins
        .iter()
        .cloned()
        .chain(domain.is_none().then(|| "null".into()))
        .chain(own_page)
        .collect();
    let site = Site {
        directory: game.directory.clone(),
        reception: host.reception.clone(),
        allowed_origins: origins,
        paths: ["/ws".into(), "/wt".into()],
    };
    match site.respond(path, request).await {
        Ok(response) => response,
        Err(_) if tenant.is_suspended() => (StatusCode::FORBIDDEN, format!("{SUSPENDED}\n")).into_response(),
        Err(request) => file(game, path.into(), *request).await,
    }
}

/// Of a URL, an origin or a `Host` header.
fn host_name(place: &str) -> &str {
    let authority = place.split_once("://").map_or(place, |it| it.1).split('/').next().unwrap_or_default();
    authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).map_or(authority, |it| it.0)
}

/// `/a/b` gives `a` and `/b`.
fn first_part(path: &str) -> (&str, &str) {
    let path = path.strip_prefix('/').unwrap_or(path);
    path.split_at(path.find('/').unwrap_or(path.len()))
}

async fn file(game: Arc<HostedGame>, path: String, mut request: Request) -> Response {
    let account = game.directory.account.clone();
    if !account.meter.may_send_files() {
        let text = format!(
            "too many downloads: tenant_bytes_per_second is {}\n",
            account.configs().quotas.tenant_bytes_per_second
        );
        return (StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, "1")], text).into_response();
    }
    let in_use = game.directory.map_file(&path, &request);
    let unpack = move || game.site().inspect_err(|error| game.directory.logger(None).error(error)).ok();
    let Ok(Some(folder)) = tokio::task::spawn_blocking(unpack).await else {
        return (StatusCode::INTERNAL_SERVER_ERROR, "the game's files can't be read\n").into_response();
    };
    // After going back a version, the files can be older than those that a browser has.
    request.headers_mut().remove(header::IF_MODIFIED_SINCE);
    // Only what is sent counts, or asking for a large file and hanging up would use up the rate for free.
    let charge = move |chunk: &Bytes| account.meter.charge_file(chunk.len() as u64);
    let response = match in_use {
        Some(response) => response,
        None => tickhost_net::static_file(folder, path, request).await,
    };
    response.map(|body| Body::from_stream(body.into_data_stream().inspect_ok(charge)))
}
