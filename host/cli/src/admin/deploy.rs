//! `tickhost deploy` and `rollback`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value as Json, json};

use super::Place;
use super::api::{Api, text};
use crate::game::component;
use crate::output;

#[derive(clap::Args)]
#[command(allow_missing_positional = true)]
pub struct Args {
    /// A .wasm file, or a project folder, which is built first and brings its page and maps
    #[arg(value_name = "GAME", required_unless_present = "version")]
    source: Option<PathBuf>,
    /// Where it goes. The game is created if it is missing.
    #[arg(value_name = "TENANT/GAME")]
    game: Place<2>,
    /// Deploy a version that the server has, and upload nothing
    #[arg(long, value_name = "N", conflicts_with_all = ["source", "static_dir", "map_dir"])]
    version: Option<u64>,
    /// Deploy only to this room, for now
    #[arg(long = "room", value_name = "NAME")]
    rooms: Vec<String>,
    /// The files to serve at the game's URL [default: the project's web folder]
    #[arg(long, value_name = "DIR")]
    static_dir: Option<PathBuf>,
    /// The files to serve under maps/ [default: the project's maps folder]
    #[arg(long, value_name = "DIR")]
    map_dir: Option<PathBuf>,
    #[command(flatten)]
    order: Order,
}

#[derive(clap::Args)]
pub struct RollbackArgs {
    #[arg(value_name = "TENANT/GAME")]
    game: Place<2>,
    #[command(flatten)]
    order: Order,
}

#[derive(clap::Args, serde::Serialize)]
struct Order {
    /// Let the migration drop data that has no place in the new schema
    #[arg(long)]
    allow_data_loss: bool,
    /// How many ticks it first runs on a copy of each room [default: 20]
    #[arg(long, value_name = "N")]
    rehearsal_ticks: Option<usize>,
    /// Print the migration plan, and change no room
    #[arg(long)]
    dry_run: bool,
}

pub fn deploy(api: &Api, args: Args) -> Result<()> {
    let mut body = json!(args.order);
    (body["version"], body["rooms"]) =
        (json!(args.version), json!(Some(&args.rooms).filter(|rooms| !rooms.is_empty())));
    if let Some(source) = &args.source {
        // A wrong token or address shows before the build.
        api.get(&format!("/tenants/{}", args.game.0[0]))?;
        let own = |name| Some(source.join(name)).filter(|folder| folder.is_dir());
        let folders =
            [("web", args.static_dir.or_else(|| own("web"))), ("maps", args.map_dir.or_else(|| own("maps")))];
        let upload = pack(&component(source)?, &folders)?;
        let uploaded = api
            .send("POST", &args.game.route("/versions"), &upload)
            .with_context(|| source.display().to_string())?;
        body["version"] = uploaded["version"].clone();
        output::note(format_args!("uploaded {} bytes as version {}", upload.len(), body["version"]));
    }
    let answer = api.call("POST", &args.game.route("/deploy"), body).context("nothing has changed")?;
    report(api, &args.game, answer, &args.order, !args.rooms.is_empty())
}

pub fn roll_back(api: &Api, RollbackArgs { game, order }: RollbackArgs) -> Result<()> {
    report(
        api,
        &game,
        api.call("POST", &game.route("/rollback"), json!(order)).context("nothing has changed")?,
        &order,
        false,
    )
}

pub fn changes(answer: &Json) -> Vec<String> {
    let change = |it: &Json| {
        format!(
            "{}: {}{}",
            text(&it["place"]),
            text(&it["what"]),
            if it["lossy"] == true { " (loses data)" } else { "" }
        )
    };
    answer["changes"].as_array().into_iter().flatten().map(change).collect()
}

fn report(api: &Api, game: &Place<2>, answer: Json, order: &Order, to_some: bool) -> Result<()> {
    let items = |key| answer[key].as_array().cloned().unwrap_or_default();
    let (refusals, took): (Vec<_>, Vec<_>) =
        items("rooms").into_iter().partition(|room| room["error"].is_string());
    let mut lines = changes(&answer);
    lines.extend(
        refusals.iter().map(|room| {
            format!("room {} stays on its version: {}", text(&room["name"]), text(&room["error"]))
        }),
    );
    let (version, name, count) = (&answer["version"], game.0.join("/"), took.len());
    lines.push(match (order.dry_run, to_some) {
        (true, _) => format!("version {version} isn't deployed; to do that: tickhost deploy {name} --version {version}"),
        (_, true) => format!("version {version} runs in {count} of the rooms; for all: tickhost deploy {name} --version {version}"),
        _ => format!("version {version} is live at {}, and took over {count} running rooms", text(&api.get(&game.route(""))?["place"])),
    });
    api.show(answer, |_| lines)?;
    ensure!(refusals.is_empty(), "{} rooms refused the version", refusals.len());
    Ok(())
}

/// Equal files give an equal archive.
fn pack(wasm: &Path, folders: &[(&str, Option<PathBuf>)]) -> Result<Vec<u8>> {
    let mut files = vec![(PathBuf::from("game.wasm"), wasm.to_owned())];
    for (name, folder) in folders {
        folder.iter().try_for_each(|folder| list(folder, Path::new(name), &mut files))?;
    }
    files.sort();
    let mut archive = tar::Builder::new(Vec::new());
    for (name, path) in files {
        let (content, mut header) = (
            fs::read(&path).with_context(|| format!("can't read {}", path.display()))?,
            tar::Header::new_gnu(),
        );
        header.set_size(content.len() as u64);
        header.set_mode(0o644);
        archive.append_data(&mut header, name, content.as_slice())?;
    }
    Ok(archive.into_inner()?)
}

/// Hidden files are left out, as `run` doesn't serve them. A link might lead to what was never meant to be public.
fn list(folder: &Path, name: &Path, files: &mut Vec<(PathBuf, PathBuf)>) -> Result<()> {
    for entry in
        fs::read_dir(folder).with_context(|| format!("can't read the folder {}", folder.display()))?
    {
        let entry = entry?;
        let (path, name, sort) = (entry.path(), name.join(entry.file_name()), entry.file_type()?);
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        }
        ensure!(
            sort.is_dir() || sort.is_file(),
            "{} is a link or a special file; put a copy in its place",
            path.display()
        );
        if sort.is_dir() { list(&path, &name, files)? } else { files.push((name, path)) }
    }
    Ok(())
}
