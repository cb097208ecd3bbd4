//! Commands and events that were on their way when the schema changed.

use super::{Conversion, Notes, pair};
use crate::{CommandId, Error, ErrorCode, EventId, Result, Schema};

/// Rewrites the commands and events of one schema for another. It refuses those that would lose anything.
#[derive(Clone, Debug)]
pub struct Translation {
    /// By old id.
    commands: Vec<Result<Route>>,
    events: Vec<Option<(EventId, Conversion)>>,
}

#[derive(Clone, Debug)]
struct Route {
    command: CommandId,
    payload: Conversion,
    awaits_reply: bool,
}

impl Translation {
    pub fn between(old: &Schema, new: &Schema) -> Self {
        let (kinds, commands) = (pair(&old.kinds, &new.kinds), pair(&old.commands, &new.commands));
        let route = |(index, was): (usize, &crate::Command)| {
            let refusal =
                |why| ErrorCode::INVALID.because(format!("the game was updated, and {} {why}", was.name));
            let id =
                commands.iter().position(|&from| from == Some(index)).ok_or_else(|| refusal("is gone"))?;
            let is = &new.commands[id];
            let target = is.target.as_deref().and_then(|name| new.kind_id(name).ok());
            let target = target.map(|kind| kinds[kind.0 as usize].map(|kind| &old.kinds[kind].name));
            if target != was.target.as_ref().map(Some) {
                return Err(refusal("has another target"));
            }
            if was.reply.as_ref().is_some_and(|was| !is.reply.as_ref().is_some_and(|is| is.is_like(was))) {
                return Err(refusal("has another reply"));
            }
            let payload = Conversion::lossless(&was.ty, &is.ty).ok_or_else(|| refusal("has another type"))?;
            Ok(Route { command: CommandId(id as u32), payload, awaits_reply: was.reply.is_some() })
        };
        let mut events = vec![None; old.events.len()];
        for (id, from) in (0..).zip(pair(&old.events, &new.events)).filter_map(|(id, from)| Some((id, from?)))
        {
            let payload = Conversion::lossless(&old.events[from].ty, &new.events[id as usize].ty);
            events[from] = payload.map(|payload| (EventId(id), payload));
        }
        Self { commands: old.commands.iter().enumerate().map(route).collect(), events }
    }

    /// The new id and payload, and whether the sender waits for a reply.
    pub fn command(
        &self,
        id: CommandId,
        payload: &[u8],
        max_bytes: usize,
    ) -> Result<(CommandId, Vec<u8>, bool)> {
        let unknown = || ErrorCode::UNDECLARED.because(format!("the game had no command number {id}"));
        let route = self.commands.get(id.0 as usize).ok_or_else(unknown)?.as_ref().map_err(Error::clone)?;
        Ok((route.command, route.payload.apply(payload, None, max_bytes)?, route.awaits_reply))
    }

    pub fn event(&self, id: EventId, payload: &[u8], max_bytes: usize) -> Option<(EventId, Vec<u8>)> {
        let (id, conversion) = self.events.get(id.0 as usize)?.as_ref()?;
        Some((*id, conversion.apply(payload, None, max_bytes).ok()?))
    }
}

impl Notes {
    /// Nothing of these is stored, so no change to them is a loss.
    pub(super) fn messages(&mut self, old: &Schema, new: &Schema) {
        let (first, name_reused) = (self.changes.len(), self.name_reused);
        let translation = Translation::between(old, new);
        for (is, from) in new.commands.iter().zip(self.pair("command ", &old.commands, &new.commands)) {
            let place = format!("command {}", is.name);
            match from.map(|from| &translation.commands[from]) {
                Some(Err(_)) => self.note(&place, "changed, so those on their way are refused"),
                Some(Ok(route)) if !route.payload.keeps() => {
                    self.note(&place, "changed, and those on their way are translated");
                }
                _ => {}
            }
        }
        for (is, from) in new.events.iter().zip(self.pair("event ", &old.events, &new.events)) {
            if from.is_some_and(|from| !old.events[from].ty.is_like(&is.ty)) {
                self.note(&format!("event {}", is.name), "changed");
            }
        }
        self.changes[first..].iter_mut().for_each(|change| change.lossy = false);
        self.name_reused = name_reused;
    }
}
