//! One module's part of a room.

use std::ops::Range;
use std::sync::Arc;

use super::Power;
use crate::{DataId, FieldId, KindId, Schema, SignalId};

/// From a module's own ids to the room's, with what it may do there. The game's ids are the room's.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scope {
    /// None for the game.
    pub name: Option<Arc<str>>,
    /// As the module declares it.
    pub schema: Arc<Schema>,
    /// These three are by the module's ids.
    pub kinds: Vec<KindScope>,
    pub data: Vec<DatumScope>,
    pub signals: Vec<SignalScope>,
    /// The room's ids for these of the module's.
    pub commands: Range<u32>,
    pub events: Range<u32>,
    pub timers: Range<u32>,
    pub migrations: Range<u32>,
    pub(super) powers: Vec<Power>,
    /// By the room's id, as far as it has any.
    pub(super) own_ids: Vec<Option<KindId>>,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct KindScope {
    pub id: KindId,
    pub is_own: bool,
    /// Each with whether the module may write it.
    pub fields: Vec<(FieldId, bool)>,
    pub may_create: bool,
    pub may_delete: bool,
    pub may_push: bool,
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DatumScope {
    pub id: DataId,
    pub is_own: bool,
    pub may_write: bool,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SignalScope {
    pub may_send: bool,
    /// The other modules that hear it, in order, each with its own id for it.
    pub hearers: Vec<(usize, SignalId)>,
}

impl Scope {
    /// The module's id for one of the room's kinds, if it declares that.
    pub fn own_id(&self, kind: KindId) -> Option<KindId> {
        *self.own_ids.get(kind.0 as usize)?
    }

    /// Likewise, with a number that is no kind's if a mod doesn't.
    pub fn seen_id(&self, kind: KindId) -> KindId {
        if self.name.is_none() { kind } else { self.own_id(kind).unwrap_or(KindId(u32::MAX)) }
    }

    /// What it may do with one of the room's kinds.
    pub fn of_kind(&self, kind: KindId) -> Option<&KindScope> {
        self.kinds.get(self.own_id(kind)?.0 as usize)
    }

    pub fn has(&self, power: Power) -> bool {
        self.name.is_none() || self.powers.contains(&power)
    }
}
