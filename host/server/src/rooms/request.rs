//! Which room a client asks for. `docs/rooms.md` gives the URL.

use std::collections::BTreeMap;

use tickhost_room::outside::{MAX_NAME_BYTES, is_name};

const MAX_PAIRS: usize = 32;
const MAX_VALUE_BYTES: usize = 256;

#[derive(Debug, Default)]
pub(super) struct RoomRequest {
    pub name: Option<String>,
    pub create: Option<Create>,
    pub labels: BTreeMap<String, String>,
    pub settings: BTreeMap<String, String>,
    pub seats: Option<usize>,
    pub private: bool,
    /// Another host has chosen this one.
    pub sent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Create {
    Never,
    IfNeeded,
    Always,
}

pub(crate) fn is_room_name(name: &str) -> Result<(), String> {
    if is_name(name) {
        return Ok(());
    }
    Err(format!("a room's name has 1 to {MAX_NAME_BYTES} ASCII letters, digits, `_` or `-`"))
}

impl RoomRequest {
    /// An error quotes no value, which might be a token that someone put into the URL.
    pub fn parse(name: Option<&str>, query: Option<&str>) -> Result<Self, String> {
        name.into_iter().try_for_each(is_room_name)?;
        let mut request = Self { name: name.map(str::to_owned), ..Self::default() };
        for (index, (key, value)) in form_urlencoded::parse(query.unwrap_or_default().as_bytes()).enumerate()
        {
            if index == MAX_PAIRS || key.len() > 2 * MAX_NAME_BYTES || value.len() > MAX_VALUE_BYTES {
                return Err(format!(
                    "the URL may have {MAX_PAIRS} options, with values of up to {MAX_VALUE_BYTES} bytes"
                ));
            }
            match (key.split_once('.'), &*key, &*value) {
                (Some(("label", key)), ..) => _ = request.labels.insert(key.into(), value.into()),
                (Some(("set", key)), ..) => _ = request.settings.insert(key.into(), value.into()),
                (_, "create", "never") => request.create = Some(Create::Never),
                (_, "create", "if-needed") => request.create = Some(Create::IfNeeded),
                (_, "create", "always") => request.create = Some(Create::Always),
                (_, "create", _) => return Err("`create` is never, if-needed or always".into()),
                (_, "private", "true" | "false") => request.private = value == "true",
                (_, "sent", "true") => request.sent = true,
                (_, "private", _) => return Err("`private` is true or false".into()),
                (_, "seats", seats) => {
                    request.seats = Some(
                        seats
                            .parse()
                            .ok()
                            .filter(|&seats| seats > 0)
                            .ok_or("`seats` is a number from 1 up")?,
                    );
                }
                (_, "token", _) => return Err("a token goes in the hello, and never in the URL".into()),
                _ => return Err("the URL's options are create, seats, private, label.KEY and set.KEY".into()),
            }
        }
        Ok(request)
    }

    pub fn has_labels(&self, labels: &BTreeMap<String, String>) -> bool {
        self.labels.iter().all(|(key, value)| labels.get(key) == Some(value))
    }
}
