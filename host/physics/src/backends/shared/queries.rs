//! Overlaps and casts.

use std::cell::Cell;

use super::geometry::{self, Path, Placed, Touch};
use super::parry::bounding_volume::BoundingVolume;
use super::parry::shape::{Ball, Shape};
use super::scene::{Home, Piece, Scene};
use super::{Allowance, Crowded, Vector, pose, shapes, vector_for_room};
use crate::{Filter, Hit, Probe};

const DOT: Ball = Ball { radius: 0.0 };

fn shape_of(probe: Probe<'_>) -> &dyn Shape {
    probe.shape.map_or(&DOT, |shape| &**shapes::unwrap(shape))
}

fn admits(filter: Filter, piece: &Piece) -> bool {
    piece.layer & filter.mask != 0
        && (filter.triggers || !piece.trigger)
        && piece.side.entity != filter.ignore
}

impl Scene {
    pub fn overlaps(
        &mut self,
        probe: Probe<'_>,
        filter: Filter,
        allowance: &mut Allowance,
    ) -> Result<Vec<Hit>, Crowded> {
        self.search(probe, Vector::ZERO, filter, true, allowance, |probe, _, other, allowance| {
            geometry::touch(probe, other, 0.0, allowance)
        })
    }

    pub fn cast(
        &mut self,
        probe: Probe<'_>,
        travel: Vector,
        filter: Filter,
        all: bool,
        allowance: &mut Allowance,
    ) -> Result<Vec<Hit>, Crowded> {
        self.search(probe, travel, filter, all, allowance, |placed, limit, other, allowance| {
            match probe.shape {
                Some(_) => geometry::cast(placed, (travel, limit), probe.gap, other, allowance),
                None => geometry::ray(placed, (travel, limit), other, allowance),
            }
        })
    }

    fn search(
        &mut self,
        probe: Probe<'_>,
        travel: Vector,
        filter: Filter,
        all: bool,
        allowance: &mut Allowance,
        test: impl Fn(Placed<'_>, f32, Placed<'_>, &mut Allowance) -> Result<Option<Touch>, Crowded>,
    ) -> Result<Vec<Hit>, Crowded> {
        [Home::Loose, Home::Resting, Home::Static].into_iter().for_each(|home| self.update_tree(home));
        let placed = Placed { shape: shape_of(probe), pose: &pose(probe.pose) };
        let bounds = placed.shape.compute_aabb(placed.pose).loosened(probe.gap);
        let (path, mut hits) = (Path { bounds, travel, limit: &Cell::new(1.0) }, Vec::new());
        for index in self.trees.iter().rev().flat_map(|tree| path.leaves(&tree.bvh)) {
            allowance.spend(1)?;
            let piece = &self.pieces[index as usize];
            if admits(filter, piece)
                && let Some(Touch { normal, point, depth, fraction }) =
                    test(placed, path.limit.get(), piece.placed(), allowance)?
            {
                let (normal, point) = (vector_for_room(normal), vector_for_room(point));
                hits.push(Hit { side: piece.side, fraction, normal, point, depth });
                if !all {
                    path.limit.set(fraction);
                }
            }
        }
        Ok(hits)
    }
}
