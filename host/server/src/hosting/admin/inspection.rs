//! The routes of the console.

use serde_json::json;

use super::{Answer, Call};
use crate::hosting::console::rooms::Inspected;

fn with_room(call: &Call, work: impl FnOnce(Inspected<'_>) -> Answer) -> Answer {
    work(Inspected(&call.game()?.directory, call.param("room")))
}

pub fn show_grant(Call { grant, .. }: Call) -> Answer {
    Ok(json!({"tenant": grant.tenant, "game": grant.game, "scope": grant.scope, "server": "serve"}))
}

pub fn view(call: Call) -> Answer {
    with_room(&call, |room| room.view())
}

pub fn show_entity(call: Call) -> Answer {
    with_room(&call, |room| room.entity(call.param("entity")))
}

pub fn edit_entity(call: Call) -> Answer {
    with_room(&call, |room| room.edit(call.param("entity"), call.json()?))
}

pub fn pause(call: Call) -> Answer {
    with_room(&call, |room| room.pause(true))
}

pub fn resume(call: Call) -> Answer {
    with_room(&call, |room| room.pause(false))
}

pub fn step(call: Call) -> Answer {
    with_room(&call, |room| room.step())
}
