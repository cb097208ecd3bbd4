//! A room's beginning: with an empty world, or from a snapshot.

use std::collections::BTreeSet;
use std::sync::Arc;

use tickhost_schema::{MAX_TICK_RATE, Schema, SchemaError};
use tickhost_wire::{Close, CloseCode};

use super::swap::checked_plan;
use super::{Room, presentable};
use crate::phases::Attempt;
use crate::recording::Recorder;
use crate::rules::MAX_MOD_SCORE;
use crate::world::Rebuilt;
use crate::{
    Event, Leftover, LoadReason, LogLine, RoomConfig, Rules, SessionView, Snapshot, SwapError, Trap, World,
};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    #[error("{0}")]
    Schema(#[from] SchemaError),
    #[error("the game has no setting {key:?}; it has {known}")]
    Setting { key: String, known: String },
    #[error("the tick rate must be from 0.01 to {MAX_TICK_RATE}, not {0}")]
    TickRate(f64),
    #[error("the game didn't start: {trap}")]
    Load { trap: Trap, logs: Vec<LogLine> },
    #[error("the game can't take over the saved world: {0}")]
    Restore(SwapError),
}

impl StartError {
    /// Fails for the first key that isn't one of the game's settings.
    pub fn check_settings<'a>(
        schema: &Schema,
        mut keys: impl Iterator<Item = &'a String>,
    ) -> Result<(), Self> {
        let Some(known) = &schema.settings else { return Ok(()) };
        // One for a mod that isn't there waits until it is.
        let waits =
            |key: &str| key.split_once(':').is_some_and(|(name, _)| schema.mods.iter().all(|it| it != name));
        keys.find(|key| !known.contains(key) && !waits(key)).map_or(Ok(()), |key| {
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            Err(Self::Setting { key: key.clone(), known })
        })
    }
}

impl Room {
    /// Runs `on-load`. [`Room::output`] then has what that did, as tick 0.
    pub fn new(rules: impl Into<Rules>, config: RoomConfig) -> Result<Self, StartError> {
        let mut rules = rules.into();
        let world = World::new(starting_schema(&mut rules, &config)?, config.clone());
        let mut room = Self::assemble(rules, world.map_err(|error| SchemaError(error.message))?, config);
        room.world.begin_life(room.config.utc_ms);
        room.load(LoadReason::Fresh, &[], &[])?;
        room.begin_recording(&[]);
        Ok(room)
    }

    /// Like [`Room::new`], with the world of a snapshot, migrated if the game's schema is another.
    ///
    /// The snapshot's sessions have no clients, so in the first tick they go away or end. The seed is the snapshot's.
    pub fn restore(
        rules: impl Into<Rules>,
        config: RoomConfig,
        mut snapshot: Snapshot,
        allow_data_loss: bool,
    ) -> Result<Self, StartError> {
        let mut rules = rules.into();
        let schema = starting_schema(&mut rules, &config)?;
        let plan = checked_plan(snapshot.schema(), &schema, allow_data_loss).map_err(StartError::Restore)?;
        let known = snapshot.schema().mods.clone();
        let reason = if snapshot.in_transit { LoadReason::Swapped } else { LoadReason::Restored };
        snapshot.renumber();
        let recorded = if config.record { snapshot.to_bytes() } else { Vec::new() };
        let Rebuilt { mut world, leftovers, .. } = snapshot
            .rebuild(schema, &plan, &config)
            .map_err(|error| StartError::Restore(SwapError::Unfit(error.message)))?;
        world.begin_life(config.utc_ms);
        let lost = Close::new(CloseCode::LOST, "the server restarted");
        let farewells = world.sessions.keys().map(|&id| Event::Away(id, lost.clone())).collect();

        let mut room = Self::assemble(rules, world, config);
        room.load(reason, &leftovers, &known)?;
        room.queue.events = farewells;
        room.world.replication.views.iter_mut().for_each(SessionView::detach);
        room.output.joined.clear();
        room.begin_recording(&recorded);
        Ok(room)
    }

    /// No mod may keep a saved world shut, so one that fails is switched off, unless it has data to migrate.
    fn load(
        &mut self,
        reason: LoadReason,
        leftovers: &[(u32, Vec<Leftover>)],
        known: &[String],
    ) -> Result<(), StartError> {
        loop {
            self.rules.renew_budgets();
            let Self { rules, world, calls, .. } = self;
            let Err(fault) =
                Attempt::new(rules, world, &BTreeSet::new(), calls).load(reason, leftovers, known)
            else {
                break;
            };
            let (module, scope) = (fault.module, &self.rules.scopes[fault.module]);
            let trap = presentable(fault.into_trap(&self.rules));
            if module == 0 || self.rules.migrates(module, leftovers) || !known.contains(&scope.schema.name) {
                return Err(StartError::Load { trap, logs: self.world.take_logs() });
            }
            self.world.roll_back();
            self.output.traps.push(trap);
            self.rules.mods[module - 1].score = MAX_MOD_SCORE;
            self.rules.bench(module, &mut self.output);
        }
        self.world.renew_views();
        self.output.tick = self.world.tick();
        self.world.commit(&mut self.output);
        Ok(())
    }

    fn begin_recording(&mut self, snapshot: &[u8]) {
        if self.config.record {
            self.recorder = Some(Recorder::new(&self.rules, &self.config, snapshot, self.world.hash()));
        }
    }
}

fn starting_schema(rules: &mut Rules, config: &RoomConfig) -> Result<Arc<Schema>, StartError> {
    let schema = rules.bind(config)?;
    if schema.tick_rate.is_nan() || schema.validate().is_err() {
        return Err(StartError::TickRate(schema.tick_rate));
    }
    StartError::check_settings(&schema, config.settings.keys())?;
    Ok(schema.into())
}
