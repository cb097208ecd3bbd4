//! A program that we started, and what Linux says that it uses.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::io::Read;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;

const PATIENCE: Duration = Duration::from_secs(900);
const CHECK_INTERVAL: Duration = Duration::from_millis(10);

/// Killed when dropped. Its output goes to files, so that it never waits for us.
pub struct Process {
    name: String,
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

/// The CPU time of each thread so far, in nanoseconds.
pub struct CpuTimes(HashMap<OsString, u64>);

impl Process {
    pub fn start(command: &mut Command) -> Result<Self> {
        let name = format!("{command:?}");
        let (stdout, stderr) = (NamedTempFile::new()?, NamedTempFile::new()?);
        command.stdin(Stdio::null()).stdout(stdout.reopen()?).stderr(stderr.reopen()?);
        let child = command.spawn().with_context(|| format!("can't start {name}"))?;
        Ok(Self { name, child, stdout, stderr })
    }

    /// Waits for a whole line of output that starts with `prefix`, and returns the rest of it.
    pub fn wait_for_line(&mut self, prefix: &str) -> Result<String> {
        let mut files = [(self.stdout.reopen()?, Vec::new()), (self.stderr.reopen()?, Vec::new())];
        let started = Instant::now();
        while started.elapsed() < PATIENCE {
            let ended = self.child.try_wait()?;
            for (file, unread) in &mut files {
                file.read_to_end(unread)?;
                let whole = unread.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
                let lines = String::from_utf8_lossy(unread.drain(..whole).as_slice()).into_owned();
                if let Some(rest) = lines.lines().find_map(|line| line.strip_prefix(prefix)) {
                    return Ok(rest.to_owned());
                }
            }
            if let Some(status) = ended {
                bail!("{} ended with {status}:\n{}", self.name, self.last_words());
            }
            std::thread::sleep(CHECK_INTERVAL);
        }
        bail!("{} didn't print {prefix:?} within {PATIENCE:?}:\n{}", self.name, self.last_words())
    }

    /// The end of what it wrote to stderr.
    pub fn last_words(&self) -> String {
        let text = fs::read_to_string(&self.stderr).unwrap_or_default();
        let lines: Vec<_> = text.lines().collect();
        lines[lines.len().saturating_sub(15)..].join("\n")
    }

    /// From `schedstat`, since `stat` counts in steps of 10 ms, which is a tenth of the smallest run.
    pub fn cpu_times(&self) -> Result<CpuTimes> {
        let mut times = HashMap::new();
        let tasks = format!("/proc/{}/task", self.child.id());
        for thread in fs::read_dir(&tasks).with_context(|| format!("can't read {tasks}; this needs Linux"))? {
            let thread = thread?;
            // A thread can end meanwhile.
            let Ok(text) = fs::read_to_string(thread.path().join("schedstat")) else { continue };
            times.insert(thread.file_name(), text.split(' ').next().unwrap_or_default().parse()?);
        }
        ensure!(!times.is_empty(), "{tasks} has no schedstat; this needs a kernel with CONFIG_SCHED_INFO");
        Ok(CpuTimes(times))
    }

    pub fn terminate(&self) -> Result<()> {
        Ok(rustix::process::kill_process(
            rustix::process::Pid::from_child(&self.child),
            rustix::process::Signal::TERM,
        )?)
    }

    pub fn resident_mib(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let kib = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"));
        let kib = kib.with_context(|| format!("{} has ended:\n{}", self.name, self.last_words()))?;
        Ok(kib.trim().parse::<f64>()? / 1024.0)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Either fails only if it has already gone.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl CpuTimes {
    /// User and system time since `earlier`, of the threads that still run.
    pub fn since(&self, earlier: &Self) -> Duration {
        let spent =
            |(thread, now): (&OsString, &u64)| now.saturating_sub(*earlier.0.get(thread).unwrap_or(&0));
        Duration::from_nanos(self.0.iter().map(spent).sum())
    }
}
