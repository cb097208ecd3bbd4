//! The world as a person sees it in the console, and that person's edits.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Map, Value as Json, json};
use tickhost_physics::Body;
use tickhost_schema::{DataId, EntityId, ErrorCode, FieldId, KindId, Result, SessionId, Type, Value};

use super::{Level, Session, Sight, World};
use crate::registry::Life;

const MAX_ENTITIES: usize = 10_000;
const MAX_SHAPE_BYTES: usize = 1 << 20;
const MAX_VALUE_BYTES: usize = 2 << 20;

/// How much JSON the values of one answer may still become.
struct Budget(usize);

impl Budget {
    /// Each encoded byte may repeat all of its type's names and nesting. A value that might not fit shows its size.
    fn show(&mut self, ty: &Type, value: &Value, encoded_bytes: usize) -> Json {
        let Some(left) = self.0.checked_sub(encoded_bytes.saturating_mul(json!(ty).to_string().len())) else {
            return format!("({encoded_bytes} bytes)").into();
        };
        self.0 = left;
        ty.to_json(value)
    }
}

/// Each body once, however many entities share it.
#[derive(Default)]
struct Bodies {
    places: BTreeMap<*const Body, Option<usize>>,
    listed: Vec<Json>,
    bytes: usize,
}

impl Bodies {
    /// None for one that there is no room for.
    fn place_of(&mut self, body: &Arc<Body>) -> Option<usize> {
        *self.places.entry(Arc::as_ptr(body)).or_insert_with(|| {
            let declared = || body.colliders.iter().map(|collider| &*collider.declared);
            let bytes = self.bytes + declared().map(|collider| 64 + collider.shape.bytes()).sum::<usize>();
            (bytes <= MAX_SHAPE_BYTES).then(|| {
                self.bytes = bytes;
                self.listed.push(declared().map(|collider| json!(collider)).collect());
                self.listed.len() - 1
            })
        })
    }
}

fn owner_json(owner: SessionId) -> Json {
    json!((owner != SessionId::NONE).then_some(owner.0))
}

fn object(text: &str) -> Result<Map<String, Json>> {
    serde_json::from_str(text)
        .map_err(|error| ErrorCode::INVALID.because(format!("it is no JSON object: {error}")))
}

impl World {
    /// Where everything is and who sees it, as the admin API's `view` has it. Its size is bounded.
    pub fn overview(&self) -> Json {
        let (schema, axes) = (&self.schema, usize::from(self.schema.dimensions));
        let (mut entities, mut bodies) = (Vec::new(), Bodies::default());
        // The rare kinds come first, so that a crowd can't hide the players.
        let mut tables: Vec<_> = (0..).zip(&self.registry.tables).collect();
        tables.sort_by_key(|(_, table)| table.living());
        for (kind, table) in tables {
            let living = table.rows.iter().enumerate().filter(|(_, row)| row.life == Life::Alive);
            for (index, row) in living.take(MAX_ENTITIES - entities.len()) {
                let position = table.position_of(index).map(|at| at[..axes].to_vec());
                let rotation = table.rotation.map(|_| table.pose_of(index).rotation);
                let body = self.physics.as_ref().and_then(|physics| physics.body(row.id, KindId(kind)));
                let body = body.and_then(|body| bodies.place_of(body));
                entities.push(json!([row.id.0, kind, owner_json(row.owner), position, rotation, body]));
            }
        }
        let kinds = schema.kinds.iter().zip(&self.registry.tables);
        let kinds: Json =
            kinds.map(|(kind, table)| json!({"name": kind.name, "count": table.living()})).collect();
        let mut budget = Budget(MAX_VALUE_BYTES);
        let data = (0..).zip(&schema.data).zip(&self.data).map(|((id, datum), bytes)| {
            let value = self.datum(DataId(id)).ok().map(|value| budget.show(&datum.ty, &value, bytes.len()));
            json!({"name": datum.name, "value": value})
        });
        let sessions = self.sessions.iter().map(|(&id, session)| self.session_json(id, session));
        let mut overview = json!({
            "tick": self.tick(), "time": self.time().as_secs_f64(), "dimensions": schema.dimensions,
            "interest_shape": schema.interest.as_ref().map(|interest| interest.shape),
            "omitted": self.entity_count() - entities.len(),
        });
        (overview["kinds"], overview["data"], overview["sessions"]) =
            (kinds, data.collect(), sessions.collect());
        (overview["entities"], overview["bodies"]) = (entities.into(), bodies.listed.into());
        overview
    }

    fn session_json(&self, id: SessionId, session: &Session) -> Json {
        let around = |point: [f32; 3], radius: f32, margin: f32, anchor: Option<u64>| {
            let point = &point[..self.schema.dimensions.into()];
            json!({"point": point, "radius": radius, "margin": margin, "anchor": anchor})
        };
        let sight = match session.sight {
            Sight::Nothing => json!("nothing"),
            Sight::Everything => json!("everything"),
            Sight::Point { point, radius, margin } => around(point, radius, margin, None),
            Sight::Entity { anchor, radius, margin } => {
                let place = self.registry.living(anchor).ok();
                let point = place.and_then(|it| self.registry.table(it.kind).position_of(it.row as usize));
                around(point.unwrap_or_default(), radius, margin, Some(anchor.0))
            }
        };
        let views = &self.replication.views;
        let in_view =
            views.binary_search_by_key(&id, |view| view.session()).map_or(0, |at| views[at].entities());
        json!({
            "id": id.0, "name": session.hello.name, "user": session.hello.user.as_ref().map(|user| &user.id),
            "away": session.away.is_some(), "in_view": in_view, "sight": sight,
        })
    }

    /// Every field of an entity, those that no client gets included.
    pub fn describe(&self, id: EntityId) -> Result<Json> {
        let place = self.registry.living(id)?;
        let (kind, row) = (self.schema.kind(place.kind)?, self.registry.row(place));
        let (mut fields, mut budget) = (Vec::new(), Budget(MAX_VALUE_BYTES));
        for (index, field) in (0..).zip(&kind.fields) {
            let bytes = self.registry.table(place.kind).columns[index as usize].blob_len(place.row as usize);
            let value = budget.show(&field.ty, &self.get(id, FieldId(index))?, bytes);
            fields.push(json!({
                "name": field.name, "type": field.ty, "sync": field.sync, "audience": field.audience,
                "text": value.to_string(), "value": value,
            }));
        }
        let owner = owner_json(row.owner);
        Ok(json!({"id": id.0, "kind": kind.name, "owner": owner, "group": row.group, "fields": fields}))
    }

    /// Whether an [`Event::Edit`](crate::Event::Edit) fits the world as it is now.
    pub fn check_edit(&self, id: EntityId, fields: &str) -> Result<()> {
        if id == EntityId::NONE {
            self.read_data_edit(fields).map(drop)
        } else {
            self.read_edit(id, fields).map(drop)
        }
    }

    fn read_data_edit(&self, data: &str) -> Result<Vec<(DataId, Value)>> {
        let read = |(name, json): (&String, &Json)| {
            let id = self.schema.data_id(name)?;
            Ok((id, self.schema.datum(id)?.ty.parse_json(json).map_err(|error| error.at(name))?))
        };
        object(data)?.iter().map(read).collect()
    }

    fn read_edit(&self, id: EntityId, fields: &str) -> Result<Vec<(FieldId, Value)>> {
        let place = self.registry.living(id)?;
        let (kind, table) = (self.schema.kind(place.kind)?, self.registry.table(place.kind));
        let read = |(name, json): (&String, &Json)| {
            let id = kind.field_id(name)?;
            let value = kind.field(id)?.ty.parse_json(json).map_err(|error| error.at(name))?;
            table.columns[id.0 as usize].format.cell(&value).map(|_| (id, value))
        };
        object(fields)?.iter().map(read).collect()
    }

    pub(crate) fn edit(&mut self, id: EntityId, json: &str) {
        let edit = |world: &mut Self| match id {
            EntityId::NONE => {
                world.read_data_edit(json)?.iter().try_for_each(|(id, value)| world.set_datum(*id, value))
            }
            _ => world.edit_entity(id, json),
        };
        if let Err(error) = self.atomically(edit) {
            self.log(Level::Warning, &format!("an edit wasn't made: {error}"));
        }
    }

    /// A new position is a jump.
    fn edit_entity(&mut self, id: EntityId, fields: &str) -> Result<()> {
        let position = self.position_field(self.registry.living(id)?.kind).ok();
        self.read_edit(id, fields)?.iter().try_for_each(|(field, value)| {
            if Some(*field) == position { self.teleport(id, value) } else { self.set(id, *field, value) }
        })
    }
}
