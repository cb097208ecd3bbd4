//! The hooks of `wit/hooks.wit` as one trait.

use super::bindings::exports::tickhost::game::{
    connection_hooks, contact_hooks, entity_hooks, outside_hooks, session_hooks, setup, signal_hooks,
    swap_hooks, tick_hooks, timer_hooks,
};
use super::collision::Contacts;
use super::{Leftover, Value};
use crate::handler::undeclared;
use crate::{Answer, Result};

/// A game without derives. The host calls only the hooks that the schema asks for; `wit/hooks.wit` says
/// when, and what the parameters mean.
pub trait Game {
    /// The schema, as the JSON of `docs/schema.md`.
    fn describe() -> String;

    fn on_load(_reason: u32) -> Result<()> {
        Ok(())
    }

    fn on_frame(_elapsed: f64) {}

    fn on_tick_start(_dt: f64) {}

    fn tick(_kind: u32, _dt: f64) {}

    fn on_tick(_dt: f64) {}

    fn on_contact(_kind: u32, _contacts: Contacts) {}

    fn on_contacts(_contacts: Contacts) {}

    fn on_tick_end(_dt: f64) {}

    fn on_connect(_session: u64) -> Result<bool> {
        Ok(true)
    }

    fn on_disconnect(_session: u64, _reason: u32) {}

    fn on_command(_session: u64, command: u32, _target: u64, _payload: Value) -> Result<Option<Value>> {
        Err(undeclared("handler for command", command))
    }

    fn on_message(_session: u64, _bytes: Vec<u8>) {}

    fn on_datagram(_session: u64, _bytes: Vec<u8>) {}

    fn on_away(_session: u64) {}

    fn on_back(_session: u64) {}

    fn on_spawn(_kind: u32, _ids: Vec<u64>) {}

    fn on_remove(_kind: u32, _ids: Vec<u64>) {}

    fn on_timer(_timer: u32, _handle: u64, _entity: u64, _payload: Value) {}

    fn on_signal(_signal: u32, _sender: String, _payload: Value) {}

    fn on_answer(_request: u32, _handle: u64, _context: Value, _outcome: Result<Answer>) {}

    fn on_letter(letter: u32, _sender: String, _payload: Value) -> Result<Option<Value>> {
        Err(undeclared("handler for letter", letter))
    }

    fn on_migrate(migration: u32, _leftovers: Vec<Leftover>) -> Result<()> {
        Err(undeclared("handler for migration", migration))
    }

    fn on_hand_over() -> Vec<u8> {
        Vec::new()
    }
}

/// Implements an exported interface with the functions of the same name in [`Game`].
macro_rules! forward {
    ($interface:ident: $($name:ident($($parameter:ident: $type:ty),*) $(-> $output:ty)?;)*) => {
        impl<G: Game> $interface::Guest for G {$(
            fn $name($($parameter: $type),*) $(-> Result<$output, super::Error>)? {
                <G as Game>::$name($($parameter),*) $(.map_err(Into::into) as Result<$output, _>)?
            }
        )*}
    };
}

impl<G: Game> setup::Guest for G {
    fn describe() -> String {
        <G as Game>::describe()
    }

    fn on_load(reason: u32) -> Result<(), super::Error> {
        Ok(<G as Game>::on_load(reason)?)
    }
}

impl<G: Game> swap_hooks::Guest for G {
    fn on_migrate(migration: u32, leftovers: Vec<Leftover>) -> Result<(), super::Error> {
        Ok(<G as Game>::on_migrate(migration, leftovers)?)
    }

    fn on_hand_over() -> Vec<u8> {
        <G as Game>::on_hand_over()
    }
}

impl<G: Game> outside_hooks::Guest for G {
    fn on_answer(request: u32, handle: u64, context: Value, outcome: Result<Answer, super::Error>) {
        <G as Game>::on_answer(request, handle, context, outcome.map_err(Into::into));
    }

    fn on_letter(letter: u32, sender: String, payload: Value) -> Result<Option<Value>, super::Error> {
        Ok(<G as Game>::on_letter(letter, sender, payload)?)
    }
}

forward! { tick_hooks:
    on_frame(elapsed: f64);
    on_tick_start(dt: f64);
    tick(kind: u32, dt: f64);
    on_tick(dt: f64);
    on_tick_end(dt: f64);
}

forward! { session_hooks:
    on_connect(session: u64) -> bool;
    on_disconnect(session: u64, reason: u32);
    on_command(session: u64, command: u32, target: u64, payload: Value) -> Option<Value>;
    on_message(session: u64, bytes: Vec<u8>);
}

forward! { connection_hooks:
    on_datagram(session: u64, bytes: Vec<u8>);
    on_away(session: u64);
    on_back(session: u64);
}

forward! { entity_hooks:
    on_spawn(kind: u32, ids: Vec<u64>);
    on_remove(kind: u32, ids: Vec<u64>);
}

forward! { timer_hooks:
    on_timer(timer: u32, handle: u64, entity: u64, payload: Value);
}

forward! { signal_hooks:
    on_signal(signal: u32, sender: String, payload: Value);
}

forward! { contact_hooks:
    on_contact(kind: u32, contacts: Contacts);
    on_contacts(contacts: Contacts);
}
