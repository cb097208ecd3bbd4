//! The routes of a server with one game.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, Request};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use tower_http::set_header::SetResponseHeaderLayer;

use crate::{NetConfig, WebSocketAcceptor, files};

pub(crate) const HEALTH_PATH: &str = "/healthz";
pub(crate) const CLIENT_PATH: &str = "/tickhost/";

/// The name and the text of each file of the JavaScript client.
const CLIENT_FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/client_files.rs"));

/// The WebSocket endpoint, `/healthz`, the JavaScript client under `/tickhost/`, and the static folder
/// at every other path.
///
/// # Panics
/// May panic on a `ws_path` that [`websocket`](crate::websocket) refuses.
pub fn router(config: &NetConfig, acceptor: &WebSocketAcceptor) -> Router {
    let folder = config.static_dir.as_deref().map(Arc::<std::path::Path>::from);
    Router::new()
        .route(HEALTH_PATH, get(async || "ok\n"))
        .route(&format!("{CLIENT_PATH}{{*name}}"), get(client_file))
        .fallback(move |request: Request| files::respond(folder, request))
        // Browsers must ask again, or a page outlives the game that it was written for.
        .layer(SetResponseHeaderLayer::overriding(
            header::CACHE_CONTROL,
            HeaderValue::from_static("no-cache"),
        ))
        .layer(SetResponseHeaderLayer::overriding(
            header::X_CONTENT_TYPE_OPTIONS,
            HeaderValue::from_static("nosniff"),
        ))
        .route(&config.ws_path, acceptor.handler())
}

async fn client_file(Path(name): Path<String>) -> Response {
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
