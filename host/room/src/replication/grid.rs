//! Finds the entities that came near a point. Only occupied cells exist, so a world has no bounds.
//!
//! A cell knows where each member is, and where it was a tick ago. So a view can pick out what has just
//! crossed into it by arithmetic alone, four members at a time, and never looks up what it already has.

use foldhash::HashMap;
use wide::f32x4;

use crate::registry::Handle;

type Key = [i64; 3];

const LANES: usize = 4;
/// Where an empty lane is, and where a newcomer was.
const NOWHERE: [f32; 3] = [f32::INFINITY; 3];

pub(super) struct Grid {
    cells_per_unit: f64,
    flat: bool,
    /// Tuples hash faster than arrays.
    index: HashMap<(i64, i64, i64), u32>,
    cells: Vec<Cell>,
    free: Vec<u32>,
    /// By handle: the cell, and the place in it.
    spots: Vec<(u32, u32)>,
    /// The cells in which someone moved in this tick.
    stirred: Vec<u32>,
}

struct Cell {
    key: Key,
    members: u32,
    stirred: bool,
    blocks: Vec<Block>,
}

/// Four members, with a vector per axis.
#[derive(Clone, Copy)]
struct Block {
    now: [f32x4; 3],
    before: [f32x4; 3],
    handles: [Handle; LANES],
}

#[derive(Clone, Copy)]
struct Member {
    now: [f32; 3],
    before: [f32; 3],
    handle: Handle,
}

impl Block {
    const EMPTY: Self = Self { now: [f32x4::INFINITY; 3], before: [f32x4::INFINITY; 3], handles: [0; LANES] };
}

impl Cell {
    fn get(&self, place: u32) -> Member {
        let (block, lane) = (&self.blocks[place as usize / LANES], place as usize % LANES);
        let [now, before] = [block.now, block.before].map(|axes| axes.map(|axis| axis.as_array()[lane]));
        Member { now, before, handle: block.handles[lane] }
    }

    fn set(&mut self, place: u32, member: Member) {
        let (block, lane) = (&mut self.blocks[place as usize / LANES], place as usize % LANES);
        for axis in 0..3 {
            block.now[axis].as_mut_array()[lane] = member.now[axis];
            block.before[axis].as_mut_array()[lane] = member.before[axis];
        }
        block.handles[lane] = member.handle;
    }
}

impl Grid {
    pub fn new(cell_size: f64, flat: bool) -> Self {
        Self {
            cells_per_unit: 1.0 / cell_size,
            flat,
            index: HashMap::default(),
            cells: Vec::new(),
            free: Vec::new(),
            spots: Vec::new(),
            stirred: Vec::new(),
        }
    }

    pub fn cell_size(&self) -> f64 {
        1.0 / self.cells_per_unit
    }

    /// Rounds down without `floor`, which is a library call on baseline x86-64. It saturates far out.
    #[inline]
    fn coordinate(&self, x: f64) -> i64 {
        let cells = x * self.cells_per_unit;
        let truncated = cells as i64;
        truncated.saturating_sub((cells < truncated as f64).into())
    }

    #[inline]
    fn key(&self, [x, y, z]: [f64; 3]) -> Key {
        [self.coordinate(x), self.coordinate(y), if self.flat { 0 } else { self.coordinate(z) }]
    }

    /// A number that is mostly alike for points that are near one another: the cell's, in Z-order.
    pub fn neighbourhood(&self, at: [f32; 3]) -> u32 {
        let spread = |coordinate: i64| {
            let steps = [(16, 0x0300_00ff), (8, 0x0300_f00f), (4, 0x030c_30c3), (2, 0x0924_9249)];
            steps.iter().fold(coordinate as u32 & 0x3ff, |bits, (shift, mask)| (bits | bits << shift) & mask)
        };
        let [x, y, z] = self.key(at.map(f64::from)).map(spread);
        x | y << 1 | z << 2
    }

    /// A new tick: everyone was where they are.
    pub fn settle(&mut self) {
        for cell in self.stirred.drain(..) {
            let cell = &mut self.cells[cell as usize];
            cell.stirred = false;
            cell.blocks.iter_mut().for_each(|block| block.before = block.now);
        }
    }

    #[inline]
    fn stir(&mut self, index: u32) -> &mut Cell {
        let cell = &mut self.cells[index as usize];
        if !cell.stirred {
            cell.stirred = true;
            self.stirred.push(index);
        }
        cell
    }

    pub fn insert(&mut self, handle: Handle, at: [f32; 3]) {
        self.add(Member { now: at, before: NOWHERE, handle });
    }

    fn add(&mut self, member: Member) {
        let key = self.key(member.now.map(f64::from));
        let index = *self.index.entry(key.into()).or_insert_with(|| {
            let index = self.free.pop().unwrap_or_else(|| {
                self.cells.push(Cell { key, members: 0, stirred: false, blocks: Vec::with_capacity(1) });
                self.cells.len() as u32 - 1
            });
            self.cells[index as usize].key = key;
            index
        });
        let cell = self.stir(index);
        let place = cell.members;
        cell.members += 1;
        cell.blocks.resize((cell.members as usize).div_ceil(LANES), Block::EMPTY);
        cell.set(place, member);
        if self.spots.len() <= member.handle as usize {
            self.spots.resize(member.handle as usize + 1, (0, 0));
        }
        self.spots[member.handle as usize] = (index, place);
    }

    pub fn remove(&mut self, handle: Handle) {
        let spot @ (index, place) = self.spots[handle as usize];
        let cell = &mut self.cells[index as usize];
        cell.members -= 1;
        let filler = cell.get(cell.members);
        cell.set(place, filler);
        cell.set(cell.members, Member { now: NOWHERE, before: NOWHERE, handle: 0 });
        self.spots[filler.handle as usize] = spot;
        cell.blocks.truncate((cell.members as usize).div_ceil(LANES));
        // A crowd that passes through must not leave its memory in every cell on its way.
        if cell.blocks.capacity() > 1 + 4 * cell.blocks.len() {
            cell.blocks.shrink_to(1 + 2 * cell.blocks.len());
        }
        if cell.members == 0 {
            self.index.remove(&cell.key.into());
            self.free.push(index);
        }
    }

    #[inline]
    pub fn relocate(&mut self, handle: Handle, at: [f32; 3]) {
        let ((index, place), cells_per_unit) = (self.spots[handle as usize], self.cells_per_unit);
        let cell = self.stir(index);
        // Cheaper than a new key. So far out that it is always false, a member is just added again.
        let within = |axis: usize| {
            let (low, x) = (cell.key[axis] as f64, f64::from(at[axis]) * cells_per_unit);
            low <= x && x < low + 1.0
        };
        if (0..3).all(within) {
            let block = &mut cell.blocks[place as usize / LANES];
            (0..3).for_each(|axis| block.now[axis].as_mut_array()[place as usize % LANES] = at[axis]);
        } else {
            let member = Member { now: at, ..cell.get(place) };
            self.remove(handle);
            self.add(member);
        }
    }

    /// Makes a member count as new to every view that has it in range.
    pub fn renew(&mut self, handle: Handle) {
        let (index, place) = self.spots[handle as usize];
        let cell = self.stir(index);
        cell.set(place, Member { before: NOWHERE, ..cell.get(place) });
    }

    /// Lists the members within `radius` of `centre`, in an order that repeats. It leaves out those that
    /// were also within `radius` of `last_centre` a tick ago.
    pub fn newcomers(
        &self,
        centre: [f32; 3],
        last_centre: Option<[f32; 3]>,
        radius: f32,
        out: &mut Vec<Handle>,
    ) {
        let centres = [centre, last_centre.unwrap_or(centre)].map(|centre| centre.map(f32x4::splat));
        let reach = (radius * radius).min(f32::MAX);
        let reaches = [reach, if last_centre.is_some() { reach } else { -1.0 }].map(f32x4::splat);
        self.near(centre, radius, |blocks| match self.flat {
            true => crossings::<2>(blocks, centres, reaches, out),
            false => crossings::<3>(blocks, centres, reaches, out),
        });
    }

    /// Visits every cell that may hold something within `radius`.
    #[inline]
    fn near(&self, centre: [f32; 3], radius: f32, mut visit: impl FnMut(&[Block])) {
        // The slack covers the rounding of the f32 distance test.
        let reach = f64::from(radius) * 1.000_001 + 1e-18;
        let [low, high] = [-reach, reach].map(|offset| self.key(centre.map(|x| f64::from(x) + offset)));
        let span = (0..3).map(|axis| high[axis].abs_diff(low[axis]) as f64 + 1.0).product::<f64>();
        if span > self.cells.len() as f64 {
            let inside = |cell: &&Cell| (0..3).all(|axis| (low[axis]..=high[axis]).contains(&cell.key[axis]));
            return self.cells.iter().filter(inside).for_each(|cell| visit(&cell.blocks));
        }
        for z in low[2]..=high[2] {
            for y in low[1]..=high[1] {
                for x in low[0]..=high[0] {
                    if let Some(&cell) = self.index.get(&(x, y, z)) {
                        visit(&self.cells[cell as usize].blocks);
                    }
                }
            }
        }
    }
}

/// It rounds exactly as a view's own test does, so the two never disagree about an edge.
#[inline]
fn crossings<const AXES: usize>(
    blocks: &[Block],
    centres: [[f32x4; 3]; 2],
    reaches: [f32x4; 2],
    out: &mut Vec<Handle>,
) {
    let distances = |at: &[f32x4; 3], centre: &[f32x4; 3]| {
        let square = |axis: usize| (at[axis] - centre[axis]) * (at[axis] - centre[axis]);
        (1..AXES).fold(square(0), |sum, axis| sum + square(axis))
    };
    for block in blocks {
        let inside = distances(&block.now, &centres[0]).simd_le(reaches[0]);
        let mut lanes = (inside & distances(&block.before, &centres[1]).simd_gt(reaches[1])).to_bitmask();
        while lanes != 0 {
            out.push(block.handles[lanes.trailing_zeros() as usize % LANES]);
            lanes &= lanes - 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_follows_the_members_and_not_where_they_are_or_were() {
        let mut grid = Grid::new(1.0, false);
        (0..100).for_each(|handle| grid.insert(handle, [0.0; 3]));
        for step in 1..200 {
            let spread = if step % 2 == 0 { 0.0 } else { -1e12 };
            (0..100).for_each(|handle| grid.relocate(handle, [step as f32, handle as f32 * spread, 0.0]));
            grid.settle();
        }
        let blocks: usize = grid.cells.iter().map(|cell| cell.blocks.capacity()).sum();
        assert!(grid.index.len() == 100 && grid.cells.len() <= 101, "{} cells", grid.cells.len());
        assert!(blocks <= 500, "{blocks} blocks");
    }
}
