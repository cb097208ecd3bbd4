//! Commands, events, world data and timers: named types of the schema.

use std::sync::OnceLock;

use crate::{Error, Result, Value, raw};

/// Something that clients send. Derive it, and handle it with a `#[command]` function.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a command",
    note = "add `#[derive(Command)]` to `{Self}`"
)]
pub trait Command: Declared<AsCommand> {}

/// Something that the game sends to clients. Derive it, and list it in `#[game(events(..))]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event",
    note = "add `#[derive(Event)]` to `{Self}`"
)]
pub trait Event: Declared<AsEvent> {}

/// A value of which the room has one. Derive it, and list it in `#[game(data(..))]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not world data",
    note = "add `#[derive(Data)]` to `{Self}`"
)]
pub trait Data: Declared<AsData> + Default {
    #[doc(hidden)]
    const SYNC: Option<&'static str>;
}

/// What a timer carries. Derive it, and handle it with a `#[timer]` function.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a timer",
    note = "add `#[derive(Timer)]` to `{Self}`"
)]
pub trait Timer: Declared<AsTimer> {}

/// A message between the game and its mods. Derive it, and handle it with a `#[signal]` function, or list it in
/// `#[game(signals(..))]` to send it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a signal",
    note = "add `#[derive(Signal)]` to `{Self}`"
)]
pub trait Signal: Declared<AsSignal> {}

/// What a request to the outside remembers. Derive it, and take it in an `#[answer]` function.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a request",
    note = "add `#[derive(Request)]` to `{Self}`"
)]
pub trait Request: Declared<AsRequest> {}

/// A message between rooms. Derive it, and handle it with a `#[letter]` function, or list it in
/// `#[game(letters(..))]` to send it or to move a session with it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a letter",
    note = "add `#[derive(Letter)]` to `{Self}`"
)]
pub trait Letter: Declared<AsLetter> {}

// Each derive implements `Value` for a role of its own, so that one type can take several derives.
pub enum AsCommand {}
pub enum AsEvent {}
pub enum AsData {}
pub enum AsTimer {}
pub enum AsSignal {}
pub enum AsRequest {}
pub enum AsLetter {}

pub trait Declared<Role>: Value<Role> {
    /// Its earlier names.
    const WAS: &'static [&'static str];
    const LANE: Option<&'static str>;
    const INPUT: bool;
    /// The module that it belongs to, if that is another.
    const OF: Option<&'static str>;

    fn name() -> &'static Name;
}

/// A name of the schema, and its id once the host has been asked.
pub struct Name {
    pub(crate) text: &'static str,
    id: OnceLock<u32>,
}

impl Name {
    pub const fn new(text: &'static str) -> Self {
        Self { text, id: OnceLock::new() }
    }

    pub(crate) fn id(&self, look_up: fn(&str) -> Result<u32, raw::Error>, fix: &str) -> Result<u32> {
        if let Some(&id) = self.id.get() {
            return Ok(id);
        }
        let id = look_up(self.text)
            .map_err(|error| Error::with_code(error.code, format!("{}: {fix}", error.message)))?;
        Ok(*self.id.get_or_init(|| id))
    }
}

pub(crate) fn event_id<E: Event>() -> Result<u32> {
    E::name().id(raw::names::event, "list it in `#[game(events(..))]`")
}

pub(crate) fn data_id<D: Data>() -> Result<u32> {
    D::name().id(raw::names::data, "list it in `#[game(data(..))]`")
}

pub(crate) fn timer_id<T: Timer>() -> Result<u32> {
    T::name().id(raw::names::timer, "give it a `#[timer]` function in the `#[game]` block")
}

pub(crate) fn signal_id<S: Signal>() -> Result<u32> {
    S::name().id(raw::names::signal, "list it in `#[game(signals(..))]`")
}

pub(crate) fn request_id<R: Request>() -> Result<u32> {
    R::name().id(raw::names::request, "give it an `#[answer]` function in the `#[game]` block")
}

pub(crate) fn letter_id<L: Letter>() -> Result<u32> {
    L::name().id(raw::names::letter, "list it in `#[game(letters(..))]`")
}
