//! What the script's players were told, for `--dump`.

use serde_json::{Value as Json, json};
use tickhost::requests::Outcome;
use tickhost::schema::{Error, Schema, SessionId};
use tickhost::wire::{Close, Update};

pub struct Transcript {
    pub tick: u64,
    /// None if nobody asked for them.
    pub messages: Option<Vec<Json>>,
}

impl Transcript {
    pub fn new(is_wanted: bool) -> Self {
        Self { tick: 0, messages: is_wanted.then(Vec::new) }
    }

    /// `command` is what an answer is to.
    pub fn update(&mut self, session: SessionId, schema: &Schema, command: &str, update: &Update) {
        self.add(session, || {
            Some(match update {
                Update::Event { name, payload, .. } => {
                    let ty = &schema.event(schema.event_id(name).ok()?).ok()?.ty;
                    json!({"event": name, "payload": ty.to_json(payload)})
                }
                Update::Answer { result: Ok(reply), .. } => {
                    let ty = schema.command(schema.command_id(command).ok()?).ok()?.reply.as_ref()?;
                    json!({"command": command, "reply": ty.to_json(reply)})
                }
                Update::Answer { result: Err(error), .. } => {
                    json!({"command": command, "error": error_json(error)})
                }
                Update::Raw(bytes) => json!({"message": String::from_utf8_lossy(bytes)}),
                _ => return None,
            })
        });
    }

    pub fn close(&mut self, session: SessionId, close: &Close) {
        self.add(session, || Some(json!({"closed": {"code": close.code.0, "reason": close.reason}})));
    }

    pub fn letter_reply(&mut self, outcome: &Outcome) {
        self.add(SessionId::NONE, || {
            Some(match outcome {
                Ok(answer) => json!({"reply": serde_json::from_slice::<Json>(&answer.body).ok()}),
                Err(error) => json!({"error": error_json(error)}),
            })
        });
    }

    fn add(&mut self, session: SessionId, message: impl FnOnce() -> Option<Json>) {
        if let Some(messages) = &mut self.messages
            && let Some(mut message) = message()
        {
            (message["tick"], message["session"]) = (self.tick.into(), session.0.into());
            messages.push(message);
        }
    }
}

fn error_json(error: &Error) -> Json {
    json!({"code": error.code.0, "message": error.message})
}
