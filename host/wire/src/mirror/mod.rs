//! A client's copy of what it can see.

mod entity;
mod moving;
mod outgoing;
mod unordered;
mod update;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

pub use entity::Entity;
use tickhost_schema::{
    Audience, DataId, DecodeError, EntityId, Error, ErrorCode, EventId, FieldId, Reader, Schema, SessionId,
    SyncMode, Value, put_varint,
};
pub use update::{MirrorError, Update};

use crate::frame::{self, message, section};
use crate::{Receipt, ServerMessage, Welcome, Window};

/// The world as one session sees it. It takes the server's messages and encodes commands.
///
/// After an error the mirror is wrong: drop it and the connection.
#[derive(Clone, Debug)]
pub struct Mirror {
    schema: Arc<Schema>,
    session: SessionId,
    generation: u32,
    tick: u64,
    seconds_per_tick: f64,
    slots: HashMap<u64, Entity>,
    slot_of: BTreeMap<EntityId, u64>,
    data: Vec<Value>,
    room: String,
    synced: bool,
    checksums: u64,
    /// With its generation, for batches that come late.
    previous_schema: Option<(u32, Arc<Schema>)>,
    life: u32,
    moves: u64,
    resumable: bool,
    receipt: Receipt,
    unordered: unordered::Unordered,
    outgoing: outgoing::Outgoing,
}

impl Mirror {
    /// Starts from the server's first message, which is a welcome or a close.
    pub fn new(message: &[u8]) -> Result<Self, MirrorError> {
        let welcome = match ServerMessage::decode(message)? {
            ServerMessage::Welcome(welcome) => welcome,
            ServerMessage::Close(close) => return Err(MirrorError::Closed(close)),
            _ => return Err(DecodeError::new("the first message isn't a welcome").into()),
        };
        let schema = Arc::new(Schema::parse_leniently(welcome.schema)?);
        Ok(Self {
            data: schema.data.iter().map(|datum| datum.ty.zero()).collect(),
            schema,
            session: welcome.session,
            room: welcome.room.into(),
            generation: welcome.generation,
            tick: welcome.tick,
            seconds_per_tick: welcome.seconds_per_tick,
            slots: HashMap::new(),
            slot_of: BTreeMap::new(),
            synced: false,
            checksums: 0,
            previous_schema: None,
            life: welcome.life,
            moves: 0,
            resumable: welcome.resumable,
            receipt: Receipt::default(),
            unordered: Default::default(),
            outgoing: Default::default(),
        })
    }

    /// The last welcome's. Until the mirror is synced, an entity's [`Entity::kind`] may be of an earlier one.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// The number of the schema. It rises with each swap that changes it.
    pub fn generation(&self) -> u32 {
        self.generation
    }

    /// The name by which others can join this room.
    pub fn room(&self) -> &str {
        &self.room
    }

    pub fn session(&self) -> SessionId {
        self.session
    }

    /// The latest tick of any frame or datagram.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    pub fn seconds_per_tick(&self) -> f64 {
        self.seconds_per_tick
    }

    /// Whether the full view has arrived since the last welcome.
    pub fn is_synced(&self) -> bool {
        self.synced
    }

    /// How many of the server's checksums have matched.
    pub fn checksums(&self) -> u64 {
        self.checksums
    }

    pub fn entity(&self, id: EntityId) -> Option<&Entity> {
        self.slots.get(self.slot_of.get(&id)?)
    }

    /// Everything in view, by rising id.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = &Entity> {
        self.slot_of.values().map(|slot| &self.slots[slot])
    }

    /// What this session owns, by rising id.
    pub fn owned(&self) -> impl Iterator<Item = &Entity> {
        self.entities().filter(|entity| entity.owner() == self.session)
    }

    /// Between a welcome and its frame, a datum that is new or has another type is its type's zero.
    pub fn data(&self, name: &str) -> Option<&Value> {
        self.data.get(self.schema.data_id(name).ok()?.0 as usize)
    }

    /// Applies one message, whole, and says what it did.
    pub fn apply(&mut self, message: &[u8]) -> Result<Vec<Update>, MirrorError> {
        match ServerMessage::decode(message)? {
            ServerMessage::Frame { tick, sections } => self.frame(tick, sections),
            ServerMessage::Datagram(datagram) => self.datagram(datagram, message),
            ServerMessage::Batch(batch) => self.batch(batch, message),
            ServerMessage::Pong(pong) => Ok(vec![Update::Pong(pong)]),
            ServerMessage::Status(status) => Ok(vec![Update::Status(status)]),
            ServerMessage::Close(close) => Err(MirrorError::Closed(close)),
            ServerMessage::Welcome(welcome) => self.welcome(&welcome),
            ServerMessage::Unknown => Ok(Vec::new()),
        }
    }

    fn welcome(&mut self, welcome: &Welcome<'_>) -> Result<Vec<Update>, MirrorError> {
        if welcome.session != self.session {
            let cause = format!("a welcome for session {} came to session {}", welcome.session, self.session);
            return Err(DecodeError::new(cause).into());
        }
        if welcome.generation <= self.generation && welcome.resumed.is_none() {
            let cause = format!("schema generation {} came after {}", welcome.generation, self.generation);
            return Err(DecodeError::new(cause).into());
        }
        let schema = Schema::parse_leniently(welcome.schema)?;
        let data = schema.data.iter().map(|new| {
            let mut held = self.schema.data.iter().zip(&self.data);
            let kept = held.find(|(old, _)| old.name == new.name && old.ty == new.ty);
            kept.map_or_else(|| new.ty.zero(), |(_, value)| value.clone())
        });
        self.data = data.collect();
        let is_new = welcome.resumed.is_none() || *self.schema != schema;
        self.previous_schema = Some((self.generation, std::mem::replace(&mut self.schema, schema.into())));
        (self.generation, self.seconds_per_tick) = (welcome.generation, welcome.seconds_per_tick);
        (self.synced, self.life, self.resumable) = (false, welcome.life, welcome.resumable);
        self.unordered.forget_checksum();
        let mut updates = Vec::from_iter(is_new.then_some(Update::Schema));
        if let Some(resumed) = welcome.resumed {
            updates.extend(self.vacate());
            // The server sends again the messages after this frame, so it stands until the next one has come.
            let frame_tick = if resumed.restored { 0 } else { self.receipt.frame_tick };
            let (batches, datagrams) = (Window::up_to(welcome.batches), Window::default());
            self.receipt = Receipt { frame_tick, batches, datagrams };
            (self.tick, self.unordered, self.previous_schema) = (welcome.tick, Default::default(), None);
            self.prepare_resends(welcome);
            updates.push(Update::Resumed(resumed));
        }
        Ok(updates)
    }

    fn vacate(&mut self) -> Vec<Update> {
        let entities =
            std::mem::take(&mut self.slot_of).into_values().filter_map(|slot| self.slots.remove(&slot));
        entities.map(|entity| Update::Removed { entity, deleted: false }).collect()
    }

    fn frame(&mut self, tick: u64, sections: &[u8]) -> Result<Vec<Update>, MirrorError> {
        let mut updates = self.sections(tick, sections)?;
        self.receipt.frame_tick = tick;
        self.outgoing.give_up_overdue(&mut updates);
        self.release_held(&mut updates).map(|()| updates)
    }

    fn sections(&mut self, tick: u64, sections: &[u8]) -> Result<Vec<Update>, MirrorError> {
        self.tick = self.tick.max(tick);
        let mut updates = Vec::new();
        let mut changes = BTreeMap::<EntityId, (Vec<FieldId>, bool)>::new();
        for next in frame::sections(sections) {
            let (tag, mut reader) = next?;
            let reader = &mut reader;
            match tag {
                section::DENSE_CHANGES
                | section::SPARSE_CHANGES
                | section::OWNER_CHANGES
                | section::JUMPS => {
                    for slot in frame::read_slots(tag, reader)? {
                        let entity = self.slots.get_mut(&slot).ok_or_else(|| vacant(slot))?;
                        entity.as_of = tick;
                        let (fields, teleported) = changes.entry(entity.id()).or_default();
                        match tag {
                            section::JUMPS => *teleported = true,
                            _ if !entity.follows(&self.schema) => return Err(outdated("a change", entity)),
                            section::OWNER_CHANGES => fields.extend(entity.change(Audience::Owner, reader)?),
                            _ => fields.extend(entity.change(Audience::Everyone, reader)?),
                        }
                    }
                }
                section::STATES => {
                    for slot in frame::read_slots(tag, reader)? {
                        let entity = self.slots.get_mut(&slot).ok_or_else(|| vacant(slot))?;
                        if !entity.follows(&self.schema) {
                            return Err(outdated("a state", entity));
                        }
                        let fields = entity.set_state(tick, reader)?;
                        changes.extend((!fields.is_empty()).then(|| (entity.id(), (fields, false))));
                    }
                }
                section::INPUT => self.outgoing.acknowledge_input(reader.varint()?),
                section::FULL_STATES => {
                    self.unordered.owes_ack = true;
                    for _ in 0..reader.count()? {
                        match self.full_state(tick, reader)? {
                            (id, None) => updates.push(Update::Spawned(id)),
                            (id, Some(fields)) => changes.entry(id).or_default().0.extend(fields),
                        }
                    }
                }
                section::DATA => {
                    for _ in 0..reader.count()? {
                        let id = DataId(reader.varint_u32()?);
                        let value = self.schema.datum(id).map_err(undeclared)?.ty.decode(reader)?;
                        self.data[id.0 as usize] = value;
                        updates.push(Update::Data(id));
                    }
                }
                section::MESSAGES => {
                    let schema = self.schema.clone();
                    for _ in 0..reader.count()? {
                        updates.extend(self.message(
                            &schema,
                            reader.byte()?,
                            Reader::new(reader.bytes()?),
                        )?);
                    }
                }
                section::REMOVALS | section::EXITS => {
                    for slot in frame::read_slots(tag, reader)? {
                        let entity = self.slots.remove(&slot).ok_or_else(|| vacant(slot))?;
                        self.slot_of.remove(&entity.id());
                        updates.push(Update::Removed { entity, deleted: tag == section::REMOVALS });
                    }
                }
                section::SYNCED => {
                    if let Some(entity) = self.entities().find(|entity| !entity.follows(&self.schema)) {
                        return Err(outdated("`synced`", entity));
                    }
                    self.synced = true;
                    updates.push(Update::Synced);
                }
                section::CHECKSUM => self.compare(u32::from_le_bytes(reader.array()?), tick)?,
                _ => continue,
            }
            reader.finish()?;
        }
        let changed =
            changes.into_iter().map(|(id, (fields, teleported))| Update::Changed { id, fields, teleported });
        Ok(changed.chain(updates).collect())
    }

    /// Returns the entity and, if it was already here, the fields that changed.
    fn full_state(
        &mut self,
        tick: u64,
        reader: &mut Reader<'_>,
    ) -> Result<(EntityId, Option<Vec<FieldId>>), DecodeError> {
        let slot = reader.varint()?;
        let entity = Entity::read(&self.schema, self.session, tick, reader)?;
        let (id, old) = (entity.id(), self.slots.get(&slot));
        if self.slot_of.get(&id).copied() != old.map(|_| slot) {
            return Err(DecodeError::new(format!("entity {id} and slot {slot} don't belong together")));
        }
        let changed = old.map(|old| entity.differences(old));
        self.slots.insert(slot, entity);
        self.slot_of.insert(id, slot);
        Ok((id, changed))
    }

    fn message(
        &mut self,
        schema: &Schema,
        tag: u8,
        mut reader: Reader<'_>,
    ) -> Result<Option<Update>, DecodeError> {
        let update = match tag {
            message::EVENT => {
                let event = schema.event(EventId(reader.varint_u32()?)).map_err(undeclared)?;
                let entity = EntityId(reader.varint()?);
                Update::Event { name: event.name.clone(), entity, payload: event.ty.decode(&mut reader)? }
            }
            message::REPLY | message::ERROR => {
                let sequence = reader.varint()?;
                let place = self.outgoing.awaited.iter().position(|awaited| awaited.0 == sequence);
                let awaited = place.and_then(|place| self.outgoing.awaited.remove(place));
                let result = if tag == message::ERROR {
                    Err(ErrorCode(reader.varint_u32()?).because(reader.str()?))
                } else {
                    let (_, ty) = awaited.ok_or_else(|| DecodeError::new("a reply answers no command"))?;
                    Ok(ty.decode(&mut reader)?)
                };
                Update::Answer { sequence, result }
            }
            message::RAW => return Ok(Some(Update::Raw(reader.rest().to_vec()))),
            _ => return Ok(None),
        };
        reader.finish()?;
        Ok(Some(update))
    }

    fn compare(&mut self, checksum: u32, tick: u64) -> Result<(), MirrorError> {
        if checksum != self.checksum() {
            return Err(MirrorError::Mismatch { tick });
        }
        self.checksums += 1;
        Ok(())
    }

    fn checksum(&self) -> u32 {
        let mut scratch = Vec::new();
        let mut sum =
            self.slots.values().fold(0u32, |sum, entity| sum.wrapping_add(entity.hash(&mut scratch)));
        for (index, (datum, value)) in self.schema.data.iter().zip(&self.data).enumerate() {
            scratch.clear();
            put_varint(&mut scratch, index as u64);
            if datum.sync == SyncMode::Tick && datum.ty.encode(value, &mut scratch).is_ok() {
                sum = sum.wrapping_add(frame::hash(&scratch));
            }
        }
        sum
    }
}

fn vacant(slot: u64) -> DecodeError {
    DecodeError::new(format!("slot {slot} holds no entity"))
}

fn outdated(what: &str, entity: &Entity) -> MirrorError {
    DecodeError::new(format!("{what} came while entity {} has an earlier schema", entity.id())).into()
}

fn undeclared(error: Error) -> DecodeError {
    DecodeError(error.message)
}
