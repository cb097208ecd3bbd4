//! Entity ids that know their kind.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use crate::{Entity, Error, Result, raw};

/// An entity of kind `T`; a plain `Id` is an entity of any kind. Ids are never reused.
///
/// An id can come from a client, so [`World`](crate::World) checks the kind at each use.
pub struct Id<T = Any>(pub(crate) u64, PhantomData<fn() -> T>);

/// The kind of an [`Id`] that may be of any kind.
pub enum Any {}

/// An [`Entity`] type, or [`Any`].
pub trait Kind: 'static {
    /// Fails if the entity exists and is of another kind.
    #[doc(hidden)]
    fn check(id: u64) -> Result<()>;
}

impl Kind for Any {
    fn check(_: u64) -> Result<()> {
        Ok(())
    }
}

impl<T: Entity> Kind for T {
    fn check(id: u64) -> Result<()> {
        match raw::entities::kind_of(id) {
            Some(kind) if kind != T::kind_id()? => {
                Err(Error::with_code(Error::WRONG_TYPE, format!("entity {id} is not a {}", T::KIND_NAME)))
            }
            _ => Ok(()),
        }
    }
}

impl<T> Id<T> {
    /// No entity. It is also the default.
    pub const NONE: Self = Self::from_raw(0);

    pub const fn from_raw(id: u64) -> Self {
        Self(id, PhantomData)
    }

    /// The number that clients and [`raw`] know the entity by.
    pub const fn to_raw(self) -> u64 {
        self.0
    }

    pub const fn is_none(self) -> bool {
        self.0 == 0
    }

    /// Forgets the kind.
    pub const fn any(self) -> Id {
        self.cast()
    }

    /// Claims a kind, without a check. [`World::downcast`](crate::World::downcast) checks.
    pub const fn cast<U>(self) -> Id<U> {
        Id::from_raw(self.0)
    }

    pub(crate) fn checked(self) -> Result<u64>
    where
        T: Kind,
    {
        T::check(self.0).map(|()| self.0)
    }
}

// Derives would ask the same traits of `T`.
impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> Default for Id<T> {
    fn default() -> Self {
        Self::NONE
    }
}

impl<T, U> PartialEq<Id<U>> for Id<T> {
    fn eq(&self, other: &Id<U>) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Id<T> {}

impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<T> Hash for Id<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Id({})", self.0)
    }
}

impl<T> fmt::Display for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}
