//! The work that one call may do.

/// What each sort of work costs, in eighths of a step, so that a step takes about as long whatever it is spent on.
pub mod price {
    pub const STEP: u64 = 8;
    /// Reading a cell, or a word of them.
    pub const LOOK: u64 = 1;
    pub const SCANNED_WORD: u64 = 2;
    /// Putting a cell in the heap, and taking it out.
    pub const QUEUED: u64 = 4 * STEP;
}

pub struct Budget {
    allowed: u64,
    spent: u64,
}

impl Budget {
    pub fn new(steps: usize) -> Self {
        Self { allowed: (steps as u64).saturating_mul(price::STEP), spent: 0 }
    }

    #[inline]
    pub fn spend(&mut self, price: u64) {
        self.spent += price;
    }

    #[inline]
    pub fn is_spent(&self) -> bool {
        self.spent >= self.allowed
    }

    pub fn steps(&self) -> usize {
        self.spent.min(self.allowed).div_ceil(price::STEP) as usize
    }
}
