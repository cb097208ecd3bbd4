//! A map's files as a room has them. Those on disk, or of the newest deploy, may be ahead of it or behind.

use std::sync::{Arc, Mutex, Weak};

use axum::extract::Request;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use percent_encoding::percent_decode_str;
use tickhost_room::Rules;
use tickhost_room::maps::Maps;

use super::{Build, Directory};
use crate::lock;

/// All that some room of a game has, or is about to get.
#[derive(Default)]
pub(super) struct MapsInUse(Mutex<Vec<Weak<Maps>>>);

impl Directory {
    /// Call this from one of the account's lanes.
    pub(super) fn rules(&self, build: &Build) -> Result<Rules, String> {
        let rules = build.rules(&self.account)?;
        let (mut in_use, maps) = (lock(&self.maps.0), Arc::downgrade(rules.maps()));
        in_use.retain(|known| known.strong_count() > 0 && !known.ptr_eq(&maps));
        in_use.extend((!rules.maps().is_empty()).then_some(maps));
        Ok(rules)
    }

    /// `path` starts at the game's URL. With no `version` in the query, it is the file of the build for new rooms.
    pub(crate) fn map_file(&self, path: &str, request: &Request) -> Option<Response> {
        let name = path
            .strip_prefix("/maps/")
            .filter(|_| matches!(*request.method(), Method::GET | Method::HEAD))?;
        let mut query = form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
        let maps = match query.find(|(key, _)| key == "version") {
            Some((_, hex)) => {
                let (version, in_use) = (u64::from_str_radix(&hex, 16).ok()?, lock(&self.maps.0).clone());
                let has_it = |maps: &Arc<Maps>| maps.all().iter().any(|map| map.version == version);
                in_use.iter().rev().filter_map(Weak::upgrade).find(has_it)?
            }
            None => self.state().build.as_ref()?.maps.clone()?,
        };
        let name = percent_decode_str(name).decode_utf8_lossy();
        let (_, content) = maps.sources().find(|source| source.0 == name)?;

        let (tag, known) =
            (format!("\"{:016x}\"", maps.version()), request.headers().get(header::IF_NONE_MATCH));
        if known.and_then(|known| known.to_str().ok()).is_some_and(|known| known.contains(&tag)) {
            return Some((StatusCode::NOT_MODIFIED, [(header::ETAG, tag)]).into_response());
        }
        // A browser would run the scripts in XML that it took for XML.
        let is_json = content.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'{');
        let sort = if is_json { "application/json" } else { "text/plain; charset=utf-8" };
        Some(([(header::ETAG, tag), (header::CONTENT_TYPE, sort.into())], content.to_vec()).into_response())
    }
}
