//! Where each part of a world under a new schema comes from.

use super::{Change, Conversion, Named, Notes, pair};
use crate::{Kind, Migration, Schema, Type};

/// How a world gets from one schema to another. Its lists are by new id, and `None` is something new.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    pub kinds: Vec<Option<KindPlan>>,
    pub data: Vec<Option<Source>>,
    pub timers: Vec<Option<Source>>,
    pub requests: Vec<Option<Source>>,
    /// By migration: what it gets, if it runs.
    pub migrations: Vec<Option<Origin>>,
    /// Whether the colliders that the game set on entities may no longer fit, and are dropped if so.
    pub drops_colliders: bool,
    pub changes: Vec<Change>,
    /// Whether the plan for the way back finds each value again.
    pub reversible: bool,
}

#[derive(Clone, Debug)]
pub struct KindPlan {
    pub from: usize,
    pub fields: Vec<Option<Source>>,
}

#[derive(Clone, Debug)]
pub struct Source {
    pub from: usize,
    pub conversion: Conversion,
}

/// A place in the old schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Field { kind: usize, field: usize },
    Kind { kind: usize, fields: Vec<usize> },
    Datum(usize),
    Timer(usize),
}

impl Plan {
    pub fn between(old: &Schema, new: &Schema) -> Self {
        let mut notes = Notes::default();
        let mut kinds = Vec::new();
        for (is, from) in new.kinds.iter().zip(notes.pair("kind ", &old.kinds, &new.kinds)) {
            kinds.push(from.map(|from| KindPlan { from, fields: notes.fields(old, &old.kinds[from], is) }));
        }
        for kind in old.kinds.iter().filter(|kind| !kind.persistent) {
            notes.excuse(&format!("kind {}", kind.name));
        }
        let data = notes.sources("data ", &old.data, &new.data, |datum| &datum.ty);
        let mut timers = notes.sources("timer ", &old.timers, &new.timers, |timer| &timer.ty);
        let requests = notes.sources("request ", &old.requests, &new.requests, |request| &request.ty);
        let drops_colliders = notes.collision(old, new);
        notes.messages(old, new);
        if old.rate() != new.rate() {
            notes.note("tick_rate", format_args!("{} becomes {}", old.rate(), new.rate()));
        }

        let migrations: Vec<_> =
            new.migrations.iter().map(|migration| notes.migration(old, new, &kinds, migration)).collect();
        for timer in &mut timers {
            timer.take_if(|source| migrations.contains(&Some(Origin::Timer(source.from))));
        }
        let reversible = !notes.name_reused && migrations.iter().all(Option::is_none);
        Self {
            kinds,
            data,
            timers,
            requests,
            migrations,
            drops_colliders,
            changes: notes.changes,
            reversible,
        }
    }

    /// The changes that need the operator's consent.
    pub fn losses(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| change.lossy)
    }
}

impl Notes {
    fn sources<T: Named>(
        &mut self,
        prefix: &str,
        old: &[T],
        new: &[T],
        ty: fn(&T) -> &Type,
    ) -> Vec<Option<Source>> {
        let sources = new.iter().zip(self.pair(prefix, old, new)).map(|(is, from)| {
            let place = format!("{prefix}{}", is.name());
            Some(Source {
                from: from?,
                conversion: Conversion::or_loss(ty(&old[from?]), ty(is), &place, self)?,
            })
        });
        sources.collect()
    }

    fn fields(&mut self, old: &Schema, was: &Kind, is: &Kind) -> Vec<Option<Source>> {
        let fields = self.sources(&format!("{}.", is.name), &was.fields, &is.fields, |field| &field.ty);
        if old.collision.is_some() && was.position.is_some() && is.position.is_none() {
            self.loss(&is.name, "has no position any more, so its colliders are dropped");
        }
        if !was.persistent {
            self.excuse(&is.name);
        } else if !is.persistent {
            self.note(&format!("kind {}", is.name), "is no longer saved");
        }
        fields
    }

    fn collision(&mut self, old: &Schema, new: &Schema) -> bool {
        let first = self.changes.len();
        match (&old.collision, &new.collision) {
            (None, _) => {}
            (Some(was), Some(is)) if old.dimensions == new.dimensions => {
                for layer in was.layers.iter().filter(|layer| !is.layers.contains(layer)) {
                    self.loss(&format!("layer {layer}"), "dropped, with the colliders that name it");
                }
            }
            _ => self.loss("collision", "the colliders and velocities that the game set are dropped"),
        }
        self.changes.len() > first
    }

    /// No change at this place, or within it, counts as a loss.
    fn excuse(&mut self, place: &str) {
        self.changes
            .iter_mut()
            .filter(|change| lies_in(change, place))
            .for_each(|change| change.lossy = false);
    }

    fn migration(
        &mut self,
        old: &Schema,
        new: &Schema,
        kinds: &[Option<KindPlan>],
        migration: &Migration,
    ) -> Option<Origin> {
        let Found { origin, place, ty, successor } = find(old, new, kinds, migration)?;
        if !ty.is_like(&migration.ty) {
            let lossy = self.changes.iter_mut().filter(|change| change.lossy && lies_in(change, &place));
            lossy.for_each(|change| {
                change.what += &format!(" (its migration takes {}, not {ty})", migration.ty)
            });
            return None;
        }
        if successor.is_some_and(|is| is.is_like(&ty)) {
            return None;
        }
        self.changes.retain(|change| !(change.lossy && lies_in(change, &place)));
        self.note(&place, "goes through the game's migration");
        Some(origin)
    }
}

fn lies_in(change: &Change, place: &str) -> bool {
    change.place.strip_prefix(place).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// What a migration names, in the old schema.
struct Found<'a> {
    origin: Origin,
    place: String,
    ty: Type,
    /// The type under the same name in the new schema.
    successor: Option<&'a Type>,
}

fn find<'a>(
    old: &Schema,
    new: &'a Schema,
    kinds: &[Option<KindPlan>],
    migration: &Migration,
) -> Option<Found<'a>> {
    fn named<'a, T: Named>(entries: &'a [T], name: &String) -> Option<(usize, &'a T)> {
        entries.iter().enumerate().find(|(_, entry)| entry.name() == name)
    }
    /// Changes are noted under an entry's new name, if it has one.
    fn last_name<'a, T: Named>(old: &'a [T], new: &'a [T], index: usize) -> &'a String {
        pair(old, new).iter().position(|&from| from == Some(index)).map_or(&old[index], |is| &new[is]).name()
    }
    let (origin, place, ty, successor) = match migration {
        Migration { kind: Some(kind), field: Some(name), .. } => {
            let (index, is) = named(&new.kinds, kind)?;
            let from = kinds[index].as_ref()?.from;
            let (field, was) = named(&old.kinds[from].fields, name)?;
            let successor = named(&is.fields, name).map(|(_, is)| &is.ty);
            let place = format!("{kind}.{}", last_name(&old.kinds[from].fields, &is.fields, field));
            (Origin::Field { kind: from, field }, place, was.ty.clone(), successor)
        }
        Migration { kind: Some(name), ty: Type::Struct(wanted), .. } => {
            let is_gone = |(kind, _): &(usize, _)| kinds.iter().flatten().all(|plan| plan.from != *kind);
            let (kind, was) = named(&old.kinds, name).filter(is_gone)?;
            let (fields, members) = (wanted.iter())
                .filter_map(|member| {
                    let (index, field) = named(&was.fields, &member.name)?;
                    Some((index, crate::Member { ty: field.ty.clone(), ..member.clone() }))
                })
                .unzip();
            (Origin::Kind { kind, fields }, format!("kind {name}"), Type::Struct(members), None)
        }
        Migration { data: Some(name), .. } => {
            let ((index, was), is) = (named(&old.data, name)?, named(&new.data, name));
            let place = format!("data {}", last_name(&old.data, &new.data, index));
            (Origin::Datum(index), place, was.ty.clone(), is.map(|(_, is)| &is.ty))
        }
        Migration { timer: Some(name), .. } => {
            let ((index, was), is) = (named(&old.timers, name)?, named(&new.timers, name));
            let place = format!("timer {}", last_name(&old.timers, &new.timers, index));
            (Origin::Timer(index), place, was.ty.clone(), is.map(|(_, is)| &is.ty))
        }
        _ => return None,
    };
    Some(Found { origin, place, ty, successor })
}
