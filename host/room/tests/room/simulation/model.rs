//! The state and the rules of sight, in the plainest form. It is undone by copying.

use std::collections::{BTreeMap, BTreeSet};

use tickhost_room::{Sight, TickOutput, World};
use tickhost_schema::{DataId, EntityId, Field, FieldId, KindId, Schema, SessionId, Value};

use crate::harness::NOBODY;

#[derive(Clone, Default)]
pub struct Model {
    pub things: BTreeMap<EntityId, Thing>,
    pub seats: BTreeMap<SessionId, Seat>,
    pub data: Vec<Value>,
    /// Whether distance ignores `y`.
    pub ground: bool,
    /// What is added to every margin, which is right only if it is 0.
    pub margin_error: f32,

    /// These three hold for one tick.
    pub notes: Vec<Note>,
    pub teleported: BTreeSet<EntityId>,
    pub graves: BTreeMap<EntityId, Thing>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Thing {
    pub kind: KindId,
    pub owner: SessionId,
    pub group: u32,
    pub fields: Vec<Value>,
}

#[derive(Clone)]
pub struct Seat {
    pub joined: bool,
    pub held: bool,
    /// It ended in this tick, whose frame it still gets.
    pub ended: bool,
    pub sight: Sight,
    pub groups: Vec<u32>,
}

#[derive(Clone)]
pub struct Note {
    pub to: To,
    pub text: String,
    pub about: EntityId,
}

#[derive(Clone)]
pub enum To {
    Sessions(Vec<SessionId>),
    Viewers(EntityId),
}

impl Thing {
    /// A kind's position is its first field.
    pub fn position(&self) -> Option<[f32; 3]> {
        self.fields[0].as_vector().map(|v| [v[0], v[1], v.get(2).copied().unwrap_or(0.0)])
    }
}

impl Model {
    pub fn delete(&mut self, id: EntityId) {
        let thing = self.things.remove(&id).unwrap();
        for seat in self.seats.values_mut() {
            if let Sight::Entity { anchor, radius, margin } = seat.sight
                && anchor == id
            {
                seat.sight = Sight::Point { point: thing.position().unwrap(), radius, margin };
            }
        }
        self.graves.insert(id, thing);
    }

    /// Under another schema. The entities of kinds that it lacks are in the graves.
    pub fn migrated(&self, old: &Schema, new: &Schema) -> Self {
        let mut model = self.clone();
        let first_name = |field: &Field| field.was.first().unwrap_or(&field.name).clone();
        for (&id, thing) in &self.things {
            let was = &old.kinds[thing.kind.0 as usize];
            let Ok(kind) = new.kind_id(&was.name) else {
                model.delete(id);
                continue;
            };
            let fields = new.kinds[kind.0 as usize].fields.iter().map(|field| {
                let from = was.fields.iter().position(|it| first_name(it) == first_name(field));
                from.map_or(field.ty.zero(), |from| thing.fields[from].clone())
            });
            model.things.insert(id, Thing { kind, fields: fields.collect(), ..*thing });
        }
        let data =
            new.data.iter().map(|datum| self.data[old.data_id(&datum.name).unwrap().0 as usize].clone());
        Self { data: data.collect(), ..model }
    }

    pub fn end_session(&mut self, schema: &Schema, session: SessionId) {
        self.seats.get_mut(&session).unwrap().ended = true;
        for id in self.owned_by(session) {
            let thing = self.things.get_mut(&id).unwrap();
            if schema.kinds[thing.kind.0 as usize].leaves_with_owner {
                self.delete(id);
            } else {
                thing.owner = NOBODY;
            }
        }
    }

    fn owned_by(&self, session: SessionId) -> Vec<EntityId> {
        self.things.iter().filter(|(_, thing)| thing.owner == session).map(|(&id, _)| id).collect()
    }

    pub fn sessions(&self, wanted: impl Fn(&Seat) -> bool) -> Vec<SessionId> {
        self.seats.iter().filter(|(_, seat)| wanted(seat)).map(|(&id, _)| id).collect()
    }

    /// What a session sees now, given what it saw in the last tick.
    pub fn view(&self, schema: &Schema, session: SessionId, saw: &BTreeSet<EntityId>) -> BTreeSet<EntityId> {
        let seat = &self.seats[&session];
        let in_sight = |id: EntityId, thing: &Thing| {
            let (centre, radius, margin) = match seat.sight {
                Sight::Entity { anchor, radius, margin } => {
                    (self.things[&anchor].position().unwrap(), radius, margin)
                }
                Sight::Point { point, radius, margin } => (point, radius, margin),
                other => return other == Sight::Everything,
            };
            let reach = if saw.contains(&id) { radius + margin + self.margin_error } else { radius };
            let axes = (0..usize::from(schema.dimensions)).filter(|&axis| !(self.ground && axis == 1));
            thing.position().is_some_and(|at| {
                axes.map(|axis| f64::from(at[axis] - centre[axis]).powi(2)).sum::<f64>().sqrt()
                    <= reach.into()
            })
        };
        let visible = self.things.iter().filter(|&(&id, thing)| {
            let allowed = thing.group == 0 || seat.groups.contains(&thing.group);
            let global = schema.kinds[thing.kind.0 as usize].global;
            thing.owner == session || allowed && (global || in_sight(id, thing))
        });
        visible.map(|(&id, _)| id).collect()
    }

    /// Compares with the room after a tick that began at `before`.
    pub fn check(&self, before: &Self, world: &World, output: &TickOutput) {
        let wrong = format!("the world is wrong after tick {}", output.tick);
        assert_eq!(world.entity_count(), self.things.len(), "{wrong}");
        for (&id, thing) in &self.things {
            assert_eq!(world.kind_of(id), Some(thing.kind), "{wrong}: entity {id}");
            assert_eq!(&read(world, id, thing.kind), thing, "{wrong}: entity {id}");
        }
        for (id, value) in (0..).map(DataId).zip(&self.data) {
            assert_eq!(&world.datum(id).unwrap(), value, "{wrong}");
        }
        let present = self.sessions(|seat| seat.joined && !seat.ended);
        assert_eq!(Vec::from_iter(world.sessions()), present, "{wrong}");
        for session in present {
            assert_eq!(Vec::from_iter(world.owned_by(session).unwrap()), self.owned_by(session), "{wrong}");
        }

        let only_in = |a: &Self, b: &Self| {
            Vec::from_iter(a.things.keys().copied().filter(|id| !b.things.contains_key(id)))
        };
        let changed = self.things.iter().filter(|(id, thing)| {
            before.things.get(id).is_some_and(|earlier| earlier.fields != thing.fields)
        });
        let mut reported = [&output.spawned, &output.changed, &output.removed].map(Vec::clone);
        reported.iter_mut().for_each(|ids| ids.sort());
        let expected = [only_in(self, before), changed.map(|(&id, _)| id).collect(), only_in(before, self)];
        assert_eq!(reported, expected, "{wrong}: spawned, changed and removed");
    }

    pub fn forget_tick(&mut self) {
        self.seats.retain(|_, seat| !seat.ended);
        self.notes.clear();
        self.teleported.clear();
        self.graves.clear();
    }
}

/// An entity as the room has it.
pub fn read(world: &World, id: EntityId, kind: KindId) -> Thing {
    let fields = 0..world.schema().kind(kind).unwrap().fields.len() as u32;
    Thing {
        kind,
        owner: world.owner(id).unwrap(),
        group: world.group(id).unwrap(),
        fields: fields.map(|field| world.get(id, FieldId(field)).unwrap()).collect(),
    }
}
