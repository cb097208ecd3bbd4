//! A copy of a table that reads only what `stale` names, as an SDK keeps one between ticks.

use std::collections::BTreeMap;

use tickhost_room::{Staleness, World};
use tickhost_schema::{FieldId, KindId};

#[derive(Default)]
pub struct TableCopy {
    version: u64,
    /// By row and field.
    cells: BTreeMap<(u32, u32), String>,
}

impl TableCopy {
    /// Catches up, and then must equal the table.
    pub fn refresh(&mut self, world: &World, kind: KindId) {
        let read = |row: u32, field: u32| match field {
            Staleness::IDS => format!("{:?}", world.ids(kind, row, 1).unwrap().next()),
            _ => format!("{:?}", world.read_column(kind, FieldId(field), row, 1).unwrap()),
        };
        let stale = world.stale(kind, self.version).unwrap();
        self.version = stale.version;
        self.cells.split_off(&(stale.rows, 0));
        for [field, start, count] in stale.ranges {
            self.cells.extend((start..start + count).map(|row| ((row, field), read(row, field))));
        }
        let columns = world.schema().kind(kind).unwrap().fields.len() + 1;
        assert_eq!(self.cells.len(), world.rows(kind).unwrap() as usize * columns);
        for (&(row, field), cell) in &self.cells {
            assert_eq!(*cell, read(row, field), "`stale` left out row {row} of field {field}");
        }
    }
}
