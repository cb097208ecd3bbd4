//! The limits on reading, and how much of each is used up.

use std::cell::Cell;

use crate::error::{Fault, Result};

/// How deep groups, and the values of properties, may lie in one another.
const MAX_NESTING: usize = 32;

/// Each holds for a whole folder.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MapLimits {
    /// All files that are read, together.
    pub max_map_bytes: usize,
    /// The cells that layers unpack to, empty ones included, plus objects and points.
    pub max_map_cells: usize,
    /// The model, with every copy of an inherited value, and the parsed form of the files that are being read.
    pub max_map_memory_bytes: usize,
}

impl Default for MapLimits {
    fn default() -> Self {
        Self { max_map_bytes: 64 << 20, max_map_cells: 16_000_000, max_map_memory_bytes: 256 << 20 }
    }
}

/// Work that a file can ask for many times over is always charged here, so these bound time as well.
pub(crate) struct Budget {
    pub bytes: Meter,
    pub cells: Meter,
    pub memory: Meter,
}

impl Budget {
    pub fn new(limits: &MapLimits) -> Self {
        let meter = |excess, name, limit| Meter { excess, name, limit, used: Cell::new(0) };
        Self {
            bytes: meter("the maps' files are too large", "max_map_bytes", limits.max_map_bytes),
            cells: meter("the maps have too many cells and objects", "max_map_cells", limits.max_map_cells),
            memory: meter(
                "the maps take too much memory",
                "max_map_memory_bytes",
                limits.max_map_memory_bytes,
            ),
        }
    }
}

pub(crate) struct Meter {
    excess: &'static str,
    name: &'static str,
    limit: usize,
    used: Cell<usize>,
}

impl Meter {
    pub fn left(&self) -> usize {
        self.limit - self.used.get()
    }

    pub fn charge(&self, amount: usize) -> Result<()> {
        if amount > self.left() {
            return Err(Fault::new(format!("{}: {} is {}", self.excess, self.name, self.limit)));
        }
        self.used.set(self.used.get() + amount);
        Ok(())
    }

    pub fn loan(&self) -> Loan<'_> {
        Loan { meter: self, amount: Cell::new(0) }
    }
}

/// Charges that are given back when this is dropped.
pub(crate) struct Loan<'a> {
    meter: &'a Meter,
    amount: Cell<usize>,
}

impl Loan<'_> {
    pub fn amount(&self) -> usize {
        self.amount.get()
    }

    pub fn charge(&self, amount: usize) -> Result<()> {
        self.meter.charge(amount)?;
        self.amount.set(self.amount.get() + amount);
        Ok(())
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.meter.used.set(self.meter.used.get() - self.amount.get());
    }
}

pub(crate) fn deeper(depth: usize, what: &str) -> Result<usize> {
    if depth >= MAX_NESTING {
        return Err(Fault::new(format!("{what} are nested more than {MAX_NESTING} deep")));
    }
    Ok(depth + 1)
}
