//! A mod that is called in each tick, and does nothing.

use tickhost_guest::prelude::*;

/// A copy gets another name by a change to its bytes.
#[game_mod(name = "idle-mod-0")]
impl Idle {
    fn on_tick(_world: &mut World) {}
}
