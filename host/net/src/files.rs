//! The static folder and the map folder. tower-http sends a file; this module decides which, because its `ServeDir` follows
//! links out of the folder and serves hidden files.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use percent_encoding::percent_decode_str;
use tower::ServiceExt;
use tower_http::services::ServeFile;

use crate::routes::MAPS_PATH;
use crate::{NetConfig, check_origin};

type Refusal = (StatusCode, &'static str);

const NO_FOLDER: Refusal = (StatusCode::NOT_FOUND, "this server has no static folder\n");
const MISSING: Refusal = (StatusCode::NOT_FOUND, "the static folder has no such file\n");
const OUTSIDE: Refusal = (StatusCode::FORBIDDEN, "the path leaves the static folder\n");
const HIDDEN: Refusal = (StatusCode::FORBIDDEN, "names that start with a dot are not served\n");

enum Found {
    File(PathBuf),
    /// Its page's relative links work only if the URL ends in a slash.
    FolderWithoutSlash,
}

/// The static folder and the map folder of a server with one game.
#[derive(Clone)]
pub struct Folders {
    pages: Option<Arc<Path>>,
    maps: Option<Arc<Path>>,
    allowed_origins: Arc<[String]>,
}

impl Folders {
    pub fn of(config: &NetConfig) -> Self {
        let [pages, maps] = [&config.static_dir, &config.map_dir].map(|dir| dir.as_deref().map(Arc::from));
        Self { pages, maps, allowed_origins: config.allowed_origins.as_slice().into() }
    }

    /// `map_in_use` goes before the file in the map folder.
    pub async fn respond(self, request: Request, map_in_use: Option<Response>) -> Response {
        let path = request.uri().path().to_owned();
        let Some(name) = path.strip_prefix(MAPS_PATH).filter(|_| self.maps.is_some() || map_in_use.is_some())
        else {
            return static_file(self.pages, path, request).await;
        };
        let is_allowed = check_origin(request.headers(), &self.allowed_origins).is_ok();
        let origin = request.headers().get(header::ORIGIN).filter(|_| is_allowed).cloned();
        let mut response = match map_in_use {
            Some(response) => response,
            None => static_file(self.maps, format!("/{name}"), request).await,
        };
        response.headers_mut().insert(header::VARY, header::ORIGIN.into());
        response.headers_mut().extend(origin.map(|origin| (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin)));
        response
    }
}

/// The file at `url_path` in the folder. Hidden files, and links that lead out of it, are refused.
pub async fn static_file(folder: Option<Arc<Path>>, url_path: String, request: Request) -> Response {
    let Some(folder) = folder else { return NO_FOLDER.into_response() };
    let found = tokio::task::spawn_blocking(move || find(&folder, &url_path)).await;
    match found.unwrap_or(Err(MISSING)) {
        Ok(Found::File(path)) => ServeFile::new(path).oneshot(request).await.into_response(),
        Ok(Found::FolderWithoutSlash) => {
            // A relative target can't name another host, and holds wherever the router is nested.
            let name = request.uri().path().rsplit('/').next().unwrap_or_default();
            let query = request.uri().query().map(|query| format!("?{query}")).unwrap_or_default();
            Redirect::temporary(&format!("./{name}/{query}")).into_response()
        }
        Err(refusal) => refusal.into_response(),
    }
}

fn find(folder: &Path, url_path: &str) -> Result<Found, Refusal> {
    let decoded = percent_decode_str(url_path).decode_utf8().map_err(|_| MISSING)?;
    let relative = Path::new(decoded.trim_start_matches('/'));
    check_names(relative)?;
    let root = folder.canonicalize().map_err(|_| MISSING)?;
    let mut path = resolve(&root, &root.join(relative))?;
    if path.is_dir() {
        if !url_path.ends_with('/') {
            return Ok(Found::FolderWithoutSlash);
        }
        path = resolve(&root, &path.join("index.html"))?;
    }
    // Opening anything else, such as a pipe, could block.
    if path.is_file() { Ok(Found::File(path)) } else { Err(MISSING) }
}

/// Follows links, and judges where they lead.
fn resolve(root: &Path, path: &Path) -> Result<PathBuf, Refusal> {
    let real = path.canonicalize().map_err(|_| MISSING)?;
    check_names(real.strip_prefix(root).map_err(|_| OUTSIDE)?)?;
    Ok(real)
}

fn check_names(relative: &Path) -> Result<(), Refusal> {
    relative.components().try_for_each(|component| match component {
        Component::Normal(name) if name.as_encoded_bytes().starts_with(b".") => Err(HIDDEN),
        Component::Normal(_) | Component::CurDir => Ok(()),
        _ => Err(OUTSIDE),
    })
}
