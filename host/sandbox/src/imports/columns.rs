//! `columns`.

use tickhost_room::Cells;
use tickhost_schema::mods::Verb;

use super::Answer;
use crate::bindings::host::columns::{self, Cells as Flat, Staleness};
use crate::instance::Host;

impl columns::Host for Host {
    fn rows(&mut self, kind: u32) -> Answer<u32> {
        Ok(self.world.rows(self.kind_id(kind, Verb::Read)?)?)
    }

    fn ids(&mut self, kind: u32, start: u32, count: u32) -> Answer<Vec<u64>> {
        Ok(self.world.ids(self.kind_id(kind, Verb::Read)?, start, count)?.map(|id| id.0).collect())
    }

    fn read(&mut self, kind: u32, field: u32, start: u32, count: u32) -> Answer<Flat> {
        let (kind, field) = self.field_id(kind, field, Verb::Read)?;
        Ok(match self.world.read_column(kind, field, start, count)? {
            Cells::F32(list) => Flat::F32s(list.into_owned()),
            Cells::F64(list) => Flat::F64s(list.into_owned()),
            Cells::U32(list) => Flat::U32s(list.into_owned()),
            Cells::I32(list) => Flat::S32s(list.into_owned()),
            Cells::U64(list) => Flat::U64s(list.into_owned()),
            Cells::I64(list) => Flat::S64s(list.into_owned()),
            Cells::Encoded(list) => Flat::Encoded(list.into_owned()),
        })
    }

    fn write(&mut self, kind: u32, field: u32, start: u32, cells: Flat) -> Answer<u64> {
        let cells = match cells {
            Flat::F32s(list) => Cells::F32(list.into()),
            Flat::F64s(list) => Cells::F64(list.into()),
            Flat::U32s(list) => Cells::U32(list.into()),
            Flat::S32s(list) => Cells::I32(list.into()),
            Flat::U64s(list) => Cells::U64(list.into()),
            Flat::S64s(list) => Cells::I64(list.into()),
            Flat::Encoded(list) => Cells::Encoded(list.into()),
        };
        let (kind, field) = self.field_id(kind, field, Verb::Write)?;
        Ok(self.world.write_column(kind, field, start, &cells)?)
    }

    fn stale(&mut self, kind: u32, since: u64) -> Answer<Staleness> {
        let kind = self.kind_id(kind, Verb::Read)?;
        let mut stale = self.world.stale(kind, since)?;
        if let Some(used) = self.borrowed(kind) {
            stale.ranges.retain_mut(|[field, ..]| {
                let own = used.fields.iter().position(|(id, _)| id.0 == *field);
                own.map(|own| *field = own as u32).is_some() || *field == tickhost_room::Staleness::IDS
            });
        }
        Ok(Staleness { version: stale.version, rows: stale.rows, ranges: stale.ranges.into_flattened() })
    }
}
