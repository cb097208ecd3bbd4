//! A client's copy of one entity, and the records that fill it.

use std::sync::Arc;

use tickhost_schema::{
    Audience, DecodeError, EntityId, Field, FieldId, Kind, KindId, Reader, Schema, SessionId, SyncMode, Type,
    Value, put_varint, unzigzag, zigzag,
};

use crate::{frame, record::BitReader};

/// An entity as a client knows it.
#[derive(Clone)]
pub struct Entity {
    schema: Arc<Schema>,
    id: EntityId,
    kind: KindId,
    owner: SessionId,
    /// The tick of its last news.
    pub(super) as_of: u64,
    /// None for a field that this client may not see.
    cells: Vec<Option<Cell>>,
}

#[derive(Clone, PartialEq)]
struct Cell {
    value: Value,
    /// The integers of a quantised field, which are the truth that differences apply to.
    steps: [i64; 4],
}

impl Entity {
    pub fn id(&self) -> EntityId {
        self.id
    }

    /// From the schema under which the entity was last sent in full.
    pub fn kind(&self) -> &Kind {
        &self.schema.kinds[self.kind.0 as usize]
    }

    /// [`SessionId::NONE`] if it has no owner.
    pub fn owner(&self) -> SessionId {
        self.owner
    }

    /// That of its last news. Over datagrams it may be behind the mirror's.
    pub fn tick(&self) -> u64 {
        self.as_of
    }

    /// A field by name. None if there is no such field, or only the owner sees it.
    pub fn get(&self, field: &str) -> Option<&Value> {
        self.fields().find(|(known, _)| known.name == field).map(|(_, value)| value)
    }

    /// The fields that this client sees, in schema order.
    pub fn fields(&self) -> impl Iterator<Item = (&Field, &Value)> {
        let cells = self.kind().fields.iter().zip(&self.cells);
        cells.filter_map(|(field, cell)| Some((field, &cell.as_ref()?.value)))
    }

    /// Whether it was read under this very schema, rather than an earlier one that may look the same.
    pub(super) fn follows(&self, schema: &Arc<Schema>) -> bool {
        Arc::ptr_eq(&self.schema, schema)
    }

    /// Reads a full state, from its id on.
    pub(super) fn read(
        schema: &Arc<Schema>,
        me: SessionId,
        as_of: u64,
        reader: &mut Reader<'_>,
    ) -> Result<Self, DecodeError> {
        let id = EntityId(reader.varint()?);
        let kind = KindId(reader.varint_u32()?);
        let owner = SessionId(reader.varint()?);
        let fields = &schema.kind(kind).map_err(|error| DecodeError(error.message))?.fields;
        let mut cells = vec![None; fields.len()];
        for (index, field) in
            in_record_order(fields).filter(|(_, f)| f.audience == Audience::Everyone || owner == me)
        {
            cells[index] = Some(Cell::read(field, reader)?);
        }
        Ok(Self { schema: schema.clone(), id, kind, owner, as_of, cells })
    }

    /// Applies a state record, and returns the fields that it changed.
    pub(super) fn set_state(
        &mut self,
        tick: u64,
        reader: &mut Reader<'_>,
    ) -> Result<Vec<FieldId>, DecodeError> {
        let fields = &self.schema.kinds[self.kind.0 as usize].fields;
        let (mut bits, mut given, mut changed) = (BitReader::new(reader), Vec::new(), Vec::new());
        for (index, field) in in_record_order(fields) {
            if field.sync == SyncMode::Tick && self.cells[index].is_some() && bits.take(1)? == 1 {
                given.push((index, field));
            }
        }
        for (index, field) in given {
            let cell = Some(Cell::read(field, reader)?);
            changed.extend((self.cells[index] != cell).then_some(FieldId(index as u32)));
            self.cells[index] = cell;
        }
        self.as_of = tick;
        Ok(changed)
    }

    /// Applies a change record, and returns the fields that it changed.
    pub(super) fn change(
        &mut self,
        audience: Audience,
        reader: &mut Reader<'_>,
    ) -> Result<Vec<FieldId>, DecodeError> {
        let fields = &self.schema.kinds[self.kind.0 as usize].fields;
        let mut bits = BitReader::new(reader);
        let mut changed = Vec::new();
        for (index, (field, cell)) in fields.iter().zip(&mut self.cells).enumerate() {
            if field.sync == SyncMode::Tick && field.audience == audience && bits.take(1)? == 1 {
                let cell = cell.as_mut().ok_or_else(|| DecodeError::new("a change is for another owner"))?;
                changed.push((FieldId(index as u32), field, cell));
            }
        }
        for (_, field, cell) in &mut changed {
            if let Some(step) = field.step {
                bits.add_differences(&mut cell.steps[..field.ty.components()])?;
                cell.value = scale(&field.ty, cell.steps, step);
            }
        }
        for (_, field, cell) in changed.iter_mut().filter(|(_, field, _)| field.step.is_none()) {
            cell.value = field.ty.decode(reader)?;
        }
        Ok(changed.iter().map(|change| change.0).collect())
    }

    /// The fields that differ from `old`'s, or that only one of the two has. Fields of two schemas can't be
    /// compared, so then it is all that this one has.
    pub(super) fn differences(&self, old: &Self) -> Vec<FieldId> {
        if !old.follows(&self.schema) {
            let seen = self.cells.iter().zip(0..).filter(|(cell, _)| cell.is_some());
            return seen.map(|(_, index)| FieldId(index)).collect();
        }
        let pairs = self.cells.iter().zip(&old.cells).zip(0..);
        let same =
            |a: &Option<Cell>, b: &Option<Cell>| a.as_ref().map(|a| &a.value) == b.as_ref().map(|b| &b.value);
        pairs.filter(|((new, old), _)| !same(new, old)).map(|(_, index)| FieldId(index)).collect()
    }

    /// This entity's term of the checksum.
    pub(super) fn hash(&self, scratch: &mut Vec<u8>) -> u32 {
        scratch.clear();
        for n in [self.id.0, self.kind.0.into(), self.owner.0] {
            put_varint(scratch, n);
        }
        for (index, field) in in_record_order(&self.kind().fields).filter(|(_, f)| f.sync == SyncMode::Tick) {
            match &self.cells[index] {
                Some(cell) if field.step.is_some() => {
                    cell.steps[..field.ty.components()].iter().for_each(|&n| put_varint(scratch, zigzag(n)));
                }
                // A value that its type won't take back spoils the checksum, as it should.
                Some(cell) => field.ty.encode(&cell.value, scratch).unwrap_or_default(),
                None => {}
            }
        }
        frame::hash(scratch)
    }
}

impl Cell {
    fn read(field: &Field, reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let mut steps = [0; 4];
        let Some(step) = field.step else { return Ok(Self { value: field.ty.decode(reader)?, steps }) };
        for n in &mut steps[..field.ty.components()] {
            *n = unzigzag(reader.varint()?);
        }
        Ok(Self { value: scale(&field.ty, steps, step), steps })
    }
}

impl std::fmt::Debug for Entity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut shown = f.debug_struct(&self.kind().name);
        shown.field("id", &self.id.0).field("owner", &self.owner.0);
        for (field, value) in self.fields() {
            shown.field(&field.name, value);
        }
        shown.finish()
    }
}

fn in_record_order(fields: &[Field]) -> impl Iterator<Item = (usize, &Field)> {
    let of = |audience| fields.iter().enumerate().filter(move |(_, field)| field.audience == audience);
    of(Audience::Everyone).chain(of(Audience::Owner))
}

fn scale(ty: &Type, steps: [i64; 4], step: f64) -> Value {
    let [x, y, z, w] = steps.map(|n| (n as f64 * step) as f32);
    match ty {
        Type::F64 => Value::Float(steps[0] as f64 * step),
        Type::Vec2 => Value::Vec2([x, y]),
        Type::Vec3 => Value::Vec3([x, y, z]),
        Type::Quat => Value::Quat([x, y, z, w]),
        _ => Value::Float(x.into()),
    }
}
