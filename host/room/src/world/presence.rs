//! A session's connection: how far its messages have got, and whether it is there at all.

use std::sync::Arc;
use std::time::Duration;

use tickhost_schema::{EntityId, Result, SessionId};
use tickhost_wire::{Close, CloseCode, Handled, Resume, Resumed};

use super::journal::Undo;
use super::{Session, Standing, World};

/// How many ticks' worth of inputs may come at once, after a stall of the network.
const INPUT_BURST: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Away {
    pub since_utc_ms: u64,
    /// The last that its client can have seen.
    pub tick: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pace {
    /// The number of its last input, and the entity that this was for.
    pub input: u64,
    pub target: EntityId,
    /// Each input moves this tick on by one.
    paid_until: u64,
    /// How far its player's picture was behind at its last command, in 256ths of a tick.
    pub lag: u64,
}

impl World {
    /// Whether its client has lost its connection, and may yet come back.
    pub fn is_away(&self, session: SessionId) -> Result<bool> {
        Ok(self.session(session)?.away.is_some())
    }

    /// The key of its hello, if the session can be resumed.
    pub fn resume_key(&self, session: SessionId) -> Option<[u8; 16]> {
        let session = self.sessions.get(&session).filter(|it| it.standing == Standing::Joined)?;
        session.hello.key.filter(|_| !self.grace().is_zero())
    }

    /// Limits the changes that a session gets in one tick. With 0, only `change_bytes_per_frame` does.
    pub fn set_budget(&mut self, session: SessionId, bytes_per_tick: u32) -> Result<()> {
        if self.session(session)?.budget != bytes_per_tick {
            self.afford(0)?;
            self.edit_session(session, |session| session.budget = bytes_per_tick);
        }
        Ok(())
    }

    pub(crate) fn grace(&self) -> Duration {
        Duration::from_secs(self.schema.players.grace_seconds.into()).min(self.limits.max_grace)
    }

    /// Returns whether the message with this sequence number is new.
    pub(crate) fn take_sequence(&mut self, id: SessionId, sequence: u64) -> bool {
        let Some(session) = self.sessions.get_mut(&id).filter(|_| sequence != 0) else { return true };
        let floor = session.handled.floor();
        if session.handled.contains(sequence) {
            return false;
        }
        if !Arc::make_mut(&mut session.handled).insert(sequence) {
            let reason = format!("{} messages have come ahead of number {}", Handled::MAX_AHEAD, floor + 1);
            self.begin_ending(id, Close::new(CloseCode::MALFORMED, reason));
            return false;
        }
        self.journal.push(Undo::Sequence(id, floor, sequence));
        true
    }

    /// Returns whether the input is new.
    pub(crate) fn take_input(&mut self, id: SessionId, number: u64) -> bool {
        self.edit_pace(id, |pace| {
            let is_new = number > pace.input;
            pace.input = pace.input.max(number);
            is_new
        })
    }

    /// Returns whether the session may have another input yet. Otherwise a fast clock would make a fast player.
    pub(crate) fn pay_for_input(&mut self, id: SessionId, target: EntityId) -> bool {
        let (tick, burst) = (self.tick, INPUT_BURST.div_duration_f64(self.period()).ceil() as u64);
        self.edit_pace(id, |pace| {
            let paid_until = pace.paid_until.max(tick) + 1;
            let may = paid_until <= tick + burst + 1;
            (pace.target, pace.paid_until) = (target, if may { paid_until } else { pace.paid_until });
            may
        })
    }

    pub(crate) fn note_seen(&mut self, id: SessionId, seen: u64) {
        let lag = if seen == 0 { 0 } else { self.tick.saturating_mul(256).saturating_sub(seen) };
        self.edit_pace(id, |pace| pace.lag = lag);
    }

    fn edit_pace<T: Default>(&mut self, id: SessionId, edit: impl FnOnce(&mut Pace) -> T) -> T {
        let Some(Session { pace, .. }) = self.sessions.get_mut(&id) else { return T::default() };
        let (old, result) = (*pace, edit(pace));
        if *pace != old {
            self.journal.push(Undo::Pace(id, old));
        }
        result
    }

    /// Returns whether it has just gone away. One that can't come back begins to end.
    pub(crate) fn go_away(&mut self, id: SessionId, close: &Close) -> bool {
        // A client that was never welcomed doesn't know its session.
        if self.resume_key(id).is_none() || !self.replication.has_joined(id) {
            self.begin_ending(id, close.clone());
            return false;
        }
        let away = Away { since_utc_ms: self.utc_ms, tick: self.tick - 1 };
        let goes = self.is_away(id) == Ok(false);
        self.edit_session(id, |session| _ = session.away.get_or_insert(away));
        goes
    }

    /// Returns whether it was away.
    pub(crate) fn come_back(&mut self, id: SessionId, resume: &Resume) -> bool {
        let was_away = self.is_away(id) == Ok(true);
        self.edit_session(id, |session| {
            session.away = None;
            Arc::make_mut(&mut session.handled).skip_to(resume.oldest.saturating_sub(1));
        });
        was_away
    }

    /// Frames follow the connection at once, even while the game is behind with its events.
    pub(crate) fn reconnect_view(&mut self, id: SessionId, resume: &Resume) {
        let Some(session) = self.sessions.get(&id) else { return };
        let mut resumed = Resumed::default();
        let kept_until = session.away.map_or(u64::MAX, |away| away.tick).min(self.life.first_tick);
        resumed.restored = resume.life != self.life.number;
        resumed.went_back = resumed.restored && resume.tick > kept_until;
        // A client that follows a move has had nothing yet, which it says with life 0.
        let is_new_here = resume.life == 0 && resume.tick == 0;
        resumed.missed =
            resumed.restored && !is_new_here || session.handled.floor() < resume.oldest.saturating_sub(1);
        self.replication.view_mut(id).into_iter().for_each(|view| view.attach(resumed, &resume.receipt));
    }

    /// The sessions whose grace is over.
    pub(crate) fn overdue_sessions(&self) -> impl Iterator<Item = SessionId> {
        let grace_ms = self.grace().as_millis() as u64;
        let is_over = move |away: Away| self.utc_ms.saturating_sub(away.since_utc_ms) >= grace_ms;
        self.sessions.iter().filter(move |(_, session)| session.away.is_some_and(is_over)).map(|(&id, _)| id)
    }
}

/// One run of a room, from its start or from a restore.
#[derive(Clone, Copy, Default)]
pub(crate) struct Life {
    pub number: u32,
    pub first_tick: u64,
}

impl World {
    /// The sessions of a restored world that may be resumed get their whole grace from now on.
    pub(crate) fn begin_life(&mut self, utc_ms: u64) {
        let marks = [utc_ms, self.tick, self.next_session];
        let number = xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(&marks)) as u32;
        self.life = Life { number: number.max(1), first_tick: self.tick };
        let is_stale = Duration::from_millis(utc_ms.saturating_sub(self.utc_ms)) > self.limits.max_grace;
        for session in self.sessions.values_mut() {
            session.away.iter_mut().for_each(|away| away.since_utc_ms = utc_ms);
            if is_stale {
                Arc::make_mut(&mut session.hello).key = None;
            }
        }
    }
}
