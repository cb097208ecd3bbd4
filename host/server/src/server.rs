//! The tick loop.

use std::io::{self, Write};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tickhost_net::Transport;
use tickhost_room::{Event, Room, SwapOutcome, TickInput, TickOutput, World};
use tickhost_wire::{Close, CloseCode};

use crate::frames::FrameWriter;
use crate::handle::{Owner, Run};
use crate::log::Log;
use crate::pacer::Pacer;
use crate::peers::Peers;
use crate::recorder::Recorder;
use crate::saver::Saver;
use crate::swapper::Swapper;
use crate::{Clock, Handle, RealClock, Saves, ServerConfig, log_line};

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
    recorder: Option<Recorder>,
    _owner: Owner,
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
        room.output().logs.iter().for_each(log_line);
        let (clock, handle) = (RealClock::default(), Handle::new(config.max_mailbox_bytes));
        Self {
            pacer: Pacer::new(room.dt(), &config, clock.now()),
            peers: Peers::new(room.world().next_ids().session),
            _owner: Owner(handle.clone()),
            handle,
            room,
            config,
            clock: Box::new(clock),
            observer: Box::new(()),
            frames: FrameWriter::default(),
            log: Log::default(),
            swapper: Swapper::Idle,
            saver: None,
            recorder: None,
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
        self.saver = Some(Saver::start(saves, &self.room, self.clock.now(), &self.config, self.handle()));
        self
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
        self.wake_up(|| true);
        self.pacer.deadline()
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

    /// Ends every session in one last tick, so that `on-disconnect` runs, and tells the clients why.
    /// The last save and the recording are on disk when this returns.
    pub fn shut_down(mut self, reason: &str) -> Room {
        let close = Close::new(CloseCode::SHUTDOWN, reason);
        let sessions = self.peers.sessions();
        self.swapper = Swapper::Idle;
        drop(self.handle.take_swap());
        if !sessions.is_empty() {
            let dt = self.room.dt();
            self.tick(dt, Some(dt), |server, events| {
                server.handle.take_mail(events);
                events.extend(sessions.into_iter().map(|session| Event::Disconnect(session, close.clone())));
            });
        }
        if let Some(saver) = self.saver.take() {
            saver.finish(&self.room);
        }
        self.peers.finish(&close, self.config.shutdown_grace);
        self.room
    }

    fn restart_pacer(&mut self) {
        self.pacer = Pacer::new(self.room.dt(), &self.config, self.clock.now());
    }

    fn tick_until_stopped(&mut self, run: Run) {
        while run.goes_on() {
            if self.clock.now() < self.pacer.deadline() {
                self.clock.sleep_until(self.pacer.deadline());
            } else {
                self.wake_up(|| run.goes_on());
            }
        }
    }

    fn wake_up(&mut self, goes_on: impl Fn() -> bool) {
        let now = self.clock.now();
        let Some(wake_up) = self.pacer.wake_up(now) else { return };
        if wake_up.dropped_ticks > 0 {
            self.handle.count(|stats| stats.dropped_ticks += wake_up.dropped_ticks);
            self.log.stall(now, wake_up.dropped_ticks);
        }
        let period = self.room.dt();
        for index in (0..wake_up.ticks).take_while(|&index| index == 0 || goes_on()) {
            self.tick(wake_up.dt, (index == 0).then_some(wake_up.elapsed), |server, events| {
                server.handle.take_mail(events);
                server.peers.receive(server.clock.now(), &server.config, &mut server.log, events);
            });
            if self.room.dt() != period {
                return self.restart_pacer();
            }
        }
    }

    fn tick(
        &mut self,
        dt: Duration,
        frame: Option<Duration>,
        gather: impl FnOnce(&mut Self, &mut Vec<Event>),
    ) {
        let (started, tick) = (self.clock.now(), self.room.world().tick() + 1);
        self.observer.on_tick_start(tick);
        let mut input = TickInput::new(dt, Vec::new());
        (input.frame, input.utc_ms) = (frame, self.clock.utc_ms());
        gather(self, &mut input.events);
        input.rehearse = self.swapper.before_tick(&mut self.room, &self.handle);

        self.room.step(input);
        self.observer.on_updates(self.room.world(), self.room.output());
        self.frames.write(&mut self.room, &self.peers);
        let output = self.room.output();
        output.closed.iter().for_each(|(session, close)| self.peers.close(*session, close));
        self.log.tick(started, output);

        self.handle.count(|stats| {
            stats.ticks += 1;
            stats.traps += output.traps.len() as u64;
            stats.sessions = self.peers.session_count();
            stats.swaps +=
                u64::from(matches!(output.swap, Some(SwapOutcome::Done(_) | SwapOutcome::WentBack(_))));
        });

        self.swapper.after_tick(&mut self.room);
        self.saver.iter_mut().for_each(|saver| saver.after_tick(&self.room, started, &self.config));
        match &mut self.recorder {
            Some(recorder) => recorder.drain(&mut self.room, &self.config),
            None => self.room.stop_recording(),
        }
        self.observer.on_tick_end(tick, self.clock.now().saturating_sub(started));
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
