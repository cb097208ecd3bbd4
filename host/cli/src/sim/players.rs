//! The script's players. Each has a mirror, as a real client does.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::PathBuf;

use anyhow::{Context, Result};
use tickhost::requests::{Delivery, Outgoing};
use tickhost::schema::{EntityId, SessionId, Value};
use tickhost::wire::{ClientMessage, Close, CloseCode, Mirror, MirrorError, Update};
use tickhost::{Event, Room};

use super::script::{Action, Step, payload_of};
use super::transcript::Transcript;

pub struct Players {
    script: VecDeque<Step>,
    mirrors: BTreeMap<SessionId, Mirror>,
    /// Those that the script sends away. Only they get a key to resume with.
    leavers: BTreeSet<SessionId>,
    /// Where the script has each command that may still get an answer, and the command's name.
    places: BTreeMap<(SessionId, u64), (String, String)>,
    letters: u64,
    pub transcript: Transcript,
}

/// What the script does in one tick.
#[derive(Default)]
pub struct Turn {
    pub events: Vec<Event>,
    /// The line, and the game unless it is the same one.
    pub swap: Option<(String, Option<PathBuf>)>,
}

impl Players {
    pub fn new(script: Vec<Step>, transcript: Transcript) -> Self {
        let leavers =
            script.iter().filter(|step| matches!(step.action, Action::Away)).map(|step| step.session);
        let (leavers, mirrors, places) = (leavers.collect(), BTreeMap::new(), BTreeMap::new());
        Self { script: script.into(), mirrors, leavers, places, letters: 0, transcript }
    }

    pub fn act(&mut self, tick: u64) -> Result<Turn> {
        let mut turn = Turn::default();
        while let Some(Step { place, session, action, .. }) =
            self.script.pop_front_if(|step| step.tick == tick)
        {
            let event = match action {
                Action::Swap(game) => {
                    turn.swap = Some((place, game));
                    continue;
                }
                Action::Letter(letter) => {
                    self.letters += 1;
                    Ok(Event::Letter(
                        Delivery { number: self.letters, sender: String::new(), letter: letter.into() }
                            .into(),
                    ))
                }
                Action::Connect(mut hello) => {
                    hello.key = self.leavers.contains(&session).then_some([0; 16]);
                    Ok(Event::Connect(session, hello))
                }
                Action::Disconnect => Ok(Event::Disconnect(session, Close::new(CloseCode::LEFT, ""))),
                Action::Away => Ok(Event::Away(session, Close::new(CloseCode::LOST, ""))),
                Action::Back => self.mirror(session).and_then(|mirror| {
                    let resume = mirror.resume().context("it isn't away, or the game has no grace period")?;
                    Ok(Event::Resume(session, resume.into()))
                }),
                Action::Message(bytes) => self.mirror(session).map(|_| Event::Message(session, 0, bytes)),
                Action::Datagram(bytes) => self.mirror(session).map(|_| Event::Datagram(session, bytes)),
                Action::Command { name, target, payload } => self
                    .mirror(session)
                    .and_then(|mirror| payload_of(&name, payload.as_ref(), mirror.schema()))
                    .and_then(|payload| self.command(session, name, target, &payload, &place)),
            };
            turn.events.push(event.context(place)?);
        }
        Ok(turn)
    }

    fn mirror(&mut self, session: SessionId) -> Result<&mut Mirror> {
        let absent =
            || format!("session {session} isn't in the room; it can act from the tick after it joins");
        self.mirrors.get_mut(&session).with_context(absent)
    }

    fn command(
        &mut self,
        session: SessionId,
        name: String,
        target: EntityId,
        payload: &Value,
        place: &str,
    ) -> Result<Event> {
        let (sequence, message) = self.mirror(session)?.command(&name, target, payload)?;
        let (event, sequence) = match ClientMessage::decode(&message) {
            Ok(ClientMessage::Command(command)) => (Event::Command(session, command), sequence),
            Ok(ClientMessage::Inputs(mut inputs)) => (Event::Input(session, inputs.remove(0)), 0),
            other => unreachable!("a mirror encoded {other:?} as a command"),
        };
        self.places.insert((session, sequence), (place.into(), name));
        Ok(event)
    }

    /// Takes the tick's frames, and logs what the game refused.
    pub fn listen(&mut self, room: &mut Room) -> Result<()> {
        self.transcript.tick = room.world().tick();
        let mut result = Ok(());
        room.deliver(|session, message| {
            if result.is_ok() {
                result = self.hear(session, message);
            }
        });
        for (session, mirror) in self.leavers.iter().filter_map(|it| self.mirrors.get_key_value(it)) {
            _ = room.acknowledge(*session, mirror.receipt());
        }
        for (session, close @ Close { code, reason }) in &room.output().closed {
            self.mirrors.remove(session);
            self.transcript.close(*session, close);
            if *code != CloseCode::LEFT {
                tracing::warn!("session {session} was closed ({code}): {reason:?}");
            }
        }
        for outgoing in &room.output().outgoing {
            if let Outgoing::Reply(_, outcome) = outgoing {
                self.transcript.letter_reply(outcome);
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
            let (place, command) = match &update {
                Update::Answer { sequence, .. } => self.places.get(&(session, *sequence)),
                _ => None,
            }
            .map_or(("the script", ""), |(place, command)| (place, command));
            if let Update::Answer { result: Err(error), .. } = &update {
                tracing::warn!("{place}: the game refused the command: {:?}", error.message);
            }
            self.transcript.update(session, mirror.schema(), command, &update);
        }
        Ok(())
    }

    pub fn finish(self) -> Transcript {
        if let Some(Step { place, tick, .. }) = self.script.front() {
            tracing::warn!("{place}: the run ended before tick {tick}, so the rest of the script didn't run");
        }
        self.transcript
    }
}
