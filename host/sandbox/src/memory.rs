//! One limit over all of an instance's memories and tables. wasmtime's own is per memory.

use wasmtime::{ResourceLimiter, Result, bail};

pub(crate) struct MemoryLimit {
    name: &'static str,
    limit: usize,
    pub used: usize,
}

impl MemoryLimit {
    pub fn new(name: &'static str, limit: usize) -> Self {
        Self { name, limit, used: 0 }
    }

    /// An error traps. A plain refusal would reach the log as the guest's unexplained abort.
    fn grow(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
        unit_bytes: usize,
    ) -> Result<bool> {
        if maximum.is_some_and(|maximum| desired > maximum) {
            return Ok(false);
        }
        let wanted = self.used.saturating_add(desired.saturating_sub(current).saturating_mul(unit_bytes));
        if wanted > self.limit {
            bail!("it wanted {wanted} bytes of memory, and {} is {}", self.name, self.limit);
        }
        self.used = wanted;
        Ok(true)
    }
}

impl ResourceLimiter for MemoryLimit {
    fn memory_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> Result<bool> {
        self.grow(current, desired, maximum, 1)
    }

    fn table_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> Result<bool> {
        self.grow(current, desired, maximum, size_of::<usize>())
    }

    /// Python links each of its native libraries as an instance.
    fn instances(&self) -> usize {
        256
    }

    fn tables(&self) -> usize {
        64
    }

    /// Each reserves gigabytes of address space.
    fn memories(&self) -> usize {
        4
    }
}
