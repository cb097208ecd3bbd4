//! Named values that belong to the room.

use tickhost_schema::{DataId, Result, Value};

use super::World;
use super::journal::Undo;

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
            self.afford(old.len())?;
            self.counters.state_bytes = self.state_after(new.len(), old.len())?;
            self.data[id.0 as usize] = new.into();
            self.journal.push(Undo::Datum(id, old));
        }
        Ok(())
    }
}
