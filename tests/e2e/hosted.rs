//! A `tickhost serve` that a test talks to. With `TEST_STORE=postgres` it is a fleet of one.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value as Json, json};
use tempfile::TempDir;
use tickhost_client::{Client, ClientError, Hello};

use crate::postgres::Postgres;
use crate::served::{Served, eventually, http};
use crate::support::tickhost;

/// A test build on a loaded machine must pass no limit on time but those that a test sets.
const PATIENT: &str = "--limit=tick_budget=10s --limit=mod_tick_budget=10s --limit=tick_budget_percent=100000 --limit=load_budget=1min \
    --limit=room_cpu_per_second=1min --limit=tenant_cpu_per_second=1min --limit=compile_budget=10min";

pub struct Hosted {
    pub served: Served,
    pub admin: String,
    pub operator: String,
    pub folder: TempDir,
    pub database: Option<Postgres>,
}

pub fn serve(folder: &TempDir, flags: &str) -> Command {
    let mut command = tickhost();
    command.current_dir(folder).args(["serve", "--admin-addr=127.0.0.1:0"]);
    command.args((!flags.contains("--addr=")).then_some("--addr=127.0.0.1:0"));
    command.args(PATIENT.split_whitespace().chain(flags.split_whitespace()));
    command
}

pub fn chosen_database() -> Option<Postgres> {
    std::env::var("TEST_STORE").is_ok_and(|store| store == "postgres").then(Postgres::quick)
}

/// The lease is short, since a server that was killed keeps its rooms for that long.
fn flags_for(database: &Option<Postgres>) -> String {
    database.iter().map(|database| format!("--database={} --lease=5s ", database.url())).collect()
}

impl Hosted {
    pub fn start(flags: &str) -> Self {
        let database = chosen_database();
        let hosted = Self::launch(None, |folder| serve(folder, &(flags_for(&database) + flags)));
        Self { database, ..hosted }
    }

    /// The server that is first on its store prints the operator's token.
    pub fn launch(operator: Option<&str>, command: impl FnOnce(&TempDir) -> Command) -> Self {
        let folder = TempDir::new().unwrap();
        let served = Served::start(command(&folder));
        let operator = operator.map(str::to_owned).or(served.said("operator token: ")).unwrap();
        Self { admin: served.said("admin API on ").unwrap(), served, operator, folder, database: None }
    }

    /// What `export` and its kin take.
    pub fn store(&self) -> String {
        self.database.as_ref().map_or("tickhost-data".into(), Postgres::url)
    }

    pub fn restart(self) -> Self {
        self.served.signal(rustix::process::Signal::TERM);
        self.start_again()
    }

    /// Waits for the server to end. Unless it was killed, it must end well.
    pub fn start_again(mut self) -> Self {
        let status = self.served.ended();
        assert!(status.code().is_none_or(|code| code == 0), "{status}");
        let served = Served::start(serve(&self.folder, &flags_for(&self.database)));
        assert_eq!(served.said("operator token"), None);
        Self { admin: served.said("admin API on ").unwrap(), served, ..self }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A command of the operator's.
    pub fn command(&self, words: &str) -> Command {
        let mut command = tickhost();
        command
            .current_dir(&self.folder)
            .env("TICKHOST_SERVER", &self.admin)
            .env("TICKHOST_TOKEN", &self.operator);
        command.args(words.split_whitespace());
        command
    }

    /// `route` is like `GET /v1/tenants`.
    pub fn ask(&self, token: &str, route: &str, body: &[u8]) -> (u16, String) {
        let ((method, path), header) = (route.split_once(' ').unwrap(), format!("Bearer {token}"));
        let headers = [("authorization", header.as_str())];
        http(method, &format!("{}{path}", self.admin), &headers[usize::from(token.is_empty())..], body)
    }

    /// A request of the operator's that must succeed. `route` starts after `/v1/tenants`.
    #[track_caller]
    pub fn call(&self, method: &str, route: &str, body: Json) -> Json {
        let (status, text) =
            self.ask(&self.operator, &format!("{method} /v1/tenants{route}"), body.to_string().as_bytes());
        assert_eq!(status, 200, "{method} {route}: {text}");
        serde_json::from_str(&text).unwrap()
    }

    pub fn get(&self, route: &str) -> Json {
        self.call("GET", route, json!({}))
    }

    pub fn upload(&self, tenant: &str, bytes: &[u8]) -> (u16, String) {
        self.ask(&self.operator, &format!("POST /v1/tenants/{tenant}/games/game/versions"), bytes)
    }

    /// Creates a tenant whose game `game` is deployed.
    pub fn tenant(&self, name: &str, limits: Json, wasm: &[u8]) {
        self.call("POST", "", json!({"name": name, "limits": limits}));
        assert_eq!(self.upload(name, wasm), (200, r#"{"version":1}"#.into()));
        self.call("POST", &format!("/{name}/games/game/deploy"), json!({}));
    }

    pub fn token(&self, body: Json) -> Json {
        let (status, text) = self.ask(&self.operator, "POST /v1/tokens", body.to_string().as_bytes());
        assert_eq!(status, 200, "{text}");
        serde_json::from_str(&text).unwrap()
    }

    /// `place` is like `TENANT/GAME/ws/ROOM`.
    pub async fn join(&self, place: &str) -> Result<Client, ClientError> {
        crate::served::join(
            &format!("ws://{}/{place}", self.served.address),
            &tickhost_client::RoomRequest::any(),
            &Hello::new("Player").with_checksums(),
        )
        .await
    }

    pub fn page(&self, path: &str) -> (u16, String) {
        http("GET", &format!("http://{}/{path}", self.served.address), &[], &[])
    }

    /// Waits for a line with `words` in a tenant's log, and returns it.
    #[track_caller]
    pub fn logged(&self, tenant: &str, words: &str) -> Json {
        let find = |log: Json| {
            log["lines"]
                .as_array()?
                .iter()
                .find(|line| line["text"].as_str().unwrap().contains(words))
                .cloned()
        };
        println!("waiting for {tenant} to log {words:?}");
        eventually(|| find(self.get(&format!("/{tenant}/logs"))))
    }
}
