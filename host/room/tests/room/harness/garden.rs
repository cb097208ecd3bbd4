//! A small game that keeps busy, and whose every step depends on the ones before. Its code is a few words.

use serde_json::json;
use tickhost_room::{HookResult, LoadReason, Sight, Trap, World};
use tickhost_schema::{EntityId, Result, SessionId, Value};

use super::{Build, Call, NOBODY, field, kind, reshaped, schema, trap};

/// The words of `code` pick a version:
///
/// - `reshaped` has the [`reshaped`] schema, and `migrating` has the motto as a number, with a migration.
/// - `breaks-in-load`, `breaks-in-migrate` and `breaks-in-tick` trap there, after they have changed things.
/// - `sickens` traps in every tick after the one of its swap.
/// - `drifts` moves its dots further from tick 5 on.
///
/// The message `poison` and the command `Echo` with 13 make each of them trap.
pub fn garden(code: &str) -> Build {
    build(code, false)
}

/// The same code, but it runs out of budget in the message `spin`, and by itself in every 11th tick.
pub fn garden_on_a_slow_machine(code: &str) -> Build {
    build(code, true)
}

fn build(code: &str, slow: bool) -> Build {
    let words: Vec<_> = code.split(' ').map(str::to_owned).collect();
    let has = move |word: &str| words.iter().any(|it| it == word);
    let hooks = ["on-tick", "on-tick-end", "on-connect", "on-disconnect", "on-message", "on-hand-over"];
    let mut changes = json!({"interest": {}, "hooks": hooks});
    if has("migrating") {
        changes["data"] = json!([{"name": "round", "type": "u32"}, {"name": "motto", "type": "u32"}]);
        changes["migrations"] = json!([{"data": "motto", "type": "string"}]);
    }
    let schema = if has("reshaped") { reshaped(changes) } else { schema(changes) };
    let mut swapped_at = u64::MAX;
    let mut build = Build::new(schema, move |world, call| {
        let stride = if has("drifts") && world.tick() >= 5 { 3.0 } else { 2.0 };
        play(world, call, stride)?;
        let late = || Err(Trap::out_of_budget("too slow").into());
        match call {
            Call::Load(_) if has("breaks-in-load") => trap(),
            Call::Migrate(..) if has("breaks-in-migrate") => trap(),
            Call::TickEnd if has("breaks-in-tick") || has("sickens") && world.tick() > swapped_at => trap(),
            Call::TickEnd if slow && world.tick().is_multiple_of(11) => late(),
            Call::Message(_, bytes) if slow && bytes == b"spin" => late(),
            Call::Message(_, bytes) if bytes == b"poison" => trap(),
            Call::Command(_, _, Value::Unsigned(13)) => trap(),
            Call::Load(LoadReason::Swapped) => {
                swapped_at = world.tick();
                Ok(())
            }
            _ => Ok(()),
        }
    });
    build.code = code.into();
    build
}

fn play(world: &mut World, call: &Call, stride: f32) -> HookResult {
    let schema = world.schema().clone();
    let dots: Vec<_> = world.of_kind(kind(world, "Dot"))?.collect();
    match call {
        Call::Load(LoadReason::Fresh) => {
            (0..6).try_for_each(|_| plant(world, "Dot", NOBODY).map(drop))?;
            world.set_datum(schema.data_id("motto")?, &"grow".into())?;
            world.start_timer(schema.timer_id("Bell")?, 0.1, 0.15, EntityId::NONE, &1.into())?;
        }
        Call::Load(_) => {
            Vec::from_iter(world.sessions()).into_iter().try_for_each(|to| world.send_raw(to, b"back"))?;
        }
        Call::Migrate(_, leftovers) => {
            let length = leftovers[0].value.as_str().unwrap().len() as u32;
            world.set_datum(schema.data_id("motto")?, &length.into())?;
        }
        Call::Connect(session) => {
            let anchor = plant(world, "Avatar", *session)?;
            world.watch(*session, Sight::Entity { anchor, radius: 6.0, margin: 1.0 })?;
            world.send(*session, schema.event_id("Point")?, &anchor.into())?;
        }
        Call::HandOver | Call::Disconnect(..) | Call::Command(..) | Call::Message(..) => {
            let id = plant(world, "Dot", NOBODY)?;
            world.broadcast(schema.event_id("Point")?, &id.into())?;
        }
        Call::Timer(..) => {
            dots.iter().skip(7).try_for_each(|&id| world.delete(id))?;
            world.set_datum(schema.data_id("round")?, &(world.tick() as u32).into())?;
        }
        Call::Tick => {
            for id in dots {
                let (at, hp) = (field(world, id, "at"), field(world, id, "hp"));
                let Value::Vec2([x, y]) = world.get(id, at)? else { unreachable!() };
                let step = (world.random_f64() as f32 - 0.5) * stride;
                world.set(id, at, &[x + step, y].into())?;
                let viewers = world.viewers(id)?.count() as u32;
                world.set(id, hp, &viewers.into())?;
            }
        }
        _ => {}
    }
    Ok(())
}

fn plant(world: &mut World, name: &str, owner: SessionId) -> Result<EntityId> {
    let (id, at) =
        (world.create(kind(world, name), owner, &[])?, [(); 2].map(|()| world.random_f64() as f32 * 10.0));
    world.set(id, field(world, id, "at"), &at.into()).map(|()| id)
}
