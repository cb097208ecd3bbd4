//! Reading a script: one JSON object per line, as `docs/commands.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::json;
use tickhost::schema::{EntityId, Schema, SessionId, Type, Value};
use tickhost::wire::{ClientMessage, Hello};

const MAX_SCRIPT_BYTES: u64 = 256 << 20;

pub struct Step {
    /// The file and the line.
    pub place: String,
    pub tick: u64,
    pub session: SessionId,
    pub action: Action,
}

pub enum Action {
    Connect(Box<Hello>),
    Command { name: String, target: EntityId, payload: Value },
    Message(Vec<u8>),
    Disconnect,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a JSON object")]
struct Line {
    tick: u64,
    session: u64,
    connect: Option<Connect>,
    command: Option<String>,
    target: Option<u64>,
    payload: Option<serde_json::Value>,
    message: Option<String>,
    #[serde(default)]
    disconnect: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object such as {\"name\": \"Player\"}")]
struct Connect {
    #[serde(default)]
    name: String,
    #[serde(default)]
    token: String,
    #[serde(default)]
    parameters: BTreeMap<String, String>,
}

/// The steps by rising tick, and within a tick in the file's order.
pub fn read(path: &Path, schema: &Schema) -> Result<Vec<Step>> {
    let name = path.display();
    let text = read_text(path).with_context(|| format!("can't read the script {name}"))?;
    let mut steps = Vec::new();
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        let place = format!("{name}, line {number}");
        steps.push(parse(line, place.clone(), schema).context(place)?);
    }
    steps.sort_by_key(|step| step.tick);

    let mut connected = BTreeSet::new();
    for Step { place, session, action, .. } in &steps {
        if matches!(action, Action::Connect(_)) {
            ensure!(connected.insert(session), "{place}: session {session} connects twice; use a new number");
        }
        ensure!(connected.contains(session), "{place}: session {session} must connect first");
    }
    Ok(steps)
}

fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_SCRIPT_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_SCRIPT_BYTES, "it is larger than {} MiB", MAX_SCRIPT_BYTES >> 20);
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.context("it isn't UTF-8 text; save it as UTF-8")?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

fn parse(text: &str, place: String, schema: &Schema) -> Result<Step> {
    let line: Line = serde_json::from_str(text).map_err(|error| {
        let message = error.to_string().replace(" at line 1 column ", " at column ");
        anyhow!("{message}; each line must be one whole JSON object")
    })?;
    ensure!(line.tick > 0, "the first tick is 1");
    ensure!((1..=EntityId::MAX.0).contains(&line.session), "a session is a number from 1 to 2^53 - 1");
    let extras = line.target.is_some() || line.payload.is_some();
    ensure!(line.command.is_some() || !extras, "`target` and `payload` go with `command`");
    let action = match (line.connect, line.command, line.message, line.disconnect) {
        (Some(Connect { name, token, parameters }), None, None, false) => {
            let mut hello = Hello::new(name).with_token(token);
            hello.parameters.extend(parameters);
            ClientMessage::decode(&hello.encode()).map_err(|close| anyhow!(close.reason))?;
            Action::Connect(hello.into())
        }
        (None, Some(name), None, false) => {
            let ty = &schema.command(schema.command_id(&name)?)?.ty;
            let absent = if *ty == Type::default() { json!({}) } else { json!(null) };
            let payload = line.payload.unwrap_or(absent);
            let payload = ty.parse_json(&payload).with_context(|| format!("the payload of {name}"))?;
            Action::Command { name, target: EntityId(line.target.unwrap_or(0)), payload }
        }
        (None, None, Some(text), false) => Action::Message(text.into_bytes()),
        (None, None, None, true) => Action::Disconnect,
        _ => bail!("a line needs exactly one of `connect`, `command`, `message` and `disconnect`"),
    };
    Ok(Step { place, tick: line.tick, session: SessionId(line.session), action })
}
