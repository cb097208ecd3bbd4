//! The arguments that name a game and set it up, which several commands share.

use std::path::PathBuf;

use anyhow::{Context, Result};
use tickhost::{Module, Room, RoomConfig, Sandbox, StartError};

use crate::limits::{Configs, Limit};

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
    /// Change a limit, such as tick_budget=50ms or max_memory_bytes=1GiB
    #[arg(long = "limit", value_name = "NAME=VALUE")]
    limits: Vec<Limit>,
}

impl GameArgs {
    pub fn configs(&self) -> Configs {
        let mut configs = Configs::default();
        configs.room.settings = self.settings.iter().cloned().collect();
        configs.room.tick_rate = self.tick_rate;
        configs.sandbox.cache_dir = cache_dir();
        self.limits.iter().for_each(|limit| limit.apply(&mut configs));
        configs
    }

    pub fn load(&self, configs: &Configs) -> Result<Module> {
        let file = if self.path.is_dir() { crate::build::build(&self.path)? } else { self.path.clone() };
        Ok(Sandbox::new(configs.sandbox.clone())?.load_file(file)?)
    }

    pub fn open_room(&self, module: &Module, config: RoomConfig) -> Result<Room> {
        let room = Room::new(module.game(), config);
        if let Err(StartError::Load { logs, .. }) = &room {
            logs.iter().for_each(tickhost::log_line);
        }
        room.map_err(|error| anyhow::anyhow!("{error}")).with_context(|| self.path.display().to_string())
    }
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.into(), value.into()))
}

fn cache_dir() -> Option<PathBuf> {
    let base = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|dir| dir.is_absolute());
    Some(base.or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("tickhost"))
}
