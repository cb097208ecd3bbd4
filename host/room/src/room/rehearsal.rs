//! Trying a game on a copy of a live world.

use tickhost_schema::migration::Plan;
use tickhost_schema::{Schema, SessionId};
use tickhost_wire::{Close, CloseCode};

use super::Room;
use crate::registry::Blob;
use crate::world::Generations;
use crate::{
    Event, Game, HookResult, RoomConfig, Rules, Snapshot, SwapError, SwapOutcome, TickInput, Trap, World,
};

/// A room as it was at the start of a tick, with that tick's input. It can go to another thread.
pub struct Rehearsal {
    snapshot: Snapshot,
    config: RoomConfig,
    generations: Generations,
    handover: Option<Blob>,
    standings: Vec<(u128, bool)>,
    input: TickInput,
}

impl Room {
    /// The copy that the last tick made, if its [`TickInput::rehearse`] asked for one.
    pub fn take_rehearsal(&mut self) -> Option<Rehearsal> {
        self.rehearsal.take()
    }
}

impl Rehearsal {
    pub(super) fn of(room: &Room, handover: Option<Blob>, input: &TickInput) -> Self {
        Self {
            snapshot: room.world.snapshot(),
            config: RoomConfig { record: false, ..room.config.clone() },
            generations: room.world.generations.clone(),
            handover,
            standings: room.rules.standings(),
            input: TickInput { rehearse: false, ..input.clone() },
        }
    }

    /// For a tick whose input may be poison to any game.
    pub(super) fn drop_events(&mut self) {
        self.input.events.clear();
    }

    /// Swaps `rules` into the copy and runs `ticks` ticks, at least one. In the last two, a player leaves and
    /// joins again. If nothing trapped, the rules come back, unloaded.
    pub fn run(
        self,
        rules: impl Into<Rules>,
        allow_data_loss: bool,
        ticks: usize,
    ) -> Result<Rules, SwapError> {
        let Self { snapshot, config, generations, handover, standings, input } = self;
        let mut rules = rules.into();
        rules.inherit(&standings);
        let mut room = copy_of(snapshot, generations, config, handover)?;
        room.swap(rules, allow_data_loss)?;
        room.step(input);
        match room.output.swap.take() {
            Some(SwapOutcome::Refused(SwapError::Trap(trap))) => {
                return Err(SwapError::Rehearsal { tick: 1, trap });
            }
            Some(SwapOutcome::Refused(error)) => return Err(error),
            _ => {}
        }
        let mut hello = None;
        for tick in 2..=ticks {
            let event = match (ticks - tick, room.world.sessions().next()) {
                (1, Some(session)) => {
                    hello = room.world.hello(session).ok().cloned();
                    Some(Event::Disconnect(session, Close::new(CloseCode::LEFT, "")))
                }
                _ => {
                    hello.take().map(|hello| Event::Connect(SessionId(room.world.next_session), hello.into()))
                }
            };
            room.tick(event.into_iter().collect());
            let old = room.rules.mods.iter().filter(|it| it.is_old);
            let excused: Vec<_> = old.map(|it| format!("the mod {}: ", it.game.schema().name)).collect();
            let counts = |trap: &&Trap| !excused.iter().any(|prefix| trap.message.starts_with(prefix));
            if let Some(trap) = room.output.traps.iter().find(counts) {
                return Err(SwapError::Rehearsal { tick, trap: trap.clone() });
            }
        }
        room.rules.unload();
        room.rules.mods.iter_mut().for_each(|it| it.score = 0);
        Ok(room.rules)
    }
}

/// Its sessions get views, since a game can ask who sees what.
fn copy_of(
    snapshot: Snapshot,
    generations: Generations,
    config: RoomConfig,
    handover: Option<Blob>,
) -> Result<Room, SwapError> {
    let schema = snapshot.schema().clone();
    let rebuilt = snapshot.rebuild(schema.clone().into(), &Plan::between(&schema, &schema), &config);
    let mut world = rebuilt.map_err(|error| SwapError::Unfit(error.message))?.world;
    world.renew_views();
    world.generations = generations;
    let mut rules = Rules::from(Box::new(Understudy { schema, handover }));
    rules.scopes = [Default::default()].into();
    let mut room = Room::assemble(rules, world, config);
    room.world.commit(&mut room.output);
    Ok(room)
}

/// Stands in for the live game, which has only to hand over.
struct Understudy {
    schema: Schema,
    handover: Option<Blob>,
}

impl Game for Understudy {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn on_hand_over(&mut self, _: &mut World) -> HookResult<Vec<u8>> {
        Ok(self.handover.as_deref().ok_or_else(|| Trap::new("the live game handed nothing over"))?.into())
    }
}
