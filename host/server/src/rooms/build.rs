//! One version of a game's rules.

use std::sync::Arc;

use tickhost_room::maps::Maps;
use tickhost_room::{Game, Rules};
use tickhost_sandbox::{Module, SandboxConfig};
use tickhost_schema::mods::{Grant, merge};
use tickhost_schema::{Schema, SchemaError};

/// What a [`Directory`](crate::Directory) makes its rooms' games from.
#[derive(Clone)]
pub struct Build {
    pub version: u64,
    /// Lets a room's world lose data as it migrates to this build.
    pub allow_data_loss: bool,
    pub(crate) schema: Arc<Schema>,
    /// In place of those that `make` gives.
    pub(super) maps: Option<Arc<Maps>>,
    /// Those for every room, and then those of one.
    mods: Vec<ModBuild>,
    pub(super) room_mods: Vec<ModBuild>,
    make: Arc<Make>,
}

/// A mod, with what the operator grants it.
pub(crate) type ModBuild = (Build, Vec<Grant>);

type Make = dyn Fn(SandboxConfig) -> Result<Rules, String> + Send + Sync;

impl Build {
    pub fn of(version: u64, module: Module) -> Self {
        Self::lazy(version, module.schema().clone().into(), move || Ok((module.clone(), Arc::default())))
    }

    pub fn native(version: u64, make: impl Fn() -> Box<dyn Game> + Send + Sync + 'static) -> Self {
        let schema = make().schema().clone().into();
        Self::new(version, schema, Arc::new(move |_| Ok(make().into())))
    }

    fn new(version: u64, schema: Arc<Schema>, make: Arc<Make>) -> Self {
        let (maps, mods, room_mods) = Default::default();
        Self { version, allow_data_loss: false, schema, maps, mods, room_mods, make }
    }

    /// Adds a mod to each room that runs this, with what it may have beyond the game's own grants.
    pub fn with_mod(mut self, build: Self, grants: Vec<Grant>) -> Self {
        self.mods.push((build, grants));
        self
    }

    pub(super) fn with_room_mods(&self, room_mods: &[ModBuild]) -> Self {
        Self { room_mods: room_mods.into(), ..self.clone() }
    }

    /// The game's with those of its mods, if they fit.
    pub fn room_schema(&self) -> Result<Schema, SchemaError> {
        let mods = self
            .mods
            .iter()
            .chain(&self.room_mods)
            .map(|(build, grants)| (&*build.schema, grants.as_slice()));
        Ok(merge(&self.schema, &mods.collect::<Vec<_>>())?.schema)
    }

    pub fn with_maps(self, maps: Arc<Maps>) -> Self {
        Self { maps: Some(maps), ..self }
    }

    /// `load` may compile, and run the game's `describe`.
    pub(crate) fn lazy(
        version: u64,
        schema: Arc<Schema>,
        load: impl Fn() -> Result<(Module, Arc<Maps>), String> + Send + Sync + 'static,
    ) -> Self {
        let make = Arc::new(move |config| {
            load().map(|(module, maps)| Rules::from(module.with_config(config).game()).with_maps(maps))
        });
        Self::new(version, schema, make)
    }

    /// Call this from one of the account's lanes.
    pub(super) fn rules(&self, account: &crate::Account) -> Result<Rules, String> {
        let configs = account.configs();
        let mut sandbox = configs.sandbox.clone();
        if account.is_tenant() {
            let (rate, limit) = (self.schema.rate(), configs.quotas.max_tick_rate);
            if rate > limit as f64 {
                return Err(format!("it has {rate} ticks a second, and max_tick_rate is {limit}"));
            }
            let share = configs.quotas.tick_budget_percent as f64 / 100.0 / rate;
            sandbox.tick_budget =
                sandbox.tick_budget.min(std::time::Duration::from_micros((share * 1e6) as u64));
        }
        let rules = self.maps.iter().cloned().fold((self.make)(sandbox.clone())?, Rules::with_maps);
        self.mods.iter().chain(&self.room_mods).try_fold(rules, |rules, (build, grants)| {
            let made = (build.make)(sandbox.clone())
                .map_err(|error| format!("the mod {}: {error}", build.schema.name));
            Ok(rules.with_mod(made?.into_game(), grants.clone()))
        })
    }
}
