//! `--limit NAME=VALUE`, for the commands that run one trusted game.

use std::path::PathBuf;

use tickhost::{Configs, Limit};

#[derive(clap::Args)]
pub struct LimitArgs {
    /// Change a limit, such as tick_budget=50ms or max_memory_bytes=1GiB
    #[arg(long = "limit", value_name = "NAME=VALUE", value_parser = own_limit)]
    limits: Vec<Limit>,
}

impl LimitArgs {
    pub fn apply(&self, mut configs: Configs) -> Configs {
        configs.sandbox.cache_dir = cache_dir();
        self.limits.iter().for_each(|limit| limit.apply(&mut configs));
        configs
    }
}

fn own_limit(text: &str) -> Result<Limit, String> {
    let limit: Limit = text.parse()?;
    if limit.is_quota() { Err("it is a tenant's quota, which only `serve` has".into()) } else { Ok(limit) }
}

pub fn cache_dir() -> Option<PathBuf> {
    let base = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|dir| dir.is_absolute());
    Some(base.or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("tickhost"))
}
