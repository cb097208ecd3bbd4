//! HTTP calls to the services that the operator names, as in
//! `services::post("shop", "/buy").json(body).send(Bought { .. })`.

use super::{FollowUp, RequestHandle};
use crate::Result;
use crate::raw::services::{self, HttpCall};

#[must_use = "a call does nothing until it is sent"]
pub struct Call(HttpCall);

pub fn get(service: &str, path: &str) -> Call {
    call(service, "GET", path)
}

pub fn post(service: &str, path: &str) -> Call {
    call(service, "POST", path)
}

/// `path` starts with `/`, and may have a query. See [`escape`] for a part that comes from a player.
pub fn call(service: &str, method: &str, path: &str) -> Call {
    let (service, method, path) = (service.into(), method.into(), path.into());
    Call(HttpCall { service, method, path, content_type: None, body: Vec::new(), after_save: false })
}

/// Percent-encodes all but letters, digits, `-` and `_`.
pub fn escape(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'-' | b'_' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    text.bytes().map(escape).collect()
}

impl Call {
    pub fn body(self, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self(HttpCall { content_type: Some(content_type.into()), body: body.into(), ..self.0 })
    }

    pub fn json(self, text: impl Into<Vec<u8>>) -> Self {
        self.body("application/json", text)
    }

    /// Holds it back until this tick's world is saved, so that no crash can forget it. Use this for purchases.
    pub fn after_save(self) -> Self {
        Self(HttpCall { after_save: true, ..self.0 })
    }

    /// Any response is an `Ok` answer, so look at its `status()`.
    pub fn send(self, then: impl FollowUp) -> Result<RequestHandle> {
        Ok(RequestHandle(services::call(&self.0, then.into_raw()?.as_ref())?))
    }
}
