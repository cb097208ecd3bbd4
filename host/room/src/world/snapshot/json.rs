//! A snapshot as JSON, for people and their tools.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use tickhost_schema::{EntityId, Result, Schema, SessionId};

use super::document::Document;
use super::{Rows, Snapshot, SnapshotError};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entity {
    id: EntityId,
    kind: String,
    #[serde(default)]
    owner: SessionId,
    #[serde(default)]
    group: u32,
    #[serde(default)]
    fields: BTreeMap<String, Json>,
}

impl Snapshot {
    /// All of it, with entities in the order of their kinds and rows.
    pub fn to_json(&self) -> impl Serialize + use<> {
        let mut document = Document::of(self);
        for (kind, table) in self.schema.kinds.iter().zip(&self.tables) {
            document.entities.extend(table.rows.iter().enumerate().map(|(index, row)| {
                let fields = kind.fields.iter().zip(&table.columns);
                let fields = fields
                    .map(|(field, column)| (field.name.clone(), field.ty.to_json(&column.value(index))));
                let (kind, fields) = (kind.name.clone(), fields.collect());
                Entity { id: row.id, kind, owner: row.owner, group: row.group, fields }
            }));
        }
        document
    }

    /// The reverse of [`Snapshot::to_json`]. A field or a world datum that is left out takes its default.
    pub fn from_json(json: &[u8]) -> Result<Self, SnapshotError> {
        let mut document = Document::parse(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json))?;
        let entities = std::mem::take(&mut document.entities);
        document.into_snapshot(|schema, tables| {
            entities.iter().try_for_each(|entity| {
                Ok(entity
                    .add(schema, tables)
                    .map_err(|error| error.at(format_args!("entity {}", entity.id)))?)
            })
        })
    }
}

impl Entity {
    fn add(&self, schema: &Schema, tables: &mut [Rows]) -> Result<()> {
        let id = schema.kind_id(&self.kind)?;
        let (kind, table) = (schema.kind(id)?, &mut tables[id.0 as usize]);
        self.fields.keys().try_for_each(|name| kind.field_id(name).map(drop))?;
        table.push_row(self.id, self.owner, self.group);
        for (field, column) in kind.fields.iter().zip(&mut table.columns) {
            let value = self
                .fields
                .get(&field.name)
                .map_or_else(|| field.initial(), |json| field.ty.parse_json(json));
            column.push(&column.format.cell(&value.map_err(|error| error.at(&column.format.name))?)?);
        }
        Ok(())
    }
}
