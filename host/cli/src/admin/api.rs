//! Requests to the admin API, and printing their answers.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::Value as Json;
use ureq::http::Request;

use crate::output;

const MAX_ANSWER_BYTES: u64 = 64 << 20;
/// A larger upload waits for the server's go-ahead, so that a refusal comes before the bytes and not amid them.
const EAGER_BYTES: usize = 64 << 10;

#[derive(clap::Args)]
#[command(next_help_heading = "The server")]
pub struct ApiArgs {
    /// Where its admin API is
    #[arg(
        long,
        global = true,
        value_name = "URL",
        env = "TICKHOST_SERVER",
        default_value = "http://127.0.0.1:8081"
    )]
    server: String,
    /// A file with your token [default: the variable TICKHOST_TOKEN]
    #[arg(long, global = true, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Print the server's answer as JSON
    #[arg(long, global = true)]
    json: bool,
}

pub struct Api {
    agent: ureq::Agent,
    server: String,
    token: String,
    pub json: bool,
}

impl Api {
    pub fn new(ApiArgs { server, token_file, json }: ApiArgs) -> Result<Self> {
        let token = match token_file {
            Some(path) => crate::read_text(&path)?,
            None => std::env::var("TICKHOST_TOKEN")
                .ok()
                .context("set TICKHOST_TOKEN, or pass --token-file; `serve` prints the first token")?,
        };
        let server = if server.contains("://") { server } else { format!("http://{server}") };
        // The token goes to the named server alone: through no proxy, and after no redirect.
        let config = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        let config = config
            .timeout_connect(Some(Duration::from_secs(30)))
            .timeout_await_100(Some(Duration::from_secs(30)));
        Ok(Self {
            agent: config.build().into(),
            server: server.trim_end_matches('/').into(),
            token: token.trim().into(),
            json,
        })
    }

    pub fn get(&self, route: &str) -> Result<Json> {
        self.send("GET", route, &[])
    }

    pub fn call(&self, method: &str, route: &str, body: Json) -> Result<Json> {
        self.send(method, route, body.to_string().as_bytes())
    }

    pub fn send(&self, method: &str, route: &str, body: &[u8]) -> Result<Json> {
        let (server, mut request) = (&self.server, Request::builder().method(method));
        request = request
            .uri(format!("{server}/v1{route}"))
            .header("authorization", format!("Bearer {}", self.token));
        if body.len() > EAGER_BYTES {
            request = request.header("expect", "100-continue");
        }
        let request = request
            .body(body)
            .map_err(|_| anyhow!("the server's URL or the token has a character that it can't have"))?;
        let sent = if body.is_empty() { self.agent.run(request.map(drop)) } else { self.agent.run(request) };
        let mut response = sent.map_err(|error| {
            anyhow!("can't reach {server}: {error}; start `tickhost serve`, or pass --server")
        })?;
        let text = response.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_vec()?;
        let (status, answer) = (response.status(), serde_json::from_slice::<Json>(&text).unwrap_or_default());
        match (answer["error"]["message"].as_str(), answer["error"]["code"] == "data-loss") {
            (Some(message), true) => bail!("{}\n{}", safe(message), crate::data::LOSS_ADVICE),
            (Some(message), false) => bail!("{}", safe(message)),
            _ if status.is_success() && answer.is_object() => Ok(answer),
            _ => bail!(
                "{server} answered {status}, and not as tickhost's admin API does; that has a port of its own"
            ),
        }
    }

    /// Prints the answer as JSON, or else the lines that `describe` makes of it.
    pub fn show(&self, answer: Json, describe: impl FnOnce(&Json) -> Vec<String>) -> Result<()> {
        if self.json {
            output::print(answer)
        } else {
            describe(&answer).iter().try_for_each(|line| output::print(safe(line)))
        }
    }
}

/// A tenant's text mustn't steer the operator's terminal.
pub fn safe(text: &str) -> String {
    text.lines().map(tickhost::printable).collect::<Vec<_>>().join("\n")
}

/// A value without JSON's quotes.
pub fn text(value: &Json) -> String {
    match value {
        Json::String(text) => text.clone(),
        Json::Null => "none".into(),
        Json::Array(items) if items.is_empty() => "none".into(),
        Json::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(", "),
        Json::Object(pairs) if pairs.is_empty() => "none".into(),
        Json::Object(pairs) => {
            pairs.iter().map(|(key, value)| format!("{key}={}", text(value))).collect::<Vec<_>>().join(" ")
        }
        other => other.to_string(),
    }
}

/// One `key: value` on each line.
pub fn fields(object: &Json) -> Vec<String> {
    object.as_object().into_iter().flatten().map(|(key, value)| format!("{key}: {}", text(value))).collect()
}

/// A heading, and a row for each item.
pub fn table(items: &Json, keys: &[&str]) -> Vec<String> {
    let cells = |item: &Json| keys.iter().map(|key| text(&item[key]).replace('\n', " ")).collect::<Vec<_>>();
    let heading = keys.iter().map(|key| key.to_uppercase()).collect();
    let rows: Vec<Vec<_>> =
        [heading].into_iter().chain(items.as_array().into_iter().flatten().map(cells)).collect();
    let widths: Vec<_> =
        (0..keys.len()).map(|column| rows.iter().map(|row| row[column].len()).fold(0, usize::max)).collect();
    let line = |row: &Vec<String>| {
        row.iter()
            .zip(&widths)
            .map(|(cell, &width)| format!("{cell:0$}  ", width.min(200)))
            .collect::<String>()
    };
    rows.iter().map(|row| line(row).trim_end().into()).collect()
}
