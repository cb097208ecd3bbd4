//! Pending requests in a save, and under another schema.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use tickhost_schema::migration::Plan;
use tickhost_schema::{RequestId, Result, Schema, Value};

use crate::World;
use crate::outside::{Outcome, Request};
use crate::world::requests::Waiting;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RequestEntry {
    handle: u64,
    utc_ms: u64,
    request: Arc<Request>,
    /// The name of its sort, and its context.
    then: Option<(String, Json)>,
    outcome: Option<Outcome>,
}

impl RequestEntry {
    pub fn of(handle: u64, waiting: &Waiting, schema: &Schema) -> Self {
        let Waiting { utc_ms, request, then, outcome } = waiting.clone();
        let then = then.map(|(sort, context)| {
            let declared = &schema.requests[sort.0 as usize];
            (declared.name.clone(), declared.ty.to_json(&Value::Encoded(context.to_vec())))
        });
        Self { handle, utc_ms, request, then, outcome }
    }

    pub fn into_waiting(self, schema: &Schema) -> Result<(u64, Arc<Waiting>)> {
        let Self { handle, utc_ms, request, then, outcome } = self;
        let read = |(name, json): (String, Json)| {
            let sort = schema.request_id(&name)?;
            let ty = &schema.request(sort)?.ty;
            Ok((sort, ty.encoded(&ty.parse_json(&json)?)?.into()))
        };
        let then = request.check().and_then(|()| then.map(read).transpose());
        let then = then.map_err(|error| error.at(format_args!("request {handle}")))?;
        Ok((handle, Waiting { utc_ms, request, then, outcome }.into()))
    }
}

impl World {
    /// A request whose sort is gone goes on with no follow-up.
    pub(super) fn adopt_requests(&mut self, requests: Vec<(u64, Arc<Waiting>)>, plan: &Plan) -> Result<()> {
        for (handle, mut waiting) in requests {
            if let Some((old, context)) = Arc::make_mut(&mut waiting).then.take() {
                let mut sources = (0..).map(RequestId).zip(&plan.requests);
                let heir = sources.find_map(|(sort, source)| {
                    Some((sort, source.as_ref().filter(|source| source.from == old.0 as usize)?))
                });
                if let Some((sort, source)) = heir {
                    let context = source.conversion.apply(&context, None, self.limits.max_value_bytes);
                    let context =
                        context.map_err(|error| error.at(&self.schema.requests[sort.0 as usize].name))?;
                    Arc::make_mut(&mut waiting).then = Some((sort, context.into()));
                }
            }
            // Answers are never refused, so they may have taken the state past its limit.
            self.counters.state_bytes += waiting.bytes();
            self.requests.replace(handle, Some(waiting));
        }
        Ok(())
    }
}
