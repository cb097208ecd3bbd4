//! The web console: its page, and the routes that look into a room.

pub(super) mod rooms;
mod single;

use axum::Router;
use axum::extract::Path;
use axum::http::header;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
pub use single::Console;

use super::ApiError;

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/console_files.rs"));
/// No script but its own runs in it, and no other page can frame it.
const POLICY: &str =
    "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'";

/// The page holds no data, so it needs no token. The redirects are relative, for a server behind a proxy.
pub(super) fn page() -> Router {
    let lead_there = || get(async || Redirect::temporary("console/"));
    Router::new()
        .route("/", lead_there())
        .route("/console", lead_there())
        .route("/console/", get(async || file("index.html")))
        .route("/console/{name}", get(async |Path(name): Path<String>| file(&name)))
}

fn file(name: &str) -> Result<Response, ApiError> {
    let (_, text) =
        FILES.iter().find(|(known, _)| *known == name).ok_or_else(|| ApiError::missing("file"))?;
    let content_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => "text/javascript; charset=utf-8",
    };
    Ok(([(header::CONTENT_TYPE, content_type), (header::CONTENT_SECURITY_POLICY, POLICY)], *text)
        .into_response())
}
