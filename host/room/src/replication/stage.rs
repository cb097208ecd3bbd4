//! What every view needs to know of each entity, packed so that a view's scan touches little memory.

use bytemuck::cast;
use foldhash::HashMap;
use tickhost_schema::{DataId, Schema, SessionId, Shape};
use tickhost_wire::Status;
use wide::{f32x4, i32x4};

use super::grid::Grid;
use crate::registry::{Handle, Row, Table};
use crate::world::Outbox;

pub(crate) struct Stage {
    pub tick: u64,
    pub seconds_per_tick: f64,
    pub generation: u32,
    pub schema_json: String,
    pub room: String,
    pub life: u32,
    pub has_grace: bool,
    pub status: Status,
    /// In this tick.
    pub status_changed: bool,
    pub(super) space: Space,
    /// By handle.
    pub(super) seen: Vec<Seen>,
    /// There is one while any session has a view with a radius.
    pub(super) grid: Option<Grid>,

    /// Every entity that this tick has news of.
    pub(super) touched: Vec<Handle>,
    /// Those of them that were created, or got another owner or group; and the global ones of those.
    pub(super) arrivals: Vec<Handle>,
    pub(super) global_arrivals: Vec<Handle>,
    pub(super) any_deleted: bool,
    long_records: Vec<u8>,
    pub(super) extras: HashMap<Handle, Extra>,
    pub(super) changed_data: Vec<DataId>,
    pub outbox: Outbox,
    /// The notes that go to everyone.
    pub(super) broadcasts: Vec<u32>,
}

/// Half a cache line, which is all that a view reads of an entity in the common case.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct Seen {
    /// In [`Space`]. Infinite for a kind with no position.
    pub at: [f32; 3],
    pub len: u8,
    pub flags: u8,
    /// This tick's change record for everyone or, with `LONG`, where it is in `long_records`.
    pub record: [u8; Seen::INLINE],
    pub group: u32,
}

/// The rarer news of an entity.
#[derive(Default)]
pub(super) struct Extra {
    pub for_owner: Box<[u8]>,
    pub teleported: bool,
    pub handed_over: bool,
    /// The notes that go to its viewers.
    pub notes: Vec<u32>,
}

/// The coordinates that distances are measured in. In a flat space the third is 0.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Space {
    Plane,
    Ground,
    Volume,
}

impl Space {
    pub fn of(schema: &Schema) -> Self {
        match &schema.interest {
            _ if schema.dimensions == 2 => Self::Plane,
            Some(interest) if interest.shape == Shape::Ground => Self::Ground,
            _ => Self::Volume,
        }
    }

    pub fn is_flat(self) -> bool {
        self != Self::Volume
    }

    #[inline]
    pub fn project(self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        match self {
            Self::Plane => [x, y, 0.0],
            Self::Ground => [x, z, 0.0],
            Self::Volume => [x, y, z],
        }
    }

    /// A point of the game that projects to `at`.
    pub fn lift(self, at: [f32; 3]) -> [f32; 3] {
        if self == Self::Ground { [at[0], 0.0, at[1]] } else { at }
    }
}

impl Seen {
    pub const INLINE: usize = 14;
    const NOWHERE: [f32; 3] = [f32::INFINITY; 3];
    pub const ABSENT: Self =
        Self { at: Self::NOWHERE, group: 0, record: [0; Self::INLINE], len: 0, flags: Self::GONE };

    /// Deleted, or the handle is free.
    pub const GONE: u8 = 1;
    pub const GLOBAL: u8 = 2;
    pub const OWNED: u8 = 4;
    /// Its group isn't 0.
    const GROUPED: u8 = 64;
    /// The rest hold for one tick.
    const TOUCHED: u8 = 8;
    pub const LONG: u8 = 16;
    pub const EXTRA: u8 = 32;

    #[inline]
    pub fn has(&self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    pub fn set_access(&mut self, row: &Row) {
        self.group = row.group;
        let owned = if row.owner == SessionId::NONE { 0 } else { Self::OWNED };
        let grouped = if row.group == 0 { 0 } else { Self::GROUPED };
        self.flags = self.flags & !(Self::OWNED | Self::GROUPED) | owned | grouped;
    }

    /// Two sets of four bits. The first has those that are out of `reach` (squared) or otherwise need a
    /// closer look, and the second those with an inline record.
    #[inline(always)]
    pub fn sift(four: [&Self; 4], centre: &[f32x4; 3], reach: f32x4) -> (u32, u32) {
        // The first 16 bytes, so that this is one load.
        let head = |seen: &Self| {
            let rest = f32::from_le_bytes([seen.len, seen.flags, seen.record[0], seen.record[1]]);
            f32x4::from_array([seen.at[0], seen.at[1], seen.at[2], rest])
        };
        let [x, y, z, rest] = f32x4::transpose([head(four[0]), head(four[1]), head(four[2]), head(four[3])]);
        let (x, y, z) = (x - centre[0], y - centre[1], z - centre[2]);
        let any =
            |bits: i32| (cast::<_, i32x4>(rest) & i32x4::splat(bits)).simd_gt(i32x4::splat(0)).to_bitmask();
        let odd = any(i32::from(Self::GONE | Self::GROUPED | Self::LONG | Self::EXTRA) << 8);
        ((x * x + y * y + z * z).simd_gt(reach).to_bitmask() | odd, any(0xff))
    }

    #[inline]
    pub fn is_in_grid(&self) -> bool {
        !self.has(Self::GONE | Self::GLOBAL) && self.at[0].is_finite()
    }
}

impl Stage {
    pub(super) fn new(space: Space, schema_json: String) -> Self {
        Self {
            tick: 0,
            seconds_per_tick: 0.0,
            generation: 1,
            schema_json,
            room: String::new(),
            life: 0,
            has_grace: false,
            status: Status { paused: false, reason: String::new() },
            status_changed: false,
            space,
            seen: Vec::new(),
            grid: None,
            touched: Vec::new(),
            arrivals: Vec::new(),
            global_arrivals: Vec::new(),
            any_deleted: false,
            long_records: Vec::new(),
            extras: HashMap::default(),
            changed_data: Vec::new(),
            outbox: Outbox::default(),
            broadcasts: Vec::new(),
        }
    }

    pub(super) fn begin(&mut self, tick: u64) {
        for handle in self.touched.drain(..) {
            let seen = &mut self.seen[handle as usize];
            seen.len = 0;
            seen.flags &= Seen::GONE | Seen::GLOBAL | Seen::OWNED | Seen::GROUPED;
        }
        self.grid.iter_mut().for_each(Grid::settle);
        self.arrivals.clear();
        self.global_arrivals.clear();
        self.long_records.clear();
        self.extras.clear();
        self.broadcasts.clear();
        (self.tick, self.status_changed, self.any_deleted) = (tick, false, false);
    }

    #[inline]
    fn touch(&mut self, handle: Handle) -> &mut Seen {
        let seen = &mut self.seen[handle as usize];
        if !seen.has(Seen::TOUCHED) {
            seen.flags |= Seen::TOUCHED;
            self.touched.push(handle);
        }
        seen
    }

    #[inline]
    fn project(&self, position: Option<[f32; 3]>) -> [f32; 3] {
        position.map_or(Seen::NOWHERE, |position| self.space.project(position))
    }

    /// Adds an entity whose handle was free.
    pub(super) fn put(&mut self, table: &Table, index: usize) {
        let (row, at) = (&table.rows[index], self.project(table.position_of(index)));
        let seen = &mut self.seen[row.handle as usize];
        *seen = Seen { at, flags: if table.global { Seen::GLOBAL } else { 0 }, ..Seen::ABSENT };
        seen.set_access(row);
        if let Some(grid) = self.grid.as_mut().filter(|_| seen.is_in_grid()) {
            grid.insert(row.handle, at);
        }
    }

    #[inline]
    pub(super) fn relocate(&mut self, handle: Handle, position: Option<[f32; 3]>) {
        let at = self.project(position);
        let seen = self.touch(handle);
        seen.at = at;
        if seen.is_in_grid()
            && let Some(grid) = &mut self.grid
        {
            grid.relocate(handle, at);
        }
    }

    /// The last position stays, for the views that the entity anchored.
    pub(super) fn remove(&mut self, handle: Handle, position: Option<[f32; 3]>) {
        let at = self.project(position);
        let seen = self.touch(handle);
        let was_in_grid = seen.is_in_grid();
        (seen.at, seen.flags) = (at, seen.flags | Seen::GONE);
        if let Some(grid) = self.grid.as_mut().filter(|_| was_in_grid) {
            grid.remove(handle);
        }
        self.any_deleted = true;
    }

    pub(super) fn arrived(&mut self, handle: Handle) {
        let seen = *self.touch(handle);
        if seen.has(Seen::GLOBAL) {
            self.global_arrivals.push(handle);
        } else if let Some(grid) = self.grid.as_mut().filter(|_| seen.is_in_grid()) {
            grid.renew(handle);
        }
        self.arrivals.push(handle);
    }

    #[inline]
    pub(super) fn set_record(&mut self, handle: Handle, record: &[u8]) {
        let start = self.long_records.len() as u64;
        let seen = self.touch(handle);
        if let Some(inline) = seen.record.get_mut(..record.len()) {
            inline.copy_from_slice(record);
            seen.len = record.len() as u8;
        } else {
            seen.record[..8].copy_from_slice(&start.to_le_bytes());
            seen.record[8..12].copy_from_slice(&(record.len() as u32).to_le_bytes());
            seen.flags |= Seen::LONG;
            self.long_records.extend_from_slice(record);
        }
    }

    /// Takes the first `len` bytes of `record`, from its lowest on.
    #[inline]
    pub(super) fn set_short_record(&mut self, handle: Handle, (record, len): (u128, u8)) {
        let seen = self.touch(handle);
        seen.record.copy_from_slice(&record.to_le_bytes()[..Seen::INLINE]);
        seen.len = len;
    }

    /// Empty if nothing changed for everyone.
    #[inline]
    pub(super) fn record<'a>(&'a self, seen: &'a Seen) -> &'a [u8] {
        if !seen.has(Seen::LONG) {
            return &seen.record[..seen.len.into()];
        }
        let start = u64::from_le_bytes(std::array::from_fn(|i| seen.record[i]));
        let len = u32::from_le_bytes(std::array::from_fn(|i| seen.record[8 + i]));
        &self.long_records[start as usize..][..len as usize]
    }

    pub(super) fn extra(&mut self, handle: Handle) -> &mut Extra {
        self.touch(handle).flags |= Seen::EXTRA;
        self.extras.entry(handle).or_default()
    }
}
