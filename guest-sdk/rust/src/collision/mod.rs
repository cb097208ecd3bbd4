//! Colliders, contacts and queries. `docs/collision.md` is the manual.

mod contact;
mod declare;
mod query;
mod shape;

pub use contact::*;
pub use declare::{Body, Collider, Collision, Layers};
pub use query::{Filter, Hit, Slid, Walk};
pub use shape::Shape;

use crate::raw::collision;
use crate::{Id, Kind, Position, Result, World, raw};

fn to_raw(vector: impl Position) -> raw::Vec3 {
    let glam::Vec3 { x, y, z } = vector.to_vec3();
    raw::Vec3 { x, y, z }
}

fn from_raw<V: Position>(raw::Vec3 { x, y, z }: raw::Vec3) -> V {
    V::from_vec3(glam::vec3(x, y, z))
}

impl World<'_> {
    /// Adds a collider, or replaces the one with this number, which is below 64. Those of the entity's kind
    /// count from 0.
    pub fn set_collider<T: Kind>(
        &mut self,
        id: Id<T>,
        number: u8,
        collider: impl Into<Collider>,
    ) -> Result<()> {
        Ok(collision::set_collider(id.checked()?, number.into(), &collider.into().into_json().to_string())?)
    }

    /// Returns whether it had one with this number.
    pub fn remove_collider<T: Kind>(&mut self, id: Id<T>, number: u8) -> Result<bool> {
        Ok(collision::remove_collider(id.checked()?, number.into())?)
    }

    /// Replaces how the entity's colliders move.
    pub fn set_body<T: Kind>(&mut self, id: Id<T>, body: Body) -> Result<()> {
        self.before_read();
        Ok(collision::set_body(id.checked()?, &body.into_json().to_string())?)
    }

    /// Only a dynamic body moves by its velocity.
    pub fn velocity<V: Position>(&self, id: Id<impl Kind>) -> Result<V> {
        Ok(from_raw(collision::velocity(id.checked()?)?))
    }

    pub fn set_velocity<T: Kind>(&mut self, id: Id<T>, velocity: impl Position) -> Result<()> {
        Ok(collision::set_velocity(id.checked()?, to_raw(velocity))?)
    }

    /// Radians a second around each axis. In 2D only `z` counts.
    pub fn spin<T: Kind>(&self, id: Id<T>) -> Result<glam::Vec3> {
        Ok(from_raw(collision::spin(id.checked()?)?))
    }

    pub fn set_spin<T: Kind>(&mut self, id: Id<T>, spin: glam::Vec3) -> Result<()> {
        Ok(collision::set_spin(id.checked()?, to_raw(spin))?)
    }

    /// Changes the velocity by `impulse` over the mass. For a force, apply `force * dt` in each tick.
    pub fn apply_impulse<T: Kind>(&mut self, id: Id<T>, impulse: impl Position) -> Result<()> {
        Ok(collision::apply_impulse(id.checked()?, to_raw(impulse), None)?)
    }

    /// Like [`apply_impulse`](World::apply_impulse), at a point of the world, so that it changes the spin too.
    pub fn apply_impulse_at<T: Kind, V: Position>(&mut self, id: Id<T>, impulse: V, point: V) -> Result<()> {
        self.before_read();
        Ok(collision::apply_impulse(id.checked()?, to_raw(impulse), Some(to_raw(point)))?)
    }
}
