//! The arguments that name a game and set it up, which several commands share.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use tickhost::{Configs, Module, Room, RoomConfig, Sandbox, StartError};

use crate::limits::LimitArgs;

#[derive(clap::Args)]
pub struct GameArgs {
    /// A .wasm file, or a project folder, which is built first
    #[arg(value_name = "GAME")]
    pub path: PathBuf,
    /// A setting of the game
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = setting)]
    settings: Vec<(String, String)>,
    /// Ticks a second [default: the game's own, or 20]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    tick_rate: Option<f64>,
    #[command(flatten)]
    limits: LimitArgs,
}

impl GameArgs {
    pub fn configs(&self) -> Configs {
        let mut configs = self.limits.apply(Configs::default());
        configs.room.settings = self.settings.iter().cloned().collect();
        configs.room.tick_rate = self.tick_rate;
        configs
    }

    pub fn load(&self, configs: &Configs) -> Result<Module> {
        Ok(Sandbox::new(configs.sandbox.clone())?.load_file(component(&self.path)?)?)
    }

    pub fn open_room(&self, module: &Module, config: RoomConfig) -> Result<Room> {
        Room::new(module.game(), config).map_err(|error| {
            if let StartError::Load { logs, .. } = &error {
                logs.iter().for_each(tickhost::log_line);
            }
            anyhow!("{}: {error}", self.path.display())
        })
    }
}

/// The file itself, or what a project's folder builds.
pub fn component(game: &Path) -> Result<PathBuf> {
    if game.is_dir() { crate::build::build(game) } else { Ok(game.into()) }
}

pub fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.into(), value.into()))
}
