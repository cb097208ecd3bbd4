//! When a world is saved. The tick copies it, and another thread encodes and writes it.

use std::sync::mpsc::{Receiver, TryRecvError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tickhost_room::{NextIds, Room, Snapshot};

use crate::account::Lane;
use crate::outside::{Batch, Courier};
use crate::{Edit, Handle, Saves, ServerConfig, lock};

/// Each save sets this many ids aside, so that none comes twice after a crash.
const ID_BLOCK: NextIds = NextIds { entity: 1_000_000_000, session: 1_000_000 };
const NO_IDS: NextIds = NextIds { entity: 0, session: 0 };

pub(crate) struct Saver {
    writer: Writer,
    lane: Lane,
    writing: Option<Receiver<Duration>>,
    /// The clock and the ids when the last copy was made that is to be kept.
    taken: (Duration, NextIds),
    last_write: Duration,
    requested: bool,
    pub is_overdue: bool,
    next_request: Duration,
}

#[derive(Clone)]
struct Writer {
    saves: Saves,
    keep: usize,
    handle: Handle,
    /// The last save, if only requests made it. The next takes its place, so that those don't push out all history.
    passing: Arc<Mutex<Option<u64>>>,
}

impl Saver {
    /// Saves at once, which sets the first ids aside.
    pub fn start(
        saves: Saves,
        (room, courier): (&Room, &mut Courier),
        now: Duration,
        config: &ServerConfig,
        handle: Handle,
        lane: Lane,
    ) -> Self {
        let writer = Writer { saves, keep: config.max_saves, handle, passing: Arc::default() };
        let last_write =
            writer.write(room.snapshot().persistent(), ID_BLOCK, courier.batch(Duration::ZERO), true);
        let taken = (now, room.world().next_ids());
        Self {
            writer,
            lane,
            writing: None,
            taken,
            last_write,
            requested: false,
            is_overdue: false,
            next_request: Duration::ZERO,
        }
    }

    pub fn restart_clock(&mut self, now: Duration) {
        (self.taken.0, self.next_request) = (now, now);
    }

    pub fn after_tick(&mut self, room: &Room, courier: &mut Courier, now: Duration, config: &ServerConfig) {
        self.requested |= room.output().save_requested;
        match self.writing.as_ref().map(Receiver::try_recv) {
            Some(Err(TryRecvError::Empty)) => return,
            Some(Ok(time)) => self.last_write = time,
            _ => {}
        }
        self.writing = None;
        let (interval, ids, (taken_at, taken_ids)) =
            (config.save_interval, room.world().next_ids(), self.taken);
        // The next save must be on disk before the last one is as old as the interval.
        let lead = room.dt() + (self.last_write * 3).clamp(interval / 10, interval / 2);
        let due = now.saturating_sub(taken_at) + lead >= interval || std::mem::take(&mut self.is_overdue);
        let short_of_ids = ids.entity - taken_ids.entity > ID_BLOCK.entity / 2
            || ids.session - taken_ids.session > ID_BLOCK.session / 2;
        let asked = (self.requested || short_of_ids) && now >= self.next_request;
        if !due && !asked && !courier.is_due(now) {
            return;
        }
        if asked {
            self.next_request = now.saturating_add(config.save_request_gap);
        }
        let is_kept = due || asked;
        if is_kept {
            (self.taken, self.requested) = ((now, ids), false);
        }
        let (writer, snapshot) = (self.writer.clone(), room.snapshot());
        let batch = courier.batch(now.saturating_add(config.save_write_gap));
        self.writing =
            Some(self.lane.spawn(move || writer.write(snapshot.persistent(), ID_BLOCK, batch, is_kept)));
    }

    /// Saves on this thread, and returns whether that worked. If the room is to tick no more, it hands out no more
    /// ids, so the next start can go on from the last one.
    pub fn save_now(&mut self, snapshot: Snapshot, courier: &mut Courier, goes_on: bool) -> bool {
        self.wait();
        self.writer.write(
            snapshot,
            if goes_on { ID_BLOCK } else { NO_IDS },
            courier.batch(Duration::ZERO),
            true,
        );
        !self.writer.handle.stats().last_save_failed
    }

    fn wait(&mut self) {
        if let Some(Ok(time)) = self.writing.take().map(|writing| writing.recv()) {
            self.last_write = time;
        }
    }
}

impl Drop for Saver {
    fn drop(&mut self) {
        self.wait();
    }
}

impl Writer {
    /// Returns how long it took.
    fn write(&self, snapshot: Snapshot, block: NextIds, batch: Batch, is_kept: bool) -> Duration {
        let (started, tick, next) = (Instant::now(), snapshot.tick(), snapshot.next_ids());
        let used = NextIds { entity: next.entity + block.entity, session: next.session + block.session };
        let replaced = lock(&self.passing).map(|number| Edit::DeleteSave(self.saves.room.clone(), number));
        match batch.settle(replaced, |edits| self.saves.write(&snapshot, used, self.keep, edits)) {
            Ok(number) => {
                *lock(&self.passing) = (!is_kept).then_some(number);
                if self.handle.stats().last_save_failed {
                    self.handle.logger.info("saving works again");
                }
                self.handle
                    .logger
                    .debug(format_args!("save {number} has tick {tick}, and took {:.1?}", started.elapsed()));
                self.handle.count(|stats| (stats.saves, stats.last_save_failed) = (stats.saves + 1, false));
            }
            Err(error) => self.fail(&error),
        }
        started.elapsed()
    }

    fn fail(&self, error: &crate::StoreError) {
        self.handle.logger.store_error("the world wasn't saved, and the earlier saves stand", error);
        self.handle
            .count(|stats| (stats.failed_saves, stats.last_save_failed) = (stats.failed_saves + 1, true));
    }
}
