//! The schemas that a room had lately, since a command may have been encoded under any of them.

use std::borrow::Cow;
use std::sync::Arc;

use tickhost_schema::migration::Translation;
use tickhost_schema::{CommandId, ErrorCode, Result, Schema};
use tickhost_wire::Command;

const MAX_EARLIER: usize = 8;

#[derive(Clone, Default)]
pub(crate) struct Generations {
    changes: u32,
    /// The latest first, each with its translation to the present schema.
    earlier: Vec<Arc<(Arc<Schema>, Translation)>>,
}

impl Generations {
    pub fn current(&self) -> u32 {
        self.changes + 1
    }

    /// What they are once `new` has replaced `present`.
    pub fn followed_by(&self, present: &Arc<Schema>, new: &Schema) -> Self {
        let schemas = [present].into_iter().chain(self.earlier.iter().map(|earlier| &earlier.0));
        let earlier =
            schemas.take(MAX_EARLIER).map(|old| (old.clone(), Translation::between(old, new)).into());
        Self { changes: self.changes + 1, earlier: earlier.collect() }
    }

    pub fn latest(&self) -> Option<&Translation> {
        Some(&self.earlier.first()?.1)
    }

    /// The command's id and payload under the present schema, and whether its sender can take a reply.
    pub fn current_form<'a>(
        &self,
        command: &'a Command,
        max_bytes: usize,
    ) -> Result<(CommandId, Cow<'a, [u8]>, bool)> {
        if command.generation == self.current() {
            return Ok((command.command, command.payload.as_slice().into(), true));
        }
        let earlier =
            self.changes.checked_sub(command.generation).and_then(|age| self.earlier.get(age as usize));
        let earlier = earlier.ok_or_else(|| {
            let message =
                format!("the schema's generation is {}, not {}", self.current(), command.generation);
            ErrorCode::INVALID.because(message)
        })?;
        let (id, payload, awaits_reply) = earlier.1.command(command.command, &command.payload, max_bytes)?;
        Ok((id, payload.into(), awaits_reply))
    }
}
