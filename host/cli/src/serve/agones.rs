//! Agones' sidecar, over its REST interface.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value as Json, json};
use tickhost::Hosting;
use ureq::http::Request;

const PORT: &str = "AGONES_SDK_HTTP_PORT";
/// The sidecar may start after us, and learns the pod's address later still.
const START_PATIENCE: Duration = Duration::from_secs(60);
const PERIOD: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Agones {
    agent: ureq::Agent,
    port: u16,
}

/// Where the cluster exposes this server.
pub struct Place {
    address: String,
    port: u64,
}

impl Place {
    pub fn fill_in(&self, url: &str) -> String {
        let address =
            if self.address.contains(':') { format!("[{}]", self.address) } else { self.address.clone() };
        url.replace("{address}", &address).replace("{port}", &self.port.to_string())
    }
}

impl Agones {
    /// None outside Agones.
    pub fn of_environment() -> Result<Option<Self>> {
        let Some(port) = std::env::var_os(PORT) else { return Ok(None) };
        let port = port
            .to_str()
            .and_then(|port| port.parse().ok())
            .with_context(|| format!("{PORT} isn't a port"))?;
        let config = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        Ok(Some(Self { agent: config.timeout_global(Some(PERIOD)).build().into(), port }))
    }

    pub fn place(&self) -> Result<Place> {
        let ask = || -> Result<Place> {
            let status = &self.call("GET", "/gameserver", None)?["status"];
            let address = status["address"].as_str().filter(|address| !address.is_empty());
            let both = address
                .zip(status["ports"][0]["port"].as_u64())
                .context("the game server has no address and port")?;
            Ok(Place { address: both.0.into(), port: both.1 })
        };
        let started = Instant::now();
        loop {
            match ask() {
                Err(_) if started.elapsed() < START_PATIENCE => std::thread::sleep(PERIOD / 10),
                outcome => return outcome.context("Agones' sidecar didn't say where this server is"),
            }
        }
    }

    /// For as long as the process lives. A server whose ticks are stuck falls silent, and Agones replaces it.
    pub fn keep_informed(&self, hosting: &Hosting, capacity: Option<usize>) -> Result<()> {
        let (agones, hosting) = (self.clone(), hosting.clone());
        let (mut is_ready, mut counted, mut complaints) = (false, None, [false; 3]);
        let mut report = move || {
            let mut call = |which: usize, method, path, body| {
                let outcome = agones.call(method, path, Some(body));
                if let (Err(error), false) =
                    (&outcome, std::mem::replace(&mut complaints[which], outcome.is_err()))
                {
                    tracing::warn!("Agones: {error:#}");
                }
                outcome.is_ok()
            };
            is_ready = is_ready || call(0, "POST", "/ready", json!({}));
            _ = hosting.is_healthy() && call(1, "POST", "/health", json!({}));
            // Its JSON has 64-bit numbers as text.
            let (count, most) = (hosting.running_rooms(), capacity.map(|capacity| capacity.to_string()));
            let counter = json!({"count": count.to_string(), "capacity": most});
            if counted != Some(count) && call(2, "PATCH", "/v1beta1/counters/rooms", counter) {
                counted = Some(count);
            }
        };
        std::thread::Builder::new().name("agones".into()).spawn(move || {
            loop {
                report();
                std::thread::sleep(PERIOD);
            }
        })?;
        Ok(())
    }

    pub fn shut_down(&self) {
        if let Err(error) = self.call("POST", "/shutdown", Some(json!({}))) {
            tracing::warn!("Agones: {error:#}");
        }
    }

    fn call(&self, method: &str, path: &str, body: Option<Json>) -> Result<Json> {
        let call = || {
            let request =
                Request::builder().method(method).uri(format!("http://localhost:{}{path}", self.port));
            let mut response = match &body {
                Some(body) => {
                    self.agent.run(request.header("content-type", "application/json").body(body.to_string())?)
                }
                None => self.agent.run(request.body(())?),
            }?;
            let (status, text) = (response.status(), response.body_mut().read_to_string()?);
            ensure!(status.is_success(), "{status}: {}", tickhost::printable(text.trim()));
            Ok(serde_json::from_str(&text).unwrap_or_default())
        };
        call().with_context(|| format!("{method} {path} failed"))
    }
}
