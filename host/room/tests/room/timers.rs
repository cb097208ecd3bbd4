//! When timers fire.

use std::time::Duration;

use tickhost_room::World;
use tickhost_schema::{EntityId, ErrorCode, Result};

use crate::harness::*;

fn start(world: &mut World, delay: f64, interval: f64, payload: u32) -> Result<u64> {
    world.start_timer(BELL, delay, interval, EntityId::NONE, &payload.into())
}

/// The payloads of the timers that fire in each of the next `N` ticks, of 50 ms each.
fn fired<const N: usize>(rig: &mut Rig) -> [String; N] {
    std::array::from_fn(|_| {
        rig.tick();
        let payloads = rig.calls().into_iter().filter_map(|call| match call {
            Call::Timer(_, payload) => payload.as_integer(),
            _ => None,
        });
        payloads.map(|n| n.to_string()).collect()
    })
}

#[test]
fn timers_fire_by_due_time_and_then_by_start() {
    let mut rig = Rig::plain();
    let delays = [0.1, 0.07, 0.1, 0.0, 0.11, f64::from(0.1f32)];
    rig.run(move |world| {
        delays.into_iter().zip(1..).try_for_each(|(s, n)| start(world, s, 0.0, n).map(drop))
    });
    assert_eq!(fired(&mut rig), ["4", "2136", "5", ""]);
}

#[test]
fn a_timer_never_fires_in_the_tick_that_starts_it() {
    let mut rig = Rig::plain();
    rig.on(|world, call| match call {
        Call::TickStart(_) => Ok(start(world, 0.0, 0.0, world.tick() as u32).map(drop)?),
        _ => Ok(()),
    });
    assert_eq!(fired(&mut rig), ["", "1", "2"]);
}

#[test]
fn a_repeating_timer_keeps_its_pace_and_fires_at_most_once_a_tick() {
    let mut rig = Rig::plain();
    rig.run(|world| start(world, 0.075, 0.075, 1).and(start(world, 0.0, 1e-12, 2)));
    let all = fired::<300>(&mut rig).concat();
    assert_eq!([all.matches('1').count(), all.matches('2').count()], [200, 300]);
}

#[test]
fn a_timer_can_be_cancelled_even_in_the_tick_in_which_it_is_due() {
    let mut rig = Rig::plain();
    let handles = rig.run(|world| Ok([start(world, 0.1, 0.1, 1)?, start(world, 0.1, 0.0, 2)?]));
    rig.on(move |world, call| {
        if let Call::Timer(..) = call {
            assert_eq!(handles.map(|handle| world.cancel_timer(handle)), [true; 2]);
        }
        Ok(())
    });
    rig.tick();
    assert_eq!(rig.world().timer_remaining(handles[0]), Some(Duration::from_millis(50)));
    assert_eq!(fired(&mut rig), ["1", "", ""]);
    assert_eq!(rig.world().timer_remaining(handles[0]), None);
    assert!(!rig.run(move |world| Ok(world.cancel_timer(handles[0]))));
}

#[test]
fn a_timer_ends_with_its_entity() {
    let mut rig = Rig::plain();
    let id = rig.run(|world| dot(world, 0.0, 0.0));
    rig.run(move |world| world.start_timer(BELL, 0.0, 0.05, id, &1.into()));
    rig.run(move |world| world.delete(id));
    assert_eq!(rig.reactions(), [Call::Timer(id, 1u32.into())]);
    assert_eq!(fired(&mut rig), ["", ""]);
}

#[test]
fn a_bad_timer_is_an_error() {
    Rig::plain().run(|world| {
        for bad in [-1.0, f64::NAN, f64::INFINITY] {
            assert_error(start(world, bad, 0.0, 1), ErrorCode::INVALID, "delay");
            assert_error(start(world, 1.0, bad, 1), ErrorCode::INVALID, "interval");
        }
        let mut on = |id, payload| world.start_timer(BELL, 1.0, 0.0, EntityId(id), &payload);
        assert_error(on(9, 1.into()), ErrorCode::NOT_FOUND, "entity 9");
        assert_error(on(0, "one".into()), ErrorCode::WRONG_TYPE, "Bell");
        Ok(())
    });
}
