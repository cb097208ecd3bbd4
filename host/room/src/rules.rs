//! All that a room is given to run, and that a swap replaces.

use std::sync::Arc;
use std::time::Duration;

use tickhost_maps::Maps;
use tickhost_schema::mods::{Grant, Scope, merge};
use tickhost_schema::{Schema, SchemaError};
use xxhash_rust::xxh3::xxh3_128;

use crate::{Game, Leftover, RoomConfig, TickOutput};

/// A tick with a failure of a module's own adds this to its score, and a good tick takes 1 off. So five failures
/// in a row are too many, and so is a steady failure of more than one tick in five.
pub(crate) const FAILURE_SCORE: u32 = 4;
pub(crate) const MAX_SCORE: u32 = 20;
/// A mod's failure makes every module load again, on a budget far above a tick's, so it is forgiven slowly.
pub(crate) const MOD_FAILURE_SCORE: u32 = 1200;
pub(crate) const MAX_MOD_SCORE: u32 = 4 * MOD_FAILURE_SCORE + 1;

/// A game with its maps and its mods. A boxed [`Game`] converts to one that has neither.
pub struct Rules {
    pub(crate) game: Box<dyn Game>,
    pub(crate) maps: Arc<Maps>,
    pub(crate) mods: Vec<Mod>,
    /// The game's and each mod's, once [`Rules::bind`] has made them.
    pub(crate) scopes: Arc<[Scope]>,
}

pub(crate) struct Mod {
    pub game: Box<dyn Game>,
    pub grants: Vec<Grant>,
    pub score: u32,
    /// It has failed, so it gets no hook until a tick has committed.
    pub sits_out: bool,
    pub is_loaded: bool,
    /// The room has run this code before the swap, so it can't refuse that by failing.
    pub is_old: bool,
    /// These two are of the last tick.
    pub time: Duration,
    pub traps: u32,
}

/// How a mod stands after a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModReport<'a> {
    pub name: &'a str,
    /// It kept failing. It gets no hook until other code takes its place, or the room is loaded again.
    pub is_off: bool,
    /// In that tick's hooks, if the room has a [stopwatch](crate::RoomConfig::stopwatch).
    pub time: Duration,
    pub traps: u32,
}

impl Rules {
    pub fn maps(&self) -> &Arc<Maps> {
        &self.maps
    }

    pub fn with_maps(self, maps: Arc<Maps>) -> Self {
        Self { maps, ..self }
    }

    /// Adds a mod after those that it has, with what it may have beyond the game's own grants.
    ///
    /// Hooks give a mod its own ids. A sandbox holds it to its [`Scope`]; a native one gets the whole [`World`](crate::World).
    pub fn with_mod(mut self, game: Box<dyn Game>, grants: Vec<Grant>) -> Self {
        let (score, sits_out, is_loaded, is_old, time, traps) = Default::default();
        self.mods.push(Mod { game, grants, score, sits_out, is_loaded, is_old, time, traps });
        self
    }

    /// Without its maps and mods.
    pub fn into_game(self) -> Box<dyn Game> {
        self.game
    }

    /// Checks that the modules fit together, and gives their room's schema.
    pub(crate) fn bind(&mut self, config: &RoomConfig) -> Result<Schema, SchemaError> {
        let (count, limit) = (self.mods.len(), config.limits.max_mods);
        if count > limit {
            return Err(SchemaError(format!("the room would have {count} mods, and max_mods is {limit}")));
        }
        let mods: Vec<_> = self.mods.iter().map(|it| (it.game.schema(), it.grants.as_slice())).collect();
        let mut merged = merge(self.game.schema(), &mods)?;
        self.scopes = merged.scopes.into();
        merged.schema.tick_rate = config.tick_rate.unwrap_or(merged.schema.tick_rate);
        Ok(merged.schema)
    }

    fn modules(&mut self) -> impl Iterator<Item = &mut Box<dyn Game>> {
        [&mut self.game].into_iter().chain(self.mods.iter_mut().map(|it| &mut it.game))
    }

    pub(crate) fn renew_budgets(&mut self) {
        self.modules().for_each(|module| module.renew_budget());
    }

    pub(crate) fn unload(&mut self) {
        self.modules().for_each(|module| module.unload());
        self.mods.iter_mut().for_each(|it| (it.is_loaded, it.sits_out) = (false, false));
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        self.game.memory_bytes() + self.mods.iter().map(|it| it.game.memory_bytes()).sum::<usize>()
    }

    pub(crate) fn reports(&self) -> impl Iterator<Item = ModReport<'_>> {
        (self.mods.iter()).map(|it| ModReport {
            name: &it.game.schema().name,
            is_off: it.is_off(),
            time: it.time,
            traps: it.traps,
        })
    }

    /// The hash of each mod's code, and whether it is switched off.
    pub(crate) fn standings(&self) -> Vec<(u128, bool)> {
        let known = self.mods.iter().filter(|it| !it.game.code().is_empty());
        known.map(|it| (xxh3_128(it.game.code()), it.is_off())).collect()
    }

    /// A swap of another module doesn't give a failed mod a new chance.
    pub(crate) fn inherit(&mut self, standings: &[(u128, bool)]) {
        for it in self.mods.iter_mut().filter(|_| !standings.is_empty()) {
            let hash = xxh3_128(it.game.code());
            if let Some(&(_, is_off)) = standings.iter().find(|standing| standing.0 == hash) {
                (it.is_old, it.score) = (true, if is_off { MAX_MOD_SCORE } else { it.score });
            }
        }
    }

    /// Whether going back to `old` would bring back no mod, and no grant, that has been taken away.
    pub(crate) fn keeps_mods_of(&self, old: &Self) -> bool {
        let same = |a: &Mod, b: &Mod| {
            (a.game.schema(), a.game.code(), &a.grants) == (b.game.schema(), b.game.code(), &b.grants)
        };
        old.mods.iter().all(|old| self.mods.iter().any(|new| same(old, new)))
    }

    /// Whether a module has old values to take over, which would be lost if it sat out.
    pub(crate) fn migrates(&self, module: usize, leftovers: &[(u32, Vec<Leftover>)]) -> bool {
        leftovers.iter().any(|(migration, _)| self.scopes[module].migrations.contains(migration))
    }

    /// The tick runs again without a mod that failed. The others aren't to pay for that, so they get new budgets.
    pub(crate) fn bench(&mut self, module: usize, output: &mut TickOutput) {
        let it = &mut self.mods[module - 1];
        (it.sits_out, it.score, it.traps) = (true, it.score + MOD_FAILURE_SCORE, it.traps + 1);
        if it.is_off() {
            it.game.unload();
            output.switched_off.push(it.game.schema().name.clone());
        }
        self.renew_budgets();
    }

    /// A tick has committed.
    pub(crate) fn forgive_mods(&mut self) {
        for it in self.mods.iter_mut().filter(|it| !it.is_off()) {
            it.score = it.score.saturating_sub((!std::mem::take(&mut it.sits_out)).into());
        }
    }
}

impl Mod {
    pub fn is_off(&self) -> bool {
        self.score >= MAX_MOD_SCORE
    }

    pub fn plays(&self) -> bool {
        !self.is_off() && !self.sits_out
    }
}

impl From<Box<dyn Game>> for Rules {
    fn from(game: Box<dyn Game>) -> Self {
        Self { game, maps: Arc::default(), mods: Vec::new(), scopes: Arc::default() }
    }
}

impl<G: Game + 'static> From<Box<G>> for Rules {
    fn from(game: Box<G>) -> Self {
        Self::from(game as Box<dyn Game>)
    }
}
