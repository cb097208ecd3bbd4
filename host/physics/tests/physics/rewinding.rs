//! The world as a player saw it.

use tickhost_physics::Filter;
use tickhost_room::{Event, World};
use tickhost_schema::{CommandId, EntityId, ErrorCode, Result, SessionId};
use tickhost_wire::{Command, Hello};

use crate::support::{PAWN, Rig, add, all_backends, assert_error, ball, driven, fixed, outline};

const PLAYER: SessionId = SessionId(1);
const ANY: Filter = Filter { mask: u32::MAX, triggers: false, ignore: EntityId::NONE };

/// Up to tick 60, a runner is at `x` = 10 times the tick. A wall is at `x` = 500.
fn track(rig: &mut Rig) -> [EntityId; 2] {
    rig.room.tick(vec![Event::Connect(PLAYER, Hello::new("player").into())]);
    let runner = rig.run(|world| add(world, PAWN, [0.0; 2], ball(1.0), driven()));
    let wall = rig.add([500.0, 5.0], ball(1.0), fixed());
    (rig.room.world().tick() + 1..=60).for_each(|tick| rig.put(runner, [10.0 * tick as f32, 0.0]));
    [runner, wall]
}

/// Runs `job` as the handler of a command that was sent while the player saw this tick.
fn as_seen<T: Send + 'static>(
    rig: &mut Rig,
    tick: f64,
    job: impl FnOnce(&mut World) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, result) = std::sync::mpsc::channel();
    rig.script.lock().unwrap().job = Some(Box::new(move |world| Ok(_ = sender.send(job(world)))));
    let (command, target, seen) = (CommandId(0), EntityId::NONE, (tick * 256.0) as u64);
    let command = Command { sequence: 0, generation: 1, command, target, seen, payload: Vec::new() };
    rig.room.tick(vec![Event::Command(PLAYER, command)]);
    result.try_recv().unwrap()
}

/// What a shot down the line `x` meets.
fn shoot(world: &mut World, x: f32) -> Result<Vec<EntityId>> {
    let hits = world.cast_as_seen(PLAYER, &outline(None, [x, 20.0]), [x, -20.0, 0.0], ANY, true)?;
    Ok(hits.iter().map(|hit| hit.entity).collect())
}

#[test]
fn a_shot_meets_what_was_seen_between_two_ticks_and_the_walls_of_today() {
    all_backends(|rig| {
        let [runner, wall] = track(rig);
        let shots = as_seen(rig, 55.5, move |world| {
            assert_eq!(world.seen_tick(PLAYER)?, 55.5);
            assert_eq!(world.position_as_seen(PLAYER, runner)?, [555.0, 0.0, 0.0]);
            assert_eq!(world.overlaps_as_seen(PLAYER, &outline(None, [555.5, 0.0]), ANY)?[0].entity, runner);
            assert_eq!(world.overlaps(&outline(None, [600.0, 0.0]), ANY)?[0].entity, runner);
            Ok([shoot(world, 555.9)?, shoot(world, 600.0)?])
        });
        assert_eq!(shots, Ok([vec![runner], vec![]]));
        assert_eq!(as_seen(rig, 50.0, |world| shoot(world, 500.0)), Ok(vec![wall, runner]));
    });
}

#[test]
fn a_teleport_has_no_way_and_what_a_session_owns_is_in_the_present() {
    all_backends(|rig| {
        let ([runner, _], origin) = (track(rig), rig.setup.position([0.0; 2]));
        rig.run(move |world| world.teleport(runner, &origin));
        let shots = as_seen(rig, 60.5, move |world| {
            let before = shoot(world, 600.0)?;
            world.set_owner(runner, PLAYER)?;
            Ok([before, shoot(world, 600.0)?, shoot(world, 0.0)?])
        });
        assert_eq!(shots, Ok([vec![runner], vec![], vec![runner]]));
    });
}

#[test]
fn a_rewind_past_the_history_is_an_error_and_one_into_the_future_is_the_present() {
    all_backends(|rig| {
        let [runner, _] = track(rig);
        assert_eq!(as_seen(rig, 41.0, |world| shoot(world, 410.0)), Ok(vec![runner]));
        assert_error(as_seen(rig, 41.5, |world| shoot(world, 415.0)), ErrorCode::QUOTA, "max_rewind is 1s");
        assert_eq!(as_seen(rig, 1e15, |world| shoot(world, 600.0)), Ok(vec![runner]));
    });
}
