//! The routes for a game's keys, and for letters to its rooms.

use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use tickhost_room::outside::Entry;
use tickhost_schema::{Error, ErrorCode};

use super::{Answer, Call, LONGEST_WAIT};
use crate::hosting::ApiError;

fn explain(Error { code, message }: Error) -> ApiError {
    match code {
        ErrorCode::INVALID | ErrorCode::WRONG_TYPE | ErrorCode::UNDECLARED => ApiError::invalid(message),
        ErrorCode::QUOTA => ApiError::new(StatusCode::TOO_MANY_REQUESTS, "quota", message),
        ErrorCode::TIMED_OUT => ApiError::new(StatusCode::GATEWAY_TIMEOUT, "timeout", message),
        ErrorCode::UNAVAILABLE | ErrorCode::FAILED => ApiError::unavailable(message),
        _ => ApiError::refused(message),
    }
}

pub fn send_letter(call: Call) -> Answer {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body {
        name: String,
        payload: Option<Json>,
    }
    let (game, Body { name, payload }, room) = (call.game()?, call.json()?, call.param("room"));
    game.directory.room(room).ok_or_else(|| ApiError::missing("room"))?;
    let answer = game.directory.send_letter(room, &name, &payload.unwrap_or(json!({})), LONGEST_WAIT);
    Ok(json!({"reply": serde_json::from_slice::<Json>(&answer.map_err(explain)?.body).ok()}))
}

pub fn list_keys(call: Call) -> Answer {
    let [prefix, after] = ["prefix", "after"].map(|name| call.query.get(name).map_or("", String::as_str));
    let page = call.game()?.directory.scan_keys(prefix, after).map_err(explain)?;
    let describe =
        |entry: &Entry| json!({"key": entry.key, "version": entry.version, "bytes": entry.value.len()});
    Ok(json!({"keys": page.entries.iter().map(describe).collect::<Json>(), "more": page.number != 0}))
}

pub fn show_key(call: Call) -> Answer {
    let mut answer = call.game()?.directory.get_key(call.param("key")).map_err(explain)?;
    let entry = answer.entries.pop().filter(|entry| entry.version != 0);
    Ok(json!(entry.ok_or_else(|| ApiError::missing("key"))?))
}

pub fn delete_key(call: Call) -> Answer {
    let (game, key) = (call.game()?, call.param("key").to_owned());
    show_key(call)?;
    game.directory.delete_key(&key).map_err(explain).map(|()| json!({}))
}
