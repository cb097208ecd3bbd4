//! All that a room is given to run, and that a swap replaces.

use std::sync::Arc;

use tickhost_maps::Maps;

use crate::Game;

/// A game with its maps. A boxed [`Game`] converts to one that has none.
pub struct Rules {
    pub(crate) game: Box<dyn Game>,
    pub(crate) maps: Arc<Maps>,
}

impl Rules {
    pub fn maps(&self) -> &Arc<Maps> {
        &self.maps
    }

    pub fn with_maps(self, maps: Arc<Maps>) -> Self {
        Self { maps, ..self }
    }
}

impl From<Box<dyn Game>> for Rules {
    fn from(game: Box<dyn Game>) -> Self {
        Self { game, maps: Arc::default() }
    }
}

impl<G: Game + 'static> From<Box<G>> for Rules {
    fn from(game: Box<G>) -> Self {
        Self::from(game as Box<dyn Game>)
    }
}
