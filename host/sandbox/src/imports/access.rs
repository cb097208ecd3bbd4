//! From a guest's ids to the room's. For the game they are the same, and it may do everything.
//!
//! What a mod doesn't declare doesn't exist for it, so no error tells it of such a thing.

use std::ops::Range;

use tickhost_schema::mods::{KindScope, Power, Scope, Verb};
use tickhost_schema::{
    DataId, EntityId, Error, ErrorCode, EventId, FieldId, KindId, Result, Schema, TimerId,
};

use crate::instance::Host;

impl Host {
    pub(super) fn has(&self, power: Power) -> bool {
        self.world.mod_scope().is_none_or(|scope| scope.has(power))
    }

    pub(super) fn needs(&self, power: Power) -> Result<()> {
        if self.has(power) { Ok(()) } else { Err(must_ask(power.word())) }
    }

    pub(super) fn only_game(&self) -> Result<()> {
        self.world.mod_scope().map_or(Ok(()), |_| Err(ErrorCode::DENIED.because("only the game may do that")))
    }

    /// The mod's part of a kind that is the game's.
    pub(super) fn borrowed(&self, kind: KindId) -> Option<&KindScope> {
        self.world.mod_scope()?.of_kind(kind).filter(|kind| !kind.is_own)
    }

    #[inline]
    pub(super) fn kind_id(&self, kind: u32, verb: Verb) -> Result<KindId> {
        let Some(scope) = self.world.mod_scope() else { return Ok(KindId(kind)) };
        allowed(scope, KindId(kind), verb).map(|kind| kind.id)
    }

    #[inline]
    pub(super) fn field_id(&self, kind: u32, field: u32, verb: Verb) -> Result<(KindId, FieldId)> {
        let Some(scope) = self.world.mod_scope() else { return Ok((KindId(kind), FieldId(field))) };
        let declared = scope.schema.kind(KindId(kind))?;
        let (name, kind) = (&declared.field(FieldId(field))?.name, &scope.kinds[kind as usize]);
        match kind.fields[field as usize] {
            (_, false) if verb == Verb::Write => {
                Err(must_ask(format_args!("write {}.{name}", declared.name)))
            }
            (field, _) => Ok((kind.id, field)),
        }
    }

    /// `Write` stands for what only the kind's own module may change.
    #[inline]
    pub(super) fn entity(&self, id: u64, verb: Verb) -> Result<EntityId> {
        let Some(scope) = self.world.mod_scope() else { return Ok(EntityId(id)) };
        allowed(scope, self.own_kind(scope, id)?, verb).map(|_| EntityId(id))
    }

    pub(super) fn entity_or_none(&self, id: u64) -> Result<EntityId> {
        if id == 0 { Ok(EntityId::NONE) } else { self.entity(id, Verb::Read) }
    }

    #[inline]
    pub(super) fn cell(&self, id: u64, field: u32, verb: Verb) -> Result<(EntityId, FieldId)> {
        let Some(scope) = self.world.mod_scope() else { return Ok((EntityId(id), FieldId(field))) };
        Ok((EntityId(id), self.field_id(self.own_kind(scope, id)?.0, field, verb)?.1))
    }

    /// An entity whose position the guest may read or write.
    pub(super) fn placed(&self, id: u64, verb: Verb) -> Result<EntityId> {
        let Some(scope) = self.world.mod_scope() else { return Ok(EntityId(id)) };
        let own = self.own_kind(scope, id)?;
        let (used, schema) = (&scope.kinds[own.0 as usize], self.world.schema());
        let kind = schema.kind(used.id)?;
        let Some(name) = &kind.position else { return Ok(EntityId(id)) };
        let position = kind.field_id(name)?;
        match used.fields.iter().position(|(field, _)| *field == position) {
            Some(field) => self.field_id(own.0, field as u32, verb).map(|_| EntityId(id)),
            None => {
                Err(ErrorCode::DENIED.because(format!("the mod must declare the position of {}", kind.name)))
            }
        }
    }

    pub(super) fn data_id(&self, data: u32, verb: Verb) -> Result<DataId> {
        let Some(scope) = self.world.mod_scope() else { return Ok(DataId(data)) };
        let (name, datum) = (&scope.schema.datum(DataId(data))?.name, scope.data[data as usize]);
        if verb == Verb::Write && !datum.may_write {
            Err(must_ask(format_args!("write data {name}")))
        } else {
            Ok(datum.id)
        }
    }

    pub(super) fn event_id(&self, event: u32) -> Result<EventId> {
        self.shifted(event, |schema| schema.event(EventId(event)).map(drop), |scope| &scope.events)
            .map(EventId)
    }

    pub(super) fn timer_id(&self, timer: u32) -> Result<TimerId> {
        self.shifted(timer, |schema| schema.timer(TimerId(timer)).map(drop), |scope| &scope.timers)
            .map(TimerId)
    }

    pub(super) fn has_timer(&self, handle: u64) -> bool {
        let is_own =
            |scope: &Scope| self.world.timer_sort(handle).is_some_and(|sort| scope.timers.contains(&sort.0));
        self.world.mod_scope().is_none_or(is_own)
    }

    /// The guest's id for one of the room's kinds.
    pub(super) fn seen_kind(&self, kind: KindId) -> Option<u32> {
        self.world.mod_scope().map_or(Some(kind), |scope| scope.own_id(kind)).map(|kind| kind.0)
    }

    fn own_kind(&self, scope: &Scope, id: u64) -> Result<KindId> {
        let kind = self.world.last_kind_of(EntityId(id)).ok().and_then(|kind| scope.own_id(kind));
        kind.ok_or_else(|| ErrorCode::NOT_FOUND.because(format!("entity {id} doesn't exist")))
    }

    fn shifted(
        &self,
        id: u32,
        check: impl Fn(&Schema) -> Result<()>,
        ids: fn(&Scope) -> &Range<u32>,
    ) -> Result<u32> {
        let Some(scope) = self.world.mod_scope() else { return Ok(id) };
        check(&scope.schema).map(|()| ids(scope).start + id)
    }
}

fn allowed(scope: &Scope, own: KindId, verb: Verb) -> Result<&KindScope> {
    let (name, kind) = (&scope.schema.kind(own)?.name, &scope.kinds[own.0 as usize]);
    let may = match verb {
        Verb::Read => true,
        Verb::Create => kind.may_create,
        Verb::Delete => kind.may_delete,
        Verb::Push => kind.may_push,
        _ if kind.is_own => true,
        _ => return Err(ErrorCode::DENIED.because(format!("only the game may do that to a {name}"))),
    };
    if may { Ok(kind) } else { Err(must_ask(format_args!("{} {name}", verb.word()))) }
}

fn must_ask(grant: impl std::fmt::Display) -> Error {
    ErrorCode::DENIED.because(format!("the mod must ask for `{grant}`"))
}
