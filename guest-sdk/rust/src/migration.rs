//! What stands between `on-migrate` and the game's `#[migrate]` functions.

use crate::handler::hold;
use crate::json::Json;
use crate::raw::{self, Leftover};
use crate::schema::struct_schema;
use crate::{Entity, Error, Id, Result, Session, Value, When, World};

#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be a migration's old value",
    note = "use the type that the value had, or a copy of it with `#[derive(Value)]`",
    note = "for a timer that carried nothing, remove the parameter"
)]
pub trait Old: Sized {
    fn schema() -> Json;
    fn from_raw_value(value: raw::Value) -> Result<Self>;
}

#[diagnostic::do_not_recommend]
impl<V: Value> Old for V {
    fn schema() -> Json {
        <V as Value>::schema()
    }

    fn from_raw_value(value: raw::Value) -> Result<Self> {
        <V as Value>::from_raw_value(value)
    }
}

/// The old value of a function that takes none, since a [`Value`] can't be an empty struct.
pub struct Nothing;

impl Old for Nothing {
    fn schema() -> Json {
        struct_schema(Vec::new())
    }

    fn from_raw_value(_: raw::Value) -> Result<Self> {
        Ok(Self)
    }
}

/// What a function can take besides the old value.
pub struct Origin {
    pub entity: Id,
    pub owner: Option<Session>,
    pub when: When,
}

/// Calls `run` for each leftover, and stops at the first error.
pub fn migrate<V: Old>(
    function: &str,
    leftovers: Vec<Leftover>,
    run: impl Fn(&mut World, Origin, V) -> Result<()>,
) -> Result<()> {
    let mut world = World::enter();
    leftovers.into_iter().try_for_each(|Leftover { entity, owner, remaining, interval, value }| {
        let entity = Id::from_raw(entity);
        let owner = (owner != 0).then_some(Session::from_raw(owner));
        let origin = Origin { entity, owner, when: When::after(remaining).then_every(interval).on(entity) };
        world.current = entity;
        let result = V::from_raw_value(value).and_then(|old| run(&mut world, origin, old));
        result.map_err(|error| blame(function, entity, error))
    })
}

/// An earlier call may have deleted the entity, and its fields and timers went with it.
pub fn hold_unless_deleted<T: Entity>(
    world: &mut World,
    run: impl FnOnce(&mut World, &mut T) -> Result<()>,
) -> Result<()> {
    if world.current.is_none() || world.exists(world.current) { hold(world, run) } else { Ok(()) }
}

fn blame(function: &str, entity: Id, error: Error) -> Error {
    let which = if entity.is_none() { String::new() } else { format!(" for entity {entity}") };
    Error::with_code(error.code, format!("the migration `{function}` failed{which}: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_keeps_its_code_and_names_the_function_and_the_entity() {
        let blamed = |entity| blame("heal", Id::from_raw(entity), Error::with_code(101, "too weak"));
        assert_eq!(blamed(7), Error::with_code(101, "the migration `heal` failed for entity 7: too weak"));
        assert_eq!(blamed(0).message, "the migration `heal` failed: too weak");
    }
}
