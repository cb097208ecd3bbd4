//! Other rooms. An address is `ROOM`, or `GAME/ROOM` for another game of the same tenant.

use super::{FollowUp, RequestHandle};
use crate::declare::letter_id;
use crate::raw::post;
use crate::{Letter, Result, Session};

/// The room takes it exactly once. After any error but `UNKNOWN` it hasn't, and never will.
pub fn send<L: Letter>(address: &str, letter: L, then: impl FollowUp) -> Result<RequestHandle> {
    let (id, payload) = (letter_id::<L>()?, letter.to_raw_value());
    Ok(RequestHandle(post::send(address, id, &payload, then.into_raw()?.as_ref())?))
}

/// To every loaded room that subscribes, this one too, at most once.
pub fn publish<L: Letter>(topic: &str, letter: L) -> Result<()> {
    Ok(post::publish(topic, letter_id::<L>()?, &letter.to_raw_value())?)
}

pub fn subscribe(topic: &str) -> Result<()> {
    Ok(post::subscribe(topic, true)?)
}

pub fn unsubscribe(topic: &str) -> Result<()> {
    Ok(post::subscribe(topic, false)?)
}

/// If that room's `on_connect` takes the session, it ends here right after the answer, and its client follows. After an
/// error it is still here.
pub fn move_session<L: Letter>(
    session: Session,
    address: &str,
    letter: L,
    then: impl FollowUp,
) -> Result<RequestHandle> {
    let (id, payload, then) = (letter_id::<L>()?, letter.to_raw_value(), then.into_raw()?);
    Ok(RequestHandle(post::move_session(session.to_raw(), address, id, &payload, then.as_ref())?))
}

/// In `on_connect`: what the session brings, if it comes from another room with an `L`.
pub fn arrival<L: Letter>() -> Result<Option<L>> {
    post::arrival(letter_id::<L>()?).map(L::from_raw_value).transpose()
}

/// Creates a private room that lasts. The answer comes when it runs, or is a conflict if the name is taken.
pub fn create_room(address: &str, settings: &[(&str, &str)], then: impl FollowUp) -> Result<RequestHandle> {
    create(address, false, settings, then)
}

/// Like [`create_room`], for one that is never saved and goes when it is empty.
pub fn create_temporary_room(
    address: &str,
    settings: &[(&str, &str)],
    then: impl FollowUp,
) -> Result<RequestHandle> {
    create(address, true, settings, then)
}

fn create(
    address: &str,
    temporary: bool,
    settings: &[(&str, &str)],
    then: impl FollowUp,
) -> Result<RequestHandle> {
    let settings: Vec<_> = settings.iter().map(|&(key, value)| (key.into(), value.into())).collect();
    Ok(RequestHandle(post::create_room(address, temporary, &settings, then.into_raw()?.as_ref())?))
}
