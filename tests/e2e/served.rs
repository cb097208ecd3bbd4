//! A `tickhost run` that a test talks to.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use tickhost_client::{Client, Hello};

use crate::support::tickhost;

/// It only ends a test that hangs.
const PATIENCE: Duration = Duration::from_secs(600);

pub struct Served {
    pub child: Child,
    pub stdout: BufReader<ChildStdout>,
    pub address: String,
    log: Option<Receiver<String>>,
}

pub fn run(game: &Path, flags: &str) -> Command {
    let mut command = tickhost();
    command.arg("run").arg(game).arg("--addr=127.0.0.1:0").args(flags.split_whitespace());
    command
}

impl Served {
    /// Nobody reads its log before [`Served::logs`]. A loaded machine must not time a client out.
    pub fn start(mut command: Command) -> Self {
        command.args(["--limit=hello_timeout=5min", "--limit=idle_timeout=5min"]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stdout, mut line) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        stdout.read_line(&mut line).unwrap();
        let Some(address) = line.trim_end().strip_prefix("listening on http://") else {
            panic!("it didn't start: {}", std::io::read_to_string(child.stderr.take().unwrap()).unwrap());
        };
        Self { child, stdout, address: address.into(), log: None }
    }

    pub async fn join(&self) -> Client {
        Client::connect(&self.address, &Hello::new("Player").with_checksums()).await.unwrap()
    }

    /// Waits for a line with `words`, and returns the log from the last call up to that line.
    #[track_caller]
    pub fn logs(&mut self, words: &str) -> String {
        let (lines, mut text) = (self.lines(), String::new());
        while let Ok(line) = lines.recv_timeout(PATIENCE) {
            text += &format!("{line}\n");
            if line.contains(words) {
                return text;
            }
        }
        panic!("expected {words:?} in:\n{text}");
    }

    fn lines(&mut self) -> &Receiver<String> {
        self.log.get_or_insert_with(|| {
            let ((sender, lines), stderr) = (channel(), BufReader::new(self.child.stderr.take().unwrap()));
            std::thread::spawn(move || {
                stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
            });
            lines
        })
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Returns whether it ended well, and the rest of its log.
    pub fn end(mut self, signal: Signal) -> (bool, String) {
        self.signal(signal);
        let log = self.lines().iter().map(|line| line + "\n").collect();
        (self.child.wait().unwrap().success(), log)
    }

    pub fn stop(self) {
        let (succeeded, log) = self.end(Signal::TERM);
        assert!(succeeded, "{log}");
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
