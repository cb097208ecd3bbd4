//! What stands between the host's hooks and the game's functions.

use crate::json::Json;
use crate::world::{encode_row, load_row};
use crate::{
    Admission, Command, Entity, Error, Id, OnRemove, OnSpawn, Result, Signal, Timer, Value, World, log, raw,
};

/// Why there is a new instance of the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Load {
    /// The room is new and empty, or this mod is new to it.
    Fresh,
    /// The last instance failed, and the world is as it was before the tick that failed.
    Recovered,
    /// This module takes over from another. The players are still there, and so is [`World::handover`].
    Swapped,
    /// The world comes from a save. Its sessions get `on_disconnect` in the first tick.
    Restored,
    /// A reason that this SDK doesn't know. The world exists.
    Other(u32),
}

/// For a `#[signal]` function: `game`, or a mod's name. For a `#[letter]` function: the address of the room that
/// wrote, or nothing for the admin API.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sender(pub String);

pub fn load_reason(reason: u32) -> Load {
    match reason {
        0 => Load::Fresh,
        1 => Load::Recovered,
        2 => Load::Swapped,
        3 => Load::Restored,
        other => Load::Other(other),
    }
}

#[diagnostic::on_unimplemented(
    message = "this function can't return `{Self}`",
    note = "return nothing, or `Result<()>`"
)]
pub trait Outcome {
    fn into_result(self) -> Result<()>;
}

impl Outcome for () {
    fn into_result(self) -> Result<()> {
        Ok(())
    }
}

impl Outcome for Result<()> {
    fn into_result(self) -> Result<()> {
        self
    }
}

#[diagnostic::on_unimplemented(
    message = "`on_connect` can't return `{Self}`",
    note = "return nothing, `Result<()>` or `Result<Admission>`"
)]
pub trait Verdict {
    fn admits(self) -> Result<bool>;
}

impl Verdict for () {
    fn admits(self) -> Result<bool> {
        Ok(true)
    }
}

impl Verdict for Admission {
    fn admits(self) -> Result<bool> {
        Ok(self == Admission::Admit)
    }
}

impl<V: Verdict> Verdict for Result<V> {
    fn admits(self) -> Result<bool> {
        self?.admits()
    }
}

#[diagnostic::on_unimplemented(message = "`on_hand_over` can't return `{Self}`", note = "return `Vec<u8>`")]
pub trait Handover {
    fn into_bytes(self) -> Vec<u8>;
}

impl Handover for Vec<u8> {
    fn into_bytes(self) -> Vec<u8> {
        self
    }
}

#[diagnostic::on_unimplemented(
    message = "a command can't reply with `{Self}`",
    note = "return nothing, a type with `#[derive(Value)]` or the like of `u32` and `String`, or a `Result` of one"
)]
pub trait Reply {
    fn reply_schema() -> Option<Json>;
    fn into_reply(self) -> Result<Option<raw::Value>>;
}

impl Reply for () {
    fn reply_schema() -> Option<Json> {
        None
    }

    fn into_reply(self) -> Result<Option<raw::Value>> {
        Ok(None)
    }
}

impl<V: Value> Reply for V {
    fn reply_schema() -> Option<Json> {
        Some(V::schema())
    }

    fn into_reply(self) -> Result<Option<raw::Value>> {
        Ok(Some(self.to_raw_value()))
    }
}

impl<R: Reply> Reply for Result<R> {
    fn reply_schema() -> Option<Json> {
        R::reply_schema()
    }

    fn into_reply(self) -> Result<Option<raw::Value>> {
        self?.into_reply()
    }
}

/// The world of a hook that is for the entity `current`, or for none if that is 0.
pub fn enter(current: u64) -> World<'static> {
    World { current: Id::from_raw(current), ..World::enter() }
}

/// For a hook whose error has nowhere else to go.
pub fn report(hook: &str, result: Result<()>) {
    if let Err(error) = result {
        log::error(format_args!("{hook} failed: {error}"));
    }
}

pub fn undeclared(what: &str, id: u32) -> Error {
    Error::with_code(Error::UNDECLARED, format!("the game has no {what} {id}"))
}

pub fn command_payload<C: Command>(payload: raw::Value) -> Result<C> {
    C::from_raw_value(payload)
}

pub fn timer_payload<T: Timer>(payload: raw::Value) -> Result<T> {
    T::from_raw_value(payload)
}

pub fn signal_payload<S: Signal>(payload: raw::Value) -> Result<S> {
    S::from_raw_value(payload)
}

pub fn request_payload<R: crate::Request>(payload: raw::Value) -> Result<R> {
    R::from_raw_value(payload)
}

pub fn letter_payload<L: crate::Letter>(payload: raw::Value) -> Result<L> {
    L::from_raw_value(payload)
}

/// The current entity's id, for a handler that takes one. Only a timer can lack an entity.
pub fn target<T: crate::Kind>(world: &World) -> Result<Id<T>> {
    if world.current.is_none() {
        return Err(Error::with_code(Error::NOT_FOUND, "it needs an entity: start it with `When::on`"));
    }
    world.current.cast::<T>().checked().map(Id::from_raw)
}

/// Lends the current entity to `run`, and stores its changes if it succeeds.
pub fn hold<T: Entity, R>(world: &mut World, run: impl FnOnce(&mut World, &mut T) -> Result<R>) -> Result<R> {
    let id = target::<crate::Any>(world)?.0;
    let (mut entity, before) = load_row::<T>(id)?;
    world.held = true;
    world.effects.take();
    let result = run(world, &mut entity);
    world.held = false;
    let (result, effects) = (result?, world.effects.take());
    if effects.wrote && !world.exists(world.current) {
        return Ok(result);
    }
    let after = encode_row(&entity);
    if after != before {
        raw::entities::set_all(id, T::kind_id()?, &after)?;
    }
    if let Some(position) = entity.raw_position().filter(|_| effects.teleported) {
        raw::entities::teleport(id, &position)?;
    }
    Ok(result)
}

pub fn run_on_spawn<T: OnSpawn>(ids: Vec<u64>) {
    // An earlier entity's `on_spawn` may have deleted this one.
    for_each_entity::<T>("on_spawn", ids, |world| match world.exists(world.current) {
        true => hold(world, |world, entity: &mut T| entity.on_spawn(world)),
        false => Ok(()),
    });
}

pub fn run_on_remove<T: OnRemove>(ids: Vec<u64>) {
    for_each_entity::<T>("on_remove", ids, |world| load_row::<T>(world.current.0)?.0.on_remove(world));
}

fn for_each_entity<T: Entity>(hook: &str, ids: Vec<u64>, run: impl Fn(&mut World) -> Result<()>) {
    let mut world = World::enter();
    for id in ids {
        world.current = Id::from_raw(id);
        if let Err(error) = run(&mut world) {
            report(&format!("{}::{hook} of entity {id}", T::KIND_NAME), Err(error));
        }
    }
}
