//! Swarm and its 500 bots, on a server in this process, where each tick can be timed.

use std::path::PathBuf;
use std::process::Command;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use anyhow::{Result, ensure};
use rustix::time::{ClockId, clock_gettime};
use tickhost::net::{self, NetConfig};
use tickhost::{Handle, Module, Observer, Room, RoomConfig, Running, Server, ServerConfig};
use tokio::runtime::Runtime;

use crate::load::runner::{counts, join};
use crate::load::workloads::{SWARM, Workload};
use crate::process::Process;

const VERIFIERS: usize = 50;

pub struct Setup {
    pub tickhost: PathBuf,
    pub module: Module,
}

pub struct Stage {
    running: Running,
    crowds: Vec<Process>,
    times: Receiver<(u64, f64)>,
    _runtime: Runtime,
}

struct Stopwatch(Sender<(u64, f64)>);

impl Observer for Stopwatch {
    fn on_tick_end(&mut self, tick: u64, wall_time: Duration) {
        _ = self.0.send((tick, wall_time.as_secs_f64() * 1000.0));
    }
}

impl Stage {
    /// The bots stay for `window`, and each steers in every tick. The room records if `extra` gives it a file.
    pub fn start(
        setup: &Setup,
        window: Duration,
        verify: bool,
        extra: impl FnOnce(Server) -> Result<Server>,
    ) -> Result<Self> {
        let (mut room, mut server, net) =
            (RoomConfig::default(), ServerConfig::default(), NetConfig::default());
        let settings = SWARM.settings.split(' ').filter_map(|setting| setting.split_once('='));
        room.settings = settings.map(|(key, value)| (key.into(), value.into())).collect();
        (room.record, server.save_interval) = (true, Duration::from_secs(1));
        let (transport, acceptor) = net::transport(&net)?;
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let listener = runtime.block_on(net::bind("127.0.0.1:0"))?;
        let url = listener.local_addr()?.to_string();
        runtime.spawn(net::serve(listener, net::router(&net, &acceptor), &net, std::future::pending()));

        let (sender, times) = channel();
        let server = Server::new(Room::new(setup.module.game(), room)?, server);
        let running = extra(server.with_transport(transport).with_observer(Stopwatch(sender)))?.start()?;
        let verifiers = if verify { VERIFIERS } else { 0 };
        let mut crowds = Vec::new();
        for (clients, flag) in [(verifiers, Some("--verify")), (SWARM.clients - verifiers, None)] {
            let mut bots = Command::new(&setup.tickhost);
            bots.arg("bots").args(flag);
            let workload = Workload { input: true, ..SWARM };
            crowds.extend((clients > 0).then(|| join(bots, &url, &workload, clients, window)).transpose()?);
        }
        times.try_iter().for_each(drop);
        Ok(Self { running, crowds, times, _runtime: runtime })
    }

    pub fn handle(&self) -> Handle {
        self.running.handle()
    }

    /// Of the whole process, so that the threads for saves and recordings count.
    pub fn cpu_ms_per_tick(&self, window: Duration) -> f64 {
        let look = || {
            let cpu = Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).unwrap_or_default();
            (cpu, self.handle().stats().ticks)
        };
        let before = look();
        std::thread::sleep(window);
        let after = look();
        (after.0 - before.0).as_secs_f64() * 1000.0 / (after.1 - before.1) as f64
    }

    /// Checks that every client got every tick, and gives the wall time of each tick up to this call.
    pub fn finish(mut self) -> Result<Vec<(u64, f64)>> {
        let times = self.times.try_iter().collect();
        for crowd in &mut self.crowds {
            let counts = counts(crowd)?;
            ensure!(
                counts.is_complete() && counts.mismatches.unwrap_or(0) == 0,
                "the bots report {counts:?}"
            );
        }
        let stats = self.handle().stats();
        ensure!(stats.dropped_ticks + stats.traps + stats.failed_saves == 0, "the server reports {stats:?}");
        Ok(times)
    }
}
