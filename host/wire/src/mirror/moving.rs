//! Leaving one room's mirror for another's.

use tickhost_schema::{DecodeError, ErrorCode};

use super::{Mirror, MirrorError, Update};
use crate::{Move, ServerMessage, Window};

impl Mirror {
    /// Starts from the first message of the room that a session was moved to.
    pub fn after_move(to: &Move, message: &[u8]) -> Result<Self, MirrorError> {
        let mut mirror = Self::new(message)?;
        match ServerMessage::decode(message)? {
            ServerMessage::Welcome(welcome) if welcome.session == to.session && welcome.resumed.is_some() => {
                (mirror.receipt.batches, mirror.moves) = (Window::up_to(welcome.batches), 1);
                Ok(mirror)
            }
            _ => {
                let cause = format!("the welcome after a move doesn't resume session {}", to.session);
                Err(DecodeError::new(cause).into())
            }
        }
    }

    /// Call this when the session is moved: it answers each command that awaits a reply with an error.
    pub fn give_up_replies(&mut self) -> Vec<Update> {
        let error = ErrorCode::FAILED.because("the session moved to another room before the reply came");
        let answer = |(sequence, _)| Update::Answer { sequence, result: Err(error.clone()) };
        self.outgoing.awaited.drain(..).map(answer).collect()
    }

    /// Becomes [`Mirror::after_move`], and says so after removing each entity.
    pub fn follow(&mut self, to: Move, message: &[u8]) -> Result<Vec<Update>, MirrorError> {
        let fresh = Self { moves: self.moves + 1, ..Self::after_move(&to, message)? };
        let mut updates = std::mem::replace(self, fresh).vacate();
        updates.push(Update::Moved(to));
        Ok(updates)
    }

    /// How often the session has arrived in another room. Ids and numbers from before mean nothing there.
    pub fn moves(&self) -> u64 {
        self.moves
    }
}
