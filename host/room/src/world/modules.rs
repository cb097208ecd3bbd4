//! Which module is acting, each mod's share of the room, and signals between modules.

use std::sync::Arc;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use tickhost_schema::mods::Scope;
use tickhost_schema::{ErrorCode, Result, Schema, SignalId, SyncMode, Value};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::World;
use super::timers::Timer;
use crate::Rules;
use crate::config::within;
use crate::registry::Blob;

#[derive(Default)]
pub(super) struct Modules {
    scopes: Arc<[Scope]>,
    /// 0 is the game, or the host itself.
    pub acting: usize,
    /// The room's state bytes and tick bytes when the acting mod's hook began.
    at_entry: [usize; 2],
    /// By module, from its first hook of this tick.
    tabs: Vec<Option<Tab>>,
}

/// What a mod has used, up to the hook that is running.
struct Tab {
    state_bytes: usize,
    tick_bytes: usize,
    sent_bytes: usize,
    /// Draws from the room's generator would change the game's, and foretell them.
    random: Xoshiro256PlusPlus,
}

pub(crate) struct Signal {
    pub sender: usize,
    /// The sender's id for it.
    pub id: SignalId,
    pub payload: Blob,
}

impl Modules {
    /// For when a tick ends, one way or the other.
    pub fn close_tabs(&mut self) {
        self.tabs.fill_with(|| None);
    }

    fn tab(&self) -> Option<&Tab> {
        self.tabs.get(self.acting)?.as_ref()
    }

    fn tab_mut(&mut self) -> Option<&mut Tab> {
        self.tabs.get_mut(self.acting)?.as_mut()
    }
}

impl World {
    /// That of the mod whose hook is running, or none for the game.
    #[inline]
    pub fn mod_scope(&self) -> Option<&Scope> {
        (self.modules.acting > 0).then(|| &self.modules.scopes[self.modules.acting])
    }

    /// The schema of the module whose hook is running, as it declared it.
    pub fn own_schema(&self) -> &Schema {
        self.modules.scopes.get(self.modules.acting).map_or(&self.schema, |scope| &scope.schema)
    }

    /// The other modules that hear it get `on_signal` when the current hook has returned.
    pub fn signal(&mut self, id: SignalId, payload: &Value) -> Result<()> {
        let (declared, sender) = (self.own_schema().signal(id)?, self.modules.acting);
        let payload = declared.ty.encoded(payload).map_err(|error| error.at(&declared.name))?;
        let scope = &self.modules.scopes[sender].signals[id.0 as usize];
        if !scope.may_send {
            let name = self.own_schema().name_in_room(declared.of.as_deref(), &declared.name);
            return Err(ErrorCode::DENIED.because(format!("the mod must ask for `send {name}`")));
        }
        self.value_fits(payload.len())?;
        if !scope.hearers.is_empty() {
            let bytes = size_of::<Signal>() + payload.len();
            self.afford(bytes)?;
            self.journal.extra_bytes += bytes;
            self.pending.signals.push(Signal { sender, id, payload: payload.into() });
        }
        Ok(())
    }

    pub(crate) fn follow_rules(&mut self, Rules { maps, scopes, .. }: &Rules) {
        self.maps = maps.clone();
        let tabs = scopes.iter().map(|_| None).collect();
        self.modules = Modules { scopes: scopes.clone(), tabs, ..Modules::default() };
    }

    pub(crate) fn enter_mod(&mut self, module: usize) {
        if self.modules.tabs[module].is_none() {
            let (scope, room) = (&self.modules.scopes[module], self.journal.committed.random.state());
            let name = xxh3_64_with_seed(scope.schema.name.as_bytes(), self.tick);
            let random = Xoshiro256PlusPlus::seed_from_u64(xxh3_64_with_seed(&room, name));
            let tab = Tab { state_bytes: self.state_of(scope), tick_bytes: 0, sent_bytes: 0, random };
            self.modules.tabs[module] = Some(tab);
        }
        (self.modules.acting, self.modules.at_entry) =
            (module, [self.counters.state_bytes, self.tick_bytes()]);
    }

    pub(crate) fn leave_mod(&mut self) {
        let used = (self.mod_state_at(self.counters.state_bytes), self.mod_tick_bytes_at(self.tick_bytes()));
        self.modules.tab_mut().into_iter().for_each(|tab| (tab.state_bytes, tab.tick_bytes) = used);
        self.modules.acting = 0;
    }

    /// A mod pays for firing its timers. One waits for a later tick if too little would be left for its hook.
    pub(crate) fn fire_timer_of(&mut self, module: usize, handle: u64) -> Option<Timer> {
        if module == 0 {
            return self.fire_timer(handle);
        }
        self.enter_mod(module);
        let has_room = self.mod_tick_bytes_at(self.tick_bytes()) <= self.limits.max_mod_tick_bytes / 4 * 3;
        let timer = has_room.then(|| self.fire_timer(handle)).flatten();
        self.leave_mod();
        timer
    }

    /// It reads the length of each of the mod's strings, so its quotas bound the cost.
    fn state_of(&self, scope: &Scope) -> usize {
        let tables = scope.kinds.iter().filter(|kind| kind.is_own).map(|kind| {
            let table = self.registry.table(kind.id);
            let blobs = table.columns.iter().flat_map(|column| &column.blobs.now).map(|blob| blob.len());
            let bodies = self.physics.as_ref().map_or(0, |physics| physics.bytes_in(kind.id, table));
            table.rows.len() * table.row_bytes + blobs.sum::<usize>() + bodies
        });
        let data =
            scope.data.iter().filter(|datum| datum.is_own).map(|datum| self.data[datum.id.0 as usize].len());
        tables.chain(data).sum::<usize>() + self.timers.totals(scope.timers.clone()).1
    }

    fn mod_state_at(&self, state_bytes: usize) -> usize {
        self.modules
            .tab()
            .map_or(0, |tab| (tab.state_bytes + state_bytes).saturating_sub(self.modules.at_entry[0]))
    }

    fn mod_tick_bytes_at(&self, tick_bytes: usize) -> usize {
        self.modules
            .tab()
            .map_or(0, |tab| (tab.tick_bytes + tick_bytes).saturating_sub(self.modules.at_entry[1]))
    }

    /// Each of these passes while the game acts. This one takes the room's state bytes after the call.
    #[inline]
    pub(super) fn mod_may_hold(&self, state_bytes: usize) -> Result<()> {
        within(self.mod_state_at(state_bytes), self.limits.max_mod_state_bytes, "max_mod_state_bytes")
    }

    #[inline]
    pub(super) fn mod_may_spend(&self, tick_bytes: usize) -> Result<()> {
        within(self.mod_tick_bytes_at(tick_bytes), self.limits.max_mod_tick_bytes, "max_mod_tick_bytes")
    }

    pub(super) fn mod_may_create(&self, count: usize) -> Result<()> {
        let Some(scope) = self.mod_scope() else { return Ok(()) };
        let rows =
            scope.kinds.iter().filter(|kind| kind.is_own).map(|kind| self.registry.table(kind.id).rows.len());
        within(rows.sum::<usize>().saturating_add(count), self.limits.max_mod_entities, "max_mod_entities")
    }

    pub(super) fn mod_may_start_timer(&self) -> Result<()> {
        let Some(scope) = self.mod_scope() else { return Ok(()) };
        within(
            self.timers.totals(scope.timers.clone()).0 + 1,
            self.limits.max_mod_entities,
            "max_mod_entities",
        )
    }

    /// Whether its world data for clients may grow by so much.
    pub(crate) fn mod_may_publish(&self, growth: usize) -> Result<()> {
        let Some(scope) = self.mod_scope() else { return Ok(()) };
        let own = scope.data.iter().filter(|datum| datum.is_own).map(|datum| datum.id.0 as usize);
        let public =
            own.filter(|&id| self.schema.data[id].sync != SyncMode::Never).map(|id| self.data[id].len());
        within(public.sum::<usize>() + growth, self.limits.max_mod_send_bytes, "max_mod_send_bytes")
    }

    pub(super) fn charge_mod_for_event(&mut self, bytes: usize) -> Result<()> {
        let limit = self.limits.max_mod_send_bytes;
        let Some(tab) = self.modules.tab_mut() else { return Ok(()) };
        within(tab.sent_bytes + bytes, limit, "max_mod_send_bytes").map(|()| tab.sent_bytes += bytes)
    }

    pub(super) fn generator(&self) -> &Xoshiro256PlusPlus {
        self.modules.tab().map_or(&self.counters.random, |tab| &tab.random)
    }

    pub(super) fn generator_mut(&mut self) -> &mut Xoshiro256PlusPlus {
        self.modules.tab_mut().map_or(&mut self.counters.random, |tab| &mut tab.random)
    }
}
