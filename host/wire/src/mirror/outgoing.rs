//! What a client sends: numbered, and kept for as long as it may have to be sent again.

use std::collections::VecDeque;

use tickhost_schema::{CommandId, EntityId, Error, ErrorCode, Lane, Type, Value};

use super::{Mirror, Update};
use crate::{ClientMessage, Command, MAX_DATAGRAM_BYTES, Resume, Welcome};

/// Sent all at once, they are within the server's default rates.
const MAX_KEPT: usize = 768;
const MAX_KEPT_BYTES: usize = 512 << 10;
const REPEATED_INPUTS: usize = 8;

#[derive(Clone, Debug, Default)]
pub(super) struct Outgoing {
    sequence: u64,
    /// Commands that declare a reply and have no answer yet, oldest first. Each has its reply's type,
    /// because the schema may change before the reply comes.
    pub awaited: VecDeque<(u64, Type)>,
    /// Those of them that were handled while the client was away. The next frame has their replies, or none will.
    overdue: Vec<u64>,
    kept: VecDeque<Kept>,
    kept_bytes: usize,
    resends: Vec<Vec<u8>>,

    /// The latest, oldest first.
    inputs: Vec<Command>,
    last_input: u64,
    pub acknowledged_input: u64,
    repeats_inputs: bool,
    seen: u64,
}

#[derive(Clone, Debug)]
struct Kept {
    sequence: u64,
    message: Vec<u8>,
    /// To encode it afresh.
    command: Option<(String, EntityId, Value)>,
    reply: Option<Type>,
}

impl Mirror {
    /// Encodes a command, and returns its number and the message to send on its [lane](Mirror::lane). The number is
    /// that of the input for an input, and 0 for another unreliable command.
    ///
    /// A `target` of [`EntityId::NONE`] stands for the session's first entity of the command's kind.
    pub fn command(&mut self, name: &str, target: EntityId, value: &Value) -> Result<(u64, Vec<u8>), Error> {
        let mut command = self.encode(name, target, value)?;
        let (declared, out) = (self.schema.command(command.command)?, &mut self.outgoing);
        command.seen = out.seen;
        if declared.input {
            return Ok(out.input(command));
        }
        if declared.lane == Lane::Unreliable {
            return Ok((0, command.encode()));
        }
        out.sequence += 1;
        command.sequence = out.sequence;
        out.awaited.extend(declared.reply.clone().map(|reply| (command.sequence, reply)));
        let message = command.encode();
        if self.resumable {
            out.keep(&message, Some((name.into(), target, value.clone())), declared.reply.clone());
        }
        Ok((command.sequence, message))
    }

    pub fn lane(&self, command: &str) -> Result<Lane, Error> {
        Ok(self.schema.command(self.schema.command_id(command)?)?.way())
    }

    /// Encodes bytes for `on-message` or, on the unreliable lane, for `on-datagram`.
    pub fn raw(&mut self, lane: Lane, bytes: &[u8]) -> Result<Vec<u8>, Error> {
        lane.check(bytes.len())?;
        if lane == Lane::Unreliable {
            return Ok(ClientMessage::Datagram(bytes.into()).encode());
        }
        self.outgoing.sequence += 1;
        let message = ClientMessage::Raw(self.outgoing.sequence, bytes.into()).encode();
        if self.resumable {
            self.outgoing.keep(&message, None, None);
        }
        Ok(message)
    }

    /// The tick that the player is looking at, which later commands tell the game.
    pub fn set_seen(&mut self, tick: f64) {
        self.outgoing.seen = (tick * 256.0).round() as u64;
    }

    /// Call this for a connection that may lose messages.
    pub fn set_repeats_inputs(&mut self, repeats: bool) {
        self.outgoing.repeats_inputs = repeats;
    }

    /// The number of the last input that its target's state takes in.
    pub fn acknowledged_input(&self) -> u64 {
        self.outgoing.acknowledged_input
    }

    /// For the hello of the next connection, if the session outlasts this one.
    pub fn resume(&self) -> Option<Resume> {
        let oldest = self.outgoing.kept.front().map_or(self.outgoing.sequence + 1, |kept| kept.sequence);
        let Self { session, life, tick, .. } = *self;
        self.resumable.then(|| Resume { session, life, tick, oldest, receipt: self.receipt.clone() })
    }

    /// After [`Update::Resumed`]: what to send on the ordered lane, before anything else.
    pub fn take_resends(&mut self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.outgoing.resends)
    }

    fn encode(&self, name: &str, target: EntityId, value: &Value) -> Result<Command, Error> {
        let command = self.schema.command_id(name)?;
        let declared = self.schema.command(command)?;
        let payload = declared.ty.encoded(value).map_err(|error| error.at(name))?;
        declared.way().check(payload.len()).map_err(|error| error.at(name))?;
        Ok(Command { sequence: 0, generation: self.generation, command, target, seen: 0, payload })
    }

    pub(super) fn prepare_resends(&mut self, Welcome { handled, resumed, .. }: &Welcome<'_>) {
        let (mut all, restored) =
            (std::mem::take(&mut self.outgoing.kept), resumed.is_some_and(|it| it.restored));
        let (generation, command, target) = (self.generation, CommandId(u32::MAX), EntityId::NONE);
        let unfit =
            |sequence| Command { sequence, generation, command, target, seen: 0, payload: Vec::new() };
        // What was sent since the hello may have pushed out messages that it offered.
        let oldest = all.front().map_or(self.outgoing.sequence + 1, |kept| kept.sequence);
        for sequence in (handled.floor().saturating_add(1)..oldest).rev().take(MAX_KEPT) {
            all.push_front(Kept { sequence, message: unfit(sequence).encode(), command: None, reply: None });
        }
        for kept in &mut all {
            if let Some((name, target, value)) = kept.command.as_ref().filter(|_| restored) {
                let fresh = self.encode(name, *target, value).unwrap_or(unfit(0));
                let fresh = Command { sequence: kept.sequence, ..fresh };
                kept.reply = self.schema.command(fresh.command).ok().and_then(|it| it.reply.clone());
                kept.message = fresh.encode();
            }
        }
        let out = &mut self.outgoing;
        let unhandled = || all.iter().filter(|kept| !handled.contains(kept.sequence));
        out.awaited.retain(|(sequence, _)| handled.contains(*sequence));
        out.overdue = out.awaited.iter().map(|awaited| awaited.0).collect();
        out.awaited.extend(unhandled().filter_map(|kept| Some((kept.sequence, kept.reply.clone()?))));
        out.resends = unhandled().map(|kept| kept.message.clone()).collect();
        out.kept_bytes = all.iter().map(|kept| kept.message.len()).sum();
        (out.kept, out.seen) = (all, 0);
        // Inputs from before are no longer what the player wants.
        out.inputs.clear();
        out.acknowledged_input = out.last_input;
    }
}

impl Outgoing {
    fn keep(&mut self, message: &[u8], command: Option<(String, EntityId, Value)>, reply: Option<Type>) {
        self.kept_bytes += message.len();
        self.kept.push_back(Kept { sequence: self.sequence, message: message.into(), command, reply });
        while self.kept.len() > MAX_KEPT || self.kept_bytes > MAX_KEPT_BYTES {
            self.kept_bytes -= self.kept.pop_front().map_or(self.kept_bytes, |kept| kept.message.len());
        }
    }

    fn input(&mut self, mut input: Command) -> (u64, Vec<u8>) {
        self.last_input += 1;
        input.sequence = self.last_input;
        let most = if self.repeats_inputs { REPEATED_INPUTS as u64 } else { 1 };
        let first = (self.acknowledged_input + 1).max((input.sequence + 1).saturating_sub(most));
        let sort = |it: &Command| (it.generation, it.command, it.target);
        self.inputs.retain(|earlier| earlier.sequence >= first && sort(earlier) == sort(&input));
        self.inputs.push(input);
        loop {
            match Command::encode_inputs(&self.inputs) {
                message if message.len() > MAX_DATAGRAM_BYTES && self.inputs.len() > 1 => {
                    _ = self.inputs.remove(0)
                }
                message => return (self.last_input, message),
            }
        }
    }

    pub fn acknowledge_input(&mut self, number: u64) {
        self.acknowledged_input = self.acknowledged_input.max(number.min(self.last_input));
    }

    pub fn give_up_overdue(&mut self, updates: &mut Vec<Update>) {
        for sequence in std::mem::take(&mut self.overdue) {
            if let Some(place) = self.awaited.iter().position(|awaited| awaited.0 == sequence) {
                self.awaited.remove(place);
                let error = ErrorCode::FAILED.because("its reply was lost with the connection");
                updates.push(Update::Answer { sequence, result: Err(error) });
            }
        }
    }
}
