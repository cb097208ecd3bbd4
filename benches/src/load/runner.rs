//! One run: a server, its bots, and what the server used meanwhile.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::workloads::Workload;
use crate::process::Process;
use crate::project::Project;

/// We stop measuring this long before the bots leave, since leaving costs the server CPU.
const MARGIN: Duration = Duration::from_millis(200);

pub struct Runner {
    pub tickhost: PathBuf,
    pub game: PathBuf,
    pub node: PathBuf,
    pub window: Duration,
}

/// What bots print.
#[derive(Debug, Default, Deserialize)]
pub struct Counts {
    pub clients: f64,
    pub ticks: f64,
    pub bytes: f64,
    pub updates: f64,
    pub disconnects: u64,
    pub mismatches: Option<u64>,
    pub missed_ticks: u64,
    pub seconds: f64,
}

#[derive(Default)]
pub struct Sample {
    pub counts: Counts,
    /// The server's CPU time over the wall time.
    pub cores: f64,
    pub resident_mib: f64,
}

impl Runner {
    /// For runs of this many seconds. It builds what the project doesn't name.
    pub fn new(project: &Project, seconds: u64) -> Result<Self> {
        let (tickhost, game) = (project.tickhost()?, project.game()?);
        Ok(Self { tickhost, game, node: "node".into(), window: Duration::from_secs(seconds) })
    }

    pub fn ours(&self, workload: &Workload) -> Result<Sample> {
        self.ours_with(workload, &[])
    }

    /// `flags` are for the bots.
    pub fn ours_with(&self, workload: &Workload, flags: &[&str]) -> Result<Sample> {
        let mut bots = self.bots();
        bots.args(flags);
        self.measure(&mut self.server(workload), bots, workload)
    }

    pub fn floor(&self, workload: &Workload, frame_bytes: f64) -> Result<Sample> {
        let mut floor = Command::new(std::env::current_exe()?);
        floor.args([
            "floor",
            &format!("--clients={}", workload.clients),
            &format!("--frame-bytes={frame_bytes:.0}"),
        ]);
        self.measure(floor.args(workload.input.then_some("--input")), self.bots(), workload)
    }

    pub fn colyseus(&self, workload: &Workload, folder: &std::path::Path) -> Result<Sample> {
        let [mut server, bots] = ["server.js", "bots.js"].map(|script| {
            let mut node = Command::new(&self.node);
            node.arg(folder.join(script)).env("NODE_ENV", "production");
            node
        });
        self.measure(
            server.arg(workload.clients.to_string()).args(workload.settings.split(' ')),
            bots,
            workload,
        )
    }

    /// Runs the whole workload, with `verifiers` of its clients checking their mirrors.
    pub fn verify(&self, workload: &Workload, verifiers: usize) -> Result<()> {
        let (_server, url) = listen(&mut self.server(workload))?;
        let others = workload.clients - verifiers;
        let day = Duration::from_secs(24 * 3600);
        let _others = (others > 0).then(|| join(self.bots(), &url, workload, others, day)).transpose()?;
        let mut bots = self.bots();
        bots.arg("--verify");
        let counts = counts(&mut join(bots, &url, workload, verifiers, self.window)?)?;
        ensure!(counts.mismatches == Some(0) && counts.is_complete(), "the verifying bots report {counts:?}");
        Ok(())
    }

    fn server(&self, workload: &Workload) -> Command {
        let mut command = Command::new(&self.tickhost);
        command.arg("run").arg(&self.game).args(["--addr", "127.0.0.1:0"]);
        command.args(workload.settings.split(' ').flat_map(|setting| ["--set", setting]));
        command
    }

    pub fn bots(&self) -> Command {
        let mut command = Command::new(&self.tickhost);
        command.arg("bots");
        command
    }

    fn measure(&self, server: &mut Command, bots: Command, workload: &Workload) -> Result<Sample> {
        let (server, url) = listen(server)?;
        self.measure_running(&server, &url, bots, workload)
    }

    pub fn measure_running(
        &self,
        server: &Process,
        url: &str,
        bots: Command,
        workload: &Workload,
    ) -> Result<Sample> {
        let logged = || format!("the run failed; the server's log ends with:\n{}", server.last_words());
        let mut bots =
            join(bots, url, workload, workload.clients, self.window + MARGIN).with_context(logged)?;
        let (before, started) = (server.cpu_times()?, Instant::now());
        std::thread::sleep(self.window);
        let cores = server.cpu_times()?.since(&before).div_duration_f64(started.elapsed());
        let resident_mib = server.resident_mib()?;
        Ok(Sample { counts: counts(&mut bots).with_context(logged)?, cores, resident_mib })
    }
}

pub fn listen(server: &mut Command) -> Result<(Process, String)> {
    let mut server = Process::start(server)?;
    let url = server.wait_for_line("listening on ")?;
    Ok((server, url))
}

pub fn join(
    mut bots: Command,
    url: &str,
    workload: &Workload,
    clients: usize,
    time: Duration,
) -> Result<Process> {
    bots.args([url, "--json", &format!("--clients={clients}"), &format!("--seconds={}", time.as_secs_f64())]);
    let mut bots = Process::start(bots.args(workload.input.then_some("--send=Steer")))?;
    bots.wait_for_line(&format!("all {clients} joined"))?;
    Ok(bots)
}

pub fn counts(bots: &mut Process) -> Result<Counts> {
    let json = format!("{{{}", bots.wait_for_line("{")?);
    serde_json::from_str(&json).with_context(|| format!("the bots printed {json}"))
}

impl Counts {
    /// Whether every client got every tick. A run counts only then.
    pub fn is_complete(&self) -> bool {
        self.disconnects == 0 && self.missed_ticks == 0 && self.ticks > 0.0
    }
}

impl Sample {
    /// Ticks a second.
    pub fn rate(&self) -> f64 {
        self.counts.ticks / self.counts.seconds
    }

    pub fn cpu_ms_per_tick(&self) -> f64 {
        self.cores * 1000.0 / self.rate()
    }

    pub fn bytes_per_update(&self) -> f64 {
        self.counts.bytes / self.counts.updates
    }

    pub fn frame_bytes(&self) -> f64 {
        self.counts.bytes / (self.counts.ticks * self.counts.clients).max(1.0)
    }
}
