//! The tick loop.

mod inspection;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tickhost_net::Transport;
use tickhost_room::outside::{Outgoing, Request};
use tickhost_room::{Event, Room, SwapOutcome, TickInput, TickOutput, World};
use tickhost_schema::Lane;
use tickhost_wire::{Close, CloseCode, Hello, Pong, Status};

use self::inspection::{Pause, Totals};
use crate::frames::{FrameWriter, Written};
use crate::handle::{Owner, Run};
use crate::log::{Log, Logger};
use crate::outside::{Address, Courier};
use crate::pacer::{Due, Pacer};
use crate::peers::Peers;
use crate::recorder::Recorder;
use crate::rooms::Seat;
use crate::saver::Saver;
use crate::swapper::Swapper;
use crate::{Account, Clock, Configs, Handle, RealClock, Saves, ServerConfig, Services, StoreError};

/// A guest may use a quarter of this. It is set here so that `RUST_MIN_STACK` can't make it too small.
pub(crate) const STACK_BYTES: usize = 2 << 20;

/// A room with a clock and transports.
///
/// Drive it with [`Server::poll`] from a loop of your own, [`Server::run`] on this thread, or
/// [`Server::start`] on a new one. Give it a room that is new or restored.
pub struct Server {
    room: Room,
    config: ServerConfig,
    clock: Box<dyn Clock>,
    observer: Box<dyn Observer>,
    pacer: Pacer,
    peers: Peers,
    frames: FrameWriter,
    handle: Handle,
    log: Log,
    swapper: Swapper,
    saver: Option<Saver>,
    /// It must outlive the last save, so it comes after the saver.
    courier: Option<Courier>,
    seat_arrival: Option<Box<SeatArrival>>,
    recorder: Option<Recorder>,
    stands_still: bool,
    pause: Option<Pause>,
    /// What came during a pause, and edits.
    waiting: Vec<Event>,
    totals: Option<Box<Totals>>,
    account: Arc<Account>,
    _owner: Owner,
}

type SeatArrival = dyn Fn(&Hello) -> Seat + Send;

/// What a tick cost, beyond the room's own step.
#[derive(Default)]
pub(crate) struct Ticked {
    pub late: Duration,
    pub dropped_ticks: u64,
    pub input_time: Duration,
    pub frames_time: Duration,
    pub written: Written,
}

/// The embedder's hooks. They run on the loop's thread, so a slow one delays the tick.
#[allow(unused_variables)]
pub trait Observer: Send {
    fn on_tick_start(&mut self, tick: u64) {}

    /// The tick is committed, and its frames aren't sent yet.
    fn on_updates(&mut self, world: &World, updates: &TickOutput) {}

    fn on_tick_end(&mut self, tick: u64, wall_time: Duration) {}
}

impl Observer for () {}

impl Server {
    /// A server on the real clock, with no transport yet.
    pub fn new(room: Room, config: ServerConfig) -> Self {
        let configs = Configs { server: config.clone(), ..Configs::default() };
        Self::of(Account::trusted(configs), Logger::default(), room, config)
    }

    pub(crate) fn of(account: Arc<Account>, logger: Logger, room: Room, config: ServerConfig) -> Self {
        let (clock, handle) = (RealClock::default(), Handle::new(config.max_mailbox_bytes, logger.clone()));
        let mut log = Log::new(logger);
        log.tick(clock.now(), room.output());
        let mut frames = FrameWriter::default();
        frames.stays_on_thread = account.is_tenant();
        Self {
            pacer: Pacer::new(room.dt(), &config, clock.now()),
            peers: Peers::new(room.world()),
            _owner: Owner(handle.clone()),
            clock: Box::new(clock),
            observer: Box::new(()),
            log,
            swapper: Swapper::Idle,
            saver: None,
            courier: None,
            seat_arrival: None,
            recorder: None,
            stands_still: false,
            pause: None,
            waiting: Vec::new(),
            totals: None,
            account,
            handle,
            room,
            config,
            frames,
        }
    }

    pub fn with_clock(mut self, clock: impl Clock + 'static) -> Self {
        self.saver.iter_mut().for_each(|saver| saver.restart_clock(clock.now()));
        self.clock = Box::new(clock);
        self.restart_pacer();
        self
    }

    /// Adds to the transports that it has.
    pub fn with_transport(mut self, transport: impl Transport + 'static) -> Self {
        self.peers.add_transport(Box::new(transport));
        self
    }

    pub fn with_observer(mut self, observer: impl Observer + 'static) -> Self {
        self.observer = Box::new(observer);
        self
    }

    /// Saves the world now, at every [`save_interval`](ServerConfig::save_interval), when the game asks, and in
    /// [`Server::shut_down`]. A save that fails is logged and counted in [`Handle::stats`], and the game goes on.
    pub fn with_saves(mut self, saves: Saves) -> Self {
        let (now, lane) = (self.clock.now(), self.account.saves.clone());
        if let Err(error) = self.account.office.use_store(&saves.store) {
            self.log.to.error(format_args!("the world won't be saved, since it has keys elsewhere: {error}"));
            return self;
        }
        self.open_own_post(&saves.room, true);
        let start = |courier| {
            Saver::start(saves, (&self.room, courier), now, &self.config, self.handle.clone(), lane)
        };
        self.saver = self.courier.as_mut().map(start);
        self
    }

    /// What the game may call.
    pub fn with_services(self, services: Services) -> Self {
        self.account.set_services(services);
        self
    }

    /// Puts the room among the others of its account. It reads the store.
    pub(crate) fn open_post(
        &mut self,
        address: Address,
        lasts: bool,
        seat_arrival: Option<Box<SeatArrival>>,
    ) -> Result<(), StoreError> {
        let (courier, read) = Courier::open(self.account.clone(), address, lasts, &self.room);
        (self.courier, self.seat_arrival) = (Some(courier), seat_arrival);
        read
    }

    /// For a server that is in no directory.
    fn open_own_post(&mut self, name: &str, lasts: bool) {
        if self.courier.is_none()
            && let Err(error) = self.open_post(self.account.office.address("", name), lasts, None)
        {
            self.log.to.error(format_args!("the room's mail can't be read: {error}"));
        }
    }

    /// Whether it waits for the outside, or that for it.
    pub(crate) fn has_errands(&self) -> bool {
        let is_busy = |courier: &Courier| courier.is_urgent() || courier.inbox_bytes() > 0;
        self.room.world().open_requests().next().is_some() || self.courier.as_ref().is_some_and(is_busy)
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        self.room.memory_bytes()
            + self.waiting_bytes()
            + self.courier.as_ref().map_or(0, Courier::inbox_bytes)
    }

    /// For a room whose world needn't be kept: its last writes and letters must still go out.
    pub(crate) fn finish_errands(&mut self, is_idle: bool) {
        self.courier.iter_mut().for_each(|courier| courier.is_idle = is_idle);
        if self.courier.as_ref().is_some_and(Courier::is_urgent) {
            self.save_now(false);
        }
    }

    /// Writes the recording of a room that was started with [`record`](crate::RoomConfig::record).
    pub fn with_recording(mut self, file: impl Write + Send + 'static) -> io::Result<Self> {
        self.recorder.insert(Recorder::start(file)?).drain(&mut self.room, &self.config);
        Ok(self)
    }

    pub fn room(&self) -> &Room {
        &self.room
    }

    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// Runs the ticks that are due, and returns the clock's time at which the next one is.
    pub fn poll(&mut self) -> Duration {
        while self.clock.now() >= self.deadline() {
            self.prepare();
            self.next_tick();
            if !self.pacer.is_catching_up() {
                break;
            }
        }
        self.deadline()
    }

    /// Ticks until [`Handle::stop`]. The time before this call doesn't count as a stall.
    pub fn run(&mut self) {
        self.restart_pacer();
        self.tick_until_stopped(self.handle.begin_run());
    }

    /// Like [`Server::run`], on a thread of its own.
    pub fn start(mut self) -> io::Result<Running> {
        self.restart_pacer();
        let (handle, run) = (self.handle(), self.handle.begin_run());
        let thread = thread::Builder::new().name("tick".into()).stack_size(STACK_BYTES).spawn(move || {
            self.tick_until_stopped(run);
            self
        })?;
        Ok(Running { handle, thread: Some(thread) })
    }

    /// Ends every session in one last tick, so that `on-disconnect` runs, and tells the clients why. With saves, a session
    /// that can be resumed goes away instead.
    /// The last save and the recording are on disk when this returns.
    pub fn shut_down(mut self, reason: &str) -> Room {
        let close = Close::new(CloseCode::SHUTDOWN, reason);
        self.end_sessions(&close);
        self.save_now(false);
        // Whoever comes back at once mustn't hear that it is over.
        let code = if self.saver.is_some() { CloseCode::RESTARTING } else { close.code };
        self.peers.finish(&Close::new(code, reason), self.config.shutdown_grace);
        self.room
    }

    pub(crate) fn end_sessions(&mut self, close: &Close) {
        let sessions = self.peers.sessions();
        let (dt, comes_back) = (self.room.dt(), self.saver.is_some() && close.code == CloseCode::SHUTDOWN);
        let event = if comes_back { Event::Away } else { Event::Disconnect };
        if !sessions.is_empty() || !self.waiting.is_empty() {
            self.tick(dt, Some(dt), |server, events| {
                server.handle.take_mail(events);
                events.extend(sessions.iter().map(|&session| event(session, close.clone())));
            });
        }
        let is_read = |request: &Request| matches!(request, Request::Get(_) | Request::Scan { .. });
        let unread = self.room.world().open_requests().filter(|(_, request)| is_read(request)).count();
        if unread > 0 && (self.saver.is_none() || self.room.world().listing().ended) {
            self.log.to.error(format_args!(
                "the room closes while {unread} of its reads of the store have no answer"
            ));
        }
        let restarting = Close::new(CloseCode::RESTARTING, &close.reason);
        for session in
            sessions.into_iter().filter(|&it| comes_back && self.room.world().resume_key(it).is_some())
        {
            self.peers.close(session, &restarting);
        }
    }

    /// For the sessions of a restored world.
    pub(crate) fn reseat(&mut self, mut seat: impl FnMut(Option<&Hello>) -> Seat) {
        self.peers.reseat(|session| seat(self.room.world().hello(session).ok()));
    }

    /// Returns whether that worked, or there are no saves.
    pub(crate) fn save_now(&mut self, goes_on: bool) -> bool {
        match (&mut self.saver, &mut self.courier) {
            (Some(saver), Some(courier)) => {
                return saver.save_now(self.room.snapshot().persistent(), courier, goes_on);
            }
            (None, Some(courier)) => courier.settle_now(),
            (_, None) => {}
        }
        true
    }

    /// Saves a room that is to tick no more, with its sessions as they are. A last tick would say things that no client
    /// hears. If this fails, the room can go on.
    pub(crate) fn save_to_leave(&mut self, in_transit: bool) -> bool {
        if self.waiting.iter().any(|event| matches!(event, Event::Edit(..))) {
            self.log.to.info("the room is leaving this host, without the edits that wait for its next tick");
        }
        let snapshot = self.room.snapshot();
        let snapshot = if in_transit { snapshot.in_transit() } else { snapshot.persistent() };
        let both = self.saver.as_mut().zip(self.courier.as_mut());
        both.is_some_and(|(saver, courier)| saver.save_now(snapshot, courier, false))
    }

    /// Puts the next tick off, while the host's lease has lapsed. What clients send waits in their connections.
    pub(crate) fn stand_still(&mut self) {
        self.restart_pacer();
        if !std::mem::replace(&mut self.stands_still, true) {
            self.saver.iter_mut().for_each(|saver| saver.is_overdue = true);
            self.tell_status(crate::fleet::cut_off().reason);
        }
    }

    pub(crate) fn go_on(&mut self) {
        if std::mem::take(&mut self.stands_still) {
            self.tell_pause();
        }
    }

    /// The status of a room that its own game has paused stands.
    fn tell_status(&mut self, reason: String) {
        if !self.room.is_paused() {
            let status = Status { paused: !reason.is_empty(), reason }.encode();
            // A new connection must get its welcome first.
            let resumes = self.waiting.iter().filter(|event| matches!(event, Event::Resume(..)));
            let resuming: BTreeSet<_> = resumes.map(Event::session).collect();
            let welcomed = self.room.world().sessions().filter(|session| !resuming.contains(session));
            let playing = welcomed.filter_map(|session| self.peers.route(session));
            playing.for_each(|route| route.transport.send_on(route.connection, Lane::Ordered, &status));
        }
    }

    /// The connections, which outlive the room until their clients have read why it closed.
    pub(crate) fn into_peers(self) -> Peers {
        self.peers
    }

    fn restart_pacer(&mut self) {
        self.pacer = Pacer::new(self.room.dt(), &self.config, self.clock.now());
    }

    fn tick_until_stopped(&mut self, run: Run) {
        while run.goes_on() {
            if self.clock.now() < self.deadline() {
                self.clock.sleep_until(self.deadline());
            } else {
                self.prepare();
                self.next_tick();
            }
        }
    }

    pub(crate) fn deadline(&self) -> Duration {
        self.pacer.deadline()
    }

    /// Gives up the ticks that are due by then, and returns how many that is.
    pub(crate) fn skip_to(&mut self, time: Duration, cause: &str) -> u64 {
        let ticks = self.pacer.skip_to(time);
        self.count_dropped(ticks, cause);
        ticks
    }

    fn count_dropped(&mut self, ticks: u64, cause: &str) {
        if ticks > 0 {
            self.handle.count(|stats| stats.dropped_ticks += ticks);
            self.log.stall(self.clock.now(), ticks, cause);
        }
    }

    /// Moves a swap on. After this, the room knows whether its next tick loads an instance.
    pub(crate) fn prepare(&mut self) {
        self.swapper.before_tick(&mut self.room, &self.handle);
    }

    /// Runs one tick, if one is due.
    pub(crate) fn next_tick(&mut self) -> Option<Ticked> {
        let Due { dt, elapsed, late, dropped_ticks } = self.pacer.next(self.clock.now())?;
        if self.sits_out() {
            return None;
        }
        self.count_dropped(dropped_ticks, "the machine is busy, or a tick takes too long");
        let ticked = self.tick(dt, elapsed, |server, events| {
            server.handle.take_mail(events);
            server.receive(dt, events);
            // A failing game has enough in its queue.
            if let Some(courier) = server.courier.as_mut().filter(|_| !server.room.output().failed) {
                let seat = |hello: &Hello| server.seat_arrival.as_ref().map(|seat| seat(hello));
                courier.receive(events, |hello| server.peers.expect(seat(hello)));
            }
        });
        if self.room.dt() != self.pacer.period {
            self.restart_pacer();
        }
        self.add_to_totals(&ticked);
        if self.pause.is_some() {
            self.tell_pause();
        }
        Some(Ticked { late, dropped_ticks, ..ticked })
    }

    fn receive(&mut self, dt: Duration, events: &mut Vec<Event>) {
        let (world, utc_ms) = (self.room.world(), self.clock.utc_ms());
        let time = world.time().saturating_add(dt).as_secs_f64();
        let clocks = (self.clock.now(), Pong { number: 0, tick: world.tick() + 1, time, utc_ms });
        self.peers.receive(&mut self.room, clocks, &self.config, &mut self.log, events);
    }

    fn tick(
        &mut self,
        dt: Duration,
        frame: Option<Duration>,
        gather: impl FnOnce(&mut Self, &mut Vec<Event>),
    ) -> Ticked {
        let (started, tick) = (self.clock.now(), self.room.world().tick() + 1);
        if self.courier.is_none() {
            let name = self.room.world().room_name().to_owned();
            self.open_own_post(&name, false);
        }
        self.observer.on_tick_start(tick);
        let mut input = TickInput::new(dt, std::mem::take(&mut self.waiting));
        (input.frame, input.utc_ms) = (frame, self.clock.utc_ms());
        gather(self, &mut input.events);
        input.rehearse = matches!(self.swapper, Swapper::Copying(_));
        let input_time = self.clock.now().saturating_sub(started);

        self.room.step(input);
        self.observer.on_updates(self.room.world(), self.room.output());
        let stepped = self.clock.now();
        let written = self.frames.write(&mut self.room, &self.peers);
        let frames_time = self.clock.now().saturating_sub(stepped);
        let output = self.room.output();
        output.closed.iter().for_each(|(session, close)| self.peers.close(*session, close));
        for outgoing in &output.outgoing {
            if let Outgoing::Moved(session, key, close) = outgoing {
                self.peers.remember_move(*session, *key, close.clone());
            }
        }
        self.log.tick(started, output);

        self.handle.count(|stats| {
            stats.ticks += 1;
            stats.traps += output.traps.len() as u64;
            stats.sessions = self.peers.session_count();
            stats.swaps +=
                u64::from(matches!(output.swap, Some(SwapOutcome::Done(_) | SwapOutcome::WentBack(_))));
        });

        self.swapper.after_tick(&mut self.room, &self.handle, &self.account.rehearsals);
        if let Some(courier) = &mut self.courier {
            courier.collect(&self.room);
            match &mut self.saver {
                Some(saver) => saver.after_tick(&self.room, courier, started, &self.config),
                None => courier.settle_if_due(started, self.config.save_write_gap),
            }
        }
        match &mut self.recorder {
            Some(recorder) => recorder.drain(&mut self.room, &self.config),
            None => self.room.stop_recording(),
        }
        self.observer.on_tick_end(tick, self.clock.now().saturating_sub(started));
        Ticked { input_time, frames_time, written, ..Ticked::default() }
    }
}

/// A server on its own thread. Dropping this stops the loop and drops the server.
#[must_use = "dropping it stops the server"]
pub struct Running {
    handle: Handle,
    thread: Option<JoinHandle<Server>>,
}

impl Running {
    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// Waits for the current tick, and gives the server back, to start again or shut down.
    ///
    /// # Panics
    /// With the panic of an observer, a transport or a native game, if one ended the loop.
    pub fn stop(mut self) -> Server {
        let ended = self.join().expect("only `stop` and `drop` take the thread, and both consume it");
        ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn join(&mut self) -> Option<thread::Result<Server>> {
        let thread = self.thread.take()?;
        self.handle.stop();
        let ended = thread.join();
        self.handle.forget_stop();
        Some(ended)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.join();
    }
}
