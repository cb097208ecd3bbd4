//! The routes for a fleet's hosts, and passing a request for a room on to the host that has it.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::http::Method;
use serde_json::{Value as Json, json};

use super::{Answer, Call, ROUTES, Route};
use crate::fleet::{LONGEST_LOAD, Member, Question};
use crate::hosting::{ApiError, Grant, Host, Scope};
use crate::rooms::{Drained, is_room_name};

fn silent() -> ApiError {
    ApiError::unavailable("the host in charge didn't answer, and may or may not have done it")
}

pub fn list(call: Call) -> Answer {
    let Some(fleet) = &call.host.services.fleet else { return Ok(json!({"hosts": []})) };
    fleet.look()?;
    let describe = |member: &Member| {
        let report = &member.report;
        let state = if member.is_silent() {
            "silent"
        } else if report.draining {
            "draining"
        } else {
            "open"
        };
        json!({
            "id": member.id.to_string(), "url": member.url, "state": state, "rooms": report.rooms,
            "capacity": report.capacity, "sessions": report.usage.values().map(|it| it.sessions).sum::<usize>(),
            "cpu": (report.cpu * 1000.0).round() / 1000.0, "version": report.version,
        })
    };
    Ok(json!({"hosts": fleet.members().iter().map(describe).collect::<Json>()}))
}

pub fn drain(call: Call) -> Answer {
    set_draining(&call, true)
}

pub fn resume(call: Call) -> Answer {
    set_draining(&call, false).map(|_| json!({}))
}

fn set_draining(call: &Call, draining: bool) -> Answer {
    let fleet = call
        .host
        .services
        .fleet
        .as_ref()
        .ok_or_else(|| ApiError::missing("host: this server is in no fleet"))?;
    fleet.look()?;
    let is_named = |member: &Member| member.id.to_string() == call.param("host");
    let (named, others): (Vec<_>, Vec<_>) = fleet.members().into_iter().partition(is_named);
    let host = named.first().ok_or_else(|| ApiError::missing("host"))?;
    if draining && others.iter().all(|other| other.is_silent() || other.report.draining) {
        return Err(ApiError::conflict("no other host is open, so its rooms would have nowhere to go"));
    }
    Ok(json!(fleet.ask_one::<Drained>(host.id, &Question::Drain(draining), LONGEST_LOAD).ok_or_else(silent)?))
}

impl Route {
    fn name(&self) -> String {
        format!("{} {}", self.0, self.1)
    }
}

pub(super) fn answer_where_due(route: &Route, call: Call) -> Answer {
    let (room, loads) = (call.param("room"), !matches!(route.0, Method::GET | Method::DELETE));
    if let Some(fleet) = call.host.services.fleet.as_ref().filter(|_| is_room_name(room).is_ok())
        && let Some(host) = call.game()?.directory.other_host(room, loads)?
    {
        let question =
            Question::Call { route: route.name(), path: call.path.clone(), body: call.body.to_vec() };
        return fleet.ask_one(host, &question, LONGEST_LOAD).unwrap_or_else(|| Err(silent()));
    }
    route.5(call)
}

pub(in crate::hosting) fn answer_forwarded(
    host: Arc<Host>,
    route: &str,
    path: BTreeMap<String, String>,
    body: Vec<u8>,
) -> Answer {
    let is_it = |it: &&Route| it.name() == route && it.1.contains("{room}");
    let route = ROUTES.iter().find(is_it).ok_or_else(|| ApiError::missing("route on the room's host"))?;
    let grant =
        Grant { tenant: path.get("tenant").cloned(), game: path.get("game").cloned(), scope: Scope::Deploy };
    let tenant = grant.tenant.as_ref().and_then(|name| host.tenant(name));
    let call = Call { host, grant, tenant, path, query: BTreeMap::new(), body: body.into() };
    call.game()?.directory.survey(Some(call.param("room")))?;
    route.5(call)
}
