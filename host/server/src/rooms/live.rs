//! A room that is loaded: its turn on the scheduler, and what that costs its account.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock, TryLockError};
use std::time::Duration;

use tickhost_net::{Door, NetTransport};
use tickhost_room::{Listing, SwapOutcome};
use tickhost_sandbox::thread_time;
use tickhost_wire::{Close, CloseCode};

use super::agenda::Task;
use super::directory::{Entry, State};
use super::{Build, Directory, MAIN_ROOM, Seating};
use crate::account::{Held, Rate, SUSPENDED, Standing};
use crate::clock::now;
use crate::fleet::{Fleet, Lease, Tenure, wait};
use crate::peers::Peers;
use crate::server::Ticked;
use crate::{Configs, Limit, PendingSwap, Server, SwapOptions, lock};

/// Rooms whose deadlines lie this close together tick in one wake-up, since waking costs more than a small room.
const SLOT: Duration = Duration::from_millis(2);
/// How long a room stays off the pool after a long tick. Otherwise a short tick would win the way back for the next long one.
const SLOW_FOR: Duration = Duration::from_secs(10);

/// How much longer an empty room stays loaded for its pending requests.
const ERRAND_GRACE: Duration = Duration::from_secs(60);

pub(super) struct Live {
    pub name: String,
    pub door: Door,
    pub seats: usize,
    pub seating: Arc<Seating>,
    directory: Arc<Directory>,
    /// None before it has loaded, and after it has closed.
    running: Mutex<Option<Running>>,
    /// Its place among its account's running rooms, and among those of a fleet's host.
    count: Mutex<Option<(Held, Option<Held>)>>,
    pub lease: OnceLock<Lease>,
}

struct Running {
    server: Server,
    build: Build,
    /// The build of a swap that is under way, and the one that the room may go back to.
    incoming: Option<Build>,
    previous: Option<Build>,
    /// What the directory has been told: the listing, and whether it is paused.
    told: Option<(Arc<Listing>, bool)>,
    cpu: Rate,
    bytes: Rate,
    memory: Held,
    /// The same amount, once the room is closing for it.
    closing_memory: Option<Held>,
    slow_until: Duration,
    occupied_at: Duration,
}

/// How a room closes, and what its clients are told.
#[derive(Clone)]
pub(super) enum Ending {
    Saved(Close),
    Unsaved(Close),
    /// Its state can't be trusted, so it gets no last tick either.
    Broken,
    /// It is no longer this host's, so it gets no last tick and no save.
    Lost(Close),
}

/// A room wasn't saved, and goes on.
pub(super) struct Unsaved;

pub(super) fn no_capacity(fleet: &Fleet) -> Close {
    Close::new(
        CloseCode::FULL,
        format!("no host can run another room: capacity is {}", fleet.config.capacity),
    )
}

impl Task for Arc<Live> {
    fn account(&self) -> u64 {
        self.directory.account.id
    }

    fn standing(&self, now: Duration) -> Standing {
        self.directory.account.meter.standing(now)
    }
}

impl Live {
    pub fn open(
        directory: &Arc<Directory>,
        name: &str,
        seats: usize,
    ) -> Result<(Arc<Self>, NetTransport), Close> {
        let (account, configs) = (&directory.account, directory.account.configs());
        account.check_standing()?;
        let count =
            account.running_rooms.try_hold(1, configs.rooms.max_running_rooms, "max_running_rooms")?;
        let take_place = |fleet: &Arc<Fleet>| {
            fleet.check_open()?;
            fleet.rooms.try_hold(1, fleet.config.capacity, "capacity").map_err(|_| no_capacity(fleet))
        };
        let count = (count, account.fleet().map(take_place).transpose()?);
        let full = |error: io::Error| {
            Close::new(CloseCode::FULL, format!("the server can't open another room: {error}"))
        };
        let (transport, door) = NetTransport::new(&configs.net).map_err(full)?;
        let (name, directory, count) = (name.into(), directory.clone(), Mutex::new(Some(count)));
        Ok((
            Arc::new(Self {
                name,
                door,
                seats,
                seating: Arc::default(),
                directory,
                running: Mutex::default(),
                count,
                lease: OnceLock::new(),
            }),
            transport,
        ))
    }

    pub fn begin(self: &Arc<Self>, server: Server, build: Build) {
        let memory = self.directory.account.memory.hold(server.room().memory_bytes());
        let (incoming, previous, told, cpu, bytes, closing_memory, slow_until) = Default::default();
        let running = Running {
            server,
            build,
            incoming,
            previous,
            told,
            cpu,
            bytes,
            memory,
            closing_memory,
            slow_until,
            occupied_at: now(),
        };
        self.publish(lock(&self.running).insert(running));
    }

    /// The directory's entry, unless that has let go of this.
    pub fn entry<'a>(self: &Arc<Self>, state: &'a mut State) -> Option<&'a mut Entry> {
        state
            .rooms
            .get_mut(&self.name)
            .filter(|entry| entry.live.as_ref().is_some_and(|live| Arc::ptr_eq(live, self)))
    }

    pub fn has_lease(&self) -> bool {
        self.lease.get().is_some()
    }

    /// Waits for the tick that is running.
    pub fn with_server<T>(&self, work: impl FnOnce(&mut Server) -> T) -> Option<T> {
        lock(&self.running).as_mut().map(|running| work(&mut running.server))
    }

    /// Call this from the lane for loads. None if the room has closed.
    pub fn swap(&self, build: &Build, options: SwapOptions) -> Option<Result<PendingSwap, String>> {
        let rules = self.directory.rules(build);
        let mut running = lock(&self.running);
        let running = running.as_mut()?;
        running.incoming = Some(build.clone());
        Some(rules.map(|rules| running.server.handle().swap(rules, options)))
    }

    /// Waits until the room has told the directory of the swap's outcome. None if the room has closed.
    pub fn end_swap(&self) -> Option<()> {
        lock(&self.running).as_mut().map(|running| running.incoming = None)
    }

    /// Runs a tick, if the room's quotas allow. Returns when to come again, if the caller is to see to that.
    pub fn turn(self: &Arc<Self>, on_pool: bool) -> Option<Duration> {
        let mut running = match self.running.try_lock() {
            Ok(running) => running,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return Some(now() + SLOT),
        };
        let running = running.as_mut()?;
        let Ok(goes_on) = catch_unwind(AssertUnwindSafe(|| self.try_turn(running, on_pool))) else {
            lock(&self.directory.metrics).panics += 1;
            self.directory
                .logger(Some(&self.name))
                .error("the server failed in this room, which is unloaded");
            return self.leave(Ending::Broken);
        };
        let (deadline, slot) = (running.server.deadline().as_nanos() as u64, SLOT.as_nanos() as u64);
        let may_wait = running.server.room().dt() >= 8 * SLOT;
        goes_on
            .map(|()| Duration::from_nanos(if may_wait { deadline.next_multiple_of(slot) } else { deadline }))
    }

    fn try_turn(self: &Arc<Self>, running: &mut Running, on_pool: bool) -> Option<()> {
        let (account, now) = (&self.directory.account, now());
        let configs = account.configs();
        match self.lease.get().map(Lease::tenure) {
            Some(Tenure::Lost) => return self.leave(Ending::Lost(wait("the room has gone to another host"))),
            Some(Tenure::Lapsed) => {
                running.server.stand_still();
                return Some(());
            }
            Some(Tenure::Held) | None => running.server.go_on(),
        }
        running.server.prepare();
        if account.is_tenant() {
            if account.is_suspended() {
                return self.leave(Ending::Saved(Close::new(CloseCode::QUOTA, SUSPENDED)));
            }
            let own = [(&running.cpu, "room_cpu_per_second"), (&running.bytes, "room_bytes_per_second")];
            let debts = own.into_iter().filter_map(|(rate, name)| Some((rate.debt(now)?, name)));
            let awaits_memory =
                account.closing_memory.get() > 0 && account.memory.get() > configs.quotas.tenant_memory_bytes;
            let memory = awaits_memory.then_some((now + SLOT, "tenant_memory_bytes"));
            if let Some((until, name)) = debts.chain(account.meter.debt(now)).chain(memory).max() {
                let limit = Limit::all(&configs).find(|limit| limit.name() == name)?;
                lock(&self.directory.metrics).dropped_ticks +=
                    running.server.skip_to(until, &limit.to_string());
                return Some(());
            }
            // A load has a budget of its own, and the host's part of a tick has none.
            if on_pool && (running.server.room().will_load() || now < running.slow_until) {
                return self.hand_to_lane(|live| live.turn(false));
            }
        }
        let started = thread_time();
        let Some(ticked) = running.server.next_tick() else {
            if running.server.is_held() {
                self.publish_pause(running);
                if on_pool && account.is_tenant() {
                    account.meter.charge_cpu(thread_time().saturating_sub(started), true);
                }
                running.memory.set(running.server.memory_bytes());
            }
            return Some(());
        };
        lock(&self.directory.metrics).count(&ticked, running.server.room());
        self.publish(running);
        if running.server.room().world().listing().ended {
            let mut state = self.directory.state();
            self.entry(&mut state)?;
            self.directory.remove(&mut state, &self.name, super::opening::ended());
            return None;
        }
        if account.is_tenant() {
            self.charge(running, &ticked, thread_time().saturating_sub(started), &configs, on_pool)?;
        }
        self.mind_emptiness(running, now, &configs)
    }

    /// A lane charges the account by itself.
    fn charge(
        self: &Arc<Self>,
        running: &mut Running,
        ticked: &Ticked,
        cost: Duration,
        configs: &Configs,
        on_pool: bool,
    ) -> Option<()> {
        let (account, quotas, now) = (&self.directory.account, &configs.quotas, now());
        running.cpu.charge(now, cost.as_secs_f64(), quotas.room_cpu_per_second.as_secs_f64());
        running.bytes.charge(now, ticked.written.bytes as f64, quotas.room_bytes_per_second as f64);
        account.meter.charge_frames(ticked.written.bytes);
        if on_pool {
            account.meter.charge_cpu(cost, true);
        }
        if cost > 2 * configs.sandbox.tick_budget {
            running.slow_until = now + SLOW_FOR;
        }
        let (before, after) =
            (running.memory.amount(), running.server.memory_bytes() + ticked.written.backlog);
        running.memory.set(after);
        let staying = account.memory.get().saturating_sub(account.closing_memory.get());
        if after > before && staying > quotas.tenant_memory_bytes {
            let reason = format!("a quota is used up: tenant_memory_bytes is {}", quotas.tenant_memory_bytes);
            self.directory.logger(Some(&self.name)).error(format_args!("the room is closed, since {reason}"));
            // The tenant's other rooms wait for it to go, rather than close too.
            running.closing_memory = Some(account.closing_memory.hold(after));
            return self.leave(Ending::Saved(Close::new(CloseCode::QUOTA, reason)));
        }
        Some(())
    }

    fn mind_emptiness(
        self: &Arc<Self>,
        running: &mut Running,
        now: Duration,
        configs: &Configs,
    ) -> Option<()> {
        if self.seating.taken() > 0 || !running.server.room().output().closed.is_empty() {
            running.occupied_at = now;
        }
        let overtime = now.saturating_sub(running.occupied_at).checked_sub(configs.rooms.empty_timeout);
        if overtime.is_none_or(|overtime| overtime < ERRAND_GRACE && running.server.has_errands()) {
            return Some(());
        }
        running.occupied_at = now;
        let is_kept = self.directory.options.keeps_main_loaded && self.name == MAIN_ROOM;
        let can_go = |entry: &mut Entry| !is_kept && (entry.record.spec.temporary || entry.saves.is_some());
        if self.entry(&mut self.directory.state()).is_some_and(can_go) {
            return self.hand_to_lane(Self::retire);
        }
        Some(())
    }

    /// Unloads an empty room, unless its world can't be saved or someone comes meanwhile.
    fn retire(self: &Arc<Self>) -> Option<Duration> {
        let mut running = lock(&self.running);
        let server = &mut running.as_mut()?.server;
        if server.save_now(false) {
            let mut state = self.directory.state();
            self.entry(&mut state)?;
            if self.seating.taken() == 0 {
                let close = Close::new(CloseCode::SHUTDOWN, "the room was unloaded");
                self.directory.unload(&mut state, &self.name, Ending::Unsaved(close));
                return None;
            }
            drop(state);
            server.save_now(true);
        }
        Some(server.deadline())
    }

    fn hand_to_lane<T>(self: &Arc<Self>, work: fn(&Arc<Self>) -> Option<Duration>) -> Option<T> {
        let live = self.clone();
        self.directory.account.loads.spawn(move || {
            // The caller may still hold the room for a moment.
            drop(lock(&live.running));
            work(&live).map(|deadline| live.directory.scheduler.add(deadline, live.clone()))
        });
        None
    }

    fn leave<T>(self: &Arc<Self>, ending: Ending) -> Option<T> {
        let mut state = self.directory.state();
        self.entry(&mut state)?;
        self.directory.unload(&mut state, &self.name, ending);
        None
    }

    fn publish_pause(self: &Arc<Self>, running: &mut Running) {
        if let Some((_, is_told @ false)) = &mut running.told
            && let Some(mut state) = self.directory.try_state()
            && let Some(entry) = self.entry(&mut state)
        {
            (entry.paused, *is_told) = (true, true);
        }
    }

    fn publish(self: &Arc<Self>, running: &mut Running) {
        let room = running.server.room();
        let (listing, paused) = (room.world().listing(), room.is_paused() || running.server.is_held());
        let next = match room.output().swap {
            Some(SwapOutcome::Done(_)) => running.incoming.take(),
            Some(SwapOutcome::WentBack(_)) => running.previous.take(),
            _ => None,
        };
        if next.is_none()
            && running.told.as_ref().is_some_and(|told| Arc::ptr_eq(&told.0, listing) && told.1 == paused)
        {
            return;
        }
        let is_new_build = next.is_some() || running.told.is_none();
        if let Some(next) = next {
            running.previous = Some(std::mem::replace(&mut running.build, next));
        }
        // A client's request may hold the directory, and the next tick can tell it just as well.
        let state = if is_new_build { Some(self.directory.state()) } else { self.directory.try_state() };
        let Some(mut state) = state else { return };
        let is_swap = running.told.replace((listing.clone(), paused)).is_some() && is_new_build;
        let current = state.build.as_ref().map(|build| build.version);
        let Some(entry) = self.entry(&mut state) else { return };
        entry.record.list(listing);
        (entry.paused, entry.is_new, entry.has_failed) = (paused, false, false);
        if is_new_build {
            (entry.record.version, entry.build) = (running.build.version, Some(running.build.clone()));
            entry.record.pinned = current != Some(running.build.version);
            entry.set_mods(running.build.room_mods.clone());
            entry.record.drops_data &= is_swap || running.server.handle().stats().last_save_failed;
            let mods = running.previous.iter().flat_map(|build| &build.room_mods).map(|(build, _)| build);
            entry.previous_versions =
                running.previous.iter().chain(mods).map(|build| build.version).collect();
        }
        if is_swap {
            let (directory, name) = (self.directory.clone(), self.name.clone());
            self.directory.account.loads.spawn(move || directory.store_records(&[name]));
        }
    }

    /// Call this from the lane for loads. Returns whether the world is saved, or was not to be, and its last listing.
    pub fn finish(&self, ending: Ending) -> (bool, Option<Arc<Listing>>) {
        let (running, is_cut_short) =
            (lock(&self.running).take(), matches!(ending, Ending::Broken | Ending::Lost(_)));
        lock(&self.count).take();
        let Some(Running { mut server, .. }) = running else { return (true, None) };
        let close = match &ending {
            Ending::Saved(close) | Ending::Unsaved(close) | Ending::Lost(close) => close.clone(),
            Ending::Broken => Close::new(CloseCode::GAME_FAILED, "the server failed in this room"),
        };
        let saved = is_cut_short || {
            let wind_up = || {
                server.end_sessions(&close);
                if matches!(ending, Ending::Saved(_)) {
                    return server.save_now(false);
                }
                server.finish_errands(close.code == CloseCode::SHUTDOWN);
                true
            };
            catch_unwind(AssertUnwindSafe(wind_up)).unwrap_or(false)
        };
        let listing = (!is_cut_short).then(|| server.room().world().listing().clone());
        self.say_farewell(server.into_peers(), close);
        (saved, listing)
    }

    /// Call this from the lane for loads. It saves the room between two ticks, and takes it out of service. Gives its
    /// connections, and whether it should go on at once. None if it is closing anyway.
    pub fn stop_saved(self: &Arc<Self>, in_transit: bool) -> Result<Option<(Peers, bool)>, Unsaved> {
        let mut running = lock(&self.running);
        let is_listed = self.entry(&mut self.directory.state()).is_some();
        let Some(Running { server, .. }) = running.as_mut().filter(|_| is_listed) else { return Ok(None) };
        if !server.save_to_leave(in_transit) {
            return Err(Unsaved);
        }
        let mut is_awaited = self.seating.taken() > 0 || server.has_errands();
        if let Some(entry) = self.entry(&mut self.directory.state()) {
            entry.record.list(server.room().world().listing());
            // A temporary room is deleted by whoever finds it empty.
            is_awaited |= entry.record.spec.temporary;
            entry.detach(true);
        }
        lock(&self.count).take();
        Ok(running.take().map(|running| (running.server.into_peers(), is_awaited)))
    }

    pub fn say_farewell(&self, mut peers: Peers, close: Close) {
        let account = &self.directory.account;
        let ends = now() + account.configs().server.shutdown_grace;
        peers.close_all(&close);
        account.farewells.spawn(move || peers.finish(&close, ends.saturating_sub(now())));
    }
}
