//! Reading a script: one JSON object per line, as `docs/commands.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use tickhost::requests::Letter;
use tickhost::schema::{EntityId, Schema, SessionId, Type, Value};
use tickhost::wire::{ClientMessage, Hello, User};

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
    Command {
        name: String,
        target: EntityId,
        payload: Option<Json>,
    },
    Message(Vec<u8>),
    Datagram(Vec<u8>),
    Away,
    Back,
    Disconnect,
    Letter(Letter),
    /// With none, the game takes over from itself.
    Swap(Option<PathBuf>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a JSON object")]
struct Line {
    tick: u64,
    session: Option<u64>,
    connect: Option<Connect>,
    command: Option<String>,
    target: Option<u64>,
    payload: Option<Json>,
    message: Option<String>,
    datagram: Option<String>,
    letter: Option<String>,
    swap: Option<Json>,
    #[serde(default)]
    away: bool,
    #[serde(default)]
    back: bool,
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
    claims: Option<Json>,
}

/// The lines that aren't blank or comments, each after its place.
pub fn lines(path: &Path) -> Result<Vec<(String, String)>> {
    let name = path.display();
    let text = read_text(path).with_context(|| format!("can't read the script {name}"))?;
    let lines =
        text.lines().zip(1..).filter(|(line, _)| line.trim().chars().next().is_some_and(|it| it != '#'));
    Ok(lines.map(|(line, number)| (format!("{name}, line {number}"), line.into())).collect())
}

pub fn parse_line<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| {
        let message = error.to_string().replace(" at line 1 column ", " at column ");
        anyhow!("{message}; each line must be one whole JSON object")
    })
}

/// The steps by rising tick, and within a tick in the file's order.
pub fn steps(lines: Vec<(String, String)>, path: &Path, schema: &Schema) -> Result<Vec<Step>> {
    let steps = lines.into_iter().map(|(place, line)| parse(&line, place.clone(), path).context(place));
    let mut steps = steps.collect::<Result<Vec<_>>>()?;
    steps.sort_by_key(|step| step.tick);

    // What comes after a swap is checked when it is sent.
    for Step { place, action, .. } in steps.iter().take_while(|step| !matches!(step.action, Action::Swap(_)))
    {
        if let Action::Command { name, payload, .. } = action {
            payload_of(name, payload.as_ref(), schema).context(place.clone())?;
        }
    }
    let mut connected = BTreeSet::new();
    for Step { place, session, action, .. } in steps.iter().filter(|step| step.session != SessionId::NONE) {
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

pub fn payload_of(command: &str, payload: Option<&Json>, schema: &Schema) -> Result<Value> {
    let ty = &schema.command(schema.command_id(command)?)?.ty;
    let absent = if *ty == Type::default() { json!({}) } else { json!(null) };
    ty.parse_json(payload.unwrap_or(&absent)).with_context(|| format!("the payload of {command}"))
}

fn parse(text: &str, place: String, script: &Path) -> Result<Step> {
    let line: Line = parse_line(text)?;
    ensure!(line.tick > 0, "the first tick is 1");
    ensure!(line.command.is_some() || line.target.is_none(), "`target` goes with `command`");
    let takes_payload = line.command.is_some() || line.letter.is_some();
    ensure!(takes_payload || line.payload.is_none(), "`payload` goes with `command` or `letter`");
    let (target, payload) = (EntityId(line.target.unwrap_or(0)), line.payload);
    let actions = [
        line.connect.map(|connect| connect.hello().map(|hello| Action::Connect(hello.into()))).transpose()?,
        line.letter.map(|name| {
            let payload = payload.as_ref().unwrap_or(&json!({})).to_string();
            Action::Letter(Letter { name, payload, traveller: None })
        }),
        line.command.map(|name| Action::Command { name, target, payload }),
        line.message.map(|text| Action::Message(text.into())),
        line.datagram.map(|text| Action::Datagram(text.into())),
        line.away.then_some(Action::Away),
        line.back.then_some(Action::Back),
        line.disconnect.then_some(Action::Disconnect),
        match line.swap {
            None => None,
            Some(Json::Bool(true)) => Some(Action::Swap(None)),
            Some(Json::String(game)) => Some(Action::Swap(Some(script.with_file_name("").join(game)))),
            Some(_) => bail!("`swap` is a game's path, or true for the same game"),
        },
    ];
    let mut actions = actions.into_iter().flatten();
    let (Some(action), None) = (actions.next(), actions.next()) else {
        bail!(
            "a line needs exactly one of `connect`, `command`, `message`, `datagram`, `away`, `back`, `disconnect`, \
             `letter` and `swap`"
        );
    };
    if matches!(action, Action::Letter(_) | Action::Swap(_)) {
        ensure!(line.session.is_none(), "a letter or a swap has no `session`");
    } else {
        let session = line.session.context("it needs a `session`")?;
        ensure!((1..=EntityId::MAX.0).contains(&session), "a session is a number from 1 to 2^53 - 1");
    }
    Ok(Step { place, tick: line.tick, session: SessionId(line.session.unwrap_or(0)), action })
}

impl Connect {
    fn hello(self) -> Result<Hello> {
        let mut hello = Hello::new(self.name).with_token(self.token);
        hello.parameters.extend(self.parameters);
        ClientMessage::decode(&hello.encode()).map_err(|close| anyhow!(close.reason))?;
        if let Some(claims) = self.claims {
            let user = claims["sub"].as_str().context("`claims` needs the user's id as `sub`")?;
            hello.user = Some(User::new(user, claims.to_string()));
        }
        Ok(hello)
    }
}
