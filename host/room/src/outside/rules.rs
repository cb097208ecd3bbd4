//! What a request may say. The game's call and a save that is read both come here.

use std::collections::BTreeSet;

use tickhost_schema::{ErrorCode, Result};

use super::{HttpCall, Outcome, Request};
use crate::config::within;

/// In one request.
pub const MAX_KEYS: usize = 100;
const MAX_KEY_BYTES: usize = 256;
pub const MAX_NAME_BYTES: usize = 64;
const MAX_PATH_BYTES: usize = 2048;
const MAX_SETTINGS_BYTES: usize = 8 << 10;
const METHODS: [&str; 6] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];

fn require(holds: bool, rule: impl std::fmt::Display) -> Result<()> {
    if holds { Ok(()) } else { Err(ErrorCode::INVALID.because(rule.to_string())) }
}

pub fn check_key(key: &str) -> Result<()> {
    // The last character is what a store puts behind a prefix to find its end.
    let is_plain = !key.chars().any(|c| c.is_control() || c == char::MAX);
    let fits = (1..=MAX_KEY_BYTES).contains(&key.len());
    require(is_plain && fits, format_args!("a key has 1 to {MAX_KEY_BYTES} bytes, and no control character"))
}

pub(crate) fn check_topic(topic: &str) -> Result<()> {
    require(
        (1..=MAX_NAME_BYTES).contains(&topic.len()),
        format_args!("a topic has 1 to {MAX_NAME_BYTES} bytes"),
    )
}

/// The rule for a room, a game or a service, and for a label's key.
pub fn is_name(text: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

/// The game, if it names one, and the room.
pub fn split_address(address: &str) -> Result<(Option<&str>, &str)> {
    let (game, room) = address.split_once('/').map_or((None, address), |(game, room)| (Some(game), room));
    let rule = "an address is ROOM or GAME/ROOM, each of 1 to 64 ASCII letters, digits, `_` or `-`";
    require(game.is_none_or(is_name) && is_name(room), rule).map(|()| (game, room))
}

/// For an answer that a room has no memory for. A durable request has happened, and the game must hear so.
pub(crate) fn within_answer(
    request: &Request,
    outcome: &Outcome,
    refusal: tickhost_schema::Error,
) -> Outcome {
    match outcome {
        Ok(answer) if request.is_durable() || answer.weight() == 0 => Ok(super::Answer::of(answer.number)),
        Ok(_) => Err(refusal),
        Err(error) => Err(error.clone()),
    }
}

impl Request {
    pub(crate) fn check(&self) -> Result<()> {
        let count = |keys| {
            require(
                (1..=MAX_KEYS).contains(&keys),
                format_args!("a request has 1 to {MAX_KEYS} keys, not {keys}"),
            )
        };
        match self {
            Self::Get(keys) => {
                count(keys.len()).and_then(|()| keys.iter().try_for_each(|key| check_key(key)))
            }
            Self::Scan { prefix, after, limit } => {
                count(*limit as usize)?;
                [prefix, after].into_iter().filter(|key| !key.is_empty()).try_for_each(|key| check_key(key))
            }
            Self::Write(changes) => {
                count(changes.len())?;
                let mut keys = BTreeSet::new();
                changes.iter().try_for_each(|change| {
                    check_key(&change.key)?;
                    require(keys.insert(&change.key), format_args!("the key {:?} is there twice", change.key))
                })
            }
            Self::Call(call) => call.check(),
            Self::Send { address, .. } => split_address(address).map(drop),
            Self::CreateRoom { address, .. } => {
                split_address(address)?;
                within(self.bytes(), MAX_SETTINGS_BYTES, "the limit on a room's settings")
            }
        }
    }
}

impl HttpCall {
    fn check(&self) -> Result<()> {
        require(is_name(&self.service), "name a service of the operator's, and not a host")?;
        let methods = METHODS.join(", ");
        require(
            METHODS.contains(&self.method.as_str()),
            format_args!("the method must be one of {methods}"),
        )?;
        let is_plain =
            |text: &String| text.len() <= 128 && text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
        require(
            self.content_type.iter().all(is_plain),
            "a content type has up to 128 printable ASCII characters",
        )?;
        check_path(&self.path)
    }
}

/// Servers differ in what they decode and when, so all that any of them may take for a way up is refused.
fn check_path(whole: &str) -> Result<()> {
    within(whole.len(), MAX_PATH_BYTES, "the limit on a path's bytes")?;
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~!$&'()*+,;=:@/?%".contains(&byte);
    require(whole.starts_with('/'), "a path starts with `/`")?;
    require(whole.bytes().all(is_allowed), "the path has a character that must be percent-encoded")?;
    let path = whole.split('?').next().unwrap_or_default();
    let stays = |segment: &str| {
        let Ok(plain) = percent_encoding::percent_decode_str(segment).decode_utf8() else { return false };
        let name = plain.split(';').next().unwrap_or_default().trim();
        let is_dots = name.bytes().all(|byte| byte == b'.') && !segment.is_empty();
        // The last three turn into `.`, `/` and `\` when a server normalises Unicode.
        !is_dots && !plain.contains(|c: char| c.is_control() || "/\\%\u{ff0e}\u{ff0f}\u{ff3c}".contains(c))
    };
    let rule =
        "the path may leave its service: it has `//`, a segment of dots, or an encoded `/`, `\\` or `%`";
    require(!path.contains("//") && path.split('/').all(stays), rule)
}

#[cfg(test)]
mod tests {
    use super::check_path;

    #[test]
    fn no_path_leaves_its_service() {
        for path in ["/", "/buy", "/a/b.json/", "/a%20b?next=../x//y&p=100%25", "/v1.2/@me", "/%C3%A9"] {
            assert_eq!(check_path(path), Ok(()), "{path}");
        }
        let ways_out = [
            "",
            "buy",
            "@evil.test/",
            "http://evil.test/",
            "//evil.test/",
            "/..",
            "/a/../..",
            "/./a",
            "/%2e%2E/a",
            "/.%2e",
            "/..;/a",
            "/..%20/a",
            "/..%2fa",
            "/a%5c..",
            "/\\..",
            "/%252e%252e",
            "/%c0%ae%c0%ae",
            "/a#b",
            "/a b",
            "/a\r\nHost: x",
            "/%00",
            "/%EF%BC%8E%EF%BC%8E/",
            "/é",
        ];
        ways_out.iter().for_each(|path| assert!(check_path(path).is_err(), "{path}"));
    }
}
