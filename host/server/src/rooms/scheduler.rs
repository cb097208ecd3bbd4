//! The threads that all rooms tick on.

use std::io;
use std::num::NonZeroUsize;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use super::agenda::Agenda;
use super::live::Live;
use crate::clock::now;
use crate::lock;
use crate::server::STACK_BYTES;

/// The longest that an idle thread sleeps, which is what shows that it lives.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// How often the spare thread looks for rooms that the others have left waiting.
const SPARE_PERIOD: Duration = Duration::from_millis(8);

/// A fixed pool of threads that ticks the rooms of any number of [`Directory`](crate::Directory)s, fairly between
/// their [`Account`](crate::Account)s. The threads end when the last clone is dropped.
#[derive(Clone)]
pub struct Scheduler(Arc<Stopper>);

struct Stopper(Arc<Pool>);

#[derive(Default)]
struct Pool {
    state: Mutex<State>,
    wake: Condvar,
}

#[derive(Default)]
struct State {
    agenda: Agenda<Arc<Live>>,
    /// By thread: when it wakes, if it sleeps.
    alarms: Vec<Option<Duration>>,
    last_progress: Duration,
    stopping: bool,
}

impl Scheduler {
    /// With `spare`, one more thread ticks the rooms of accounts whose ticks are all short, whenever the
    /// others leave them waiting. A guest can't be preempted, but the system can preempt its thread.
    pub fn start(threads: NonZeroUsize, spare: bool) -> io::Result<Self> {
        let scheduler = Self(Arc::new(Stopper(Arc::default())));
        let pool = &scheduler.0.0;
        *lock(&pool.state) =
            State { alarms: vec![None; threads.get()], last_progress: now(), ..State::default() };
        for index in (0..threads.get()).map(Some).chain(spare.then_some(None)) {
            let (pool, name) = (pool.clone(), index.map_or("tick-spare".into(), |n| format!("tick-{n}")));
            thread::Builder::new().name(name).stack_size(STACK_BYTES).spawn(move || match index {
                Some(index) => pool.work(index),
                None => pool.stand_by(),
            })?;
        }
        Ok(scheduler)
    }

    /// How long ago a thread last finished a tick or found none to do. Over a second means that all are stuck.
    pub fn stalled_for(&self) -> Duration {
        now().saturating_sub(lock(&self.0.0.state).last_progress)
    }

    pub(super) fn add(&self, deadline: Duration, room: Arc<Live>) {
        self.0.0.add(&mut lock(&self.0.0.state), deadline, room);
    }
}

impl Drop for Stopper {
    fn drop(&mut self) {
        lock(&self.0.state).stopping = true;
        self.0.wake.notify_all();
    }
}

impl Pool {
    fn add(&self, state: &mut State, deadline: Duration, room: Arc<Live>) {
        state.agenda.add(deadline, room);
        self.see_to_it(state);
    }

    /// Wakes a thread if none would by the next deadline. A room that has the pool to itself thus stays on one thread,
    /// and in its cache.
    fn see_to_it(&self, state: &State) {
        let alarm = state.alarms.iter().flatten().min();
        if state.agenda.next_deadline().zip(alarm).is_some_and(|(deadline, &alarm)| deadline < alarm) {
            self.wake.notify_one();
        }
    }

    fn work(&self, index: usize) {
        let mut state = lock(&self.state);
        while !state.stopping {
            let now = now();
            state.last_progress = now;
            if let Some(room) = state.agenda.take(now, false) {
                self.see_to_it(&state);
                state = self.tick(state, room);
            } else {
                let alarm = state.agenda.next_deadline().unwrap_or(Duration::MAX).min(now + HEARTBEAT);
                state.alarms[index] = Some(alarm);
                let sleep = alarm.saturating_sub(now);
                state = self.wake.wait_timeout(state, sleep).unwrap_or_else(PoisonError::into_inner).0;
                state.alarms[index] = None;
            }
        }
    }

    fn stand_by(&self) {
        let mut state = lock(&self.state);
        while !state.stopping {
            let all_are_busy = state.alarms.iter().all(Option::is_none);
            if let Some(room) = all_are_busy.then(|| state.agenda.take(now(), true)).flatten() {
                state = self.tick(state, room);
                self.see_to_it(&state);
            } else {
                drop(state);
                thread::sleep(SPARE_PERIOD);
                state = lock(&self.state);
            }
        }
    }

    fn tick<'a>(&'a self, state: MutexGuard<'a, State>, room: Arc<Live>) -> MutexGuard<'a, State> {
        drop(state);
        // The last reference to a room must go before the lock is taken, since it may be the last to the pool.
        let next = room.turn(true).map(|deadline| (deadline, room));
        let mut state = lock(&self.state);
        next.into_iter().for_each(|(deadline, room)| state.agenda.add(deadline, room));
        state
    }
}
