//! The admin API. Every route goes through one check of its token, before its body is read.

mod games;
mod hosts;
mod inspection;
mod outside;
mod tenants;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{RawPathParams, Request};
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, get, on};
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

pub(super) use self::hosts::answer_forwarded;
use super::game::HostedGame;
use super::{ApiError, Grant, Host, Scope, Tenant, exposition};
use crate::account::SUSPENDED;

const OPENAPI: &str = include_str!("openapi.json");
pub(super) const MAX_JSON_BYTES: usize = 64 << 10;
const BODY_TIMEOUT: Duration = Duration::from_secs(120);
pub(super) const LONGEST_WAIT: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, PartialEq)]
enum Who {
    Tenant,
    Operator,
}

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Json,
    Upload,
    /// With `wait=true`, it is called once the tenant's log has a line after `after`.
    Waiting,
}

struct Route(Method, &'static str, Who, Scope, Takes, fn(Call) -> Answer);

type Answer = Result<Json, ApiError>;

#[rustfmt::skip]
static ROUTES: [Route; 36] = {
    use {Scope::*, Takes::*, Who::*};
    [
        Route(Method::GET, "/v1/self", Tenant, Read, Json, inspection::show_grant),
        Route(Method::GET, "/v1/hosts", Operator, Read, Json, hosts::list),
        Route(Method::PUT, "/v1/hosts/{host}/drain", Operator, Admin, Json, hosts::drain),
        Route(Method::DELETE, "/v1/hosts/{host}/drain", Operator, Admin, Json, hosts::resume),
        Route(Method::GET, "/v1/tokens", Tenant, Admin, Json, tenants::list_tokens),
        Route(Method::POST, "/v1/tokens", Tenant, Admin, Json, tenants::create_token),
        Route(Method::DELETE, "/v1/tokens/{token}", Tenant, Admin, Json, tenants::revoke_token),
        Route(Method::GET, "/v1/tenants", Tenant, Read, Json, tenants::list),
        Route(Method::POST, "/v1/tenants", Operator, Admin, Json, tenants::create),
        Route(Method::GET, "/v1/tenants/{tenant}", Tenant, Read, Json, tenants::show),
        Route(Method::PATCH, "/v1/tenants/{tenant}", Operator, Admin, Json, tenants::update),
        Route(Method::DELETE, "/v1/tenants/{tenant}", Operator, Admin, Json, tenants::delete),
        Route(Method::GET, "/v1/tenants/{tenant}/usage", Tenant, Read, Json, tenants::usage),
        Route(Method::GET, "/v1/tenants/{tenant}/logs", Tenant, Read, Waiting, tenants::logs),
        Route(Method::GET, "/v1/tenants/{tenant}/games", Tenant, Read, Json, games::list),
        Route(Method::GET, "/v1/tenants/{tenant}/games/{game}", Tenant, Read, Json, games::show),
        Route(Method::PATCH, "/v1/tenants/{tenant}/games/{game}", Tenant, Deploy, Json, games::configure),
        Route(Method::DELETE, "/v1/tenants/{tenant}/games/{game}", Tenant, Admin, Json, games::delete),
        Route(Method::POST, "/v1/tenants/{tenant}/games/{game}/versions", Tenant, Deploy, Upload, games::upload),
        Route(Method::POST, "/v1/tenants/{tenant}/games/{game}/deploy", Tenant, Deploy, Json, games::deploy),
        Route(Method::POST, "/v1/tenants/{tenant}/games/{game}/rollback", Tenant, Deploy, Json, games::roll_back),
        Route(Method::GET, "/v1/tenants/{tenant}/games/{game}/rooms", Tenant, Read, Json, games::list_rooms),
        Route(Method::PUT, "/v1/tenants/{tenant}/games/{game}/rooms/{room}", Tenant, Deploy, Json, games::create_room),
        Route(Method::GET, "/v1/tenants/{tenant}/games/{game}/rooms/{room}", Tenant, Read, Json, games::show_room),
        Route(Method::DELETE, "/v1/tenants/{tenant}/games/{game}/rooms/{room}", Tenant, Deploy, Json, games::delete_room),
        Route(Method::PUT, "/v1/tenants/{tenant}/games/{game}/rooms/{room}/mods", Tenant, Deploy, Json, games::set_mods),
        Route(Method::POST, "/v1/tenants/{tenant}/games/{game}/rooms/{room}/letters", Tenant, Deploy, Json, outside::send_letter),
        Route(Method::GET, "/v1/tenants/{tenant}/games/{game}/rooms/{room}/view", Tenant, Deploy, Json, inspection::view),
        Route(Method::GET, "/v1/tenants/{tenant}/games/{game}/rooms/{room}/entities/{entity}", Tenant, Deploy, Json, inspection::show_entity),
        Route(Method::PATCH, "/v1/tenants/{tenant}/games/{game}/rooms/{room}/entities/{entity}", Tenant, Deploy, Json, inspection::edit_entity),
        Route(Method::PUT, "/v1/tenants/{tenant}/games/{game}/rooms/{room}/pause", Tenant, Deploy, Json, inspection::pause),
        Route(Method::DELETE, "/v1/tenants/{tenant}/games/{game}/rooms/{room}/pause", Tenant, Deploy, Json, inspection::resume),
        Route(Method::POST, "/v1/tenants/{tenant}/games/{game}/rooms/{room}/step", Tenant, Deploy, Json, inspection::step),
        Route(Method::GET, "/v1/tenants/{tenant}/games/{game}/keys", Tenant, Admin, Json, outside::list_keys),
        Route(Method::GET, "/v1/tenants/{tenant}/games/{game}/keys/{key}", Tenant, Admin, Json, outside::show_key),
        Route(Method::DELETE, "/v1/tenants/{tenant}/games/{game}/keys/{key}", Tenant, Admin, Json, outside::delete_key),
    ]
};

/// A request that may be made.
struct Call {
    host: Arc<Host>,
    grant: Grant,
    /// The one in the path.
    tenant: Option<Arc<Tenant>>,
    path: BTreeMap<String, String>,
    query: BTreeMap<String, String>,
    body: Bytes,
}

pub(super) fn router(host: Arc<Host>) -> Router {
    let mut router = super::console::page();
    for route @ Route(method, path, ..) in &ROUTES {
        let (host, filter) =
            (host.clone(), MethodFilter::try_from(method.clone()).unwrap_or(MethodFilter::GET));
        let handle = async move |params: RawPathParams, request: Request| {
            let path = params.iter().map(|(key, value)| (key.into(), value.into())).collect();
            let answer = handle(host, route, path, request).await?;
            Ok::<_, ApiError>(([(header::CONTENT_TYPE, "application/json")], answer.to_string()))
        };
        router = router.route(path, on(filter, handle));
    }
    let (scheduler, asked) = (host.services.scheduler.clone(), host.clone());
    let metrics = async move |headers: HeaderMap| -> Result<Response, ApiError> {
        require(&authenticate(&host, &headers)?, Who::Operator, Scope::Read)?;
        Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], exposition::metrics(&host))
            .into_response())
    };
    let router = router
        .route("/metrics", get(metrics))
        .route("/healthz", get(async move || scheduler.health()))
        .route("/readyz", get(async move || asked.readiness()))
        .route("/openapi.json", get(async || ([(header::CONTENT_TYPE, "application/json")], OPENAPI)))
        .fallback(async || ApiError::missing("route; /openapi.json lists them"));
    tickhost_net::for_browsers(router)
}

async fn handle(
    host: Arc<Host>,
    route: &'static Route,
    path: BTreeMap<String, String>,
    request: Request,
) -> Answer {
    let (&Route(ref method, _, who, scope, takes, _), (head, body)) = (route, request.into_parts());
    // Another host may have made the token a moment ago, or revoked it.
    if let Some(fleet) =
        host.services.fleet.clone().filter(|_| head.headers.contains_key(header::AUTHORIZATION))
    {
        tokio::task::spawn_blocking(move || fleet.sync()).await.map_err(ApiError::internal)??;
    }
    let grant = authenticate(&host, &head.headers)?;
    let reach = |name: &String| {
        host.tenant(name).filter(|_| grant.reaches_tenant(name)).ok_or_else(|| ApiError::missing("tenant"))
    };
    let tenant = path.get("tenant").map(reach).transpose()?;
    if path.get("game").is_some_and(|game| !grant.reaches_game(game)) {
        return Err(ApiError::missing("game"));
    }
    require(&grant, who, scope)?;

    let own = grant.tenant.as_ref().and_then(|name| host.tenant(name));
    // Nothing may keep a tenant from revoking a stolen token, least of all that token.
    let own = own.filter(|_| !path.contains_key("token"));
    if method != Method::GET && own.as_ref().is_some_and(|own| own.is_suspended()) {
        return Err(ApiError::forbidden(SUSPENDED));
    }
    let uploads = tenant.as_ref().filter(|_| takes == Takes::Upload);
    let gate = own.as_ref().map(|own| if takes == Takes::Waiting { &own.followers } else { &own.requests });
    let gates = gate.into_iter().chain(uploads.map(|tenant| &tenant.uploads));
    let permits = gates.map(|gate| gate.clone().try_acquire_owned()).collect::<Result<Vec<_>, _>>();
    let busy = |_| {
        ApiError::new(StatusCode::TOO_MANY_REQUESTS, "quota", "this tenant has too many requests under way")
    };
    let permits = permits.map_err(busy)?;

    let limit = uploads.map(|tenant| tenant.account.configs().quotas.max_upload_bytes);
    let body = read_body(&head.headers, body, limit).await?;
    let query =
        form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes()).into_owned().collect();
    let call = Call { host, grant, tenant, path, query, body };
    if takes == Takes::Waiting && call.query.get("wait").is_some_and(|wait| wait == "true") {
        _ = tokio::time::timeout(LONGEST_WAIT, call.tenant()?.account.log.changed_since(call.after()?)).await;
    }
    // It may have been revoked meanwhile.
    authenticate(&call.host, &head.headers)?;
    let work = move || (hosts::answer_where_due(route, call), permits).0;
    tokio::task::spawn_blocking(work).await.map_err(ApiError::internal)?
}

fn authenticate(host: &Host, headers: &HeaderMap) -> Result<Grant, ApiError> {
    authenticate_with(headers, |secret| host.tokens.find(secret))
}

/// No cookie counts, so a browser never adds the token to a foreign page's request.
pub(super) fn authenticate_with<T>(
    headers: &HeaderMap,
    find: impl FnOnce(&str) -> Option<T>,
) -> Result<T, ApiError> {
    let given = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let secret =
        given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, secret)| secret.trim());
    let message = if secret.is_some() {
        "the token is wrong, or was revoked"
    } else {
        "send a token as `Authorization: Bearer TOKEN`"
    };
    secret.and_then(find).ok_or_else(|| ApiError::new(StatusCode::UNAUTHORIZED, "unauthorized", message))
}

fn require(grant: &Grant, who: Who, scope: Scope) -> Result<(), ApiError> {
    if who == Who::Operator && grant.tenant.is_some() {
        return Err(ApiError::forbidden("only the operator may do this"));
    }
    if grant.scope < scope {
        return Err(ApiError::forbidden(
            format!("this needs a token with the scope {scope:?}").to_lowercase(),
        ));
    }
    Ok(())
}

pub(super) async fn read_body(
    headers: &HeaderMap,
    body: axum::body::Body,
    max_upload_bytes: Option<usize>,
) -> Result<Bytes, ApiError> {
    let limit = max_upload_bytes.unwrap_or(MAX_JSON_BYTES);
    let name = if max_upload_bytes.is_some() { "max_upload_bytes" } else { "the limit" };
    let too_large = || {
        ApiError::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            "too-large",
            format!("the body is too large or cut short: {name} is {limit}"),
        )
    };
    let declared =
        headers.get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<u64>().ok());
    if declared.is_some_and(|length| length > limit as u64) {
        return Err(too_large());
    }
    let late = |_| {
        ApiError::new(
            StatusCode::REQUEST_TIMEOUT,
            "timeout",
            format!("the body took more than {BODY_TIMEOUT:?}"),
        )
    };
    tokio::time::timeout(BODY_TIMEOUT, axum::body::to_bytes(body, limit))
        .await
        .map_err(late)?
        .map_err(|_| too_large())
}

impl Call {
    fn tenant(&self) -> Result<&Arc<Tenant>, ApiError> {
        self.tenant.as_ref().ok_or_else(|| ApiError::missing("tenant"))
    }

    fn param(&self, name: &str) -> &str {
        self.path.get(name).map_or("", String::as_str)
    }

    fn game(&self) -> Result<Arc<HostedGame>, ApiError> {
        self.tenant()?.game(self.param("game")).ok_or_else(|| ApiError::missing("game"))
    }

    fn after(&self) -> Result<u64, ApiError> {
        self.query
            .get("after")
            .map_or(Ok(0), |after| after.parse())
            .map_err(|_| ApiError::invalid("`after` is a line's number"))
    }

    fn json<T: DeserializeOwned>(&self) -> Result<T, ApiError> {
        parse_body(&self.body)
    }
}

/// An empty body is an empty object.
pub(super) fn parse_body<T: DeserializeOwned>(body: &[u8]) -> Result<T, ApiError> {
    let text = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    let wrong = |error: &dyn std::fmt::Display| ApiError::invalid(format!("the body is wrong: {error}"));
    let json: Json =
        serde_json::from_slice(if text.is_empty() { b"{}" } else { text }).map_err(|error| wrong(&error))?;
    serde_path_to_error::deserialize(json).map_err(|error| wrong(&error))
}

/// Changes a map as a JSON merge patch does: null removes a key.
fn patch<T>(map: &mut BTreeMap<String, T>, changes: BTreeMap<String, Option<T>>) {
    for (key, value) in changes {
        match value {
            Some(value) => map.insert(key, value),
            None => map.remove(&key),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_document_has_every_route_with_its_scope_and_no_other() {
        let document: Json = serde_json::from_str(OPENAPI).unwrap();
        let mut documented = Vec::new();
        for (path, item) in
            document["paths"].as_object().unwrap().iter().filter(|(path, _)| path.starts_with("/v1"))
        {
            for (method, operation) in
                item.as_object().unwrap().iter().filter(|(key, _)| *key != "parameters")
            {
                documented.push(format!(
                    "{} {path} {}",
                    method.to_uppercase(),
                    operation["security"][0]["token"]
                ));
            }
        }
        let describe = |Route(method, path, who, scope, ..): &Route| {
            let roles = (*who == Who::Operator)
                .then(|| "operator".into())
                .into_iter()
                .chain([serde_json::json!(scope)]);
            format!("{method} {path} {}", roles.collect::<Json>())
        };
        let mut routed: Vec<_> = ROUTES.iter().map(describe).collect();
        routed.sort();
        documented.sort();
        assert_eq!(documented, routed);
    }
}
