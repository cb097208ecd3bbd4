//! A mod for the conformance game.

use tickhost_guest::prelude::*;

#[derive(Entity, Default)]
#[entity(of = "game", tick)]
struct Pawn {
    health: u8,
}

impl Tick for Pawn {
    fn tick(&mut self, world: &mut World, _dt: f32) {
        if world.tick() == 12 {
            self.health += world.random().below(5) as u8 + 1;
        }
    }
}

#[derive(Entity, Default)]
struct Badge {
    sender: String,
    /// The code of a call that this mod has no grant for.
    refusal: u32,
}

#[derive(Signal)]
#[signal(of = "game")]
struct Ping {
    number: u32,
}

#[derive(Signal)]
struct Pong {
    number: u32,
}

#[derive(Settings, Default)]
struct Rules {
    extra: u32,
}

#[game_mod(name = "echo", entities(Pawn, Badge), signals(Pong), settings(Rules), asks("write Pawn.health"))]
impl Echo {
    #[signal]
    fn ping(world: &mut World, sender: Sender, ping: Ping) -> Result<()> {
        let refusal = world.lock().map_or_else(|error| error.code, |()| 0);
        world.create(Badge { sender: sender.0, refusal })?;
        world.signal(Pong { number: ping.number + world.settings::<Rules>().extra })
    }
}
