//! A PostgreSQL server of our own, on loopback.

use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

/// PostgreSQL won't run as root.
const NOBODY: u32 = 65534;

pub struct Postgres {
    pub server: Child,
    pub port: u16,
    folder: TempDir,
    settings: Vec<String>,
}

/// Debian keeps them off the path.
fn program(name: &str) -> Command {
    let on_path = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect::<Vec<_>>();
    let debian = std::fs::read_dir("/usr/lib/postgresql")
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| it.path().join("bin"));
    let folder = debian.chain(on_path).find(|folder| folder.join("initdb").is_file());
    let mut command =
        Command::new(folder.expect("PostgreSQL is missing; scripts/test installs it").join(name));
    if rustix::process::geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command.current_dir("/").env_clear();
    command
}

fn give_away(path: &Path) {
    if rustix::process::geteuid().is_root() {
        std::os::unix::fs::chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
    }
}

impl Postgres {
    /// `settings` are like `fsync=off`.
    pub fn start(settings: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        give_away(folder.path());
        let flags = ["--auth=trust", "--username=tickhost", "--encoding=UTF8", "--no-locale", "--no-sync"];
        let made = program("initdb").args(flags).arg(folder.path()).output().unwrap();
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
        let settings: Vec<_> = settings.iter().map(|setting| format!("--{setting}")).collect();
        // Below the ports that the system hands out, so that nobody takes it during a restart.
        let seed = folder
            .path()
            .to_str()
            .unwrap()
            .bytes()
            .fold(0, |sum, byte| (sum * 31 + u32::from(byte)) % 12_000);
        let ports =
            (20_000 + seed as u16..).filter(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok()).take(5);
        let started =
            ports.into_iter().find_map(|port| Some((launch(folder.path(), port, &settings)?, port)));
        let (server, port) = started.expect("PostgreSQL didn't start");
        Self { server, port, folder, settings }
    }

    /// For tests, which never cut the power.
    pub fn quick() -> Self {
        Self::start(&["fsync=off", "shared_buffers=16MB"])
    }

    pub fn url(&self) -> String {
        format!("postgres://tickhost@127.0.0.1:{}/postgres", self.port)
    }

    /// A row on each line, with `|` between its columns.
    #[track_caller]
    pub fn sql(&self, sql: &str) -> String {
        let output = self.psql().args(["-c", sql]).output().unwrap();
        assert!(output.status.success(), "{sql}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim_end().into()
    }

    pub fn psql(&self) -> Command {
        let mut psql = program("psql");
        psql.args(["--no-psqlrc", "--no-align", "--tuples-only", "--quiet", &self.url()]);
        psql
    }

    /// A private file in its folder.
    pub fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        std::fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o600)).unwrap();
        give_away(&path);
        path
    }

    /// With no checkpoint and no goodbye, as in a crash.
    pub fn stop(&mut self) {
        if self.server.try_wait().unwrap().is_none() {
            kill_process(Pid::from_child(&self.server), Signal::QUIT).unwrap();
            self.server.wait().unwrap();
        }
    }

    pub fn start_again(&mut self) {
        self.server =
            launch(self.folder.path(), self.port, &self.settings).expect("PostgreSQL didn't start again");
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.stop();
    }
}

/// None if it ended before it was ready.
fn launch(folder: &Path, port: u16, settings: &[String]) -> Option<Child> {
    let mut command = program("postgres");
    command.arg("-D").arg(folder).args(["-h", "127.0.0.1", "-k", "", "-p", &port.to_string()]).args(settings);
    let mut server = command.stderr(Stdio::null()).spawn().unwrap();
    while server.try_wait().unwrap().is_none() {
        let state = std::fs::read_to_string(folder.join("postmaster.pid")).unwrap_or_default();
        if state.starts_with(&format!("{}\n", server.id())) && state.contains("\nready") {
            return Some(server);
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    None
}
