//! What goes into a tick, and what comes out.

use std::time::Duration;

use tickhost_schema::{EntityId, SessionId};
use tickhost_wire::{Close, Command, Hello, Resume};

use crate::outside::{Delivery, Outcome, Outgoing, Ticket, weight_of};
use crate::phases::CallTrap;
use crate::{LogLine, Phase, SwapOutcome, Trap};

/// Everything that a tick depends on besides the room's state.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TickInput {
    pub dt: Duration,
    /// In the first tick of a wake-up, the real time since the last one.
    pub frame: Option<Duration>,
    /// Milliseconds since 1970.
    pub utc_ms: u64,
    /// In order of arrival.
    pub events: Vec<Event>,
    /// Asks for a copy of the room, for [`Room::take_rehearsal`](crate::Room::take_rehearsal).
    pub rehearse: bool,
    /// In a replay, the traps that the tick had. They happen again without a call into the game.
    pub(crate) traps: Vec<CallTrap>,
    /// For another build that follows a replay: where the recorded game ran out of time.
    pub(crate) overruns: Vec<CallTrap>,
}

impl TickInput {
    /// A tick that is a wake-up of its own.
    pub fn new(dt: Duration, events: Vec<Event>) -> Self {
        Self { dt, frame: Some(dt), events, ..Self::default() }
    }
}

/// Something from outside the room. One for a session that isn't there is ignored.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The caller picks the id: not 0, below 2^53, and never used before.
    Connect(SessionId, Box<Hello>),
    Command(SessionId, Command),
    /// Its sequence number is that of the input.
    Input(SessionId, Command),
    /// Raw bytes from the client, with their sequence number or 0.
    Message(SessionId, u64, Vec<u8>),
    Datagram(SessionId, Vec<u8>),
    /// Raw bytes from the embedder to the client.
    Send(SessionId, Vec<u8>),
    /// The client is gone, or the embedder kicks it.
    Disconnect(SessionId, Close),
    /// Its connection is gone. This ends a session that can't be resumed.
    Away(SessionId, Close),
    /// Its client has a new connection. The caller checks its key with [`World::resume_key`](crate::World::resume_key).
    Resume(SessionId, Box<Resume>),
    Answer(Ticket, Box<Outcome>),
    Letter(Box<Delivery>),
    /// A letter with a traveller. The caller picks the id, as for a connect, and the client comes with a resume.
    Arrive(SessionId, Box<Delivery>),
    /// Sets an entity's fields from a JSON object, or world data for [`EntityId::NONE`].
    /// [`World::check_edit`](crate::World::check_edit) tells whether it fits.
    Edit(EntityId, String),
}

impl Event {
    /// None for what comes from no client.
    pub fn session(&self) -> SessionId {
        let (Self::Connect(session, _)
        | Self::Command(session, _)
        | Self::Input(session, _)
        | Self::Message(session, ..)
        | Self::Datagram(session, _)
        | Self::Away(session, _)
        | Self::Resume(session, _)
        | Self::Send(session, _)
        | Self::Arrive(session, _)
        | Self::Disconnect(session, _)) = self
        else {
            return SessionId::NONE;
        };
        *session
    }

    /// About how much memory it holds.
    pub fn weight(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Connect(..) => Hello::MAX_BYTES,
                Self::Command(_, command) | Self::Input(_, command) => command.payload.len(),
                Self::Message(_, _, bytes) | Self::Datagram(_, bytes) | Self::Send(_, bytes) => bytes.len(),
                Self::Disconnect(_, close) | Self::Away(_, close) => close.reason.len(),
                Self::Edit(_, fields) => fields.len(),
                Self::Resume(..) => size_of::<Resume>(),
                Self::Answer(_, outcome) => weight_of(outcome),
                Self::Letter(delivery) | Self::Arrive(_, delivery) => delivery.letter.weight(),
            }
    }
}

/// What a tick did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TickOutput {
    pub tick: u64,
    pub spawned: Vec<EntityId>,
    /// Older entities with a field that ended the tick at another value than it began with.
    pub changed: Vec<EntityId>,
    pub removed: Vec<EntityId>,
    pub joined: Vec<SessionId>,
    /// Sessions that ended or were refused. Close their connections after this tick's frames.
    pub closed: Vec<(SessionId, Close)>,
    /// For what lies beyond the room, in order.
    pub outgoing: Vec<Outgoing>,
    /// What the game logged, also in attempts that were rolled back.
    pub logs: Vec<LogLine>,
    /// The cause of each attempt that was rolled back.
    pub traps: Vec<Trap>,
    /// Whether no attempt succeeded, so that the game did nothing in this tick.
    pub failed: bool,
    /// Whether this tick's failure paused the game.
    pub paused: bool,
    /// The mods that this tick switched off, since they kept failing.
    pub switched_off: Vec<String>,
    /// Set if another game took over at the start of this tick, or tried to.
    pub swap: Option<SwapOutcome>,
    /// Whether the game asked for the world to be saved.
    pub save_requested: bool,
    /// By [`Phase`], if the room has a [stopwatch](crate::RoomConfig::stopwatch).
    pub times: [Duration; Phase::ALL.len()],
}

impl TickOutput {
    /// Empties it, and keeps the memory.
    pub(crate) fn reset(&mut self, tick: u64) {
        for ids in [&mut self.spawned, &mut self.changed, &mut self.removed] {
            ids.clear();
        }
        self.joined.clear();
        self.closed.clear();
        self.outgoing.clear();
        self.logs.clear();
        self.traps.clear();
        self.switched_off.clear();
        (self.tick, self.failed, self.paused) = (tick, false, false);
        (self.swap, self.save_requested) = (None, false);
    }
}
