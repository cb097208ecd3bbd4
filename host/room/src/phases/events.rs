//! The phase of a tick that takes in what came from outside.

use tickhost_schema::{
    Command as Declared, CommandId, EntityId, ErrorCode, Floats, Hook, Reader, Result, SessionId, Value,
};
use tickhost_wire::{Close, CloseCode, Command, Hello};

use super::{Attempt, Step, fault};
use crate::world::{Standing, brief};
use crate::{Admission, Event, Failure, HookResult, Level, World};

/// A command that fits the present schema.
struct Checked {
    id: CommandId,
    /// Whose it is, and that module's id for it.
    module: usize,
    own: CommandId,
    target: EntityId,
    payload: Value,
    awaits_reply: bool,
}

impl Attempt<'_> {
    pub(super) fn event(&mut self, event: &Event) -> Step {
        let standing = self.world.sessions.get(&event.session()).map(|session| session.standing);
        match (event, standing) {
            (Event::Answer(ticket, outcome), _) => self.world.note_outcome(*ticket, outcome),
            (Event::Edit(id, fields), _) => self.world.edit(*id, fields),
            (Event::Letter(delivery), _) => self.letter(delivery)?,
            (Event::Arrive(session, delivery), _) => self.arrive(*session, delivery)?,
            (Event::Connect(session, hello), None) => self.connect(*session, hello)?,
            (Event::Command(session, command), Some(Standing::Joined)) => {
                if self.world.take_sequence(*session, command.sequence) {
                    self.command(*session, command, command.sequence)?;
                }
            }
            (Event::Input(session, input), Some(Standing::Joined)) => {
                if self.world.take_input(*session, input.sequence) {
                    self.command(*session, input, 0)?;
                }
            }
            (Event::Message(session, sequence, bytes), Some(Standing::Joined)) => {
                if self.world.take_sequence(*session, *sequence) {
                    self.each(Hook::OnMessage, "on-message", |game, world| {
                        game.on_message(world, *session, bytes)
                    })?;
                }
            }
            (Event::Datagram(session, bytes), Some(Standing::Joined)) => {
                self.each(Hook::OnDatagram, "on-datagram", |game, world| {
                    game.on_datagram(world, *session, bytes)
                })?;
            }
            (Event::Resume(session, resume), Some(Standing::Joined)) => {
                if self.world.come_back(*session, resume) {
                    self.each(Hook::OnBack, "on-back", |game, world| game.on_back(world, *session))?;
                }
            }
            (Event::Away(session, close), Some(_)) => {
                if self.world.go_away(*session, close) {
                    self.each(Hook::OnAway, "on-away", |game, world| game.on_away(world, *session))?;
                }
            }
            (Event::Disconnect(session, close), Some(_)) => self.world.begin_ending(*session, close.clone()),
            (Event::Send(..), Some(_)) | (Event::Resume(..), None) => without_game(self.world, event, ""),
            (Event::Connect(..), Some(_)) | (_, None) => {}
            (_, Some(_)) => {
                let close = Close::new(CloseCode::MALFORMED, "a message came before the welcome");
                self.world.begin_ending(event.session(), close);
            }
        }
        self.settle()
    }

    pub(super) fn connect(&mut self, id: SessionId, hello: &Hello) -> Step {
        let max_sessions = self.world.limits.max_sessions;
        let refusal = if id == SessionId::NONE || id.0 > EntityId::MAX.0 {
            Close::new(CloseCode::REFUSED, "a session's id must be from 1 to 2^53 - 1")
        } else if self.world.listing().locked {
            Close::new(CloseCode::FULL, "the room is locked")
        } else if self.world.sessions.len() >= max_sessions {
            Close::new(CloseCode::FULL, format!("the room is full: max_sessions is {max_sessions}"))
        } else {
            let savepoint = self.world.savepoint();
            self.world.open_session(id, hello);
            let asks = self.schema.wants(Hook::OnConnect);
            match if asks {
                self.call(0, |game, world| game.on_connect(world, id))
            } else {
                Ok(Admission::Admit)
            } {
                Ok(admission) => {
                    self.world.release(savepoint);
                    let held = Standing::Held(self.world.time());
                    self.world.edit_session(id, |session| {
                        if session.standing == Standing::Connecting {
                            session.standing =
                                if admission == Admission::Hold { held } else { Standing::Joined };
                        }
                    });
                    return (1..self.scopes.len()).try_for_each(|module| self.introduce(module, id));
                }
                Err(Failure::Error(error)) => {
                    self.world.roll_back_to(savepoint);
                    Close::new(CloseCode::REFUSED, brief(&error.message))
                }
                Err(trap) => return Err(fault(0, "on-connect")(trap)),
            }
        };
        self.world.outbox.closed.push((id, refusal));
        Ok(())
    }

    /// A mod hears of a session that the game has let in or held, and has no say in that.
    fn introduce(&mut self, module: usize, id: SessionId) -> Step {
        if !self.wants(module, Hook::OnConnect) {
            return Ok(());
        }
        self.settle()?;
        if !self.world.sessions.contains_key(&id) {
            return Ok(());
        }
        let savepoint = self.world.savepoint();
        let greeted = self.call(module, |game, world| {
            game.on_connect(world, id).inspect_err(|failure| {
                if let Failure::Error(error) = failure {
                    world.log(Level::Error, &format!("on-connect failed: {error}"));
                }
            })
        });
        match greeted {
            Ok(_) => self.world.release(savepoint),
            Err(Failure::Error(_)) => self.world.roll_back_to(savepoint),
            Err(trap) => return Err(fault(module, "on-connect")(trap)),
        }
        self.settle().map_err(|fault| fault.or_by(module))
    }

    /// `sequence` is what an answer names.
    fn command(&mut self, session: SessionId, command: &Command, sequence: u64) -> Step {
        self.world.note_seen(session, command.seen);
        let checked = match self.check_command(session, command, sequence) {
            Ok(Some(checked)) => checked,
            Ok(None) => return Ok(()),
            Err(error) => {
                self.world.reject(session, sequence, &error);
                return Ok(());
            }
        };
        let (savepoint, module) = (self.world.savepoint(), checked.module);
        match self.try_command(session, sequence, checked) {
            Ok(()) => self.world.release(savepoint),
            Err(Failure::Error(error)) => {
                self.world.roll_back_to(savepoint);
                self.world.reject(session, sequence, &error);
            }
            Err(trap) => return Err(fault(module, "on-command")(trap)),
        }
        self.settle().map_err(|fault| fault.or_by(module))
    }

    /// None for an input that is one too many.
    fn check_command(
        &mut self,
        session: SessionId,
        command: &Command,
        sequence: u64,
    ) -> Result<Option<Checked>> {
        let (id, payload, awaits_reply) =
            self.world.generations.current_form(command, self.world.limits.max_value_bytes)?;
        let (declared, (module, own)) =
            (self.schema.command(id)?, self.owner_of(id.0, |scope| &scope.commands));
        if !self.plays(module) {
            return Err(
                ErrorCode::FAILED.because(format!("the mod {} has failed", self.scopes[module].schema.name))
            );
        }
        let payload = declared.way().check(payload.len()).and_then(|()| checked_payload(declared, &payload));
        let payload = payload.map_err(|error| error.at(&declared.name))?;
        let target = self.target(session, declared, command.target)?;
        if declared.input && !self.world.pay_for_input(session, target) {
            let error = ErrorCode::QUOTA
                .because(format!("{} is an input, so it may come once a tick", declared.name));
            return if sequence == 0 { Ok(None) } else { Err(error) };
        }
        Ok(Some(Checked {
            id,
            module,
            own: CommandId(own),
            target,
            payload,
            awaits_reply: awaits_reply && sequence != 0,
        }))
    }

    fn try_command(&mut self, session: SessionId, sequence: u64, checked: Checked) -> HookResult {
        let Checked { id, module, own, target, payload, awaits_reply } = checked;
        self.call(module, |game, world| {
            let reply = game.on_command(world, session, own, target, payload)?;
            if !awaits_reply {
                return Ok(());
            }
            let schema = world.schema().clone();
            let declared = schema.command(id)?;
            let Some(ty) = &declared.reply else { return Ok(()) };
            let reply = reply.ok_or_else(|| ErrorCode::WRONG_TYPE.because("there is none"));
            reply.and_then(|reply| world.reply(session, sequence, ty, &reply)).map_err(|error| {
                let error = error.at(format_args!("the game's reply to {} is wrong", declared.name));
                world.log(Level::Error, &error.message);
                error.into()
            })
        })
    }

    /// The errors don't say whether an entity of someone else exists.
    fn target(&self, session: SessionId, declared: &Declared, wanted: EntityId) -> Result<EntityId> {
        let Some(name) = &declared.target else {
            let error = || ErrorCode::INVALID.because(format!("{} takes no target", declared.name));
            return if wanted == EntityId::NONE { Ok(wanted) } else { Err(error()) };
        };
        let kind = self.schema.kind_id(name)?;
        let fits =
            |id: &EntityId| self.world.kind_of(*id) == Some(kind) && self.world.owner(*id) == Ok(session);
        if wanted == EntityId::NONE {
            let first = self.world.registry.owned_by(session).find(fits);
            return first.ok_or_else(|| ErrorCode::NOT_FOUND.because(format!("you own no {name}")));
        }
        Some(wanted)
            .filter(fits)
            .ok_or_else(|| ErrorCode::DENIED.because(format!("you own no {name} with id {wanted}")))
    }
}

fn checked_payload(declared: &Declared, bytes: &[u8]) -> Result<Value> {
    let (mut reader, mut checked) = (Reader::new(bytes), Vec::with_capacity(bytes.len()));
    declared.ty.copy(&mut reader, Floats::Finite, &mut checked)?;
    reader.finish()?;
    Ok(declared.ty.shallow(&checked))
}

/// Deals with an event that the game can't be asked about, for the given reason.
pub(crate) fn without_game(world: &mut World, event: &Event, why: &str) {
    match event {
        Event::Connect(session, _) => {
            world.outbox.closed.push((*session, Close::new(CloseCode::GAME_FAILED, why)))
        }
        Event::Command(session, command) => {
            if world.sessions.get(session).is_some_and(|session| session.standing == Standing::Joined)
                && world.take_sequence(*session, command.sequence)
            {
                world.reject(*session, command.sequence, &ErrorCode::FAILED.because(why));
            }
        }
        Event::Input(session, input) => _ = world.take_input(*session, input.sequence),
        Event::Message(session, sequence, _) => _ = world.take_sequence(*session, *sequence),
        Event::Datagram(..) => {}
        Event::Edit(id, fields) => world.edit(*id, fields),
        Event::Answer(ticket, outcome) => world.note_outcome(*ticket, outcome),
        Event::Letter(delivery) => world.reply_to(delivery, Err(ErrorCode::FAILED.because(why))),
        Event::Arrive(session, delivery) => {
            world.outbox.closed.push((*session, Close::new(CloseCode::GAME_FAILED, why)));
            world.reply_to(delivery, Err(ErrorCode::FAILED.because(why)));
        }
        Event::Away(session, close) => _ = world.go_away(*session, close),
        Event::Resume(session, resume) if world.sessions.contains_key(session) => {
            _ = world.come_back(*session, resume)
        }
        Event::Resume(session, _) if world.outbox.closed.iter().any(|(closed, _)| closed == session) => {}
        Event::Resume(session, _) => {
            world.outbox.closed.push((*session, Close::new(CloseCode::GONE, "the session has ended")))
        }
        Event::Send(session, bytes) => {
            if let Err(error) = world.send_raw(*session, bytes) {
                world.log(Level::Warning, &format!("the embedder's message wasn't sent: {error}"));
            }
        }
        Event::Disconnect(session, close) => world.begin_ending(*session, close.clone()),
    }
    if world.sessions.get(&event.session()).is_some_and(|session| session.ending.is_some()) {
        world.finish_ending(event.session());
        world.pending = Default::default();
    }
}
