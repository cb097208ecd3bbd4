//! From a game and its mods to the schema of their room.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{DatumScope, Grant, KindScope, Scope, SignalScope, Verb};
use crate::migration::Named;
use crate::{DataId, FieldId, Kind, KindId, Schema, SchemaError, SignalId, Type, validate};

/// How many of one mod's faults an error lists.
const MAX_FAULTS: usize = 12;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Merged {
    pub schema: Schema,
    /// The game's, and then each mod's.
    pub scopes: Vec<Scope>,
}

/// Each mod comes with what the operator grants it. The error names every mod that doesn't fit, and why.
pub fn merge(game: &Schema, mods: &[(&Schema, &[Grant])]) -> Result<Merged, SchemaError> {
    game.validate()?;
    if game.as_mod.is_some() || !game.mods.is_empty() {
        return Err(SchemaError(format!("{} is a mod, and not a game; run a game with it", game.name)));
    }
    let mut schema = game.clone();
    (schema.signals, schema.grants) = Default::default();
    let mut merged = Merged { scopes: vec![scope_of_game(game)], schema };
    let mut refusals = Vec::new();
    for &(declared, granted) in mods {
        let mut joining = Joining { game, declared, granted, faults: Vec::new() };
        let mut next = merged.clone();
        joining.join(&mut next);
        if joining.faults.is_empty() {
            merged = next;
        } else {
            let more = joining.faults.len().saturating_sub(MAX_FAULTS);
            joining.faults.truncate(MAX_FAULTS);
            joining.faults.extend((more > 0).then(|| format!("and {more} more")));
            refusals.push(format!(
                "the mod {} doesn't fit {}: {}",
                declared.name,
                game.name,
                joining.faults.join("; ")
            ));
        }
    }
    if !refusals.is_empty() {
        return Err(SchemaError(refusals.join("\n")));
    }
    connect_signals(&mut merged.scopes).map(|()| merged)
}

fn scope_of_game(game: &Schema) -> Scope {
    let all = |count: usize| 0..count as u32;
    Scope {
        schema: game.clone().into(),
        kinds: (0..).zip(&game.kinds).map(|(id, kind)| own_kind(KindId(id), kind)).collect(),
        data: all(game.data.len())
            .map(|id| DatumScope { id: DataId(id), is_own: true, may_write: true })
            .collect(),
        signals: vec![SignalScope { may_send: true, hearers: Vec::new() }; game.signals.len()],
        commands: all(game.commands.len()),
        events: all(game.events.len()),
        timers: all(game.timers.len()),
        migrations: all(game.migrations.len()),
        own_ids: all(game.kinds.len()).map(|id| Some(KindId(id))).collect(),
        ..Scope::default()
    }
}

fn own_kind(id: KindId, kind: &Kind) -> KindScope {
    let fields = (0..kind.fields.len() as u32).map(|field| (FieldId(field), true)).collect();
    KindScope { id, is_own: true, fields, may_create: true, may_delete: true, may_push: true }
}

struct Joining<'a> {
    game: &'a Schema,
    declared: &'a Schema,
    granted: &'a [Grant],
    faults: Vec<String>,
}

impl Joining<'_> {
    fn join(&mut self, Merged { schema, scopes }: &mut Merged) {
        let (declared, name) = (self.declared, &self.declared.name);
        let fault = match declared.validate() {
            Err(error) => Some(error.0),
            Ok(()) if declared.as_mod.is_none() || !declared.mods.is_empty() => {
                Some("it is a game, and not a mod".into())
            }
            Ok(()) => schema.mods.contains(name).then(|| "the room has a mod of that name already".into()),
        };
        if fault.is_some() {
            return self.faults.extend(fault);
        }
        schema.mods.push(name.clone());
        let needs = declared.needs();
        let mut scope =
            Scope { name: Some(name.as_str().into()), schema: declared.clone().into(), ..Scope::default() };
        scope.kinds = declared.kinds.iter().map(|kind| self.kind(kind, schema)).collect();
        scope.data = declared.data.iter().map(|datum| self.datum(datum, schema)).collect();
        for signal in &declared.signals {
            let sends = Grant::On(Verb::Send, declared.name_in_room(signal.of.as_deref(), &signal.name));
            let may_send = signal.of.is_none() || needs.contains(&sends);
            scope.signals.push(SignalScope { may_send, hearers: Vec::new() });
        }
        for need in &needs {
            match need {
                Grant::Power(power) => scope.powers.push(*power),
                Grant::On(Verb::Hear | Verb::Send, _) => {}
                _ => continue,
            }
            self.check(need.clone());
        }
        self.append(&mut scope, schema);
        scope.own_ids = vec![None; schema.kinds.len()];
        if self.faults.is_empty() {
            for (id, kind) in (0..).map(KindId).zip(&scope.kinds) {
                let earlier = scope.own_ids[kind.id.0 as usize].replace(id);
                self.faults.extend(
                    earlier.map(|_| format!("it has {} twice", schema.kinds[kind.id.0 as usize].name)),
                );
            }
            let size = validate::size(&schema.to_json().to_string());
            self.faults.extend(size.and_then(|()| schema.validate()).err().map(|error| error.0));
        }
        scopes.push(scope);
    }

    fn check(&mut self, need: Grant) {
        if !self.game.grants.iter().chain(self.granted).any(|grant| grant.covers(&need)) {
            self.faults.push(format!("it isn't granted `{need}`"));
        }
    }

    /// A grant holds under any name that its target has had. The first is today's.
    fn check_on(&mut self, verb: Verb, names: &[String]) {
        let needs: Vec<_> = names.iter().map(|name| Grant::On(verb, name.clone())).collect();
        let mut grants = self.game.grants.iter().chain(self.granted);
        if !grants.any(|grant| needs.iter().any(|need| grant.covers(need))) {
            self.check(needs[0].clone());
        }
    }

    /// Whether it asks for this, which it then must be granted.
    fn asks(&mut self, verb: Verb, own_name: &str, names: &[String]) -> bool {
        let wanted = Grant::On(verb, own_name.into());
        let asks = self.declared.as_mod.iter().flat_map(|it| &it.asks).any(|ask| ask.covers(&wanted));
        if asks {
            self.check_on(verb, names);
        }
        asks
    }

    /// By its name, or by one that it had.
    fn find<'a, T: Named>(&mut self, entries: &'a [T], name: &String, place: &str) -> Option<(u32, &'a T)> {
        let find = |fits: &dyn Fn(&T) -> bool| (0..).zip(entries).find(|(_, entry)| fits(entry));
        let found = find(&|entry| entry.name() == name).or_else(|| find(&|entry| entry.was().contains(name)));
        self.faults.extend(found.is_none().then(|| format!("the game has no {place}")));
        found
    }

    fn same_type(&mut self, place: &str, used: &Type, is: &Type) {
        self.faults
            .extend((!used.is_like(is)).then(|| format!("it takes {place} for {used}, and that is {is}")));
    }

    fn kind(&mut self, used: &Kind, schema: &mut Schema) -> KindScope {
        if used.of.is_none() {
            let (name, was) = self.renamed(used);
            schema.kinds.push(Kind { name, was, ..used.clone() });
            return own_kind(KindId(schema.kinds.len() as u32 - 1), used);
        }
        let Some((id, kind)) = self.find(&self.game.kinds, &used.name, &format!("kind {}", used.name)) else {
            return KindScope::default();
        };
        let mut fields = Vec::new();
        for field in &used.fields {
            let own_name = format!("{}.{}", used.name, field.name);
            let Some((id, is)) = self.find(&kind.fields, &field.name, &own_name) else { continue };
            let name = format!("{}.{}", kind.name, is.name);
            self.same_type(&name, &field.ty, &is.ty);
            if fields.iter().any(|(known, _)| *known == FieldId(id)) {
                self.faults.push(format!("it has {name} twice"));
            }
            let of_kind = |kind: &String| names(&format!("{kind}."), is);
            let names: Vec<_> = names("", kind).iter().flat_map(of_kind).collect();
            let may_write = self.asks(Verb::Write, &own_name, &names);
            if !may_write {
                self.check_on(Verb::Read, &names);
            }
            fields.push((FieldId(id), may_write));
        }
        if used.fields.is_empty() {
            self.check_on(Verb::Read, &names("", kind));
        }
        let shared = &mut schema.kinds[id as usize];
        (shared.on_spawn, shared.on_remove) =
            (shared.on_spawn | used.on_spawn, shared.on_remove | used.on_remove);
        for phase in &used.contacts {
            shared.contacts.extend((!shared.contacts.contains(phase)).then_some(phase));
        }
        let [may_create, may_delete, may_push] = [Verb::Create, Verb::Delete, Verb::Push]
            .map(|verb| self.asks(verb, &used.name, &names("", kind)));
        KindScope { id: KindId(id), is_own: false, fields, may_create, may_delete, may_push }
    }

    fn datum(&mut self, used: &crate::Datum, schema: &mut Schema) -> DatumScope {
        if used.of.is_none() {
            let (name, was) = self.renamed(used);
            schema.data.push(crate::Datum { name, was, ..used.clone() });
            return DatumScope { id: DataId(schema.data.len() as u32 - 1), is_own: true, may_write: true };
        }
        let (own_name, mut scope) =
            (format!("data {}", used.name), DatumScope { id: DataId(0), is_own: false, may_write: false });
        if let Some((id, datum)) = self.find(&self.game.data, &used.name, &own_name) {
            let names = names("data ", datum);
            self.same_type(&names[0], &used.ty, &datum.ty);
            (scope.id, scope.may_write) = (DataId(id), self.asks(Verb::Write, &own_name, &names));
            if !scope.may_write {
                self.check_on(Verb::Read, &names);
            }
        }
        scope
    }

    fn renamed(&self, entry: &impl Named) -> (String, Vec<String>) {
        let in_room = |name: &String| self.declared.name_in_room(None, name);
        (in_room(entry.name()), entry.was().iter().map(in_room).collect())
    }

    /// Adds what is always a mod's own.
    fn append(&self, scope: &mut Scope, schema: &mut Schema) {
        fn extend<T>(list: &mut Vec<T>, more: impl Iterator<Item = T>) -> Range<u32> {
            let start = list.len() as u32;
            list.extend(more);
            start..list.len() as u32
        }
        let declared = self.declared;
        let own = |name: &Option<String>| name.as_ref().map(|name| declared.name_in_room(None, name));
        let commands = declared.commands.iter().map(|command| {
            let kind = command.target.as_ref().and_then(|name| declared.kind_id(name).ok());
            let target = kind.and_then(|kind| schema.kinds.get(scope.kinds[kind.0 as usize].id.0 as usize));
            let (name, was) = self.renamed(command);
            crate::Command { name, was, target: target.map(|kind| kind.name.clone()), ..command.clone() }
        });
        scope.commands = extend(&mut schema.commands, commands);
        let message = |message: &crate::Message| {
            let (name, was) = self.renamed(message);
            crate::Message { name, was, ..message.clone() }
        };
        scope.events = extend(&mut schema.events, declared.events.iter().map(message));
        scope.timers = extend(&mut schema.timers, declared.timers.iter().map(message));
        let migrations = declared.migrations.iter().map(|it| crate::Migration {
            kind: own(&it.kind),
            data: own(&it.data),
            timer: own(&it.timer),
            ..it.clone()
        });
        scope.migrations = extend(&mut schema.migrations, migrations);
        if let Some(settings) = &mut schema.settings {
            settings.extend(declared.settings.iter().flatten().map(|key| declared.name_in_room(None, key)));
        }
    }
}

/// A signal of a mod that isn't in the room reaches nobody.
fn connect_signals(scopes: &mut [Scope]) -> Result<(), SchemaError> {
    let schemas: Vec<_> = scopes.iter().map(|scope| scope.schema.clone()).collect();
    let mut users = BTreeMap::<_, Vec<_>>::new();
    for (module, schema) in schemas.iter().enumerate() {
        for (id, signal) in (0..).map(SignalId).zip(&schema.signals) {
            users
                .entry(schema.name_in_room(signal.of.as_deref(), &signal.name))
                .or_default()
                .push((module, id, signal));
        }
    }
    let mut faults = Vec::new();
    for (name, users) in &users {
        let Some((owner, _, original)) = users.iter().find(|(.., signal)| signal.of.is_none()) else {
            let owner = name.split_once(':').map(|(owner, _)| owner);
            if scopes.iter().any(|scope| scope.name.as_deref() == owner) {
                faults
                    .push(format!("{} uses the signal {name}, which isn't there", schemas[users[0].0].name));
            }
            continue;
        };
        for &(module, id, signal) in users {
            if !signal.ty.is_like(&original.ty) {
                let (user, owner) = (&schemas[module].name, &schemas[*owner].name);
                faults.push(format!(
                    "{user} takes the signal {name} for {}, and {owner} has {}",
                    signal.ty, original.ty
                ));
            }
            let others = users.iter().filter(|(other, _, signal)| *other != module && signal.hears);
            scopes[module].signals[id.0 as usize].hearers =
                others.map(|&(other, id, _)| (other, id)).collect();
        }
    }
    faults.truncate(MAX_FAULTS);
    if faults.is_empty() { Ok(()) } else { Err(SchemaError(faults.join("\n"))) }
}

fn names(prefix: &str, entry: &impl Named) -> Vec<String> {
    [entry.name()].into_iter().chain(entry.was()).map(|name| format!("{prefix}{name}")).collect()
}
