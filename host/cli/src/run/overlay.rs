//! What `dev` adds to a game's pages: a script that shows build errors and panics, and reloads a changed page.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use serde_json::{Value as Json, json};
use tickhost::Console;

use super::files::Files;

const SCRIPT: &str = include_str!("overlay.js");
const TAG: &str = "\n<script type=\"module\" src=\"/tickhost/dev.js\"></script>\n";
/// A page is read into memory to get the tag. A larger one goes as it is.
const MAX_PAGE_BYTES: usize = 16 << 20;

pub struct Overlay {
    console: Console,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    is_building: bool,
    build_error: Option<String>,
    /// The last log line before the running build took over.
    mark: u64,
    pages: Option<Files>,
    page_changes: u64,
}

impl Overlay {
    pub fn new(console: Console, static_dir: Option<&Path>) -> Arc<Self> {
        let state = State { pages: static_dir.map(Files::of_pages), ..State::default() };
        Arc::new(Self { console, state: state.into() })
    }

    pub fn begin_build(&self) {
        self.state().is_building = true;
    }

    /// `said` is what the toolchain printed.
    pub fn end_build(&self, swapped: &Result<bool>, said: &str) {
        let mut state = self.state();
        state.is_building = false;
        state.build_error = swapped.as_ref().err().map(|error| format!("{said}\n{error:#}").trim().into());
        if matches!(swapped, Ok(true)) {
            state.mark = self.console.errors_after(u64::MAX).1;
        }
    }

    pub fn add_to(self: &Arc<Self>, router: Router) -> Router {
        let overlay = self.clone();
        let status = async move || {
            let status = tokio::task::spawn_blocking(move || overlay.status()).await.unwrap_or_default();
            ([(header::CONTENT_TYPE, "application/json")], status.to_string())
        };
        let script = async || ([(header::CONTENT_TYPE, "text/javascript; charset=utf-8")], SCRIPT);
        let own =
            Router::new().route("/tickhost/dev.json", get(status)).route("/tickhost/dev.js", get(script));
        router.layer(axum::middleware::map_response(add_tag)).merge(tickhost::net::for_browsers(own))
    }

    fn status(&self) -> Json {
        let mut state = self.state();
        state.page_changes += u64::from(state.pages.as_mut().is_some_and(Files::have_changed));
        let (mut errors, _) = self.console.errors_after(state.mark);
        // The first names the cause, and the last what has come of it.
        errors.drain(errors.len().min(1)..errors.len().saturating_sub(1).max(errors.len().min(1)));
        json!({
            "building": state.is_building, "build_error": state.build_error, "errors": errors,
            "page_changes": state.page_changes,
        })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn is_page(response: &Response) -> bool {
    let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
    response.status() == StatusCode::OK
        && header(header::CONTENT_TYPE).is_some_and(|it| it.starts_with("text/html"))
        && header(header::CONTENT_LENGTH)
            .and_then(|it| it.parse().ok())
            .is_some_and(|len: usize| len <= MAX_PAGE_BYTES)
}

/// A browser moves a script that follows `</html>` into the body.
async fn add_tag(mut response: Response) -> Response {
    if !is_page(&response) {
        return response;
    }
    let Ok(page) = to_bytes(std::mem::take(response.body_mut()), MAX_PAGE_BYTES).await else {
        return (StatusCode::SERVICE_UNAVAILABLE, "the page changed while it was read\n").into_response();
    };
    // Without a date, no browser takes this page for the one that `run` serves, or the other way round.
    for name in [header::CONTENT_LENGTH, header::LAST_MODIFIED, header::ETAG, header::ACCEPT_RANGES] {
        response.headers_mut().remove(name);
    }
    response.map(|_| Body::from([&page[..], TAG.as_bytes()].concat()))
}
