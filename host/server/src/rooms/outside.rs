//! What reaches a game's rooms and keys from elsewhere: from other rooms, and from the game's owner.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use tickhost_room::outside::{Answer, KeyChange, KeyEdit, Letter, MAX_KEYS, Outcome, Request, check_key};
use tickhost_schema::{Error, ErrorCode, Result};
use tickhost_wire::{Close, CloseCode};

use super::{Directory, MAIN_ROOM, OpenError, RoomSpec};
use crate::fleet::{LONGEST_LOAD, Question};
use crate::outside::{Address, store_failed};

pub(super) fn refusal(Close { code, reason }: Close) -> Error {
    match code {
        CloseCode::NOT_FOUND => ErrorCode::NOT_FOUND,
        CloseCode::QUOTA | CloseCode::FULL => ErrorCode::QUOTA,
        CloseCode::DENIED => ErrorCode::CONFLICT,
        _ => ErrorCode::UNAVAILABLE,
    }
    .because(reason)
}

impl Directory {
    /// Gives a room a letter, and waits up to `patience` for its reply, which comes once its world is saved. The room is
    /// loaded if need be. After a time-out it may yet take the letter.
    pub fn send_letter(
        self: &Arc<Self>,
        room: &str,
        name: &str,
        payload: &serde_json::Value,
        patience: Duration,
    ) -> Outcome {
        self.wake_here(room).map_err(refusal)?;
        self.account.loads.run(|| ());
        let letter = Letter { name: name.into(), payload: payload.to_string(), traveller: None };
        match self.account.office.hand_in(&self.address(room), letter)?.recv_timeout(patience) {
            Ok(outcome) => outcome,
            Err(RecvTimeoutError::Timeout) => {
                Err(ErrorCode::TIMED_OUT.because("the room hasn't answered yet"))
            }
            Err(RecvTimeoutError::Disconnected) => Err(ErrorCode::UNAVAILABLE.because("the room was closed")),
        }
    }

    /// An answer with its one entry, whose version is 0 if it isn't there.
    pub fn get_key(&self, key: &str) -> Outcome {
        check_key(key)?;
        self.account.office.read_keys(&self.options.game, &Request::Get(vec![key.into()]))
    }

    /// One page, as a game's scan gets it.
    pub fn scan_keys(&self, prefix: &str, after: &str) -> Outcome {
        [prefix, after].into_iter().filter(|key| !key.is_empty()).try_for_each(check_key)?;
        let request = Request::Scan { prefix: prefix.into(), after: after.into(), limit: MAX_KEYS as u32 };
        self.account.office.read_keys(&self.options.game, &request)
    }

    pub fn delete_key(&self, key: &str) -> Result<()> {
        check_key(key)?;
        let change = KeyChange { key: key.into(), expect: None, edit: KeyEdit::Delete };
        self.account.office.write_keys(&self.options.game, &[change]).map(drop)
    }

    pub(super) fn address(&self, room: &str) -> Address {
        self.account.office.address(&self.options.game, room)
    }

    /// Has a room loaded, if it isn't. `main` is created if it is missing.
    pub(crate) fn wake(self: &Arc<Self>, room: &str) -> Result<()> {
        if self.wake_elsewhere(room).map_err(store_failed)? {
            Ok(())
        } else {
            self.wake_here(room).map_err(refusal)
        }
    }

    pub(super) fn wake_here(self: &Arc<Self>, room: &str) -> Result<(), Close> {
        let mut state = self.state();
        if room == MAIN_ROOM && !state.rooms.contains_key(room) {
            self.add(&mut state, room, RoomSpec::default())?;
        }
        self.load(&mut state, room, None).map(drop)
    }

    pub(crate) fn create_for_game(
        self: &Arc<Self>,
        room: &str,
        temporary: bool,
        settings: &BTreeMap<String, String>,
    ) -> Outcome {
        let spec = RoomSpec { settings: settings.clone(), private: true, temporary, ..RoomSpec::default() };
        let Some((fleet, host)) = self.fleet().zip(self.other_host(room, true).map_err(store_failed)?) else {
            return self.create_here(room, spec);
        };
        let question = Question::Create { game: self.game_path(), room: room.into(), spec };
        let silent = || Err(ErrorCode::UNKNOWN.because("the host that was to run the room didn't answer"));
        fleet.ask_one(host, &question, LONGEST_LOAD).unwrap_or_else(silent)
    }

    pub(crate) fn create_here(self: &Arc<Self>, room: &str, spec: RoomSpec) -> Outcome {
        match self.create(room, spec) {
            Ok(()) => Ok(Answer::default()),
            Err(OpenError::Start(error @ crate::StartError::Setting { .. })) => {
                Err(ErrorCode::INVALID.because(error.to_string()))
            }
            Err(error) => Err(refusal(error.for_clients())),
        }
    }
}
