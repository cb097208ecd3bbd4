//! `tickhost saves`, `export` and `import`: the worlds in a data folder.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::json;
use tickhost::{
    Clock, PostgresStore, RealClock, RestoreError, SaveInfo, Saves, Snapshot, SqliteStore, StoreError,
};

use crate::output;

const MAX_IMPORT_BYTES: u64 = 1 << 30;
pub const LOSS_ADVICE: &str =
    "to keep that data, declare a rename with `was` or write a migration; to drop it, pass --allow-data-loss";

#[derive(clap::Args)]
struct Room {
    /// Whose saves; under `serve`, TENANT/GAME/ROOM
    #[arg(long = "room", value_name = "NAME", default_value = tickhost::MAIN_ROOM)]
    name: String,
}

#[derive(clap::Args)]
pub struct SavesArgs {
    /// The folder that --data was given, or the URL that --database was
    dir: PathBuf,
    #[command(flatten)]
    room: Room,
    /// Delete this save first
    #[arg(long, value_name = "N")]
    delete: Option<u64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct ExportArgs {
    /// The folder that --data was given, or the URL that --database was
    dir: PathBuf,
    #[command(flatten)]
    room: Room,
    /// Which save [default: the newest]
    #[arg(long, value_name = "N")]
    save: Option<u64>,
}

#[derive(clap::Args)]
pub struct ImportArgs {
    /// A data folder, which is made if it is missing, or a database's URL
    dir: PathBuf,
    #[command(flatten)]
    room: Room,
    /// What `export` printed
    file: PathBuf,
}

fn url_in(place: &Path) -> Option<&str> {
    place.to_str().filter(|text| PostgresStore::is_url(text))
}

/// A URL may hold a password.
fn name_of(place: &Path) -> String {
    url_in(place).map_or_else(|| place.display().to_string(), |_| "the database".into())
}

fn inspect(place: &Path, room: &str) -> Result<Saves> {
    Ok(match url_in(place) {
        Some(url) => Saves::new(Arc::new(PostgresStore::connect(url)?), room),
        None => Saves::new(Arc::new(SqliteStore::inspect(place)?), room),
    })
}

/// The save with this number, or else the newest.
pub fn read(dir: &Path, room: &str, number: Option<u64>) -> Result<Snapshot> {
    let saves = inspect(dir, room)?;
    let newest = saves.list()?.first().map(|save| save.number);
    let number =
        number.or(newest).with_context(|| format!("{} has no save of the room {room}", name_of(dir)))?;
    saves.read(number).map_err(|error| explain(error, dir, "--save"))
}

/// `flag` is the one that picks a save.
pub fn explain(error: RestoreError, dir: &Path, flag: &str) -> anyhow::Error {
    let advice = match &error {
        RestoreError::Unreadable { earlier: Some(save), .. } => {
            format!(
                "It is kept. The one before it is whole ({}); pass {flag} {}",
                describe(save),
                save.number
            )
        }
        RestoreError::Unreadable { .. } => {
            "It is kept, and no earlier one is whole. Use a backup of the folder, or a new folder".into()
        }
        _ => "`tickhost saves` lists what is there".into(),
    };
    anyhow!("{}: {error}. {advice}", name_of(dir))
}

fn describe(save: &SaveInfo) -> String {
    let seconds = RealClock::default().utc_ms().saturating_sub(save.utc_ms) / 1000;
    let age = match seconds {
        0..120 => format!("{seconds} s"),
        120..7200 => format!("{} min", seconds / 60),
        7200..172_800 => format!("{} h", seconds / 3600),
        _ => format!("{} days", seconds / 86_400),
    };
    format!("tick {}, {} entities, {age} old", save.tick, save.entities)
}

pub fn saves(SavesArgs { dir, room, delete, json }: SavesArgs) -> Result<()> {
    let saves = inspect(&dir, &room.name)?;
    delete.into_iter().try_for_each(|number| saves.delete(number))?;
    let all = saves.list()?;
    let damage = |save: &SaveInfo| match saves.read(save.number) {
        Err(RestoreError::Unreadable { cause, .. }) => Some(cause.to_string()),
        _ => None,
    };
    if json {
        let entries =
            all.iter().map(|save @ &SaveInfo { number, tick, utc_ms, entities, bytes, pinned, .. }| {
                json!({
                    "number": number, "tick": tick, "utc_ms": utc_ms, "entities": entities, "bytes": bytes,
                    "pinned": pinned, "damage": damage(save),
                })
            });
        return output::print(json!({"saves": entries.collect::<Vec<_>>()}));
    }
    all.iter().try_for_each(|save| {
        let pinned = if save.pinned { ", pinned" } else { "" };
        let damage = damage(save).map(|cause| format!("; {cause}")).unwrap_or_default();
        output::print(format_args!(
            "save {}: {}, {} bytes{pinned}{damage}",
            save.number,
            describe(save),
            save.bytes
        ))
    })
}

pub fn export(ExportArgs { dir, room, save }: ExportArgs) -> Result<()> {
    output::print(serde_json::to_string_pretty(&read(&dir, &room.name, save)?.to_json())?)
}

pub fn import(ImportArgs { dir, room, file }: ImportArgs) -> Result<()> {
    let (name, mut json) = (file.display(), Vec::new());
    File::open(&file)
        .and_then(|file| file.take(MAX_IMPORT_BYTES + 1).read_to_end(&mut json))
        .with_context(|| format!("can't read {name}"))?;
    ensure!(json.len() as u64 <= MAX_IMPORT_BYTES, "{name} is larger than 1 GiB");
    ensure!(!matches!(json[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]), "{name} is UTF-16; save it as UTF-8");
    let snapshot =
        Snapshot::from_json(&json).with_context(|| format!("{name} isn't a world as `export` prints it"))?;
    let saves = match url_in(&dir) {
        Some(_) => inspect(&dir, &room.name)?,
        None => Saves::new(Arc::new(SqliteStore::open(&dir)?), room.name),
    };
    let number = saves.import(&snapshot).map_err(|error| match error {
        StoreError::Fenced => anyhow!("the room is running; suspend its tenant first"),
        other => other.into(),
    })?;
    output::print(format_args!(
        "save {number}: tick {}, {} entities",
        snapshot.tick(),
        snapshot.entity_count()
    ))
}
