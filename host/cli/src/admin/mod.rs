//! The commands that go through the admin API.

mod api;
mod deploy;
mod games;
mod hosts;
mod keys;
mod mods;
mod tenants;

use anyhow::Result;

use self::api::{Api, ApiArgs};

#[derive(clap::Args)]
pub struct With<T: clap::Args> {
    #[command(flatten)]
    args: T,
    #[command(flatten)]
    api: ApiArgs,
}

#[derive(clap::Args)]
pub struct Sub<T: clap::Subcommand> {
    #[command(subcommand)]
    action: T,
    #[command(flatten)]
    api: ApiArgs,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Upload a game to a server, and bring its rooms to it
    Deploy(With<deploy::Args>),
    /// Undo a game's last deploy
    Rollback(With<deploy::RollbackArgs>),
    /// Print a tenant's log
    Logs(With<tenants::LogArgs>),
    /// Print what a tenant uses
    Usage(With<tenants::UsageArgs>),
    /// Manage a server's tenants
    Tenants(Sub<tenants::Tenants>),
    /// Manage tokens for the admin API
    Tokens(Sub<tenants::Tokens>),
    /// Manage a tenant's games
    Games(Sub<games::Games>),
    /// Manage a game's rooms
    Rooms(Sub<games::Rooms>),
    /// Manage a room's mods
    Mods(Sub<mods::Mods>),
    /// Read and delete what a game has stored
    Keys(Sub<keys::Keys>),
    /// List and drain the hosts of a fleet
    Hosts(Sub<hosts::Hosts>),
}

pub fn main(command: Command) -> Result<()> {
    match command {
        Command::Deploy(With { args, api }) => deploy::deploy(&Api::new(api)?, args),
        Command::Rollback(With { args, api }) => deploy::roll_back(&Api::new(api)?, args),
        Command::Logs(With { args, api }) => tenants::logs(&Api::new(api)?, args),
        Command::Usage(With { args, api }) => tenants::usage(&Api::new(api)?, args),
        Command::Tenants(Sub { action, api }) => tenants::tenants(&Api::new(api)?, action),
        Command::Tokens(Sub { action, api }) => tenants::tokens(&Api::new(api)?, action),
        Command::Games(Sub { action, api }) => games::games(&Api::new(api)?, action),
        Command::Rooms(Sub { action, api }) => games::rooms(&Api::new(api)?, action),
        Command::Keys(Sub { action, api }) => keys::keys(&Api::new(api)?, action),
        Command::Hosts(Sub { action, api }) => hosts::hosts(&Api::new(api)?, action),
        Command::Mods(Sub { action, api }) => mods::mods(&Api::new(api)?, action),
    }
}

/// `TENANT`, `TENANT/GAME` or `TENANT/GAME/ROOM`, with `N` parts.
#[derive(Clone)]
pub struct Place<const N: usize>(Vec<String>);

impl<const N: usize> std::str::FromStr for Place<N> {
    type Err = String;

    /// With 0 for `N`, it takes any of the three.
    fn from_str(text: &str) -> Result<Self, String> {
        let parts: Vec<_> = text.split('/').map(str::to_owned).collect();
        let is_plain = |part: &String| {
            !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        };
        if parts.iter().all(is_plain) && (parts.len() == N || N == 0 && parts.len() <= 3) {
            return Ok(Self(parts));
        }
        let form = ["TENANT[/GAME[/ROOM]]", "TENANT", "TENANT/GAME", "TENANT/GAME/ROOM"][N];
        Err(format!("write it as {form}, with letters, digits and hyphens"))
    }
}

impl<const N: usize> Place<N> {
    /// Its route, and then `rest`.
    fn route(&self, rest: &str) -> String {
        let parts = ["tenants", "games", "rooms"].iter().zip(&self.0).take(N.max(1));
        parts.map(|(sort, name)| format!("/{sort}/{name}")).chain([rest.into()]).collect()
    }
}
