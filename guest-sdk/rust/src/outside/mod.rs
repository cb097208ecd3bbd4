//! Requests to what is beyond the room. `docs/outside.md` is the manual.

pub mod post;
pub mod services;
pub mod store;

use crate::declare::request_id;
use crate::raw::requests;
pub use crate::raw::requests::{Answer, Entry};
use crate::{Request, Result};

/// What a call takes last: a [`Request`], which its `#[answer]` function gets back, or `()` to have an error only logged.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a request",
    note = "add `#[derive(Request)]` to `{Self}`, or pass `()` if no answer is wanted"
)]
pub trait FollowUp {
    #[doc(hidden)]
    fn into_raw(self) -> Result<Option<requests::FollowUp>>;
}

impl FollowUp for () {
    fn into_raw(self) -> Result<Option<requests::FollowUp>> {
        Ok(None)
    }
}

impl<R: Request> FollowUp for R {
    fn into_raw(self) -> Result<Option<requests::FollowUp>> {
        follow_up(self).map(Some)
    }
}

fn follow_up<R: Request>(request: R) -> Result<requests::FollowUp> {
    Ok(requests::FollowUp { request: request_id::<R>()?, context: request.to_raw_value() })
}

/// A request that was made. It can be kept in a field; the default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RequestHandle(u64);

impl RequestHandle {
    pub const fn from_raw(handle: u64) -> Self {
        Self(handle)
    }

    pub const fn to_raw(self) -> u64 {
        self.0
    }

    /// Whether its answer is still to come.
    pub fn is_pending(self) -> bool {
        requests::is_pending(self.0)
    }
}

impl Answer {
    /// Of a call to a service.
    pub fn status(&self) -> u16 {
        self.number as u16
    }

    /// Of a write: the version that its keys have now.
    pub fn version(&self) -> u64 {
        self.number
    }

    /// Of a scan.
    pub fn has_more(&self) -> bool {
        self.number != 0
    }

    /// A service's response, or a room's reply as JSON.
    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.body)
    }
}

impl Entry {
    pub fn exists(&self) -> bool {
        self.version != 0
    }

    pub fn text(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.value)
    }
}
