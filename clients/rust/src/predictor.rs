//! One's own entity, ahead of the server by the inputs that are on their way.

use std::collections::VecDeque;

use tickhost_schema::Value;
use tickhost_wire::{Entity, Mirror};

use crate::{Client, ClientError};

/// After a longer hitch of the program, the rest is skipped.
const MAX_INPUTS_AT_ONCE: f64 = 4.0;
const MAX_PENDING_SECONDS: f64 = 2.0;

/// Sends an `input` command once a tick, and replays on the server's state those that it hasn't had yet.
#[derive(Debug)]
pub struct Predictor {
    command: String,
    pending: VecDeque<(u64, Value)>,
    /// How much of the next tick has passed.
    fraction: f64,
    /// [`Mirror::moves`] in the room that `pending` went to.
    moves: u64,
}

impl Predictor {
    pub fn new(command: impl Into<String>) -> Self {
        Self { command: command.into(), pending: VecDeque::new(), fraction: 0.0, moves: 0 }
    }

    /// Call this for each picture, with the seconds since the last. It sends `input` for each tick that has passed.
    pub async fn advance(
        &mut self,
        client: &mut Client,
        seconds: f64,
        input: &Value,
    ) -> Result<(), ClientError> {
        let seconds_per_tick = client.mirror().seconds_per_tick();
        let moves = client.mirror().moves();
        if self.moves != moves {
            (self.pending, self.fraction, self.moves) = (VecDeque::new(), 0.0, moves);
        }
        // A move may lead to a game that has no such input.
        let is_idle = moves > 0 && client.mirror().schema().command_id(&self.command).is_err();
        self.fraction = if client.is_away() || is_idle {
            0.0
        } else {
            (self.fraction + seconds / seconds_per_tick).min(MAX_INPUTS_AT_ONCE)
        };
        while self.fraction >= 1.0 {
            self.fraction -= 1.0;
            self.pending.push_back((client.send(&self.command, input).await?, input.clone()));
        }
        self.pending.retain(|(number, _)| *number > client.mirror().acknowledged_input());
        self.pending.drain(
            ..self.pending.len().saturating_sub((MAX_PENDING_SECONDS / seconds_per_tick).ceil() as usize),
        );
        Ok(())
    }

    /// The state that `read` takes from the command's target, after a `step` for each pending input and a part of one for
    /// the present `input`. `step` must do what the game's handler does. None while the session has no such entity.
    pub fn predict<S>(
        &self,
        mirror: &Mirror,
        input: &Value,
        read: impl FnOnce(&Entity) -> S,
        mut step: impl FnMut(&mut S, &Value, f32),
    ) -> Option<S> {
        let kind = mirror.schema().commands.iter().find(|it| it.name == self.command)?.target.as_ref()?;
        let (mut state, dt) =
            (read(mirror.owned().find(|entity| entity.kind().name == *kind)?), mirror.seconds_per_tick());
        if self.moves != mirror.moves() {
            return Some(state);
        }
        let pending = self.pending.iter().filter(|(number, _)| *number > mirror.acknowledged_input());
        pending.for_each(|(_, input)| step(&mut state, input, dt as f32));
        if self.fraction > 0.0 {
            step(&mut state, input, (dt * self.fraction) as f32);
        }
        Some(state)
    }
}
