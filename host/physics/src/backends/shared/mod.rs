//! Both backends, in whichever dimensions the parent module has.
//!
//! They share the [`Scene`], which finds contacts and answers queries, so a game sees the same of either.
//! The rigid one also has a [`Solver`], which moves the dynamic bodies.

mod contacts;
mod geometry;
mod pairs;
mod queries;
mod scene;
mod shapes;
mod solver;
mod tree;

use tickhost_schema::Result;
use tickhost_schema::collision::{Collision, Engine, Shape};

use self::scene::Scene;
use self::solver::Solver;
use super::rapier::math::{Pose, Vector};
use super::rapier::{self, parry};
use super::{self as dimension, DIMENSIONS};
use crate::backends::{Allowance, Crowded};
use crate::{Backend, BodyKey, Filter, Hit, Placement, PreparedShape, Probe, Step};

struct Builtin {
    collision: Collision,
    scene: Scene,
    /// There is one while a rigid backend has dynamic bodies.
    solver: Option<Box<Solver>>,
}

pub(in crate::backends) fn make(collision: &Collision) -> Box<dyn Backend> {
    Box::new(Builtin { collision: collision.clone(), scene: Scene::new(collision), solver: None })
}

#[inline]
fn vector(numbers: &[f32]) -> Vector {
    Vector::from_slice(numbers)
}

#[inline]
fn vector_for_room(vector: Vector) -> crate::Vector {
    std::array::from_fn(|axis| if axis < DIMENSIONS { vector[axis] } else { 0.0 })
}

#[inline]
fn pose(given: crate::Pose) -> Pose {
    Pose::from_parts(vector(&given.position), dimension::rotation(given.rotation))
}

impl Builtin {
    fn try_step(&mut self, dt: f32, max_pairs: usize, out: &mut Step) -> Result<(), Crowded> {
        let (scene, mut allowance) = (&mut self.scene, Allowance(max_pairs));
        if self.collision.backend != Engine::Rigid || scene.dynamic_bodies == 0 {
            self.solver = None;
            scene.find_pairs(&mut allowance, |_, loose| loose.bounds)?;
            scene.sweep_fast_bodies(&mut allowance, out)?;
        } else {
            let solver = self.solver.get_or_insert_with(|| Solver::new(&self.collision, scene).into());
            solver.check_crowding(scene, dt, max_pairs)?;
            scene.sweep_fast_bodies(&mut Allowance(max_pairs), out)?;
            solver.step(scene, dt, out);
            scene.find_pairs(&mut allowance, |_, loose| loose.bounds)?;
            scene.sweep_fast_bodies(&mut allowance, out)?;
        }
        scene.find_contacts(&mut allowance, &mut out.contacts)
    }

    fn note(&mut self, key: BodyKey, jumped: bool) {
        if let Some(solver) = &mut self.solver {
            solver.note(key, jumped);
        }
    }
}

impl Backend for Builtin {
    fn prepare(&self, shape: &Shape) -> Result<PreparedShape> {
        shapes::prepare(shape)
    }

    fn clear(&mut self) {
        (self.scene, self.solver) = (Scene::new(&self.collision), None);
    }

    fn put(&mut self, key: BodyKey, placement: Placement) {
        self.note(key, placement.appeared);
        self.scene.put(key, placement);
    }

    fn remove(&mut self, key: BodyKey) {
        self.scene.remove(key);
        self.note(key, false);
    }

    fn move_to(&mut self, key: BodyKey, pose: crate::Pose) {
        if self.scene.move_to(key, pose) {
            self.note(key, false);
        }
    }

    fn step(&mut self, dt: f32, max_pairs: usize, out: &mut Step) {
        out.crowded = self.try_step(dt, max_pairs, out).is_err();
    }

    fn overlaps(&mut self, probe: Probe<'_>, filter: Filter, max_pairs: usize) -> Result<Vec<Hit>> {
        Ok(self.scene.overlaps(probe, filter, &mut Allowance(max_pairs))?)
    }

    fn cast(
        &mut self,
        probe: Probe<'_>,
        travel: crate::Vector,
        filter: Filter,
        all: bool,
        max_pairs: usize,
    ) -> Result<Vec<Hit>> {
        Ok(self.scene.cast(probe, vector(&travel), filter, all, &mut Allowance(max_pairs))?)
    }

    fn spin_from(&self, key: BodyKey, impulse: crate::Vector, point: crate::Vector) -> crate::Vector {
        let Some(placement) = self.scene.placement(key).filter(|placement| placement.body.turns) else {
            return [0.0; 3];
        };
        let (mass, pose) = (shapes::mass_of(&placement.body), pose(placement.pose));
        dimension::spin_for_room(dimension::spin_from(&mass, &pose, vector(&impulse), vector(&point)))
    }
}
