//! When ticks run.

use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use tickhost::{Clock, ManualClock, Observer, Server, ServerConfig, TickOutput, World};

use crate::support::{DT, Notes, Rig, room};

const MS: Duration = Duration::from_millis(1);

/// Makes every tick take 20 ms.
struct Slow(ManualClock, Notes);

impl Observer for Slow {
    fn on_tick_start(&mut self, tick: u64) {
        self.1.push(format!("start {tick}"));
        self.0.advance(20 * MS);
    }

    fn on_updates(&mut self, world: &World, updates: &TickOutput) {
        self.1.push(format!("updates {} of {}", updates.changed[0], world.entity_count()));
    }

    fn on_tick_end(&mut self, tick: u64, wall_time: Duration) {
        self.1.push(format!("end {tick} after {wall_time:?}"));
    }
}

struct Bell(Sender<u64>);

impl Observer for Bell {
    fn on_tick_end(&mut self, tick: u64, _: Duration) {
        self.0.send(tick).unwrap();
    }
}

#[test]
fn slow_ticks_and_late_wake_ups_cause_no_drift() {
    let Rig { server, clock, notes, .. } = Rig::new(|_| {});
    let mut server = server.with_observer(Slow(clock.clone(), notes));
    while clock.now() < Duration::from_secs(60) + 30 * MS {
        let deadline = server.poll();
        clock.advance(deadline - clock.now() + 3 * MS);
    }
    let stats = server.handle().stats();
    assert_eq!((stats.ticks, stats.dropped_ticks), (1200, 0));
}

#[test]
fn the_observer_surrounds_the_game() {
    let Rig { server, clock, notes, .. } = Rig::new(|_| {});
    let mut server = server.with_observer(Slow(clock.clone(), notes.clone()));
    clock.advance(DT);
    server.poll();
    assert_eq!(notes.take(""), ["start 1", "frame 0.05", "tick 0.05", "updates 1 of 1", "end 1 after 20ms"]);
}

#[test]
fn a_stall_is_caught_up_to_max_delta_and_the_rest_is_counted() {
    let mut rig = Rig::new(|_| {});
    rig.pass(49 * MS);
    assert_eq!(rig.notes.take(""), [""; 0]);
    rig.pass(961 * MS);
    assert_eq!(rig.notes.take(""), [&["frame 1.01"][..], &["tick 0.05"; 5]].concat());
    assert_eq!((rig.server.handle().stats().dropped_ticks, rig.server.poll()), (15, 1050 * MS));
}

#[test]
fn a_tick_longer_than_max_delta_still_runs() {
    let mut rig = Rig::new(|config| config.max_delta = MS);
    rig.pass(3 * DT);
    assert_eq!(rig.notes.take("tick"), ["tick 0.05"]);
}

#[test]
fn a_variable_step_is_the_elapsed_time_under_the_same_cap() {
    let mut rig = Rig::new(|config| config.variable_step = true);
    [70, 30, 120, 2000].into_iter().for_each(|ms| rig.pass(ms * MS));
    assert_eq!(rig.notes.take("tick"), ["tick 0.07", "tick 0.03", "tick 0.12", "tick 0.25"]);
    assert_eq!(rig.server.room().world().utc_ms(), 2220);
}

#[test]
fn a_loop_starts_stops_and_starts_again_without_counting_the_pause() {
    let (Rig { server, clock, .. }, (bell, rung)) = (Rig::new(|_| {}), channel());
    let mut server = server.with_observer(Bell(bell));
    let handle = server.handle();
    for tick in 1..=3 {
        assert!(!handle.is_running());
        let running = server.start().unwrap();
        assert!(handle.is_running());
        clock.advance(DT);
        assert_eq!(rung.recv(), Ok(tick));
        server = running.stop();
        clock.advance(100 * DT);
    }
    assert_eq!((handle.stats().ticks, handle.stats().dropped_ticks), (3, 0));
}

#[test]
fn a_stop_that_comes_first_is_not_lost() {
    let mut server = Rig::new(|_| {}).server;
    server.handle().stop();
    server.run();
    assert!(!server.handle().is_running());
}

#[test]
fn the_real_clock_ticks_and_dropping_the_loop_stops_it() {
    let (bell, rung) = channel();
    let server = Server::new(room(&Notes::default()), ServerConfig::default()).with_observer(Bell(bell));
    let (handle, running) = (server.handle(), server.start().unwrap());
    assert_eq!(rung.iter().take(2).collect::<Vec<_>>(), [1, 2]);
    drop(running);
    assert!(!handle.is_running());
}
