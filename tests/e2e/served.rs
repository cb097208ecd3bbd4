//! A `tickhost run` that a test talks to.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use tickhost_client::{Client, ClientError, Close, Hello, Options, RoomRequest, Transport};

use crate::support::tickhost;

/// It only ends a test that hangs.
pub const PATIENCE: Duration = Duration::from_secs(600);

pub struct Served {
    pub child: Child,
    pub stdout: BufReader<ChildStdout>,
    said: String,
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
        let (mut stdout, mut said) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        while !said.contains("listening on") {
            if stdout.read_line(&mut said).unwrap() == 0 {
                panic!("it didn't start: {}", std::io::read_to_string(child.stderr.take().unwrap()).unwrap());
            }
        }
        let mut served = Self { child, stdout, said, address: String::new(), log: None };
        served.address = served.said("listening on ").unwrap().trim_start_matches("http://").into();
        served
    }

    /// The rest of a line that it printed as it started.
    pub fn said(&self, prefix: &str) -> Option<String> {
        self.said.lines().find_map(|line| line.strip_prefix(prefix)).map(str::to_owned)
    }

    pub async fn join(&self) -> Client {
        join(&self.address, &RoomRequest::any(), &Hello::new("Player").with_checksums()).await.unwrap()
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

    pub fn ended(&mut self) -> std::process::ExitStatus {
        self.lines().iter().for_each(|line| println!("{line}"));
        self.child.wait().unwrap()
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

/// A client that gets each tick whole, and whose session ends with its connection.
pub async fn join(url: &str, request: &RoomRequest, hello: &Hello) -> Result<Client, ClientError> {
    let mut options = Options::default();
    (options.transport, options.reconnect_for) = (Some(Transport::WebSocket), Duration::ZERO);
    Client::join_with(url, request, hello, &options).await
}

pub async fn end_of(client: &mut Client) -> Close {
    loop {
        match client.next().await {
            Ok(_) => {}
            Err(ClientError::Closed(close)) => return close,
            Err(other) => panic!("{other}"),
        }
    }
}

/// Why a join failed, as `code: reason`.
#[track_caller]
pub fn refusal(joined: Result<Client, ClientError>) -> String {
    match joined {
        Err(ClientError::Closed(close)) => close.to_string(),
        Err(other) => panic!("{other}"),
        Ok(client) => panic!("it joined {}", client.mirror().room()),
    }
}

/// Asks another process until it gives the answer.
#[track_caller]
pub fn eventually<T>(mut ask: impl FnMut() -> Option<T>) -> T {
    let started = std::time::Instant::now();
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(started.elapsed() < PATIENCE / 5, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The status and the body.
pub fn http(method: &str, url: &str, headers: &[(&str, &str)], body: &[u8]) -> (u16, String) {
    let config = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
    let request = headers
        .iter()
        .fold(ureq::http::Request::builder(), |request, (key, value)| request.header(*key, *value));
    let mut response =
        config.build().new_agent().run(request.method(method).uri(url).body(body).unwrap()).unwrap();
    (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
}
