//! What the console does to a running room: it looks, pauses, steps and edits.

use std::time::Duration;

use serde_json::{Value as Json, json};
use tickhost_room::Event;
use tickhost_schema::{EntityId, ErrorCode, Result};

use super::{Server, Ticked};
use crate::rooms::Metrics;
use crate::swapper::Swapper;

/// Counting bytes by kind has a cost, so it ends this long after the last look.
const COUNTS_FOR: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Pause {
    steps: u32,
}

pub(super) struct Totals {
    metrics: Metrics,
    since: Duration,
    until: Duration,
}

impl Server {
    pub(crate) fn view(&mut self) -> Json {
        let (now, world) = (self.clock.now(), self.room.world());
        let (since, kinds) = (now, &world.schema().kinds);
        let totals = self
            .totals
            .get_or_insert_with(|| Totals { metrics: Metrics::default(), since, until: now }.into());
        totals.until = now + COUNTS_FOR;
        let kind_bytes = self.frames.kind_bytes.get_or_insert_with(|| vec![0; kinds.len()]);
        let kind_bytes: Vec<_> = kinds.iter().map(|kind| &kind.name).zip(&*kind_bytes).collect();
        let phases: Vec<_> = totals.metrics.phases().map(|(name, time)| (name, time.as_secs_f64())).collect();

        let mut view = world.overview();
        view["tick_seconds"] = self.room.dt().as_secs_f64().into();
        (view["paused"], view["failing"]) = (self.pause.is_some().into(), self.room.is_paused().into());
        view["totals"] = json!({
            "ticks": totals.metrics.ticks, "seconds": (now - totals.since).as_secs_f64(), "phase_seconds": phases,
            "frame_bytes": totals.metrics.sent_bytes, "kind_bytes": kind_bytes,
        });
        view
    }

    pub(super) fn add_to_totals(&mut self, ticked: &Ticked) {
        let Some(totals) = &mut self.totals else { return };
        totals.metrics.count(ticked, &self.room);
        // A swap may number the kinds anew.
        if self.clock.now() > totals.until || self.room.output().swap.is_some() {
            (self.totals, self.frames.kind_bytes) = (None, None);
        }
    }

    /// Whether a person has paused it, as against its game's failures.
    pub(crate) fn is_held(&self) -> bool {
        self.pause.is_some()
    }

    pub(crate) fn set_held(&mut self, is_held: bool) {
        if is_held != self.is_held() {
            self.pause = is_held.then(Pause::default);
            self.log.to.info(if is_held { "the room is paused" } else { "the room goes on" });
            self.tell_pause();
        }
    }

    /// Returns whether it is paused, as it must be for this.
    pub(crate) fn step(&mut self) -> bool {
        self.pause.as_mut().map(|pause| pause.steps = pause.steps.saturating_add(1)).is_some()
    }

    /// It takes effect in the next tick, so that recordings have it.
    pub(crate) fn edit(&mut self, id: EntityId, fields: String) -> Result<()> {
        self.room.world().check_edit(id, &fields)?;
        let limit = self.config.max_mailbox_bytes;
        if self.waiting_bytes() + fields.len() > limit {
            let reason = format!("too much waits for the next tick: max_mailbox_bytes is {limit}");
            return Err(ErrorCode::QUOTA.because(reason));
        }
        self.log.to.info(format_args!("entity {id} is edited in tick {}", self.room.world().tick() + 1));
        self.waiting.push(Event::Edit(id, fields));
        Ok(())
    }

    pub(super) fn waiting_bytes(&self) -> usize {
        self.waiting.iter().map(Event::weight).sum()
    }

    /// Whether a pause leaves out the tick that is due. Clients are still read, so that their pings get answers.
    ///
    /// A tick goes ahead for a step, for a swap, and rather than lose input that there is no room for.
    pub(super) fn sits_out(&mut self) -> bool {
        let Some(pause) = &mut self.pause else { return false };
        if pause.steps > 0 {
            pause.steps -= 1;
            return false;
        }
        if matches!(self.swapper, Swapper::Copying(_) | Swapper::Swapping(_))
            || self.waiting_bytes() > self.account.configs().room.limits.max_queue_bytes / 2
        {
            return false;
        }
        let mut waiting = std::mem::take(&mut self.waiting);
        self.receive(Duration::ZERO, &mut waiting);
        self.waiting = waiting;
        true
    }

    pub(super) fn tell_pause(&mut self) {
        self.tell_status(if self.is_held() { "paused from the console" } else { "" }.into());
    }
}
