//! One version of a game's rules.

use std::sync::Arc;

use tickhost_room::maps::Maps;
use tickhost_room::{Game, Rules};
use tickhost_sandbox::{Module, SandboxConfig};
use tickhost_schema::Schema;

/// What a [`Directory`](crate::Directory) makes its rooms' games from.
#[derive(Clone)]
pub struct Build {
    pub version: u64,
    /// Lets a room's world lose data as it migrates to this build.
    pub allow_data_loss: bool,
    pub(crate) schema: Arc<Schema>,
    /// In place of those that `make` gives.
    pub(super) maps: Option<Arc<Maps>>,
    make: Arc<Make>,
}

type Make = dyn Fn(SandboxConfig) -> Result<Rules, String> + Send + Sync;

impl Build {
    pub fn of(version: u64, module: Module) -> Self {
        Self::lazy(version, module.schema().clone().into(), move || Ok((module.clone(), Arc::default())))
    }

    pub fn native(version: u64, make: impl Fn() -> Box<dyn Game> + Send + Sync + 'static) -> Self {
        let schema = make().schema().clone().into();
        Self {
            version,
            allow_data_loss: false,
            schema,
            maps: None,
            make: Arc::new(move |_| Ok(make().into())),
        }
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
        Self { version, allow_data_loss: false, schema, maps: None, make }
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
        Ok(self.maps.iter().cloned().fold((self.make)(sandbox)?, Rules::with_maps))
    }
}
