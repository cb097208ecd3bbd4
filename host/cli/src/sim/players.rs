//! The script's players. Each has a mirror, as a real client does.

use std::collections::{BTreeMap, VecDeque};

use anyhow::{Context, Result};
use tickhost::schema::SessionId;
use tickhost::wire::{ClientMessage, Close, CloseCode, Mirror, MirrorError, Update};
use tickhost::{Event, Room};

use super::script::{Action, Step};

pub struct Players {
    script: VecDeque<Step>,
    mirrors: BTreeMap<SessionId, Mirror>,
    /// Where the script has each command that may still get an answer.
    places: BTreeMap<(SessionId, u64), String>,
}

impl Players {
    pub fn new(script: Vec<Step>) -> Self {
        Self { script: script.into(), mirrors: BTreeMap::new(), places: BTreeMap::new() }
    }

    pub fn act(&mut self, tick: u64) -> Result<Vec<Event>> {
        let mut events = Vec::new();
        while let Some(Step { place, session, action, .. }) =
            self.script.pop_front_if(|step| step.tick == tick)
        {
            let mirror = self.mirrors.get_mut(&session).with_context(|| {
                format!(
                    "{place}: session {session} isn't in the room; it can act from the tick after it joins"
                )
            });
            events.push(match action {
                Action::Connect(hello) => Event::Connect(session, (*hello).into()),
                Action::Disconnect => Event::Disconnect(session, Close::new(CloseCode::LEFT, "")),
                Action::Message(bytes) => mirror.map(|_| Event::Message(session, 0, bytes))?,
                Action::Command { name, target, payload } => {
                    let (sequence, message) =
                        mirror?.command(&name, target, &payload).context(place.clone())?;
                    let (event, sequence) = match ClientMessage::decode(&message) {
                        Ok(ClientMessage::Command(command)) => (Event::Command(session, command), sequence),
                        Ok(ClientMessage::Inputs(mut inputs)) => (Event::Input(session, inputs.remove(0)), 0),
                        other => unreachable!("a mirror encoded {other:?} as a command"),
                    };
                    self.places.insert((session, sequence), place);
                    event
                }
            });
        }
        Ok(events)
    }

    /// Takes the tick's frames, and logs what the game refused.
    pub fn listen(&mut self, room: &mut Room) -> Result<()> {
        let mut result = Ok(());
        room.deliver(|session, message| {
            if result.is_ok() {
                result = self.hear(session, message);
            }
        });
        for (session, Close { code, reason }) in &room.output().closed {
            self.mirrors.remove(session);
            if *code != CloseCode::LEFT {
                tracing::warn!("session {session} was closed ({code}): {reason:?}");
            }
        }
        if !room.output().failed {
            self.places.clear();
        }
        Ok(result?)
    }

    fn hear(&mut self, session: SessionId, message: &[u8]) -> Result<(), MirrorError> {
        let Some(mirror) = self.mirrors.get_mut(&session) else {
            self.mirrors.insert(session, Mirror::new(message)?);
            return Ok(());
        };
        for update in mirror.apply(message)? {
            if let Update::Answer { sequence, result: Err(error) } = update {
                let place = self.places.get(&(session, sequence)).map_or("the script", String::as_str);
                tracing::warn!("{place}: the game refused the command: {:?}", error.message);
            }
        }
        Ok(())
    }

    pub fn finish(self) {
        if let Some(Step { place, tick, .. }) = self.script.front() {
            tracing::warn!("{place}: the run ended before tick {tick}, so the rest of the script didn't run");
        }
    }
}
