//! What `sim` and `replay` say about a room.

use anyhow::Result;
use serde_json::{Value as Json, json};
use tickhost::{Room, TickOutput};

use crate::output;

pub struct Report(Json);

impl Report {
    pub fn of(room: &Room, with_world: bool) -> Result<Self> {
        let world = room.world();
        let hash = format!("{:016x}", world.hash());
        let report = Self(json!({"ticks": world.tick(), "entities": world.entity_count(), "hash": hash}));
        Ok(if with_world {
            report.with("world", serde_json::to_value(room.snapshot().to_json())?)
        } else {
            report
        })
    }

    pub fn with(mut self, key: &str, value: impl Into<Json>) -> Self {
        self.0[key] = value.into();
        self
    }

    /// Without `json`, the world and the messages go first, and then one line that ends in `remark`.
    pub fn print(self, json: bool, remark: &str) -> Result<()> {
        let report = &self.0;
        if json {
            return output::print(report);
        }
        report.get("world").into_iter().try_for_each(|world| output::print(format_args!("{world:#}")))?;
        report["messages"].as_array().into_iter().flatten().try_for_each(output::print)?;
        let (ticks, entities, hash) =
            (&report["ticks"], &report["entities"], report["hash"].as_str().unwrap_or(""));
        output::print(format_args!("{ticks} ticks, {entities} entities, hash {hash}{remark}"))
    }
}

pub fn log_tick(output: &TickOutput) {
    output.logs.iter().for_each(tickhost::log_line);
    for trap in &output.traps {
        tracing::error!(target: "tickhost", "tick {} was rolled back: {trap}", output.tick);
    }
    for name in &output.switched_off {
        tracing::error!(target: "tickhost", "the mod {name} keeps failing, so it is switched off at tick {}", output.tick);
    }
}
