//! The simulated game. It does each thing twice: to the world, and to the model.

use std::sync::Arc;

use tickhost_room::{Cells, HookResult, LoadReason, Sight, World};
use tickhost_schema::{DataId, EntityId, ErrorCode, FieldId, KindId, Result, Schema, SessionId, Type, Value};

use super::copy::TableCopy;
use super::dice::Dice;
use super::model::{self, Model, Note, Seat, Thing, To};
use super::{Bug, Space};
use crate::harness::{Call, HELD, NOBODY, trap};

/// How a hook ends after it has acted. A client picks by name, by message, or by index in a command.
pub const FATES: [&str; 3] = ["succeed", "refuse", "trap"];
/// Enough for a table to pass 64 rows.
const MAX_THINGS: usize = 140;

/// Where a game traps as it tries to take over, after it has acted. With nothing to migrate, that is in its load.
#[derive(Clone, Copy, PartialEq)]
pub enum Doom {
    Migrate,
    Load,
    Tick,
}

pub struct Actor {
    pub model: Model,
    /// The model at the start of the tick.
    pub committed: Model,
    /// That of `committed`.
    schema: Arc<Schema>,
    /// Whether `on-load` has begun the attempt that `on-frame` goes on with.
    loaded: bool,
    swap_failed: bool,
    pub resting: bool,
    dice: Dice,
    bug: Option<Bug>,
    pub copies: [TableCopy; 5],
    /// The highest id that a tick has committed.
    last_id: EntityId,
}

impl Actor {
    pub fn new(space: Space, seed: u64, bug: Option<Bug>) -> Self {
        let model = Model {
            data: vec!["".into(); 3],
            ground: space == Space::Ground,
            margin_error: if bug == Some(Bug::WrongMargin) { 0.5 } else { 0.0 },
            ..Model::default()
        };
        Self {
            committed: model.clone(),
            model,
            schema: Arc::default(),
            loaded: false,
            swap_failed: false,
            resting: false,
            dice: Dice::new(seed),
            bug,
            copies: Default::default(),
            last_id: EntityId::NONE,
        }
    }

    pub fn commit(&mut self) {
        self.last_id =
            self.model.things.keys().chain(self.model.graves.keys()).fold(self.last_id, |a, &b| a.max(b));
        self.model.forget_tick();
        self.committed = self.model.clone();
    }

    pub fn roll_back(&mut self) {
        self.model = self.committed.clone();
    }

    /// The tick has committed under another schema. The entities that this dropped were there when it began.
    pub fn adopt(&mut self, schema: &Arc<Schema>) {
        self.committed = self.committed.migrated(&self.schema, schema);
        self.committed.things.append(&mut self.committed.graves);
        self.schema = schema.clone();
    }

    fn begin_attempt(&mut self, world: &World) {
        let undone = std::mem::replace(&mut self.model, self.committed.clone());
        if !Arc::ptr_eq(&self.schema, world.schema()) {
            self.model = self.model.migrated(&self.schema, world.schema());
        }
        if self.bug == Some(Bug::HalfSwap) && std::mem::take(&mut self.swap_failed) {
            self.model.data = undone.data;
        }
    }

    pub fn hook(&mut self, world: &mut World, call: &Call, doom: Option<Doom>) -> HookResult {
        match call {
            Call::Load(LoadReason::Fresh) => self.schema = world.schema().clone(),
            Call::Migrate(..) if doom != Some(Doom::Migrate) => {}
            Call::Load(_) | Call::Migrate(..) => {
                self.begin_attempt(world);
                self.act(world, 6);
                self.swap_failed = matches!(doom, Some(Doom::Migrate | Doom::Load));
                self.loaded = !self.swap_failed;
                return if self.loaded { Ok(()) } else { trap() };
            }
            Call::Frame(_) if !std::mem::take(&mut self.loaded) => self.begin_attempt(world),
            Call::HandOver => self.act(world, 6),
            Call::TickEnd if doom.is_some() => {
                self.swap_failed = true;
                return trap();
            }
            Call::Connect(session) => return self.connect(world, *session),
            Call::Command(_, _, fate) => {
                let before = self.model.clone();
                self.act(world, 6);
                return self.meet(FATES[fate.as_integer().unwrap() as usize], before);
            }
            Call::Message(_, fate) => {
                self.act(world, 4);
                return self.meet(str::from_utf8(fate).unwrap(), Model::default());
            }
            Call::Disconnect(session, _) => {
                self.act(world, 2);
                self.model.end_session(world.schema(), *session);
            }
            Call::Remove(kind, ids) => {
                for &id in ids {
                    assert_eq!(model::read(world, id, *kind), self.model.graves[&id]);
                    self.tell(world, To::Viewers(id), false).unwrap();
                }
            }
            Call::Tick => {
                // Quiet ticks and busy ones take different paths through a view.
                let most = self.dice.pick(&[0, 3, 3, 20]).unwrap();
                self.act(world, most);
                if !self.resting && world.tick().is_multiple_of(10) && self.dice.one_in(3) {
                    return trap();
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn connect(&mut self, world: &mut World, session: SessionId) -> HookResult {
        let (before, name) = (self.model.clone(), world.hello(session)?.name.clone());
        let sight = if world.schema().interest.is_some() { Sight::Nothing } else { Sight::Everything };
        let seat = Seat { joined: name != HELD, held: false, ended: false, sight, groups: Vec::new() };
        self.model.seats.insert(session, seat);
        self.watch(world, session).unwrap();
        self.act(world, 4);
        self.seat(session).held = name == HELD;
        self.meet(&name, before)
    }

    fn meet(&mut self, fate: &str, before: Model) -> HookResult {
        match fate {
            "refuse" => {
                let undone = std::mem::replace(&mut self.model, before);
                if self.bug == Some(Bug::NoUndo) {
                    self.model.data = undone.data;
                }
                Err(ErrorCode::GAME.because("no").into())
            }
            "trap" => trap(),
            _ => Ok(()),
        }
    }

    fn act(&mut self, world: &mut World, most: usize) {
        if !self.resting {
            for _ in 0..self.dice.below(most + 1) {
                self.act_once(world).unwrap();
            }
        }
    }

    fn act_once(&mut self, world: &mut World) -> Result<()> {
        let kind = KindId(self.dice.pick(&[0, 0, 0, 0, 0, 0, 1, 1, 1, 2, 3, 4]).unwrap());
        let session = self.dice.pick(&self.model.sessions(|seat| !seat.ended));
        let owner = session.filter(|_| !self.dice.one_in(3)).unwrap_or(NOBODY);
        let roomy = self.model.things.len() < MAX_THINGS;
        match (self.dice.below(40), self.some_entity(), session) {
            (0..=2, ..) if roomy => self.create(world, kind, owner)?,
            (3, ..) if roomy => self.create_many(world, kind)?,
            (4..=7, ..) => self.write_column(world, kind)?,
            (8..=13, Some(id), _) => self.write_field(world, id)?,
            (14, Some(id), _) => self.write_row(world, id)?,
            (15..=16, Some(id), _) => self.teleport(world, id)?,
            (17..=21, Some(id), _) => {
                world.delete(id)?;
                self.model.delete(id);
            }
            (22..=24, Some(id), _) => {
                world.set_owner(id, owner)?;
                self.thing(id).owner = owner;
            }
            (25..=26, Some(id), _) => {
                self.thing(id).group = self.dice.below(3) as u32;
                world.set_group(id, self.thing(id).group)?;
            }
            (27, _, Some(session)) => {
                self.seat(session).groups = [2, 1].into_iter().filter(|_| self.dice.one_in(2)).collect();
                world.set_session_groups(session, &self.seat(session).groups)?;
            }
            (28..=29, _, Some(session)) => self.watch(world, session)?,
            (30, ..) => {
                let datum = self.dice.below(3);
                self.model.data[datum] = self.dice.text().into();
                world.set_datum(DataId(datum as u32), &self.model.data[datum])?;
            }
            (31..=32, _, Some(session)) => self.tell(world, To::Sessions(vec![session]), false)?,
            (33, ..) => self.tell(world, To::Sessions(self.model.sessions(|seat| seat.joined)), true)?,
            (34..=35, Some(id), _) => self.tell(world, To::Viewers(id), false)?,
            (36..=37, ..) => {
                if let Some(session) = self.dice.pick(&self.model.sessions(|seat| seat.held && !seat.ended)) {
                    world.admit(session)?;
                    (self.seat(session).joined, self.seat(session).held) = (true, false);
                }
            }
            (38, _, Some(session)) if self.dice.one_in(8) => world.kick(session, "bye")?,
            (39, ..) if self.bug == Some(Bug::Leak) => {
                world.broadcast_raw(self.model.data[0].as_str().unwrap().as_bytes())?;
            }
            (39, ..) => self.copies[kind.0 as usize].refresh(world, kind),
            _ => {}
        }
        Ok(())
    }

    /// Often the newest entity or an anchor, so that several things happen to one entity in one tick.
    fn some_entity(&mut self) -> Option<EntityId> {
        let anchors = self.model.seats.values().filter_map(|seat| match seat.sight {
            Sight::Entity { anchor, .. } => Some(anchor),
            _ => None,
        });
        let ids = self.model.things.keys().copied();
        let favourites = Vec::from_iter(anchors.chain(ids.clone().next_back()));
        let candidates = if self.dice.one_in(4) { favourites } else { ids.collect() };
        self.dice.pick(&candidates)
    }

    fn thing(&mut self, id: EntityId) -> &mut Thing {
        self.model.things.get_mut(&id).unwrap()
    }

    fn seat(&mut self, session: SessionId) -> &mut Seat {
        self.model.seats.get_mut(&session).unwrap()
    }

    /// New values for every field, and their encoding at the end of `row`.
    fn draw_row(&mut self, world: &World, kind: KindId, row: &mut Vec<u8>) -> Result<Vec<Value>> {
        let draw = |ty: &Type| {
            let value = self.dice.value(ty);
            ty.encode(&value, row).map(|()| value)
        };
        world.schema().kind(kind)?.fields.iter().map(|field| &field.ty).map(draw).collect()
    }

    fn add(&mut self, id: EntityId, kind: KindId, owner: SessionId, fields: Vec<Value>) {
        let earlier = self.model.things.insert(id, Thing { kind, owner, group: 0, fields });
        assert!(id > self.last_id && earlier.is_none(), "id {id} was used before");
    }

    fn create(&mut self, world: &mut World, kind: KindId, owner: SessionId) -> Result<()> {
        let fields = self.draw_row(world, kind, &mut Vec::new())?;
        let id = world.create(kind, owner, &Vec::from_iter((0..).map(FieldId).zip(fields.clone())))?;
        self.add(id, kind, owner, fields);
        Ok(())
    }

    fn create_many(&mut self, world: &mut World, kind: KindId) -> Result<()> {
        let (count, mut encoded) = (self.dice.below(if kind.0 == 0 { 24 } else { 4 }), Vec::new());
        let rows: Vec<_> =
            (0..count).map(|_| self.draw_row(world, kind, &mut encoded)).collect::<Result<_>>()?;
        let first = world.create_many(kind, NOBODY, count as u32, &encoded)?;
        (first.0..).zip(rows).for_each(|(id, fields)| self.add(EntityId(id), kind, NOBODY, fields));
        Ok(())
    }

    /// The first field half of the time, since that is where positions are.
    fn some_field(&mut self, world: &World, kind: KindId) -> Result<(usize, Type)> {
        let fields = &world.schema().kind(kind)?.fields;
        let field = if self.dice.one_in(2) { 0 } else { self.dice.below(fields.len()) };
        Ok((field, fields[field].ty.clone()))
    }

    fn write_field(&mut self, world: &mut World, id: EntityId) -> Result<()> {
        let (field, ty) = self.some_field(world, self.model.things[&id].kind)?;
        let value = self.dice.next_value(&ty, &self.model.things[&id].fields[field]);
        world.set(id, FieldId(field as u32), &value)?;
        self.thing(id).fields[field] = value;
        Ok(())
    }

    fn write_row(&mut self, world: &mut World, id: EntityId) -> Result<()> {
        let (kind, mut row) = (self.thing(id).kind, Vec::new());
        self.thing(id).fields = self.draw_row(world, kind, &mut row)?;
        world.set_all(id, kind, &row)
    }

    fn write_column(&mut self, world: &mut World, kind: KindId) -> Result<()> {
        let ((field, ty), rows) = (self.some_field(world, kind)?, world.rows(kind)? as usize);
        let start = if self.dice.one_in(2) { 0 } else { self.dice.below(rows + 1) };
        let count = if self.dice.one_in(2) { rows - start } else { self.dice.below(rows - start + 1) };
        let mut values = Vec::new();
        for id in world.ids(kind, start as u32, count as u32)? {
            values.push(match self.model.things.get_mut(&id) {
                Some(thing) => {
                    thing.fields[field] = self.dice.next_value(&ty, &thing.fields[field]);
                    thing.fields[field].clone()
                }
                None => self.dice.value(&ty),
            });
        }
        world.write_column(kind, FieldId(field as u32), start as u32, &cells(&ty, &values)).map(drop)
    }

    fn teleport(&mut self, world: &mut World, id: EntityId) -> Result<()> {
        if self.thing(id).position().is_some() {
            let to = self.dice.value(&world.schema().kind(self.model.things[&id].kind)?.fields[0].ty);
            world.teleport(id, &to)?;
            self.thing(id).fields[0] = to;
            self.model.teleported.insert(id);
        }
        Ok(())
    }

    fn watch(&mut self, world: &mut World, session: SessionId) -> Result<()> {
        let radius = self.dice.pick(&[0.0, 2.5, 5.0, 5.0, 7.5, 10.0, 10.0, 1e4]).unwrap();
        let margin = self.dice.pick(&[0.0, 0.5, 3.0]).unwrap();
        let anchor = self.some_entity().filter(|id| self.model.things[id].position().is_some());
        let sight = match (self.dice.below(10), anchor) {
            _ if world.schema().interest.is_none() => Sight::Everything,
            (0, _) => Sight::Nothing,
            (1, _) => Sight::Everything,
            (2..=7, Some(anchor)) => Sight::Entity { anchor, radius, margin },
            _ => Sight::Point { point: std::array::from_fn(|_| self.dice.coordinate()), radius, margin },
        };
        self.seat(session).sight = sight;
        world.watch(session, sight)
    }

    fn tell(&mut self, world: &mut World, to: To, broadcast: bool) -> Result<()> {
        let (text, about) = (self.dice.text(), self.some_entity().unwrap_or_default());
        let payload = Value::Struct(vec![text.as_str().into(), about.into()]);
        let said = world.schema().event_id("Said")?;
        match &to {
            _ if broadcast => world.broadcast(said, &payload)?,
            To::Sessions(sessions) => world.send(sessions[0], said, &payload)?,
            To::Viewers(id) => world.send_to_viewers(*id, said, &payload)?,
        }
        self.model.notes.push(Note { to, text, about });
        Ok(())
    }
}

fn cells(ty: &Type, values: &[Value]) -> Cells<'static> {
    let values = values.iter();
    match ty {
        Type::Vec2 | Type::Vec3 => Cells::F32(values.flat_map(|v| v.as_vector().unwrap()).copied().collect()),
        Type::F32 => Cells::F32(values.map(|v| v.as_float().unwrap() as f32).collect()),
        Type::F64 => Cells::F64(values.map(|v| v.as_float().unwrap()).collect()),
        Type::U16 | Type::U32 => Cells::U32(values.map(|v| v.as_integer().unwrap() as u32).collect()),
        Type::I64 => Cells::I64(values.map(|v| v.as_integer().unwrap() as i64).collect()),
        _ => Cells::Encoded(values.flat_map(|v| ty.encoded(v).unwrap()).collect()),
    }
}
