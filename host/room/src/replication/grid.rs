//! Finds the entities near a point. Only occupied cells exist, so a world has no bounds.

use foldhash::HashMap;

use crate::registry::Handle;

type Key = [i64; 3];

pub(super) struct Grid {
    cells_per_unit: f64,
    flat: bool,
    index: HashMap<Key, u32>,
    cells: Vec<Cell>,
    free: Vec<u32>,
    /// By handle: the cell, and the place in it.
    spots: Vec<(u32, u32)>,
}

struct Cell {
    key: Key,
    members: Vec<Member>,
}

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub at: [f32; 3],
    pub handle: Handle,
}

impl Grid {
    pub fn new(cell_size: f64, flat: bool) -> Self {
        let index = HashMap::default();
        Self {
            cells_per_unit: 1.0 / cell_size,
            flat,
            index,
            cells: Vec::new(),
            free: Vec::new(),
            spots: Vec::new(),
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

    pub fn insert(&mut self, handle: Handle, at: [f32; 3]) {
        let key = self.key(at.map(f64::from));
        let cell = *self.index.entry(key).or_insert_with(|| {
            let cell = self.free.pop().unwrap_or_else(|| {
                self.cells.push(Cell { key, members: Vec::new() });
                self.cells.len() as u32 - 1
            });
            self.cells[cell as usize].key = key;
            cell
        });
        if self.spots.len() <= handle as usize {
            self.spots.resize(handle as usize + 1, (0, 0));
        }
        let members = &mut self.cells[cell as usize].members;
        self.spots[handle as usize] = (cell, members.len() as u32);
        members.push(Member { at, handle });
    }

    pub fn remove(&mut self, handle: Handle) {
        let spot = self.spots[handle as usize];
        let Cell { key, members } = &mut self.cells[spot.0 as usize];
        members.swap_remove(spot.1 as usize);
        if let Some(filler) = members.get(spot.1 as usize) {
            self.spots[filler.handle as usize] = spot;
        }
        // A crowd that passes through must not leave its memory in every cell on its way.
        if members.capacity() > 16 + 4 * members.len() {
            members.shrink_to(2 * members.len());
        }
        if members.is_empty() {
            self.index.remove(key);
            self.free.push(spot.0);
        }
    }

    #[inline]
    pub fn relocate(&mut self, handle: Handle, at: [f32; 3]) {
        let (key, spot) = (self.key(at.map(f64::from)), self.spots[handle as usize]);
        let cell = &mut self.cells[spot.0 as usize];
        if (0..3).all(|axis| cell.key[axis] == key[axis]) {
            cell.members[spot.1 as usize].at = at;
        } else {
            self.remove(handle);
            self.insert(handle, at);
        }
    }

    /// Visits every cell that may hold something within `radius`, in an order that repeats.
    #[inline]
    pub fn near(&self, centre: [f32; 3], radius: f32, mut visit: impl FnMut(&[Member])) {
        // The slack covers the rounding of the f32 distance test.
        let reach = f64::from(radius) * 1.000_001 + 1e-18;
        let [low, high] = [-reach, reach].map(|offset| self.key(centre.map(|x| f64::from(x) + offset)));
        let span = (0..3).map(|axis| high[axis].abs_diff(low[axis]) as f64 + 1.0).product::<f64>();
        if span > self.cells.len() as f64 {
            let inside = |cell: &&Cell| (0..3).all(|axis| (low[axis]..=high[axis]).contains(&cell.key[axis]));
            return self.cells.iter().filter(inside).for_each(|cell| visit(&cell.members));
        }
        for z in low[2]..=high[2] {
            for y in low[1]..=high[1] {
                for x in low[0]..=high[0] {
                    if let Some(&cell) = self.index.get(&[x, y, z]) {
                        visit(&self.cells[cell as usize].members);
                    }
                }
            }
        }
    }
}
