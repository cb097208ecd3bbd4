//! The clients in the room.

use std::sync::Arc;
use std::time::Duration;

use tickhost_schema::{ErrorCode, Result, SessionId};
use tickhost_wire::{Close, CloseCode, Handled, Hello};

use super::journal::Undo;
use super::{Away, Pace, Sight, World, events};

#[derive(Clone, Debug)]
pub(crate) struct Session {
    pub hello: Arc<Hello>,
    pub standing: Standing,
    /// Set from a kick or a disconnect until `on-disconnect` has returned.
    pub ending: Option<Close>,
    pub sight: Sight,
    /// Sorted.
    pub groups: Arc<[u32]>,
    /// How many of this tick's notes came before it joined, and so aren't for it.
    pub first_note: usize,
    /// The size of the notes that wait for it to be let in.
    pub early_bytes: usize,
    pub away: Option<Away>,
    pub handled: Arc<Handled>,
    pub pace: Pace,
    /// For its changes in one tick, or 0.
    pub budget: u32,
}

impl Session {
    pub fn new(hello: Hello, standing: Standing, sight: Sight) -> Self {
        let (ending, groups, first_note, early_bytes, away, handled, pace, budget) = Default::default();
        let hello = hello.into();
        Self { hello, standing, ending, sight, groups, first_note, early_bytes, away, handled, pace, budget }
    }

    /// About how much memory it takes, with its view.
    pub fn weight(&self) -> usize {
        let Hello { token, parameters, user, .. } = &*self.hello;
        let parameters: usize = parameters.iter().map(|(key, value)| 64 + key.len() + value.len()).sum();
        let early_bytes = if self.standing == Standing::Joined { 0 } else { self.early_bytes };
        1024 + token.len()
            + parameters
            + user.as_ref().map_or(0, |user| user.claims.len())
            + early_bytes
            + size_of_val(&*self.groups)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    /// `on-connect` is running.
    Connecting,
    /// Since this game time.
    Held(Duration),
    Joined,
}

impl World {
    /// The sessions that have joined, by rising id.
    pub fn sessions(&self) -> impl Iterator<Item = SessionId> {
        self.sessions.iter().filter(|(_, session)| session.standing == Standing::Joined).map(|(&id, _)| id)
    }

    /// What the client said when it connected.
    pub fn hello(&self, session: SessionId) -> Result<&Hello> {
        Ok(&self.session(session)?.hello)
    }

    /// One claim of the session's user: a string as it is, and anything else as JSON.
    pub fn claim(&self, session: SessionId, key: &str) -> Result<Option<String>> {
        let claims =
            self.hello(session)?.user.as_ref().and_then(|user| serde_json::from_str(&user.claims).ok());
        Ok(claims
            .as_ref()
            .and_then(|claims: &serde_json::Value| claims.get(key))
            .map(|claim| claim.as_str().map_or_else(|| claim.to_string(), str::to_owned)))
    }

    /// Lets in a session that `on-connect` held.
    pub fn admit(&mut self, session: SessionId) -> Result<()> {
        let first_note = self.outbox.notes.len();
        match self.session(session)?.standing {
            Standing::Joined => {}
            Standing::Connecting => self.edit_session(session, |session| session.standing = Standing::Joined),
            Standing::Held(_) => self.edit_session(session, |session| {
                (session.standing, session.first_note) = (Standing::Joined, first_note);
            }),
        }
        Ok(())
    }

    /// Ends a session when the current hook has returned. The client gets this tick's frame first.
    pub fn kick(&mut self, session: SessionId, reason: &str) -> Result<()> {
        self.session(session)?;
        self.begin_ending(session, Close::new(CloseCode::KICKED, events::brief(reason)));
        Ok(())
    }

    pub(crate) fn session(&self, id: SessionId) -> Result<&Session> {
        self.sessions
            .get(&id)
            .ok_or_else(|| ErrorCode::NOT_FOUND.because(format!("session {id} doesn't exist")))
    }

    pub(crate) fn edit_session(&mut self, id: SessionId, edit: impl FnOnce(&mut Session)) {
        if let Some(session) = self.sessions.get_mut(&id) {
            self.journal.push(Undo::Session(id, Some(Box::new(session.clone()))));
            edit(session);
        }
    }

    pub(crate) fn open_session(&mut self, id: SessionId, hello: &Hello) {
        let sight = if self.schema.interest.is_some() { Sight::Nothing } else { Sight::Everything };
        let first_note = self.outbox.notes.len();
        let session = Session { first_note, ..Session::new(hello.clone(), Standing::Connecting, sight) };
        self.sessions.insert(id, session);
        self.journal.push(Undo::Session(id, None));
    }

    /// The first reason stands.
    pub(crate) fn begin_ending(&mut self, id: SessionId, close: Close) {
        if self.sessions.get(&id).is_some_and(|session| session.ending.is_none()) {
            self.edit_session(id, |session| session.ending = Some(close));
            self.pending.endings.push(id);
        }
    }

    /// Removes an ending session, and deletes or frees what it owns.
    pub(crate) fn finish_ending(&mut self, id: SessionId) {
        let owned = self.registry.owned_by(id).filter_map(|entity| self.registry.living(entity).ok());
        for place in owned.collect::<Vec<_>>() {
            if self.schema.kinds[place.kind.0 as usize].leaves_with_owner {
                self.delete_row(place);
            } else {
                self.hand_over(place, SessionId::NONE);
            }
        }
        if let Some(session) = self.sessions.remove(&id) {
            self.outbox.closed.extend(session.ending.clone().map(|close| (id, close)));
            self.journal.push(Undo::Session(id, Some(Box::new(session))));
        }
    }
}
