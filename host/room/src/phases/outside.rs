//! The hooks for what comes from beyond the room: letters, sessions that move in, and answers.

use tickhost_schema::{ErrorCode, Result, SessionId};
use tickhost_wire::CloseCode;

use super::{Attempt, Culprit, Step, blame, fault};
use crate::outside::{Answer, Delivery};
use crate::{Failure, Level};

/// The rest wait for the next tick.
const ANSWERS_PER_TICK: usize = 100;

impl Attempt<'_> {
    pub(super) fn letter(&mut self, delivery: &Delivery) -> Step {
        let savepoint = self.world.savepoint();
        let heard =
            self.world.unseal(&delivery.letter).and_then(|(id, payload)| match self.schema.letter(id)? {
                declared if declared.hears => Ok((id, payload)),
                declared => {
                    Err(ErrorCode::UNDECLARED.because(format!("the game doesn't hear {}", declared.name)))
                }
            });
        let outcome = heard.map_err(Failure::Error).and_then(|(id, payload)| {
            self.call(0, |game, world| {
                let reply = game.on_letter(world, id, &delivery.sender, payload)?;
                Ok(world.answer_with(id, reply)?)
            })
        });
        match outcome {
            Ok(answer) => {
                self.world.release(savepoint);
                self.world.reply_to(delivery, Ok(answer));
            }
            Err(Failure::Error(error)) => {
                self.world.roll_back_to(savepoint);
                if delivery.number == 0 {
                    self.world.log(Level::Warning, &format!("a letter to a topic was refused: {error}"));
                }
                self.world.reply_to(delivery, Err(error));
            }
            Err(trap) => return Err(fault(0, "on-letter")(trap)),
        }
        Ok(())
    }

    pub(super) fn arrive(&mut self, id: SessionId, delivery: &Delivery) -> Step {
        let mut outcome = self.check_arrival(id, delivery);
        if let (Ok(()), Some(hello)) = (&outcome, &delivery.letter.traveller) {
            let connected = self.connect(id, hello);
            self.world.arrival = None;
            connected?;
            let closed = self.world.outbox.closed.iter().rfind(|(closed, _)| *closed == id).map(|it| &it.1);
            match self.world.sessions.get(&id).map_or(closed, |session| session.ending.as_ref()) {
                None => self.world.await_client(id),
                // Unless `on-connect` was undone, it has taken what the session brought.
                Some(close) if [CloseCode::REFUSED, CloseCode::FULL].contains(&close.code) => {
                    let code =
                        if close.code == CloseCode::FULL { ErrorCode::QUOTA } else { ErrorCode::DENIED };
                    outcome = Err(code.because(&close.reason));
                }
                Some(_) => {}
            }
        } else if let Err(error) = &outcome {
            self.world
                .outbox
                .closed
                .push((id, tickhost_wire::Close::new(CloseCode::REFUSED, &error.message)));
        }
        self.world.reply_to(delivery, outcome.map(|()| Answer::of(id.0)));
        Ok(())
    }

    fn check_arrival(&mut self, id: SessionId, delivery: &Delivery) -> Result<()> {
        let hello = delivery.letter.traveller.as_ref().filter(|_| !self.world.sessions.contains_key(&id));
        let hello =
            hello.ok_or_else(|| ErrorCode::INVALID.because("no new session comes with the letter"))?;
        if self.world.grace().is_zero() {
            return Err(ErrorCode::DENIED.because("no session can move to a game whose grace_seconds is 0"));
        }
        if hello.user.is_none() && !self.schema.players.anonymous {
            return Err(ErrorCode::DENIED.because("this game needs a token"));
        }
        self.world.arrival = Some(self.world.unseal(&delivery.letter)?);
        Ok(())
    }

    pub(super) fn answers(&mut self) -> Step {
        let is_due = |handle: &u64| !self.culprits.contains(&Culprit::Answer(*handle));
        let due: Vec<_> = self.world.answered_requests().filter(is_due).take(ANSWERS_PER_TICK).collect();
        due.into_iter().try_for_each(|handle| self.answer(handle).map_err(blame(0, Culprit::Answer(handle))))
    }

    fn answer(&mut self, handle: u64) -> Step {
        let Some(waiting) = self.world.close_request(handle) else { return Ok(()) };
        match (&waiting.then, &waiting.outcome) {
            (Some((sort, context)), Some(outcome)) => {
                let context = self.schema.requests[sort.0 as usize].ty.shallow(context);
                self.hook(0, "on-answer", |game, world| {
                    game.on_answer(world, *sort, handle, context, outcome)
                })?;
            }
            (None, Some(Err(error))) => self.world.log(Level::Warning, &format!("a request failed: {error}")),
            _ => {}
        }
        self.world.see_off(&waiting);
        self.settle()
    }
}
