//! Kinds of entities, their fields and their hooks.

use std::marker::PhantomData;

use glam::{Quat, Vec2, Vec3};

use crate::declare::Name;
use crate::pass::FieldChanges;
use crate::raw::{self, Cells};
use crate::schema::KindSchema;
use crate::value::Reader;
use crate::{Result, World};

/// A kind of entity. Derive it, and list it in `#[game(entities(..))]`.
///
/// Its `Default` gives the schema's defaults.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an entity",
    note = "add `#[derive(Entity, Default)]` to `{Self}`"
)]
pub trait Entity: Default + 'static {
    /// The kind's name in the schema.
    const KIND_NAME: &'static str;

    /// The type of its position, or `Vec2` if it has none.
    type Vector: Position;

    #[doc(hidden)]
    const FIELDS: &'static [&'static str];

    #[doc(hidden)]
    fn name() -> &'static Name;

    #[doc(hidden)]
    fn kind_id() -> Result<u32> {
        Self::name().id(raw::names::kind, "list it in `#[game(entities(..))]`")
    }

    #[doc(hidden)]
    fn schema() -> KindSchema;

    #[doc(hidden)]
    fn encode_row(&self, out: &mut Vec<u8>);

    #[doc(hidden)]
    fn decode_row(input: &mut Reader) -> Result<Self>;

    #[doc(hidden)]
    fn raw_fields(&self) -> Vec<(u32, raw::Value)>;

    #[doc(hidden)]
    fn raw_position(&self) -> Option<raw::Value> {
        None
    }

    /// One field of each row.
    #[doc(hidden)]
    fn gather(rows: &[Self], field: u32) -> Cells;

    #[doc(hidden)]
    fn scatter(rows: &mut [Self], field: u32, cells: Cells) -> Result<()>;

    /// Calls `run`, and notes in `changes` which fields it changed.
    #[doc(hidden)]
    fn track<R>(
        &mut self,
        row: usize,
        changes: &mut [FieldChanges],
        run: impl FnOnce(&mut Self, &mut [FieldChanges]) -> R,
    ) -> R;

    // The derive overrides each of these if the kind asks for that hook.
    #[doc(hidden)]
    fn tick_all(_dt: f32) {}

    #[doc(hidden)]
    fn spawned(_ids: Vec<u64>) {}

    #[doc(hidden)]
    fn removed(_ids: Vec<u64>) {}

    #[doc(hidden)]
    fn touched(_contacts: raw::collision::Contacts) {}
}

/// A field of kind `T` that holds a `V`. The derive makes one per field: `Player::HEALTH` for `health`.
pub struct Field<T, V>(pub(crate) u32, PhantomData<fn(T) -> V>);

impl<T, V> Field<T, V> {
    #[doc(hidden)]
    pub const fn new(index: u32) -> Self {
        Self(index, PhantomData)
    }

    /// The number that [`raw`] knows the field by.
    pub const fn to_raw(self) -> u32 {
        self.0
    }
}

impl<T, V> Clone for Field<T, V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, V> Copy for Field<T, V> {}

/// What each entity of a kind with `#[entity(tick)]` does in a tick.
///
/// It runs for each entity that is alive when its kind's turn starts and hasn't been deleted since, in row
/// order. What it changes in `self` is stored when it returns. Until then `world` shows this entity as it
/// was and refuses writes to its fields; everything else in `world` is up to date.
///
/// If the host refuses a field's new value, such as a position that isn't finite, that field keeps its old
/// value and the log gets an error.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has `#[entity(tick)]` but no `tick` function",
    note = "write `impl Tick for {Self} {{ fn tick(&mut self, world: &mut World, dt: f32) {{ .. }} }}`"
)]
pub trait Tick: Entity + DeclaresTick {
    fn tick(&mut self, world: &mut World, dt: f32);
}

/// For a kind with `#[entity(on_spawn)]`. It runs when the hook that created the entity has returned.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has `#[entity(on_spawn)]` but no `on_spawn` function",
    note = "write `impl OnSpawn for {Self} {{ fn on_spawn(&mut self, world: &mut World) -> Result<()> {{ .. }} }}`"
)]
pub trait OnSpawn: Entity + DeclaresOnSpawn {
    fn on_spawn(&mut self, world: &mut World) -> Result<()>;
}

/// For a kind with `#[entity(on_remove)]`. It runs when the hook that deleted the entity has returned,
/// with the entity's last values.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has `#[entity(on_remove)]` but no `on_remove` function",
    note = "write `impl OnRemove for {Self} {{ fn on_remove(&self, world: &mut World) -> Result<()> {{ .. }} }}`"
)]
pub trait OnRemove: Entity + DeclaresOnRemove {
    fn on_remove(&self, world: &mut World) -> Result<()>;
}

// Without these, a hook that the schema doesn't ask for would compile and never run.
#[diagnostic::on_unimplemented(
    message = "the `tick` of `{Self}` would never run",
    note = "add `#[entity(tick)]` to `{Self}`"
)]
pub trait DeclaresTick {}

#[diagnostic::on_unimplemented(
    message = "the `on_spawn` of `{Self}` would never run",
    note = "add `#[entity(on_spawn)]` to `{Self}`"
)]
pub trait DeclaresOnSpawn {}

#[diagnostic::on_unimplemented(
    message = "the `on_remove` of `{Self}` would never run",
    note = "add `#[entity(on_remove)]` to `{Self}`"
)]
pub trait DeclaresOnRemove {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an entity, so its fields take only `was`",
    note = "move this option to the entity's field that holds the `{Self}`, or remove it"
)]
pub trait TakesFieldOptions {}

#[diagnostic::do_not_recommend]
impl<T: Entity> TakesFieldOptions for T {}

/// `Vec2` or `Vec3`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be a position",
    note = "use `Vec2`, or `Vec3` in 3D"
)]
pub trait Position: crate::Value + Copy {
    const DIMENSIONS: u8;

    fn to_vec3(self) -> Vec3;

    fn from_vec3(vector: Vec3) -> Self;
}

impl Position for Vec2 {
    const DIMENSIONS: u8 = 2;

    fn to_vec3(self) -> Vec3 {
        self.extend(0.0)
    }

    fn from_vec3(vector: Vec3) -> Self {
        vector.truncate()
    }
}

impl Position for Vec3 {
    const DIMENSIONS: u8 = 3;

    fn to_vec3(self) -> Vec3 {
        self
    }

    fn from_vec3(vector: Vec3) -> Self {
        vector
    }
}

/// An angle as an `f32`, or a `Quat`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be a rotation",
    note = "use `f32` radians, or `Quat` in 3D"
)]
pub trait Rotation {
    fn to_numbers(self) -> Vec<f32>;
}

impl Rotation for f32 {
    fn to_numbers(self) -> Vec<f32> {
        vec![self]
    }
}

impl Rotation for Quat {
    fn to_numbers(self) -> Vec<f32> {
        self.to_array().into()
    }
}

#[diagnostic::on_unimplemented(
    message = "a `{Self}` field can't have a `step`",
    note = "remove `step`: it is for `f32`, `f64`, `Vec2`, `Vec3` and `Quat`"
)]
pub trait Float {}

impl Float for f32 {}
impl Float for f64 {}
impl Float for Vec2 {}
impl Float for Vec3 {}
impl Float for Quat {}
