//! Finds what each `tick` changed, and sends it to the host.

use std::mem;
use std::ops::Range;

use crate::raw::columns;
use crate::value::Glance;
use crate::world::CALL_BYTES;
use crate::{Entity, Value};

/// Sending this many unchanged numbers costs about as much as one more call.
pub(super) const GAP_ROWS: usize = 64;

/// The rows in which one field changed since the last save.
#[derive(Default)]
pub struct FieldChanges {
    /// The run that the next change may extend. It is empty when there is none.
    open: Range<usize>,
    closed: Vec<Range<usize>>,
    /// The current row's encoded value, if it is too large for a glance.
    before: Vec<u8>,
    after: Vec<u8>,
}

impl FieldChanges {
    #[inline(always)]
    pub fn before<V: Value>(&mut self, value: &V) -> Option<Glance> {
        let glance = value.glance();
        if glance.is_none() {
            encode_over(&mut self.before, value);
        }
        glance
    }

    #[inline(always)]
    pub fn after<V: Value>(&mut self, row: usize, before: Option<Glance>, value: &V) {
        let changed = if before.is_some() { before != value.glance() } else { self.differs(value) };
        if changed {
            // Only numbers are sent along to bridge a gap: an untouched string never crosses.
            let gap = if V::FLAT { GAP_ROWS } else { 0 };
            if self.open.end == 0 || row > self.open.end + gap {
                self.start_run(row);
            }
            self.open.end = row + 1;
        }
    }

    #[inline(never)]
    fn differs<V: Value>(&mut self, value: &V) -> bool {
        encode_over(&mut self.after, value);
        self.before != self.after
    }

    #[cold]
    fn start_run(&mut self, row: usize) {
        let run = mem::replace(&mut self.open, row..row);
        if !run.is_empty() {
            self.closed.push(run);
        }
    }

    fn take_runs(&mut self) -> impl Iterator<Item = Range<usize>> {
        let open = mem::take(&mut self.open);
        self.closed.drain(..).chain((!open.is_empty()).then_some(open))
    }
}

#[inline(never)]
fn encode_over<V: Value>(bytes: &mut Vec<u8>, value: &V) {
    bytes.clear();
    value.encode(bytes);
}

/// How a copy of a table stands to the host's.
pub(super) struct Ledger {
    pub kind: u32,
    /// The copy has every change up to this version, but for the cells in `doubtful`.
    pub version: u64,
    /// Fields and rows to read again when the pass is over.
    pub doubtful: Vec<(u32, usize)>,
    /// The first refusal of this pass, and how many there were.
    pub refused: Option<(String, usize)>,
}

impl Ledger {
    pub fn save<T: Entity>(&mut self, rows: &[T], ids: &[u64], changes: &mut [FieldChanges]) {
        for (field, changes) in (0..).zip(changes) {
            for run in changes.take_runs() {
                self.write(rows, ids, field, run);
            }
        }
    }

    /// A run that is too large or is refused is halved, so that one bad value costs only its own cell.
    fn write<T: Entity>(&mut self, rows: &[T], ids: &[u64], field: u32, run: Range<usize>) {
        let cells = T::gather(&rows[run.clone()], field);
        if run.len() == 1 || cells.bytes() <= CALL_BYTES {
            match columns::write(self.kind, field, run.start as u32, &cells) {
                Ok(version) => return self.version = version,
                Err(error) if run.len() == 1 => {
                    return self.refuse::<T>(field, run.start, ids[run.start], &error.message);
                }
                Err(_) => {}
            }
        }
        drop(cells);
        let middle = run.start.midpoint(run.end);
        self.write(rows, ids, field, run.start..middle);
        self.write(rows, ids, field, middle..run.end);
    }

    #[cold]
    fn refuse<T: Entity>(&mut self, field: u32, row: usize, id: u64, reason: &str) {
        self.doubtful.push((field, row));
        if id != 0 {
            let (kind, field) = (T::KIND_NAME, T::FIELDS[field as usize]);
            let describe = || format!("{kind}::tick: `{field}` of entity {id} keeps its old value: {reason}");
            self.refused.get_or_insert_with(|| (describe(), 0)).1 += 1;
        }
    }
}
