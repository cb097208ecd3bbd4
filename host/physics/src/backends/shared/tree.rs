//! parry's bounding volume hierarchy, brought up to date only when someone looks.

use super::parry::bounding_volume::Aabb;
use super::parry::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};

#[derive(Default)]
pub struct Tree {
    pub bvh: Bvh,
    workspace: BvhWorkspace,
    /// Leaves that may have come, gone or moved, each once; and a flag per leaf.
    stale: Vec<u32>,
    is_stale: Vec<bool>,
}

impl Tree {
    #[inline]
    pub fn touch(&mut self, leaf: u32) {
        if self.is_stale.len() <= leaf as usize {
            self.is_stale.resize(leaf as usize + 1, false);
        }
        if !std::mem::replace(&mut self.is_stale[leaf as usize], true) {
            self.stale.push(leaf);
        }
    }

    /// `bounds` gives a leaf's box, or none if it doesn't belong in this tree.
    pub fn update(&mut self, bounds: impl Fn(u32) -> Option<Aabb>) {
        if self.stale.is_empty() {
            return;
        }
        let leaves = self.bvh.leaf_count() as usize;
        let is_new = |leaf: &&u32| self.bvh.leaf_node(**leaf).is_none() && bounds(**leaf).is_some();
        if self.stale.iter().filter(is_new).count() > 16 + leaves / 4 {
            let all = (0..self.is_stale.len()).filter_map(|leaf| Some((leaf, bounds(leaf as u32)?)));
            self.bvh = Bvh::from_iter(BvhBuildStrategy::Binned, all.collect::<Vec<_>>());
        } else {
            // Past this, one pass over the whole tree is cheaper than a walk for each leaf.
            let many = self.stale.len() > 16 + leaves / 16;
            let mut moved = Vec::new();
            for &leaf in &self.stale {
                match bounds(leaf) {
                    None => self.bvh.remove(leaf),
                    Some(aabb) if many && self.bvh.leaf_node(leaf).is_some() => moved.push((aabb, leaf)),
                    Some(aabb) => {
                        self.bvh.remove(leaf);
                        self.bvh.insert(aabb, leaf);
                    }
                }
            }
            if many {
                moved
                    .into_iter()
                    .for_each(|(aabb, leaf)| _ = self.bvh.insert_or_update_partially(aabb, leaf, 0.0));
                self.bvh.refit(&mut self.workspace);
                self.bvh.optimize_incremental(&mut self.workspace);
            }
        }
        self.stale.drain(..).for_each(|leaf| self.is_stale[leaf as usize] = false);
    }
}
