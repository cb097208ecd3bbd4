//! Tumble: walk around an island, and throw balls to knock crates off their stands.
//!
//! This file has the hooks, `island` the scenery, `player` the walking, `ball` the throwing, and `stack` the
//! crates and the scoring. Lengths are in metres, and `y` is up. The page is in `web/`.

mod ball;
mod island;
mod player;
mod stack;

use tickhost_guest::prelude::*;

use ball::{Ball, Throw};
use island::{Island, Sea, Splash, Tree};
use player::{Player, Steer};
use stack::{Crate, Restock, Scored, Stand};

/// More than the Earth's, which feels floaty in a game.
const GRAVITY: Vec3 = vec3(0.0, -16.0, 0.0);

/// Deletes the entity that it is on.
#[derive(Timer)]
struct Vanish;

#[game(
    tick_rate = 30,
    collision = Collision::rigid()
        .gravity(GRAVITY)
        .layers(["ground", "sea", "player", "ball", "crate"])
        .pair("crate", "ground")
        .pair("crate", "sea")
        .pair("crate", "crate")
        .pair("crate", "ball")
        .pair("crate", "player")
        .pair("ball", "ground")
        .pair("ball", "sea")
        .pair("ball", "player")
        .pair("player", "sea"),
    entities(Island, Sea, Tree, Stand, Player, Ball, Crate),
    events(Scored, Splash)
)]
impl Tumble {
    fn on_start(world: &mut World) -> Result<()> {
        island::build(world)?;
        stack::build(world)
    }

    fn on_connect(world: &mut World, session: Session) -> Result<()> {
        world.create_owned(session, Player::new(world, &session.name()))?;
        Ok(())
    }

    #[command]
    fn steer(player: &mut Player, steer: Steer) {
        player.steer = steer;
    }

    #[command]
    fn throw(world: &mut World, player: &mut Player, throw: Throw) -> Result<()> {
        ball::throw(world, player, throw)
    }

    #[timer]
    fn restock(world: &mut World, id: Id<Stand>, stand: &Stand, _: Restock) -> Result<()> {
        stack::restock(world, id, stand)
    }

    #[timer]
    fn vanish(world: &mut World, _: Vanish) -> Result<()> {
        world.delete(world.current())
    }
}
