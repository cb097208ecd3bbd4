//! The entities in one view, each under the small number that its client knows it by.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use crate::registry::Handle;

/// Up to here, searching the list, which the view has just read, beats a hash table that has left the cache.
const MAX_UNINDEXED: usize = 512;

/// A handle, and in the top bits whether the client needs its full state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Slot(pub u32);

impl Slot {
    pub const VACANT: Self = Self(u32::MAX);
    /// The client has never heard of the entity.
    pub const UNSENT: u32 = 1 << 31;
    /// The client has the entity under another owner or schema, or has missed a change that was too long.
    pub const OUTDATED: u32 = 1 << 30;
    /// It was teleported while outdated, so the jump goes with its full state.
    pub const JUMPED: u32 = 1 << 29;

    #[inline]
    pub fn handle(self) -> Handle {
        self.0 & !(Self::UNSENT | Self::OUTDATED | Self::JUMPED)
    }

    #[inline]
    pub fn is_current(self) -> bool {
        self.0 < Self::OUTDATED
    }

    pub fn has(self, flag: u32) -> bool {
        self.0 & flag != 0
    }
}

#[derive(Default)]
pub(super) struct Slots {
    list: Vec<Slot>,
    occupied: usize,
    free: BinaryHeap<Reverse<u32>>,
    index: Option<HashMap<Handle, u32>>,
}

impl Slots {
    pub fn list(&self) -> &[Slot] {
        &self.list
    }

    /// Asks for the list's first cache lines all at once, rather than one after another as a scan does.
    pub fn warm_up(&self) {
        std::hint::black_box(self.list.iter().step_by(16).take(16).fold(0, |all, slot| all | slot.0));
    }

    pub fn occupied(&self) -> usize {
        self.occupied
    }

    /// Whether [`Slots::find`] takes constant time.
    pub fn is_indexed(&self) -> bool {
        self.index.is_some()
    }

    pub fn find(&self, handle: Handle) -> Option<u32> {
        const CHUNK: usize = 32;
        if let Some(index) = &self.index {
            return index.get(&handle).copied();
        }
        // Without an early exit inside a chunk, the comparisons vectorise.
        let has_it =
            |chunk: &[Slot]| chunk.iter().fold(false, |found, slot| found | (slot.handle() == handle));
        let start = self.list.chunks(CHUNK).position(has_it)? * CHUNK;
        Some((start + self.list[start..].iter().position(|slot| slot.handle() == handle)?) as u32)
    }

    pub fn set_flags(&mut self, index: u32, flags: u32) {
        self.list[index as usize].0 |= flags;
    }

    pub fn outdate_all(&mut self) {
        self.list.iter_mut().for_each(|slot| slot.0 |= Slot::OUTDATED);
    }

    pub fn unsend_all(&mut self) {
        let taken = self.list.iter_mut().filter(|slot| **slot != Slot::VACANT);
        taken.for_each(|slot| *slot = Slot(slot.handle() | Slot::UNSENT));
    }

    pub fn mark_current(&mut self, index: u32) {
        let slot = &mut self.list[index as usize];
        *slot = Slot(slot.handle());
    }

    /// Gives an entity that has no slot the lowest free one.
    pub fn insert(&mut self, handle: Handle) -> u32 {
        // Free slots past the end were trimmed. They are all that is left once one is the lowest.
        let free = self.free.pop().map(|free| free.0).filter(|&index| (index as usize) < self.list.len());
        let index = free.unwrap_or_else(|| {
            self.free.clear();
            self.list.push(Slot::VACANT);
            self.list.len() as u32 - 1
        });
        self.list[index as usize] = Slot(handle | Slot::UNSENT);
        self.occupied += 1;
        if let Some(map) = &mut self.index {
            map.insert(handle, index);
        } else if self.list.len() > MAX_UNINDEXED {
            let taken = self.list.iter().zip(0..).filter(|(slot, _)| **slot != Slot::VACANT);
            self.index = Some(taken.map(|(slot, index)| (slot.handle(), index)).collect());
        }
        index
    }

    /// The slot isn't used again before [`Slots::release`].
    pub fn vacate(&mut self, index: u32) {
        let handle = std::mem::replace(&mut self.list[index as usize], Slot::VACANT).handle();
        self.occupied -= 1;
        if let Some(map) = &mut self.index {
            map.remove(&handle);
        }
    }

    pub fn release(&mut self, vacated: &[u32]) {
        self.free.extend(vacated.iter().copied().map(Reverse));
        while self.list.pop_if(|slot| *slot == Slot::VACANT).is_some() {}
        self.index.take_if(|_| self.list.len() < MAX_UNINDEXED / 2);
    }
}
