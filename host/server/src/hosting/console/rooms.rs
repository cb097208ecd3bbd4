//! Looking into a loaded room, and pausing, stepping and editing it.

use serde::Deserialize;
use serde_json::{Map, Value as Json, json};
use tickhost_schema::EntityId;

use crate::hosting::ApiError;
use crate::{Directory, Server};

type Answer = Result<Json, ApiError>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::hosting) struct Edit {
    fields: Map<String, Json>,
}

/// A room, by its name.
pub(in crate::hosting) struct Inspected<'a>(pub &'a Directory, pub &'a str);

impl Inspected<'_> {
    fn with(&self, work: impl FnOnce(&mut Server) -> Answer + Send + 'static) -> Answer {
        let Self(directory, name) = self;
        let account = &directory.account;
        if account.is_tenant() && !account.meter.may_send_files() {
            return Err(ApiError::quota(
                "tenant_bytes_per_second",
                account.configs().quotas.tenant_bytes_per_second,
            ));
        }
        let charge = |answer: &Json| account.meter.charge_file(answer.to_string().len() as u64);
        directory.with_server(name, work).map(|answer| answer.inspect(charge)).unwrap_or_else(|| {
            match directory.room(name) {
                Some(_) => Err(ApiError::conflict("the room isn't loaded; it loads when someone joins")),
                None => Err(ApiError::missing("room")),
            }
        })
    }

    pub fn view(&self) -> Answer {
        self.with(|server| Ok(server.view()))
    }

    pub fn entity(&self, id: &str) -> Answer {
        let id = entity_id(id)?;
        self.with(move |server| server.room().world().describe(id).map_err(|_| ApiError::missing("entity")))
    }

    pub fn edit(&self, id: &str, Edit { fields }: Edit) -> Answer {
        let (id, fields) = (entity_id(id)?, Json::Object(fields).to_string());
        self.with(move |server| {
            server.room().world().kind_of(id).ok_or_else(|| ApiError::missing("entity"))?;
            server.edit(id, fields).map_err(|error| ApiError::invalid(error.message))?;
            Ok(json!({"tick": server.room().world().tick() + 1}))
        })
    }

    pub fn pause(&self, is_paused: bool) -> Answer {
        self.with(move |server| {
            server.set_held(is_paused);
            Ok(json!({}))
        })
    }

    pub fn step(&self) -> Answer {
        self.with(|server| {
            server.step().then(|| json!({})).ok_or_else(|| ApiError::conflict("pause the room first"))
        })
    }
}

fn entity_id(text: &str) -> Result<EntityId, ApiError> {
    text.parse().map(EntityId).map_err(|_| ApiError::missing("entity"))
}
