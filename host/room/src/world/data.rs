//! Named values that belong to the room.

use tickhost_schema::{DataId, Result, SyncMode, Value};

use super::World;
use super::journal::Undo;
use crate::config::within;

impl World {
    pub fn datum(&self, id: DataId) -> Result<Value> {
        Ok(self.schema.datum(id)?.ty.shallow(&self.data[id.0 as usize]))
    }

    pub fn set_datum(&mut self, id: DataId, value: &Value) -> Result<()> {
        let declared = self.schema.datum(id)?;
        let new = declared.ty.encoded(value).map_err(|error| error.at(&declared.name))?;
        let old = self.data[id.0 as usize].clone();
        if *old != *new {
            self.value_fits(new.len()).map_err(|error| error.at(&declared.name))?;
            if new.len() > old.len() && declared.sync != SyncMode::Never {
                self.mod_may_publish(new.len() - old.len())?;
                let public =
                    self.schema.data.iter().zip(&self.data).filter(|(d, _)| d.sync != SyncMode::Never);
                let bytes = public.map(|(_, blob)| blob.len()).sum::<usize>() + new.len() - old.len();
                within(bytes, self.limits.max_section_bytes, "max_section_bytes")
                    .map_err(|error| error.at("there is too much world data for clients"))?;
            }
            self.afford(old.len())?;
            self.counters.state_bytes = self.state_after(new.len(), old.len())?;
            self.data[id.0 as usize] = new.into();
            self.journal.push(Undo::Datum(id, old));
        }
        Ok(())
    }
}
