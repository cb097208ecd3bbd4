//! What outlasts an instance of the game.

use super::World;
use super::journal::Undo;

impl World {
    /// In the tick of a swap: what the last game's `on_hand_over` returned.
    pub fn handover(&self) -> Option<&[u8]> {
        self.handover.as_deref()
    }

    /// Asks for the world to be saved when this tick commits.
    pub fn save(&mut self) {
        self.outbox.saves += 1;
    }

    /// Swaps what belongs to the room rather than to one schema's world.
    pub(crate) fn trade_clients(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.replication.views, &mut other.replication.views);
        std::mem::swap(&mut self.log, &mut other.log);
        std::mem::swap(&mut self.life, &mut other.life);
    }

    /// Makes the next commit bring every view up to date with this world, which has replaced another.
    pub(crate) fn renew_views(&mut self) {
        self.replication.stage.generation = self.generations.current();
        if let Some(translation) = self.generations.latest() {
            self.replication
                .views
                .iter_mut()
                .for_each(|view| view.renew(translation, self.limits.max_value_bytes));
        }
        for (&id, session) in &self.sessions {
            self.journal.push(Undo::Session(id, Some(Box::new(session.clone()))));
        }
    }
}
