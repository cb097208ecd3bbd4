//! `tickhost mods`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::{Value as Json, json};
use tickhost::schema::mods::Grant;

use super::Place;
use super::api::{Api, table, text};
use crate::game::component;
use crate::output;

#[derive(clap::Subcommand)]
pub enum Mods {
    /// List a room's mods, in order
    List {
        #[arg(value_name = "TENANT/GAME/ROOM")]
        room: Place<3>,
    },
    /// Add a mod at the end, or swap it for the one of its name
    #[command(allow_missing_positional = true)]
    Add {
        /// A .wasm file, or a project folder, which is built first
        #[arg(value_name = "MOD", required_unless_present = "version")]
        source: Option<PathBuf>,
        #[arg(value_name = "TENANT/GAME/ROOM")]
        room: Place<3>,
        /// Take a mod that the game has been given already, and upload nothing
        #[arg(long, value_name = "N", conflicts_with = "source")]
        version: Option<u64>,
        /// Let it have more than the game grants, such as "write Ship.health" [default: what it had]
        #[arg(long = "grant", value_name = "GRANT", num_args = 0..=1)]
        grants: Option<Vec<Grant>>,
        /// Let the migration drop data that has no place in the new schema
        #[arg(long)]
        allow_data_loss: bool,
    },
    /// Take a mod out of a room
    Remove {
        #[arg(value_name = "NAME")]
        name: String,
        #[arg(value_name = "TENANT/GAME/ROOM")]
        room: Place<3>,
        /// Drop its entities, world data and timers
        #[arg(long)]
        allow_data_loss: bool,
    },
}

pub fn mods(api: &Api, action: Mods) -> Result<()> {
    match action {
        Mods::List { room } => {
            let (answer, mut mods) = list(api, &room)?;
            let off = answer["world"]["mods_off"].as_array().cloned().unwrap_or_default();
            mods.iter_mut().for_each(|it| it["off"] = off.contains(&it["name"]).into());
            api.show(json!({"mods": mods}), |it| table(&it["mods"], &["name", "version", "off", "grants"]))
        }
        Mods::Add { source, room, version, grants, allow_data_loss } => {
            // A wrong token or room shows before the build.
            list(api, &room)?;
            let game = Place::<2>(room.0[..2].into());
            let mut version = json!(version);
            if let Some(source) = source {
                let wasm = std::fs::read(component(&source)?)
                    .with_context(|| format!("can't read {}", source.display()))?;
                let uploaded = api.send("POST", &game.route("/versions"), &wasm);
                version = uploaded.with_context(|| source.display().to_string())?["version"].take();
                output::note(format_args!("uploaded {} bytes as version {version}", wasm.len()));
            }
            let versions = api.get(&game.route(""))?["versions"].take();
            let uploaded = versions.as_array().into_iter().flatten().find(|it| it["version"] == version);
            let name = uploaded.map(|it| &it["mod"]["name"]).filter(|name| name.is_string());
            let name = name.with_context(|| format!("the game has no mod with version {version}"))?;
            let (_, mut mods) = list(api, &room)?;
            let place = mods.iter().position(|it| it["name"] == *name).unwrap_or(mods.len());
            mods.resize(mods.len().max(place + 1), json!({"grants": []}));
            mods[place]["version"] = version;
            grants.into_iter().for_each(|grants| mods[place]["grants"] = json!(grants));
            set(api, &room, &mods, allow_data_loss, format!("{} is in the room", text(name)))
        }
        Mods::Remove { name, room, allow_data_loss } => {
            let (_, mut mods) = list(api, &room)?;
            ensure!(mods.extract_if(.., |it| it["name"] == name).count() > 0, "the room has no mod {name:?}");
            set(api, &room, &mods, allow_data_loss, format!("{name} is out of the room"))
        }
    }
}

fn list(api: &Api, room: &Place<3>) -> Result<(Json, Vec<Json>)> {
    let answer = api.get(&room.route(""))?;
    let mods = answer["mods"].as_array().cloned().unwrap_or_default();
    Ok((answer, mods))
}

fn set(api: &Api, room: &Place<3>, mods: &[Json], allow_data_loss: bool, done: String) -> Result<()> {
    let mods: Json =
        mods.iter().map(|it| json!({"version": it["version"], "grants": it["grants"]})).collect();
    let answer =
        api.call("PUT", &room.route("/mods"), json!({"mods": mods, "allow_data_loss": allow_data_loss}));
    api.show(answer.context("nothing has changed")?, |answer| {
        [super::deploy::changes(answer), vec![done]].concat()
    })
}
