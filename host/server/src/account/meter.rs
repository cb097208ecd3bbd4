//! CPU time and bytes sent: how much lately, and whether that is too much.

use std::sync::Mutex;
use std::time::Duration;

use crate::clock::now;
use crate::{Quotas, lock};

/// How much of a rate can be saved up.
const BURST: Duration = Duration::from_secs(2);
/// Past use counts for 1/e as much after this long.
const MEMORY_SECONDS: f64 = 2.0;
/// A tick that is longer keeps its owner off the spare thread for a while.
const LIGHT_TICK: Duration = Duration::from_millis(5);
const HEAVY_FOR: Duration = Duration::from_secs(30);

/// So much a second. Use is charged afterwards, so it can run into debt.
#[derive(Default)]
pub(crate) struct Rate {
    paid_until: Duration,
}

impl Rate {
    pub fn charge(&mut self, now: Duration, amount: f64, per_second: f64) {
        let time = Duration::try_from_secs_f64(amount / per_second).unwrap_or(Duration::MAX);
        self.paid_until = self.paid_until.max(now).saturating_add(time);
    }

    /// When the debt is paid, if there is one.
    pub fn debt(&self, now: Duration) -> Option<Duration> {
        self.paid_until.checked_sub(BURST).filter(|&paid| paid > now)
    }
}

/// An account's place in the queue for the CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Standing {
    /// Lower for less use lately. It doesn't change while there is none, so ranks of different ages compare.
    pub rank: i64,
    /// Whether all its recent ticks were short.
    pub is_light: bool,
}

/// What anyone may ask of a game. Each has a rate of its own, so that a flood of one leaves the other alone.
#[derive(Clone, Copy)]
pub(crate) enum Chore {
    Join,
    List,
}

pub(crate) struct Meter(Mutex<Readings>);

#[derive(Default)]
struct Readings {
    quotas: Quotas,
    cpu: Rate,
    frames: Rate,
    files: Rate,
    chores: [Rate; 2],
    total_cpu: Duration,
    total_bytes: u64,
    /// The same two on the other hosts of a fleet.
    of_others: (Duration, u64),
    /// The part of its own two that is neither for chores nor for files.
    of_rooms: (Duration, u64),
    /// CPU seconds, with the older ones fading, as of this time.
    recent: (f64, Duration),
    heavy_until: Duration,
}

impl Meter {
    pub fn new(quotas: &Quotas) -> Self {
        Self(Mutex::new(Readings { quotas: quotas.clone(), ..Readings::default() }))
    }

    /// Debts are forgiven, since they were reckoned at the old rates.
    pub fn reconfigure(&self, quotas: &Quotas) {
        let mut readings = lock(&self.0);
        readings.quotas = quotas.clone();
        (readings.cpu, readings.frames, readings.files, readings.chores) = Default::default();
    }

    /// `on_pool` says that other accounts' ticks may have waited for it.
    pub fn charge_cpu(&self, time: Duration, on_pool: bool) {
        lock(&self.0).charge_cpu(now(), time, on_pool);
    }

    pub fn charge_frames(&self, bytes: usize) {
        let Readings { frames, total_bytes, of_rooms, quotas, .. } = &mut *lock(&self.0);
        frames.charge(now(), bytes as f64, quotas.tenant_bytes_per_second as f64);
        *total_bytes += bytes as u64;
        of_rooms.1 += bytes as u64;
    }

    /// Only the part `of_rooms` counts against the quotas, and nothing in this host's queue for the CPU.
    pub fn charge_for_others(&self, (time, bytes): (Duration, u64), of_rooms: (Duration, u64)) {
        let Readings { cpu, frames, of_others, quotas, .. } = &mut *lock(&self.0);
        cpu.charge(now(), of_rooms.0.as_secs_f64(), quotas.tenant_cpu_per_second.as_secs_f64());
        frames.charge(now(), of_rooms.1 as f64, quotas.tenant_bytes_per_second as f64);
        *of_others = (of_others.0 + time, of_others.1 + bytes);
    }

    /// Files have a rate of their own, so that downloads can't stop a game.
    pub fn charge_file(&self, bytes: u64) {
        let Readings { files, total_bytes, quotas, .. } = &mut *lock(&self.0);
        files.charge(now(), bytes as f64, quotas.tenant_bytes_per_second as f64);
        *total_bytes += bytes;
    }

    pub fn may_send_files(&self) -> bool {
        lock(&self.0).files.debt(now()).is_none()
    }

    pub fn charge_chore(&self, chore: Chore, time: Duration) {
        let Readings { chores, total_cpu, quotas, .. } = &mut *lock(&self.0);
        let rate = quotas.tenant_request_cpu_per_second.as_secs_f64();
        chores[chore as usize].charge(now(), time.as_secs_f64(), rate);
        *total_cpu += time;
    }

    pub fn may_do(&self, chore: Chore) -> bool {
        lock(&self.0).chores[chore as usize].debt(now()).is_none()
    }

    /// When its rooms may tick again, and the quota that keeps them from it.
    pub fn debt(&self, now: Duration) -> Option<(Duration, &'static str)> {
        let readings = lock(&self.0);
        let cpu = readings.cpu.debt(now).map(|until| (until, "tenant_cpu_per_second"));
        cpu.max(readings.frames.debt(now).map(|until| (until, "tenant_bytes_per_second")))
    }

    /// More than ticks alone bring about, since they stop at the first debt.
    pub fn is_deep_in_debt(&self) -> bool {
        lock(&self.0).cpu.debt(now() + BURST / 2).is_some()
    }

    pub fn standing(&self, now: Duration) -> Standing {
        lock(&self.0).standing(now)
    }

    /// CPU time and bytes sent, since the server started.
    pub fn totals(&self) -> (Duration, u64) {
        let readings = lock(&self.0);
        (readings.total_cpu, readings.total_bytes)
    }

    /// Without chores and files, which stop no room.
    pub fn room_totals(&self) -> (Duration, u64) {
        lock(&self.0).of_rooms
    }

    /// With what the other hosts have reported in that time.
    pub fn fleet_totals(&self) -> (Duration, u64) {
        let readings = lock(&self.0);
        (readings.total_cpu + readings.of_others.0, readings.total_bytes + readings.of_others.1)
    }
}

impl Readings {
    fn charge_cpu(&mut self, now: Duration, time: Duration, on_pool: bool) {
        self.cpu.charge(now, time.as_secs_f64(), self.quotas.tenant_cpu_per_second.as_secs_f64());
        self.total_cpu += time;
        self.of_rooms.0 += time;
        let (recent, at) = self.recent;
        let faded = recent * (-now.saturating_sub(at).as_secs_f64() / MEMORY_SECONDS).exp();
        self.recent = (faded + time.as_secs_f64(), now);
        if on_pool && time > LIGHT_TICK {
            self.heavy_until = now + HEAVY_FOR;
        }
    }

    fn standing(&self, now: Duration) -> Standing {
        let (recent, at) = self.recent;
        let rank = ((recent.ln() + at.as_secs_f64() / MEMORY_SECONDS) * 1e6) as i64;
        Standing { rank, is_light: now >= self.heavy_until }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MS: Duration = Duration::from_millis(1);

    #[test]
    fn a_rate_saves_up_two_seconds_and_no_more() {
        let (mut rate, now) = (Rate::default(), 100_000 * MS);
        rate.charge(now, 200.0, 100.0);
        assert_eq!(rate.debt(now), None);
        rate.charge(now, 50.0, 100.0);
        assert_eq!((rate.debt(now), rate.debt(now + 500 * MS)), (Some(now + 500 * MS), None));
    }

    #[test]
    fn the_frames_of_another_host_stop_rooms_and_its_files_and_chores_do_not() {
        let [there, here] = [(); 2].map(|()| Meter::new(&Quotas::default()));
        there.charge_file(1 << 40);
        there.charge_chore(Chore::List, 1_000_000_000 * MS);
        here.charge_for_others(there.totals(), there.room_totals());
        assert_eq!((here.debt(now()), here.fleet_totals()), (None, there.totals()));
        there.charge_frames(1 << 40);
        here.charge_for_others(there.totals(), there.room_totals());
        assert!(here.debt(now()).is_some());
    }

    #[test]
    fn steady_light_use_ranks_before_a_recent_long_tick_and_after_an_old_one() {
        let [mut steady, mut recent, mut old] = [(); 3].map(|()| Readings::default());
        (0..1200).for_each(|tick| steady.charge_cpu(tick * 50 * MS, MS / 10, true));
        recent.charge_cpu(59_000 * MS, 12 * MS, true);
        old.charge_cpu(20_000 * MS, 12 * MS, true);
        let [steady, recent, old] = [steady, recent, old].map(|readings| readings.standing(60_000 * MS));
        assert!(old.rank < steady.rank && steady.rank < recent.rank);
        assert_eq!([old.is_light, steady.is_light, recent.is_light], [true, true, false]);
    }
}
