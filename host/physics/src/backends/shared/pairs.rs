//! The broad phase: which pieces may touch.

use super::parry::bounding_volume::{Aabb, BoundingVolume};
use super::scene::{Home, Loose, Scene};
use super::{Allowance, Crowded};
use crate::backends::sweep::Bounds;

/// A clearing reaches this many strides ahead.
const CLEARING_STRIDES: f32 = 12.0;

impl Scene {
    /// Fills `pairs` with those that have a loose piece. `reach` gives a piece's box, to which the way of a
    /// fast body is added.
    pub fn find_pairs(
        &mut self,
        allowance: &mut Allowance,
        reach: impl Fn(&Self, &Loose) -> Aabb,
    ) -> Result<(), Crowded> {
        self.update_tree(Home::Resting);
        self.update_tree(Home::Static);
        let any_still = self.trees[1..].iter().any(|tree| !tree.bvh.is_empty());
        self.pairs.clear();
        self.boxes.clear();
        for spot in 0..self.loose.len() {
            let (loose @ &Loose { index, .. }, mut bounds) =
                (&self.loose[spot], reach(self, &self.loose[spot]));
            if loose.fast {
                bounds.merge(&loose.bounds.translated(self.way_back(self.pieces[index as usize].side.key)));
            }
            self.boxes.push(Bounds { min: bounds.mins.into(), max: bounds.maxs.into(), index });
            if any_still && !(loose.cleared_in == self.generation && loose.clearing.contains(&bounds)) {
                self.pair_with_still(spot, &bounds, allowance)?;
            }
        }
        self.sweep.pairs(&self.boxes, allowance, |a, b| self.pairs.push([a, b]))
    }

    /// Looks ahead as well. If nothing is there, the piece needn't look again until it leaves that clearing.
    fn pair_with_still(
        &mut self,
        spot: usize,
        bounds: &Aabb,
        allowance: &mut Allowance,
    ) -> Result<(), Crowded> {
        let index = self.loose[spot].index;
        let ahead = bounds.translated(self.pieces[index as usize].stride * CLEARING_STRIDES);
        let clearing = bounds.merged(&ahead).loosened(bounds.half_extents().min_element());
        let trees = &self.trees[1..];
        if trees.iter().all(|tree| tree.bvh.intersect_aabb(&clearing).next().is_none()) {
            let loose = &mut self.loose[spot];
            (loose.clearing, loose.cleared_in) = (clearing, self.generation);
            return Ok(());
        }
        for still in trees.iter().flat_map(|tree| tree.bvh.intersect_aabb(bounds)) {
            allowance.spend(1)?;
            self.pairs.push([index, still]);
        }
        Ok(())
    }

    /// Fails if all pieces together, still ones too, make more pairs than allowed.
    pub fn count_all_pairs(&mut self, margin: f32, allowance: &mut Allowance) -> Result<(), Crowded> {
        let pieces = self.pieces.iter().zip(0..).filter(|(piece, _)| piece.home.is_some() && !piece.trigger);
        self.boxes.clear();
        self.boxes.extend(pieces.map(|(piece, index)| {
            let bounds = piece.bounds.loosened(margin);
            Bounds { min: bounds.mins.into(), max: bounds.maxs.into(), index }
        }));
        self.sweep.pairs(&self.boxes, allowance, |_, _| {})
    }
}
