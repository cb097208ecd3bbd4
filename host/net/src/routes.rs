//! The routes of a server with one game.

use axum::Router;
use axum::extract::{Path, Request};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use tower_http::set_header::SetResponseHeaderLayer;

use crate::{Acceptor, NetConfig, files};

pub(crate) const HEALTH_PATH: &str = "/healthz";
pub(crate) const CLIENT_PATH: &str = "/tickhost/";
pub(crate) const MAPS_PATH: &str = "/maps/";

/// The name and the text of each file of the JavaScript client.
const CLIENT_FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/client_files.rs"));

/// The two endpoints, `/healthz`, the JavaScript client under `/tickhost/`, the map folder under `/maps/`, and the
/// static folder at every other path.
///
/// # Panics
/// May panic on a path that [`transport`](crate::transport()) refuses.
pub fn router(config: &NetConfig, acceptor: &Acceptor) -> Router {
    let folders = files::Folders::of(config);
    let file = move |request: Request| folders.respond(request, None);
    let pages = Router::new()
        .route(HEALTH_PATH, get(async || "ok\n"))
        .route(&format!("{CLIENT_PATH}{{*name}}"), get(async |Path(name): Path<String>| client_file(&name)))
        .fallback(file);
    // A client that resumes asks for its room by name.
    let endpoints =
        [(&config.ws_path, acceptor.handler()), (&config.wt_path, acceptor.webtransport_handler())];
    endpoints.into_iter().fold(for_browsers(pages), |router, (path, handler)| {
        router
            .route(path, handler.clone())
            .route(&format!("{}/{{room}}", path.trim_end_matches('/')), handler)
    })
}

/// Adds the headers that every page needs. Browsers must ask again, or a page outlives the game that it was
/// written for.
pub fn for_browsers(router: Router) -> Router {
    let set = |name, value| SetResponseHeaderLayer::overriding(name, HeaderValue::from_static(value));
    router.layer(set(header::CACHE_CONTROL, "no-cache")).layer(set(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
}

/// A file of the JavaScript client, such as `index.js`.
pub fn client_file(name: &str) -> Response {
    let Some((_, text)) = CLIENT_FILES.iter().find(|(known, _)| *known == name) else {
        return (StatusCode::NOT_FOUND, "the JavaScript client has no such file; import index.js\n")
            .into_response();
    };
    // A page from an allowed origin imports the client from here, and the code is public.
    let headers = [
        (header::CONTENT_TYPE, "text/javascript; charset=utf-8"),
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
    ];
    (headers, *text).into_response()
}
