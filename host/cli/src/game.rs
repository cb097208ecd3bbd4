//! The arguments that name a game and set it up, which several commands share.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use tickhost::maps::Maps;
use tickhost::{Configs, Module, Room, Rules, Sandbox, StartError};

use crate::limits::LimitArgs;
use crate::mods::ModArgs;

#[derive(clap::Args)]
pub struct GameArgs {
    /// A .wasm file, or a project folder, which is built first
    #[arg(value_name = "GAME")]
    pub path: PathBuf,
    /// The folder with its levels from Tiled or LDtk [default: the project's maps folder]
    #[arg(long, value_name = "DIR")]
    map_dir: Option<PathBuf>,
    /// A setting of the game
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = setting)]
    settings: Vec<(String, String)>,
    /// Ticks a second [default: the game's own, or 20]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    tick_rate: Option<f64>,
    #[command(flatten)]
    pub mods: ModArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

impl GameArgs {
    pub fn configs(&self) -> Configs {
        let mut configs = self.limits.apply(Configs::default());
        configs.room.settings = self.settings.iter().cloned().collect();
        configs.room.tick_rate = self.tick_rate;
        configs.net.map_dir =
            self.map_dir.clone().or(Some(self.path.join("maps")).filter(|maps| maps.is_dir()));
        configs
    }

    pub fn load(&self, sandbox: &Sandbox) -> Result<Module> {
        Ok(sandbox.load_file(component(&self.path)?)?)
    }

    pub fn rules(&self, sandbox: &Sandbox, game: &Module, configs: &Configs) -> Result<Rules> {
        let mods = self.mods.paths()?.into_iter().map(|path| Ok(sandbox.load_file(component(&path)?)?));
        let mods = self.mods.with_grants(mods.collect::<Result<_>>()?)?;
        let rules = Rules::from(game.game()).with_maps(maps(configs)?);
        Ok(mods.into_iter().fold(rules, |rules, (module, grants)| rules.with_mod(module.game(), grants)))
    }

    pub fn open_room(&self, sandbox: &Sandbox, game: &Module, configs: &Configs) -> Result<Room> {
        let (mut config, rooms) = (configs.room.clone(), game.schema().rooms.as_ref());
        let seats = rooms.and_then(|rooms| rooms.seats).map_or(usize::MAX, |seats| seats as usize);
        config.limits.max_sessions = config.limits.max_sessions.min(seats);
        Room::new(self.rules(sandbox, game, configs)?, config).map_err(|error| {
            if let StartError::Load { logs, .. } = &error {
                logs.iter().for_each(tickhost::log_line);
            }
            anyhow!("{}: {error}", self.path.display())
        })
    }
}

pub fn maps(configs: &Configs) -> Result<Arc<Maps>> {
    let Some(dir) = &configs.net.map_dir else { return Ok(Arc::default()) };
    let maps = Maps::from_folder(dir, &configs.room.limits.of_maps());
    Ok(maps.with_context(|| format!("in the map folder {}", dir.display()))?.into())
}

/// The file itself, or what a project's folder builds.
pub fn component(game: &Path) -> Result<PathBuf> {
    if game.is_dir() { crate::project::build(game) } else { Ok(game.into()) }
}

pub fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.into(), value.into()))
}

/// For the commands that are run inside a project.
pub fn default_to_here(arg: clap::Arg) -> clap::Arg {
    if arg.get_id() == "path" { arg.required(false).default_value(".") } else { arg }
}
