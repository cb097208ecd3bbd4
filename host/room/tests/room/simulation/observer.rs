//! What one client must hold and hear after each tick, worked out from the model alone.

use std::collections::{BTreeMap, BTreeSet};

use tickhost_schema::{Audience, EntityId, Field, Schema, SessionId, SyncMode, Type, Value};
use tickhost_wire::Update;

use super::Coverage;
use super::dice::{MARK, TEXT_BYTES};
use super::model::{Model, Note, Thing, To};
use crate::harness::Client;

#[derive(Default)]
pub struct Observer {
    session: SessionId,
    /// What the session may see.
    pub view: BTreeSet<EntityId>,
    /// Those of them that entered or changed hands, and whose full state hasn't come yet.
    pub awaited: BTreeSet<EntityId>,
    /// Those that the client holds under an earlier schema.
    outdated: BTreeSet<EntityId>,
    /// What the client has, as it was at its last full state. That is where `once` fields stay.
    full_states: BTreeMap<EntityId, Thing>,
    /// Teleports that the client hasn't been told of.
    jumps: BTreeSet<EntityId>,
    /// The world data at the welcome.
    first_data: Option<Vec<Value>>,
    /// Events that are due, or wait for the welcome.
    mail: Vec<Note>,
    synced: bool,
}

impl Observer {
    pub fn new(session: SessionId) -> Self {
        Self { session, ..Self::default() }
    }

    /// This tick has changed the schema, so the client starts over with all that it holds.
    pub fn renew(&mut self, coverage: &mut Coverage) {
        coverage.extend((!self.mail.is_empty()).then_some("early event over a migration"));
        coverage.extend((!self.outdated.is_empty()).then_some("lag over two migrations"));
        self.outdated = self.full_states.keys().copied().collect();
        self.awaited.clone_from(&self.view);
        (self.first_data, self.synced) = (None, false);
    }

    /// After a tick that led from `before` to `model`. If `narrow`, full states may be late.
    pub fn check(
        &mut self,
        schema: &Schema,
        model: &Model,
        before: &Model,
        client: &Client,
        narrow: bool,
        coverage: &mut Coverage,
    ) {
        let joined = model.seats.get(&self.session).is_some_and(|seat| seat.joined);
        if joined {
            self.look(schema, model, before);
            coverage.extend((!self.mail.is_empty()).then_some("early event"));
        }
        self.collect_mail(model, coverage);
        if !joined {
            return assert!(
                client.messages.is_empty(),
                "session {} heard before it was let in",
                self.session
            );
        }
        let wrong = format!("the mirror is wrong for session {} at {}", self.session, client.mirror().tick());
        self.check_bytes(schema, model, client);
        let waiting = self.awaited.len();
        self.check_updates(model, client, &wrong, coverage);
        if !self.awaited.is_empty() {
            assert!(narrow && self.awaited.len() < waiting, "{wrong}: {:?} didn't come", self.awaited);
            coverage.insert("lag");
        }
        self.check_state(schema, model, client, &wrong);
        self.check_events(client, &wrong);
        assert_eq!(client.messages.is_empty(), client.updates.is_empty(), "{wrong}: a frame has no news");
        coverage.extend(client.messages.is_empty().then_some("silence"));
        coverage.extend((client.mirror().checksums() > 0).then_some("checksum"));
    }

    /// For a client that is checked elsewhere: only brings the view up to date, and returns it.
    pub fn follow(&mut self, schema: &Schema, model: &Model, before: &Model) -> &BTreeSet<EntityId> {
        if model.seats.get(&self.session).is_some_and(|seat| seat.joined) {
            self.look(schema, model, before);
        }
        &self.view
    }

    fn look(&mut self, schema: &Schema, model: &Model, before: &Model) {
        let view = model.view(schema, self.session, &self.view);
        let due = |id: &EntityId| {
            !self.view.contains(id)
                || self.awaited.contains(id)
                || model.things[id].owner != before.things[id].owner
        };
        self.awaited = view.iter().copied().filter(due).collect();
        self.jumps.extend(model.teleported.iter().filter(|id| self.full_states.contains_key(id)));
        self.jumps.retain(|id| view.contains(id));
        self.view = view;
    }

    fn collect_mail(&mut self, model: &Model, coverage: &mut Coverage) {
        let mine = model.notes.iter().filter(|note| match &note.to {
            To::Sessions(sessions) => sessions.contains(&self.session),
            To::Viewers(id) if model.things.contains_key(id) => self.view.contains(id),
            To::Viewers(id) => {
                coverage.extend(self.full_states.contains_key(id).then_some("last words"));
                self.full_states.contains_key(id)
            }
        });
        self.mail.extend(mine.cloned());
    }

    fn may_read(&self, thing: &Thing, field: &Field) -> bool {
        field.sync != SyncMode::Never && (field.audience == Audience::Everyone || thing.owner == self.session)
    }

    /// Looks at the raw bytes, where a leak that the mirror skips would still be.
    fn check_bytes(&self, schema: &Schema, model: &Model, client: &Client) {
        let mut allowed: BTreeSet<&str> = self.mail.iter().map(|note| note.text.as_str()).collect();
        for thing in self.view.iter().map(|id| &model.things[id]) {
            let fields = schema.kinds[thing.kind.0 as usize].fields.iter().zip(&thing.fields);
            allowed
                .extend(fields.filter(|(field, _)| self.may_read(thing, field)).filter_map(|f| f.1.as_str()));
        }
        let data = schema.data.iter().zip(&model.data).filter(|(datum, _)| datum.sync != SyncMode::Never);
        allowed.extend(data.filter_map(|(_, value)| value.as_str()));

        let windows = client.messages.iter().flat_map(|message| message.windows(TEXT_BYTES));
        for text in windows.filter(|window| window.starts_with(MARK.as_bytes())).map(String::from_utf8_lossy)
        {
            assert!(allowed.contains(&*text), "a hidden value was sent to session {}: {text}", self.session);
        }
    }

    fn check_updates(&mut self, model: &Model, client: &Client, wrong: &str, coverage: &mut Coverage) {
        for update in &client.updates {
            match update {
                Update::Spawned(id) => {
                    assert!(self.awaited.remove(id), "{wrong}: entity {id} came unasked");
                    self.full_states.insert(*id, model.things[id].clone());
                }
                Update::Changed { id, teleported, .. } => {
                    if self.awaited.remove(id) {
                        self.full_states.insert(*id, model.things[id].clone());
                        coverage.extend((!self.outdated.remove(id)).then_some("handover"));
                    }
                    assert_eq!(*teleported, self.jumps.remove(id), "{wrong}: the jump of entity {id}");
                    coverage.extend(teleported.then_some("jump"));
                }
                Update::Removed { entity, deleted } => {
                    assert!(!self.view.contains(&entity.id()), "{wrong}: {entity:?} left");
                    assert_eq!(*deleted, !model.things.contains_key(&entity.id()), "{wrong}: {entity:?}");
                    self.full_states.remove(&entity.id());
                    self.outdated.remove(&entity.id());
                    coverage.insert(if *deleted { "deletion" } else { "exit" });
                }
                _ => {}
            }
        }
        assert!(self.jumps.is_subset(&self.awaited), "{wrong}: {:?} didn't jump", self.jumps);
    }

    fn check_state(&mut self, schema: &Schema, model: &Model, client: &Client, wrong: &str) {
        let mirror = client.mirror();
        for entity in mirror.entities() {
            assert!(self.view.contains(&entity.id()), "{wrong}: {entity:?} is a ghost");
        }
        for id in self.view.difference(&self.awaited) {
            let (thing, entity) = (&model.things[id], mirror.entity(*id).expect(wrong));
            let kind = &schema.kinds[thing.kind.0 as usize];
            assert_eq!((&entity.kind().name, entity.owner()), (&kind.name, thing.owner), "{wrong}");
            for (index, field) in kind.fields.iter().enumerate() {
                let source = if field.sync == SyncMode::Once { &self.full_states[id] } else { thing };
                let expected = self.may_read(thing, field).then(|| on_the_wire(field, &source.fields[index]));
                assert_eq!(entity.get(&field.name), expected.as_ref(), "{wrong}: {} of {id}", field.name);
            }
        }
        let first_data = self.first_data.get_or_insert_with(|| model.data.clone());
        for (index, datum) in schema.data.iter().enumerate() {
            let expected = match datum.sync {
                SyncMode::Tick => Some(&model.data[index]),
                SyncMode::Once => Some(&first_data[index]),
                SyncMode::Never => None,
            };
            assert_eq!(mirror.data(&datum.name), expected, "{wrong}: {}", datum.name);
        }
        self.synced |= self.awaited.is_empty();
        assert_eq!(mirror.is_synced(), self.synced, "{wrong}: synced");
    }

    fn check_events(&mut self, client: &Client, wrong: &str) {
        let heard = client.updates.iter().filter_map(|update| match update {
            Update::Event { entity, payload, .. } => Some((*entity, payload.clone())),
            _ => None,
        });
        let expected = self.mail.drain(..).map(|note| {
            let entity = if let To::Viewers(id) = note.to { id } else { EntityId::NONE };
            let late = [entity, note.about].into_iter().find(|id| self.awaited.contains(id));
            assert_eq!(late, None, "{wrong}: an event came before an entity that it mentions");
            (entity, Value::Struct(vec![note.text.into(), note.about.into()]))
        });
        assert_eq!(Vec::from_iter(heard), Vec::from_iter(expected), "{wrong}: events");
    }
}

pub fn on_the_wire(field: &Field, value: &Value) -> Value {
    let Some(step) = field.step else { return value.clone() };
    let round = |x: f64| (x / step).round() * step;
    match *value {
        Value::Vec2(v) => v.map(|x| round(x.into()) as f32).into(),
        Value::Vec3(v) => v.map(|x| round(x.into()) as f32).into(),
        Value::Float(x) if field.ty == Type::F32 => (round(x) as f32).into(),
        _ => round(value.as_float().unwrap()).into(),
    }
}
