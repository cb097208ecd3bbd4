//! Contacts, and the hooks that get them.

use glam::{Vec2, Vec3};

use crate::handler::{hold, report};
use crate::raw::collision::Contacts;
use crate::{Entity, Id, Position, Result, World};

/// A contact as one of its two entities sees it. In 3D it is a `Contact<Vec3>`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact<V = Vec2> {
    pub phase: Phase,
    pub entity: Id,
    pub collider: u8,
    /// It may be gone: in an exit, or if an earlier hook of this tick deleted it.
    pub other: Id,
    pub other_collider: u8,
    /// Whether either collider is a trigger.
    pub trigger: bool,
    /// It pushes `entity` away from `other`.
    pub normal: V,
    pub point: V,
    pub depth: f32,
    /// How hard the solver pushed them apart in this tick, for damage or sound. It is 0 while they sleep.
    pub impulse: f32,
    kinds: [u32; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Enter,
    Stay,
    /// It has the last normal and point, and no depth.
    Exit,
}

pub(super) fn of_kind<T: Entity>(id: Id, kind: u32) -> Option<Id<T>> {
    (T::kind_id().ok() == Some(kind)).then_some(id.cast())
}

impl<V> Contact<V> {
    /// The other entity, if it is or was a `T`.
    pub fn other_as<T: Entity>(&self) -> Option<Id<T>> {
        of_kind(self.other, self.kinds[1])
    }

    /// This entity, if it is a `T`.
    pub fn entity_as<T: Entity>(&self) -> Option<Id<T>> {
        of_kind(self.entity, self.kinds[0])
    }
}

fn rows<V: Position>(columns: &Contacts) -> impl Iterator<Item = Contact<V>> {
    let vector = |numbers: &[f32], row: usize| V::from_vec3(Vec3::from_slice(&numbers[3 * row..]));
    (0..columns.phases.len()).map(move |row| Contact {
        phase: [Phase::Enter, Phase::Stay, Phase::Exit][usize::from(columns.phases[row])],
        entity: Id::from_raw(columns.entities[2 * row]),
        collider: columns.colliders[2 * row],
        other: Id::from_raw(columns.entities[2 * row + 1]),
        other_collider: columns.colliders[2 * row + 1],
        trigger: columns.triggers[row] != 0,
        normal: vector(&columns.normals, row),
        point: vector(&columns.points, row),
        depth: columns.depths[row],
        impulse: columns.impulses[row],
        kinds: [columns.kinds[2 * row], columns.kinds[2 * row + 1]],
    })
}

macro_rules! contact_hook {
    ($name:ident, $declares:ident, $function:ident, $when:literal, $missing:literal, $write:literal, $idle:literal, $add:literal) => {
        #[doc = concat!("For a kind with `#[entity(", stringify!($function), ")]`. It runs ", $when, ".")]
        #[diagnostic::on_unimplemented(message = $missing, note = $write)]
        pub trait $name: Entity + $declares {
            fn $function(&mut self, world: &mut World, contact: Contact<Self::Vector>) -> Result<()>;
        }

        #[diagnostic::on_unimplemented(message = $idle, note = $add)]
        pub trait $declares {}
    };
}

contact_hook!(
    OnEnter,
    DeclaresOnEnter,
    on_enter,
    "in the first tick in which two colliders touch",
    "`{Self}` has `#[entity(on_enter)]` but no `on_enter` function",
    "write `impl OnEnter for {Self} {{ fn on_enter(&mut self, world: &mut World, contact: Contact) -> Result<()> {{ .. }} }}`",
    "the `on_enter` of `{Self}` would never run",
    "add `#[entity(on_enter)]` to `{Self}`"
);
contact_hook!(
    OnStay,
    DeclaresOnStay,
    on_stay,
    "in each later tick in which they touch",
    "`{Self}` has `#[entity(on_stay)]` but no `on_stay` function",
    "write `impl OnStay for {Self} {{ fn on_stay(&mut self, world: &mut World, contact: Contact) -> Result<()> {{ .. }} }}`",
    "the `on_stay` of `{Self}` would never run",
    "add `#[entity(on_stay)]` to `{Self}`"
);
contact_hook!(
    OnExit,
    DeclaresOnExit,
    on_exit,
    "once they have parted, or the other is gone",
    "`{Self}` has `#[entity(on_exit)]` but no `on_exit` function",
    "write `impl OnExit for {Self} {{ fn on_exit(&mut self, world: &mut World, contact: Contact) -> Result<()> {{ .. }} }}`",
    "the `on_exit` of `{Self}` would never run",
    "add `#[entity(on_exit)]` to `{Self}`"
);

pub type ContactHook<T> = fn(&mut T, &mut World, Contact<<T as Entity>::Vector>) -> Result<()>;

/// `hooks` is by phase.
pub fn run_contacts<T: Entity>(contacts: Contacts, hooks: [Option<ContactHook<T>>; 3]) {
    let mut world = World::enter();
    for contact in rows::<T::Vector>(&contacts) {
        world.current = contact.entity;
        // An earlier contact may have deleted it.
        if let Some(hook) = hooks[contact.phase as usize].filter(|_| world.exists(contact.entity))
            && let Err(error) = hold(&mut world, |world, entity| hook(entity, world, contact))
        {
            let name = ["on_enter", "on_stay", "on_exit"][contact.phase as usize];
            report(&format!("{}::{name} of entity {}", T::KIND_NAME, contact.entity), Err(error));
        }
    }
}

pub fn typed_contacts<V: Position>(contacts: Contacts) -> Vec<Contact<V>> {
    rows(&contacts).collect()
}
