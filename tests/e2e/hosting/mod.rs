//! `tickhost serve`, with the admin API and the commands over it.

mod access;
mod bad_input;
mod isolation;
mod life;
mod mods;
mod outside;

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value as Json, json};
use tempfile::TempDir;
use tickhost_client::{Client, ClientError, Hello};

use crate::served::{Served, eventually, http};
use crate::support::tickhost;

/// A test build on a loaded machine must pass no limit on time but those that a test sets.
const PATIENT: &str = "--limit=tick_budget=10s --limit=mod_tick_budget=10s --limit=tick_budget_percent=100000 --limit=load_budget=1min \
    --limit=room_cpu_per_second=1min --limit=tenant_cpu_per_second=1min --limit=compile_budget=10min";

struct Hosted {
    served: Served,
    admin: String,
    operator: String,
    folder: TempDir,
}

fn serve(folder: &TempDir, flags: &str) -> Command {
    let mut command = tickhost();
    command.current_dir(folder).args(["serve", "--addr=127.0.0.1:0", "--admin-addr=127.0.0.1:0"]);
    command.args(PATIENT.split_whitespace().chain(flags.split_whitespace()));
    command
}

impl Hosted {
    fn start(flags: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let served = Served::start(serve(&folder, flags));
        let [admin, operator] =
            ["admin API on ", "operator token: "].map(|prefix| served.said(prefix).unwrap());
        Self { served, admin, operator, folder }
    }

    fn restart(self) -> Self {
        self.served.signal(rustix::process::Signal::TERM);
        self.start_again()
    }

    /// Waits for the server to end. Unless it was killed, it must end well.
    fn start_again(mut self) -> Self {
        let status = self.served.ended();
        assert!(status.code().is_none_or(|code| code == 0), "{status}");
        let served = Served::start(serve(&self.folder, ""));
        assert_eq!(served.said("operator token"), None);
        Self { admin: served.said("admin API on ").unwrap(), served, ..self }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A command of the operator's.
    fn command(&self, words: &str) -> Command {
        let mut command = tickhost();
        command
            .current_dir(&self.folder)
            .env("TICKHOST_SERVER", &self.admin)
            .env("TICKHOST_TOKEN", &self.operator);
        command.args(words.split_whitespace());
        command
    }

    /// `route` is like `GET /v1/tenants`.
    fn ask(&self, token: &str, route: &str, body: &[u8]) -> (u16, String) {
        let ((method, path), header) = (route.split_once(' ').unwrap(), format!("Bearer {token}"));
        let headers = [("authorization", header.as_str())];
        http(method, &format!("{}{path}", self.admin), &headers[usize::from(token.is_empty())..], body)
    }

    /// A request of the operator's that must succeed. `route` starts after `/v1/tenants`.
    #[track_caller]
    fn call(&self, method: &str, route: &str, body: Json) -> Json {
        let (status, text) =
            self.ask(&self.operator, &format!("{method} /v1/tenants{route}"), body.to_string().as_bytes());
        assert_eq!(status, 200, "{method} {route}: {text}");
        serde_json::from_str(&text).unwrap()
    }

    fn get(&self, route: &str) -> Json {
        self.call("GET", route, json!({}))
    }

    fn upload(&self, tenant: &str, bytes: &[u8]) -> (u16, String) {
        self.ask(&self.operator, &format!("POST /v1/tenants/{tenant}/games/game/versions"), bytes)
    }

    /// Creates a tenant whose game `game` is deployed.
    fn tenant(&self, name: &str, limits: Json, wasm: &[u8]) {
        self.call("POST", "", json!({"name": name, "limits": limits}));
        assert_eq!(self.upload(name, wasm), (200, r#"{"version":1}"#.into()));
        self.call("POST", &format!("/{name}/games/game/deploy"), json!({}));
    }

    fn token(&self, body: Json) -> Json {
        let (status, text) = self.ask(&self.operator, "POST /v1/tokens", body.to_string().as_bytes());
        assert_eq!(status, 200, "{text}");
        serde_json::from_str(&text).unwrap()
    }

    /// `place` is like `TENANT/GAME/ws/ROOM`.
    async fn join(&self, place: &str) -> Result<Client, ClientError> {
        crate::served::join(
            &format!("ws://{}/{place}", self.served.address),
            &tickhost_client::RoomRequest::any(),
            &Hello::new("Player").with_checksums(),
        )
        .await
    }

    fn page(&self, path: &str) -> (u16, String) {
        http("GET", &format!("http://{}/{path}", self.served.address), &[], &[])
    }

    /// Waits for a line with `words` in a tenant's log, and returns it.
    #[track_caller]
    fn logged(&self, tenant: &str, words: &str) -> Json {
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

/// A tar whose names nothing has checked.
fn tar(entries: &[(&str, tar::EntryType, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, sort, content) in entries {
        let mut header = tar::Header::new_old();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(*sort);
        header.set_size(content.len() as u64);
        header.set_cksum();
        archive.append(&header, *content).unwrap();
    }
    archive.into_inner().unwrap()
}
