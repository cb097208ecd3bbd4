//! What is under a game's URL.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use serde_json::json;
use tickhost_net::{Folders, NetConfig, Reception};

use super::request::RoomRequest;
use super::{Directory, RoomInfo, Scheduler};
use crate::account::Chore;

/// How long every thread may be stuck before the health check fails.
const MAX_STALL: Duration = Duration::from_secs(5);

/// A game on the web: its endpoints, its list of rooms, the JavaScript client and its files.
#[derive(Clone)]
pub struct Site {
    pub(crate) directory: Arc<Directory>,
    pub(crate) reception: Reception,
    pub(crate) allowed_origins: Arc<[String]>,
    /// For WebSocket and for WebTransport.
    pub(crate) paths: [Arc<str>; 2],
}

impl Site {
    /// The routes of a server with one game, `/healthz` included.
    pub fn router(directory: Arc<Directory>, config: &NetConfig) -> Router {
        let (health, folders) = (directory.scheduler.clone(), Folders::of(config));
        let paths = [&config.ws_path, &config.wt_path].map(|path| path.as_str().into());
        let allowed_origins = config.allowed_origins.as_slice().into();
        let site = Self { directory, reception: Reception::new(config), allowed_origins, paths };
        let respond = async move |request: Request| {
            let path = request.uri().path().to_owned();
            match site.respond(&path, request).await {
                Ok(response) => response,
                Err(request) => {
                    let in_use = site.directory.map_file(&path, &request);
                    folders.respond(*request, in_use).await
                }
            }
        };
        tickhost_net::for_browsers(
            Router::new().route("/healthz", get(async move || health.health())).fallback(respond),
        )
    }

    /// `path` starts at the game's URL, with a slash. The request comes back if it is for a file.
    pub(crate) async fn respond(&self, path: &str, request: Request) -> Result<Response, Box<Request>> {
        if let Some(offer) = (path == &*self.paths[1]).then(|| Reception::offer(&request)).flatten() {
            return Ok(offer);
        }
        let under = |own: &Arc<str>| {
            path.strip_prefix(&**own).filter(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        if let Some(rest) = self.paths.iter().find_map(under) {
            let (wanted, directory) =
                (RoomRequest::parse(rest.strip_prefix('/'), request.uri().query()), self.directory.clone());
            return Ok(self
                .reception
                .upgrade(request, &self.allowed_origins, |visitor| directory.receive(visitor, wanted)));
        }
        match path.strip_prefix("/tickhost/") {
            Some(name) => Ok(tickhost_net::client_file(name)),
            None if path == "/rooms" => Ok(self.list(request.into_parts().0).await),
            None => Err(request.into()),
        }
    }

    async fn list(&self, request: Parts) -> Response {
        if let Err(reason) = tickhost_net::check_origin(&request.headers, &self.allowed_origins) {
            return (StatusCode::FORBIDDEN, reason).into_response();
        }
        let list = |directory: &Arc<Directory>, wanted| {
            // While the database is away, an old list is better than none.
            _ = directory
                .fleet()
                .is_some_and(|fleet| fleet.is_in_touch())
                .then(|| directory.survey_if_stale());
            let rooms: Vec<_> = directory.listed(&wanted).into_iter().map(public).collect();
            json!({"rooms": rooms}).to_string()
        };
        let mut response = match RoomRequest::parse(None, request.uri.query()) {
            Ok(wanted) => {
                match self.directory.consult(Chore::List, move |directory| list(directory, wanted)).await {
                    Ok(json) => ([(header::CONTENT_TYPE, "application/json")], json).into_response(),
                    Err(close) => (StatusCode::TOO_MANY_REQUESTS, close.reason).into_response(),
                }
            }
            Err(reason) => (StatusCode::BAD_REQUEST, reason).into_response(),
        };
        response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
        response
    }
}

fn public(RoomInfo { name, players, seats, locked, labels, settings, .. }: RoomInfo) -> serde_json::Value {
    json!({
        "name": name, "players": players, "seats": seats, "locked": locked, "labels": labels, "settings": settings,
    })
}

impl Scheduler {
    /// Whether ticks make progress.
    pub fn is_healthy(&self) -> bool {
        self.stalled_for() < MAX_STALL
    }

    pub(crate) fn health(&self) -> Response {
        match self.stalled_for() {
            time if time < MAX_STALL => "ok\n".into_response(),
            time => (StatusCode::SERVICE_UNAVAILABLE, format!("no tick has ended for {time:.0?}\n"))
                .into_response(),
        }
    }
}
